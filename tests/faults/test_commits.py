"""The main story with a kill -9 at a few of its commits. `python -m benchmarks.chaos.commits` tries them all."""

import asyncio
from collections import Counter
from copy import deepcopy
from decimal import Decimal

import pytest

from benchmarks.chaos import checks, commits
from benchmarks.chaos.mortal import Point

pytestmark = pytest.mark.slow

EFFECT = "issue of job 1"


@pytest.fixture(scope="module")
def unharmed(sqlite_template):
    return asyncio.run(commits.tell(template=sqlite_template))


@pytest.mark.parametrize(
    "point",
    [
        Point("after", "inbox", 1),  # Her message is stored, and Slack has yet to hear so.
        Point("after", "ledger totals verdicts", 1),  # The handoff's judge is paid, and has yet to be heeded.
        Point("before", "effects receipts undos", 1),  # GitHub has the issue, and we have no record of its answer.
    ],
    ids=str,
)
async def test_the_story_ends_the_same_after_a_crash(point, unharmed, sqlite_template):
    told = await commits.tell(point, template=sqlite_template)
    assert told.died
    assert commits.differences(told, unharmed) == []


HARMS = {
    "a job without a task": ("nothing lost", lambda it: it.tasks[0].update(title="Job 1: another")),
    "a result that is not shown": ("nothing lost", lambda it: it.shown["slack"].clear()),
    "a choice that she did not make": ("nothing lost", lambda it: it.pressed.update({1: {"Skip it"}})),
    "an effect that never arrived": ("nothing lost", lambda it: it.seen.clear()),
    "an unknown outcome kept quiet": ("nothing lost", lambda it: it.effects.update({EFFECT: ["unknown"]})),
    "a second task": ("nothing twice", lambda it: it.tasks.append(it.tasks[0])),
    "a second effect": ("nothing twice", lambda it: it.seen.update(Counter([EFFECT]))),
    "a second decision": ("nothing twice", lambda it: it.decisions.append(it.decisions[0])),
    "a second answer": ("nothing twice", lambda it: it.receipts.extend(list(it.receipts))),
    "a second post": ("nothing twice", lambda it: it.shown["slack"].append("#1 checked by M1")),
    "a declined effect": ("nothing unapproved", lambda it: it.decisions[1].update(choice="Decline")),
    "an effect off the books": ("nothing unapproved", lambda it: it.effects.update({EFFECT: ["refused"]})),
    "a bill over the limit": ("no overshoot", lambda it: it.overshoots.append((Decimal(3), Decimal(2)))),
    "a call off the ledger": ("no overshoot", lambda it: it.ledger.pop()),
}


@pytest.mark.parametrize(("check", "harm"), HARMS.values(), ids=HARMS)
def test_each_harm_fails_its_check(check, harm, unharmed):
    evidence = deepcopy(unharmed.evidence)
    assert not any(checks.findings(evidence).values())
    harm(evidence)
    assert checks.findings(evidence)[check]
