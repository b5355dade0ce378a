"""A vote share in words and tables. Support among posters and the forecast are never in one table of shares."""

from collections.abc import Iterator, Mapping

from elecbert.common.errors import listing
from elecbert.common.messages import Message, Option
from elecbert.data.labels import whose_labels
from elecbert.estimation.results.blocks import Block, Table
from elecbert.estimation.results.group_printing import group_sections
from elecbert.estimation.results.summary import Estimate, Forecast, GoldCorrection, Scored, ShareSummary
from elecbert.estimation.results.tables import by_row, mae_column, span, table

ERROR_HEADINGS = {"mae": "MAE", "rmse": "RMSE", "mae_as_cast": "MAE as cast", "rmse_as_cast": "RMSE as cast"}
# Krippendorff's own floor for drawing even tentative conclusions.
_LOW_ALPHA = 0.667


def sections(result: ShareSummary) -> list[list[Block]]:
    """All that follows the cautions."""
    found = [_support(result), *group_sections(result), _sensitivity(result)]
    found += [_forecast(result.forecast)] if result.forecast else []
    return list(filter(None, map(list, [*found, _errors(result), _notes(result)])))


def _support(result: ShareSummary) -> Iterator[Block]:
    bases = {"prediction": "a model's predictions", "counts": "a table of counts", None: "the names in the posts"}
    basis = bases.get(result.based_on) or whose_labels(result.label_sources)
    if result.based_on == "prediction" and result.labelled_by_people:
        basis = "people's labels" + f" and {basis}" * (result.labelled_by_people < result.posts)
    corrected = f", corrected by {result.gold.labels:,} {result.gold.called}" if result.gold else ""
    yield f"Support among the people who posted ({result.estimator.title}), from {basis}{corrected}"
    posts = {"posts": {name: f"{count:,}" for name, count in result.mentions.items()}}
    if result.unclassified_percent:
        posts["unclassified"] = {name: f"{count:,}" for name, count in result.unclassified.items()}
    yield _by_candidate(result, posts)
    yield verdict(result)
    yield result.rule
    yield from teacher_notes(result)
    if result.gold:
        yield f"The interval covers {result.interval_covers}{', against the gold labels' * (not result.gold.models)}."
        yield from _gold(result.gold)
    elif result.classifier_error:
        yield from error_notes(result)
        if result.classifier_error.labels_to_halve:
            yield Message("Draw those posts with `sample`, and give their labels as {}.", Option("gold"))
    else:
        yield f"The interval is {result.interval_covers}."
    if not result.forecast:
        yield Message("Posters are not voters: this is no forecast of the vote. {} makes one.", Option("prior"))


def teacher_notes(result: ShareSummary) -> Iterator[str]:
    if not (sample := result.teacher_sample):
        return
    read = f"The teacher read a random sample of {sample.texts:,} distinct posts"
    if not sample.student:
        yield f"{read}, which stands for all {result.posts:,}."
        return
    leader = max(result.shares, key=result.shares.__getitem__)
    yield f"{read}, which corrects its student. The student alone gives {leader} {sample.student.shares[leader]:.1f}."


def error_notes(result: ShareSummary) -> Iterator[str]:
    if not (error := result.classifier_error):
        return
    leader = max(result.shares, key=result.shares.__getitem__)
    basis = "how far this classifier has been from people's labels in other elections"
    if error.measured_percent < 50:
        basis = "an error as large as VADER's, since none is measured for this classifier in this language"
    yield (
        f"The interval allows for {basis}: about {error.margin:.0f} points, and more away from a tie. "
        f"Sampling error alone would put {leader} at {span(result.sampling_intervals[leader])}."
    )
    if error.labels_to_halve:
        yield f"About {error.labels_to_halve:,} labels from people would halve its width."


def _gold(gold: GoldCorrection) -> Iterator[Block]:
    yield by_row({"classifier alone": gold.uncorrected, "gold labels alone": gold.labels_alone}, {})
    yield from gold_notes(gold)


def gold_notes(gold: GoldCorrection) -> Iterator[str]:
    width = f"An interval {gold.wanted_width:g} points wide"
    if gold.more_labels_needed is None:
        yield f"{width} needs more posts: labelling all of these would not give it."
    elif gold.more_labels_needed:
        yield f"{width} needs about {gold.more_labels_needed:,} more labels."
    if gold.krippendorff_alpha is not None:
        low = " That is low: settle the codebook before labelling more." * (gold.krippendorff_alpha < _LOW_ALPHA)
        twice = "have several labels" if gold.models else "several coders labelled"
        alpha = f"Krippendorff's alpha is {gold.krippendorff_alpha:.3f}"
        yield f"{alpha}, on the {gold.labelled_twice:,} rows that {twice}.{low}"
    if not gold.uses_classifier:
        yield (
            "The share is by the gold labels alone: their posts have a person's or the teacher's label in the file "
            "far more or less often than the rest, so they cannot show how the classifier errs."
        )
    if gold.variants_left_out:
        yield f"The gold sample cannot stand for these other ways of counting: {'; '.join(gold.variants_left_out)}."
    if gold.unlabelled:
        yield f"Gold rows with no label: {gold.unlabelled:,}. Skipping the hard ones would bias the share."


def _sensitivity(result: ShareSummary) -> Iterator[Block]:
    yield "Support under other choices" + ", corrected by the gold labels" * bool(result.gold)
    yield by_row(result.sensitivity, {"posts": {name: f"{one.posts:,}" for name, one in result.sensitivity.items()}})


