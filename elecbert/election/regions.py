"""Which region a cell or a free-text location stands for."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property

from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election, Region

_THE_US = ("us", "usa", "unitedstates", "unitedstatesofamerica")
# "Tampa, Fl." or "Austin TX", but not "London, or thereabouts".
_STATE_CODE = re.compile(r"(?:,\s*([A-Za-z]{2,5})|\w\s+([A-Z]{2}))(?=\s*(?:$|[^\w\s'’-]|-\s|\d{5}|(?i:usa?)\b))")
# Places that are named after a state and are not in it, or not only.
_NAMESAKES = re.compile(r"\b(kansas city|baja california|republic of georgia|tbilisi georgia)\b")


class Gazetteer:
    """The election file's regions and aliases, and US states unless the election is known to be elsewhere."""

    def __init__(self, election: Election) -> None:
        self._election = election
        self._in_the_us: bool | None = None
        if election.country:
            self._in_the_us = name_key(election.country) in _THE_US
        elif election.regions:
            self._in_the_us = _are_mostly_states(list(election.regions))
        self.listed: dict[str, Region] = {self._full_name(name): one for name, one in election.regions.items()}

    def regions(self, cells: Sequence[str]) -> list[str | None]:
        """For the distinct cells of a column of regions. With no list to go by, each is a region as it stands."""
        if self.listed or self._in_the_us or (self._in_the_us is None and _are_mostly_states(cells)):
            return [self._by_key.get(name_key(cell)) or self.located(cell) for cell in cells]
        spellings: dict[str, str] = {}
        return [spellings.setdefault(name_key(cell), cell.strip()) if name_key(cell) else None for cell in cells]

    def located(self, location: str) -> str | None:
        """The one region that free text names. Of none or several there is no telling."""
        if self._in_the_us is not False and (coded := _coded_states(location)):
            return coded.pop() if len(coded) == 1 else None
        words = _words(location)
        if self._in_the_us is not False:
            words = _NAMESAKES.sub("", words)
        named = {self._by_words[name] for name in self._names.findall(words)} if self._by_words else set()
        return named.pop() if len(named) == 1 else None

    def _full_name(self, name: str) -> str:
        return _states().get(name_key(name), name) if self._in_the_us else name

    @cached_property
    def _by_words(self) -> dict[str, str]:
        names = {} if self._in_the_us is False else {name: name for name in _states().values()}
        if names:
            names["Washington DC"] = _states()["dc"]
        for name, region in self.listed.items():
            names |= dict.fromkeys((name, *region.aliases), name)
        return {_words(spelling): name for spelling, name in names.items() if name_key(spelling)}

    @cached_property
    def _by_key(self) -> dict[str, str]:
        states = {} if self._in_the_us is False else _states()
        return states | {name_key(words): name for words, name in self._by_words.items()}

    @cached_property
    def _names(self) -> re.Pattern[str]:
        longest_first = sorted(self._by_words, key=len, reverse=True)  # West Virginia before Virginia
        # Scripts that put no space after a name are matched anywhere.
        return re.compile(rf"(?<![^\W\u0e00-\ud7af])(?:{'|'.join(longest_first)})(?![^\W\u0e00-\ud7af])")


@cache
def _states() -> dict[str, str]:
    """Each state's name, under the `name_key` of its name, postal code and press abbreviation."""
    import us

    return {
        name_key(spelling): state.name
        for state in (*us.STATES, us.states.DC)
        for spelling in (state.name, state.abbr, state.ap_abbr)
        if spelling
    }


def _are_mostly_states(cells: Sequence[str]) -> bool:
    """Other countries share a few codes with the US, such as WA in Australia."""
    filled = [cell for cell in cells if cell.strip()]
    return 2 * sum(name_key(cell) in _states() or bool(_coded_states(cell)) for cell in filled) >= len(filled) > 0


def _coded_states(location: str) -> set[str]:
    undotted = location.replace(".", "").strip()
    codes = [after_comma or capitals for after_comma, capitals in _STATE_CODE.findall(undotted)]
    if len(undotted) == 2 and undotted.isupper() and undotted != "LA":  # alone, that is Los Angeles
        codes = [undotted]
    return {_states()[code] for code in map(str.lower, codes) if code in _states()}


def _words(text: str) -> str:
    unaccented = re.sub(r"[\u0300-\u036f.]", "", unicodedata.normalize("NFKD", text))
    return " ".join(re.findall(r"\w+", unaccented.casefold()))
