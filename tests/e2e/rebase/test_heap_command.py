"""The command around a rebase of a heap profile: its report, what it keeps, and what it refuses."""
import json
import re
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, capped_mpconv, llvm_yaml, mpconv, profdata, run
from support.guides import run_script
from support.rebasing import HELPER, build, differences, edited, fates, old_profile, profile, rebase
from support.sample_releases import forge

EARLIER = FIXTURES / "rebase/earlier-tiles.profdata"
TILES = FIXTURES / "example/tiles"


def shown(path):
    return json.loads(mpconv("show", path, "--format=json").out)


def test_the_report_gives_each_fate_and_names_the_losses():
    done = mpconv("rebase", EARLIER, "--binary", TILES, "-o", "rebased.profdata", "--report=report.json")
    report = json.loads(Path("report.json").read_text())
    assert fates(report) == {"moved": 200 << 16, "renamed": 6 << 20, "rerouted": 200 << 14, "lost": 99}
    assert report["total"]["bytes"] == sum(fates(report).values())
    assert [(loss["function"], loss["cause"]) for loss in report["losses"]] == [("say_goodbye()", "function-gone")]
    assert re.search(r"^renamed +6.0 MiB +27.7% +6.0 MiB +100% +1$", done.err, re.MULTILINE)
    assert re.search(r"^ +99 B .* say_goodbye  function-gone$", done.err, re.MULTILINE)
    assert done.out == "" and mpconv("rebase", EARLIER, "--binary", TILES, "-q", "-o", "quiet.profdata").err == ""


def test_names_runs_and_the_account_are_kept_and_llvm_reads_the_result():
    mpconv("merge", EARLIER, EARLIER, "-o", "twice.profdata")
    rebase("twice.profdata", TILES)
    before, after = shown("twice.profdata"), shown("rebased.profdata")
    assert after["runs"] == 2 and after["totals"] == before["totals"] and after["left_out"] == before["left_out"] != []
    assert "load_place_names" in json.dumps(after) and "say_goodbye" in json.dumps(after)
    assert llvm_yaml("rebased.profdata").count("TotalSize:") == 4
    assert "error" not in mpconv("verify", "rebased.profdata").out


def test_a_profile_without_names_takes_them_from_the_earlier_build():
    mpconv("convert", profile(HELPER, "old"), "--plain", "-o", "plain.profdata")
    binary = build(edited(HELPER, ("  drop(grab(40));\n", ""), ("serve", "idle")), "new")
    assert "--before-binary would give" in mpconv("rebase", "plain.profdata", "--binary", binary, "-o", "out").err
    report = rebase("plain.profdata", binary, "--before-binary", "old-profiled/app")
    assert [loss["function"] for loss in report["losses"]] == ["serve()"]


def test_raw_runs_are_read_with_the_earlier_build():
    profile(HELPER, "old")
    binary = build(edited(HELPER, ("\n  ", "\n\t")), "new")
    assert "--before-binary" in mpconv("rebase", "old-profiled/runs", "--binary", binary, "-o", "out", status=2).err
    assert fates(rebase("old-profiled/runs", binary, "--before-binary", "old-profiled/app")) == {"moved": 6040}


def test_pgo_counters_are_kept_with_a_warning():
    combined = FIXTURES / "heap/catalog.combined.profdata"
    Path("app.cpp").write_text((FIXTURES / "heap/catalog.cpp").read_text().replace("\t", "  "))
    run("clang++-22", "-O2", "-g", "app.cpp", "-o", "app")
    assert "its PGO counters are kept" in mpconv("rebase", combined, "--binary=app", "-o", "rebased.profdata").err
    counters = [profdata("show", "--all-functions", "--counts", path).out for path in (combined, "rebased.profdata")]
    assert counters[0] == counters[1] and "Block counts" in counters[0]


