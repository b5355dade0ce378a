"""The lines of a growing file or a pipe, in batches as they come. An empty batch says that there is nothing new."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import BinaryIO

from elecbert.common.errors import ElecbertError

LONGEST_LINE_BYTES = 1 << 24

_BATCH_BYTES = 1 << 20
_PIPE_BYTES = 1 << 16
_POLL_SECONDS = 0.1
# If this much of what was read last has changed, the file has been written anew.
_REMEMBERED_BYTES = 4096


def follow(name: str, *, once: bool) -> Iterator[list[bytes]]:
    """A pipe ends when it is closed, and a file only with `once`."""
    path = Path(name).expanduser()
    if name == "-":
        chunks = _piped(os.dup(sys.stdin.fileno()))
    elif path.is_file():
        chunks = _growing(path, once)
    elif path.is_fifo():
        chunks = _piped(os.open(path, os.O_RDONLY))
    else:
        raise ElecbertError(f"There is no file '{name}'.", "Give a JSON Lines file, or - for standard input.")
    return _with_indented_joined(_lines(chunks))


def _piped(descriptor: int) -> Iterator[bytes]:
    """A thread does the waiting, so that a quiet pipe holds no update back."""
    chunks: Queue[bytes] = Queue(_BATCH_BYTES // _PIPE_BYTES)

    def read() -> None:
        try:
            while chunk := os.read(descriptor, _PIPE_BYTES):
                chunks.put(chunk)
        finally:
            os.close(descriptor)
            chunks.put(b"")

    Thread(target=read, daemon=True).start()
    while True:
        try:
            waiting = [chunks.get(timeout=_POLL_SECONDS), *(chunks.get() for _ in range(chunks.qsize()))]
        except Empty:
            waiting = []
        if waiting != [b""]:
            yield b"".join(waiting)
        if b"" in waiting:
            return


def _growing(path: Path, once: bool) -> Iterator[bytes]:
    while True:
        with path.open("rb", buffering=0) as file:
            yield from _until_replaced(file, path, once)
        if once:
            return
        yield b"\n"


def _until_replaced(file: BinaryIO, path: Path, once: bool) -> Iterator[bytes]:
    """A half-written line is left in the file, because its writer may yet take it back."""
    position, last_read = 0, b""
    while True:
        is_ending = once or _is_replaced(file, path)  # asked first, so that what came before is still read
        file.seek(position - len(last_read))
        if file.read(len(last_read)) != last_read:
            return
        chunk = file.read(_BATCH_BYTES)
        is_all = len(chunk) < _BATCH_BYTES
        half = chunk.rpartition(b"\n")[2]
        lacks_only_its_end = is_all and _is_whole(half)
        if is_all and not (is_ending or lacks_only_its_end):
            chunk = chunk.removesuffix(half)
        position, last_read = position + len(chunk), (last_read + chunk)[-_REMEMBERED_BYTES:]
        yield chunk + b"\n" * lacks_only_its_end
        if is_all and is_ending:
            return
        if not chunk:
            time.sleep(_POLL_SECONDS)


def _is_replaced(file: BinaryIO, path: Path) -> bool:
    with suppress(FileNotFoundError):  # between the two steps of a rotation
        return not os.path.samestat(os.fstat(file.fileno()), path.stat())
    return False


def _is_whole(line: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        return line.endswith(b"}") and isinstance(json.loads(line), dict)
    return False


def _lines(chunks: Iterable[bytes]) -> Iterator[list[bytes]]:
    """An overlong line is cut short, and so is counted as broken."""
    half = b""
    for chunk in chunks:
        first, *others = chunk.split(b"\n")
        *lines, half = half + first[: max(0, LONGEST_LINE_BYTES - len(half))], *others
        yield lines
    if half:
        yield [half]


def _with_indented_joined(batches: Iterable[list[bytes]]) -> Iterator[list[bytes]]:
    """A value that is laid out over several lines, as `jq` prints it, becomes one."""
    opened = bytearray()
    for batch in batches:
        lines = []
        for line in filter(bytes.strip, batch):
            if opened and line.startswith((b" ", b"\t", b"}", b"]")):
                opened += line[: max(0, LONGEST_LINE_BYTES - len(opened))]
                if line[:1].isspace():
                    continue
                line, opened = bytes(opened), bytearray()
            elif opened:
                lines.append(bytes(opened))
                opened.clear()
            if line.rstrip() in (b"{", b"["):
                opened += line
            else:
                lines.append(line)
        yield lines
    if opened:
        yield [bytes(opened)]
