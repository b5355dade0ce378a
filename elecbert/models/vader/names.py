"""Names that VADER reads as sentiment: "party" is +1.7, "united" +1.8, "justice" +2.4, "supreme" +2.6.

Each rule is a word of the lexicon, and what stands before or after it when it is part of a name. A pattern
ignores case, except inside `_cased`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple


class NameRule(NamedTuple):
    words: str
    before: str | None = None
    after: str | None = None


def _cased(pattern: str) -> str:
    return f"(?-i:{pattern})"


_OFFICE = r"(?:department|dept\.?|ministry|minister|secretary|sec\.?|committee|office|director)"
_OFFICE_OF = rf"{_OFFICE} (?:of|for|on)(?: the| national| homeland)?"
_TITLE = r"(?:mr|mrs|ms|dr|sen|rep|gov)\.?|senator|governor|judge|mayor|minister|president|secretary"
# A capitalised word and then running text, so not a headline such as "Justice Prevails In Ohio".
_SURNAME = _cased(r"(?:O')?[A-Z][a-z]\w+(?:'s|,)? [a-z]\w*")
_FESTIVE = "birthday|dance|dinner|victory|watch|house|pool|block|christmas|let's|lets|gonna|to"

_RULES = (
    # Parties. In election posts the word is political unless something says otherwise.
    NameRule("party parties", before=rf"(?:^|\b(?!(?:{_FESTIVE})\W*$)\w+)\W*"),
    NameRule(
        "freedom justice liberty peace progress solidarity united prosperous prosperity free fighters alliance "
        "awakening struggle defense",
        after=rf"(?:(?:and |& |of |for )?{_cased('[A-Z]')}\w+ ){{0,2}}{_cased('P')}arty|party|caucus",
    ),
    NameRule(
        "freedom justice liberty peace progress solidarity struggle",
        before=rf"{_cased('P')}arty (?:of|for)(?: {_cased('[A-Z]')}\w+ (?:and|&))?",
    ),
    NameRule("free justice", after=f"{_cased('D')}emocrat(?:s|ic)"),
    NameRule("freedom fighters", before="economic(?: freedom)?"),
    NameRule("alliance", before="(?:democratic|progressive|national|liberal|people's)"),
    NameRule("justice", before=f"{_cased('Law')} (?:and|&)"),
    NameRule("united", after=_cased("(?:Democratic|National|Progressive|Left|Right|Front|Workers|Socialist)")),
    NameRule("proud", after="boys"),
    NameRule("truth", after="social"),
    NameRule("fine", after="gael"),
    NameRule("true", after="finns"),
    # Countries and places.
    NameRule("united", after=f"states|kingdom|nations|arab|mexican|{_cased('R')}ussia|{_cased('A')}ustralia"),
    NameRule("great", after="britain|lakes|plains"),
    NameRule("grand", after="rapids|canyon|jury|old party"),
    NameRule("free", after=f"{_cased('State')}"),
    NameRule("liberty", before="statue of"),
    # Institutions.
    NameRule("supreme", after="courts?|leader|council"),
    NameRule("justice justices", before=rf"{_OFFICE_OF}|(?:chief|associate)|court(?: of)?"),
    NameRule("Justice", after=f"(?!for |now |and |will |is )(?:{_SURNAME})"),
    NameRule("justice defense defence energy treasury security intelligence war", before=_OFFICE_OF),
    NameRule("justice defense defence energy treasury security intelligence", after=_OFFICE),
    NameRule("security", before="(?:social|homeland|national)"),
    NameRule("security intelligence", after="council|agency|agencies|community|advis[eo]r"),
    NameRule("defense defence", before="national"),
    NameRule("defense", after="production act"),
    NameRule("treasury", before=r"(?:the|u\.?s\.?)"),
    NameRule("care", before="affordable"),
    NameRule("peace", after="corps|prize"),
    NameRule("united", before=_cased("Citizens")),
    NameRule("super", after="pacs?|tuesday|bowl|delegates?"),
    NameRule("matter", before="lives"),
    # People: a given name before a surname, and a surname after its given name or a title.
    NameRule("Joy Grace Rob Ernest", after=_SURNAME),
    NameRule("joy", after="reid|behar|belmonte"),
    NameRule("grace", after="poe|meng"),
    NameRule("dick", after="cheney|durbin|gordon|morris"),
    NameRule("rob", after="portman|reiner|ford"),
    NameRule("hope", after="hicks"),
    NameRule("goodluck", after="jonathan"),
    NameRule(
        "Swift Cleverly Rich Strange Savage Love Hope Wise Noble Bright Best Grace Joy Justice Smart", before=_TITLE
    ),
    NameRule("swift", before="taylor"),
    NameRule("cleverly", before="james"),
    NameRule("rich", before="(?:seth|marc)"),
    NameRule("strange", before="luther"),
    NameRule("justice", before="jim"),
    NameRule("love", before="mia"),
    NameRule("savage", before="(?:michael|dan)"),
)
_CONTEXT = 60  # characters that a rule may look back


def _alias_rules(aliases: Iterable[str]) -> Iterator[NameRule]:
    """A candidate called Hope is a name with a capital; "Best Party" is one in any case."""
    for words in (alias.split() for alias in aliases):
        if len(words) == 1:
            yield NameRule(words[0].capitalize(), before=r"(?:^|\w)\W*")
        else:
            yield NameRule(words[0].lower(), after=re.escape(" ".join(words[1:])))
            for at in range(1, len(words)):
                yield NameRule(words[at].lower(), before=re.escape(" ".join(words[:at])))


class Names:
    def __init__(self, lexicon: Iterable[str], aliases: Iterable[str] = ()) -> None:
        self._rules: dict[str, list[tuple[bool, re.Pattern[str] | None, re.Pattern[str] | None]]] = {}
        lexicon = set(lexicon)
        for rule in (*_RULES, *_alias_rules(aliases)):
            before = rule.before and re.compile(rf"(?<!\w)(?:{rule.before})\s*$", re.IGNORECASE)
            after = rule.after and re.compile(rf"\s+(?:{rule.after})\b", re.IGNORECASE)
            for word in rule.words.split():
                if word.lower() in lexicon:
                    self._rules.setdefault(word.lower(), []).append((word[0].isupper(), before or None, after or None))
        self.words = frozenset(self._rules)
        # Grouped by their first letters, so that most of a post's words are tried against few.
        groups = groupby(sorted(self.words), key=lambda word: word[0])
        options = (f"{re.escape(first)}(?:{'|'.join(re.escape(one[1:]) for one in words)})" for first, words in groups)
        self._candidates = re.compile(rf"\b(?:{'|'.join(options)})\b", re.IGNORECASE)

    def masked(self, text: str) -> str:
        """`text` with those words replaced by one that means nothing to VADER, in the same case."""
        return self._candidates.sub(self._mask, text)

    def _mask(self, match: re.Match[str]) -> str:
        word, text = match[0], match.string
        for needs_capital, before, after in self._rules.get(word.lower(), ()):
            if needs_capital and not word[0].isupper():
                continue
            if (before and before.search(text, max(match.start() - _CONTEXT, 0), match.start())) or (
                after and after.match(text, match.end())
            ):
                return "NAME" if word.isupper() else "Name"
        return word
