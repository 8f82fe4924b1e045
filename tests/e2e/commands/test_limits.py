"""Each row of the table of limits in docs/limits.md, under caps on memory and time."""
import gzip
import re
import struct
from array import array
from pathlib import Path

import pytest

from support import FIXTURES, ROOT, capped_mpconv, run
from support.heap_files import BIN, MAGIC, RAW, Dump
from support.pages import many_lines, packed_data
from support.perf_files import Event, as_file

PANTRY = RAW / "pantry-22.memprofraw"
WITH_PANTRY = ["--binary", BIN / "pantry-22"]
FRAME = "{ Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false }"
BRANCH = b" 0x1/0x2/P"
ROWS_TESTED = set()


def for_row(title):
    ROWS_TESTED.add(title)
    return lambda test: test


def write_input(content):
    Path("in").write_bytes(content.encode() if isinstance(content, str) else content)
    return "in"


def refusal(content, *options, command="convert", **caps):
    message = capped_mpconv(command, write_input(content), *options, "-o", "out", status=2, **caps).err
    assert not Path("out").exists()
    return message


def refusal_of_recording(content, **caps):
    return refusal(content, "--to=folded", **caps)


def without_end(start, filler):
    """A gigabyte, as gzip members that follow one another."""
    return gzip.compress(start) + gzip.compress(filler * ((1 << 20) // len(filler))) * 1024


def test_every_row_has_a_test():
    table = (ROOT / "docs/limits.md").read_text().split("| What | Limit |\n|---|---|\n")[1]
    assert set(re.findall(r"^\| (.*?) \|", table, re.MULTILINE)) == ROWS_TESTED


@for_row("Frames in one call stack")
@pytest.mark.parametrize("options", [(), ("--no-fast-yaml",)])
def test_the_depth_of_a_stack_in_yaml(options):
    def of_depth(depth):
        return "HeapProfileRecords:\n  - GUID: f\n    CallSites:\n      - Frames:\n" + f"          - {FRAME}\n" * depth

    assert re.match(r"in:100005: .*limit of 100000", refusal(of_depth(100_001), *options))
    capped_mpconv("yaml2idx", write_input(of_depth(100_000)), *options, "-o", "out")
    assert capped_mpconv("idx2yaml", "out").out.count("LineOffset") == 100_000


def test_the_depth_of_a_raw_stack():
    dump = Dump.read(PANTRY)
    dump.stacks[0][1] *= 100_000
    assert "limit of 100000 frames" in refusal(bytes(dump), *WITH_PANTRY)


@for_row("Frames over all distinct call stacks")
def test_a_small_file_that_stands_for_too_many_frames():
    """Each word of a run of N words with the value N starts a stack of N frames."""
    depth, sites = 90000, 6000
    frames = b"".join(struct.pack("<QIIB", 1, line, 0, 0) for line in range(depth + 1))
    words = struct.pack("<I", depth) * (depth + sites)
    record = struct.pack(f"<QQ{sites}I", 0, sites, *range(sites))
    payload = struct.pack("<HQQQQ", 1, 1, 8, len(record), 1) + record
    head = (FIXTURES / "heap/catalog.v3.profdata").read_bytes()[:0x220]
    array_at = len(head) + 40 + len(frames)
    payload_at = array_at + len(words)
    payload += bytes(-(payload_at + len(payload)) % 8)
    section = struct.pack("<5Q", 3, array_at, payload_at, payload_at + len(payload), 0)
    index = struct.pack("<3Q", 1, 1, payload_at)
    assert "limit of 500000000 frames" in refusal(head + section + frames + words + payload + index)


@for_row("Inlinees within inlinees in a sample profile")
def test_the_depth_of_inlinees():
    def nested(depth):
        return "f:1:0\n" + "".join(f"{' ' * level}1: f:1\n" for level in range(1, depth + 1))

    assert "inlined more than 4000 deep" in refusal(nested(4001))
    capped_mpconv("convert", write_input(nested(4000)), "--to=sample-extbinary", "-o", "out")
    assert capped_mpconv("convert", "out").out == nested(4000)


@for_row("A line offset or probe index in a sample profile")
def test_the_offset_of_a_sample():
    assert "in:2: error: the offset 65536 is above 65535" in refusal("f:1:0\n 65536: 1\n")
    assert capped_mpconv("convert", write_input("f:1:0\n 65535: 1\n")).out == "f:1:0\n 65535: 1\n"


@for_row("A discriminator for GCC")
def test_the_discriminators_of_gcc():
    assert "location 1.65536" in refusal("f:1:1\n 1.65536: 1\n", "--to=gcov")
    capped_mpconv("convert", write_input("f:1:1\n 1.65535: 1\n"), "--to=gcov", "-o", "out")
    assert " 1.65535: 1\n" in capped_mpconv("convert", "out").out

    Path("app.c").write_text("int main(int count, char **words) { return words[count] != 0; }\n")
    code = run("gcc-12", "-g", "-S", "app.c", "-o", "-").out
    Path("app.s").write_text(re.sub(r"\.loc .*", r"\g<0> discriminator 4096", code))
    run("gcc-12", "app.s", "-o", "app")
    start = re.search(r"(\w+) T main", run("nm", "app").out)[1]
    samples = write_input(f"1\n{start}-{start}:1\n0\n")
    assert " 0.4095: " in capped_mpconv("profgen", "--binary=app", "--use-offset=0", samples, "--to=text").out


@for_row("One line of a sample or unsymbolized profile")
@pytest.mark.parametrize("start", [b"f:1:0\n 1: 1\n", b"2\n10-20:1\n"])
def test_the_length_of_a_line(start):
    message = refusal(without_end(start, b"x"), command="merge", mib=256)
    assert "in:3: error: the line is longer than the limit of 64 MiB" in message


@for_row("One sample in perf script text")
@pytest.mark.parametrize("frames, branches", [(8193, 1), (1, 4097)])
def test_the_size_of_a_perf_sample(frames, branches):
    sample = b"\t1\n" * frames + BRANCH * branches + b"\n"
    assert "limit of 8192 frames or 4096 branches" in refusal_of_recording(sample)


def test_a_perf_sample_without_end():
    assert "within 64 MiB" in refusal_of_recording(without_end(b" 1" + BRANCH * 2 + b"\n", b"x"), mib=256)


@for_row("Lines before the first branch stack in perf script text")
def test_perf_script_text_that_never_comes_to_a_branch():
    start = b"PERF_RECORD_MMAP2 7/7: [0x1000(0x1000) @ 0 08:01 42 0]: r-xp /app\n"
    assert "has no branch stacks" in refusal_of_recording(without_end(start, b" " * 60 + b"1000\n"), mib=256)


@for_row("The header of a perf.data file")
def test_the_size_of_a_perf_header():
    records_at = (256 << 20) + 8
    header = bytearray(as_file([Event()], []))
    struct.pack_into("<Q", header, 40, records_at)
    assert f"records at byte {records_at}" in refusal_of_recording(without_end(header, b"\0"))


@for_row("Nesting of YAML lists, mappings and aliases")
def test_the_nesting_of_yaml():
    assert "limit of 64" in refusal("<<: " + "[" * 1_000_000)


@for_row("Expansion of YAML aliases")
def test_the_expansion_of_aliases():
    levels = [f"&a{level} [{f'*a{level - 1}, ' * 9}]" for level in range(1, 12)]
    assert "aliases expand" in refusal(f"<<: [&a0 {{}}, {', '.join(levels)}]")


@for_row("Functions whose GUIDs fall in one bucket of an indexed file")
def test_the_size_of_a_bucket():
    def colliding(count):
        return "HeapProfileRecords:\n" + "".join(f"  - GUID: {number << 32:#x}\n" for number in range(1, count + 1))

    assert "65535" in refusal(colliding(65_536))
    capped_mpconv("yaml2idx", write_input(colliding(65_535)), "-o", "out")
    assert capped_mpconv("idx2yaml", "out").out.count("GUID") == 65_535


@for_row("Sites that one merge adds to keep `AllocCount` within 32 bits")
def test_the_sites_that_a_merge_adds():
    site = f"{{ Callstack: [{FRAME}], MemInfoBlock: {{ AllocCount: 1 }} }}"
    profile = f"HeapProfileRecords: [{{ GUID: f, AllocSites: [{site}] }}]"
    most = (2**32 - 1) * 1_000_001
    message = refusal(profile, f"--weighted-input={most},in", command="merge")
    assert "1000001 more sites, and the limit is 1000000; use smaller weights" in message
    capped_mpconv("merge", f"--weighted-input={most},in", "-o", "out", mib=256)


@for_row("Code segments in raw profiles")
def test_the_number_of_segments():
    count, words_each = 1_000_001, 8
    segments = array("Q", bytes(8 * words_each * count))
    segments[0::words_each] = segments[1::words_each] = array("Q", range(count))  # the starts and the ends
    blocks_at = 56 + 8 * len(segments)
    header = struct.pack("<7Q", MAGIC, 5, blocks_at + 16, 48, blocks_at, blocks_at + 8, count)
    message = refusal(header + segments.tobytes() + bytes(16), *WITH_PANTRY, mib=256)
    assert "limit of 1000000 distinct code segments" in message


def test_the_size_of_a_segment():
    dump = Dump.read(PANTRY)
    dump.segments[0][1] = dump.segments[0][0] + (1 << 40)
    assert "a segment cannot run from" in refusal(bytes(dump), *WITH_PANTRY)


@for_row("Names in the annex, uncompressed")
def test_the_size_of_the_annex():
    """Only verify reads on past the checksum, which the change spoils."""
    profile = bytearray((FIXTURES / "heap/released-annex-1.profdata").read_bytes())
    struct.pack_into("<Q", profile, profile.index(b"MPCANNEX") + 24, (1 << 30) + 1)
    assert "more than the limit of 1073741824 bytes" in capped_mpconv("verify", write_input(profile), status=1).out


@for_row("One value or comment in YAML")
@pytest.mark.parametrize("start", [b"HeapProfileRecords:\n  - GUID: ", b"HeapProfileRecords:\n# "])
def test_the_length_of_a_value_in_yaml(start):
    assert "longer than the limit of 64 MiB" in refusal(without_end(start, b"a"), mib=512, seconds=10)


@for_row("What is held at once of compressed data")
@pytest.mark.parametrize("name", ["heap/catalog.v3.profdata", "samples/contexts.prof"])
def test_the_expansion_of_compressed_data(name):
    assert "expands past the limit" in refusal(without_end((FIXTURES / name).read_bytes(), b"\0"), mib=512)


@for_row("Any sum")
@pytest.mark.parametrize("content", [
    f"f:1:0\n 1: {2**63}\ng:1:0\n 1: {2**63}\n",
    "HeapProfileRecords:\n" + "".join(
        f"  - GUID: {name}\n    AllocSites:\n      - Callstack: [{FRAME.replace(' f,', f' {name},')}]\n"
        f"        MemInfoBlock: {{AllocCount: 1, TotalSize: {2**63}}}\n" for name in "fg"),
], ids=["samples", "bytes"])
def test_a_total_past_64_bits(content):
    assert re.match(r"in: .*64 bits", refusal(content, command="show"))


@for_row("Budgets in a file")
def test_the_number_of_budgets():
    profile = FIXTURES / "releases/v2/run1.profdata"
    capped_mpconv("verify", profile, "--budgets", write_input("1GiB main\n" * 1000))
    said = capped_mpconv("verify", profile, "--budgets", write_input("1GiB main\n" * 1001), status=2).err
    assert re.match(r"in:1001: .*limit of 1000 budgets", said)


@for_row("Functions with code that are nested in a binary's debug information")
def test_the_nesting_of_functions():
    def build_of_depth(depth):
        opening = "".join(f"int f{level}(void) {{\n" for level in range(depth - 1))
        closing = "".join(f"return f{level}(); }}\n" for level in reversed(range(depth - 1)))
        Path("nested.c").write_text(f"int main(void) {{\n{opening}return 0; }}\n{closing}")
        run("gcc", "-g", "nested.c", "-o", "nested")
        return ["show", FIXTURES / "heap/catalog.v2.profdata", "--binary", "nested"]

    capped_mpconv(*build_of_depth(256))
    assert "nested deeper than the limit of 256" in capped_mpconv(*build_of_depth(257), status=2).err


def page_of(content):
    """How many contexts it holds singly, and the sum of all."""
    data = packed_data(capped_mpconv("report", write_input(content), mib=400).out)
    return data["kept"], sum(data["columns"][0])


@for_row("Contexts on an HTML page")
def test_the_contexts_of_a_page():
    assert page_of(many_lines(250_001)) == (250_000, 499_997)


@for_row("Frames over all contexts of an HTML page")
def test_the_frames_of_a_page():
    lines = "".join(f" {line}: 1\n" for line in range(4001))
    assert page_of(f"[{'f:1 @ ' * 1999}f]:4001:0\n{lines}") == (4000, 4001)
