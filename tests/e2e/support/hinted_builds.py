"""Builds fixtures/freshness/depot.cpp as the guide says, and tells which hints reach the allocator."""
import functools
import re
import tempfile
from pathlib import Path

from support import FIXTURES, mpconv, run
from support.heap_files import PROFILING_FLAGS, RAW

PLAIN = ("-O2", "-gmlt", "-fdebug-info-for-profiling")
HINTED = ("-flto=thin", "--ld-path=ld.lld-22", "-Wl,-mllvm,-enable-memprof-context-disambiguation",
          "-Wl,-mllvm,-supports-hot-cold-new", "-Wl,-mllvm,-optimize-hot-cold-new")
HINTED_SIZES = {700, 1000, 2000, 4000, 8000, 16000, 32000}


def write_depot(*replacements):
    text = (FIXTURES / "freshness/depot.cpp").read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path("depot.cpp").write_text(text)
    return "depot.cpp"


@functools.cache
def made_once():
    """The profile of the source as it is, and the allocator's object file."""
    with tempfile.TemporaryDirectory() as folder:
        run("clang++-22", *PROFILING_FLAGS, FIXTURES / "freshness/depot.cpp", "-o", "depot", cwd=folder)
        run(Path(folder, "depot"), env={"MEMPROF_OPTIONS": "log_path=raw"}, cwd=folder)
        run("clang++-22", "-O2", "-c", RAW / "allocator.cpp", cwd=folder)
        profile = mpconv("merge", *Path(folder).glob("raw.*"), "--binary", Path(folder, "depot")).stdout
        return profile, Path(folder, "allocator.o").read_bytes()


def depot_profile():
    Path("depot.profdata").write_bytes(made_once()[0])
    return "depot.profdata"


def cold_sizes(profile, source="depot.cpp"):
    """The sizes that arrive with the cold hint. Leaves the program as `hinted`."""
    Path("allocator.o").write_bytes(made_once()[1])
    run("clang++-22", *PLAIN, *HINTED, f"-fmemory-profile-use={profile}", source, "allocator.o", "-o", "hinted")
    return {int(size) for size in re.findall(r"^(\d+) bytes, hint 1$", run("./hinted").out, re.MULTILINE)}
