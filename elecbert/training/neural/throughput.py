"""How fast a transformer runs on this machine, from its arithmetic and a moment spent multiplying matrices."""

import math
import time
from functools import cache

import numpy as np
import torch

from elecbert.common.config import Precision
from elecbert.models.options import Device
from elecbert.models.transformer.dense import dense
from elecbert.models.transformer.hardware import DTYPES, best_device, faster_precisions, resolve_precision
from elecbert.models.transformer.pretrained import load_config
from elecbert.models.transformer.runtime import forked_random_state, neural_runtime
from elecbert.training.recipes.sections import TransformerRecipe

# The work besides matrix products is like this much more width.
_OVERHEAD_WIDTH = 250
_INT8_GAIN = 1.6
_SHORTEST_STEP = 0.03  # seconds; a GPU waits on kernel launches


def seconds_to_fine_tune(recipe: TransformerRecipe, rows: int, tokens: float) -> float:
    step_rows = recipe.batch_size * recipe.gradient_accumulation
    # Evening out the classes adds examples, and a SMOTE example is two posts.
    growth = {"smote": 1.8, "oversample": 1.4}.get(recipe.rebalance, 1) * (1 + 2 * recipe.augment)
    examples = max(rows * (1 - recipe.validation_share) * growth, 1)
    limit = recipe.step_limit(best_device(recipe.device).type)
    steps = min(recipe.epochs * math.ceil(examples / step_rows), limit or math.inf)
    forward = _seconds_a_token(recipe.model, recipe.precision, recipe.device)
    learning = 1 - (recipe.frozen_layers or 0) / getattr(load_config(recipe.model), "num_hidden_layers", 12)
    step = step_rows * min(tokens, recipe.max_length) * forward * (1.3 + 2.6 * learning)
    validated = math.ceil(steps * step_rows / examples) * rows * recipe.validation_share
    return (steps + (recipe.mlm_steps or 0)) * max(step, _SHORTEST_STEP) + validated * tokens * forward


def seconds_to_predict_a_token(model: str, device: Device) -> float:
    """In bulk, and if a faster precision passes its check."""
    gain = _INT8_GAIN if "int8" in faster_precisions(best_device(device), "fp32") else 1
    return _seconds_a_token(model, "auto", device) / gain


def _seconds_a_token(model: str, precision: Precision, device: Device) -> float:
    config, chosen = load_config(model), best_device(device)
    width, layers = getattr(config, "hidden_size", 768), getattr(config, "num_hidden_layers", 12)
    weights = layers * (width + _OVERHEAD_WIDTH) * (4 * width + 2 * getattr(config, "intermediate_size", 4 * width))
    return weights / _products_a_second(resolve_precision(precision, chosen, favour_speed=True), chosen)


@cache
@neural_runtime
def _products_a_second(precision: str, device: torch.device) -> float:
    with forked_random_state(torch.device("cpu")):
        layer = torch.nn.Linear(1024, 1024).to(device, DTYPES[precision]).requires_grad_(False)
    taken = []
    for _ in range(10):
        started = time.perf_counter()
        dense(layer, layer.weight)[0, 0].item()
        taken.append(time.perf_counter() - started)
    return 1024**3 / float(np.median(taken))
