"""`show`: counting, classes against real clang, filters and the text for people."""
import json
import random
import re
from pathlib import Path

import pytest

from support import FIXTURES, llvm_yaml, mpconv, profdata, run
from support.handmade import COLD, PROFILING, build_catalog, frame, show, site, write_file, write_records, write_sites

HEAP = FIXTURES / "heap"
MATCH = re.compile(r"MemProf (\w+) context with id (\d+) has total profiled size (\d+)")
SAMPLES = """\
main:1000:1
 1: 100
 2: 50 work:50
 3: helper:300
  1: 200
  2.1: 100
work:600:50
 1: 600
 2: 0
"""
CONTEXTS = """\
[main:2 @ work]:500:5
 1: 500
[main:2 @ work:3 @ work]:70:5
 1: 70
[main:4 @ work]:30:5
 1: 30
[main]:400:1
 1: 400
"""


def clang_contexts(source, profile, *options):
    passed_on = [word for option in ("-memprof-print-match-info", *options) for word in ("-mllvm", option)]
    printed = run("clang++-22", "-O2", *PROFILING, f"-fmemory-profile-use={profile}",
                  *passed_on, "-c", source, "-o", "out.o").err
    return {int(number): (heat, int(size)) for heat, number, size in MATCH.findall(printed)}


def our_contexts(profile, *options):
    listed = show(profile, "--top", 0, *options)["contexts"]
    return {int(context["id"], 16): (context["class"], context["bytes"]) for context in listed}


def leaves(report):
    return [context["stack"][0]["function"] for context in report["contexts"]]


def test_ids_classes_and_sizes_of_a_real_run_are_clangs():
    expected = clang_contexts(HEAP / "catalog.cpp", HEAP / "catalog.v3.profdata")
    assert {heat for heat, _ in expected.values()} == {"cold", "notcold"}
    assert expected.items() <= our_contexts(HEAP / "catalog.v3.profdata").items()


@pytest.mark.parametrize("options", [
    [],
    ["-memprof-use-hot-hints"],
    ["-memprof-use-hot-hints", "-memprof-min-ave-lifetime-access-density-hot-threshold=0",
     "-memprof-ave-lifetime-cold-threshold=0", "-memprof-lifetime-access-density-cold-threshold=0.04"],
])
def test_classes_at_the_thresholds_are_clangs(options):
    chance = random.Random(4)
    blocks = [(1000, 199_999_999, 0), (10**8, 2 * 10**13, 499_999_999), (1, 1, 100_000), (1, 1, 100_001)]
    for _ in range(100):
        count = chance.choice([1, 3, 1000, 2**24 + 1, 10**9])
        blocks.append((count, count * 200_000 + chance.randint(-9, 9), max(0, count * 5 + chance.randint(-3, 3))))
    sites = [site(frame("make", 0, 34), f"caller_{number}", AllocCount=count, TotalLifetime=lifetime,
                  TotalLifetimeAccessDensity=density) for number, (count, lifetime, density) in enumerate(blocks)]
    mpconv("yaml2idx", write_sites(*sites), "-o", "heap.profdata")
    source = write_file("make.cpp", 'extern "C" char *make() { return new char[9]; }\n')
    assert our_contexts("heap.profdata", *options) == clang_contexts(source, "heap.profdata", *options)


def test_copies_count_once_and_recurrences_add_up():
    chain = [frame("grow", inline=True), frame("grow", 5, inline=True), frame("load")]
    profile = write_sites(site(*chain, TotalSize=64), site(*chain, TotalSize=64), site(*chain, TotalSize=7),
                          site(*[{**entry, "IsInlineFrame": False} for entry in chain], TotalSize=1000))
    expected = {"contexts": 1, "bytes": 1135, "allocations": 4, "live_bytes": 114}
    assert show(profile)["totals"] == expected
    mpconv("merge", profile, "-o", "merged.profdata")
    assert show("merged.profdata")["totals"] == expected


