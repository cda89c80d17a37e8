"""Any company in a few minutes: drafting one, onboarding it, applying a file to it, and filling that file's slots."""

from functools import partial

from engine.org import roster
from engine.practices.founding import slots
from engine.runtime.kit import Kit, Practice
from engine.runtime.listening import signalled
from store.database import Database


def practice(kit: Kit) -> Practice:
    return Practice("founding", run=partial(_fill_slots, kit.db))


async def _fill_slots(db: Database) -> None:
    """An account and an MCP server both arrive with a secret, so the vault's signal tells of each."""
    async for company in signalled(db, "vault"):
        if (await db.read(company, roster.load)).slots.are_waiting:
            await db.write(company, slots.fill)
