import json
from pathlib import Path

import pyarrow as pa
import tiny

import elecbert
from elecbert.training.publishing.privacy import public_ids, public_source


def test_a_networks_vocabulary_has_no_handle_that_lost_its_at_sign():
    starts = ["RT grannyzed1: ", "thanks grannyzed1 ", "RT @great: "]
    posts = [row | {"text": starts[n % 3] + row["text"]} for n, row in enumerate(tiny.posts(90))]
    elecbert.train(posts, "model", config="cnn", task="sentiment", prepare="lower", max_steps=1)
    words = json.loads(Path("model/tokenizer.json").read_text())["model"]["vocab"]
    assert {"thanks", "great"} <= words.keys()
    assert not any("granny" in word for word in words)


def test_a_link_as_an_id_and_a_remark_in_a_source_name_nobody():
    assert public_ids(pa.chunked_array([["https://x.com/ann/status/12?s=1", "7"]])).to_pylist() == ["12", "7"]
    assert public_source("llm:checked by Corvin") == "llm"
