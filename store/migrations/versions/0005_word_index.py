"""Index the notes' terms in a plain table, in place of FTS5 and tsvector."""

import json
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_A_PAGE = 100
_SQLITE = (
    "DROP TRIGGER memory_added",
    "DROP TRIGGER memory_removed",
    "DROP TRIGGER memory_changed",
    "DROP TABLE memory_index",
)
_POSTGRES = ("DROP FUNCTION newest_matches", "ALTER TABLE memories DROP COLUMN memory_index")


def _pages(notes: list[int]) -> list[tuple[int, list[int]]]:
    return [(notes[at] if at else 0, notes[at : at + _A_PAGE]) for at in range(0, len(notes), _A_PAGE)]


def upgrade() -> None:
    for statement in _SQLITE if op.get_bind().dialect.name == "sqlite" else _POSTGRES:
        op.execute(statement)
    word_pages = op.create_table(
        "word_pages",
        sa.Column("company", sa.Text(), sa.ForeignKey("companies.id"), primary_key=True),
        sa.Column("term", sa.Text(), primary_key=True),
        sa.Column("start", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("notes", sa.Text(), nullable=False),
    )
    holding = defaultdict(list)
    for company, note, terms in op.get_bind().execute(sa.text("SELECT company, id, terms FROM memories ORDER BY id")):
        for term in terms.split():
            holding[company, term].append(note)
    rows = [
        {"company": company, "term": term, "start": start, "notes": json.dumps(page)}
        for (company, term), notes in holding.items()
        for start, page in _pages(notes)
    ]
    op.bulk_insert(word_pages, rows)
