"""TF-IDF under a linear model or boosted trees. It is saved as plain arrays, and runs without torch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy import sparse
from scipy.special import softmax

from elecbert.common.errors import ElecbertError, first_line
from elecbert.common.extras import from_extra
from elecbert.common.files import write_json
from elecbert.common.parallel import ParallelMap
from elecbert.models.classical.features import Ngrams, Weighting
from elecbert.models.classifier import Classifier
from elecbert.models.folder import CLASSICAL, CONFIG, WEIGHTS, config_of, hub_file
from elecbert.models.options import ModelOptions
from elecbert.text.preparation import Preparation

_parallel_map = ParallelMap(worth_it_from=20_000)


def raw_scores(arrays: Mapping[str, np.ndarray], features: sparse.csr_matrix) -> np.ndarray:
    """A column for each class. An SVM, Naive Bayes and logistic regression all come down to weights and biases."""
    if "trees" not in arrays:
        return features @ arrays["weights"] + arrays["biases"]
    trees = from_extra("xgboost", "xgboost").Booster(model_file=bytearray(arrays["trees"]))
    return trees.inplace_predict(features, predict_type="margin")


@dataclass
class Classical:
    preparation: Preparation
    ngrams: Ngrams
    weighting: Weighting
    # Those of `raw_scores`, and the calibration's `scale` and `shifts`.
    arrays: dict[str, np.ndarray]

    def logits(self, texts: list[str], targets: list[str]) -> np.ndarray:
        counts = self.ngrams.counts_in(self.weighting.buckets, self.preparation(texts), targets)
        features = self.weighting.weighted(counts)
        return self.arrays["scale"] * raw_scores(self.arrays, features) + self.arrays["shifts"]

    def save(self, folder: Path, provenance: dict[str, Any]) -> None:
        blocks = {f"{name}.{at}": one for name, some in self.weighting._asdict().items() for at, one in enumerate(some)}
        save_file({name: np.ascontiguousarray(one) for name, one in (self.arrays | blocks).items()}, folder / WEIGHTS)
        provenance = provenance | {"preparation": self.preparation.model_dump(), "tokenizer_files": []}
        write_json(folder / CONFIG, {"model_type": CLASSICAL, "ngrams": self.ngrams._asdict(), "elecbert": provenance})

    @classmethod
    def load(cls, weights: Path, config: Mapping[str, Any]) -> Self:
        arrays = load_file(weights)
        blocks = range(sum(name.startswith("buckets.") for name in arrays))
        weighting = Weighting(*([arrays.pop(f"{name}.{at}") for at in blocks] for name in Weighting._fields))
        return cls(Preparation(**config["elecbert"]["preparation"]), Ngrams(**config["ngrams"]), weighting, arrays)


class ClassicalClassifier(Classifier):
    def __init__(self, name: str, options: ModelOptions) -> None:
        self.weights, config = name, config_of(name)
        try:
            self._model = Classical.load(hub_file(name, WEIGHTS), config)
        except (OSError, LookupError, TypeError, ValueError, SafetensorError) as error:
            raise ElecbertError(f"Cannot load the model in {name}: {first_line(error)}") from error
        ours = config["elecbert"]
        self.classes, self.class_shares, self.decision = tuple(ours["classes"]), ours["class_shares"], ours["decision"]
        self.identity, self.reads_target = ours["fingerprint"], self._model.ngrams.by_target

    def probabilities(self, texts: list[str], targets: list[str]) -> Iterator[np.ndarray]:
        yield softmax(_parallel_map(self._model.logits, texts, targets), axis=1)
