"""What talking to any outside service takes: a key from the environment, and patience."""

import os
import time
from collections.abc import Callable
from typing import TypeVar

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError

Reply = TypeVar("Reply")


class TryAgain(Exception):
    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


def retrying(request: Callable[[], Reply], attempts: int, wait: Callable[[float], object] | None = None) -> Reply:
    """Waits as long as the service says, or twice as long each time. The last setback is raised."""
    for attempt in range(attempts - 1):
        try:
            return request()
        except TryAgain as setback:
            seconds = 2**attempt if setback.seconds is None else setback.seconds
            note(f"{setback}; trying again in {seconds:.0f} s.")
            (wait or time.sleep)(seconds)
    return request()


def key_from(variable: str, *, required: bool = True) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        raise ElecbertError(f"Set {variable} in the environment.")
    if not (key.isascii() and key.isprintable()):  # an HTTP library would quote it in its error
        raise ElecbertError(f"{variable} holds characters that no key has.")
    return key
