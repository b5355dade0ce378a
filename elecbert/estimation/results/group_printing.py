"""Groups, their differences, topics and the change at a date, in words and tables."""

from collections.abc import Iterator, Mapping

from elecbert.common.messages import Message, Option
from elecbert.estimation.inputs.groupings import WITH_THIN_SHOWN, factors
from elecbert.estimation.results.blocks import Block, Table
from elecbert.estimation.results.summary import (
    Change,
    Comparison,
    Difference,
    Group,
    GroupDifference,
    ShareSummary,
    Stance,
)
from elecbert.estimation.results.tables import mae_column, share_columns, span, table
from elecbert.estimation.stats.intervals import MIN_EFFECTIVE_SIZE

TOO_THIN = "too thin"
_MOST_DIFFERENCES, _LONGEST_NAME = 15, 60
_WORTH = f"worth fewer than {MIN_EFFECTIVE_SIZE} independent voters"


def group_sections(result: ShareSummary) -> list[Iterator[Block]]:
    """Days, weeks and regions share a table."""
    groupings = list(dict.fromkeys(group.by for group in result.groups.values()))
    tables = [[by for by in groupings if by in WITH_THIN_SHOWN]]
    tables += [[by] for by in groupings if by not in WITH_THIN_SHOWN]
    return [_change(result), *(_groups(result, some) for some in tables if some)]


def in_words(by: str) -> str:
    return " and ".join(factors(by))


def pair_name(result: ShareSummary, pair: GroupDifference) -> str:
    return " minus ".join(f"“{_short(result.groups[name].value)}”" for name in (pair.group, pair.other))


def _groups(result: ShareSummary, groupings: list[str]) -> Iterator[Block]:
    groups = {group.value: group for group in result.groups.values() if group.by in groupings}
    shows_thin = groupings[0] in WITH_THIN_SHOWN
    yield f"Support by {' and '.join(map(in_words, groupings))}"
    yield _shares(groups, shows_thin=shows_thin)
    if any(group.thin for group in groups.values()):
        shrunk = " and is shrunk toward the whole" * (result.estimator.shrinks_thin_groups and not result.gold)
        yield f"A thin group is {_WORTH}, so " + (f"it has no leader{shrunk}." if shows_thin else "no share is shown.")
    if result.gold:
        borrows = "; a thin one borrows from the correction of the whole" * shows_thin
        yield Message(
            "Each group is corrected by its own gold labels{}. `sample` with {} draws more labels for small groups.",
            borrows,
            Option("by"),
        )
    yield from _stances(groups)
    for by in groupings:
        yield from _differences(result, by)


def _shares(groups: Mapping[str, Group], *, shows_thin: bool) -> Table:
    columns = share_columns(groups)
    for column in columns.values():
        column |= {name: "-" for name, one in groups.items() if one.thin and not shows_thin}
    columns |= {"posts": {name: f"{one.posts:,}" for name, one in groups.items()}} | mae_column(groups)
    if labels := {name: f"{one.gold_labels:,}" for name, one in groups.items() if one.gold_labels is not None}:
        columns["gold labels"] = labels
    thin = "thin" if shows_thin else TOO_THIN
    columns[""] = {name: thin if one.thin else "too close" * one.too_close_to_call for name, one in groups.items()}
    return [[_short(row[0]), *row[1:]] for row in table(list(groups), columns)]


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _stances(groups: Mapping[str, Group]) -> Iterator[Block]:
    def favourable(one: Stance) -> str:
        return f"{one.favourable:.1f} ({span(one.interval)})" if one.interval else TOO_THIN

    rows = [
        [topic, name, f"{one.posts:,}", f"{one.volume:.1f} ({span(one.volume_interval)})", favourable(one)]
        for topic, group in groups.items()
        for name, one in (group.stance or {}).items()
    ]
    if rows:
        yield "\nVolume and stance by topic and candidate"
        yield [["", "about", "posts", "% of theirs", "% favourable"], *rows]
        yield "Favourable is of the posts that take a side. A post may be on several topics."


def _differences(result: ShareSummary, by: str) -> Iterator[Block]:
    if not (pairs := [one for one in result.differences if one.by == by]):
        return
    yield f"\nDifferences by {in_words(by)}, in points"
    yield [
        ["", *result.shares],
        *(
            [
                pair_name(result, one),
                *map(_points, one.difference.values()),
            ]
            for one in pairs[:_MOST_DIFFERENCES]
        ),
    ]
    if len(pairs) > _MOST_DIFFERENCES:
        yield f"These are the first {_MOST_DIFFERENCES} of the {len(pairs):,} under `differences`."
    yield "* The interval leaves out 0." + " Among many pairs, about 1 in 20 does so by chance." * (len(pairs) > 1)
    yield from difference_notes(result, by_student=any(one.by_student for one in pairs))


def difference_notes(result: ShareSummary, *, by_student: bool) -> Iterator[str]:
    if by_student:
        yield "Where the teacher read too few posts, a difference is by its student alone."
    if result.classifier_error:
        yield (
            "A classifier makes differences look smaller, so the intervals reach further away from 0. Its lean is "
            "taken to cancel, except between topics or languages. Only gold labels can show whether it does."
        )


def _points(one: Difference) -> str:
    return f"{one.points:+.1f} ({one.interval[0]:+.1f} to {one.interval[1]:+.1f}){'*' if one.significant else ' '}"


def _change(result: ShareSummary) -> Iterator[Block]:
    if not (comparison := result.comparison):
        return
    yield change_title(comparison)
    yield _shares({one.value: one for one in (comparison.before, comparison.after)}, shows_thin=False)
    if (change := result.change) and not comparison.thin:
        rows = [[what, *map(_points, parts.values())] for what, parts in change_parts(change).items()]
        yield [["in points", *change], *rows]
        yield from ["* The interval leaves out 0."] * any("*" in entry for row in rows for entry in row)
    yield from change_notes(result)


def change_title(comparison: Comparison) -> str:
    return f"Change from {comparison.date} on" + f" ({comparison.event})" * bool(comparison.event)


def change_parts(change: Mapping[str, Change]) -> dict[str, Mapping[str, Difference]]:
    same = {name: one.same_authors for name, one in change.items() if one.same_authors}
    different = {name: one.different_authors for name, one in change.items() if one.different_authors}
    return {"change": change} | (
        {"same authors changing": same, "different authors posting": different} if same else {}
    )


def change_notes(result: ShareSummary) -> Iterator[str]:
    if not (comparison := result.comparison):
        return
    if comparison.thin or not (change := result.change):
        source = "gold labels" if result.gold else "classified posts"
        yield f"The {source} on one side of the date are {_WORTH}, which is too thin to show a change."
        return
    moves = [
        f"{name} {'rose' if one.points > 0 else 'fell'} by {abs(one.points):.1f} points"
        for name, one in change.items()
        if one.significant
    ]
    yield f"{'; '.join(moves)}." if moves else "There is no clear change: its interval includes 0."
    if len(change_parts(change)) > 1:
        yield (
            f"Authors who posted both before and after: {comparison.authors_in_both:,}, of "
            f"{comparison.before.authors:,} before and {comparison.after.authors:,} after."
        )
    else:
        yield "Without authors on both sides, a change of mind cannot be told from a change in who posts."
    yield from difference_notes(result, by_student=comparison.by_student)
