"""A distilled student beside the fastest other way to run its teacher, BERT-base."""

from collections.abc import Iterator
from pathlib import Path

import elecbert
from timing.int8_peers import onnx_int8
from timing.posts import FILES, TEST, Table, read
from timing.prediction import comparison, distinct_posts, ours
from timing.time_to_quality import stock_bert


def measure(data: Path, work: Path) -> Iterator[Table]:
    teacher, student = stock_bert(data, work), work / "student"
    posts = read(data / FILES["short"]).drop(columns="label")
    elecbert.train(posts, student, config="distil", labeler=teacher, reuse=True, overwrite=True, cache=work / "answers")
    contenders = {
        "teacher, ONNX Runtime int8": onnx_int8(teacher),
        "teacher, elecbert bf16": ours(teacher, precision="bf16"),
        "student, fp32": ours(student, precision="fp32"),
        "student, bf16": ours(student, precision="bf16"),
    }
    yield comparison(contenders, read(data / TEST), "short")
    yield comparison(contenders, distinct_posts(data / FILES["long"], 1536), "long")