def test_a_site_kept_only_in_an_outer_record_counts():
    profile = write_records({"outer": [site(frame("inner", inline=True), "outer")]})
    assert show(profile)["totals"]["bytes"] == 100


def test_sites_that_disagree_are_not_cold_until_merged():
    profile = write_sites(site("keep", **COLD), site("keep", TotalLifetimeAccessDensity=1))
    [context] = show(profile)["contexts"]
    assert context["class"] == "notcold"
    assert "where they disagree" in mpconv("show", profile, "--context", context["id"]).out


def test_several_inputs_show_as_their_merge_does():
    first = write_sites(site("keep", **COLD), site("other"), path="first.yaml")
    second = write_sites(site("keep", TotalLifetimeAccessDensity=1), path="second.yaml")
    mpconv("merge", first, second, "-o", "merged.profdata")
    assert show(first, second)["contexts"] == show("merged.profdata")["contexts"]
    assert show(first, second)["classes"]["cold"] == {"contexts": 1, "bytes": 200}


@pytest.mark.parametrize("options, expected", [
    ([], ["big", "many", "old"]),
    (["--top", 2], ["big", "many"]),
    (["--by", "allocations", "--top", 1], ["many"]),
    (["--by", "lifetime"], ["old", "many", "big"]),
    (["--by", "density", "--top", 1], ["big"]),
    (["--class", "cold"], ["old"]),
    (["--function", "Parser::run"], ["many", "old"]),
    (["--function", "_ZN6Parser", "--class", "notcold"], ["many"]),
    (["--function", "absent"], []),
])
def test_ranking_and_filters(options, expected):
    profile = write_sites(site("old", "_ZN6Parser3runEv", TotalSize=1, **COLD), site("big", "main", TotalSize=5000),
                          site("many", "_ZN6Parser3runEv", AllocCount=100, TotalLifetime=2_000_000))
    assert leaves(show(profile, *options)) == expected


def test_a_short_list_is_the_start_of_the_whole_one():
    chance = random.Random(1)
    profile = write_sites(*[site(f"f{number}", TotalSize=chance.randrange(9)) for number in range(200)])
    whole = leaves(show(profile, "--top", 0))
    for top in (1, 7, 32, 33, 500):
        assert leaves(show(profile, "--top", top)) == whole[:top]


def test_a_context_is_headed_by_the_first_frame_outside_the_library():
    push = "_ZNSt6vectorIiSaIiEE9push_backERKi"
    load = "_ZN5CacheINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEE4loadEv"
    profile = write_sites(site(push, frame(load, 3, 9), "main", TotalSize=3 << 20, **COLD))
    text = mpconv("show", profile).out
    assert re.search(r"3\.0 MiB +100% +1 +900\.0 s .* cold +0x\w{8}  Cache<\.\.\.>::load  \+3:9\n +from main", text)
    assert "push_back" not in text
    assert "push_back" in mpconv("show", profile, "--frames", 0).out


def test_names_files_and_lines_come_from_the_binary_or_the_annex():
    expected = r"cold .* new_text  catalog\.cpp:26:15\n +from load_archive  catalog\.cpp:33:9"
    binary = build_catalog("catalog")
    assert re.search(expected, mpconv("show", HEAP / "catalog.v3.profdata", "--binary", binary).out)
    mpconv("convert", HEAP / "catalog.v3.profdata", "--binary", binary, "-o", "named.profdata")
    assert re.search(expected, mpconv("show", "named.profdata").out)


def test_a_file_without_names_says_how_to_get_them():
    done = mpconv("show", HEAP / "catalog.v3.profdata")
    assert "--binary" in done.err
    assert "container 13, MemProf V3, 4 fields, no checksum" in done.out
    assert show(HEAP / "catalog.by16-v0.profdata")["read_by"] == ["clang-16", "clang-17", "clang-18", "clang-19"]
    assert show(HEAP / "catalog.combined.profdata")["pgo_counters"]
    assert not show(HEAP / "catalog.v3.profdata")["pgo_counters"]


