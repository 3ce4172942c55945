"""Runs seeded MultiLoad and TPump jobs whose statements pick rows by equalities other than a unique primary index, and
compares the table and the counts with what testing every row against every record gives.

Most rows have one value of the primary index. With little memory they go through a temporary database, and TPump
takes many batches. Where the order in which an UPDATE meets its rows shows, it must not depend on those batches.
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


def number(text):
    return text and int(text)


def odd(value):
    if value is not None and value % 2 == 0:
        raise ValueError("division by zero")
    return value


# A condition, and whether it holds for a row and a record. `price` is `a` as a DECIMAL. A ValueError is an error row.
TERMS = {
    "a = :a": lambda row, given: equal(row.a, given.a),
    "hits < 3 AND CAST(:a AS BIGINT) + 1 = a": lambda row, given: row.hits < 3 and equal(row.a and row.a - 1, given.a),
    "price = CAST(:a AS SMALLINT)": lambda row, given: equal(row.a, given.a),
    "code = :code": lambda row, given: equal(folded(row.code), folded(given.code)),
    "a = :a AND LOWER(code) = TRIM(:code)":
        lambda row, given: equal(row.a, given.a) and equal(folded(row.code), folded(given.code)),
    "CAST(tag AS INTEGER) = CAST(:a AS INTEGER)": lambda row, given: equal(number(row.tag), given.a),
    "a > CAST(:a AS INTEGER) * 40": lambda row, given: None not in (row.a, given.a) and row.a > given.a * 40,
    "(a = :a OR (a IS NULL AND :a IS NULL))": lambda row, given: row.a == given.a,
    # A guard protects an equality that can fail, on the row's side or the record's.
    "tag <> 'none' AND CAST(tag AS INTEGER) = :a":
        lambda row, given: row.tag != "none" and equal(number(row.tag), given.a),
    "hits <> 0 AND a / hits = :a": lambda row, given: row.hits != 0 and equal(row.a and row.a // row.hits, given.a),
    ":tag <> 'none' AND a = CAST(:tag AS INTEGER) + 0":
        lambda row, given: given.tag != "none" and equal(row.a, number(given.tag)),
    "a MOD 2 = 1 AND a / (a MOD 2) = :a": lambda row, given: equal(row.a, given.a) and row.a % 2 == 1,
    # An index on `a` changes neither which rows fail, nor which do not.
    "price = :a AND a = CAST(:a AS INTEGER) / (CAST(:a AS INTEGER) MOD 2)":
        lambda row, given: equal(row.a, given.a) and equal(row.a, odd(given.a)),
    "CAST(tag AS INTEGER) = :a AND a = CAST(:a AS INTEGER) + 0":
        lambda row, given: equal(number(row.tag), given.a) and equal(row.a, given.a),
    "CAST(tag AS INTEGER) > 3 AND a = CAST(:a AS INTEGER) + 0":
        lambda row, given: (number(row.tag) or 0) > 3 and equal(row.a, given.a),
    # An equality that cannot fail is tested first.
    "CAST(tag AS INTEGER) > 3 AND a = :a": lambda row, given: equal(row.a, given.a) and (number(row.tag) or 0) > 3,
}
FAILURES = ("2618", "2620", "2621")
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


def terms_for(pump):
    return [term for term in TERMS if pump or " OR " not in term]


def random_statement(chance, pump, model):
    kind = chance.choice(["insert", "count", "recode", "delete", "upsert"])
    terms = terms_for(pump)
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
    for label, statement in enumerate(statements):
        options = " DO INSERT FOR MISSING UPDATE ROWS" if statement.kind == "upsert" else " IGNORE MISSING ROWS"
        text += f".DML LABEL s{label}{options};\n{statement.sql()}"
    text += ".IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT rec"
    text += "".join(f" APPLY s{label} WHERE op = '{label}'" for label in range(len(statements)))
    site.job(f"{text};\n.END {'LOAD' if pump else 'MLOAD'};\n", "--memory", chance.choice(["1M", "1M", "64M"]),
             "--report", "report.json", allowed=(0, 4))

    counts = json.loads((site.folder / "report.json").read_text())["tasks"][0]["tables"][0]
    for name in ("inserts", "updates", "deletes"):
        assert counts[name] == model.counts[name], f"{name}: {counts[name]}, not {model.counts[name]}, in\n{text}"
    failed = sum(rows for code, rows in counts["application_errors"]["by_code"].items() if code in FAILURES)
    assert failed == model.counts["failed"], f"{counts}: not {model.counts['failed']} failures, in\n{text}"
    site.expect("t", ["k", "a", "code", "tag", "hits"],
                [(row.k, row.a, row.code, row.tag, row.hits) for row in model.rows if row], False)


def create_table(site, model, indexes):
    site.job(f"DROP TABLE t;\nCREATE {'MULTI' * model.multiset}SET TABLE t (k INTEGER, a INTEGER, code VARCHAR(9), "
             f"tag VARCHAR(9), hits INTEGER, price DECIMAL(9,2), filler VARCHAR(250)) "
             f"PRIMARY INDEX (k){indexes};\n")


def check_every_term(site, pump, indexes):
    chance, model = random.Random(0), Model(True, False)
    create_table(site, model, indexes)
    run_task(site, chance, model, pump, [Statement("insert", True, "")], 300)
    statements = [Statement("count" if pump else "upsert", not pump, term) for term in terms_for(pump)]
    run_task(site, chance, model, pump, statements, 300)


def table_after(site, batches, indexes, memory):
    """Each batch of records is a TPump job. Under the unique index, a row's change may wait on its neighbour's."""
    site.job("DROP TABLE t;\nCREATE MULTISET TABLE t (k INTEGER, a INTEGER, u INTEGER, filler CHAR(400)) "
             f"PRIMARY INDEX (k) UNIQUE INDEX (u){indexes};\n")
    for batch in batches:
        (site.folder / "in.txt").write_text("".join(batch))
        site.job(f"""DROP TABLE UV_t;
