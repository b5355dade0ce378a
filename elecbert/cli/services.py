"""The commands that send work out, or fetch posts from outside services."""

from elecbert.cli import flags
from elecbert.cli.estimation import share_flags


def add_commands(command: flags.NewCommand) -> None:
    publish = command("publish", "upload a model to the Hugging Face Hub")
    publish.add_argument("source", metavar="DIR", help="a model folder or, with --dataset, a labelled file")
    publish.add_argument("repo", metavar="REPO", help="such as your-name/your-model")
    flags.public_flag(publish)
    publish.add_argument("--dataset", action="store_true", help="publish a labelled file's ids and labels")
    publish.add_argument("--with-text", action="store_true", help="with --dataset: publish the posts' text too")
    flags.reading_flags(publish)

    export = command("export", "write a study's ids, labels, settings and results, with no text or names")
    export.add_argument("study", metavar="STUDY", help="the folder that `run` wrote")
    export.add_argument("--out", metavar="FILE", help="a .zip, which `voteshare` takes; default: replication.zip")
    export.add_argument("--no-ids", dest="ids", action="store_false", help="withhold the ids that lead to the posts")
    share_flags(export)

    collect = command("collect", "fetch posts from X (X_BEARER_TOKEN) or YouTube (YOUTUBE_API_KEY)")
    collect.add_argument("service", choices=["x", "youtube"])
    collect.add_argument(
        "subjects", nargs="+", metavar="QUERY|VIDEO", help="X's search syntax; a video's address or id"
    )
    collect.add_argument("--out", required=True, metavar="FILE", help="a .jsonl file to start, or to add to")
    collect.add_argument("--since", metavar="DATE", help="x: the first day or moment, in UTC")
    collect.add_argument("--until", metavar="DATE", help="x: the last day or moment")
    collect.add_argument(
        "--limit", type=int, metavar="N", help="stop after this many posts (x: 1,000 unless given; each is billed)"
    )
    collect.add_argument("--endpoint", metavar="URL", help="a proxy or stand-in to ask instead; it is sent the key")
