"""Loading a Hugging Face model's parts from a folder or the Hub, without running any code of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from elecbert.common.errors import ElecbertError, first_line
from elecbert.models.folder import check_format, hub_out_of_reach
from elecbert.models.networks import architectures  # noqa: F401, which tells transformers how to load them
from elecbert.models.transformer.runtime import neural_runtime


def load_config(name: str) -> Any:
    if not Path(name).is_dir() and (name.startswith((".", "/", "~")) or Path(name).exists() or name.count("/") > 1):
        raise ElecbertError(f"There is no model folder '{name}'.")
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    check_format(config.to_dict(), name)
    return config


def load_weights(kind: Any, name: str) -> tuple[Any, bool]:
    """The model, as an `AutoModelFor...` of this `kind`, and whether the files had all its weights."""
    config = load_config(name)
    with _loading(name):
        model, report = kind.from_pretrained(
            name,
            config=config,
            dtype=torch.float32,
            # Named here because a folder's config could otherwise ask for a kernel from the Hub.
            attn_implementation=None,
            output_loading_info=True,
            trust_remote_code=False,
        )
    return model, not report["missing_keys"]


def load_tokenizer(name: str) -> Any:
    with _loading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers makes an empty one without a word
        raise ElecbertError(f"{name} has no tokenizer files.")
    return tokenizer


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        with neural_runtime:
            yield
    except (OSError, ValueError, RuntimeError, SafetensorError, UnpicklingError) as error:
        raise ElecbertError(_why_not_loaded(name, error)) from error


def _why_not_loaded(name: str, error: BaseException) -> str:
    if "trust_remote_code" in str(error):
        return f"{name} needs code of its own to load, and elecbert never runs code from a model."
    if Path(name).is_dir():
        if not Path(name, "config.json").is_file():
            return f"{name} is not a finished model folder: it has no config.json."
        return f"Cannot load the model in {name}: {first_line(error)}"
    if "connect" in str(error).lower():
        return hub_out_of_reach(name)
    if not isinstance(error, OSError):  # it was found, and downloaded
        return f"Cannot load the model {name}: {first_line(error)}"
    return f"{name!r} is no folder, nor a model on the Hub. Check the name; a private model needs HF_TOKEN."
