"""Which columns hold the author, the id, the language, the location and the label."""

import re
from collections import Counter
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from elecbert.common.errors import ElecbertError, listing
from elecbert.common.messages import Message, Option
from elecbert.data.classes import POLARITY
from elecbert.data.columns.choice import BY_BOTH, BY_NAME, BY_VALUES, Choice, choice_of
from elecbert.data.columns.ids import are_damaged
from elecbert.data.columns.names import ACCOUNT_WORDS, COMMENT_WORDS, OTHER_POST_WORDS, TEXT_WORDS, words
from elecbert.data.columns.sample import Column

_ID_WORDS = words("id uid uuid guid did key hash pk cid uri")
_HANDLE_WORDS = words("screen handle username screenname unique login acct")
# These name whoever posted in some files, and where it was posted in others.
_MAYBE_ACCOUNT_WORDS = words("name owner channel page profile nama nombre nom nome naam")
_PART_OF_A_NAME = _ID_WORDS | _HANDLE_WORDS | words("name names display full str url link meta details info value sec")
_PLATFORM_WORDS = words("twitter x tweet facebook fb instagram ig tiktok youtube yt reddit post comment posted data")
_ABOUT_AN_ACCOUNT = words(
    "count followers following friends likes statuses favourites verified created date location description bio "
    "type category gender age image avatar picture pic photo thumbnail color lang language country city state region "
    "flair zone timezone status rank score first last agent badge role party"
)
_NOT_AN_AUTHOR = (_ID_WORDS | _ABOUT_AN_ACCOUNT | OTHER_POST_WORDS | TEXT_WORDS) | words(
    "tag tags hashtag hashtags keyword keywords query search source topic subreddit group chat video file sheet split "
    "label target candidate coder annotator rater slug code shortcode domain url link place"
)
_HANDLE = re.compile(r"\A@[\w.@-]{2,50}\Z|\A(?=.*[^\W\d_])(?=.*(?:[\d_]|[a-z][A-Z]))[\w.-]{2,30}\Z")
_ONE_WORD = re.compile(r"\A@?[\w.@-]{2,50}\Z")
_LONG_NUMBER = re.compile(r"\A\d{17,20}\Z")

_LANGUAGE_WORDS = words("lang langs language languages locale idioma langue sprache lingua bahasa")
_LANGUAGE_CODE = re.compile(r"\A[a-z]{2,3}(?:[-_][A-Za-z]{2,4})?\Z")
_MAJOR_LANGUAGES = words("en es pt fr de it nl pl tr ru uk ar hi ja ko zh tl sv und")

_LOCATION_WORDS = words("location loc ubicacion localizacao lokasi standort lieu")
_PLACE_WORDS = words("place city town hometown")
_TOWN_AND_STATE = re.compile(r"\A[A-ZÀ-Þ][\w.' -]{1,30}, ?[A-Z][\w. ]{1,25}\Z")

# What social-listening tools and sentiment libraries write beside their own automatic sentiment.
_LISTENING_WORDS = words("reach ave influencer influence impact virality resonance")
_LISTENING_KEYS = words(
    "queryid queryname pagetype hitsentence inputname alertname sourcetype socialnetwork searchindexed"
)
_ANNOTATION_WORDS = words("annotator annotation coder rater gold golden confidence judgments")
_FRACTION = re.compile(r"\A-?\d*[.,]\d*[1-9]")
_EXPORT_COLUMNS = 15
_SCORE_KEYS = words("compound subjectivity sentimentscore sentimentpolarity polarityscore compoundscore vaderscore")


def by_name(columns: list[Column], role: str) -> list[Column]:
    """Those with one of the role's usual names, best first."""
    named = [column for column in columns if column.rank(role) is not None]
    return sorted(named, key=lambda column: (column.rank(role), column.name != role))


def choose_author(columns: list[Column]) -> Choice | None:
    ranks = {column: rank for column in columns if (rank := _author_rank(column)) is not None}
    if ranks:
        most_filled, most_distinct = max(len(one.values) for one in ranks), max(one.distinct for one in ranks)

        def flaws(column: Column) -> tuple[bool, bool, bool, int]:
            is_partial = len(column.values) < 0.9 * most_filled or 3 * column.distinct < most_distinct
            is_display_name = column.share_like(_ONE_WORD) < 0.5 and column.share("link") < 0.5
            return _is_damaged(column), is_partial, is_display_name and column.key != "author", ranks[column]

        best = min(ranks, key=flaws)
        return choice_of(best, BY_BOTH)
    handles = [
        column
        for column in columns
        if not column.words & _NOT_AN_AUTHOR
        and _are_mostly_occasional(column)
        and column.share("words", "link") > 0.7
        and column.share_like(_ONE_WORD) > 0.9
        and column.share_like(_HANDLE) > 0.3
    ]
    return choice_of(handles[0], BY_VALUES) if len(handles) == 1 else None


def _are_mostly_occasional(column: Column) -> bool:
    """Most authors post little. Videos, forums and batches each have many rows."""
    return column.distinct >= 5 and median(Counter(column.values).values()) <= 2


