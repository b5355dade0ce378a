"""A call to a public function, spelled as the command that makes it. The quoting is a POSIX shell's."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from elecbert.common.messages import Option


def as_flag(option: Option) -> str:
    flag = "-n" if option.name == "n" else f"--{option.name.replace('_', '-')}"
    if option.value is ... or option.value is True:
        return flag
    if option.value is False:
        return f"--no-{flag[2:]}"
    value = str(option.value)
    return f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"


def command_line(command: str, inputs: Sequence[object], options: Mapping[str, Any]) -> str:
    """A list repeats its flag, and None leaves it out.

    >>> command_line("run", ["my posts.csv"], {"by": ["day", "region"], "quick": True, "prior": False, "gold": None})
    "elecbert run 'my posts.csv' --by day --by region --quick --no-prior"
    """
    names = [f"./{name}" if name.startswith("-") and name != "-" else name for name in map(str, inputs)]
    flags = [
        as_flag(Option(name, one))
        for name, value in options.items()
        for one in (value if isinstance(value, list | tuple) else [value])
        if one is not None
    ]
    return " ".join(["elecbert", command, *map(shlex.quote, names), *flags])
