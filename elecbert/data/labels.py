"""A file's labels, however they are spelled, as class names."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY, class_named, spelling_key
from elecbert.data.tables import as_text, is_blank

GIVEN = "given"
# A model's labels have one of these as their source, then a colon and the model's name.
ZERO_SHOT, LLM, MODEL = "zero-shot", "llm", "model"
# Not `p_`, which `predict` writes: a student's own answers must never pass for its teacher's.
PROBABILITY_PREFIX = "label_p_"
# Where a teacher labels a random sample: how many posts each label stands for, and 0 if the post was not drawn.
SAMPLING_WEIGHT = "teacher_sampling_weight"
# Beside a teacher's kept answers: its student's own, for the posts that the student did not learn from.
STUDENT_PREFIX = "student_p_"
_MACHINE = rf"^\s*(vader(-exact)?|({ZERO_SHOT}|{LLM}|{MODEL})(:.*)?)\s*$"


class LabelReader:
    """Reads one column of one file, batch by batch."""

    def __init__(self, column: str, label_map: str | Mapping[str, str | None] | None) -> None:
        self._column = column
        self._mapped = _parse_map(label_map or {})
        self._unmapped: set[str] = set()

    def read(self, labels: pa.ChunkedArray) -> pa.Array:
        spellings = pc.unique(labels.fill_null(""))
        keys = [spelling_key(spelling) for spelling in spellings.to_pylist()]
        self._unmapped.update(key for key in keys if key and key not in self._mapped)
        if unknown := sorted(key for key in self._unmapped if class_named(key) is None):
            raise ElecbertError(
                f"the column {self._column!r} has unknown labels: {listing(unknown, 8)}.",
                Message("Say what each means, as in {}.", Option("label_map", f"{unknown[0][:40]}=neutral")),
                Message("In {}, nothing after = leaves those rows unlabelled.", Option("label_map")),
                Message("Or choose another column with {} ('' for none).", Option("label_column")),
            )
        names = pa.array([self._mapped.get(key, class_named(key)) for key in keys], pa.string())
        return names.take(pc.index_in(labels.fill_null(""), spellings))

    def finish(self) -> None:
        classes = set(map(class_named, self._unmapped))
        if "none" in classes and classes & {"negative", "positive"} and not classes & {"against", "favor"}:
            raise ElecbertError(
                f"the column {self._column!r} has None among sentiments, which could mean neutral or unlabelled.",
                Message("Say which, with {} or {}.", Option("label_map", "none=neutral"), Option("label_map", "none=")),
            )
        if "0" in self._unmapped and self._unmapped <= {"0", "1"}:
            raise ElecbertError(
                f"the column {self._column!r} has 0 but no -1, so 0 could mean negative or neutral.",
                Message("Say which, as in {}.", Option("label_map", "0=negative,1=positive")),
            )


def _parse_map(label_map: str | Mapping[str, str | None]) -> dict[str, str | None]:
    return {spelling_key(spelling): name for spelling, name in parse_class_map(label_map, "label_map").items()}


def parse_class_map(text: str | Mapping[str, str | None], option: str) -> dict[str, str | None]:
    """`2=neutral,mixed=` as {"2": "neutral", "mixed": None}."""
    if isinstance(text, str):
        if not all("=" in pair for pair in text.split(",")):
            raise ElecbertError(
                Message("{} takes pairs such as 0=negative,1=neutral,2=positive, not {!r}.", Option(option), text)
            )
        text = {spelling: name for spelling, _, name in (pair.rpartition("=") for pair in text.split(","))}
    for name in text.values():
        if name and class_named(name) is None:
            raise ElecbertError(
                Message("{} maps to {!r}, which is not one of {}.", Option(option), name, listing(POLARITY))
            )
    return {str(spelling).strip(): class_named(name) if name else None for spelling, name in text.items()}


def label_sources(table: pa.Table) -> pa.Array | pa.ChunkedArray:
    """Whose each label is: `given` where the file does not say, and null where there is no label."""
    unsaid = pa.nulls(len(table), pa.string())
    if "label" not in table.column_names:
        return unsaid
    said = table["label_source"] if "label_source" in table.column_names else unsaid
    return pc.if_else(pc.is_null(table["label"]), None, pc.if_else(is_blank(said), GIVEN, said))


def are_by_people(sources: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Labels are taken for people's unless their source is one that our labelers write."""
    return ~np.asarray(pc.match_substring_regex(sources, _MACHINE, ignore_case=True).fill_null(True))


def polarities(classes: pa.ChunkedArray) -> np.ndarray:
    """0, 1 or 2 for each class name, from against to for, and -1 where there is none."""
    by_name = pa.array(POLARITY.values(), pa.int8())
    return np.asarray(by_name.take(pc.index_in(classes, pa.array(list(POLARITY)))).fill_null(-1))


def whose_labels(sources: Mapping[str, int]) -> str:
    """Counts of `label_source`, in words."""
    names = {GIVEN: "the labels given in the data", "vader": "VADER's labels", "vader-exact": "VADER's exact labels"}
    parts = [
        names.get(source, f"labels from {source}") + (f" ({n:,})" if len(sources) > 1 else "")
        for source, n in sources.items()
    ]
    return " and ".join(parts)


def teachers_probability(table: pa.Table, name: str) -> np.ndarray:
    """NaN where there is none."""
    column = PROBABILITY_PREFIX + name
    if column not in table.column_names:
        return np.full(len(table), np.nan, dtype=np.float32)
    cells = pc.replace_substring(pc.utf8_trim_whitespace(as_text(table[column])), ",", ".")
    try:
        numbers = np.asarray(pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float32()))
        if not (np.abs(numbers - 0.5) > 0.5).any():
            return numbers
    except pa.ArrowInvalid:
        pass
    raise ElecbertError(f"The column {column!r} should hold a labeler's probabilities, from 0 to 1.")
