"""Runs seeded random jobs through mloadc, with varying threads, AMPs and memory, and compares it with model.py.

Each seed makes some tables and runs three MultiLoad jobs and a TPT job on them. The targets, ET and UV rows and
counts must be equal.
"""

import argparse
import csv
import io
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import model
import scenario
import tpt_scenario

TAG = "ImportSeq DMLSeq SMTSeq ApplySeq SourceSeq".split()


class Site:
    def __init__(self, mloadc, folder, store):
        self.mloadc, self.folder = mloadc, folder
        self.environment = {**os.environ, "MLOADC_STORE": store or "store"}

    def call(self, *words, allowed=(0,), **settings):
        done = subprocess.run([self.mloadc, *map(str, words)], cwd=self.folder, env={**self.environment, **settings},
                              text=True, capture_output=True)
        assert done.returncode in allowed, f"{words} gave {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}"
        return done

    def job(self, body, *flags, **options):
        (self.folder / "job.mload").write_text(f".LOGTABLE model.log;\n.LOGON local/model,pw;\n{body}.LOGOFF;\n")
        return self.call("run", "job.mload", *flags, **options)

    def tpt_job(self, text, *flags, allowed=None, **options):
        (self.folder / "job.mload").write_text(text)
        done = self.call("run", "job.mload", *flags, allowed=allowed or (0, 4), **options)
        assert allowed or (done.returncode == 4) == ("error rows sent" in done.stdout), done.stdout
        return done

    def expect(self, table, columns, rows, may_be_absent):
        done = self.call("export", f"model.{table}", "--null", "?", allowed=range(17) if may_be_absent else (0,))
        assert (done.returncode != 0) == may_be_absent, f"{table} is empty, so it should have been dropped"
        exported = csv.DictReader(io.StringIO(done.stdout))
        stored = [tuple({name.lower(): text for name, text in row.items()}[name.lower()] for name in columns)
                  for row in exported]
        found, wanted = Counter(stored), Counter(map(as_exported, rows))
        assert found == wanted, f"{table}: missing {list(wanted - found)[:5]}; extra {list(found - wanted)[:5]}"
        return stored


def as_exported(row):
    return tuple("?" if value is None else str(value) for value in row)


def take_order(table, stored):
    """If one update would make two rows equal, the first in the store gets it. No rule says which that is."""
    places = {row: place for place, row in enumerate(stored)}
    for rows in table.rows.values():
        rows.sort(key=lambda row: places[as_exported(row)])


def compare(site, tables, log):
    for what, in_tpt in ("Inserts", "Inserted"), ("Updates", "Updated"), ("Deletes", "Deleted"):
        # A job that connected again may have printed them twice.
        found = [int(count) for count in re.findall(rf"^(?: +{what}|\$UPDATE: Rows {in_tpt}): +(\d+)", log, re.M)]
        found = found[-len(tables):]
        wanted = [table.counts.get(what, 0) for table in tables]
        assert found == wanted, f"{what}: {found}, not {wanted}"
    for table in tables:
        names = [column.name for column in table.columns]
        take_order(table, site.expect(table.name, names, [row for rows in table.rows.values() for row in rows], False))
        site.expect(f"ET_{table.name}", [*TAG, "ErrorCode", "ErrorField"], table.et, not table.et)
        site.expect(f"UV_{table.name}", [*TAG, "DBCErrorCode", *names], table.uv, not table.uv)


def check_seed(site, seed, codes):
    chance = random.Random(seed)
    tables = [scenario.random_table(chance, number) for number in range(chance.choice([1, 1, 2, 3, 5]))]
    size, keys = chance.choice([(30, 5), (200, 20), (200, 400), (1200, 2000), (150, 1)])
    amps = [] if site.environment["MLOADC_STORE"] != "store" else ["--amps", chance.choice([2, 3, 4, 7])]
    site.job("".join(f"DROP TABLE {table.name};\n" + scenario.table_ddl(chance, table) for table in tables), *amps)
    site.job("DROP TABLE steps;\nCREATE MULTISET TABLE steps (n INTEGER);\n")
    for is_tpt in False, False, False, True:
        make = tpt_scenario.random_job if is_tpt else scenario.random_task
        text, labels, imports = make(chance, tables, site.folder, size, keys)
        for table in tables:
            table.et, table.uv, table.counts = [], [], {}
            text = text if is_tpt else f"DROP TABLE ET_{table.name};\nDROP TABLE UV_{table.name};\n{text}"
        for number, (records, applies) in enumerate(imports, 1):
            model.run_import(number, records, applies, labels)

        def flags():
            return ["--threads", chance.choice([1, 2, 5]), "--memory", chance.choice(["1M", "4M", "512M"]),
                    "--kernels", chance.choice(["calls", "calls", "general", "inlined"])]

        run = site.tpt_job if is_tpt else site.job
        if point := chance.choice([None, None, "acquisition:1", "application:1"]):
            run(text, *flags(), allowed=(-9,), MLOADC_KILL_AT=point)
        compare(site, tables, run(text, *flags()).stdout)
        codes.update(row[len(TAG)] for table in tables for row in table.et + table.uv)
    site.expect("steps", ["n"], [(1,), (2,)], False)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mloadc", type=Path)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--store", help="a scratch PostgreSQL database, in place of a new embedded store for each seed")
    options = parser.parse_args()
    codes = Counter()
    with tempfile.TemporaryDirectory(prefix="mloadc-model-") as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                try:
                    check_seed(Site(options.mloadc.absolute(), Path(folder), options.store), seed, codes)
                except AssertionError as failure:
                    sys.exit(f"{(Path(folder) / 'job.mload').read_text()}\nseed {seed}: {failure}")
    print(f"{options.seeds} seeds agree; error rows by code: {dict(sorted(codes.items()))}")
    unseen = {2616, 2665, 2679, 2683, 2689, 2793, 2794, 2795, 2797, 2798, 2799} - set(codes)
    if options.seeds >= 40 and unseen:
        sys.exit(f"the scenarios never produced {sorted(unseen)}")


if __name__ == "__main__":
    main()
