"""The command line. Each command calls the function of the same name in `elecbert`, and prints what it returns."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import elecbert
from elecbert.cli.output import show_result
from elecbert.cli.parser import build_parser
from elecbert.common.command_line import as_flag


def main(arguments: Sequence[str] | None = None) -> None:
    options = vars(build_parser().parse_args(arguments))
    from elecbert.common.console import option_style  # after --help, which needs no progress bars
    from elecbert.common.process_settings import own_process

    own_process()
    command, as_json, show = options.pop("command"), options.pop("json", False), options.pop("show", show_result)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    style = option_style.set(as_flag)
    try:
        result = getattr(elecbert, command)(**options)
        with _while_somebody_reads():
            show(result, as_json)
    except elecbert.ElecbertError as error:
        _exit(f"elecbert {command}: {error.worded(as_flag)}", 2)
    except KeyboardInterrupt:
        _exit("Stopped. The same command resumes from here.", 130)
    finally:
        option_style.reset(style)


@contextmanager
def _while_somebody_reads() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # `head` has read enough; Python would try once more on the way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def script(command: str) -> None:
    """For scripts/, which `accelerate launch` needs as files."""
    main([command, *sys.argv[1:]])


def _exit(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
