"""verify --binary on edited and rebuilt programs, beside what clang itself still matches."""
import json
import re
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, MPCONV, llvm_yaml, mpconv, profdata, run

SOURCES = FIXTURES / "freshness"
PROFILING = ("-O2", "-gmlt", "-fdebug-info-for-profiling")
INSTRUMENTED = (*PROFILING, "-fmemory-profile", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
                "-fno-optimize-sibling-calls", "-Wl,--build-id")
PROBES = ("-O2", "-g", "-fpseudo-probe-for-profiling")


def edited(name, *replacements):
    text = (SOURCES / name).read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path(name).write_text(text)
    return name


def verdict(profile, *args, status=0):
    return json.loads(mpconv("verify", profile, *args, "--format=json", status=status).out)["files"][0]


def freshness(profile, *binaries):
    return verdict(profile, *(f"--binary={binary}" for binary in binaries))["freshness"]


def causes(report):
    return {entry["function"].split("(")[0]: entry["cause"] for entry in report["functions"]}


def message_of(report, rule):
    return next(finding["message"] for finding in report["findings"] if finding["rule"] == rule)


@pytest.fixture(scope="module", name="profiled")
def profiled_store(tmp_path_factory):
    """A directory with the instrumented store and its library, and profiles with and without the library's frames."""
    directory = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        run("clang++-22", *INSTRUMENTED, "-shared", "-fPIC", SOURCES / "library.cpp", "-o", "libstore.so")
        run("clang++-22", *INSTRUMENTED, "-DWITH_LIBRARY", SOURCES / "store.cpp", "./libstore.so", "-o", "store")
        run("./store", env={"MEMPROF_OPTIONS": "log_path=raw"})
        raw = next(Path().glob("raw.*"))
        mpconv("raw2idx", raw, "--binary=store", "--binary=libstore.so", "-o", "both.profdata")
        profdata("merge", raw, "--profiled-binary=store", "-o", "program.profdata")
    return directory


def build_store(*flags, replacements=(), output="store"):
    run("clang++-22", *flags, "-DWITH_LIBRARY", edited("store.cpp", *replacements),
        "-Wl,--unresolved-symbols=ignore-all", "-o", output)


def clang_matches(profile):
    """The sizes of the contexts whose allocation clang finds, and the ids of the callers' frames that it places."""
    report = run("clang++-22", *PROFILING, "-DWITH_LIBRARY", f"-fmemory-profile-use={profile}", "-mllvm",
                 "-memprof-print-match-info", "-c", "store.cpp").err
    sizes = {int(size) for size in re.findall(r"total profiled size (\d+) is matched", report)}
    return sizes, set(re.findall(r"inline call stack (.*)", report))


# The edit, the sizes of the contexts that it spoils, and the blame.
HEAP_EDITS = {
    "none": ([], set(), {}),
    "lines-above": ([("char *volatile kept;", "\n\n\nchar *volatile kept;")], set(), {}),
    "line-inside": ([("load_index() {", "load_index() {\n")], {1000}, {"load_index": "lines-moved"}),
    "line-in-caller": ([("serve() {", "serve() {\n")], {30}, {"serve": "lines-moved"}),
    "lines-joined": ([("  load_cache();\n  serve();", "  load_cache(); serve();\n")], {30}, {"main": "lines-moved"}),
    "indented": ([("  kept = new char[size]", "     kept = new char[size]")], {200, 30}, {"keep": "column-moved"}),
    "renamed": ([("load_cache", "fill_cache")], {200}, {"load_cache": "function-gone"}),
}


@pytest.mark.parametrize("edit", HEAP_EDITS)
def test_an_edit_is_stale_exactly_when_clang_loses_a_frame(profiled, edit):
    replacements, spoiled, blame = HEAP_EDITS[edit]
    edited("store.cpp")
    sizes_before, callers_before = clang_matches(profiled / "program.profdata")
    build_store("-O2", "-g", replacements=replacements)
    sizes, callers = clang_matches(profiled / "program.profdata")

    report = freshness(profiled / "both.profdata", "store")
    stale = {context["bytes"] for context in report["stale"]}
    assert stale == spoiled
    assert causes(report) == blame
    assert report["match_percent"] == pytest.approx(100 - 100 * sum(spoiled) / 1234)
    assert sizes_before == {1000, 200, 30}
    assert sizes_before - sizes <= stale
    assert bool(stale) == (sizes != sizes_before or not callers_before <= callers)


