"""Builds of one C++ program, and what our symbolizer and LLVM's say of their instructions."""
import json
import re
import shutil
from pathlib import Path

from support import FIXTURES, MPCONV, run

SYMBOLIZE = Path(MPCONV).parent / "tests" / "tools" / "symbolize"
LLD = "--ld-path=ld.lld-22"


def build(flags, compiler="clang++-22", output="app"):
    shutil.copytree(FIXTURES / "symbols", ".", dirs_exist_ok=True)
    run(compiler, *flags.split(), "main.cpp", "shapes.cpp", "-o", output)


def instructions_of(binary):
    listing = run("llvm-objdump-22", "-d", "--no-show-raw-insn", binary).out
    return [int(address, 16) for address in re.findall(r"^ +([0-9a-f]+):", listing, re.M)]


def symbolize(addresses, *args, **options):
    return run(SYMBOLIZE, *args, stdin="".join(f"{address:x}\n" for address in addresses).encode(), **options)


def frames_of(addresses, *args):
    return [answer["frames"] for answer in json.loads(symbolize(addresses, *args).out)["locations"]]


def llvm_frames_of(addresses, binary):
    # With a symbol table, llvm-symbolizer names the outermost frame by it.
    run("llvm-objcopy-22", "--strip-all", "--keep-section=.debug_*", "-w", binary, "oracle")
    lines = run("llvm-symbolizer-22", "--obj=oracle", "--no-demangle", "--output-style=JSON", "--relativenames",
                stdin="".join(f"{address:#x}\n" for address in addresses).encode()).out.splitlines()
    answers = [json.loads(line)["Symbol"] for line in lines]
    for frames in answers:
        for frame in frames:
            frame.pop("StartAddress")
    return [frames if frames[0]["FunctionName"] else [] for frames in answers]


def assert_agrees_with_llvm(binary, ignoring=None):
    addresses = instructions_of(binary)
    ours = frames_of(addresses, binary)
    assert max(len(frames) for frames in ours) > 0
    for address, frames, theirs in zip(addresses, ours, llvm_frames_of(addresses, binary), strict=True):
        for frame in frames + theirs:
            frame.pop(ignoring, None)
        assert frames == theirs, hex(address)
    return ours


def build_id_of(binary):
    return re.search(r"Build ID: (\w+)", run("llvm-readelf-22", "-n", binary).out)[1]
