"""What is known of the models named for a report: which made the predictions, and how all score on a test file."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike, sources_of
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.evaluation.evaluate import evaluate
from elecbert.evaluation.results import Evaluation, MultiLabelEvaluation
from elecbert.models.classifier import ModelLike
from elecbert.models.folder import public_name
from elecbert.models.loading import by_name, name_of
from elecbert.models.provenance import MOST_TRAINED_ON, made_by, share_trained_on
from elecbert.training.results import Trained


@dataclass(frozen=True)
class Classifiers:
    models: Mapping[str, ModelLike] = field(default_factory=dict)
    tested: Evaluation | MultiLabelEvaluation | None = None
    # For each model that `train` made: its share of the test posts that it learned from, or None with no record.
    trained_on: dict[str, float | None] = field(default_factory=dict)
    # The model that made the predictions or, unless `is_confirmed`, that is only said to have.
    maker: str | None = None
    is_confirmed: bool = False
    trained: Trained | None = None

    @classmethod
    def of(cls, models: Sequence[ModelLike], test: PostsLike, election: Election | None, options: ReadOptions) -> Self:
        if test is None and len(models) > 1:
            raise ElecbertError(
                "Comparing models needs labelled posts that none was trained on.",
                Message("Give a file of them as {}.", Option("test")),
            )
        if not models:
            if test is not None:
                raise ElecbertError(
                    Message("{} scores models against a file's labels, and no model is named.", Option("test")),
                    Message("Name them with {}.", Option("model")),
                )
            return cls()
        first = Path(name_of(models[0])).expanduser()
        is_path = first.is_absolute() or (len(first.parts) > 1 and first.parent.exists())  # and so no Hub name
        if is_path and isinstance(models[0], str | os.PathLike) and not first.is_dir():
            raise ElecbertError(f"There is no model folder '{first}'.")
        named = by_name(models)
        if test is None:
            return cls(named)
        shared: Any = {key: value for key, value in options.items() if key in ("encoding", "label_map")}
        test = sources_of(test, shared)
        trained_on = _trained_on(list(named), Posts(test, shared).again())
        return cls(named, evaluate(test, models, election=election, **shared), trained_on)

    def credited(self, sources: Collection[str], *, first_is_the_runs: bool) -> Self:
        """`sources` say who classified the posts. A run's own model needs no proof, as 0.3.0 recorded none."""
        if not self.models:
            return self
        answers = {name: {made_by(model, source) for source in sources} for name, model in self.models.items()}
        maker = next((model for model in self.models if True in answers[model]), None)
        is_confirmed = bool(maker) or first_is_the_runs
        if not maker and answers[first := next(iter(self.models))] != {False}:
            maker = first
        trained = Trained.read(Path(maker).expanduser()) if maker else None
        return replace(self, maker=maker, is_confirmed=is_confirmed and bool(maker), trained=trained)

    @property
    def public_names(self) -> dict[str, str]:
        """A page is passed around, so it shows no paths. Every run's model is called `model`, so its run is named."""
        names = [
            "/".join(Path(model).resolve().parts[-2:]) if public_name(model) == "model" else public_name(model)
            for model in (str(Path(one).expanduser()) if one.startswith("~") else one for one in self.models)
        ]
        distinct = [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
        return dict(zip(self.models, distinct, strict=True))


def _trained_on(models: Sequence[str], test: Posts) -> dict[str, float | None]:
    if not (ours := [model for model in models if Trained.read(Path(model).expanduser())]):
        return {}
    texts = pa.chunked_array([table["text"].combine_chunks() for table in test], pa.string())
    shares = {model: share_trained_on(model, texts) for model in ours}
    for model, share in shares.items():
        if share and share > MOST_TRAINED_ON:
            raise ElecbertError(
                f"{model} learned from {share:.0%} of the test posts, so its score on them is no test score.",
                "Give labelled posts that it was not trained on.",
                Message("To see its validation scores instead, leave out {}.", Option("test")),
            )
    return shares
