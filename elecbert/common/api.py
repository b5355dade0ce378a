"""What every public function does with its arguments, its result, and faults of the machine."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

from elecbert.common.errors import plain_errors

# Arguments that may name files. Posts are not among them: a list of strings may be posts, so the reader decides.
_PATHS = frozenset(
    "out election config model labeler source plan folder cache prompt lexicon prior results test rejects".split()
)
_HOME = re.compile(r"^(zero-shot:)?(~[/\\].*|~)$")


def public[**Arguments, Returned](function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """An option set to None is left out, and `~` is expanded as a shell would have."""
    parameters = inspect.signature(function).parameters
    positional = [name for name, one in parameters.items() if one.kind == one.POSITIONAL_OR_KEYWORD]
    required = {name for name in positional if parameters[name].default is inspect.Parameter.empty}

    @wraps(function)
    def call(*values: Any, **named: Any) -> Returned:
        if len(values) > len(positional) or not named.keys().isdisjoint(positional[: len(values)]):
            return function(*values, **named)  # for Python's own message
        given = dict(zip(positional, values, strict=False)) | named
        given = {name: value for name, value in given.items() if value is not None or name in required}
        with plain_errors():
            return function(**{name: _expanded(v) if name in _PATHS else v for name, v in given.items()})  # type: ignore

    return call


def summary_of(result: Any) -> dict[str, Any]:
    """A result's fields, without its rows."""
    return {one.name: getattr(result, one.name) for one in fields(result) if one.metadata.get("is_summary", True)}


def _expanded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_expanded, value))
    if isinstance(value, os.PathLike):
        return Path(value).expanduser()
    if isinstance(value, str) and (home := _HOME.match(value)):
        return f"{home[1] or ''}{Path(home[2]).expanduser()}"
    return value
