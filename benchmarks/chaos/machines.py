"""The processes of a run, each started again when it ends as a service manager would, and the disk under them."""

import asyncio
import os
import shutil
import signal
import subprocess
from asyncio.subprocess import DEVNULL, STDOUT
from contextlib import asynccontextmanager, contextmanager, suppress

from tests.fakes.serving import free_port
from tests.harness.process import Process

DISK_MB = 600


class Kept:
    def __init__(self, name, launch):
        self.name = name
        self.process = None
        self.own_ends = []
        """The processes that ended without being told to."""
        self._launch = launch
        self._down_for = None

    @property
    def is_up(self):
        return self.process.status is None and self._down_for is None

    def end(self, number, *, down_for=0):
        self._down_for = down_for
        self.send(number)

    def send(self, number):
        with suppress(ProcessLookupError):
            self.process.send(number)

    @asynccontextmanager
    async def running(self, last_signal=signal.SIGKILL):
        self.process = await self._launch()
        keeping = asyncio.create_task(self._keep())
        try:
            yield self
        finally:
            keeping.cancel()
            await self.process.stop(last_signal)

    async def _keep(self):
        while True:
            await self.process.child.wait()
            if self._down_for is None:
                self.own_ends.append(self.process)
            await asyncio.sleep(1 if self._down_for is None else self._down_for)
            self.process, self._down_for = await self._launch(), None


def _server(name, command, log, **options):
    async def launch():
        with log.open("ab") as file:
            return Process(
                await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=file, stderr=STDOUT, **options)
            )

    return Kept(name, launch)


def postgres(data, logs):
    """Returns it, not yet running, and its URL. It refuses to run as root."""
    programs = subprocess.check_output(["pg_config", "--bindir"], text=True).strip()
    options, port = {"cwd": data, "user": "postgres" if os.getuid() == 0 else None}, free_port()
    data.mkdir(mode=0o700)
    if options["user"]:
        shutil.chown(data, options["user"])
    # Small log segments, so that on a full disk it soon fails to make one.
    initdb = [f"{programs}/initdb", "-D", data, "-U", "staffroom", "-A", "trust", "-E", "UTF8", "--wal-segsize=1"]
    subprocess.run(initdb, check=True, stdout=DEVNULL, **options)
    command = [f"{programs}/postgres", "-D", data, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
    url = f"postgresql://staffroom@127.0.0.1:{port}/postgres"
    return _server("PostgreSQL", command, logs / "postgres.log", **options), url


def redis(logs):
    """Returns it, not yet running, and its URL. It saves nothing, so each restart empties it."""
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    return _server("Redis", command, logs / "redis.log", cwd=logs), f"redis://127.0.0.1:{port}"


@contextmanager
def small_disk(folder):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", folder], check=False).returncode:
        raise SystemExit("A full disk needs a tmpfs, and mounting one needs root. `--without disk` leaves it out.")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    """Leaves no room at all. Only for a folder that `small_disk` has mounted."""
    assert folder.is_mount()
    ballast = folder / "ballast"
    try:
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            os.posix_fallocate(file.fileno(), 0, max(1, shutil.disk_usage(folder).free - 2**23))
            file.seek(0, os.SEEK_END)
            while True:
                file.write(bytes(2**16))
        yield
    finally:
        ballast.unlink(missing_ok=True)
