"""The steps. Each takes a text and returns one, with its words apart by spaces."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from elecbert.common.config import Language, Settings, Step
from elecbert.data.parsing.strings import LINK

SLANG = Path(__file__).with_name("slang")

# Letters with their combining marks, which `\w` leaves out, and with apostrophes between them.
_WORD = r"[\w\u0300-\u036f\u0900-\u0dff]+(?:'\w+)*"
# The space and the plain word at the start change no result, and save a third of the time.
_TOKEN = re.compile(rf" ?([a-z]++(?= )|{LINK}|[@#]\w+|<3|[:;=]-?[()DdPp/|](?!\w)|{_WORD}|[^\w\s\ufe0f\u200d])")
_EMOJI = re.compile(r"[\u2190-\u2bff\U0001f000-\U0001faff]")
_TAG = re.compile(rf"(?P<link>{LINK})|[#@?!]|[\r\n]+|{_EMOJI.pattern}")
_TAG_WORDS = {"#": "hashtag", "@": "mention", "?": "question", "!": "exclamation", "\r": "newline", "\n": "newline"}
_ADDRESS = re.compile(rf"{LINK}|@\w+")
_SHORTEST_WORD, _LONGEST_WORD = 4, 25

_NEGATIONS = frozenset(
    "against cannot neither never no nobody none nor not nothing nowhere without "
    "aint arent cant couldnt didnt doesnt dont hasnt havent isnt shouldnt wasnt werent wont wouldnt "
    "ayaw di hindi hnd hndi huwag wag wala walang "
    "belum bukan bukanlah enggak ga gak jangan kurang ngga nggak tak tanpa tiada tidak tidaklah "
    "bkn blm gk jgn tdk".split()
)
# A link or a handle is matched whole, so that no part of it is taken for slang.
_SLANG = re.compile(rf"{LINK}|[@#]?\w+(?:[-'/.]\w+)*")


class Preparation(Settings):
    """All that it takes to do the same again, so that a saved model needs no file of the user's."""

    steps: tuple[Step, ...] = ()
    languages: tuple[Language, ...] = ("en",)
    keep_negations: bool = True
    slang: dict[str, str] = {}  # noqa: RUF012, since pydantic copies it

    def __call__(self, texts: Iterable[str]) -> list[str]:
        if not self.steps:
            return list(texts)
        prepared = (html.unescape(text).replace("’", "'") for text in texts)
        for step in self._functions:
            prepared = map(step, prepared)  # type: ignore[assignment]
        return list(prepared)

    def __reduce__(self) -> tuple[Any, ...]:
        """For worker processes, which make the functions anew."""
        return self.model_validate, (self.model_dump(),)

    @cached_property
    def _functions(self) -> list[Callable[[str], str]]:
        return [self._function(step) for step in self.steps]

    def _function(self, step: Step) -> Callable[[str], str]:
        match step:
            case "tags":
                return lambda text: _TAG.sub(_tag_in_words, text)
            case "emoji":
                return lambda text: " ".join(_EMOJI.sub(_tag_in_words, text.replace("\ufe0f", "")).split())
            case "links":
                return lambda text: re.sub(LINK, "link", text)
            case "lower":
                return str.lower
            case "tokens":
                return lambda text: " ".join(_TOKEN.findall(text))
            case "symbols":
                return lambda text: " ".join(w for w in re.findall(_WORD, _ADDRESS.sub(" ", text)) if not w.isdigit())
            case "slang":
                return lambda text: re.sub(r"\S+", self._spelled_out, text)
            case "length":
                return self._word_by_word(lambda word: word * (_SHORTEST_WORD <= len(word) <= _LONGEST_WORD))
            case "lemmas":
                from simplemma import lemmatize

                return self._word_by_word(lambda word: _in_case_of(word, lemmatize(word, self.languages)))
            case "stop-words":
                from stopwordsiso import stopwords

                common = stopwords(self.languages)
                return self._word_by_word(lambda word: word * (word.lower() not in common))

    def _word_by_word(self, change: Callable[[str], str]) -> Callable[[str], str]:
        @lru_cache(2**18)
        def changed(word: str) -> str:
            is_negation = word.lower() in _NEGATIONS or word.lower().endswith("n't")
            return word if is_negation and self.keep_negations else change(word)

        return lambda text: " ".join(filter(None, map(changed, text.split())))

    def _spelled_out(self, match: re.Match[str]) -> str:
        token = match[0]
        return self.slang.get(token.lower()) or _SLANG.sub(lambda word: self.slang.get(word[0].lower(), word[0]), token)


def _tag_in_words(match: re.Match[str]) -> str:
    first = match[0][0]
    words = "link" if match.lastgroup else _TAG_WORDS.get(first) or unicodedata.name(first, "").lower()
    return f" {words} "


def _in_case_of(word: str, lemma: str) -> str:
    return lemma.lower() if word.islower() else lemma
