"""VADER's rules for the valence of a word among its neighbours, applied to all the words of many posts at once.

Each does the arithmetic of the package's `sentiment_valence` in the same order, so that the scores are equal.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from string import punctuation

import numpy as np
from vaderSentiment.vaderSentiment import BOOSTER_DICT, C_INCR, N_SCALAR, NEGATE, SPECIAL_CASES

_NO_WORD, _OTHER, _OTHER_NEGATION = "", " ", " n't"
_RULE_WORDS = "no or nor but least at very never so this without doubt kind of"


class Vocabulary:
    """The words that VADER knows. All others are alike to it, unless they hold "n't"."""

    def __init__(self, lexicon: Mapping[str, float]) -> None:
        in_rules = " ".join([_RULE_WORDS, *BOOSTER_DICT, *SPECIAL_CASES, *NEGATE]).split()
        words = list(dict.fromkeys([_NO_WORD, _OTHER, _OTHER_NEGATION, *in_rules, *lexicon]))
        self.ids = {word: index for index, word in enumerate(words)}
        self.in_lexicon = np.array([word in lexicon for word in words])
        self.valences = np.array([lexicon.get(word, 0.0) for word in words])
        self.boosts = np.array([BOOSTER_DICT.get(word, 0.0) for word in words])
        self.negates = np.array(["n't" in word for word in words])
        self.negates[[self.ids[word] for word in NEGATE]] = True

    def code(self, token: str) -> int:
        """Twice its id, and one more if it is in capitals. Short tokens, such as `:)`, keep their punctuation."""
        word = stripped if len(stripped := token.strip(punctuation)) > 2 else token
        lowered = word.lower()
        known = self.ids.get(lowered) or self.ids[_OTHER_NEGATION if "n't" in lowered else _OTHER]
        return 2 * known + word.isupper()


class Words:
    """The words of the posts, one after another. Hits are those that have a valence."""

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self._vocabulary, posts = vocabulary, [text.split() for text in texts]
        tokens = list(chain.from_iterable(posts))
        codes = {token: vocabulary.code(token) for token in set(tokens)}
        self._ids, is_upper = np.divmod(np.fromiter(map(codes.__getitem__, tokens), int, len(tokens)), 2)
        sizes = np.fromiter(map(len, posts), int, len(posts))
        self._post = np.repeat(np.arange(len(posts)), sizes)
        # Capitals stress a word only in a post that is not all in capitals.
        self._is_stressed = (is_upper > 0) & (np.bincount(self._post, is_upper, len(posts)) < sizes)[self._post]
        self.hits = np.flatnonzero((vocabulary.in_lexicon & (vocabulary.boosts == 0))[self._ids])
        self.post_of_hit = self._post[self.hits]
        self._near = {offset: self._at(offset) for offset in range(-3, 3)}

    def _at(self, offset: int) -> np.ndarray:
        places = (self.hits + offset).clip(0, len(self._ids) - 1)
        is_there = (places == self.hits + offset) & (self._post[places] == self.post_of_hit)
        return np.where(is_there, self._ids[places], self._vocabulary.ids[_NO_WORD])

    def first_places(self, words: Iterable[str]) -> dict[int, int]:
        """For each post that has any of these words, the place of the first."""
        places = np.flatnonzero(np.isin(self._ids, [self._vocabulary.ids[word] for word in words]))[::-1]
        return dict(zip(self._post[places].tolist(), places.tolist(), strict=True))

    def _is(self, offset: int, *words: str) -> np.ndarray:
        return np.any([self._near[offset] == self._vocabulary.ids[word] for word in words], axis=0)

    def _phrases(self, values: Mapping[str, float], start: int, length: int) -> Iterator[tuple[np.ndarray, float]]:
        for phrase, value in values.items():
            if len(words := phrase.split()) == length:
                yield np.all([self._is(offset, word) for offset, word in enumerate(words, start)], axis=0), value

    def valences(self) -> np.ndarray:
        """Of the hits."""
        known, at = self._vocabulary, self._is
        valence = own = known.valences[self._near[0]]
        valence = np.where(at(0, "no") & known.in_lexicon[self._near[1]], 0, valence)
        after_no = at(-1, "no") | at(-2, "no") | at(-3, "no") & at(-1, "or", "nor")
        valence = np.where(after_no, own * N_SCALAR, valence)
        valence = valence + self._stress(0, valence)
        for offset, damping in ((-1, 1), (-2, 0.95), (-3, 0.9)):
            boost = np.where(valence < 0, -1, 1) * known.boosts[self._near[offset]]
            boost = np.where(boost != 0, boost + self._stress(offset, valence), 0)
            modified = (valence + boost * damping) * self._negation(offset)
            modified = self._with_idioms(modified) if offset == -3 else modified
            valence = np.where(at(offset, _NO_WORD) | known.in_lexicon[self._near[offset]], valence, modified)
        valence = np.where(at(-1, "least") & ~at(-2, "at", "very"), valence * N_SCALAR, valence)
        return np.where(at(0, "kind") & at(1, "of"), 0, valence)

    def _stress(self, offset: int, valence: np.ndarray) -> np.ndarray:
        return self._is_stressed.take(self.hits + offset, mode="clip") * np.where(valence > 0, C_INCR, -C_INCR)

    def _negation(self, offset: int) -> np.ndarray:
        at, factor = self._is, np.where(self._vocabulary.negates[self._near[offset]], N_SCALAR, 1)
        if offset == -1:
            return factor
        emphatic = at(offset, "never") & at(offset + 1, "so", "this")
        if offset == -3:
            emphatic |= at(-1, "so", "this")  # with no "never" too: the package's brackets are misplaced
        doubtless = at(offset, "without") & (at(offset + 1, "doubt") | at(-1, "doubt"))
        return np.select([emphatic, doubtless], [1.25, 1], factor)

    def _with_idioms(self, valence: np.ndarray) -> np.ndarray:
        for start, length in ((-3, 2), (-3, 3), (-2, 2), (-2, 3), (-1, 2), (0, 2), (0, 3)):  # the last one found wins
            for is_there, value in self._phrases(SPECIAL_CASES, start, length):
                valence = np.where(is_there, value, valence)
        for start in (-3, -2):
            for is_there, boost in self._phrases(BOOSTER_DICT, start, 2):
                valence = valence + is_there * boost
        return valence
