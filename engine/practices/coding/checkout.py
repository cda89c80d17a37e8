"""A commit's files on disk, and the commands that run among them.

Each checkout has a git folder of its own, which borrows the project's history, so no task's drafts are in another's
reach. A command can change the files and its own home, and nothing else. The host never opens a path among those
files: only git does, and inside the sandbox too.
"""

import asyncio
import os
import re
import shutil
from asyncio.subprocess import Process
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.host import sandbox, unsandboxed
from engine.host.sandbox import Command
from engine.models.clis import process
from engine.practices.coding.git import Git, Trouble, readable
from engine.practices.coding.mirror import Mirror
from engine.practices.coding.surroundings import Surroundings
from engine.terms.account import scrub
from engine.terms.refusal import Refusal
from engine.work.artifacts import Finding

LONGEST_SECONDS = 900
FIRST_BYTES, LAST_BYTES = 4_000, 12_000
"""What is kept of a command's output."""
NOT_FOUND = "Exit status 127."
"""How the output ends when the shell found no such program."""

_NOTHING = "nothing"
"""What a checkout shows while it is new."""
_LITTER = "__pycache__/\n.pytest_cache/\n.mypy_cache/\n.ruff_cache/\nnode_modules/\n"
# These go before the repository's own, which could otherwise keep a change out of the diff that is reviewed.
_ATTRIBUTES = "* !diff -filter -ident !working-tree-encoding\n"
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SPECIAL = re.compile(rb"([\\*?\[ ])")


