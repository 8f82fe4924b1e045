"""diff on a real pair of releases: its gate and its reports."""
import re
from itertools import product
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.guides import fenced_blocks, run_guide
from support.made_up_programs import (MIB, STEADY, changes_between, compare, context, diff_json, scaled, verdicts,
                                      write_profile)

RELEASES = FIXTURES / "releases"
SHORT_RUN = "--memprof-ave-lifetime-cold-threshold=1"
REAL_CHANGES = [("shrunk", "codec::decode_pixels"), ("grown", "take_scanlines"), ("new", "sign_request"),
                ("grown", "log_request"), ("flipped", "load_fonts")]
SIDES = ["run1.profdata", "run2.profdata", "."]


@pytest.mark.parametrize("before, after", product(SIDES, SIDES))
def test_harmless_edits_to_a_real_program_are_quiet(before, after):
    result = diff_json(RELEASES / "v1" / before, RELEASES / "v2-same" / after, SHORT_RUN, "--fail-on=any")
    assert result["changes"] == [] and result["similarity_percent"] > 95
    assert result["before"]["matched"]["unmatched"]["contexts"] == 0


@pytest.mark.parametrize("release, side", product(["v1", "v2-same"], SIDES))
def test_each_real_change_is_one_entry_under_its_function(release, side):
    assert verdicts(diff_json(RELEASES / release / side, RELEASES / "v2" / side, SHORT_RUN)) == REAL_CHANGES


def test_the_same_changes_are_found_without_names():
    for release in ("v1", "v2"):
        mpconv("convert", RELEASES / release / "run1.profdata", "--plain", "-o", f"{release}.profdata")
    nameless = diff_json("v1.profdata", "v2.profdata", SHORT_RUN)
    assert [change["kind"] for change in nameless["changes"]] == [kind for kind, _ in REAL_CHANGES]
    assert "--before-binary" in mpconv("diff", "v1.profdata", "v2.profdata").err


def test_the_json_of_a_change():
    result = diff_json(RELEASES / "v1", RELEASES / "v2", SHORT_RUN)
    shrunk, _, new, _, flipped = result["changes"]
    assert result["before"]["runs"] == 2
    assert shrunk["renamed_from"] == "decode_pixels(unsigned long)"
    functions = [frame["function"].split("(")[0] for frame in new["stack"]]
    assert functions == ["take_buffer", "sign_request", "process", "main"]
    assert new["frame"] == new["stack"][1]
    assert (new["bytes_before"], new["class_before"]) == (0, None)
    assert (flipped["bytes_after"], flipped["class_before"], flipped["class_after"]) == (1 << 19, "notcold", "cold")


@pytest.mark.parametrize("kinds, status", [
    ("any", 1), ("grown", 1), ("removed", 0), ("removed, flipped", 1), ("total,removed", 0), ("larger", 2), ("", 2)])
def test_fail_on(kinds, status):
    mpconv("diff", RELEASES / "v1", RELEASES / "v2", SHORT_RUN, f"--fail-on={kinds}", "--max-total-growth=20",
           status=status)


def test_every_format_says_whether_the_gate_passes():
    sides = [RELEASES / "v1", RELEASES / "v2"]
    failed = diff_json(*sides, "--fail-on=new,removed,grown", status=1)
    assert (failed["ok"], failed["failed_on"]) == (False, ["grown", "new"])
    assert (diff_json(*sides, "--fail-on=removed")["ok"], diff_json(*sides)["failed_on"]) == (True, [])
    for form in ("text", "markdown", "html"):
        assert "The gate fails on grown, new" in mpconv("diff", *sides, "--fail-on=new,grown", "--to", form,
                                                        status=1).out
        assert "The gate passes" in mpconv("diff", *sides, "--fail-on=removed", "--to", form).out
        assert "The gate" not in mpconv("diff", *sides, "--to", form).out


@pytest.mark.parametrize("sides", [["hollow", "full"], ["full", "hollow"], ["hollow", "hollow"]])
def test_a_gate_refuses_an_empty_side(sides):
    write_profile("full", STEADY)
    write_profile("hollow", [])
    assert "hollow: error: it has no bytes" in mpconv("diff", *sides, "--fail-on=any", status=2).err
    assert "100%" not in mpconv("diff", *sides).out.split("Overall")[1].splitlines()[0].replace("-100", "")


def test_allocations_are_compared_on_request():
    pooled, single = context("main:4 make_nodes:1", MIB, count=10), context("main:4 make_nodes:1", MIB, count=100_000)
    assert changes_between([pooled], [single]) == []
    result = compare([*STEADY, pooled], [*STEADY, single], "--value=allocations")
    assert verdicts(result) == [("grown", "make_nodes")] and result["total_grew"]
    assert (result["value"], round(result["changes"][0]["percent_after"])) == ("allocations", 91)
    assert re.search(r"grown +10 +100,000 +\+99,990 ",
                     mpconv("diff", "before.yaml", "after.yaml", "--value=allocations").out)


def test_a_gate_on_allocations_needs_them_and_counts_empty_ones():
    uncounted = write_profile("uncounted", [context("main:1 load:1", MIB, count=0)])
    said = mpconv("diff", uncounted, uncounted, "--value=allocations", "--fail-on=any", status=2).err
    assert "no allocations" in said
    assert compare(STEADY, [*STEADY, context("main:4 load:1", 0, count=9000)], "--value=allocations")["total_grew"]


def test_a_kind_that_cannot_be_found_is_named():
    sides = [RELEASES / "v1", RELEASES / "v2-same", "--normalize"]
    assert "--fail-on total has no effect" in mpconv("diff", *sides, "--fail-on=new,total").err
    assert mpconv("diff", *sides, "--fail-on=any").err == ""


def test_the_order_of_equal_contexts_does_not_matter():
    before = [context(f"main:4 user{number}:1 helper:{line}", MIB) for number in range(3) for line in (1, 2)]
    after = scaled(before, 3) + [context(f"main:9 feature{number}:1", 2 * MIB) for number in range(3)]
    assert compare(before, after)["changes"] == compare(before[::-1], after[::-1])["changes"]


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
    (["v1", "v2", "--value=lifetime"], "use --value bytes or allocations"),
    (["../cpu-releases/v1.lines.txt", "../cpu-releases/v2.lines.txt", "--fail-on=retained"], "could never fail"),
    (["v1", "v2", "--exact", "--min-share=3"], "tolerates nothing"),
    (["v1", "v2", "--exact", "--format=html"], "only text or json"),
])
def test_what_cannot_be_compared_is_refused_and_the_output_is_kept(arguments, message, tmp_path):
    Path("kept").write_text("old")
    assert message in mpconv("diff", *arguments, "-o", tmp_path / "kept", status=2, cwd=RELEASES).err
    assert Path("kept").read_text() == "old"


def test_the_guide():
    guide = "docs/comparing-releases.md"
    Path("fixtures").symlink_to(FIXTURES)
    printed = run_guide(guide).out
    for quoted in fenced_blocks(guide, "text"):
        assert quoted in printed
    assert fenced_blocks(guide, "ini") == [Path("gallery.budgets").read_text()]
    assert "take_scanlines" in Path("comment.md").read_text()
