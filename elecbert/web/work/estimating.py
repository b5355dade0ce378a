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
from elecbert.data.labels import ZERO_SHOT
from elecbert.estimation.coding.sample import start_coding
from elecbert.estimation.options import ShareSettings
from elecbert.models.registry import kind_of
from elecbert.models.zero_shot.checkpoints import downloads
from elecbert.pipeline.plan import DEFAULT_RECIPE
from elecbert.study.folder import Study
from elecbert.text.language import NO_LANGUAGE
from elecbert.training.recipes.loading import load_recipe
from elecbert.web.storage.jobs import Progress
from elecbert.web.wording import as_words
from elecbert.web.work.inputs import Inputs

ELECTION_FILE, TOPICS_FILE = "study-election.yaml", "study-topics.yaml"

_LOG_LINES = 30
_ENGLISH_PERCENT = 90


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


def downloads_for(teacher: str, languages: dict[str, float]) -> dict[str, list[dict[str, Any]]]:
    """The models on the Hub that an estimate needs, for posts with these percentages of each language."""
    from huggingface_hub import try_to_load_from_cache

    def described(name: str) -> dict[str, Any]:
        return {"name": name, "is_cached": Path(name).is_dir() or bool(try_to_load_from_cache(name, "config.json"))}

    kind = kind_of(teacher)
    teachers = [described(kind.argument_of(teacher))] if kind.has_weights and teacher != ZERO_SHOT else []
    if teacher == ZERO_SHOT:
        teachers = [one._asdict() for one in downloads("stance", languages)]
    is_english = languages.get("en", 0) + languages.get(NO_LANGUAGE, 0) >= _ENGLISH_PERCENT
    student = load_recipe(DEFAULT_RECIPE if is_english else "student-multilingual").base_model
    return {"teacher": teachers, "student": [described(str(student))]}


class _Log(io.StringIO):
    def __init__(self, tell: Progress) -> None:
        super().__init__()
        self._tell, self._lines = tell, deque[str](maxlen=_LOG_LINES)

    def write(self, text: str) -> int:
        if text.strip():
            self._lines.append(text.strip())
            self._tell(log=list(self._lines))
        return len(text)


@contextmanager
def _logging_to(tell: Progress) -> Iterator[None]:
    """What the library would say on a terminal goes to the page."""
    option_style.set(as_words)
    with redirect_stderr(_Log(tell)):
        yield
