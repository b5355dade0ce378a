"""Who classified each post and, if a teacher read only a sample, how many posts each of its answers stands for."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.data.labels import SAMPLING_WEIGHT, STUDENT_PREFIX, label_sources
from elecbert.data.tables import as_text
from elecbert.estimation.classifier_error import LANGUAGE_SAMPLE, SourceError
from elecbert.estimation.inputs import columns


@dataclass
class Sources:
    """Each `label_source` or `prediction_source`, with some of its texts. An empty one is unknown."""

    names: list[str] = field(default_factory=lambda: [""])
    texts: dict[int, list[str]] = field(default_factory=dict)

    @cached_property
    def errors(self) -> list[SourceError]:
        return [SourceError.of(name, self.texts.get(at, [])) for at, name in enumerate(self.names)]


@dataclass(frozen=True)
class TeacherSample:
    """Each array has an entry for each (post, candidate)."""

    # How many posts each stands for: 0 if it was not drawn, and NaN if it neither could be nor has a class.
    weight: np.ndarray
    # Whether its class is the teacher's or a person's, and not a student's.
    is_taught: np.ndarray
    # A student's probabilities for the teacher's posts that it did not learn from. NaN for all others.
    held_out_against: np.ndarray
    held_out_for: np.ndarray


class SourceReader:
    """Give it each batch, and then the arrays that it returned, joined."""

    def __init__(self) -> None:
        self._numbering = columns.Numbering()
        self._texts: dict[int, list[list[str]]] = defaultdict(list)

    def read(self, table: pa.Table, rows: np.ndarray, based_on: str | None) -> dict[str, np.ndarray]:
        source = self._numbering(table, f"{based_on}_source")[rows]
        for number in np.flatnonzero(np.bincount(source)).tolist():
            theirs = rows[source == number]
            spread = theirs[:: len(theirs) // LANGUAGE_SAMPLE + 1]
            self._texts[number].append(table["text"].take(spread).drop_null().to_pylist())
        weight = np.broadcast_to(np.float32(np.nan), len(rows))
        held_out, is_taught = [weight, weight], np.ones(len(rows), bool)
        if based_on and SAMPLING_WEIGHT in table.column_names:
            weight = columns.numbers(table[SAMPLING_WEIGHT], SAMPLING_WEIGHT, may_be_large=False)[rows]
            if based_on == "prediction":
                is_taught = _are_taught(table)[rows]
                held_out = [columns.probabilities(table, one, "", STUDENT_PREFIX)[rows] for one in (NEGATIVE, POSITIVE)]
        found = {"sampling_weight": weight, "held_out_against": held_out[0], "held_out_for": held_out[1]}
        return found | {"source": source, "is_taught": is_taught}

    def sources(self) -> Sources:
        texts = {number: [text for batch in batches for text in batch] for number, batches in self._texts.items()}
        spread = {number: some[:: len(some) // LANGUAGE_SAMPLE + 1] for number, some in texts.items()}
        return Sources(list(self._numbering.numbers) or [""], spread)


def _are_taught(table: pa.Table) -> np.ndarray:
    if "prediction_source" not in table.column_names:
        return np.zeros(len(table), bool)
    return np.asarray(pc.equal(as_text(table["prediction_source"]), label_sources(table)).fill_null(False))


def teacher_sample(arrays: dict[str, np.ndarray], is_classified: np.ndarray) -> TeacherSample | None:
    """Takes its own out of `arrays`. None if no answer stands for other posts, or the teacher's were not kept."""
    weight, is_taught = arrays.pop("sampling_weight"), arrays.pop("is_taught")
    held_out = arrays.pop("held_out_against"), arrays.pop("held_out_for")
    is_peoples = arrays["is_labelled"] | arrays.get("is_corrected", False)
    is_taught = (is_taught & is_classified) | is_peoples
    is_drawn = (weight > 0) & is_classified
    if not is_drawn.any() or not is_taught[is_drawn].all() or is_taught[weight == 0].all():
        return None
    is_certain = np.isnan(weight) & is_classified
    # People who looked only at the sample have corrected it. If they went beyond it, theirs are posts apart.
    if (is_peoples & (weight == 0)).any():
        is_certain |= is_peoples
    weight = np.where(is_certain, 1, np.where(is_drawn, weight.clip(1), 0 * weight))
    return TeacherSample(weight, is_taught | is_certain, *held_out)
