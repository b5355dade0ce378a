"""The commands and their flags. A flag that is not given is not passed, so the defaults live in the functions."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from elecbert import __version__
from elecbert.cli import estimation, flags, inspection, live, reporting, sampling, services
from elecbert.cli.recipe_flags import recipe_flags

_MODEL = "a folder, a Hub name, vader, vader-exact, zero-shot, zero-shot:MODEL, llm or llm:MODEL"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="elecbert", description="From raw election posts to a fine-tuned BERT and a vote share."
    )
    parser.suggest_on_error = True
    parser.add_argument("--version", action="version", version=f"elecbert {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        one = commands.add_parser(
            name, help=summary, description=description, argument_default=SUPPRESS, allow_abbrev=False
        )
        one.suggest_on_error = True
        one.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        return one

    demo = command("demo", "run the whole pipe on a bundled synthetic sample")
    demo.add_argument("--out", metavar="DIR", help="default: elecbert-demo")
    recipe_flags(demo, shows_defaults=False, named=False)

    run = command("run", "label, fine-tune, predict, estimate the vote share and report")
    flags.posts_argument(run)
    run.add_argument("--out", metavar="DIR", help="the study folder; default: posts-study, for posts.csv")
    run.add_argument(
        "--quick", action="store_true", help="stop when the teacher has read enough for a share, and train no student"
    )
    flags.election_flags(run)
    estimation.share_flags(run, drop_copies=False)  # here that is the recipe's
    flags.quotes_flag(run)
    flags.lang_flag(run)
    recipe_flags(run, shows_defaults=False)
    flags.chat_flags(run)
    flags.reading_flags(run)

    inspection.add_commands(command)

    label = command("label", "add labels from VADER, a zero-shot model, a chat model or any classifier")
    flags.posts_argument(label)
    flags.output_flags(label)
    label.add_argument("--labeler", help=f"{_MODEL}; default: vader")
    label.add_argument(
        "--limit", type=int, metavar="N", help="ask a model about only this many distinct posts, at random"
    )
    label.add_argument(
        "--exact", action="store_true", help="vaderSentiment's own scores on every post, as in the paper"
    )
    flags.lang_flag(label)
    flags.election_flags(label)
    flags.model_flags(label, without=["decision"])
    flags.reading_flags(label)

    train = command("train", "fine-tune an encoder, or train a model of another family")
    train.add_argument("--data", nargs="+", type=Path, metavar="POSTS", help="default: the synthetic sample")
    train.add_argument("--out", metavar="DIR", help="default: runs/model")
    train.add_argument("--push-to-hub", metavar="REPO", help="publish when done; the token is checked first")
    flags.public_flag(train)
    flags.election_flags(train)
    recipe_flags(train)
    flags.chat_flags(train)
    flags.reading_flags(train)

    predict = command("predict", "add a model's predictions and probabilities")
    flags.posts_argument(predict)
    predict.add_argument("--model", required=True, help=_MODEL)
    flags.output_flags(predict)
    predict.add_argument(
        "--keep-taught", action="store_true", help="where a teacher has labelled a row, use its answer"
    )
    flags.election_flags(predict)
    flags.model_flags(predict)
    flags.reading_flags(predict)

    evaluate = command("evaluate", "score models against a file's labels")
    flags.posts_argument(evaluate, "gold")
    evaluate.add_argument("--model", required=True, nargs="+", action="extend", help=_MODEL)
    flags.election_flags(evaluate)
    flags.model_flags(evaluate)
    flags.reading_flags(evaluate)

    sampling.add_commands(command)
    estimation.add_commands(command)
    reporting.add_commands(command)
    live.add_commands(command)
    services.add_commands(command)
    return parser
