"""Words in the posts that come close to a candidate's name, and that no alias matches yet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.data.tables import Texts, count_values
from elecbert.election.definition import Election
from elecbert.election.names.aliases import Alias, is_organisation, stop_words
from elecbert.election.names.folding import fold, folded
from elecbert.election.names.mentions import Matcher, what_is_said

SAMPLED_TEXTS = 5000
_WORD = re.compile(r"[@#]?[\w\u0900-\u0dff]+")
# What a candidate's own handle adds to their name. Any other word may be a relative's, a fan's or a critic's.
_HANDLE_AFFIXES = re.compile(
    r"(?:real|the|official|oficial|team|iam|vote|vp|sen(?:ator)?|gov(?:ernor)?|rep|pres(?:ident)?|mp|hq|for[a-z]+|_|\d)*"
)
_MOST_SUGGESTIONS = 8
_POSTS_PER_USE = 4000  # a word must be used once in so many posts
_FEW_POSTS = 200  # among fewer, a single use counts
_LONGEST_ENDING = 4
_SHORTEST_NAME = 4  # within a letter of a shorter one lie too many words


class Vocabulary:
    """The words, hashtags and handles of a sample of posts, counted in lower case."""

    def __init__(self, texts: Texts, languages: Sequence[str] = ("en",)) -> None:
        texts = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts, pa.string())
        self.texts = what_is_said(folded(texts))
        self.languages = languages
        self.as_written: Counter[str] = Counter()
        for token, count in count_values(pc.list_flatten(pc.utf8_split_whitespace(self.texts))).items():
            for word in _WORD.findall(token):
                self.as_written[word] += count
        self.counts: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}
        for word, count in self.as_written.most_common():
            self.counts[word.lower()] += count
            self._spellings.setdefault(word.lower(), word)

    def spelling(self, word: str) -> str:
        """The usual one, but never in capitals, which would make an acronym of it."""
        usual = self._spellings.get(word, word)
        return usual.title() if usual.isupper() and usual[0] not in "@#" else usual

    def is_mostly_capitalised(self, word: str) -> bool:
        return 3 * self.as_written[word] < self.counts[word]

    def is_another_word(self, word: str, name: str = "") -> bool:
        """Whether the dictionary has it, other than as a form of `name`."""
        import simplemma

        for language in self.languages:
            with suppress(ValueError):  # it has no dictionary for the language
                if simplemma.is_known(word, language):
                    return fold(simplemma.lemmatize(word, language)).lower() != name
        return word in stop_words()


def nearest_word(election: Election, name: str, vocabulary: Vocabulary) -> str | None:
    """The frequent word that is spelled most like one of a candidate's names."""
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    words = [word for word in _unmatched(election, vocabulary.counts) if word not in stop_words()]
    odds: dict[str, float] = {}
    for part in _parts([name, *election.aliases[name]]):
        limit = (len(part) + 1) // 3
        for word, edits, _ in extract(part, words, scorer=OSA.distance, score_cutoff=limit, limit=None):
            odds[word] = max(odds.get(word, 0), vocabulary.counts[word] / 30**edits)
    return vocabulary.spelling(max(odds, key=odds.__getitem__)) if odds else None


def check_named(election: Election, mentions: Mapping[str, int], texts: pa.ChunkedArray) -> None:
    """A misspelt name must not get a share. `texts` are some of the posts, those that name nobody included.

    With a file's own targets, it is enough that a candidate is named in the texts.
    """
    texts = texts[:SAMPLED_TEXTS].fill_null("")
    are_named = election.named_in(texts).sum(axis=0)
    unnamed = [
        name for name, is_named in zip(election.names, are_named, strict=True) if not (is_named or mentions[name])
    ]
    if not unnamed:
        return
    vocabulary = Vocabulary(texts)
    findings = []
    for name in unnamed:
        nearest = nearest_word(election, name, vocabulary)
        findings.append(f"No post names {name}" + (f"; did you mean {nearest}?" if nearest else "."))
    raise ElecbertError(
        " ".join(findings),
        "Correct the name or add an alias in the election file, or take the candidate out. `inspect` suggests aliases.",
        Message("If the posts are about somebody whom they do not name, give {}.", Option("about")),
    )


