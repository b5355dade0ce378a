"""What identifies a model folder as ours: an `elecbert` entry in its config.json, which travels to the Hub with it."""

import json
from pathlib import Path, PureWindowsPath
from typing import Any

from xxhash import xxh3_64

from elecbert.common.errors import ElecbertError
from elecbert.common.process_settings import logging_errors_only

# Format 1 is a transformer with one label a post, which reads unprepared text and no target.
FORMAT_VERSION = 2
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
CARD = "README.md"
CLASSICAL, NETWORK = "elecbert-classical", "elecbert-network"

_READ_BYTES = 1 << 22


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
    except OSError, ValueError:
        return None
    if not isinstance(config, dict):
        return None
    check_format(config, str(folder))
    return config.get("elecbert")


def hub_out_of_reach(model: str) -> str:
    return f"{model!r} is no folder, and the Hub cannot be reached or refuses it. Check the name and the network."


def hub_file(model: str, name: str) -> Path:
    """A file of a model in a folder or on the Hub."""
    if Path(model).is_dir():
        return Path(model, name)
    from huggingface_hub import hf_hub_download

    with logging_errors_only("huggingface_hub"):
        return Path(hf_hub_download(model, name))


def config_of(model: str) -> dict[str, Any]:
    """Found without torch. Empty if there is none: it is then transformers that says what is wrong."""
    try:
        config = dict(json.loads(hub_file(model, CONFIG).read_bytes()))
    except Exception as error:  # the client's network errors come from whichever HTTP library it is built on
        if type(error).__name__ == "LocalEntryNotFoundError":  # transformers would wait as long again to learn this
            raise ElecbertError(hub_out_of_reach(model)) from error
        return {}
    check_format(config, model)
    return config


def public_name(model: str) -> str:
    """A Hub name, or a folder's own name: the path to it is nobody's business."""
    return Path(model).resolve().name if Path(model).exists() else without_path(model)


def without_path(name: str) -> str:
    """The last part of what is written like a path, on this machine or another. A Hub name is left whole."""
    is_path = name.startswith(("/", "~", ".")) or "\\" in name or name[1:3] == ":/" or name.endswith(".gguf")
    return PureWindowsPath(name).name if is_path else name


def weight_files(model: str) -> list[Path]:
    """Those that transformers would load. A Hub model's are downloaded if they are not in its cache."""
    try:
        folder = hub_file(model, CONFIG).parent
        found = sorted(folder.glob("model*.safetensors")) or sorted(folder.glob("pytorch_model*.bin"))
        return found or [hub_file(model, WEIGHTS).resolve(strict=True)]
    except Exception as error:  # the client's network errors come from whichever HTTP library it is built on
        raise ElecbertError(f"Cannot find the weights of {model!r}. Check the name and the network.") from error


def weights_digest(model: str) -> str:
    digest = xxh3_64()
    for path in weight_files(model):
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
    return digest.hexdigest()[:12]


def hub_revision(model: str) -> str | None:
    """The commit that a Hub name stands for today, which names the model's folder in the Hub's cache."""
    return None if Path(model).is_dir() else hub_file(model, CONFIG).parent.name


def weights_stamp(model: str) -> list[tuple[str, int, int]]:
    """Changes when a local model's files do. Empty for a Hub name."""
    files = [*Path(model).glob("*.safetensors"), *Path(model).glob("*.bin"), *Path(model).glob("*config.json")]
    return sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
