import pytest

from elecbert.models.vader.analyzer import Analyzer
from elecbert.models.vader.normalising import NormalisingAnalyzer
from elecbert.text.language import is_foreign

EXACT, DEFAULT = Analyzer(), NormalisingAnalyzer()


@pytest.mark.parametrize(
    ("as_posted", "as_vader_needs_it"),
    [
        ("I don’t like him", "I don't like him"),
        ("a “great” speech", 'a "great" speech'),
        ("I don&#39;t like him", "I don't like him"),
        ("Smith &amp;lt;3", "Smith <3"),
        ("Smith ❤️", "Smith ❤"),
        ("🤔terrible", "🤔 terrible"),
        ("a disaster…again", "a disaster again"),
        ("I hate the Labour Party", "I hate the Labour Name"),
        ("Corrupt Freedom Party", "Corrupt Name Name"),
    ],
)
def test_what_is_normalised(as_posted, as_vader_needs_it):
    assert (
        EXACT.compounds([as_posted])[0] != DEFAULT.compounds([as_posted])[0] == EXACT.compounds([as_vader_needs_it])[0]
    )


@pytest.mark.parametrize(
    "text",
    [
        "The Labour Party meets on Monday",
        "the republican party and both parties",
        "Party leaders meet",
        "the Justice and Development Party",
        "President of the UNITED STATES",
        "the Supreme Court and the Department of Justice",
        "Social Security, in Great Britain",
        "Justice Ginsburg spoke to Joy Reid and James Cleverly",
        "@hope said so",
        "Law and Justice and the United Democratic Front",
    ],
)
def test_names_are_not_sentiment(text):
    assert EXACT.compounds([text])[0] != DEFAULT.compounds([text])[0] == 0


@pytest.mark.parametrize(
    "text",
    [
        "we stand united",
        "Justice For All",
        "Hope Smith wins",
        "such joy Today",
        "a birthday party",
        "a free vote",
        "Mr. President. Smart move",
        "Justice Prevails",
        "Rich People Are Taxed",
    ],
)
def test_the_same_words_elsewhere_still_count(text):
    assert DEFAULT.compounds([text])[0] == EXACT.compounds([text])[0] > 0


def test_an_elections_own_names():
    analyzer = NormalisingAnalyzer(["hope", "Best Future"])
    assert analyzer.compounds(["Hope speaks for best future"])[0] == 0
    assert analyzer.compounds(["I hope so, she is the best"])[0] > 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Biden es el peor presidente", True),
        ("No me gusta nada este candidato", True),
        ("Ich mag ihn nicht", True),
        ("Die Wahl war gut", True),
        ("Saya suka Prabowo", True),
        ("我不喜欢他", True),
        ("Trump sucks", False),
        ("Go Biden go", False),
        ("Vote Leni Robredo", False),
        ("YES YES YES", False),
        ("#Biden2020 😊 https://example.org/x", False),
        ("Kamala Harris rocks", False),
        ("Leni Robredo Kiko Pangilinan", False),
        ("123", False),
        ("NA", False),
        ("null", False),
    ],
)
def test_only_a_post_that_is_surely_not_english_is_called_foreign(text, expected):
    assert is_foreign(text, EXACT.lexicon) == expected


@pytest.mark.parametrize(("emojis", "sign"), [("💔😥😔😡🤬🤮👎🖕🙄", -1), ("👍👏😊💙", 1), ("🔥🎲👋🔹▶♋", 0)])
def test_an_emoji_is_scored_by_its_feeling_and_not_its_name(emojis, sign):
    scores = [DEFAULT.compounds([f"Varnell {emoji}"])[0] for emoji in emojis]
    assert {int(score >= 0.05) - int(score <= -0.05) for score in scores} == {sign}
    assert EXACT.compounds(["Varnell 💔"])[0] > 0