@dataclass(frozen=True, slots=True)
class Checkout:
    """Hold its lock while using it."""

    mirror: Mirror
    name: str
    around: Surroundings

    @property
    def folder(self) -> Path:
        return self.mirror.folder / self.name

    @property
    def lock(self) -> Path:
        return self.mirror.folder / "locks" / self.name

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def git(self) -> Git:
        return replace(self.mirror.git, folder=self.folder / "git")

    @property
    def read_only(self) -> tuple[Path, ...]:
        return (*self.around.shown, self.git.folder, self.mirror.git.folder / "objects", self.work / ".git")

    @property
    def writable(self) -> tuple[Path, ...]:
        return self.work, self.folder / "home"

    @property
    def env(self) -> dict[str, str]:
        home = self.folder / "home"
        usual = {"LANG": "C.UTF-8", "USER": "staffroom", "CI": "true", "NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        path = f"{self.work}/.venv/bin:{self.work}/node_modules/.bin:{self.around.path}"
        return {**usual, "PATH": path, "HOME": str(home), "TMPDIR": str(home / "tmp"), **self.around.variables}

    async def make(self) -> None:
        """Unless it is whole already."""
        borrows, history = "git/objects/info/alternates", f"{self.mirror.git.folder / 'objects'}\n"
        is_intact = all(path.exists() and not path.is_symlink() for path in (*self.writable, self.work / ".git"))
        if is_intact and self.recall(borrows) == history:
            return
        await remove(self.folder)
        for folder in (self.work, self.folder / "home/tmp", self.git.folder / "info"):
            folder.mkdir(parents=True)
        await self.git.given(GIT_WORK_TREE=str(self.work)).data("init", "--template=")
        (self.work / ".git").write_text(f"gitdir: {self.git.folder}\n")
        (self.git.folder / "info/exclude").write_text(_LITTER)
        (self.git.folder / "info/attributes").write_text(_ATTRIBUTES)
        self.note("shown", _NOTHING)
        self.note(borrows, history)

    def point(self, branch: str, commit: str) -> None:
        """So that `git diff` and `git log` make sense to a command."""
        ref = self.git.folder / "refs/heads" / branch
        ref.parent.mkdir(exist_ok=True)
        ref.write_text(f"{commit}\n")
        (self.git.folder / "HEAD").write_text(f"ref: refs/heads/{branch}\n")

    def recall(self, what: str) -> str:
        note = self.folder / what
        return note.read_text() if note.exists() else ""

    def note(self, what: str, value: str) -> None:
        (self.folder / what).write_text(value)

    async def show(self, commit: str) -> None:
        """Make the files those of this commit. What git ignores stays."""
        if (shown := self.recall("shown")) != commit:
            self.note("shown", "")
            (self.git.folder / "index.lock").unlink(missing_ok=True)
            git = await self._among_files()
            await git.data("read-tree", "--reset", "-u", commit)
            if shown != _NOTHING:
                await git.data("clean", "-ffdq")
            self.note("shown", commit)

    async def capture(self) -> str:
        """The tree of the files as they are. Not by `git add`, which would start git in any repository among them."""
        self.note("shown", "")
        git = await self._among_files()

        async def update(paths: list[bytes], *how: str) -> None:
            if paths:
                await git.data("update-index", *how, "-z", "--stdin", stdin=b"".join(path + b"\0" for path in paths))

        words = (await git.data("diff-files", "--ignore-submodules", "--name-status", "-z")).split(b"\0")
        changes = [*zip(words[:-1:2], words[1::2], strict=True)]
        await update([path for status, path in changes if status == b"D"], "--force-remove")
        new = (await git.data("ls-files", "--others", "--exclude-standard", "-z")).split(b"\0")
        paths = (*(path for status, path in changes if status != b"D"), *new)
        await update([path for path in paths if path and not path.endswith(b"/")], "--add", "--replace")
        return await git.text("write-tree")

    async def set_up(self, commit: str) -> Finding | None:
        """Install dependencies at this commit, with the network, unless that is done. What it leaves is ignored."""
        command = self.mirror.project.setup
        if not command or self.recall("set-up") == f"{commit} {command}":
            return None
        await self.show(commit)
        finding = await self.run(command, LONGEST_SECONDS, network=True)
        git = await self._among_files()
        left = await git.data("ls-files", "--others", "--exclude-standard", "--directory", "-z")
        with (self.git.folder / "info/exclude").open("ab") as file:
            file.writelines(b"/" + _SPECIAL.sub(rb"\\\1", path) + b"\n" for path in left.split(b"\0") if path)
        self.note("set-up", f"{commit} {command}" if finding.passed else "")
        return finding

    async def run(self, command: str, seconds: int, *, network: bool = False) -> Finding:
        """Raises Trouble where there is no sandbox and the owner has not chosen to do without."""
        if refusal := await asyncio.to_thread(unsandboxed.check, self.mirror.kit.setup.env):
            raise Trouble(refusal.message)
        self.note("shown", "")
        plain = Command(("/bin/sh", "-c", f"exec 2>&1\n{command}"), self.work, self.env)
        output = _Output()
        with TemporaryDirectory(prefix="staffroom-run-") as scratch:
            confined = _confined(plain, self.read_only, self.writable, network=network)
            async with process.running(confined, Path(scratch), os.devnull) as child:
                status = await output.follow(child, seconds)
        ending = {None: f"Stopped after {seconds} seconds.", 0: ""}.get(status, f"Exit status {status}.")
        return Finding(command, status == 0, f"{scrub(str(output), self.around.secrets)}\n{ending}".strip())

    async def _among_files(self) -> Git:
        await asyncio.to_thread(sandbox.unavailable)  # Its first answer takes a moment.
        ours = self.git.folder
        read_only = [*(path for path in self.read_only if path != ours), ours / "config", ours / "info"]
        git = self.git.given(GIT_WORK_TREE=str(self.work), PATH=self.around.path, HOME=os.devnull)
        return replace(git, confine=lambda command: _confined(command, tuple(read_only), (self.work, ours)))


class _Output:
    """The beginning and the end of any amount."""

    def __init__(self) -> None:
        self._kept, self._dropped = bytearray(), 0

    async def follow(self, child: Process, seconds: int) -> int | None:
        """The exit status, or None once the time is up. What it left running in the background is not waited for."""
        reading = [asyncio.create_task(self._read(stream)) for stream in (child.stdout, child.stderr) if stream]
        until, pause = asyncio.get_running_loop().time() + seconds, 0.002
        try:
            while child.returncode is None and asyncio.get_running_loop().time() < until:
                await asyncio.sleep(pause)  # `wait` would also wait for whoever else holds its pipes.
                pause = min(pause + 0.001, 0.02)
            status = child.returncode
            process.kill(child)
            await asyncio.wait(reading, timeout=2)
        finally:
            for task in reading:
                task.cancel()
        return status

    async def _read(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(2**16):
            self._kept += chunk
            self._dropped += max(0, len(self._kept) - FIRST_BYTES - LAST_BYTES)
            del self._kept[FIRST_BYTES:-LAST_BYTES]

    def __str__(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return _COLOUR.sub("", readable(bytes(self._kept[:FIRST_BYTES] + gap + self._kept[FIRST_BYTES:]))).strip()


def _confined(
    command: Command, read_only: tuple[Path, ...], writable: tuple[Path, ...], *, network: bool = False
) -> Command:
    if sandbox.unavailable():
        return command
    confined = sandbox.confine(command, read_only=read_only, writable=writable, network=network)
    if isinstance(confined, Refusal):
        raise Trouble(confined.message)
    return confined


async def remove(folder: Path) -> None:
    def remove() -> None:
        # Some tools make their caches read-only.
        for parent, names, _ in os.walk(folder):
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(folder)

    if folder.exists():
        await asyncio.to_thread(remove)
