"""Each stage's time and peak memory, at a tenth of the paper's 5.3 million posts and at all of them.

Real posts are repeated and made distinct. Their ids, authors, times and states are synthetic.
"""

import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import us

import elecbert
from elecbert.data.options import BATCH_ROWS
from elecbert.data.writing.writer import Writer
from timing.posts import FILES, MOSTLY_RETWEETS, Table, made_distinct, read

SIZES = (530_000, 5_300_000)

# Training's stages share a process. Each line of output names the one that has just ended.
_TRAINING = """
from pathlib import Path
from elecbert.election.posts import Posts
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.data.single_label import read_training_data
recipe = load_recipe("paper")
data = read_training_data(Posts("labelled.parquet", {}, class_columns=["label"]), recipe)
print("read and split", flush=True)
from transformers import TrainerCallback
from elecbert.training.neural import initialization, trainer
def rebalance(*arguments, itself=trainer.rebalance):
    examples = itself(*arguments)
    print("SMOTE", flush=True)
    return examples
trainer.rebalance = rebalance
encoder = initialization.load_pretrained(recipe, data.classes, reads_target=False)
tuner = trainer.FineTuner(encoder, data, recipe, Path("run"))
print("tokenise", flush=True)
class Stop(TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        if state.global_step == 10:
            print("the first 10 steps of BERT-base", flush=True)
            raise SystemExit
tuner.add_callback(Stop)
tuner.train()
"""


def _write_posts(path: Path, texts: list[str], rows: int) -> None:
    random = np.random.default_rng(0)
    with Writer(path) as writer:
        for start in range(0, rows, BATCH_ROWS):
            numbers = range(start, min(start + BATCH_ROWS, rows))
            seconds = np.datetime64("2020-09-01T00:00:00") + random.integers(60 * 86400, size=len(numbers)).astype(
                "m8[s]"
            )
            authors = (rows // 3 * random.random(len(numbers)) ** 2).astype(int)
            columns = {
                "id": [str(1_300_000_000_000_000_001 + number) for number in numbers],
                "created_at": np.datetime_as_string(seconds, timezone="UTC").tolist(),
                "author": [f"user{author}" for author in authors],
                "region": pa.array([state.name for state in us.STATES]).take(authors % 50),
                "text": made_distinct(texts, numbers),
            }
            writer.write(pa.table(columns))


def _stages(arguments: list[str], folder: Path) -> Iterator[tuple[str, float, float]]:
    """For each line that the program prints: the line, the seconds since the last, and the peak GB with its workers."""
    program = psutil.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.PIPE, text=True)
    sizes = [0]

    def watch() -> None:
        while program.poll() is None:
            with suppress(psutil.Error):
                sizes.append(sum(one.memory_info().rss for one in (program, *program.children(recursive=True))))
            time.sleep(0.1)

    threading.Thread(target=watch, daemon=True).start()
    started = time.perf_counter()
    for line in program.stdout:
        yield line.strip(), time.perf_counter() - started, max(sizes) / 1e9
        started, sizes[:] = time.perf_counter(), [0]
    if program.wait():
        sys.exit(f"{arguments} failed")


def _pipe(folder: Path, model: Path) -> Iterator[tuple[str, float, float]]:
    def command(*arguments: str) -> tuple[str, float, float]:
        [(_, seconds, peak)] = _stages(["-m", "elecbert", *arguments, "--json"], folder)
        return arguments[0], seconds, peak

    election = ("--election", "us2020")
    yield command("label", "posts.csv", "--out", "labelled.parquet")
    yield from _stages(["-c", _TRAINING], folder)
    yield command("predict", "posts.csv", "--model", str(model), "--out", "predictions.parquet", *election)
    yield command("voteshare", "predictions.parquet", *election)
    yield command("report", "predictions.parquet", *election)


def measure(data: Path, work: Path) -> Iterator[Table]:
    real = {text for file in (*FILES.values(), MOSTLY_RETWEETS) for text in read(data / file)["text"]}
    texts = np.random.default_rng(0).permutation(np.array(sorted(real), dtype=object)).tolist()
    elecbert.train(texts, work / "linear", config="linear", reuse=True)
    for rows in SIZES:
        with tempfile.TemporaryDirectory(dir=work) as folder:
            _write_posts(Path(folder, "posts.csv"), texts, rows)
            stages = [
                [name, f"{seconds:.1f}", f"{peak:.2f}"] for name, seconds, peak in _pipe(Path(folder), work / "linear")
            ]
            yield [[f"{rows:,} rows", "seconds", "peak GB"], *stages]
