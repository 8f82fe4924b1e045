"""diff on heap profiles: a real pair of releases, then each rule on a made-up program."""
import random
import re
import shutil
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.guides import run_guide
from support.made_up_programs import MIB, compare, context, diff_json, run_again, scaled, verdicts, write_profile

RELEASES = FIXTURES / "releases"
SHORT_RUN = "--memprof-ave-lifetime-cold-threshold=1"
REAL_CHANGES = [("shrunk", "codec::decode_pixels"), ("grown", "take_scanlines"), ("new", "sign_request"),
                ("grown", "log_request"), ("flipped", "load_fonts")]
SIDES = ["run1.profdata", "run2.profdata", "."]

STEADY = [context("main:1 read:2", 30 * MIB), context("main:2 parse:4", 20 * MIB, count=70),
          context("main:3 print:1", 10 * MIB, count=9000)]
COLD = {"count": 1, "lifetime_ms": 300_000, "density": 1}


def changes_between(before, after, *options):
    return verdicts(compare(STEADY + before, STEADY + after, *options))


@pytest.mark.parametrize("before, after", product(SIDES, SIDES))
def test_harmless_edits_to_a_real_program_are_quiet(before, after):
    result = diff_json(RELEASES / "v1" / before, RELEASES / "v2-same" / after, SHORT_RUN, "--fail-on=any")
    assert result["changes"] == []
    assert result["before"]["matched"]["unmatched"]["contexts"] == 0


@pytest.mark.parametrize("release, side", product(["v1", "v2-same"], SIDES))
def test_each_real_change_is_one_entry_under_its_function(release, side):
    assert verdicts(diff_json(RELEASES / release / side, RELEASES / "v2" / side, SHORT_RUN)) == REAL_CHANGES


def test_the_same_changes_are_found_without_names():
    for release in ("v1", "v2"):
        mpconv("convert", RELEASES / release / "run1.profdata", "--plain", "-o", f"{release}.profdata")
    named = diff_json(RELEASES / "v1/run1.profdata", RELEASES / "v2/run1.profdata", SHORT_RUN)
    nameless = diff_json("v1.profdata", "v2.profdata", SHORT_RUN)
    assert [change["kind"] for change in nameless["changes"]] == [kind for kind, _ in REAL_CHANGES]
    assert nameless["after"]["matched"] == named["after"]["matched"]
    assert "--before-binary" in mpconv("diff", "v1.profdata", "v2.profdata").err


def test_the_json_of_a_change():
    result = diff_json(RELEASES / "v1", RELEASES / "v2", SHORT_RUN)
    shrunk, _, new, _, flipped = result["changes"]
    assert result["before"]["runs"] == 2
    assert shrunk["renamed_from"] == "decode_pixels(unsigned long)"
    functions = [frame["function"].split("(")[0] for frame in new["stack"]]
    assert functions == ["take_buffer", "sign_request", "process", "main"]
    assert (new["bytes_before"], new["class_before"]) == (0, None)
    assert (flipped["bytes_after"], flipped["class_before"], flipped["class_after"]) == (1 << 19, "notcold", "cold")


def test_each_level_of_matching_is_counted():
    before = [context("main:4 moved:1", MIB), context("main:5 old:1", 2 * MIB), context("main:6 deeper:1", 3 * MIB)]
    after = [context("main:4 moved:2", MIB), context("main:5 fresh:1", 2 * MIB),
             context("main:6 wrapper:1 deeper:1", 3 * MIB), context("main:7 extra:3:9", 100, count=1)]
    matched = compare(STEADY + before, STEADY + after)["after"]["matched"]
    assert {level: count["contexts"] for level, count in matched.items()} == {
        "exact": 3, "moved": 1, "renamed": 1, "reshaped": 1, "unmatched": 1}


def deep(path):
    """The innermost 30 frames, as the runtime keeps them."""
    return " ".join(path.split()[-30:])


