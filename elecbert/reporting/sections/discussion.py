"""The section on how much is said of each candidate, and in what tone."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from elecbert.estimation.classifier_error import favourability_error
from elecbert.estimation.counting.votes import Votes
from elecbert.estimation.inputs.observations import UNCLASSIFIED
from elecbert.reporting.content import Chart, Row, Section
from elecbert.reporting.evidence.corpus import EVERYBODY
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.palette import MUTED, series_colours
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series

_MOST_ROWS = 20
_MOST_SERIES = 4


def discussion_section(evidence: Evidence) -> Section:
    charts = [*_by_candidate(evidence), *_class_balance(evidence), *_emotions(evidence)]
    hidden = sum(bool(name.strip()) and name not in evidence.colours for name in evidence.observations.names)
    note = (
        f"Targets that are not shown, as they are rare or could be private people: {hidden:,}. "
        "Those that an election file names are always shown."
    )
    return Section("Volume and tone", charts, [note] * bool(hidden))


def _by_candidate(evidence: Evidence) -> Iterator[Chart]:
    observations, shown = evidence.observations, evidence.leaders(_MOST_ROWS)
    rows = {name: evidence.among(evidence.mentions, name) for name in evidence.colours}
    posts = {name: int(observations.frequency[theirs].sum()) for name, theirs in rows.items()}
    if not any(posts.values()):
        return
    classified = {name: theirs[observations.side[theirs] != UNCLASSIFIED] for name, theirs in rows.items()}
    series = [Series("posts", [evidence.colours[name] for name in shown], [posts[name] for name in shown])]
    yield Chart(
        "volume",
        "Posts about each candidate",
        "Classified or not. A post about several counts for each. Being mentioned is not being supported.",
        [
            {"candidate": name, "posts": count, "classified": int(observations.frequency[classified[name]].sum())}
            for name, count in posts.items()
        ],
        partial(plots.bars, names=shown, series=series, axis="posts"),
    )

    yield from _tone(evidence, {name: theirs for name, theirs in classified.items() if len(theirs)})


def _tone(evidence: Evidence, classified: dict[str, np.ndarray]) -> Iterator[Chart]:
    observations, sample = evidence.observations, evidence.observations.teacher_sample
    weight, unit = observations.frequency, "post"
    if sample:  # it was drawn for the share's weights, and by any others a few heavy posters would decide
        weight, unit = np.zeros(len(observations)), "author" if evidence.rule.estimator.one_vote_per_author else "post"
        votes = Votes(observations, evidence.rule.method, evidence.mentions)
        weight[votes.rows] = votes.weight * np.nan_to_num(sample.weight[votes.rows])
    weights = {name: np.bincount(observations.side[at], weight[at], 3) for name, at in classified.items()}
    percents = {name: 100 * sides / sides.sum() for name, sides in weights.items() if sides.any()}
    if not (shown := [name for name in evidence.leaders(_MOST_ROWS) if name in percents]):
        return
    by_model = np.concatenate([at[(weight[at] > 0) & ~observations.is_peoples[at]] for at in classified.values()])
    sources = [observations.sources.names[at] for at in np.unique(observations.source[by_model])]
    error = round(favourability_error(sources)) if sources else 0
    series = [
        Series(label, colour, [percents[name][side] for name in shown])
        for side, (label, colour) in enumerate(series_colours(evidence.classes).items())
    ]
    rows: list[Row] = []
    for name, theirs in percents.items():
        posts = np.bincount(observations.side[classified[name]], observations.frequency[classified[name]], 3)
        for label, count, percent in zip(evidence.classes, posts, theirs, strict=True):
            span = {"low": max(percent - error, 0.0), "high": min(percent + error, 100.0)} if error else {}
            rows.append({"candidate": name, "class": label, "posts": int(count), "percent": percent} | span)
    rough = (
        f" Read the bars as rough. A classifier's rate for one candidate has been as much as {error} points from "
        "people's, far more than a share between candidates, whose errors partly cancel."
    )
    yield Chart(
        "tone",
        "Tone toward each candidate" + ", roughly" * bool(error),
        f"By each post's class, with every {unit} counted once." + rough * bool(error),
        rows,
        partial(plots.stacks, names=shown, series=series, axis="% of the posts about them", rough=bool(error)),
        decimals=0 if error else 1,
    )


def _class_balance(evidence: Evidence) -> Iterator[Chart]:
    counts = evidence.corpus.classes
    # A teacher's sample alone has far too many of the much-copied texts.
    if not (names := evidence.classes_found) or evidence.is_sample_only:
        return
    series = [Series("rows", list(series_colours(names).values()), [counts[name] for name in names])]
    yield Chart(
        "classes",
        "Class balance",
        "Every classified row of the input, whether or not it counts for a candidate.",
        [{"class": name, "rows": counts[name], "percent": 100 * counts[name] / counts.total()} for name in names],
        partial(plots.bars, names=names, series=series, axis="rows"),
    )


def _emotions(evidence: Evidence) -> Iterator[Chart]:
    corpus = evidence.corpus
    if not corpus.emotions:
        return
    names = list(corpus.emotions[EVERYBODY])
    percents = {
        who: [100 * shown[name] / corpus.with_emotions[who] for name in names] for who, shown in corpus.emotions.items()
    }
    series = [Series(n, evidence.colours[n], percents[n]) for n in evidence.leaders(_MOST_SERIES) if n in percents]
    yield Chart(
        "emotions",
        "Emotions in the posts about each candidate" if series else "Emotions",
        "A post may show several emotions, or none. They may be aimed at someone other than the candidate it names.",
        [
            {"about": who, "emotion": name, "posts": corpus.emotions[who][name], "percent": percent}
            for who, theirs in percents.items()
            for name, percent in zip(names, theirs, strict=True)
        ],
        partial(
            plots.bars,
            names=names,
            series=series or [Series(EVERYBODY, MUTED, percents[EVERYBODY])],
            axis="% of posts",
            form=".1f",
        ),
    )
