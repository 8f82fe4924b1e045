"""Counts from samples without branch stacks. The samples are made up from a branch trace, which is also the truth."""
import random
import re
import statistics
from collections import Counter
from pathlib import Path

import pytest
from support import mpconv, run
from support.perf_files import CALLCHAIN, USER_FRAMES, USUAL, Event, as_file
from support.tracing import AARCH64, LINES, PROBES, build, our_text, profgen, symbol_ranges, trace

BUILDS = {
    "lines": ("clang-22", *LINES),
    "probes": ("clang-22", *PROBES),
    "fixed address": ("clang-22", *LINES, "-fno-pie", "-no-pie"),
    "gcc": ("gcc-12", "-g"),
    "aarch64": ("clang-22", *LINES, *AARCH64),
    "aarch64 probes": ("clang-22", *PROBES, *AARCH64),
}
COUNTERS = ("--binary=app", "--use-offset=0")


def instructions():
    listing = run("llvm-objdump-22", "-d", "-j.text", "--no-show-raw-insn", "app").out
    return {int(address, 16): text for address, text in re.findall(r"^ +(\w+):\s+(.*)", listing, re.M)}


def traced(kind):
    """Gives the counts of the trace's profile, and how often each instruction ran."""
    compiler, *flags = BUILDS[kind]
    trace(build("dials.c", "-O2", *flags, compiler=compiler), "-g", "-t", "trace.txt", period=97)
    plain = ("trace.txt", "--ignore-stack-samples")
    ran, addresses = Counter(), instructions()
    for first, last, count in re.findall(r"^(\w+)-(\w+):(\d+)", profgen(*COUNTERS, *plain, "--skip-symbolization").out,
                                         re.M):
        ran.update({address: int(count) for address in addresses if int(first, 16) <= address <= int(last, 16)})
    return counts_in(our_text("--binary=app", *plain)), ran


def counts_in(text):
    """By function and line; the line of a head is 'head', and that of a call its callee."""
    counts = Counter()
    for function, head, body in re.findall(r"^(\w+):\d+:(\d+)\n((?: .*\n)*)", text, re.M):
        counts[function, "head"] = int(head)
        counts.update({(function, line): int(count) for line, count in re.findall(r"^ ([\d.]+): (\d+)", body, re.M)})
        counts.update({(function, callee): int(count) for callee, count in re.findall(r" ([a-z_]+):(\d+)", body)})
    return counts


def write_samples(samples):
    lines = [f"{address:x}-{address:x}:{count}\n" for address, count in samples.items() if count]
    Path("samples.txt").write_text(f"{len(lines)}\n{''.join(lines)}0\n")


def estimated(samples):
    write_samples(samples)
    return counts_in(our_text(*COUNTERS, "samples.txt"))


def overlap(first, second):
    return sum(min(first[key] / first.total(), second[key] / second.total()) for key in first)


@pytest.mark.parametrize("kind", BUILDS)
def test_estimates_follow_the_trace(kind):
    truth, ran = traced(kind)
    for callee in "turn_often", "turn_seldom":
        del truth["main", callee]
    ours = estimated(ran)
    hot = {key: count for key, count in truth.items() if count > 300}
    assert len(hot) > 15 and {key: ours[key] / 100 for key in hot} == pytest.approx(hot, rel=0.2)
    assert not any(function == "alarm_bell" for function, _ in ours)
    assert [key for key in truth if key[0] == "set" and not truth[key] and ours[key]] == []
    assert any(key[0] == "set" and count == 0 for key, count in ours.items())

    # As on a processor, most instructions cost nothing and a few a great deal.
    chance = random.Random(1)
    draws = [estimated({address: count * chance.choice([0, 0, 0, 0, 1, 1, 2, 8]) for address, count in ran.items()})
             for _ in range(5)]
    assert statistics.mean(overlap(truth, ours) for ours in draws) > 0.75
    assert statistics.mean(ours[key] > 0 for ours in draws for key in hot) > 0.93


def test_a_function_with_no_sample_of_its_own_runs_as_often_as_it_is_called():
    _, ran = traced("lines")
    first, end = symbol_ranges("app")["tick"]
    ours = estimated({address: count for address, count in ran.items() if not first <= address < end})
    assert ours["tick", "head"] == pytest.approx(ours["turn_often", "tick"] + ours["turn_seldom", "tick"], rel=0.01)
    assert ours["tick", "2"] == pytest.approx(ours["tick", "head"], rel=0.25) and ours["tick", "2"] > ours["set", "4"]
    profgen(*COUNTERS, "samples.txt", "-o", "app.prof")
    mpconv("verify", "app.prof", "--binary=app", "--strict", "--min-match=100")


def drop_branch_stacks():
    """Keeps the call stacks. Each sample moves a few instructions on, since all are at the targets of branches."""
    text, code = Path("trace.txt").read_text(), instructions()
    start, size, offset, path = re.search(r"\[(\w+)\((\w+)\) @ (\w+) .* (/.*/app)$", text, re.M).groups()
    bias = int(start, 16) - int(offset, 16)
    following = dict(zip(code, list(code)[1:]))
    event, chance = Event("cpu-clock:u", USUAL | CALLCHAIN), random.Random(2)
    records = [event.mmap(path, int(start, 16), int(size, 16), int(offset, 16))]
    for stack in re.findall(r"(?:^\s+[0-9a-f]+\n)+", text, re.M):
        address, *callers = (int(word, 16) for word in stack.split())
        for _ in range(chance.randrange(6)):
            if address - bias in following and not code[address - bias].startswith(("j", "ret")):
                address = following[address - bias] + bias
        records.append(event.sample(address, chain=[USER_FRAMES, address, *callers]))
    Path("timer.data").write_bytes(as_file([event], records))


