"""Comments and replies under YouTube videos, through the Data API v3."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from elecbert.collecting.service import MaybeUnavailable, Page, QuotaReached, Unavailable, with_retries
from elecbert.common.errors import ElecbertError
from elecbert.common.extras import from_extra
from elecbert.common.http import TryAgain, key_from
from elecbert.data.platforms import Record, platform_posts

_VIDEO = re.compile(r"(?:^|[?&]v=|youtu\.be/|/(?:live|shorts|embed)/)([\w-]{11})(?:$|[?&#/])", re.ASCII)
_UNAVAILABLE = {
    "commentsDisabled": "its comments are off",
    "videoNotFound": "it was not found",
    "commentNotFound": "the comment is gone",
}
# These are about the key or its project, as is every reason that Google writes in capitals.
_OF_THE_KEY = {"accessNotConfigured", "ipRefererBlocked", "keyExpired", "keyInvalid"}


class YouTube:
    default_limit: int | None = None

    def __init__(self, endpoint: str | None) -> None:
        discovery = from_extra("googleapiclient.discovery", "youtube")
        self._key = key_from("YOUTUBE_API_KEY")
        http = discovery.httplib2.Http(timeout=60)
        self._api = discovery.build("youtube", "v3", http=http, client_options={"api_endpoint": endpoint})
        self._refusal, self._no_connection = discovery.HttpError, discovery.httplib2.HttpLib2Error

    def identity(self, subject: str) -> str:
        return json.dumps(["youtube", _video_id(subject)])

    def notice(self, limit: int | None) -> str:
        return "YouTube charges nothing: each page of up to 100 comments takes one unit of the key's daily quota."

    def pages(self, subject: str, token: str | None, limit: int | None) -> Iterator[Page]:
        video = _video_id(subject)
        for reply in self._paged(self._api.commentThreads(), token, part="snippet,replies", videoId=video):
            posts = [post for thread in reply.get("items", []) for post in self._thread(thread)]
            yield Page([post | {"video": video} for post in posts], reply.get("nextPageToken"))

    def _thread(self, thread: Record) -> list[Record]:
        """A thread comes with five replies at most; the rest are a request of their own."""
        posts = platform_posts(thread) or []
        if thread["snippet"].get("totalReplyCount", 0) >= len(posts):
            with suppress(Unavailable):
                for reply in self._paged(self._api.comments(), None, part="snippet", parentId=posts[0]["id"]):
                    posts += platform_posts(reply) or []
        return posts

    def _paged(self, resource: Any, token: str | None, **query: str) -> Iterator[Record]:
        while True:
            request = resource.list(pageToken=token, maxResults=100, textFormat="plainText", **query)
            request.headers["X-Goog-Api-Key"] = self._key  # not in the URL, which errors and logs repeat
            reply = with_retries(partial(self._send, request))
            yield reply
            if not (token := reply.get("nextPageToken")):
                return

    def _send(self, request: Any) -> Record:
        try:
            return request.execute()
        except self._refusal as error:
            raise self._meaning_of(error) from None
        except OSError, self._no_connection:
            raise TryAgain("YouTube cannot be reached") from None

    def _meaning_of(self, error: Any) -> Exception:
        reasons = set(re.findall(r'"reason":\s*"(\w+)"', error.content.decode(errors="replace")))
        if reasons & {"quotaExceeded", "dailyLimitExceeded"}:
            return QuotaReached("YouTube's daily quota is used up")
        if error.status_code == 429 or reasons & {"rateLimitExceeded", "userRateLimitExceeded"}:
            return TryAgain("YouTube's rate limit is reached")
        if error.status_code >= 500:
            return TryAgain(f"YouTube answered {error.status_code}")
        if "processingFailure" in reasons:
            return MaybeUnavailable("YouTube could not process the request")
        for reason in reasons & _UNAVAILABLE.keys():
            return Unavailable(_UNAVAILABLE[reason])
        said = str(error.reason).replace(self._key, "***").rstrip(".")
        is_about_key = any(reason in _OF_THE_KEY or reason.isupper() for reason in reasons)
        if reasons and error.status_code in (403, 404) and not is_about_key:  # such as a private or members' video
            return Unavailable(f"YouTube refuses it ({said})")
        return ElecbertError(
            f"YouTube refused the request: {said}. Check YOUTUBE_API_KEY, and that the API is enabled."
        )


def _video_id(subject: str) -> str:
    if match := _VIDEO.search(subject.strip()):
        return match[1]
    raise ElecbertError(f"{subject!r} is neither a YouTube video's address nor its 11-character id.")
