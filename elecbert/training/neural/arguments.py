"""The Trainer's arguments for a recipe: ours, and over them the recipe's own `training_arguments`."""

import dataclasses
import difflib
import math
import re
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from pydantic import ConfigDict, TypeAdapter, ValidationError
from transformers import Trainer, TrainingArguments, get_scheduler
from transformers.integrations import get_available_reporting_integrations

from elecbert.common.errors import ElecbertError, first_line, listing
from elecbert.common.extras import from_extra
from elecbert.common.messages import Message, Option
from elecbert.common.processes import process_count
from elecbert.models.transformer.hardware import best_device, resolve_precision
from elecbert.models.transformer.runtime import neural_runtime
from elecbert.training.recipes.sections import NeuralRecipe, TransformerRecipe

_STEPS_BETWEEN_LOGS = 50
_LONGEST_WAIT = 12 * 3600  # seconds; the processes prepare their data at their own speeds
_SCHEDULERS_THAT_WATCH = ("reduce_lr_on_plateau", "greedy")


@neural_runtime
def check_setup(recipe: NeuralRecipe) -> None:
    """Refuses whatever this machine or the Trainer would, before any post is read. The processes join here."""
    if isinstance(recipe, TransformerRecipe) and recipe.lora_rank:
        from_extra("peft", "peft")
    try:
        arguments = training_arguments(recipe, Path(), steps_per_epoch=10_000)
        if recipe.training_arguments:
            _try_out(arguments)
    except (ValueError, TypeError, ImportError) as error:
        if not recipe.training_arguments:
            raise
        raise _refusal(first_line(error)) from error


def _try_out(arguments: TrainingArguments) -> None:
    if missing := set(arguments.report_to) - set(get_available_reporting_integrations()):
        raise _refusal(f"report_to names {listing(missing)}, which is no tracker or is not installed.")
    if re.search("schedule_free|lomo", arguments.optim.value):
        raise _refusal(
            f"optim cannot be {arguments.optim.value}, which needs training and validation steps of its own."
        )
    layer = torch.nn.Linear(1, 1)
    Trainer.get_optimizer_cls_and_kwargs(arguments, layer)
    steps = arguments.get_warmup_steps(arguments.max_steps), arguments.max_steps
    optimizer = torch.optim.SGD(layer.parameters(), arguments.learning_rate)
    get_scheduler(arguments.lr_scheduler_type, optimizer, *steps, arguments.lr_scheduler_kwargs)


def training_arguments(recipe: NeuralRecipe, folder: Path, steps_per_epoch: int) -> TrainingArguments:
    device, theirs = best_device(recipe.device), _validated(recipe.training_arguments or {})
    precision = resolve_precision(recipe.precision, device, favour_speed=True)
    steps = recipe.epochs * steps_per_epoch
    is_tracked = "report_to" in theirs or "logging_steps" in theirs
    ours = {
        "output_dir": str(folder),
        # Rounded up: the sampler fills the places left over with rows that count for nothing.
        "per_device_train_batch_size": math.ceil(recipe.batch_size / process_count()),
        "gradient_accumulation_steps": recipe.gradient_accumulation,
        "learning_rate": recipe.learning_rate,
        "optim": "adamw_torch_fused",
        "lr_scheduler_type": "linear" if recipe.schedule == "linear" else "constant_with_warmup",
        "warmup_steps": recipe.warmup,
        "weight_decay": recipe.weight_decay,
        "max_steps": min(steps, recipe.step_limit(device.type) or steps),
        "seed": recipe.seed,
        "bf16": precision == "bf16",
        "fp16": precision == "fp16",
        "use_cpu": device.type == "cpu",
        "dataloader_pin_memory": device.type == "cuda",
        "accelerator_config": {"non_blocking": device.type == "cuda"},  # or each batch would wait for the last step
        "ddp_timeout": _LONGEST_WAIT,
        "eval_strategy": "epoch",
        "logging_strategy": "steps" if is_tracked else "epoch",
        "logging_steps": _STEPS_BETWEEN_LOGS,
        "save_strategy": "epoch",
        "metric_for_best_model": "merit",
        "save_total_limit": 3,  # the best, the newest, and one more in case the newest is half written
        "logging_nan_inf_filter": False,  # it hides divergence, and waits for the GPU at every step
        "remove_unused_columns": False,
        "log_level_replica": "passive",  # or the other processes would print warnings that the first does not
        "disable_tqdm": True,
        "report_to": "none",
    }
    # `gradient_checkpointing` has a newer name, and works under both.
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        arguments = TrainingArguments(**ours | theirs)
    if arguments.lr_scheduler_type in _SCHEDULERS_THAT_WATCH:  # what they watch is `merit`, which should rise
        arguments.lr_scheduler_kwargs = (arguments.lr_scheduler_kwargs or {}) | {"mode": "max"}
    if arguments.dataloader_num_workers and sys.platform == "linux":
        # Python's default, forkserver, would run the user's script again in each worker.
        arguments.dataloader_multiprocessing_context = arguments.dataloader_multiprocessing_context or "fork"
    # With neither bf16 nor fp16, it would take the launcher's `mixed_precision`.
    arguments.mixed_precision = "no" if precision == "fp32" else precision
    # Several GPUs are used through `accelerate launch`. DataParallel would cut batches apart from their pairs.
    arguments._n_gpu = min(arguments.n_gpu, 1)
    return arguments


def masked_language_arguments(recipe: TransformerRecipe, folder: Path) -> TrainingArguments:
    """The recipe's, for `mlm_steps` with no validation, on batches that come ready shuffled."""
    plain: dict[str, Any] = {
        "eval_strategy": "no",
        "save_strategy": "no",
        "metric_for_best_model": None,
        "save_total_limit": 2,
        "train_sampling_strategy": "sequential",
        "ddp_find_unused_parameters": False,
    }
    given = recipe.training_arguments or {}
    saving_memory = {key: value for key, value in given.items() if "checkpointing" in key or "optim" in key}
    keys = {"max_steps": recipe.mlm_steps, "compile": False, "training_arguments": plain | saving_memory}
    return training_arguments(recipe.model_copy(update=keys), folder, recipe.mlm_steps or 0)


def _validated(given: Mapping[str, Any]) -> dict[str, Any]:
    """A dataclass checks no types, so `max_grad_norm: one` would fail only at the first step."""
    types: dict[str, Any] = {field.name: field.type for field in dataclasses.fields(TrainingArguments) if field.init}
    typed = {}
    for key, value in given.items():
        if key not in types:
            guess = "".join(f" Did you mean {near}?" for near in difflib.get_close_matches(key, types, 1))
            raise _refusal(f"TrainingArguments has no key {key!r}.{guess}")
        try:
            typed[key] = TypeAdapter(types[key], config=ConfigDict(coerce_numbers_to_str=True)).validate_python(value)
        except ValidationError as error:
            raise _refusal(f"{key}: {error.errors()[0]['msg']}.") from None
    return typed


def _refusal(problem: str) -> ElecbertError:
    return ElecbertError(Message("In {}: {}", Option("training_arguments"), problem))
