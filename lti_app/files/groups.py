"""A table of who is in which group."""

from collections.abc import Sequence
from dataclasses import dataclass

from lti_app.files.errors import FileError
from lti_app.files.table import column_name, find_table

# With the headings of Canvas's file of groups and Moodle's list of participants.
_GROUP = ("group", "group_name", "groups", "section")
_EMAIL = ("email", "email_address", "e_mail")
_SIS_ID = ("sis_id", "sis_user_id", "id_number", "user_id")
_NAME = ("name", "student", "full_name")


@dataclass(frozen=True)
class GroupRow:
    number: int
    groups: tuple[str, ...]
    email: str
    sis_id: str
    name: str


def read_groups(data: bytes, name: str) -> list[GroupRow]:
    """The rows that name a group."""

    def is_header(cells: Sequence[str]) -> bool:
        columns = set(map(column_name, cells))
        return bool(columns & {*_GROUP} and columns & {*_EMAIL, *_SIS_ID, *_NAME})

    if (table := find_table(data, name, is_header)) is None:
        raise FileError(name, "the header row needs the column group, and email, sis_id or name")
    columns = [
        next((each for each in choices if each in table.columns), choices[0])
        for choices in (_GROUP, _EMAIL, _SIS_ID, _NAME)
    ]
    rows = []
    for row in table.rows:
        group, *person = (" ".join(table.cell(row, column).split()) for column in columns)
        parts = group.split(",") if columns[0] == "groups" else [group]
        if groups := tuple(filter(None, map(str.strip, parts))):
            rows.append(GroupRow(row.number, groups, *person))
    if not rows:
        raise FileError(name, "no row names a group")
    return rows
