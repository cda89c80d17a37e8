"""`staffroom doctor`, beside a running install and without one."""

import json

import pytest

from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.harness.process import installed

pytestmark = pytest.mark.slow


@pytest.fixture
async def staffroom(tmp_path):
    async with installed({"STAFFROOM_HOME": str(tmp_path / "home")}, FakeSlack(), FakeTelegram()) as staffroom:
        yield staffroom


async def faults(staffroom, **env):
    done = await staffroom.run("doctor", "--json", env=env)
    found = {check["part"]: check["detail"] for check in json.loads(done.out) if not check["ok"]}
    assert done.status == int(bool(found))
    return found


async def test_a_running_install_is_not_disturbed_and_a_stopped_one_is_tried_directly(env):
    slack, telegram = FakeSlack(), FakeTelegram()
    async with installed(env, slack, telegram) as staffroom:
        staffroom.env["STAFFROOM_OWNER"] = f"slack:{slack.account('ana')}"
        process = await staffroom.start()
        code = (await staffroom.prints(process, r"start=([\w-]+)"))[1]
        await staffroom.connected()
        assert list(await faults(staffroom)) == ["Telegram pairing"]
        assert slack.link.opened == 1

        await telegram.says("ana", f"/start {code}")
        await staffroom.sees("Welcome", telegram)
        await process.stop()
        assert await faults(staffroom, STAFFROOM_OWNER=None) == {}
        assert len(await staffroom.sql("SELECT 1 FROM ledger")) == len(staffroom.model.requests) == 2


async def test_each_fault_is_named_before_a_first_start_and_nothing_is_made(staffroom):
    slack, telegram = staffroom.chats
    slack.remove_scope("im:history")
    telegram.foreign_webhook("https://elsewhere.example/hook")
    found = await faults(staffroom, OPENAI_API_KEY="made-up-and-wrong", STAFFROOM_PORT="eighty")

    assert "im:history" in found["Slack scopes"]
    assert "409" in found["Telegram webhook"]
    assert "OPENAI_API_KEY" in found["Model"]
    assert "STAFFROOM_PORT" in found["Settings"]
    assert "made-up-and-wrong" not in str(found)
    assert not staffroom.home.folder.exists()
    assert telegram.called("getUpdates") == []


async def test_a_broken_database_hides_no_other_fault(staffroom):
    staffroom.home.make()
    staffroom.home.database.write_text("This is no database. " * 100)
    staffroom.home.env_file.write_text("")
    staffroom.home.env_file.chmod(0o644)
    done = await staffroom.run("doctor", env={"STAFFROOM_MODEL": None, "OPENAI_API_KEY": None})

    assert done.status == 1
    for words in ("✗ Database", "chmod 600", "✗ Model: None is set", "✓ Slack scopes", "3 to fix"):
        assert words in done.out
