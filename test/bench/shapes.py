#!/usr/bin/env python3
"""Times first loads of other shapes, in input bytes a second, beside the plain `load` and beside DuckDB."""

import argparse
import os
import statistics
from dataclasses import dataclass, field

from engines import COLUMNS, KEY, DuckDB, Mloadc, generate, last_line, work_folder

WIDE = {f"c{n}": ("INTEGER", "DECIMAL(9,2)", "DATE", "VARCHAR(8)")[n % 4] for n in range(200)}
SKEWED = {"customer": "VARCHAR(20)", **COLUMNS}
UNIQUE = f"UNIQUE PRIMARY INDEX ({KEY})"


def part(*names):
    return {name: COLUMNS[name] for name in ("orderkey", "linenumber", *names)}


@dataclass
class Shape:
    data: str  # generate.cpp's name for it
    fields: dict = field(default_factory=lambda: COLUMNS)
    tables: list = field(default_factory=lambda: [COLUMNS])
    rows_divisor: int = 1
    kind: str = "MULTISET"
    index: str = UNIQUE
    format: str = "VARTEXT '|'"
    csv: str | None = "delim='|'"  # DuckDB's options; None if it cannot read the file
    select: str = "SELECT"
    flags: tuple = ()

    def field_type(self, kind):
        if self.format == "UNFORMAT":
            return "CHAR(10)" if kind == "DATE" else kind.replace("VARCHAR", "CHAR")
        return kind if kind.startswith("VARCHAR") else "VARCHAR(19)"

    def script(self):
        text = ".LOGTABLE bench.log;\n.LOGON local/bench,bench;\n"
        for number, columns in enumerate(self.tables):
            text += f"CREATE {self.kind} TABLE t{number}, NO FALLBACK ({definitions(columns)}) {self.index};\n"
        names = [f"t{number}" for number in range(len(self.tables))]
        text += f".BEGIN MLOAD TABLES {', '.join(names)};\n.LAYOUT rec;\n"
        text += "".join(f".FIELD {name} * {self.field_type(kind)};\n" for name, kind in self.fields.items())
        text += ".DML LABEL put;\n" + "".join(f"INSERT INTO {name}.*;\n" for name in names)
        return text + f".IMPORT INFILE input.txt FORMAT {self.format} LAYOUT rec APPLY put;\n.END MLOAD;\n.LOGOFF;\n"

    def duckdb_sql(self, data):
        source = f"read_csv('{data}', {self.csv}, header=false, auto_detect=false, columns={self.fields})"
        text = f"CREATE TABLE t0 AS {self.select} * FROM {source}"
        for number, columns in enumerate(self.tables[1:], 1):
            text += f"; CREATE TABLE t{number} AS SELECT {', '.join(columns)} FROM t0"
        return text


def definitions(columns):
    return ", ".join(f"{name} {kind}" for name, kind in columns.items())


SHAPES = {
    "load": Shape("base"),
    "ebcdic": Shape("host", format="UNFORMAT", csv=None, flags=("--charset", "EBCDIC037_0E")),
    "quoted": Shape("quoted", format="VARTEXT ',' QUOTE OPTIONAL", csv="delim=',', quote='\"'"),
    "wide": Shape("wide", WIDE, [WIDE], rows_divisor=12, index="UNIQUE PRIMARY INDEX (c0)"),
    "five": Shape("base", tables=[COLUMNS, part("partkey", "suppkey"), part("quantity", "price", "discount", "tax"),
                                  part("shipdate", "commitdate", "receiptdate"), part("shipmode", "remark")]),
    "skewed": Shape("skewed", SKEWED, [SKEWED], kind="SET", index="PRIMARY INDEX (customer)", select="SELECT DISTINCT"),
    "rejects": Shape("faulty", csv="delim='|', ignore_errors=true"),
}


def median_seconds(engine, step, runs):
    samples = []
    for _ in range(runs):
        engine.reset(False)
        samples.append(step()[0])
    return statistics.median(samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--shapes", default=",".join(SHAPES))
    parser.add_argument("--mloadc", type=os.path.abspath, default="build/bin/mloadc")
    parser.add_argument("--duckdb", default="duckdb", help="empty to leave it out")
    options = parser.parse_args()
    print(f"{'shape':9}{'MB':>6}{'seconds':>9}{'MB/s':>7}{'of load':>9}{'DuckDB s':>10}{'/ mloadc':>10}")
    load_rate = None
    with work_folder() as work:
        for name in dict.fromkeys(["load", *options.shapes.split(",")]):
            shape = SHAPES[name]
            data = generate(work, "shape", shape.data, options.rows // shape.rows_divisor)
            (work / "shape.mload").write_text(shape.script())
            mloadc = Mloadc(work, "mloadc", options.mloadc, shape.flags)
            seconds = median_seconds(mloadc, lambda: mloadc.job(work / "shape.mload", data), options.runs)
            megabytes = data.stat().st_size / 1e6
            load_rate = load_rate or megabytes / seconds
            line = f"{name:9}{megabytes:6.0f}{seconds:9.2f}{megabytes / seconds:7.0f}"
            line += f"{megabytes / seconds / load_rate:9.2f}"
            digest = f"SELECT count(*), sum({'c4' if shape.fields is WIDE else 'partkey'}) FROM "
            loaded = last_line([options.mloadc, "sql", "--store", mloadc.home, "--csv", digest + "bench.t0"])
            if shape.csv and options.duckdb:
                duckdb = DuckDB(work, "duckdb", options.duckdb, False)
                peer = median_seconds(duckdb, lambda: duckdb.sql(shape.duckdb_sql(data)), options.runs)
                line += f"{peer:10.2f}{peer / seconds:10.1f}"
                expected = last_line([options.duckdb, "-csv", duckdb.home / "db", digest + "t0"])
                assert loaded == expected, f"the tables differ after {name}: {loaded} and {expected}"
            else:
                assert int(loaded.split(",")[0]) >= options.rows // shape.rows_divisor * 0.9, f"{name} lost rows"
            print(line, flush=True)


if __name__ == "__main__":
    main()
