"""Times `mloadc check` on a folder of generated scripts, with one thread and with all.

Usage: survey.py MLOADC FOLDER [SCRIPTS [TABLES]]

The folder is made if it is missing, and kept. One script in ten has an error, and the tally must say so.
"""

import os
import pathlib
import random
import subprocess
import sys
import time

COLUMNS = [f"c{number}" for number in range(20)]
FIELDS = ", ".join(f":{column}" for column in COLUMNS)


def multiload(table):
    layout = "".join(f".FIELD {column} * VARCHAR(20);\n" for column in COLUMNS)
    changes = ", ".join(f"{column} = :{column}" for column in COLUMNS[1:])
    return (f".LOGTABLE {table}_log;\n.LOGON prod/etl,secret;\n.BEGIN IMPORT MLOAD TABLES {table};\n"
            f".LAYOUT feed;\n{layout}.DML LABEL put DO INSERT FOR MISSING UPDATE ROWS;\n"
            f"UPDATE {table} SET {changes} WHERE c0 = :c0;\nINSERT INTO {table} VALUES ({FIELDS});\n"
            ".IMPORT INFILE feed.txt FORMAT VARTEXT '|' LAYOUT feed APPLY put;\n.END MLOAD;\n.LOGOFF;\n")


def fastload(table):
    layout = ",\n  ".join(f"{column} (VARCHAR(20))" for column in COLUMNS)
    return (f"LOGON prod/etl,secret;\nDELETE FROM {table};\nSET RECORD VARTEXT '|';\n"
            f"DEFINE {layout} FILE = feed.txt;\nBEGIN LOADING {table} ERRORFILES {table}_e1, {table}_e2;\n"
            f"INSERT INTO {table} VALUES ({FIELDS});\nEND LOADING;\nLOGOFF;\n")


def bteq(target, sources):
    values = ",\n  ".join(f"COALESCE(a.{column}, b.{column})" for column in COLUMNS)
    requests = "".join(
        f"INSERT INTO {target}\nSELECT {values}\nFROM {source} a LEFT JOIN {target} b ON a.c0 = b.c0\n"
        "QUALIFY ROW_NUMBER() OVER (PARTITION BY a.c0 ORDER BY a.c1) = 1;\n.IF ERRORCODE <> 0 THEN .QUIT 8\n"
        for source in sources)
    return f".LOGON prod/etl,secret\n{requests}.QUIT\n"


def generate(folder, scripts, tables):
    chance = random.Random(1)
    names = [f"dw.t{number}" for number in range(tables)]
    columns = ", ".join(f"{column} VARCHAR(20)" for column in COLUMNS)
    folder.mkdir(parents=True)
    definitions = (f"CREATE TABLE {name} ({columns}) PRIMARY INDEX (c0);\n" for name in names)
    (folder / "tables.sql").write_text("".join(definitions))
    for number in range(scripts):
        table, *sources = chance.sample(names, 4)
        command, text = chance.choice(
            [("mload", multiload(table)), ("fastload", fastload(table)), ("bteq", bteq(table, sources))])
        if number % 10 == 0:
            text = text.replace(*chance.choice([("INSERT INTO", "INSERT INTO INTO"), (table, "dw.gone")]))
        path = folder / f"team{number % 7}" / f"job{number}.{command}"
        if number % 3 == 0:
            text = f"#!/bin/ksh\n{command} >$LOG <<EOF\n{text.replace('secret', '$PASSWORD')}EOF\n"
            path = path.with_suffix(".ksh")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def seconds_of(command, expected):
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True).stdout
    if expected not in output:
        sys.exit(f"expected `{expected}`, but got:\n{output}")
    return time.perf_counter() - start


def main(mloadc, folder, scripts="1000", tables="2000"):
    folder, scripts = pathlib.Path(folder), int(scripts)
    if not folder.exists():
        generate(folder, scripts, int(tables))
    command = [mloadc, "check", folder, "--schema", folder / "tables.sql", "--threads"]
    expected = f"{scripts - len(range(0, scripts, 10))} of {scripts} script(s) passed"
    counts = 1, len(os.sched_getaffinity(0))
    alone, together = (min(seconds_of([*command, str(count)], expected) for _ in range(3)) for count in counts)
    print(f"1 thread: {alone:.2f} s; {counts[1]} threads: {together:.2f} s, {alone / together:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
