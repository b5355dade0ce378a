"""HTML and rich text as the plain text that a reader saw."""

from html.parser import HTMLParser
from typing import Any

_BLOCKS = {"p", "div", "blockquote", "pre", "li", "ul", "ol", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"script", "style", "title"}


class _TextParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_seen = True

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_seen = tag not in _UNSEEN
        if tag == "br" or tag in _BLOCKS:
            self.pieces.append("\n")
        elif tag in ("td", "th"):
            self.pieces.append(" ")
        elif tag == "img" and "emoji" in (dict(attrs).get("class") or ""):
            self.pieces.append(dict(attrs).get("alt") or "")

    def handle_endtag(self, tag: str) -> None:
        self._is_seen = True
        if tag in _BLOCKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if self._is_seen:
            self.pieces.append(data)


def html_to_text(html: str) -> str:
    """Blocks and `<br>` end a line. Other tags leave no gap, since Mastodon splits handles and links with them."""
    parser = _TextParser()
    # A marked section that the parser does not know makes it raise, and is far likelier to be somebody's words.
    parser.feed(html.replace("<![", "&lt;!["))
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.pieces).split("\n"))))


def rich_text_to_text(value: Any) -> str:
    """Joins a text that comes in pieces: strings, objects with a `text`, or YouTube's `runs` of them."""
    if isinstance(value, list):
        return "".join(map(rich_text_to_text, value))
    if isinstance(value, dict):
        return rich_text_to_text(next((value[key] for key in ("text", "runs", "simpleText") if key in value), None))
    return "" if value is None else str(value)
