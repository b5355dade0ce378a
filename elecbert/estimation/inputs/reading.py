"""From batches of posts to `Observations`, in one pass."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.columns.ids import have_sound_ids
from elecbert.data.tables import is_blank, text_hashes
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.regions.gazetteer import Gazetteer
from elecbert.election.suggestions import SAMPLED_TEXTS
from elecbert.election.targets import are_found, targets_of
from elecbert.estimation.inputs import columns
from elecbert.estimation.inputs.categories import CategoryReader
from elecbert.estimation.inputs.classifiers import teacher_sample
from elecbert.estimation.inputs.counts import holds_counts, read_counts
from elecbert.estimation.inputs.groupings import columns_among
from elecbert.estimation.inputs.observations import (
    NO_REGION,
    UNCLASSIFIED,
    Observations,
    are_repeats,
    numbered,
    post_keys,
    with_candidate,
)
from elecbert.estimation.inputs.polarity import PolarityReader, class_column
from elecbert.estimation.inputs.text_sample import TextSample
from elecbert.estimation.inputs.topics import TopicMatcher, Topics


def read_observations(
    posts: Posts,
    weight_column: str | None = None,
    *,
    regions: bool = False,
    by: Sequence[str] = (),
    topics: Topics | None = None,
    on_batch: Callable[[pa.Table], None] = lambda _: None,
) -> Observations:
    """Posts or a table of counts. With no election, a file's own targets are the candidates.

    `on_batch` is shown each batch of posts, so that a caller who needs more of them need not read them twice.
    """
    batches, grouped = iter(posts), columns_among(by, has_topics=bool(topics))
    # Only what does not read as classified posts is looked at again, to see whether it is counts.
    try:
        first = next(batches)
    except ElecbertError:
        if not holds_counts(posts):
            raise
    else:
        if class_column(posts, first) or not holds_counts(posts):
            return _Reader(posts, weight_column, regions, grouped, topics).read(chain([first], batches), on_batch)
    if weight_column or not posts.class_columns:
        raise ElecbertError("This is a table of counts, which has no posts to weight or to label.")
    if grouped or topics:
        raise ElecbertError("This is a table of counts, which can be grouped only by region.")
    if not posts.election:
        raise ElecbertError(
            "This is a table of counts, which needs an election.",
            Message("Say whose counts they are with {}.", Option("election")),
        )
    return read_counts(posts, posts.election)


def _are_repeats(keys: np.ndarray, preferred: np.ndarray) -> np.ndarray:
    """True for all but one row with each key: the first that is preferred, or else the first."""
    if not preferred.any():
        return are_repeats(keys)
    order, repeats = np.argsort(~preferred, kind="stable"), np.zeros(len(keys), bool)
    repeats[order] = are_repeats(keys[order])
    return repeats


class _Reader:
    def __init__(
        self, posts: Posts, weight_column: str | None, regions: bool, grouped: list[str], topics: Topics | None
    ) -> None:
        self.posts, self.election, self.weight_column = posts, posts.election, weight_column
        self.reads_regions = regions and posts.options.get("region_column") != ""
        self.targets, self.regions, self.locations = (columns.Numbering() for _ in range(3))
        self.strangers: set[str] = set()
        self.relies_on_names = False
        self.unread_dates: list[str] = []
        self.sides = PolarityReader(posts)
        self.text_sample = TextSample()
        self.categories = {f"by {name}": CategoryReader(name) for name in grouped}
        self.topics, self.topic_matcher = topics, TopicMatcher(topics) if topics else None

    def read(self, batches: Iterable[pa.Table], on_batch: Callable[[pa.Table], None]) -> Observations:
        pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        start, texts = 0, list[pa.Array]()
        for table in batches:
            for name, values in self._arrays(table, start).items():
                pieces[name].append(values)
            on_batch(table)
            texts += table["text"][: SAMPLED_TEXTS - sum(map(len, texts))].chunks
            start += len(table)
        if self.strangers:
            note(f"These targets are none of the election's candidates: {listing(sorted(self.strangers), 8)}.")
        arrays = {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
        names = self.election.names if self.election else list(self.targets.numbers)
        based_on = self.sides.finish(arrays)

        # (post, target) is the key of a prediction, so a post that was collected twice counts once.
        post = post_keys(arrays["post_id"], arrays["wording"])
        is_peoples = arrays["is_labelled"] | arrays.get("is_corrected", False)
        seen = _are_repeats(with_candidate(post, arrays["candidate"]), preferred=is_peoples)
        repeated = arrays.pop("has_id") & seen
        post[seen] = arrays["row"][seen]  # with no id to prove it, the same words are another post
        arrays["author"] = np.where(arrays["has_author"], arrays["author"], post)
        if repeated.any():
            counts = np.bincount(arrays["candidate"][repeated], minlength=len(names))
            self.posts.row_counts.add_left_out("repeats of a post with the same id", names, counts.tolist())
            arrays = {name: arrays.pop(name)[~repeated] for name in list(arrays)}
        hashes, arrays["author"] = arrays["author"], numbered(arrays["author"])
        author_hashes = np.zeros(arrays["author"].max(initial=-1) + 1, np.uint64)
        author_hashes[arrays["author"]] = hashes
        size = len(arrays["author"])
        arrays.setdefault("weight", np.broadcast_to(1.0, size))

        regions: list[str] = []
        unknown: list[str] = []
        if self.reads_regions and self.election:
            arrays["region"], regions, unknown = self._placed(arrays["region"], arrays.pop("location"), self.election)
        arrays.setdefault("region", np.broadcast_to(np.int32(NO_REGION), size))
        sample = teacher_sample(arrays, arrays["side"] != UNCLASSIFIED)
        categories = {one.wanted: one.finish(arrays.pop(key)) for key, one in self.categories.items()}
        topics = dict(zip(self.topics, arrays.pop("topics").T, strict=True)) if self.topics else None
        return Observations(
            teacher_sample=sample,
            categories=categories,
            topics=topics,
            author_hashes=author_hashes,
            sources=self.sides.sources.sources(),
            names=names,
            first_texts=pa.chunked_array(texts, pa.string()) if self.relies_on_names or self.strangers else None,
            text_sample=self.text_sample,
            based_on=based_on,
            row_counts=self.posts.row_counts,
            label_sources=dict(self.sides.label_sources),
            regions=regions,
            unknown_regions=unknown,
            unread_dates=list(dict.fromkeys(self.unread_dates))[:3],
            frequency=np.broadcast_to(1.0, size),
            **arrays,
        )

    def _arrays(self, table: pa.Table, start: int) -> dict[str, np.ndarray]:
        rows, candidate = self._targets(table)
        author, has_author = columns.authors(table)
        wording, is_retweet = columns.wordings(table)
        day = columns.days(table, self.election.timezone if self.election else "UTC")
        has_unread_date, examples = columns.unread_dates(table, day)
        self.unread_dates += examples
        of_rows = {
            "post_id": text_hashes(table["post_id"]),
            "has_id": have_sound_ids(table),
            "wording": wording,
            "has_text": ~np.asarray(is_blank(table["text"])),
            "is_retweet": is_retweet,
            "author": author,
            "has_author": has_author,
            "day": day,
            "has_unread_date": has_unread_date,
        }
        self.text_sample.add(table["text"], start, np.bincount(rows, minlength=len(table)) > 0)
        if self.weight_column:
            of_rows["weight"] = columns.weights(table, self.weight_column)
            if len(empty := rows[np.isnan(of_rows["weight"][rows])]):
                raise ElecbertError(
                    f"Post {start + empty[0] + 1:,} has no weight under {self.weight_column!r}.",
                    "Give every post one; 0 leaves it out.",
                )
        if self.reads_regions:
            of_rows["region"] = self.regions(table, "region")
            of_rows["location"] = self.locations(table, "location")
        arrays = {name: values[rows] for name, values in of_rows.items()}
        arrays |= {key: one.read(table, rows) for key, one in self.categories.items()}
        if self.topic_matcher:
            arrays["topics"] = self.topic_matcher(table["text"].take(rows))
        return arrays | self.sides.read(table, rows, candidate) | {"row": start + rows, "candidate": candidate}

    def _targets(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """The row and the candidate of each mention in a batch."""
        if not self.election:
            return np.arange(len(table)), self.targets(table, "target")
        named = targets_of(table, self.election)
        self.relies_on_names |= "target" not in table.column_names or bool(are_found(table).any())
        about_nobody = table.filter(~named.any(axis=1))
        self.posts.row_counts.leave_out("about no candidate", len(about_nobody))
        if "target" in table.column_names:
            targets = about_nobody["target"]
            self.strangers.update(pc.unique(targets.filter(pc.invert(is_blank(targets)))).to_pylist()[:20])
        rows, candidate = np.nonzero(named)
        return rows, candidate.astype(np.int16)

    def _placed(
        self, stated: np.ndarray, location: np.ndarray, election: Election
    ) -> tuple[np.ndarray, list[str], list[str]]:
        """Each row's region, from its own value or else its location; the regions; and the values that are none."""
        gazetteer = Gazetteer(election)
        values = list(self.regions.numbers)
        of_values = gazetteer.regions(values)
        of_locations = [gazetteer.located(text) if text else None for text in self.locations.numbers]
        names = sorted(filter(None, {*of_values, *of_locations}))
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}

        def numbered_by(found: list[str | None]) -> np.ndarray:
            return np.array([numbers.get(name, NO_REGION) for name in found], np.int32)

        is_empty = np.array([not value.strip() for value in values])
        region = np.where(is_empty[stated], numbered_by(of_locations)[location], numbered_by(of_values)[stated])
        uses = np.bincount(stated, minlength=len(values)) * ~is_empty
        unknown = [values[at] for at in np.argsort(-uses, kind="stable") if uses[at] and not of_values[at]]
        return region, names, unknown
