"""The operator's commands, as a script with no terminal runs them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from surfaces.app.settings import Settings, SetupError
from surfaces.cli import backups
from tests.harness.fixtures import postgres_database
from tests.harness.process import installed

pytestmark = pytest.mark.slow


async def test_back_up_while_it_runs_then_restore_and_audit(env, tmp_path):
    async with installed(env) as staffroom:
        running = await staffroom.start()
        await staffroom.do("/task Omar Write a post")
        await staffroom.task(1, "done")
        assert (await staffroom.run("backup", "safe/")).status == 0
        (backup,) = (tmp_path / "safe").iterdir()
        refused = await staffroom.run("restore", str(backup))
        assert (refused.status, "Stop it" in refused.err) == (1, True)
        await staffroom.do("/task Omar Write another")
        await running.stop()

        restored = await staffroom.run("restore", "safe")
        assert (restored.status, "It is paused" in restored.out) == (0, True)
        assert await staffroom.sql("SELECT paused, (SELECT count(*) FROM tasks) FROM companies") == [(True, 1)]
        assert str(*staffroom.home.backups.iterdir()) in restored.out

        await staffroom.sql("DELETE FROM reviews")
        audited = await staffroom.run("doctor", "--audit", "--json")
        assert (audited.status, [one["ok"] for one in json.loads(audited.out)]) == (1, [True, False, True])


def test_a_file_that_is_no_whole_backup_is_neither_restored_nor_overwritten(
    env, tmp_path, sqlite_template, monkeypatch
):
    settings = Settings.load(env)
    monkeypatch.setattr(Settings, "load", lambda: settings)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SetupError, match="nothing to back up"):
        backups.backup(None)
    (home := settings.home).make()
    was = Path(shutil.copy(sqlite_template, home.database)).read_bytes()
    Path("empty").write_bytes(was)
    Path("cut").write_bytes(was[:-9_000])
    Path("notes").write_text("These are my notes.")
    with closing(sqlite3.connect(shutil.copy("empty", "newer"), isolation_level=None)) as newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")

    causes = {"cut": "malformed", "notes": "not a database", "newer": "newer Staffroom", "empty": "no company"}
    for name, cause in causes.items():
        with pytest.raises(SetupError, match=f"{cause}.*Nothing was changed"):
            backups.restore(name, None)
    assert home.database.read_bytes() == was
    for name in ("notes", str(home.database)):
        with pytest.raises(SetupError, match="not a backup"):
            backups.backup(name)


async def test_one_command_moves_an_install_to_postgresql(company, env):
    await company.start()
    await company.do("/task maya Write a post")
    await company.task(1, "done")
    await company.stop()
    with postgres_database() as url:
        async with installed(env) as staffroom:
            wrong = await staffroom.run("move", url.replace("@", ":hunter2@") + "_missing")
            assert (wrong.status, "hunter2" in wrong.err, staffroom.home.database.exists()) == (1, False, True)
            assert (await staffroom.run("move", url)).status == 0
            assert (Settings.load(env).database_url, staffroom.home.database.exists()) == (url, False)
            staffroom.env["STAFFROOM_DATABASE_URL"] = url
            assert await staffroom.sql("SELECT state FROM tasks") == [("done",)]
