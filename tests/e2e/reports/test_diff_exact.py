"""diff --exact: the same contents in any format are the same, and any one edit is listed."""
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.made_up_programs import diff_json

HEAP, SAMPLES = FIXTURES / "heap", FIXTURES / "samples"


@pytest.mark.parametrize("first, second", [
    (HEAP / "catalog.yaml", HEAP / "catalog.v3.profdata"),
    (HEAP / "catalog.v2.profdata", HEAP / "catalog.v3.profdata"),
    (SAMPLES / "contexts.txt", SAMPLES / "contexts.compressed.prof"),
    (SAMPLES / "lines.txt", SAMPLES / "lines.old.prof"),
    (SAMPLES / "vtables.txt", SAMPLES / "vtables.prof"),
])
def test_formats_do_not_matter(first, second):
    assert mpconv("diff", "--exact", first, second).out == "The contents are the same.\n"


@pytest.mark.parametrize("name", ["typed.yaml", "catalog.combined.profdata"])
def test_a_conversion_keeps_the_contents(name):
    mpconv("convert", HEAP / name, "--memprof-version=4", "-o", "copy.profdata")
    assert diff_json(HEAP / name, "copy.profdata", "--exact") == {"same": True, "differences": []}


def differences_after(path, old, new):
    text = path.read_text()
    assert old in text
    Path("edited").write_text(text.replace(old, new, 1))
    return diff_json(path, "edited", "--exact", status=1)["differences"]


def test_a_changed_counter_is_shown_with_both_values():
    [difference] = differences_after(HEAP / "typed.yaml", "TotalSize: 1048576", "TotalSize: 1048577")
    assert (difference["kind"], difference["what"]) == ("changed", "allocation site")
    assert (difference["before"], difference["after"]) == ({"TotalSize": 1048576}, {"TotalSize": 1048577})
    assert "TotalSize: 1048576 -> 1048577" in mpconv("diff", "--exact", HEAP / "typed.yaml", "edited", status=1).out


def test_an_inline_flag_is_a_difference():
    found = differences_after(HEAP / "typed.yaml", "IsInlineFrame: true", "IsInlineFrame: false")
    assert [(each["kind"], each["stack"][0]["inline"]) for each in found] == [("added", False), ("removed", True)]


@pytest.mark.parametrize("path", [HEAP / "typed.yaml", SAMPLES / "vtables.txt"])
def test_every_number_in_a_file_matters(path):
    lines = path.read_text().splitlines()
    numbered = [number for number, line in enumerate(lines) if line[-1:].isdigit() and not line.startswith("#")]
    assert len(numbered) > 3
    for number in numbered[:15]:
        last_digit = "1" if lines[number][-1] != "1" else "2"
        edited = [*lines[:number], lines[number][:-1] + last_digit, *lines[number + 1:]]
        Path("edited").write_text("\n".join(edited) + "\n")
        mpconv("diff", "--exact", path, "edited", status=1)


def test_fields_and_counters_that_only_one_side_has_are_named_once():
    found = diff_json(HEAP / "catalog.v4-full.profdata", HEAP / "catalog.combined.profdata", "--exact", status=1)
    listed = [(each["kind"], each["what"], each["name"]) for each in found["differences"]]
    assert listed.count(("removed", "field", "MaxSize")) == 1
    assert ("added", "checksum of PGO data", "counters") in listed
