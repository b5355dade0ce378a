"""How long a run will take on this machine. Only a run that needs torch loads it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import EMOTIONS
from elecbert.data.tables import is_blank, text_hashes
from elecbert.election.posts import Posts
from elecbert.election.targets import target_names
from elecbert.inference.batches import batches_for
from elecbert.inference.labeling.existing_labels import kept_labels
from elecbert.inference.tasks import usual_task
from elecbert.models.folder import NETWORK, config_of
from elecbert.models.registry import MODEL_TYPES, kind_of
from elecbert.models.zero_shot.checkpoints import DEFAULT_MODELS
from elecbert.training.recipes.common import Recipe
from elecbert.training.recipes.sections import TransformerRecipe

_BYTES_A_TOKEN = 4
_QUESTION_TOKENS = 9
# The other families are quick enough for rough estimates.
_SMALL_MODELS_SECONDS_A_POST = 1e-4


@dataclass
class _Corpus:
    distinct: int
    labelled: int
    unlabelled: int
    tokens: float


def time_ahead(posts: Posts, recipe: Recipe) -> str:
    kept = partial(kept_labels, posts=posts, labeler=recipe.labeler)
    kind = kind_of(recipe.labeler)
    reads_target = recipe.targets and not kind.is_lexicon and recipe.task != "emotions"
    corpus = _survey(posts, kept, reads_target=reads_target)
    asked = corpus.unlabelled if kind.is_lexicon else min(corpus.unlabelled, recipe.limit or corpus.unlabelled)
    seconds = {}
    if asked and kind.has_weights:
        passes = 1 if not kind.is_entailment else len(EMOTIONS) if recipe.task == "emotions" else 2
        name = kind.argument_of(recipe.labeler) or DEFAULT_MODELS[recipe.task or usual_task(posts, kept)]["English"][0]
        each = _seconds_a_post(name, corpus, recipe)
        seconds[f"to label {asked:,}"] = asked * passes * each

    rows = corpus.labelled + asked
    if isinstance(recipe, TransformerRecipe):
        from elecbert.training.neural.throughput import seconds_to_fine_tune

        seconds["to train"] = seconds_to_fine_tune(recipe, rows, corpus.tokens)
        each = _seconds_a_post(recipe.model, corpus, recipe)
    else:
        each = _SMALL_MODELS_SECONDS_A_POST
        seconds["to train"] = rows * each * recipe.passes
    seconds[f"to read all {corpus.distinct:,}"] = corpus.distinct * each

    parts = ", ".join(f"{_spoken(taken)} {what}" for what, taken in seconds.items())
    requests = f" Before that come {asked:,} requests to the endpoint." * bool(kind.sends_requests and asked)
    total = _spoken(max(sum(seconds.values()), 60))
    return f"Expect about {total} on this machine, downloads aside: {parts}.{requests}"


def _seconds_a_post(model: str, corpus: _Corpus, recipe: Recipe) -> float:
    if config_of(model).get("model_type") in (*MODEL_TYPES, NETWORK):
        return _SMALL_MODELS_SECONDS_A_POST
    from elecbert.training.neural.throughput import seconds_to_predict_a_token

    return corpus.tokens * seconds_to_predict_a_token(model, recipe.device)


def _survey(posts: Posts, kept: Callable[[pa.Table], pa.Table], *, reads_target: bool) -> _Corpus:
    keys, has_label, size = [], [], 0
    for table in map(kept, batches_for(posts.again(), reads_target=reads_target)):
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
    return _Corpus(len(np.unique(key)), int(labelled.sum()), unlabelled, tokens)


def _spoken(seconds: float) -> str:
    minutes = round(seconds / 60)
    if not minutes:
        return "seconds"
    return f"{minutes} min" if minutes < 100 else f"{minutes / 60:,.{1 if minutes < 600 else 0}f} h"
