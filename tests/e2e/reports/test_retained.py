"""Memory that is kept alive: `show --by live`, and the changes of the kind `retained`."""
from dataclasses import replace

import pytest
from support import mpconv
from support.handmade import show, site, write_sites
from support.heap_files import profile_program
from support.made_up_programs import MIB, STEADY, changes_between, compare, context, diff_json, repeated, verdicts

SESSIONS = """
    char *volatile keep;
    __attribute__((noinline)) void scratch() { delete[] (keep = new char[80000]); }
    __attribute__((noinline)) void open_session(int number) {
        keep = new char[4000];
        if (number % EVERY) delete[] keep;
    }
    int main() {
        char *settings = keep = new char[1000];
        for (int i = 1; i <= 1000; i++, now += 100) { scratch(); open_session(i); }
        delete[] settings;
    }"""


def test_a_real_leak_is_measured_and_fails_the_gate():
    sound, partial, leaky = (profile_program(name, SESSIONS, f"-DEVERY={every}")
                             for name, every in (("sound", 9999), ("partial", 10), ("leaky", 1)))
    ranked = show(leaky, "--by=live")
    assert ranked["run_ms"] == 100_000
    assert [each["live_bytes"] for each in ranked["contexts"]] == [2_002_000, 1000, 0]
    assert ranked["totals"]["live_bytes"] == 2_003_000
    assert "1.9 MiB on average, over a run of 100.0 s\n" in mpconv("show", leaky, "--by=live").out

    assert diff_json(sound, sound, "--fail-on=any")["changes"] == []
    assert diff_json(leaky, sound, "--fail-on=any")["changes"] == []
    assert verdicts(diff_json(sound, partial)) == [("retained", "open_session")]
    result = diff_json(sound, leaky, "--fail-on=any", status=1)
    change, = result["changes"]
    assert (change["live_bytes_before"], change["live_bytes_after"]) == (0, 2_002_000)
    assert result["failed_on"] == ["retained"] and 95 < result["similarity_percent"] < 96
    assert "+1.9 MiB alive" in mpconv("diff", sound, leaky).out


def test_the_length_of_the_runs_adds_up_and_the_live_bytes_do_not():
    leaky = profile_program("leaky", SESSIONS, "-DEVERY=1")
    mpconv("merge", "leaky.runs", "--weighted-input=2," + leaky, "--binary=leaky", "-o", "three")
    merged = show("three")
    assert (merged["runs"], merged["run_ms"], merged["totals"]["live_bytes"]) == (3, 100_000, 2_003_000)
    mpconv("convert", leaky, "--plain", "-o", "plain")
    assert "run_ms" not in show("plain") and show("plain")["totals"]["live_bytes"] == 2_003_000
    assert "a guess from the lifetimes" in mpconv("show", "plain", "--by=live").out


def living(path, size, seconds, **metrics):
    return context(path, size, lifetime_ms=int(seconds * 1000), **metrics)


def tables(seconds):
    """They last from start to end, and so tell the length of the run."""
    return [living(f"main:{line} table{line}:1", 2 * MIB, seconds, count=1) for line in (8, 9)]


