"""What a figure was measured on."""

import os
import platform
from importlib.metadata import version


def describe_machine() -> str:
    import torch

    name = torch.cuda.get_device_name() if torch.cuda.is_available() else platform.machine()
    cpu = torch.cpu.get_capabilities().get("cpu_name", "")
    return f"{cpu} {name}, {os.cpu_count()} cores, torch {version('torch')}, transformers {version('transformers')}"
