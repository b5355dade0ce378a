"""What the posts are about, as a start for a dictionary of topics: their distinctive phrases and their hashtags."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log

import pyarrow as pa

from elecbert.data.parsing.strings import name_key
from elecbert.election.definition import Election
from elecbert.election.suggestions import Vocabulary

_MOST_PHRASES, _MOST_HASHTAGS = 15, 10
_FEWEST_POSTS = 5
# A phrase's words must come together this many times as often as they would by chance.
_LEAST_LIFT = 10
_TOKEN = re.compile(r"[@#]?\w[\w\u0900-\u0dff'’]*|[^\w\s-]")
_BOILERPLATE = {"rt", "amp", "via", "br", "quot", "href"}


def suggested_topics(vocabulary: Vocabulary, election: Election | None) -> dict[str, list[str]]:
    """Each with its terms, as a topics file takes them. Copies count once, and the candidates' names are left out."""
    import stopwordsiso

    stop_words = stopwordsiso.stopwords(["en", *vocabulary.languages]) | _BOILERPLATE
    texts = (_TOKEN.findall(text.lower().replace("’", "'")) for text in vocabulary.texts.to_pylist())
    posts = list({tuple(one for one in tokens if one[0].isalpha()): tokens for tokens in texts}.values())
    words = Counter(word for tokens in posts for word in dict.fromkeys(tokens))
    hashtags = [one for one, n in words.most_common() if one[0] == "#" and one[1:2].isalpha() and n >= _FEWEST_POSTS]
    hashtags = list(map(vocabulary.spelling, hashtags))
    topics: dict[str, list[str]] = {}
    for terms, most in ((list(_phrases(posts, words, stop_words)), _MOST_PHRASES), (hashtags, _MOST_HASHTAGS)):
        for term in _naming_nobody(terms, election)[:most]:
            topics.setdefault(name_key(term), []).append(term)
    return {terms[0].lstrip("#"): terms for terms in topics.values()}


def _phrases(posts: Sequence[list[str]], words: Counter[str], stop_words: set[str]) -> Iterator[str]:
    """Pairs of words by local mutual information, which favours those that are both common and closely bound."""
    content = {word for word in words if word[0].isalpha() and word[1:] and "'" not in word} - stop_words
    pairs = Counter(pair for tokens in posts for pair in dict.fromkeys(pairwise(tokens)) if content.issuperset(pair))
    total = words.total()
    lifts = {pair: n * total / (words[pair[0]] * words[pair[1]]) for pair, n in pairs.items() if n >= _FEWEST_POSTS}
    ranked = sorted(lifts, key=lambda pair: -pairs[pair] * log(lifts[pair]))
    return (" ".join(pair) for pair in ranked if lifts[pair] >= _LEAST_LIFT)


def _naming_nobody(terms: list[str], election: Election | None) -> list[str]:
    if not (election and terms):
        return terms
    names = {word.lower() for aliases in election.aliases.values() for alias in aliases for word in alias.split()}
    names_somebody = election.named_in(pa.array(terms)).sum(axis=1)
    return [
        term for term, named in zip(terms, names_somebody, strict=True) if not named and names.isdisjoint(term.split())
    ]
