"""Two releases of a CPU-bound program, as line profiles, probe profiles and recordings."""
import json
import random
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, run
from support.made_up_programs import diff_json, verdicts

RELEASES = FIXTURES / "cpu-releases"
KINDS = ["lines.txt", "probes.txt", "perf.zst"]


def diff_of(before, after, kind, *options, **expectations):
    binaries = ["--before-binary", RELEASES / "bin" / before,
                "--after-binary", RELEASES / "bin" / after.removesuffix("-again")]
    return diff_json(RELEASES / f"{before}.{kind}", RELEASES / f"{after}.{kind}", *binaries, *options, **expectations)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("after", ["v1-again", "v2-same"])
def test_another_recording_or_comments_and_moved_code_are_quiet(after, kind):
    result = diff_of("v1", after, kind, "--fail-on=any")
    assert result["changes"] == []
    assert result["similarity_percent"] > 90


@pytest.mark.parametrize("kind", KINDS)
def test_a_function_made_three_times_slower_is_the_only_entry(kind):
    result = diff_of("v1", "v2", kind, "--fail-on=grown", status=1)
    assert verdicts(result) == [("grown", "checksum")]
    assert result["changes"][0]["percent_after"] > 1.5 * result["changes"][0]["percent_before"]
    assert 60 < result["similarity_percent"] < 90
    assert verdicts(diff_of("v2", "v1", kind)) == [("shrunk", "checksum")]


@pytest.mark.parametrize("build, flag", [
    ("lines", "-fdebug-info-for-profiling"), ("probes", "-fpseudo-probe-for-profiling")])
def test_verify_finds_the_edited_function_stale(build, flag):
    def stale_functions(*definitions):
        run("clang-22", "-O1", "-g", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
            "-fno-optimize-sibling-calls", flag, *definitions, "ledger-2.c", "-o", "ledger")
        report = mpconv("verify", RELEASES / f"v2-same.{build}.txt", "--binary", "ledger", "--format=json", status=None)
        return [each["function"] for each in json.loads(report.out)["files"][0]["freshness"]["functions"]]

    shutil.copy(RELEASES / "ledger-2.c", ".")  # the names of static functions depend on the path
    assert stale_functions() == []
    assert stale_functions("-DSLOWER") == ["checksum"]


@pytest.mark.parametrize("other, message", [("probes.txt", "pseudo-probes"), ("perf.zst", "mpconv profgen")])
def test_kinds_that_count_different_things_are_refused(other, message):
    sides = [RELEASES / "v1.lines.txt", RELEASES / f"v1.{other}"]
    assert message in mpconv("diff", *sides, "--binary", RELEASES / "bin/v1", status=2).err


def compare_counts(before, after):
    for name, counts in (("before", before), ("after", after)):
        Path(name).write_text("".join(f"{function}:{count}:0\n 1: {count}\n" for function, count in counts.items()))
    return diff_json("before", "after")


def test_only_shares_matter():
    counts = {"parse": 5000, "sort": 3000, "print": 2000}
    result = compare_counts(counts, {function: 7 * count for function, count in counts.items()})
    assert (result["changes"], result["similarity_percent"]) == ([], 100)


def test_a_doubling_needs_enough_samples():
    assert verdicts(compare_counts({"a": 10, "b": 50, "c": 40}, {"a": 20, "b": 50, "c": 40})) == []
    assert verdicts(compare_counts({"a": 100, "b": 500, "c": 400}, {"a": 200, "b": 500, "c": 400})) == [("grown", "a")]


@pytest.mark.parametrize("others", [{"b": 2000}, {"b": 1200, "c": 500, "d": 300}])
def test_the_function_with_most_of_the_time_can_still_be_slower(others):
    assert verdicts(compare_counts({"a": 8000, **others}, {"a": 24000, **others})) == [("grown", "a")]


@pytest.mark.parametrize("seed", range(5))
def test_counts_that_come_in_bursts_are_quiet(seed):
    """One branch sample counts a loop's line up to 32 times."""
    dice = random.Random(seed)

    def recording():
        hits = dice.choices(range(20), weights=range(1, 21), k=1000)
        return {f"loop{number}": 32 * hits.count(number) + 1 for number in range(20)}

    assert compare_counts(recording(), recording())["changes"] == []


def test_another_inlining_decision_is_no_change():
    others = "sort:5000:0\n 1: 5000\nprint:3000:0\n 1: 3000\n"
    Path("inlined").write_text(others + "main:4000:0\n 1: load:4000\n  1: read:4000\n   1: copy:4000\n    1: 4000\n"
                               "save:3000:0\n 1: flush:3000\n  1: copy:3000\n   1: 3000\n")
    Path("apart").write_text(others + "copy:7000:0\n 1: 7000\n")
    assert diff_json("inlined", "apart")["changes"] == []
    assert diff_json("apart", "inlined")["changes"] == []
