"""vaderSentiment's compound score, to the last digit, for many posts at once and in linear time."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer, normalize

from elecbert.models.vader.rules import Vocabulary, Words

NOT_ASCII = re.compile(r"[^\x00-\x7f]")


class Analyzer(SentimentIntensityAnalyzer):
    def __init__(self) -> None:
        super().__init__()
        # The package looks emoji up a character at a time, so longer sequences never match.
        self._descriptions = {emoji: words for emoji, words in self.emojis.items() if len(emoji) == 1}
        self._vocabulary = Vocabulary(self.lexicon)

    def describe_emoji(self, text: str, after: str = "") -> str:
        if not text.isascii():
            for emoji in self._descriptions.keys() & NOT_ASCII.findall(text):
                text = text.replace(emoji, f" {self._descriptions[emoji]}{after}")
        return text

    def compounds(self, texts: Sequence[str]) -> np.ndarray:
        texts = list(map(self.describe_emoji, texts))
        return self._compounds(texts, Words(texts, self._vocabulary))

    def _compounds(self, texts: Sequence[str], words: Words) -> np.ndarray:
        posts, starts = np.unique(words.post_of_hit, return_index=True)
        bounds, valences, buts = [*starts.tolist(), None], words.valences().tolist(), words.first_places(["but"])
        compounds = [0.0] * len(texts)
        for post, span in zip(posts.tolist(), map(slice, bounds, bounds[1:], strict=False), strict=True):
            own = valences[span]
            if post in buts:
                _weigh_around_but(own, words.hits[span].tolist(), buts[post])
            if total := sum(own):  # Python's own sum and rounding, which differ from numpy's
                emphasis = math.copysign(self._punctuation_emphasis(texts[post]), total)
                compounds[post] = round(normalize(total + emphasis), 4)
        return np.array(compounds)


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
