"""Which names in a table of results are the election's candidates. Two people with one surname are kept apart."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import combinations

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election

_FILLERS = frozenset(("jr", "sr", "ii", "iii", "the", "party"))
_TICKET = re.compile(r"[/&(\[–-]| and ", re.IGNORECASE)

type Words = tuple[str, ...]


class Fit(IntEnum):
    """How a name in a table fits `Joe Biden`, whose alias is `JRB`."""

    NONE = 0
    SURNAME = 1  # Hunter Biden
    PARTIAL = 2  # Joseph R. Biden, Biden/Harris, JRB for President
    FULL = 3  # Biden, Joe R.
    EXACT = 4  # JOE BIDEN, jrb


class Names:
    def __init__(self, election: Election) -> None:
        self._forms = {
            name: {words for form in (name, *one.aliases) if form[0] not in "@#" and (words := _words(form))}
            for name, one in election.candidates.items()
        }
        self._exact = {name for name, one in election.candidates.items() if one.exact}
        self.best_fit = lru_cache(maxsize=None)(self._best_fit)

    def candidate(self, spelling: str) -> str:
        """Whom `spelling` may stand for, or "". `identify` tells namesakes apart."""
        return self.best_fit(spelling)[0]

    def _best_fit(self, spelling: str) -> tuple[str, Fit]:
        fits = {name: self._fit(spelling, name) for name in self._forms}
        best = max(fits.values())
        names = [name for name, fit in fits.items() if fit == best]
        return (names[0], best) if best and len(names) == 1 else ("", Fit.NONE)

    def _fit(self, spelling: str, name: str) -> Fit:
        words, forms = _words(spelling), self._forms[name]
        if name_key(spelling) == name_key(name) or any("".join(words) == "".join(form) for form in forms):
            return Fit.EXACT
        if any(len(form) > 1 and {*form} <= {*words} for form in forms):
            return Fit.FULL
        if any(len(form) == 1 < len(form[0]) and form[0] in words for form in forms):
            return Fit.PARTIAL
        *given, surname = _words(name) or ("",)
        if not (given and len(surname) > 1 and surname in words):
            return Fit.NONE
        is_alone = (surname,) in map(_words, _TICKET.split(spelling))
        shares_initial = any(word[0] == one[0] for word in words if word != surname for one in given)
        return Fit.PARTIAL if is_alone or shares_initial else Fit.SURNAME

    def identify(self, spellings: Iterable[str], origin: str, *, parties: bool = False) -> dict[str, str]:
        """The candidate for each of one contest's `spellings` that is theirs."""
        found: dict[str, list[str]] = {}
        for spelling in dict.fromkeys(spellings):
            if name := self.candidate(spelling):
                found.setdefault(name, []).append(spelling)
        return {own: name for name, alike in found.items() for own in self._own(name, alike, origin, parties)}

    def without_strays(self, votes: Mapping[str, float]) -> list[str]:
        """Leaves out those who half match a candidate with a thousand times their votes, as a write-in may."""
        most: dict[str, str] = {}
        for spelling in sorted(votes, key=votes.__getitem__, reverse=True):
            most.setdefault(self.candidate(spelling), spelling)

        def is_stray(spelling: str) -> bool:
            name, fit = self.best_fit(spelling)
            is_slight = 1000 * votes[spelling] < votes[most[name]] and self.best_fit(most[name])[1] >= fit
            return fit < Fit.FULL and is_slight and not _agree(spelling, most[name])

        return [spelling for spelling in votes if not is_stray(spelling)]

    def most_frequent(self, spellings: Iterable[str]) -> dict[str, str]:
        """Like `identify`, but of several people who match a candidate, it takes the one named most often."""
        found: dict[str, str] = {}
        first: dict[str, str] = {}
        for spelling, _ in Counter(spellings).most_common():
            name, fit = self.best_fit(spelling)
            if fit > Fit.SURNAME and (fit == Fit.EXACT or _agree(spelling, first.setdefault(name, spelling))):
                found[spelling] = name
        return found

    def _own(self, name: str, spellings: list[str], origin: str, parties: bool) -> list[str]:
        fits = {spelling: self.best_fit(spelling)[1] for spelling in spellings}
        if all(fit == Fit.EXACT for fit in fits.values()):
            return spellings
        in_full = [one for one in spellings if fits[one] >= Fit.FULL and len(_words(one)) > 1]
        if parties and any(fits[one] == Fit.EXACT for one in (spellings if name in self._exact else in_full)):
            return [one for one in spellings if fits[one] == Fit.EXACT]
        if in_full and not parties:
            namesakes = [one for one in spellings if any({*_words(one)} & {*_words(full)} for full in in_full)]
            if namesakes == spellings:
                return [one for one in spellings if fits[one] >= Fit.FULL or any(_agree(one, full) for full in in_full)]
        if max(fits.values()) == Fit.SURNAME:
            raise ElecbertError(
                f"{origin} has no result for {name!r}, only for {listing(spellings, 8)}. If that is the same "
                "candidate, add the table's spelling to their aliases in the election file."
            )
        spellings = [one for one in spellings if fits[one] > Fit.SURNAME]
        distinct = {_words(one): one for one in spellings}.values()
        if len(distinct) > 1 and (parties or not all(_agree(*pair) for pair in combinations(distinct, 2))):
            raise ElecbertError(
                f"In {origin}, more than one {'party' if parties else 'person'} matches {name!r}: "
                f"{listing(spellings, 8)}. In the election file, give each full name that is theirs as an alias."
                + " If the others are other parties, add `exact: true`."
                * parties
            )
        return spellings


@lru_cache(maxsize=65_536)
def _words(name: str) -> Words:
    keys = map(name_key, re.split(r"[\s,./()&_–-]+", name))
    return tuple(key for key in keys if key and key not in _FILLERS)


def _agree(one: str, other: str) -> bool:
    """Whether two spellings can be one person's: `Varnell`, `I. Varnell` and `VARNELL, INA M.`."""
    shorter, longer = sorted((_words(_TICKET.split(name)[0]) for name in (one, other)), key=len)
    return all(any(word == full or word == full[0] or word[0] == full for full in longer) for word in shorter)
