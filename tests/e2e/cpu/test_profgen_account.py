"""profgen keeps what was sampled, and says what it leaves out."""
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from support import run
from support.perf_files import BRANCH_STACK
from support.small_programs import compile_text, instructions, raw_counts, summed, write_recording
from support.tracing import BARE, LINES, PROBES, build, our_text, profgen, symbol_ranges, trace

HEADER = re.compile(r"^\[(.*)\]:(\d+):(\d+)$", re.MULTILINE)


def by_function(text):
    """The sum of the totals, and that of the heads, over each function's call paths."""
    totals, heads = Counter(), Counter()
    for path, total, head in HEADER.findall(text):
        totals[path.split(" @ ")[-1]] += int(total)
        heads[path.split(" @ ")[-1]] += int(head)
    return totals, heads


def number(text):
    return int(text.replace(",", ""))


CALLBACK = """
volatile unsigned v;
void call_through(void (*)(void));
__attribute__((noinline)) void leaf(void) { for (int i = 0; i < 9; i++) v += v & 1 ? 3 : 1; }
void callback(void) { leaf(); v++; }
int main(void) { for (int i = 0; i < 9000; i++) call_through(callback); }
"""


def trace_callback(*flags):
    compile_text("volatile int n; void call_through(void (*f)(void)) { f(); n++; }", "-O1", "-fno-omit-frame-pointer",
                 "-c", name="through.o")
    trace(compile_text(CALLBACK, "-O1", "-fno-unroll-loops", *LINES, "through.o", *flags), "-g", "-o", "perf.data")


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_a_call_path_is_cut_at_a_caller_with_no_debug_information(flags):
    trace_callback(*flags)
    args = ("--binary=app", "perf.data", "--format=text")
    done = profgen(*args, *BARE)
    assert "[callback:0 @ leaf]" in done.out and "main:0 @" not in done.out
    assert "call paths are cut" in done.err and "in code with no debug information" in done.err
    ranges = summed(our_text("--binary=app", "perf.data", "--ignore-stack-samples", "--skip-symbolization",
                             "--use-offset=0"))
    runs = [(*(int(end, 16) for end in what.split("-")), count) for what, count in ranges.items() if ">" not in what]
    ran = sum(count for address, _ in instructions("leaf") for first, last, count in runs if first <= address <= last)
    assert by_function(done.out)[0]["leaf"] == ran > 1000


def test_what_llvms_counters_have_under_no_call_path_is_counted():
    trace_callback()
    profgen("--binary=app", "perf.data", "--like-llvm", "--skip-symbolization", "-o", "counters")
    assert "below a caller with no debug information" in profgen("--binary=app", "counters", "--like-llvm").err
    lost, kept = (by_function(our_text("--binary=app", "counters", *BARE, *flags))[0]["leaf"]
                  for flags in (["--like-llvm"], []))
    assert kept > 10 * lost and kept > 1000


@pytest.mark.parametrize("flags", [[], ["--csprof-max-context-depth=1"], ["--compress-recursion=0"]], ids=" ".join)
def test_a_head_count_stays_with_its_body(flags):
    """relay.c has calls with discriminators, tail calls and recursion."""
    trace(build("relay.c", "-O2", *LINES, "-mno-omit-leaf-frame-pointer"), "-g", "-o", "perf.data")

    def heads_alone(text):
        rows = HEADER.findall(text)
        return sum(int(head) for _, total, head in rows if total == "0") / sum(int(head) for *_, head in rows)

    ours = our_text("--binary=app", "perf.data", *BARE, *flags)
    # The body that follows a sample's newest call was not recorded.
    assert heads_alone(ours) < 0.01 < 0.3 < heads_alone(our_text("--like-llvm", "--binary=app", "perf.data", *BARE))
    plain = our_text("--binary=app", "perf.data", "--ignore-stack-samples")
    heads = Counter({name: int(head) for name, head in re.findall(r"^(\S+):\d+:(\d+)$", plain, re.MULTILINE)})
    assert +by_function(ours)[1] == +heads


def test_a_sample_in_a_prologue_keeps_its_counts_and_gains_no_false_caller():
    source = """
    volatile unsigned v;
    __attribute__((noinline)) void inner(void) { if (v++ & 1) { v += 2; v *= 3; } }
    __attribute__((noinline)) void outer(void) { inner(); v++; }
    int main(void) { for (int i = 0; i < 30000; i++) outer(); }
    """
    trace(compile_text(source, "-O1", *PROBES, "-mno-omit-leaf-frame-pointer"), "-g", "-o", "perf.data")
    counters = ("--binary=app", "perf.data", "--skip-symbolization")
    assert summed(our_text(*counters)) == summed(our_text(*counters, "--ignore-stack-samples"))
    assert "in a prologue" in profgen(*counters, "--like-llvm").err
    paths = {re.sub(r":\d+", "", path) for path, *_ in HEADER.findall(our_text("--binary=app", "perf.data", *BARE))}
    assert "main @ outer @ inner" in paths
    assert all(path in "main @ outer @ inner" for path in paths)


