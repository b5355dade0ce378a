"""A recipe's `training_arguments`: keys of transformers' `TrainingArguments`, read without importing it."""

import json
import re
from collections.abc import Mapping
from typing import Any

_RECIPE_KEYS = {
    "output_dir": "out",
    "per_device_train_batch_size": "batch_size",
    "gradient_accumulation_steps": "gradient_accumulation",
    "num_train_epochs": "epochs",
    "max_steps": "max_steps",
    "learning_rate": "learning_rate",
    "weight_decay": "weight_decay",
    "b?fp?16(_full_eval)?": "precision",
    "use_cpu": "device",
    "(data_)?seed": "seed",
    "push_to_hub|hub_.*": "push_to_hub",
    "load_best_model_at_end|metric_for_best_model|greater_is_better": "patience",
}
# The Trainer would ignore these, or they would break what is promised of a run.
_FIXED = {
    "(per_device_|batch_)?eval_.*|prediction_loss_only|include_for_metrics|do_.*": (
        "every epoch ends with a validation, in batches of like length"
    ),
    "save_.*|resume_from_checkpoint|ignore_data_skip|enable_jit_checkpoint|restore_callback_states_from_checkpoint": (
        "checkpoints are saved and resumed by themselves"
    ),
    "train_sampling_strategy|length_column_name|dataloader_drop_last|auto_find_batch_size|accelerator_config|"
    "average_tokens_across_devices|remove_unused_columns|label_names": (
        "elecbert makes the batches, so that any number of processes gives the same losses"
    ),
    "fsdp.*|deepspeed|parallelism_config": "each process holds the whole model (lora_rank makes that fit a small GPU)",
    ".*liger_kernel.*|use_cache": "it is for decoders",
}
_OF_THE_RUN = re.compile("report_to|run_name|project|(trackio|logging|log|dataloader|ddp)_.*")
_HOOKS = ("gradient_checkpointing", "activation_checkpointing", "neftune_noise_alpha")


def parsed(given: Any) -> Any:
    """From a mapping, a JSON object, or `key=value,key=value`."""
    if isinstance(given, str):
        given = json.loads(given) if given.lstrip().startswith("{") else _pairs(given)
    if not isinstance(given, Mapping):
        return given
    arguments = {str(key).strip().lower().replace("-", "_"): _typed(value) for key, value in given.items()}
    for key in arguments:
        if own := _matching(_RECIPE_KEYS, key):
            raise ValueError(f"{key} is set by elecbert's own `{own}`, so give that instead")
        if reason := _matching(_FIXED, key):
            raise ValueError(f"{key} cannot be set, because {reason}")
    return dict(sorted(arguments.items()))


def _pairs(text: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in text.split(",") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise ValueError("write KEY=VALUE,KEY=VALUE or, for lists and mappings, a JSON object")
    return {key: value.strip() for key, _, value in pairs}


def _typed(value: Any) -> Any:
    """A YAML file and a flag give every value as a string, and nothing declares the types in `lr_scheduler_kwargs`."""
    if isinstance(value, Mapping):
        return {key: _typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_typed, value))
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", value, re.IGNORECASE):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return {"true": True, "false": False, "null": None, "~": None}.get(value.lower(), value)


def _matching(table: Mapping[str, str], key: str) -> str | None:
    return next((value for pattern, value in table.items() if re.fullmatch(pattern, key)), None)


def of_the_model(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that only say how a run is tracked, fed or spread over processes."""
    return {key: value for key, value in arguments.items() if not _OF_THE_RUN.fullmatch(key)}


def hooks_into_modules(arguments: Mapping[str, Any]) -> bool:
    return any(arguments.get(key) not in (None, False, "no", "off") for key in _HOOKS)