def test_an_assignment_in_the_place_of_a_call_is_no_match(profiled):
    build_store("-O2", "-g", replacements=[("  kept = new char[1000]", "    kept = new char[1000]")])
    assert 1000 not in clang_matches(profiled / "program.profdata")[0]
    assert causes(freshness(profiled / "both.profdata", "store")) == {"load_index": "column-moved"}


@pytest.mark.parametrize("flags", [PROFILING, ("-O0", "-g"), ("-Oz", "-g"),
                                   ("-O3", "-g", "-gdwarf-4", "-gsplit-dwarf")], ids=" ".join)
def test_ordinary_builds_of_the_same_source_match_in_full(profiled, flags):
    build_store(*flags)
    report = freshness(profiled / "program.profdata", "store")
    assert (report["match_percent"], report["contexts"]) == (100, 4)


def test_functions_that_are_now_inlined_keep_their_places(profiled):
    build_store("-O2", "-g", replacements=[("OUT_OF_LINE void", "inline void")])
    assert "load_cache" not in run("llvm-nm-22", "store").out
    assert freshness(profiled / "program.profdata", "store")["match_percent"] == 100


def test_a_build_that_cannot_tell_names_the_flag_and_fails_only_a_gate(profiled):
    build_store("-O2", "-gmlt", "-include", "new")  # whose declarations have lines even so
    report = verdict(profiled / "program.profdata", "--binary=store")
    assert "-fdebug-info-for-profiling" in message_of(report, "cannot-measure")
    assert "freshness" not in report
    verdict(profiled / "program.profdata", "--binary=store", "--min-match=1", status=1)


def test_a_build_by_gcc_cannot_tell(profiled):
    run("g++", "-O2", "-g", SOURCES / "store.cpp", "-o", "store")
    report = verdict(profiled / "program.profdata", "--binary=store")
    assert "GCC" in message_of(report, "cannot-measure")
    assert "freshness" not in report


def test_a_build_without_columns_is_compared_by_lines(profiled):
    build_store("-O2", "-g", "-gno-column-info")
    report = verdict(profiled / "program.profdata", "--binary=store")
    assert "-gcolumn-info" in message_of(report, "no-columns")
    assert report["freshness"]["match_percent"] == 100


@pytest.mark.parametrize("name", ["store", "store-2.0"])
def test_a_library_that_is_not_given_counts_neither_way(profiled, name):
    build_store("-O2", "-g", replacements=[("load_cache", "fill_cache")], output=name)
    report = freshness(profiled / "both.profdata", name)
    assert causes(report) == {"load_cache": "function-gone"}
    assert report["unjudged"]["elsewhere"]["bytes"] == 4


def test_a_library_that_is_given_is_judged(profiled):
    run("clang++-22", "-O2", "-g", "-shared", "-fPIC", edited("library.cpp", ("  return", "\n  return")), "-o",
        "libstore.so")
    assert causes(freshness(profiled / "both.profdata", profiled / "store", "libstore.so")) == {
        "library_buffer": "lines-moved"}


def test_another_program_matches_nothing(profiled):
    run("clang-22", "-O2", "-g", SOURCES / "sums.c", "-o", "sums")
    assert freshness(profiled / "both.profdata", "sums")["match_percent"] == 0


def test_code_without_debug_information_counts_neither_way(profiled):
    run("clang++-22", "-O2", "-c", SOURCES / "library.cpp")
    build_store("-O2", "-g", "library.o")
    Path("plain.yaml").write_text(mpconv("idx2yaml", profiled / "both.profdata").out)
    report = freshness("plain.yaml", "store")
    assert report["match_percent"] == 100
    assert report["unjudged"]["undescribed"]["bytes"] == 4


def test_a_frame_from_line_zero_is_not_stale(profiled):
    text, count = re.subn(r"LineOffset: 1, Column: 10, IsInlineFrame: false",
                          "LineOffset: 4294967285, Column: 0, IsInlineFrame: false",
                          llvm_yaml(profiled / "program.profdata"))
    assert count == 1
    Path("line-0.yaml").write_text(text)
    report = freshness("line-0.yaml", profiled / "store")
    assert report["match_percent"] == 100
    assert report["unjudged"]["never-matches"]["bytes"] == 1000


