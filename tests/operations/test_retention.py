"""Old transcripts go, and nothing else does."""

import asyncio

from tests.engine.support import Service, last_heard, send, senders
from tests.harness.scripts import ask, write
from tests.operations.support import faults, on_both
from tests.portal.support import says, sees, thread_of, with_chat

LONG = "A long answer. " * 2_000


async def with_transcripts(company):
    return [task for (task,) in await company.sql("SELECT DISTINCT task FROM runs r JOIN steps s ON s.run = r.id")]


@on_both
async def test_only_the_transcripts_of_long_closed_work_are_deleted(company):
    service = Service()
    service.outcome = LONG
    company.env = company.env | {"STAFFROOM_TRANSCRIPT_DAYS": "30"}
    company.capabilities = [service.capability()]
    company.minds.script("maya", "work", write("same.txt", LONG), send())
    company.minds.script("sam", "work", ask("May I spend $300 on an ad?", amount_usd=300))
    await company.start(senders())
    await company.do("/task maya Write to Bo")
    await company.task(1, "done")
    await company.do("/task sam Book an ad")
    await company.decision()
    await company.restart()
    company.clock.advance(days=29)
    await company.settle()
    assert sorted(await with_transcripts(company)) == [1, 2]
    large = f"SELECT length(data) FROM blobs WHERE length(data) >= {len(LONG)}"
    assert len(await company.sql(large)) == 2

    async def only_the_open_task():
        return await with_transcripts(company) == [2]

    company.clock.advance(days=2)
    await company.until(only_the_open_task)
    assert await company.sql(large) == [(len(LONG),)]
    assert await company.sql("SELECT state, result FROM effects") == [("done", "")]
    await company.do("/decide 1 1")
    await company.task(2, "done")
    assert "Book an ad" in last_heard(company, "sam")
    assert await faults(company) == []


async def test_the_browser_s_chat_keeps_only_what_is_young_or_still_open(company):
    company.env = company.env | {"STAFFROOM_TRANSCRIPT_DAYS": "30"}
    company.minds.script("sam", "work", ask("May I spend $300 on an ad?", amount_usd=300))
    async with with_chat(await company.start()) as office:
        ana = await office.visitor()
        for words in ("Old news", "A long thread", "/task sam Book an ad"):
            await says(ana, "member:maya", words)
        await sees(ana, "home", "Yes, go ahead</button>")
        thread = thread_of(await sees(ana, "member:maya", "A long thread"))
        await company.settle()
        company.clock.advance(days=20)
        await says(await office.visitor(), thread, "A late reply")
        company.clock.advance(days=11)

        async def old_news_is_gone():
            left = " ".join(card for (card,) in await company.sql("SELECT card FROM chat_lines"))
            return "Old news" not in left and left

        left = await company.until(old_news_is_gone)
        assert all(words in left for words in ("A long thread", "A late reply", "Book an ad", "May I spend"))
        await sees(await office.visitor(), thread, "A late reply")


async def test_waiting_for_a_transcript_to_age_costs_no_statement(company, monkeypatch):
    company.env = company.env | {"STAFFROOM_TRANSCRIPT_DAYS": "90"}
    await company.start()
    await company.do("/task maya Write a post")
    await company.task(1, "done")
    await company.restart()
    await company.settle()
    used, submit = [], company.db._submit

    def noting(*args, **kwargs):
        used.append(asyncio.current_task().get_name())
        return submit(*args, **kwargs)

    monkeypatch.setattr(company.db, "_submit", noting)
    company.clock.advance(days=80)
    await company.settle()
    assert "retention" not in used
    company.clock.advance(days=11)
    await company.until(lambda: "retention" in used)
