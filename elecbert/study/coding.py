"""Several coders working through one random sample: who is given which post, what they answered, and adjudication.

Posts are handed out in the sample's own order, so those that have been reached are a random sample at any moment.
"""

import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import pyarrow as pa

from elecbert.common.errors import ElecbertError, listing
from elecbert.data.classes import SENTIMENT
from elecbert.study.coded_items import CodedItem, Item, coded_items, gold_rows
from elecbert.study.labels import Label, LabelStore, batch_of, now

# A post that its coder has left open for this long goes to the next who asks.
HOLD_SECONDS = 600.0

_OWN_COLUMNS = ("id", "target", "text", "label")
# The heaviest texts come first, and no share is right without them. So this many are held only briefly, and not
# at all for a workbook.
_HEAD, _HEAD_HOLD_SECONDS = 30, 60.0
_SKIPS_TO_DROP = 2
# The k-th post goes to two coders if k * overlap passes a whole number, which spreads those posts evenly.
_UNASSIGNED = f"""
select item from draws where sample = :sample and (
    select total(coder = :coder) = 0 and total(state = 'skipped') < {_SKIPS_TO_DROP}
        and total(state = 'labelled' or (state = 'open' and held_until > :now))
            < 1 + cast((position + 1) * :overlap as integer) - cast(position * :overlap as integer)
    from assignments where assignments.item = draws.item
) order by position limit :count
"""
_OF_CODER = """
select id, post_id, target, text, label from assignments join items on item = id
where coder = ? and (state = 'open') = ? and exists (select 1 from draws where sample = ? and draws.item = id)
order by changed desc, assignments.rowid limit ?
"""
# Each sample draws a much-copied text as any one of its copies. What was said of another copy is said of this one.
_COPIES = """
with copies as (
    select drawn.id as drawn, earlier.id as earlier from draws join items drawn on drawn.id = item
    join items earlier on (earlier.target, earlier.text) = (drawn.target, drawn.text)
    where sample = :sample and earlier.id not in (select item from draws where sample = :sample)
)
"""
_CARRY_OVER = (
    f"""{_COPIES} insert or ignore into assignments select drawn, coder, sample, state, label, changed, held_until
    from copies join assignments on item = earlier where state = 'labelled' order by changed desc""",
    f"""{_COPIES} insert into answers select null, null, sample, drawn, coder, 'settle', label, at
    from copies join settlements on item = earlier where drawn not in (select item from settlements) order by at""",
)

Action = Literal["label", "skip", "undo", "settle"]


@dataclass(frozen=True)
class CodingSettings:
    overlap: float = 0.2  # the part of the posts that go to two coders
    wanted_width: float = 10  # of the widest interval, in points

    def __post_init__(self) -> None:
        if not (0 <= self.overlap <= 1 and 0 < self.wanted_width <= 100):
            raise ElecbertError("The overlap is from 0 to 1, and the wanted width is above 0 and up to 100 points.")


