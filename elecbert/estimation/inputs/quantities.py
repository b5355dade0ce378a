"""Numbers in a column that people or platforms wrote: 1,204, 1.204, 3,5, 12.5K or 500+, among blanks and errors."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from elecbert.data.parsing.numbers import parse_number

_MISSING = r"^(?:|na|n/a|nan|none|null|-|-?inf(?:inity)?|#[a-z/0]+[!?]|#n/a)$"
_PLAIN = r"^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$"
_NUMERAL = r"^[+-]?[\p{Nd},. '’\x{a0}\x{202f}]+(?:e\+?\d+|[km%])?\+?$"
_THOUSANDS = r"^-?[1-9]\d{0,2}(?:[,. '’\x{a0}\x{202f}]\d{3})+$"
_MULTIPLES = {"k": 1e3, "m": 1e6}


def are_missing(values: pa.Array) -> np.ndarray:
    return _matches(values, _MISSING)


def as_numbers(values: pa.Array) -> np.ndarray:
    """NaN where a value is no number. Give all of a column's distinct values, because they settle what 1.204 means."""
    is_numeral = _matches(values, _PLAIN) | _matches(values, _NUMERAL)
    in_full, is_grouped = is_numeral & ~_matches(values, "[km+]$"), _matches(values, _THOUSANDS)
    may_be_decimals = _matches(values, r"^[^.]*\.[^.]*$")[in_full].all()
    whole = bool((is_grouped | _matches(values, r"^-?\d{1,3}$"))[in_full].all() and not may_be_decimals)
    is_plain = _matches(values, _PLAIN) & ~(is_grouped & whole)
    numbers = np.full(len(values), np.nan)
    numbers[is_plain] = values.filter(is_plain).cast(pa.float64())
    others = is_numeral & ~is_plain
    numbers[others] = [as_number(one, whole=whole) for one in values.filter(others).to_pylist()]
    return numbers


def as_number(written: str, *, whole: bool) -> float:
    """NaN if it is none.

    >>> as_number("12.5K", whole=True), as_number("-1.204", whole=True), as_number("1,204", whole=False)
    (12500.0, -1204.0, 1.204)
    """
    text = written.strip().lower().removesuffix("+")
    multiple, sign = _MULTIPLES.get(text[-1:], 1), -1 if text.startswith("-") else 1
    try:
        return sign * multiple * parse_number(text.lstrip("+-").rstrip("km"), whole=whole and multiple == 1)
    except ValueError:
        return np.nan


def _matches(values: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(values, pattern, ignore_case=True))
