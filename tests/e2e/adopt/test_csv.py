"""show --format csv."""
import csv
import io
import re
from pathlib import Path

import pytest

from support import FIXTURES, mpconv
from support.guides import fenced_blocks, run_script
from support.handmade import COLD, show, site, write_file, write_sites
from support.made_up_programs import PUSH_BACK

RELEASES, CPU = FIXTURES / "releases", FIXTURES / "cpu-releases"


def rows(*words):
    return list(csv.DictReader(io.StringIO(mpconv("show", *words, "--format=csv").out, newline="")))


def column(name, *words):
    return [row[name] for row in rows(*words)]


def test_a_row_adds_up_the_contexts_of_a_function_with_its_libraries():
    profile = write_sites(site("parse", "main", TotalSize=300, AllocCount=3),
                          site(PUSH_BACK, "parse", "load", TotalSize=400, AllocCount=1, **COLD),
                          site("load", TotalSize=300, AllocCount=9))
    assert [[row[key] for key in ("function", "bytes", "allocations", "cold_bytes", "percent", "contexts")]
            for row in rows(profile)] == [["parse", "700", "4", "400", "70.0000", "2"],
                                          ["load", "300", "9", "0", "30.0000", "1"]]
    assert column("function", profile, "--by=allocations") == ["load", "parse"]
    assert column("function", profile, "--by=lifetime", "--top=1") == ["parse"]
    assert column("bytes", profile, "--class=cold") == ["400"]
    assert column("bytes", profile, "--function=load") == ["400", "300"]


@pytest.mark.parametrize("words, amounts", [
    ([RELEASES / "v2"], ["bytes", "allocations", "contexts"]), ([CPU / "v2.lines.txt"], ["samples", "contexts"]),
    ([CPU / "v2.perf.zst", "--binary", CPU / "bin"], ["samples", "contexts"])])
def test_all_rows_are_there_and_add_up_to_the_totals(words, amounts):
    totals = show(*words)["totals"]
    for amount in amounts:
        assert sum(map(int, column(amount, *words))) == totals[amount]
    assert sum(map(float, column("percent", *words))) == pytest.approx(100, abs=0.01)


def test_every_function_is_listed_unless_top_is_given():
    profile = write_sites(*[site(f"f{number}") for number in range(30)])
    assert (len(rows(profile)), len(rows(profile, "--top=10"))) == (30, 10)


def test_amounts_per_run_do_not_depend_on_the_number_of_runs():
    run = RELEASES / "v2/run1.profdata"
    for once, thrice in zip(rows(run), rows(run, run, run), strict=True):
        assert (thrice["runs"], int(thrice["bytes"])) == ("3", 3 * int(once["bytes"]))
        for key in ("function", "bytes_per_run", "allocations_per_run", "live_bytes"):
            assert once[key] == thrice[key]


def test_callers_are_rows_where_they_are_ranked():
    profile = write_file("cpu.txt", "main:90:0\n 1: work:90\n  1: 90\n")
    assert column("function", profile) == ["work"]
    assert [(row["function"], row["samples"], row["inclusive_percent"]) for row in rows(profile, "--by=inclusive")] == [
        ("work", "90", "100.0000"), ("main", "0", "100.0000")]


@pytest.mark.parametrize("name, cell", [
    ("=1+2", "'=1+2"), ("+SUM(A1)", "'+SUM(A1)"), ("-[Cache init]", "'-[Cache init]"), ("@cmd", "'@cmd"),
    ("  =1", "'  =1"), ("\t=1", r"\x09=1"), ("\r=1", r"\x0d=1"), ('a,"b"\nc', r'a,"b"\x0ac'), ("a;=1+2;b", "a;'=1+2;b"),
    ('";=1', "\";'=1"), ("a-b=c", "a-b=c"), ("größe", "größe")])
def test_a_name_stays_text(name, cell):
    assert column("function", write_sites(site(name))) == [cell]


def test_the_extension_chooses_it_and_an_empty_profile_has_the_header():
    mpconv("show", write_file("empty.yaml", "HeapProfileRecords: []\n"), "-o", "history.csv")
    assert re.fullmatch(r"function,bytes,allocations,[\w,]+\n", Path("history.csv").read_text())


def test_the_example_in_the_manual():
    Path("fixtures").symlink_to(FIXTURES)
    [example] = fenced_blocks("docs/show.md", "console", "A history in CSV")
    command, printed = example.removeprefix("$ ").split("\n", 1)
    assert run_script(command).out == printed
