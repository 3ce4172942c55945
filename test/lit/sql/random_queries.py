"""Seeded random queries, in what Teradata's dialect shares with SQLite's, checked against Python's sqlite3.

`write SEED COUNT` makes job.mload, which stores each query's rows in shop.answer; `check SEED COUNT` compares them,
and what `mloadc sql` says, with SQLite's.
"""

import csv
import random
import sqlite3
import subprocess
import sys

INDEXES = {"p": "PRIMARY INDEX (k)", "q": "PRIMARY INDEX (v) INDEX (k)", "r": "NO PRIMARY INDEX"}


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.aliases = 0

    def pick(self, *choices):
        return self.random.choice(choices)

    def rows(self):
        return [[self.pick("NULL", *"0112345") for _ in "kv"] for _ in range(self.random.randint(5, 8))]

    def column(self, names):
        return f"{self.pick(*names)}.{self.pick('k', 'v')}"

    def value(self, names):
        return self.pick("{}", "{}", "{}", "{} + 1", "COALESCE({}, 2)").format(self.column(names))

    def table(self, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        if depth > 0 and self.random.random() < 0.3:
            return f"({self.query(depth - 1)}) AS {alias}", alias
        return f"shop.{self.pick(*INDEXES)} AS {alias}", alias

    def subquery(self, outer, depth):
        source, alias = self.table(depth - 1)
        link = self.pick(f"{self.value([alias])} {self.pick('=', '=', '<')} {self.value(outer)}",
                         self.condition([alias], depth - 1))
        rest, negation = f"FROM {source} WHERE {link}", self.pick("", "NOT ")
        return self.pick(
            f"{negation}EXISTS (SELECT 1 {rest})",
            f"{self.value(outer)} {negation}IN (SELECT {self.value([alias])} {rest})",
            f"({self.column(outer)}, {self.column(outer)}) {negation}IN (SELECT {alias}.k, {alias}.v {rest})",
            f"{self.value(outer)} <= (SELECT {self.pick('MAX', 'COUNT', 'SUM')}({self.value([alias])}) {rest})")

    def condition(self, names, depth):
        if depth > 0 and self.random.random() < 0.5:
            return self.subquery(names, depth)
        tests = [f"{self.value(names)} {self.pick('=', '<>', '>=')} {self.pick(self.value(names), '1', '3')}",
                 f"{self.column(names)} IS {self.pick('', 'NOT ')}NULL"]
        return self.pick(tests[0], tests[0], tests[1], f"({' OR '.join(tests)})")

    def select(self, depth):
        source, alias = self.table(depth)
        names = [alias]
        for _ in range(self.pick(0, 1, 1, 2)):
            other, alias = self.table(depth)
            on = f"{self.value(names)} {self.pick('=', '=', '=', '<')} {self.value([alias])}"
            names.append(alias)
            on += self.pick("", "", f" AND {self.condition(names, 0)}")
            source += f" {self.pick('INNER', 'INNER', 'LEFT', 'RIGHT', 'FULL')} JOIN {other} ON {on}"
        rest = f"FROM {source}" + self.pick("", f" WHERE {self.condition(names, depth)}")
        key = f"{self.value(names)} + 0"
        total = self.pick("COUNT(*)", "COUNT({})", "SUM({})", "MIN({})", "COUNT(DISTINCT {})").format(self.value(names))
        return self.pick(f"SELECT {key} AS k, {self.value(names)} AS v {rest}",
                         f"SELECT {self.pick('', 'DISTINCT ')}{key} AS k, {self.value(names)} AS v {rest}",
                         f"SELECT {key} AS k, {total} AS v {rest} GROUP BY 1{self.pick('', ' HAVING COUNT(*) > 1')}")

    def query(self, depth):
        if self.random.random() < 0.25:
            return f"{self.select(depth)} {self.pick('UNION', 'UNION ALL', 'INTERSECT', 'EXCEPT')} {self.select(0)}"
        return self.select(depth)


def read(*command):
    output = subprocess.run(["mloadc", *command], check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.reader(output.splitlines()))[1:]


def main():
    generator = Generator(int(sys.argv[2]))
    inserts = [f"INSERT INTO shop.{name} VALUES ({', '.join(row)});" for name in INDEXES for row in generator.rows()]
    queries = [generator.query(2) for _ in range(int(sys.argv[3]))]
    if sys.argv[1] == "write":
        lines = [".LOGTABLE shop.log;", ".LOGON shop,secret;",
                 "CREATE MULTISET TABLE answer (n INTEGER, k INTEGER, v INTEGER);",
                 *(f"CREATE MULTISET TABLE {name} (k INTEGER, v INTEGER) {index};" for name, index in INDEXES.items()),
                 *inserts]
        for number, query in enumerate(queries):
            lines += [f"INSERT INTO answer SELECT {number}, k, v FROM ({query}) AS d;",
                      ".IF &SYSRC <> 0 THEN;", ".LOGOFF 8;", ".ENDIF;"]
        with open("job.mload", "w") as script:
            script.write("\n".join([*lines, ".LOGOFF;\n"]))
        return
    peer = sqlite3.connect(":memory:")
    peer.execute("ATTACH ':memory:' AS shop")
    peer.executescript("".join([*(f"CREATE TABLE shop.{name} (k INTEGER, v INTEGER);" for name in INDEXES), *inserts]))
    stored = read("export", "shop.answer")
    for number, query in enumerate(queries):
        expected = sorted(["" if value is None else str(value) for value in row] for row in peer.execute(query))
        assert sorted(row[1:] for row in stored if row[0] == str(number)) == expected, f"in a script: {query}"
        assert sorted(read("sql", "--csv", query)) == expected, f"with sql: {query}"


main()
