"""Two releases of a CPU-bound program, as line profiles, probe profiles and recordings."""
import json
import random
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, run
from support.handmade import write_file
from support.made_up_programs import diff_json, verdicts
from support.perf_files import CALLCHAIN, USUAL, Event, as_file
from support.spin import RECORDED_PATH, spin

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


def compare_texts(before, after):
    others = "sort:5000:0\n 1: 5000\nprint:3000:0\n 1: 3000\nread:4000:0\n 1: 4000\n"
    return verdicts(diff_json(write_file("before", others + before), write_file("after", others + after)))


def inlined(count):
    return f"one:{count + 90}:0\n 2: 90\n 1: middle:{count}\n  1: helper:{count}\n   1: {count}\n"


@pytest.mark.parametrize("count, kinds", [(1000, ["shrunk", "grown"]), (9000, ["grown", "shrunk"])])
def test_a_function_that_both_sides_run_is_neither_new_nor_removed(count, kinds):
    apart = "one:90:0\n 2: 90\nhelper:3000:0\n 1: 3000\n"
    assert compare_texts(apart, inlined(count)) + compare_texts(inlined(count), apart) == [
        (kind, "helper") for kind in kinds]


def test_a_function_that_inlines_a_helper_for_the_first_time_is_not_new():
    first = "one:90:0\n 2: 90\n 1: helper:2000\n  1: 2000\n"
    assert compare_texts(first + "two:50:0\n 2: 50\n", first + "two:50:0\n 2: 50\n 1: helper:900\n  1: 900\n") == [
        ("grown", "two")]


def test_new_code_is_new_and_a_renamed_function_is_not():
    old = "old:3000:0\n 4: 1000\n 7: 2000\n"
    assert compare_texts(old, old.replace("old", "fresh")) == []
    assert compare_texts("rare:1:0\n 4: 1\n", "fresh:3001:0\n 2: 3000\n 4: 1\n") == [("new", "fresh")]
    assert compare_texts("_Z3oldv:3000:0\n 4: 3000\n", "_ZN3app3oldEv:3000:0\n 9: 3000\n") == []
    assert sorted(compare_texts(old, "fresh:3000:0\n 2: 3000\n")) == [("new", "fresh"), ("removed", "old")]


def test_half_a_percent_of_the_time_counts():
    steady = {"a": 400_000, "b": 300_000, "c": 293_000}
    assert verdicts(compare_counts({**steady, "d": 7000}, {**steady, "d": 14_000})) == [("grown", "d")]


def test_a_gate_refuses_recordings_whose_functions_are_unknown():
    sides = [RELEASES / "v1.perf.zst", RELEASES / "v2.perf.zst"]
    assert diff_json(*sides)["changes"] == []
    assert "--after-binary" in mpconv("diff", *sides, "--fail-on=any", status=2).err
    said = mpconv("diff", *sides, "--fail-on=any", "--after-binary", RELEASES / "bin/v2", status=2).err
    assert "v1.perf.zst: error" in said and "--before-binary" in said


def test_a_function_is_known_under_a_new_name_in_a_longer_recording():
    counts = {"parse": 5000, "sort": 3000, "print": 2000}
    longer = {function: 7 * count for function, count in counts.items()}
    assert compare_counts({**counts, "old": 4000}, {**longer, "fresh": 28_000})["changes"] == []


def test_many_small_helpers_that_are_now_inlined_are_no_change():
    def apart(count):
        return "".join(f"helper{number}:{count}:0\n 1: {count}\n" for number in range(90))

    within = "one:1900:0\n 99: 100\n" + "".join(f" {number}: helper{number}:20\n  1: 20\n" for number in range(90))
    assert compare_texts(apart(25) + "one:100:0\n 99: 100\n", apart(5) + within) == []


def test_a_hot_helper_that_stands_alone_for_a_few_of_its_samples_is_no_change():
    def profile(inlined, apart):
        return f"one:{inlined}:0\n 1: helper:{inlined}\n  1: {inlined}\nhelper:{apart}:0\n 1: {apart}\n"

    assert compare_texts(profile(100_000, 1), profile(96_000, 4001)) == []


def test_a_stray_sample_does_not_cost_a_helper_its_callers():
    def profile(count):
        callers = "".join(f"{name}:{own}:0\n 1: helper:{own}\n  1: {own}\n"
                          for name, own in (("one", count), ("two", 3000)))
        return callers + "helper:1:0\n 1: 1\n"

    assert compare_texts(profile(2000), profile(6000)) == [("grown", "one")]


def test_a_function_whose_share_fell_has_not_grown():
    before = {"steady": 10_000, "slower": 10_000, **dict.fromkeys("abcd", 20_000)}
    after = {"steady": 10_000, "slower": 90_000, **dict.fromkeys("abcd", 10_000)}
    assert verdicts(compare_counts(before, after)) == [("grown", "slower")]


def test_large_changes_in_most_functions_are_not_taken_for_scatter():
    before = {f"f{number}": 100_000 for number in range(7)}
    after = {name: round(count * 1.5 ** (number - 3)) for number, (name, count) in enumerate(before.items())}
    assert ("grown", "f6") in verdicts(compare_counts(before, after))


def test_a_container_that_is_faster_has_not_grown_although_there_are_no_call_stacks():
    tree, table = "_ZNSt3mapIiiEixERKi", "_ZNSt13unordered_mapIiiEixERKi"
    assert dict(compare_texts(f"{tree}:4000:0\n 1: 4000\n", f"{table}:2000:0\n 9: 2000\n")).keys() == {"removed"}
    assert "new" in dict(compare_texts(f"{tree}:2000:0\n 1: 2000\n", f"{table}:6000:0\n 9: 6000\n"))


def test_samples_in_a_library_without_frame_pointers_may_show_any_caller():
    event = Event(fields=USUAL | CALLCHAIN)
    libc = 0x7f0000000000
    old, new = spin(), spin("-Wl,--build-id=md5")

    def recording(name, build, **callers):
        records = [event.mmap(RECORDED_PATH, *build.mapping()), event.mmap("/absent/libc.so.6", libc, 0x1000)]
        for function in ("main", "heavy", "light"):
            stack = [build.at(function) + 1, *[build.at("main") + 1] * (function != "main")]
            records += [event.sample(stack[0], chain=stack)] * 1000
            records += [event.sample(libc, chain=[libc, *stack])] * callers.get(function, 0)
        return write_file(name, as_file([event], records))

    def changes(**callers):
        return verdicts(diff_json(recording("before", old, heavy=900), recording("after", new, **callers),
                                  "--before-binary", old.path, "--after-binary", new.path))

    assert changes(heavy=100, main=800) == []
    assert changes(heavy=2700) == [("grown", "heavy")]
