"""Giving each role's column its standard name, and losing none of the file's own."""

import pyarrow as pa

from elecbert.data.columns.choice import Choice
from elecbert.data.columns.inference import Roles
from elecbert.data.parsing.strings import name_key
from elecbert.data.tables import unused_name, with_column


def with_standard_names(table: pa.Table, roles: Roles) -> pa.Table:
    """The file's own column stays beside the standard one, unless their names differ only in case or punctuation."""
    values = {role: _read(table, role, choice) for role, choice in roles.choices.items()}
    names = table.column_names
    taken, renamed = set(names), {}
    for role in (*roles.choices, *roles.unfilled):
        own = _own_name(roles.choices.get(role), role)
        if role in taken and own != role:
            renamed[role] = unused_name(f"original_{role}", taken)
        elif own and role not in taken:
            renamed[own] = role
    table = table.rename_columns([renamed.get(name, name) for name in names]) if renamed else table
    for role, column in values.items():
        table = with_column(table, role, column)
    return table.replace_schema_metadata(None)


def _own_name(choice: Choice | None, role: str) -> str | None:
    """The file's column, if the standard one is that and nothing more, under much the same name."""
    if choice and len(choice.columns) == 1 and len(choice.columns[0].path) == 1 and not choice.is_html:
        return choice.name if name_key(choice.name) == name_key(role) else None
    return None


def _read(table: pa.Table, role: str, choice: Choice) -> pa.ChunkedArray:
    if role == "created_at" and choice.name in table.schema.names and pa.types.is_temporal(table[choice.name].type):
        return table[choice.name]
    return choice.read(table, "\n\n" if role == "text" else " ")
