"""The process-wide settings under which a neural model is loaded, run and trained. Each is put back afterwards."""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
import transformers

from elecbert.common.parallel import own_cores
from elecbert.common.process_settings import (
    TemporarySetting,
    environment_defaults,
    keep_freed_memory,
    logging_errors_only,
    swapped,
)


@TemporarySetting
@contextmanager
def neural_runtime() -> Iterator[None]:
    keep_freed_memory()
    with ExitStack() as stack:
        stack.enter_context(logging_errors_only("transformers"))
        stack.enter_context(logging_errors_only("huggingface_hub"))
        # transformers' own switch would also hide the bars of downloads.
        stack.enter_context(swapped(transformers.logging.set_tqdm_hook, _hidden_bar))
        # Nearly every batch has a new shape, and oneDNN would keep gigabytes of kernels that it never needs again.
        stack.enter_context(environment_defaults(ONEDNN_PRIMITIVE_CACHE_CAPACITY="128", LRU_CACHE_CAPACITY="128"))
        # cuDNN's attention would make a plan for each of those shapes. torch's other fused kernels need none.
        stack.callback(torch.backends.cuda.enable_cudnn_sdp, torch.backends.cuda.cudnn_sdp_enabled())
        torch.backends.cuda.enable_cudnn_sdp(False)
        # `accelerate launch` sets OMP_NUM_THREADS=1 unless told otherwise, which leaves one core working.
        if "ACCELERATE_MIXED_PRECISION" in os.environ and os.environ.get("OMP_NUM_THREADS", "1") == "1":
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(own_cores())
        yield


def _hidden_bar(make: Callable[..., object], arguments: tuple[object, ...], named: dict[str, object]) -> object:
    return make(*arguments, **named | {"disable": True})


@contextmanager
def forked_random_state(device: torch.device) -> Iterator[None]:
    """The Trainer seeds the global generators, which the caller may be drawing from."""
    python, numpy = random.getstate(), np.random.get_state()
    devices = range(torch.cuda.device_count()) if device.type == "cuda" else ()
    try:
        with torch.random.fork_rng(devices, device_type="cuda"):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
