"""What the collectors have in common: pages, keys, and waiting out a rate limit."""

import os
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any, NamedTuple, Protocol, TypeVar

from elecbert.console import note
from elecbert.errors import ElecbertError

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


class TryAgain(Exception):
    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


Reply = TypeVar("Reply")


def patiently(request: Callable[[], Reply]) -> Reply:
    for attempt in range(ATTEMPTS):
        try:
            return request()
        except TryAgain as setback:
            reason = str(setback)
            if attempt + 1 < ATTEMPTS:
                seconds = setback.seconds or 2**attempt
                note(f"{reason}; trying again in {seconds:.0f} s.")
                time.sleep(seconds)
    raise ElecbertError(f"{reason}, {ATTEMPTS} times over. What was collected is kept; the same command goes on.")


def key_from(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise ElecbertError(f"Set {variable} in the environment.")
    if not (key.isascii() and key.isprintable()):  # an HTTP library would quote it in its error
        raise ElecbertError(f"{variable} holds characters that no key has.")
    return key


def from_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ElecbertError(f"This needs the {extra} extra: in the checkout, pip install '.[{extra}]'.") from None
