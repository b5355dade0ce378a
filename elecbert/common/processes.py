"""The processes that `accelerate launch` starts, on one machine or several."""

from __future__ import annotations

import os
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from elecbert.common.errors import CutShort

if TYPE_CHECKING:
    import torch


# One that has resumed its share waits while the others work out theirs.
_LONGEST_WAIT = timedelta(hours=12)


def process_count() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))


def accelerator() -> torch.device | None:
    import torch

    wants_cpu = os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
    return None if wants_cpu else torch.accelerator.current_accelerator(check_available=True)


def distributed_state() -> Any:
    """Accelerate's state, once all have joined and each has its device."""
    from accelerate import PartialState

    return PartialState(cpu=not accelerator(), timeout=_LONGEST_WAIT)


def all_gather[T](value: T) -> list[T]:
    """Every process's `value`, in order of rank."""
    from accelerate.utils import gather_object

    try:
        return gather_object([value])
    except RuntimeError as error:
        raise CutShort("Another process has stopped.", "Start them all again, and each resumes from here.") from error
