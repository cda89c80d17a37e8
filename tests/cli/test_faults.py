"""Real processes that are killed, frozen, or failed by everything around them."""

import signal
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from sqlalchemy import make_url

from store.tables import metadata
from surfaces.app import api_file
from tests.fakes.model import KEY, Status
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.harness.process import installed
from tests.harness.scripts import Held, report, write

pytestmark = pytest.mark.slow

PASSWORD = "made-up/pass@word"


async def test_a_killed_start_goes_on_from_its_last_saved_step(staffroom):
    staffroom.minds.script("omar", "work", write("post.md", "Saved."), thinking := Held())
    first = await staffroom.start()
    await staffroom.do("/task Omar Write a post")
    await staffroom.until(lambda: thinking.started)
    await first.kill()

    await staffroom.start()
    await staffroom.task(1, "done")
    _, lost, again = staffroom.minds.asked("omar", "work")
    assert again.turns == lost.turns


async def test_workers_take_over_from_a_killed_one_and_a_frozen_one_whose_late_write_is_refused(tmp_path, postgres_url):
    env = {"STAFFROOM_HOME": str(tmp_path / "home"), "STAFFROOM_DATABASE_URL": postgres_url}
    async with installed(env) as staffroom:
        stopped, killed, late = Held(), Held(), Held(report("Late."))
        staffroom.minds.script("omar", "work", stopped, write("post.md", "Saved."), killed, late, report("In time."))
        founder = await staffroom.start(env={"STAFFROOM_GRACE_SECONDS": "0"})
        await staffroom.do("/task Omar Write a post")
        await staffroom.until(lambda: stopped.started)
        await founder.stop()

        first = await staffroom.start(command="worker")
        await staffroom.until(lambda: killed.started)
        await first.kill()
        second = await staffroom.start(command="worker")
        await staffroom.until(lambda: late.started)

        second.send(signal.SIGSTOP)
        await staffroom.sql(f"UPDATE runs SET lease_until = {int((time.time() + 4) * 1e6)}")
        third = await staffroom.start(command="worker")
        await staffroom.until(lambda: staffroom.sql("SELECT 1 FROM tasks WHERE state = 'done'"))
        assert (await third.stop()).status == 0
        steps = await staffroom.sql("SELECT run, id, CAST(turn AS TEXT) FROM steps ORDER BY run, id")

        # A timer that only the thawed worker can fire shows that it has caught up.
        await staffroom.sql("UPDATE wakes SET due_at = 0 WHERE subject = 'standup'")
        late.release()
        second.send(signal.SIGCONT)
        await staffroom.until(lambda: staffroom.sql("SELECT 1 FROM receipts WHERE kind = 'standup.due'"))
        assert (await second.stop()).status == 0

        assert await staffroom.sql("SELECT run, id, CAST(turn AS TEXT) FROM steps ORDER BY run, id") == steps
        assert await staffroom.sql("SELECT summary FROM artifacts") == [("In time.",)]
        assert len(staffroom.minds.asked("omar", "work")) == 5
        assert "error" not in second.err


async def test_no_secret_is_left_anywhere_when_every_call_fails_under_debug_logging(env):
    slack, telegram = FakeSlack(), FakeTelegram()
    own_bot = telegram.add_bot("omar_bot")
    env = env | {
        "STAFFROOM_LOG": "debug",
        "STAFFROOM_OWNER": f"telegram:{telegram.account('ana')},slack:{slack.account('ana')}",
    }
    if url := env.get("STAFFROOM_DATABASE_URL"):
        env["STAFFROOM_DATABASE_URL"] = make_url(url).set(password=PASSWORD).render_as_string(hide_password=False)
    telegram.started("ana")
    async with installed(env, slack, telegram, script=lambda _: Status(401, message=f"Bad key {KEY}")) as staffroom:
        process = await staffroom.start()
        await staffroom.connected()
        await staffroom.api("PUT", "/api/bots/omar", {"token": own_bot.token})
        await telegram.says("ana", "/task Omar Write a post")
        await staffroom.sees("is blocked", telegram)

        slack.fail_all()
        slack.drop_socket()
        telegram.fail_all(description=f"Bad Gateway for /bot{telegram.token}/")
        await staffroom.do("/task Ines Write a plan")
        await staffroom.task(2, "blocked")
        health = await staffroom.api("GET", "/api/health")
        assert not any(check["ok"] for check in health if check["part"] in ("Model", "Telegram token"))
        await staffroom.prints(process, "warning: Slack")
        await staffroom.prints(process, "warning: Telegram")
        await staffroom.run("export")
        api_token = api_file.read(staffroom.home).token
        await process.stop()

        places = {table: str(await staffroom.sql(f"SELECT * FROM {table}")) for table in metadata.tables}
        files = [path for path in staffroom.home.folder.rglob("*") if path.is_file()]
        places |= {str(path): path.read_text(errors="replace") for path in files}
        places |= {"printed": str([one.out + one.err for one in staffroom.processes]), "health": str(health)}
        places |= {"chat": str([(one.messages, one.toasts) for one in staffroom.chats])}

    assert " DEBUG " in places[str(staffroom.home.log_file)]
    tokens = [slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_APP_TOKEN"], telegram.token, own_bot.token, api_token]
    secrets = [KEY, PASSWORD, quote(PASSWORD, safe=""), *(token.rpartition(":")[2] for token in tokens)]
    assert [(place, secret) for place, text in places.items() for secret in secrets if secret in text] == []


def test_a_traceback_goes_only_to_the_file_and_without_its_secrets(tmp_path):
    code = """if True:
        import logging, os
        from surfaces.app import logs
        from surfaces.app.settings import Settings
        logs.to_file(settings := Settings.load())
        logs.to_stderr(settings, beside_chat=False)
        leak = f"{os.environ['SOME_API_KEY']} {os.environ['STAFFROOM_DATABASE_URL']} made-up/pass@word"
        logging.getLogger("engine").error("It broke: %s\\nand more", leak, exc_info=ValueError(leak))
    """
    url = f"postgresql://ana:{quote(PASSWORD, safe='')}@localhost/staffroom"
    env = {"STAFFROOM_HOME": str(tmp_path), "SOME_API_KEY": KEY, "STAFFROOM_DATABASE_URL": url}
    shown = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True).stderr

    log = tmp_path / "staffroom.log"
    hidden = "<secret> postgresql://ana:<secret>@localhost/staffroom <secret>"
    assert shown.partition(" ")[2] == f"error: It broke: {hidden} (details in {log})\n"
    assert f"ValueError: {hidden}" in log.read_text()
    assert log.stat().st_mode & 0o777 == 0o600
