"""YAML of many chunks, read and written on any number of threads."""
import gzip
import os
import re
from pathlib import Path

import pytest

from support import is_sanitized, mpconv, peak_kib
from support.sums import preload

THREADS = (1, 2, 7)


def frames(first, depth):
    return "".join(f"          - {{ Function: 0x{(first + level) % 97 + 1:x}, LineOffset: {level}, Column: 2, "
                   "IsInlineFrame: false }\n" for level in range(depth))


def record(guid, sites, depth):
    block = "        MemInfoBlock:\n          AllocCount:      1\n"
    allocations = "".join(f"      - Callstack:\n{frames(site, depth)}{block}" for site in range(sites))
    calls = "".join(f"      - Frames:\n{frames(site, 1)}" for site in range(sites))
    lists = f"    AllocSites:\n{allocations}    CallSites:\n{calls}" if sites else ""
    return f"  - GUID:            0x{guid:x}\n{lists}"


# Many small records, some with no sites; one record of many chunks; and stacks longer than a chunk.
RECORDS = "HeapProfileRecords:\n" + "".join(record(guid, guid % 3, 5) for guid in range(3, 2000)) \
    + record(1, 3000, 4) + record(2, 2, 5000)


def printed(*arguments, **options):
    text = mpconv("convert", *arguments, "--to", "yaml", **options).out
    return text[text.index("HeapProfileRecords:"):].removesuffix("...\n")


@pytest.mark.parametrize("threads", THREADS)
def test_a_file_a_pipe_and_compressed_data_print_as_they_were_read(threads):
    Path("plain.yaml").write_text(RECORDS)
    Path("marked.yaml").write_bytes(RECORDS.replace("\n", "\r\n").encode("utf-8-sig"))
    Path("packed.yaml.gz").write_bytes(gzip.compress(RECORDS.encode(), 1))
    for path in ("plain.yaml", "marked.yaml", "packed.yaml.gz"):
        assert printed(path, "-j", threads).splitlines() == RECORDS.splitlines()
    assert printed("-", "-j", threads, stdin=RECORDS.encode()).splitlines() == RECORDS.splitlines()


def test_compressed_output_is_the_same_on_any_number_of_threads():
    Path("in.yaml").write_text(RECORDS)
    for threads in THREADS:
        mpconv("convert", "in.yaml", "-o", f"{threads}.yaml.gz", "-j", threads)
    assert len({Path(f"{threads}.yaml.gz").read_bytes() for threads in THREADS}) == 1


@pytest.mark.parametrize("threads", THREADS)
@pytest.mark.parametrize("old, new, part", [("Column", "Colum", "did you mean"), (" }", " ]", "not valid YAML")])
def test_the_first_mistake_is_named_with_its_line(threads, old, new, part):
    half = RECORDS.index("          - {", len(RECORDS) // 2)
    Path("in.yaml").write_text(RECORDS[:half] + RECORDS[half:].replace(old, new))
    line = RECORDS.count("\n", 0, half) + 1
    message = mpconv("yaml2idx", "in.yaml", "-o", "out", "-j", threads, status=2).err
    assert re.match(f"in.yaml:{line}: error: .*{re.escape(part)}", message)


@pytest.mark.parametrize("threads", THREADS)
def test_compressed_data_that_is_cut_short_is_refused(threads):
    Path("cut.yaml.gz").write_bytes(gzip.compress(RECORDS.encode(), 1)[:-5000])
    assert "stops early" in mpconv("yaml2idx", "cut.yaml.gz", "-o", "out", "-j", threads, status=2).err


def test_a_file_that_shrinks_while_its_chunks_are_read_is_refused():
    """Its time of change stays the same, as it may on a file system with a coarse clock."""
    Path("shrinks").write_text(RECORDS)
    os.utime("shrinks", (0, 0))
    cutter = preload("""#include <sys/syscall.h>
        #include <unistd.h>
        #include <utime.h>
        ssize_t pread64(int fd, void *bytes, size_t size, off_t offset) {
            if (offset > 500000 && truncate("shrinks", END) == 0) utime("shrinks", &(struct utimbuf){0});
            return syscall(SYS_pread64, fd, bytes, size, offset);
        }""".replace("END", str(RECORDS.index("  - GUID", 900000))))
    done = mpconv("yaml2idx", "shrinks", "-o", "out", env={**os.environ, **cutter}, status=2)
    assert "shrinks: error: the file changed while it was read" in done.err


def test_many_threads_take_a_bounded_window():
    site = "      - Frames:\n" + frames(0, 500)
    Path("in.yaml").write_text("HeapProfileRecords:\n  - GUID: f\n    CallSites:\n" + site * 1000)
    one, many = (peak_kib("convert", "in.yaml", "-o", "out.yaml", "-j", threads) for threads in (1, 64))
    assert is_sanitized() or many < one + 20 * 1024
    assert Path("out.yaml").read_text().count("Frames:") == 1000
