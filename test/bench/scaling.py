#!/usr/bin/env python3
"""Measures, from outside, how mloadc behaves under a memory bound, with skew, more threads, more rows and age."""

import argparse
import contextlib
import os
import re
import resource
import statistics
import subprocess
import tempfile
import time

from engines import COLUMNS, DIGEST, HERE, DuckDB, Mloadc, generate, timed, work_folder

ONE_VALUE = """.LOGTABLE bench.log;
.LOGON local/bench,bench;
CREATE SET TABLE events (source INTEGER, number INTEGER, remark VARCHAR(30)) PRIMARY INDEX (source);
.BEGIN MLOAD TABLES events;
.LAYOUT event;
.FIELD source * VARCHAR(9);
.FIELD number * VARCHAR(9);
.FIELD remark * VARCHAR(30);
.DML LABEL put;
INSERT INTO events.*;
.IMPORT INFILE input.txt FORMAT VARTEXT '|' LAYOUT event APPLY put;
.END MLOAD;
.LOGOFF;
"""
EXPORT = """.LOGTABLE bench.log;
.LOGON local/bench,bench;
.BEGIN EXPORT;
.EXPORT OUTFILE out.dat {options};
SELECT {select};
.END EXPORT;
.LOGOFF;
"""
IMPORT = """.LOGON local/bench,bench
{create}
.QUIET {quiet}
.IMPORT VARTEXT '|' FILE = input.txt
.REPEAT *
USING ({fields})
{insert}
"""
DROP_ERRORS = ".LOGTABLE bench.log;\n.LOGON local/bench,bench;\nDROP TABLE UV_lineitem;\n.LOGOFF;\n"


