"""`elecbert evaluate`: models against a file's labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike as OsPathLike
from typing import Unpack

import numpy as np
import pyarrow.compute as pc

from elecbert.classes import scale_of
from elecbert.config import Precision
from elecbert.console import columns
from elecbert.errors import ElecbertError, plain_errors
from elecbert.evaluation.metrics import Scores, majority_baseline, score, score_rows, scored_against
from elecbert.files import PathLike
from elecbert.models.classifier import Predictor, load_classifier
from elecbert.posts.columns import count_values
from elecbert.posts.labels import label_sources, polarities
from elecbert.posts.options import ReadOptions
from elecbert.posts.sources import PostsLike
from elecbert.posts.table import Posts
from elecbert.posts.tally import Tally
from elecbert.posts.targets import row_per_label


@dataclass(kw_only=True)
class Evaluation(Tally):
    """`accuracy`, `macro_f1` and `macro_recall` are the first model's; `models` has everything for each."""

    n: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    label_sources: dict[str, int]
    models: dict[str, Scores]
    majority: Scores

    def __str__(self) -> str:
        rows = score_rows(self.models | {f"always {self.majority['class']}": self.majority})
        silent = [
            f"{name} gave no answer for {s['unanswered']:,} posts, counted as wrong"
            for name, s in self.models.items()
            if s["unanswered"]
        ]
        return "\n".join(
            [f"{self.n:,} posts, {scored_against(self.label_sources)}", columns(rows), *silent, *self.lines()]
        )


@plain_errors()
def evaluate(
    gold: PostsLike,
    model: PathLike | Sequence[PathLike],
    *,
    class_map: str | Mapping[str, str | None] | None = None,
    batch_size: int | None = None,
    precision: Precision = "auto",
    **options: Unpack[ReadOptions],
) -> Evaluation:
    """Score one or more models against `label`, beside the majority class."""
    if not model:
        raise ElecbertError("Give at least one model.")
    reader = Posts(gold, options, judgements=["label"])
    batches = []
    sources: Counter[str] = Counter()
    for table in reader:
        if "label" not in table.column_names:
            raise ElecbertError("There is no `label` column to score against. Name it with --label-column.")
        table = reader.without_blank(reader.without_blank(row_per_label(table), "text", "empty"), "label", "no label")
        sources.update(count_values(label_sources(table)))
        batches.append(table.select(["text", "label"]))
    if not sources:
        raise ElecbertError("No post has both a text and a label.")
    labels = np.concatenate([polarities(batch["label"]) for batch in batches])
    classes = scale_of(name for batch in batches for name in pc.unique(batch["label"]).to_pylist())

    models: dict[str, Scores] = {}
    for name in [model] if isinstance(model, str | OsPathLike) else model:
        predictor = Predictor(load_classifier(name, class_map=class_map, batch_size=batch_size, precision=precision))
        predictions = np.concatenate([polarities(predictor(batch)[0]) for batch in batches])
        models[str(name)] = score(labels, predictions, classes) | {"unanswered": int(np.sum(predictions < 0))}
    first = next(iter(models.values()))
    return Evaluation(
        **vars(reader.tally),
        **{key: first[key] for key in ("n", "accuracy", "macro_f1", "macro_recall")},
        label_sources=dict(sources),
        models=models,
        majority=majority_baseline(labels, classes),
    )
