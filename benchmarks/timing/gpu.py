"""On a GPU: the fast paths checked against the stock forward pass, and then timed."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np
import torch
import transformers

from elecbert.models.transformer.hardware import best_device
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.recipes.sections import TransformerRecipe
from timing.finetuning import CYCLE, Contender, posts_a_second
from timing.peers import pipeline
from timing.posts import FILES, Table, read
from timing.prediction import comparison, distinct_posts, ours, trained_bert

_PAPERS_POSTS, _PAPERS_EPOCHS = 4_250_000, 6


def check(data: Path, work: Path) -> Table:
    """Without dropout every path should have the same losses. Each epoch ends on a short batch, and one is resumed."""
    small, model, posts = str(load_recipe("demo").base_model), work / "no-dropout", work / "check.csv"
    no_dropout = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    transformers.AutoModel.from_pretrained(small, **no_dropout).save_pretrained(model)
    transformers.AutoTokenizer.from_pretrained(small).save_pretrained(model)
    read(data / FILES["short"]).sample(1001, random_state=0).to_csv(posts, index=False)
    rows = [["", "precision", "largest gap in any loss"]]
    for precision, allowed in (("fp32", 1e-3), ("bf16", 3e-2)):
        options = [f"--data={posts}", f"--model={model}", f"--out={work / 'check'}", f"--precision={precision}"]
        plain = _losses([*options, "--no-unpadded"])
        for flag in ("--unpadded", "--compile"):
            gap = np.abs(_losses([*options, flag], killed_in=work / "check") - plain).max()
            if not gap < allowed:
                sys.exit(f"With {flag}, in {precision}, a loss is {gap} from the stock pass's.")
            rows.append([flag, precision, f"{gap:.1e}"])
    return rows


def _losses(options: list[str], killed_in: Path | None = None) -> np.ndarray:
    command = [sys.executable, "-m", "elecbert", "train", "--epochs=3", "--overwrite", "--json", *options]
    if killed_in:
        with subprocess.Popen(command) as first:
            while first.poll() is None and not any(killed_in.glob("checkpoints.partial/*/sizes.json")):
                time.sleep(0.01)
            first.kill()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode or (killed_in and "Resuming from step" not in done.stderr):
        sys.exit(f"Training failed, or did not resume:\n{done.stderr}")
    return np.array([[epoch["train_loss"], epoch["validation_loss"]] for epoch in json.loads(done.stdout)["epochs"]])


def training(data: Path) -> Table:
    def recipe(config: str = "paper", **changes: object) -> TransformerRecipe:
        return cast(TransformerRecipe, load_recipe(config, precision="bf16", **changes))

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
        speeds = posts_a_second(contenders, data / file, turns=10, steps=4 * CYCLE)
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
    model = trained_bert(data, work)
    contenders = {
        "pipeline, batch 32": pipeline(model),
        "sorted, in bf16": pipeline(model, sorts=True, dtype=torch.bfloat16),
        "elecbert": ours(model),
        "elecbert --precision bf16": ours(model, precision="bf16"),
        "the same, --unpadded": ours(model, precision="bf16", unpadded=True),
    }
    for kind, file in FILES.items():
        yield comparison(contenders, distinct_posts(data / file, 9000), kind)
