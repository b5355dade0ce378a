"""The words that mark each class, and the posts that are most like the rest of theirs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, compress
from math import sqrt

import numpy as np
import pyarrow as pa
import stopwordsiso
from wordcloud import STOPWORDS

from elecbert.election.definition import Election
from elecbert.election.targets import targets_of
from elecbert.estimation import columns
from elecbert.reporting.evidence.corpus import EVERYBODY, Corpus
from elecbert.reporting.privacy.masking import LINK, NUMBER, SOMEONE, WORD, Mask, words_of

# What is outside the group, such as the <br> in a YouTube comment, is passed over.
_TOKEN = re.compile(rf"</?[a-z]+(?: href=[^>]*| ?/)?>|{re.escape(LINK)}|{re.escape(NUMBER)}|(#?{WORD}(?:'\w+)*)")
# The English list of stopwordsiso would also drop "good", "great" and "problem".
_ENGLISH = frozenset({*STOPWORDS, "rt", "amp", "via", "will", "us", "im", "dont"})
_LANGUAGE_SHARE = 0.08  # of all words, for a language's stop words to be dropped
_POSTS_FOR_LANGUAGES = 2000
_LONGEST_WORD = 30
_POSTS_PER_AUTHOR = 5  # in each class
_MOST_OVERLAP = 0.5


@dataclass(frozen=True)
class Post:
    text: str  # masked
    words: frozenset[str]
    judged: str  # its class, or EVERYBODY if it has none
    about: set[str]
    is_about_one: bool


@dataclass(frozen=True)
class Word:
    word: str
    posts: int
    percent: float
    percent_elsewhere: float


def masked_posts(corpus: Corpus, election: Election | None) -> list[Post]:
    """Each text once and few of any author's, so that neither a viral post nor a bot speaks for a class."""
    sample = corpus.sample
    texts, authors = sample["text"].to_pylist(), sample["author"].to_pylist()
    common = _stop_words(texts[:_POSTS_FOR_LANGUAGES])
    mask = Mask(election, corpus.author_names, common)
    ignored = common | mask.public | {f"#{word}" for word in mask.public}
    classes = sample["judged"].fill_null(EVERYBODY).to_pylist()
    has_author = columns.authors(sample)[1].tolist()
    is_about_one = election.named_in(sample["text"]).sum(axis=1) < 2 if election else np.ones(len(sample), bool)

    posts: dict[tuple[str, str], Post] = {}
    taken: Counter[tuple[str, str]] = Counter()
    for at, (text, judged, about) in enumerate(
        zip(map(mask, texts), classes, _subjects(sample, election), strict=True)
    ):
        key = text.removeprefix(f"RT {SOMEONE}: "), judged
        if key in posts:
            posts[key].about.update(about)
        elif taken[authors[at], judged] < _POSTS_PER_AUTHOR:
            taken[authors[at], judged] += has_author[at]
            posts[key] = Post(text, _words(text) - ignored, judged, about, bool(is_about_one[at]))
    return list(posts.values())


def _subjects(sample: pa.Table, election: Election | None) -> list[set[str]]:
    if not election:
        return [{target} for target in sample["target"].to_pylist()]
    return [set(compress(election.names, row)) for row in targets_of(sample, election).tolist()]


def _words(text: str) -> frozenset[str]:
    tokens = (token.removesuffix("'s") for token in _TOKEN.findall(text.lower().replace("’", "'")))
    return frozenset(word for word in tokens if 1 < len(word) <= _LONGEST_WORD and not word.isdigit())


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
