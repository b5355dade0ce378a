"""What a command returns, on standard output."""

import json
from dataclasses import is_dataclass
from typing import Any

from elecbert.common.api import summary_of


def show_result(result: Any, as_json: bool) -> None:
    from elecbert.common.console import is_main_process

    if is_main_process():
        print(json.dumps(result, default=_as_json) if as_json else result, flush=True)


def _as_json(result: Any) -> dict[str, Any]:
    if not is_dataclass(result):
        raise TypeError(f"{type(result).__name__} is not JSON")
    return summary_of(result)
