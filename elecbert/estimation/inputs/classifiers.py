"""Who classified each post and, if a teacher read only a sample, how many posts each of its answers stands for."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError
from elecbert.data.classes import NEGATIVE, POSITIVE
from elecbert.data.labels import SAMPLING_WEIGHT, STUDENT_PREFIX, label_sources
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import as_text, is_blank
from elecbert.estimation.classifier_error import LANGUAGE_SAMPLE, SourceError
from elecbert.estimation.inputs import columns

# Sampling weights that differ by less than this ratio hardly move a share.
_NEARLY_EQUAL = 1.1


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
        held_out, is_taught, is_typed_in = [weight, weight], np.ones(len(rows), bool), np.zeros(len(rows), bool)
        if based_on and (name := columns.column_called(table, name_key(SAMPLING_WEIGHT))):
            weight = columns.numbers(table[name], name, may_be_large=False)[rows]
            if based_on == "prediction":
                is_taught, is_typed_in = _are_taught(table)[rows], _have_no_source(table)[rows] & (weight == 0)
                held_out = [columns.probabilities(table, one, "", STUDENT_PREFIX)[rows] for one in (NEGATIVE, POSITIVE)]
        found = {"sampling_weight": weight, "held_out_against": held_out[0], "held_out_for": held_out[1]}
        return found | {"source": source, "is_taught": is_taught, "is_typed_in": is_typed_in}

    def sources(self) -> Sources:
        texts = {number: [text for batch in batches for text in batch] for number, batches in self._texts.items()}
        spread = {number: some[:: len(some) // LANGUAGE_SAMPLE + 1] for number, some in texts.items()}
        return Sources(list(self._numbering.numbers) or [""], spread)


def _are_taught(table: pa.Table) -> np.ndarray:
    if "prediction_source" not in table.column_names:
        return np.zeros(len(table), bool)
    return np.asarray(pc.equal(as_text(table["prediction_source"]), label_sources(table)).fill_null(False))


def _have_no_source(table: pa.Table) -> np.ndarray:
    if "prediction_source" not in table.column_names:
        return np.zeros(len(table), bool)
    return np.asarray(is_blank(table["prediction_source"]))


def teacher_sample(arrays: dict[str, np.ndarray], is_classified: np.ndarray) -> TeacherSample | None:
    """Takes its own out of `arrays`. None if no answer stands for other posts, or the teacher's were not kept."""
    weight, is_taught = arrays.pop("sampling_weight"), arrays.pop("is_taught")
    held_out = arrays.pop("held_out_against"), arrays.pop("held_out_for")
    if (is_typed_in := arrays.pop("is_typed_in") & is_classified).any():
        arrays["is_corrected"] |= is_typed_in & ~arrays["is_labelled"]
    is_peoples = arrays["is_labelled"] | arrays.get("is_corrected", False)
    is_taught = (is_taught & is_classified) | is_peoples
    is_drawn, is_left = (weight > 0) & is_classified, weight == 0
    if (is_left & ~is_classified).any() and not (is_left & is_classified & ~is_taught).any():
        is_taught |= is_drawn  # whatever the columns say: any other model would have answered the rest too
    if not is_drawn.any() or not is_taught[is_drawn].all():
        return None
    if not is_left.any() and weight[is_drawn].max() > _NEARLY_EQUAL * weight[is_drawn].min():
        raise ElecbertError(
            "These are only the posts that a teacher read. It is likelier to read some, such as a much-copied text, "
            "so by themselves they would give a wrong share.",
            f"Put back the rows whose `{SAMPLING_WEIGHT}` is 0.",
            "To count just these posts, delete that column.",
        )
    if is_taught[is_left].all():
        return None
    is_certain = (np.isnan(weight) & is_classified) | (is_peoples & is_left)
    weight = np.where(is_certain, 1, np.where(is_drawn, weight.clip(1), 0 * weight))
    # What people labelled within the sample stands for other posts, less those that they labelled beyond it.
    within = is_peoples & is_drawn
    if stood_for := np.sum(weight[within] - 1):
        weight[within] = 1 + (weight[within] - 1) * max(1 - np.sum(is_peoples & is_left) / stood_for, 0)
    return TeacherSample(weight, is_taught | is_certain, *held_out)
