"""edit, by the hints that then arrive and by what the profile then holds."""
import random
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, profdata
from support.handmade import COLD, findings, frame, show, site, write_file, write_records, write_sites
from support.heap_files import as_data, contexts
from support.hinted_builds import HINTED_SIZES, cold_sizes, depot_profile, write_depot
from support.random_samples import SHAPES, random_profile


def edit(profile, *options, output="edited.profdata"):
    mpconv("edit", profile, *options, "-o", output)
    return output


def id_of(profile, size):
    return next(context["id"] for context in show(profile, "--top=0")["contexts"] if context["bytes"] == size)


def classes(profile, *options):
    return {context["bytes"]: context["class"] for context in show(profile, "--top=0", *options)["contexts"]}


def warnings(profile):
    return {finding["rule"] for finding in findings(profile) if finding["severity"] != "note"}


def test_the_hints_follow_the_classes_that_are_set():
    write_depot()
    profile = depot_profile()
    edited = edit(profile, "--cold", id_of(profile, 64)[:10], "--notcold=shelve", "--cold=shelve", "--drop=load_t")
    assert cold_sizes(edited) == {64, 700, 2000, 4000}
    assert warnings(edited) == set()


def test_a_trimmed_profile_gives_the_same_hints():
    write_depot()
    whole = depot_profile()
    trimmed = edit(whole, "--trim")
    assert cold_sizes(trimmed) == HINTED_SIZES
    assert classes(whole).keys() - classes(trimmed).keys() == {8}
    assert {"reason": "edited-out", "bytes": 8} in show(trimmed)["left_out"]


def test_trimming_keeps_one_context_that_is_not_cold_for_each_parting():
    write_sites(site("new", "a", "x", TotalSize=1, **COLD), site("new", "a", "y", TotalSize=2),
                site("new", "b", "x", TotalSize=3), site("new", "b", "y", TotalSize=4), site("other", TotalSize=5))
    assert classes(edit("heap.yaml", "--trim")) == {1: "cold", 2: "notcold", 4: "notcold"}


@pytest.mark.parametrize("thresholds", [[], ["--memprof-ave-lifetime-cold-threshold=5000"],
                                        ["--memprof-lifetime-access-density-cold-threshold=80"]])
def test_a_class_that_is_set_holds_by_the_given_thresholds_and_by_clangs(thresholds):
    write_sites(site("a", TotalSize=1, AllocCount=99_999_999), site("b", TotalSize=2, **COLD))
    edited = edit("heap.yaml", "--cold=a", "--notcold=b", *thresholds)
    assert classes(edited) == classes(edited, *thresholds) == {1: "cold", 2: "notcold"}


@pytest.mark.parametrize("what, sizes", [("make(", {64, 2000, 8000, 16000, 32000}), ("_Z5replyv", {64}),
                                         ("Source::", {32, 500})])
def test_keep_and_drop_part_a_profile_between_them(what, sizes):
    whole = classes(depot_profile())
    assert classes(edit("depot.profdata", "--keep", what)).keys() == sizes
    assert classes(edit("depot.profdata", "--drop", what)).keys() == whole.keys() - sizes


@pytest.mark.parametrize("pattern", ["depot.cpp", "*.cpp", "freshness/d*"])
def test_a_file_is_selected_by_any_end_of_its_path(pattern):
    assert set(classes(edit(depot_profile(), f"--notcold=file:{pattern}")).values()) == {"notcold"}


def test_a_whole_mangled_name_selects_in_a_profile_without_names():
    mpconv("convert", depot_profile(), "--plain", "-o", "bare.profdata")
    assert classes(edit("bare.profdata", "--keep=_Z5replyv")).keys() == {64}
    assert "give the program with --binary" in mpconv("edit", "bare.profdata", "--keep=reply", status=2).err


@pytest.mark.parametrize("options, cause", [
    (["--cold=nowhere"], "--cold nowhere selects nothing: no function"),
    (["--drop=file:*.rs", "--cold=main"], "no frame is in such a file"),
    (["--keep=0x0123456789abcdef"], "no context has that id"),
    (["--drop="], "is empty"),
    (["--drop=file:*"], "every context would be dropped"),
    (["--trim", "--notcold=file:*"], "no context is cold"),
    (["--cold=main", "--memprof-lifetime-access-density-cold-threshold=0"], "no counters make a context cold"),
    ([], "say what to change"),
])
def test_an_edit_that_cannot_be_made_leaves_the_output_alone(options, cause):
    write_file("older", "older")
    assert cause in mpconv("edit", depot_profile(), *options, "-o", "older", status=2).err
    assert Path("older").read_text() == "older"


def test_the_start_of_several_ids_is_refused():
    write_sites(*(site(frame("f", line)) for line in range(17)))
    starts = [context["id"][:3] for context in show("heap.yaml", "--top=0")["contexts"]]
    assert "give more of its digits" in mpconv("edit", "heap.yaml", "--drop", max(starts, key=starts.count),
                                               status=2).err


@pytest.mark.parametrize("name", ["catalog.v4-full.profdata", "catalog.combined.profdata", "recursion.yaml",
                                  "released-annex-1.profdata"])
def test_repair_changes_nothing_in_a_sound_profile(name):
    profile = FIXTURES / "heap" / name
    assert contexts(edit(profile, "--repair")) == contexts(profile)
    if name.endswith(".profdata"):
        mpconv("merge", profile, "-o", "merged.profdata")
        mpconv("diff", "--exact", "merged.profdata", edit("merged.profdata", "--repair"))


