"""The command that writes a report."""

from pathlib import Path

from elecbert.cli import flags
from elecbert.cli.estimation import share_flags


def add_commands(command: flags.NewCommand) -> None:
    report = command("report", "write a page of findings and charts from predictions, labels, counts or a study")
    flags.posts_argument(report)
    report.add_argument(
        "--out", metavar="PAGE|DIR", help="a .html file or a folder; default: report.html, in the study or here"
    )
    report.add_argument("--title", metavar="TEXT", help="default: the election's name")
    flags.quotes_flag(report)
    report.add_argument("--pdf", action="store_true", help="write each chart as PDF too")
    report.add_argument(
        "--model", nargs="+", action="extend", help="the one that made the predictions, then any to compare on --test"
    )
    report.add_argument("--test", nargs="+", type=Path, metavar="FILE", help="labelled posts to score the models on")
    flags.election_flags(report)
    share_flags(report)
    flags.reading_flags(report)