SESSION = living("main:4 open:1", 9 * MIB, 0)
OWNED = [living(f"main:4 open:{line} make{line}:1", line * MIB, line / 1000) for line in (1, 2, 3)]
BUFFER = living("main:4 fill:1", 9 * MIB, 0, count=1)
CACHE = living("main:4 cache:1", 9 * MIB, 20)
CASES = {
    "a leak": ([SESSION], [replace(SESSION, lifetime_ms=50_000)], [("retained", "open")]),
    "a leak of an object with all that it owns": (
        OWNED, [replace(each, lifetime_ms=50_000) for each in OWNED], [("retained", "open")]),
    "a leak that also grew": (
        [SESSION], [living("main:4 open:1", 27 * MIB, 50)], [("grown", "open"), ("retained", "open")]),
    "a cache that only grew": ([CACHE], repeated([CACHE], 3), [("grown", "cache")]),
    "a new cache": ([], [CACHE], [("new", "cache")]),
    "a new cache that is small among all bytes, and large among the live ones": (
        [], [living("main:4 cache:1", MIB // 2, 90)], [("retained", "cache")]),
    "lifetimes that are half as long again": ([CACHE], [replace(CACHE, lifetime_ms=30_000)], []),
    "one buffer that is held for a tenth of the run": ([BUFFER], [replace(BUFFER, lifetime_ms=10_000)], []),
    "one buffer that is never freed": ([BUFFER], [replace(BUFFER, lifetime_ms=100_000)], [("retained", "fill")]),
    "a growing buffer that is now reserved at once": (
        [living("main:4 load:1", MIB // 2, 100 / 15, count=15)], [living("main:4 load:1", MIB // 4, 100, count=1)], []),
    "many brief blocks that became one, which is never freed": (
        [living("main:4 open:1", 9 * MIB, 0.2, count=640_000)], [living("main:4 open:1", 9 * MIB, 50)],
        [("retained", "open")]),
    "a kept and a brief allocation change places": (
        [living("main:4 load:1", 9 * MIB, 50), living("main:4 load:2", 9 * MIB, 0)],
        [living("main:4 load:1", 9 * MIB, 0), living("main:4 load:2", 9 * MIB, 50)], []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_retained(case):
    before, after, expected = CASES[case]
    assert changes_between(tables(100) + before, tables(100) + after) == expected


@pytest.mark.parametrize("side", [0, 1])
def test_code_that_came_or_went_is_not_in_the_figures_of_a_leak_beside_it(side):
    sides = [tables(100) + OWNED, tables(100) + [replace(each, lifetime_ms=50_000) for each in OWNED]]
    sides[side].append(living("main:4 open:9 cache:1", 20 * MIB, 100, count=30))
    leak, = (each for each in compare(*sides)["changes"] if each["kind"] == "retained")
    assert (leak["contexts"], leak["live_bytes_after"]) == (3, 3 * MIB) and leak["live_bytes_before"] < 1000


def test_what_timing_overrides_of_a_given_threshold_is_listed():
    result = compare([*tables(100), CACHE], [*tables(100), replace(CACHE, lifetime_ms=35_000)], "--min-change=5")
    assert result["changes"] == [] and [each["kind"] for each in result["within_noise"]] == ["retained"]


def test_a_stall_in_a_short_run_is_no_leak():
    stalled = [SESSION], [replace(SESSION, lifetime_ms=15)]
    assert changes_between(*stalled) == []
    assert changes_between(*stalled, "--noise-sigmas=0") == [("retained", "open")]


def test_a_few_bytes_that_are_kept_are_no_leak_of_a_program_that_keeps_nothing():
    brief = [replace(each, lifetime_ms=0) for each in STEADY]
    assert verdicts(compare(brief, [*brief, living("main:4 banner:1", 500, 100, count=5)])) == []


@pytest.mark.parametrize("seconds", [25, 190])
def test_a_run_of_another_length_retains_nothing(seconds):
    timer = living("main:4 cache:1", 9 * MIB, 10)
    assert changes_between([*tables(60), timer], [*tables(seconds), timer]) == []


def test_the_only_long_lifetime_is_not_taken_for_the_length_of_the_run():
    assert changes_between([living("main:4 open:1", 9 * MIB, 2)], [living("main:4 open:1", 9 * MIB, 90)]) == [
        ("retained", "open")]


def test_a_leak_is_found_although_all_blocks_lived_equally_long_before():
    before = [replace(each, lifetime_ms=500) for each in [*STEADY, *OWNED]]
    after = before[:4] + [replace(each, lifetime_ms=50_000) for each in before[4:]]
    assert verdicts(compare(before, after)) == [("retained", "open")]


def test_a_side_without_lifetimes_is_not_compared_by_them():
    timed = site("load", "main", AllocCount=100, TotalSize=MIB, TotalLifetime=900_000)
    write_sites(timed, path="timed.yaml")
    write_sites({**timed, "MemInfoBlock": {"AllocCount": 100, "TotalSize": MIB}}, path="untimed.yaml")
    assert diff_json("untimed.yaml", "timed.yaml", "--fail-on=any")["changes"] == []
    assert "could never fail" in mpconv("diff", "untimed.yaml", "timed.yaml", "--fail-on=retained", status=2).err
