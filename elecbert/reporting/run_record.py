"""What `run` leaves beside its predictions, so that a report of the folder needs no other argument."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from elecbert.data.row_counts import RowCounts
from elecbert.data.sources import PostsLike
from elecbert.election.definition import Election
from elecbert.election.results.result import Result
from elecbert.errors import ElecbertError
from elecbert.files import PathLike, write_json

PREDICTIONS, MODEL, RECORD = "predictions.parquet", "model", "elecbert-run.json"


@dataclass
class RunRecord:
    folder: Path
    election: Election | None = None
    result: Result | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # for `report`, to count as the run did
    labelling: RowCounts | None = None

    @classmethod
    def find(cls, posts: PostsLike) -> Self | None:
        """The record of `posts`, if that is a run's folder."""
        only = posts[0] if isinstance(posts, list | tuple) and len(posts) == 1 else posts
        if not (isinstance(only, Path) or isinstance(posts, str)):
            return None
        folder = Path(only).expanduser()
        if not ((folder / PREDICTIONS).is_file() and (folder / MODEL).is_dir()):
            return None
        if not (folder / RECORD).exists():
            return cls(folder)
        try:
            return cls._of(folder, **json.loads((folder / RECORD).read_bytes()))
        except (ValueError, TypeError, KeyError):
            raise ElecbertError(f"{folder / RECORD} is damaged. Delete it, and give --election.") from None

    @classmethod
    def _of(cls, folder: Path, election: Any, result: Any, settings: Any, labelling: Any) -> Self:
        if result:
            result = Result(np.array(result["national"]), {k: np.array(v) for k, v in result["regions"].items()})
        return cls(folder, Election.load(election), result, settings, RowCounts(**labelling))

    def with_own_first(self, models: Sequence[PathLike]) -> list[PathLike]:
        """Whichever are named, it is the run's model that made its predictions."""
        own = self.folder / MODEL
        return [own, *(one for one in models if Path(one).expanduser().resolve() != own.resolve())]

    def save(self) -> None:
        result = self.result and {
            "national": self.result.national.tolist(),
            "regions": {name: shares.tolist() for name, shares in self.result.regions.items()},
        }
        record = {
            "election": self.election and self.election.model_dump(mode="json"),
            "result": result,
            "settings": self.settings,
            "labelling": self.labelling and {key: getattr(self.labelling, key) for key in asdict(RowCounts())},
        }
        write_json(self.folder / RECORD, record)
