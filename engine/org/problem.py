"""Something wrong with a company, and where its file says it."""

from dataclasses import dataclass

KeyPath = tuple[str | int, ...]


@dataclass(frozen=True, slots=True)
class Problem:
    path: KeyPath
    """The keys and list positions that lead to the value, as the file spells them."""
    message: str


@dataclass(frozen=True, slots=True, order=True)
class Fault:
    line: int
    message: str
