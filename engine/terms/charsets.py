"""Bytes from a page or a mail as text, whose label is often missing, unknown or too narrow."""

import codecs
from contextlib import suppress

_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_UNKNOWN_TO_PYTHON = {"windows-874": "cp874", "iso-8859-8-i": "iso8859-8", "x-sjis": "cp932", "windows-31j": "cp932"}
_WIDER = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso2022_jp": "iso2022_jp_ext",
}


def decoded(data: bytes, *labels: str | None) -> str:
    """By its byte order mark, or the first label that says more than ASCII. Failing those, UTF-8 or Windows-1252."""
    marked = (name for mark, name in _MARKS.items() if data.startswith(mark))
    for label in filter(None, (*marked, *labels)):
        with suppress(LookupError, ValueError):
            if (name := codecs.lookup(_UNKNOWN_TO_PYTHON.get(label.lower(), label)).name) != "ascii":
                return data.decode(_WIDER.get(name, name), "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
