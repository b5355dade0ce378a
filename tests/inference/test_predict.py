import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
import torch
import transformers
from helpers import ELECBERT, ELECTION, kill_when, read, write, write_csv

import elecbert
from elecbert import ElecbertError
from elecbert.models.transformer.encoder import Encoder
from elecbert.models.transformer.pretrained import _why_not_loaded

STORED = Path(__file__).parents[1] / "models"

TEXTS = [row["text"] for row in tiny.posts(40, seed=5)]


@pytest.fixture
def tokenized(monkeypatch):
    """The texts that reach the model."""
    texts, tokenize = [], Encoder.tokenize
    monkeypatch.setattr(
        Encoder, "tokenize", lambda self, batch, *more: texts.extend(batch) or tokenize(self, batch, *more)
    )
    return texts


def test_rows_keep_their_order_and_each_distinct_text_is_read_once(trained, tokenized):
    rows = [{"text": text, "mine": n} for n, text in enumerate([*TEXTS, "", *TEXTS[::-1]])]
    result = elecbert.predict(rows, trained.model)
    assert sorted(tokenized) == sorted(TEXTS)
    assert result.table["mine"].to_pylist() == list(range(81))
    labels = [row["label"] for row in tiny.posts(40, seed=5)]
    assert result.table["prediction"].to_pylist() == [*labels, None, *labels[::-1]]
    assert result.left_out == {"empty": 1}


@pytest.mark.parametrize(
    ("labels", "class_map", "columns"),
    [
        (["POS", "NEU", "NEG"], None, ["p_positive", "p_neutral", "p_negative"]),
        (["FAVOR", "Neutral", "AGAINST"], None, ["p_favor", "p_none", "p_against"]),
        (["Very Negative", "Negative", "Positive"], None, ["p_negative", "p_negative", "p_positive"]),
        (["LABEL_0", "LABEL_1"], "LABEL_0=positive,label_1=neg", ["p_positive", "p_negative"]),
    ],
)
def test_another_models_label_names_are_mapped(labels, class_map, columns):
    folder = tiny.save(Path("theirs"), "roberta", labels)
    (row,) = elecbert.predict(["smith rally"], folder, class_map=class_map).table.to_pylist()
    theirs = transformers.pipeline("text-classification", str(folder), top_k=None)(["smith rally"])[0]
    for column in columns:
        assert row[column] == pytest.approx(
            sum(s["score"] for s in theirs if columns[labels.index(s["label"])] == column), abs=1e-5
        )


@pytest.mark.parametrize("labels", [["LABEL_0", "LABEL_1"], ["0", "1"], ["joy", "anger"]])
def test_labels_that_say_nothing_are_not_guessed(labels):
    with pytest.raises(ElecbertError, match=f"{labels[0]}.*class_map="):
        elecbert.predict(["hi"], tiny.save(Path("theirs"), "bert", labels))


def edit_config(trained, **changes):
    shutil.copytree(trained.model, "model")
    write("model/config.json", json.dumps(json.loads(Path("model/config.json").read_text()) | changes))
    return "model"


def test_a_model_folders_code_is_never_run(trained):
    folder = edit_config(trained, model_type="theirs", auto_map={"AutoConfig": "theirs.Config"})
    write("model/theirs.py", f"open({str(Path('ran').resolve())!r}, 'w')")
    with pytest.raises(ElecbertError, match="never runs code"):
        elecbert.predict(["hi"], folder)
    assert not Path("ran").exists()


def test_a_pickle_in_place_of_weights_is_not_run(trained):
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("ran").resolve(),)

    folder = edit_config(trained)
    Path("model/model.safetensors").unlink()
    torch.save({"weight": Payload()}, "model/pytorch_model.bin")
    with pytest.raises(ElecbertError, match="Cannot load"):
        elecbert.predict(["hi"], folder)
    assert not Path("ran").exists()


def test_a_config_cannot_ask_for_a_kernel_from_the_hub(trained, hub):
    folder = edit_config(trained, attn_implementation="ada/kernel", _attn_implementation="ada/kernel")
    assert elecbert.predict(["the great plan and the road"], folder).classes == {"positive": 1}
    assert not hub.requests


def test_a_hub_model_that_cannot_be_loaded_is_not_called_missing():
    message = _why_not_loaded("ada/old", ValueError("Should have a `model_type` key"))
    assert "model_type" in message


def test_models_that_cannot_answer(trained, encoder, hub):
    newer = edit_config(trained, elecbert={"format_version": 3})
    shutil.copytree(trained.model, "wordless", ignore=shutil.ignore_patterns("tokenizer*"))
    cases = {
        encoder: "no trained classifier",
        newer: "format 3",
        "wordless": "tokenizer",
        "ada/none": "nor a model on the Hub",
        "./none": "no model folder",
    }
    for model, message in cases.items():
        with pytest.raises(ElecbertError, match=message):
            elecbert.predict(["hi"], model)


def test_running_out_of_gpu_memory_is_one_message(trained, monkeypatch):
    def exhausted(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr(Encoder, "forward", exhausted)
    with pytest.raises(ElecbertError, match="`batch_size`"):
        elecbert.predict(["hi"], trained.model)


def test_after_kill_9_the_same_command_goes_on_and_ends_with_the_same_file(trained, tokenized):
    write_csv("posts.csv", tiny.posts(12_000))
    command = [*ELECBERT, "predict", "posts.csv", "--model", trained.model, "--out", "out.csv"]
    kill_when(command, lambda: any(Path().glob(".out*/*/*.npy")))
    assert not Path("out.csv").exists()
    elecbert.predict("posts.csv", trained.model, "out.csv")
    assert 0 < len(tokenized) < 10_000
    elecbert.predict("posts.csv", trained.model, "straight.csv")
    assert read("out.csv") == read("straight.csv")


def test_a_folder_in_format_1_still_opens():
    posts = ["the great plan and the road", "jones awful on the tax plan", "smith visits the farm on the road"]
    table = elecbert.predict(posts, STORED / "format-1").table
    assert table["prediction"].to_pylist() == ["positive", "negative", "neutral"]


def test_a_folder_in_format_2_still_opens():
    table = elecbert.predict(["smith great jones awful"], STORED / "format-2", election=ELECTION).table
    assert table["prediction"].to_pylist() == ["favor", "against"]


def test_no_network_is_one_message():
    # The Hub's client would wait 23 seconds between its tries.
    impatient = [sys.executable, "-c", "import time, elecbert.cli; time.sleep = float; elecbert.cli.main()"]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        done = subprocess.run(
            [*impatient, "predict", write("posts.txt", "hi"), "--model", "ada/votes", "--out", "out.csv"],
            env=os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"},
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot be reached" in done.stderr
