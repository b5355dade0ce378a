"""Training steps beside the stock Trainer's: the same model on the same rows, with fused AdamW.

Each contender has its own process, and they take turns, so that a machine whose speed drifts slows them alike.
"""

import multiprocessing
import tempfile
import time
from collections.abc import Iterator, Mapping
from itertools import product
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from elecbert.common.process_settings import own_process
from elecbert.election.posts import Posts
from elecbert.models.transformer.hardware import best_device
from elecbert.models.transformer.runtime import neural_runtime
from elecbert.training.data.single_label import read_training_data
from elecbert.training.neural.initialization import load_pretrained
from elecbert.training.neural.trainer import FineTuner
from elecbert.training.recipes.sections import TransformerRecipe
from timing.peers import stock_trainer
from timing.posts import FILES, Table

CYCLE = 50  # steps in which the length-grouped sampler goes from its longest batch to its shortest


class Contender(NamedTuple):
    recipe: TransformerRecipe
    # Keywords of `stock_trainer`, or None for elecbert's own.
    stock: dict[str, Any] | None = None


class _TakeTurns(transformers.TrainerCallback):
    """Reports the time of each turn, data loading included, then waits."""

    def __init__(self, line: Connection, steps: int) -> None:
        self._line, self._steps, self._started = line, steps, time.perf_counter()

    def on_step_end(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        if state.global_step % self._steps == 0:
            if best_device().type != "cpu":
                torch.accelerator.synchronize()
            self._line.send(time.perf_counter() - self._started)
            self._line.recv()
            self._started = time.perf_counter()


def _compete(contender: Contender, file: Path, steps: int, folder: Path, line: Connection) -> None:
    if contender.stock is None:
        own_process()
        neural_runtime.__enter__()  # for the life of this process
    recipe = contender.recipe.model_copy(update={"epochs": 1000})
    data = read_training_data(Posts(file, {}, class_columns=["label"]), recipe)
    encoder = load_pretrained(recipe, data.classes, reads_target=False)
    if contender.stock is None:
        trainer = FineTuner(encoder, data, recipe, folder)
        trainer.args.eval_strategy = trainer.args.save_strategy = "no"
    else:
        trainer = stock_trainer(encoder, data, recipe, folder, **contender.stock)
    line.send(len(data.train.labels) / len(trainer.train_dataset))
    trainer.callback_handler.callbacks[1:] = [_TakeTurns(line, steps)]
    trainer.train()


def posts_a_second(
    contenders: Mapping[str, Contender], file: Path, *, turns: int, steps: int, warm_up: int = 1
) -> dict[str, float]:
    """Over so many `turns` of so many `steps`, after `warm_up` more. What rebalancing adds is not counted."""
    context = multiprocessing.get_context("spawn")
    lines, posts, seconds = {}, {}, dict.fromkeys(contenders, 0.0)
    with tempfile.TemporaryDirectory() as folder:
        try:
            for name, contender in contenders.items():
                lines[name], theirs = context.Pipe()
                context.Process(target=_compete, args=(contender, file, steps, Path(folder), theirs)).start()
                theirs.close()
            for name, contender in contenders.items():
                posts[name] = lines[name].recv() * turns * steps * contender.recipe.batch_size
                lines[name].recv()
            for turn, name in product(range(1, warm_up + turns), contenders):
                lines[name].send(None)
                seconds[name] += lines[name].recv() * (turn >= warm_up)
        finally:
            for process in context.active_children():
                process.terminate()
    return {name: posts[name] / seconds[name] for name in contenders}


def measure(data: Path, work: Path) -> Iterator[Table]:
    for kind, file in FILES.items():
        rows = [["posts a second", "stock, length-grouped", "elecbert", "ratio"]]
        for precision in ("fp32", "bf16"):
            recipe = TransformerRecipe(rebalance="none", targets=False, precision=precision)
            contenders = {"stock": Contender(recipe, {}), "ours": Contender(recipe)}
            stock, ours = posts_a_second(contenders, data / file, turns=CYCLE, steps=1).values()
            rows.append([f"{kind}, {precision}", f"{stock:.1f}", f"{ours:.1f}", f"{ours / stock:.2f}x"])
        yield rows
