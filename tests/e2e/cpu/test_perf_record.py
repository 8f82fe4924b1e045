"""Recordings that the real perf makes here and now."""
import collections
import functools
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, run, skip
from support.pages import names_in
from support.spin import show, spin

RECORD = ("record", "--quiet", "--no-buildid-cache", "-e", "cpu-clock:u", "-c", "200000")
ROUNDS = 8_000_000
WAYS = {
    "plain": [],
    "call chains": ["-g"],
    "compressed": ["-g", "-z"],
    "stack copies": ["--call-graph", "dwarf,256", "-d", "--sample-cpu"],
    "build ids in mmaps": ["--buildid-mmap"],
}


@functools.cache
def objection():
    done = run("perf", *RECORD, "-o", "/dev/null", "true", status=None)
    return done.returncode and (done.err or "perf record failed")


@pytest.fixture(autouse=True)
def with_permission():
    if objection():
        skip(f"perf cannot record here: {objection()}")


def record(*options):
    run("perf", *RECORD, *options, "-o", "perf.data", spin().path, ROUNDS)


def perf_report():
    table = run("perf", "report", "-i", "perf.data", "--stdio", "--no-children", "-g", "none", "--dsos", "spin",
                "-F", "sample,sym").out
    counts = collections.Counter()
    for line in table.splitlines():
        if "[.]" in line:
            count, _, symbol = line.split()[:3]
            counts[symbol] += int(count)
    return counts


def own_functions(counts):
    """perf makes up names for the entries of the PLT."""
    return {symbol: count for symbol, count in counts.items() if symbol in spin().symbols}


@pytest.mark.parametrize("options", WAYS.values(), ids=WAYS)
def test_the_counts_by_function_are_those_of_perf_report(options):
    record(*options)
    # The loader has a _start of its own.
    ours = own_functions(show("perf.data", "--no-find-binaries").counts)
    assert ours == own_functions(perf_report())
    assert ours.keys() >= {"heavy", "light", "in_thread", "in_child"}


def test_perf_can_write_into_a_pipe():
    stream = run("perf", *RECORD, "-o", "-", spin().path, ROUNDS).stdout
    Path("perf.data").write_bytes(stream)
    folded = mpconv("convert", "-", "--binary", spin().path, "--to=folded", stdin=stream).out.splitlines()
    assert sum(int(line.split()[-1]) for line in folded if line.startswith("heavy")) == perf_report()["heavy"] > 0


def test_one_command_gives_a_flame_graph_with_inlined_frames():
    record("-g")
    folded = mpconv("convert", "perf.data", "--binary", spin().path, "--to=folded").out
    stacks = {line.rpartition(" ")[0]: int(line.split()[-1]) for line in folded.splitlines()}
    assert max(stacks, key=stacks.get).endswith(";main;heavy;stir")
    assert sum(stacks.values()) == len(run("perf", "script", "-i", "perf.data", "-G", "-F", "tid").out.splitlines())
    mpconv("convert", "perf.data", "--binary", spin().path, "-o", "flames.html")
    assert "stir" in names_in(Path("flames.html").read_text())


def test_clang_takes_its_counts_from_a_recording():
    record()
    assert "estimated" in mpconv("profgen", "--binary", spin().path, "perf.data", "-o", "spin.prof").err
    source = FIXTURES / "perf" / "spin.c"
    code = run("clang-22", "-O2", "-g", "-fprofile-sample-use=spin.prof", "-S", "-emit-llvm", source, "-o", "-").out
    assert "function_entry_count" in code and '"branch_weights"' in code
    assert '"MaxCount", i64 0' not in code


@pytest.mark.parametrize("events", ["cpu-clock:u,task-clock:u", "{cpu-clock,task-clock}:Su"])
def test_each_of_two_events_has_the_counts_of_perf_script(events):
    run("perf", "record", "--quiet", "--no-buildid-cache", "-e", events, "-c", "200000", "-o", "perf.data", spin().path,
        ROUNDS)
    counts = [collections.Counter(own_functions(show("perf.data", "--no-find-binaries", *choice).counts))
              for choice in ([], ["--event=cpu-clock"], ["--event=task-clock"])]
    assert counts[0] in counts[1:] and counts[1]["heavy"] and counts[2]["heavy"]
    theirs = run("perf", "script", "-i", "perf.data", "-F", "event,ip,sym").out
    for name, ours in zip(("cpu-clock", "task-clock"), counts[1:]):
        assert ours["heavy"] == sum(name in line and line.endswith(" heavy") for line in theirs.splitlines())
