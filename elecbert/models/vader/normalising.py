"""What to normalise in a post before VADER reads it. A post with none of these faults keeps its exact score."""

import html
import re
from collections.abc import Iterable, Sequence

import numpy as np

from elecbert.models.vader.analyzer import NOT_ASCII, Analyzer
from elecbert.models.vader.emoji import plain_descriptions
from elecbert.models.vader.names import Names
from elecbert.models.vader.rules import Words

# VADER knows only ASCII punctuation: "don’t" negates nothing, and “great” in curly quotes is no word.
_PLAIN = (
    dict.fromkeys("’‘ʼ´′", "'")
    | dict.fromkeys("“”„«»", '"')
    | dict.fromkeys("—–", " - ")
    | {"…": "... "}
    # Variation selectors, skin tones, joiners and other invisible marks hide the word that they touch.
    | dict.fromkeys("\ufe0e\ufe0f\u200b\u200c\u200d\u2060\u2066\u2069\ufeff🏻🏼🏽🏾🏿", "")
)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#x[\da-f]{1,6}|[a-z]+);", re.IGNORECASE)
_HANDLE = re.compile(r"@[A-Za-z]\w{2,}")


class NormalisingAnalyzer(Analyzer):
    def __init__(self, aliases: Iterable[str] = ()) -> None:
        super().__init__()
        self._descriptions = plain_descriptions(self._descriptions)
        self._names = Names(self.lexicon, aliases)

    def compounds(self, texts: Sequence[str]) -> np.ndarray:
        texts = list(map(self._normalised, texts))
        words = Words(texts, self._vocabulary)
        compounds = self._compounds(texts, words)
        with_names = list(words.first_places(self._names.words))
        masked = [self._names.masked(texts[post]) for post in with_names]
        compounds[with_names] = self._compounds(masked, Words(masked, self._vocabulary))
        return compounds

    def _normalised(self, text: str) -> str:
        if "&" in text:
            text = _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)
        if not text.isascii():
            for character in _PLAIN.keys() & NOT_ASCII.findall(text):
                text = text.replace(character, _PLAIN[character])
            text = self.describe_emoji(text, after=" ")
        if "@" in text:  # @hope is somebody's name
            text = _HANDLE.sub(lambda handle: "@Name" if handle[0][1:].lower() in self.lexicon else handle[0], text)
        return text