def assumptions(forecast: Forecast) -> str:
    return (
        f"Assumed, not measured: the vote drifts from the prior by {forecast.drift:g} points and posters differ from "
        f"voters by {forecast.gap:g} (standard deviations). The interval includes both."
    )


def _forecast(forecast: Forecast) -> Iterator[Block]:
    yield f"Forecast of the vote: the prior, moved by the posts with weight {forecast.post_weight:.2g}"
    extra = {"prior": {name: f"{share:.2f}" for name, share in forecast.prior.items()}}
    if forecast.seats:
        extra["seats"] = {n: f"{one.leading} ({one.called} to {one.possible})" for n, one in forecast.seats.items()}
    yield _by_candidate(forecast, extra)
    yield verdict(forecast)
    yield assumptions(forecast)
    if heirs := [f"{' + '.join(was)} for {name}" for name, was in forecast.prior_names.items() if was != [name]]:
        yield f"In the prior: {'; '.join(heirs)}."
    yield "\nForecast at other weights"
    weights = {f"weight {one.post_weight:.2g}": one for one in forecast.across_weights}
    extra = mae_column(weights)
    if forecast.by_region:
        extra["region MAE"] = {name: f"{one.by_region.mae:.2f}" for name, one in weights.items() if one.by_region}
    if forecast.seats:
        extra["seats"] = {
            name: " : ".join(str(won.leading) for won in (one.seats or {}).values()) for name, one in weights.items()
        }
    yield by_row(weights, extra)
    if forecast.regions:
        close = {name: "too close" * one.too_close_to_call for name, one in forecast.regions.items()}
        yield "\nForecast by region"
        yield by_row(forecast.regions, mae_column(forecast.regions) | {"": close})


def with_baselines(result: ShareSummary) -> dict[str, Scored]:
    methods: dict[str, Scored] = {f"posters ({result.estimator.title})": result}
    methods |= {"forecast": result.forecast} if result.forecast else {}
    return methods | {name.replace("_", " "): Scored(**one) for name, one in result.baselines.items()}


def _errors(result: ShareSummary) -> Iterator[Block]:
    if not result.result:
        return
    methods = with_baselines(result)
    is_regional = any(one.by_region for one in methods.values())
    rows = [["", *ERROR_HEADINGS.values(), "winner", *(REGION_HEADINGS if is_regional else [])]]
    for name, one in methods.items():
        errors = [f"{getattr(one, key):.2f}" for key in ERROR_HEADINGS]
        rows.append([name, *errors, format_winner(one), *(format_region_errors(one) if is_regional else [])])
    yield "Errors against the result, in points"
    yield rows


REGION_HEADINGS = ("region MAE", "region RMSE", "regions called")


def format_winner(one: Scored) -> str:
    if isinstance(one, Estimate) and one.too_few:
        return "-"
    return "called" if one.winner_called else "missed" if len(set(one.shares.values())) > 1 else "-"


def format_region_errors(one: Scored) -> list[str]:
    if not (errors := one.by_region):
        return ["-"] * len(REGION_HEADINGS)
    return [f"{errors.mae:.2f}", f"{errors.rmse:.2f}", f"{errors.winners_called} of {errors.regions}"]


def _notes(result: ShareSummary) -> Iterator[Block]:
    yield from size_lines(result)
    if result.first_day:
        yield f"Posted from {result.first_day} to {result.last_day}"
    yield from result.lines()
    if result.based_on != "counts":
        for role, option, percent in (
            ("dates", "created_at_column", result.dated_percent),
            ("authors", "author_column", result.authored_percent),
        ):
            if not percent:
                yield Message("No {} were found. If a column has them, name it with {}.", role, Option(option))
    yield from unmatched_lines(result)


def unmatched_lines(result: ShareSummary) -> Iterator[str]:
    return (f"{what}: {listing(names, 8)}" for what, names in result.unmatched.items())


def size_lines(result: ShareSummary) -> Iterator[str]:
    if result.labelled_by_people and result.based_on == "prediction":
        yield f"Posts that count by a person's label rather than the prediction: {result.labelled_by_people:,}"
    if result.corrected_by_hand:
        yield f"Predictions at odds with their probabilities, taken as hand-corrected: {result.corrected_by_hand:,}"
    if result.authors:
        yield f"Authors: {result.authors:,}"
    if result.posts_without_author:
        yield f"Posts with no known author, each taken for a different person: {result.posts_without_author:,}"
    if result.retweets:
        yield f"Retweets, each counted as a post by whoever shared it: {result.retweets:,}"
    if result.posts_naming_several:
        yield f"Posts that name several candidates, and count for each: {result.posts_naming_several:,}"


def verdict(estimate: Estimate) -> str:
    if estimate.too_few:
        return "There is too little data to name a leader."
    if not estimate.leader:
        return "The leaders are level: too close to call."
    close = ", which is inside the interval: too close to call" * estimate.too_close_to_call
    return f"{estimate.leader} leads by {estimate.lead:.1f} points{close}."


def _by_candidate(estimate: Estimate, extra: Mapping[str, Mapping[str, str]]) -> Table:
    shown = {
        "share": {name: f"{share:.2f}" for name, share in estimate.shares.items()},
        "95% interval": {name: span(interval) for name, interval in estimate.intervals.items()},
        **extra,
    }
    for heading, actual in (("result", estimate.result), ("as cast", estimate.result_as_cast)):
        if actual:
            shown[heading] = {name: f"{value:.2f}" for name, value in actual.items()}
            shown[f"error{' as cast' * (heading != 'result')}"] = {
                name: f"{estimate.shares[name] - value:+.2f}" for name, value in actual.items()
            }
    return table(list(estimate.shares), shown)
