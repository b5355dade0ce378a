"""The processes that `accelerate launch` starts, on one machine or several."""

import os
from datetime import timedelta
from typing import Any, TypeVar

from elecbert.common.errors import CutShort

T = TypeVar("T")

# One that has resumed its share waits while the others work out theirs.
_LONGEST_WAIT = timedelta(hours=12)


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def joined() -> Any:
    """Accelerate's state, once all have joined and each has its device. Only this loads torch."""
    from accelerate import PartialState

    from elecbert.models.transformer.hardware import best_device

    return PartialState(cpu=best_device().type == "cpu", timeout=_LONGEST_WAIT)


def from_each(value: T) -> list[T]:
    """Every process's `value`, in order of rank."""
    from accelerate.utils import gather_object

    try:
        return gather_object([value])
    except RuntimeError as error:
        raise CutShort("Another process has stopped. Start them all again, and each goes on from here.") from error
