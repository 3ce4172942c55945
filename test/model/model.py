"""MultiLoad's rules, one record at a time, over plain lists. It shares nothing with the product."""

import datetime
import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_EVEN, Decimal


class BadValue(Exception):
    def __init__(self, code, column):
        self.code, self.column = code, column


@dataclass
class Column:
    name: str
    kind: str  # int, small, dec, char, varchar, exact (a CASESPECIFIC VARCHAR) or date
    not_null: bool = False

    def convert(self, text):
        if text is None:
            return None
        if self.kind in ("int", "small", "dec"):
            if not re.fullmatch(r" *-?\d+(\.\d+)? *", text):
                raise BadValue(2679, self.name)
            return self.fit(Decimal(text), 2683)
        if self.kind == "date":
            try:
                return datetime.date.fromisoformat(text)
            except ValueError:
                raise BadValue(2665, self.name) from None
        return text[:6].rstrip(" ") if self.kind == "char" else text[:6]

    def fit(self, number, code):
        value = number.quantize(Decimal("0.01"), ROUND_HALF_EVEN) + 0 if self.kind == "dec" else int(number)
        low, high = {"int": (-2**31, 2**31 - 1), "small": (-2**15, 2**15 - 1),
                     "dec": (Decimal("-99999.99"), Decimal("99999.99"))}[self.kind]
        if not low <= value <= high:
            raise BadValue(code, self.name)
        return value

    def stored(self, text):
        value = self.convert(text)
        if value is None and self.not_null:
            raise BadValue(2689, self.name)
        return value

    def comparable(self, value):
        if not isinstance(value, str):
            return value
        return value.rstrip(" ") if self.kind == "exact" else value.rstrip(" ").upper()


@dataclass
class Table:
    name: str
    columns: list  # the first `key_size` are the primary index; the last is `total`, a SMALLINT
    key_size: int
    unique: bool
    multiset: bool
    rows: dict = field(default_factory=dict)  # by key
    et: list = field(default_factory=list)
    uv: list = field(default_factory=list)
    counts: dict = field(default_factory=dict)

    def comparable(self, values):
        return tuple(column.comparable(value) for column, value in zip(self.columns, values))

    def rows_of(self, values):
        return self.rows.setdefault(self.comparable(values[:self.key_size]), [])

    def holds_equal(self, row, other_than=None):
        if self.multiset or self.unique:
            return False
        wanted = self.comparable(row)
        return any(other is not other_than and self.comparable(other) == wanted for other in self.rows_of(row))

    def count(self, what):
        self.counts[what] = self.counts.get(what, 0) + 1


@dataclass
class Statement:
    """Every column has a field of its own name."""
    kind: str  # insert, update, delete or upsert
    table: Table
    assigned: list = field(default_factory=list)  # column positions that an update sets from their fields
    adds: bool = False  # SET total = total + CAST(:step AS SMALLINT)
    at_least: int | None = None  # AND total >= at_least


@dataclass
class Label:
    name: str
    statements: list
    marks: dict  # duplicate insert, duplicate update, missing update, missing delete


def run_import(number, records, applies, labels):
    """RECORDS are (number, fields by name); APPLIES are (label, the actions that it applies to or None)."""
    for source, record in records:
        for clause, (label, actions) in enumerate(applies, 1):
            if actions is not None and (record["op"] or "").rstrip(" ").upper() not in actions:
                continue
            for position, statement in enumerate(label.statements, 1):
                tag = (number, labels.index(label) + 1, position, clause, source)
                run_statement(statement, label.marks, record, tag)


def run_statement(statement, marks, record, tag):
    table, inserts = statement.table, statement.kind in ("insert", "upsert")
    image = [None] * len(table.columns)
    try:
        for position, column in enumerate(table.columns):
            if inserts or position in statement.assigned:
                image[position] = column.stored(record[column.name])
            elif position < table.key_size:
                image[position] = column.convert(record[column.name])
    except BadValue as bad:
        table.et.append((*tag, bad.code, bad.column))
        return
    if statement.kind == "insert":
        insert(table, image, marks, tag)
        return

    candidates = [] if None in image[:table.key_size] else table.rows_of(image)
    found = [row for row in candidates
             if statement.at_least is None or (row[-1] is not None and row[-1] >= statement.at_least)]
    for row in found:
        if statement.kind == "delete":
            candidates[:] = [other for other in candidates if other is not row]
            table.count("Deletes")
        else:
            update(statement, row, image, record, marks, tag)
    if found:
        return
    if statement.kind == "upsert":
        if marks["missing update"]:
            table.uv.append((*tag, 2799, *[None] * len(image)))
        insert(table, image, marks, (*tag[:2], 2, *tag[3:]))
    elif marks[f"missing {statement.kind}"]:
        table.uv.append((*tag, 2797 if statement.kind == "update" else 2798, *image))


def insert(table, row, marks, tag):
    if table.unique and table.rows_of(row):
        table.uv.append((*tag, 2794, *row))
    elif table.holds_equal(row):
        if marks["duplicate insert"]:
            table.uv.append((*tag, 2793, *row))
    else:
        table.rows_of(row).append(row)
        table.count("Inserts")


def update(statement, row, image, record, marks, tag):
    table = statement.table
    changed = [image[position] if position in statement.assigned else value for position, value in enumerate(row)]
    if statement.adds and row[-1] is not None:
        try:
            changed[-1] = table.columns[-1].fit(Decimal(row[-1] + int(record["step"])), 2616)
        except BadValue as bad:
            table.uv.append((*tag, bad.code, *row))
            return
    if table.holds_equal(changed, row):
        if marks["duplicate update"]:
            table.uv.append((*tag, 2795, *changed))
        return
    row[:] = changed
    table.count("Updates")
