"""The steps after the generators, beside llvm-profgen, on random contexts of a real binary's functions."""
import re
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, run
from support.guides import run_guide
from support.random_samples import SHAPES, random_call_tree, random_profile
from support.tracing import LINES, PROBES, build, our_text, profgen, same_as_llvm, trace


FLAT = "--gen-cs-nested-profile=0"
NO_PREINLINER = "--csspgo-preinliner=0"
HOT = "--profile-summary-hot-count=3000"
TIGHT = "--sample-profile-hot-inline-threshold=2"

FLAGS = [
    [],
    [FLAT, TIGHT],
    [TIGHT, "--sort-profiled-scc-member=0", "--csspgo-preinliner-multiplier-for-previous-inlining=2"],
    ["--use-context-cost-for-preinliner=0", "--sample-profile-inline-limit-min=10",
     "--sample-profile-inline-growth-limit=3"],
    ["--sample-profile-inline-limit-max=400", "--generate-merged-base-profiles"],
    ["--profile-summary-cold-count=20", "--sample-profile-cold-inline-threshold=90"],
    ["--profile-summary-cutoff-cold=950000", "--profile-summary-cutoff-hot=750000", "--trim-cold-profile"],
    ["--csspgo-replay-preinline", "--mark-all-context-preinlined"],
    [FLAT, HOT, "--csprof-merge-cold-context"],
    [NO_PREINLINER, HOT],
    [NO_PREINLINER, FLAT, HOT, "--csprof-max-cold-context-depth=2", "--trim-cold-profile"],
    [NO_PREINLINER, HOT, "--csprof-merge-cold-context=0", "--trim-cold-profile"],
]


@pytest.fixture(scope="module", params=[LINES, PROBES], ids=["lines", "probes"])
def program(request, tmp_path_factory):
    """A binary, whether it has probes, and names for profiles: its functions, inlined ones too, and a stranger."""
    binary = build("calculator.c", "-O2", *request.param, name=tmp_path_factory.mktemp("preinliner") / "app")
    entries = run("llvm-dwarfdump-22", "--debug-info", binary).out.split("DW_TAG_subprogram")[1:]
    attributes = [dict(re.findall(r'DW_AT_(\w+)\s+\("?([^")]*)', entry.split("DW_TAG")[0])) for entry in entries]
    names = {each.get("linkage_name", each["name"])
             for each in attributes if "name" in each and "declaration" not in each}
    return binary, request.param is PROBES, sorted(names | {"stranger"})


def from_profile(binary, text):
    Path("in.txt").write_text(text)
    return f"--binary={binary}", "--llvm-sample-profile=in.txt"


@pytest.mark.parametrize("flags", FLAGS, ids=" ".join)
def test_random_contexts_end_as_in_llvm(program, flags):
    binary, probes, names = program
    for seed in range(2):
        same_as_llvm(*from_profile(binary, random_call_tree(f"{seed}{flags}", names, probes, False)), *flags)


def test_random_recursive_contexts_end_as_in_llvm_where_that_is_defined(program):
    binary, probes, names = program
    compared = 0
    for seed in range(12):
        text = random_call_tree(seed, [*names[:4], "main"], probes, True) + "[main]:0:0\n"
        inputs = *from_profile(binary, text), TIGHT
        if "llvm-profgen would crash" not in profgen(*inputs).err:
            same_as_llvm(*inputs)
            compared += 1
    assert compared > 6


def test_a_context_that_recursion_cuts_off_is_rescued(program):
    text = "[main]:1:0\n[main:1 @ main]:2:0\n[main:1 @ main:1 @ main:1 @ main:2 @ leaf]:8:0\n"
    text += "[main:1 @ main:1 @ main]:4:0\n"
    done = profgen(*from_profile(program[0], text), FLAT)
    assert "[leaf]:8:0" in done.out
    assert "llvm-profgen would crash on 1 " in done.err


