"""Corrections by hand. People change a class and leave the scores beside it, which then contradict it."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.classes import NEGATIVE, POLARITY, POSITIVE, SENTIMENT, STANCE, class_named
from elecbert.data.labels import GIVEN, are_by_people, polarities, teachers_probability
from elecbert.data.tables import as_text, is_blank, text_hashes, with_column
from elecbert.data.writing.overwriting import earlier_output
from elecbert.models.vader.scoring import polarity

# A decision rule is believed if it explains this many rows, less `_EXCEPTION_COST` for each that it gets wrong.
_FEWEST_TO_SHOW_A_RULE, _EXCEPTION_COST = 3, 4
# Fewer will do if the rule favours the rarer class, gets none wrong, and so many rows lie beyond it.
_FEWEST_BEYOND_A_RULE = 20
# No rule favours a class by more than the commonest class outnumbers the rarest.
_MOST_FAVOUR = 20
_ROUNDING = 1e-4
_NUMBER = r"^-?\d*\.?\d+([eE][-+]?\d+)?$"


def contradicts_vader(table: pa.Table, sides: np.ndarray) -> np.ndarray:
    if "compound" not in table.column_names:
        return np.zeros(len(table), dtype=bool)
    compounds = _numbers(table, "compound")
    return ~np.isnan(compounds) & (polarity(compounds) != sides)


def contradicts_teacher(table: pa.Table, sides: np.ndarray) -> np.ndarray:
    by_side = np.zeros((len(table), 3))
    for name, side in POLARITY.items():
        by_side[:, side] = np.fmax(by_side[:, side], teachers_probability(table, name))
    return by_side[np.arange(len(table)), sides] < by_side.max(axis=1)


def _numbers(table: pa.Table, name: str) -> np.ndarray:
    """NaN where there is none."""
    if name not in table.column_names:
        return np.full(len(table), np.nan)
    if pa.types.is_floating(table[name].type):
        return np.asarray(table[name].cast(pa.float64()).fill_null(np.nan))
    texts = pc.replace_substring(pc.utf8_trim_whitespace(as_text(table[name])), ",", ".")
    return np.asarray(pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None).cast(pa.float64()))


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
    if explained.max() >= _FEWEST_TO_SHOW_A_RULE:
        return float(distinct[explained.argmax()])
    if np.sum(~is_chosen) < _FEWEST_BEYOND_A_RULE:
        return 1.0
    # A sure model has few rows near a tie, so its rule may show in only one.
    rarity = np.nansum(theirs) / max(np.nansum(ours), 1e-9)
    return float(odds[odds < min(odds[~is_chosen].min(), rarity, _MOST_FAVOUR)].max(initial=1))


def corrections_in(output: Path) -> np.ndarray:
    """The `class_keys` of the labels and predictions in an earlier output that no model would have given."""
    found = [np.zeros(0, np.uint64)]
    for table in earlier_output(output):
        for name, corrected in (("label", _corrected_labels), ("prediction", _corrected_predictions)):
            if name in table.column_names:
                found.append(_keys(table.filter(corrected(table)), name))
    return np.unique(np.concatenate(found))


def class_keys(table: pa.Table) -> np.ndarray:
    """A hash of each label and each prediction, together with its post's text."""
    keys = [_keys(table, name) for name in ("label", "prediction") if name in table.column_names]
    return np.concatenate([np.zeros(0, np.uint64), *keys])


def _keys(table: pa.Table, column: str) -> np.ndarray:
    return text_hashes(table["text"]) + _sides(table, column).astype(np.uint64)


def _sides(table: pa.Table, column: str) -> np.ndarray:
    spellings = pc.unique(values := as_text(table[column]).fill_null(""))
    names = pa.array(map(class_named, spellings.to_pylist()), pa.string())
    return polarities(names.take(pc.index_in(values, spellings)))


def with_corrections_as_labels(table: pa.Table) -> pa.Table:
    """A corrected label or prediction becomes a person's label, so that it outlasts the scores that show it."""
    names = table.column_names
    if "label_source" in names and "label" in names:
        by_model = ~are_by_people(as_text(table["label_source"]).fill_null(""))
        if (corrected := by_model & _corrected_labels(table)).any():
            table = with_column(table, "label_source", pc.if_else(corrected, GIVEN, as_text(table["label_source"])))
    if "prediction" in names and (corrected := _corrected_predictions(table)).any():
        labels, sources = (
            as_text(table[name]) if name in names else pa.nulls(len(table), pa.string())
            for name in ("label", "label_source")
        )
        corrected &= np.asarray(is_blank(labels)) | ~are_by_people(sources.fill_null(""))
        predicted = pa.array(map(class_named, as_text(table["prediction"]).fill_null("").to_pylist()), pa.string())
        table = with_column(table, "label", pc.if_else(corrected, predicted, labels))
        table = with_column(table, "label_source", pc.if_else(corrected, GIVEN, sources))
    return table


def _corrected_labels(table: pa.Table) -> np.ndarray:
    sides = _sides(table, "label")
    is_scored = any(name.startswith("label_p_") for name in table.column_names)
    return (contradicts_teacher(table, sides) if is_scored else contradicts_vader(table, sides)) & (sides >= 0)


def _corrected_predictions(table: pa.Table) -> np.ndarray:
    p_against, p_for = (
        np.fmax(*(_numbers(table, f"p_{scale[side]}") for scale in (SENTIMENT, STANCE)))
        for side in (NEGATIVE, POSITIVE)
    )
    return are_corrected(_sides(table, "prediction"), p_against, p_for)
