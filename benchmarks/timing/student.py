"""A distilled student beside the fastest other way to run its teacher, BERT-base."""

from collections.abc import Iterator
from pathlib import Path

from sklearn.metrics import f1_score

import elecbert
from timing.peers import onnx_int8
from timing.posts import FILES, TEST, Table, read
from timing.prediction import against_the_first, ours, race
from timing.time_to_quality import stock_bert


def measure(data: Path, work: Path) -> Iterator[Table]:
    teacher, student = stock_bert(data, work), work / "student"
    posts = read(data / FILES["short"]).drop(columns="label")
    elecbert.train(posts, student, config="distil", labeler=teacher, reuse=True, overwrite=True, cache=work / "answers")
    contenders = {
        "teacher, ONNX Runtime int8": onnx_int8(teacher),
        "teacher, elecbert bf16": ours(teacher, precision="bf16"),
        "student": ours(student),
        "student, bf16": ours(student, precision="bf16"),
    }
    yield against_the_first(contenders, data, 1536)

    test = read(data / TEST)
    scores = {
        name: f1_score(test["label"], lap.labels, average="macro") for name, lap in race(contenders, test).items()
    }
    yield [["", "macro-F1 against people's labels"], *([name, f"{score:.3f}"] for name, score in scores.items())]
