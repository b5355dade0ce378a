"""Messages that were written for the command line, as somebody in a browser can act on them."""

import re
from collections.abc import Iterable
from pathlib import Path

_FLAG = re.compile(r"(?<![^\s(])--[a-z]+(?:-[a-z]+)*")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_ON_THE_PAGE = {
    "--text-column": "Choose the column that holds the posts.",
    "--encoding": "Choose its encoding under “Reading options”, or save it as UTF-8.",
    "--date-order": "Choose the order of day and month under “Reading options”.",
    "--header-rows": "Check the header rows under “Reading options”.",
    "--election": "Name the candidates.",
    "--about": "Check the words that name each candidate.",
    "--until": "Check the day of the election.",
}


def in_plain_words(message: str, private: Iterable[Path] = ()) -> str:
    """A sentence that names a flag gives way to the page's own advice, and the `private` folders are not named."""
    for folder in private:
        message = re.sub(rf"{re.escape(str(folder))}(/[^\s/]+)*?/(?=[^\s/]*(\s|$))", "", message)
    first, *others = _SENTENCE_END.split(message)
    advice = [next(filter(None, map(_ON_THE_PAGE.get, _FLAG.findall(one))), "") for one in (first, *others)]
    facts = [re.sub(rf" for {_FLAG.pattern}", "", first), *others]
    sentences = [fact for fact in facts if not _FLAG.search(fact)] + advice
    plain = " ".join(dict.fromkeys(filter(None, sentences))) or "This cannot be done with these settings."
    return re.sub(r"^(it|a) ", lambda start: start[0].capitalize(), plain)
