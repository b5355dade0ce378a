"""The classes a post can fall in. Sentiment and stance share one scale, from against to for."""

import unicodedata
from collections.abc import Iterable

SENTIMENT = ("negative", "neutral", "positive")
STANCE = ("against", "none", "favor")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
# Plutchik's eight. A post may show any number of them.
EMOTIONS = ("anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust")
# The side that each emotion takes, with the three that SemEval adds to those.
VALENCE = {
    **dict.fromkeys(EMOTIONS, NEUTRAL),
    **dict.fromkeys(("anger", "disgust", "fear", "sadness", "pessimism"), NEGATIVE),
    **dict.fromkeys(("joy", "trust", "love", "optimism"), POSITIVE),
}
CLASSES_OF_TASK = {"sentiment": SENTIMENT, "stance": STANCE, "emotions": EMOTIONS}

POLARITY = {name: index for names in (SENTIMENT, STANCE) for index, name in enumerate(names)}

_SPELLINGS = {
    "negative": ("neg", "-1", "negatif", "negativo"),
    "neutral": ("neu", "neut", "0", "netral", "neutro"),
    "positive": ("pos", "1", "+1", "positif", "positivo"),
    "against": ("oppose", "anti"),
    "none": ("neither",),
    "favor": ("favour", "for", "support", "pro"),
}
_CLASS_BY_SPELLING = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}


def spelling_key(spelling: str) -> str:
    plain = unicodedata.normalize("NFKC", spelling).strip().casefold().replace("−", "-")
    return plain.removesuffix(".0").removesuffix(",0").removesuffix("." * (len(plain) > 1))


def class_named(spelling: str) -> str | None:
    return _CLASS_BY_SPELLING.get(spelling_key(spelling))


def is_stance(labels: Iterable[str]) -> bool:
    return not {"against", "favor"}.isdisjoint(labels)


def scale_of(labels: Iterable[str]) -> tuple[str, str, str]:
    """The names that suit these labels: stance if any of them takes a side in those words."""
    return STANCE if is_stance(labels) else SENTIMENT
