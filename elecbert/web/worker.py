"""A process that runs functions one at a time. If one takes it down, the next gets a new process.

Unlike multiprocessing's, it needs no `__main__` guard in the user's script, and never outlives the server.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.common.process_settings import own_process

Answer = TypeVar("Answer")

CRASHED = "The work on this file stopped short, perhaps for lack of memory. Try again, or try a smaller file."
FAULT = "Something went wrong that is not your doing. Whoever runs this app can see the details in its log."


class Worker:
    def __init__(self) -> None:
        self._turn = Lock()
        self._is_closed = False
        self._process = _started()

    def call(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._turn:
            if self._process.poll() is not None and not self._is_closed:
                self._end()
                self._process = _started()
            assert self._process.stdin
            assert self._process.stdout
            try:
                self._process.stdin.write(pickle.dumps((function, arguments)))
                self._process.stdin.flush()
                answer = pickle.load(self._process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                self._end()
                raise ElecbertError(CRASHED) from None
        if isinstance(answer, ElecbertError):
            raise answer
        return answer

    def close(self) -> None:
        self._is_closed = True
        self._process.kill()
        with self._turn:
            self._end()

    def _end(self) -> None:
        with suppress(OSError), self._process:  # closes its pipes and waits
            self._process.kill()


def _started() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the server to act on
    )


def _work() -> None:
    own_process()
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
        with plain_errors():
            return function(*arguments)
    except ElecbertError as error:
        return error
    except Exception:
        traceback.print_exc()
        return ElecbertError(FAULT)


if __name__ == "__main__":
    _work()
