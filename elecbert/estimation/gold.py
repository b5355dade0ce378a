"""Reading back people's labels for a sample, finding their posts, and measuring how far the coders agree."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import NEGATIVE, POSITIVE
from elecbert.election import Election
from elecbert.errors import ElecbertError, listing
from elecbert.estimation import cells
from elecbert.estimation.correction import Labelled
from elecbert.estimation.rule import Votes
from elecbert.posts.columns import as_text, is_blank, usual_names
from elecbert.posts.labels import LabelReader, polarities
from elecbert.posts.options import ReadOptions, Request
from elecbert.posts.sources import Source, sources_of
from elecbert.posts.table import are_damaged
from elecbert.spellings import name_key

CHANCE_COLUMN = "inclusion_probability"

_ID_NAMES = ("id", "idstr", "tweetid", "commentid", "statusid", "postid")
_CODER_COLUMN = re.compile(r"label|(label|coder|annotator|rater)(\d+|[a-z])(label)?")


@dataclass(frozen=True)
class Rating:
    """One coder's label for one post."""

    source: int
    post_id: str
    candidate: int | None  # None: whomever the post is about
    wording: int
    side: int
    chance: float


@dataclass(frozen=True)
class Gold:
    ratings: list[Rating]
    unlabelled: int
    about_others: list[str]


@dataclass(frozen=True)
class Matched:
    labelled: Labelled
    # How many coders gave each polarity to each labelled judgement.
    tallies: np.ndarray
    unmatched_ids: list[str]


def read_gold(
    gold: Any, election: Election, encoding: str | None = None, label_map: str | Mapping[str, str | None] | None = None
) -> Gold:
    """A further label for a post, in another file, sheet, row or column, is another coder's."""
    options: ReadOptions = {"encoding": encoding} if encoding else {}
    sources = sources_of(gold, options)
    if len({os.path.realpath(source.path or str(number)) for number, source in enumerate(sources)}) < len(sources):
        raise ElecbertError("A --gold file is given twice.")
    ratings, unlabelled, strangers = [], 0, set()
    for number, source in enumerate(sources):
        for table, sides in _labelled_tables(source, options, label_map):
            is_labelled = (sides >= 0).any(axis=1)
            unlabelled += int(np.sum(~is_labelled))
            with source.named_in_errors():
                rows = _rows(table.filter(is_labelled))
            for (post_id, target, wording, chance), given in zip(rows, sides[is_labelled], strict=True):
                if target and not election.candidate_called(target):
                    strangers.add(target)
                    continue
                candidate = election.names.index(election.require_candidate(target)) if target else None
                ratings += [Rating(number, post_id, candidate, wording, side, chance) for side in given if side >= 0]
    if not ratings:
        others = f" Its targets are {listing(sorted(strangers), 8)}." if strangers else " Fill in its `label` column."
        raise ElecbertError(f"{sources[0].name} has no label about {listing(election.names)}.{others}")
    return Gold(ratings, unlabelled, sorted(strangers))


