"""Runs seeded MultiLoad and TPump jobs whose statements pick rows by equalities other than a unique primary index, and
compares the table and the counts with what testing every row against every record gives.

Most rows have one value of the primary index. With little memory they go through a temporary database, and TPump
takes many batches.
"""

import argparse
import json
import os
import random
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from check_model import Site


@dataclass(frozen=True)
class Row:
    k: int | None
    a: int | None
    code: str | None
    tag: str | None
    hits: int = 0

    def likeness(self):
        return self.k, self.a, folded(self.code), self.tag, self.hits


def folded(text):
    return text and text.rstrip().upper()


def equal(left, right):
    return left is not None and left == right


# A condition, and whether it holds for a row and a record. `price` is `a` as a DECIMAL. A ValueError is an error row.
TERMS = {
    "a = :a": lambda row, given: equal(row.a, given.a),
    "hits < 3 AND CAST(:a AS BIGINT) + 1 = a": lambda row, given: row.hits < 3 and equal(row.a and row.a - 1, given.a),
    "price = CAST(:a AS SMALLINT)": lambda row, given: equal(row.a, given.a),
    "code = :code": lambda row, given: equal(folded(row.code), folded(given.code)),
    "a = :a AND LOWER(code) = TRIM(:code)":
        lambda row, given: equal(row.a, given.a) and equal(folded(row.code), folded(given.code)),
    "CAST(tag AS INTEGER) = CAST(:a AS INTEGER)": lambda row, given: equal(row.tag and int(row.tag), given.a),
    "a > CAST(:a AS INTEGER) * 40": lambda row, given: None not in (row.a, given.a) and row.a > given.a * 40,
    "(a = :a OR (a IS NULL AND :a IS NULL))": lambda row, given: row.a == given.a,
}
INSERT = f"INSERT INTO t VALUES (:k, :a, :code, :tag, 0, :a, '{'wide ' * 50}');\n"


@dataclass
class Statement:
    kind: str  # insert, count, recode, delete or upsert
    keyed: bool
    term: str

    def sql(self):
        where = f" WHERE {'k = :k AND ' * self.keyed}{self.term};\n"
        count = "UPDATE t SET hits = hits + 1" + where
        return {"insert": INSERT, "count": count, "recode": "UPDATE t SET code = :other" + where,
                "delete": "DELETE FROM t" + where, "upsert": count + INSERT}[self.kind]


class Model:
    def __init__(self, multiset, unique_code):
        self.multiset, self.unique_code = multiset, unique_code
        self.rows, self.counts, self.held = [], Counter(), Counter()

    def store(self, place, row, counted):
        """Puts ROW, or nothing, in a place of the table, unless it is a duplicate."""
        def marks(one):
            return [] if one is None else [one.likeness()] * (not self.multiset) + [folded(one.code)] * self.unique_code
        before = self.rows[place]
        if any(self.held[mark] > marks(before).count(mark) for mark in marks(row)):
            return
        self.held.subtract(marks(before))
        self.held.update(marks(row))
        self.rows[place] = row
        self.counts[counted] += 1

    def apply(self, statement, given, other):
        found = False
        for place, row in enumerate([] if statement.kind == "insert" else self.rows):
            try:
                if not row or (statement.keyed and not equal(row.k, given.k)) or not TERMS[statement.term](row, given):
                    continue
            except ValueError:
                self.counts["failed"] += 1
            else:
                after = replace(row, code=other) if statement.kind == "recode" else replace(row, hits=row.hits + 1)
                self.store(place, *((None, "deletes") if statement.kind == "delete" else (after, "updates")))
            found = True
        if statement.kind == "insert" or (statement.kind == "upsert" and not found):
            self.rows.append(None)
            self.store(-1, given, "inserts")


def random_statement(chance, pump, model):
    kind = chance.choice(["insert", "count", "recode", "delete", "upsert"])
    terms = [term for term in TERMS if pump or " OR " not in term]
    # Where an update can make two rows collide, the order in which it meets them would show.
    if not model.multiset and not model.unique_code and kind in ("count", "upsert", "recode"):
        kind = "insert"
    if kind == "recode" and model.unique_code:
        terms = ["code = :code"]
    return Statement(kind, kind == "upsert" or not pump or chance.random() < 0.4, chance.choice(terms))


