"""provoke.py ROOT KINDS: each line of KINDS is `kind [flags] | script`, and `mloadc check` must give that kind.

A script gets a logon unless it starts with RAW. The words in SHORTHAND stand for the usual parts of a task.
"""

import json
import pathlib
import re
import subprocess
import sys

LOGON = ".LOGTABLE job_log;\n.LOGON local/shop,pw;\n"
SHORTHAND = {
    "BEGIN": ".BEGIN MLOAD TABLES t;",
    "LAYOUT": ".LAYOUT feed; .FIELD k * VARCHAR(9);",
    "LABEL": ".DML LABEL put;",
    "INSERT": "INSERT INTO t (k) VALUES (:k);",
    "IMPORT": ".IMPORT INFILE in.txt FORMAT VARTEXT '|' LAYOUT feed APPLY put;",
    "END": ".END MLOAD;",
}


def expanded(script):
    if script.startswith("RAW"):
        return script.removeprefix("RAW").strip().replace("\\0", "\0")
    text = LOGON
    words = script.split()
    for word, following in zip(words, words[1:] + [""]):
        starts_statement = text.rstrip().endswith(";") and following not in ("INTO", "t")
        text += (SHORTHAND.get(word, word) if starts_statement else word) + " "
    return text


def kinds_given(script, flags):
    pathlib.Path("job.mload").write_text(expanded(script))
    checked = subprocess.run(["mloadc", "check", "job.mload", "--json", "--schema", "tables.sql", *flags],
                             capture_output=True, text=True)
    # tables.sql has a CLOB, of which every check warns.
    return {entry["kind"] for entry in json.loads(checked.stdout) if entry["file"] != "tables.sql"}


root = pathlib.Path(sys.argv[1])
registered = set(re.findall(r'PROBLEM\(\w+, "(.*)"\)', (root / "frontend/diagnostics/problems.h").read_text()))
documented = set(re.findall(r"^\| `(.*?)` \|", (root / "docs/reference/diagnostics.md").read_text(), re.MULTILINE))
subprocess.run(["mloadc", "run", "-", "--store", "other"], input=LOGON + "CREATE TABLE u (k DATE); .LOGOFF;",
               text=True, check=True, capture_output=True)
provoked = set()
for line in pathlib.Path(sys.argv[2]).read_text().splitlines():
    head, script = line.split(" |", 1)
    kind, *flags = head.split()
    given = kinds_given(script.strip(), flags)
    if kind in given:
        provoked.add(kind)
    else:
        print(f"error: the script for {kind} gives {sorted(given)}")
assert provoked == registered, f"not both registered and provoked: {sorted(provoked ^ registered)}"
assert documented == registered, f"not both registered and documented: {sorted(documented ^ registered)}"