def _labelled_tables(
    source: Source, options: ReadOptions, label_map: str | Mapping[str, str | None] | None
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """Batches, each with a polarity for each row and coder."""

    def refuse(place: str, reason: str, _: str) -> None:
        raise ElecbertError(f"{place} cannot be read: {reason}.")

    known = usual_names({}, "id", "post_id", "target", "text", "label") | {name_key(CHANCE_COLUMN)}
    readers: dict[str, LabelReader] = {}
    for table in source.tables(Request(options, known, _ID_NAMES, refuse, "--gold-encoding")):
        coders = [name for name in table.column_names if _CODER_COLUMN.fullmatch(name_key(name))]
        coders = coders or [name for name in table.column_names if name_key(name) in usual_names({}, "label")][:1]
        with source.named_in_errors():
            if not coders or not cells.column_called(table, *_ID_NAMES):
                raise ElecbertError(
                    f"it needs the columns `id`, `target` and `label`. Its columns are {listing(table.column_names)}."
                )
            labels = [readers.setdefault(c, LabelReader(c, label_map)).read(as_text(table[c])) for c in coders]
        yield table, np.column_stack([polarities(one) for one in labels])
    with source.named_in_errors():
        for reader in readers.values():
            reader.finish()


def _rows(table: pa.Table) -> list[tuple[str, str, int, float]]:
    def column(*keys: str) -> pa.ChunkedArray:
        name = cells.column_called(table, *keys)
        return as_text(table[name]).fill_null("") if name else pa.chunked_array([[""] * len(table)], pa.string())

    # A CSV made for a spreadsheet has an apostrophe before a long id.
    written = [pc.utf8_trim(column(*keys), "' \t\xa0") for keys in (_ID_NAMES, ["postid"])]
    ids = pc.coalesce(*(pc.if_else(pc.or_(are_damaged(one), is_blank(one)), None, one) for one in written))
    if lost := written[0].filter(pc.is_null(ids)).to_pylist():
        raise ElecbertError(
            f"a labelled row has the id {lost[0]!r}, which is empty or damaged by a spreadsheet. "
            "Copy the ids from the sample again, as text."
        )
    chances = np.ones(len(table))
    if name := cells.column_called(table, name_key(CHANCE_COLUMN)):
        chances = cells.numbers(table[name], name, may_be_large=False)
        if not ((chances > 0) & (chances <= 1)).all():
            raise ElecbertError(f"each labelled row needs an {name!r} above 0 and at most 1.")
    targets = pc.utf8_trim_whitespace(column("target", "candidate")).to_pylist()
    wordings = cells.wordings(pa.table({"text": column("text")}))[0]
    return list(zip(ids.to_pylist(), targets, wordings.tolist(), chances.tolist(), strict=True))


def match_gold(gold: Gold, votes: Votes) -> Matched:
    ids = cells.hashes(pa.chunked_array([[rating.post_id for rating in gold.ratings]], pa.string()))
    post_ids = votes.judgements.post_id[votes.rows]
    with_id = defaultdict(list)
    for at in np.flatnonzero(pc.is_in(post_ids, pa.array(ids))).tolist():
        with_id[int(post_ids[at])].append(at)

    tallies: dict[int, Counter[int]] = defaultdict(Counter)
    first: dict[int, Rating] = {}
    unmatched: dict[str, None] = {}
    for rating, key in zip(gold.ratings, ids.tolist(), strict=True):
        if not (places := _places(rating, with_id[key], votes)):
            unmatched[rating.post_id] = None
        for at in places:
            tallies[at][rating.side] += 1
            first.setdefault(at, rating)
    if not tallies:
        raise ElecbertError(
            f"No gold label is for a post that counts. Their ids, such as {listing(list(unmatched)[:3])}, must be the "
            "posts' `id` or `post_id`, with the same target."
        )
    places = list(tallies)
    counts = np.array([[tallies[at][side] for side in range(3)] for at in places])
    said = counts / counts.sum(axis=1, keepdims=True)
    source, stated = np.array([(first[at].source, first[at].chance) for at in places]).T
    chance = _chances(source.astype(int), stated, votes.weight[places] / votes.weight.sum())
    return Matched(Labelled(np.array(places), said[:, NEGATIVE], said[:, POSITIVE], chance), counts, list(unmatched))


def _places(rating: Rating, with_its_id: list[int], votes: Votes) -> list[int]:
    places = [at for at in with_its_id if rating.candidate in (None, votes.candidate[at])]
    wordings = votes.judgements.wording[votes.rows[places]].tolist()
    if len(set(wordings)) <= 1:
        return places
    if rating.wording not in wordings:
        raise ElecbertError(
            f"Different posts have the id {rating.post_id!r}, so its gold label needs a `text` to tell them apart."
        )
    return [at for at, wording in zip(places, wordings, strict=True) if wording == rating.wording]


def _chances(source: np.ndarray, stated: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Stated chances are scaled until each file stands for all the posts, and then the files are pooled.

    That allows for rows left unlabelled, and for a further sample. A file that states none is a simple random sample.
    """
    scale = np.bincount(source, weight / stated) * len(source) / np.bincount(source).clip(1)
    return (stated * scale[source]).clip(max=1)


def krippendorff_alpha(tallies: np.ndarray) -> float | None:
    """For nominal classes, from how many coders gave each class to each unit. None where it has no meaning."""
    tallies = tallies[tallies.sum(axis=1) > 1]
    coders, by_class = tallies.sum(axis=1), tallies.sum(axis=0)
    if not (expected := coders.sum() ** 2 - by_class @ by_class):
        return None
    observed = np.sum((coders**2 - np.sum(tallies**2, axis=1)) / (coders - 1))
    return float(1 - (coders.sum() - 1) * observed / expected)