def test_repair_keeps_callees_and_data():
    before, after = as_data(FIXTURES / "heap/typed.yaml"), as_data(edit(FIXTURES / "heap/typed.yaml", "--repair"))
    assert after["DataAccessProfiles"] == before["DataAccessProfiles"]
    assert before["HeapProfileRecords"][1] in after["HeapProfileRecords"]


HELPER = frame("_ZL12small_helperv", 1, 10, inline=True), frame("_Z10read_namesv", 1, 10)
MAKE = frame("_Z4makem", 1, 17)
SLIPS = {
    "missing-copy": ({"_ZL12small_helperv": [site(*HELPER, **COLD)]}, set(), {4000}),
    "copies-disagree": ({"_ZL12small_helperv": [site(*HELPER)], "_Z10read_namesv": [site(*HELPER, **COLD)]},
                        {4000}, {4000}),
    "missing-call-site": ({"_Z4makem": [site(MAKE, frame("_Z10fill_cachev", 1, 10), **COLD),
                                        site(MAKE, frame("_Z5replyv", 1, 12))]}, set(), {2000}),
}


@pytest.mark.parametrize("rule", SLIPS)
def test_a_slip_is_told_with_its_line_and_repaired(rule):
    records, before, after = SLIPS[rule]
    write_depot()
    assert "heap.yaml:" in mpconv("yaml2idx", write_records(records), "-o", "typed.profdata").err
    assert warnings("heap.yaml") == {rule}
    assert cold_sizes("typed.profdata") == before
    assert cold_sizes(edit("heap.yaml", "--repair")) == after
    assert warnings("edited.profdata") == set()


@pytest.mark.parametrize("outer, shown", [(COLD, "cold"), ({}, "notcold")])
def test_show_goes_by_the_outermost_copy_as_clang_does(outer, shown):
    write_records({"_ZL12small_helperv": [site(*HELPER, **({} if outer else COLD))],
                   "_Z10read_namesv": [site(*HELPER, **outer)]})
    assert classes("heap.yaml") == {100: shown}


def test_a_site_in_the_record_of_an_overload_is_told_with_both_signatures():
    err = mpconv("yaml2idx", write_records({"_Z3foov": [site("_Z3fooi", **COLD)]})).err
    assert "heap.yaml:6: warning:" in err and "foo()" in err and "foo(int)" in err


def folded(profile):
    return dict(line.rsplit(" ", 1) for line in mpconv("convert", profile, "--to=folded").out.splitlines())


@pytest.mark.parametrize("shape", SHAPES)
def test_keep_and_drop_part_a_sample_profile_between_them(shape):
    write_file("cpu.txt", random_profile(random.Random(shape).randrange(99), SHAPES[shape]))
    whole = folded("cpu.txt")
    assert folded(edit("cpu.txt", "--keep=zeta", output="a.txt")) == {k: n for k, n in whole.items() if "zeta" in k}
    assert folded(edit("cpu.txt", "--drop=zeta", output="b.txt")) == {k: n for k, n in whole.items() if "zeta" not in k}


def test_totals_shrink_with_the_counts_of_a_sample_profile():
    write_file("cpu.txt", "main:700:1\n 1: 30\n 2: 20 far:20\n 3: near:200\n  1: 50\nidle:0:0\n 1: 0\n")
    assert mpconv("edit", "cpu.txt", "--drop=near", "--drop=idle").out == "main:500:1\n 1: 30\n 2: 20 far:20\n"
    assert mpconv("edit", "cpu.txt", "--keep=near").out == "main:200:0\n 3: near:200\n  1: 50\n"
    assert "--trim cannot apply to a sample profile" in mpconv("edit", "cpu.txt", "--trim", status=2).err


def test_a_dropped_function_leaves_the_list_of_symbols():
    write_file("cpu.txt", "first:9:1\n 1: 9\nsecond:9:1\n 1: 9\n")
    write_file("symbols", "first\nsecond\nunsampled\n")
    profdata("merge", "--sample", "--extbinary", "cpu.txt", "--prof-sym-list=symbols", "-o", "cpu.prof")
    listed = profdata("show", "--sample", "--show-prof-sym-list", edit("cpu.prof", "--drop=second", output="rest.prof"))
    assert listed.out.split()[-2:] == ["first", "unsampled"]


def test_yaml_keeps_its_names_and_is_not_edited_in_place():
    before = Path(write_sites(site("load", **COLD))).read_text()
    assert "would lose its comments" in mpconv("edit", "heap.yaml", "--repair", "-o", "heap.yaml", status=2).err
    assert Path("heap.yaml").read_text() == before
    assert "Function: load," in Path(edit("heap.yaml", "--repair", output="edited.yaml")).read_text()


def test_a_file_for_an_old_compiler_stays_one():
    mpconv("verify", edit(FIXTURES / "heap/catalog.by16-v0.profdata", "--repair"), "--for=clang-16")


def test_an_absolute_path_selects_a_file_that_the_profile_has_by_a_relative_one():
    profile = FIXTURES / "heap/released-annex-1.profdata"
    assert set(classes(edit(profile, "--notcold=file:/srv/tree/catalog.cpp")).values()) == {"notcold"}


def test_trimming_keeps_the_hint_of_sites_that_disagree():
    write_depot()
    stack = (frame("_Z10load_tablev", 2, 10),)
    mpconv("yaml2idx", write_sites(site(*stack, TotalSize=999, **COLD), site(*stack)), "-o", "typed.profdata")
    assert cold_sizes("typed.profdata") == cold_sizes(edit("typed.profdata", "--trim")) == {1000}
    assert "clang 22 follows the largest" in mpconv("idx2yaml", "typed.profdata", "--compact").err
