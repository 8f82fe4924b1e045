"""The steps after the generators, beside llvm-profgen, on random contexts of a real binary's functions."""
import re
from collections import Counter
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


def body_counts(text):
    """Sums the counts of each function's lines, wherever the function stands in a profile of call paths."""
    sums = Counter()
    for line in text.splitlines():
        if header := re.match(r"\[(?:.* @ )?(\S+)\]:", line):
            function = header[1]
        elif record := re.match(r" ([\d.]+): (\d+)", line):
            sums[function, record[1]] += int(record[2])
    return +sums


@pytest.mark.parametrize("flags", [[], [TIGHT], [TIGHT, HOT, "--csprof-merge-cold-context"], [NO_PREINLINER, HOT]],
                         ids=" ".join)
def test_random_recursive_contexts_keep_every_count(program, flags):
    binary, probes, names = program
    for seed in range(12):
        text = random_call_tree(seed, [*names[:4], "main"], probes, True) + "[main]:0:0\n"
        inputs = *from_profile(binary, text), *flags
        assert body_counts(our_text(*inputs, FLAT)) == body_counts(text) != {}
        # These fail if their account does not balance.
        for more in (["--generate-merged-base-profiles"], ["--like-llvm"], ["--trim-cold-profile"]):
            profgen(*inputs, *more)


@pytest.fixture(scope="module")
def by_lines(tmp_path_factory):
    return build("calculator.c", "-O2", *LINES, name=tmp_path_factory.mktemp("lines") / "app")


@pytest.mark.parametrize("flags, kept", [([], 7), (["--like-llvm"], 3)])
def test_a_context_below_a_recursive_one_survives(by_lines, flags, kept):
    text = "[main]:1:0\n[main:1 @ main]:2:0\n[main:1 @ main:1 @ main:1 @ main:2 @ leaf]:8:0\n"
    text += "[main:1 @ main:1 @ main]:4:0\n"
    assert our_text(*from_profile(by_lines, text), FLAT, *flags) == f"[leaf]:8:0\n[main]:{kept}:0\n"


def test_recursion_loses_counts_only_like_llvm_and_that_is_said(by_lines):
    inputs = *from_profile(by_lines, "[main]:100:10\n[main:1 @ main]:20:2\n[main:1 @ main:1 @ main]:3:1\n"), \
        "--profile-summary-cold-count=50"
    assert our_text(*inputs) == "main:123:13\n"
    assert same_as_llvm(*inputs) == "main:120:12\n"
    assert "left out 3 of 123 counts" in profgen(*inputs, "--like-llvm").err


def test_nesting_one_target_of_a_call_keeps_the_others(by_lines):
    text = "[main]:9:1\n 1: 9 near:9 far:4\n[main:1 @ near]:20:9\n 0: 20\n"
    assert our_text(*from_profile(by_lines, text), NO_PREINLINER, "--csprof-merge-cold-context=0") == \
        "main:20:1\n 1: 0 far:4\n 1: near:20\n  0: 20\n"


def test_a_function_with_no_code_does_not_take_the_size_of_another(by_lines):
    inputs = from_profile(by_lines, "[main]:9:1\n 1: 9 wrapper:9\n[main:1 @ wrapper]:9:9\n 0: 9\n")
    one_byte = ["--profile-summary-cold-count=0", "--sample-profile-hot-inline-threshold=0"]
    assert " 1: wrapper:9" in our_text(*inputs, *one_byte)
    assert "\nwrapper:9:9" in same_as_llvm(*inputs, *one_byte)


def test_contexts_of_two_builds_are_not_added_up(by_lines):
    text = "[main]:5:1\n 1: 5\n !CFGChecksum: 7\n[main:1 @ main]:3:1\n 1: 3\n !CFGChecksum: 8\n"
    assert "different checksums" in profgen(*from_profile(by_lines, text), status=2).err


@pytest.mark.parametrize("text, flags, remedy", [
    ("main:0:0\n 1: 0\n", [], "record a longer run"),
    ("main:5:1\n 1: 5\n", ["--trim-cold-profile", "--profile-summary-cold-count=9"], "5 trimmed as cold; trim less"),
])
def test_a_profile_without_counts_is_not_written(by_lines, text, flags, remedy):
    said = profgen(*from_profile(by_lines, text), *flags, "-o", "out", status=2).err
    assert "would have no counts" in said and remedy in said
    assert not Path("out").exists()


def test_a_plain_profile_is_trimmed_and_loses_its_initializers(program):
    binary, probes, _ = program
    shape = SHAPES["probes" if probes else "lines"]
    renamed = random_profile(1, shape).replace("zeta", "__cxx_global_var_init.2").replace("été", "__tls_init")
    result = same_as_llvm(*from_profile(binary, renamed), "--trim-cold-profile", "--profile-summary-cold-count=10")
    assert not re.search(r"(^|: )__(cxx|tls)", result, re.MULTILINE)


def test_an_md5_profile_is_preinlined_with_the_binarys_sizes(by_lines):
    """llvm-profgen crashes on one. By its one record `main` would be small enough to inline, but not by its bytes."""
    inputs = from_profile(by_lines, "[other]:9:1\n 1: 9 main:9\n[other:1 @ main]:9:9\n 1: 9\n")
    mpconv("convert", "in.txt", "--use-md5", "-o", "in.txt", "--to", "sample-extbinary")
    allowance = ["--profile-summary-cold-count=0", "--sample-profile-hot-inline-threshold=0",
                 "--sample-profile-cold-inline-threshold=2"]
    assert "!Attributes" not in our_text(*inputs, *allowance)
    assert "!Attributes: 2" in our_text(*inputs, *allowance, "--use-context-cost-for-preinliner=0")


def test_a_profile_of_another_program_is_refused_unless_sizes_are_not_needed(program):
    inputs = from_profile(program[0], "[other]:1:1\n 1: 1\n")
    assert "none of the profile's functions" in profgen(*inputs, status=2).err
    assert our_text(*inputs, "--use-context-cost-for-preinliner=0") == "other:1:1\n 1: 1\n"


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
    for name, samples in ("monday", 400), ("tuesday", 150):
        trace(app, "-g", "-n", samples, "-o", f"{name}.data")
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
