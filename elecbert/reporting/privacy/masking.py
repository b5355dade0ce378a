"""Takes private people out of posts: their handles, addresses and phone numbers, and then their names."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

import pyarrow as pa

from elecbert.data.parsing import strings
from elecbert.election.definition import Election
from elecbert.reporting.privacy.languages import LETTERS, WORD, Languages
from elecbert.reporting.privacy.name_index import NameIndex, name_parts
from elecbert.text.contacts import DISGUISED_ADDRESS

SOMEONE, LINK, NUMBER = "@…", "[link]", "[number]"

_ATTRIBUTES = r"(?:\s+[\w:-]+\s*=[^<>]*|\s*/?)"
_LINE_BREAK = re.compile(rf"</?(?:br|p|div|li|td|blockquote|h\d){_ATTRIBUTES}>", re.IGNORECASE)
# Other tags leave no gap, since Mastodon splits handles and links with them. A text may be cut off inside one.
_TAG = re.compile(rf"</?[a-z][a-z\d]*{_ATTRIBUTES}>|<[a-z]+\s+[\w:-]+=[^<>]*$|<!--.*?-->", re.IGNORECASE)
_GAP = r"[\s()\[\]./·•_*‐-―−\ufe0f\u20e3\u200b-]"
_ADDRESS = re.compile(
    rf"(?P<link>{strings.LINK}|\b[\w-]+\.[a-z]{{2,6}}/\S*)"
    rf"|(?P<handle>{DISGUISED_ADDRESS}"
    rf"|(?:\b[\w.+-]{{1,64}}(?=@[\w-]+\.\w))?@+\w(?:[{LETTERS}.@-]*[{LETTERS}])?|\bu/[\w-]+)"
    r"|(?P<number>\b(?:1[ .-])?8\d\d-(?-i:[A-Z\d](?:-?[A-Z\d]){6,})"
    rf"|[+(]{{0,2}}\d(?:{_GAP}{{0,3}}\d){{6,}})",
    re.IGNORECASE,
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"[0-3]?\d[./-][0-3]?\d"
_DATE = re.compile(rf"\(?(?:{_YEAR}[./-]{_DAY}|{_DAY}[./-]{_YEAR}|{_YEAR} ?[/–-] ?{_YEAR})")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u4e00-\u9fff]")
# How long a name may be, to be looked for inside a hashtag, and inside a script that has no spaces.
_IN_HASHTAGS, _IN_UNSPACED = range(8, 21), range(3, 10)


def candidates_words(election: Election | None) -> set[str]:
    return {word for alias in _aliases(election) for word in WORD.findall(alias.casefold())}


def _aliases(election: Election | None) -> list[str]:
    return [one for name, more in election.aliases.items() for one in (name, *more)] if election else []


def plain_text(text: str) -> str:
    """Without HTML, which some exports escape twice, and with decorative letters and digits made ordinary."""
    text = _TAG.sub("", _LINE_BREAK.sub(" ", html.unescape(html.unescape(text))))
    return "…".join(unicodedata.normalize("NFKC", piece) for piece in " ".join(text.split()).split("…"))


def without_addresses(texts: Sequence[str], election: Election | None = None) -> list[str]:
    """Links, e-mail addresses, phone numbers, and handles that are no candidate's."""
    public = {alias.lstrip("@").casefold() for alias in _aliases(election)}

    def masked(address: re.Match[str]) -> str:
        if address["handle"]:
            return address[0] if address[0].lstrip("@ ").casefold() in public else SOMEONE
        if address["number"]:
            return address[0] if _DATE.fullmatch(address[0]) else NUMBER
        return LINK

    return [_ADDRESS.sub(masked, text) for text in texts]


