"""A model family from outside the package, in one file: nearest centroids over hashed words."""

import json
from pathlib import Path

import numpy as np
from pydantic import Field
from safetensors.numpy import load_file, save_file
from scipy.special import softmax
from sklearn.feature_extraction.text import HashingVectorizer

from elecbert.models.classifier import Classifier
from elecbert.models.registry import register_classifier
from elecbert.training.families import register_family
from elecbert.training.job import FittedModel
from elecbert.training.recipes.common import Recipe
from elecbert.training.validation import validate

NAME = "centroid"


class CentroidRecipe(Recipe):
    buckets: int = Field(default=512, ge=2, description="how many hashes the words share")


def features(texts, buckets):
    return HashingVectorizer(n_features=buckets, binary=True, norm=None).transform(texts)


def train_centroids(job):
    data, buckets = job.data, job.recipe.buckets
    shares = data.train.soft_labels / data.train.soft_labels.sum(axis=0)
    centroids = features(data.train.texts.to_pylist(), buckets).T @ shares
    scores = validate(features(data.validation.texts.to_pylist(), buckets) @ centroids, data, job.recipe.decision)
    scale, bias = scores["calibration"].values()

    def save(folder, provenance):
        save_file({"weights": centroids * scale, "bias": np.array(bias)}, folder / "model.safetensors")
        (folder / "config.json").write_text(json.dumps({"model_type": NAME, "elecbert": provenance}))

    return FittedModel(save, scores, job.recipe)


class CentroidClassifier(Classifier):
    def __init__(self, folder, options):
        self.arrays = load_file(Path(folder, "model.safetensors"))
        self.classes = tuple(json.loads(Path(folder, "config.json").read_text())["elecbert"]["classes"])

    def probabilities(self, texts, targets):
        weights = self.arrays["weights"]
        yield softmax(features(texts, len(weights)) @ weights + self.arrays["bias"], axis=1)


def register():
    register_family(NAME, train_centroids, CentroidRecipe, reveals="Its words share {buckets} hashes.")
    register_classifier(NAME, CentroidClassifier, saved=True)
