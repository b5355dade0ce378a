"""The commands that keep running: the web app and the monitor. Ctrl-C is how they end, and is no failure."""

from __future__ import annotations

import signal
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from elecbert.cli import flags
from elecbert.cli.estimation import counting_flags
from elecbert.cli.output import show_result

if TYPE_CHECKING:
    from elecbert.monitoring.update import Update
    from elecbert.web.server import Server

_CLEAR_SCREEN = "\x1b[H\x1b[J"


def add_commands(command: flags.NewCommand) -> None:
    _serve_flags(command("serve", "start the web app, where people estimate a share and label posts to correct it"))
    _watch_flags(command("watch", "keep a rolling share current as posts arrive; --json prints a line an update"))


def _serve_flags(serve: ArgumentParser) -> None:
    serve.set_defaults(block=False, show=_show_server)
    serve.add_argument("study", nargs="?", metavar="STUDY", help="a folder that `run` made, to open in the app")
    serve.add_argument("--model", nargs="+", action="extend", help="models to offer beside VADER")
    serve.add_argument("--teacher", metavar="MODEL", help="what makes an estimate by default; default: zero-shot")
    serve.add_argument("--port", type=int, metavar="N", help="default: 8000; 0 takes any that is free")
    serve.add_argument("--host", help="default: 127.0.0.1; any other address needs a token in ELECBERT_TOKEN")
    serve.add_argument("--allow-host", action="append", metavar="NAME", help="another name that people reach it by")
    serve.add_argument("--folder", metavar="DIR", help="where studies are kept; default: in ~/.local/share")
    limits = serve.add_argument_group("limits")
    limits.add_argument("--keep-hours", type=float, metavar="N", help="until an API job is deleted; default: 24")
    limits.add_argument("--max-upload-mb", type=float, metavar="N", help="default: 50, and ten times that unpacked")
    limits.add_argument("--max-queue", type=int, metavar="N", help="jobs that are waiting or running; default: 32")
    limits.add_argument("--max-jobs", type=int, metavar="N", help="studies that are kept at once; default: 500")
    flags.model_flags(serve)


def _watch_flags(watch: ArgumentParser) -> None:
    watch.set_defaults(show=_show_updates)
    watch.add_argument("posts", metavar="POSTS", help="a JSON Lines file, or - for standard input")
    flags.election_flags(watch, required=True)
    watch.add_argument("--model", help="as for predict; default: vader")
    watch.add_argument("--window", type=int, metavar="N", help="how many of the latest posts count; default: 5000")
    watch.add_argument("--every", type=float, metavar="SECONDS", help="the least time between updates; default: 1")
    watch.add_argument("--once", action="store_true", help="stop at the end of the file")
    counting_flags(watch)
    flags.model_flags(watch)
    reading = watch.add_argument_group("reading")
    flags.column_flags(reading, ["text", "target", "id", "author", "created-at"])


def _show_server(server: Server, as_json: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        show_result(server.address, as_json)
        server.wait()


def _show_updates(updates: Iterable[Update], as_json: bool) -> None:
    with suppress(KeyboardInterrupt):
        for update in updates:
            if not as_json:
                print(_CLEAR_SCREEN if sys.stdout.isatty() else "")
            show_result(update, as_json)
