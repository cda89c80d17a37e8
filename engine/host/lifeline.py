"""Proof that another process has died, which only the operating system can give.

A free lock on PostgreSQL is no proof: a frozen process loses its lock too, when the server restarts or its connection
is cut. So each process also locks a file in its home folder, which nothing but its death unlocks. Without such a file
nothing is proven, as for a process with another home, or one that stopped in order and may still have a thread at work.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_MOST_KEPT = 100
"""Each crash leaves a file."""


@contextmanager
def held(folder: Path, owner: int) -> Iterator[None]:
    folder.mkdir(exist_ok=True)
    with (path := folder / str(owner)).open("x") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        # A copy of the folder is not locked either, and is told apart by its inodes.
        path = path.rename(folder / f"{owner}-{os.fstat(file.fileno()).st_ino}")
        try:
            _forget_old(folder)
            yield
        finally:
            path.unlink(missing_ok=True)


def has_died(folder: Path, owner: int) -> bool:
    return any(_start_if_dead(path) for path in folder.glob(f"{owner}-*"))


def _start_if_dead(path: Path) -> float:
    """When its process began, or 0 unless that has died."""
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            found = os.fstat(file.fileno())
    except OSError:
        return 0
    return found.st_mtime if found.st_nlink and path.name.endswith(f"-{found.st_ino}") else 0


def _forget_old(folder: Path) -> None:
    dead = sorted((began, path) for path in folder.iterdir() if (began := _start_if_dead(path)))
    for _, path in dead[:-_MOST_KEPT]:
        path.unlink(missing_ok=True)
