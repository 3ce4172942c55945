"""polars_job.py FOLDER load|change|purge [INPUT]: the benchmark's jobs in Polars.

The table is one Parquet file. It has no key, and every job writes it anew, syncs it and puts it in the old one's place.
"""

import datetime
import os
import sys

import polars

from columns import COLUMNS, KEY

TYPES = {"BIGINT": polars.Int64, "INTEGER": polars.Int32, "DECIMAL(15,2)": polars.Decimal(15, 2), "DATE": polars.Date}
SCHEMA = {name: TYPES.get(kind, polars.String) for name, kind in COLUMNS.items()}


def records(path, schema):
    return polars.scan_csv(path, separator="|", has_header=False, quote_char=None, schema=schema)


def load(_table, path):
    return records(path, SCHEMA)


def change(table, path):
    changes, key = records(path, {"op": polars.String, **SCHEMA}).collect().lazy(), KEY.split(", ")
    unchanged = polars.scan_parquet(table).join(changes.select(key), on=key, how="anti")
    return polars.concat([unchanged, changes.filter(polars.col("op") != "D").drop("op")])


def purge(table):
    return polars.scan_parquet(table).filter(polars.col("shipdate") >= datetime.date(1993, 2, 1))


def main(folder, job, *inputs):
    table, draft = f"{folder}/lineitem.parquet", f"{folder}/draft"
    rows = {"load": load, "change": change, "purge": purge}[job](table, *inputs)
    rows.sink_parquet(draft, compression="lz4", maintain_order=False)
    os.fsync(os.open(draft, os.O_RDONLY))
    os.replace(draft, table)
    os.fsync(os.open(folder, os.O_RDONLY))


if __name__ == "__main__":
    main(*sys.argv[1:])
