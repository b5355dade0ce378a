"""The sections on models: how the one behind the predictions was trained, and how all do on a test file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from elecbert.evaluation.metrics import Scores, scored_against
from elecbert.reporting.content import Chart, Row, Section
from elecbert.reporting.evidence.classifiers import Classifiers
from elecbert.reporting.palette import series_colours
from elecbert.reporting.plotting import plots
from elecbert.reporting.plotting.plots import Series
from elecbert.reporting.privacy.disclosure import without_coders
from elecbert.reporting.sections.scores import comparison, in_detail, metrics_of
from elecbert.training.results import Trained

_EPOCH_TICKS = 10


def training_section(classifiers: Classifiers) -> Section:
    if not (classifiers.trained and classifiers.maker):
        return Section("Training")
    note = (
        f"This is {classifiers.public_names[classifiers.maker]}, which may not be the model that classified the posts."
    )
    return Section("Training", list(_training(classifiers.trained)), [note] * (not classifiers.is_confirmed))


def _training(trained: Trained) -> Iterator[Chart]:
    posts = f"{trained.best['n']:,} {'synthetic ' * trained.synthetic}validation posts"
    caption = f"On {posts}, {scored_against(without_coders(trained.validation_label_sources))}."
    yield _balance(trained)
    yield comparison("validation-models", "The model and its baselines", caption, trained.compared())
    if trained.epochs:
        kept = f"The model of epoch {trained.best['epoch']:g} was kept."
        losses = {"train_loss": "training", "validation_loss": "validation"}
        yield _curves(
            "loss", "Loss by epoch", f"{kept} Only the training posts are rebalanced.", trained.epochs, losses
        )
        yield _curves("score", "Scores by epoch", caption, trained.epochs, metrics_of(trained.best))
    yield from in_detail("validation", caption, trained.best)
    if trained.study:
        caption = f"On the training posts alone, {scored_against(without_coders(trained.train_label_sources))}."
        yield comparison("ngrams", "N-grams compared", caption, trained.study["ngrams"])
        yield comparison("cross-validation", "Repeated cross-validation", caption, trained.study["cross_validation"])


def _balance(trained: Trained) -> Chart:
    stages = {"before": trained.train_rows, "after": trained.rebalanced_rows}
    rows: list[Row] = [
        {"class": name} | {when: rows.get(name, 0) for when, rows in stages.items()} for name in trained.classes
    ]
    series = [Series(when, colour, [row[when] for row in rows]) for when, colour in series_colours(stages).items()]
    caption = "The training rows of each class." + " Rebalancing added and removed none." * all(
        row["before"] == row["after"] for row in rows
    )
    draw = partial(plots.bars, names=trained.classes, series=series, axis="training rows")
    return Chart("rebalancing", "Class balance before and after rebalancing", caption, rows, draw)


def _curves(measure: str, title: str, caption: str, epochs: Sequence[Scores], headings: Mapping[str, str]) -> Chart:
    rows = [{"epoch": one["epoch"]} | {heading: one[key] for key, heading in headings.items()} for one in epochs]
    series = [Series(n, colour, [row[n] for row in rows]) for n, colour in series_colours(headings.values()).items()]
    x = [row["epoch"] for row in rows]
    ticks = {epoch: f"{epoch:.3g}" for epoch in x[:: -(-len(x) // _EPOCH_TICKS)]}
    draw = partial(plots.lines, x=x, series=series, ticks=ticks, axes_labels=("epoch", measure))
    return Chart(f"training-{measure}", title, caption, rows, draw, decimals=3)


def comparison_section(classifiers: Classifiers) -> Section:
    if not (tested := classifiers.tested):
        return Section("Models on the test file")
    models = {classifiers.public_names[model]: scores for model, scores in tested.models.items()}
    caption = f"{tested.n:,} test posts, {scored_against(without_coders(tested.label_sources))}."
    baseline = {f"always {tested.majority['class']}": tested.majority}
    name, first = next(iter(models.items()))
    charts = [
        comparison("test-models", "Models compared", f"With 95% intervals, on {caption}", models | baseline),
        *in_detail("test", f"Of {name}, on {caption}", first),
    ]
    return Section(
        "Models on the test file", charts, list(filter(None, map(partial(leak, classifiers), tested.models)))
    )


def leak(classifiers: Classifiers, model: str) -> str:
    """A warning, if the model may have learned from the test posts."""
    name, share = classifiers.public_names[model], classifiers.trained_on.get(model, 0)
    if share is None:
        return f"{name} keeps no record of the posts that it learned from. If these were among them, this is no test."
    return f"{name} learned from {share:.1%} of these posts, which flatters its score a little." * bool(share)
