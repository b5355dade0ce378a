"""Whom a contestant of an earlier election stands for in this one."""

import re
from collections.abc import Iterable
from functools import cache

from elecbert.common.config import CONFIGS
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.results.names import Fit, Names


class Successors:
    """Each method gives a candidate of this election, or ""."""

    def __init__(self, election: Election) -> None:
        self._names = Names(election)
        self._parties = {name: _party_key(one.party or name) for name, one in election.candidates.items()}
        self._earlier = [(one, Names(one)) for one in shipped_elections().values() if one.date < election.date]

    def by_party(self, party: str) -> str:
        """`DEM`, `Democrats` and `the Democratic Party` are one party."""
        key = _party_key(party)
        members = [name for name, own in self._parties.items() if key and own == key]
        if not members and len(party) == 3 and party.isupper():
            members = [name for name, own in self._parties.items() if own.startswith(name_key(party))]
        if not members and self._names.best_fit(party)[1] == Fit.EXACT:
            return self._names.candidate(party)
        return members[0] if len(members) == 1 else ""

    def by_name(self, spelling: str) -> str:
        """By this election's names, else by the party that the name had in a shipped election."""
        name, fit = self._names.best_fit(spelling)
        if fit > Fit.SURNAME:
            return name
        parties = (party_in(election, names.candidate(spelling)) for election, names in self._earlier)
        return self.by_party(spelling) or next(filter(None, map(self.by_party, parties)), "")

    def namesakes(self, spellings: Iterable[str], origin: str) -> set[str]:
        """Those of one contest's `spellings` that only look like a name of this election."""
        alike = [one for one in dict.fromkeys(spellings) if self._names.best_fit(one)[1] > Fit.SURNAME]
        return {*alike} - self._names.identify(alike, origin).keys()


def party_in(election: Election, candidate: str) -> str:
    return (candidate and election.candidates[candidate].party) or ""


def _party_key(party: str) -> str:
    key = re.sub(r"^the|(ic|s)?(party)?$", "", name_key(party))
    return "republican" if key == "gop" else key


@cache
def shipped_elections() -> dict[str, Election]:
    return {path.stem: Election.load(path) for path in sorted((CONFIGS / "elections").glob("*.yaml"))}
