"""What kind of value a cell holds, by its look alone."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from elecbert.data.parsing.strings import LINK

Kind = Literal["empty", "number", "boolean", "clock", "date", "link", "code", "structure", "words", "prose"]

_CLOCK = (
    r"(?:[ap]\.?m\.? ?)?\d{1,2}[:.h]\d\d(?:[:.]\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:[a-z]{1,4} ?)?(?:[+-][\d:]+)?"
)
_DAY = (
    r"\d{4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,2}[日일]?|\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{2,4}"
    r"|\d{1,2}(?:st|nd|rd|th|er|\.)?[- ](?:de |of )?[^\W\d]{3,12}\.?,?[- ](?:de )?(?:(?:19|20)\d\d|(?<=-)\d\d)"
    r"|[^\W\d]{3,9}\.? +\d{1,2}(?:st|nd|rd|th)?,? (?:[\d:]{8} (?:\S{3,9} )?)?(?:19|20)\d\d"
)
_WEEKDAY = r"[^\W\d]{2,12}\.?,? "
_ZONE = r" ?\(?[\w ]{4,30} Time\)?|\[\S+\]|\s?\S{0,6}"
_AFTER_THE_DAY = rf"\W*(?:[^\W\d]{{1,5}}\W*){{0,2}}{_CLOCK}(?:{_ZONE})|\W*\w{{0,4}}\.?"
_PATTERNS: dict[Kind, str] = {
    "date": rf"(?:{_CLOCK}\W+)?(?:{_WEEKDAY})?(?:{_DAY})(?:{_AFTER_THE_DAY})",
    "number": r"[-+]?\d[\d.,' \xa0]*(?:e[-+]?\d+)? ?[%km]?",
    "clock": _CLOCK,
    "boolean": "true|false",
    "link": LINK + r"|at://\S+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,6}(?:/\S*)?",
    # A hash, a UUID or a platform's opaque id.
    "code": r"(?=[^\d]*\d[^\d]*\d)[a-z\d_:.=-]{15,}",
    "structure": r"""\{\s*(?:["'].*)?\}|\[\s*(?:(?:["'{\[].*["'}\]]|[\d.,\s-]+)\s*)?\]""",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.IGNORECASE | re.DOTALL)
# Three words, or a few characters of a script that does not space its words.
_PROSE = re.compile(r"\S\s+\S+\s+\S|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]{6}")
_MISSING = frozenset(("", "na", "n/a", "nan", "null", "none", "nat", "#n/a", "-"))
_LONGEST_VALUE = 400

# Nobody writes these as a post, or as a column's name.
DATA_KINDS = frozenset(("number", "boolean", "clock", "date", "link", "code", "structure"))


def kind_of(cell: str) -> Kind:
    cell = cell.strip()
    if len(cell) > _LONGEST_VALUE:
        cell = cell[: _LONGEST_VALUE // 2] + cell[-_LONGEST_VALUE // 2 :]
    if cell.lower() in _MISSING:
        return "empty"
    if match := _KIND.fullmatch(cell):
        return match.lastgroup  # type: ignore[return-value]
    return "prose" if _PROSE.search(cell) else "words"


def usual_kind(cells: Iterable[str]) -> Kind:
    kinds = Counter(kind for kind in map(kind_of, cells) if kind != "empty")
    return kinds.most_common(1)[0][0] if kinds else "empty"
