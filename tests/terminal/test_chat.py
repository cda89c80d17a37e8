"""The terminal chat on the real engine and bot, read from the screen."""

import asyncio
import io
import re
from contextlib import AsyncExitStack

import pytest
from rich.console import Console

from surfaces.app.home import Home
from surfaces.app.install import Install
from surfaces.app.settings import Settings
from surfaces.terminal.chat import ACCOUNT, Chat
from surfaces.terminal.screen import Screen
from tests.harness.company import Company, MovableClock, _cancel, spec
from tests.harness.scripts import Held, ask, heard, report, write


class AtTerminal(Company):
    async def start(self, **_):
        self.out = io.StringIO()
        self.home = Home.of(self.env)
        self.install = Install(Settings.load(self.env), models=self.models, clock=self.clock)
        self.terminal = self.install.surfaces["terminal"] = Chat(self.home, Screen(Console(file=self.out)))
        self._stack = AsyncExitStack()
        await self._stack.enter_async_context(self.install.opened())
        self.id, _ = await self.install.found_first(spec())
        await self.install.seat_owner(self.id, [("terminal", ACCOUNT)])
        self._stack.push_async_callback(_cancel, asyncio.create_task(self.install.run()))

    async def types(self, line, expecting):
        since = len(self.out.getvalue())
        await self.terminal.enter(line)
        return await self.shows(expecting, since)

    async def shows(self, pattern, since=0):
        return await self.until(lambda: re.search(pattern, self.out.getvalue()[since:]))

    async def _report(self):
        return self.out.getvalue()


@pytest.fixture
async def ana(tmp_path):
    company = AtTerminal({"STAFFROOM_HOME": str(tmp_path / "home")}, MovableClock())
    await company.start()
    yield company
    await company.stop()


async def test_a_button_and_a_thread_from_before_a_restart_still_work(ana):
    ana.minds.script("maya", "work", ask("May I spend $300?", amount_usd=300), report("Long."), report("Short."))
    yes = (await ana.types("/task Maya Write a post", r"(/\d+) Yes, go ahead"))[1]
    await ana.settle()
    await ana.restart()

    await ana.types(yes, r"Maya · Writer · in #1\n│ Long\.")
    await ana.shows("Ana decided: Yes, go ahead")
    await ana.settle()
    await ana.restart()
    await ana.types("#1 shorter", r"Short\.")

    assert (await ana.task(1, "done"))["contract"] == 2


async def test_a_number_is_never_given_twice_and_a_spent_one_does_nothing(ana):
    first = (await ana.types("/hire Zoe writer", r"(/\d+) Hire Zoe"))[1]
    await ana.types(first, "I'm Zoe")
    await ana.settle()
    await ana.restart()
    second = (await ana.types("/hire Bo writer", r"(/\d+) Hire Bo"))[1]

    await ana.types(first, "no longer on its card")
    await ana.types("/1", "does not exist")
    assert second != first
    assert not await ana.show("members", name="Bo")


async def test_a_bare_number_answers_the_prompt_and_presses_nothing(ana):
    cancel = (await ana.types("/task Maya", r"/(\d+) Cancel"))[1]
    await ana.types(cancel, f"To press “Cancel”, type /{cancel}")

    assert (await ana.task(1, "done"))["title"] == cancel


async def test_an_edit_shows_only_what_changed(ana):
    ana.minds.script("maya", "work", held := Held())
    await ana.types("/task Maya Write a post", "Maya is working on it")
    held.release()
    await ana.shows("· #1 Write a post  ✅ Done by Maya")

    assert ana.out.getvalue().count("For Ana") == ana.out.getvalue().count("Reassign") == 1


async def test_a_reply_reaches_no_task_that_has_no_card_here(ana):
    await ana.types("#4 shorter", "Not sent")
    await ana.settle()

    assert ana.minds.requests == []


async def test_a_command_and_a_bare_task_number_act_on_that_task(ana):
    ana.minds.script("maya", "work", Held())
    await ana.types("/task Maya Write a post", "To reply, start with #1")
    await ana.types("#1", "│ #1 Write a post")
    await ana.types("#1 /drop", "#1 is dropped")

    assert await ana.show("tasks", state="dropped")


async def test_files_go_both_ways_and_a_new_version_keeps_the_old(ana, tmp_path):
    (tmp_path / "my notes.txt").write_text("We open on Monday.")
    ana.minds.script("maya", "work", write("a.csv", "1,2"), report(), write("a.csv", "3,4"), report())
    first = await ana.types("/task Maya Make a table", r"Saved (.*)")
    second = await ana.types(f"#1 /attach '{tmp_path}/my notes.txt' use this", r"Saved (.*)")

    folder = ana.home.downloads / "task-1"
    assert [first[1], second[1]] == [str(folder / "a.csv"), str(folder / "a-2.csv")]
    assert [(folder / name).read_text() for name in ("a.csv", "a-2.csv")] == ["1,2", "3,4"]
    assert "We open on Monday." in heard(ana.minds.asked("maya", "work")[-1])
    await ana.types(f"/attach {tmp_path}/missing.txt", "There is no file at")


@pytest.mark.parametrize(
    "line", ["/attach 1 https://example.com/a", "/attach  #1 #2", "#1 /attach https://example.com/a"]
)
async def test_attach_with_a_task_or_an_address_links_and_looks_for_no_file(ana, line):
    await ana.types("/pause", "is paused")
    await ana.types("/task Maya Make a table", "To reply, start with #1")
    await ana.types("/task Maya Make another", "To reply, start with #2")

    await ana.types(line, "#1 has the link")
