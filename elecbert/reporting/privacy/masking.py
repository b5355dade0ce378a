"""Takes private people out of a post's text."""

import html
import re
from collections.abc import Iterable

from elecbert.election.definition import Election

SOMEONE, LINK, NUMBER = "@…", "[link]", "[number]"
# Letters with their combining marks, which `\w` leaves out.
_LETTERS = r"\w\u0300-\u036f\u0900-\u0dff\u0e00-\u0e7f"
WORD = f"[{_LETTERS}]+"

_ADDRESS = re.compile(
    r"(?P<link>(?:https?://|www\.|\b[\w-]+\.[a-z]{2,6}/)\S*)"
    rf"|(?P<handle>(?:\b[\w.+-]{{1,64}}(?=@[\w-]+\.\w))?[@＠]+\w(?:[{_LETTERS}.@-]*[{_LETTERS}])?|\bu/[\w-]+)"
    r"|(?P<number>\+?\d(?:[ ()-]{0,2}\d){8,})",
    re.IGNORECASE,
)
_WORD = re.compile(WORD)
_SHORTEST_NAME = 3


class Mask:
    """Hides handles, addresses and the names of `authors`. Candidates stay, and so do `ordinary` words."""

    def __init__(self, election: Election | None, authors: Iterable[str], ordinary: Iterable[str]) -> None:
        aliases = [one for name, more in election.aliases.items() for one in (name, *more)] if election else []
        self.public = {word for alias in aliases for word in words_of(alias)}
        self._handles = {alias.lstrip("@").casefold() for alias in aliases}
        known = self.public | {*ordinary}
        names = (words for words in map(words_of, {*authors}) if not known.issuperset(words))
        self._names = {words for words in names if len("".join(words)) >= _SHORTEST_NAME}
        self._lengths = sorted({*map(len, self._names)}, reverse=True)
        self._starts = {words[0] for words in self._names}

    def __call__(self, text: str) -> str:
        text = _ADDRESS.sub(self._hidden, html.unescape(text))
        if not self._starts.isdisjoint(words_of(text)):
            text = self._without_names(text)
        return " ".join(text.split())

    def _hidden(self, address: re.Match[str]) -> str:
        if address["handle"]:
            return address[0] if address[0].lstrip("@").casefold() in self._handles else SOMEONE
        return LINK if address["link"] else NUMBER

    def _without_names(self, text: str) -> str:
        found = list(_WORD.finditer(text))
        words = tuple(one[0].casefold() for one in found)
        pieces, done = [], 0
        for at, first in enumerate(found):
            name = next(filter(self._names.__contains__, (words[at : at + n] for n in self._lengths)), None)
            if name and first.start() >= done:
                pieces += [text[done : first.start()], SOMEONE]
                done = found[at + len(name) - 1].end()
        return "".join([*pieces, text[done:]])


def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
