"""The commands and their flags. A flag that is not given is not passed, so the defaults live in the functions."""

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from elecbert.config import Precision, Recipe

_POSTS = "files, a folder, a Hub data set, or - for standard input"
_OUT = "its extension sets the format: csv, tsv, jsonl, json (each also .gz), parquet or xlsx"
_MODEL = "a folder, a Hub name, vader or vader-exact"
_ELECTION = "a YAML file, or us2016, us2020, us2020-parties, ph2022 or id2024"


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="elecbert", description="From raw election posts to a fine-tuned BERT and a vote share."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}."
        one = commands.add_parser(
            name, help=summary, description=description, argument_default=SUPPRESS, allow_abbrev=False
        )
        one.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
        return one

    demo = command("demo", "run the whole pipe on a bundled synthetic sample")
    demo.add_argument("--out", metavar="DIR", help="default: elecbert-demo")
    _recipe_flags(demo, named=False)

    run = command("run", "label, fine-tune, predict and estimate the vote share")
    _posts(run)
    run.add_argument("--out", required=True, metavar="DIR", help="the model goes in DIR/model")
    _election_flags(run, required=True)
    _results_flags(run)
    _lang_flag(run)
    _recipe_flags(run)
    _reading_flags(run)

    label = command("label", "add VADER's labels")
    _posts(label)
    _output_flags(label)
    label.add_argument("--labeler", help="default: vader")
    label.add_argument(
        "--exact", action="store_true", help="vaderSentiment's own scores on every post, as in the paper"
    )
    _lang_flag(label)
    _election_flags(label)
    _reading_flags(label)

    train = command("train", "fine-tune an encoder")
    train.add_argument("--data", nargs="+", type=Path, metavar="POSTS", help="default: the synthetic sample")
    train.add_argument("--out", metavar="DIR", help="default: runs/model")
    train.add_argument("--push-to-hub", metavar="REPO", help="publish when done; the token is checked first")
    _public_flag(train)
    _recipe_flags(train)
    _reading_flags(train)

    predict = command("predict", "add a model's predictions and probabilities")
    _posts(predict)
    predict.add_argument("--model", required=True, help=_MODEL)
    _output_flags(predict)
    _election_flags(predict)
    _model_flags(predict)
    _reading_flags(predict)

    evaluate = command("evaluate", "score models against a file's labels")
    _posts(evaluate, "gold")
    evaluate.add_argument("--model", required=True, nargs="+", action="extend", help=_MODEL)
    _model_flags(evaluate)
    _reading_flags(evaluate)

    voteshare = command("voteshare", "estimate vote shares from predictions, labels or counts")
    _posts(voteshare)
    _election_flags(voteshare, required=True)
    _results_flags(voteshare)
    voteshare.add_argument("--method", choices=["paper"], help="default: paper")
    _reading_flags(voteshare)

    publish = command("publish", "upload a model to the Hugging Face Hub")
    publish.add_argument("source", metavar="DIR", help="a model folder or, with --dataset, a labelled file")
    publish.add_argument("repo", metavar="REPO", help="such as your-name/your-model")
    _public_flag(publish)
    publish.add_argument("--dataset", action="store_true", help="publish a labelled file's ids and labels")
    publish.add_argument("--with-text", action="store_true", help="with --dataset: publish the posts' text too")
    _reading_flags(publish)

    collect = command("collect", "fetch posts from X (X_BEARER_TOKEN) or YouTube (YOUTUBE_API_KEY)")
    collect.add_argument("service", choices=["x", "youtube"])
    collect.add_argument(
        "subjects", nargs="+", metavar="QUERY|VIDEO", help="X's search syntax; a video's address or id"
    )
    collect.add_argument("--out", required=True, metavar="FILE", help="a .jsonl file to start, or to add to")
    collect.add_argument("--since", metavar="DATE", help="x: the first day or moment, in UTC")
    collect.add_argument("--until", metavar="DATE", help="x: the last day or moment")
    collect.add_argument("--limit", type=int, metavar="N", help="stop after the page that brings this many new posts")
    collect.add_argument("--endpoint", metavar="URL", help="a proxy or stand-in to ask instead; it is sent the key")
    return parser


def _posts(parser: ArgumentParser, name: str = "posts") -> None:
    parser.add_argument(name, nargs="+", type=Path, metavar=name.upper(), help=_POSTS)


def _public_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--public", action="store_true", help="make a new repository public; it is private otherwise")


def _results_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--results-encoding", metavar="ENCODING", help="default: that of the posts")
    parser.add_argument(
        "--results", metavar="FILE", help="a table of candidate and votes; default: the election file's"
    )


def _lang_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", metavar="en", help="drop the posts that are not English")


def _election_flags(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument("--election", required=required, help=_ELECTION)
    parser.add_argument(
        "--about", action="append", metavar="CANDIDATE", help="whom all the posts are about; or once for each input"
    )


def _output_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE", help=_OUT)
    parser.add_argument("--wide", action="store_true", help="one row a post, with columns for each candidate")
    parser.add_argument(
        "--spreadsheet", action="store_true", help="make a CSV safe to open in Excel; it is no longer exact"
    )


def _model_flags(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--class-map", metavar="PAIRS", help="what a model's classes mean: LABEL_0=negative,LABEL_1=positive"
    )
    parser.add_argument("--batch-size", type=int, metavar="N", help="default: by the posts' length")
    parser.add_argument("--precision", choices=get_args(Precision), help="default: fp32")


def _recipe_flags(parser: ArgumentParser, *, named: bool = True) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace a model that is already there")
    group = parser.add_argument_group("recipe")
    if named:
        group.add_argument("--config", help="a YAML file, or paper or demo; the flags below override it")
    for name, field in Recipe.model_fields.items():
        how: dict[str, Any] = {"metavar": "N" if field.annotation is not str else "NAME"}
        if field.annotation is bool:
            how = {"action": BooleanOptionalAction}
        elif get_origin(field.annotation) is Literal:
            how = {"choices": get_args(field.annotation)}
        default = f" (default: {field.default})" if named and field.default is not None else ""
        group.add_argument(f"--{name.replace('_', '-')}", help=f"{field.description}{default}", **how)


def _reading_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--format", help="where the name does not say: csv, json, parquet, xlsx or txt, and .gz")
    group.add_argument("--encoding", help="default: UTF-8")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook; default: all")
    group.add_argument("--split", metavar="NAME", help="of a Hub data set; default: all")
    group.add_argument(
        "--header-rows", type=int, metavar="N", help="rows above the data; columns can then go by letter"
    )
    for column in ("text", "label", "target", "id", "author", "created-at", "lang", "region"):
        group.add_argument(f"--{column}-column", metavar="NAME", help="default: found by its usual names")
    group.add_argument(
        "--label-map", metavar="PAIRS", help="other spellings of the labels: 0=negative,4=positive,mixed="
    )
    group.add_argument("--date-order", choices=["dmy", "mdy"], help="where dates such as 03/11/2020 leave it open")
    group.add_argument("--rejects", metavar="FILE", help="where broken rows go; default: beside the output")