class Trials:
    def __init__(self, work, options):
        self.work, self.options, self.rows = work, options, options.rows
        self.base = generate(work, "load", "base", self.rows)
        self.changes = generate(work, "change", "changes", self.rows, self.rows // 3)
        self.touches = generate(work, "touch", "changes", self.rows, 1000)
        self.engine = Mloadc(work, "mloadc", options.mloadc)
        self.engine.reset(False)
        self.engine.load(self.base)
        self.engine.keep()
        self.fresh_mebibytes = self.engine.mebibytes()

    def median(self, step, populated=None, flags=()):
        """Median seconds and peak MiB of STEP, each time on an empty store, the loaded one, or the store as it is."""
        self.engine.flags, samples = list(flags), []
        for _ in range(self.options.runs):
            if populated is not None:
                self.engine.reset(populated)
            samples.append(step())
        self.engine.flags = []
        return statistics.median(seconds for seconds, _ in samples), max(peak for _, peak in samples)

    def load_and_change(self, *flags):
        return {"load": self.median(lambda: self.engine.load(self.base), False, flags),
                "change": self.median(lambda: self.engine.change(self.changes), True, flags)}

    def query(self, select):
        return self.median(lambda: timed([self.options.mloadc, "sql", "--store", self.engine.home, select]))[0]

    def memory(self):
        for name, (seconds, peak) in self.load_and_change("--memory", "64M").items():
            print(f"memory: {name} with --memory 64M takes {seconds:.2f} s and peaks at {peak:.0f} MiB")

    def skew(self):
        (self.work / "one.mload").write_text(ONE_VALUE)
        for memory in ("512M", "64M"):
            for count in (250_000, 500_000, 1_000_000, 2_000_000):
                with open(self.work / "one.txt", "w") as out:
                    out.writelines(f"7|{number}|the same in every row\n" for number in range(count))
                seconds, peak = self.median(lambda: self.engine.job(self.work / "one.mload", self.work / "one.txt"),
                                            False, ["--memory", memory])
                print(f"skew: {count} rows of one NUPI value, --memory {memory}: {seconds:.2f} s, {peak:.0f} MiB")

    def written(self):
        self.engine.reset(True)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock
        self.engine.change(self.touches)
        mebibytes = (resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before) * 512 / 2**20
        print(f"written: touch writes {mebibytes:.1f} MiB; the table has {self.fresh_mebibytes:.0f} MiB")

    def threads(self):
        one, two = self.load_and_change("--threads", "1"), self.load_and_change("--threads", "2")
        for name in one:
            print(f"threads: {name} takes {one[name][0]:.2f} s on one and {two[name][0]:.2f} s on two: "
                  f"{one[name][0] / two[name][0]:.2f} times as fast")

    def fastload(self):
        multi, fast = (self.median(lambda: self.engine.job(script, self.base), False)[0]
                       for script in ("load.mload", "load.fastload"))
        print(f"fastload: {fast:.2f} s, {fast / multi:.2f} of MultiLoad's time")

    def growth(self):
        small, rows = self.load_and_change(), self.rows * 10
        ordinary, self.engine = self.engine, Mloadc(self.work, "large", self.options.mloadc)
        for name, step, order in (("load", self.engine.load, ["base", rows]),
                                  ("change", self.engine.change, ["changes", rows, rows // 3])):
            data = generate(self.work, "growth", *order)
            seconds, peak = self.median(lambda: step(data), name == "change")
            data.unlink()
            if name == "load":
                self.engine.keep()
            print(f"growth: {name} takes {small[name][0]:.2f} s, and of ten times the rows {seconds:.1f} s: "
                  f"{seconds / small[name][0]:.1f} times as long, with a peak of {peak:.0f} MiB")
        self.engine = ordinary

    def ageing(self):
        batches = iter(range(1, 1000))
        (self.work / "drop.mload").write_text(DROP_ERRORS)

        def change(count, batch):
            # An earlier batch may have deleted a key already, which leaves an error table.
            self.engine.job(self.work / "drop.mload")
            return self.engine.change(generate(self.work, "aged", "changes", self.rows, count, batch))

        def touch():
            return change(1000, next(batches))

        def report(age):
            figures = self.median(touch)[0], self.query(DIGEST + "bench.lineitem"), self.engine.mebibytes()
            print(f"ageing: {age}: touch {figures[0]:.3f} s, scan {figures[1]:.2f} s, store {figures[2]:.0f} MiB")

        self.engine.reset(True)
        report("fresh")
        for _ in range(200):
            touch()
        report("after 200 touches")
        for batch in range(3):
            change(self.rows // 3, batch)
        report("and three changes")

    def reading(self):
        self.engine.reset(True)
        for what, select in (("one column", "SELECT max(partkey) FROM bench.lineitem"),
                             ("seven columns", DIGEST + "bench.lineitem"),
                             ("one key", "SELECT * FROM bench.lineitem WHERE orderkey = 77 AND linenumber = 2")):
            print(f"reading: sql of {what} takes {self.query(select):.3f} s")
        duckdb, out = DuckDB(self.work, "duckdb", self.options.duckdb, False), self.work / "out.csv"
        duckdb.reset(False)
        duckdb.load(self.base)
        export = ["sh", "-c", '"$0" export bench.lineitem --store "$1" >"$2"',
                  self.options.mloadc, self.engine.home, out]
        for name, step in (("export", lambda: timed(export)),
                           ("DuckDB", lambda: duckdb.sql(f"COPY lineitem TO '{out}'"))):
            seconds = self.median(lambda: (out.unlink(missing_ok=True), step())[1])[0]
            print(f"reading: {name} writes {out.stat().st_size / 1e6 / seconds:.0f} MB/s")

    def exporting(self):
        self.engine.reset(True)
        duckdb, out = DuckDB(self.work, "duckdb", self.options.duckdb, False), self.work / "out.dat"
        duckdb.reset(False)
        duckdb.load(self.base)

        def export(options, select):
            (self.work / "job.fexp").write_text(EXPORT.format(options=options, select=select))
            return self.engine.job(self.work / "job.fexp")

        def report(name, step, flags=()):
            seconds, peak = self.median(lambda: (out.unlink(missing_ok=True), step())[1], flags=flags)
            size = out.stat().st_size / 1e6
            print(f"exporting: {name} writes {size:.0f} MB in {seconds:.2f} s, {size / seconds:.0f} MB/s, "
                  f"and peaks at {peak:.0f} MiB")

        as_text = " || '|' || ".join(f"TRIM({name})" for name in COLUMNS)
        report("DuckDB", lambda: duckdb.sql(f"COPY lineitem TO '{out}' (FORMAT csv)"))
        report("fexp", lambda: export("", "* FROM lineitem"))
        report("fexp on one thread", lambda: export("", "* FROM lineitem"), ["--threads", "1"])
        report("fexp of delimited text",
               lambda: export("MODE RECORD FORMAT TEXT", f"CAST({as_text} AS CHAR(170)) FROM lineitem"))
        report("fexp with ORDER BY and --memory 64M", lambda: export("", "* FROM lineitem ORDER BY shipdate, partkey"),
               ["--memory", "64M"])

    def comparing(self):
        def compare(status, *flags):
            words = [self.options.mloadc, "diff", "bench.lineitem", extract, "--store", self.engine.home, *flags]
            return timed(["sh", "-c", f'"$@"; test $? = {status}', "sh", *words])

        def report(name, step):
            seconds, peak = self.median(step)
            print(f"comparing: {name} takes {seconds:.2f} s, {seconds / load:.1f} times the load's {load:.2f} s, "
                  f"and peaks at {peak:.0f} MiB", flush=True)

        load, _ = self.median(lambda: self.engine.load(self.base), False)
        extract = self.work / "out.csv"
        timed([self.options.mloadc, "export", "bench.lineitem", "--store", self.engine.home, "-o", extract])
        report("diff of the same rows", lambda: compare(0))
        report("diff with --memory 64M", lambda: compare(0, "--memory", "64M"))
        timed([self.options.mloadc, "query", "UPDATE bench.lineitem SET tax = tax + 1", "--store", self.engine.home])
        report("diff with every row changed", lambda: compare(1))

    def importing(self):
        """The table, the fields and the INSERT are those of load.mload."""
        records = generate(self.work, "import", "base", 1_000_000)
        load = (HERE / "load.mload").read_text()
        create, insert = (re.search(f"{verb} .*?;", load, re.DOTALL)[0] for verb in ("CREATE", "INSERT"))
        fields = ", ".join(f"{name} {kind}" for name, kind in re.findall(r"FIELD (\w+) \* (.*);", load))
        scripts = {"TPump": re.sub("BEGIN IMPORT MLOAD .*;", "BEGIN LOAD SESSIONS 4;", load).replace("MLOAD", "LOAD"),
                   "BTEQ": IMPORT.format(create=create, quiet="OFF", fields=fields, insert=insert),
                   "BTEQ with QUIET ON": IMPORT.format(create=create, quiet="ON", fields=fields, insert=insert)}
        times = {}
        for name, script in scripts.items():
            (self.work / "import.job").write_text(script)
            times[name] = self.median(lambda: self.engine.job(self.work / "import.job", records), False)[0]
            print(f"importing: {name} takes {times[name]:.2f} s for a million records, "
                  f"{times[name] / times['TPump']:.2f} of TPump's time")

    def statements(self):
        """A store in memory takes the waits for the disk out of the commits; their other work still counts."""
        kinds = ["INSERT INTO a VALUES ({0}, {0}, 'x{0}')",
                 "UPDATE a SET v = v + {0}, s = 'y{0}' || TRIM(k) WHERE k = {0} - 1",
                 "INSERT INTO b SELECT k, SUM(v) + {0}, MAX(s) FROM a WHERE v > {0} AND k MOD 50 = 0 GROUP BY 1",
                 "DELETE FROM b WHERE v < {0} OR k IN (SELECT k + {0} FROM a WHERE s LIKE 'z%')"]
        lines = [".LOGTABLE bench.log", ".LOGON local/bench,bench",
                 *(f"CREATE MULTISET TABLE {name} (k INTEGER, v INTEGER, s VARCHAR(20))" for name in "ab"),
                 *(kinds[number % len(kinds)].format(number) for number in range(1000)), ".LOGOFF &SYSRC"]
        with tempfile.TemporaryDirectory(dir="/dev/shm") as store:
            seconds, _ = timed([self.options.mloadc, "run", "-", "--store", store],
                               "".join(f"{line};\n" for line in lines))
        print(f"statements: 1,000 different small ones, none in the cache, take {seconds:.2f} ms each")

    def estimate(self):
        """The estimate beside the most that the store held, looked at a hundred times a second."""
        self.engine.reset(False)
        for script, data in (("load.mload", self.base), ("change.mload", self.changes)):
            self.engine.offer(data)
            words = [HERE / script, "--store", self.engine.home]
            subprocess.run([self.options.mloadc, "estimate", *words], cwd=self.work, check=True)
            start, peak = disk_bytes(self.engine.home), 0
            with subprocess.Popen([self.options.mloadc, "run", *words], cwd=self.work,
                                  stdout=subprocess.DEVNULL) as job:
                while job.poll() is None:
                    peak = max(peak, disk_bytes(self.engine.home))
                    time.sleep(0.01)
            print(f"estimate: {script} took at most {peak - start:,} bytes more than the store had", flush=True)


def disk_bytes(folder):
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                total += os.stat(os.path.join(parent, name)).st_blocks * 512
    return total


def main():
    trials = ["memory", "skew", "written", "threads", "fastload", "growth", "ageing", "reading", "estimate",
              "exporting", "comparing", "importing", "statements"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", default=",".join(trials))
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--mloadc", type=os.path.abspath, default="build/bin/mloadc")
    parser.add_argument("--duckdb", default="duckdb")
    options = parser.parse_args()
    with work_folder() as work:
        measured = Trials(work, options)
        for name in options.trials.split(","):
            getattr(measured, name)()


if __name__ == "__main__":
    main()
