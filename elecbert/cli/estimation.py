"""The commands that estimate vote shares."""

from argparse import ArgumentParser, _ArgumentGroup
from pathlib import Path

from elecbert.cli import flags
from elecbert.estimation.estimators import DEFAULT_METHOD, ESTIMATORS


def add_commands(command: flags.NewCommand) -> None:
    voteshare = command("voteshare", "measure support among posters and, given a prior, forecast the vote")
    flags.posts_argument(voteshare)
    flags.election_flags(voteshare)
    share_flags(voteshare)
    flags.reading_flags(voteshare)

    backtest = command("backtest", "score every method on several elections")
    backtest.add_argument("plan", metavar="PLAN", help="a YAML file that gives each election's posts and result")
    backtest.add_argument("--data", metavar="DIR", help="where the plan's paths start; default: its own folder")


def results_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scoring against the result")
    group.add_argument(
        "--results", metavar="FILE", help="a table of candidates and votes; default: the election file's"
    )
    _table_flags(group, "--results")


def _table_flags(group: _ArgumentGroup, table: str) -> None:
    group.add_argument(f"{table}-where", action="append", metavar="COL=V", help="its rows to use; may be repeated")
    for role, content in (("candidate", "names"), ("votes", "votes or percentages"), ("region", "areas")):
        group.add_argument(f"{table}-{role}-column", metavar="NAME", help=f"its column of {content}, if not found")
    group.add_argument(f"{table}-encoding", metavar="ENCODING", help="default: that of the posts")


def share_flags(parser: ArgumentParser, *, drop_copies: bool = True) -> None:
    results_flags(parser)
    groups = parser.add_argument_group("groups and change")
    grouping_flags(groups)
    groups.add_argument("--compare", metavar="DATE", help="the change from this day on; or an event of the election's")
    exclusion_flags(counting_flags(parser, drop_copies=drop_copies))

    gold = parser.add_argument_group("correcting the classifier")
    gold.add_argument(
        "--gold", nargs="+", action="extend", type=Path, metavar="FILE", help="people's labels for a random sample"
    )
    gold.add_argument("--gold-model", metavar="NAME", help="the model that gave those labels, if people did not")
    gold.add_argument("--no-gold", dest="gold", action="store_false", help="set a study's gold labels aside")
    gold.add_argument("--width", type=float, metavar="POINTS", help="the interval to count labels toward; default: 5")
    gold.add_argument("--gold-encoding", metavar="ENCODING", help="default: that of the posts")

    forecast = parser.add_argument_group("forecasting")
    forecast.add_argument("--prior", metavar="FILE", help="a table or an election file; default: the election file's")
    forecast.add_argument("--no-prior", dest="prior", action="store_false", help="make no forecast")
    forecast.add_argument("--gap", type=float, metavar="POINTS", help="how far posters differ from voters; default: 10")
    forecast.add_argument("--drift", type=float, metavar="POINTS", help="how far the prior is off; default: 5")
    forecast.add_argument("--post-weight", type=float, metavar="W", help="0 to 1; default: from those two, 0.2")
    _table_flags(forecast, "--prior")


def grouping_flags(group: _ArgumentGroup) -> None:
    group.add_argument(
        "--by",
        action="append",
        metavar="COLUMN",
        help="or day, week, month or region; A,B crosses two; may be repeated",
    )
    group.add_argument("--topics", metavar="FILE", help="a dictionary of topics and their terms, or english")


def counting_flags(parser: ArgumentParser, *, needs_classes: bool = False, drop_copies: bool = True) -> _ArgumentGroup:
    group = parser.add_argument_group("what counts")
    methods = [name for name, estimator in ESTIMATORS.items() if estimator.uses_classes or not needs_classes]
    default = f"default: {DEFAULT_METHOD}, which is {ESTIMATORS[DEFAULT_METHOD].title}"
    group.add_argument("--method", choices=methods, help=default)
    group.add_argument("--since", metavar="DATE", help="the first day that counts")
    group.add_argument("--until", metavar="DATE", help="the last; default: election day, or none with --method paper")
    group.add_argument("--drop-retweets", action="store_true", help="otherwise one is a post by whoever shared it")
    if drop_copies:
        group.add_argument("--drop-copies", action="store_true", help="count each text once")
    group.add_argument("--weight-column", metavar="NAME", help="numbers by which to multiply each post's weight")
    return group


def exclusion_flags(group: _ArgumentGroup) -> None:
    group.add_argument(
        "--exclude-authors", action="append", type=Path, metavar="FILE", help="a list of accounts, or audit's output"
    )
    group.add_argument(
        "--no-exclude-authors", dest="exclude_authors", action="store_false", help="set a study's list aside"
    )