def test_the_frames_of_static_initialisers_are_live():
    edited("store.cpp", ("char *volatile kept;", "char *volatile kept = new char[5];"))
    run("clang++-22", *INSTRUMENTED, "store.cpp", "-o", "store")
    run("./store", env={"MEMPROF_OPTIONS": "log_path=raw"})
    report = freshness(next(Path().glob("raw.*")), "store")
    assert (report["match_percent"], report["bytes"]) == (100, 1235)


def test_binaries_give_names_to_a_profile_that_has_none(profiled):
    shutil.copy(profiled / "program.profdata", ".")
    assert "_Z10load_cachev" not in mpconv("idx2yaml", "program.profdata", "--names").out
    build_store("-O2", "-g")
    named = mpconv("idx2yaml", "program.profdata", "--names", "--binary=store").out
    assert "_Z10load_cachev" in named and "_ZL4keepm" in named
    assert "Function: 0x" not in named


def test_a_directory_may_hold_more_binaries_than_can_be_open(profiled):
    Path("bin").mkdir()
    run("llvm-objcopy-22", "--remove-section=.note.gnu.build-id", profiled / "libstore.so", "library")
    for number in range(40):
        shutil.copy("library", f"bin/{number}.so")
    build_store("-O2", "-g", output="bin/store")
    run("prlimit", "--nofile=20", MPCONV, "verify", profiled / "program.profdata", "--binary=bin", "--min-match=100")


def sample_profile(flags):
    """What llvm-profgen makes of a run in which every instruction of the program's own functions ran 100 times."""
    run("clang-22", *flags, edited("sums.c"), "-o", "sums")
    listing = run("llvm-objdump-22", "--disassemble-symbols=main,sum_squares,sum_cubes", "sums").out
    ranges = [f"{address}-{address}:100\n" for address in re.findall(r"^ +([0-9a-f]+):", listing, re.M)]
    Path("counters").write_text(f"{len(ranges)}\n{''.join(ranges)}0\n")
    run("llvm-profgen-22", "--binary=sums", "--unsymbolized-profile=counters", "--use-offset=0", "--format=text", "-o",
        "sums.txt")
    return "sums.txt"


COMMENT = ("sum_cubes(unsigned count) {", "sum_cubes(unsigned count) {\n  // one\n  // two")
BRANCH = ("sum_cubes(unsigned count) {", "sum_cubes(unsigned count) {\n  if (total == 7)\n    return;\n\n\n")
MOVED = ("volatile unsigned total;", "\n\nvolatile unsigned total;")
RENAMED = ("sum_squares", "sum_powers")


@pytest.mark.parametrize("flags, edit, blame", [
    (PROFILING, MOVED, {}),
    (PROFILING, COMMENT, {"sum_cubes": "lines-moved"}),
    (PROFILING, RENAMED, {"sum_squares": "function-gone"}),
    (PROBES, COMMENT, {}),
    (PROBES, BRANCH, {"sum_cubes": "checksum-changed"}),
    (PROBES, RENAMED, {"sum_squares": "function-gone"}),
])
def test_sample_profiles(flags, edit, blame):
    profile = sample_profile(flags)
    assert freshness(profile, "sums")["match_percent"] == 100
    run("clang-22", *flags, edited("sums.c", edit), "-o", "sums")
    assert causes(freshness(profile, "sums")) == blame
    verdict(profile, "--binary=sums", "--min-match=100", status=1 if blame else 0)
    if flags == PROBES:
        report = run("clang-22", *flags, f"-fprofile-sample-use={profile}", "-mllvm", "-report-profile-staleness", "-c",
                     "sums.c").err
        invalid = int(re.search(r"\((\d+)/\d+\) of functions' profile are invalid", report)[1])
        assert invalid == list(blame.values()).count("checksum-changed")


def test_a_probe_profile_needs_a_binary_with_probes():
    profile = sample_profile(PROBES)
    run("clang-22", *PROFILING, "sums.c", "-o", "sums")
    assert "-fpseudo-probe-for-profiling" in message_of(verdict(profile, "--binary=sums"), "cannot-measure")
