"""Fitting the classical families, with rebalancing and self-training."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.svm import LinearSVC

from elecbert.common.extras import from_extra
from elecbert.models.classical.features import Blocks, Weighting
from elecbert.training.data.rebalancing import Examples, rebalance
from elecbert.training.data.rows import UNLABELLED, Rows
from elecbert.training.recipes.sections import ClassicalRecipe

_TREES = {"objective": "multi:softprob", "eta": 0.4, "max_depth": 6, "max_bin": 16, "colsample_bytree": 0.5}
_ROUNDS = 150


@dataclass
class Fit:
    weighting: Weighting
    arrays: dict[str, np.ndarray]
    examples: Examples
    # How much each class weighed, and how many rows self-training gave to each.
    class_weights: np.ndarray
    self_labelled: np.ndarray


def rows_of(blocks: Blocks, rows: np.ndarray) -> Blocks:
    return [block[rows] for block in blocks]


def fit(rows: Rows, counts: Blocks, unlabelled: Blocks | None, recipe: ClassicalRecipe) -> Fit:
    """All that is learned, the weighting too, is learned from these rows. With `unlabelled`, it self-trains."""
    seen = (
        [sparse.vstack(pair, format="csr") for pair in zip(counts, unlabelled, strict=True)] if unlabelled else counts
    )
    weighting = Weighting.fit(seen, recipe.min_posts)
    examples = rebalance(recipe.rebalance, rows.texts, rows.labels, recipe.seed)
    features, labels = examples.mixed(weighting(counts)), examples.label
    weights, classes = examples.soft_labels(rows.soft_labels).sum(axis=1), rows.soft_labels.shape[1]
    guessed = np.empty(0, dtype=int)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        if unlabelled:
            extra, guessed = _self_labelled(features, labels, weighting(unlabelled), recipe)
            features, labels = sparse.vstack([features, extra], format="csr"), np.concatenate([labels, guessed])
            weights = np.concatenate([weights, examples.class_weights[guessed]])
        arrays = (_boost if recipe.family == "xgboost" else _weights_and_biases)(features, labels, weights, recipe)
    return Fit(weighting, arrays, examples, np.bincount(labels, weights), np.bincount(guessed, minlength=classes))


def _estimator(recipe: ClassicalRecipe) -> Any:
    if recipe.family == "naive-bayes":
        return MultinomialNB(alpha=recipe.alpha)
    if recipe.family == "svm":
        return LinearSVC(C=1 / recipe.alpha, random_state=recipe.seed)
    # With far more n-grams than posts, the dual of each class against the rest is twice as fast as a joint fit.
    return LogisticRegression(C=1 / recipe.alpha, solver="liblinear", dual=True, tol=0.1, random_state=recipe.seed)


def _self_labelled(
    features: sparse.csr_matrix, labels: np.ndarray, unlabelled: sparse.csr_matrix, recipe: ClassicalRecipe
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The unlabelled rows of which the model became sure, and its labels for them."""
    estimator = _estimator(recipe)
    trainer = SelfTrainingClassifier(OneVsRestClassifier(estimator) if recipe.family == "linear" else estimator)
    trainer.fit(sparse.vstack([features, unlabelled], format="csr"), np.r_[labels, [UNLABELLED] * unlabelled.shape[0]])
    guessed = trainer.transduction_[len(labels) :]
    return unlabelled[guessed != UNLABELLED], guessed[guessed != UNLABELLED]


def _weights_and_biases(
    features: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray, recipe: ClassicalRecipe
) -> dict[str, np.ndarray]:
    problems = [labels == label for label in range(labels.max() + 1)] if recipe.family == "linear" else [labels]
    models = [_estimator(recipe).fit(features, problem, sample_weight=weights) for problem in problems]
    names = ("feature_log_prob_", "class_log_prior_") if recipe.family == "naive-bayes" else ("coef_", "intercept_")
    slopes, biases = (np.concatenate([getattr(model, name) for model in models]) for name in names)
    if len(slopes) == 1:  # of two classes, only the second gets a score
        slopes, biases = np.vstack([0 * slopes, slopes]), np.r_[0, biases]
    # Centred, which changes no probability and keeps Naive Bayes's large logarithms from swamping float32.
    return {"weights": (slopes - slopes.mean(axis=0)).T.astype(np.float32), "biases": biases}


def _boost(
    features: sparse.csr_matrix, labels: np.ndarray, weights: np.ndarray, recipe: ClassicalRecipe
) -> dict[str, np.ndarray]:
    xgboost = from_extra("xgboost", "xgboost")
    settings = _TREES | {"num_class": labels.max() + 1, "lambda": recipe.alpha, "seed": recipe.seed}
    trees = xgboost.train(settings, xgboost.DMatrix(features, labels, weight=weights), _ROUNDS)
    return {"trees": np.frombuffer(trees.save_raw(), dtype=np.uint8)}