def test_one_context_is_explained_by_either_form_of_its_id():
    profile = write_sites(site("a", "main", TotalLifetime=199_000, TotalLifetimeAccessDensity=4), site("b"))
    number = show(profile, "--function", "main")["contexts"][0]["id"]
    text = mpconv("show", profile, "--context", number[:8].upper()).out
    assert "199.0 s on average: too short" in text
    assert "0.040 accesses per byte per second: few enough" in text
    assert mpconv("show", profile, "--context", int(number, 16)).out == text


def test_memory_prints_what_llvm_prints():
    assert mpconv("show", "--memory", HEAP / "catalog.v3.profdata").out == llvm_yaml(HEAP / "catalog.v3.profdata")


def test_colour_adds_nothing_but_colour():
    coloured = mpconv("show", HEAP / "catalog.yaml", "--color", "always").out
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == mpconv("show", HEAP / "catalog.yaml").out


@pytest.mark.parametrize("args, message", [
    (["heap.yaml", "--by", "samples"], "cannot be ranked by 'samples'"),
    (["heap.yaml", "--context", "12"], "no context has the id"),
    (["heap.yaml", "--class", "hot"], "--memprof-use-hot-hints"),
    (["heap.yaml", "--memory", "--top", 3], "--top cannot apply"),
    (["heap.yaml", "cpu.txt"], "cpu.txt: error: this is a sample profile"),
    (["cpu.txt", "--class", "cold"], "--class cannot apply"),
])
def test_what_makes_no_sense_is_refused(args, message):
    write_sites(site("main"))
    write_file("cpu.txt", SAMPLES)
    assert message in mpconv("show", *args, status=2).err


def own_and_inclusive(groups):
    return [(group["function"], group["own"], group["inclusive"]) for group in groups]


def test_functions_of_a_nested_profile_in_text_and_extbinary():
    profdata("merge", "--sample", "--extbinary", write_file("cpu.txt", SAMPLES), "-o", "cpu.prof")
    for profile in ("cpu.txt", "cpu.prof"):
        report = show(profile)
        assert (report["kind"], report["probe_based"], report["totals"]["samples"]) == ("sample", False, 1050)
        assert own_and_inclusive(report["source_functions"]) == [
            ("work", 600, 600), ("helper", 300, 300), ("main", 150, 450)]
    [inlined] = [context["stack"] for context in report["contexts"] if context["samples"] == 200]
    assert [(entry["function"], entry["line_offset"], entry["inline"]) for entry in inlined] == [
        ("helper", 1, True), ("main", 3, False)]


def test_calling_contexts_and_recursion():
    report = show(write_file("cpu.txt", CONTEXTS), "--by", "inclusive")
    assert report["context_sensitive"]
    assert own_and_inclusive(report["source_functions"]) == [("main", 400, 1000), ("work", 600, 600)]
    assert own_and_inclusive(report["call_paths"]) == [
        ("main", 400, 1000), ("work", 500, 570), ("work", 70, 70), ("work", 30, 30)]
    assert re.search(r"500 +50\.0% +570 +57\.0% +work\n +from main  \+2\n", mpconv("show", "cpu.txt").out)


def test_counts_repeated_in_a_base_profile_count_once():
    text = "main:30:1\n 1: 10\n 2: work:20\n  1: 20\n  !Attributes: 4\nwork:20:1\n 1: 20\n"
    assert show(write_file("cpu.txt", text))["totals"]["samples"] == 30


def test_the_extension_of_the_output_chooses_the_format():
    profile = write_sites(site("load"))
    mpconv("show", profile, "-o", "shown.json")
    assert json.loads(Path("shown.json").read_text())["totals"]["bytes"] == 100
    mpconv("show", profile, "-o", "shown.json", "--format=text")
    assert Path("shown.json").read_text().startswith("File")


def test_a_short_name_has_no_abi_tag():
    assert " read_name  +1:2" in mpconv("show", write_sites(site("_Z9read_nameB5cxx11v"))).out
