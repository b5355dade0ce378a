"""JSON text as values: one a line or spanning lines, in a JavaScript assignment, from MongoDB, or encoded twice."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import accumulate, islice
from typing import Any

from elecbert.common.errors import ElecbertError
from elecbert.data.formats.delimited import Opener, lines_of
from elecbert.data.options import MAX_JSON_DEPTH, Request

_ASSIGNMENT = r"(?:(?:export\s+)?(?:var|let|const)\s+)?[A-Za-z_$][\w$.]*\s*=|export\s+default\b"
# A fence is what is left when JSON is copied out of Markdown.
_COMMENTS = ("//", "#", "```")
_SCRIPT = re.compile(rf"(?:{_ASSIGNMENT})\s*(?:[\[{{]|$)")
_BETWEEN_DOCUMENTS = re.compile(rf"(?:[\s,;]+|(?:{'|'.join(_COMMENTS)})[^\n]*|{_ASSIGNMENT})*")
_ENCODED = re.compile(r'[\s\["\\]*\{(?:\s|\\+n)*\\*"[^"]*"\s*:')
_ENCODED_POST = re.compile(r'"(?:full_?)?(?:text|body|message|content|selftext|caption)"\s*:', re.IGNORECASE)
_TYPED_VALUE = re.compile(r'\$(?:date|oid|number\w+)"')


def values_in(open_text: Opener, request: Request) -> Iterator[tuple[str, Any]]:
    """Each value with its place, whatever the extension says."""
    filled = (line for line in map(str.strip, lines_of(open_text)) if line and not line.startswith(_COMMENTS))
    first, *others = list(islice(filled, 3)) or [""]
    is_left_open = first.startswith(("[", "{")) and not _is_closed(first)
    if _SCRIPT.match(first) or (is_left_open and not (len(others) == 2 and all(map(_is_closed, others)))):
        return _documents("".join(lines_of(open_text)))
    return values_in_lines(lines_of(open_text), request)


def _is_closed(line: str) -> bool:
    return line[0] + line[-1] in ("{}", "[]")


def values_in_lines(lines: Iterable[str], request: Request) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(lines, 1):
        if line := line.strip():
            place, text = f"line {number}", line.removesuffix(",")
            _check_depth(text, place)
            try:
                value, end = _decoder_for(text).raw_decode(text)
                if end < len(text):
                    raise ValueError("Extra data")
            except ValueError as error:
                if not line.startswith(_COMMENTS):
                    request.reject(place, f"it is not JSON ({getattr(error, 'msg', error)})", line)
            else:
                yield place, value


def _documents(text: str) -> Iterator[tuple[str, Any]]:
    _check_depth(text, "it")
    decoder, position = _decoder_for(text), 0
    while (gap := _BETWEEN_DOCUMENTS.match(text, position)) and gap.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except ValueError as error:
            raise ElecbertError(f"it is not valid JSON: {error}.") from None
        yield "the document", value


def is_encoded(value: Any) -> bool:
    """Whether this is a string that begins as the source of a record, or of a list of them."""
    return isinstance(value, str) and _ENCODED.match(value) is not None


def decode(text: str, place: str) -> Any:
    """Raises ValueError if it is not JSON."""
    _check_depth(text, place)
    return _decoder_for(text).decode(text)


def _check_depth(text: str, place: str) -> None:
    if len(text) > MAX_JSON_DEPTH and text.count("[") + text.count("{") > MAX_JSON_DEPTH:
        brackets = re.findall(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([][{}])', text)
        depths = accumulate(1 if bracket in "[{" else -1 for bracket in brackets if bracket)
        if any(depth > MAX_JSON_DEPTH for depth in depths):
            raise ElecbertError(f"{place} is nested deeper than the limit of {MAX_JSON_DEPTH} levels.")


def _converted(record: dict[str, Any]) -> Any:
    """One of MongoDB's typed values as a plain one, or a record with the post that it carries as a string decoded."""
    with suppress(ValueError, OverflowError):
        match list(record.items()):
            case [("$numberLong" | "$numberInt", str(digits))]:
                return int(digits)
            case [("$numberDouble" | "$numberDecimal", str(digits))]:
                return float(digits)
            case [("$oid" | "$date", str(text))]:
                return text
            case [("$date", int(milliseconds))]:
                moment = datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=milliseconds)
                return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
    if not isinstance(record.get("text"), str) or is_encoded(record["text"]):
        for key, value in record.items():
            if is_encoded(value) and _ENCODED_POST.search(value):
                with suppress(ValueError):
                    record[key] = decode(value, f"the value of {key!r}")
    return record


# NaN is how pandas writes "missing".
_PLAIN = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_CONVERTING = json.JSONDecoder(strict=False, parse_constant=lambda _: None, object_hook=_converted)


def _decoder_for(text: str) -> json.JSONDecoder:
    """A hook on every object is slow, and few files need one."""
    return _CONVERTING if '{\\"' in text or ("$" in text and _TYPED_VALUE.search(text)) else _PLAIN
