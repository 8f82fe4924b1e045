"""Sample profiles in and out, beside llvm-profdata and clang."""
import re
import struct
from pathlib import Path

import pytest

from support import FIXTURES, is_sanitized, mpconv, peak_kib, profdata, run
from support.random_samples import SHAPES, random_profile

SAMPLES = FIXTURES / "samples"
LINES = (SAMPLES / "lines.txt").read_text()
NAME_SECTION, METADATA_SECTION, OFFSET_SECTION = 2, 5, 4
HASHED, UNIQUE_SUFFIX = 3 << 32, 4 << 32


def llvm_text(path):
    return profdata("merge", "--sample", "--text", path, "-o", "-").out


def our_text(source, **options):
    if isinstance(source, str):
        return mpconv("convert", "-", stdin=source.encode(), **options)
    return mpconv("convert", source, **options)


def sections(data):
    """Maps a section's type to its flags, offset and size."""
    rows = struct.iter_unpack("<4Q", data[18:18 + 7 * 32])
    return {row[0]: row[1:] for row in rows}


def contents(path):
    """Each section's flags and bytes. LLVM orders the metadata by a hash table, so only their flags are compared.
    It also leaves the flag for unique suffixes out of a table of hashes."""
    data = path.read_bytes()
    return {kind: (flags & ~UNIQUE_SUFFIX if kind == NAME_SECTION and flags & HASHED else flags,
                   b"" if kind == METADATA_SECTION else data[offset:offset + size])
            for kind, (flags, offset, size) in sections(data).items()}


@pytest.mark.parametrize("flags", [[], ["--use-md5"], ["--compress-all-sections"]], ids=str)
@pytest.mark.parametrize("shape", SHAPES)
def test_random_profiles_convert_as_in_llvm(tmp_path, shape, flags):
    source, ours, theirs = tmp_path / "in", tmp_path / "ours", tmp_path / "theirs"
    for seed in range(2):
        source.write_text(random_profile(f"{seed}{flags}", SHAPES[shape]))
        assert our_text(source).out == llvm_text(source)
        mpconv("convert", source, *flags, "-o", ours)
        profdata("merge", "--sample", "--extbinary", source, *flags, "-o", theirs)
        assert contents(ours) == contents(theirs)
        assert llvm_text(ours) == llvm_text(theirs) == our_text(theirs).out


@pytest.mark.parametrize("name", ["lines.old", "lines.split", "lines.symbols", "contexts", "contexts.compressed",
                                  "vtables"])
def test_stored_files_read_as_their_text(name):
    assert our_text(SAMPLES / f"{name}.prof").out == (SAMPLES / f"{name.split('.')[0]}.txt").read_text()


@pytest.mark.parametrize("name, form", [("lines.old", "sample-binary"), ("lines.symbols", "sample-extbinary"),
                                        ("vtables", "sample-extbinary")])
def test_stored_files_are_written_again_to_the_byte(name, form):
    stored = SAMPLES / f"{name}.prof"
    assert mpconv("convert", stored, "--to", form).stdout == stored.read_bytes()


def test_text_of_an_md5_profile_reads_back_with_its_inlinees(tmp_path):
    printed = llvm_text(SAMPLES / "preinlined.md5.prof")
    assert printed.startswith(f"{0xdb956436e78dd5fa}:961:1\n")
    done = mpconv("convert", "-", "-o", tmp_path / "again", stdin=printed.encode())
    assert done.err == ""
    assert contents(tmp_path / "again")[2][0] == contents(SAMPLES / "preinlined.md5.prof")[2][0]
    assert llvm_text(tmp_path / "again") == printed


def test_names_that_become_hashes_beside_others_are_mentioned():
    assert "known only by their MD5" in mpconv("convert", "-", "-o", "out", stdin=b"f:1:0\n 1: 1 12345:1\n").err


@pytest.mark.parametrize("steps", [["a.prof"], ["a.prof", "b.prof"], ["a.prof", "b.txt", "c.prof"]], ids=str)
def test_clang_finds_a_static_function_by_its_hash(tmp_path, steps):
    (tmp_path / "app.c").write_text("static __attribute__((noinline)) int step(int n) { return n * n; }\n"
                                    "int work(int n) { return step(n); }\n")
    clang = ["clang-22", "-O2", "-gmlt", "-funique-internal-linkage-names", "-S", "-emit-llvm", "app.c", "-o", "-"]
    name = re.search(r"@(\w+\.__uniq\.\d+)", run(*clang).out)[1]
    mpconv("convert", "-", "--use-md5", "-o", steps[0], stdin=f"{name}:77:77\n 0: 77\n".encode())
    for source, target in zip(steps, steps[1:]):
        mpconv("convert", source, "-o", target)
    assert '"function_entry_count", i64 77' in run(*clang, f"-fprofile-sample-use={steps[-1]}").out


