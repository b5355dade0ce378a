"""What `inspect` found, as data and in words."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from elecbert.data.row_counts import RowCounts

if TYPE_CHECKING:
    import pandas as pd

_LINE = 110
_SHORT_LIST = 3
_LEAST_LANGUAGE = 1  # percent of posts


@dataclass
class AliasUse:
    posts: int = 0
    examples: list[str] = field(default_factory=list)


@dataclass
class Inspection(RowCounts):
    column_reasons: dict[str, str] = field(default_factory=dict)
    rows: int = 0
    # Fewer than the rows where a post has a row for each of its targets.
    posts: int = 0
    empty: int = 0
    retweets: int = 0
    # Posts that are no retweet, and repeat an earlier one word for word.
    copies: int = 0
    first_day: str | None = None
    last_day: str | None = None
    undated: int = 0
    after_election_day: int = 0
    # In percent, by the language `column` or else by a `sample` of the texts.
    languages: dict[str, float] = field(default_factory=dict)
    languages_from: str = "sample"
    authors: int = 0
    top_authors: dict[str, int] = field(default_factory=dict)
    mentions: dict[str, int] = field(default_factory=dict)
    naming_nobody: int = 0
    naming_several: int = 0
    aliases: dict[str, dict[str, AliasUse]] = field(default_factory=dict)
    suggested_aliases: dict[str, list[str]] = field(default_factory=dict)
    # The posts that each suggestion would add, estimated from a sample.
    suggested_posts: dict[str, dict[str, int]] = field(default_factory=dict)
    # Those in use, and then the suggestions.
    aliases_to_paste: dict[str, list[str]] = field(default_factory=dict)
    # Distinctive phrases and hashtags, as `topics` takes them.
    suggested_topics: dict[str, list[str]] = field(default_factory=dict)

    def to_frame(self) -> pd.DataFrame:
        """A row for each candidate."""
        import pandas as pd

        suggested = [self.suggested_aliases.get(name, []) for name in self.mentions]
        index = pd.Index(list(self.mentions), name="candidate")
        return pd.DataFrame({"mentions": list(self.mentions.values()), "suggested_aliases": suggested}, index)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"

    def brief(self) -> str:
        """A few lines, for before slow work."""
        lines = [f"{self._size()}. {self._dates()}", self._languages()]
        if self.mentions:
            lines.append(self._mentions())
        # A suggestion that would move a candidate's count by under a percent can wait for the long form.
        worthwhile = {
            name: {alias: n for alias, n in gains.items() if 100 * n > self.mentions[name]}
            for name, gains in self.suggested_posts.items()
        }
        if best := [f"{name}: {_gains(gains, _SHORT_LIST)}" for name, gains in worthwhile.items() if gains]:
            lines.append(f"Aliases to consider, with the posts they add: {'; '.join(best)}. See `inspect`.")
        return "\n".join(lines)

    def __str__(self) -> str:
        width = max(map(len, self.columns), default=0)
        columns = [
            f"  {role:{width}}  {column}" + (f" ({reason})" if (reason := self.column_reasons.get(role)) else "")
            for role, column in self.columns.items()
        ]
        overview = [self._dates(), self._languages(), self._repeats(), self._authors()]
        blocks = [[f"{self._size()}. Columns:", *columns, *RowCounts.lines(self)], overview]
        if self.mentions:
            blocks += [[self._mentions(), *self._alias_lines()], self._suggestion_lines()]
        if self.suggested_topics:
            blocks.insert(2, self._topic_lines())
        return "\n\n".join("\n".join(block) for block in blocks)

    def _size(self) -> str:
        return f"{self.rows:,} rows" + (f" of {self.posts:,} posts" if self.posts != self.rows else "")

    def _share(self, count: int) -> str:
        return f"{count:,} ({100 * count / max(self.posts, 1):.1f} %)"

    def _dates(self) -> str:
        if not self.first_day:
            return "Dates: none, so no post can be left out as after election day."
        counts = {"after election day": self.after_election_day, "with no date": self.undated}
        notes = "".join(f"; {self._share(count)} {what}" for what, count in counts.items() if count)
        return f"Dates: {self.first_day} to {self.last_day}{notes}."

    def _languages(self) -> str:
        shares = [f"{code} {share:.0f} %" for code, share in self.languages.items() if share >= _LEAST_LANGUAGE]
        source = "by the file's column" if self.languages_from == "column" else "identified in a sample"
        return f"Languages, {source}: {', '.join(shares[:6]) or 'none'}."

    def _repeats(self) -> str:
        empty = f" Empty: {self._share(self.empty)}." if self.empty else ""
        return f"Retweets: {self._share(self.retweets)}. Other copies: {self._share(self.copies)}.{empty}"

    def _authors(self) -> str:
        if not self.authors:
            return "Authors: none, so one author, one vote cannot apply."
        heaviest = ", ".join(f"{_one_line(name, 40)} {self._share(n)}" for name, n in self.top_authors.items())
        return f"Authors: {self.authors:,}. The heaviest: {heaviest}."

    def _mentions(self) -> str:
        named = ", ".join(f"{name} {count:,}" for name, count in self.mentions.items())
        several, nobody = self._share(self.naming_several), self._share(self.naming_nobody)
        return f"Mentions: {named}. Posts that name several: {several}; nobody: {nobody}."

    def _alias_lines(self) -> list[str]:
        width = max(len(alias) for uses in self.aliases.values() for alias in uses)
        lines = []
        for name, uses in self.aliases.items():
            lines.append(f"  {name}" if self.mentions[name] else f"  {name}: no post names this candidate")
            for alias, use in uses.items():
                example = _one_line(use.examples[0], max(_LINE - width - 16, 40)) if use.examples else ""
                lines.append(f"    {alias:{width}} {use.posts:9,}  {example}".rstrip())
        return lines

    def _topic_lines(self) -> list[str]:
        quoted = partial(json.dumps, ensure_ascii=False)
        return [
            "Suggested topics, from distinctive phrases and hashtags. Keep and merge those that are issues:",
            "topics:",
            *(f"  {quoted(name)}: {quoted(terms)}" for name, terms in self.suggested_topics.items()),
        ]

    def _suggestion_lines(self) -> list[str]:
        if not any(self.suggested_aliases.values()):
            return ["No aliases to suggest."]
        lines = ["Suggested aliases, with the posts each would add. Keep those that mean the candidate:", "candidates:"]
        for name, gains in self.suggested_posts.items():
            aliases = json.dumps(self.aliases_to_paste[name], ensure_ascii=False)
            comment = f"  # {_gains(gains, len(gains))}" if gains else ""
            lines += [f"  {json.dumps(name, ensure_ascii=False)}:{comment}", f"    aliases: {aliases}"]
        return lines


def _gains(gains: dict[str, int], limit: int) -> str:
    return ", ".join(f"{alias} +{count:,}" for alias, count in list(gains.items())[:limit])


def _one_line(text: str, width: int) -> str:
    """Posts may hold line breaks and terminal escapes."""
    line = " ".join("".join(one if one.isprintable() else " " for one in text).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"
