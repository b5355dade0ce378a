"""Where a report goes. It replaces an earlier report's files, and nobody else's."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.files import PathLike, exclusive, whole_file
from elecbert.common.messages import Message, Option
from elecbert.data.sources import Source, refuse_to_replace
from elecbert.data.writing.writer import Writer
from elecbert.reporting.content import Row

PAGE = "report.html"
SIGNATURE = '<meta name="generator" content="elecbert">'
_CSV_DECIMALS = 6
_ELSEWHERE = Message("Give another {}.", Option("out"))


class Destination:
    def __init__(self, out: PathLike) -> None:
        path = Path(out).expanduser()
        is_page = path.suffix.lower() in (".html", ".htm") and not path.is_dir()
        if not is_page and path.is_file():
            raise ElecbertError(
                f"{path} is a file.", Message("For {}, give a folder or a name that ends in .html.", Option("out"))
            )
        self.page = path if is_page else path / PAGE
        self.charts = self.page.with_name(f"{self.page.stem}-figures")
        self._records = self.charts / ".elecbert"
        self._manifest = self._records / "files"

    def check_free(self, inputs: Sequence[Source]) -> None:
        refuse_to_replace(inputs, self.page, *(self.charts / name for name in self._ours()))
        if self.page.exists():
            with self.page.open("rb") as file:
                if SIGNATURE.encode() not in file.read(1024):
                    raise ElecbertError(f"{self.page} is not a report, and would be replaced.", _ELSEWHERE)
        if self.charts.exists() and not self._records.is_dir() and any(self.charts.iterdir()):
            raise ElecbertError(f"{self.charts} holds files that are no report's.", _ELSEWHERE)

    def write(self, page: str, files: Mapping[str, bytes | Sequence[Row]]) -> None:
        with exclusive(self._records, self.page):
            earlier = self._ours()
            if taken := sorted(name for name in files.keys() - earlier if (self.charts / name).exists()):
                raise ElecbertError(f"{self.charts} holds {listing(taken)}, which no report wrote.", "Move it away.")
            self.clear()
            # Listed before they are written, so that a report cut short leaves nothing unaccounted for.
            _write(self._manifest, "\n".join(files).encode())
            for name, content in files.items():
                _write(self.charts / name, content)
            _write(self.page, page.encode())

    def clear(self) -> None:
        """Removes an earlier report's charts."""
        for name in self._ours():
            (self.charts / name).unlink(missing_ok=True)

    def _ours(self) -> set[str]:
        return {Path(name).name for name in self._manifest.read_text().split()} if self._manifest.exists() else set()


def _write(path: Path, content: bytes | Sequence[Row]) -> None:
    if isinstance(content, bytes):
        with whole_file(path) as draft:
            draft.write_bytes(content)
        return
    rows = [{key: round(v, _CSV_DECIMALS) if isinstance(v, float) else v for key, v in row.items()} for row in content]
    with Writer(path, spreadsheet=True) as writer:
        writer.write(pa.Table.from_pylist(rows))
