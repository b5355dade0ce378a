import json
from pathlib import Path

import pytest

import elecbert

ELECTION = {"date": "2030-05-05", "candidates": {"Varnell": ["varnell"], "Oduya": ["oduya"]}}
POSTS = [
    {"text": "No pienso votar por Varnell porque nunca cumple lo que promete a la gente"},
    {"text": "I think that Oduya is a great choice"},
]


@pytest.fixture
def english():
    rows = [
        {"text": f"I think that this {thing} is a {word} one", "label": label}
        for word, label in (("great", "positive"), ("terrible", "negative"))
        for thing in ("plan", "speech", "law", "budget", "debate", "rally", "idea", "team")
    ]
    elecbert.train(rows, "model", config="linear")
    return Path("model/config.json")


def rewrite(config, **entries):
    values = json.loads(config.read_text())
    values["elecbert"] = {key: value for key, value in (values["elecbert"] | entries).items() if value is not None}
    config.write_text(json.dumps(values))


def test_posts_in_another_language_are_counted_and_not_answered(english):
    result = elecbert.predict(POSTS, "model", election=ELECTION)
    assert result.table["prediction"].to_pylist() == [None, "positive"]
    assert result.left_out == {"not in the model's language": 1}
    assert result.left_out_by_candidate == {"not in the model's language": {"Varnell": 1, "Oduya": 0}}
    assert "training posts are: en." in Path("model/README.md").read_text()
    assert not elecbert.predict([post | {"lang": "en"} for post in POSTS], "model").left_out


def test_a_multilingual_model_answers_them_and_counts_them(english):
    rewrite(english, multilingual=True)
    result = elecbert.predict(POSTS, "model")
    assert result.table["prediction"].null_count == 0
    assert "Kept, in a language that the model was not fine-tuned on: 1" in str(result)


def test_a_model_that_records_no_languages_answers_every_post(english):
    rewrite(english, languages=None, multilingual=None)
    result = elecbert.predict(POSTS, "model")
    assert (result.table["prediction"].null_count, result.left_out, result.flawed) == (0, {}, {})
