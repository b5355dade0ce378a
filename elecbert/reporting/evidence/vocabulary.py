"""The words that set each class apart, and the posts that are most like the rest of theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from math import sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.tables import text_hashes
from elecbert.election.definition import Election
from elecbert.election.targets import targets_of
from elecbert.estimation.inputs import columns
from elecbert.reporting.evidence.corpus import EVERYBODY, Corpus
from elecbert.reporting.privacy.disclosure import are_several
from elecbert.reporting.privacy.languages import WORD, Languages
from elecbert.reporting.privacy.masking import (
    LINK,
    NUMBER,
    candidates_words,
    plain_text,
    without_addresses,
    without_names,
)
from elecbert.text.copies import copy_groups

_TOKEN = re.compile(rf"{re.escape(LINK)}|{re.escape(NUMBER)}|(#?{WORD.pattern}(?:'\w+)*)")
_NUMBERS = re.compile(r"^\d+$|\d{5}")
_RETWEETED = r"^RT @?(?P<source>\w+):"
_LONGEST_WORD = 30
_POSTS_PER_AUTHOR = 5  # in each class
_MOST_OVERLAP = 0.5


@dataclass(frozen=True)
class Post:
    text: str  # masked
    words: frozenset[str]
    label: str  # its class, or EVERYBODY if it has none
    about: set[str]
    is_about_one: bool
    shown_words: frozenset[str] = frozenset()  # those that several people used


@dataclass(frozen=True)
class Word:
    word: str
    posts: int
    percent: float
    percent_elsewhere: float


def masked_posts(corpus: Corpus, election: Election | None) -> list[Post]:
    """Each text once and few of any author's, so that neither a viral post nor a bot speaks for a class."""
    if not len(sample := corpus.sample):
        return []
    plain = list(map(plain_text, sample["text"].to_pylist()))
    texts = without_addresses(plain, election)
    languages, public = Languages(texts), candidates_words(election)
    texts = without_names(texts, corpus.names, election, languages)
    ignored = languages.stop_words | public | {f"#{word}" for word in public}
    wordings = copy_groups(pa.array(plain)).tolist()
    labels = sample["label"].fill_null(EVERYBODY).to_pylist()
    authors, has_author = (one.tolist() for one in columns.authors(sample))
    is_about_one = election.named_in(sample["text"]).sum(axis=1) < 2 if election else np.ones(len(sample), bool)

    posts: dict[tuple[int, str], Post] = {}
    taken: Counter[tuple[int, str]] = Counter()
    for at, (wording, label, about) in enumerate(zip(wordings, labels, _subjects(sample, election), strict=True)):
        if (wording, label) in posts:
            posts[wording, label].about.update(about)
        elif taken[authors[at], label] < _POSTS_PER_AUTHOR:
            taken[authors[at], label] += has_author[at]
            posts[wording, label] = Post(texts[at], _words(texts[at]) - ignored, label, about, bool(is_about_one[at]))
    words = {wording: post.words for (wording, _), post in posts.items()}
    shown = _used_by_several(words, _writers(sample, wordings), languages)
    return [replace(post, shown_words=post.words & shown) for post in posts.values()]


def _subjects(sample: pa.Table, election: Election | None) -> list[set[str]]:
    if not election:
        return [{target} for target in sample["target"].to_pylist()]
    return [set(compress(election.names, row)) for row in targets_of(sample, election).tolist()]


def _words(text: str) -> frozenset[str]:
    tokens = (token.removesuffix("'s") for token in _TOKEN.findall(text.lower().replace("’", "'")))
    return frozenset(word for word in tokens if 1 < len(word) <= _LONGEST_WORD and not _NUMBERS.search(word))


def _writers(sample: pa.Table, wordings: Sequence[int]) -> dict[int, int]:
    """Who wrote each text, where that is known. Whoever retweets or copies a text did not."""
    author, has_author = columns.authors(sample)
    source = pc.struct_field(pc.extract_regex(sample["text"], _RETWEETED), "source")
    has_source = np.asarray(pc.is_valid(source))
    writer = np.where(has_source, text_hashes(pc.utf8_lower(source)), author)
    is_known = has_source | (has_author & ~np.asarray(sample["is_retweet"]))
    claims = defaultdict(set)
    for wording, one in compress(zip(wordings, writer.tolist(), strict=True), is_known):
        claims[wording].add(one)
    return {wording: theirs.pop() for wording, theirs in claims.items() if len(theirs) == 1}


def _used_by_several(words: dict[int, frozenset[str]], writers: dict[int, int], languages: Languages) -> set[str]:
    authors = defaultdict(set)
    anonymous: Counter[str] = Counter()
    for wording, its_words in words.items():
        if wording in writers:
            for word in its_words:
                authors[word].add(writers[wording])
        else:
            anonymous.update(its_words)
    return {
        word
        for word in {*authors, *anonymous}
        if are_several(len(authors[word]), anonymous[word], is_public=word in anonymous and languages.is_common(word))
    }


def top_words(theirs: Sequence[Post], others: Sequence[Post], most: int) -> list[Word]:
    """By how much likelier one of `theirs` is to hold the word."""
    here, elsewhere = (_counted(post.shown_words for post in posts) for posts in (theirs, others))
    words = [
        Word(word, posts, 100 * posts / len(theirs), 100 * elsewhere[word] / max(len(others), 1))
        for word, posts in here.items()
        if posts > 1
    ]
    words.sort(key=lambda one: (one.percent_elsewhere - one.percent, one.word))
    return [one for one in words[:most] if one.percent > one.percent_elsewhere]


def typical(posts: Sequence[Post], most: int) -> list[Post]:
    """Those nearest the mean of their words, by cosine, and unlike each other."""
    counts = _counted(post.words for post in posts)

    def likeness(post: Post) -> float:
        return sum(sqrt(counts[word] - 1) for word in sorted(post.words)) / sqrt(len(post.words) or 1)

    chosen: list[Post] = []
    for post in sorted(posts, key=likeness, reverse=True):
        if all(len(post.words & one.words) < _MOST_OVERLAP * len(post.words) for one in chosen):
            chosen.append(post)
        if len(chosen) == most:
            break
    return chosen


def _counted(words: Iterable[frozenset[str]]) -> Counter[str]:
    return Counter(chain.from_iterable(words))
