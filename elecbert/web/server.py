"""`elecbert serve`."""

import os
import socket
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self

import waitress
from waitress.wasyncore import close_all

from elecbert.common.api import public
from elecbert.common.config import validate
from elecbert.common.console import note
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.common.process_settings import logging_errors_only
from elecbert.models.options import ModelOptions
from elecbert.web.access import TOKEN_VARIABLE, Access
from elecbert.web.app import App
from elecbert.web.jobs import Jobs
from elecbert.web.limits import MAX_JSON_BYTES, Limits
from elecbert.web.models import Offers

_THREADS = 32
_LONGEST_SECONDS_BETWEEN_SWEEPS = 60


@dataclass
class Address:
    url: str
    port: int

    def __str__(self) -> str:
        return f"The app is at {self.url}  (Ctrl-C stops it)"


class Server:
    """Answers from the moment that it is made until it is closed. It is a context manager."""

    def __init__(self, listener: socket.socket, app: App, jobs: Jobs) -> None:
        host, port = listener.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.address = Address(f"http://{host}:{port}", port)
        self._app, self._jobs, self._closed = app, jobs, Event()
        self._connections: dict[int, Any] = {}
        self._settings = ExitStack()
        self._settings.enter_context(logging_errors_only("waitress.queue"))
        self._waitress = waitress.create_server(
            app.flask,
            self._connections,
            sockets=[listener],
            threads=_THREADS,
            asyncore_use_poll=True,
            # The app explains a body that is somewhat too large. One far too large is refused before it is received.
            max_request_body_size=2 * max(jobs.limits.upload_bytes, MAX_JSON_BYTES),
        )
        self._answering = Thread(target=self._waitress.run, daemon=True)
        self._answering.start()
        Thread(target=self._sweep, daemon=True).start()

    def wait(self) -> None:
        self._closed.wait()

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._app.close()
            self._waitress.task_dispatcher.shutdown()
            self._waitress.trigger.pull_trigger(lambda: close_all(self._connections))
            self._answering.join()
            self._settings.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _sweep(self) -> None:
        while not self._closed.is_set():
            self._jobs.delete_expired()
            self._closed.wait(min(3600 * self._jobs.limits.keep_hours, _LONGEST_SECONDS_BETWEEN_SWEEPS))


@public
def serve(
    model: PathLike | Sequence[PathLike] = (),
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    allow_host: Sequence[str] = (),
    folder: PathLike | None = None,
    keep_hours: float = 24,
    max_upload_mb: float = 50,
    max_queue: int = 32,
    max_jobs: int = 500,
    block: bool = True,
    **settings: Any,
) -> Server:
    """Run the web app until it is interrupted or, with `block=False`, return it running. `settings` are for models."""
    options, unknown = ModelOptions.among(settings)
    if unknown:
        raise ElecbertError(f"Unknown option {listing(unknown)}.")
    stated = {"keep_hours": keep_hours, "max_upload_mb": max_upload_mb, "max_queue": max_queue, "max_jobs": max_jobs}
    limits = validate(Limits, stated, "the limits")
    access = Access(host, token or os.environ.get(TOKEN_VARIABLE), allow_host)
    listener = _listen(host, port)  # before the models, which are slow to load
    try:
        jobs = Jobs(Path(folder or _usual_folder()).expanduser().resolve(), limits)
        offers = Offers([model] if isinstance(model, str | os.PathLike) else model, options)
        server = Server(listener, App(access, offers, jobs), jobs)
    except BaseException:
        listener.close()
        raise
    if block:
        with server:
            note(str(server.address))
            server.wait()
    return server


def _usual_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "elecbert", "jobs")


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 1 << 16:
        raise ElecbertError(Message("{} is a number from 0 to 65535.", Option("port")))
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise ElecbertError(
            f"Cannot listen on {host}, port {port}: {reason}.",
            Message("Give another {} or {}.", Option("port"), Option("host")),
        ) from None
