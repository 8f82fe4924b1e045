"""Real GCC and real BOLT optimise with what profgen writes, and the program then takes fewer branches.

MPCONV_MORE_GCCS may name further releases of GCC to try, with spaces between."""
import itertools
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest
from support import mpconv, run
from support.guides import run_guide
from support.perf_files import Event, as_file
from support.tracing import LINES, SOURCES, build, our_text, profgen, symbol_ranges, trace, tracer_folder

GCCS = os.environ.get("MPCONV_MORE_GCCS", "").split()
INPUT = ("--binary=app", "perf.data")


def taken_branches(program):
    """Also checks the answer of skewed.c."""
    done = run(Path(tracer_folder().name) / "lbrtrace", "-e", "-n", 1, "-t", "unused.txt", Path(program).resolve())
    assert done.out == "593746340\n"
    return int(re.search(r"(\d+) taken branches", done.err)[1])


def bolt(binary, *options):
    done = run("llvm-bolt-22", binary, "--pa", "-p", "app.pa", "-reorder-blocks=ext-tsp", *options)
    return done.out + done.err


def records(kind):
    rows = [line.split() for line in Path("app.pa").read_text().splitlines()]
    return [(int(row[1], 16), int(row[2], 16), *map(int, row[3:])) for row in rows if row[0] == kind]


# The guide's test has C for the usual GCC.
@pytest.mark.parametrize("gcc, language", [("gcc-11", "c"), ("gcc-12", "c++"), *itertools.product(GCCS, ("c", "c++"))])
def test_gcc_follows_the_profile(gcc, language):
    flags = ("-x", language, "-O2", "-g")
    trace(build("skewed.c", *flags, compiler=gcc), "-g", "-o", "perf.data", period=97)
    assert "warning" not in profgen(*INPUT, "-o", "app.afdo").err
    assert not run(gcc, *flags, "-fauto-profile=app.afdo", SOURCES / "skewed.c", "-o", "fast").err
    assert taken_branches("fast") < 0.7 * taken_branches("app")


def test_the_profile_has_gccs_names_heads_targets_and_discriminators():
    trace(build("skewed.c", "-O2", "-g", compiler="gcc-12"), "-o", "perf.data", period=97)
    assert any(name.startswith("mark.") for name in run("nm", "-j", "app").out.split())
    profgen(*INPUT, "--to=gcov", "-o", "app.gcc")
    text = mpconv("convert", "app.gcc").out
    usual, seldom = map(int, re.search(r": \d+ usual:(\d+) seldom:(\d+)\n", text).groups())
    assert 50 < usual / seldom < 80
    assert re.search(rf"^usual:\d+:{usual}$", text, re.M) and re.search(r"^mark:\d+:[1-9]", text, re.M)

    source = (SOURCES / "skewed.c").read_text().splitlines()
    start = next(number for number, line in enumerate(source, 1) if "unsigned churn(" in line)
    first, end = symbol_ranges("app")["churn"]
    places = run("addr2line", "-e", "app", *map(hex, range(first, end))).out
    stored = {(int(line) - start, int(part)) for line, part in re.findall(r":(\d+) \(discriminator (\d+)", places)}
    churn = re.search(r"^churn:.*\n(?: .*\n)+", text, re.M)[0]
    assert stored and {(int(line), int(part)) for line, part in re.findall(r"^ (\d+)\.(\d+):", churn, re.M)} == stored


def test_verify_and_rebase_find_a_lambda_where_the_profile_has_it():
    trace(build("skewed.c", "-x", "c++", "-O2", "-g", compiler="gcc-12"), "-o", "perf.data", period=97)
    profgen(*INPUT, "-o", "app.afdo")
    assert profgen(*INPUT, "--like-llvm", "--to=gcov").stdout == Path("app.afdo").read_bytes()
    profgen(*INPUT, "--like-llvm", "-o", "theirs.afdo")
    assert "sample-extbinary" in mpconv("show", "theirs.afdo").out
    mpconv("verify", "app.afdo", "--binary=app", "--min-match=99")
    mpconv("rebase", "app.afdo", "--binary=app", "--before-binary=app", "-o", "again.afdo")
    assert "GCC 12" in mpconv("show", "again.afdo").out
    assert re.search(r"^ \d+: operator\(\):\d+\n  4: ", mpconv("convert", "again.afdo").out, re.M)


