"""Paths into nested records.

A path is keys joined by dots. It passes through every item of a list, or with `[key=value]` through the items that
match.
"""

from functools import cache
from typing import Any

type Record = dict[str, Any]


def under(prefixes: tuple[str, ...], *paths: str) -> tuple[str, ...]:
    return tuple(f"{prefix}{path}" for prefix in prefixes for path in paths)


@cache
def steps_of(path: str) -> list[tuple[str, list[str]]]:
    steps = (step.removesuffix("]").partition("[") for step in path.split("."))
    return [(key, condition.split("=", 1) if "=" in condition else []) for key, _, condition in steps]


def values_at(record: Any, path: str) -> list[Any]:
    values = [record]
    for key, condition in steps_of(path):
        found = [value[key] for value in values if isinstance(value, dict) and value.get(key) is not None]
        values = [item for value in found for item in (value if isinstance(value, list) else [value])]
        if condition:
            values = [value for value in values if isinstance(value, dict) and value.get(condition[0]) == condition[1]]
    return values


def objects_at(record: Any, *paths: str) -> list[Record]:
    return [value for path in paths for value in values_at(record, path) if isinstance(value, dict)]


def value_at(record: Any, path: str) -> Any:
    """The first of `values_at`, or None. Most paths meet no list, and are followed without making one."""
    if path.isidentifier() and isinstance(record, dict) and not isinstance(value := record.get(path), list):
        return value
    value = record
    for key, condition in steps_of(path):
        value = value.get(key) if isinstance(value, dict) else None
        if value is None:
            return None
        if condition or isinstance(value, list):
            return next(iter(values_at(record, path)), None)
    return value
