"""Fine-tuning speed beside the stock Trainer: python benchmarks/finetune_speed.py DATA_FOLDER

Every contender trains the same model on the same rows, in batches of 32 with fused AdamW and no rebalancing.
Each has its own process, and they take turns step by step, so that a machine whose speed drifts slows them alike.
The default of 50 steps is one whole cycle of the length-grouped sampler, from its longest batch to its shortest.
"""

import argparse
import multiprocessing
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import datasets
import transformers
from machine import describe_machine

from elecbert.config import Precision
from elecbert.console import columns
from elecbert.models.encoder import Encoder
from elecbert.posts.table import Posts
from elecbert.recipe import Recipe
from elecbert.training.data import read_training_data
from elecbert.training.head import load_student
from elecbert.training.rows import TrainingData
from elecbert.training.trainer import FineTuner


class Contender(NamedTuple):
    name: str
    precision: Precision
    turn_every: int = 1  # those whose steps all cost about the same need fewer


CONTENDERS = (
    Contender("stock, padded to 64", "fp32", turn_every=5),
    Contender("stock, dynamic padding", "fp32", turn_every=3),
    Contender("stock, length-grouped", "fp32"),
    Contender("elecbert", "fp32"),
    Contender("stock, length-grouped", "bf16"),
    Contender("elecbert", "bf16"),
)


class TakeTurns(transformers.TrainerCallback):
    """Reports the time of each step, data loading included, then waits. The first is a warm-up."""

    def __init__(self, line: Connection) -> None:
        self.line, self.started = line, time.perf_counter()

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.line.send(time.perf_counter() - self.started)
        self.line.recv()
        self.started = time.perf_counter()


def stock_trainer(name: str, encoder: Encoder, data: TrainingData, recipe: Recipe, folder: str) -> Any:
    padding = "max_length" if "padded" in name else False
    tokens = encoder.tokenizer(data.train.texts.to_pylist(), truncation=True, max_length=64, padding=padding)
    arguments = transformers.TrainingArguments(
        folder,
        per_device_train_batch_size=recipe.batch_size,
        learning_rate=recipe.learning_rate,
        train_sampling_strategy="group_by_length" if "grouped" in name else "random",
        optim="adamw_torch_fused",
        bf16=recipe.precision == "bf16",
        use_cpu=not transformers.utils.is_torch_cuda_available(),
        save_strategy="no",
        disable_tqdm=True,
        report_to="none",
    )
    rows = datasets.Dataset.from_dict({**tokens, "labels": data.train.labels})
    return transformers.Trainer(encoder.model, arguments, train_dataset=rows, processing_class=encoder.tokenizer)


def compete(contender: Contender, file: Path, model: str, folder: str, line: Connection) -> None:
    recipe = Recipe(model=model, rebalance="none", targets=False, precision=contender.precision)
    data = read_training_data(Posts(file, {}, judgements=["label"]), recipe)
    encoder = load_student(recipe, data.classes, reads_target=False)
    if contender.name == "elecbert":
        trainer = FineTuner(encoder, data, recipe, Path(folder))
    else:
        trainer = stock_trainer(contender.name, encoder, data, recipe, folder)
    trainer.callback_handler.callbacks[1:] = [TakeTurns(line)]
    trainer.train()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--file", default="labelled/us2012-sentiment-train.csv.gz")
    parser.add_argument("--model", default=Recipe().model)
    parser.add_argument("--steps", type=int, default=50)
    options = parser.parse_args()

    context = multiprocessing.get_context("spawn")
    seconds: dict[Contender, list[float]] = {contender: [] for contender in CONTENDERS}
    with tempfile.TemporaryDirectory() as folder:
        lines = {}
        for contender in CONTENDERS:
            lines[contender], theirs = context.Pipe()
            job = (contender, options.data / options.file, options.model, folder, theirs)
            context.Process(target=compete, args=job, daemon=True).start()
            theirs.close()
            lines[contender].recv()
        for step in range(options.steps):
            for contender, line in lines.items():
                if step % contender.turn_every == 0:
                    line.send(None)
                    seconds[contender].append(line.recv())
        for process in context.active_children():
            process.terminate()

    speed = {contender: Recipe().batch_size * len(times) / sum(times) for contender, times in seconds.items()}
    rows = [["", "precision", "posts a second", "elecbert's lead"]]
    for contender, rate in speed.items():
        lead = speed[Contender("elecbert", contender.precision)] / rate
        rows.append([contender.name, contender.precision, f"{rate:.1f}", f"{lead:.2f}x"])
    print(f"{options.model} on {options.file}; {describe_machine()}\n{columns(rows)}")


if __name__ == "__main__":
    main()
