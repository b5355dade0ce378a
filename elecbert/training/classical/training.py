"""Training a classical family, from split rows to a calibrated model and its report."""

from typing import Any

import numpy as np

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.tables import text_hashes
from elecbert.evaluation.metrics import Scores
from elecbert.models.classical.classifier import Classical, raw_scores
from elecbert.models.classical.features import Blocks, Ngrams
from elecbert.training.classical import search
from elecbert.training.classical.fitting import Fit, fit, rows_of
from elecbert.training.data.rows import Rows
from elecbert.training.job import FittedModel, TrainingJob
from elecbert.training.recipes.sections import ClassicalRecipe, NaiveBayesRecipe
from elecbert.training.validation import validate


def train_classical(job: TrainingJob[ClassicalRecipe]) -> FittedModel:
    data, recipe, preparation = job.data, job.recipe, job.preparation
    note(f"Fitting {recipe.family} to {len(data.train.labels):,} posts (rebalancing: {recipe.rebalance}).")
    ngrams = Ngrams(recipe.word_ngrams, recipe.character_ngrams, data.reads_target)

    def count(rows: Rows) -> Blocks:
        _, first, places = np.unique(text_hashes(rows.texts, rows.targets), return_index=True, return_inverse=True)
        distinct = rows.take(first)
        return rows_of(ngrams.counts(preparation(distinct.texts.to_pylist()), distinct.targets.to_pylist()), places)

    counts, held_out = count(data.train), count(data.validation)
    if not counts[0].nnz:
        raise ElecbertError(f"No word of any post is left after the steps {listing(recipe.prepare)}.")
    unlabelled = count(data.unlabelled) if recipe.uses_unlabelled and len(data.unlabelled.labels) else None
    if recipe.uses_unlabelled and not unlabelled:
        note(
            Message("Every post has a label and {} is 0, so there is nothing to self-train on.", Option("hidden_share"))
        )
    study: dict[str, Any] = {}
    if isinstance(recipe, NaiveBayesRecipe) and recipe.search:
        texts = preparation(data.train.texts.to_pylist())
        alphas = search.search_alpha(data.train, counts, recipe)
        study = {
            "ngrams": search.compare_ngrams(data, texts, recipe),
            "alphas": {str(alpha): accuracy for alpha, accuracy in alphas.items()},
            "cross_validation": search.cross_validate(data, counts, unlabelled, recipe),
            "top_words": search.top_words(data, texts),
        }
        recipe = search.with_best(recipe, alphas)

    def validated(model: Fit) -> Scores:
        return validate(raw_scores(model.arrays, model.weighting(held_out)), data, recipe.decision, model.class_weights)

    model = fit(data.train, counts, unlabelled, recipe)
    best = validated(model)
    calibration = {"scale": np.array([best["calibration"]["scale"]]), "shifts": np.array(best["calibration"]["bias"])}
    saved = Classical(preparation, ngrams, model.weighting, model.arrays | calibration)
    report: dict[str, Any] = {"rebalanced_rows": data.by_class(np.bincount(model.examples.label)), "study": study}
    if unlabelled:
        report["self_labelled_rows"] = data.by_class(model.self_labelled)
        report["without_self_training"] = validated(fit(data.train, counts, None, recipe))
    return FittedModel(saved.save, best, recipe, report | {"question": "{target}" if data.reads_target else None})
