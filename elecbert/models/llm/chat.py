"""An OpenAI-compatible chat endpoint, asked many things at once within limits, and nothing twice."""

import sqlite3
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import requests
from xxhash import xxh3_128_hexdigest

from elecbert.common.console import note, progress
from elecbert.common.errors import ElecbertError
from elecbert.common.http import TryAgain, key_from, retrying
from elecbert.common.messages import Message, Option
from elecbert.models.llm.replies import KEPT, KEY_VARIABLE, Declined, Forbidden, Refused, body_of, text_of
from elecbert.models.options import ChatOptions

_ATTEMPTS = 4
_TIMEOUTS = (10, 300)  # seconds to connect, and to answer
_FAILURES_IN_A_ROW = 10


class _NotSent(Exception):
    """The cap is reached, or the run is stopping."""


class Chat:
    def __init__(self, model: str, options: ChatOptions) -> None:
        self._url = _checked_url(options.endpoint)
        self._options = options
        self._key = key = key_from(KEY_VARIABLE, required=False)
        self._session = requests.Session()
        self._session.headers.update({"Authorization": f"Bearer {key}"} if key else {})
        self._session.mount(self._url, requests.adapters.HTTPAdapter(pool_maxsize=options.concurrency))
        self._allowance = threading.Semaphore(options.max_requests)
        self.is_capped = False
        self._is_working = False
        self._sampling = {"temperature": 0}
        self._stopping = threading.Event()
        self.model = model or self._only_model()

    def ask[Answer](self, prompts: Sequence[str], read: Callable[[int, str], Answer | None]) -> list[Answer | None]:
        """`read` is given a prompt's position and its reply, and returns None if that is no valid answer."""
        keys = [xxh3_128_hexdigest(repr((self._url, self.model, prompt)).encode()) for prompt in prompts]
        with self._cache() as cache:
            kept = [cache.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone() for key in keys]
            answers = [row and read(at, row[0]) for at, row in enumerate(kept)]
            # A bad reply gets another try, but last, so that it cannot use up the cap run after run.
            pending = sorted((at for at, answer in enumerate(answers) if answer is None), key=lambda at: bool(kept[at]))
            self._is_working |= len(pending) < len(prompts)
            bad, refusals = [], []
            with closing(self._replies(prompts, {at: bool(kept[at]) for at in pending})) as replies:
                for at, reply in replies:
                    cache.execute(
                        "REPLACE INTO replies VALUES (?, ?)", [keys[at], reply if isinstance(reply, str) else ""]
                    )
                    if isinstance(reply, str):
                        answers[at] = read(at, reply)
                        bad += [reply] * (answers[at] is None)
                    else:
                        refusals.append(reply)
        if refusals:
            note(f"{len(refusals):,} posts were refused, and have no answer. {refusals[0]}.")
        if bad:
            note(f"{len(bad):,} replies were no valid answer, such as {bad[0][:80]!r}.")
        return answers

    def _replies(self, prompts: Sequence[str], pending: dict[int, bool]) -> Generator[tuple[int, str | Refused]]:
        """`pending` has the positions to ask about, and whether each has failed in an earlier run."""
        pool = ThreadPoolExecutor(self._options.concurrency)
        unsent = failures = 0
        try:
            futures = {pool.submit(self._complete, prompts[at]): at for at in pending}
            with progress("Asking", "post", len(futures)) as bar:
                for future in as_completed(futures):
                    bar.update()
                    try:
                        yield futures[future], future.result()
                        self._is_working, failures = True, 0
                    except Declined as refusal:
                        yield futures[future], refusal
                    except _NotSent:
                        unsent += 1
                    except (TryAgain, Refused) as failure:
                        if isinstance(failure, Refused):
                            yield futures[future], failure
                        failures += not self._is_about_post(failure, has_failed_before=pending[futures[future]])
                        may_be_posts = self._is_working and isinstance(failure, Refused)
                        if failures == _FAILURES_IN_A_ROW or (failures == len(prompts) and not may_be_posts):
                            hint = f" Check {KEY_VARIABLE}." * isinstance(failure, Forbidden)
                            raise ElecbertError(f"{failure}.{hint} {KEPT}") from None
        except BaseException:
            self._stopping.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
        if unsent:
            self.is_capped = True
            note(
                Message(
                    "{} is reached, with {:,} posts not asked about. The same command resumes.",
                    Option("max_requests"),
                    unsent,
                )
            )

    def _is_about_post(self, failure: Exception, *, has_failed_before: bool) -> bool:
        """A refusal is, once other posts have had replies. But a key that runs out midway also brings 403s."""
        if isinstance(failure, Forbidden):
            return self._is_working and has_failed_before
        return self._is_working and isinstance(failure, Refused)

    def _complete(self, prompt: str) -> str:
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], **self._sampling}

        def send() -> Any:
            if self._stopping.is_set() or not self._allowance.acquire(blocking=False):
                raise _NotSent
            return self._request("POST", "chat/completions", json=body)

        try:
            reply = retrying(send, _ATTEMPTS, self._stopping.wait)
        except Refused as refusal:
            if "temperature" not in body or "temperature" not in str(refusal):
                raise
            self._sampling = {}  # reasoning models take none
            return self._complete(prompt)
        return text_of(reply)

    def _request(self, method: str, path: str, **body: Any) -> Any:
        try:
            # A redirect would take the posts somewhere that the user did not name.
            response = self._session.request(
                method, f"{self._url}/{path}", timeout=_TIMEOUTS, allow_redirects=False, **body
            )
        except requests.RequestException as error:
            raise TryAgain(f"The endpoint cannot be reached ({type(error).__name__})") from None
        return body_of(response, self._key)

    def _only_model(self) -> str:
        try:
            (only,) = self._request("GET", "models")["data"]
            return str(only["id"])
        except TryAgain as failure:
            raise ElecbertError(f"{failure}.") from None
        except Refused, LookupError, TypeError, ValueError:
            raise ElecbertError("Say which of the endpoint's models to ask, as in llm:NAME.") from None

    @contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        path = self._options.cache and self._options.cache / "llm-replies.sqlite"
        try:
            if path:
                path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path or ":memory:", timeout=60, isolation_level=None)) as cache:
                cache.execute("PRAGMA synchronous = OFF")
                cache.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
                yield cache
        except sqlite3.Error as error:
            raise ElecbertError(
                f"Cannot keep replies in {path}: {error}.", Message("Give another {}.", Option("cache"))
            ) from None


def _checked_url(endpoint: str | None) -> str:
    if not endpoint:
        raise ElecbertError(
            "llm sends your posts to a server, and none is named.",
            Message("Name one, as in {}.", Option("endpoint", "http://localhost:8080/v1")),
        )
    with suppress(ValueError):
        url = urlsplit(endpoint)
        if url.scheme in ("http", "https") and url.hostname and not url.query:
            return endpoint.rstrip("/").removesuffix("/chat/completions")
    raise ElecbertError(Message("{} should be a URL such as http://localhost:8080/v1.", Option("endpoint")))
