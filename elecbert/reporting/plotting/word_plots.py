"""Charts of words: a panel for each class."""

import unicodedata
from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont
from PIL import ImageFont
from wordcloud import WordCloud

from elecbert.reporting.evidence.vocabulary import Word
from elecbert.reporting.palette import INK, MUTED
from elecbert.reporting.plotting.plots import name_rows

_PANEL_INCHES = 1.75
# In points. A panel is a little larger, so the words never collide.
_CLOUD_WIDTH, _CLOUD_HEIGHT = 314, 96
_TOP_WORDS = 8


def top_words(figure: Figure, *, words: Mapping[str, Sequence[Word]], colours: Mapping[str, str]) -> None:
    figure.set_figheight(0.3 + _PANEL_INCHES * len(words))
    panels = figure.subplots(len(words), squeeze=False, sharex=True)[:, 0]
    for axes, (name, theirs) in zip(panels, words.items(), strict=True):
        top = theirs[:_TOP_WORDS]
        name_rows(axes, [one.word for one in top])
        axes.barh(range(len(top)), [one.percent for one in top], 0.7, color=colours[name])
        elsewhere = [one.percent_elsewhere for one in top]
        if len(words) > 1:
            axes.plot(elsewhere, range(len(top)), "o", color="white", markeredgecolor=INK, markersize=4, clip_on=False)
        axes.set_title(name)
    panels[-1].set_xlim(left=0)
    panels[-1].set_xlabel("% of the class's posts" + "; ○ % of the other posts" * (len(words) > 1))


def clouds(figure: Figure, *, words: Mapping[str, Sequence[Word]], colours: Mapping[str, str]) -> None:
    figure.set_figheight(_PANEL_INCHES * len(words))
    for axes, (name, theirs) in zip(figure.subplots(len(words), squeeze=False)[:, 0], words.items(), strict=True):
        _cloud(axes, {one.word: one.percent - one.percent_elsewhere for one in theirs}, colours.get(name, MUTED))
        axes.set_title(name)


def _cloud(axes: Axes, weights: Mapping[str, float], colour: str) -> None:
    """wordcloud places the words, and matplotlib sets them, so that they stay text in a vector file."""
    font = str(findfont("DejaVu Sans"))
    words = {_with_room(word): word for word in weights}
    cloud = WordCloud(
        font,
        _CLOUD_WIDTH,
        _CLOUD_HEIGHT,
        margin=4,
        prefer_horizontal=1,
        min_font_size=7,
        max_font_size=26,
        random_state=0,
        color_func=lambda *_, **__: colour,  # the default would import pyplot
    ).generate_from_frequencies({padded: weights[word] for padded, word in words.items()})
    for (padded, _), size, (top, left), *_ in cloud.layout_:
        baseline = top - ImageFont.truetype(font, size).getbbox(padded, anchor="ls")[1]
        axes.text(left, baseline, words[padded], size=size, color=colour, in_layout=False)
    axes.set(xlim=(0, _CLOUD_WIDTH), ylim=(_CLOUD_HEIGHT, 0))
    axes.set_axis_off()


def _with_room(word: str) -> str:
    """The font has no Chinese, Japanese or Korean, and measures their characters at little over half their width."""
    return word + "n" * sum(unicodedata.east_asian_width(character) in "WF" for character in word)
