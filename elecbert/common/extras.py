"""Optional dependencies, which name themselves when they are missing."""

from importlib import import_module
from typing import Any

from elecbert.common.errors import ElecbertError


def from_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ElecbertError(f"This needs the {extra} extra: in the checkout, pip install '.[{extra}]'.") from None
