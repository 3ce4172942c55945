#!/usr/bin/env python3
"""Times `load` and `change` as TPT jobs beside MultiLoad, and `load` on other spellings of the same records."""

import argparse
import os
import re
import statistics
import subprocess

from engines import HERE, Mloadc, generate, work_folder

# How the input is rewritten; the reader's attributes; the same in MultiLoad, where it has the like; and flags.
# Under `escapes` each line has one, in place of a blank of its text.
SPELLINGS = {
    "escapes": (["sed", r"s/ /\\|/"], r"EscapeTextDelimiter = '\'", None, []),
    "trimming": (["sed", "s/|/ | /g"], "TrimColumns = 'Both'", "'|' TRIM BOTH", []),
    "long delimiter": (["sed", "s/|/|~|/g"], "TextDelimiter = '|~|'", "'|~|'", []),
    "UTF-16": (["iconv", "-f", "ASCII", "-t", "UTF-16LE"], "", "'|'", ["--charset", "UTF16"]),
}


def as_tpt(script, attributes=""):
    """The job that says what load.mload or change.mload does."""
    fields = ", ".join(f"{name} {kind}" for name, kind in re.findall(r"^\.FIELD (\w+) \* (.*);", script, re.M))
    sql = ["'" + text.replace("'", "''") + "'"
           for text in re.findall(r"^(?:CREATE|INSERT|UPDATE|DELETE) [^;]*;", script, re.M)]
    if "CREATE" in sql[0]:
        steps = f"APPLY {sql[0]} TO OPERATOR ($DDL); APPLY {sql[1]}"
    else:
        steps = f"APPLY CASE WHEN op = 'D' THEN {sql[2]} ELSE ({sql[0]}, {sql[1]}) INSERT FOR MISSING UPDATE ROWS END"
    return f"""DEFINE JOB bench (SET TargetUserName = 'bench'; DEFINE SCHEMA item ({fields});
        {steps} TO OPERATOR ($UPDATE)
        SELECT * FROM OPERATOR ($FILE_READER(item) ATTR (FileName = 'input.txt', {attributes})););"""


def with_wide_fields(script):
    return re.sub(r"(\.FIELD .*VARCHAR\()(\d+)", lambda found: found[1] + str(2 * int(found[2])), script)


def median_seconds(options, work, contenders):
    """A contender is its flags, and its jobs with their inputs. They take turns, and must end with the same table."""
    samples = [[[] for _ in jobs] for _, jobs in contenders]
    digests = set()
    for _ in range(options.runs):
        for (flags, jobs), own in zip(contenders, samples):
            engine = Mloadc(work, "mloadc", options.mloadc, flags)
            engine.reset(False)
            for (script, data), seconds in zip(jobs, own):
                (work / "job.txt").write_text(script)
                seconds.append(engine.job(work / "job.txt", data)[0])
            digests.add(engine.digest())
    assert len(digests) == 1, f"the tables differ: {digests}"
    return [[statistics.median(seconds) for seconds in own] for own in samples]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--mloadc", type=os.path.abspath, default="build/bin/mloadc")
    options = parser.parse_args()
    load, change = ((HERE / f"{name}.mload").read_text() for name in ("load", "change"))
    with work_folder() as work:
        base = generate(work, "base", "base", options.rows)
        changes = generate(work, "changes", "changes", options.rows, options.rows // 3)
        old, new = median_seconds(options, work, [([], [(load, base), (change, changes)]),
                                                  ([], [(as_tpt(load), base), (as_tpt(change), changes)])])
        for name, multiload, tpt in zip(("load", "change"), old, new):
            print(f"{name:16}MultiLoad {multiload:5.2f} s, TPT {tpt:5.2f} s: {tpt / multiload:.2f} times", flush=True)

        for name, (rewrite, attributes, vartext, flags) in SPELLINGS.items():
            with open(base, "rb") as source, open(work / "spelt.txt", "wb") as spelt:
                subprocess.run(rewrite, stdin=source, stdout=spelt, check=True)
            script = with_wide_fields(load) if flags else load
            scripts = [as_tpt(script, attributes)] + ([script.replace("'|'", vartext)] if vartext else [])
            (plain,), *others = median_seconds(options, work, [([], [(load, base)])] + [
                (flags, [(one, work / "spelt.txt")]) for one in scripts])
            rates = [f"{utility} {plain / own:.2f}" for utility, (own,) in zip(("TPT", "MultiLoad"), others)]
            print(f"{name:16}of load's records a second: {', '.join(rates)}", flush=True)


if __name__ == "__main__":
    main()
