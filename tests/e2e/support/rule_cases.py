"""For each rule of `verify`, an input that trips it."""
import os
import struct
from pathlib import Path

from support import perf_files as perf
from support import FIXTURES, mpconv, run
from support.handmade import (A_LINE_ADDED, COLD, PROFILING, build_catalog, frame, site, write_file, write_records,
                              write_sites)
from support.heap_files import BIN, RAW, Dump
from support.spin import BASE, RECORDED_PATH, spin

HEAP = FIXTURES / "heap"
CATALOG = HEAP / "catalog.v3.profdata"
LOAD_GUID = struct.pack("<Q", 0x1122334455667788)
SAMPLES = "main:900:1\n 1: 900\n"
EVENT = perf.Event()

# A case returns the arguments of `verify`.
CASES = {}


def trips(*rules):
    def register(case):
        CASES.update(dict.fromkeys(rules, case))
        return case
    return register


def indexed(*options):
    """The bytes of a sound profile with one site."""
    source = write_sites(site("0x1122334455667788", "main", **COLD))
    return mpconv("yaml2idx", source, *options).stdout


def changed(content, old, new):
    assert old in content
    return [write_file("changed", content.replace(old, new, 1))]


def patched(content, offset, new):
    return [write_file("patched", content[:offset] + new + content[offset + len(new):])]


def number_at(content, offset):
    return struct.unpack_from("<Q", content, offset)[0]


def section_word(content, number):
    """A word of the header of the MemProf section, whose first is its version."""
    return number_at(content, number_at(content, 40) + 8 * number)


@trips("unreadable")
def cut_short():
    return [write_file("cut", indexed()[:600])]


@trips("not-checked")
def one_of_two_missing():
    return ["missing", CATALOG]


@trips("checksum")
def changed_counter():
    return changed(indexed(), struct.pack("<Q", COLD["TotalLifetime"]), struct.pack("<Q", 900_001))


@trips("no-checksum")
def written_by_llvm():
    return [CATALOG]


@trips("annex")
def annex_cut_short():
    return [write_file("cut", indexed()[:-1])]


@trips("newer-annex")
def annex_of_a_later_version():
    return changed(indexed(), b"MPCANNEX\x01", b"MPCANNEX\x02")


@trips("trailing-bytes")
def joined_with_cat():
    return [write_file("joined", indexed("--plain") * 2)]


@trips("malformed")
def two_records():
    return [write_file("heap.yaml", "HeapProfileRecords:\n  - GUID: main\n  - GUID: main\n")]


@trips("hash-table")
def hash_unlike_its_key():
    return changed(indexed("--plain"), LOAD_GUID + struct.pack("<Q", 8), bytes(8) + struct.pack("<Q", 8))


@trips("stack-array")
def frame_beyond_the_array():
    content = indexed("--plain")
    return patched(content, section_word(content, 1) + 4, struct.pack("<I", 99))


@trips("stored-id")
def frame_unlike_its_id():
    content = indexed("--plain", "--memprof-version=2")
    return changed(content, LOAD_GUID + struct.pack("<II", 1, 2), LOAD_GUID + struct.pack("<II", 1, 3))


@trips("unresolved-id")
def site_of_no_stack():
    one_site, counters = struct.pack("<Q", 1), struct.pack("<IQ", 1, 100)
    return changed(indexed("--plain"), one_site + bytes(4) + counters, one_site + struct.pack("<I", 99) + counters)


@trips("summary-count")
def summary_of_more_contexts():
    return changed(indexed("--plain", "--memprof-version=4"), struct.pack("<IQ", 6, 1), struct.pack("<IQ", 6, 9))


@trips("summary-classes")
def summary_with_nothing_cold():
    content = indexed("--plain", "--memprof-version=4")
    return changed(content, struct.pack("<IQQ", 6, 1, 1), struct.pack("<IQQ", 6, 1, 0))


@trips("no-end-mark")
def printed_yaml_cut_short():
    return changed((HEAP / "catalog.yaml").read_bytes(), b"\n...\n", b"\n")


