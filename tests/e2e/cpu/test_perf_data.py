"""The perf.data reader, on files whose every record is known."""
import gzip
import random
import re
import shutil
from pathlib import Path

import pytest
from support import mpconv, run
from support.perf_files import (ADDR, ANY_BRANCH, BRANCH_STACK, CALLCHAIN, CPU, HARDWARE_INDEX, ID, IDENTIFIER, IP,
                                KERNEL_FRAMES, NO_KERNEL, NO_USER, PERIOD, RAW, READ, REGS_USER, ROUND, STREAM_ID, TID,
                                TIME, USER_FRAMES, USUAL, Event, as_file, as_pipe, compressed, record, words)
from support.spin import BASE, RECORDED_PATH, findings, refusal, show, spin

EVENT = Event()
ELSEWHERE = 0x7f0000000000


def load(event=EVENT, base=BASE, path=RECORDED_PATH, **details):
    return event.mmap(path, *spin().mapping(base), **details)


def hit(symbol, event=EVENT, base=BASE, **details):
    return event.sample(spin().at(symbol, base), **details)


def counts(*records):
    return show(as_file([EVENT], records)).counts


def usual_records():
    return [load(), *[hit("heavy", time=10 + number) for number in range(30)], ROUND, hit("light", time=50)]


@pytest.mark.parametrize("seed", range(12))
def test_every_layout_of_two_events_is_read(seed):
    chance = random.Random(seed)
    identity = chance.choice([ID, IDENTIFIER])
    shared = IP | TID | identity | sum(field for field in (TIME, ADDR, STREAM_ID, CPU) if chance.random() < 0.6)
    events = [Event(name, shared | CALLCHAIN | BRANCH_STACK |
                    sum(field for field in (PERIOD, READ, RAW, REGS_USER) if chance.random() < 0.5),
                    id=number, branch_kinds=ANY_BRANCH | chance.choice([0, HARDWARE_INDEX]),
                    read_format=chance.randrange(32), excluded=excluded)
              for number, name, excluded in ((11, "cycles:u", NO_KERNEL), (22, "cycles:k", NO_USER))]
    chain = [USER_FRAMES, spin().at("heavy"), spin().at("main") + 5]
    records = [load(events[1], time=1), hit("heavy", events[0], chain=chain, branches=[(1, 2)] * 3),
               hit("light", events[1], branches=[(3, 4)] * 2)]
    done = show(chance.choice([as_file, as_pipe])(events, records))
    assert done.counts == {"heavy": 1, "light": 1}
    assert (done.report["branch_entries"], done.report["callchain_entries"]) == (5, 2)


@pytest.mark.parametrize("newer", [False, True])
def test_compressed_records_may_be_cut_anywhere(newer):
    done = show(as_file([EVENT], compressed(usual_records(), newer, piece=7)))
    assert done.counts == {"heavy": 30, "light": 1}
    assert not done.err


def test_one_compressed_record_may_hold_many_batches():
    records = compressed([load(), (hit("heavy") * 1000 + ROUND) * 100], piece=60000)
    assert len(records) == 1
    assert counts(*records) == {"heavy": 100000}


def test_records_of_no_use_and_the_payloads_of_traces_are_skipped():
    looks_like_a_sample = hit("main")
    assert counts(load(), record(14, bytes(24)), record(66, words(len(looks_like_a_sample))) + looks_like_a_sample,
                  record(71, words(len(looks_like_a_sample), 0, 0, 0, 0)) + looks_like_a_sample,
                  hit("heavy")) == {"heavy": 1}


def test_a_sample_waits_a_round_for_its_mmap_event():
    assert counts(hit("heavy", time=20), hit("light", time=5), ROUND, load(time=10), ROUND) == {"heavy": 1}


def test_a_later_mapping_replaces_only_what_it_overlaps_and_only_from_its_time_on():
    patch = EVENT.mmap("/lib/other.so", spin().at("light"), 4, time=20)
    assert counts(load(), patch, hit("light", time=15), hit("light", time=25), hit("heavy", time=25),
                  hit("main", time=25)) == {"light": 1, "heavy": 1, "main": 1}


