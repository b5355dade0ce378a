"""A process that runs functions one at a time. If one takes it down, the next gets a new process.

Unlike multiprocessing's, it needs no `__main__` guard in the user's script, and never outlives the server.
"""

import io
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.common.process_settings import own_process

CRASHED = "The work on this file stopped short, perhaps for lack of memory. Try again, or try a smaller file."
FAULT = "Something went wrong that is not your doing. Whoever runs this app can see the details in its log."

_NICENESS = 5


class Worker:
    """It starts with its first call. One that is `in_background` gives way to the server, so pages stay quick."""

    def __init__(self, *, in_background: bool = False) -> None:
        self._turn, self._in_background = Lock(), in_background
        self._is_closed = False
        self._process: subprocess.Popen[bytes] | None = None

    def call[Answer](self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._turn:
            process = self._running()
            assert process.stdin
            assert process.stdout
            try:
                process.stdin.write(pickle.dumps((function, arguments)))
                process.stdin.flush()
                answer = pickle.load(process.stdout)
            except EOFError, OSError, ValueError, pickle.UnpicklingError:
                self._end()
                raise ElecbertError(CRASHED) from None
        if isinstance(answer, ElecbertError):
            raise answer
        return answer

    def interrupt(self) -> None:
        """The call that is under way fails, and has let go of its files when this returns."""
        if (process := self._process) and process.poll() is None:
            with suppress(AttributeError, OSError):  # Windows has no groups
                os.killpg(process.pid, signal.SIGTERM)  # the processes that it has started go too
            process.kill()
            process.wait()

    def close(self) -> None:
        self._is_closed = True
        self.interrupt()
        with self._turn:
            self._end()

    def _running(self) -> subprocess.Popen[bytes]:
        if not self._process or self._process.poll() is not None:
            self._end()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(_NICENESS * self._in_background)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONWARNINGS": "ignore"},
                process_group=0,  # Ctrl-C is for the server to act on
            )
        if self._is_closed:  # perhaps while the process was being started
            self._process.kill()
        return self._process

    def _end(self) -> None:
        if process := self._process:
            with suppress(OSError), process:  # closes its pipes and waits
                process.kill()


def _work() -> None:
    own_process()
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[1]))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not pass for an answer
    calls: SimpleQueue[tuple[Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()

    def listen() -> None:
        try:
            with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as asked:
                while asked.peek(1):
                    calls.put(pickle.load(asked))
        except Exception:
            traceback.print_exc()
        os._exit(0)  # the server is gone, so a job under way is for nobody

    Thread(target=listen, daemon=True).start()
    while True:
        answers.write(pickle.dumps(_answer(*calls.get())))
        answers.flush()


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        with plain_errors(), redirect_stderr(io.StringIO()):  # notes about somebody's posts are not for the log
            return function(*arguments)
    except ElecbertError as error:
        return error
    except Exception:
        traceback.print_exc()
        return ElecbertError(FAULT)


if __name__ == "__main__":
    _work()
