"""Writes into the current directory small recordings with one of everything, as seeds for the fuzzers."""
from pathlib import Path

from support import perf_files as perf

SHARED = perf.USUAL | perf.IDENTIFIER
CLOCK = perf.Event("cpu-clock", SHARED | perf.CALLCHAIN | perf.READ | perf.RAW, 1, read_format=0b1101)
BRANCHES = perf.Event("branches:u", SHARED | perf.CALLCHAIN | perf.BRANCH_STACK, 2,
                      perf.ANY_BRANCH | perf.HARDWARE_INDEX)
KERNEL = 0xffffffff81000000
RECORDS = [
    CLOCK.mmap("[kernel.kallsyms]_text", KERNEL, 0x1000, KERNEL, pid=-1),
    CLOCK.mmap("/opt/demo/app", 0x501000, 0x2000, 0x1000),
    CLOCK.mmap("/lib/libc.so.6", 0x502000, 0x4000, time=4, build_id=b"libc"),
    CLOCK.sample(KERNEL, chain=[perf.KERNEL_FRAMES, KERNEL, perf.USER_FRAMES, 0x501010, 0x503000]),
    perf.ROUND,
    CLOCK.fork(8, 7, time=5),
    BRANCHES.sample(0x501020, pid=8, chain=[0x501020], branches=[(0x501030, 0x501020), (0x503000, 0x501028)]),
    CLOCK.rename(8, time=30, by_exec=True),
    CLOCK.change(2, perf.words(1, 3), time=40),
]

Path("file.data").write_bytes(perf.as_file([CLOCK, BRANCHES], RECORDS, {"/opt/demo/app": b"app"}))
BUILD_ID = perf.build_id_record("/opt/demo/app", b"app")
Path("pipe.data").write_bytes(perf.as_pipe([CLOCK, BRANCHES], [BUILD_ID, *RECORDS]))
Path("zstd.data").write_bytes(perf.as_pipe([CLOCK, BRANCHES], perf.compressed(RECORDS)))

MMAPS = """\
# captured on a test machine
PERF_RECORD_MMAP -1/0: [0xffffffff81000000(0x1000) @ 0xffffffff81000000]: x [kernel.kallsyms]_text
PERF_RECORD_MMAP2 7/7: [0x501000(0x2000) @ 0x1000 <617070>]: r-xp /opt/demo/app (deleted)
"""
LINE = " 0x501030/0x501020/P/-/-/3/  0xffffffff81000010/0x501028/M/-/-/0/ \n"
Path("branches.script").write_text(MMAPS + f"2\n           501020{LINE}" * 3)
Path("stacks.script").write_text(MMAPS + f"\n\t          501020\n\t          501105\n{LINE}" * 3)

BLOCK = "  2\n  20-30:5\n  28-28:1\n  1\n  fffffffffffff001->20:5\n"
Path("plain.counters").write_text(BLOCK)
Path("lines.counters").write_text(f"[]\n{BLOCK}[main:3.1 @ work]\n{BLOCK}")
Path("probes.counters").write_text(f"[0x100 @ 0x30]\n{BLOCK}[0x100]\n{BLOCK}")
