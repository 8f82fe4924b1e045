"""profgen against llvm-profgen, on programs that are compiled and traced here."""
import re
from pathlib import Path

import pytest
from support import run
from support.tracing import (AARCH64, BARE, LINES, PROBES, SOURCES, build, llvm_text, our_text, profgen, same_as_llvm,
                             symbol_ranges, trace)


INPUT = ("--binary=app", "--perfscript=trace.txt")
FOLDED = ("-flto=thin", "-fuse-ld=lld", "-ffunction-sections", "-Wl,--icf=all")
FLOW_SENSITIVE = ("-mllvm", "-enable-fs-discriminator")

BUILDS = {
    "calculator-O0": ("calculator.c", "-O0", *LINES),
    "calculator-O2": ("calculator.c", "-O2", *LINES),
    "calculator-O2-flow-sensitive": ("calculator.c", "-O2", *LINES, *FLOW_SENSITIVE),
    "calculator-O1-probes": ("calculator.c", "-O1", *PROBES),
    "calculator-O3-probes-flow-sensitive": ("calculator.c", "-O3", *PROBES, *FLOW_SENSITIVE),
    "relay-O3-avx2": ("relay.c", "-O3", "-march=x86-64-v3", *LINES),
    "relay-O2-block-sections": ("relay.c", "-O2", "-fbasic-block-sections=all", *LINES),
    "relay-Os-probes": ("relay.c", "-Os", *PROBES),
    "relay-O2-aarch64": ("relay.c", "-O2", *LINES, *AARCH64),
    "relay-O2-probes-aarch64": ("relay.c", "-O2", *PROBES, *AARCH64),
    "warehouse-O2": ("warehouse.cpp", "-O2", *LINES),
    "warehouse-O2-probes-folded": ("warehouse.cpp", "-O2", *PROBES, *FOLDED),
    "warehouse-O1-probes-gmlt": ("warehouse.cpp", "-O1", "-gmlt", "-fpseudo-probe-for-profiling"),
}


def build_and_trace(source, *flags, **options):
    trace(build(source, *flags, **options), "-g", "-t", "trace.txt", "-o", "perf.data")


def check_every_generator():
    same_as_llvm(*INPUT, "--ignore-stack-samples")
    same_as_llvm(*INPUT, *BARE)
    preinlined = same_as_llvm(*INPUT)
    assert our_text("--like-llvm", "--binary=app", "--perfdata=perf.data") == preinlined
    assert our_text("--binary=app", "--perfdata=perf.data") == our_text(*INPUT)


@pytest.mark.parametrize("name", BUILDS)
def test_a_clang_build_gives_llvms_profiles(name):
    build_and_trace(*BUILDS[name])
    check_every_generator()


def test_a_gcc_build_gives_llvms_profiles():
    build_and_trace("calculator.c", "-O2", "-g", compiler="gcc")
    check_every_generator()


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_calls_from_libc_are_credited_to_a_discarded_function_only_like_llvm(linker):
    """llvm-profgen marks external code with the address 1, which is where the linker leaves discarded code."""
    build("relay.c", "-O2", *LINES, "-Dmain=unused", "-ffunction-sections", "-c", name="unused.o")
    build_and_trace("calculator.c", "-O2", *LINES, "unused.o", "-Wl,--gc-sections", f"-fuse-ld={linker}")
    profile = same_as_llvm(*INPUT, "--ignore-stack-samples")
    assert re.search(r" compare\S*:[1-9]", profile), "only qsort calls it"
    ours = our_text(*INPUT, "--ignore-stack-samples")
    assert re.search(r"^compare\S*:\d+:[1-9]", ours, flags=re.MULTILINE) and not re.search(r" compare\S*:", ours)


def inlined_functions(text):
    profiles = re.split(r"^\[", text, flags=re.MULTILINE)
    return {profile.split("]:")[0].split(" @ ")[-1] for profile in profiles if "!Attributes: 1" in profile}


def test_a_context_that_is_seen_both_inlined_and_not_is_marked_inlined():
    """In llvm-profgen the mark depends on the order of a hash table."""
    build_and_trace("warehouse.cpp", "-O3", "-flto", "-g", compiler="gcc")
    args = (*INPUT, *BARE, "--csprof-max-context-depth=0")
    ours, mark = our_text("--like-llvm", *args), " !Attributes: 1\n"
    assert ours.replace(mark, "") == llvm_text(*args).replace(mark, "")
    deep = our_text("--like-llvm", *INPUT, *BARE, "--compress-recursion=0")
    assert inlined_functions(ours) == inlined_functions(deep) != set()


def test_aarch64_extensions_that_llvm_cannot_decode_lose_no_samples():
    trace(build("relay.c", "-O2", "-march=armv8.5-a+sve", "-mbranch-protection=standard", *LINES, *AARCH64),
          "-t", "trace.txt")
    assert "retaa" in run("llvm-objdump-22", "-d", "app").out
    ours = our_text(*INPUT)
    descend = ours[ours.index("\ndescend:"):]
    assert int(re.search(r"^ 7: (\d+)", descend, flags=re.MULTILINE)[1]) > 0, "the line that returns has run"


