"""The command line. Each command calls the function of the same name in `elecbert`, and prints what it returns."""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, NoReturn

import elecbert
from elecbert.cli.parser import build_parser


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(build_parser().parse_args(arguments))
    command, as_json = options.pop("command"), options.pop("json", False)
    try:
        result = getattr(elecbert, command)(**options)
    except elecbert.ElecbertError as error:
        _exit(f"elecbert {command}: {error}", 2)
    except KeyboardInterrupt:
        _exit("Stopped. The same command goes on from here.", 130)
    from elecbert.console import is_main_process

    if is_main_process():
        try:
            print(json.dumps(result, default=_as_json) if as_json else result, flush=True)
        except BrokenPipeError:  # `head` has read enough; Python would try once more on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def script(command: str) -> None:
    """For scripts/, which `accelerate launch` needs as files."""
    main([command, *sys.argv[1:]])


def _exit(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)


def _as_json(result: Any) -> dict[str, Any]:
    if not is_dataclass(result):
        raise TypeError(f"{type(result).__name__} is not JSON")
    return {field.name: getattr(result, field.name) for field in fields(result) if field.name != "table"}
