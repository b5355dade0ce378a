"""Search on X, API v2, through Tweepy."""

import json
import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from elecbert.collecting.service import Page, QuotaReached, patiently
from elecbert.data.parsing.dates import single_time
from elecbert.data.platforms import platform_posts
from elecbert.errors import ElecbertError
from elecbert.extras import from_extra
from elecbert.services import TryAgain, key_from

_TWEEPY_HOST = "https://api.twitter.com"
_RECENT_DAYS = 7
_FIELDS = {
    "tweet_fields": ["author_id", "created_at", "lang", "note_tweet", "referenced_tweets"],
    "expansions": ["author_id", "referenced_tweets.id"],  # the second brings a retweet's whole text
    "user_fields": ["location", "username"],
}


class X:
    def __init__(self, since: str | None, until: str | None, endpoint: str | None) -> None:
        self._tweepy = from_extra("tweepy", "x")
        self._token = key_from("X_BEARER_TOKEN")
        self._since, self._until = _moment(since, "--since"), _moment(until, "--until", end_of_day=True)
        if self._since and self._until and self._since >= self._until:
            raise ElecbertError("--since must come before --until.")
        logging.getLogger("tweepy.client").setLevel(logging.INFO)  # its debug lines hold the token
        self._client = self._tweepy.Client(self._token, return_type=dict)
        send = self._client.session.request

        def request(method: str, url: str, **options: Any) -> Any:
            """Tweepy has no setting for a host or a timeout."""
            return send(
                method, url.replace(_TWEEPY_HOST, (endpoint or _TWEEPY_HOST).rstrip("/")), timeout=60, **options
            )

        self._client.session.request = request

    def identity(self, subject: str) -> str:
        return json.dumps(["x", subject, self._since, self._until], default=str)

    def pages(self, subject: str, token: str | None) -> Iterator[Page]:
        while True:
            reply = patiently(partial(self._search, subject, token))
            token = reply.get("meta", {}).get("next_token")
            yield Page(platform_posts(reply) or [], token)
            if not token:
                return

    def _search(self, query: str, token: str | None) -> dict[str, Any]:
        now = datetime.now(UTC)
        earliest = self._since or self._until or now
        is_recent = earliest > now - timedelta(days=_RECENT_DAYS)
        search = self._client.search_recent_tweets if is_recent else self._client.search_all_tweets
        # X refuses an end that is not at least ten seconds past.
        until = self._until if self._until and self._until < now - timedelta(seconds=30) else None
        try:
            return search(
                query,
                start_time=self._since,
                end_time=until,
                next_token=token,
                max_results=100 if is_recent else 500,
                **_FIELDS,
            )
        except self._tweepy.HTTPException as error:
            raise self._meaning_of(error, is_recent) from None
        except OSError:
            raise TryAgain("X cannot be reached") from None

    def _meaning_of(self, error: Any, is_recent: bool) -> Exception:
        status, headers = error.response.status_code, error.response.headers
        if status == 402 or "UsageCapExceeded" in error.response.text:
            return QuotaReached("X's usage cap or credit is used up")
        if status == 429:
            # With requests to spare in the window, it is the archive's limit of one a second.
            is_spent = headers.get("x-rate-limit-remaining", "0") == "0" and error.reset_time
            return TryAgain(
                "X's rate limit is reached", max(error.reset_time - time.time(), 0) + 1 if is_spent else None
            )
        if status >= 500:
            return TryAgain(f"X answered {status}")
        hint = {
            401: " Check X_BEARER_TOKEN.",
            403: "" if is_recent else " Posts over a week old need full-archive access.",
        }
        said = " ".join(str(error).replace(self._token, "***").split())
        return ElecbertError(f"X refused the search: {said}.{hint.get(status, '')}")


def _moment(value: str | None, option: str, *, end_of_day: bool = False) -> datetime | None:
    """Times without a zone are UTC. A bare day given to --until is included."""
    if value is None:
        return None
    try:
        written = single_time(str(value))
    except ValueError as problem:
        raise ElecbertError(f"{option}: {problem}.") from None
    return datetime.fromisoformat(written).replace(tzinfo=UTC) + timedelta(days=end_of_day and "T" not in written)