@trips("octal-number")
def leading_zero():
    return changed(Path(write_sites(site("main"))).read_bytes(), b'"TotalSize": 100', b'"TotalSize": 0100')


@trips("demangled-name")
def name_as_people_read_it():
    return [write_sites(site("Parser::run()"))]


def raw_dump(block_ids=(1,), stack_ids=(1,), version=5, count=1, buckets=0, address=BASE + 0x1001, modules=()):
    """`modules` follow the program, each as its start, end, load bias and build id."""
    block_size = 144 if version >= 4 else 132
    block = struct.pack("<I", count).ljust(132, b"\0") + struct.pack("<IQ", buckets, 0)
    segments = struct.pack("<Q", 1 + len(modules))
    for *place, build_id in [(BASE + 0x1000, BASE + 0x2000, BASE, b"program"), *modules]:
        segments += struct.pack("<4Q32s", *place, len(build_id), build_id)
    blocks = struct.pack("<Q", len(block_ids))
    for number in block_ids:
        blocks += struct.pack("<Q", number) + block[:block_size] + bytes(2 * buckets)
    stacks = struct.pack("<Q", len(stack_ids))
    for number in stack_ids:
        stacks += struct.pack("<3Q", number, 1, address)
    blocks += bytes(-len(blocks) % 8)
    starts = [48, 48 + len(segments), 48 + len(segments) + len(blocks)]
    header = struct.pack("<5Q", version, starts[2] + len(stacks), *starts)
    return b"\x81rforpm\xff" + header + segments + blocks + stacks


@trips("repeated-stack-id")
def raw_with_one_id_twice():
    return [write_file("raw", raw_dump(block_ids=(1, 1)))]


@trips("block-without-stack", "stack-without-block")
def raw_with_ids_that_differ():
    return [write_file("raw", raw_dump(stack_ids=(2,)))]


@trips("mixed-raw-versions")
def raw_of_two_runtimes():
    return [write_file("raw", raw_dump() + raw_dump(version=3))]


@trips("histograms-left-out", "not-symbolized")
def raw_with_a_histogram():
    return [write_file("raw", raw_dump(buckets=4))]


@trips("stray-addresses")
def raw_with_an_address_in_no_module():
    return [write_file("raw", raw_dump(address=0x1001))]


@trips("program-not-given")
def raw_with_only_its_library():
    start, size, _ = spin().mapping(2 * BASE)
    dump = raw_dump(address=spin().at("heavy", 2 * BASE), modules=[(start, start + size, 2 * BASE, spin().build_id)])
    return [write_file("raw", dump), "--binary", spin().path]


@trips("no-build-id")
def real_run_with_no_build_id():
    binary = build_catalog("catalog", *PROFILING, "-fmemory-profile", "-no-pie", "-Wl,--build-id=none")
    run(f"./{binary}", env={**os.environ, "MEMPROF_OPTIONS": "log_path=raw"})
    return [*Path().glob("raw.*"), "--binary", binary]


@trips("bytes-without-frames", "charged-to-callers", "repeated-dumps")
def run_with_all_that_an_account_can_hold():
    dump = Dump.read(RAW / "pantry-22.memprofraw")
    dump.stacks = [[stack_id, addresses[:2 + at % 2]] for at, (stack_id, addresses) in enumerate(dump.stacks)]
    mpconv("raw2idx", write_file("raw", bytes(dump) * 2), "--binary", BIN / "pantry-22", "-o", "stored")
    return ["stored"]


@trips("stacks-cut-short")
def run_that_kept_two_addresses():
    dump = Dump.read(RAW / "pantry-22.memprofraw")
    dump.stacks = [[stack_id, addresses[:2]] for stack_id, addresses in dump.stacks]
    return [write_file("raw", bytes(dump)), "--binary", BIN / "pantry-22"]