def test_extbinary_keeps_the_attributes_of_any_profile():
    text = "f:9:0\n 1: g:4\n  1: 4\n  !Attributes: 5\n !Attributes: 1\n"
    assert mpconv("convert", "-", "-o", "out", stdin=text.encode()).err == ""
    assert llvm_text("out") == mpconv("convert", "out").out == text


@pytest.mark.parametrize("text, line", [("f:1234:1\n 1: 12", 2), ("f:1234:1", 1), ("f:1234:1\n 1: 12\n ", 3)])
def test_text_without_its_last_line_end_may_be_cut_short(text, line):
    assert f":{line}: warning: the last line has no line end" in our_text(text).err
    assert "no-end-mark" in mpconv("verify", "--strict", "-", stdin=text.encode(), status=1).out


def test_counters_without_their_last_line_end_may_be_cut_short():
    Path("whole").write_text("1\n10-20:12\n1\n20->10:12\n")
    Path("cut").write_text("1\n10-20:12\n1\n20->10:1")
    assert "warning" not in mpconv("merge", "whole", "-o", "out").err
    assert "no-end-mark" not in mpconv("verify", "--strict", "whole").out
    assert "cut:4: warning: the last line has no line end" in mpconv("merge", "cut", "-o", "out").err
    assert "no-end-mark" in mpconv("verify", "--strict", "cut", status=1).out


def test_vtables_are_written_once_wherever_they_are():
    text = "f:9:0\n 1: 2\n 1: vtables A:1 \n 0: vtables B:2 \n 1: g:3\n 4: vtables C:3 \n"
    assert our_text(text).out == text


@pytest.mark.parametrize("flags", [[], ["--use-md5", "--compress-all-sections"]], ids=str)
def test_clang_attaches_the_counts(tmp_path, flags):
    (tmp_path / "app.c").write_text("int work(int n) { return n + 1; }\nint aux(int n) { return n * 2; }\n")
    mpconv("convert", SAMPLES / "lines.txt", *flags, "-o", tmp_path / "app.prof")
    module = run("clang-22", "-O2", "-gmlt", "-fprofile-sample-use=app.prof", "-S", "-emit-llvm", "app.c", "-o", "-",
                 cwd=tmp_path).out
    assert re.findall(r'"function_entry_count", i64 (\d+)', module) == ["150", "50"]


@pytest.mark.parametrize("text", [
    LINES.replace("\n", "\r\n"),
    LINES.replace("\n", " \t\n\n"),
    "# made on Monday\n\n" + LINES.replace("\n 1:", "\n  # hot\n 1:"),
    LINES.replace(": ", ":   ").replace(" aux:", "  aux:"),
    LINES.replace(" work:", "\twork:"),
], ids=["crlf", "trailing-space", "comments", "wide-spaces", "tab-before-target"])
def test_text_as_people_save_it(text):
    done = our_text(text)
    assert (done.out, done.err) == (LINES, "")


@pytest.mark.parametrize("text, clean, cause", [
    ("\ufeff" + LINES, LINES, "byte-order mark"),
    (LINES.replace("\n", "\r"), LINES, "CR alone"),
    ("f:1:0\n !Attributes: 1\n 1: 1\n", "f:1:0\n 1: 1\n !Attributes: 1\n", "counts follow"),
])
def test_what_only_llvm_would_refuse_is_read_with_a_warning(text, clean, cause):
    done = our_text(text)
    assert done.out == clean
    assert cause in done.err


def test_records_read_alike_on_the_quick_path_and_the_full_one():
    text = random_profile(0, SHAPES["probes"])
    assert our_text(text.replace(": ", ":  ")).out == our_text(text).out


def test_names_may_hold_colons_and_spaces():
    text = "[ns::f(int, char):3.1 @ ns::g()]:5:1\n 1: 5 x::y z:3 w:2\n"
    assert our_text(text).out == text


