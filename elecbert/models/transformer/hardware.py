"""Where a neural model runs, and at what precision."""

import torch

from elecbert.common.config import Precision
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.common.processes import accelerator

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


def best_device() -> torch.device:
    return accelerator() or torch.device("cpu")


def is_eager_cpu(tensor: torch.Tensor) -> bool:
    """Whether kernels chosen by hand for a CPU apply. A compiler chooses its own."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def resolve_precision(precision: Precision, device: torch.device, *, favour_speed: bool) -> str:
    """Prediction stays at fp32 unless asked, so that it agrees with any other program that loads the model."""
    if precision == "fp16" and device.type != "cuda":
        raise ElecbertError(Message("{} needs a CUDA GPU.", Option("precision", "fp16")), "Use bf16 or fp32.")
    if precision != "auto":
        return precision
    if favour_speed and device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    has_bf16 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "bf16" if favour_speed and has_bf16 else "fp32"


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, DTYPES[precision] if precision != "fp32" else None, enabled=precision != "fp32")
