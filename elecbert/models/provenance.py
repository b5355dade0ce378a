"""Which model made a prediction, and which posts a model has learned from.

`predict` writes a `prediction_source` such as `model:my-model@5f0c2a9be471`. After the @ comes a digest of the
weights, so a model is still known after it is moved or published, and is not mistaken for another of its name.
VADER and `llm:NAME` have no weights to show, and a teacher's answers under `keep_taught` have its `label_source`.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.files import PathLike
from elecbert.data.tables import Texts
from elecbert.models.classifier import Classifier, ModelLike
from elecbert.models.folder import public_name, weights_digest, without_path
from elecbert.models.loading import load_classifier, registered_source, resolved
from elecbert.models.registry import BUILT_IN, SAVED, kind_of
from elecbert.models.zero_shot.checkpoints import default_source_names
from elecbert.text.copies import copy_keys

# Hashes of the posts that a model learned from. It stays in the folder: `publish` does not upload it.
TRAINED_ON = "trained-on.npy"
# Those among them that it was only validated on.
HELD_OUT = "held-out.npy"

# The share of a test set that a model may have seen. Two samples of one campaign share a few copies of viral posts.
MOST_TRAINED_ON = 0.05
_DIGEST = re.compile(r"@([0-9a-f]{12})$")


def without_digest(source: str) -> str:
    """A `prediction_source` as it is shown to a reader: `model:my-model`."""
    return _DIGEST.sub("", source)


def made_by(model: ModelLike, source: str) -> bool | None:
    """Whether `model` made the predictions whose `prediction_source` is `source`.

    None if the names agree but `source` has no digest to prove it, as in files from 0.3.0 and for a teacher's answers.
    It reads the weights, so call it once for each distinct source:

        credited = [source for source in distinct_sources if made_by("runs/model", source)]
    """
    model, source = resolved(model), source.strip()
    if isinstance(model, Classifier):
        model = load_classifier(model)
        return source == model.prediction_source or (None if source == model.name else False)
    kind = kind_of(model)
    name = kind.argument_of(model)
    if kind is not SAVED and kind not in BUILT_IN:
        return without_digest(source) == registered_source(model)
    if not kind.has_weights:
        if kind.takes_argument and not name:
            return None if source.startswith(kind.name) else False
        return source == ":".join(filter(None, [kind.name, without_path(name)]))
    if not source.startswith(f"{kind.name}:"):
        return False
    if not name:
        return without_digest(source) in default_source_names()
    name = str(Path(name).expanduser()) if name.startswith("~") else name
    if digest := _DIGEST.search(source):
        return digest[1] == weights_digest(name)
    return None if source == f"{kind.name}:{public_name(name)}" else False


def is_by(label_source: str, labeler: str) -> bool:
    """Whether a `label_source` names this labeler, which takes no look at the weights."""
    if kind_of(labeler).is_lexicon:
        return is_by_lexicon(label_source)  # `exact` chooses between VADER's two
    return made_by(labeler, without_digest(label_source)) is not False


def is_by_lexicon(label_source: str) -> bool:
    return kind_of(label_source.strip().lower()).is_lexicon


def are_by_lexicon(sources: pa.Array | pa.ChunkedArray) -> np.ndarray:
    found = [source for source in pc.unique(sources).drop_null().to_pylist() if is_by_lexicon(source)]
    return np.asarray(pc.is_in(sources, pa.array(found, sources.type)))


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


def shares_trained_on(weights: Mapping[str, str | None], texts: Texts) -> dict[str, float]:
    """Under each model's name, for those that have seen any of `texts`."""
    return {name: share for name, model in weights.items() if model and (share := share_trained_on(model, texts))}


def held_out_keys(model: str | None) -> np.ndarray:
    """The `copy_keys` of a model's validation posts, if it keeps a record."""
    record = Path(model or "").expanduser() / HELD_OUT
    return np.load(record) if model and record.is_file() else np.zeros(0, np.uint64)


def record_trained_on(folder: Path, train: pa.ChunkedArray, validation: pa.ChunkedArray) -> None:
    learned, held_out = copy_keys(train), copy_keys(validation)
    np.save(folder / TRAINED_ON, np.union1d(learned, held_out))
    np.save(folder / HELD_OUT, np.setdiff1d(held_out, learned))
