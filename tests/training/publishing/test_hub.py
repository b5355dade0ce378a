import io
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import tiny
import transformers
from helpers import write, write_csv
from stand_in_hub import NARROW_TOKEN, READ_TOKEN

import elecbert
from elecbert import ElecbertError

MODEL_FILES = {"config.json", "README.md", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}


def test_only_the_model_goes_up_and_privately(trained, encoder, hub):
    shutil.copytree(trained.model, "model")
    for name in ("posts.csv", "posts.json", "vocab.txt"):
        write(f"model/{name}", "a private post")
    elecbert.publish("model", "ada/votes")

    repo = hub.repos["models/ada/votes"]
    assert repo["private"]
    assert set(repo["files"]) == MODEL_FILES
    everything = b"".join(repo["files"].values())
    assert str(encoder.parent).encode() not in everything
    assert not any(row["text"].encode() in everything for row in tiny.posts(600, (3, 1, 2)))
    card = repo["files"]["README.md"].decode()
    assert all(
        part in card for part in ("labels given in the data", "always negative", "## Limits", "rebalance: smote")
    )


def test_the_published_model_loads_in_a_plain_pipeline_and_agrees_with_predict(trained, hub):
    elecbert.publish(shutil.copytree(trained.model, "model"), "ada/agrees", public=True)
    assert not hub.repos["models/ada/agrees"]["private"]
    texts = [
        "I don’t LOVE @smith &amp; https://t.co/x 😡",
        "the road " * 45 + "hate hate",
        *(r["text"] for r in tiny.posts(20)),
    ]
    theirs = transformers.pipeline("text-classification", "ada/agrees")(texts)
    for row, answer in zip(elecbert.predict(texts, "ada/agrees").table.to_pylist(), theirs, strict=True):
        assert row["prediction"] == answer["label"]
        assert row[f"p_{answer['label']}"] == pytest.approx(answer["score"], abs=1e-5)


def test_a_failed_upload_loses_nothing_and_can_be_run_again(encoder, hub):
    hub.failing_commits = 1
    with pytest.raises(ElecbertError, match="Nothing is lost"):
        elecbert.train(tiny.posts(50), "model", model=encoder, max_steps=1, push_to_hub="ada/votes")
    assert hub.repos["models/ada/votes"] == {"private": True, "files": {}}
    elecbert.publish("model", "ada/votes")
    assert hub.repos["models/ada/votes"]["files"]["model.safetensors"] == Path("model/model.safetensors").read_bytes()


def test_training_can_publish(encoder, hub):
    result = elecbert.train(tiny.posts(50), "model", model=encoder, max_steps=1, push_to_hub="votes")
    assert result.url.endswith("ada/votes")
    assert set(hub.repos["models/ada/votes"]["files"]) == MODEL_FILES


@pytest.mark.parametrize(("token", "message"), [("", "HF_TOKEN"), ("hf_wrong", "refused"), (READ_TOKEN, "only read")])
def test_the_token_is_checked_before_the_first_step(encoder, hub, monkeypatch, cli, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    done = cli("train", "--model", encoder, "--out", "model", "--push-to-hub", "ada/votes")
    assert done.status == 2
    assert message in done.err
    assert "hf_" not in done.err
    assert not Path("model").exists()


def test_a_token_that_can_see_the_repository_but_not_write_there_is_refused_early(hub, monkeypatch):
    hub.repos["models/ada/votes"] = {"private": True, "files": {}}
    monkeypatch.setenv("HF_TOKEN", NARROW_TOKEN)
    with pytest.raises(ElecbertError, match="Training has not started"):
        elecbert.train(tiny.posts(50), "model", config="linear", push_to_hub="ada/votes")
    assert not Path("model").exists()


def test_a_data_set_goes_up_only_when_asked_and_as_ids_and_labels(hub):
    write_csv("labelled.csv", [{"id": "1316529221557252096", "tweet": "secret", "author": "ann", "label": "pos"}])
    with pytest.raises(ElecbertError, match="dataset=True"):
        elecbert.publish("labelled.csv", "ada/labels")
    assert not hub.requests

    def published(**options):
        elecbert.publish("labelled.csv", "ada/labels", dataset=True, **options)
        return pq.read_table(io.BytesIO(hub.repos["datasets/ada/labels"]["files"]["labels.parquet"])).to_pylist()

    row = {"id": "1316529221557252096", "label": "positive", "label_source": "given"}
    assert published() == [row]
    assert published(with_text=True) == [row | {"text": "secret"}]
    assert hub.repos["datasets/ada/labels"]["private"]

    hub.repos["datasets/ada/labels"] = {"private": False, "files": {}}
    with pytest.raises(ElecbertError, match="is public"):
        published(with_text=True)
    assert not hub.repos["datasets/ada/labels"]["files"]


def test_labels_without_ids_are_not_published(hub):
    with pytest.raises(ElecbertError, match="no sound id"):
        elecbert.publish(tiny.posts(3), "ada/labels", dataset=True)
    assert not hub.requests