def test_callees_of_call_sites_are_renamed():
    text = mpconv("convert", EARLIER, "--to=yaml", "--names").out
    text, count = re.subn(r"(\n      - Frames:\n +- \{ Function: main, [^\n]*)",
                          r"\1\n        CalleeGuids: [ _Z10load_namesv ]", text)
    assert count
    Path("callees.yaml").write_text(text)
    rebased = mpconv("rebase", "callees.yaml", "--binary", TILES, "--to=yaml", "--names").out
    assert re.search(r"CalleeGuids: +\[ _Z16load_place_namesv \]", rebased) and "load_names" not in rebased


def test_the_command_that_verify_gives_mends_the_profile():
    shutil.copyfile(EARLIER, "it's old.profdata")
    gate = ("--binary", TILES, "--min-hinted=100")
    advice = re.search(r"or run: (mpconv rebase .*) \[few-hints]",
                       mpconv("verify", "it's old.profdata", *gate, status=1).out)
    run_script(advice[1])
    mpconv("verify", "rebased-it's old.profdata", *gate)


def without_code():
    run("llvm-objcopy-22", "--only-keep-debug", build(HELPER, "new"), "app.debug")
    return "app.debug"


@pytest.mark.parametrize(("make_binary", "cause"), [
    (lambda: build(HELPER, "new", "-g0"), "build with -gmlt -fdebug-info-for-profiling"),
    (lambda: build(HELPER, "new", "-fno-debug-info-for-profiling"), "add -fdebug-info-for-profiling"),
    (lambda: build(HELPER, "new", "-gno-column-info"), "build with -gcolumn-info"),
    (without_code, "not only its debug file"),
    (lambda: TILES, "is another program"),
], ids=["no debug information", "terse", "no columns", "debug file", "another program"])
def test_a_binary_that_cannot_serve_is_refused_and_the_older_output_stays(make_binary, cause):
    Path("rebased.profdata").write_text("older")
    done = mpconv("rebase", old_profile(HELPER), "--binary", make_binary(), "-o", "rebased.profdata", status=2)
    assert cause in done.err
    assert Path("rebased.profdata").read_text() == "older"


def write_contexts(path, places):
    """A profile with a cold context for each line offset and column of the function `work`."""
    sites = "".join(f"      - Callstack:\n          - {{ Function: work, LineOffset: {line}, Column: {column}, "
                    "IsInlineFrame: false }\n        MemInfoBlock: { AllocCount: 1, TotalSize: 8, "
                    "TotalLifetime: 900000, TotalLifetimeAccessDensity: 0 }\n" for line, column in places)
    Path(path).write_text(f"---\nHeapProfileRecords:\n  - GUID: work\n    AllocSites:\n{sites}...\n")
    return path


def test_a_function_with_100000_calls_takes_seconds_and_little_memory():
    places = [(line, column) for line in range(2, 50002) for column in (3, 14)]
    shifted = [(line + 3, column) for line, column in places]
    forge("new", "", [(line, column, 0, "call malloc@PLT") for line, column in shifted])
    capped_mpconv("rebase", write_contexts("old.yaml", places), "--binary=new/app", "-o", "rebased.profdata", mib=400,
                  seconds=10)
    assert differences("rebased.profdata", write_contexts("fresh.yaml", shifted)) == ""


# The call of idle stands for a stray frame, which looks like a call of malloc that has moved.
@pytest.mark.parametrize(("flags", "expected"), [(["-fmemory-profile"], {"unchanged": 1608}),
                                                 ([], {"unchanged": 1600, "moved": 8})])
def test_stray_frames_stay_in_the_build_that_was_profiled(flags, expected):
    Path("app.c").write_text("#include <stdlib.h>\nvoid idle(void) {}\nvoid work(void) {\n" + "  malloc(8);\n" * 200 +
                             "  idle();\n  malloc(8);\n}\nint main(void) {}\n")
    run("clang-22", "-w", "-gmlt", "-fdebug-info-for-profiling", *flags, "app.c", "-o", "app")
    old = write_contexts("old.yaml", [(line, 3) for line in range(1, 202)])
    profdata("merge", old, "-o", "llvm.profdata")
    assert fates(rebase("llvm.profdata", "app")) == expected