@pytest.mark.parametrize("kind", [LINES, PROBES], ids=["lines", "probes"])
def test_every_sample_and_range_is_kept_or_left_out_for_a_reason(kind):
    """Seeded faults of hardware. profgen fails by itself if its account does not balance."""
    trace(build("calculator.c", "-O2", "-no-pie", *kind), "-g", "-n", 300, "-t", "trace.txt")
    whole = Path("trace.txt").read_text()
    for seed in range(8):
        chance = random.Random(seed)

        def spoil(line):
            entries = [entry for entry in line[0].split() for _ in range(chance.choices([0, 1, 2], [1, 30, 1])[0])]
            return " " + "  ".join(entries[:chance.choice([1, 2, 5, 32, 32])] or line[0].split())

        Path("spoilt.txt").write_text(re.sub(r"^ 0x.*", spoil, whole, flags=re.MULTILINE))
        args = ("--binary=app", f"--weighted-input={seed + 1},spoilt.txt")
        done = profgen(*args, "--ignore-stack-samples", "--skip-symbolization")
        kept = sum(count for what, count in summed(done.out).items() if ">" not in what)
        left_out, came_in, reasons = re.search(r"([\d,]+) of ([\d,]+) ranges \S+ (.*)", done.err).groups()
        assert kept + number(left_out) == number(came_in)
        assert sum(map(number, re.findall(r"(\d[\d,]*) [a-z]", reasons))) == number(left_out)
        outside, samples, modules = re.search(r"([\d,]+) of ([\d,]+) samples .*?code \((.*?)\)", done.err).groups()
        assert number(samples) == 300 * (seed + 1) and "libc.so" in modules
        assert sum(map(number, re.findall(r"(\d[\d,]*) in ", modules))) == number(outside)
        for flags in ([], ["--like-llvm"], ["--ignore-stack-samples"], ["--compress-recursion=0"]):
            assert our_text(*args, *flags, *chance.choice([[], ["--trim-cold-profile"], ["--csspgo-preinliner=0"]]))


def test_a_head_count_stays_with_its_body_after_a_jump_from_assembly():
    source = """
    volatile unsigned v;
    __attribute__((noinline)) void work(void) { for (int i = 0; i < 3; i++) v += v & 1 ? 3 : 1; }
    void stub(void);
    int main(void) { for (int i = 0; i < 30000; i++) stub(); }
    """
    Path("stub.s").write_text('.text\n.globl stub\nstub: jmp work\n.section .note.GNU-stack,"",@progbits\n')
    run("clang-22", "-c", "stub.s")
    trace(compile_text(source, "-O1", *LINES, "-mno-omit-leaf-frame-pointer", "stub.o"), "-g", "-o", "perf.data")
    rows = {path: (int(total), int(head)) for path, total, head
            in HEADER.findall(our_text("--binary=app", "perf.data", *BARE)) if path.endswith("work")}
    (total, head), *others = sorted(rows.values(), reverse=True)
    assert total > head > 100 and sum(head for _, head in others) < head / 10


def test_a_lone_branch_counts_the_block_at_its_target():
    build("relay.c", "-O2", "-no-pie", *LINES)
    code = instructions("smooth")
    branches = [at for at, (_, text) in enumerate(code) if re.match(r"j|call|ret", text)]
    entry, condition, after, end = (code[at][0] for at in (0, branches[0], branches[0] + 1, branches[1]))
    call = next(address for address, text in instructions("main") if "<smooth>" in text)
    called, with_earlier_target, not_taken = [(call, entry)], [(call, entry), (0, call)], [(condition, after)]
    write_recording("spe", [(1, entry, called)] * 3 + [(1, entry, with_earlier_target)] * 2 + [(1, after, not_taken)],
                    BRANCH_STACK)
    assert raw_counts("spe") == {f"{entry:x}-{condition:x}": 5, f"{call:x}->{entry:x}": 5, f"{after:x}-{end:x}": 1}
    done = profgen("--binary=app", "spe")
    assert re.search(r"^smooth:[1-9]\d*:5$", done.out, re.MULTILINE) and "one branch each" in done.err


