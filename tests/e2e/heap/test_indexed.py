"""Indexed files against real llvm-profdata and clang."""
import json
import random
import struct
from pathlib import Path

import pytest

from support import FIXTURES, llvm_yaml, mpconv, profdata, run
from support.guides import run_guide

HEAP = FIXTURES / "heap"
STRINGS = ["plain", "dir/file.h", "1e5", "0x1f", "true", "null", "~", "it's", " edge ", "a, b", "-x", "yes", "é",
           "line\nbreak", "tab\tbed", "\u00a0\u200b\ufeff", "x" * 120]


def random_yaml(chance):
    guids = [hex(chance.getrandbits(chance.choice([12, 64]))) for _ in range(120)]
    frames = [{"Function": chance.choice(guids), "LineOffset": chance.getrandbits(chance.choice([3, 32])),
               "Column": chance.getrandbits(chance.choice([3, 32])), "IsInlineFrame": chance.random() < 0.3}
              for _ in range(40)]

    def stack():
        return chance.choices(frames, k=chance.choice([1, 2, 3, 150])) + frames[:chance.randrange(4)]

    def block():
        return {"AllocCount": chance.randint(1, 5), "TotalSize": chance.getrandbits(40),
                "TotalLifetime": chance.getrandbits(21), "TotalLifetimeAccessDensity": chance.randrange(30)}

    records = [{"GUID": guid,
                "AllocSites": [{"Callstack": stack(), "MemInfoBlock": block()} for _ in range(chance.randrange(3))],
                "CallSites": [{"Frames": stack(), "CalleeGuids": chance.sample(guids, chance.randrange(8))}
                              for _ in range(chance.randrange(3))]}
               for guid in sorted(set(guids))[:chance.choice([2, 50, 100])]]
    sampled = [{"Symbol": text, "AccessCount": chance.randrange(4), "Locations": [{"FileName": text, "Line": 3}]}
               for text in STRINGS]
    data = {"SampledRecords": sampled + [{"Hash": 7, "AccessCount": 2}], "KnownColdSymbols": chance.sample(STRINGS, 6),
            "KnownColdStrHashes": [chance.getrandbits(64) for _ in range(9)]}
    return "---\n" + json.dumps({"HeapProfileRecords": records, "DataAccessProfiles": data}, ensure_ascii=False)


def contents(printed):
    """The records, in no particular order."""
    return sorted(printed.split("HeapProfileRecords:")[1].removesuffix("\n...\n").split("\n  - GUID:"))


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("seed", range(4))
def test_bytes_and_text_equal_llvms(seed, version):
    Path("in.yaml").write_text(random_yaml(random.Random(seed)).replace("\ufeff", "\\uFEFF"))
    options = [f"--memprof-version={version}"] + ["--memprof-full-schema"] * (seed % 2)
    profdata("merge", "in.yaml", *options, "-o", "theirs")
    assert mpconv("yaml2idx", "in.yaml", "--for", "clang-22", "--plain", *options).stdout == Path("theirs").read_bytes()
    assert mpconv("idx2yaml", "theirs").out == llvm_yaml("theirs")


def test_an_empty_profile_prints_as_llvms():
    mpconv("yaml2idx", "-", "-o", "out", stdin=b"{}")
    assert mpconv("idx2yaml", "out").out == llvm_yaml("out")


@pytest.mark.parametrize("name", ["by16-v0", "by19-v0", "by19-v1"])
def test_files_that_llvm_22_cannot_read(name):
    mpconv("convert", HEAP / f"catalog.{name}.profdata", "--for", "clang-22", "-o", "out")

    def stacks_and_sizes(printed):
        return sorted(line for line in printed.splitlines() if "Function" in line or "TotalSize" in line)

    assert stacks_and_sizes(llvm_yaml("out")) == stacks_and_sizes((HEAP / "catalog.yaml").read_text())


