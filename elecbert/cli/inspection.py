"""The commands that look at the posts and their authors, with no model."""

from pathlib import Path

from elecbert.cli import flags
from elecbert.cli.estimation import counting_flags


def add_commands(command: flags.NewCommand) -> None:
    inspect = command("inspect", "check the columns, dates, languages and mentions, and suggest aliases")
    flags.posts_argument(inspect)
    flags.election_flags(inspect)
    flags.reading_flags(inspect)

    audit = command("audit", "find coordinated and high-volume accounts, and the share without them")
    flags.posts_argument(audit)
    flags.election_flags(audit)
    audit.add_argument(
        "--window",
        type=float,
        metavar="SECONDS",
        help="only posts this close count as posted together; default: 60, and a day for copied texts",
    )
    audit.add_argument("--out", metavar="FILE", help="a row for each account, with its name, flag and measures")
    audit.add_argument("--edges", metavar="FILE", help="the co-tweet, co-retweet and co-link networks")
    audit.add_argument("--overwrite", action="store_true", help="replace a file that elecbert cannot make again")
    counting_flags(audit)
    gold = audit.add_argument_group("correcting the classifier")
    gold.add_argument(
        "--gold", nargs="+", action="extend", type=Path, metavar="FILE", help="people's labels for a random sample"
    )
    gold.add_argument("--gold-model", metavar="NAME", help="the model that gave those labels, if people did not")
    gold.add_argument("--no-gold", dest="gold", action="store_false", help="set a study's gold labels aside")
    gold.add_argument("--gold-encoding", metavar="ENCODING", help="default: that of the posts")
    flags.reading_flags(audit)
