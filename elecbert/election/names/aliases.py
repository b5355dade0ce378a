"""The aliases that a candidate goes by: those in the election file, and those that follow from a full name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from elecbert.data.parsing.strings import name_key
from elecbert.election.names.folding import UNSPACED
from elecbert.election.names.inflection import inflected


class Alias(NamedTuple):
    text: str
    case: Literal["any", "capitalised", "capitals"] = "any"
    inflections: tuple[str, ...] = ()


class Contestant(NamedTuple):
    """A candidate or a party, as the election file gives it."""

    aliases: Sequence[str]
    party: str | None
    exact: bool


_PARTICLES = frozenset("van von der den de del della di da das do dos du le la ten ter al el bin ben st mac".split())
_TITLES = frozenset("mr mrs ms dr sir prof sen senator gov governor rep president".split())
_SUFFIXES = frozenset("jr sr ii iii iv junior filho neto mp phd".split())
# Words that no person's name has: kinds of organisation, what they stand for, and the words that join those.
_OF_AN_ORGANISATION = re.compile(
    r"part(y|ies|i|ia|ij|ei|iet|ido|ito|ai|isi|idul)|\w+partei|strana|stranka|партия|партія|حزب|uni(on|one|ao)"
    r"|fr[oe]nte?|all?ian(ce|z|za|ca)|[ck]oali[tcz]\w+|mov[ei]\w*ment\w?|mouvement|league|lega|liga|blo(c|ck|que|co)"
    r"|congress|rally|rassemblement|bundnis|platforma?|forum|liste?|team|group|ticket|alternativ\w?|forza|fuerza"
    r"|d[ei]mo[ck]ra\w+|liberal\w*|so[cz]ial\w*|na[tcz]ion\w*|republi\w+|conservativ\w+|popul\w+|people\w*|workers"
    r"|labou?r|greens|united|free|freie|reform|new|vote|candidate|option|yes|no|the|die|les|los|of|for|fur|pour|por"
    r"|and|und|et|en"
)
# Where a name may begin with the family name, or people go by the name that comes first.
_FIRST_NAME_COUNTS = frozenset("CN TW HK MO SG KR KP JP VN KH MN HU ID MY TH ET IS BR".split())
_TWO_SURNAMES = frozenset("ES MX BO CL CO CR CU DO EC GT HN NI PA PE PR PY SV UY VE".split())
_LOOKS_SPANISH = re.compile(r"ñ|[áéíóú]\w*e?z\b|\w{3}ez\b", re.IGNORECASE)
_PATRONYMIC = re.compile("(?:[оеє]вич|[оеії]вна|ьич|ична)$")
_NICKNAME = re.compile(r"""\s(?:\((.+)\)|["“'‘](.+)["”'’])(?=\s|$)""")


def aliases_of(contestants: Mapping[str, Contestant], country: str | None) -> dict[str, tuple[Alias, ...]]:
    """What follows from a name is left out where it could as well be another candidate."""
    written = {name: list(_written(name, one)) for name, one in contestants.items()}
    parties = [name for name in contestants if is_organisation(name) or (name.isupper() and len(name) < 5)]
    is_by_party = len(parties) >= max(2, len(contestants) / 3)
    custom = _Custom.of(country, contestants)
    implied: dict[str, list[Alias]] = {}
    for name, one in contestants.items():
        is_a_person = name_key(one.party) != name_key(name) if one.party else not is_by_party
        as_person = _implied(name, one.aliases, custom) if is_a_person else ()
        as_party = _party_forms(name) if is_organisation(name) or "/" in name or not is_a_person else ()
        implied[name] = [] if one.exact else [*_nicknames(name), *as_person, *as_party]

    aliases = {}
    for name in contestants:
        others = [other for other in contestants if other != name]
        theirs = [*others, *(alias.text for other in others for alias in (*written[other], *implied[other]))]
        taken = {name_key(part) for text in theirs for part in (text, *text.split())}
        known = taken | {name_key(alias.text) for alias in written[name] if alias.text[0] not in "@#"}
        own = {name_key(alias.text): alias for alias in implied[name] if name_key(alias.text) not in known}
        aliases[name] = (*written[name], *own.values())
        if not contestants[name].exact:
            aliases[name] = tuple(_with_inflections(alias, country, taken) for alias in aliases[name])
    return aliases


def _with_inflections(alias: Alias, country: str | None, taken: set[str]) -> Alias:
    forms = () if alias.case == "capitals" else inflected(alias.text, country)
    return alias._replace(inflections=tuple(form for form in forms if name_key(form) not in taken))


@cache
def stop_words() -> frozenset[str]:
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords("en"))


def _written(name: str, contestant: Contestant) -> Iterator[Alias]:
    for text in contestant.aliases or [name]:
        letters = sum(map(str.isalpha, text))
        is_acronym = text.isupper() and letters > 1 and text[0] not in "@#" and " " not in text
        # BIDEN as a candidate's own name was only typed in capitals.
        is_own_name = name_key(text) == name_key(name) and (letters > 4 or (letters > 3 and not contestant.aliases))
        yield Alias(text, "capitals" if is_acronym and not is_own_name else "any")
    # Beside aliases, a name of one word may be a mere label, such as A or Yes.
    if " " in name and not contestant.exact and name.casefold() not in map(str.casefold, contestant.aliases or [name]):
        yield Alias(name)


class _Custom(NamedTuple):
    first_name_counts: bool
    two_surnames: bool

    @classmethod
    def of(cls, country: str | None, contestants: Mapping[str, Contestant]) -> _Custom:
        if country:
            return cls(country in _FIRST_NAME_COUNTS, country in _TWO_SURNAMES)
        return cls(False, any(map(_LOOKS_SPANISH.search, contestants)))


def _implied(name: str, aliases: Sequence[str], custom: _Custom) -> Iterator[Alias]:
    plain = [alias for alias in aliases if alias[0] not in "@#"]
    full_names = [alias for alias in plain if " " in alias and not is_organisation(alias)]
    if " " in name and not is_organisation(name) and (short := list(_short_forms(name, custom))):
        yield from short
    elif any(name_key(name) in map(name_key, full.split()) for full in full_names):  # Biden: [joe biden]
        if len(name) > 1 and name.lower() not in stop_words():
            yield _surname(name)
    elif not plain and any(alias[0] == "@" and name_key(name) in name_key(alias) for alias in aliases):
        if len(name) > 3 and name.lower() not in stop_words():  # Biden: ["@JoeBiden"]
            yield Alias(name)
    elif name_key(name) not in map(name_key, plain):  # A: [Joe Biden], but not the Joe of a further Sleepy Joe
        given_names = {name_key(full.split()[0]) for full in full_names}
        for full in full_names:
            if not full.islower() or plain == [full]:
                yield from (one for one in _short_forms(full, custom) if name_key(one.text) not in given_names)


def is_organisation(name: str) -> bool:
    from anyascii import anyascii

    words = _NICKNAME.sub("", name).split()
    keys = {name_key(spelling) for word in words for spelling in (word, anyascii(word))}
    is_pair = "&" in words or (len(words) == 3 and words[1] in ("i", "y", "e", "a"))  # Prawo i Sprawiedliwość
    return len(words) > 1 and (is_pair or any(map(_OF_AN_ORGANISATION.fullmatch, keys)))


def _nicknames(name: str) -> Iterator[Alias]:
    """Bongbong, in quotes. Brackets hold a party's own acronym, but a person's party or state."""
    for in_brackets, in_quotes in _NICKNAME.findall(name):
        if in_quotes:
            yield Alias(in_quotes, "capitalised")
        elif is_organisation(name) and len(in_brackets) > 1:
            yield Alias(in_brackets, "capitals" if in_brackets.isupper() else "capitalised")


def _party_forms(name: str) -> Iterator[Alias]:
    """Labour for the Labour Party, and its initials for a longer name. Being words, they need their capitals."""
    halves = _NICKNAME.sub("", name).split("/")
    for half in filter(name_key, map(str.strip, halves)):
        if half != name and (len(half) > 3 or half.isupper()):
            yield Alias(half, "capitals" if half.isupper() and " " not in half else "any")
        if " " not in half or re.search(r"(?i)\d|\b(vote|option|candidate|team|yes|no)\b", half):
            continue
        if found := re.fullmatch(r"(?:The |Les )?(\w{4,})(?: Party(?: of .+)?| [A-Z]{2})?", half):
            if found[1] not in ("Workers", "National"):
                yield Alias(found[1], "capitalised")
                if " Party" in half and re.search("(ive|al|[ae]n|ist|cratic)$", found[1]):
                    yield Alias(found[1].removesuffix("ic") + "s", "capitalised")
        elif is_organisation(half):
            words = [word for word in half.split() if word.lower() not in ("of", "for", "and", "the", "&", "die")]
            if len(words) > 1 and (initials := "".join(word[0] for word in words)).isalpha() and initials[0].isupper():
                yield Alias(initials, "capitals")
            if half.endswith("crats"):
                yield Alias(half[:-1])


def _short_forms(full_name: str, custom: _Custom) -> Iterator[Alias]:
    parts = _parts(_NICKNAME.sub("", full_name))
    if len(parts) == 2 and re.fullmatch(f"[{UNSPACED}]{{2,3}}", parts[0]):  # 石破 茂
        yield Alias(parts[0])
        return
    if len(parts) == 3 and _PATRONYMIC.search(parts[2]) and not _PATRONYMIC.search(parts[1]):  # the surname is first
        parts = [*parts[1:], parts[0]]
    if len(parts) < 2 or any(map(str.isdigit, full_name)) or len(name_key(parts[-1])) < 2:
        return
    if not full_name.isupper() and (capitals := [part for part in parts if part.isupper() and _is_word(part)]):
        if max(map(len, capitals)) > 3:  # ORBÁN Viktor
            yield _surname(" ".join(capitals))
            return
        if parts[-1] in capitals:  # Reform UK
            return
    first, *middle, last = parts
    if (custom.first_name_counts or re.search(r"^[A-Z][a-z]+-[a-z]+$", last)) and _is_word(first):  # Lee Jae-myung
        yield _surname(first)
    yield _surname(last)
    yield Alias(f"{first} {last}")
    if (bare := re.fullmatch(r"(?:(?:v[ao]n|de[nr]?|[ae]l)[ -])+([A-Z]\w{4,})", last)) is not None:  # al-Assad
        yield Alias(bare[1], "capitalised")
    if middle and _is_word(middle[-1]):
        yield Alias(f"{middle[-1]} {last}")
        if custom.two_surnames or re.match("d(?:[aeo]s? |')", last):  # Lula da Silva
            yield _surname(middle[-1])


def _parts(full_name: str) -> list[str]:
    """Given names first, with no title or suffix. A particle stays with the word that follows it."""
    pieces = [piece for piece in full_name.split(",") if name_key(piece) not in _SUFFIXES]
    words = " ".join(reversed(pieces)).split()  # Biden, Joe
    parts: list[str] = []
    for at, word in enumerate(words):
        if name_key(word) in (_SUFFIXES if at else _TITLES) or not name_key(word):
            continue
        # Ben and Al are given names where they come first.
        if parts and name_key(words[at - 1]) in _PARTICLES - ({"al", "ben", "mac"} if at == 1 else set()):
            parts[-1] += f" {word}"
        else:
            parts.append(word)
    return parts


def _is_word(part: str) -> bool:
    return "." not in part and len(part) > 1


def _surname(text: str) -> Alias:
    """May and Xi name somebody only with their capital."""
    return Alias(text, "capitalised" if len(text) < 3 or text.lower() in stop_words() else "any")