@pytest.mark.parametrize("kind", [LINES, PROBES], ids=["lines", "probes"])
def test_each_flag_of_the_generators_has_llvms_effect(kind):
    build_and_trace("relay.c", "-O2", *kind)
    plain = [*INPUT, "--ignore-stack-samples"]
    assert same_as_llvm(*plain, "--fill-zero-for-all-funcs") and same_as_llvm(*plain, "--update-total-samples")
    contexts = our_text("--like-llvm", *INPUT, *BARE)
    flags = ["--compress-recursion=0", "--csprof-max-context-depth=0", "--csprof-max-context-depth=2"]
    if kind == PROBES:
        flags += ["--infer-missing-frames=0", "--max-search-depth=1", "--use-dwarf-correlation",
                  "--csprof-max-unsymbolized-context-depth=1"]
    for flag in flags:
        assert same_as_llvm(*INPUT, *BARE, flag) != contexts, flag


def test_updated_totals_of_call_paths_are_the_sums_of_their_counts():
    build_and_trace("relay.c", "-O2", *LINES)
    for context in re.split(r"^\[.*\]:", our_text(*INPUT, *BARE, "--update-total-samples"), flags=re.MULTILINE)[1:]:
        assert int(context.split(":")[0]) == sum(map(int, re.findall(r"^ [\d.]+: (\d+)", context, re.MULTILINE)))


def test_one_chain_of_tail_calls_is_put_back_and_a_choice_of_two_is_not():
    build_and_trace("relay.c", "-O2", *PROBES)
    contexts = re.sub(r":\d+", "", our_text(*INPUT, *BARE))
    assert "[main @ first_leg @ second_leg @ finish]" in contexts
    assert "[main @ finish]" in contexts
    assert "_lane @ finish]" not in contexts


def test_each_context_of_a_function_with_many_inlinees_lists_the_blocks_that_did_not_run():
    Path("huge.c").write_text(f"""
        volatile int v;
        static inline __attribute__((always_inline)) void step(void) {{ v++; }}
        void huge(void) {{ {"if (v < 0) v = 0; step();" * 1100} }}
        int main(void) {{ for (int i = 0; i < 20; i++) {{ huge(); huge(); }} }}""")
    run("clang-22", *PROBES, "huge.c", "-o", "app")
    trace(Path("app").resolve(), "-g", "-n", 100, "-t", "trace.txt")
    assert len(re.findall(r"^\[main:\d+ @ huge\]", same_as_llvm(*INPUT, *BARE), re.MULTILINE)) == 2


def test_probes_need_no_debug_information():
    build_and_trace("relay.c", "-O2", "-fpseudo-probe-for-profiling")
    same_as_llvm(*INPUT, *BARE)
    same_as_llvm(*INPUT)
    assert "build with -g" in profgen(*INPUT).err


@pytest.mark.parametrize("kind", [LINES, PROBES], ids=["lines", "probes"])
def test_clang_applies_the_preinlined_profile(kind):
    build_and_trace("calculator.c", "-O2", *kind)
    profgen(*INPUT, "-o", "app.prof")
    done = run("clang-22", "-O2", *kind, "-fprofile-sample-use=app.prof", "-Rpass=sample-profile-inline", "-S",
               "-emit-llvm", SOURCES / "calculator.c", "-o", "-")
    assert "warning" not in done.err
    assert "to match profiling context" in done.err and "preinliner" in done.err
    entry_counts = [int(count) for count in re.findall(r'"function_entry_count", i64 (\d+)', done.out)]
    assert max(entry_counts) > 100


TARGETS = {
    "avx512": ("-march=sapphirerapids", "-mprefer-vector-width=512", "-fcf-protection"),
    "apx": ("-march=x86-64-v4", "-mapxf"),
    "aarch64": ("--target=aarch64-linux-gnu", "-mbranch-protection=standard", "-mno-outline-atomics"),
}


@pytest.mark.parametrize("target", TARGETS)
def test_instructions_and_barriers_are_where_llvm_finds_them(target):
    """A branch to every byte shows which start an instruction, and a range from there which are barriers."""
    build("kernels.c", "-O3", "-g", *TARGETS[target], "-fuse-ld=lld", "-nostdlib", "-static", "-Wl,-e,crowd")
    samples = [f" {address:x} {address + size:#x}/{start:#x}/P/-/-/0  {start:#x}/{address:#x}/P/-/-/0\n"
               for start, end in symbol_ranges("app").values() for address in range(start, end) for size in range(1, 9)]
    # One sound sample outweighs them, or they would be taken for those of another build.
    entry = symbol_ranges("app")["crowd"][0]
    sound = f"100000000\n {entry:x} 0x5/{entry:#x}/P/-/-/0  0x5/{entry:#x}/P/-/-/0\n"
    Path("trace.txt").write_text("".join(samples) + sound)
    listing = run("llvm-objdump-22", "-d", "--no-show-raw-insn", "app").out
    indirect = [int(at, 16) for at in re.findall(r"^ +(\w+):\s+(?:br\s|.*jmpq\s+\*)", listing, re.MULTILINE)]

    def possible(line):
        """llvm-profgen lets a range run on past an indirect jump."""
        ends = re.match(r"(\w+)-(\w+):", line)
        return ":" in line and not (ends and any(int(ends[1], 16) <= at < int(ends[2], 16) for at in indirect))

    args = (*INPUT, "--skip-symbolization", "--use-offset=0")
    ours = [line for line in our_text(*args).splitlines() if ":" in line]
    assert ours == list(filter(possible, llvm_text(*args).splitlines())) and len(ours) > 1000
