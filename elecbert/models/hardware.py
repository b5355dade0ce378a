"""Where a neural model runs, and at what precision."""

import ctypes
import os
import platform

import torch

from elecbert.config import Precision
from elecbert.cores import own_cores
from elecbert.errors import ElecbertError

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def is_eager_cpu(tensor: torch.Tensor) -> bool:
    """Whether kernels chosen by hand for a CPU apply. A compiler chooses its own."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def use_every_core() -> None:
    """`accelerate launch` sets OMP_NUM_THREADS=1 unless told otherwise, which leaves one core working."""
    if "ACCELERATE_MIXED_PRECISION" in os.environ and os.environ.get("OMP_NUM_THREADS", "1") == "1":
        torch.set_num_threads(own_cores())


def keep_freed_memory() -> None:
    """Otherwise glibc hands each step's gradients back to the system, and the next step pays in page faults."""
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
