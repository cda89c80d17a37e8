"""Read one Markdown file of a package: its front matter and its body."""

import re
from dataclasses import dataclass, field
from typing import Any

from engine.org import file_yaml

_FRONT = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"(?m)^(?=[\w-]+:)")


@dataclass(frozen=True, slots=True)
class Page:
    """A Markdown file with front matter. Each key is taken once, so what is left in `keys` was not used."""

    path: str
    keys: dict[str, Any] = field(default_factory=dict)
    body: str = ""

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @property
    def slug(self) -> str:
        return self.folder.rpartition("/")[2]

    def text(self, key: str) -> str:
        return self.keys.pop(key).strip() if isinstance(self.keys.get(key), str) else ""

    def texts(self, key: str) -> list[str]:
        """A list's items, where one that is a block of keys stands for its name."""
        given = self.keys.pop(key, None) or []
        items = given.split(",") if isinstance(given, str) else given if isinstance(given, list) else [given]
        return [text for item in items if (text := _named(item).strip())]


def _named(item: Any) -> str:
    if not isinstance(item, dict):
        return item if isinstance(item, str) else ""
    named = next((item[key] for key in ("slug", "name", "path") if isinstance(item.get(key), str)), "")
    return named or "; ".join(f"{key}: {value}" for key, value in item.items() if isinstance(value, str))


def page(path: str, text: str) -> Page:
    front = _FRONT.match(text)
    keys = _front_matter(front[1] or "") if front else {}
    return Page(
        path, keys, "\n".join(line.rstrip() for line in text[front.end() if front else 0 :].split("\n")).strip()
    )


def _front_matter(text: str) -> dict[str, Any]:
    """People write ": " in a value without quotes, and other importers let them. That value alone is read as text."""
    if (whole := _keys(text)) is not None:
        return whole
    keys: dict[str, Any] = {}
    for entry in _KEY.split(text):
        key, _, value = entry.partition(":")
        if entry.strip() and not entry.startswith("#"):
            keys |= _keys(entry) or {key: " ".join(value.split())}
    return keys


def _keys(text: str) -> dict[str, Any] | None:
    root, _ = file_yaml.read(text)
    return root.plain() if root and isinstance(root.content, dict) else None
