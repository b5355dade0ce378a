"""vaderSentiment's compound score, to the last digit, in linear time.

The lexicon and the rules are the package's. What changes is how they are called: only words in the lexicon are
looked at, and each is handed over with its neighbours rather than with the whole post.
"""

import heapq
import math
import re
from collections import defaultdict
from string import punctuation
from types import SimpleNamespace

from vaderSentiment.vaderSentiment import (
    BOOSTER_DICT,
    NEGATE,
    SPECIAL_CASES,
    SentimentIntensityAnalyzer,
    allcap_differential,
    normalize,
)

_WORDS_BEFORE, _WORDS_AFTER = 3, 2  # how far the rules look
# No rule but the one for capitals applies unless one of these is near. One word of a phrase stands for it.
_MODIFIERS = frozenset(
    {max(phrase.split(), key=len) for phrase in (*BOOSTER_DICT, *SPECIAL_CASES, *NEGATE)}
    | {"no", "least", "this", "kind"}
)
NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def words_of(text: str) -> tuple[list[str], list[str]]:
    """The package's tokens, as written and in lower case. Short ones, such as `:)`, keep their punctuation."""
    words = [word if len(word := token.strip(punctuation)) > 2 else token for token in text.split()]
    return words, " ".join(words).lower().split()


class Analyzer(SentimentIntensityAnalyzer):
    def __init__(self) -> None:
        super().__init__()
        # The package looks emoji up a character at a time, so longer sequences never match.
        self._descriptions = {emoji: words for emoji, words in self.emojis.items() if len(emoji) == 1}
        self._scored = self.lexicon.keys() - BOOSTER_DICT.keys()

    def describe_emoji(self, text: str, after: str = "") -> str:
        if not text.isascii():
            for emoji in self._descriptions.keys() & NOT_ASCII.findall(text):
                text = text.replace(emoji, f" {self._descriptions[emoji]}{after}")
        return text

    def _read(self, text: str) -> tuple[str, list[str], list[str]]:
        text = self.describe_emoji(text)
        return text, *words_of(text)

    def compound(self, text: str) -> float:
        text, words, lowered = self._read(text)
        hits = [at for at, word in enumerate(lowered) if word in self._scored]
        if not hits:
            return 0.0
        is_cap_diff = None
        valences: list[float] = []
        for at in hits:
            start, end = max(at - _WORDS_BEFORE, 0), at + _WORDS_AFTER + 1
            near = lowered[start:end]
            if _MODIFIERS.isdisjoint(near) and not words[at].isupper() and "n't" not in " ".join(near):
                valences.append(self.lexicon[lowered[at]])
            elif lowered[at : at + 2] == ["kind", "of"]:
                valences.append(0)
            else:
                if is_cap_diff is None:
                    is_cap_diff = allcap_differential(words)
                window = SimpleNamespace(words_and_emoticons=words[start:end], is_cap_diff=is_cap_diff)
                self.sentiment_valence(0, window, words[at], at - start, valences)
        if "but" in lowered:
            _weigh_around_but(valences, hits, lowered.index("but"))
        total = sum(valences)
        return round(normalize(total + math.copysign(self._punctuation_emphasis(text), total)), 4) if total else 0.0


def _weigh_around_but(valences: list[float], positions: list[int], but: int) -> None:
    """Halve what comes before "but" and add half to what follows.

    The package finds each valence by value, so it rescales the first equal one, even one already rescaled.
    Exact scores need that quirk; a heap of places for each value gives it without the search.
    """
    places: defaultdict[float, list[int]] = defaultdict(list)
    for index, valence in enumerate(valences):
        heapq.heappush(places[valence], index)
        first = heapq.heappop(places[valence])
        valences[first] = valence * (0.5 if positions[first] < but else 1.5)
        heapq.heappush(places[valences[first]], first)
