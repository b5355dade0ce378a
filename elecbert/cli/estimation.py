"""The commands that estimate vote shares."""

from elecbert.cli import flags


def add_commands(command: flags.NewCommand) -> None:
    voteshare = command("voteshare", "estimate vote shares from predictions, labels or counts")
    flags.posts_argument(voteshare)
    flags.election_flags(voteshare, required=True)
    flags.results_flags(voteshare)
    voteshare.add_argument("--method", choices=["paper"], help="default: paper")
    flags.reading_flags(voteshare)
