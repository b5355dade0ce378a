"""What became of the rows that were read. Leaving posts out is not neutral, so it is counted per candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass
class RowCounts:
    rows_read: int = 0
    # For each role, such as `author`, the column or path that was used.
    columns: dict[str, str] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=dict)
    left_out_by_candidate: dict[str, dict[str, int]] = field(default_factory=dict)
    # Rows that were kept, though something in them could not be used.
    flawed: dict[str, int] = field(default_factory=dict)
    rejects: str | None = None

    def leave_out(self, reason: str, rows: int, named: Mapping[str, int] | None = None) -> None:
        """`named` says how many of the rows are about each candidate."""
        if rows:
            _add(self.left_out, reason, rows)
            self._name(reason, named or {})

    def add_left_out(self, reason: str, names: Sequence[str], counts: Sequence[int]) -> None:
        """For rows that are already counted by candidate."""
        if any(counts):
            _add(self.left_out, reason, sum(counts))
            self._name(reason, dict(zip(names, counts, strict=True)))

    def _name(self, reason: str, named: Mapping[str, int]) -> None:
        for name, count in named.items():
            if name:
                _add(self.left_out_by_candidate.setdefault(reason, {}), name, count)

    def include(self, earlier: RowCounts) -> None:
        """Counts from the stage that read the input, whose copy this one read."""
        self.rows_read, self.rejects = earlier.rows_read, earlier.rejects
        self.left_out, self.flawed = earlier.left_out | self.left_out, self.flawed | earlier.flawed
        self.left_out_by_candidate = earlier.left_out_by_candidate | self.left_out_by_candidate

    def flag(self, flaw: str, count: int) -> None:
        if count:
            _add(self.flawed, flaw, count)

    def lines(self) -> list[str]:
        lines = []
        for reason, count in self.left_out.items():
            named = [f"{name} {n:,}" for name, n in self.left_out_by_candidate.get(reason, {}).items() if n]
            lines.append(f"Left out, {reason}: {count:,}" + (f" ({', '.join(named[:10])})" if named else ""))
        lines += [f"Kept, {flaw}: {count:,}" for flaw, count in self.flawed.items()]
        return lines + ([f"The broken rows are in {self.rejects}"] if self.rejects else [])


def columns_line(columns: Mapping[str, str]) -> str:
    """Such as "Columns: text, author = Account; no date"."""
    used = ", ".join(role if name == role else f"{role} = {name}" for role, name in columns.items())
    lacking = [word for role, word in (("author", "author"), ("created_at", "date")) if role not in columns]
    return f"Columns: {used}" + f"; no {' or '.join(lacking)}" * bool(lacking)


def _add(counts: dict[str, int], key: str, count: int) -> None:
    counts[key] = counts.get(key, 0) + count