CHAIN = " ".join(f"step{number}:1" for number in range(40))
HARMLESS = {
    "each call moves to the next one's line": (
        [context(f"main:4 load:{line}", line * 4 * MIB) for line in (1, 2, 3)],
        [context(f"main:4 load:{line + 1}", line * 4 * MIB) for line in (1, 2, 3)]),
    "a cold and a busy table of one size change places": (
        [context("main:4 load:1", 4 * MIB, **COLD), context("main:4 load:2", 4 * MIB, count=1)],
        [context("main:4 load:2", 4 * MIB, **COLD), context("main:4 load:1", 4 * MIB, count=1)]),
    "two sites become one": (
        [context("main:4 load:1", 4 * MIB), context("main:4 load:2", 5 * MIB)], [context("main:4 load:1", 9 * MIB)]),
    "a call goes through a function that was there": (
        [context("main:4 load:1 take:1", 9 * MIB)], [context("main:4 load:1 parse:9 take:1", 7 * MIB)]),
    "a frame added to a cut stack": (
        [context(deep(f"{CHAIN} load:1"), 9 * MIB)], [context(deep(f"{CHAIN} wrapper:1 load:1"), 7.5 * MIB)]),
    "twins are renamed": (
        [context("main:4 call:1 a:1", 5 * MIB), context("main:4 call:1 b:1", 5 * MIB)],
        [context("main:4 call:1 c:1", 5 * MIB), context("main:4 call:1 d:1", 5 * MIB)]),
    "300 sites of one function move down": (
        [context(f"main:4 table:{line}", 1000 * (line % 7 + 1) ** 3) for line in range(300)],
        [context(f"main:4 table:{line + 2}", 1000 * (line % 7 + 1) ** 3) for line in range(300)]),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_a_harmless_edit_is_quiet_both_ways(edit):
    before, after = HARMLESS[edit]
    assert changes_between(before, after) == []
    assert changes_between(after, before) == []


CALLERS = [context(f"main:{line} user{line}:1 helper:1", size)
           for line, size in ((4, 6 * MIB), (5, 2 * MIB), (6, 9000))]
BRANCHES = [context(f"main:4 loop:{line} part{line}:1", line * MIB) for line in range(1, 5)]
MESSAGES = [context(f"main:{user} user{user}:1 message:{part}", part * MIB) for user in (4, 5) for part in (1, 2)]
COLD_MESSAGES = [replace(each, **COLD) for each in MESSAGES]
SCATTERED = [context(f"main:{line} user4:1 message:2", 20_000) for line in range(10, 60)]
CALLERS_OF_SCATTERED = [context("main:5 user5:1 message:2", 9 * MIB), context("main:10 user4:1 message:1", 1000),
                        context("main:11 user4:1 message:1", 1000)]
CAUSES = {
    "one caller of a helper": (CALLERS, scaled(CALLERS, 3, lambda each: each.has("user4")), [("grown", "user4")]),
    "the helper's only large caller": (
        CALLERS[::2], scaled(CALLERS[::2], 3, lambda each: each.has("user4")), [("grown", "user4")]),
    "the large caller, while a tiny one drifts": (
        CALLERS[::2], scaled(CALLERS[:1], 3) + scaled(CALLERS[2:], 1.25), [("grown", "user4")]),
    "one caller of a helper that allocates something else too": (
        MESSAGES, scaled(MESSAGES, 4, lambda each: each.has("user4") and each.stack[0][1] == 2), [("grown", "user4")]),
    "the same in many contexts, each too small": (
        SCATTERED + CALLERS_OF_SCATTERED, scaled(SCATTERED, 4) + CALLERS_OF_SCATTERED, [("grown", "user4")]),
    "a function with a new signature, between the same calls": (
        [context("main:2:9 parse:5 helper:1", MIB), context("main:2:20 price:1 helper:1", 2 * MIB)],
        [context("main:2:9 parse:5 helper:1", MIB), context("main:2:22 price2:2:9 helper:1", 6 * MIB, count=3000),
         context("main:9 note:1", 100, count=1)], [("grown", "price2")]),
    "the helper itself": (CALLERS, scaled(CALLERS, 3), [("grown", "helper")]),
    "the helper, for a large caller and a tiny one": (CALLERS[::2], scaled(CALLERS[::2], 3), [("grown", "helper")]),
    "a caller of all that grew": (BRANCHES, scaled(BRANCHES, 2), [("grown", "loop")]),
    "two callees at two ratios": (
        BRANCHES[2:], scaled(BRANCHES[2:3], 8) + scaled(BRANCHES[3:], 2), [("grown", "part3"), ("grown", "part4")]),
    "one up and one down": (
        BRANCHES[2:], scaled(BRANCHES[2:3], 2) + scaled(BRANCHES[3:], 0.3), [("grown", "part3"), ("shrunk", "part4")]),
    "many contexts, each too small": (
        [context(f"main:4 user:{line} helper:1", 20_000) for line in range(100)],
        [context(f"main:4 user:{line} helper:1", 60_000) for line in range(100)], [("grown", "helper")]),
    "the user of a library": (
        [context("main:4 fill:1 _ZNSt6vectorIiE9push_backEi:3", 2 * MIB)],
        [context("main:4 fill:1 _ZNSt6vectorIiE9push_backEi:3", 6 * MIB)], [("grown", "fill")]),
    "a single allocation": (
        [context("main:4 table:1", MIB, count=1)], [context("main:4 table:1", 2 * MIB, count=1)], [("grown", "table")]),
    "a few more allocations": (
        [context("main:4 shards:1", MIB, count=2)], [context("main:4 shards:1", 3 * MIB, count=6)],
        [("grown", "shards")]),
    "new code, where it begins": (
        [], [context("main:4 feature:1 first:1", 2 * MIB), context("main:4 feature:2 second:1", MIB)],
        [("new", "feature")]),
    "new code, of which a little looks like code that went": (
        [context("main:4 legacy:1 helper:1", 30_000, count=3)],
        [context("main:8:9 feature:1:7 helper:1", 30_000, count=3), context("main:8:9 feature:2 parse:7", 2 * MIB),
         context("main:8:9 feature:3 print:7", 2 * MIB)], [("new", "feature")]),
    "one function gone and another come": (
        [context("main:4 legacy:1", 5 * MIB, count=200)], [context("main:4 cache:1", 5 * MIB, count=5)],
        [("new", "cache"), ("removed", "legacy")]),
    "two callers of a helper, one gone and one come": (
        CALLERS[:2], [CALLERS[1], context("main:9 user9:2:7 helper:1", 20 * MIB, count=20)],
        [("new", "user9"), ("removed", "user4")]),
    "a growth in a renamed function, beside code that was removed": (
        [context("main:4:9 get:1 helper:1", 2 * MIB), context("main:9 mirror:3:7 helper:1", 4 * MIB, count=70)],
        [context("main:4:9 fetch:1 helper:1", 6 * MIB)], [("grown", "fetch"), ("removed", "mirror")]),
    "a flip of one of a shared helper's allocations": (
        COLD_MESSAGES, [replace(COLD_MESSAGES[0], density=500), *COLD_MESSAGES[1:]], [("flipped", "user4")]),
    "a flip through a shared helper": (
        [context("main:4 fonts:1 helper:1", MIB, **COLD), context("main:5 icons:1 helper:1", MIB, **COLD)],
        [context("main:4 fonts:1 helper:1", MIB, count=1), context("main:5 icons:1 helper:1", MIB, **COLD)],
        [("flipped", "fonts")]),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_blame(cause):
    before, after, expected = CAUSES[cause]
    assert changes_between(before, after) == expected


def test_a_context_on_a_threshold_does_not_flip():
    table = context("main:4 table:1", MIB, **COLD)
    assert changes_between([replace(table, lifetime_ms=201_000)], [replace(table, lifetime_ms=199_000)]) == []
    assert changes_between([table], [replace(table, lifetime_ms=100_000)]) == [("flipped", "table")]
    assert changes_between([table], [replace(table, lifetime_ms=100_000)], "--min-flip-share=2") == []


@pytest.mark.parametrize("size, factor, options", [
    (MIB / 5, 3, ["--min-share=0.5"]),
    (20 * MIB, 1.25, ["--assumed-noise=2"]),
    (20 * MIB, 1.25, ["--noise-sigmas=1"]),
    (20 * MIB, 1.1, ["--noise-sigmas=0", "--min-change=5"]),
])
def test_each_threshold_has_a_flag(size, factor, options):
    before = [context("main:4 load:1", size)]
    assert changes_between(before, scaled(before, factor)) == []
    assert changes_between(before, scaled(before, factor), *options) == [("grown", "load")]


def diff_of_runs(before_sizes, after_sizes):
    for side, sizes in (("before", before_sizes), ("after", after_sizes)):
        for run, size in enumerate(sizes):
            parts = [context(f"main:4 load:{line}", size * MIB / 20) for line in range(20)]
            write_profile(f"{side}/{run}.yaml", STEADY + parts)
    return verdicts(diff_json("before", "after"))


def test_steady_runs_show_a_change_that_one_run_cannot():
    assert diff_of_runs([10, 10.1, 9.9], [12.5, 12.6, 12.4]) == [("grown", "load")]


def test_scattered_runs_hide_a_change_of_their_means():
    assert diff_of_runs([4, 16, 10], [25, 8, 21]) == []


def test_a_context_that_is_cold_in_only_some_runs_does_not_flip():
    cold, busy = context("main:4 table:1", MIB, **COLD), context("main:4 table:1", MIB, count=1)
    for name, table in (("before/1", cold), ("before/2", cold), ("after/1", cold), ("after/2", busy)):
        write_profile(f"{name}.yaml", STEADY + [table])
    assert diff_json("before", "after")["changes"] == []


def test_normalize_allows_for_a_longer_run_and_for_what_is_allocated_once():
    table, work = context("main:4 table:1", 8 * MIB, count=1), context("main:5 load:1", 4 * MIB)
    before, longer = STEADY + [table, work], scaled(STEADY, 3) + [table]
    assert verdicts(compare(before, longer + scaled([work], 3))) != []
    assert verdicts(compare(before, longer + scaled([work], 3), "--normalize")) == []
    assert verdicts(compare(before, longer + scaled([work], 30), "--normalize")) == [("grown", "load")]


def test_normalize_is_not_misled_by_one_caller_of_a_large_helper():
    before = [context(f"main:{line} user{line}:1 helper:{part}", 10 * MIB) for line in (4, 5, 6) for part in (1, 2)]
    after = scaled(scaled(before, 2), 4, lambda each: each.has("user4"))
    assert verdicts(compare(before, after, "--normalize")) == [("grown", "user4")]
    assert "+120.0 MiB" in mpconv("diff", "before.yaml", "after.yaml", "--normalize").out


def test_many_small_growths_trip_the_gate_on_the_total():
    before = [context(f"main:{line} part{line}:1", MIB) for line in range(50)]
    after = run_again(random.Random(1), scaled(before, 1.15), spread=0.02)
    result = compare(before, after)
    assert verdicts(result) == [("grown", "(many small changes)")]
    assert result["total_grew"]
    mpconv("diff", "before.yaml", "after.yaml", "--fail-on=total", status=1)
    mpconv("diff", "before.yaml", "after.yaml", "--fail-on=any", "--max-total-growth=20")


@pytest.mark.parametrize("kinds, status", [
    ("any", 1), ("grown", 1), ("removed", 0), ("removed, flipped", 1), ("total,removed", 0), ("larger", 2), ("", 2)])
def test_fail_on(kinds, status):
    mpconv("diff", RELEASES / "v1", RELEASES / "v2", SHORT_RUN, f"--fail-on={kinds}", "--max-total-growth=20",
           status=status)


def test_the_table_is_aligned_and_coloured_on_request():
    sides = [RELEASES / "v1", RELEASES / "v2", SHORT_RUN]
    text = mpconv("diff", *sides).out
    column = next(line for line in text.splitlines() if "Look at" in line).index("Look at")
    rows = [line for line in text.splitlines() if re.match("grown|shrunk|new|flipped", line)]
    assert [row[column:].split()[0] for row in rows] == [function for _, function in REAL_CHANGES]
    coloured = mpconv("diff", *sides, "--color=always").out
    assert coloured != text and re.sub("\x1b\\[[0-9;]*m", "", coloured) == text
    assert "and 3 more" in mpconv("diff", *sides, "--top=2").out


def test_markdown_sets_a_former_name_apart():
    text = mpconv("diff", RELEASES / "v1", RELEASES / "v2", SHORT_RUN, "--to=markdown").out
    assert "`codec::decode_pixels` (was `decode_pixels`) at `gallery-2.cpp:46:42`" in text


def test_markdown_is_short_and_names_stay_text():
    hostile = "a|b`<img>\x1b[2J"
    after = [context(f"main:{line} feature{line}{'x' * 5000}:1", 2 * MIB) for line in range(4, 60)]
    compare(STEADY, STEADY + after + [context(f"main:99 {hostile}:1", 9 * MIB)])
    mpconv("diff", "before.yaml", "after.yaml", "-o", "comment.md")
    text = Path("comment.md").read_text()
    assert len(text) < 6000 and "37 smaller" in text
    assert "| new | `a\\|b\\x60<img>\\x1b[2J`" in text
    assert "\x1b" not in mpconv("diff", "before.yaml", "after.yaml").out


def test_empty_profiles_and_very_deep_stacks():
    assert verdicts(compare([], [])) == []
    assert verdicts(compare([], STEADY)) == [("new", "main")]
    recursion = [context("main:4 " + "descend:1 " * 20_000 + "descend:2", 9 * MIB)]
    assert changes_between(recursion, scaled(recursion, 3)) == [("grown", "descend")]


@pytest.mark.parametrize("arguments, message", [
    (["v1"], "two inputs"),
    (["-", "-"], "can be read only once"),
    (["v1", "missing"], "missing"),
    (["v1", "../cpu-releases/v1.lines.txt"], "the first is a heap profile"),
    (["v1", "v2", "--normalize", "--fail-on=total"], "could never fail"),
    (["v1", "v2", "--exact", "--min-share=3"], "tolerates nothing"),
    (["v1", "v2", "--exact", "--format=html"], "only text or json"),
])
def test_what_cannot_be_compared_is_refused_and_the_output_is_kept(arguments, message, tmp_path):
    Path("kept").write_text("old")
    assert message in mpconv("diff", *arguments, "-o", tmp_path / "kept", status=2, cwd=RELEASES).err
    assert Path("kept").read_text() == "old"


def test_the_guide():
    for release in ("v1", "v2"):
        shutil.copytree(RELEASES / release, f"{release}/runs")
    assert "take_scanlines" in run_guide("docs/comparing-releases.md").out
    assert "take_scanlines" in Path("comment.md").read_text()
