"""Where a neural model runs, and at what precision."""

import os
import re
import warnings

import torch

from elecbert.common.config import Precision
from elecbert.common.errors import ElecbertError, first_line
from elecbert.common.messages import Message, Option
from elecbert.models.options import Device
from elecbert.models.transformer import nvidia

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

_USE_THE_CPU = Message("To run on the CPU instead, give {}.", Option("device", "cpu"))


def best_device(wanted: Device = "auto") -> torch.device:
    """`auto` never falls back to the CPU beside an NVIDIA GPU, which would turn a job of hours into one of weeks."""
    launcher_wants_cpu = os.environ.get("ACCELERATE_USE_CPU", "").lower() == "true"
    if launcher_wants_cpu and wanted not in ("auto", "cpu"):
        raise ElecbertError(
            Message("The launcher is set to use the CPU, so {} cannot apply.", Option("device", wanted))
        )
    if launcher_wants_cpu or wanted == "cpu":
        return torch.device("cpu")
    if wanted != "mps" and not _are_gpus_hidden() and (fault := _cuda_fault()):
        _refuse_to_idle_gpus(fault)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if wanted not in ("auto", device.type):
        needed = "an Apple GPU" if wanted == "mps" else "an NVIDIA GPU"
        found = "CUDA_VISIBLE_DEVICES hides them all" if wanted == "cuda" and _are_gpus_hidden() else "torch finds none"
        raise ElecbertError(Message("{} needs {}, and {}.", Option("device", wanted), needed, found), _USE_THE_CPU)
    return device


def _are_gpus_hidden() -> bool:
    """CUDA reads the list up to the first entry that names no GPU."""
    return not re.match(r"\s*(\d|GPU-|MIG-)", os.environ.get("CUDA_VISIBLE_DEVICES", "0"))


def _cuda_fault() -> str | None:
    """`torch.cuda.is_available()` is also true of a card that this build has no kernels for, so one is run."""
    if not torch.backends.cuda.is_built():
        return "it is a build without CUDA"
    try:
        with warnings.catch_warnings(action="ignore"):
            own = int(os.environ.get("LOCAL_RANK", "0")) % max(torch.cuda.device_count(), 1)
            torch.ones(1, device=f"cuda:{own}").add(1).item()
    except RuntimeError as error:
        return first_line(error).split(". ")[0].rstrip(".")
    return None


def _refuse_to_idle_gpus(fault: str) -> None:
    try:
        gpus = nvidia.find_gpus()
    except nvidia.DriverMismatch:
        problem = "The NVIDIA driver has been updated, and the GPU cannot be used until the machine restarts."
        raise ElecbertError(problem, _USE_THE_CPU) from None
    if not gpus:
        return
    problem = f"torch {torch.__version__} cannot use this machine's {gpus[0].name} (driver {gpus[0].driver}): {fault}."
    installed = f"cu{torch.version.cuda}".replace(".", "")
    if not (build := nvidia.best_build(gpus)):
        fix = f"No build of torch {nvidia.TORCH} supports every GPU here."
    elif not build.fits(gpus):
        fix = f"Update the NVIDIA driver to {build.oldest_driver} or later, and then run `{build.install_command}`."
    elif build.name != installed:
        fix = f"Install a build that can: `{build.install_command}`."
    else:
        fix = "This build suits it, so see with `nvidia-smi` whether another program has taken the GPU."
    raise ElecbertError(problem, fix, _USE_THE_CPU)


def is_eager_cpu(tensor: torch.Tensor) -> bool:
    """Whether kernels chosen by hand for a CPU apply. A compiler chooses its own."""
    return tensor.is_cpu and not torch.compiler.is_compiling()


def has_bf16_cores(device: torch.device) -> bool:
    """Whether it is an NVIDIA GPU from Ampere on."""
    return device.type == "cuda" and bool(torch.version.cuda) and torch.cuda.get_device_capability(device) >= (8, 0)


def has_flash_attention(tokens: torch.Tensor, head_width: int) -> bool:
    fits = tokens.dtype in (torch.bfloat16, torch.float16) and head_width % 8 == 0 and head_width <= 128
    # The builds for Windows leave it out.
    return fits and has_bf16_cores(tokens.device) and torch.backends.cuda.is_flash_attention_available()


def resolve_precision(precision: Precision, device: torch.device, *, favour_speed: bool) -> str:
    """Without `favour_speed`, `auto` is fp32, which agrees with any other program that loads the model."""
    if precision == "fp16" and device.type != "cuda":
        raise ElecbertError(Message("{} needs a CUDA GPU.", Option("precision", "fp16")), "Use bf16 or fp32.")
    if precision != "auto":
        return precision
    if favour_speed and device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    has_bf16 = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "bf16" if favour_speed and has_bf16 else "fp32"


def faster_precisions(device: torch.device, than: str) -> list[str]:
    """Those that this hardware runs faster, the fastest first. Each must be checked before it is trusted."""
    half = resolve_precision("auto", device, favour_speed=True)
    features = torch.cpu.get_capabilities() if device.type == "cpu" and torch.backends.mkldnn.is_available() else {}
    # AMX multiplies bf16 so fast that the work of quantising would take up what int8 saves.
    gains_from_int8 = features.get("avx2") and not features.get("amx_bf16")
    # fp16 has less range than bf16, but three more bits of precision.
    halves = dict.fromkeys([half, "fp16"] if device.type == "cuda" else [half])
    return ["int8"] * bool(gains_from_int8) + [one for one in halves if one != than]


def autocast(device: torch.device, precision: str) -> torch.autocast:
    return torch.autocast(device.type, DTYPES[precision] if precision != "fp32" else None, enabled=precision != "fp32")
