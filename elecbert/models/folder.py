"""What marks a model folder as ours: an `elecbert` entry in its config.json, which travels to the Hub with it."""

import json
from pathlib import Path
from typing import Any

from elecbert.errors import ElecbertError

# Format 1 lacks `question`, `class_shares` and `decision`, and opens as a model that has none.
FORMAT_VERSION = 2
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
CARD = "README.md"


def check_format(config: dict[str, Any], name: str) -> None:
    version = config.get("elecbert", {}).get("format_version", FORMAT_VERSION)
    if version not in range(1, FORMAT_VERSION + 1):
        raise ElecbertError(
            f"{name} is in model format {version}, and this release reads up to {FORMAT_VERSION}. Upgrade elecbert."
        )


def read_provenance(folder: Path) -> dict[str, Any] | None:
    """The `elecbert` entry, or None if the folder holds no finished model of ours."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(config, dict):
        return None
    check_format(config, str(folder))
    return config.get("elecbert")


def public_name(model: str) -> str:
    """A Hub name, or a folder's own name: the path to it is nobody's business."""
    return Path(model).resolve().name if Path(model).exists() else model


def weights_stamp(model: str) -> list[tuple[str, int, int]]:
    """Changes when a local model's files do. Empty for a Hub name."""
    files = [*Path(model).glob("*.safetensors"), *Path(model).glob("*.bin"), *Path(model).glob("*config.json")]
    return sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