def test_call_stacks_give_the_targets_of_calls_through_pointers():
    traced("lines")
    drop_branch_stacks()
    text = our_text("--binary=app", "timer.data", "-j1")
    ours = counts_in(text)
    assert 2 < ours["main", "turn_often"] / ours["main", "turn_seldom"] < 4.5
    assert ("main", "tick") not in ours
    without_stacks = our_text("--binary=app", "timer.data", "--ignore-stack-samples")
    assert ("main", "turn_often") not in counts_in(without_stacks)
    assert our_text("--binary=app", "timer.data", "-j3") == text
    profgen("--binary=app", "timer.data", "--skip-symbolization", "-o", "counters.txt")
    assert our_text("--binary=app", "counters.txt") == text
    assert our_text("--binary=app", "counters.txt", "--ignore-stack-samples") == without_stacks
    edges = profgen("--binary=app", "timer.data", "--to=bolt").out
    assert re.search(rf"^B [1-9a-f]\w* {symbol_ranges('app')['turn_often'][0]:x} ", edges, re.M)


def test_call_stacks_of_code_without_frame_pointers_are_not_believed():
    traced("gcc")
    drop_branch_stacks()
    ours = counts_in(our_text("--binary=app", "timer.data"))
    assert ours["turn_often", "head"] and ("main", "turn_often") not in ours


@pytest.mark.parametrize("flags, code", [
    (("-g", "-nostdlib", "-static"),
     "call *%rax; callee: push %rbp; mov %rsp, %rbp; pop %rbp; inc %eax; jmp callee"),
    (("-g", *AARCH64[:-1]),
     "blr x0; callee: stp x29, x30, [sp, -16]!; mov x29, sp; ldp x29, x30, [sp], 16; add w0, w0, 1; b callee"),
], ids=["x86-64", "aarch64"])
def test_a_call_stack_names_the_caller_for_just_as_long_as_the_frame_stands(flags, code):
    Path("app.s").write_text(f".globl _start\n_start: {code}\n")
    run("clang-22", *flags, "app.s", "-o", "app")
    call, *callee = instructions()
    segment = re.search(r"off +(\w+) vaddr (\w+).*\n.*r-x", run("llvm-objdump-22", "-p", "app").out)
    offset, start = (int(field, 16) & ~4095 for field in segment.groups())
    event = Event("cpu-clock:u", USUAL | CALLCHAIN)
    samples = [event.sample(address, chain=[USER_FRAMES, address, callee[0]])
               for place, address in enumerate(callee) for _ in range(1 << place)]
    Path("timer.data").write_bytes(as_file([event], [event.mmap("/srv/app", start, 4096, offset), *samples]))
    counters = profgen(*COUNTERS, "timer.data", "--skip-symbolization").out
    assert re.findall(r"\w+->.*", counters) == [f"{call:x}->{callee[0]:x}:4"]


ON_AARCH64 = "adrp x1, table; add x1, x1, :lo12:table; .Lagain: cmp w0, 1; bhi .Lagain"
AARCH64_CASES = ".Lrare: add w4, w4, 1; .Lusual: add w5, w5, 1; b .Lagain"
ADDRESSES = ".data; table: .quad .Lrare, .Lusual"
TABLES = {
    "GCC's switch on aarch64": f"""{ON_AARCH64}; ldrb w2, [x1, w0, uxtw]; adr x3, .Lrare; add x2, x3, w2, sxtb 2; br x2
        {AARCH64_CASES}; .section .rodata; table: .byte 0, (.Lusual - .Lrare) / 4""",
    "computed goto on aarch64": f"{ON_AARCH64}; ldr x2, [x1, x0, lsl 3]; br x2; {AARCH64_CASES}; {ADDRESSES}",
    "computed goto": f"""nop; lea table(%rip), %rcx; .Lagain: jmp *(%rcx, %rax, 8)
        .Lrare: inc %esi; .Lusual: inc %edi; jmp .Lagain; {ADDRESSES}""",
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_of_jumps_are_read_though_lld_leaves_addresses_to_relocations(kind):
    Path("app.s").write_text(f".globl _start; .type _start, %function; _start: {TABLES[kind]}\n")
    target = AARCH64[:1] if "aarch64" in kind else ()
    run("clang-22", *target, "-fuse-ld=lld", "-nostdlib", "-static-pie", "app.s", "-o", "app")
    addresses = list(instructions())
    jump, rare, usual = addresses[-4:-1]
    write_samples({address: 1000 for address in addresses[2:] if address != rare})
    jumps = re.findall(rf"^B {jump:x} (\w+) (\d+)", profgen(*COUNTERS, "samples.txt", "--to=bolt").out, re.M)
    assert {int(to, 16): int(count) for to, count in jumps if int(count) > 1000} == {usual: pytest.approx(1e5, rel=0.3)}


@pytest.mark.parametrize("kind", ["lines", "probes"])
def test_few_samples_are_named_as_the_cause_and_never_give_an_empty_profile(kind):
    build("dials.c", "-O2", *BUILDS[kind][1:])
    first, end = symbol_ranges("app")["tick"]
    for address in (address for address in instructions() if first <= address < end + 8):
        write_samples({address: 1})
        done = profgen(*COUNTERS, "samples.txt", status=None)
        assert "too few samples (1 in the binary" in done.err
        assert done.returncode == 2 or (done.returncode == 0 and counts_in(done.out).total())
    write_samples({first: 2})
    assert "too few samples (2 in the binary" in profgen(*COUNTERS, "--weighted-input=5000,samples.txt").err