def extbinary_and_entry(section_type):
    """A sample profile's bytes, and the offset of a section's entry in their table."""
    content = mpconv("convert", write_file("cpu.txt", SAMPLES), "--to", "sample-extbinary").stdout
    return content, next(offset for offset in range(18, 242, 32) if number_at(content, offset) == section_type)


@trips("sample-offset-table")
def function_at_another_offset():
    content, entry = extbinary_and_entry(4)
    return patched(content, number_at(content, entry + 16) + 2, b"\x01")


@trips("sample-unknown-section")
def section_of_a_new_type():
    content, entry = extbinary_and_entry(1)
    return patched(content, entry, b"\x17")


@trips("sample-text-layout")
def samples_after_a_byte_order_mark():
    return [write_file("cpu.txt", "\ufeff" + SAMPLES)]


@trips("empty-stack")
def stack_of_depth_0():
    content = indexed("--plain")
    return patched(content, section_word(content, 1), bytes(4))


@trips("site-in-wrong-record")
def site_of_a_stranger():
    return [write_records({"main": [site("load")]})]


@trips("site-outside-inline-chain")
def site_of_a_callee():
    return [write_records({"main": [site("load", "main")]})]


@trips("missing-copy")
def context_under_its_inlined_function_alone():
    return [write_records({"load": [site(frame("load", inline=True), "main", **COLD)]})]


@trips("copies-disagree")
def one_copy_made_cold():
    stack = frame("load", inline=True), "main"
    return [write_records({"load": [site(*stack, **COLD)], "main": [site(*stack)]})]


@trips("missing-call-site")
def two_classes_without_call_sites():
    return [write_sites(site("_Z4makev", "load", **COLD), site("_Z4makev", "serve"))]


@trips("missing-counter")
def one_site_without_its_density():
    return [write_sites(site("load"), {"Callstack": [frame("main")], "MemInfoBlock": {"AllocCount": 1}})]


@trips("zero-count")
def no_allocations():
    return [write_sites(site("main", AllocCount=0))]


@trips("counters-disagree")
def minimum_over_maximum():
    return [write_sites(site("main", MinSize=6, MaxSize=5))]


@trips("maximum-too-small")
def maximum_below_the_mean():
    return [write_sites(site("main", AllocCount=2, MinSize=40, MaxSize=40))]


@trips("missing-fields", "no-access-density")
def only_a_count():
    return [write_sites({"Callstack": [frame("main")], "MemInfoBlock": {"AllocCount": 1}})]


@trips("no-cold-context")
def short_run():
    return [write_sites(site("main"))]


@trips("empty-profile")
def no_records():
    return [write_records({})]


@trips("total-too-small", "too-few-samples")
def inlinee_above_its_caller():
    return [write_file("cpu.txt", "main:5:1\n 1: work:9\n  1: 9\n")]


@trips("saturated-count")
def count_at_the_limit():
    return [write_file("cpu.txt", f"main:{2**64 - 1}:1\n 1: {2**64 - 1}\n")]


@trips("no-probe-checksum")
def probes_beside_lines():
    return [write_file("cpu.txt", SAMPLES + "work:90:1\n 1: 90\n !CFGChecksum: 7\n")]


@trips("wrong-compiler")
def too_new_a_container():
    return [CATALOG, "--for", "clang-19"]


@trips("stale-contexts", "lost-hints")
def edited_source():
    return [CATALOG, "--binary", build_catalog("catalog", edit=A_LINE_ADDED)]


@trips("low-match")
def edited_source_with_a_gate():
    return [*edited_source(), "--min-match", 90]


@trips("few-hints")
def edited_source_with_a_gate_on_hints():
    return [*edited_source(), "--min-hinted", 90]


@trips("estimated-match")
def samples_by_lines_with_the_later_binary_alone():
    return [write_file("cpu.txt", SAMPLES), "--binary", build_catalog("catalog")]


@trips("cannot-measure")
def build_with_line_tables_only():
    return [CATALOG, "--binary", build_catalog("catalog", "-gmlt")]


@trips("unjudged-frames")
def frame_above_its_function():
    return [write_sites(site(frame("main", 2**32 - 40), frame("main", 2, 18))), "--binary", build_catalog("catalog")]


