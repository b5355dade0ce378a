"""Whether a table's regions make up the nation."""

from collections.abc import Collection

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.regions.gazetteer import Gazetteer


def absent_regions(election: Election, regions: Collection[str]) -> list[str]:
    """Of the election file's regions. There are none if `regions` are areas of another kind."""
    expected = list(Gazetteer(election).listed)
    present = set(map(name_key, regions))
    absent = [name for name in expected if name_key(name) not in present]
    return absent if 2 * (len(expected) - len(absent)) > len(present) else []


def not_the_nation(origin: str, absent: list[str]) -> ElecbertError:
    return ElecbertError(
        f"{origin} lacks {listing(absent, 5)}, so its regions do not add up to the nation. Add their rows or national "
        "rows. If it spells them otherwise, add that to their aliases; if they did not vote, list only those that "
        "did as the election file's `regions`."
    )
