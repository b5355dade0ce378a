"""What is wrong with a file that cannot be read, and what to do about it, in place of a parser's own words."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from elecbert.common.errors import ElecbertError
from elecbert.data.formats.files import format_of

_DAMAGE = (zipfile.BadZipFile, CalamineError, pa.ArrowException, zlib.error, EOFError, OSError)
_NO_POSTS = "Export the posts as CSV or Excel, and upload that."
# How a file begins, the ending that such a file should have, and what to say if it has another.
_SIGNATURES = [
    (b"PK\x03\x04", "xlsx", "it is a workbook or a ZIP archive. End a workbook's name in .xlsx, or unpack an archive."),
    (b"\x1f\x8b", "gz", "it is compressed. Add .gz to its name."),
    (b"PAR1", "parquet", "it is a Parquet file. End its name in .parquet."),
    (b"\xd0\xcf\x11\xe0", "", "it is an old Office file, or has a password. In Excel, save it as .xlsx with none."),
    (b"%PDF", "", f"it is a PDF. {_NO_POSTS}"),
    (b"\x89PNG", "", f"it is a picture. {_NO_POSTS}"),
    (b"\xff\xd8\xff", "", f"it is a picture. {_NO_POSTS}"),
]


@contextmanager
def diagnosed(path: Path) -> Iterator[None]:
    """For a block that reads `path`. Its errors are about "it", for the caller to name."""
    try:
        yield
    except (ElecbertError, *_DAMAGE) as error:
        if not (diagnosis := _diagnosis(path, error)):
            raise
        raise ElecbertError(diagnosis) from None


def _diagnosis(path: Path, error: BaseException) -> str | None:
    with path.open("rb") as file:
        opening = file.read(64)
    kind, compression = format_of(path.name)
    ending, causes = compression or kind, list(_causes(error))
    if not opening:
        return "it is empty. Download or export it again."
    for signature, own_ending, advice in _SIGNATURES:
        if opening.startswith(signature) and own_ending != ending:
            return advice
    if any(own == ending and not opening.startswith(signature) for signature, own, _ in _SIGNATURES):
        return f"its name ends in .{ending}, but it is not such a file. If it is a table of text, end its name in .csv."
    if syntax := next((cause for cause in causes if isinstance(cause, json.JSONDecodeError)), None):
        return (
            f"its JSON breaks off on line {syntax.lineno:,}. It may have been cut short: download or export it again."
        )
    if not any(isinstance(cause, _DAMAGE) for cause in causes):
        return None
    if ending == "xlsx":
        return "it is damaged, or is no workbook. Open it in Excel and save it again, or save it as CSV."
    return "it is damaged, or was cut short. Download or export it again."


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__