def without_names(texts: Sequence[str], names: NameIndex, election: Election | None, languages: Languages) -> list[str]:
    words = [WORD.findall(text) for text in texts]
    hashtags = {tag for text in texts for tag in re.findall(f"#({WORD.pattern})", text)}
    finder = _NameFinder(words, hashtags, names, candidates_words(election), languages)

    def masked(text: str, its_words: list[str]) -> str:
        are_names = finder.are_names(its_words)
        if not any(are_names):
            return text
        answers = iter(are_names)
        text = WORD.sub(lambda word: SOMEONE if next(answers) else word[0], text)
        return re.sub(f"[@#]?{SOMEONE}(?:[ .-]{SOMEONE})*", SOMEONE, text)

    return list(map(masked, texts, words, strict=True))


class _NameFinder:
    """Among a million accounts, every word is part of some name. So ordinary words stay, where they are used as such.

    An ordinary word is a stop word, a candidate's name, or a dictionary word that most posts write in lower case and
    apart from the rest of the name.
    """

    def __init__(
        self, posts: list[list[str]], hashtags: set[str], names: NameIndex, public: set[str], languages: Languages
    ) -> None:
        uses = Counter(chain.from_iterable(posts))
        parts = dict(zip(uses, name_parts(pa.array(uses, pa.string())).to_pylist(), strict=True))
        self._key = {word: "".join(its_parts) for word, its_parts in parts.items()}
        self._public = {word for word in uses if word.casefold() in public} | {LINK[1:-1], NUMBER[1:-1]}
        known = names.parts_among({part for its_parts in parts.values() for part in its_parts if len(part) > 1})
        self._in_a_name = {word for word, key in self._key.items() if key in known}
        pairs = Counter(pair for words in posts for pair in pairwise(words) if self._in_a_name.issuperset(pair))
        joined = names.full_names_among({self._key[first] + self._key[second] for first, second in pairs})
        self._pairs = {(first, second) for first, second in pairs if self._key[first] + self._key[second] in joined}

        variants = {word: {*_variants(word, parts[word], word in hashtags)} for word in uses}
        full = names.full_names_among(set().union(*variants.values()) - {""})
        ordinary = self._ordinary(known | full, uses, Counter({pair: pairs[pair] for pair in self._pairs}), languages)
        known, full = known - ordinary - public, full - ordinary - public
        self._always = {w for w in uses if not (known.isdisjoint(parts[w]) and full.isdisjoint(variants[w]))}

    def _ordinary(
        self, keys: set[str], uses: Counter[str], pairs: Counter[tuple[str, str]], languages: Languages
    ) -> set[str]:
        in_full_names: Counter[str] = Counter()
        for pair, count in pairs.items():
            if languages.stop_words.isdisjoint(map(str.lower, pair)):
                in_full_names.update(dict.fromkeys(pair, count))
        ordinary = set(languages.stop_words)
        margin: Counter[str] = Counter()  # uses as a word, less the other uses
        for word, count in uses.items():
            if word in self._public or word.lower() in languages.stop_words:
                ordinary.add(self._key[word])
            elif self._key[word] in keys:
                as_a_word = max(count - in_full_names[word], 0) if languages.is_common(word) else 0
                margin[self._key[word]] += 2 * as_a_word - count
        return ordinary | {key for key, lead in margin.items() if lead >= 0}

    def are_names(self, words: list[str]) -> list[bool]:
        found = [word in self._always for word in words]
        for at, (before, word) in enumerate(pairwise(words), 1):
            if word in self._in_a_name and not word.islower():
                is_full_name = (before, word) in self._pairs and not before.islower()
                found[at - 1] |= is_full_name
                found[at] |= is_full_name or (word.istitle() and before.islower())
        return [is_name and word not in self._public for word, is_name in zip(words, found, strict=True)]


def _variants(word: str, parts: list[str], is_hashtag: bool) -> Iterator[str]:
    """The stretches of a word that could be a full name."""
    yield (key := "".join(parts))
    if key and not word.isalpha():  # patriot1776 is no ordinary word
        yield word.lower()
    yield from map("".join, pairwise(parts))
    for length in _IN_UNSPACED if _UNSPACED.search(key) else _IN_HASHTAGS if is_hashtag else ():
        yield from (key[start : start + length] for start in range(len(key) - length + 1))
