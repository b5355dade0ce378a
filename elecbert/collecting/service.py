"""What the collectors have in common: pages, and waiting out a rate limit."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

from elecbert.common.errors import ElecbertError
from elecbert.common.http import TryAgain, retrying

ATTEMPTS = 8


class Page(NamedTuple):
    posts: list[dict[str, Any]]
    next_token: str | None


class Service(Protocol):
    default_limit: int | None

    def identity(self, subject: str) -> str:
        """What was asked for, so that a page token is only ever used with the request that it came from."""
        ...

    def notice(self, limit: int | None) -> str:
        """What the user should know before the first request, such as its cost."""
        ...

    def pages(self, subject: str, token: str | None, limit: int | None) -> Iterator[Page]:
        """The caller stops at `limit` posts. A service that bills by the post asks for no more than those."""
        ...


class QuotaReached(Exception):
    """Waiting a few minutes will not help."""


class Unavailable(Exception):
    """This subject has nothing to give; the others may."""


class MaybeUnavailable(TryAgain):
    """If it lasts, it is about this subject and not the service."""


def with_retries[Reply](request: Callable[[], Reply]) -> Reply:
    try:
        return retrying(request, ATTEMPTS)
    except MaybeUnavailable as failure:
        raise Unavailable(str(failure)) from None
    except TryAgain as failure:
        raise ElecbertError(
            f"{failure}, {ATTEMPTS} times over. What was collected is kept; the same command resumes."
        ) from None
