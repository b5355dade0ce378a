"""`elecbert run` and `elecbert demo`: the stages in order."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from elecbert import synthetic
from elecbert.console import note
from elecbert.data.options import split_options
from elecbert.data.sources import REJECTS_SUFFIX, PostsLike, refuse_to_replace, sources_of
from elecbert.election.definition import ElectionLike
from elecbert.election.posts import Posts
from elecbert.election.results.result import read_result
from elecbert.errors import plain_errors
from elecbert.estimation.rule import DayLike, Rule
from elecbert.estimation.vote_share import VoteShare, estimate, load_contest
from elecbert.files import PathLike, write_json
from elecbert.inference.batches import Judged
from elecbert.labeling.label import label
from elecbert.models.classifier import VADERS
from elecbert.models.folder import read_provenance
from elecbert.models.options import ChatOptions, refuse_if_capped
from elecbert.models.predict import predict
from elecbert.recipe import Recipe
from elecbert.reporting.destination import PAGE, Destination
from elecbert.reporting.report import Report, report
from elecbert.reporting.run_record import MODEL, PREDICTIONS, RECORD, RunRecord
from elecbert.training.duration import time_ahead
from elecbert.training.outcome import Trained
from elecbert.training.train import train

DEFAULT_RECIPE = "student"


@dataclass
class Run:
    out: str
    label: Judged
    train: Trained
    predict: Judged
    voteshare: VoteShare
    report: Report

    def __str__(self) -> str:
        caution = synthetic.CAUTION * self.train.synthetic
        parts = (self.train, self.predict, self.voteshare, caution, self.report.whereabouts)
        return "\n\n".join(str(part) for part in parts if part)


@plain_errors()
def run(
    posts: PostsLike,
    election: ElectionLike,
    out: PathLike,
    *,
    config: PathLike | None = None,
    results: Any = None,
    results_encoding: str | None = None,
    about: str | Sequence[str] | None = None,
    lang: str | None = None,
    method: str | None = None,
    until: DayLike = None,
    overwrite: bool = False,
    **settings: Any,
) -> Run:
    """Label, fine-tune, predict, estimate and report. `settings` are keys of the recipe and reading options."""
    options, overrides = split_options(settings)
    # Whatever can be checked is checked before the hours of training.
    chat, overrides = ChatOptions.among(overrides)
    asks_for_vader = overrides.get("exact")
    recipe = Recipe.load(config or (None if asks_for_vader else DEFAULT_RECIPE), **overrides)
    contest = load_contest(election)
    as_cast = read_result(contest, results, results_encoding or options.get("encoding"))
    rule = Rule.of(contest, method or ("paper" if str(config).lower() == "paper" else "authors"), until=until)
    folder = Path(out).expanduser()
    labelled, predictions, summary = (folder / n for n in ("labelled.parquet", PREDICTIONS, "voteshare.json"))
    sources = sources_of(posts, options)
    refuse_to_replace(sources, labelled, predictions, summary, folder / RECORD)
    Destination(folder / PAGE).check_free(sources)

    # The later stages read standard names, but must not pick up a column that the user has ruled out.
    ruled_out: Any = {
        option: ""
        for option, value in options.items()
        if value == "" and option not in ("label_column", "target_column")
    }

    def shares_from(file: Path, judgement: str) -> VoteShare:
        return estimate(Posts(file, ruled_out, election=contest, judgements=[judgement]), contest, as_cast, rule)

    # An earlier run's labels stay until it is known that its model may be replaced, or is this very one.
    is_guarded = not overwrite and read_provenance(folder / MODEL)
    draft = folder / ".labelled.parquet" if is_guarded else labelled
    options.setdefault("rejects", folder / f"posts{REJECTS_SUFFIX}")
    note(time_ahead(Posts(sources, options, election=contest, about=about, judgements=["label"]), recipe))
    chat = chat.caching_in(folder / "cache")  # so that a second run does not ask the teacher again
    asking: Any = recipe.model_dump(include={"labeler", "task", "limit", "exact"}) | options | chat.model_dump()
    if recipe.labeler in VADERS:
        asking.pop("task")  # it is the model's, and VADER has only one
    try:
        labels = label(sources, draft, lang=lang, election=contest, about=about, **asking)
        labels.out = str(labelled)
        note(f"{labels}\n")
        refuse_if_capped(labels.left_out)
        if recipe.task != "emotions":
            shares_from(draft, "label")  # refuses posts from which no share could come
        trained = train(
            draft,
            folder / MODEL,
            overwrite=overwrite,
            reuse=True,
            election=contest,
            **recipe.model_dump() | chat.model_dump() | ruled_out,
        )
        draft.replace(labelled)
    finally:
        if is_guarded:
            draft.unlink(missing_ok=True)
    predicted = predict(labelled, trained.model, predictions, keep_taught=recipe.labeler not in VADERS, **ruled_out)
    shares = shares_from(predictions, "prediction")
    write_json(summary, asdict(shares))
    counting = {"method": rule.method, "until": rule.until.isoformat() if until and rule.until else None}
    RunRecord(folder, contest, as_cast, counting | ruled_out, labels).save()
    return Run(str(folder), labels, trained, predicted, shares, report(folder))


def demo(out: PathLike = "elecbert-demo", *, overwrite: bool = False, **settings: Any) -> Run:
    """`run` on the bundled sample, from VADER's labels to a small encoder."""
    note(synthetic.CAUTION)
    return run(synthetic.POSTS, synthetic.ELECTION, out, config="demo", overwrite=overwrite, **settings)
