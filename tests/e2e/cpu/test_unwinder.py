"""From samples to address counters: the unwinder, the unsymbolized format, and what is said when samples are lost."""
import random
import re
import shutil
from pathlib import Path

import pytest
from support import is_sanitized, peak_kib, run
from support.perf_files import BRANCH_CALL_STACK, BRANCH_STACK, CALLS_ONLY, ID, USUAL, Event, as_file
from support.spin import RECORDED_PATH, spin
from support.tracing import BARE, LINES, PROBES, build, our_text, profgen, same_as_llvm, symbol_ranges, trace


@pytest.fixture(scope="module", params=[LINES, PROBES], ids=["lines", "probes"])
def traced(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    program = build("calculator.c", "-O2", *request.param, name=folder / "app")
    trace(program, "-g", "-n", 400, "-t", folder / "stacks.txt", "-o", folder / "stacks.data")
    trace(program, "-n", 400, "-t", folder / "plain.txt")
    return folder


@pytest.fixture(scope="module", params=[LINES, PROBES], ids=["lines", "probes"])
def without_indirect_jumps(request, tmp_path_factory):
    """llvm-profgen lets a range run past such a jump."""
    folder = tmp_path_factory.mktemp("direct")
    program = build("relay.c", "-O2", *request.param, name=folder / "app")
    trace(program, "-g", "-n", 400, "-t", folder / "stacks.txt")
    trace(program, "-n", 400, "-t", folder / "plain.txt")
    return folder


def counters(traced, *args):
    return our_text("--binary", traced / "app", "--skip-symbolization", *args)


def scaled(text, factor):
    return re.sub(r"^(.*-.*:)(\d+)$", lambda line: f"{line[1]}{int(line[2]) * factor}", text, flags=re.M)


def spoil(text, chance):
    """What hardware and missing frame pointers do to samples, and worse."""
    addresses = sorted(set(re.findall(r"0x(\w+)/", text)))
    lines = []
    for line in text.splitlines():
        if line.startswith("\t") and chance.random() < 0.04:
            line = "\t" + chance.choice([*addresses, *["7fff0000"] * (len(addresses) // 2)])
        elif "/0x" in line:
            entries = line.split()
            at = chance.randrange(1, len(entries))
            stray = f"0x{chance.choice(addresses)}"
            entries[at:at + 1] = chance.choice([[entries[at]], [], [entries[at]] * 2, ["0x0/0x0/P", entries[at]],
                                                [f"{stray}/0x5/P"], [f"0x5/{stray}/P"], [f"{stray}1/{stray}/P"]])
            line = " " + "  ".join(entries)
        lines.append(line)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name, options", [
    ("plain.txt", []),
    ("stacks.txt", []),
    ("stacks.txt", ["--ignore-stack-samples"]),
    ("stacks.txt", ["--compress-recursion=1", "--csprof-max-context-depth=3"]),
    ("stacks.txt", ["--compress-recursion=0", "--csprof-max-unsymbolized-context-depth=2"]),
    ("stacks.txt", ["--csprof-max-context-depth=0", "--use-offset=0"]),
])
def test_bogus_entries_are_treated_as_llvm_treats_them(without_indirect_jumps, name, options):
    traced = without_indirect_jumps
    Path("spoilt.txt").write_text(spoil((traced / name).read_text(), random.Random(len(options))))
    same_as_llvm("--binary", traced / "app", "--perfscript=spoilt.txt", "--skip-symbolization", *options)


def test_a_trace_is_the_same_wherever_and_however_it_is_started(without_indirect_jumps, monkeypatch):
    moved = Path("a folder with a name much longer than the first").resolve()
    moved.mkdir()
    shutil.copy(without_indirect_jumps / "app", moved)
    for number in range(40):
        monkeypatch.setenv(f"UNRELATED_{number}", "x" * number)
    trace(moved / "app", "-n", 400, "-t", "again.txt")
    first, again = (re.findall(r"^ .*", path.read_text(), re.M)
                    for path in (without_indirect_jumps / "plain.txt", Path("again.txt")))
    assert len(first) == 400 and first == again


def test_bogus_entries_are_counted(traced):
    Path("spoilt.txt").write_text(spoil((traced / "stacks.txt").read_text(), random.Random(1)))
    said = profgen("--binary", traced / "app", "spoilt.txt", "-o", "out").err
    assert re.search(r"[1-9]\d* that cannot have run", said)
    assert re.search(r"[1-9]\d* of 400 call stacks .* are cut", said)
    assert "cannot have run" not in profgen("--binary", traced / "app", traced / "stacks.txt", "-o", "out").err


def test_perf_data_and_text_give_the_same_contexts(traced):
    assert counters(traced, traced / "stacks.data") == counters(traced, traced / "stacks.txt")


def test_call_stacks_that_are_ignored_cost_no_samples_except_like_llvm(traced):
    base = ("--binary", traced / "app", "--skip-symbolization", "--ignore-stack-samples")
    whole = counters(traced, traced / "plain.txt")
    assert profgen(*base, traced / "stacks.data").out == profgen(*base, traced / "stacks.txt").out == whole
    like_llvm = profgen(*base, traced / "stacks.txt", "--like-llvm")
    assert like_llvm.out != whole
    assert re.search(r"of 400 samples .* [1-9]\d* in a prologue or epilogue", like_llvm.err)


def under_random_callers(traced, depth):
    """The mmap events, and ten copies of each sample."""
    text, chance = (traced / "stacks.txt").read_text(), random.Random(5)
    samples = re.findall(r"\n(\t.*\n)(?:\t.*\n)*( 0x.*\n)", text)
    returns = sorted(set(re.findall(r"(?<=\w\n)\t +55\w+\n", text)))
    deep = [f"\n{leaf}{''.join(chance.choices(returns, k=depth))}{branches}" for leaf, branches in samples * 10]
    return "".join(re.findall(r"PERF.*\n", text)), deep


@pytest.mark.parametrize("options", [
    BARE,
    [*BARE[:2], "--csprof-max-cold-context-depth=3", "--trim-cold-profile"],
    ["--csspgo-preinliner"],
    ["--csspgo-preinliner", "--like-llvm"],
], ids=["whole", "cold", "preinlined", "like-llvm"])
def test_a_tree_that_threads_share_is_that_of_one_thread(traced, options):
    mmaps, samples = under_random_callers(traced, 24)
    Path("wide").write_text(mmaps + "".join(samples))
    one, many = (profgen("--binary", traced / "app", "wide", "--format=text", *options, "-j", threads)
                 for threads in (1, 5))
    assert (many.out, many.err) == (one.out, one.err)
    # With fewer contexts, the work would not be shared out.
    assert options != BARE or one.out.count("\n[") > 10000


def test_counts_do_not_depend_on_threads_or_on_how_often_the_tables_fill(traced):
    # Random callers fill the unwinder's table of 250,000 calls from the whole, but not from half of it.
    mmaps, deep = under_random_callers(traced, 120)
    for name, part in (("whole", deep), ("even", deep[::2]), ("odd", deep[1::2])):
        Path(name).write_text(mmaps + "".join(part))
    expected = counters(traced, "even", "odd", "--csprof-max-context-depth=3", "-j1")
    for threads in (1, 4):
        assert counters(traced, "whole", "--csprof-max-context-depth=3", "-j", threads) == expected


def test_the_damage_that_is_reported_does_not_depend_on_when_the_tables_fill():
    Path("first.c").write_text("int walk(int);\nint main(void) { for (int i = 0; i < 999; i++) walk(i % 3); }")
    Path("second.c").write_text("int walk(int n) { return n ? walk(n - 1) + walk(n / 2) : 1; }")
    run("clang-22", *LINES, "first.c", "second.c", "-o", "app")
    trace(Path("app").resolve(), "-g", "-n", 20, "-t", "stacks.txt")
    text, chance = Path("stacks.txt").read_text(), random.Random(1)
    returns = re.findall(r"\n\n\t.*\n((?:\t +55\w+\n)+)\t +55", text)
    in_walk = sorted(set("".join(returns).splitlines(keepends=True)))
    call, entry = int(in_walk[0], 16) - 5, int(re.search(r"\[0x(\w+)\(.* r-xp .*/app", text)[1], 16)
    entry += symbol_ranges("app")["walk"][0] % 4096
    # These fill one thread's table before any sample reaches the first file.
    branches = f" {call:#x}/{entry:#x}/P" * 2
    deep = "".join(f"\n{''.join(chance.choices(in_walk, k=120))}{branches}\n" for _ in range(4000))
    Path("late").write_text("".join(re.findall(r"PERF.*\n", text)) + deep + re.sub(r"PERF.*\n", "", text))

    run("llvm-objcopy-22", "--dump-section=.debug_line=tables", "app")
    tables = bytearray(Path("tables").read_bytes())
    tables[4] = tables[int.from_bytes(tables[:4], "little") + 8] = 99
    Path("tables").write_bytes(tables)
    run("llvm-objcopy-22", "--update-section=.debug_line=tables", "app")
    for threads in (1, 4):
        assert "offset 0x0 of .debug_line" in profgen("--binary=app", "late", "-o", "out", "-j", threads, status=2).err


def test_memory_does_not_grow_with_the_length_of_a_recording(traced):
    text = (traced / "stacks.txt").read_bytes()
    samples = re.sub(rb"PERF.*\n", b"", text)
    short, long = (peak_kib("profgen", "--binary", traced / "app", "-", "-j1", "-o", "out",
                            stdin=text + samples * copies)
                   for copies in (20, 120))
    assert is_sanitized() or long < short + 2048


@pytest.mark.parametrize("base", [[], ["--use-offset=0"], ["--use-first-loadable-segment-as-base"]])
def test_counters_read_back_in_every_mode(traced, base):
    for name in ("plain.txt", "stacks.txt"):
        written = counters(traced, traced / name, *base)
        Path("counters").write_text(written)
        assert counters(traced, "--unsymbolized-profile=counters", "--up=counters", *base) == scaled(written, 2)
        through_file, direct = (our_text("--binary", traced / "app", source, *BARE, *base)
                                for source in ("--unsymbolized-profile=counters", traced / name))
        # The file does not keep the mark of a context that was inlined.
        assert through_file.replace(" !Attributes: 1\n", "") == direct.replace(" !Attributes: 1\n", "")


def test_counters_as_an_editor_saves_them(traced):
    written = counters(traced, traced / "stacks.txt")
    Path("edited").write_text("\ufeff# merged\n" + written.replace("\n", " \r\n").replace("\n[", "\n\n[").rstrip())
    assert counters(traced, "--unsymbolized-profile=edited") == written


@pytest.mark.parametrize("text, message", [
    ("2\n10-20:1\n", "counters:2: error: the file ends where a range"),
    ("1\n10-20:1\n30-40:1\n", "counters:3: error: expected the number of branches"),
    ("1\n10-20:1\n1\n30-40:1\n", "counters:4: error: expected a branch"),
    ("[main]\n1\n10-20:1\n0\n[0x10]\n0\n0\n", "counters:5: error: contexts of addresses and of names are mixed"),
    ("[main @ f]\n1\n10-20:1\n0\n", "counters:1: error: the caller 'main' has no location"),
])
def test_bad_counters_are_refused_by_line(text, message):
    Path("counters").write_text(text)
    assert message in profgen("--binary", spin().path, "--unsymbolized-profile=counters", status=2).err


def test_a_renamed_binary_fails_with_a_table_of_where_the_samples_went(traced):
    shutil.copy(traced / "app", "renamed")
    said = profgen("--binary=renamed", traced / "plain.txt", "-o", "out", status=2).err
    assert "no sample is usable for renamed" in said and "the name that it ran under" in said
    assert re.search(rf"^ +\d+ +[\d.]+%  {re.escape(str(traced))}/app$", said, re.M)
    assert not Path("out").exists()


def test_one_useless_recording_among_several_is_a_warning(traced):
    Path("useless.txt").write_text(" 10 0x10/0x20/P\n")
    done = profgen("--binary", traced / "app", "--skip-symbolization", "useless.txt", traced / "plain.txt")
    assert done.out == counters(traced, traced / "plain.txt")
    assert "useless.txt: warning: no sample is usable" in done.err


def test_recordings_of_different_kinds_are_not_mixed(traced):
    both = (traced / "plain.txt", traced / "stacks.data")
    assert "--ignore-stack-samples" in profgen("--binary", traced / "app", *both, status=2).err
    assert counters(traced, *both, "--ignore-stack-samples") == scaled(counters(traced, both[0]), 2)


def spin_counters(events, records, *options, status=0):
    Path("perf.data").write_bytes(as_file(events, records))
    return profgen("--binary", spin().path, "perf.data", "--skip-symbolization", "--use-offset=0", *options,
                   status=status)


def test_the_event_with_branches_is_preferred_and_that_is_said():
    clock, lbr = Event("cpu-clock", USUAL | ID, 1), Event("branches", USUAL | ID | BRANCH_STACK, 2)
    heavy, light = spin().symbols["heavy"], spin().symbols["light"]
    records = [clock.mmap(RECORDED_PATH, *spin().mapping()), clock.sample(spin().at("heavy")),
               lbr.sample(0, branches=[(5, spin().at("light"))])]
    done = spin_counters([clock, lbr], records)
    assert re.fullmatch(rf"1\n{light:x}-\w+:1\n1\n1->{light:x}:1\n", done.out)
    assert "cpu-clock (1) are left out" in done.err
    assert spin_counters([clock, lbr], records, "--event=cpu-clock").out == f"1\n{heavy:x}-{heavy:x}:1\n0\n"


@pytest.mark.parametrize("kinds", [CALLS_ONLY, BRANCH_CALL_STACK])
def test_a_filtered_branch_stack_is_refused(kinds):
    event = Event(fields=USUAL | BRANCH_STACK, branch_kinds=kinds)
    assert "only some kinds of branch" in spin_counters([event], [event.sample(1)], status=2).err


def test_a_kernel_is_found_wherever_it_was_moved():
    event, start = Event(fields=USUAL | BRANCH_STACK), 0xffffffff9a000000
    heavy = spin().symbols["heavy"]
    moved = start + heavy - spin().text_address // 4096 * 4096
    records = [event.mmap("[kernel.kallsyms]_text", start, 2**20, start, pid=-1),
               event.sample(0, branches=[(5, moved)])]
    assert spin_counters([event], records, "--kernel").out.endswith(f"\n1\n1->{heavy:x}:1\n")


def test_a_kernel_in_text_gives_llvms_counters(traced):
    text = re.sub(r"PERF_RECORD_MMAP2 \S+ \[(\w+)(\S+) .*/app\n",
                  r"PERF_RECORD_MMAP -1/0: [\1\2 @ \1]: x [kernel.kallsyms]_text\n", (traced / "plain.txt").read_text())
    Path("kernel.txt").write_text(text)
    found = same_as_llvm("--binary", traced / "app", "--perfscript=kernel.txt", "--kernel", "--skip-symbolization")
    assert "kallsyms" in text and found == counters(traced, traced / "plain.txt")
