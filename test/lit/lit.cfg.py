"""Each `.test` file runs in an empty folder of its own, into which its `#--- name` parts have been split.

`%run SCRIPT FLAGS` runs a job: with `mloadc run`, or under -Dnative=1 by building it and running the program.
"""

import os
import pathlib
import subprocess
import sys

import lit.formats

config, params = globals()["config"], globals()["lit_config"].params
here = os.path.dirname(__file__)
native = "native" in params

config.name = "mloadc-native" if native else "mloadc"
config.suffixes = [".test"]
config.test_source_root = here
config.test_exec_root = os.path.join(params["build"], "test", config.name)
config.test_format = lit.formats.ShTest(
    execute_external=True,
    preamble_commands=["rm -rf %t", "split-file --no-leading-lines %s %t", "mkdir -p %t", "cd %t"])
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(params["build"], "bin"), os.path.join(params["llvm"], "bin"), os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")
config.environment["LC_ALL"] = "C.UTF-8"
config.substitutions += [
    ("%run", os.path.join(here, "run_native.sh") if native else "mloadc run"),
    ("%python", sys.executable),
    ("%build", params["build"]),
    ("%root", os.path.dirname(os.path.dirname(here))),
]

if native:
    tests = list(pathlib.Path(here).rglob("*.test"))
    config.excludes = {test.name for test in tests} - {test.name for test in tests if b"%run" in test.read_bytes()}
if subprocess.run("chroot / true", shell=True, capture_output=True).returncode == 0:
    config.available_features.add("chroot")
old_glibc = os.path.join(params["build"], "glibc-2.28", "x86_64-conda-linux-gnu", "sysroot")
if os.path.isdir(old_glibc):
    config.available_features.add("old-glibc")
    config.substitutions.append(("%sysroot", old_glibc))
