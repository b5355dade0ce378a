"""`elecbert serve`."""

import os
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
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
from elecbert.data.labels import ZERO_SHOT
from elecbert.models.options import ModelOptions
from elecbert.web.access import TOKEN_VARIABLE, Access
from elecbert.web.app import App
from elecbert.web.limits import MAX_JSON_BYTES, Limits
from elecbert.web.models import Offers
from elecbert.web.storage.adoption import adopt_jobs, adopt_study
from elecbert.web.storage.catalogue import Entry
from elecbert.web.workbench import Workbench

_THREADS, _CONNECTIONS = 32, 4000
_LONGEST_SECONDS_BETWEEN_SWEEPS = 60


@dataclass
class Address:
    url: str
    port: int
    study_url: str | None = None

    def __str__(self) -> str:
        return f"The app is at {self.study_url or self.url}  (Ctrl-C stops it)"


class Server:
    """Answers from the moment that it is made until it is closed. It is a context manager."""

    def __init__(self, listener: socket.socket, access: Access, bench: Workbench, opening: Entry | None) -> None:
        host, port = listener.getsockname()[:2]
        host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = f"http://{host}:{port}"
        self.address = Address(url, port, f"{url}/#{opening.id}" if opening else None)
        self._bench, self._closed = bench, Event()
        self._connections: dict[int, Any] = {}
        self._settings = ExitStack()
        self._settings.enter_context(logging_errors_only("waitress.queue"))
        self._waitress = waitress.create_server(
            App(access, bench).flask,
            self._connections,
            sockets=[listener],
            threads=_THREADS,
            asyncore_use_poll=True,
            connection_limit=self._settings.enter_context(_room_for_connections()),
            # The app explains a body that is somewhat too large. One far too large is refused before it is received.
            max_request_body_size=2 * max(bench.limits.upload_bytes, MAX_JSON_BYTES),
        )
        self._answering = Thread(target=self._waitress.run, daemon=True)
        self._answering.start()
        Thread(target=self._sweep, daemon=True).start()

    def wait(self) -> None:
        self._closed.wait()

    def close(self) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._bench.close()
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
            with suppress(ElecbertError):
                self._bench.delete_expired()
            self._closed.wait(min(3600 * self._bench.limits.keep_hours, _LONGEST_SECONDS_BETWEEN_SWEEPS))


@public
def serve(
    model: PathLike | Sequence[PathLike] = (),
    *,
    study: PathLike | None = None,
    teacher: str = ZERO_SHOT,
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
    """Run the web app until it is interrupted or, with `block=False`, return it running. `settings` are for models.

    `study` is a folder that `run` made, to open in the app. The app's own studies are kept in `folder`.
    """
    options, unknown = ModelOptions.among(settings)
    if unknown:
        raise ElecbertError(f"Unknown option {listing(unknown)}.")
    stated = {"keep_hours": keep_hours, "max_upload_mb": max_upload_mb, "max_queue": max_queue, "max_jobs": max_jobs}
    limits = validate(Limits, stated, "the limits")
    access = Access(host, token or os.environ.get(TOKEN_VARIABLE), allow_host)
    with ExitStack() as on_failure:
        listener = on_failure.enter_context(_listen(host, port))  # before the models, which are slow to load
        offers = Offers([model] if isinstance(model, str | os.PathLike) else model, options, teacher)
        # Labels cannot be made again, so studies are data. 0.3.0 kept its jobs in the cache.
        root = _absolute(folder or Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "elecbert", "studies"))
        cache = _absolute(Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "elecbert", "jobs"))
        bench = on_failure.enter_context(closing(Workbench(root, limits, offers)))
        adopt_jobs(bench.catalogue, bench.jobs, None if folder else cache)
        opening = adopt_study(bench.catalogue, _absolute(study)) if study else None
        bench.resume()
        server = Server(listener, access, bench, opening)
        on_failure.pop_all()
    if block:
        with server:
            note(str(server.address))
            server.wait()
    return server


def _absolute(path: PathLike) -> Path:
    return Path(path).expanduser().resolve()


@contextmanager
def _room_for_connections() -> Iterator[int]:
    """How many may be open at once. Each takes a file, of which a process may often have only 256 or 1,024."""
    if sys.platform == "win32":
        yield 500  # select() takes 512
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = 2 * _CONNECTIONS if hard == resource.RLIM_INFINITY else min(hard, 2 * _CONNECTIONS)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    try:
        yield min(_CONNECTIONS, max(files - 4 * _THREADS, files // 2))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))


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
