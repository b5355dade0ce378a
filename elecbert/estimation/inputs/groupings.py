"""What `by` may name: a period, the region, the topics, any column, or two of those with a comma between them."""

from collections.abc import Iterable, Sequence

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option

PERIODS = ("day", "week", "month")
TOPIC = "topic"
# A thin one of these has a place on a time axis or in a forecast, so its shrunk share is shown.
WITH_THIN_SHOWN = ("day", "week", "region")
_BUILT_IN = (*PERIODS, "region", TOPIC)


def groupings_of(by: str | Sequence[str] | None, *, has_topics: bool = False) -> list[str]:
    """Each once, and in one spelling.

    >>> groupings_of(["Month", "platform, verified", "month"], has_topics=True)
    ['month', 'platform,verified', 'topic']
    """
    found = []
    for one in filter(None, by if isinstance(by, Iterable) and not isinstance(by, str) else [by]):
        names = [name.strip() for name in one.split(",")] if isinstance(one, str) else []
        if len(names) not in (1, 2) or not all(names):
            raise ElecbertError(
                Message("{} takes a column, or two to cross as in platform,month, and not {!r}.", Option("by"), one)
            )
        found.append(",".join(dict.fromkeys(name.lower() if name.lower() in _BUILT_IN else name for name in names)))
    return list(dict.fromkeys([*found, *[TOPIC] * has_topics]))


def factors(by: str) -> list[str]:
    return by.split(",")


def need_regions(groupings: Sequence[str]) -> bool:
    return any("region" in factors(by) for by in groupings)


def columns_among(groupings: Sequence[str], *, has_topics: bool) -> list[str]:
    """With no dictionary, `topic` is a column like any other."""
    names = dict.fromkeys(name for by in groupings for name in factors(by))
    return [name for name in names if name not in _BUILT_IN or (name == TOPIC and not has_topics)]
