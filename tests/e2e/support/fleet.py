"""A small fleet of runs, and an mpconv that fails as the tasks of a cluster do."""
import shlex
import shutil
from pathlib import Path

from support import FIXTURES, MPCONV, mpconv
from support.heap_files import BIN, RAW

RUNS = ["pantry-22", "pantry-22-again", "pantry-22-dumps", "pantry-19"]

# The first two calls do their work and then die, as when a machine is lost before it reports.
UNRELIABLE = """#!/bin/sh
{mpconv} "$@" || exit
[ "$2" != --dry-run ] || exit 0
for attempt in 1 2; do
    mkdir {folder}/lost-$attempt 2>/dev/null && exit 137
done
exit 0
"""


def make_fleet():
    """Fills runs/ and bin/, and writes `list`. Returns the bytes of a single merge of that."""
    shutil.copytree(BIN, "bin")
    Path("runs").mkdir()
    for host in range(16):
        shutil.copy(RAW / f"{RUNS[host % len(RUNS)]}.memprofraw", f"runs/host {host}'s $run")
    shutil.copy(FIXTURES / "heap" / "catalog.v4-full.profdata", "runs/last-week")
    paths = sorted(Path("runs").resolve().iterdir())
    lines = ["# every host, and one far busier than the rest", *map(str, paths), "", f"3000000000,{paths[0]}"]
    Path("list").write_text("\r\n".join(lines), encoding="utf-8-sig")
    return single_merge("--input-files", "list")


def single_merge(*args):
    mpconv("merge", *args, "--binary", "bin", "-o", "single")
    return Path("single").read_bytes()


def make_unreliable_mpconv():
    program = Path("unreliable/mpconv").resolve()
    program.parent.mkdir()
    program.write_text(UNRELIABLE.format(mpconv=shlex.quote(MPCONV), folder=shlex.quote(str(program.parent))))
    program.chmod(0o755)
    return program


def tasks_lost():
    return len(list(Path("unreliable").glob("lost-*")))
