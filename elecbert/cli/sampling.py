"""The command that draws posts for people to label."""

from elecbert.cli import flags
from elecbert.cli.estimation import counting_flags, exclusion_flags, grouping_flags


def add_commands(command: flags.NewCommand) -> None:
    sample = command("sample", "draw a random sample for people to label")
    flags.posts_argument(sample)
    sample.add_argument("-n", type=int, metavar="N", help="rows to draw; default: 300")
    sample.add_argument("--out", required=True, metavar="FILE", help="a new file; .xlsx has a drop-down and a codebook")
    sample.add_argument("--seed", type=int, metavar="N", help="default: 0; give another for a further sample")
    grouping_flags(sample.add_argument_group("groups over which half of the rows are spread evenly"))
    flags.election_flags(sample)
    exclusion_flags(counting_flags(sample, needs_classes=True))
    flags.reading_flags(sample)
