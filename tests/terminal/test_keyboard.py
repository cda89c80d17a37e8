"""`staffroom start` with no tokens, typed at and piped to."""

import pytest

from tests.harness.process import installed
from tests.harness.scripts import Held, report
from tests.terminal.typist import at_terminal

pytestmark = pytest.mark.slow


@pytest.fixture
async def staffroom(tmp_path):
    async with installed({"STAFFROOM_HOME": str(tmp_path / "home")}) as staffroom:
        yield staffroom


async def test_each_piped_line_waits_for_the_answer_to_the_last(staffroom):
    done = await staffroom.run("start", stdin="/hire Maya writer\n/11\n/quit\n")

    assert done.status == 0
    assert "Hello! I'm Maya" in done.out
    assert "\x1b" not in done.out


async def test_the_end_of_piped_input_stops_nothing(staffroom):
    process = await staffroom.start()
    process.child.stdin.write(b"/task Omar Write a post")
    process.child.stdin.close()

    await staffroom.prints(process, "Done by Omar")
    assert process.status is None
    assert (await process.stop()).status == 0


async def test_what_she_is_typing_outlasts_a_card_and_ctrl_d_leaves(staffroom):
    staffroom.minds.script("omar", "work", held := Held(report("Here it is.")))
    async with at_terminal(staffroom, "start") as terminal:
        await terminal.answers("›", "/task Omar Write a post")
        await terminal.shows("To reply")
        terminal.types("#1 sho")
        await terminal.shows("sho")
        held.release()
        await terminal.shows("Here it is.")
        await terminal.answers("#1 sho", "rter")
        await terminal.shows("version 2")
        await terminal.shows("The finished text")
        await terminal.shows("›")
        terminal.types("\x04")

        assert (await terminal.process.ended()).status == 0