@pytest.mark.parametrize("text, message", [
    ("f:1\n 1: 1\n", ":1: error: 'f:1' is not a heading"),
    (" 1: 1\n", ":1: error: an indented line comes before any heading"),
    ("f:1:0\n\t1: 1\n", ":2: error: the line is indented with a tab"),
    ("f:1:0\n 1:1\n", ":2: error: '1:1' does not start with a location"),
    ("f:1:0\n 65536: 1\n", ":2: error: the offset 65536 is above 65535"),
    ("f:1:0\n 1.4294967296: 1\n", "does not start with a location"),
    ("f:1:0\n 1: 1,000 g:3\n", ":2: error: the count '1,000' is not a whole number"),
    ("f:1:0\n 1: -1\n", ":2: error: '-1' is neither a count"),
    ("f:1:0\n 1: 1 g\n", ":2: error: 'g' is not a call target"),
    ("f:1:0\n 1: 1 :3\n", ":2: error: a function has no name"),
    ("f:1:0\n 1: 18446744073709551616\n", ":2: error: the count 18446744073709551616 does not fit"),
    ("f:1:0\n 1: 18446744073709551615\n 1: 1\n", ":3: error: with its earlier values"),
    ("f:1:0\n !Checksum: 1\n", ":2: error: '!Checksum: 1' is unknown"),
    ("f:1:0\n !Attributes: x\n", ":2: error: the set of attributes 'x' is not a whole number"),
    ("[f @ g]:1:0\n", ":1: error: the caller 'f' has no location"),
    ("[f:1 @ g:1:0\n", ":1: error: the context '[f:1 @ g' is not whole"),
    ("[f:65536 @ g]:1:0\n", ":1: error: the offset 65536"),
    ("f\0:1:0\n", ":1: error: a name holds a NUL"),
])
def test_bad_text_is_explained(text, message):
    assert message in our_text(text, status=2).err


def test_a_huge_function_in_falling_order_is_sorted():
    records = [f" {offset}.{discriminator}: 1\n" for offset in range(1000) for discriminator in range(1, 200)]
    assert our_text("f:1:0\n" + "".join(reversed(records))).out == "f:1:0\n" + "".join(records)


def test_a_wrong_offset_table_is_reported_and_repaired():
    good = mpconv("convert", SAMPLES / "lines.txt", "--to", "sample-extbinary").stdout
    _, offset, size = sections(good)[OFFSET_SECTION]
    bad = bytearray(good)
    bad[offset + size - 1] += 1
    done = mpconv("convert", "-", "--to", "sample-extbinary", stdin=bytes(bad))
    assert "table of function offsets" in done.err
    assert done.stdout == good


def test_what_an_output_cannot_hold_is_named():
    warnings = our_text(SAMPLES / "lines.symbols.prof").err
    assert "binary's 4 functions" in warnings
    assert "partial" in warnings


@pytest.mark.parametrize("source, flags, message", [
    ("samples/lines.txt", ["--to", "indexed"], "this is a sample profile"),
    ("heap/catalog.yaml", ["--to", "sample-text"], "this is a heap profile"),
    ("samples/contexts.txt", ["--to", "sample-binary"], "cannot hold probes"),
    ("samples/lines.txt", ["--to", "sample-text", "--use-md5"], "--use-md5 cannot apply"),
])
def test_an_unfit_format_is_refused(tmp_path, source, flags, message):
    (tmp_path / "out").write_text("old")
    assert message in mpconv("convert", FIXTURES / source, *flags, "-o", tmp_path / "out", status=2).err
    assert (tmp_path / "out").read_text() == "old"


@pytest.mark.parametrize("name, start", [("app.txt", b"main:"), ("app.profdata", b"\x84\xe4"), ("app", b"\x84\xe4")])
def test_the_output_name_chooses_the_format(tmp_path, name, start):
    mpconv("convert", SAMPLES / "lines.txt", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_version_104_is_only_for_clang_23():
    mpconv("convert", SAMPLES / "lines.txt", "--sample-profile-format-version=104", "-o", "newer.prof")
    assert "clang 23 and later" in mpconv("show", "newer.prof").out
    assert "version 104" in mpconv("verify", "newer.prof", "--for=clang-22", status=1).out
    mpconv("verify", "newer.prof", "--for=clang-23")
    mpconv("convert", "newer.prof", "-o", "older.prof")
    mpconv("verify", "older.prof", "--for=clang-22")


def test_threads_hold_little_of_the_text_of_large_functions():
    inlinees = "".join(f" {line}: {'long' * 100}:5\n  1: 5\n" for line in range(1, 401))
    text = "".join(f"f{number:03}:2000:1\n{inlinees}" for number in range(130))
    Path("in.txt").write_text(text)
    mpconv("merge", "in.txt", "-o", "in.prof")
    one, two = (peak_kib("merge", "in.prof", "-j", threads, "-o", f"by{threads}.txt") for threads in (1, 2))
    assert Path("by1.txt").read_text() == Path("by2.txt").read_text() == text
    assert is_sanitized() or two < one + len(text) / 1024 / 2
