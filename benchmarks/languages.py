"""How many posts a trained model leaves out for their language: python benchmarks/languages.py DATA

The languages are recorded from half of a sample of each file, as training would, and the other half is checked.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

import elecbert
from elecbert.common.console import columns
from elecbert.text.other_languages import are_in_other_languages, languages_of

FILES = (
    *("corpora/us2020-tweets", "corpora/us2016-tweets", "corpora/us2024-tweets", "corpora/ira2017-trolls"),
    *("labelled/us2012-sentiment-train", "labelled/semeval2017-sentiment-test", "labelled/pstance-train"),
    *("corpora/ph2022-tweets", "labelled/ph2022-sentiment", "corpora/id2024-youtube", "labelled/id2019-sentiment"),
    *("labelled/de2021-sentiment", "labelled/it2016-stance"),
)
SAMPLE = 8000


def measure(path: Path) -> list[str]:
    texts = pa.array(elecbert.read_posts(path).to_frame()["text"], pa.string())
    texts = texts.take(np.random.default_rng(1).permutation(len(texts))[:SAMPLE])
    languages, held_out = languages_of(texts[: len(texts) // 2]), texts[len(texts) // 2 :]
    started = time.process_time()
    own = are_in_other_languages(held_out, languages).mean()
    microseconds = 1e6 * (time.process_time() - started) / len(held_out)
    english = are_in_other_languages(held_out, ["en"]).mean()
    return [path.name.split(".")[0], " ".join(languages), f"{own:.2%}", f"{english:.1%}", f"{microseconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    heading = ["file", "languages", "left out", "by an English model", "µs a post"]
    print(columns([heading, *(measure(next(data.glob(f"{name}.*"))) for name in FILES)]))


if __name__ == "__main__":
    main()
