"""A result as sentences and tables, rendered as text for a terminal or as HTML for a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from elecbert.common.console import columns, worded
from elecbert.common.messages import Message

type Table = list[list[str]]  # headings first
type Block = str | Message | Table


def as_text(blocks: Iterable[Block]) -> str:
    return "\n".join(columns(block) if isinstance(block, list) else worded(block) for block in blocks)


def as_html(blocks: Iterable[Block], cautions: Sequence[str] = ()) -> str:
    """The cautions come first. The classes stop a notebook from reading users' dollar signs as mathematics."""
    parts = [f"<p><strong>Caution:</strong> {escape(caution)}</p>" for caution in cautions]
    parts += [_table(block) if isinstance(block, list) else f"<p>{escape(worded(block))}</p>" for block in blocks]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(table: Table) -> str:
    def row(tag: str, entries: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(entry)}</{tag}>" for entry in entries) + "</tr>"

    body = "".join(row("td", entries) for entries in table[1:])
    return (
        '<div style="max-height: 30em; overflow: auto">'
        f"<table><thead>{row('th', table[0])}</thead><tbody>{body}</tbody></table></div>"
    )