@pytest.mark.parametrize("release", [16, 19, 22])
def test_clang_applies_the_cold_hint(release):
    mpconv("idx2yaml", HEAP / "catalog.v4-full.profdata", "-o", "in.yaml")
    mpconv("yaml2idx", "in.yaml", "--for", f"clang-{release}", "-o", "out")
    flag = "-fprofile-use" if release == 16 else "-fmemory-profile-use"
    ir = run(f"clang++-{release}", "-O2", "-gmlt", "-fdebug-info-for-profiling", f"{flag}=out", "-S", "-emit-llvm",
             "-o", "-", HEAP / "catalog.cpp").out
    assert '"cold"' in ir
    assert '"notcold"' in ir


@pytest.mark.parametrize("release, container", [(16, 9), (17, 10), (18, 11), (19, 12), (21, 12), (22, 13), (23, 13)])
def test_each_release_gets_its_container(release, container):
    mpconv("convert", HEAP / "catalog.v3.profdata", "--for", f"clang-{release}", "-o", "out")
    assert Path("out").read_bytes()[8] == container
    assert mpconv("idx2yaml", "out").out.count("Callstack") == (HEAP / "catalog.yaml").read_text().count("Callstack")


def test_pgo_data_survives_a_rewrite():
    def counters(path):
        return profdata("show", "--all-functions", "--counts", "--ic-targets", "--memop-sizes", "--binary-ids",
                        "--show-vtables", "--temporal-profile-traces", path).out

    original = HEAP / "catalog.combined.profdata"
    mpconv("convert", original, "--memprof-version=2", "-o", "out")
    assert "Temporal Profile Trace 0" in counters("out")
    assert counters("out") == counters(original)
    assert contents(llvm_yaml("out")) == contents(llvm_yaml(original))
    assert "cannot hold the PGO counters" in mpconv("idx2yaml", original).err
    assert "cannot be rewritten for clang-16" in mpconv("convert", original, "--for", "clang-16", status=2).err


def test_what_a_version_cannot_hold_or_needs_is_warned_of():
    assert "cannot hold" not in mpconv("yaml2idx", HEAP / "typed.yaml").err
    warnings = mpconv("yaml2idx", HEAP / "typed.yaml", "--for", "clang-16").err
    assert "cannot hold callee GUIDs, so 2 are left out" in warnings
    assert "cannot hold data-access records, so 4 are left out" in warnings
    assert "lacks MaxAccessCount, MinSize, MinLifetime" in warnings
    refused = mpconv("yaml2idx", HEAP / "typed.yaml", "--for=clang-20", "--memprof-version=4", status=2)
    assert "would not read" in refused.err


def test_a_newer_version_names_both_numbers():
    original = (HEAP / "catalog.v3.profdata").read_bytes()
    section = struct.unpack_from("<Q", original, 40)[0]
    for offset, value, message in [(8, 15, "container version 15, and the newest that this mpconv knows is 14"),
                                   (section, 5, "MemProf version 5, and the newest that this mpconv knows is 4")]:
        newer = original[:offset] + bytes([value]) + original[offset + 1:]
        assert f"byte {offset}: error: this is {message}" in mpconv("idx2yaml", "-", stdin=newer, status=2).err


def test_a_released_annex_opens_whole():
    done = mpconv("idx2yaml", HEAP / "released-annex-1.profdata", "--names")
    assert done.err == ""
    assert "Function: _Z12load_archivev," in done.out
    assert "Function: 0x" not in done.out


def test_the_annex_follows_llvms_bytes_and_holds_no_path():
    Path("copy.yaml").write_bytes((HEAP / "typed.yaml").read_bytes())
    whole = mpconv("yaml2idx", "copy.yaml").stdout
    assert whole.startswith(mpconv("yaml2idx", "copy.yaml", "--plain").stdout + b"MPCANNEX")
    assert whole == mpconv("yaml2idx", HEAP / "typed.yaml").stdout


def test_the_guide_to_moving_gives_llvms_bytes():
    Path("app.yaml").write_bytes((HEAP / "catalog.yaml").read_bytes())
    run_guide("docs/from-llvm-profdata.md", "Commands")
    assert Path("ours.profdata").read_bytes() == Path("theirs.profdata").read_bytes()
