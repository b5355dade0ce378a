"""The self-training paper's study: n-grams compared, alpha searched for, and the whole method cross-validated.

It sees the training rows only. Each fold of the cross-validation repeats the weighting, the search for alpha and the
self-training on its own rows, and copies of a post are never on both sides.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import RepeatedStratifiedKFold

from elecbert.common.console import progress
from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.evaluation.metrics import Scores, score
from elecbert.models.classical.classifier import raw_scores
from elecbert.models.classical.features import Blocks, Ngrams, Weighting
from elecbert.training.classical.fitting import fit, rows_of
from elecbert.training.data.rows import Rows, TrainingData
from elecbert.training.recipes.sections import NaiveBayesRecipe

ALPHAS = np.arange(1, 11) / 10
_FOLDS, _REPEATS, _TOP_WORDS = 10, 3, 20


def folds(rows: Rows, repeats: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    _, first, group = np.unique(rows.groups, return_index=True, return_inverse=True)
    rarest = np.bincount(rows.labels[first], minlength=rows.soft_labels.shape[1]).min()
    if rarest < 2:
        raise ElecbertError(
            "The search needs more distinct posts of each class.",
            Message("Add some, or give {}.", Option("search", False)),
        )
    splitter = RepeatedStratifiedKFold(n_splits=min(_FOLDS, rarest), n_repeats=repeats, random_state=seed)
    for _, held in splitter.split(first, rows.labels[first]):
        is_held = np.isin(group, held)
        yield np.flatnonzero(~is_held), np.flatnonzero(is_held)


def search_alpha(rows: Rows, counts: Blocks, recipe: NaiveBayesRecipe) -> dict[float, float]:
    """The mean accuracy of each alpha. Naive Bayes's sums are the same for all of them, so they are made once."""
    accuracies = []
    for train, held in folds(rows, 1, recipe.seed):
        weighting = Weighting.fit(known := rows_of(counts, train), recipe.min_posts)
        classes = np.eye(rows.soft_labels.shape[1], dtype=np.float32)[rows.labels[train]]
        sums, features = weighting(known).T @ classes, weighting(rows_of(counts, held))
        used = np.unique(features.indices)
        features, totals, sums, width = features[:, used], sums.sum(axis=0), sums[used], len(sums)
        scores = (features @ np.log((sums + alpha) / (totals + alpha * width)) for alpha in ALPHAS)
        accuracies.append(
            [np.mean((one + np.log(classes.sum(0))).argmax(axis=1) == rows.labels[held]) for one in scores]
        )
    return dict(zip(ALPHAS.tolist(), np.mean(accuracies, axis=0).tolist(), strict=True))


def with_best(recipe: NaiveBayesRecipe, accuracies: dict[float, float]) -> NaiveBayesRecipe:
    return recipe.model_copy(update={"alpha": max(accuracies, key=accuracies.__getitem__)})


def compare_ngrams(data: TrainingData, texts: Sequence[str], recipe: NaiveBayesRecipe) -> dict[str, Scores]:
    """With an SGD classifier, on a fifth of the training rows."""
    rows, found = data.train, {}
    held = np.concatenate([held for _, held in folds(rows, 1, recipe.seed)][::5])
    train = np.setdiff1d(np.arange(len(texts)), held)
    for longest in (1, 2, 3):
        counts = Ngrams(longest, 0, by_target=False).counts(texts, [])
        weighting = Weighting.fit(rows_of(counts, train), recipe.min_posts)
        for kind, features in (("counts", counts[0][:, weighting.buckets[0]]), ("TF-IDF", weighting(counts))):
            model = SGDClassifier(random_state=recipe.seed).fit(features[train], rows.labels[train])
            name = f"{'1-' * (longest > 1)}{longest}-grams, {kind}"
            found[name] = score(rows.labels[held], model.predict(features[held]), data.classes)
    return found


def cross_validate(
    data: TrainingData, counts: Blocks, unlabelled: Blocks | None, recipe: NaiveBayesRecipe
) -> dict[str, Scores]:
    """Over the held-out rows of all the folds and repeats, as the paper's model answers: with no calibration."""
    both, size = _compacted(counts, unlabelled), len(data.train.labels)
    counts, unlabelled = [one[:size] for one in both], unlabelled and [one[size:] for one in both]
    labels: list[np.ndarray] = []
    answers: dict[str, list[np.ndarray]] = {}
    splits = list(folds(data.train, _REPEATS, recipe.seed))
    with progress("Cross-validating", "step", len(splits)) as bar:
        for train, held in splits:
            rows, known = data.train.take(train), rows_of(counts, train)
            tuned = with_best(recipe, search_alpha(rows, known, recipe))
            unseen = np.flatnonzero(~np.isin(data.unlabelled.groups, data.train.groups[held]))
            variants = {"self-trained": rows_of(unlabelled, unseen)} if unlabelled and len(unseen) else {}
            for name, extra in (variants | {"without self-training": None}).items():
                model = fit(rows, known, extra, tuned)
                scores = raw_scores(model.arrays, model.weighting(rows_of(counts, held)))
                answers.setdefault(name, []).append(scores.argmax(axis=1))
            answers.setdefault("majority class", []).append(np.full(len(held), rows.class_counts().argmax()))
            labels.append(data.train.labels[held])
            bar.update()
    whole = {name: np.concatenate(some) for name, some in answers.items() if len(some) == len(splits)}
    return {name: score(np.concatenate(labels), predicted, data.classes) for name, predicted in whole.items()}


def _compacted(counts: Blocks, unlabelled: Blocks | None) -> Blocks:
    """One above the other, without the empty buckets, which would cost every fold time and tell it nothing."""
    stacked = [sparse.vstack(blocks, format="csr") for blocks in zip(counts, *filter(None, [unlabelled]), strict=True)]
    return [block[:, np.unique(block.indices)] for block in stacked]


def top_words(data: TrainingData, texts: Sequence[str]) -> dict[str, Any]:
    counters: list[Counter[str]] = [Counter() for _ in data.classes]
    for text, label in zip(texts, data.train.labels, strict=True):
        counters[label].update(text.split())
    return {name: dict(words.most_common(_TOP_WORDS)) for name, words in zip(data.classes, counters, strict=True)}
