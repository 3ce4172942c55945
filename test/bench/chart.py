#!/usr/bin/env python3
"""Draws the figures of `compare.py --json FILE` as SVG on standard output: a panel for each workload."""

import json
import sys

NAMES = {"mloadc": "mloadc run", "built": "built program", "polars": "Polars", "duckdb-nokey": "DuckDB, no key",
         "duckdb": "DuckDB", "postgres": "PostgreSQL", "sqlite": "sqlite3"}
ROW, LABEL, BAR = 18, 110, 500


def main():
    results = json.load(open(sys.argv[1]))
    engines = [name for name in NAMES if name in results]
    shapes, y = [], 0
    for workload in results["mloadc"]:
        y += ROW + 10
        shapes.append(f'<text x="8" y="{y}" font-weight="bold">{workload}: seconds, shorter is better</text>')
        slowest = max(results[name][workload]["seconds"] for name in engines)
        for name in engines:
            y += ROW
            seconds = results[name][workload]["seconds"]
            width = max(seconds / slowest * BAR, 1)
            colour = "#d9480f" if name in ("mloadc", "built") else "#868e96"
            shapes.append(f'<text x="{LABEL}" y="{y}" text-anchor="end">{NAMES[name]}</text>'
                          f'<rect x="{LABEL + 6}" y="{y - 11}" width="{width:.0f}" height="13" fill="{colour}"/>'
                          f'<text x="{LABEL + 11 + width:.0f}" y="{y}">{seconds:.3g}</text>')
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{LABEL + BAR + 60}" height="{y + 12}" '
          'font-family="sans-serif" font-size="12">', '<rect width="100%" height="100%" fill="white"/>', *shapes,
          "</svg>", sep="\n")


if __name__ == "__main__":
    main()
