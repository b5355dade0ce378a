"""What `audit` found, as data and in words. The words name no account."""

from __future__ import annotations

from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

import pyarrow as pa

from elecbert.common.console import columns, worded
from elecbert.common.messages import Message, Option
from elecbert.data.row_counts import RowCounts

if TYPE_CHECKING:
    import pandas as pd

TOP = 10
_CLUSTERS_SHOWN = 5
_ACTS = {
    "text": ("posted", "text"),
    "campaign": ("copied or reworded", "text"),
    "retweet": ("retweeted", "post"),
    "link": ("posted", "link"),
    "slogan": ("posted", "short text"),
}
CAUTION = (
    "A flag describes how an account posts. It does not show that the account is automated, paid or insincere: "
    "volunteers and newsrooms also post together."
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def duration(seconds: float) -> str:
    size, unit = next((one for one in ((3600, "hour"), (60, "minute")) if seconds >= 2 * one[0]), (1, "second"))
    return counted(round(seconds / size), unit)


@dataclass
class Concentration:
    posts: int
    posts_without_author: int
    accounts: int
    # Of the posts that have an author, those by the TOP most active accounts; and how many accounts wrote half.
    top_accounts_percent: float | None
    accounts_for_half: int | None
    # A text counts once with its near-duplicates, and so does a retweeted post.
    texts: int
    top_texts_percent: float | None
    retweet_percent: float

    def __str__(self) -> str:
        sentences = ["The posts have no authors, so a few accounts may have written them all."]
        if self.accounts:
            which = "the posts that have an author" if self.posts_without_author else "the posts"
            top = f", and the {TOP} most active wrote {self.top_accounts_percent:.1f}%" * (self.accounts > TOP)
            sentences = [
                f"{self.accounts_for_half:,} of {counted(self.accounts, 'account')} wrote half of {which}{top}."
            ]
        if self.texts:
            top = f"; the {TOP} commonest are {self.top_texts_percent:.1f}% of them" * (self.texts > TOP)
            sentences.append(f"The {counted(self.posts, 'post')} hold {counted(self.texts, 'distinct text')}{top}.")
        if self.retweet_percent:
            sentences.append(f"Retweets are {self.retweet_percent:.1f}%.")
        return " ".join(sentences)


@dataclass
class Signal:
    """What the accounts that one rule joined did together."""

    kind: str
    accounts: int
    posts: int
    items: int
    window_seconds: float | None
    # From one member's post to the next member's post of the same item.
    median_gap_seconds: float | None
    example: str

    def action(self) -> str:
        verb, noun = _ACTS[self.kind]
        within = f" within {duration(self.window_seconds)} of each other" if self.window_seconds else ""
        return f"{verb} the same {counted(self.items, noun) if self.items > 1 else noun}{within}"

    def sentence(self) -> str:
        gap = "" if self.median_gap_seconds is None else f", median gap {duration(self.median_gap_seconds)}"
        return f"{self.accounts:,} accounts {self.action()} ({self.posts:,} posts{gap})."


@dataclass
class Cluster:
    accounts: list[str] = field(default_factory=list)
    posts: int = 0  # all of theirs
    evidence: str = ""
    signals: list[Signal] = field(default_factory=list)


@dataclass(kw_only=True)
class Audit(RowCounts):
    posts: int
    accounts: int
    # Those that are coordinated, high-volume or both.
    flagged_accounts: int
    flagged_posts: int
    coordinated_accounts: int
    clusters: list[Cluster]
    high_volume: list[str]
    concentration: Concentration
    notes: list[str]
    # In percent, with 95 % intervals, as `voteshare` gives them.
    shares: dict[str, float] | None = None
    intervals: dict[str, list[float]] | None = None
    shares_without_flagged: dict[str, float] | None = None
    intervals_without_flagged: dict[str, list[float]] | None = None
    interval_covers: str | None = None
    measure: str = field(default="", metadata={"is_summary": False})
    out: str | None = None
    edges: str | None = None
    table: pa.Table = field(repr=False, metadata={"is_summary": False})

    @property
    def flagged_authors(self) -> list[str]:
        return self.table["author"].filter(self.table["flagged"]).to_pylist()

    def to_frame(self) -> pd.DataFrame:
        """A row for each account, the flagged ones first."""
        return self.table.to_pandas()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"

    def finding(self) -> str:
        if not self.flagged_accounts:
            return f"Of {counted(self.accounts, 'account')}, none is flagged as coordinated or high-volume."
        clusters = f" in {counted(len(self.clusters), 'cluster')}" * bool(self.clusters)
        both = self.coordinated_accounts + len(self.high_volume) - self.flagged_accounts
        return (
            f"Flagged: {self.flagged_accounts:,} of {counted(self.accounts, 'account')}, with "
            f"{100 * self.flagged_posts / self.posts:.1f}% of the posts. Coordinated: "
            f"{self.coordinated_accounts:,}{clusters}. High-volume: {len(self.high_volume):,}."
        ) + f" Both: {both:,}." * bool(both)

    def share_rows(self) -> list[list[str]]:
        """With a header. Empty where there are no shares."""
        if not (self.shares and self.intervals):
            return []
        estimates = {"All accounts": (self.shares, self.intervals)}
        if self.flagged_accounts and self.shares_without_flagged and self.intervals_without_flagged:
            estimates["Without flagged"] = (self.shares_without_flagged, self.intervals_without_flagged)
        rows = [["Candidate", *(heading for title in estimates for heading in (title, "95% interval"))]]
        for name in self.shares:
            rows.append([name])
            for shares, intervals in estimates.values():
                rows[-1] += [f"{shares[name]:.1f}%", "{:.1f} to {:.1f}".format(*intervals[name])]
        return rows

    def __str__(self) -> str:
        blocks = [[str(self.concentration), *self.lines()], [self.finding(), *self.notes], self._cluster_lines()]
        if rows := self.share_rows():
            blocks.append([f"{self.measure}. The intervals cover {self.interval_covers}.", columns(rows)])
        ending = [CAUTION] * bool(self.flagged_accounts)
        if self.out:
            ending.append(f"The accounts are in {self.out}.")
        elif self.flagged_accounts:
            ending.append(worded(Message("For their names and measures, give {}.", Option("out"))))
        if self.edges:
            ending.append(f"The edges are in {self.edges}.")
        return "\n\n".join("\n".join(block) for block in [*blocks, ending] if block)

    def _cluster_lines(self) -> list[str]:
        lines = []
        for number, cluster in enumerate(self.clusters[:_CLUSTERS_SHOWN], 1):
            lines.append(f"Cluster {number}: {len(cluster.accounts):,} accounts, {cluster.posts:,} posts")
            lines += [f"  {signal.sentence()}" for signal in cluster.signals]
            example = max(cluster.signals, key=lambda signal: signal.posts).example
            lines.append(f"  For example: {''.join(filter(str.isprintable, example))}")
        if rest := self.clusters[_CLUSTERS_SHOWN:]:
            lines.append(f"And {counted(len(rest), 'more cluster')} of up to {len(rest[0].accounts):,} accounts.")
        return lines
