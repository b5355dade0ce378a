import itertools
import random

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


def assert_equal_scores(texts):
    for text, ours in zip(texts, OURS.compounds(texts), strict=True):
        assert ours == LIBRARY.polarity_scores(text)["compound"], text


def test_scores_equal_the_librarys_on_posts_built_to_trip_its_rules():
    chance = random.Random(0)

    def post():
        words = [chance.choice(chance.choice(PIECES)) for _ in range(chance.randint(0, 14))]
        return "".join(chance.choice([w, w, w, w.upper()]) + chance.choice([" "] * 8 + [", ", ""]) for w in words)

    assert_equal_scores([post() for _ in range(30_000)])


def test_every_three_rule_words_before_a_word_that_has_a_valence():
    words = [*RULE_WORDS, "good", "Smith"]
    assert_equal_scores([" ".join([*before, "bad"]) for before in itertools.product(words, repeat=3)])


@given(st.lists(st.text() | st.sampled_from(["good", "not", "", "VERY"]), max_size=4))
def test_scores_equal_the_librarys_on_any_texts(texts):
    assert_equal_scores(texts)


def test_every_emoji():
    assert_equal_scores([f"a{emoji}b {emoji}" for emoji in LIBRARY.emojis])


def test_long_posts():
    assert_equal_scores(["good bad " * 300 + "but " + "bad good " * 100, "😊😡" * 150])
