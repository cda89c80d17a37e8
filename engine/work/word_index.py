"""Which notes hold a term, which is any 16 characters.

A term's notes are listed in order, about a hundred to a row. So its newest thousand are eleven rows of one index, on
either database and however many notes there are. The databases' own text indexes cannot promise that: PostgreSQL's
has no order, and reads every match. The room that a deleted note leaves in a row is not filled from older rows.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence

from sqlalchemy import BigInteger, Integer, Text, cast, func, literal_column, select, text

from store.query import Query, ours, p
from store.tables.memory import word_pages
from store.tx import Tx

_NEWEST = 1_000
_A_PAGE = 100
_PAGES = _NEWEST // _A_PAGE + 1
"""The newest page may be nearly empty."""

Page = tuple[int, list[int]]
"""Its start, and its notes in order."""

# Both databases read the keys of a JSON object by this name, which lets one statement take any number of terms.
_ASKED = func.json_each(p("terms")).table_valued("key", name="asked")
_PAIR = literal_column("'['", Text) + cast(word_pages.c.start, Text) + "," + cast(word_pages.c.notes, Text) + "]"
_LATEST = (
    select(_PAIR.label("page"))
    .where(ours(word_pages), word_pages.c.term == _ASKED.c.key, word_pages.c.start < p("before", BigInteger()))
    .order_by(word_pages.c.start.desc())
    .limit(p("most", Integer()))
    .correlate(_ASKED)
    .subquery()
)
# Given as a str, the comma would be filled in at each execution, which a `Query` does not do.
_JOINED = func.aggregate_strings(_LATEST.c.page, literal_column("','", Text))  # type: ignore[arg-type]
_READ = Query(select(_ASKED.c.key, select(_JOINED).scalar_subquery()))
_WRITE = Query(
    text(
        """INSERT INTO word_pages (company, term, start, notes)
        SELECT :our_company, substr(key, 1, 16), CAST(substr(key, 17) AS BIGINT), CAST(value AS TEXT)
        FROM json_each(:pages) WHERE true
        ON CONFLICT (company, term, start) DO UPDATE SET notes = excluded.notes"""
    )
)


def change(tx: Tx, note: int, old: Collection[str], new: Collection[str]) -> None:
    """The note held the `old` terms, and now holds the `new`."""
    added, changed = {*new} - {*old}, {}
    for term, pages in _read(tx, {*old} ^ {*new}, note + 1, 1).items():
        start, notes = pages[0] if pages else (0, [])
        if term not in added:
            notes.remove(note)
        elif len(notes) >= _A_PAGE and note > notes[-1]:
            start, notes = note, [note]
        else:
            notes = sorted([*notes, note])
        if notes:
            changed[f"{term}{start}"] = notes
        else:
            tx.delete(word_pages, term=term, start=start)
    tx.run(_WRITE, pages=json.dumps(changed, separators=(",", ":")))


def with_any(tx: Tx, groups: Sequence[Sequence[str]]) -> list[list[int]]:
    """For each group of terms, of which no note holds two, the newest thousand notes that hold one."""
    found = _read(tx, (term for group in groups for term in group), tx.last("memory") + 1, _PAGES)
    return [_notes(page for term in group for page in found[term])[-_NEWEST:] for group in groups]


def with_all(tx: Tx, terms: Sequence[str], before: int) -> Iterator[int]:
    """The notes before this one that hold every term, newest first. It reads only as far as it is asked to."""
    while before > 0 and all(found := _read(tx, terms, before, _PAGES).values()):
        known_from = max(min(pages)[0] for pages in found)
        shared = set.intersection(*({*_notes(pages)} for pages in found))
        yield from sorted((note for note in shared if known_from <= note < before), reverse=True)
        before = known_from


def _notes(pages: Iterable[Page]) -> list[int]:
    return sorted([note for _, notes in pages for note in notes])


def _read(tx: Tx, terms: Iterable[str], before: int, most: int) -> dict[str, list[Page]]:
    """For each term, its last pages that start before this note."""
    rows = tx.all(_READ, terms=json.dumps(dict.fromkeys(terms, 0)), before=before, most=most)
    return {term: json.loads(f"[{pages}]") if pages else [] for term, pages in rows}
