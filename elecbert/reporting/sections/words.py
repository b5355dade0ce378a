"""The sections on what the posts say: words, and typical posts."""

from collections.abc import Sequence
from functools import partial

from elecbert.reporting.content import Chart, Quote, Section
from elecbert.reporting.evidence.corpus import EVERYBODY, SAMPLE_ROWS
from elecbert.reporting.evidence.gathering import Evidence
from elecbert.reporting.evidence.vocabulary import Post, top_words, typical
from elecbert.reporting.palette import series_colours
from elecbert.reporting.plotting import word_plots
from elecbert.reporting.privacy.disclosure import SEVERAL, TEXTS_AN_AUTHOR
from elecbert.reporting.privacy.masking import SOMEONE

_WORDS = 40
_CANDIDATES_QUOTED = 4
_LONGEST_QUOTE = 320


def word_section(evidence: Evidence, posts: Sequence[Post]) -> Section:
    words = {}
    for name in evidence.classes_found or [EVERYBODY]:
        theirs = [post for post in posts if post.label == name]
        others = [post for post in posts if post.label not in (name, EVERYBODY)]
        if found := top_words(theirs, others, _WORDS):
            words[name] = found
    if not words:
        return Section("Words")
    rows = [
        {"class": name} | {key.replace("_", " "): value for key, value in vars(word).items()}
        for name, theirs in words.items()
        for word in theirs
    ]
    drawn = f"a random {SAMPLE_ROWS:,} of the rows" if len(evidence.corpus.sample) == SAMPLE_ROWS else "all the rows"
    if evidence.is_sample_only:
        drawn = "only the posts that the teacher read, so much of this is chance"
    note = (
        f"From {drawn}: each text once, and only a few of any author's. Stop words, candidates' and accounts' names, "
        f"handles and links are left out, as is any word that fewer than {SEVERAL} authors used."
    )
    if not evidence.observations.has_author.any():
        note += (
            f" Authors are unknown, so a dictionary word needs {SEVERAL} different texts, and any other word "
            f"{SEVERAL * TEXTS_AN_AUTHOR}."
        )
    colours = series_colours(words)
    charts = [
        Chart(name, title, caption, rows, partial(chart, words=words, colours=colours))
        for name, title, caption, chart in (
            ("top-words", "Top words", "Those that most set a class apart from the others.", word_plots.top_words),
            ("word-clouds", "Word clouds", "The more a word sets its class apart, the larger.", word_plots.clouds),
        )
    ]
    return Section("Words", charts, [note])


def quote_section(evidence: Evidence, posts: Sequence[Post]) -> Section:
    named = [name for name in evidence.leaders(_CANDIDATES_QUOTED) if any(name in post.about for post in posts)]
    quotes: dict[str, Quote] = {}
    for label in evidence.classes_found:
        for name in named or [""]:
            theirs = [post for post in posts if post.label == label and (not name or name in post.about)]
            theirs = [post for post in theirs if post.text not in quotes]
            alone = [post for post in theirs if post.is_about_one]
            for post in typical(alone or theirs, 1 if len(named) > 1 else 2):
                quotes[post.text] = Quote(name, label, _cut(post.text))
    note = (
        f"The posts whose words are most like those of their class. {SOMEONE} stands for a person's handle or name. "
        "A search for a post can still find its author."
    )
    return Section("Typical posts", notes=[note] * bool(quotes), quotes=list(quotes.values()))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
