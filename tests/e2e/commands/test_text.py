"""Text as editors, shells and scripts save it gives the result of the clean file."""
import gzip
from collections import OrderedDict
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, required_module
from support.handmade import site, write_file
from support.sums import folded, heap

RELAY = ("--binary", FIXTURES / "profgen/relay-lines")
SAMPLES = "café:10:1\n 1: 10\n"
USES = {
    "yaml": (lambda: (FIXTURES / "heap/catalog.yaml").read_text(), ["convert", "runs", "--to=yaml"]),
    "samples": (lambda: SAMPLES, ["merge", "runs", "--text"]),
    "counters": (lambda: (FIXTURES / "perf/lines.counters").read_text(), ["merge", "runs"]),
    "script": (lambda: (FIXTURES / "profgen/relay-lines.script").read_text(), ["profgen", *RELAY, "runs"]),
    "list": (lambda: "# Monday\n3,é.txt\n", ["merge", "-f", "runs/saved"]),
    "budgets": (lambda: "# agreed\n100% café # all of it\n", ["diff", "é.txt", "é.txt", "--budgets=runs/saved"]),
    "words": (lambda: "# the input\né.txt # and no other\n--text\n", ["merge", "@runs/saved"]),
}


def result(use, save, **options):
    text, words = USES[use]
    Path("runs").mkdir(exist_ok=True)
    write_file("é.txt", SAMPLES)
    write_file("runs/saved", save(text()))
    return mpconv(*words, **options)


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_selects_the_encoding(use, encoding):
    clean = result(use, str.encode).out
    assert clean
    assert result(use, lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)).out == clean


@pytest.mark.parametrize("use", [use for use in USES if use != "script"])
def test_lines_may_end_in_a_carriage_return(use):
    assert result(use, lambda text: text.replace("\n", "\r")).out == result(use, str.encode).out


def test_perf_script_with_carriage_returns_is_refused_for_that():
    assert "carriage return alone" in result("script", lambda text: text.replace("\n", "\r"), status=2).err


def test_long_utf_16_within_gzip_and_joined_with_cat():
    text = "".join(f"𝔣{number}:10:1\r\n 1: 10\r\n" for number in range(20_000))
    write_file("saved", gzip.compress(text.encode("utf-16") * 2))
    assert folded("saved") == folded(write_file("clean", text * 2))


def test_utf_16_that_is_cut_short_or_has_no_mark_is_not_guessed_at():
    assert "cut short" in mpconv("show", write_file("cut", SAMPLES.encode("utf-16")[:-1]), status=2).err
    assert "with a byte-order mark" in mpconv("show", write_file("bare", SAMPLES.encode("utf-16-le")), status=2).err


@pytest.mark.parametrize("line", ["\t# by hand\n", "  \t \t# by hand\n", "\t\n", "\t# " + "x" * 20_000 + "\r\n"])
def test_tabs_may_indent_a_comment_in_yaml(line):
    lines = (FIXTURES / "heap/catalog.yaml").read_text().splitlines(keepends=True)[:400]
    lines = lines[:max(number for number, text in enumerate(lines) if text.startswith("  - GUID"))]
    expected = mpconv("yaml2idx", write_file("clean", "".join(lines))).stdout
    assert mpconv("yaml2idx", write_file("noted", line + line.join(lines) + line)).stdout == expected


def test_a_tab_may_not_indent_a_key():
    text = "HeapProfileRecords:\n- GUID: f\n\tAllocSites: []\n"
    assert "tab:3: error" in mpconv("yaml2idx", write_file("tab", text), status=2).err


def test_pythons_dumps():
    yaml = required_module("yaml")
    stored = site("f")

    def dump(**changes):
        records = [{"GUID": "f", "AllocSites": [stored | changes]}]
        return write_file("dump", yaml.dump({"HeapProfileRecords": records}))

    assert folded(dump(Callstack=tuple(stored["Callstack"]))) == "f 100\n"
    assert "plain dict" in mpconv("yaml2idx", dump(MemInfoBlock=OrderedDict(stored["MemInfoBlock"])), status=2).err
    omap = "HeapProfileRecords:\n- !!omap\n  - GUID: f\n"
    assert "plain dict" in mpconv("yaml2idx", write_file("omap", omap), status=2).err


@pytest.mark.parametrize("text", ["# to do\n", "---\n...\n", "---\n# to do\n", "---\n---\n", "--- ~\n"])
def test_a_document_with_nothing_in_it_is_no_empty_profile(text):
    write_file("out", "older")
    assert "write {} for an empty profile" in mpconv("yaml2idx", write_file("in", text), "-o", "out", status=2).err
    assert Path("out").read_text() == "older"


def test_an_empty_profile_and_an_empty_document_beside_a_full_one_are_read():
    printed = mpconv("idx2yaml", write_file("empty", "{}\n")).out
    assert mpconv("idx2yaml", write_file("printed", printed)).out == printed
    assert folded(write_file("both", "---\n---\n" + Path(heap("a")).read_text())) == "f 100\n"