def test_no_range_runs_past_an_indirect_jump():
    compile_text("void go(void (*f)(void)) { f(); } int main(void) { return 0; }", "-O2", "-no-pie", "-g")
    (go, jump), *_ = instructions("go")
    (main, _), (end, _), *_ = instructions("main")
    assert jump.startswith("jmp") and go < main
    write_recording("perf.data", [(1, 0, [(end, 5), (5, target)]) for target in (go, main)], BRANCH_STACK)
    assert [what for what in raw_counts("perf.data") if ">" not in what] == [f"{main:x}-{end:x}"]


TWO_TAKES = """
volatile unsigned sink;
static void put(unsigned n) { sink = sink + n; }
struct Book { __attribute__((noinline)) static void take(unsigned n) { while (n--) put(n); } };
struct Splitter { __attribute__((noinline)) static void take(unsigned n) { while (n--) put(n * n); } };
int main() { for (int i = 0; i < 9000; i++) { Book::take(sink % 7); Splitter::take(sink % 5); } }
"""


@pytest.mark.parametrize("flags", [[], ["-fpseudo-probe-for-profiling"]], ids=["lines", "probes"])
def test_two_functions_with_one_short_name_stay_two(flags):
    trace(compile_text(TWO_TAKES, "-O1", "-gmlt", "-no-pie", *flags, suffix=".cpp"), "-o", "branches")
    names = ["_ZN4Book4takeEj", "_ZN8Splitter4takeEj"]
    write_recording("timer", [(1, address, ()) for name in names for address, _ in instructions(name)])
    for recording in ("timer", "branches"):
        text = our_text("--binary=app", recording)
        assert all(re.search(rf"^{name}:[1-9]", text, re.MULTILINE) for name in names)
        assert not re.search(r"\btake:", text)


def test_calls_of_a_gcc_constructor_with_a_cold_part_are_counted():
    source = """
    #include <stdlib.h>
    volatile int v;
    struct Box { Box(int); };
    __attribute__((noipa)) Box::Box(int n) { if (n < 0) abort(); v = n; }
    int main() { for (int i = 0; i < 30000; i++) Box box(i); }
    """
    Path("app.cpp").write_text(source)
    run("g++", "-O2", "-g", "app.cpp", "-o", "app")
    trace(Path("app").resolve(), "-o", "perf.data")
    assert re.search(r"^_ZN3BoxC\dEi:\d+:[1-9]", our_text("--binary=app", "perf.data"), re.MULTILINE)


def test_an_inlined_line_counts_at_least_its_calls_and_a_lock_prefix_is_no_instruction():
    source = """
    int v;
    __attribute__((noinline)) void bump(void) { __atomic_add_fetch(&v, 2, __ATOMIC_SEQ_CST); }
    static inline void wrap(void) { bump(); }
    int main(void) { wrap(); return v; }
    """
    start, end = symbol_ranges(compile_text(source, "-O1", "-no-pie", "-g", "-fdebug-info-for-profiling"))["bump"]
    call = next(address for address, text in instructions("main") if "<bump>" in text)
    args = ("--binary=app", "--use-offset=0", "--up=counters")
    Path("counters").write_text(f"1\n{start:x}-{end - 1:x}:5\n1\n{call:x}->{start:x}:5\n")
    assert re.search(r" wrap\S*:0\n  0: 5 bump:5\n", our_text(*args))
    Path("counters").write_text(f"[bump]\n1\n{start:x}-{end - 1:x}:5\n0\n")
    assert our_text(*args).startswith("bump:10:0") and our_text(*args, "--like-llvm").startswith("bump:15:0")


def test_probes_without_a_descriptor_cost_only_their_own_function():
    source = """
    volatile unsigned sink;
    __attribute__((noinline)) void note(unsigned x) { sink = x; }
    #define SOME note(x); note(x + 2); note(x * 5); note(x ^ 3); note(x >> 2); note(x - sink);
    void guarded(unsigned x) { if (x % 4) { SOME SOME SOME SOME SOME SOME } }
    int main(void) { for (unsigned i = 0; i < 20000; i++) guarded(i); }
    """
    trace(compile_text(source, "-O2", *PROBES, "-mllvm", "-enable-partial-inlining"), "-g", "-o", "perf.data")
    done = profgen("--binary=app", "perf.data", *BARE)
    totals = by_function(done.out)[0]
    assert totals["main"] > 0 and totals["note"] > 1000
    assert re.search(r"warning: .* in functions whose probes have no descriptor", done.err)