def random_record(chance, size):
    def sometimes(value):
        return None if chance.random() < 0.03 else value

    def code():
        return sometimes(chance.choice(["c{}", "C{}", "c{} "]).format(chance.randrange(size * 2)))
    key = sometimes(7 if chance.random() < 0.8 else chance.randrange(20))
    tag = "none" if chance.random() < 2 / size else str(chance.randrange(size))
    return Row(key, sometimes(chance.randrange(1, size)), code(), sometimes(tag)), code()


def run_task(site, chance, model, pump, statements, size):
    lines, model.counts = [], Counter()
    for _ in range(size):
        label, (given, other) = chance.randrange(len(statements)), random_record(chance, size)
        model.apply(statements[label], given, other)
        items = label, given.k, given.a, given.code, given.tag, other
        lines.append("|".join("" if item is None else str(item) for item in items) + "\n")
    (site.folder / "in.txt").write_text("".join(lines))
    text = "DROP TABLE UV_t;\n" + (".BEGIN LOAD SESSIONS 1 ERRORTABLE UV_t;\n" if pump else ".BEGIN MLOAD TABLES t;\n")
    text += ".LAYOUT rec;\n" + "".join(f".FIELD {name} * VARCHAR(9);\n" for name in "op k a code tag other".split())
    for number, statement in enumerate(statements):
        options = " DO INSERT FOR MISSING UPDATE ROWS" if statement.kind == "upsert" else " IGNORE MISSING ROWS"
        text += f".DML LABEL s{number}{options};\n{statement.sql()}"
    text += ".IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT rec"
    text += "".join(f" APPLY s{number} WHERE op = '{number}'" for number in range(len(statements)))
    site.job(f"{text};\n.END {'LOAD' if pump else 'MLOAD'};\n", "--memory", chance.choice(["1M", "1M", "64M"]),
             "--report", "report.json", allowed=(0, 4))

    counts = json.loads((site.folder / "report.json").read_text())["tasks"][0]["tables"][0]
    for name in ("inserts", "updates", "deletes"):
        assert counts[name] == model.counts[name], f"{name}: {counts[name]}, not {model.counts[name]}, in\n{text}"
    failed = sum(rows for code, rows in counts["application_errors"]["by_code"].items() if code in ("2620", "2621"))
    assert failed == model.counts["failed"], f"{counts}: not {model.counts['failed']} failures, in\n{text}"
    site.expect("t", ["k", "a", "code", "tag", "hits"],
                [(row.k, row.a, row.code, row.tag, row.hits) for row in model.rows if row], False)


def check_seed(site, seed):
    chance = random.Random(seed)
    pump = seed % 3 != 0
    model = Model(chance.random() < 0.6, pump and chance.random() < 0.6)
    indexes = " UNIQUE INDEX (code)" * model.unique_code + chance.choice(["", " INDEX (a)", " INDEX (price)"])
    site.job(f"DROP TABLE t;\nCREATE {'MULTI' * model.multiset}SET TABLE t (k INTEGER, a INTEGER, code VARCHAR(9), "
             f"tag VARCHAR(9), hits INTEGER, price DECIMAL(9,2), filler VARCHAR(250)) "
             f"PRIMARY INDEX (k){indexes};\n")
    size = chance.choice([40, 400, 1800])
    run_task(site, chance, model, pump, [Statement("insert", True, "")], size)
    for _ in range(2):
        run_task(site, chance, model, pump, [random_statement(chance, pump, model) for _ in range(3)], size)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mloadc", type=os.path.abspath)
    parser.add_argument("--seeds", type=int, default=18)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--store-url", help="a PostgreSQL server, in place of a folder")
    options = parser.parse_args()
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check_seed(Site(options.mloadc, Path(folder), options.store_url), seed)
            except AssertionError as failure:
                raise SystemExit(f"seed {seed}: {failure}")


if __name__ == "__main__":
    main()
