"""From batches of posts to `Judgements`, in one pass."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import NEGATIVE, POSITIVE
from elecbert.console import note
from elecbert.data.columns.ids import have_sound_ids
from elecbert.data.labels import LabelReader, label_sources, polarities
from elecbert.data.tables import as_text, count_values, is_blank, text_hashes
from elecbert.election.definition import Election
from elecbert.election.posts import Posts
from elecbert.election.regions import Gazetteer
from elecbert.election.targets import targets_of
from elecbert.election.wide import wide_labels
from elecbert.errors import ElecbertError, listing
from elecbert.estimation import columns
from elecbert.estimation.counts import holds_counts, read_counts
from elecbert.estimation.judgements import (
    NO_REGION,
    UNJUDGED,
    Judgements,
    are_repeats,
    numbered,
    post_keys,
    with_candidate,
)
from elecbert.estimation.overrides import PeoplesLabels, are_corrected, by_people

_LOCATION_NAMES = ("location", "userlocation", "authorlocation", "place")


def read_judgements(
    posts: Posts,
    weight_column: str | None = None,
    *,
    regions: bool = False,
    on_batch: Callable[[pa.Table], None] = lambda _: None,
) -> Judgements:
    """Posts or a table of counts. With no election, a file's own targets are the candidates.

    `on_batch` is shown each batch of posts, so that a caller who needs more of them need not read them twice.
    """
    batches = iter(posts)
    # Only what does not read as judged posts is looked at again, to see whether it is counts.
    try:
        first = next(batches)
    except ElecbertError:
        if not holds_counts(posts):
            raise
    else:
        if _judgement_column(posts, first) or not holds_counts(posts):
            return _Reader(posts, weight_column, regions).read(chain([first], batches), on_batch)
    if weight_column or not posts.judgements:
        raise ElecbertError("This is a table of counts, which has no posts to weight or to label.")
    if not posts.election:
        raise ElecbertError("This is a table of counts. Say whose with --election.")
    return read_counts(posts, posts.election)


def _judgement_column(posts: Posts, table: pa.Table) -> str | None:
    suffix = f"_{posts.election.names[0]}" if posts.election else ""
    return next((name for name in posts.judgements if {name, name + suffix} & {*table.column_names}), None)


def _likeliest(probabilities: np.ndarray) -> np.ndarray:
    against, in_favour = probabilities
    return np.argmax([against, 1 - against - in_favour, in_favour], axis=0)


def _are_repeats(keys: np.ndarray, preferred: np.ndarray) -> np.ndarray:
    """True for all but one row with each key: the first that is preferred, or else the first."""
    if not preferred.any():
        return are_repeats(keys)
    order, repeats = np.argsort(~preferred, kind="stable"), np.zeros(len(keys), bool)
    repeats[order] = are_repeats(keys[order])
    return repeats


class _Numbering:
    """A number for each distinct cell, the same from batch to batch."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __call__(self, table: pa.Table, column: str | None) -> np.ndarray:
        values = as_text(table[column]) if column in table.column_names else pa.nulls(len(table), pa.string())
        distinct = pc.unique(values := values.fill_null(""))
        numbers = [self.numbers.setdefault(value, len(self.numbers)) for value in distinct.to_pylist()]
        return np.array(numbers, np.int32)[np.asarray(pc.index_in(values, distinct))]


