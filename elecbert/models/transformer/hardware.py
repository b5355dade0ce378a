"""Where a neural model runs, and at what precision."""

import ctypes
import os
import platform

import torch

from elecbert.common.config import Precision
from elecbert.common.errors import ElecbertError
from elecbert.common.parallel import own_cores

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def best_device() -> torch.device:
    wants_cpu = os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
    return (not wants_cpu and torch.accelerator.current_accelerator(check_available=True)) or torch.device("cpu")


def is_eager_cpu(tensor: torch.Tensor) -> bool:
    """Whether kernels chosen by hand for a CPU apply. A compiler chooses its own."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def tune_process() -> None:
    """Before a neural model's first use."""
    # `accelerate launch` sets OMP_NUM_THREADS=1 unless told otherwise, which leaves one core working.
    if "ACCELERATE_MIXED_PRECISION" in os.environ and os.environ.get("OMP_NUM_THREADS", "1") == "1":
        torch.set_num_threads(own_cores())
    # Nearly every batch has a new shape, and oneDNN would keep gigabytes of kernels that it never needs again.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "128")
    # glibc would hand each step's tensors back to the system, and the next step would pay in page faults.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def resolve_precision(precision: Precision, device: torch.device, *, favour_speed: bool) -> str:
    """Prediction stays at fp32 unless asked, so that it agrees with any other program that loads the model."""
    if precision == "fp16" and device.type != "cuda":
        raise ElecbertError("--precision fp16 needs a CUDA GPU. Use bf16 or fp32.")
    if precision != "auto":
        return precision
    if favour_speed and device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    has_bf16 = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bf16" if favour_speed and has_bf16 else "fp32"


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, DTYPES[precision] if precision != "fp32" else None, enabled=precision != "fp32")