def suggested_aliases(election: Election, vocabulary: Vocabulary) -> dict[str, dict[str, int]]:
    """For each candidate, aliases with the number of sampled posts that each would add, most first."""
    least = max(1 if len(vocabulary.texts) < _FEW_POSTS else 2, len(vocabulary.texts) // _POSTS_PER_USE)
    frequent = _unmatched(election, (word for word, count in vocabulary.counts.items() if count >= least))
    named = election.named_in(vocabulary.texts)
    found = {}
    for at, name in enumerate(election.names):
        proposals = list(_Neighbourhood(election, name, vocabulary, frequent).aliases())
        if not named[:, at].any() and (nearest := nearest_word(election, name, vocabulary)):
            proposals.insert(0, nearest)
        found[name] = _most_useful(list(dict.fromkeys(proposals)), vocabulary.texts.filter(~named[:, at]), least)
    claims = Counter(alias.lower() for aliases in found.values() for alias in aliases)
    return {name: {one: n for one, n in aliases.items() if claims[one.lower()] == 1} for name, aliases in found.items()}


def _most_useful(aliases: list[str], unnamed_texts: pa.Array, least: int) -> dict[str, int]:
    """Each is credited only with the posts that no better one adds."""
    if not aliases:
        return {}
    rules = [Alias(alias, "capitals" if alias.isupper() and alias[0] not in "@#" else "any") for alias in aliases]
    texts = unnamed_texts.filter(Matcher([rules])(unnamed_texts)[:, 0])
    adds = Matcher([rule] for rule in rules)(texts)
    chosen: dict[str, int] = {}
    while len(chosen) < _MOST_SUGGESTIONS and (gains := adds.sum(axis=0)).max() >= least:
        best = gains.argmax()
        chosen[aliases[best]] = int(gains[best])
        adds = adds[~adds[:, best]]
    return chosen


def _unmatched(election: Election, words: Iterable[str]) -> list[str]:
    words = list(words)
    is_matched = election.named_in(pa.array(words, pa.string())).sum(axis=1)
    return [word for word, matched in zip(words, is_matched, strict=True) if not matched]


def _parts(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for name in names for word in _WORD.findall(fold(name).lower())))


