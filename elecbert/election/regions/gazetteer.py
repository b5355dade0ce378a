"""Which region a cell or a free-text location stands for."""

import re
from collections.abc import Sequence
from functools import cached_property

from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election, Region
from elecbert.election.regions import places
from elecbert.election.regions.places import states, words_of

# Places that are named after a state and are not in it, or not only.
_NAMESAKES = re.compile(r"\b(kansas city|michigan city|baja california|republic of georgia|port washington)\b")


class Gazetteer:
    """The election file's regions and aliases, and US states unless the election is known to be elsewhere."""

    def __init__(self, election: Election) -> None:
        self._election = election
        self._in_the_us: bool | None = None
        if election.country:
            self._in_the_us = election.country_code == "US"
        elif election.regions:
            self._in_the_us = _are_mostly_states(list(election.regions))
        self.listed: dict[str, Region] = {self._full_name(name): one for name, one in election.regions.items()}

    def regions(self, cells: Sequence[str]) -> list[str | None]:
        """For the distinct cells of a column of regions. With no list to go by, each is a region as it stands."""
        if self.listed or self._in_the_us or (self._in_the_us is None and self._are_in_the_us(cells)):
            return [self._by_key.get(name_key(cell)) or self.located(cell) for cell in cells]
        spellings: dict[str, str] = {}
        return [spellings.setdefault(name_key(cell), cell.strip()) if name_key(cell) else None for cell in cells]

    def located(self, location: str) -> str | None:
        """The one region that free text names. Of none or several there is no telling."""
        words = words_of(location)
        if self._in_the_us is False:
            return _only(self._named_in(words))
        found = places.coded_states(location) or self._named_in(_NAMESAKES.sub("", words))
        if not found:
            return places.state_of_city(words)
        region = _only(found)
        return None if region is None or places.is_abroad(location, region) else region

    def _named_in(self, words: str) -> set[str]:
        return {self._by_words[name] for name in self._names.findall(words)} if self._by_words else set()

    def _are_in_the_us(self, cells: Sequence[str]) -> bool:
        """Either states, or free text of which a fair part lies in a state. Much of any free text lies nowhere."""
        some = cells[:: len(cells) // 500 + 1]
        free_text = (cell for cell in some if name_key(cell) not in states())
        return _are_mostly_states(cells) or 10 * sum(bool(self.located(cell)) for cell in free_text) > len(some)

    def _full_name(self, name: str) -> str:
        return states().get(name_key(name), name) if self._in_the_us else name

    @cached_property
    def _by_words(self) -> dict[str, str]:
        names = {} if self._in_the_us is False else {name: name for name in states().values()}
        if names:
            names["Washington DC"] = states()["dc"]
        for name, region in self.listed.items():
            names |= dict.fromkeys((name, *region.aliases), name)
        return {words_of(spelling): name for spelling, name in names.items() if name_key(spelling)}

    @cached_property
    def _by_key(self) -> dict[str, str]:
        codes = {} if self._in_the_us is False else states()
        return codes | {name_key(words): name for words, name in self._by_words.items()}

    @cached_property
    def _names(self) -> re.Pattern[str]:
        longest_first = sorted(self._by_words, key=len, reverse=True)  # West Virginia before Virginia
        # Scripts that put no space after a name are matched anywhere.
        return re.compile(rf"(?<![^\W\u0e00-\ud7af])(?:{'|'.join(longest_first)})(?![^\W\u0e00-\ud7af])")


def _only(regions: set[str]) -> str | None:
    return next(iter(regions)) if len(regions) == 1 else None


def _are_mostly_states(cells: Sequence[str]) -> bool:
    """Other countries share a few codes with the US, such as WA in Australia."""
    filled = [cell for cell in cells if cell.strip()]
    return 2 * sum(name_key(cell) in states() for cell in filled) >= len(filled) > 0
