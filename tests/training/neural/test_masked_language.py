import sys
from pathlib import Path

import pytest
import tiny
import torch
import transformers
from safetensors.torch import load_file

import elecbert
from elecbert import ElecbertError
from elecbert.training.neural import checkpoints
from elecbert.training.neural.tokens import TokenStore

POSTS = tiny.posts(60)
SETTINGS = {"learning_rate": 5e-3, "max_steps": 1, "batch_size": 16, "precision": "fp32", "rebalance": "none"}


def pretrained(kind="bert"):
    transformers.AutoModelForMaskedLM.from_config(tiny.model(kind).config).save_pretrained("base")
    tiny.tokenizer().save_pretrained("base")
    return "base"


@pytest.mark.parametrize("kind", ["bert", "roberta", "distilbert"])
def test_the_encoder_learns_the_words_of_posts_that_have_no_label(kind):
    """One step of fine-tuning moves no weight by more than the learning rate."""
    unlabelled = [{"text": " ".join([a, b, "river"] * 3), "label": None} for a in tiny.FILLERS for b in tiny.FILLERS]
    elecbert.train(POSTS + unlabelled, "model", model=pretrained(kind), mlm_steps=30, **SETTINGS)
    language_model = transformers.AutoModelForMaskedLM.from_pretrained("base")
    inputs = tiny.tokenizer()("tax road [MASK] tax road river", return_tensors="pt", return_token_type_ids=False)

    def probability_of_river():
        return language_model(**inputs).logits[0, 3].softmax(0)[tiny.tokenizer().vocab["river"]]

    before = probability_of_river()
    language_model.load_state_dict(load_file("model/model.safetensors"), strict=False)
    assert probability_of_river() > 3 * before


def test_it_reads_each_post_once_and_no_validation_post_and_leaves_frozen_layers(monkeypatch):
    stores, store = [], TokenStore.__init__
    monkeypatch.setattr(TokenStore, "__init__", lambda *given: stores.append(given[1]["text"]) or store(*given))
    copies = [row | {"label": None, "target": "Smith"} for row in POSTS]
    rows = [row | {"target": None} for row in POSTS] + copies
    trained = elecbert.train(rows, "model", model=pretrained(), mlm_steps=9, frozen_layers=1, **SETTINGS)
    masked, training, validation = (texts.to_pylist() for texts in stores)
    assert sorted(masked) == sorted(training)
    assert not set(masked) & set(validation)
    assert trained.question is None  # only rows without a label have a target
    before, after = load_file("base/model.safetensors"), load_file("model/model.safetensors")
    for name in before.keys() & after.keys():
        assert torch.equal(before[name], after[name]) == ("layer.1" not in name), name


def test_an_interrupted_run_resumes_it(monkeypatch):
    settings = SETTINGS | {"model": pretrained(), "mlm_steps": 5}
    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    elecbert.train(POSTS, "whole", **settings)
    steps, seal = [], checkpoints.Checkpoints.on_save

    def stop_at_two(self, args, state, *given, **named):
        seal(self, args, state, *given, **named)
        steps.append(state.global_step)
        if steps == [1, 2]:
            sys.exit()

    monkeypatch.setattr(checkpoints.Checkpoints, "on_save", stop_at_two)
    with pytest.raises(SystemExit):
        elecbert.train(POSTS, "resumed", **settings)
    elecbert.train(POSTS, "resumed", **settings)
    assert steps.count(2) == 1
    assert not list(Path("resumed").glob("**/masked-language"))
    torch.testing.assert_close(load_file("resumed/model.safetensors"), load_file("whole/model.safetensors"))


def test_a_model_with_no_language_head_is_refused(encoder):
    with pytest.raises(ElecbertError, match="masked-language head"):
        elecbert.train(POSTS, "model", model=encoder, mlm_steps=5, **SETTINGS)
