"""The words that mark each class, and the posts that are most like the rest of theirs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from math import sqrt

import pyarrow as pa
import stopwordsiso
from wordcloud import STOPWORDS

from elecbert.election import Election
from elecbert.posts.targets import targets_of
from elecbert.reporting.masking import LINK, NUMBER, WORD, Mask, words_of
from elecbert.reporting.survey import EVERYBODY

_TOKEN = re.compile(rf"{re.escape(LINK)}|{re.escape(NUMBER)}|(#?{WORD}(?:'\w+)*)")
# The English list of stopwordsiso would also drop "good", "great" and "problem".
_ENGLISH = frozenset({*STOPWORDS, "rt", "amp", "via", "will", "us", "im", "dont"})
_LANGUAGE_SHARE = 0.08  # of all words, for a language's stop words to be dropped
_POSTS_FOR_LANGUAGES = 2000
_LONGEST_WORD = 30
_MOST_OVERLAP = 0.5


@dataclass(frozen=True)
class Post:
    text: str  # masked
    words: frozenset[str]
    judged: str  # its class, or EVERYBODY if it has none
    about: tuple[str, ...]


@dataclass(frozen=True)
class Word:
    word: str
    posts: int
    percent: float
    percent_elsewhere: float


def masked_posts(sample: pa.Table, election: Election | None) -> list[Post]:
    """Each distinct post once, so that a text that went viral is not taken for many."""
    texts = sample["text"].to_pylist()
    common = _stop_words(texts[:_POSTS_FOR_LANGUAGES])
    mask = Mask(election, sample["author"].drop_null().to_pylist(), common)
    ignored = common | mask.public | {f"#{word}" for word in mask.public}
    if election:
        about = [
            tuple(name for name, is_named in zip(election.names, row, strict=True) if is_named)
            for row in targets_of(sample, election).tolist()
        ]
    else:
        about = [(name,) for name in sample["target"].to_pylist()]

    posts = {}
    for text, judged, whom in zip(
        map(mask, texts), sample["judged"].fill_null(EVERYBODY).to_pylist(), about, strict=True
    ):
        tokens = {token.removesuffix("'s") for token in _TOKEN.findall(text.lower().replace("’", "'"))} - ignored
        words = frozenset(word for word in tokens if 1 < len(word) <= _LONGEST_WORD and not word.isdigit())
        posts[text.removeprefix("RT @…: "), judged, whom] = Post(text, words, judged, whom)
    return list(posts.values())


def _stop_words(texts: Sequence[str]) -> frozenset[str]:
    """English, and each language whose own stop words are a good part of the text."""
    counts = Counter(chain.from_iterable(map(words_of, texts)))
    found, english = set(_ENGLISH), stopwordsiso.stopwords("en")
    for language in stopwordsiso.langs() - {"en"}:
        words = stopwordsiso.stopwords(language)
        if sum(counts[word] for word in words - english if len(word) > 1) > _LANGUAGE_SHARE * counts.total():
            found |= words
    return frozenset(found)


def marking_words(theirs: Sequence[Post], others: Sequence[Post], most: int) -> list[Word]:
    """By how much likelier one of `theirs` is to hold the word. A word of one post could identify its author."""
    here, elsewhere = _counted(theirs), _counted(others)
    words = [
        Word(word, posts, 100 * posts / len(theirs), 100 * elsewhere[word] / max(len(others), 1))
        for word, posts in here.items()
        if posts > 1
    ]
    words.sort(key=lambda one: (one.percent_elsewhere - one.percent, one.word))
    return [one for one in words[:most] if one.percent > one.percent_elsewhere]


def typical(posts: Sequence[Post], most: int) -> list[Post]:
    """Those nearest the mean of their words, by cosine, and unlike each other."""
    counts = _counted(posts)

    def likeness(post: Post) -> float:
        return sum(sqrt(counts[word] - 1) for word in sorted(post.words)) / sqrt(len(post.words) or 1)

    chosen: list[Post] = []
    for post in sorted(posts, key=likeness, reverse=True):
        if all(len(post.words & one.words) < _MOST_OVERLAP * len(post.words) for one in chosen):
            chosen.append(post)
        if len(chosen) == most:
            break
    return chosen


def _counted(posts: Iterable[Post]) -> Counter[str]:
    return Counter(chain.from_iterable(post.words for post in posts))
