"""Search on X, API v2."""

import json
import time
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any

import requests

from elecbert.collecting.service import Page, QuotaReached, with_retries
from elecbert.common.console import worded
from elecbert.common.errors import ElecbertError
from elecbert.common.http import TryAgain, key_from
from elecbert.common.messages import Message, Option
from elecbert.data.parsing.dates import single_time
from elecbert.data.platforms import platform_posts

HOST = "https://api.x.com"
_RECENT = timedelta(days=7)
_FIRST_POST = datetime(2006, 3, 21, tzinfo=UTC)
_SMALLEST_PAGE = 10
# X bills each object in a reply, at its list prices of 2026. A post can bring its author, and the two posts that it
# quotes and replies to.
_DOLLARS_A_POST, _DOLLARS_A_USER = 0.005, 0.01
_MOST_DOLLARS_A_POST = 3 * _DOLLARS_A_POST + _DOLLARS_A_USER
_FIELDS = {
    "post.fields": "created_at,lang,note_post",
    "expansions": "author_id,referenced_posts",  # the second brings a retweet's whole text
    "user.fields": "location,username",
}
# X has renamed these. A collection keeps the names that its older lines, and other tools' exports, have.
_STORED_AS = {
    "posts": "tweets",
    "note_post": "note_tweet",
    "referenced_posts": "referenced_tweets",
    "edit_history_post_ids": "edit_history_tweet_ids",
}


class X:
    default_limit: int | None = 1000

    def __init__(self, since: str | date | None, until: str | date | None, endpoint: str | None) -> None:
        self._token = key_from("X_BEARER_TOKEN")
        self._since, self._until = _moment(since, "since"), _moment(until, "until", end_of_day=True)
        if self._until and not self._since:
            self._since = _FIRST_POST  # X would start 30 days before the end
        if self._since and self._until and self._since >= self._until:
            raise ElecbertError(Message("{} must come before {}.", Option("since"), Option("until")))
        self._host = (endpoint or HOST).rstrip("/")
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {self._token}"

    def identity(self, subject: str) -> str:
        return json.dumps(["x", subject, self._since, self._until], default=str)

    def notice(self, limit: int | None) -> str:
        most = (limit or 0) + _SMALLEST_PAGE - 1
        option = worded(Message("{}", Option("limit")))
        period = f"back to {self._since:%Y-%m-%d}" if self._since else "from the last 7 days"
        return (
            f"Reading up to {limit:,} posts ({option}), newest first, {period}. With their authors and the posts they "
            f"refer to, that costs at most ${most * _MOST_DOLLARS_A_POST:,.2f} at X's list prices. "
            "A search by keyword gets no retweets from X."
        )

    def pages(self, subject: str, token: str | None, limit: int | None) -> Iterator[Page]:
        left = limit or 0
        while True:
            reply = with_retries(partial(self._search, subject, token, left))
            token = reply.get("meta", {}).get("next_token")
            posts = platform_posts(reply) or []
            yield Page(posts, token)
            left -= len(posts)
            if not token:
                return

    def _search(self, query: str, token: str | None, wanted: int) -> dict[str, Any]:
        now = datetime.now(UTC)
        is_recent = not self._since or self._since > now - _RECENT
        # X refuses an end that is not at least ten seconds past.
        until = self._until if self._until and self._until < now - timedelta(seconds=30) else None
        parameters: dict[str, Any] = {
            "query": query,
            "start_time": self._since and f"{self._since:%Y-%m-%dT%H:%M:%SZ}",
            "end_time": until and f"{until:%Y-%m-%dT%H:%M:%SZ}",
            "next_token": token,
            "max_results": min(max(wanted, _SMALLEST_PAGE), 100 if is_recent else 500),
        }
        url = f"{self._host}/2/tweets/search/{'recent' if is_recent else 'all'}"
        try:
            response = self._session.get(url, params=parameters | _FIELDS, timeout=60, allow_redirects=False)
        except requests.RequestException:
            raise TryAgain("X cannot be reached") from None
        try:
            reply = dict(response.json(object_hook=_with_stored_names))
        except ValueError, TypeError:
            reply = {}
        if response.status_code == 200 and _is_page(reply):
            return reply
        raise self._meaning_of(response, reply.get("errors") or [reply], is_recent)

    def _meaning_of(self, response: requests.Response, problems: list[dict[str, Any]], is_recent: bool) -> Exception:
        status, headers = response.status_code, response.headers
        if status == 200:  # the problems have a status of their own, unless X failed on the way
            status = 400 if "invalid-request" in response.text else problems[0].get("status", 503)
        if status == 402 or "UsageCapExceeded" in response.text:
            return QuotaReached("X's usage cap or credit is used up")
        if status == 429:
            # With requests to spare in the window, it is the archive's limit of one a second.
            reset = headers.get("x-rate-limit-reset", "")
            is_spent = headers.get("x-rate-limit-remaining", "0") == "0" and reset.isdecimal()
            return TryAgain("X's rate limit is reached", max(int(reset) - time.time(), 0) + 1 if is_spent else None)
        reasons = (one.get("message") or one.get("detail") or one.get("title") for one in problems[:3])
        said = "; ".join(map(str, filter(None, reasons))) or f"status {response.status_code} and no posts"
        said = " ".join(said.replace(self._token, "***").split()).rstrip(".")
        if status >= 500:
            return TryAgain(f"X answered with {said}")
        problem = f"X refused the search: {said}."
        if status == 401:
            return ElecbertError(problem, "Check X_BEARER_TOKEN.")
        if status == 403 and not is_recent:
            fix = Message("Without full-archive access, give a {} in the last 7 days.", Option("since"))
            return ElecbertError(problem, fix)
        return ElecbertError(problem)


def _with_stored_names(record: dict[str, Any]) -> dict[str, Any]:
    return {_STORED_AS.get(key, key): value for key, value in record.items()}


def _is_page(reply: dict[str, Any]) -> bool:
    """`errors` beside posts are about single objects, such as a deleted quote. Alone, they are a failed search."""
    meta = reply.get("meta", {})
    return bool(reply.get("data") or meta.get("next_token") or (meta and not reply.get("errors")))


def _moment(value: str | date | None, option: str, *, end_of_day: bool = False) -> datetime | None:
    """Times without a zone are UTC. A bare day given to `until` is included."""
    if value is None:
        return None
    try:
        written = single_time(str(value))
    except ValueError as problem:
        raise ElecbertError(Message("{}: {}.", Option(option), problem)) from None
    return datetime.fromisoformat(written).replace(tzinfo=UTC) + timedelta(days=end_of_day and "T" not in written)
