import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaderSentiment.vaderSentiment import BOOSTER_DICT, NEGATE, SPECIAL_CASES, SentimentIntensityAnalyzer

from elecbert.models.vader.analyzer import Analyzer

LIBRARY, OURS = SentimentIntensityAnalyzer(), Analyzer()
RULE_WORDS = "no not or nor but BUT least at very never so this without doubt kind of the to for shouldn't've".split()
PIECES = (
    RULE_WORDS,
    [*BOOSTER_DICT, *NEGATE, *SPECIAL_CASES],
    sorted(LIBRARY.lexicon),
    # Valences that are half of, or one and a half times, each other: the "but" rule confuses them.
    [word for word, valence in LIBRARY.lexicon.items() if abs(valence) in (0.8, 1.2, 1.6, 2.4, 1.0, 1.5, 2.0, 3.0)],
    ["Smith", "votes", "!", "??", "😡", "❤️", "😊good", ":)", "“good”", "İ", "\n", "\xa0"],
)


def test_scores_equal_the_librarys_on_posts_built_to_trip_its_rules():
    chance = random.Random(0)
    for _ in range(30_000):
        words = [chance.choice(chance.choice(PIECES)) for _ in range(chance.randint(1, 14))]
        text = "".join(chance.choice([w, w, w, w.upper()]) + chance.choice([" "] * 8 + [", ", ""]) for w in words)
        assert OURS.compound(text) == LIBRARY.polarity_scores(text)["compound"], text


@given(st.text())
def test_scores_equal_the_librarys_on_any_text(text):
    assert OURS.compound(text) == LIBRARY.polarity_scores(text)["compound"]


def test_every_emoji():
    for emoji in LIBRARY.emojis:
        assert OURS.compound(f"a{emoji}b {emoji}") == LIBRARY.polarity_scores(f"a{emoji}b {emoji}")["compound"]


@pytest.mark.parametrize("text", ["good bad " * 300 + "but " + "bad good " * 100, "😊😡" * 150])
def test_long_posts(text):
    assert OURS.compound(text) == LIBRARY.polarity_scores(text)["compound"]
