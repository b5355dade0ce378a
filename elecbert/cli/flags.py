"""Flags that several commands share."""

from argparse import ArgumentParser, BooleanOptionalAction, _ArgumentGroup
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from elecbert.common.config import Settings
from elecbert.models.options import ChatOptions, ModelOptions

# Makes a command's parser from its name and summary.
type NewCommand = Callable[[str, str], ArgumentParser]

_POSTS = "files, a folder, a study, a Hub data set, or - for standard input"
_OUT = "its extension sets the format: csv, tsv, jsonl, json (each also .gz), parquet or xlsx"
_ELECTION = "a YAML file, or us2012, us2016, us2020, us2020-parties, us2024, ph2022 or id2024; default: a study's own"


def posts_argument(parser: ArgumentParser, name: str = "posts") -> None:
    parser.add_argument(name, nargs="+", type=Path, metavar=name.upper(), help=_POSTS)


def public_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--public", action="store_true", help="make a new repository public; it is private otherwise")


def lang_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--lang", metavar="en", help="drop the posts that are not English")


def election_flags(parser: ArgumentParser, *, required: bool = False) -> None:
    parser.add_argument("--election", required=required, help=_ELECTION)
    parser.add_argument(
        "--about", action="append", metavar="CANDIDATE", help="whom all the posts are about; or once for each input"
    )


def output_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--out", required=True, metavar="FILE", help=_OUT)
    parser.add_argument("--wide", action="store_true", help="one row a post, with columns for each candidate")
    parser.add_argument("--overwrite", action="store_true", help="replace a file that elecbert cannot make again")
    parser.add_argument(
        "--spreadsheet", action="store_true", help="a CSV that Excel also shows right: accents, long ids and @names"
    )
    parser.add_argument(
        "--no-escape",
        dest="escape",
        action="store_false",
        help="leave a CSV's cells such as =1+1 live in a spreadsheet",
    )


def quotes_flag(parser: ArgumentParser) -> None:
    text = "show typical posts in the report, by which their authors can be found (default: no)"
    parser.add_argument("--quotes", action=BooleanOptionalAction, help=text)


def model_flags(parser: ArgumentParser, *, without: Collection[str] = ()) -> None:
    settings_flags(parser, "model", ModelOptions, without={*ChatOptions.model_fields, *without})
    chat_flags(parser)


def chat_flags(parser: ArgumentParser) -> None:
    settings_flags(parser, "llm (its key, if it needs one, comes from ELECBERT_LLM_KEY)", ChatOptions)


def settings_flags(
    parser: ArgumentParser,
    title: str,
    settings: type[Settings],
    *,
    without: Collection[str] = (),
    shows_defaults: bool = True,
) -> None:
    group = parser.add_argument_group(title)
    for name, field in settings.model_fields.items():
        if name in without:
            continue
        kinds = (field.annotation, *get_args(field.annotation))
        how: dict[str, Any] = {"metavar": "FILE" if Path in kinds else "TEXT" if str in kinds else "N"}
        if get_origin(field.annotation) is tuple:
            how = {"metavar": "A,B"}
        elif bool in kinds:
            how = {"action": BooleanOptionalAction}
        elif choices := [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]:
            how = {"choices": choices}
        default = f" (default: {_plain(field.default)})" if shows_defaults and field.default not in (None, ()) else ""
        group.add_argument(f"--{name.replace('_', '-')}", help=f"{field.description}{default}", **how)


def _plain(default: Any) -> str:
    return ",".join(default) if isinstance(default, tuple) else str(default)


def reading_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--format", help="where the name does not say: csv, json, parquet, xlsx or txt, and .gz or .zst")
    group.add_argument("--encoding", help="default: detected")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook; default: all but hidden ones")
    group.add_argument("--split", metavar="NAME", help="of a Hub data set; default: all")
    group.add_argument(
        "--header-rows", type=int, metavar="N", help="rows above the data; columns can then go by letter"
    )
    column_flags(group, ["text", "label", "target", "id", "author", "created-at", "lang", "location", "region"])
    group.add_argument(
        "--where", action="append", metavar="COL=V", help="only the posts with this value (or COL!=V); may be repeated"
    )
    group.add_argument(
        "--label-map", metavar="PAIRS", help="other spellings of the labels: 0=negative,4=positive,mixed="
    )
    group.add_argument("--rejects", metavar="FILE", help="where broken rows go; default: beside the output")


def column_flags(group: _ArgumentGroup, columns: Collection[str]) -> None:
    for column in columns:
        group.add_argument(f"--{column}-column", metavar="NAME", help="a name or a path; default: inferred")
    group.add_argument(
        "--date-order", choices=["dmy", "mdy", "ymd"], help="where dates such as 03/11/2020 leave it open"
    )
