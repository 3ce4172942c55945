"""The loaders that the benchmark compares, each doing the same work in its own best way."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from columns import COLUMNS, KEY

HERE = Path(__file__).resolve().parent
NAMES = ", ".join(COLUMNS)
TYPED = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
VALUES = [name for name in COLUMNS if name not in KEY.split(", ")]
PURGE = "DELETE FROM lineitem WHERE shipdate < '1993-02-01'"
DIGEST = ("SELECT count(*), sum(orderkey * linenumber % 1009), sum(partkey), "
          "sum(CAST(round(price * 100) AS BIGINT)), sum(length(remark)), "
          "sum(CASE WHEN receiptdate > '1995-06-17' AND shipmode = 'AIR' THEN 1 ELSE 0 END) FROM ")
POSTGRES_SETTINGS = ("-c shared_buffers=2GB -c max_wal_size=8GB -c work_mem=512MB -c maintenance_work_mem=512MB "
                     "-c wal_level=minimal -c max_wal_senders=0")


def merge(source: str) -> str:
    return (f"MERGE INTO lineitem t USING {source} c "
            "ON t.orderkey = c.orderkey AND t.linenumber = c.linenumber "
            "WHEN MATCHED AND c.op = 'D' THEN DELETE "
            f"WHEN MATCHED THEN UPDATE SET {', '.join(f'{v} = c.{v}' for v in VALUES)} "
            f"WHEN NOT MATCHED AND c.op <> 'D' THEN INSERT VALUES ({', '.join('c.' + c for c in COLUMNS)})")


def timed(command: list, stdin: str = "", cwd: Path | None = None) -> tuple[float, float]:
    """Returns seconds and peak resident MiB."""
    os.sync()
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
        given.write(stdin.encode())
        given.seek(0)
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=given, stdout=said, stderr=said, cwd=cwd)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            said.seek(0)
            sys.exit(f"{command} failed:\n{said.read().decode(errors='replace')[-3000:]}")
    return seconds, usage.ru_maxrss / 1024


def last_line(command: list) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1]


class FileEngine:
    """An engine whose whole state is one folder."""

    def __init__(self, work: Path, name: str, program: str):
        self.home, self.kept, self.program = work / name, work / f"{name}.kept", program

    def reset(self, populated: bool) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        if populated:
            shutil.copytree(self.kept, self.home)
        else:
            self.home.mkdir()

    def keep(self) -> None:
        shutil.copytree(self.home, self.kept)

    def mebibytes(self) -> float:
        return sum(f.stat().st_size for f in self.home.rglob("*") if f.is_file()) / 2**20

    def close(self) -> None:
        pass


class Mloadc(FileEngine):
    def __init__(self, work, name, program, flags=()):
        super().__init__(work, name, program)
        self.flags, self.store = list(flags), self.home

    def command(self, script: Path) -> list:
        return [self.program, "run", script]

    def offer(self, data: Path | None) -> None:
        (self.home.parent / "input.txt").unlink(missing_ok=True)
        if data:
            (self.home.parent / "input.txt").symlink_to(data)

    def job(self, script: str | Path, data: Path | None = None):
        self.offer(data)
        return timed([*self.command(HERE / script), "--store", self.store, *self.flags], cwd=self.home.parent)

    def load(self, data): return self.job("load.mload", data)
    def change(self, data): return self.job("change.mload", data)
    def purge(self): return self.job("purge.mload")
    def digest(self): return last_line([self.program, "sql", "--store", self.home, "--csv", DIGEST + "bench.lineitem"])


class BuiltProgram(Mloadc):
    """Each script is built once, outside the timing, for any x86-64."""

    def command(self, script):
        program = self.home.parent / f"{script.stem}.program"
        if not program.exists():
            subprocess.run([self.program, "build", script, "--store", self.home, "-o", program], check=True)
        return [program]


class DuckDB(FileEngine):
    def __init__(self, work, name, program, keyed):
        super().__init__(work, name, program)
        self.key = f", PRIMARY KEY ({KEY})" if keyed else ""

    def sql(self, text): return timed([self.program, "-bail", self.home / "db"], text + ";\nCHECKPOINT;\n")

    def load(self, data):
        return self.sql(f"CREATE TABLE lineitem ({TYPED}{self.key}); "
                        f"COPY lineitem FROM '{data}' (DELIMITER '|', HEADER false, AUTO_DETECT false)")

    def change(self, data):
        shape = {"op": "VARCHAR", **COLUMNS}
        return self.sql(merge(f"read_csv('{data}', delim='|', header=false, auto_detect=false, columns={shape})"))

    def purge(self): return self.sql(PURGE)
    def digest(self): return last_line([self.program, "-csv", self.home / "db", DIGEST + "lineitem"])


class Polars(FileEngine):
    """PROGRAM is a Python that has Polars. DuckDB reads the result."""

    def __init__(self, work, name, program, duckdb):
        super().__init__(work, name, program)
        self.duckdb = duckdb

    def job(self, *words): return timed([self.program, HERE / "polars_job.py", self.home, *words])
    def load(self, data): return self.job("load", data)
    def change(self, data): return self.job("change", data)
    def purge(self): return self.job("purge")
    def digest(self): return last_line([self.duckdb, "-csv", "-c", f"{DIGEST}'{self.home}/lineitem.parquet'"])


class Sqlite(FileEngine):
    def sql(self, text):
        return timed([self.program, "-bail", self.home / "db"], "PRAGMA cache_size=-500000;\n.separator |\n" + text)

    def load(self, data):
        return self.sql(f"CREATE TABLE lineitem ({TYPED}, PRIMARY KEY ({KEY})) WITHOUT ROWID;\n"
                        f".import {data} lineitem\n")

    def change(self, data):
        return self.sql(f"CREATE TEMP TABLE c (op, {TYPED});\n.import {data} c\nBEGIN;\n"
                        f"DELETE FROM lineitem WHERE ({KEY}) IN (SELECT {KEY} FROM c WHERE op = 'D');\n"
                        f"INSERT OR REPLACE INTO lineitem SELECT {NAMES} FROM c WHERE op <> 'D' ORDER BY {KEY};\n"
                        "COMMIT;\n")

    def purge(self): return self.sql(PURGE + ";\n")
    def digest(self): return last_line([self.program, "-csv", self.home / "db", DIGEST + "lineitem"])


class Postgres:
    """A private server on a socket in the work folder. Its memory is not measured."""

    def __init__(self, work: Path, name: str = "postgres"):
        self.bin = Path(last_line(["pg_config", "--bindir"]))
        self.home = work / name
        self.home.mkdir()
        self.owner = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        if self.owner:
            work.chmod(0o755)
            shutil.chown(self.home, "postgres")
        self.server("initdb", "-U", "bench", "-A", "trust")
        self.server("pg_ctl", "-w", "-l", self.home / "log", "start", "-o",
                    f"-k {self.home} -c listen_addresses= {POSTGRES_SETTINGS}")
        self.psql = [self.bin / "psql", "-h", self.home, "-U", "bench", "-qAtF,", "-v", "ON_ERROR_STOP=1", "-d"]

    def server(self, program, *arguments):
        subprocess.run([*self.owner, self.bin / program, "-D", self.home / "data", *arguments],
                       check=True, stdout=subprocess.DEVNULL, cwd="/")

    def sql(self, text, database="bench"): return timed([*self.psql, database], text)[0], float("nan")

    def reset(self, populated):
        self.sql("DROP DATABASE IF EXISTS bench; CREATE DATABASE bench TEMPLATE "
                 f"{'kept' if populated else 'template1'} STRATEGY FILE_COPY;", "postgres")

    def keep(self):
        self.sql("VACUUM ANALYZE;")
        self.sql("CREATE DATABASE kept TEMPLATE bench STRATEGY FILE_COPY;", "postgres")

    def load(self, data):
        return self.sql(f"BEGIN; CREATE TABLE lineitem ({TYPED}); COPY lineitem FROM '{data}' (DELIMITER '|', FREEZE); "
                        f"ALTER TABLE lineitem ADD PRIMARY KEY ({KEY}); COMMIT;")

    def change(self, data):
        return self.sql(f"CREATE TEMP TABLE changes (op CHAR(1), {TYPED}); COPY changes FROM '{data}' (DELIMITER '|'); "
                        f"ANALYZE changes; {merge('changes')};")

    def purge(self): return self.sql(PURGE + ";")
    def digest(self): return last_line([*self.psql, "bench", "-c", DIGEST + "lineitem"])
    def close(self): self.server("pg_ctl", "-m", "fast", "stop")

    def mebibytes(self):
        return int(last_line([*self.psql, "bench", "-c", "SELECT pg_total_relation_size('lineitem')"])) / 2**20


def generate(work: Path, name: str, *order) -> Path:
    """Writes an input file with generate.cpp."""
    if not (work / "generate").exists():
        subprocess.run(["c++", "-O2", "-std=c++20", "-o", work / "generate", HERE / "generate.cpp"], check=True)
    with open(work / f"{name}.txt", "wb") as out:
        subprocess.run([work / "generate", *map(str, order)], stdout=out, check=True)
    return work / f"{name}.txt"


@contextlib.contextmanager
def work_folder():
    """mloadc's cache of compiled code starts empty in it, so a script's first run compiles and later ones do not."""
    with tempfile.TemporaryDirectory(prefix="mloadc-bench-") as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        yield Path(folder)
