"""Which model made a prediction, and which posts a model has learned from.

`predict` writes a `prediction_source` such as `model:my-model@5f0c2a9be471`. After the @ comes a digest of the
weights, so a model is still known after it is moved or published, and is not mistaken for another of its name.
VADER and `llm:NAME` have no weights to show, and a teacher's answers under `--keep-taught` have its `label_source`.
"""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64

from elecbert.common.files import PathLike
from elecbert.data.labels import LLM, MODEL, ZERO_SHOT
from elecbert.data.tables import Texts
from elecbert.inference.tasks import DEFAULT_MODELS
from elecbert.models.classifier import VADERS, Classifier
from elecbert.models.folder import public_name, weight_files, without_path
from elecbert.text.copies import copy_keys

# Hashes of the posts that a model learned from. It stays in the folder: `publish` does not upload it.
TRAINED_ON = "trained-on.npy"

_DIGEST = re.compile(r"@([0-9a-f]{12})$")
_READ_BYTES = 1 << 22


def prediction_source(classifier: Classifier) -> str:
    return classifier.name + (
        f"@{_loaded_digest(classifier.weights, classifier.identity)}" if classifier.weights else ""
    )


@lru_cache(maxsize=64)
def _loaded_digest(model: str, _identity: str | None) -> str:
    """A server asks at each request, by when the files may have changed or gone."""
    return _weights_digest(model)


def _weights_digest(model: str) -> str:
    digest = xxh3_64()
    for path in weight_files(model):
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                digest.update(block)
    return digest.hexdigest()[:12]


def without_digest(source: str) -> str:
    """A `prediction_source` as it is shown to a reader: `model:my-model`."""
    return _DIGEST.sub("", source)


def made_by(model: PathLike, source: str) -> bool | None:
    """Whether `model`, as `--model` names it, made the predictions whose `prediction_source` is `source`.

    None if the names agree but `source` has no digest to prove it, as in files from 0.3.0 and for a teacher's answers.
    It reads the weights, so call it once for each distinct source:

        credited = [source for source in distinct_sources if made_by("runs/model", source)]
    """
    model, source = str(model), source.strip()
    kind, _, name = model.partition(":")
    if model in VADERS:
        return source == model
    if kind == LLM:
        return source == f"{LLM}:{without_path(name)}" or (None if not name and source.startswith(LLM) else False)
    if kind != ZERO_SHOT:
        kind, name = MODEL, model
    if not source.startswith(f"{kind}:"):
        return False
    if not name:
        return without_digest(source) in {f"{kind}:{default}" for default in DEFAULT_MODELS.values()}
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    if digest := _DIGEST.search(source):
        return digest[1] == _weights_digest(name)
    return None if source == f"{kind}:{public_name(name)}" else False


def is_by(label_source: str, labeler: str) -> bool:
    """Whether a `label_source` names this `--labeler`, which takes no look at the weights."""
    if labeler in VADERS:
        return label_source in VADERS  # `--exact` chooses between them
    return made_by(labeler, without_digest(label_source)) is not False


def share_trained_on(model: PathLike, texts: Texts) -> float | None:
    """The share of `texts` that were among the model's training or validation posts, or are copies of one.

    None if the model keeps no record: it is not a folder from `train`, or 0.3.0 trained it. A score on texts with a
    share well above zero is no test score:

        if (share_trained_on("runs/model", test["text"]) or 0) > 0.05: ...
    """
    record = Path(model).expanduser() / TRAINED_ON
    if not record.is_file():
        return None
    column = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.string())
    keys = copy_keys(column.drop_null())
    return float(np.isin(keys, np.load(record)).mean()) if len(keys) else 0.0


def record_trained_on(folder: Path, *texts: pa.ChunkedArray) -> None:
    np.save(folder / TRAINED_ON, np.unique(np.concatenate([copy_keys(some) for some in texts])))
