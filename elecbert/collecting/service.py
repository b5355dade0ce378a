"""What the collectors have in common: pages, and waiting out a rate limit."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from elecbert.errors import ElecbertError
from elecbert.services import Reply, TryAgain, retrying

ATTEMPTS = 8


class Page(NamedTuple):
    posts: list[dict[str, Any]]
    next_token: str | None


class Service(Protocol):
    def identity(self, subject: str) -> str:
        """What was asked for, so that a page token is only ever used with the request that it came from."""
        ...

    def pages(self, subject: str, token: str | None) -> Iterator[Page]: ...


class QuotaReached(Exception):
    """Waiting a few minutes will not help."""


class Unavailable(Exception):
    """This subject has nothing to give; the others may."""


def patiently(request: Callable[[], Reply]) -> Reply:
    try:
        return retrying(request, ATTEMPTS)
    except TryAgain as setback:
        raise ElecbertError(
            f"{setback}, {ATTEMPTS} times over. What was collected is kept; the same command goes on."
        ) from None