def _author_rank(column: Column) -> int | None:
    if (usual := column.rank("author")) is not None:
        return usual if column.share("date", "boolean") < 0.5 else None
    if column.key == "uniqueid" and column.share("words") > 0.8 and len({*map(len, column.values)}) > 2:
        return 20  # TikTok's word for a handle
    own = column.words
    rest = own - ACCOUNT_WORDS - _MAYBE_ACCOUNT_WORDS - _PART_OF_A_NAME - _PLATFORM_WORDS - COMMENT_WORDS
    if not own & (ACCOUNT_WORDS | _MAYBE_ACCOUNT_WORDS) or rest & (_ABOUT_AN_ACCOUNT | OTHER_POST_WORDS):
        return None
    if not column.values or column.share("date", "clock", "boolean", "structure") > 0.5 or column.mean_length > 100:
        return None
    if column.share("number") > 0.8 and not own & _ID_WORDS and (rest or column.mean_length < 6):
        return None  # a count
    is_certain = bool(own & ACCOUNT_WORDS)
    if not is_certain and (rest or column.distinct < max(2, len(column.values) / 10)):
        return None
    if rest and column.distinct < max(2, len(column.values) / 10):
        return None
    # Display names come last, since different people share one.
    form = 0 if own & _HANDLE_WORDS else 1 if own & _ID_WORDS else 2 if own & {"url", "link"} else 3
    return 20 + 20 * bool(rest) + 10 * (not is_certain) + form


def _is_damaged(column: Column) -> bool:
    return bool(pc.any(are_damaged(pa.chunked_array([column.values], pa.string()))).as_py())


def choose_id(columns: list[Column]) -> Choice | None:
    if named := by_name(columns, "id"):
        return choice_of(named[0], BY_NAME)
    own = [
        column
        for column in columns
        if column.key != "postid"
        and column.variety > 0.95
        and len(column.values) == len(column.cells)
        and not column.words & (ACCOUNT_WORDS | OTHER_POST_WORDS)
    ]
    kinds_of_post = _ID_WORDS | TEXT_WORDS | _PLATFORM_WORDS | words("str universal item doc document mention resource")
    if named := [column for column in own if column.words & _ID_WORDS and column.words <= kinds_of_post]:
        return choice_of(named[0], BY_BOTH)
    numbers = [column for column in own if len(column.values) > 1 and column.share_like(_LONG_NUMBER) == 1]
    return choice_of(numbers[0], BY_VALUES) if len(numbers) == 1 else None


def choose_language(columns: list[Column]) -> Choice | None:
    if named := by_name(columns, "lang"):
        return choice_of(named[0], BY_NAME)
    # An account's language is that of its menus.
    own = [column for column in columns if not column.words & (ACCOUNT_WORDS | OTHER_POST_WORDS | {"profile"})]
    if named := [column for column in own if column.words & _LANGUAGE_WORDS and column.share("words") > 0.8]:
        return choice_of(named[0], BY_BOTH)
    coded = [
        column
        for column in own
        if not column.words & {"country", "state", "region", "domain"}
        and column.share_like(_LANGUAGE_CODE) > 0.95
        and 2 * sum(value[:3].rstrip("-_") in _MAJOR_LANGUAGES for value in column.values) > len(column.values)
        and any(value.startswith("en") for value in column.values)  # without English, they may be countries
    ]
    return choice_of(coded[0], BY_VALUES) if len(coded) == 1 else None


def choose_location(columns: list[Column]) -> Choice | None:
    own = [
        column
        for column in columns
        if not column.words & (OTHER_POST_WORDS | _ID_WORDS | {"type", "url", "code"})
        and column.share("words", "prose") > 0.5
    ]
    if named := [column for column in own if column.words & (_LOCATION_WORDS | _PLACE_WORDS)]:
        best = max(named, key=lambda column: (bool(column.words & _LOCATION_WORDS), len(column.values)))
        return choice_of(best, BY_BOTH)
    if named := [column for column in by_name(columns, "location") if not column.values]:
        return choice_of(named[0], BY_NAME)
    towns = [one for one in own if one.share_like(_TOWN_AND_STATE) >= 0.3 and not one.words & {"name", "candidate"}]
    return choice_of(towns[0], BY_VALUES) if len(towns) == 1 else None


def of_classes(columns: list[Column]) -> Column | None:
    """The one column that holds nothing but the names of classes."""
    found = [
        one
        for one in columns
        if {*map(str.lower, one.values)} - {"none"} and {*map(str.lower, one.values)} <= POLARITY.keys()
    ]
    return found[0] if len(found) == 1 else None


def choose_label(columns: list[Column], *, has_header: bool) -> Choice | None:
    if not has_header:
        return choice_of(of_classes(columns), BY_VALUES)
    # A list of `labels` is Bluesky's moderation tags.
    named = [one for one in by_name(columns, "label") if not (one.is_encoded and one.key == "labels")]
    rivals = [column for column in named if column.rank("label") == named[0].rank("label")]
    if named and named[0].name == "label":
        rivals = [named[0], *(column for column in columns if column.name == "label_2")]  # the header has it twice
    if len(rivals) > 1:
        raise ElecbertError(
            f"any of {listing(column.name for column in rivals)} could be the label.",
            Message("Choose one with {}.", Option("label_column")),
        )
    return choice_of(rivals[0], BY_NAME) if rivals else None


def sign_of_automatic_sentiment(label: Column, columns: list[Column]) -> str | None:
    """What shows that `label` is a program's answer, and nobody's label."""
    if not label.key.startswith("sentimen"):
        return None
    if label.share_like(_FRACTION) > 0.2:
        return "as it holds scores"
    for column in columns:
        if column.key in _LISTENING_KEYS | _SCORE_KEYS or column.words & _LISTENING_WORDS:
            return f"beside {column.name!r}"
    # People add their column to an export at one end, or next to the text.
    at = columns.index(label)
    is_inside = len(columns) >= _EXPORT_COLUMNS and 3 <= at < len(columns) - 3 and not columns[at - 1].share("prose")
    is_by_people = any(column.words & _ANNOTATION_WORDS for column in columns)
    return "in the middle of an export" if is_inside and not is_by_people else None
