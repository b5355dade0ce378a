"""The everyday words of the languages that the posts are in."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain

import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES, DefaultDictionaryFactory
from wordcloud import STOPWORDS

# With their combining marks, which `\w` leaves out.
LETTERS = r"\w\u0300-\u036f\u0900-\u0dff\u0e00-\u0e7f"
WORD = re.compile(f"[{LETTERS}]+")

# The English list of stopwordsiso would also drop "good", "great" and "problem".
_ENGLISH = frozenset({*STOPWORDS, "rt", "amp", "via", "will", "us", "im", "dont"})
_LANGUAGE_SHARE = 0.08  # of all words
_POSTS_READ = 2000
_DICTIONARIES = DefaultDictionaryFactory()


class Languages:
    """English, and each language whose own stop words are a good part of `texts`."""

    def __init__(self, texts: Sequence[str]) -> None:
        counts = Counter(chain.from_iterable(WORD.findall(text.casefold()) for text in texts[:_POSTS_READ]))
        english = stopwordsiso.stopwords("en")
        self._others = [
            language
            for language in stopwordsiso.langs() - {"en"}
            if sum(counts[word] for word in stopwordsiso.stopwords(language) - english if len(word) > 1)
            > _LANGUAGE_SHARE * counts.total()
        ]
        self.stop_words = _ENGLISH.union(*map(stopwordsiso.stopwords, self._others))

    def is_common(self, word: str) -> bool:
        """Whether a dictionary has it in lower case, as it has `baker` and not `maud`."""
        return any(one.get(word, "").islower() for one in self._dictionaries)

    @cached_property
    def _dictionaries(self) -> list[Mapping[str, str]]:
        return [_DICTIONARIES.get_dictionary(one) for one in ("en", *self._others) if one in SUPPORTED_LANGUAGES]