.BEGIN LOAD SESSIONS 1 ERRORTABLE UV_t;
.LAYOUT rec;
.FIELD op * VARCHAR(9); .FIELD k * VARCHAR(9); .FIELD a * VARCHAR(9); .FIELD u * VARCHAR(9);
.DML LABEL put; INSERT INTO t VALUES (:k, :a, :u, '{'wide ' * 80}');
.DML LABEL move; UPDATE t SET a = :a WHERE u = :u;
.DML LABEL step; UPDATE t SET u = u + 1 WHERE a = :a;
.IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT rec
  APPLY put WHERE op = 'put' APPLY move WHERE op = 'move' APPLY step WHERE op = 'step';
.END LOAD;
""", "--memory", memory, allowed=(0, 4))
    return sorted(site.call("export", "SELECT k, a, u FROM model.t").stdout.splitlines())


def check_batch_ends(site):
    chance, size = random.Random(0), 1200
    records = [f"put|{u // 4}|{chance.randrange(2)}|{u}\n" for u in chance.sample(range(size * 4 // 3), size)]
    records += [f"{'move' if place % 30 else 'step'}||{chance.randrange(2)}|{chance.randrange(size)}\n"
                for place in range(200)]
    whole = table_after(site, [records], "", "64M")
    assert len(whole) > size and whole != table_after(site, [records[:size]], "", "64M")
    for indexes, memory in (("", "1M"), (" INDEX (a)", "64M")):
        ends = [0, size // 2, size, *sorted(chance.sample(range(size + 1, len(records)), 2)), len(records)]
        batches = [records[first:last] for first, last in zip(ends, ends[1:])]
        assert table_after(site, batches, indexes, memory) == whole, f"batches that end at {ends} give another table"


def check_seed(site, seed):
    chance = random.Random(seed)
    pump = seed % 3 != 0
    model = Model(chance.random() < 0.6, pump and chance.random() < 0.6)
    indexes = " UNIQUE INDEX (code)" * model.unique_code + chance.choice(["", " INDEX (a)", " INDEX (price)"])
    create_table(site, model, indexes)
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
    with tempfile.TemporaryDirectory() as folder:
        site = Site(options.mloadc, Path(folder), options.store_url)
        for pump, indexes in ((False, ""), (True, ""), (True, " INDEX (a)"), (True, " INDEX (price, a)")):
            check_every_term(site, pump, indexes)
        if not options.store_url:  # a server gives the rows of one key in an order of its own
            check_batch_ends(site)
    for seed in range(options.first, options.first + options.seeds):
        with tempfile.TemporaryDirectory() as folder:
            try:
                check_seed(Site(options.mloadc, Path(folder), options.store_url), seed)
            except AssertionError as failure:
                raise SystemExit(f"seed {seed}: {failure}")


if __name__ == "__main__":
    main()
