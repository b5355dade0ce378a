"""What a person sees while a command runs. It all goes to standard error; results go to standard output."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

from elecbert.common.messages import Message, OptionStyle, as_keyword, message_of

# How notes and printed results spell an option. The command line sets its own.
option_style: ContextVar[OptionStyle] = ContextVar("option_style", default=as_keyword)


def worded(message: str | Message) -> str:
    return message_of(message).worded(option_style.get())


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def note(message: str | Message) -> None:
    if is_main_process():
        (tqdm.write if sys.stderr.isatty() else print)(worded(message), file=sys.stderr)


class NoteOnce:
    """For what comes up again on each pass over an input."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def __call__(self, message: str | Message) -> None:
        if str(message) not in self._said:
            self._said.add(str(message))
            note(message)


class _LogLines(io.StringIO):
    """A bar that is redrawn in place would make one endless line in a log."""

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr)
        return len(text)


def progress(description: str, unit: str, total: int | None = None, initial: int = 0) -> tqdm[Any]:
    """A bar with the time left. Quick jobs never show it, and a log file gets a line every ten seconds."""
    on_screen = sys.stderr.isatty()
    return tqdm(
        desc=description,
        unit=unit,
        unit_scale=unit != "step",
        total=total,
        initial=initial,
        leave=False,
        delay=1,
        file=sys.stderr if on_screen else _LogLines(),
        position=None if on_screen else 0,
        mininterval=0.2 if on_screen else 10,
        maxinterval=60,
        smoothing=0.05,
        disable=not is_main_process(),
    )


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows as aligned plain text, names on the left and numbers on the right. Nothing is wrapped or cut."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table.grid(padding=(0, 2))
    # A `Text` is never read as markup. One for a whole column renders several times as fast as one for each entry.
    texts = [
        Text("\n".join(" ".join(entry.expandtabs().splitlines()) for entry in column))
        for column in zip(*rows, strict=True)
    ]
    for at in range(len(texts)):
        table.add_column(justify="right" if at else "left", no_wrap=True)
    table.add_row(*texts)
    console = Console(file=io.StringIO(), width=sys.maxsize, height=len(rows), force_jupyter=False)
    return "\n".join("".join(part.text for part in line).rstrip() for line in console.render_lines(table, pad=False))
