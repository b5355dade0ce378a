"""The `fast` recipe beside the stock Trainer with BERT-base, which is charged only up to its best epoch.

Both read the target, hold out a tenth, use the fastest precision of the machine, and answer the likeliest class.
"""

import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.metrics import f1_score
from transformers import set_seed

import elecbert
from elecbert.election.posts import Posts
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.hardware import best_device, resolve_precision
from elecbert.training.data.single_label import read_training_data
from elecbert.training.neural.initialization import load_pretrained
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.recipes.sections import TransformerRecipe
from timing.peers import stock_trainer
from timing.posts import FILES, TEST, Table

_EPOCHS = 3


def train_stock_bert(data: Path, out: Path) -> tuple[int, float]:
    """Its best epoch, and the seconds until that had been validated."""
    started = time.perf_counter()
    ends: list[tuple[float, float]] = []
    precision: Any = resolve_precision("auto", best_device(), favour_speed=True)
    recipe = TransformerRecipe(epochs=_EPOCHS, validation_share=0.1, precision=precision)
    rows = read_training_data(Posts(data / FILES["short"], {}, class_columns=["label"]), recipe)
    set_seed(recipe.seed)
    encoder = load_pretrained(recipe, rows.classes, reads_target=True)

    def scores(answers: Any) -> dict[str, float]:
        f1 = f1_score(answers.label_ids, answers.predictions.argmax(axis=1), average="macro")
        print(f"Stock BERT's macro-F1 on its validation rows: {f1:.3f}", file=sys.stderr)
        ends.append((f1, time.perf_counter() - started))
        return {"f1": f1}

    keep_best: Any = {"load_best_model_at_end": True, "metric_for_best_model": "f1", "save_only_model": True}
    trainer = stock_trainer(
        encoder, rows, recipe, out / "checkpoints", eval_strategy="epoch", save_strategy="epoch", **keep_best
    )
    trainer.compute_metrics = scores
    trainer.train()
    shutil.rmtree(out)
    encoder.model.config.elecbert = {"question": encoder.question}
    trainer.save_model(out)
    return ends.index(max(ends)) + 1, max(ends)[1]


def stock_bert(data: Path, work: Path) -> Path:
    if not (work / "stock-bert" / "config.json").exists():
        train_stock_bert(data, work / "stock-bert")
    return work / "stock-bert"


def measure(data: Path, work: Path) -> Iterator[Table]:
    for recipe in (load_recipe(), load_recipe("fast")):  # so that no download is timed
        Encoder.load(str(recipe.base_model), needs_head=False)
    # The stock Trainer goes first, because ours changes how the process allocates memory.
    epoch, theirs = train_stock_bert(data, work / "stock-bert")
    started = time.perf_counter()
    elecbert.train(data / FILES["short"], work / "fast", config="fast", overwrite=True)
    ours = time.perf_counter() - started
    rows = [["", "seconds", "ratio", "macro-F1 against people's labels"]]
    for name, model, seconds in ((f"stock, to epoch {epoch}", "stock-bert", theirs), ("fast", "fast", ours)):
        score = elecbert.evaluate(data / TEST, work / model, decision="accuracy").macro_f1
        rows.append([name, f"{seconds:.0f}", f"{theirs / seconds:.2f}x", f"{score:.3f}"])
    yield rows
