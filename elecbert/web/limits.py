"""What the app will take on."""

import gzip
import time
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from elecbert.common.config import Settings
from elecbert.common.errors import ElecbertError
from elecbert.data.formats.workbook import check_size

MEGABYTE = 1_000_000
MAX_TEXTS = 1000
MAX_TEXT_CHARACTERS = 10_000
MAX_JSON_BYTES = 4 * MEGABYTE
MAX_CANDIDATES = 20

_UNPACKED_TIMES = 10
_BYTES_A_CELL = 50  # in memory, filled or not


class Limits(Settings):
    keep_hours: float = Field(gt=0, le=100_000)
    max_upload_mb: float = Field(gt=0)
    max_queue: int = Field(ge=1)
    max_jobs: int = Field(ge=1)

    @property
    def upload_bytes(self) -> int:
        return round(self.max_upload_mb * MEGABYTE)

    @property
    def unpacked_bytes(self) -> int:
        return _UNPACKED_TIMES * self.upload_bytes

    def expiry(self) -> float:
        return time.time() + 3600 * self.keep_hours

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_bytes:
            raise ElecbertError(
                f"Unpacked, this file is over the limit of {self.unpacked_bytes / MEGABYTE:g} MB. Split it up."
            )

    def check_archive(self, path: Path) -> None:
        """Before anything is held in memory. A damaged file is left for the reader to explain."""
        with suppress(zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError, OSError, ValueError):
            if path.suffix == ".xlsx":
                with path.open("rb") as workbook:
                    check_size(workbook, self.unpacked_bytes, self.unpacked_bytes // _BYTES_A_CELL)
            elif path.suffix == ".gz":
                with gzip.open(path) as file:
                    while file.read(MEGABYTE):
                        self.check_unpacked(file.tell())
