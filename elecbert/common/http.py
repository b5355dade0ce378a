"""What talking to any outside service takes: a key from the environment, and retries."""

import os
import time
from collections.abc import Callable
from typing import Any, cast

import tenacity

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError


class TryAgain(Exception):
    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


def retrying[Reply](request: Callable[[], Reply], attempts: int, wait: Callable[[float], Any] | None = None) -> Reply:
    """Waits as long as the service says, or twice as long each time. The last failure is raised."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(TryAgain),
        stop=tenacity.stop_after_attempt(attempts),
        wait=_seconds_to_wait,
        before_sleep=lambda state: note(f"{_failure(state)}; trying again in {state.upcoming_sleep:.0f} s."),
        sleep=wait or time.sleep,
        reraise=True,
    )(request)


def _failure(state: tenacity.RetryCallState) -> TryAgain:
    return cast(TryAgain, state.outcome and state.outcome.exception())


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    seconds = _failure(state).seconds
    return tenacity.wait_exponential()(state) if seconds is None else seconds


def key_from(variable: str, *, required: bool = True) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        raise ElecbertError(f"Set {variable} in the environment.")
    if not (key.isascii() and key.isprintable()):  # an HTTP library would quote it in its error
        raise ElecbertError(f"{variable} holds characters that no key has.")
    return key
