from pathlib import Path
from typing import get_args

import pytest
import tiny
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

import elecbert
from elecbert import ElecbertError
from elecbert.common.config import Step
from elecbert.training.recipes.loading import load_recipe
from elecbert.training.recipes.preparation import preparation_of


def prepare(text, steps, **settings):
    return " ".join(preparation_of(load_recipe(prepare=steps, **settings))([text])[0].split())


@pytest.mark.parametrize(
    ("steps", "text", "prepared"),
    [
        (
            "tags",
            "#Go @ann?!\nhttps://t.co/a?b 😀",
            "hashtag Go mention ann question exclamation newline link grinning face",
        ),
        ("emoji", "so❤️😀 #Go", "so heavy black heart grinning face #Go"),
        ("links", "See https://t.co/a?b now", "See link now"),
        ("links", "Awww...great HTTP://A.B", "Awww...great link"),
        ("lower,tokens", "yes :D", "yes :d"),
        ("stop-words", "i dont and cant vote", "dont cant vote"),
        ("slang", "(idk) ppl😀 t.co/idk @ppl", "(i do not know) people😀 t.co/idk @ppl"),
        ("lower,tokens", "DON’T,@Ann #go:) a&amp;b😀😀", "don't , @ann #go :) a & b 😀 😀"),
        ("symbols", "@ann: 2024 #Go4it, naïve www.a.com/b 😀", "Go4it naïve"),
        ("length", "I do not like " + "o" * 26, "not like"),
        ("lemmas", "voters loved running", "voter love run"),
        ("stop-words", "he is not the president and isn't", "not president isn't"),
        ("slang", "idk, ppl", "i do not know, people"),
    ],
)
def test_each_step(steps, text, prepared):
    assert prepare(text, steps) == prepared


@pytest.mark.parametrize(
    ("language", "text"), [("en", "not corrupt"), ("tl", "hindi kurakot"), ("id", "tidak korupsi")]
)
def test_negations_survive_unless_a_recipe_does_as_the_papers_did(language, text):
    assert prepare(text, "length,stop-words", languages=language) == text
    assert prepare(text, "length,stop-words", languages=language, keep_negations=False) == text.split()[1]


@given(st.text(max_size=40), st.lists(st.sampled_from([s for s in get_args(Step) if s != "lemmas"]), max_size=4))
def test_any_steps_in_any_order_take_any_text(text, steps):
    preparation = preparation_of(load_recipe(prepare=steps))
    assert preparation([text, "other"])[0] == preparation([text])[0]


@pytest.mark.parametrize("content", ["slang,meaning\nLodi,great\n", "My list\n\nFormal;Slang\ngreat;lodi\n;\n"])
def test_the_users_lexicon_travels_with_the_model(content):
    lexicon = write("private/slang.csv", content)
    elecbert.train(tiny.posts(200), "model", config="svm", prepare="lower,slang", lexicon=lexicon)
    lexicon.unlink()
    assert elecbert.predict(["LODI", "awful"], "model").table["prediction"].to_pylist() == ["positive", "negative"]
    assert "private" not in Path("model/README.md").read_text()


def test_a_lexicon_needs_a_header():
    with pytest.raises(ElecbertError, match="`slang` and `meaning`"):
        prepare("a", "slang", lexicon=str(write("slang.csv", "gk,tidak\nyg,yang\n")))


def test_a_transformer_prepares_text_as_it_was_trained_to(encoder):
    elecbert.train(tiny.posts(50), "model", model=encoder, max_steps=1, prepare="symbols")
    assert len(set(elecbert.predict(["great", "great!! 2024"], "model").table["p_positive"].to_pylist())) == 1