def test_a_child_inherits_mappings_until_it_executes_another_program():
    assert counts(load(), EVENT.fork(8, 7, time=5), hit("in_child", pid=8, time=10),
                  EVENT.rename(8, time=11, by_exec=False), hit("light", pid=8, time=12),
                  EVENT.rename(8, time=20, by_exec=True), hit("main", pid=8, time=30),
                  hit("heavy", time=30)) == {"in_child": 1, "light": 1, "heavy": 1}


def test_processes_have_their_own_addresses_and_can_be_chosen():
    recording = as_file([EVENT], [load(), load(base=ELSEWHERE, pid=9), hit("heavy"), hit("main", pid=9),
                                  hit("light", base=ELSEWHERE, pid=9)])
    assert show(recording).counts == {"heavy": 1, "light": 1}
    assert show(recording, "--pid=9").counts == {"light": 1}


def test_data_mappings_and_huge_pages_do_not_displace_the_code():
    start, size, _ = spin().mapping()
    assert counts(load(), EVENT.mmap("/data", start, size, time=1, is_code=False),
                  EVENT.mmap("//anon", start, size, time=2), hit("heavy")) == {"heavy": 1}


def test_pages_of_64_kib():
    program = spin("-Wl,-z,max-page-size=65536", "-Wl,--section-start=.text=0x23000")
    records = [EVENT.mmap(RECORDED_PATH, *program.mapping(page=65536)), EVENT.sample(program.at("heavy"))]
    assert show(as_file([EVENT], records), binary=program.path).counts == {"heavy": 1}


