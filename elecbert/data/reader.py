"""The one reader."""

from collections.abc import Callable, Sequence

from elecbert.data.columns.names import usual_names
from elecbert.data.options import ReadOptions, Request


def request_for(options: ReadOptions, reject: Callable[[str, str, str], None], or_else: Sequence[str] = ()) -> Request:
    """Asks a format's reader for posts, which have a text or else one of the columns `or_else`."""
    return Request(options, usual_names(options), usual_names(options, "text", *or_else), reject)
