"""What `watch` yields, as plain data and as text."""

from dataclasses import dataclass, field

from elecbert.common.console import columns
from elecbert.estimation.estimators import get_estimator

_FULL_BAR = 30


@dataclass(kw_only=True)
class Support:
    """Within the window. Shares are percentages, and None until a post takes a side."""

    shares: dict[str, float] | None = None
    intervals: dict[str, list[float]] | None = None
    leader: str | None = None
    too_close_to_call: bool = True
    too_few: bool = True
    # The posts about each candidate that count, and those that do not, by reason.
    volume: dict[str, int]
    left_out: dict[str, int] = field(default_factory=dict)
    method: str


@dataclass(kw_only=True)
class Update(Support):
    time: str
    model: str
    window: int
    posts_read: int
    broken_lines: int
    first_broken: str | None

    def __str__(self) -> str:
        table = columns([["", "share", "95 % interval", "posts"], *map(self._row, self.volume)]).splitlines()
        bars = ["", *("█" * round((self.shares or {}).get(name, 0) / 100 * _FULL_BAR) for name in self.volume)]
        latest = f"in the last {self.window:,} of {self.posts_read:,} posts"
        uses_classes = get_estimator(self.method).uses_classes
        measure = f"Support among posters {latest}, by {self.model}" if uses_classes else f"Mentions {latest}"
        lines = [
            f"{self.time}  {measure}",
            *(f"{row}  {bar}".rstrip() for row, bar in zip(table, bars, strict=True)),
            self._verdict(),
            *(f"Left out, {reason}: {count:,}" for reason, count in self.left_out.items()),
        ]
        if self.broken_lines:
            lines.append(f"Broken lines: {self.broken_lines:,}. The first: {self.first_broken}.")
        return "\n".join(lines)

    def _row(self, name: str) -> list[str]:
        volume = f"{self.volume[name]:,}"
        if not (self.shares and self.intervals):
            return [name, "-", "-", volume]
        low, high = self.intervals[name]
        return [name, f"{self.shares[name]:.1f} %", f"{low:.1f} to {high:.1f}", volume]

    def _verdict(self) -> str:
        if not self.shares:
            return "No post has taken a side yet."
        if self.too_few:
            return "There is too little data to name a leader."
        return "Too close to call." if self.too_close_to_call else f"{self.leader} leads, by more than the interval."
