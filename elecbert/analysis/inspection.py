"""`elecbert inspect`: what a careful analyst checks first, in one pass and with no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.analysis.findings import AliasUse, Inspection
from elecbert.analysis.sketches import DistinctCount, Reservoir, TopCounts
from elecbert.analysis.topic_suggestions import suggested_topics
from elecbert.common.api import public
from elecbert.data.options import ReadOptions
from elecbert.data.sources import PostsLike
from elecbert.data.tables import as_text, is_blank
from elecbert.election.definition import Election, ElectionLike
from elecbert.election.names.aliases import Alias
from elecbert.election.names.mentions import Matcher
from elecbert.election.posts import Posts
from elecbert.election.suggestions import Vocabulary, suggested_aliases
from elecbert.election.targets import are_further_rows, targets_of
from elecbert.estimation.inputs import columns
from elecbert.study.arguments import takes_study
from elecbert.text.language import NO_LANGUAGE, language_of, language_of_tag

_SAMPLE, _LANGUAGE_SAMPLE = 20_000, 1000
_CHARACTERS_SAMPLED = 1000  # of each post
_TOP_AUTHORS, _EXAMPLES, _EXAMPLE_CHARACTERS = 5, 2, 280
_MAIN_LANGUAGE = 10  # percent of posts, from which a language's dictionary is consulted


@public
@takes_study("read", "label")
def inspect(
    posts: PostsLike,
    election: ElectionLike | None = None,
    *,
    about: str | Sequence[str] | None = None,
    **reading: Unpack[ReadOptions],
) -> Inspection:
    """Say what is in the posts and how they were read. With an election, also whom they name, and what is missed."""
    reader = Posts(posts, reading, election=Election.load(election) if election else None, about=about)
    return inspect_posts(reader, suggests_topics=True)


def inspect_posts(posts: Posts, *, suggests_topics: bool = False) -> Inspection:
    """Reads `posts` through. Pass `posts.again()` to leave a reader's own row counts untouched."""
    election = posts.election
    overview, mentions = _Overview(election), election and _Mentions(election)
    for table in posts:
        is_first = ~are_further_rows(table)
        overview.add(table.filter(is_first), rows=len(table))
        if mentions:
            mentions.add(table, is_first)
    found = Inspection(**asdict(posts.row_counts), column_reasons=dict(posts.column_reasons))
    overview.fill(found)
    main = [code for code, share in found.languages.items() if share >= _MAIN_LANGUAGE and code != NO_LANGUAGE]
    vocabulary = Vocabulary(overview.sample.texts, main or ["en"])
    if mentions:
        mentions.fill(found, vocabulary)
    if suggests_topics:
        found.suggested_topics = suggested_topics(vocabulary, election)
    return found


