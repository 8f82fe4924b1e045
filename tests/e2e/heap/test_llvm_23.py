"""Container 14, in which only the records of PGO counters changed."""
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, profdata
from support.handmade import show, write_file
from support.heap_files import contexts

CATALOG = FIXTURES / "heap" / "catalog.v3.profdata"
COUNTERS = FIXTURES / "llvm-23"


def with_header(version, flags=0):
    data = CATALOG.read_bytes()
    return write_file("changed", data[:8] + bytes([version, 0, 0, 0, flags]) + data[13:])


def test_a_heap_profile_suits_23_alone_until_it_is_converted():
    assert contexts(with_header(14)) == contexts(CATALOG)
    assert show("changed")["read_by"] == ["clang-23"]
    mpconv("convert", "changed", "--for=clang-22", "--plain", "-o", "out")
    assert profdata("show", "--memory", "out").out == profdata("show", "--memory", CATALOG).out


def test_an_unknown_flag_of_the_header_is_refused():
    assert "the flags 0x4" in mpconv("show", with_header(14, flags=4), status=2).err


@pytest.mark.parametrize("name", ["bitmap", "counters"])
def test_counters_are_carried_for_23_and_rewritten_for_22(name):
    mpconv("convert", COUNTERS / f"{name}.profdata", "--plain", "-o", "same")
    assert Path("same").read_bytes() == (COUNTERS / f"{name}.profdata").read_bytes()
    profdata("merge", COUNTERS / f"{name}.proftext", "-o", "theirs")
    mpconv("convert", COUNTERS / f"{name}.profdata", "--for=clang-22", "--plain", "-o", "ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()

    mpconv("merge", COUNTERS / f"{name}.profdata", CATALOG, "-o", "both")
    mpconv("convert", "both", "--for=clang-22", "-o", "older")
    assert [show(file)["container_version"] for file in ("both", "older")] == [14, 13]
    assert contexts("older") == contexts(CATALOG)
    ours, theirs = (profdata("show", "--text", "--all-functions", file).out for file in ("older", "theirs"))
    assert ours == theirs


def test_only_counters_of_the_optimiser_go_further_back():
    mpconv("convert", COUNTERS / "counters.profdata", "--for=clang-19", "-o", "out")
    assert "_Z5servev" in profdata("show", "--all-functions", "out").out and show("out")["container_version"] == 12
    refused = mpconv("convert", COUNTERS / "bitmap.profdata", "--for=clang-19", "-o", "out", status=2)
    assert "cannot be rewritten" in refused.err
