"""Binary sample profiles that are damaged, or are from a later release."""
import struct
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, profdata
from support.random_samples import SHAPES, random_profile

LINES = FIXTURES / "samples/lines.txt"
SUMMARY, NAMES, SYMBOLS, OFFSETS, METADATA, CONTEXTS, PROFILES = 1, 2, 3, 4, 5, 6, 32
MILLION, FLIPPED_MILLION = b"\xc0\x84\x3d", b"\xc0\x84\x7d"


def extbinary(source):
    return bytearray(mpconv("convert", source, "--to", "sample-extbinary").stdout)


def row_of(data, section):
    return next(at for at in range(18, 242, 32) if struct.unpack_from("<Q", data, at) == (section,))


def start_of(data, section):
    return struct.unpack_from("<Q", data, row_of(data, section) + 16)[0]


def saved(data, name="odd.prof"):
    Path(name).write_bytes(data)
    return name


def assert_not_written(path, cause):
    for words in (["convert", path], ["merge", path, path], ["convert", path, "--to", "sample-text"]):
        assert cause in mpconv(*words, "-o", "out", status=2).err
        assert not Path("out").exists()


@pytest.mark.parametrize("text, form, figure", [
    ("f:9:1\n 1: 1000000\n", "--extbinary", "sum of the counts is 2048576"),
    ("f:9:1\n 1: 1000000\n", "--binary", "sum of the counts is 2048576"),
    ("f:9:1\n 1: g:9\n  1: 1000000\n", "--extbinary", "sum of the counts is 2048576"),
    ("f:9:1\n 1: 1000000\n 2: g:5\n  1: 5\n  !Attributes: 6\n", "--extbinary", "sum of the counts is 2048576"),
    ("f:9:1000000\n 1: 5\n", "--extbinary", "greatest head count is 2048576"),
    ("[f:1 @ g]:9:1\n 1: 1000000\n[g]:1:1\n 1: 7\n", "--extbinary", "sum of the counts is 2048583"),
])
def test_a_count_that_disagrees_with_the_summary_is_refused(text, form, figure):
    profdata("merge", "--sample", form, saved(text.encode(), "in.txt"), "-o", "good.prof")
    mpconv("verify", "good.prof")
    before, _, after = Path("good.prof").read_bytes().rpartition(MILLION)
    bad = saved(before + FLIPPED_MILLION + after)
    assert_not_written(bad, figure)
    assert "summary-count" in mpconv("verify", bad, status=1).out


def test_verify_compares_the_thresholds():
    data = extbinary(LINES)
    data[start_of(data, NAMES) - 1] ^= 1
    assert "other thresholds" in mpconv("verify", saved(data), status=1).out


@pytest.mark.parametrize("text, flags", [
    *((random_profile(shape, SHAPES[shape]), ["--extbinary"]) for shape in SHAPES),
    (random_profile(1, SHAPES["probe-contexts"]), ["--extbinary", "--profile-summary-contextless=0"]),
    (random_profile(1, SHAPES["lines"]), ["--extbinary", "--split-layout"]),
    (f"f:1:1\n 1: {2**64 - 1}\n 2: 7\n", ["--extbinary"]),
    ("f:9:1\n 1: 3\n 2: g:5\n  1: 5\n  !Attributes: 4\n", ["--extbinary"]),
    ("f:9:1\n 1: 3\n 2: g:5\n  1: 5\n  !Attributes: 4\n", ["--binary"]),
    ("[f:1 @ g]:5:5\n 1: 5\n !CFGChecksum: 1\n[g]:7:7\n 1: 7\n !CFGChecksum: 2\n", ["--extbinary"]),
], ids=[*SHAPES, "by-context", "split", "wrapped", "attributes-dropped", "old-format", "two-checksums"])
def test_every_summary_that_llvm_writes_is_accepted(text, flags):
    profdata("merge", "--sample", *flags, saved(text.encode(), "in.txt"), "-o", "theirs.prof")
    assert "summary-count" not in mpconv("verify", "theirs.prof").out
    mpconv("convert", "theirs.prof", "-o", "ours.prof")
    assert "summary-count" not in mpconv("verify", "ours.prof").out


def test_a_function_that_the_offsets_do_not_list_is_refused():
    data = extbinary(saved(b"f:1:1\n 1: 1 g:1\n", "in.txt"))
    data[start_of(data, PROFILES) + 1] = 1
    assert_not_written(saved(data), "lists other functions")


def test_a_function_given_twice_cannot_pass_64_bits():
    data = mpconv("convert", saved(f"f:{2**63}:0\n".encode(), "in.txt"), "--to", "sample-binary").stdout
    assert_not_written(saved(data + data[data.rindex(b"f\0") + 2:]), "64 bits")


def test_an_unknown_section_is_reported_on_and_never_dropped():
    data = bytearray((FIXTURES / "samples/lines.symbols.prof").read_bytes())
    data[row_of(data, SYMBOLS)] = 29
    newer = saved(data)
    assert mpconv("convert", newer, "--to", "folded").out == mpconv("convert", LINES, "--to", "folded").out
    assert "unknown type 29" in mpconv("show", newer).err
    assert "sample-unknown-section" in mpconv("verify", newer).out
    assert_not_written(newer, "the output would lack")
    assert "the output would lack" in mpconv("merge", LINES, newer, status=2).err


@pytest.mark.parametrize("section, bit", [(SUMMARY, 35), (SUMMARY, 38), (NAMES, 35), (SYMBOLS, 32), (OFFSETS, 33),
                                          (METADATA, 34), (CONTEXTS, 32), (PROFILES, 63), (PROFILES, 2), (NAMES, 31)])
def test_an_unknown_flag_is_refused(section, bit):
    data = extbinary(LINES)
    data[row_of(data, section) + 8 + bit // 8] |= 1 << bit % 8
    assert f"type {section} has the unknown flag {bit}" in mpconv("show", saved(data), status=2).err


def test_version_104_is_103_with_another_number():
    data = extbinary(LINES)
    data[9] = 104
    assert extbinary(saved(data)) == extbinary(LINES)
    for version in (102, 105):
        data[9] = version
        assert f"has version {version}" in mpconv("show", saved(data), status=2).err
