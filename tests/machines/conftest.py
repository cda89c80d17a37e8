"""Servers of a test's own, which it may stop, freeze and start again."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from engine.host.limits import limits
from tests.fakes.serving import free_port


class OwnPostgres:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        self._user = "postgres" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root.
        self.url = f"postgresql://staffroom@127.0.0.1:{self._port}/postgres"
        shutil.chown(folder, self._user or os.getuid())
        self._run("initdb", "-U", "staffroom", "-A", "trust", "-E", "UTF8", "--no-sync")

    def start(self):
        self._run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {self._port} -k {self._folder}", "start")

    def stop(self):
        self._run("pg_ctl", "-m", "immediate", "stop")

    def _run(self, program, *args):
        command = [self._programs / program, "-D", "data", *args]
        subprocess.run(command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True)


class OwnRedis:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"redis://:made-up-password@127.0.0.1:{self._port}"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self._port), "--save", "", "--requirepass", "made-up-password"]
        self.process = subprocess.Popen(["redis-server", *options], cwd=self._folder, stdout=subprocess.PIPE)
        assert any(b"Ready to accept" in line for line in self.process.stdout)

    def stop(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def own_postgres():
    if not os.environ.get("STAFFROOM_TEST_POSTGRES"):
        pytest.skip("needs PostgreSQL: run under scripts/with-postgres")
    with tempfile.TemporaryDirectory() as folder:
        (server := OwnPostgres(folder)).start()
        yield server
        server.stop()


@pytest.fixture
def own_redis(tmp_path):
    pytest.importorskip("redis", reason="needs the redis extra")
    if not shutil.which("redis-server"):
        pytest.skip("needs redis-server")
    (server := OwnRedis(tmp_path)).start()
    yield server
    server.stop()


@pytest.fixture
def env(request, tmp_path):
    """PostgreSQL, unless a test asks for "sqlite"."""
    on_sqlite = getattr(request, "param", "") == "sqlite"
    database = {} if on_sqlite else {"STAFFROOM_DATABASE_URL": request.getfixturevalue("postgres_url")}
    return {"STAFFROOM_HOME": str(tmp_path / "home"), **database}


@pytest.fixture(autouse=True)
def no_limit_yet(monkeypatch):
    monkeypatch.setattr(limits, "_until", {})
