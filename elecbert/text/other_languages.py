"""Which languages a body of posts is in, and which posts are surely in none of them.

A post that is wrongly left out is missing from a vote share, so a post in doubt is kept. Frequent words settle most
posts in bulk, and the identifier, which is slow, reads only the rest.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.parallel import ParallelMap
from elecbert.text.language import (
    NO_LANGUAGE,
    is_long_enough,
    language_of,
    language_of_tag,
    odds_of,
    plain_words,
    telling_words,
    with_relatives,
)

type Column = pa.Array | pa.ChunkedArray

_TELLING_SHARE = 0.05
# How likely the known languages may be, relative to the likeliest: by the text alone, and if its tag agrees.
_ODDS, _ODDS_IF_TAGGED = 0.01, 0.1
_SAMPLE = 1000
# A rarer language is too little to learn from, and may be the identifier's mistake.
_RARE_SHARE, _RARE_POSTS = 0.02, 2
# Rare ones count after all if they add up to more: a language that the identifier lacks looks like many.
_UNCOVERED_SHARE = 0.04

_parallel_map = ParallelMap(worth_it_from=50_000)


def are_in_other_languages(texts: Column, languages: Sequence[str], tags: Column | None = None) -> np.ndarray:
    """`tags` is a `lang` column. A tag for one of `languages` is trusted, and any other must fit the text."""
    known = with_relatives(languages)
    tagged_known, tagged_other = _read_tags(pa.nulls(len(texts), pa.string()) if tags is None else tags, known)
    in_doubt = ~tagged_known
    in_doubt[in_doubt] = ~_have_telling_words(texts.filter(in_doubt), languages)
    doubted = texts.filter(in_doubt).to_pylist(), tagged_other[in_doubt].tolist()
    in_doubt[in_doubt] = _parallel_map(partial(_are_other, known), *doubted)
    return in_doubt


def languages_of(texts: Column) -> list[str]:
    """The fewest languages that cover nearly all the posts, commonest first. Empty if they are too short to tell."""
    rest = sample = sample_of(texts)
    found, languages = Counter(map(language_of, sample.to_pylist())), list[str]()
    if 2 * found[NO_LANGUAGE] > len(sample):
        return []
    while unlisted := [code for code, _ in found.most_common() if code not in (NO_LANGUAGE, *languages)]:
        is_rare = found[unlisted[0]] <= max(_RARE_SHARE * len(sample), _RARE_POSTS)
        if languages and is_rare and len(rest) <= max(_UNCOVERED_SHARE * len(sample), _RARE_POSTS):
            break
        languages.append(unlisted[0])
        rest = rest.filter(are_in_other_languages(rest, languages))
        found = Counter(map(language_of, rest.to_pylist()))
    return languages


def sample_of(texts: Column) -> Column:
    """Evenly spaced, so the same posts give the same sample."""
    return texts.take(np.linspace(0, len(texts) - 1, min(len(texts), _SAMPLE)).astype(int))


def _read_tags(tags: Column, known: set[str]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each names a known language, and whether it is the code of another."""
    tags = tags.cast(pa.string())
    distinct = pc.unique(tags)
    codes = [language_of_tag(tag or "") for tag in distinct.to_pylist()]
    verdicts = np.array([(code in known, code not in known and len(code) == 2) for code in codes], bool).reshape(-1, 2)
    is_known, is_other = verdicts[np.asarray(pc.index_in(tags, distinct), int)].T
    return is_known, is_other


def _have_telling_words(texts: Column, languages: Sequence[str]) -> np.ndarray:
    telling = sorted(frozenset().union(*map(telling_words, languages)))
    # Most lists are ASCII, for which lower-casing is much quicker.
    lower = pc.ascii_lower if "".join(telling).isascii() else pc.utf8_lower
    posts = pc.ascii_split_whitespace(lower(texts.fill_null("")))
    is_telling = pc.is_in(pc.list_flatten(posts), pa.array(telling, texts.type))
    counts = np.bincount(np.asarray(pc.list_parent_indices(posts).filter(is_telling), int), minlength=len(texts))
    return counts >= _TELLING_SHARE * np.asarray(pc.list_value_length(posts))


def _are_other(known: set[str], texts: list[str | None], tagged_other: list[bool]) -> np.ndarray:
    is_other = cache(partial(_is_other, known=known))  # retweets are many
    return np.fromiter(map(is_other, texts, tagged_other, strict=True), bool, len(texts))


def _is_other(text: str | None, is_tagged_other: bool, known: set[str]) -> bool:
    words = plain_words(text or "")
    # A word or two may be a name. Scripts with no spaces are not ASCII.
    may_be_a_name = len(words) <= (1 if is_tagged_other else 2) and "".join(words).isascii()
    if may_be_a_name or not (is_tagged_other or is_long_enough(words)):
        return False
    return odds_of(known, words) < (_ODDS_IF_TAGGED if is_tagged_other else _ODDS)