def test_two_code_segments_may_share_a_page_of_the_file():
    Path("two.c").write_text('__attribute__((section(".far"))) void far(void) {}\nvoid _start(void) {}\n')
    Path("two.lds").write_text("PHDRS { near PT_LOAD; far PT_LOAD; }\n"
                               "SECTIONS { .text 0x1100 : { *(.text) } :near .far 0x9200 : { *(.far) } :far }\n")
    run("clang-22", "-g", "-nostdlib", "-static", "-fuse-ld=lld", "-T", "two.lds", "two.c", "-o", "two")
    offsets = re.findall(r"LOAD +(\w+) ", run("llvm-readelf-22", "--segments", "two").out)
    (page,) = {int(offset, 16) // 4096 * 4096 for offset in offsets}
    records = [EVENT.mmap("/two", BASE + 0x1000, 4096, page), EVENT.mmap("/two", BASE + 0x9000, 4096, page),
               EVENT.sample(BASE + 0x1100), EVENT.sample(BASE + 0x9200)]
    assert show(as_file([EVENT], records), binary="two").counts == {"_start": 1, "far": 1}


def test_the_build_id_finds_a_renamed_binary():
    shutil.copy(spin().path, "renamed")
    listed = as_file([EVENT], usual_records(), {RECORDED_PATH: spin().build_id})
    padded = as_file([EVENT], usual_records(), {RECORDED_PATH: spin().build_id.ljust(20, b"\0")})
    in_mmap = as_pipe([EVENT], [load(build_id=spin().build_id), *usual_records()[1:]])
    for recording in (listed, padded, in_mmap, gzip.compress(listed)):
        assert show(recording, binary="renamed").counts == {"heavy": 30, "light": 1}


def test_another_build_of_the_same_name_is_never_taken_for_the_binary():
    recording = as_file([EVENT], usual_records(), {RECORDED_PATH: b"\xab" * 20})
    done = show(recording)
    assert done.counts == {}
    assert "ab" * 20 in done.err and spin().build_id.hex() in done.err
    assert "ab" * 20 in mpconv("show", "-", "--binary", spin().path, stdin=recording, status=2).err
    assert findings(recording, "--binary", spin().path)["other-build"] == "error"


def test_events_are_never_mixed_in_silence():
    events = [Event("cycles:u", USUAL | ID, 1), Event("cpu_core/instructions/", USUAL | ID, 2, config=1)]
    recording = as_file(events, [load(events[0]), hit("heavy", events[0]), hit("light", events[1])])
    assert "cpu_core/instructions/ (1) are left out in favour of those of cycles:u (1)" in show(recording).err
    for name, symbol in (("cycles", "heavy"), ("cycles:u", "heavy"), ("instructions", "light")):
        done = show(recording, "--event", name)
        assert (done.counts, done.err) == ({symbol: 1}, "")
    assert "choose one of: cycles:u, cpu_core/instructions/" in refusal(recording, "--event=cycle")


def test_a_recording_cut_short_yields_what_is_whole():
    whole = as_file([EVENT], usual_records())
    cut = whole[:whole.index(hit("light", time=50)) + 11]
    never_finished = cut[:48] + words(0) + cut[56:]
    for recording in (cut, never_finished, never_finished[:-11] + bytes(4096), as_pipe([EVENT], usual_records())[:-3]):
        done = show(recording)
        assert done.counts == {"heavy": 30}
        assert "stops early" in done.err


@pytest.mark.parametrize("bad, message", [
    (words(9 | 4 << 48), "cannot have 4 bytes"),
    (record(9, words(1)), "too short for what it declares"),
    (record(81, b"this is no zstd stream"), "compressed data is damaged"),
])
def test_damage_is_refused_with_its_offset(bad, message):
    recording = as_file([EVENT], [load(), bad, hit("heavy")])
    error = refusal(recording)
    assert f"recording: byte {recording.index(bad)}: " in error and message in error


def test_what_is_not_supported_is_named():
    recording = as_file([EVENT], usual_records())
    assert "big-endian" in refusal(b"2ELIFREP" + recording[8:])
    assert "--threads" in refusal(recording[:72] + words(1 << 24) + recording[80:])


def test_stacks_go_through_the_kernel_other_files_and_inlined_functions():
    event = Event(fields=USUAL | CALLCHAIN)
    code = run("llvm-objdump-22", "-d", "--no-show-raw-insn", spin().path).out.splitlines()
    in_loop = next(line for line in code[code.index(f"{spin().symbols['heavy']:016x} <heavy>:"):] if "imul" in line)
    after_call = code[next(number for number, line in enumerate(code) if "call" in line and "<heavy>" in line) + 1]
    leaf, caller = (BASE + int(line.split(":")[0], 16) for line in (in_loop, after_call))
    kernel = 0xffffffff81000000
    chain = [KERNEL_FRAMES, kernel + 16, kernel + 32, USER_FRAMES, leaf, caller, ELSEWHERE + 8, ELSEWHERE + 9, 0x42]
    records = [load(event), event.mmap("/lib/libc.so.6", ELSEWHERE, 4096),
               event.mmap("[kernel.kallsyms]_text", kernel, 4096, kernel, pid=-1),
               event.sample(kernel + 16, chain=chain)]
    Path("recording").write_bytes(as_file([event], records))
    folded = mpconv("convert", "recording", "--binary", spin().path, "--to=folded").out
    assert folded == "[unknown];[libc.so.6];main;heavy;stir;[kernel.kallsyms] 1\n"


def test_a_binary_without_debug_information_still_names_its_functions():
    run("llvm-strip-22", "--strip-debug", spin().path, "-o", "spin")
    done = show(as_file([EVENT], usual_records()), binary="spin")
    assert [entry["function"] for entry in done.report["source_functions"]] == ["heavy", "light"]
    assert "inlined frames and lines are unknown" in done.err


def test_verify_says_what_a_recording_lacks():
    lost = EVENT.change(2, words(1, 9), time=60)
    assert findings(as_file([EVENT], [*usual_records(), lost]), "--binary", spin().path) == {
        "lost-samples": "warning", "short-recording": "warning", "no-branch-stacks": "note", "no-call-chains": "note",
        "build-unconfirmed": "note"}
    assert findings(as_file([EVENT], [load()])) == {"no-samples": "error"}
    assert findings(as_file([EVENT], [hit("heavy")]), "--binary", spin().path)["binary-not-sampled"] == "error"


def test_verify_has_nothing_against_a_full_recording():
    event = Event(fields=USUAL | CALLCHAIN | BRANCH_STACK)
    records = [load(event), hit("heavy", event, chain=[1], branches=[(1, 2)]) * 1000]
    assert findings(as_file([event], records, {RECORDED_PATH: spin().build_id}), "--binary", spin().path) == {}


def test_many_mappings_between_samples_take_no_quadratic_time():
    records = [load()]
    for number in range(50000):
        records += [EVENT.mmap("/tmp/jitted.so", ELSEWHERE + 64 * number, 64, time=number), hit("heavy", time=number)]
    Path("recording").write_bytes(as_file([EVENT], records))
    assert "heavy 50000" in mpconv("convert", "recording", "--binary", spin().path, "--to=folded", timeout=20).out
