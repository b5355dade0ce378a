"""On a GPU: the fast paths checked against the stock forward pass, and then timed."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import transformers

from elecbert.models.hardware import best_device
from elecbert.recipe import Recipe
from timing.finetuning import CYCLE, Contender, posts_a_second
from timing.peers import pipeline
from timing.posts import FILES, Table, read
from timing.prediction import against_the_first, ours
from timing.time_to_quality import stock_bert

_PAPERS_POSTS, _PAPERS_EPOCHS = 4_250_000, 6
_PATHS = {"stock pass": "--no-unpadded", "unpadded": "--unpadded", "compiled": "--compile"}


def check(data: Path, work: Path) -> Table:
    """Without dropout every path should have the same losses. Each epoch ends on a short batch, and one is resumed."""
    small, model, posts = Recipe.load("demo").model, work / "no-dropout", work / "check.csv"
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    transformers.AutoModel.from_pretrained(small, **no_dropout).save_pretrained(model)
    transformers.AutoTokenizer.from_pretrained(small).save_pretrained(model)
    read(data / FILES["short"]).sample(1001, random_state=0).to_csv(posts, index=False)
    losses = {}
    for name, flag in _PATHS.items():
        out = work / f"check{flag}"
        options = ["--data", posts, "--out", out, "--model", model, "--epochs", 3, "--precision", "fp32", flag]
        command = [sys.executable, "-m", "elecbert", "train", "--overwrite", "--json", *map(str, options)]
        if losses:
            with subprocess.Popen(command) as first:
                while first.poll() is None and not any(out.glob("checkpoints.partial/*/sizes.json")):
                    time.sleep(0.01)
                first.kill()
        epochs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["epochs"]
        losses[name] = np.array([[epoch["train_loss"], epoch["validation_loss"]] for epoch in epochs])
    gaps = {name: np.abs(some - losses["stock pass"]).max() for name, some in list(losses.items())[1:]}
    if max(gaps.values()) > 1e-3:
        sys.exit(f"A fast path's losses differ from the stock pass's: {gaps}")
    return [["", "largest gap in any loss"], *([name, f"{gap:.1e}"] for name, gap in gaps.items())]


def training(data: Path, *, turns: int = 10, steps: int = 4 * CYCLE, **settings: object) -> Table:
    def recipe(config: str = "paper", **changes: object) -> Recipe:
        return Recipe.load(config, precision="bf16", **changes | settings)

    plain = recipe(rebalance="none")
    contenders = {
        "stock, length-grouped": Contender(plain, {}),
        "stock, torch_compile": Contender(plain, {"grouped": False, "torch_compile_mode": "reduce-overhead"}),
        "elecbert": Contender(plain),
        "elecbert --unpadded": Contender(recipe(rebalance="none", unpadded=True)),
        "elecbert --compile": Contender(recipe(rebalance="none", compile=True)),
        "elecbert --compile, with SMOTE": Contender(recipe(compile=True)),
        "elecbert --config large-batch": Contender(recipe("large-batch")),
    }
    rows = [["", "posts", "posts a second", "against stock", "against torch_compile", "the paper's job, projected"]]
    for kind, file in FILES.items():
        speeds = posts_a_second(contenders, data / file, turns=turns, steps=steps)
        for name, speed in speeds.items():
            ratios = (f"{speed / peer:.2f}x" for peer in list(speeds.values())[:2])
            rows.append(
                [name, kind, f"{speed:,.0f}", *ratios, f"{_PAPERS_POSTS * _PAPERS_EPOCHS / speed / 60:,.0f} min"]
            )
    return rows


def measure(data: Path, work: Path) -> Iterator[Table]:
    if best_device().type != "cuda":
        yield [["not measured: this machine has no GPU"]]
        return
    yield check(data, work)
    yield training(data)
    model = stock_bert(data, work)
    contenders = {
        "pipeline, batch 32": pipeline(model),
        "elecbert": ours(model),
        "elecbert --precision bf16": ours(model, precision="bf16"),
        "the same, --unpadded": ours(model, precision="bf16", unpadded=True),
    }
    yield against_the_first(contenders, data, 9000)
