"""How long a run will take on this machine, from its arithmetic and a moment spent multiplying matrices."""

import math
import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow.compute as pc
import torch

from elecbert.classes import EMOTIONS
from elecbert.config import CLASSICAL_FAMILIES, Precision
from elecbert.models.classifier import VADERS
from elecbert.models.dense import dense
from elecbert.models.encoder import load_config
from elecbert.models.hardware import DTYPES, best_device, resolve_precision, tune_process
from elecbert.models.tasks import usual_task
from elecbert.models.zero_shot import DEFAULT_MODELS
from elecbert.posts.columns import is_blank
from elecbert.posts.judging import batches_for
from elecbert.posts.labels import LLM, ZERO_SHOT
from elecbert.posts.memo import text_hashes
from elecbert.posts.table import Posts
from elecbert.posts.targets import target_names
from elecbert.recipe import Recipe

_BYTES_A_TOKEN = 4
_QUESTION_TOKENS = 9
# The work besides matrix products is like this much more width.
_OVERHEAD_WIDTH = 250
_SHORTEST_STEP = 0.03  # seconds; a GPU waits on kernel launches
# The other families are quick enough for round figures.
_SMALL_MODELS_SECONDS_A_POST, _CLASSICAL_PASSES, _SEARCH_FITS = 1e-4, 5, 10


@dataclass
class _Pile:
    distinct: int
    labelled: int
    unlabelled: int
    tokens: float


def time_ahead(posts: Posts, recipe: Recipe) -> str:
    tune_process()
    pile = _survey(posts, reads_target=recipe.targets and recipe.labeler not in VADERS and recipe.task != "emotions")
    kind, _, teacher = recipe.labeler.partition(":")
    asked = pile.unlabelled if kind in VADERS else min(pile.unlabelled, recipe.limit or pile.unlabelled)
    seconds = {}
    if asked and kind not in (*VADERS, LLM):
        passes = 1 if kind != ZERO_SHOT else len(EMOTIONS) if recipe.task == "emotions" else 2
        name = (teacher or DEFAULT_MODELS[recipe.task or usual_task(posts)]) if kind == ZERO_SHOT else recipe.labeler
        each = passes * pile.tokens * _seconds_a_token(name, "auto", favour_speed=kind == ZERO_SHOT)
        seconds[f"to label {asked:,}"] = asked * each

    rows = pile.labelled + asked
    if recipe.family == "transformer":
        seconds["to train"] = _fine_tuning(recipe, rows, pile.tokens)
        each = pile.tokens * _seconds_a_token(recipe.model, "auto")
    else:
        each = _SMALL_MODELS_SECONDS_A_POST
        passes = _CLASSICAL_PASSES if recipe.family in CLASSICAL_FAMILIES else recipe.epochs * (1 + 2 * recipe.augment)
        seconds["to train"] = rows * each * passes * (_SEARCH_FITS if recipe.search else 1)
    seconds[f"to read all {pile.distinct:,}"] = pile.distinct * each

    parts = ", ".join(f"{_spoken(taken)} {what}" for what, taken in seconds.items())
    requests = f" Before that come {asked:,} requests to the endpoint." * bool(kind == LLM and asked)
    return f"Expect about {_spoken(sum(seconds.values()))} on this machine, downloads aside: {parts}.{requests}"


def _fine_tuning(recipe: Recipe, rows: int, tokens: float) -> float:
    step_rows = recipe.batch_size * recipe.gradient_accumulation
    # Evening out the classes adds examples, and a SMOTE example is two posts.
    growth = {"smote": 1.8, "oversample": 1.4}.get(recipe.rebalance, 1) * (1 + 2 * recipe.augment)
    examples = max(rows * (1 - recipe.validation_share) * growth, 1)
    steps = min(recipe.epochs * math.ceil(examples / step_rows), recipe.max_steps or math.inf)
    forward = _seconds_a_token(recipe.model, recipe.precision, favour_speed=True)
    learning = 1 - (recipe.frozen_layers or 0) / getattr(load_config(recipe.model), "num_hidden_layers", 12)
    step = step_rows * min(tokens, recipe.max_length) * forward * (1.3 + 2.6 * learning)
    validated = math.ceil(steps * step_rows / examples) * rows * recipe.validation_share
    return steps * max(step, _SHORTEST_STEP) + validated * tokens * forward


def _survey(posts: Posts, *, reads_target: bool) -> _Pile:
    keys, has_label, size = [], [], 0
    for table in batches_for(posts.again(), reads_target=reads_target):
        table = table.filter(pc.invert(is_blank(table["text"])))
        if reads_target:
            table = table.filter(pc.invert(is_blank(table["target"])))
        targets = [target_names(table, posts.election)] * reads_target
        keys.append(text_hashes(table["text"], *targets))
        labels = table["label"] if "label" in table.column_names else None
        has_label.append(np.zeros(len(table), bool) if labels is None else np.asarray(pc.is_valid(labels)))
        size += pc.sum(pc.binary_length(table["text"]), min_count=0).as_py()
    key, labelled = np.concatenate(keys), np.concatenate(has_label)
    unlabelled = len(np.unique(key[~labelled])) if reads_target else int(np.sum(~labelled))
    tokens = size / max(len(key), 1) / _BYTES_A_TOKEN + (_QUESTION_TOKENS if reads_target else 2)
    return _Pile(len(np.unique(key)), int(labelled.sum()), unlabelled, tokens)


def _seconds_a_token(model: str, precision: Precision, *, favour_speed: bool = False) -> float:
    config = load_config(model)
    width, layers = getattr(config, "hidden_size", 768), getattr(config, "num_hidden_layers", 12)
    weights = layers * (width + _OVERHEAD_WIDTH) * (4 * width + 2 * getattr(config, "intermediate_size", 4 * width))
    return weights / _products_a_second(resolve_precision(precision, best_device(), favour_speed=favour_speed))


@cache
def _products_a_second(precision: str) -> float:
    layer = torch.nn.Linear(1024, 1024, dtype=DTYPES[precision], device=best_device()).requires_grad_(False)
    taken = []
    for _ in range(10):
        started = time.perf_counter()
        dense(layer, layer.weight)[0, 0].item()
        taken.append(time.perf_counter() - started)
    return 1024**3 / float(np.median(taken))


def _spoken(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.{1 if minutes < 600 else 0}f} h"