class _Reader:
    def __init__(self, posts: Posts, weight_column: str | None, regions: bool) -> None:
        self.posts, self.election, self.weight_column = posts, posts.election, weight_column
        self.reads_regions = regions and posts.options.get("region_column") != ""
        self.targets, self.regions, self.locations = _Numbering(), _Numbering(), _Numbering()
        self.based_on: set[str | None] = set()
        self.label_sources: Counter[str] = Counter()
        self.strangers: set[str] = set()
        self.unread_dates: list[str] = []
        self.peoples_labels = PeoplesLabels(posts)

    def read(self, batches: Iterable[pa.Table], on_batch: Callable[[pa.Table], None]) -> Judgements:
        pieces: dict[str, list[np.ndarray]] = defaultdict(list)
        start = 0
        for table in batches:
            for name, values in self._arrays(table, start).items():
                pieces[name].append(values)
            on_batch(table)
            start += len(table)
        if len(self.based_on) > 1:
            raise ElecbertError("Some inputs have predictions and others do not. Run `elecbert predict` on them all.")
        if self.strangers:
            note(f"These targets are none of the election's candidates: {listing(sorted(self.strangers), 8)}.")
        arrays = {name: np.concatenate(pieces.pop(name)) for name in list(pieces)}
        names = self.election.names if self.election else list(self.targets.numbers)
        if "label" in arrays:
            self._put_people_first(arrays)

        # (post, target) is the key of a judgement, so a post that was collected twice counts once.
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
        arrays["author"] = numbered(arrays["author"])
        size = len(arrays["author"])
        arrays.setdefault("weight", np.broadcast_to(1.0, size))

        regions: list[str] = []
        unknown: list[str] = []
        if self.reads_regions and self.election:
            arrays["region"], regions, unknown = self._placed(arrays["region"], arrays.pop("location"), self.election)
        arrays.setdefault("region", np.broadcast_to(np.int32(NO_REGION), size))
        return Judgements(
            names=names,
            based_on=self.based_on.pop(),
            row_counts=self.posts.row_counts,
            label_sources=dict(self.label_sources),
            regions=regions,
            unknown_regions=unknown,
            unread_dates=list(dict.fromkeys(self.unread_dates))[:3],
            alike=np.broadcast_to(1.0, size),
            **arrays,
        )

    def _put_people_first(self, arrays: dict[str, np.ndarray]) -> None:
        """A person's label wins over a prediction, and a prediction that a person corrected over its probabilities."""
        self.peoples_labels.finish()
        label, side = arrays.pop("label"), arrays["side"]
        too_coarse = arrays.pop("label_is_for_post") & (label != UNJUDGED) & (not self.peoples_labels.are_for_targets)
        self.posts.row_counts.flag("a prediction for each candidate over one label for several", int(too_coarse.sum()))
        is_labelled = arrays["is_labelled"] = (label != UNJUDGED) & ~too_coarse
        arrays["is_corrected"] = are_corrected(side, arrays["p_against"], arrays["p_for"]) & ~is_labelled
        side[is_labelled] = label[is_labelled]
        certain = is_labelled | arrays["is_corrected"]
        arrays["p_against"][certain], arrays["p_for"][certain] = side[certain] == NEGATIVE, side[certain] == POSITIVE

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
        if self.weight_column:
            of_rows["weight"] = columns.weights(table, self.weight_column)
            if len(empty := rows[np.isnan(of_rows["weight"][rows])]):
                raise ElecbertError(
                    f"Post {start + empty[0] + 1:,} has no weight under {self.weight_column!r}. "
                    "Give every post one; 0 leaves it out."
                )
        if self.reads_regions:
            of_rows["region"] = self.regions(table, "region")
            of_rows["location"] = self.locations(table, columns.column_called(table, *_LOCATION_NAMES))
        arrays = {name: values[rows] for name, values in of_rows.items()}
        return arrays | self._judged(table, rows, candidate) | {"row": start + rows, "candidate": candidate}

    def _targets(self, table: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        """The row and the candidate of each judgement in a batch."""
        if not self.election:
            return np.arange(len(table)), self.targets(table, "target")
        named = targets_of(table, self.election)
        about_nobody = table.filter(~named.any(axis=1))
        self.posts.row_counts.leave_out("about no candidate", len(about_nobody))
        if "target" in table.column_names:
            targets = about_nobody["target"]
            self.strangers.update(pc.unique(targets.filter(pc.invert(is_blank(targets)))).to_pylist()[:20])
        rows, candidate = np.nonzero(named)
        return rows, candidate.astype(np.int16)

    def _judged(self, table: pa.Table, rows: np.ndarray, candidate: np.ndarray) -> dict[str, np.ndarray]:
        column = _judgement_column(self.posts, table)
        self.based_on.add(column)
        if column == "label":
            self.label_sources.update(count_values(label_sources(table)))
        side = np.full(len(rows), UNJUDGED, np.int8)
        probabilities = np.full((2, len(rows)), np.nan, np.float32)

        def fill(where: np.ndarray | slice, classes: pa.ChunkedArray, suffix: str) -> None:
            side[where] = polarities(classes)[rows[where]]
            if column == "prediction":
                for at, one in enumerate((NEGATIVE, POSITIVE)):
                    probabilities[at, where] = columns.probabilities(table, one, suffix)[rows[where]]

        if column in table.column_names:
            fill(slice(None), table[column], "")
        for index, name in enumerate(self.election.names if self.election else []):
            if column and (own := f"{column}_{name}") in table.column_names:  # written with --wide
                is_theirs = candidate == index
                if column == "label":
                    classes = wide_labels(table, name)
                else:
                    classes = LabelReader(own, None).read(as_text(table[own]))
                    # `prediction` has probabilities only where it was written the same for each candidate.
                    was_changed = (side != UNJUDGED) & ~np.isnan(probabilities[0]) & (side != _likeliest(probabilities))
                    is_theirs &= ~was_changed | (polarities(classes)[rows] != _likeliest(probabilities))
                fill(is_theirs, classes, f"_{name}")
        is_hard = np.isnan(probabilities).any(axis=0) | (side == UNJUDGED)
        p_against, p_for = np.where(is_hard, [side == NEGATIVE, side == POSITIVE], probabilities)
        arrays = {"side": side, "p_against": p_against, "p_for": p_for}
        if column == "prediction":
            label, is_for_post = self.peoples_labels.read(table, rows, candidate, [side, p_against, p_for])
            return arrays | {"label": label, "label_is_for_post": is_for_post}
        return arrays | {"is_labelled": (side != UNJUDGED) & by_people(table)[rows]}

    def _placed(
        self, cell: np.ndarray, location: np.ndarray, election: Election
    ) -> tuple[np.ndarray, list[str], list[str]]:
        """Each row's region, from its own cell or else its location; the regions; and the cells that are none."""
        gazetteer = Gazetteer(election)
        spellings = list(self.regions.numbers)
        of_cells = gazetteer.regions(spellings)
        of_locations = [gazetteer.located(text) if text else None for text in self.locations.numbers]
        names = sorted(filter(None, {*of_cells, *of_locations}))
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}

        def numbered_by(found: list[str | None]) -> np.ndarray:
            return np.array([numbers.get(name, NO_REGION) for name in found], np.int32)

        is_empty = np.array([not spelling.strip() for spelling in spellings])
        region = np.where(is_empty[cell], numbered_by(of_locations)[location], numbered_by(of_cells)[cell])
        uses = np.bincount(cell, minlength=len(spellings)) * ~is_empty
        unknown = [spellings[at] for at in np.argsort(-uses, kind="stable") if uses[at] and not of_cells[at]]
        return region, names, unknown
