"""What is known of the models behind the judgements: how the first was trained, and how all score on a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election
from elecbert.errors import ElecbertError
from elecbert.evaluation.comparison import Evaluation
from elecbert.evaluation.emotions import MultiLabelEvaluation
from elecbert.evaluation.gold import evaluate
from elecbert.files import PathLike
from elecbert.models.folder import public_name
from elecbert.reporting.run_record import MODEL
from elecbert.training.outcome import Trained


@dataclass(frozen=True)
class Classifiers:
    name: str | None = None
    trained: Trained | None = None
    tested: Evaluation | MultiLabelEvaluation | None = None

    @classmethod
    def of(cls, models: Sequence[PathLike], test: PostsLike, election: Election | None, options: ReadOptions) -> Self:
        if test is None and len(models) > 1:
            raise ElecbertError("To compare models, give --test a file of labelled posts that none was trained on.")
        if not models:
            if test is not None:
                raise ElecbertError("--test scores models against a file's labels. Name them with --model.")
            return cls()
        first = Path(models[0]).expanduser()
        is_path = first.is_absolute() or (len(first.parts) > 1 and first.parent.exists())  # and so no Hub name
        if is_path and not first.is_dir():
            raise ElecbertError(f"There is no model folder '{first}'.")
        shared: dict[str, Any] = {key: value for key, value in options.items() if key in ("encoding", "label_map")}
        tested = None if test is None else evaluate(test, models, election=election, **shared)
        return cls(public_name(str(models[0])), Trained.read(first), tested)


def public_names(models: Sequence[str]) -> list[str]:
    """A page is passed around, so it shows no paths. Every run's model is called `model`, so its run is named."""
    names = [
        "/".join(Path(model).resolve().parts[-2:]) if public_name(model) == MODEL else public_name(model)
        for model in models
    ]
    return [f"{name} ({at})" if names.count(name) > 1 else name for at, name in enumerate(names, 1)]
