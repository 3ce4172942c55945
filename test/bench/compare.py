#!/usr/bin/env python3
"""Times mloadc beside Polars, DuckDB, PostgreSQL and sqlite3 on the same work, in one run.

Every figure is the wall time of a whole process that ends with its data durable, on a
warm page cache. After each workload the engines' tables must agree, or the run fails.
"""

import argparse
import json
import os
import statistics
import sys
from pathlib import Path

from engines import BuiltProgram, DuckDB, Mloadc, Polars, Postgres, Sqlite, generate, work_folder


def inputs(work: Path, rows: int) -> dict[str, Path]:
    orders = {"load": ["base", rows], "change": ["changes", rows, rows // 3],
              "touch": ["changes", rows, min(1000, rows)], "tiny": ["base", 100]}
    return {name: generate(work, name, *order) for name, order in orders.items()}


def measure(engine, data: dict[str, Path], workloads: list[str], runs: int) -> dict:
    steps = {"load": (False, lambda: engine.load(data["load"])),
             "change": (True, lambda: engine.change(data["change"])),
             "touch": (True, lambda: engine.change(data["touch"])), "purge": (True, engine.purge),
             "tiny": (False, lambda: engine.load(data["tiny"]))}
    results = {}
    for name in ["load", *(w for w in workloads if w != "load")]:
        populated, step = steps[name]
        samples = []
        for _ in range(runs if name in workloads else 1):
            engine.reset(populated)
            samples.append(step())
        results[name] = {"seconds": statistics.median(s for s, _ in samples), "peak_mib": max(m for _, m in samples),
                         "disk_mib": engine.mebibytes(), "digest": engine.digest()}
        if name == "load":
            engine.keep()
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--engines", default="mloadc,built,general,polars,duckdb,duckdb-nokey,postgres,sqlite",
                        help="`built` is a built program; `general` is mloadc without its specialised conversions")
    parser.add_argument("--workloads", default="load,change,touch,purge,tiny")
    parser.add_argument("--mloadc", default="build/bin/mloadc")
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--python", default="python3", help="a Python that has Polars")
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    options = parser.parse_args()
    workloads = options.workloads.split(",")
    results = {}
    mloadc = os.path.abspath(options.mloadc)
    with work_folder() as work:
        data = inputs(work, options.rows)
        makers = {"mloadc": lambda: Mloadc(work, "mloadc", mloadc),
                  "built": lambda: BuiltProgram(work, "built", mloadc),
                  "general": lambda: Mloadc(work, "general", mloadc, ["--kernels", "general"]),
                  "polars": lambda: Polars(work, "polars", options.python, options.duckdb),
                  "duckdb": lambda: DuckDB(work, "duckdb", options.duckdb, True),
                  "duckdb-nokey": lambda: DuckDB(work, "nokey", options.duckdb, False),
                  "sqlite": lambda: Sqlite(work, "sqlite", "sqlite3"), "postgres": lambda: Postgres(work)}
        for name in options.engines.split(","):
            engine = makers[name]()
            try:
                results[name] = measure(engine, data, workloads, options.runs)
            finally:
                engine.close()
    print(f"{'workload':9}{'engine':14}{'seconds':>9}{'peak MiB':>10}{'disk MiB':>10}{'time / mloadc':>15}")
    for workload in workloads:
        for name, figures in results.items():
            row = figures[workload]
            ratio = f"{row['seconds'] / results['mloadc'][workload]['seconds']:.2f}" if "mloadc" in results else ""
            print(f"{workload:9}{name:14}{row['seconds']:9.3f}"
                  f"{row['peak_mib']:10.0f}{row['disk_mib']:10.0f}{ratio:>15}")
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))
    for workload in workloads:
        digests = {name: figures[workload]["digest"] for name, figures in results.items()}
        if len(set(digests.values())) > 1:
            sys.exit(f"the tables differ after {workload}: {digests}")


if __name__ == "__main__":
    main()
