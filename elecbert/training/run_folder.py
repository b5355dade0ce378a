"""The folder that training leaves: the model, its card, and a record of how it was made."""

import json
import platform
import shutil
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from elecbert.config import Recipe
from elecbert.console import columns
from elecbert.errors import ElecbertError, listing
from elecbert.evaluation.metrics import Scores, score_rows, scored_against
from elecbert.files import move_into_place, write_json
from elecbert.models.folder import CARD, CONFIG, FORMAT_VERSION, WEIGHTS, read_provenance
from elecbert.posts.tally import Tally

if TYPE_CHECKING:
    from elecbert.models.encoder import Encoder

_METRICS, _RECIPE, _VERSIONS = "metrics.json", "recipe.yaml", "versions.json"
_LIBRARIES = (
    *("elecbert", "torch", "transformers", "tokenizers", "datasets", "accelerate", "evaluate"),
    *("imbalanced-learn", "scikit-learn", "vaderSentiment"),
)


@dataclass(kw_only=True)
class Trained(Tally):
    """What `train` returns, and metrics.json holds. `best` is the epoch that was kept."""

    model: str
    classes: list[str]
    train_rows: dict[str, int]
    rebalanced_rows: dict[str, int]
    train_label_sources: dict[str, int]
    validation_label_sources: dict[str, int]
    epochs: list[Scores] = field(repr=False)
    best: Scores
    majority: Scores
    synthetic: bool
    processes: int
    unpadded: bool
    seconds: float
    url: str | None = None
    question: str | None = None
    class_shares: list[float] | None = None

    def score_rows(self) -> list[list[str]]:
        return score_rows(
            {f"epoch {self.best['epoch']:g}": self.best, f"always {self.majority['class']}": self.majority}
        )

    def __str__(self) -> str:
        posts = "synthetic validation posts" if self.synthetic else "validation posts"
        return "\n".join(
            [
                f"{self.best['n']:,} {posts}, {scored_against(self.validation_label_sources)}",
                columns(self.score_rows()),
                *self.lines(),
                f"The model is in {self.model}" + (f", and at {self.url}" if self.url else ""),
            ]
        )


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints.partial"

    def check_free(self, *, overwrite: bool) -> None:
        """Before any work: a model is replaced only when asked, and other people's files never are."""
        if self.path.exists() and not self.path.is_dir():
            raise ElecbertError(f"{self.path} is a file. Give a folder for --out.")
        if read_provenance(self.path):
            if not overwrite:
                raise ElecbertError(f"{self.path} already holds a trained model. Give --overwrite to replace it.")
        elif not (self.checkpoints / "staged").exists():
            names = (CONFIG, CARD, _METRICS, _RECIPE, _VERSIONS, WEIGHTS, "tokenizer.json", "vocab.txt")
            if taken := [name for name in names if (self.path / name).exists()]:
                raise ElecbertError(
                    f"{self.path} holds {listing(taken)}, which training would replace. Give another --out."
                )

    def finished(self, fingerprint: str) -> Trained | None:
        """The record of this very run, if it is already here."""
        if (read_provenance(self.path) or {}).get("fingerprint") != fingerprint:
            return None
        return Trained(**json.loads((self.path / _METRICS).read_bytes()), model=str(self.path))

    def save(self, encoder: "Encoder", recipe: Recipe, trained: Trained, card: str, fingerprint: str) -> None:
        staged = self.checkpoints / "staged"
        staged.mkdir(exist_ok=True)
        for leftover in staged.iterdir():
            leftover.unlink()
        encoder.tokenizer.model_max_length = encoder.max_tokens
        if backend := getattr(encoder.tokenizer, "backend_tokenizer", None):
            backend.no_truncation()  # our last call's settings would be saved with it
            backend.no_padding()
        encoder.tokenizer.save_pretrained(staged)
        encoder.model.config.elecbert = {
            "format_version": FORMAT_VERSION,
            "fingerprint": fingerprint,
            "label_sources": trained.train_label_sources,
            "question": encoder.question,
            "class_shares": trained.class_shares,
            "decision": recipe.decision,
            "tokenizer_files": sorted(path.name for path in staged.iterdir()),
        }
        encoder.model.save_pretrained(staged)
        (staged / CARD).write_text(card, encoding="utf-8")
        shutil.copymode(staged / CARD, staged / WEIGHTS)  # safetensors leaves it readable by its owner alone
        (staged / _RECIPE).write_text(yaml.safe_dump(recipe.model_dump(), sort_keys=False), encoding="utf-8")
        write_json(
            staged / _VERSIONS, {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
        )
        write_json(staged / _METRICS, {key: value for key, value in asdict(trained).items() if key != "model"})

        # Nothing loads a folder without its config, so that leaves first and arrives last.
        old_tokenizer = (read_provenance(self.path) or {}).get("tokenizer_files", [])
        for name in (CONFIG, *old_tokenizer):
            (self.path / Path(name).name).unlink(missing_ok=True)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == CONFIG):
            move_into_place(file, self.path / file.name)

    def clear_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)
