"""Colours. No candidate shares one with a class or with any other series."""

from collections.abc import Iterable
from itertools import chain, cycle, repeat

from elecbert.data.classes import POLARITY

INK, MUTED, FAINT = "#1f2328", "#6b7280", "#e5e7eb"

# Okabe and Ito's, then one of Paul Tol's. Any further candidates are grey.
_CANDIDATES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#D9C800", "#882255")
_GREY = "#b5b5b5"
# From against to for.
_SIDES = ("#4B2A75", "#858585", "#6F8F1F")
_OTHERS = ("#334155", "#8FA3BF", "#8C6D46", "#9C7BD1")


def candidate_colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, chain(_CANDIDATES, repeat(_GREY)), strict=False))


def series_colours(names: Iterable[str]) -> dict[str, str]:
    """A class has its own colour. Other series, such as models and metrics, take turns."""
    others = cycle(_OTHERS)
    return {name: _SIDES[POLARITY[name]] if name in POLARITY else next(others) for name in names}
