"""A chart as the bytes of a vector file, in the report's style."""

import io
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from elecbert.reporting.content import Drawing
from elecbert.reporting.palette import FAINT, INK, MUTED

# Inches. Narrow enough to read on a phone, and to set in a paper.
_WIDTH = 4.6

_STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # "$5 for $10" is no formula
    "svg.fonttype": "none",  # text stays text, so the viewer's fonts draw any script
    "svg.hashsalt": "elecbert",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    **dict.fromkeys(("text.color", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"), MUTED),
    **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "grid.color": FAINT,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings and font cache belong to the whole process.
_ONE_AT_A_TIME = threading.Lock()


def render(draw: Drawing, formats: Sequence[str]) -> dict[str, bytes]:
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((_WIDTH, 2.8), layout="constrained")
        draw(figure)
        return {kind: _saved(figure, kind) for kind in formats}


def _saved(figure: Figure, kind: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=kind, metadata=_UNDATED[kind])
    return file.getvalue()
