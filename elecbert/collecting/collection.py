"""`elecbert collect`. The output grows a page at a time, and a file beside it says where each request stands."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal

from elecbert.collecting.service import Page, QuotaReached, Service, Unavailable
from elecbert.collecting.x import X
from elecbert.collecting.youtube import YouTube
from elecbert.common.api import public
from elecbert.common.console import note, progress, worded
from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike, exclusive, work_folder_of, write_json
from elecbert.common.messages import Message, Option
from elecbert.data.formats.records import tables_from_records
from elecbert.data.writing.encoders import write_json_lines


@dataclass
class Collected:
    out: str
    new: int = 0
    total: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    stopped: str | None = None
    unfinished: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"{self.new:,} new posts; {self.out} has {self.total:,}"]
        lines += [f"Skipped {subject}: {reason}" for subject, reason in self.skipped.items()]
        ending = (
            f"Stopped: {self.stopped}. Posts are still missing for {listing(self.unfinished)}, so counts from this "
            "file are partial. The same command resumes from here."
        )
        return "\n".join([*lines, ending if self.stopped else "That is all."])


@public
def collect(
    service: Literal["x", "youtube"],
    subjects: str | Sequence[str],
    out: PathLike,
    *,
    since: str | date | None = None,
    until: str | date | None = None,
    limit: int | None = None,
    endpoint: str | None = None,
) -> Collected:
    """Add to a JSON Lines file the posts for queries (`service` "x") or under videos ("youtube").

    `limit` is the number of posts after which this call stops. X bills by the post, so there it defaults to 1,000.
    """
    path = Path(out).expanduser()
    if path.suffix.lower() != ".jsonl":
        raise ElecbertError(Message("Posts are added as they arrive, so {} must end in .jsonl.", Option("out")))
    if service not in ("x", "youtube"):
        raise ElecbertError(f"Unknown service {service!r}: give x or youtube.")
    if service == "youtube" and (since or until):
        raise ElecbertError(
            Message("YouTube cannot select comments by date: {} and {} are for x.", Option("since"), Option("until"))
        )
    if limit is not None and limit < 1:
        raise ElecbertError(Message("{} must be at least 1.", Option("limit")))
    client: Service = X(since, until, endpoint) if service == "x" else YouTube(endpoint)
    requests = {
        client.identity(subject): subject for subject in ([subjects] if isinstance(subjects, str) else subjects)
    }

    work_folder = work_folder_of(path)
    with exclusive(work_folder, path):
        try:
            return _collect(client, requests, _Collection(path), limit or client.default_limit)
        finally:
            shutil.rmtree(work_folder, ignore_errors=True)


def _collect(client: Service, requests: dict[str, str], collection: _Collection, limit: int | None) -> Collected:
    result = Collected(str(collection.path), total=len(collection.ids))
    pending = {request: subject for request, subject in requests.items() if not collection.is_finished(request)}
    if pending:
        note(client.notice(limit))
    read, reason_to_stop = 0, None  # posts that the file already has are paid for too
    with progress("Collecting", "post") as bar:
        for request, subject in pending.items():
            try:
                for page in client.pages(subject, collection.next_tokens.get(request), limit and limit - read):
                    added = collection.add(request, page)
                    result.new, result.total = result.new + added, result.total + added
                    bar.update(added)
                    read += len(page.posts)
                    if limit and read >= limit:
                        raise QuotaReached(worded(Message("{} is reached", Option("limit", limit))))
            except Unavailable as reason:
                result.skipped[subject] = str(reason)
            except QuotaReached as reason:
                reason_to_stop = str(reason)
                break
    result.unfinished = [
        subject
        for request, subject in pending.items()
        if not (collection.is_finished(request) or subject in result.skipped)
    ]
    result.stopped = reason_to_stop if result.unfinished else None
    return result


class _Collection:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._state = path.with_name(f".{path.name}.state")
        self.ids: set[str] = set()
        self.next_tokens: dict[str, Any] = {}  # None for a request that is finished
        if path.exists() and path.stat().st_size:
            if not self._state.exists():
                raise ElecbertError(
                    f"{path} was not written by `elecbert collect`.", Message("Give another {}.", Option("out"))
                )
            self.next_tokens = json.loads(self._state.read_bytes())
            self._read_ids()
        write_json(self._state, self.next_tokens)

    def _read_ids(self) -> None:
        with self.path.open("rb+") as file:
            for number, line in enumerate(iter(file.readline, b""), 1):
                try:
                    self.ids.add(json.loads(line)["id"])
                except ValueError, KeyError, TypeError:
                    if line.endswith(b"\n"):
                        raise ElecbertError(f"Line {number} of {self.path} is not a collected post.") from None
                    file.truncate(file.tell() - len(line))  # half written; its page will come again
                else:
                    if not line.endswith(b"\n"):
                        file.write(b"\n")

    def is_finished(self, request: str) -> bool:
        return self.next_tokens.get(request, "") is None

    def add(self, request: str, page: Page) -> int:
        """Posts first, then the token: a crash between them repeats a page, and repeats are dropped."""
        new = {post["id"]: post for post in page.posts if post["id"] not in self.ids}
        with self.path.open("ab") as file:
            write_json_lines(file, tables_from_records(new.values()))
        self.ids.update(new)
        self.next_tokens[request] = page.next_token or None
        write_json(self._state, self.next_tokens)
        return len(new)