def test_verify_and_rebase_follow_a_static_function_that_has_only_a_clone_and_no_linkage_name():
    def built(name, source, compiler="gcc-12"):
        Path(f"{name}.cpp").write_text(source)
        run(compiler, "-O2", "-g", f"{name}.cpp", "-o", name)
        return source

    def rebased(name, **options):
        return mpconv("rebase", "app.afdo", "--before-binary=app", "--binary", name, "-o", "new.afdo", **options)

    def lines_of_mark(profile):
        mark = re.search(r"^_ZL4markjj:.*\n(?: .*\n)+", mpconv("convert", profile).out, re.M)[0]
        return re.findall(r"^ (\d+):", mark, re.M)

    source = built("app", (SOURCES / "skewed.c").read_text())
    assert "_ZL4markjj." in run("nm", "app").out
    trace(Path("app").resolve(), "-o", "perf.data", period=97)
    profgen(*INPUT, "-o", "app.afdo")
    assert "unjudged" not in mpconv("verify", "app.afdo", "--binary=app", "--min-match=100").out

    built("moved", source.replace("unused)\n{\n", "unused)\n{\n\n\n"), "gcc-11")
    rebased("moved")
    assert lines_of_mark("new.afdo") == [str(int(line) + 2) for line in lines_of_mark("app.afdo")]
    assert "GCC up to 11" in mpconv("show", "new.afdo").out

    built("inlined", source.replace("__attribute__((noinline)) static", "static"))
    assert "function gone" not in mpconv("verify", "app.afdo", "--binary=inlined").out
    rebased("inlined")
    assert lines_of_mark("new.afdo") == lines_of_mark("app.afdo")

    built("other", source, "clang-22")
    assert "give --binary a build by GCC" in rebased("other", status=2).err


def test_a_binary_of_the_other_compiler_is_named():
    trace(build("skewed.c", "-O2", *LINES), "-o", "perf.data", period=97)
    refusal = profgen(*INPUT, "--to=gcov", "-o", "app.afdo", status=2).err
    assert "built by" in refusal and "clang version" in refusal and not Path("app.afdo").exists()
    profgen(*INPUT, "-o", "app.afdo")
    assert "sample-extbinary" in mpconv("show", "app.afdo").out

    trace(build("skewed.c", "-O2", "-g", compiler="gcc-12"), "-o", "perf.data", period=97)
    assert "for -fauto-profile, give --to gcov" in profgen(*INPUT, "-o", "app.prof").err


def test_in_a_binary_of_both_compilers_each_unit_has_its_own_discriminators():
    build("relay.c", "-O2", *LINES, "-Dmain=unused", "-c", name="relay.o")
    texts = []
    for more in (), ("relay.o",):
        trace(build("skewed.c", "-O2", "-g", *more, compiler="gcc-12"), "-o", "perf.data", period=97)
        texts.append(re.findall(r"^ [\d.]+:", re.search(r"^churn:.*\n(?: .*\n)+", our_text(*INPUT), re.M)[0], re.M))
    assert texts[0] == texts[1]
    assert "GCC can use the counts of its own code only" in profgen(*INPUT, "-o", "app.gcov").err


