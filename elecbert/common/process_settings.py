"""Settings that belong to the whole process. A library call puts back what it changes; the command line need not."""

import atexit
import ctypes
import gc
import logging
import os
import platform
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager
from functools import cache, partial

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_is_own_process = threading.Event()


def own_process() -> None:
    """For a program that runs nothing but elecbert: it may change settings that cannot be put back."""
    if not _is_own_process.is_set():
        # Importing torch and transformers makes many objects that last. Searching them for garbage, as they
        # are made and again on the way out, takes over a second.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(_skip_the_last_collection)
    _is_own_process.set()


def _skip_the_last_collection() -> None:
    if "triton" not in sys.modules:  # it comes with torch for CUDA, and prints what is left uncollected as leaks
        gc.freeze()


def keep_freed_memory() -> None:
    """glibc would hand each step's tensors back to the system, and the next step would pay in page faults."""
    if _is_own_process.is_set() and platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def release_freed_memory() -> None:
    """Arrow and glibc each keep what has been freed for themselves, so a model could not use it."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


class TemporarySetting(ContextDecorator):
    """The first to enter makes the change and the last to leave undoes it, so threads may overlap."""

    def __init__(self, change: Callable[[], AbstractContextManager[object]]) -> None:
        self._change, self._undo, self._users, self._lock = change, ExitStack(), 0, threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._change())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()

    def during_each[T](self, items: Iterator[T]) -> Iterator[T]:
        """In force while an item is made, and not while the caller has it."""
        while True:
            with self:
                try:
                    item = next(items)
                except StopIteration:
                    return
            yield item


@contextmanager
def swapped[T](setter: Callable[[T], T], value: T) -> Iterator[None]:
    """For a `setter` that returns the value that it replaces."""
    earlier = setter(value)
    try:
        yield
    finally:
        setter(earlier)


@cache
def logging_errors_only(name: str) -> TemporarySetting:
    """Enter it after importing the library, which may set its logger's level."""
    logger = logging.getLogger(name)

    def set_level(level: int) -> int:
        earlier = logger.level
        logger.setLevel(level)
        return earlier

    return TemporarySetting(partial(swapped, set_level, logging.ERROR))


@contextmanager
def environment_defaults(**variables: str) -> Iterator[None]:
    added = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
