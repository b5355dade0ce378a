"""The jobs that make a study's share and its report."""

import io
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

import elecbert
from elecbert.common.console import option_style
from elecbert.common.files import whole_file, write_json
from elecbert.estimation.coding.sample import start_coding
from elecbert.estimation.options import ShareSettings
from elecbert.study.folder import Study
from elecbert.web.storage.jobs import Progress
from elecbert.web.wording import as_words
from elecbert.web.work.inputs import Inputs

ELECTION_FILE, TOPICS_FILE = "study-election.yaml", "study-topics.yaml"

_LOG_LINES = 30


def estimate(inputs: Inputs, options: dict[str, Any], tell: Progress) -> dict[str, Any]:
    """The coders' sample comes first, so that they can start while the model works. `options` are those of `run`."""
    assert inputs.election
    study, posts = Study(inputs.folder), inputs.sources() if inputs.uploads else None
    with _logging_to(tell):
        tell(step="Drawing the sample")
        start_coding(study, posts, inputs.election, **inputs.reading_aside())
        tell(step="Reading the posts, and loading the model")
        elecbert.run(
            posts or study,
            inputs.election,
            inputs.folder,
            overwrite=True,
            on_estimate=lambda running: tell(step="Classifying", running=asdict(running)),
            **inputs.reading,
            **inputs.tables,
            **options,
        )
    _write_yaml(inputs.folder / ELECTION_FILE, inputs.election.model_dump(mode="json", exclude_defaults=True))
    return {"options": {key: options[key] for key in ("quick", "config", "labeler", "endpoint") if key in options}}


def rewrite_report(folder: Path, options: dict[str, Any], tell: Progress) -> dict[str, Any]:
    """With the labels as they now stand. Returns which labels those were."""
    tell(step="Drawing the report")
    with Study(folder).locked() as study, _logging_to(tell):
        revision = (coding := study.coding) and coding.revision
        if coding and study.has_gold:
            options = options | {"width": coding.settings.wanted_width}
        if share := elecbert.report(study, **options).voteshare:
            write_json(study.path("voteshare"), asdict(share))
    if isinstance(options.get("topics"), dict):
        _write_yaml(folder / TOPICS_FILE, options["topics"])
    return {"revision": revision}


def write_extra(folder: Path, kind: str, options: dict[str, Any], out: Path) -> None:
    """The downloads that are made only when they are asked for."""
    if kind == "accounts":
        elecbert.audit(folder, out=out)
    else:
        elecbert.export(folder, out, **ShareSettings.split(options)[0])


def _write_yaml(path: Path, value: object) -> None:
    """For the commands that repeat a job."""
    with whole_file(path) as draft:
        draft.write_text(yaml.safe_dump(value, allow_unicode=True, sort_keys=False), encoding="utf-8")


class _Log(io.StringIO):
    def __init__(self, tell: Progress) -> None:
        super().__init__()
        self._tell, self._lines = tell, deque[str](maxlen=_LOG_LINES)

    def write(self, text: str) -> int:
        if text.strip() and not text.startswith("\r"):  # the page has a progress bar of its own
            self._lines.append(text.strip())
            self._tell(log=list(self._lines))
        return len(text)


@contextmanager
def _logging_to(tell: Progress) -> Iterator[None]:
    """What the library would say on a terminal goes to the page."""
    option_style.set(as_words)
    with redirect_stderr(_Log(tell)):
        yield
