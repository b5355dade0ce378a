"""`elecbert watch`."""

import os
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from math import inf
from typing import Unpack

from elecbert.common.api import public
from elecbert.common.errors import ElecbertError, plain_errors
from elecbert.common.files import PathLike
from elecbert.common.messages import Message, Option
from elecbert.election.definition import ElectionLike
from elecbert.estimation.counting.rule import CountingRule, DayLike
from elecbert.estimation.estimators import DEFAULT_METHOD
from elecbert.estimation.vote_share import load_contest
from elecbert.models.classifier import ModelLike
from elecbert.models.loading import load_classifier
from elecbert.models.options import ModelOptions, ModelSettings
from elecbert.models.registry import needs_task
from elecbert.monitoring.following import follow
from elecbert.monitoring.reading import StreamReader
from elecbert.monitoring.update import Update
from elecbert.monitoring.window import Window


@public
def watch(
    posts: PathLike,
    election: ElectionLike,
    *,
    model: ModelLike = "vader",
    about: str | Sequence[str] | None = None,
    window: int = 5000,
    every: float = 1.0,
    once: bool = False,
    method: str = DEFAULT_METHOD,
    since: DayLike = None,
    until: DayLike = None,
    drop_retweets: bool = False,
    drop_copies: bool = False,
    weight_column: str | None = None,
    **settings: Unpack[ModelSettings],
) -> Iterator[Update]:
    """Yields the share among the last `window` posts as lines arrive, at most once `every` seconds, and at the end."""
    if window < 1 or not every >= 0:
        raise ElecbertError(
            Message(
                "{} is a number of posts from 1 up, and {} a number of seconds from 0 up.",
                Option("window"),
                Option("every"),
            )
        )
    contest = load_contest(election)
    rule = CountingRule.of(contest, method, since, until, drop_retweets, drop_copies)
    options, reading = ModelOptions.among(settings)
    name = os.fspath(posts)
    reader = StreamReader("standard input" if name == "-" else name, reading, contest, about, weight_column)
    batches = follow(name, once=once)
    if needs_task(model) and not options.task:
        options = options.model_copy(update={"task": "stance"})
    classifier = load_classifier(model, options, contest)
    latest = Window(window, contest, rule, weight_column, classifier, options.decision)
    return _updates(batches, reader, latest, every)


def _updates(batches: Iterator[list[bytes]], reader: StreamReader, window: Window, every: float) -> Iterator[Update]:
    shown, due = None, -inf
    with plain_errors():
        for lines in batches:
            for posts, table in reader(lines):
                window.add(posts, table)
            if (reader.read, reader.broken) != shown and time.monotonic() >= due and (reader.read or not lines):
                yield _update(reader, window)
                shown, due = (reader.read, reader.broken), time.monotonic() + every * bool(reader.read)
        reader.require_posts()
        if (reader.read, reader.broken) != shown:
            yield _update(reader, window)


def _update(reader: StreamReader, window: Window) -> Update:
    support = window.support()
    support.left_out |= reader.skipped
    return Update(
        **vars(support),
        time=datetime.now().astimezone().isoformat(timespec="seconds"),
        model=window.classifier.name,
        window=len(window),
        posts_read=reader.read,
        broken_lines=reader.broken,
        first_broken=reader.first_problem,
    )
