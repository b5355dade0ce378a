"""What a report is made of, before it is a page or a folder of files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Drawing = Callable[[Figure], None]
type Row = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """A drawing and its numbers or, with nothing to `draw`, a table. `name` is the stem of its files."""

    name: str
    title: str
    caption: str
    rows: Sequence[Row]
    draw: Drawing | None = None
    decimals: int = 1  # on the page; the CSV has more


@dataclass(frozen=True)
class Quote:
    about: str
    label: str
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    charts: Sequence[Chart] = ()
    notes: Sequence[str] = ()
    quotes: Sequence[Quote] = ()
    commands: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.charts or self.notes or self.quotes)


@dataclass(frozen=True)
class Finding:
    headline: str
    warnings: list[str]  # what a reader must know before any number
    details: list[str]
    cautions: list[str]
