"""What a figure was measured on."""

import os
import platform
from importlib.metadata import version


def describe_machine() -> str:
    import torch

    name = torch.cuda.get_device_name() if torch.cuda.is_available() else platform.machine()
    cpu = torch.cpu.get_capabilities().get("cpu_name", "")
    libraries = f"torch {version('torch')}, transformers {version('transformers')}"
    return f"{cpu} {name}, {os.process_cpu_count()} cores, {libraries}"
