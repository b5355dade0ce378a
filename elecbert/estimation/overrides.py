"""People's work beside a model's predictions: labels, and predictions corrected by hand."""

from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.classes import class_named
from elecbert.data.columns.roles import choose_label, sign_of_automatic_sentiment
from elecbert.data.columns.sample import columns_of, sample_rows
from elecbert.data.labels import LabelReader, are_by_people, polarities
from elecbert.data.tables import as_text, is_blank
from elecbert.election.posts import Posts
from elecbert.election.targets import are_found, are_further_rows
from elecbert.election.wide import wide_labels
from elecbert.estimation.judgements import UNJUDGED

# A decision rule is believed if it explains this many rows, less `_EXCEPTION_COST` for each that it gets wrong.
_FEWEST_TO_SHOW_A_RULE, _EXCEPTION_COST = 3, 4
# No rule favours a class by more than the commonest class outnumbers the rarest.
_MOST_FAVOUR = 20
_ROUNDING = 1e-4


class PeoplesLabels:
    """Reads people's labels from batches that have predictions too."""

    def __init__(self, posts: Posts) -> None:
        self._posts = posts
        is_mapped = bool(posts.options.get("label_column"))
        self._reader = LabelReader("label", None if is_mapped else posts.options.get("label_map"))
        self._columns: dict[tuple[str, ...], str | None] = {}
        # Once any post has different labels for two candidates, the file's labels are known to be for targets.
        self.are_for_targets = False

    def read(
        self, table: pa.Table, rows: np.ndarray, candidate: np.ndarray, predicted: list[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The side of each label, and whether it may be for a whole post whose candidates the model told apart."""
        side, is_for_post = np.full(len(rows), UNJUDGED, np.int8), np.zeros(len(rows), bool)
        if self._posts.options.get("label_column") == "":
            return side, is_for_post
        if name := self._column(table):
            side = self._sides(pc.if_else(by_people(table), as_text(table[name]), None))[rows]
        if (side != UNJUDGED).any():
            post = np.cumsum(~are_further_rows(table))[rows]
            has_no_target = np.asarray(is_blank(table["target"])) if "target" in table.column_names else True
            is_found = (are_found(table) | has_no_target)[rows]
            self.are_for_targets |= bool((is_found & _varies_within(post, [side])).any())
            is_for_post = is_found & _varies_within(post, predicted)
        for index, name in enumerate(self._posts.election.names if self._posts.election else []):
            if (labels := wide_labels(table, name)) is not None:
                own = np.where(by_people(table, f"_{name}"), polarities(labels), UNJUDGED)[rows]
                has_own = (candidate == index) & (own != UNJUDGED)
                side[has_own], is_for_post[has_own] = own[has_own], False
        return side, is_for_post

    def _column(self, table: pa.Table) -> str | None:
        """The one that would be read as the labels if there were no predictions."""
        if "label" in table.column_names:
            return "label"
        if (names := tuple(table.column_names)) not in self._columns:
            columns = columns_of(sample_rows(table))
            label = choose_label(columns, has_header=True)
            is_usable = label and label.name in names and not sign_of_automatic_sentiment(label.columns[0], columns)
            self._columns[names] = label.name if label and is_usable else None
        return self._columns[names]

    def _sides(self, labels: pa.ChunkedArray) -> np.ndarray:
        written = labels.filter(pc.invert(is_blank(labels)))
        if self._posts.options.get("label_map") or any(map(class_named, pc.unique(written).to_pylist())):
            return polarities(self._reader.read(labels)).copy()
        self._posts.row_counts.flag("with a label that is no sentiment or stance, and is not used", len(written))
        return np.full(len(labels), UNJUDGED, np.int8)

    def finish(self) -> None:
        self._reader.finish()


def by_people(table: pa.Table, suffix: str = "") -> np.ndarray:
    """Whether a label in each row would be a person's."""
    name = next((one for one in (f"label_source{suffix}", "label_source") if one in table.column_names), None)
    return are_by_people(as_text(table[name]).fill_null("")) if name else np.ones(len(table), bool)


def _varies_within(post: np.ndarray, arrays: list[np.ndarray]) -> np.ndarray:
    """For rows in order of their post, whether any of `arrays` differs among that post's rows."""
    changes = (np.diff(post) == 0) & np.any([values[1:] != values[:-1] for values in arrays], axis=0)
    return np.isin(post, post[1:][changes])


def are_corrected(side: np.ndarray, p_against: np.ndarray, p_for: np.ndarray) -> np.ndarray:
    """True where a prediction does not follow from the probabilities beside it.

    A model picks the largest probability after weighting each class, and a file does not record the weights. But
    they leave a pattern that corrections do not: between any two classes, one ratio of probabilities decides.
    """
    probabilities = [p_against, (1 - p_against - p_for).clip(0), p_for]
    are_class = [side == one for one in range(len(probabilities))]
    corrected = np.zeros(len(side), bool)
    for one, other in combinations(range(len(probabilities)), 2):
        ours, theirs, is_ours, is_theirs = probabilities[one], probabilities[other], are_class[one], are_class[other]
        favour = _favour(ours, theirs, is_ours, is_theirs)
        margin = favour * ours - theirs if favour > 1 else ours - _favour(theirs, ours, is_theirs, is_ours) * theirs
        corrected |= (is_ours & (margin < -_ROUNDING)) | (is_theirs & (margin > _ROUNDING))
    return corrected


def _favour(ours: np.ndarray, theirs: np.ndarray, is_ours: np.ndarray, is_theirs: np.ndarray) -> float:
    """The odds against our class up to which the model still chose it over theirs; 1 if no such rule shows."""
    is_less_likely = theirs > ours + _ROUNDING
    if not (is_ours & is_less_likely).any():
        return 1.0
    contested = (is_ours | is_theirs) & is_less_likely
    odds, is_chosen = theirs[contested] / ours[contested].clip(1e-9), is_ours[contested]
    distinct, place = np.unique(odds, return_inverse=True)
    explained = np.cumsum(np.bincount(place, np.where(is_chosen, 1, -_EXCEPTION_COST)))
    # A rule has two sides: beyond it, the likelier class is chosen.
    explained[distinct >= min(odds[~is_chosen].max(initial=1), _MOST_FAVOUR)] = 0
    return float(distinct[explained.argmax()]) if explained.max() >= _FEWEST_TO_SHOW_A_RULE else 1.0