@pytest.mark.parametrize("kind", ["-pie", "-no-pie", "-shared"])
def test_bolt_follows_the_profile_with_no_debug_information(kind):
    binary = build("skewed.c", "-O2", "-fPIC", kind, "-Wl,--emit-relocs", compiler="gcc-12", name="built")
    if kind == "-shared":
        run("gcc-12", binary, "-o", "app")
    program = Path("app").resolve() if kind == "-shared" else binary
    trace(program, "-g", "-o", "perf.data", period=97)
    before = taken_branches(program)
    profgen("--binary", binary, "perf.data", "-o", "app.pa")
    assert "mismatching disassembled function contents: 0 " in bolt(binary, "-o", "fast")
    Path("fast").replace(binary)
    assert taken_branches(program) < 0.7 * before


def test_bolt_follows_timer_samples():
    """The samples are one for every 50 times that an instruction ran in a trace."""
    trace(build("skewed.c", "-O2", "-no-pie", compiler="gcc-12"), "-o", "perf.data", period=97)
    profgen(*INPUT, "-o", "app.pa")
    code = [int(address, 16) for address in re.findall(r"^ +(\w+):", run("objdump", "-d", "app").out, re.M)]
    event = Event()
    samples = [event.sample(address) for first, last, count in records("F") for address in code
               if first <= address <= last for _ in range(count // 50)]
    Path("perf.data").write_bytes(as_file([event], [event.mmap("/app", 0x401000, 0x1000, 0x1000), *samples]))
    assert "estimated" in profgen(*INPUT, "-o", "app.pa").err
    assert "invalid (possibly stale)" not in bolt("app", "-o", "fast")
    assert taken_branches("fast") < 0.7 * taken_branches("app")


def test_the_guide():
    shutil.copy(SOURCES / "skewed.c", "app.c")
    trace(build("skewed.c", "-O2", "-g", "-Wl,--emit-relocs", compiler="gcc"), "-o", "perf.data", period=97)
    assert "warning" not in run_guide("docs/gcc-and-bolt.md").err
    assert max(taken_branches("app-fast"), taken_branches("app-bolted")) < 0.7 * taken_branches("app")
    assert "GCC 16" in mpconv("show", "total-16.afdo").out


def test_bolt_gets_each_branch_with_its_mispredictions_from_both_kinds_of_recording():
    trace(build("warehouse.cpp", "-O2", "-no-pie", "-Wl,--emit-relocs"), "-o", "perf.data", "-t", "trace.txt")
    profgen(*INPUT, "-o", "app.pa", "-j2")
    assert profgen("--binary=app", "trace.txt", "--to=bolt").out == Path("app.pa").read_text()

    listing = run("llvm-objdump-22", "-d", "-j.text", "--no-show-raw-insn", "app").out
    sources = {int(address, 16) for address in re.findall(r"^ +(\w+):\s+(?:j|call)", listing, re.M)}
    seen, missed = Counter(), Counter()
    for source, flag in re.findall(r"0x(\w+)/0x\w+/([MP])/", Path("trace.txt").read_text()):
        seen[int(source, 16)] += 1
        missed[int(source, 16)] += flag == "M"
    for source, _, count, mispredictions in records("B"):
        seen[source] -= count
        missed[source] -= mispredictions
    assert sum(record[3] for record in records("B")) > 1000
    assert [hex(source) for source in sources if seen[source] or missed[source]] == []

    profgen("--binary=app", "--weighted-input=3,perf.data", "-o", "thrice.pa")
    assert Path("thrice.pa").read_text().split("\n")[:-1] == [
        " ".join([*words[:3], *(str(3 * int(count)) for count in words[3:])])
        for words in map(str.split, Path("app.pa").read_text().splitlines())]


def test_only_profgen_writes_for_bolt_and_only_from_its_own_binary():
    assert "this job writes" in mpconv("convert", SOURCES / "relay-lines.txt", "-o", "app.pa", status=2).err
    profgen("--binary", SOURCES / "relay-probes", SOURCES / "relay-lines.script", "-o", "app.pa", status=2)
    run("strip", SOURCES / "relay-lines", "-o", "bare")
    assert "no symbol table" in profgen("--binary=bare", SOURCES / "relay-lines.script", "-o", "app.pa", status=2).err
    assert not Path("app.pa").exists()