@dataclass(frozen=True)
class Coding:
    """An answer is on disk when its method returns. A second with the same `request`, as from a retry, is ignored."""

    store: LabelStore
    sample: int
    inputs: str

    @classmethod
    def start(cls, store: LabelStore, sample: pa.Table, inputs: Sequence[str | None]) -> Self:
        """Take up rows that `sample` drew from files with the hashes `inputs`. Earlier labels stay with their posts."""
        rows = sample.to_pylist()
        with store.transaction() as database:
            batch, is_new = batch_of(database, "sample", "coding", rows)
            for position, row in enumerate(rows if is_new else []):
                key = row["id"], row["target"] or "", row["text"]
                design = json.dumps({name: value for name, value in row.items() if name not in _OWN_COLUMNS})
                database.execute("insert or ignore into items values (null, ?, ?, ?)", key)
                database.execute(
                    "insert into draws select ?, ?, id, ? from items where (post_id, target, text) = (?, ?, ?)",
                    [batch, position, design, *key],
                )
            for statement in _CARRY_OVER:
                database.execute(statement, {"sample": batch})
            database.execute("insert into uses values (null, ?, ?)", [batch, json.dumps(inputs)])
        return cls(store, batch, json.dumps(inputs))

    @classmethod
    def latest(cls, store: LabelStore, inputs: Sequence[str | None] | None = None) -> Self | None:
        """The last that was started, or the last for these `inputs`. A run folder from 0.3.0 has no hashes."""
        found = store.rows(
            "select batch, inputs from uses join batches on batch = batches.id "
            "where kind = 'sample' and (?1 = 'null' or inputs in (?1, '[]')) order by uses.id desc limit 1",
            json.dumps(inputs),
        )
        return cls(store, *found[0]) if found else None

    @property
    def settings(self) -> CodingSettings:
        return CodingSettings(**dict(map(tuple, self.store.rows("select name, value from settings"))))

    def configure(self, **changes: float) -> None:
        """Change some of the `settings`, for all coders."""
        replace(self.settings, **changes)
        with self.store.transaction() as database:
            database.executemany("replace into settings values (?, ?)", changes.items())

    @property
    def revision(self) -> tuple[int, ...]:
        """It changes whenever the labels may have."""
        return tuple(self.store.rows("select (select max(id) from answers), (select max(id) from uses)")[0])

    def assign(self, coder: str, count: int = 1, hold_seconds: float = HOLD_SECONDS) -> list[Item]:
        """The posts that `coder` has open, and then new ones, up to `count`. None once the sample is finished."""
        overlap = self.settings.overlap
        with self.store.transaction() as database:
            return self._assign(database, _named(coder), count, overlap, hold_seconds)

    def answer(
        self, coder: str, item: int, action: Action, label: str | None = None, *, request: str | None = None
    ) -> None:
        """`undo` withdraws a label or a skip, and opens the post again. `settle` gives a post its final label."""
        with self.store.transaction() as database:
            self._answer(database, _named(coder), item, action, label, request)

    def answer_and_assign(
        self, coder: str, item: int, action: Action, label: str | None = None, *, request: str | None = None
    ) -> list[Item]:
        """`answer` and then `assign`, for the price of one write to the disk."""
        overlap = self.settings.overlap
        with self.store.transaction() as database:
            self._answer(database, _named(coder), item, action, label, request)
            return self._assign(database, _named(coder), 1, overlap, HOLD_SECONDS)

    def add_labels(self, labels: Sequence[tuple[str, int, str]]) -> None:
        """Many of (coder, item, label), all or none."""
        with self.store.transaction() as database:
            for coder, item, label in labels:
                self._answer(database, _named(coder), item, "label", label, None)

    def add_workbook(self, name: str, labels: Sequence[Label]) -> None:
        """Labels for another sample of the same posts. They take the place of an earlier file of that name."""
        batch = self.store.add("workbook", name, labels)
        with self.store.transaction() as database:
            database.execute("insert into uses values (null, ?, ?)", [batch, self.inputs])

    def workbooks(self) -> list[int]:
        query = (
            "select batch, max(uses.id) from uses join batches on batch = batches.id "
            "where kind = 'workbook' and inputs = ? group by origin"
        )
        return [row["batch"] for row in self.store.rows(query, self.inputs)]

    def last_answered(self, coder: str) -> tuple[Item, str | None] | None:
        """What `undo` would withdraw: a post and its label, which is None if it was skipped."""
        found = self.store.rows(_OF_CODER, _named(coder), False, self.sample, 1)
        return (Item(*found[0][:4]), found[0]["label"]) if found else None

    def holder_of(self, items: Sequence[int]) -> str | None:
        """The coder who was given every one of these posts, if just one was."""
        query = (
            "select coder from assignments where item in (select value from json_each(?)) "
            "group by coder having count(*) = ?"
        )
        found = self.store.rows(query, json.dumps(items), len(set(items)))
        return found[0]["coder"] if len(found) == 1 else None

    def count_labelled(self, coder: str | None = None) -> int:
        """The posts of this sample that anybody has labelled, or that `coder` has."""
        query = (
            "select count(distinct item) from assignments join draws using (item) "
            "where draws.sample = ?1 and state = 'labelled' and (?2 is null or coder = ?2)"
        )
        return self.store.rows(query, self.sample, coder and _named(coder))[0][0]

    def items(self) -> list[CodedItem]:
        """The whole sample in its order, with what has been said of each post."""
        return coded_items(self.store, self.sample)

    def gold_rows(self) -> list[dict[str, Any]]:
        return gold_rows(self.items())

    def _assign(
        self, database: sqlite3.Connection, coder: str, count: int, overlap: float, hold_seconds: float
    ) -> list[Item]:
        def held() -> list[Item]:
            return [Item(*row[:4]) for row in database.execute(_OF_CODER, [coder, True, self.sample, count])]

        moment, coder = time.time(), _as_first_spelled(database, coder)
        values = {"sample": self.sample, "coder": coder, "now": moment, "overlap": overlap}
        for (item,) in database.execute(_UNASSIGNED, values | {"count": count - len(held())}).fetchall():
            database.execute(
                "insert into assignments values (?, ?, ?, 'open', null, ?, 0)", [item, coder, self.sample, moment]
            )
        items = held()
        head = database.execute("select item from draws where sample = ? and position < ?", [self.sample, _HEAD])
        brief = 0 if hold_seconds > HOLD_SECONDS else min(hold_seconds, _HEAD_HOLD_SECONDS)
        holds = {row["item"]: brief for row in head}
        database.executemany(
            "update assignments set held_until = max(held_until, ?) where item = ? and coder = ?",
            [(moment + holds.get(item.id, hold_seconds), item.id, coder) for item in items],
        )
        return items

    def _answer(
        self,
        database: sqlite3.Connection,
        coder: str,
        item: int,
        action: Action,
        label: str | None,
        request: str | None,
    ) -> None:
        if action in ("label", "settle") and label not in SENTIMENT:
            raise ElecbertError(f"A label is one of {listing(SENTIMENT)}.")
        if not database.execute("select 1 from items where id = ?", [item]).fetchone():
            raise ElecbertError("That post is in no sample of this study.")
        coder, label = _as_first_spelled(database, coder), label if action in ("label", "settle") else None
        logged = database.execute(
            "insert or ignore into answers values (null, ?, ?, ?, ?, ?, ?, ?)",
            [request, self.sample, item, coder, action, label, now()],
        )
        if logged.rowcount and action != "settle":
            state = {"label": "labelled", "skip": "skipped", "undo": "open"}[action]
            # A skip from a tab that has fallen behind must not take away a label.
            database.execute(
                "insert into assignments values (?1, ?2, ?3, ?4, ?5, ?6, ?7) on conflict (item, coder) do update "
                "set sample = ?3, state = ?4, label = ?5, changed = ?6, held_until = ?7 "
                "where not (state = 'labelled' and ?4 = 'skipped')",
                [item, coder, self.sample, state, label, time.time(), time.time() + _HEAD_HOLD_SECONDS],
            )


def _as_first_spelled(database: sqlite3.Connection, coder: str) -> str:
    """Ann is one coder, though she types ann on her phone."""
    known = database.execute("select coder from assignments where coder = ? limit 1", [coder]).fetchone()
    return known["coder"] if known else coder


def _named(coder: str) -> str:
    if not (name := " ".join(coder.split())):
        raise ElecbertError("A coder needs a name.")
    return name
