"""What an OpenAI-compatible endpoint's response means: an answer, a retry, a refusal of one post, or the end."""

from contextlib import suppress
from typing import Any

import requests

from elecbert.common.errors import ElecbertError
from elecbert.common.http import TryAgain
from elecbert.common.messages import Message, Option

# Not OPENAI_API_KEY, which would hand one provider's key to whichever endpoint is named.
KEY_VARIABLE = "ELECBERT_LLM_KEY"
KEPT = "Replies so far are kept for the next run."

_LONGEST_WAIT = 120


class Refused(Exception):
    """This request will not be answered, though others may be."""


class Forbidden(Refused):
    """A 403 that does not say whether it is about the post or the key."""


class Declined(Refused):
    """The model or a moderation filter has read the post, and gives no answer."""


def body_of(response: requests.Response, key: str) -> Any:
    """The JSON of a good response. Any other raises what it means."""
    body = None
    with suppress(ValueError):
        body = response.json()
    error = body.get("error") if isinstance(body, dict) else None
    status = response.status_code
    if status == 200 and not error:
        return body
    details = error if isinstance(error, dict) else {"message": error}
    if status == 200:  # a router has sent its status before the model fails
        status = code if isinstance(code := details.get("code"), int) else 502
    message = str(details.get("message") or response.text)
    said = f"The endpoint answered {status}: {(message.replace(key, '***') if key else message)[:200]!r}"
    wait = response.headers.get("Retry-After", "")

    if "insufficient_quota" in (details.get("code"), details.get("type")) or (status == 402 and not wait):
        raise ElecbertError(f"{said}. The account's credit or quota is used up: add to it. {KEPT}")
    if status in (402, 408, 429) or status >= 500:
        raise TryAgain(said, min(int(wait), _LONGEST_WAIT) if wait.isdecimal() else None)
    if status == 401:  # what it says may quote part of the key
        raise ElecbertError(f"The endpoint answered 401. Set {KEY_VARIABLE} to a key that it accepts.")
    if "flagged_input" in response.text or details.get("code") == "content_filter":
        raise Declined(said)
    if status == 403:
        raise Forbidden(said)
    if status in (400, 413, 422):
        raise Refused(said)
    raise ElecbertError(
        f"{said}.", Message("Check the model's name and {}, which usually ends in /v1.", Option("endpoint"))
    )


def text_of(completion: Any) -> str:
    """What the model said after any thinking. Empty if it was cut off, or if this is no completion."""
    with suppress(LookupError, TypeError, AttributeError):
        choice = completion["choices"][0]
        content = choice["message"].get("content") or ""
        parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
        refusal = next(filter(None, (part.get("refusal") for part in [choice["message"], *parts])), "")
        if refusal or choice.get("finish_reason") == "content_filter":
            raise Declined(f"The model declined: {refusal[:200] or 'content_filter'!r}")
        if choice.get("finish_reason") not in ("length", "error"):
            text = "".join(part["text"] for part in parts if part.get("type") == "text")
            return text.rpartition("</think>")[2].strip().encode(errors="replace").decode()
    return ""
