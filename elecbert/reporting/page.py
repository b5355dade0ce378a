"""The page: one file, with no script, that asks the network for nothing."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from elecbert.reporting.content import Finding, Section
from elecbert.reporting.destination import SIGNATURE
from elecbert.reporting.glossary import Glossary
from elecbert.reporting.palette import series_colours

_MOST_ROWS = 200  # of a table on the page; its CSV has them all
_LONGEST_VALUE = 120


def _formatted(value: Any, decimals: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.{decimals * isinstance(value, float)}f}"
    return "–" if value is None else value[:_LONGEST_VALUE]


_TEMPLATES = Environment(
    loader=PackageLoader("elecbert.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"formatted": _formatted, "base64": lambda content: b64encode(content).decode()}


def page(
    title: str, finding: Finding, sections: Sequence[Section], files: Mapping[str, object], colours: Mapping[str, str]
) -> str:
    return _TEMPLATES.get_template("report.html").render(
        signature=SIGNATURE,
        title=title,
        finding=finding,
        sections=sections,
        files=files,
        colours=colours,
        class_colours=series_colours({quote.label for section in sections for quote in section.quotes}),
        most_rows=_MOST_ROWS,
        glossary=Glossary(),
    )
