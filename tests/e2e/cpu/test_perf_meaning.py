"""What a sample stands for: its period, its event, its machine, and the frames that belong to it."""
import json
import random
import struct
from pathlib import Path

import pytest
from support import FIXTURES, mpconv, run
from support.handmade import write_file
from support.perf_files import (CALLCHAIN, DEFERRED_FRAMES, ID, IN_GUEST, IN_KERNEL, KERNEL_FRAMES, NO_KERNEL, NO_USER,
                                PERIOD, READ, ROUND, USER_FRAMES, USUAL, Event, as_file, as_pipe, record, words)
from support.spin import RECORDED_PATH, refusal, show, spin

FIELDS = USUAL | ID | PERIOD | CALLCHAIN
CYCLES, FAULTS = Event("cycles", FIELDS, 1), Event("misses", FIELDS, 2, config=3)
KERNEL = 0xffffffff81000000


def load(event=CYCLES):
    return event.mmap(RECORDED_PATH, *spin().mapping())


def hits(count, symbol, event=CYCLES, **details):
    return [event.sample(spin().at(symbol), **details)] * count


def saved(name, *records, events=(CYCLES,)):
    return write_file(name, as_file(events, [load(events[0]), *records]))


def folded(*inputs, binary=None):
    lines = mpconv("convert", *inputs, "--binary", binary or spin().path, "--to=folded").out.splitlines()
    return {stack: int(amount) for stack, amount in (line.rsplit(" ", 1) for line in lines)}


def test_shares_follow_the_periods_and_samples_stay_a_count():
    done = show(saved("uneven", *hits(80, "light", period=1000), *hits(20, "heavy", period=19_920_000)))
    assert done.counts == {"light": 80, "heavy": 20} and done.report["totals"]["samples"] == 100
    assert done.report["functions"][0]["percent"] == pytest.approx(100 * 4980 / 4981)
    assert {entry["function"]: entry["own"] for entry in done.report["source_functions"]} == {"heavy": 100, "light": 0}
    assert folded("uneven") == {"heavy": 398_400_000, "light": 80_000}
    assert folded("uneven", "--value=samples") == {"heavy": 20, "light": 80}


def test_recordings_with_different_fixed_periods_add_up_by_their_events():
    assert folded(saved("often", *hits(100, "light", period=10))) == {"light": 100}
    assert folded("often", saved("seldom", *hits(3, "heavy", period=1000))) == {"heavy": 3000, "light": 1000}


def test_diff_compares_shares_of_the_events():
    before = saved("before", *hits(5000, "light", period=9), *hits(5000, "heavy", period=1))
    after = saved("after", *hits(9000, "light"), *hits(1000, "heavy"))
    report = json.loads(mpconv("diff", before, after, "--binary", spin().path, "--format=json").out)
    assert (report["changes"], report["similarity_percent"], report["before"]["samples"]) == ([], 100, 10000)


def test_the_event_with_most_samples_is_used_and_the_counts_are_of_the_whole_file():
    records = [load(), *hits(2, "light", chain=[1, 2]), *hits(3, "heavy", FAULTS, chain=[1])]
    done = show(as_file([CYCLES, FAULTS], records))
    assert done.counts == {"heavy": 3} and "in favour of those of misses (3)" in done.err
    assert [done.report[key] for key in ("event", "samples", "callchain_entries")] == ["misses", 5, 7]
    assert [event["name"] for event in done.report["events"]] == ["misses", "cycles"]
    assert done.report["left_out"] == [{"reason": "other-event", "samples": 2}]
    assert show(as_pipe([CYCLES, FAULTS], records)).counts == {"heavy": 3}
    assert "--event" in mpconv("show", "-", stdin=as_pipe([CYCLES, FAULTS], records), status=2).err


def test_one_event_on_two_kinds_of_core_is_one_event():
    big, small = (Event(f"cpu_{core}/cycles/", FIELDS, pmu, config=pmu << 32)
                  for core, pmu in (("core", 4), ("atom", 8)))
    done = show(saved("hybrid", *hits(2, "heavy", big), *hits(3, "light", small), events=(big, small)))
    assert (done.counts, done.err) == ({"heavy": 2, "light": 3}, "")


