"""Rows that cannot be read: kept in a file with their place and the reason, unless there are too many."""

import json
from pathlib import Path

from elecbert.common.console import is_main_process
from elecbert.common.errors import ElecbertError
from elecbert.common.files import whole_file
from elecbert.common.messages import Message, Option
from elecbert.data.options import MAX_BROKEN_SHARE

# With this many broken rows and more than half of the file so far, there is no need to read the rest.
_ENOUGH_TO_TELL = 50_000


class Rejects:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[dict[str, str]] = []

    def check_free(self) -> None:
        if self.path.is_file():
            with self.path.open("rb") as file:
                if not b'{"file": '.startswith(file.read(9)):
                    raise ElecbertError(
                        f"{self.path} is no list of broken rows, and would be replaced.",
                        Message("Give another {}.", Option("rejects")),
                    )

    def add(self, source: str, rows_read: int, place: str, reason: str, content: str) -> None:
        self.rows.append({"file": source, "place": place, "reason": reason, "content": content.rstrip("\r\n")})
        if len(self.rows) % _ENOUGH_TO_TELL == 0 and len(self.rows) > rows_read:
            self.check(source, rows_read)

    def check(self, source: str, rows_read: int) -> None:
        broken = [row for row in self.rows if row["file"] == source]
        total = len(broken) + rows_read
        # One is no sign of a misreading, however short the file: a collector that is stopped leaves half a line.
        if len(broken) > max(MAX_BROKEN_SHARE * total, bool(rows_read)):
            raise ElecbertError(
                f"{len(broken):,} of {total:,} rows are broken, over the limit of {MAX_BROKEN_SHARE:.0%}, so the file "
                f"is probably being misread. The first is {broken[0]['place']}: {broken[0]['reason']}.",
                Message("Check its quoting, {} and {}.", Option("format"), Option("header_rows")),
            )

    def save(self) -> None:
        if self.rows and is_main_process():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.path) as draft:
                draft.write_text("".join(json.dumps(row) + "\n" for row in self.rows), encoding="utf-8")