def test_samples_that_recursion_loses_are_counted(program):
    binary = program[0]
    inputs = from_profile(binary, "[main]:100:10\n[main:1 @ main]:20:2\n[main:1 @ main:1 @ main]:3:1\n")
    done = profgen(*inputs, "--profile-summary-cold-count=50")
    assert done.out == "main:120:12\n"
    assert "lost 3 of 123 samples" in done.err


def test_a_plain_profile_is_trimmed_and_loses_its_initializers(program):
    binary, probes, _ = program
    shape = SHAPES["probes" if probes else "lines"]
    renamed = random_profile(1, shape).replace("zeta", "__cxx_global_var_init.2").replace("été", "__tls_init")
    result = same_as_llvm(*from_profile(binary, renamed), "--trim-cold-profile", "--profile-summary-cold-count=10")
    assert not re.search(r"(^|: )__(cxx|tls)", result, re.MULTILINE)


def test_an_md5_profile_is_preinlined_with_the_binarys_sizes(program):
    """llvm-profgen crashes on one. By its one record `main` would be small enough to inline, but not by its bytes."""
    inputs = from_profile(program[0], "[other]:9:1\n 1: 9 main:9\n[other:1 @ main]:9:9\n 1: 9\n")
    mpconv("convert", "in.txt", "--use-md5", "-o", "in.txt", "--to", "sample-extbinary")
    allowance = ["--profile-summary-cold-count=0", "--sample-profile-hot-inline-threshold=0",
                 "--sample-profile-cold-inline-threshold=2"]
    assert "!Attributes" not in our_text(*inputs, *allowance)
    assert "!Attributes: 2" in our_text(*inputs, *allowance, "--use-context-cost-for-preinliner=0")


def test_a_profile_of_another_program_draws_a_warning(program):
    assert "none of the profile's functions" in profgen(*from_profile(program[0], "[other]:1:1\n 1: 1\n")).err


def test_a_context_too_deep_to_nest_names_the_way_out():
    contexts = [f"[{'a:1 @ ' * depth}a]:1:1\n" for depth in range(4002)]
    inputs = (*from_profile(build("calculator.c", *LINES), "".join(contexts)), NO_PREINLINER,
              "--csprof-merge-cold-context=0")
    assert FLAT in profgen(*inputs, status=2).err


@pytest.mark.parametrize("words, message", [
    (["--profile-summary-cutoff-hot=1000000"], "at most 999999"),
    (["--csprof-max-cold-context-depth=0"], "1 or more"),
])
def test_what_makes_no_sense_is_refused(program, words, message):
    assert message in profgen(*from_profile(program[0], "f:1:1\n"), *words, status=2).err


def test_a_heap_profile_is_refused(program):
    heap = (FIXTURES / "heap/catalog.yaml").read_text()
    assert "its format is yaml" in profgen(*from_profile(program[0], heap), status=2).err


def test_merged_counters_give_the_profile_of_all_recordings():
    app = build("calculator.c", "-O2", *PROBES)
    for name, period in ("monday", 397), ("tuesday", 1009):
        trace(app, "-g", "-o", f"{name}.data", period=period)
        profgen("--binary=app", f"--perfdata={name}.data", "--skip-symbolization", "-o", f"{name}.counters")
    mpconv("merge", "monday.counters", "tuesday.counters", "-o", "week.counters")
    at_once = our_text("--binary=app", "monday.data", "tuesday.data")
    assert "!Attributes" in at_once
    assert our_text("--binary=app", "--unsymbolized-profile=week.counters") == at_once


def test_the_guide_runs():
    app = build("calculator.c", "-O2", *LINES)
    for day in "monday", "tuesday":
        trace(app, "-g", "-o", f"{day}.data", period=1009)
        profgen("--binary=app", f"{day}.data", "-o", f"{day}.prof")
    run_guide("docs/sample-profiles.md")
    assert mpconv("convert", "week.prof").out
    assert mpconv("convert", "small.prof", "--binary=app").out == Path("monday.txt").read_text()
