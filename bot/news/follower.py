"""Read each company's receipts in order, and queue the cards that they call for.

The cursor commits with the cards, so a crash neither loses news nor repeats it.
"""

import logging
from collections.abc import Set
from dataclasses import replace

from bot.cards.card import say
from bot.cards.wording import WHERE_THINGS_STAND
from bot.news import accounts, company, decisions, mcp, meetings, memory, money, reports, restored, routines, tasks
from bot.news.audience import Audience, News
from bot.practices import coding, desk, finance, marketing, product, shipping
from engine.work import tasks as engine_tasks
from store import receipts
from store.database import HOUSE, Database, company_ids
from store.tx import Tx

log = logging.getLogger(__name__)

BATCH = 200
GATHER_SECONDS = 0.1
"""The pause between batches, in which a busy company's changes to one card merge."""
_HEAD_START = 0.02
"""Seconds in which the work that a receipt tells of gets going, before its news competes with it."""

_FOLLOWER = "chat"
_NEWS: News = {
    **tasks.NEWS,
    **decisions.NEWS,
    **company.NEWS,
    **money.NEWS,
    **reports.NEWS,
    **routines.NEWS,
    **meetings.NEWS,
    **memory.NEWS,
    **accounts.NEWS,
    **mcp.NEWS,
    **restored.NEWS,
    **coding.NEWS,
    **desk.NEWS,
    **finance.NEWS,
    **marketing.NEWS,
    **product.NEWS,
    **shipping.NEWS,
}


def follow(tx: Tx, platforms: Set[str], most: int) -> int:
    """Returns how many receipts it read."""
    unread = receipts.take(tx, _FOLLOWER, most)
    if platforms and unread:
        audience = Audience(tx, platforms)
        for receipt in unread:
            if tell := _NEWS.get(receipt.kind):
                tell(audience, receipt)
        changed = {receipt.task for receipt in unread if receipt.task}
        if any(receipt.kind in ("company.paused", "company.resumed") for receipt in unread):
            changed |= {one.id for state in engine_tasks.OPEN for one in engine_tasks.latest(tx, state, 20)}
        tasks.refresh(audience, sorted(changed))
    return len(unread)


def skip(tx: Tx, platforms: Set[str]) -> None:
    """Set aside a receipt that cannot be shown, so that it holds up no other."""
    for receipt in receipts.take(tx, _FOLLOWER, 1):
        text = f"⚠️ I could not show one update ({receipt.kind}). The inbox and the board show where things stand."
        notice = replace(say(text, *WHERE_THINGS_STAND), key=f"unshown:{receipt.kind}:{tx.now:%F}")
        Audience(tx, platforms).alert(notice)


class Follower:
    def __init__(self, db: Database, platforms: Set[str]) -> None:
        self._db = db
        self._platforms = platforms

    async def run(self) -> None:
        written = self._db.signals.subscribe("receipts")
        try:
            while True:
                await written.event.wait()
                await self._db.clock.sleep(_HEAD_START)
                signalled = written.take()
                for one in await self._db.read(HOUSE, company_ids) if signalled is None else signalled:
                    if await self._follow(one):
                        written.add(one)
                await self._db.clock.sleep(GATHER_SECONDS)
        finally:
            self._db.signals.unsubscribe(written)

    async def _follow(self, company_id: str) -> bool:
        """Returns whether more may be unread."""
        try:
            return await self._db.write(company_id, follow, self._platforms, BATCH) == BATCH
        except self._db.failures:
            raise
        except Exception:
            log.exception("Could not turn receipts into cards; taking them one by one")
        try:
            while await self._db.write(company_id, follow, self._platforms, 1):
                pass
        except self._db.failures:
            raise
        except Exception:
            await self._db.write(company_id, skip, self._platforms)
        return True
