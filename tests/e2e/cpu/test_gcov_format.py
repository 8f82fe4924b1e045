"""Reading and writing GCC's sample profiles, without a compiler."""
import json
from pathlib import Path

import pytest
from support import FIXTURES, capped_mpconv, mpconv, profdata
from support.gcov_files import as_gcc_12_sees, body, file_for_llvm, line, words

SAMPLES = FIXTURES / "samples"
TEXT = (SAMPLES / "for-gcc.txt").read_text()


def written(text, *options, **more):
    Path("in.txt").write_text(text)
    return mpconv("convert", "in.txt", "--to=gcov", *options, **more)


def read(data, **options):
    Path("in.afdo").write_bytes(data)
    return capped_mpconv("convert", "in.afdo", **options)


def test_the_form_of_llvm_profdata_gives_its_text():
    leaf = body(1, [line(1, 400), line(2, 0)], [(3, body(2, [line(0, 9, 65535)]))])
    lines = [line(1, 900), line(3, 70, 1, [(2, 50), (1, 20)]), line(1, 5)]
    main = body(0, lines, [(2, leaf), (2, leaf), (65535, leaf)])
    data = file_for_llvm(["main", "leaf", "other.isra.0", "four"], [(5, main), (3, leaf), (2, main), (0, body(3))])
    data += words(0xAE000000, 0, 0, 0xAF000000, 384) + bytes(range(256)) * 6
    ours = read(data).out
    assert " 3.1: 70 other.isra.0:50 leaf:20\n" in ours
    assert ours == profdata("merge", "--sample", "--text", "in.afdo").out


@pytest.mark.parametrize("release, version, readers", [(11, 1, "up to 11"), (14, 2, "12 to 15"), (16, 3, "16")])
def test_each_version_reads_back_and_stays_in_a_merge(release, version, readers):
    data = written(TEXT, "--for-gcc", release).stdout
    assert data.startswith(b"adcg" + words(version))
    assert data == (SAMPLES / f"for-gcc-{release}.afdo").read_bytes()
    kept = TEXT.replace(" _Z5otheri:50 leaf:20", "") if release == 11 else TEXT
    assert read(data).out == kept
    Path("in.txt").write_text(kept)
    assert f"GCC {readers}\n" in mpconv("show", "in.afdo").out
    mpconv("merge", "in.afdo", "--weighted-input=2,in.afdo", "-o", "sum.afdo")
    assert Path("sum.afdo").read_bytes()[:8] == data[:8]
    assert mpconv("convert", "sum.afdo").out == mpconv("merge", "--weighted-input=3,in.txt").out


def test_gcc_11_gets_no_call_targets():
    assert "the targets of calls are left out" in written(TEXT, "--for-gcc=11").err
    assert not written(TEXT, "--for-gcc=12").err


def test_gcc_12_finds_the_greatest_count_of_a_line_and_the_sum_of_a_functions_copies():
    text = "step:0:1\n 1: 5\n 1.1: 90\n 1.2: 7\nstep.isra.0:0:2\n 2: 30\nstep.part.1.cold:0:0\n 2: 4\n"
    assert as_gcc_12_sees(written(text).stdout) == {"step": {1: 90, 2: 34}}
    assert read(written(text).stdout).out.startswith("step:136:3\n")
    assert "step.isra.0:" in read(written(text, "--for-gcc=16").stdout).out


def test_a_part_that_was_inlined_again_joins_its_function_and_recursion_does_not():
    text = "walk:0:1\n 1: 9\n 0: walk:0\n  2: 6\n 3: walk:0\n  1: 4\n"
    assert read(written(text).stdout).out == "walk:19:1\n 1: 9\n 2: 6\n 3: walk:4\n  1: 4\n"


def test_inlinees_lose_their_discriminators_for_a_gcc_that_has_none():
    text = "main:9:1\n 1.2: leaf:4\n  1: 4\n 1.3: leaf:5\n  1: 5\n"
    assert read(written(text).stdout).out == text
    assert read(written(text, "--for-gcc=12").stdout).out == "main:9:1\n 1: leaf:9\n  1: 9\n"