class _Neighbourhood:
    """The frequent words that lie near one candidate's names, and near no rival's."""

    def __init__(self, election: Election, name: str, vocabulary: Vocabulary, frequent: list[str]) -> None:
        self.vocabulary = vocabulary
        self.own_words = _parts([name])
        self.is_a_person = " " in name and not is_organisation(name)
        rivals = (one for other, aliases in election.aliases.items() if other != name for one in (other, *aliases))
        self.rivals = {word for word in _parts(rivals) if word[0] not in "@#"}
        single = (parts[0] for alias in election.aliases[name] if len(parts := _parts([alias])) == 1)
        self.names = [word for word in single if word[0] not in "@#" and word not in stop_words()]
        self.acronyms = [alias.text.lower() for alias in election.alias_rules[name] if alias.case == "capitals"]
        long_rivals = [rival for rival in self.rivals if len(rival) >= _SHORTEST_NAME]
        self.words = [
            word for word in frequent if word not in self.rivals and not any(map(word.__contains__, long_rivals))
        ]

    def aliases(self) -> Iterator[str]:
        yield from map(self.vocabulary.spelling, chain(self._given_names, self._most_used(self._tags())))
        for name in self._long_names:
            yield from self._inflections(name)
            yield from map(self.vocabulary.spelling, self._most_used(self._misspellings(name)))
        yield from (word for word in self.acronyms if word in self.words and not self.vocabulary.is_another_word(word))
        initials = "".join(word[0] for word in self.own_words)
        if len(initials) > 2 and initials in self.words and not self.vocabulary.is_another_word(initials):
            yield initials.upper()

    def _most_used(self, words: Iterable[str]) -> list[str]:
        return sorted(words, key=self.vocabulary.counts.__getitem__, reverse=True)[: 2 * _MOST_SUGGESTIONS]

    @cached_property
    def _long_names(self) -> list[str]:
        return [name for name in (*self.names, *self._given_names) if len(name) >= _SHORTEST_NAME]

    @cached_property
    def _words_before(self) -> list[str]:
        """Those that often come just before the name, and seldom anywhere else."""
        if not self.names:
            return []
        pattern = rf"(?i)(?P<word>[@#]?\pL+) (?:{'|'.join(self.names)})"
        texts = self.vocabulary.texts.filter(pc.match_substring_regex(self.vocabulary.texts, f"(?i) {self._usual}"))
        before = count_values(pc.utf8_lower(pc.struct_field(pc.extract_regex(texts[:2000], pattern), "word")))
        scale, counts = max(len(texts) / 2000, 1), self.vocabulary.counts
        return [word for word, n in before.items() if n * scale >= max(3, counts[self._usual] / 20, counts[word] / 5)]

    @cached_property
    def _usual(self) -> str:
        return max(self.names, key=self.vocabulary.counts.__getitem__)

    @cached_property
    def _given_names(self) -> list[str]:
        """The other words of the candidate's own name, and names that the posts put before it."""
        vocabulary = self.vocabulary

        def is_a_name(word: str, *, is_own: bool) -> bool:
            if len(word) < 3 or word not in self.words or word in stop_words() or word.startswith("part"):
                return False
            signs = vocabulary.is_mostly_capitalised(word), not vocabulary.is_another_word(word)
            return (any(signs) or self.is_a_person) if is_own else all(signs)

        own = [word for word in self.own_words if is_a_name(word, is_own=True)]
        return list(dict.fromkeys([*own, *(word for word in self._words_before if is_a_name(word, is_own=False))]))

    def _tags(self) -> Iterator[str]:
        if not self._long_names:
            return
        has_a_name = re.compile("|".join(self._long_names))
        pieces = sorted({*self._long_names, *self.own_words, *self._words_before}, key=len, reverse=True)
        piece = "(?:" + "|".join(one for one in pieces if len(one) > 1) + ")"
        affixes = _HANDLE_AFFIXES.pattern
        own_handle = re.compile(rf"@{affixes}(?:{piece}_?[a-z]?_?)?{piece}{affixes}")
        for word in filter(has_a_name.search, self.words):
            is_compound = word[0] == "#" and len(has_a_name.sub("", word)) > 3  # not #trumpet
            if own_handle.fullmatch(word) or (is_compound and not self.vocabulary.is_another_word(word[1:])):
                yield word

    def _inflections(self, name: str) -> list[str]:
        stem = name[:-1] if len(name) > _SHORTEST_NAME and name[-1] in "aeiouyаеиоуыяй" else name
        longer = [word for word in self.words if word.startswith(stem) and not name.startswith(word)]
        forms = [
            word
            for word in self._most_used(longer)
            if len(word) <= len(name) + _LONGEST_ENDING and not self.vocabulary.is_another_word(word, name)
        ]
        uses = self.vocabulary.counts.__getitem__
        # A stem is for a name that is often inflected, and only where it takes in little else.
        if len(forms) > 1 and sum(map(uses, forms)) >= max(uses(name) / 10, 0.9 * sum(map(uses, longer))):
            shared = name if all(form.startswith(name) for form in forms) else stem
            return [self.vocabulary.spelling(forms[0])[: len(shared)] + "*"]
        return list(map(self.vocabulary.spelling, forms))

    def _misspellings(self, name: str) -> Iterator[str]:
        from rapidfuzz.distance import OSA

        limit = (len(name) > _SHORTEST_NAME) + (len(name) > 8)
        for word in self.words:
            is_close = word[0] == name[0] and len(word) >= _SHORTEST_NAME and OSA.distance(word, name) <= limit
            is_cut_off = name.startswith(word) and name[-1] != name[-2]  # as the end of a retweet is
            if is_close and not is_cut_off and not self.vocabulary.is_another_word(word, name):
                yield word
