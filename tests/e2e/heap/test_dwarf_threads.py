"""A binary with enough units for several threads gives the same results and errors on any number of them."""
import re
from pathlib import Path

import pytest
from support import mpconv, run
from support.tracing import trace

UNITS, FUNCTIONS = 8, 120


def build(compiler, *flags):
    Path("shared.h").write_text("extern volatile int sink;\nstatic inline void bump(int n) { sink += n; }\n"
                                "static inline void spin(int n) { while (n--) bump(n); }\n")
    for unit in range(UNITS):
        names = [f"unit{unit}_step{number}" for number in range(FUNCTIONS)]
        Path(f"unit{unit}.c").write_text(
            '#include "shared.h"\n'
            + "".join(f"__attribute__((noinline)) void {name}(int n) {{\nspin(n);\nbump(1);\n}}\n" for name in names)
            + f"void unit{unit}(int n) {{\n" + "".join(f"{name}(n);\n" for name in names) + "}\n")
    Path("main.c").write_text("volatile int sink;\n" + "".join(f"void unit{unit}(int);\n" for unit in range(UNITS))
                              + "int main(int count, char **words) {\n"
                              + "".join(f"unit{unit}(count + 9);\n" for unit in range(UNITS)) + "}\n")
    run(compiler, "-O1", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", *flags, *sorted(Path().glob("*.c")), "-o",
        "app")
    trace(Path("app").resolve(), "-g", "-t", "trace.txt", period=7)


def said(*command, status=0):
    one, several = (mpconv(*command, "--binary=app", "-j", threads, status=status) for threads in (1, 5))
    assert (one.out, one.err) == (several.out, several.err)
    return one


@pytest.mark.parametrize("way", ["clang-22", "clang-22 -gsplit-dwarf", "clang-22 -flto --ld-path=ld.lld-22", "gcc -gz"])
def test_look_ups_and_surveys(way):
    build(*way.split())
    profile = said("profgen", "trace.txt", "--ignore-stack-samples", "--format=text").out
    assert all(f"unit{unit}_step7:" in profile for unit in range(UNITS)) and ": spin:" in profile
    assert "unit7_step7;spin" in said("convert", "trace.txt", "--to=folded").out
    Path("profile.txt").write_text(profile)
    assert '"match_percent"' in said("verify", "profile.txt", "--format=json").out


def test_the_first_damaged_unit_is_the_one_that_is_told():
    build("clang-22")
    Path("profile.txt").write_text(said("profgen", "trace.txt", "--format=text").out)
    start = int(re.search(r"\.debug_info +\w+ +\w+ (\w+)", run("llvm-readelf-22", "-S", "app").out)[1], 16)
    listing = run("llvm-dwarfdump-22", "--regex", "--name=^unit[2-7]_step100$", "app").out
    entries = sorted(int(offset, 16) for offset in re.findall(r"^0x(\w+): DW_TAG_subprogram", listing, re.M))
    assert len(entries) == 6
    damaged = bytearray(Path("app").read_bytes())
    for entry in entries:
        damaged[start + entry] = 0x7F
    Path("app").write_bytes(damaged)
    for command in (["profgen", "trace.txt"], ["convert", "trace.txt", "--to=folded"], ["verify", "profile.txt"]):
        done = said(*command, status=None)
        assert f"app: error: the entry at offset {entries[0]:#x} of .debug_info has the abbreviation 127" in done.err