def test_afdo_names_gccs_format_only_for_what_is_known_to_be_for_gcc():
    def format_of(*args):
        done = mpconv("convert", *args)
        return json.loads(mpconv("show", args[-1], "--format=json").out)["format"], done.err

    assert format_of(SAMPLES / "for-gcc-14.afdo", "-o", "a.afdo") == ("gcov", "")
    assert format_of(SAMPLES / "for-gcc.txt", "--for-gcc=12", "-o", "b.afdo") == ("gcov", "")
    assert format_of(SAMPLES / "for-gcc.txt", "-o", "c.gcov") == ("gcov", "")
    assert format_of(SAMPLES / "lines.split.prof", "-o", "d.afdo") == ("sample-extbinary", "")
    assert format_of(SAMPLES / "for-gcc-14.afdo", "-o", "total") == ("gcov", "")
    assert format_of(SAMPLES / "for-gcc.txt", "--for-gcc=12", "-o", "other") == ("gcov", "")
    assert format_of(SAMPLES / "for-gcc-14.afdo", "--to=extbinary", "-o", "total") == ("sample-extbinary", "")
    found, note = format_of(SAMPLES / "for-gcc.txt", "-o", "e.afdo")
    assert found == "sample-extbinary" and "for GCC, give --to gcov" in note


@pytest.mark.parametrize("text, options, message", [
    ("f:1:1\n 1: 1\n !CFGChecksum: 7\n", (), "pseudo-probes, which GCC does not have"),
    ("[main:1 @ f]:1:1\n 1: 1\n", (), "each call path"),
    ("f:1:1\n 1.65536: 1\n", (), "f has the location 1.65536"),
    ("f:1:1\n 1.70000: g:1\n  1: 1\n", (), "f has the location 1.70000"),
    (f"f:1:1\n 1: {2**63}\n", (), "do not fit in GCC's 63 bits"),
    ("f:0:0\n 1: 0\n", (), "has no counts"),
    (TEXT, ("--for-gcc=4",), "GCC 4 has no -fauto-profile"),
    (TEXT, ("--for-gcc=0",), "GCC 0 has no -fauto-profile"),
    (TEXT, ("--use-md5",), "--use-md5 cannot apply to gcov"),
], ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_what_the_format_cannot_hold_is_refused(text, options, message):
    assert message in written(text, *options, "-o", "out", status=2).err
    assert not Path("out").exists()


def test_hashed_names_are_refused_and_lesser_losses_named():
    mpconv("convert", SAMPLES / "for-gcc.txt", "--use-md5", "-o", "hashed.prof")
    assert "MD5 hashes in place of names" in mpconv("convert", "hashed.prof", "-o", "out.gcov", status=2).err
    mpconv("merge", SAMPLES / "for-gcc.txt", "--gen-partial-profile", "-o", "partial.prof")
    assert "the mark of a partial profile" in mpconv("convert", "partial.prof", "-o", "out.gcov").err


def test_a_sum_for_both_compilers_gets_a_warning():
    both = mpconv("merge", SAMPLES / "for-gcc-14.afdo", SAMPLES / "lines.split.prof").err
    assert "some inputs are for GCC and others for clang" in both
    assert not mpconv("merge", SAMPLES / "for-gcc-14.afdo", SAMPLES / "for-gcc.txt").err


def test_verify_knows_that_clang_cannot_read_it():
    assert "cannot read a profile for GCC" in mpconv("verify", SAMPLES / "for-gcc-14.afdo", "--for=clang-22",
                                                     status=1).out


def nested(depth):
    return words(0, 0, 1, 1 << 16) * depth + body(0)


GOOD = file_for_llvm(["main"], [(1, body(0, [line(1, 5, 0, [(0, 5)])]))])
DAMAGE = {
    "8 bytes are needed here": GOOD[:-3],
    "the index of a name is 4": file_for_llvm(["main"], [(1, body(4))]),
    "4294967295 lines are declared": file_for_llvm(["main"], [(1, words(0, 2**32 - 1, 0))]),
    "the section of functions should start here": GOOD.replace(words(0xAC000000), words(0xAB000000)),
    "values of kind 3": GOOD.replace(words(7), words(3)),
    "has version 9": b"adcg" + words(9) + GOOD[8:],
    "not by cat": GOOD + GOOD,
    "does not fit in 64 bits": file_for_llvm(["main"], [(1, body(0, [line(1, 2**63), line(2, 2**63)]))]),
    "inlined more than 4000 deep": file_for_llvm(["main"], [(1, nested(100000))]),
    "-fprofile-generate": b"adcg*22B" + bytes(24),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(message):
    assert message in read(DAMAGE[message], status=2).err
