"""An error, as somebody in a browser can act on it."""

import re
from collections.abc import Iterable
from pathlib import Path

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Option

_ON_THE_PAGE = {
    "text_column": "Choose the column that holds the posts.",
    "encoding": "Choose its encoding under “Reading options”, or save it as UTF-8.",
    "date_order": "Choose the order of day and month under “Reading options”.",
    "header_rows": "Check the header rows under “Reading options”.",
    "format": "Check that the file's name ends in its real format, such as .csv or .xlsx.",
    "sheet": "Choose the sheet under “Reading options”.",
    "label_map": "Set the column of labels to “None”, or spell them positive, neutral and negative.",
    "label_column": "Choose the column of labels, or set it to “None”.",
    "target_column": "Choose the column of targets, or set it to “None”.",
    "created_at_column": "Choose the column of dates, or set it to “None”.",
    "results_where": "Say which rows to use, as in stage=general.",
    "prior_where": "Say which rows to use, as in stage=general.",
    "election": "Name the candidates.",
    "about": "Check the words that name each candidate.",
    "until": "Check the day of the election.",
}


def in_plain_words(error: ElecbertError, private: Iterable[Path] = ()) -> str:
    """A fix that names an option gives way to the page's own advice, and the `private` folders are not named."""
    sentences = [error.problem.worded(as_words)]
    for fix in error.fixes:
        advice = [_ON_THE_PAGE[option.name] for option in fix.options if option.name in _ON_THE_PAGE]
        sentences += advice[:1] if fix.options else [str(fix)]
    message = " ".join(dict.fromkeys(sentences))
    for folder in private:
        message = re.sub(rf"{re.escape(str(folder))}(/[^\s/]+)*?/(?=[^\s/]*(\s|$))", "", message)
    message = re.sub(r"(is not JSON) \(.*?\)", r"\1", message)  # the parser's own words
    return re.sub(r"^(its?|a) ", lambda start: start[0].capitalize(), message)


def as_words(option: Option) -> str:
    return f"the {option.name.replace('_', ' ')}"
