"""On a GPU: training steps beside the stock Trainer's, and prediction beside the pipeline and a loop of one's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import pandas as pd
import torch

from elecbert.models.transformer.hardware import best_device
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.recipes.sections import TransformerRecipe
from timing.finetuning import CYCLE, Contender, posts_a_second
from timing.peers import batched_loop, pipeline
from timing.posts import FILES, Table, made_distinct, read
from timing.prediction import comparison, ours, trained_bert

_PAPERS_POSTS, _PAPERS_EPOCHS = 4_250_000, 6
_COMPILED = {"grouped": False, "torch_compile_mode": "reduce-overhead"}


def _recipe(config: str = "paper", **changes: object) -> TransformerRecipe:
    return cast(TransformerRecipe, load_recipe(config, precision="bf16", unpadded=True, **changes))


def training(file: Path, kind: str) -> Table:
    plain, large = _recipe(rebalance="none"), _recipe("large-batch", rebalance="none")
    contenders = {
        "stock, length-grouped": Contender(plain, {}),
        "stock, torch_compile": Contender(plain, _COMPILED),
        "elecbert": Contender(plain),
        "elecbert --compile": Contender(_recipe(rebalance="none", compile=True)),
        "elecbert, with SMOTE": Contender(_recipe()),
        "elecbert --compile, with SMOTE": Contender(_recipe(compile=True)),
        "batches of 256: stock, length-grouped": Contender(large, {}),
        "batches of 256: stock, torch_compile": Contender(large, _COMPILED),
        "elecbert --config large-batch": Contender(large),
    }
    speeds = posts_a_second(contenders, file, turns=4, steps=CYCLE, warm_up=2)
    rows = [[kind, "posts a second", "against the best stock", "the steps of the paper's job, projected"]]
    for name, (recipe, _) in contenders.items():
        peers = [peer for peer, one in contenders.items() if one.stock is not None]
        best = max(speeds[peer] for peer in peers if contenders[peer].recipe.batch_size == recipe.batch_size)
        minutes = _PAPERS_POSTS * (1 - recipe.validation_share) * _PAPERS_EPOCHS / speeds[name] / 60
        rows.append([name, f"{speeds[name]:,.0f}", f"{speeds[name] / best:.2f}x", f"{minutes:,.0f} min"])
    return rows


def prediction(model: Path, file: Path, kind: str) -> Table:
    contenders = {
        "a loop over sorted batches, bf16": batched_loop(model, torch.bfloat16),
        "pipeline, sorted, bf16": pipeline(model, sorts=True, dtype=torch.bfloat16, batch_size=256),
        "elecbert": ours(model, unpadded=True),
    }
    texts = made_distinct(list(read(file)["text"]), range(32_768))
    return comparison(contenders, pd.DataFrame({"text": texts}), kind)


def measure(data: Path, work: Path) -> Iterator[Table]:
    if best_device().type != "cuda":
        yield [["not measured: this machine has no GPU"]]
        return
    for kind, file in FILES.items():
        yield training(data / file, kind)
        yield prediction(trained_bert(data, work), data / file, kind)
