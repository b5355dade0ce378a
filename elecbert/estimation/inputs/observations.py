"""Every (post, candidate) and its class, as a few numbers each, so that millions fit in memory."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from elecbert.data.row_counts import RowCounts
from elecbert.election.definition import Election
from elecbert.election.suggestions import check_named
from elecbert.estimation.inputs.categories import Categories
from elecbert.estimation.inputs.classifiers import Sources, TeacherSample
from elecbert.estimation.inputs.text_sample import TextSample

UNCLASSIFIED = NO_REGION = -1
# A classifier's error on one text is taken to vary as much as one voter can.
_VARIANCE_OF_A_TEXT = 0.25


def _nowhere() -> np.ndarray:
    return np.array(False)


@dataclass(kw_only=True)
class Observations:
    """Each array has an entry for each (post, candidate)."""

    names: list[str]
    based_on: str | None  # "prediction", "label", "counts", or None for posts that nothing has classified
    row_counts: RowCounts
    first_texts: pa.ChunkedArray | None = None  # some posts, unless the file itself says whom all are about
    text_sample: TextSample = field(default_factory=TextSample)
    label_sources: dict[str, int] = field(default_factory=dict)
    regions: list[str] = field(default_factory=list)
    unknown_regions: list[str] = field(default_factory=list)
    unread_dates: list[str] = field(default_factory=list)  # examples
    sources: Sources = field(default_factory=Sources)
    teacher_sample: TeacherSample | None = None
    categories: dict[str, Categories] = field(default_factory=dict)  # the columns to group by, as they were asked for
    topics: dict[str, np.ndarray] | None = None  # whether it is on each
    author_hashes: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))  # by the author's number

    candidate: np.ndarray
    side: np.ndarray  # the polarity of its class, or UNCLASSIFIED
    p_against: np.ndarray
    p_for: np.ndarray
    weight: np.ndarray  # the user's
    frequency: np.ndarray  # how many independent posts it stands for: 1, except in a table of counts
    row: np.ndarray  # its place in the input
    post_id: np.ndarray  # a hash
    wording: np.ndarray  # a hash of the text, the same for its copies
    author: np.ndarray  # numbered from 0; a post with no author is its own
    has_author: np.ndarray
    has_text: np.ndarray
    is_retweet: np.ndarray
    day: np.ndarray  # since 1970, or NO_DAY
    region: np.ndarray  # its place in `regions`, or NO_REGION
    # These are 0 or false throughout unless they are given.
    source: np.ndarray = field(default_factory=lambda: np.array(0))  # its place in `sources`
    has_unread_date: np.ndarray = field(default_factory=_nowhere)
    is_labelled: np.ndarray = field(default_factory=_nowhere)  # by a person
    is_corrected: np.ndarray = field(default_factory=_nowhere)  # a prediction, by hand

    def __post_init__(self) -> None:
        for name in ("source", "has_unread_date", "is_labelled", "is_corrected"):
            setattr(self, name, np.broadcast_to(getattr(self, name), len(self)))

    def __len__(self) -> int:
        return len(self.candidate)

    @cached_property
    def is_unclassified(self) -> np.ndarray:
        """Whether nothing says which side it takes: it has no class, and no sample stands for it."""
        if self.teacher_sample is None:
            return self.side == UNCLASSIFIED
        return (self.side == UNCLASSIFIED) & (np.isnan(self.teacher_sample.weight) | ~self.has_text)

    @cached_property
    def is_peoples(self) -> np.ndarray:
        return self.is_labelled | self.is_corrected

    @cached_property
    def is_copied(self) -> np.ndarray:
        """Whether another post has its text."""
        text = numbered(with_candidate(self.wording, self.candidate))
        return self.has_text & (np.bincount(text)[text] > 1)

    def check_named(self, election: Election) -> None:
        """Refuses a candidate whom no post names, where the posts' targets were found by name."""
        mentions = np.bincount(self.candidate, minlength=len(self.names))
        if self.first_texts is not None and not mentions.all():
            check_named(election, dict(zip(self.names, mentions, strict=True)), self.first_texts)

    def text_keys(self, rows: np.ndarray) -> np.ndarray:
        """The same for the copies of a text that are about one candidate."""
        return with_candidate(self.wording[rows], self.candidate[rows])

    def author_keys(self, rows: np.ndarray) -> np.ndarray:
        """These can be added to text keys, whose lowest bits tell the candidates apart."""
        return self.author[rows].astype(np.uint64) << np.uint64(32)

    def variance_from_copies(self, rows: np.ndarray, weight: np.ndarray) -> float:
        """Of a weighted sum of a classifier's errors, because it errs on all the copies of a text at once."""
        is_copied = self.is_copied[rows]
        rows, weight = rows[is_copied], weight[is_copied]
        text = self.text_keys(rows)
        by_text, by_both = (
            np.sum(np.bincount(numbered(keys), weight) ** 2) for keys in (text, text + self.author_keys(rows))
        )
        return _VARIANCE_OF_A_TEXT * max(float(by_text - by_both), 0)

    def count(self, rows: np.ndarray) -> np.ndarray:
        """How many of `rows` are about each candidate."""
        return np.bincount(self.candidate[rows], self.frequency[rows], len(self.names)).astype(np.int64)


def post_keys(post_id: np.ndarray, wording: np.ndarray) -> np.ndarray:
    """The text is part of the key, so that two files which both number their rows from 1 do not merge."""
    return 3 * post_id + wording


def with_candidate(keys: np.ndarray, candidate: np.ndarray) -> np.ndarray:
    return keys + candidate.astype(np.uint64)


def numbered(keys: np.ndarray) -> np.ndarray:
    """0, 1, 2 and so on for the distinct keys. Sorting takes a fraction of the memory of a hash table."""
    order = np.argsort(keys)
    ordered, numbers = keys[order], np.zeros(len(keys), np.int32)
    numbers[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1], dtype=np.int32)
    return numbers


def are_repeats(keys: np.ndarray) -> np.ndarray:
    """True where a key has appeared before."""
    if np.diff(np.sort(keys)).all():
        return np.zeros(len(keys), bool)
    numbers, places = numbered(keys), np.arange(len(keys), dtype=np.int32)
    first = np.full(len(keys), len(keys), np.int32)
    np.minimum.at(first, numbers, places)
    return first[numbers] != places