def test_recordings_of_unlike_events_are_not_added_up():
    other = saved("misses", *hits(1, "heavy", FAULTS), events=(FAULTS,))
    saved("cycles", *hits(1, "heavy"))
    for command in (["show"], ["profgen"], ["diff"]):
        assert "do not add up" in mpconv(*command, "cycles", other, "--binary", spin().path, status=2).err
    both = write_file("list", "cycles\nmisses\n")
    assert "do not add up" in mpconv("diff", "--before-files", both, other, status=2).err


def test_shares_of_time_compare_whichever_clock_took_them():
    clock = Event("ref-cycles", FIELDS, config=9)
    mpconv("diff", saved("cycles", *hits(9, "heavy")), saved("clock", *hits(9, "heavy", clock), events=(clock,)))


def test_an_event_that_is_recorded_twice_counts_once():
    def counts(second, *options):
        first = Event("cycles:u", FIELDS, 1, excluded=NO_KERNEL)
        recording = saved("twice", *hits(2, "heavy", first), *hits(3, "light", second), events=(first, second))
        return show(recording, *options).counts

    assert counts(Event("cycles", FIELDS, 2)) == counts(Event("cycles", FIELDS, 2), "--event=cycles") == {"light": 3}
    assert counts(Event("cycles", FIELDS, 2), "--event=cycles:u") == {"heavy": 2}
    assert counts(Event("cycles:k", FIELDS, 2, excluded=NO_USER)) == {"heavy": 2, "light": 3}


def test_the_members_of_a_group_get_what_they_counted_between_the_samples_of_their_leader():
    events = [Event(name, FIELDS | READ, number, read_format=0b1100, config=number)
              for number, name in ((1, "a"), (2, "b"))]
    records = [events[0].sample(spin().at(symbol), counters=words(2, first, 1, second, 2))
               for symbol, first, second in (("heavy", 10, 7), ("light", 20, 7), ("light", 30, 8))]
    saved("group", *records, events=events)
    assert folded("group") == {"heavy": 1, "light": 2}
    assert folded("group", "--event=b") == {"heavy": 7, "light": 1}


@pytest.mark.parametrize("seed", range(6))
def test_every_sample_is_used_or_accounted_for(seed):
    chance = random.Random(seed)
    samples = [(chance.choice([CYCLES, CYCLES, FAULTS]), chance.choice([7, 7, 8]), chance.choice([2, 2, IN_GUEST]))
               for _ in range(300)]
    records = [event.sample(spin().at("heavy"), pid=pid, mode=mode, period=chance.randrange(1, 99))
               for event, pid, mode in samples]
    done = show(saved("mixed", *records, events=(CYCLES, FAULTS)), "--pid=7")
    left_out = {entry["reason"]: entry["samples"] for entry in done.report["left_out"]}
    assert done.counts == {"heavy": samples.count((CYCLES, 7, 2))}
    assert left_out["guest"] == sum(sample[1:] == (7, IN_GUEST) for sample in samples)
    assert done.report["totals"]["samples"] + sum(left_out.values()) == len(samples)


def test_a_chain_without_the_kernels_frames_keeps_the_function_that_made_the_call():
    chain = [USER_FRAMES, spin().at("heavy"), spin().at("light") + 1]
    assert folded(saved("user", CYCLES.sample(KERNEL, chain=chain, mode=IN_KERNEL))) == {"light;heavy;[unknown]": 1}


def test_deferred_frames_complete_the_samples_of_their_thread_and_cookie():
    def sample(time, cookie, pid=7):
        return CYCLES.sample(KERNEL, pid, time, [KERNEL_FRAMES, KERNEL, DEFERRED_FRAMES, cookie], mode=IN_KERNEL)

    def frames(time, cookie, symbol, pid=7):
        return CYCLES.user_frames(cookie, [spin().at(symbol)], time, pid)

    records = [sample(10, 1), sample(11, 1), ROUND, ROUND, ROUND, frames(12, 1, "main", pid=8), frames(13, 1, "heavy"),
               sample(14, 2), frames(16, 3, "light"), sample(15, 3), sample(17, 4)]
    assert folded(saved("deferred", *records)) == {"heavy;[unknown]": 2, "light;[unknown]": 1, "[unknown]": 2}


