"""How far a study's coders agree with each other, and its model with them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import POLARITY, SENTIMENT
from elecbert.election.posts import Posts
from elecbert.election.targets import row_per_target, target_names
from elecbert.estimation.stats.agreement import krippendorff_alpha
from elecbert.estimation.vote_share import load_contest
from elecbert.evaluation.metrics import Scores, score
from elecbert.study.coded_items import CodedItem, Item
from elecbert.study.folder import Study


@dataclass(frozen=True)
class Coder:
    name: str
    labelled: int
    skipped: int
    # Their posts that somebody else labelled too, and those of them on which everybody agreed.
    shared: int
    agreed: int


@dataclass(frozen=True)
class Agreement:
    """From the coders' own labels, whatever has been settled since."""

    coders: list[Coder]
    labelled: int
    labelled_twice: int
    krippendorff_alpha: float | None
    disputed: list[CodedItem]
    skipped: list[CodedItem]  # by every coder who has seen them


def coder_agreement(items: Sequence[CodedItem]) -> Agreement:
    shared = [coded for coded in items if len(coded.labels) > 1]
    counts = np.array([[[*coded.labels.values()].count(name) for name in SENTIMENT] for coded in shared], int)
    labelled = Counter(name for coded in items for name in coded.labels)
    skipped = Counter(name for coded in items for name in coded.skipped_by)
    in_common = Counter(name for coded in shared for name in coded.labels)
    agreed = Counter(name for coded in shared if not coded.is_disputed for name in coded.labels)
    return Agreement(
        [Coder(name, labelled[name], skipped[name], in_common[name], agreed[name]) for name in labelled | skipped],
        sum(bool(coded.label) for coded in items),
        len(shared),
        krippendorff_alpha(counts.reshape(-1, len(SENTIMENT))),
        [coded for coded in shared if coded.is_disputed],
        [coded for coded in items if coded.skipped_by and not coded.labels],
    )


def model_agreement(study: Study, items: Sequence[CodedItem]) -> Scores | None:
    """The scores of the study's predictions, on the labelled posts that have one. Open disputes are left out."""
    labels = {coded.item: coded.label for coded in items if coded.label and (coded.settled or not coded.is_disputed)}
    predictions = _predictions(study, list(labels)) if labels and "predict" in study.manifest.stages else {}
    pairs = [(POLARITY[labels[item]], POLARITY[one]) for item, one in predictions.items() if one in POLARITY]
    return score(np.array(pairs)[:, 0], np.array(pairs)[:, 1], SENTIMENT) if pairs else None


def _predictions(study: Study, items: Sequence[Item]) -> dict[Item, str]:
    election = load_contest(study.election)
    found: dict[tuple[str, ...], str] = {}
    ids = pa.array([item.post_id for item in items])
    for table in Posts(study.source("predict"), {}, election=election):
        if "prediction" in table.column_names and len(theirs := table.filter(pc.is_in(table["post_id"], ids))):
            theirs = row_per_target(theirs, election)
            keys = theirs["post_id"], target_names(theirs, election), theirs["text"]
            rows = zip(*(column.to_pylist() for column in keys), strict=True)
            found |= dict(zip(rows, theirs["prediction"].to_pylist(), strict=True))
    return {item: found[key] for item in items if (key := (item.post_id, item.target, item.text)) in found}
