"""The folder that training leaves: the model, its card, and a record of how it was made."""

import platform
import shutil
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import exclusive, move_into_place, write_json
from elecbert.common.messages import Message, Option
from elecbert.models.folder import CARD, CONFIG, FORMAT_VERSION, WEIGHTS, read_provenance
from elecbert.models.provenance import HELD_OUT, TRAINED_ON, record_trained_on
from elecbert.training.data.rows import TrainingData
from elecbert.training.job import FittedModel
from elecbert.training.publishing.card import model_card
from elecbert.training.publishing.card_edits import Card
from elecbert.training.results import METRICS, RECIPE, Trained

_VERSIONS = "versions.json"
_RECORDS = (METRICS, RECIPE, _VERSIONS, TRAINED_ON, HELD_OUT)
_EARLIER_CARD = "README.earlier.md"
_LIBRARIES = (
    *("elecbert", "torch", "transformers", "tokenizers", "datasets", "accelerate", "evaluate"),
    *("imbalanced-learn", "scikit-learn", "vaderSentiment", "simplemma", "stopwordsiso"),
)


def model_files(folder: Path) -> list[Path]:
    """In a folder of ours, only what training wrote."""
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and not file.name.startswith(".")]
    if provenance := read_provenance(folder):
        own = {CONFIG, WEIGHTS, CARD, *_RECORDS, *provenance["tokenizer_files"]}
        return [file for file in files if file.name in own]
    return files


class OutputFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints.partial"

    def check_free(self, *, overwrite: bool) -> None:
        """Before any work: a model is replaced only when asked, and other people's files never are."""
        if self.path.exists() and not self.path.is_dir():
            raise ElecbertError(f"{self.path} is a file.", Message("Give a folder for {}.", Option("out")))
        if read_provenance(self.path):
            if not overwrite:
                raise ElecbertError(
                    f"{self.path} already holds a trained model.",
                    Message("Give {} to replace it.", Option("overwrite", True)),
                )
        elif not (self.checkpoints / "staged").exists():
            names = (CONFIG, CARD, METRICS, RECIPE, _VERSIONS, WEIGHTS, "tokenizer.json", "vocab.txt")
            if taken := [name for name in names if (self.path / name).exists()]:
                raise ElecbertError(
                    f"{self.path} holds {listing(taken)}, which training would replace.",
                    Message("Give another {}.", Option("out")),
                )

    def finished(self, fingerprint: str) -> Trained | None:
        """The record of this very run, if it is already here."""
        if (read_provenance(self.path) or {}).get("fingerprint") != fingerprint:
            return None
        return Trained.read(self.path)

    def save(self, data: TrainingData, fitted: FittedModel, trained: Trained, provenance: dict[str, Any]) -> None:
        staged = self._staging_folder()
        fitted.save(staged, {"format_version": FORMAT_VERSION} | provenance)
        record_trained_on(staged, data.train.texts, data.validation.texts)
        card = model_card(fitted.recipe, trained, provenance)
        (staged / CARD).write_bytes(bytes(self._with_edits(card)))
        shutil.copymode(staged / CARD, staged / WEIGHTS)  # safetensors leaves it readable by its owner alone
        (staged / RECIPE).write_text(
            yaml.safe_dump(fitted.recipe.model_dump(mode="json"), sort_keys=False), encoding="utf-8"
        )
        write_json(
            staged / _VERSIONS, {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}
        )
        write_json(staged / METRICS, {key: value for key, value in asdict(trained).items() if key != "model"})
        self._move_in(staged)

    def copy_from(self, source: Path, *, overwrite: bool) -> None:
        self.check_free(overwrite=overwrite)
        with exclusive(self.checkpoints, self.path):
            staged = self._staging_folder()
            for file in model_files(source):
                shutil.copyfile(file, staged / file.name)
            if (staged / CARD).exists():
                (staged / CARD).write_bytes(bytes(self._with_edits(Card.parse((staged / CARD).read_bytes()))))
            self._move_in(staged)
        self.clear_checkpoints()

    def _staging_folder(self) -> Path:
        staged = self.checkpoints / "staged"
        staged.mkdir(exist_ok=True)
        for leftover in staged.iterdir():
            leftover.unlink()
        return staged

    def _move_in(self, staged: Path) -> None:
        # Nothing loads a folder without its config, so that leaves first and arrives last.
        old_tokenizer = (read_provenance(self.path) or {}).get("tokenizer_files", [])
        for name in (CONFIG, *_RECORDS, *old_tokenizer):
            (self.path / Path(name).name).unlink(missing_ok=True)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == CONFIG):
            move_into_place(file, self.path / file.name)

    def _with_edits(self, card: Card) -> Card:
        path = self.path / CARD
        if not path.exists():
            return card
        earlier = Card.parse(path.read_bytes())
        if not earlier.own_lines:  # its edits are told by their wording, which can miss one
            shutil.copyfile(path, self.path / _EARLIER_CARD)
        if earlier.is_edited:
            note(f"Your edits to {path} are kept. Check that they hold for the new model.")
        return card.with_edits_of(earlier)

    def clear_checkpoints(self) -> None:
        shutil.rmtree(self.checkpoints, ignore_errors=True)
