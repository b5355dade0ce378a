"""The NVIDIA GPUs of this machine, as their driver sees them, and the build of torch that can use them.

The Makefile and the Dockerfile run this file before anything is installed, so it imports only the standard library.
It prints the build for this machine or, given a build, the release of torch to install.
"""

import re
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

TORCH = "2.16.0"  # as in requirements.lock
_VERSION_MISMATCH = 18  # nvidia-smi's exit status once the driver's files are newer than its kernel module


class Gpu(NamedTuple):
    name: str
    driver: int
    capability: float | None


class Build(NamedTuple):
    name: str
    release: str
    oldest_driver: int
    oldest_capability: float
    newest_capability: float

    def has_kernels_for(self, gpus: Sequence[Gpu]) -> bool:
        known = (gpu.capability for gpu in gpus if gpu.capability)
        return all(self.oldest_capability <= capability <= self.newest_capability for capability in known)

    def fits(self, gpus: Sequence[Gpu]) -> bool:
        return self.has_kernels_for(gpus) and all(gpu.driver >= self.oldest_driver for gpu in gpus)

    @property
    def install_command(self) -> str:
        return f"pip install torch=={self.release}+{self.name} --index-url https://download.pytorch.org/whl/{self.name}"


BUILDS = (
    Build("cu132", TORCH, 580, 7.5, 12.9),  # PyPI's. It has no PTX, so a later generation cannot run it.
    Build("cu126", "2.14.1", 525, 5.0, 9.0),  # later releases have no build for CUDA 12
)


class DriverMismatch(Exception):
    """There is a GPU, but nothing can reach it until the machine restarts."""


def find_gpus() -> list[Gpu]:
    # An old driver refuses the whole query if it is asked for the compute capability.
    rows = _query("name,driver_version,compute_cap") or _query("name,driver_version")
    matches = (re.fullmatch(r"(.+?), (\d+)\.[\d.]+(?:, (?:(\d+\.\d+)|.*))?", row.strip()) for row in rows)
    return [Gpu(match[1], int(match[2]), float(match[3]) if match[3] else None) for match in matches if match]


def _query(fields: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except OSError, subprocess.TimeoutExpired:
        return []
    if done.returncode == _VERSION_MISMATCH:
        raise DriverMismatch
    return [] if done.returncode else done.stdout.splitlines()


def best_build(gpus: Sequence[Gpu]) -> Build | None:
    """One that runs now or, failing that, once the driver is updated."""
    with_kernels = [build for build in BUILDS if build.has_kernels_for(gpus)]
    return next((build for build in with_kernels if build.fits(gpus)), next(iter(with_kernels), None))


def build_to_install() -> str:
    try:
        gpus = find_gpus()
    except DriverMismatch:
        return BUILDS[0].name
    return build.name if gpus and (build := best_build(gpus)) else "cpu"


def release_of(name: str) -> str:
    return next((build.release for build in BUILDS if build.name == name), TORCH)


if __name__ == "__main__":
    print(release_of(sys.argv[1]) if sys.argv[1:] else build_to_install())
