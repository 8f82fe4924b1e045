"""Folded stacks and pprof, the latter read by the real pprof; and hostile names in every report."""
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import FIXTURES, mpconv, run
from support.handmade import COLD, build_catalog, frame, show, site, write_file, write_sites

SAMPLES = "main:700:1\n 1: 100\n 3: helper:300\n  1: 200\n  2: 100\n"
HOSTILE = b"a\"b'<c>&d;e\nf\x1b[31mg\xff%0A](h)"


def pprof(*args):
    return run("go", "tool", "pprof", *args).out


def heap_profile():
    grow = frame("_ZN6Buffer4growEm", inline=True)
    return write_sites(site(grow, "load", "main", TotalSize=4096, **COLD),
                       site(grow, frame("serve", 1), "main", AllocCount=3, TotalSize=30),
                       site(grow, frame("serve", 2), "main", AllocCount=4, TotalSize=40))


def test_folded_stacks_add_up_lines_of_one_function():
    assert mpconv("convert", heap_profile(), "--to", "folded").out == (
        "main;load;Buffer::grow 4096\nmain;serve;Buffer::grow 70\n")
    mpconv("convert", heap_profile(), "--value", "allocations", "-o", "out.folded")
    assert Path("out.folded").read_text() == "main;load;Buffer::grow 1\nmain;serve;Buffer::grow 7\n"


def test_folded_samples_and_merges():
    samples = write_file("cpu.txt", SAMPLES)
    assert mpconv("convert", samples, "--to", "folded").out == "main 100\nmain;helper 300\n"
    assert mpconv("merge", samples, samples, "--to", "folded").out == "main 200\nmain;helper 600\n"
    assert "has no bytes" in mpconv("convert", samples, "--to", "folded", "--value", "bytes", status=2).err


def test_pprof_reads_bytes_allocations_classes_and_inlining():
    mpconv("convert", heap_profile(), "-o", "heap.pb.gz")
    top = pprof("-top", "-unit=B", "heap.pb.gz")
    assert "Type: bytes" in top
    assert re.search(r"4166B +100% +100% +4166B +100%  Buffer::grow \(inline\)", top)
    assert re.search(r" 7 +87\.50%  serve", pprof("-top", "-sample_index=allocations", "heap.pb.gz"))
    assert "accounting for 4096B" in pprof("-top", "-unit=B", "-tagfocus=class=^cold$", "heap.pb.gz")


def test_the_class_in_pprof_follows_the_thresholds():
    mpconv("convert", heap_profile(), "-memprof-ave-lifetime-cold-threshold=901", "-o", "heap.pb.gz")
    assert set(re.findall(r"class:\[(\w+)\]", pprof("-raw", "heap.pb.gz"))) == {"notcold"}


def test_pprof_has_files_and_lines():
    mpconv("convert", FIXTURES / "heap/catalog.v3.profdata", "--binary", build_catalog("catalog"), "-o", "heap.pb.gz")
    assert re.search(r"load_archive \S*catalog\.cpp:33", pprof("-top", "-lines", "heap.pb.gz"))


def test_pprof_reads_samples():
    mpconv("convert", write_file("cpu.txt", SAMPLES), "-o", "cpu.pprof")
    assert re.search(r"100 +25\.00% +100% +400 +100%  main", pprof("-top", "cpu.pprof"))


@pytest.fixture(name="hostile")
def profile_with_a_hostile_name():
    """In extbinary, where a name may hold any byte but NUL. Its count makes `verify` name the function."""
    stand_in = "x" * len(HOSTILE)
    mpconv("convert", write_file("cpu.txt", f"{stand_in}:{2**64 - 1}:1\n 1: 5\n"), "-o", "plain.prof")
    return write_file("a&b,%<c>\n.prof", Path("plain.prof").read_bytes().replace(stand_in.encode(), HOSTILE))


def assert_inert(output):
    text = output.decode()
    assert "\x1b" not in text
    assert "e\nf" not in text
    assert "&d" in text


def test_a_hostile_name_stays_text_in_show_and_exports(hostile):
    assert_inert(mpconv("show", hostile).stdout)
    assert show(hostile)["source_functions"][0]["function"] == HOSTILE.decode(errors="replace")
    folded = mpconv("convert", hostile, "--to", "folded").stdout
    assert_inert(folded)
    assert (folded.count(b";"), folded.count(b"\n")) == (0, 1)
    mpconv("convert", hostile, "-o", "cpu.pb.gz")
    assert_inert(run("go", "tool", "pprof", "-top", "cpu.pb.gz").stdout)


def test_a_hostile_name_stays_text_in_verify(hostile):
    def report(form):
        return mpconv("verify", hostile, "--format", form).stdout

    assert_inert(report("text"))
    [checked] = json.loads(report("json"))["files"]
    assert checked["path"] == hostile
    assert HOSTILE.decode(errors="replace") in checked["findings"][0]["message"]

    result = json.loads(report("sarif"))["runs"][0]["results"][0]
    assert_inert(result["message"]["text"].encode())
    assert r"\](h)" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%26b%2C%25%3Cc%3E%0A.prof"

    assert_inert(ElementTree.fromstring(report("junit")).find(".//system-out").text.encode())

    assert_inert(report("github"))
    assert b"%250A" in report("github")
    *annotations, closing = report("github").splitlines()
    assert annotations and all(line.startswith(b"::warning file=a&b%2C%25<c>") for line in annotations)
    assert closing.startswith(b"::notice title=mpconv verify::")

    assert_inert(report("markdown"))
    assert not re.search(rb"<c>|\]\(h\)", re.sub(rb"`[^`\n]*`", b"", report("markdown")))
