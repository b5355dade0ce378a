"""Files that come with a request."""

from typing import IO

from flask import abort, request

from elecbert.web.limits import Limits
from elecbert.web.work.upload import shown_name

# What a browser wraps around the files that it sends.
_ENVELOPE_BYTES = 4096


def sent_files(limits: Limits) -> list[tuple[str, IO[bytes]]]:
    """Each one's name and content. The limit is on all of them together."""
    request.max_content_length = limits.upload_bytes + _ENVELOPE_BYTES
    sent = request.files.getlist("file") or abort(400, "Send the file as a form's field called “file”.")
    return [(shown_name(file.filename or ""), file.stream) for file in sent]