def test_the_list_of_events_may_follow_the_records():
    data = bytearray(as_file([CYCLES, FAULTS], [load(), *hits(5000, "heavy", FAULTS)]))
    start, size = struct.unpack_from("<2Q", data, 24)
    table = bytearray(data[start:start + size])
    struct.pack_into("<Q", table, size - 16, len(data))
    struct.pack_into("<Q", data, 24, len(data) + 8)
    data[104:start + size] = bytes(start + size - 104)
    moved = bytes(data + words(FAULTS.id) + table)
    assert show(moved).counts == {"heavy": 5000}
    assert "from a pipe" in mpconv("show", "-", stdin=moved, status=2).err
    assert "cut short" in refusal(moved[:-9])


def test_what_is_not_known_is_refused():
    assert "the type 23" in refusal(as_file([CYCLES], [record(23, bytes(8))]))
    assert "the form 0x20" in refusal(as_file([Event(fields=USUAL | READ, read_format=32)], []))


@pytest.mark.parametrize("anchor, offset", [("_text", 0), ("_stext", 0x2000)])
def test_a_kernel_is_placed_by_its_anchor(anchor, offset):
    write_file("kernel.s", ".globl _text, _stext\n_text: .fill 0x2000, 1, 0x90\n_stext: nop\n"
                           ".type loop, @function\nloop: nop\n jmp loop\n.size loop, . - loop\n")
    run("clang-22", "-g", "-nostdlib", "-static", "-fuse-ld=lld", "kernel.s", "-o", "vmlinux",
        f"-Wl,-e,_text,-Ttext={KERNEL:#x},--image-base={KERNEL - (1 << 24):#x}")
    start = KERNEL + 0x1e600000
    mapping = CYCLES.mmap(f"[kernel.kallsyms]{anchor}", start + offset, 1 << 20, start + offset, pid=-1)
    sample = CYCLES.sample(start + 0x2001, mode=IN_KERNEL)
    assert folded(write_file("kernel.data", as_file([CYCLES], [mapping, sample])), binary="vmlinux") == {"loop": 1}

    branch = f"{start + 0x2002:#x}/{start + 0x2001:#x}/P/-/-/1"
    write_file("kernel.txt", f"PERF_RECORD_MMAP2 -1/0: [{start + offset:#x}(0x100000) @ {start + offset:#x} "
                             f"00:00 0 0]: ---p [kernel.kallsyms]{anchor}\n {start + 0x2001:x} {branch} {branch}\n")
    counters = mpconv("profgen", "--kernel", "--binary=vmlinux", "kernel.txt", "--skip-symbolization").out
    assert "2001-2002:1" in counters
    mpconv("profgen", "--all-binaries", "--binary=vmlinux", "kernel.txt", "--skip-symbolization", "-o", "all")
    assert Path("all", "vmlinux.txt").read_text() == counters


def test_the_lines_that_perf_adds_for_inlined_functions_are_no_frames():
    folder = FIXTURES / "profgen"
    lines = (folder / "relay-lines.script").read_text().splitlines(keepends=True)
    write_file("newer", "".join(f"{line.rstrip()} (inlined)\n{line}" if line[0] == "\t" else line for line in lines))
    stacks = folded(folder / "relay-lines.script", binary=folder / "relay-lines")
    assert folded("newer", binary=folder / "relay-lines") == stacks and any(";" in stack for stack in stacks)


@pytest.mark.parametrize("is_reached", [True, False])
def test_a_binary_that_is_only_a_caller_counts_as_sampled(is_reached):
    chain = [USER_FRAMES, 0x1000, spin().at("heavy") + 1 if is_reached else 0x2000]
    recording = saved("perf.data", *[CYCLES.sample(0x1000, chain=chain)] * 9)
    for command in "verify", "show":
        done = mpconv(command, recording, "--binary", spin().path, status=None)
        assert ("no sample lies in" not in done.out + done.err) == is_reached
