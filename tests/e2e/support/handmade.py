"""Small heap profiles written as data, and mpconv's reports read back as data."""
import json
from pathlib import Path

from support import FIXTURES, mpconv, run

PROFILING = ("-gmlt", "-fdebug-info-for-profiling")
A_LINE_ADDED = ("\treturn new_text(1 << 20);", "\t// A megabyte.\n\treturn new_text(1 << 20);")
COLD = {"TotalLifetime": 900_000, "TotalLifetimeAccessDensity": 1}


def frame(function, line=1, column=2, inline=False):
    return {"Function": function, "LineOffset": line, "Column": column, "IsInlineFrame": inline}


def site(*stack, **counters):
    """A frame may be just a name. The site is not cold unless given COLD."""
    frames = [frame(entry) if isinstance(entry, str) else entry for entry in stack]
    block = {"AllocCount": 1, "TotalSize": 100, "TotalLifetime": 10, "TotalLifetimeAccessDensity": 500, **counters}
    return {"Callstack": frames, "MemInfoBlock": block}


def write_records(records, path="heap.yaml"):
    """`records` maps a function to its allocation sites."""
    listed = [{"GUID": function, "AllocSites": sites} for function, sites in records.items()]
    Path(path).write_text(json.dumps({"HeapProfileRecords": listed}, indent=1))
    return path


def write_sites(*sites, path="heap.yaml"):
    """Stores each site as LLVM does: once for each frame of its innermost inline chain."""
    records = {}
    for stored in sites:
        for entry in stored["Callstack"]:
            records.setdefault(entry["Function"], []).append(stored)
            if not entry["IsInlineFrame"]:
                break
    return write_records(records, path)


def write_file(path, content):
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def show(*args):
    return json.loads(mpconv("show", *args, "--format", "json").stdout)


def verify(*args, has_unchecked=False):
    done = mpconv("verify", *args, "--format", "json", status=None)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 2 if has_unchecked else 1)
    return report


def findings(*args, **options):
    return verify(*args, **options)["files"][0]["findings"]


def build_catalog(output, *flags, edit=("", "")):
    """An optimised build of the program that the catalog.* fixtures are profiles of, after replacing some text."""
    source = (FIXTURES / "heap/catalog.cpp").read_text()
    assert edit[0] in source
    write_file("catalog.cpp", source.replace(*edit))
    run("clang++-22", "-O2", *(flags or PROFILING), "catalog.cpp", "-o", output)
    return output
