"""What `voteshare` returns."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from elecbert.common.errors import ElecbertError
from elecbert.common.messages import Message, Option
from elecbert.estimation.results.blocks import as_html, as_text
from elecbert.estimation.results.printing import sections
from elecbert.estimation.results.records import change_rows, difference_rows, stance_rows
from elecbert.estimation.results.summary import ShareSummary

if TYPE_CHECKING:
    import pandas as pd


@dataclass(kw_only=True)
class VoteShare(ShareSummary):
    """Its own shares are support among the people who posted. The vote is forecast only in `forecast`."""

    def to_frame(
        self, *, groups: bool = False, differences: bool = False, change: bool = False, topics: bool = False
    ) -> pd.DataFrame:
        """A row for each candidate, in percent. The forecast has a `to_frame` of its own.

        With `groups`, each group's rows follow those of the whole, whose `by` and `group` are "all". `posts` and
        `thin` are then those of the group, over all its candidates. `differences`, `change` and `topics` each give
        their own table instead.
        """
        import pandas as pd

        if groups + differences + change + topics > 1:
            raise ElecbertError("Ask for one table at a time.")
        if differences or change or topics:
            option, rows = (
                ("by", difference_rows(self))
                if differences
                else ("compare", change_rows(self))
                if change
                else ("topics", stance_rows(self))
            )
            if not rows:
                raise ElecbertError("This share has no such rows.", Message("They need {}.", Option(option)))
            return pd.DataFrame(rows)
        if not groups:
            return pd.DataFrame(self.records())
        if not self.groups:
            raise ElecbertError("This share has no groups.", Message("Estimate it again with {}.", Option("by")))
        whole = {"posts": self.posts, "thin": self.too_few}
        rows = [{"by": "all", "group": "all"} | record | whole for record in self.records()]
        for name, group in self.groups.items():
            size = {"posts": group.posts, "thin": group.thin}
            rows += [{"by": group.by, "group": name} | record | size for record in group.records()]
        return pd.DataFrame(rows)

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [as_text(self.cautions), *map(as_text, sections(self))]))

    def _repr_html_(self) -> str:
        return as_html(chain(*sections(self)), self.cautions)