@trips("no-debug-info")
def directory_with_a_stripped_binary():
    Path("bin").mkdir()
    build_catalog("bin/bare", "-g0")
    return [CATALOG, "--binary", "bin"]


@trips("terse-debug-info")
def real_run_with_line_tables_only():
    binary = build_catalog("catalog", "-gmlt", "-fmemory-profile", "-Wl,--build-id")
    run(f"./{binary}", env={**os.environ, "MEMPROF_OPTIONS": "log_path=raw"})
    return [*Path().glob("raw.*"), "--binary", binary]


@trips("no-columns")
def build_without_columns():
    return [CATALOG, "--binary", build_catalog("catalog", *PROFILING, "-gno-column-info")]


def recording(*records, events=(EVENT,), build_ids=None):
    return [write_file("perf.data", perf.as_file(events, records, build_ids))]


@trips("short-recording", "no-branch-stacks", "no-call-chains", "build-unconfirmed")
def one_sample_in_spin(**details):
    records = [EVENT.mmap(RECORDED_PATH, *spin().mapping()), EVENT.sample(spin().at("heavy"))]
    return [*recording(*records, **details), "--binary", spin().path]


@trips("other-build", "binary-not-sampled")
def recording_of_another_build():
    return one_sample_in_spin(build_ids={RECORDED_PATH: b"\xab" * 20})


@trips("damaged-record", "no-samples")
def sample_without_its_fields():
    return recording(perf.record(9, perf.words(1)))


@trips("recording-cut-short")
def pipe_that_broke():
    return [write_file("perf.data", perf.as_pipe([EVENT], [EVENT.sample(1)] * 2)[:-3])]


@trips("recording-features")
def recording_without_its_end():
    return [write_file("perf.data", perf.as_file([EVENT], [EVENT.sample(1)])[:-9])]


@trips("hardware-trace", "lost-samples")
def trace_and_losses():
    return recording(EVENT.sample(1), perf.record(71, bytes(40)), EVENT.change(2, perf.words(1, 9), time=60))


@trips("mixed-events", "unknown-event")
def three_events_of_which_two_are_declared():
    events = [perf.Event(f"event{number}", perf.USUAL | perf.ID, number, config=number) for number in (1, 2, 3)]
    return recording(*(event.sample(1) for event in events), events=events[:2])


@trips("guest-samples")
def sample_in_a_guest():
    return recording(EVENT.sample(1), EVENT.sample(1, mode=perf.IN_GUEST))


@trips("partial-branch-stacks")
def calls_only():
    event = perf.Event(fields=perf.USUAL | perf.BRANCH_STACK, branch_kinds=perf.CALLS_ONLY)
    return recording(event.sample(1, branches=[(1, 2)]), events=[event])


@trips("unreadable-line", "unreadable-mmap", "no-mmap-event")
def script_with_stray_lines():
    address = spin().at("heavy", base=0)
    sample = f" {address:x} {address + 9:#x}/{address:#x}/P/-/-/1/\n"
    text = f"{sample * 3}Warning: lost events\nPERF_RECORD_MMAP2 7/7: [garbled]\n{sample}"
    return [write_file("perf.txt", text), "--binary", spin().path]


@trips("frames-as-offsets")
def script_with_offsets_for_frames():
    start, size, offset = spin().mapping()
    address = spin().at("heavy")
    mmap = f"PERF_RECORD_MMAP2 7/7: [{start:#x}({size:#x}) @ {offset:#x} 08:01 42 0]: r-xp {RECORDED_PATH}\n"
    sample = f"\n\t{address - start + offset:16x}\n {address + 9:#x}/{address:#x}/P/-/-/1/\n"
    return [write_file("perf.txt", mmap + sample), "--binary", spin().path]


@trips("over-budget", "unused-budget")
def beyond_its_budgets():
    return [write_sites(site("load", "main")), "--budgets", write_file("budgets", "99B load\n1MiB save\n")]