class _Overview:
    def __init__(self, election: Election | None) -> None:
        self.election = election
        self.counts: Counter[str] = Counter()
        self.days: Counter[int] = Counter()
        self.sample = Reservoir(_SAMPLE)
        self.wordings, self.authors = DistinctCount(), DistinctCount()
        self.top_authors, self.language_tags = TopCounts(), TopCounts()

    def add(self, table: pa.Table, rows: int) -> None:
        has_text = ~np.asarray(is_blank(table["text"]))
        wording, is_retweet = columns.wordings(table)
        is_original = has_text & ~is_retweet
        self.counts.update(rows=rows, posts=len(table), empty=int((~has_text).sum()))
        self.counts.update(retweets=int(is_retweet.sum()), originals=int(is_original.sum()))
        self.wordings.add(wording[is_original])
        self.sample.add(pc.utf8_slice_codeunits(table["text"].filter(has_text), 0, _CHARACTERS_SAMPLED))
        days = columns.days(table, self.election.timezone if self.election else "UTC")
        days, counts = np.unique(days, return_counts=True)
        self.days.update(dict(zip(days.tolist(), counts.tolist(), strict=True)))
        author, has_author = columns.authors(table)
        if has_author.any():
            self.authors.add(author[has_author])
            self.top_authors.add(table["author"].filter(has_author))
        if "lang" in table.column_names:
            self.language_tags.add(as_text(table["lang"]).fill_null(""))

    def fill(self, found: Inspection) -> None:
        found.rows, found.posts, found.empty, found.retweets = map(
            self.counts.__getitem__, ("rows", "posts", "empty", "retweets")
        )
        found.copies = max(self.counts["originals"] - self.wordings.total(), 0)
        found.undated = self.days.pop(columns.NO_DAY, 0)
        if self.days:
            found.first_day, found.last_day = (columns.day_of(end(self.days)).isoformat() for end in (min, max))
        if self.election:
            last = columns.day_number(self.election.date)
            found.after_election_day = sum(count for day, count in self.days.items() if day > last)
        found.authors, found.top_authors = self.authors.total(), self.top_authors.most_common(_TOP_AUTHORS)
        found.languages_from, languages = self._languages(found.posts)
        found.languages = {code: round(100 * n / languages.total(), 2) for code, n in languages.most_common()}

    def _languages(self, posts: int) -> tuple[str, Counter[str]]:
        tagged: Counter[str] = Counter()
        for tag, count in self.language_tags.most_common(1000).items():
            tagged[language_of_tag(tag)] += count
        if 2 * (tagged.total() - tagged[NO_LANGUAGE]) >= posts:
            return "column", tagged
        return "sample", Counter(map(language_of, self.sample.texts[:_LANGUAGE_SAMPLE].to_pylist()))


class _Mentions:
    def __init__(self, election: Election) -> None:
        self.election = election
        self.matchers = {name: Matcher([rule] for rule in rules) for name, rules in election.alias_rules.items()}
        self.uses = {name: [AliasUse() for _ in rules] for name, rules in election.alias_rules.items()}
        self.mentions = np.zeros(len(election.names), int)
        self.nobody = self.several = 0

    def add(self, table: pa.Table, is_first: np.ndarray) -> None:
        if not len(table):
            return
        about = np.logical_or.reduceat(targets_of(table, self.election), np.flatnonzero(is_first))
        self.mentions += about.sum(axis=0)
        self.nobody += int((about.sum(axis=1) == 0).sum())
        self.several += int((about.sum(axis=1) > 1).sum())
        for name, is_about in zip(self.election.names, about.T, strict=True):
            texts = table["text"].take(np.flatnonzero(is_first)[is_about])
            for use, is_used in zip(self.uses[name], self.matchers[name](texts).T, strict=True):
                use.posts += int(is_used.sum())
                if len(use.examples) < _EXAMPLES:
                    examples = (text[:_EXAMPLE_CHARACTERS] for text in texts.filter(is_used)[:20].to_pylist())
                    use.examples = list(dict.fromkeys([*use.examples, *examples]))[:_EXAMPLES]

    def fill(self, found: Inspection, vocabulary: Vocabulary) -> None:
        found.mentions = dict(zip(self.election.names, self.mentions.tolist(), strict=True))
        found.naming_nobody, found.naming_several = self.nobody, self.several
        found.aliases = {
            name: dict(zip(aliases, self.uses[name], strict=True)) for name, aliases in self.election.aliases.items()
        }
        scale = (found.posts - found.empty) / max(len(vocabulary.texts), 1)
        for name, gains in suggested_aliases(self.election, vocabulary).items():
            found.suggested_aliases[name] = list(gains)
            found.aliases_to_paste[name] = [*_as_typed(self.election.alias_rules[name]), *gains]
            found.suggested_posts[name] = {alias: round(gain * scale) for alias, gain in gains.items()}


def _as_typed(rules: Sequence[Alias]) -> list[str]:
    """Spelled so as to mean the same in a file. A surname that needs its capital still follows from the name."""
    return [
        text.title() if case == "any" and text.isupper() and text[0] not in "@#" else text
        for text, case, _ in rules
        if case != "capitalised"
    ]
