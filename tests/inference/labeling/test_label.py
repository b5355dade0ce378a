from pathlib import Path

import pytest
from helpers import ELECBERT, ELECTION, kill_when, read, write_csv
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import elecbert
from elecbert import ElecbertError
from elecbert.models.vader.scoring import Vader

SPANISH = "Jones es el peor presidente de la historia"


def columns(result, *names):
    return list(zip(*(result.table[name].to_pylist() for name in names), strict=True))


def test_the_default_mends_and_leaves_what_it_cannot_read_unlabelled_and_counted():
    result = elecbert.label(["I don’t like him", "The Labour Party meets", SPANISH, " ", None], election=ELECTION)
    assert columns(result, "label", "label_source") == [
        ("negative", "vader"),
        ("neutral", "vader"),
        *[(None, None)] * 3,
    ]
    assert result.left_out == {"empty": 2, "not English": 1}
    assert result.left_out_by_candidate["not English"] == {"Smith": 0, "Jones": 1}


def test_exact_is_the_library_on_every_post():
    texts = ["I don’t like him", "The Labour Party meets", SPANISH]
    result = elecbert.label([{"text": text, "lang": "es"} for text in texts], exact=True)
    scores = [SentimentIntensityAnalyzer().polarity_scores(text)["compound"] for text in texts]
    assert columns(result, "compound", "label_source") == [(score, "vader-exact") for score in scores]


@pytest.mark.parametrize("exact", [False, True])
def test_lang_en_trusts_the_column_and_identifies_the_rest(exact):
    rows = [("good", "['EN-gb']"), ("good too", "fr"), (SPANISH, "English"), (SPANISH, "und"), ("it is good", "other")]
    result = elecbert.label([{"text": text, "lang": lang} for text, lang in rows], lang="en", exact=exact)
    assert columns(result, "text", "lang") == [rows[0], rows[2], rows[4]]
    assert result.left_out == {"not English": 2}


def test_given_labels_are_kept_and_each_says_whose_it_is():
    rows = [
        {"text": "I love it", "label": label, "label_source": whose}
        for label, whose in [("NEG", ""), ("neg", "ann"), ("", "")]
    ]
    assert columns(elecbert.label(rows), "label", "label_source") == [
        ("negative", "given"),
        ("negative", "ann"),
        ("positive", "vader"),
    ]


def test_a_row_for_each_candidate_named_or_columns_when_wide():
    texts = ["Jones and @annsmith are great", "no names"]
    long = elecbert.label(texts, election=ELECTION)
    assert columns(long, "text", "target") == [(texts[0], "Smith"), (texts[0], "Jones"), (texts[1], None)]
    assert long.table["post_id"][0] == long.table["post_id"][1]
    assert elecbert.label(long.table, election=ELECTION).table == long.table
    wide = elecbert.label(texts, election=ELECTION, wide=True)
    assert columns(wide, "label_Smith", "label_Jones") == [("positive", "positive"), (None, None)]


def test_vader_as_a_model_knows_the_elections_names_too():
    election = ELECTION | {"candidates": {"Hope": ["hope"]}}
    assert elecbert.predict(["Hope speaks"], "vader", election=election).classes == {"neutral": 1}


def test_about_names_the_target_of_a_whole_file():
    assert columns(elecbert.label(["Smith is great"], election=ELECTION, about="jones"), "target") == [("Jones",)]
    with pytest.raises(ElecbertError, match="not one of the election's candidates"):
        elecbert.label(["great"], election=ELECTION, about="Brown")


@pytest.mark.parametrize("text", ["good " * 9000 + "but " + "great " * 7500, "😊" * 5000], ids=["words", "emoji"])
def test_a_huge_post(text):
    assert columns(elecbert.label([text]), "compound") == [(1.0,)]


def test_after_kill_9_the_same_command_goes_on_and_ends_with_the_same_file(monkeypatch):
    write_csv(
        "posts.csv", [{"text": f"this is post n{n}x and it is {['good', 'bad', 'long'][n % 3]}"} for n in range(70_000)]
    )
    kill_when([*ELECBERT, "label", "posts.csv", "--out", "out.csv"], lambda: any(Path().glob(".out*/*/*.npy")))
    assert not Path("out.csv").exists()

    scored, compounds = [], Vader.compounds
    monkeypatch.setattr(
        Vader, "compounds", lambda self, texts, **how: scored.extend(texts) or compounds(self, texts, **how)
    )
    elecbert.label("posts.csv", "out.csv")
    assert 0 < len(scored) < 70_000
    assert read("out.csv", "label") == (["positive", "negative", "neutral"] * 23_334)[:70_000]
    assert sorted(path.name for path in Path().iterdir()) == ["out.csv", "posts.csv"]
