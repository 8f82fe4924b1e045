"""The symbolizer beside llvm-symbolizer, on every instruction of a C++ program in each way of building it."""
import json
import random
import re
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, run
from support.symbolizing import (LLD, SYMBOLIZE, assert_agrees_with_llvm, build, build_id_of, frames_of,
                                 instructions_of, llvm_frames_of, symbolize)

PROFILING = "-O2 -gmlt -fdebug-info-for-profiling"
BUILDS = {
    "profiling": PROFILING,
    "unoptimised": "-O0 -g -no-pie",
    "dwarf-2": "-O2 -gdwarf-2",
    "dwarf-3": "-O2 -gdwarf-3",
    "dwarf-4": "-O2 -gdwarf-4",
    "64-bit": f"-O2 -g -gdwarf64 {LLD}",
    "address-offsets": "-O2 -g -mllvm -minimize-addr-in-v5=Form",
    "type-units": "-O2 -g -fdebug-types-section",
    "zlib": "-O2 -g -gz=zlib",
    "zstd": f"-O2 -g {LLD} -Wl,--compress-debug-sections=zstd",
    "lto": f"-O2 -g -flto {LLD}",
    "thin-lto": f"{PROFILING} -flto=thin {LLD}",
    "folded": f"-O2 -g -ffunction-sections {LLD} -Wl,--icf=all",
    "block-sections": f"{PROFILING} -fbasic-block-sections=all {LLD}",
    "probes": f"{PROFILING} -fpseudo-probe-for-profiling {LLD}",
    "split-5": "-O2 -g -gsplit-dwarf",
    "split-4": "-O2 -gdwarf-4 -gsplit-dwarf",
    "split-64-bit": f"-O2 -g -gsplit-dwarf -gdwarf64 {LLD}",
    "split-zstd": f"-O2 -g -gsplit-dwarf -gz=zstd {LLD}",
    "split-thin-lto": f"-O2 -g -gsplit-dwarf -flto=thin {LLD}",
    "terse": "-O2 -gmlt",
}


@pytest.fixture(scope="module", name="plain")
def plain_build(tmp_path_factory):
    """A directory with one build, its stripped form and its debug file."""
    directory = tmp_path_factory.mktemp("plain")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        build("-O2 -g -Wl,--build-id")
        run("llvm-objcopy-22", "--only-keep-debug", "app", "app.debug")
        run("llvm-objcopy-22", "--strip-all", "--add-gnu-debuglink=app.debug", "app", "stripped")
    return directory


@pytest.mark.parametrize("mode", BUILDS)
def test_every_instruction(mode):
    build(BUILDS[mode])
    ours = assert_agrees_with_llvm("app")
    assert mode == "unoptimised" or max(len(frames) for frames in ours) >= 4
    if mode == "probes":
        assert any(frames and frames[0]["Discriminator"] >= 1 << 24 for frames in ours)


@pytest.mark.parametrize("flags", ["-g", "-g1", "-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-g -gdwarf64", "-g -flto",
                                   "-g -gno-as-loc-support"])
def test_every_instruction_from_gcc(flags):
    build(f"-O2 {flags}", compiler="g++")
    # LLVM misses a file number that gcc stores in the abbreviation.
    assert_agrees_with_llvm("app", ignoring="StartFileName")


def test_strict_dwarf_2_describes_code_outside_its_unit_s_one_range():
    build("-O2 -gdwarf-2 -gstrict-dwarf", compiler="g++")
    addresses = instructions_of("app")
    ours = frames_of(addresses, "app")
    assert any(len(frames) > 1 and frames[-1]["FunctionName"] == "main" for frames in ours)
    for frames, theirs in zip(ours, llvm_frames_of(addresses, "app"), strict=True):
        # LLVM loses the rest of a cold part after a call that is inlined there.
        assert frames == theirs or (not theirs and frames[0]["FunctionName"].startswith("__second_sect_of_"))


@pytest.mark.parametrize("binary", sorted(
    str(path.relative_to(FIXTURES)) for path in FIXTURES.rglob("*")
    if path.is_file() and path.parent.name != "symbols" and path.read_bytes().startswith(b"\x7fELF")))
def test_every_instruction_of_the_fixtures(binary):
    assert_agrees_with_llvm(FIXTURES / binary)


@pytest.mark.parametrize("linker", [LLD, "-fuse-ld=bfd"])
def test_discarded_code_claims_no_address(linker):
    build(f"-O2 -g -ffunction-sections -Wl,--gc-sections {linker}")
    report = json.loads(symbolize(range(0x4000), "app").out)
    names = {frame["FunctionName"] for answer in report["locations"] for frame in answer["frames"]}
    assert "main" in names
    assert not [name for name in names if "never_called" in name or "touch" in name]
    assert not [name for name, _, _ in report["functions"] if "never_called" in name]


def test_an_answer_holds_up_to_its_end_and_the_cache_agrees(plain):
    last = instructions_of(plain / "app")[-1]
    report = json.loads(symbolize([*range(last), *range(last)], plain / "app").out)
    answers = report["locations"]
    for address, answer in enumerate(answers[:last - 1]):
        assert answer["end"] > address
        assert answer["end"] == address + 1 or answers[address + 1] == answer


def test_functions_have_the_ranges_of_their_symbols(plain):
    symbols = run("llvm-nm-22", "--print-size", "--defined-only", plain / "app").out
    wanted = {(name, int(start, 16), int(start, 16) + int(size, 16))
              for start, size, name in re.findall(r"^(\w+) (\w+) [tTW] (main|_ZN6shapes\S+|_ZZ\S+)$", symbols, re.M)}
    functions = {tuple(function) for function in json.loads(symbolize([], plain / "app").out)["functions"]}
    assert len(wanted) > 5
    assert wanted <= functions


def test_a_build_without_the_profiling_flag_is_named(plain):
    build("-O2 -gmlt")
    assert "-fdebug-info-for-profiling" in symbolize(instructions_of("app"), "app").err
    assert symbolize(instructions_of(plain / "app"), plain / "app").err == ""


@pytest.mark.parametrize("place", ["bin/app.debug", "bin/.debug/app.debug", "debug/app.debug", "debug/{here}/app.debug",
                                   "debug/.build-id/{start}/{rest}.debug"])
def test_debug_files_are_found(plain, place):
    build_id = build_id_of(plain / "app")
    path = Path(place.format(here=Path("bin").resolve(), start=build_id[:2], rest=build_id[2:]))
    for directory in (Path("bin"), Path("debug"), path.parent):
        directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(plain / "stripped", "bin")
    shutil.copy(plain / "app.debug", path)
    addresses = instructions_of(plain / "app")
    assert frames_of(addresses, "bin/stripped", "debug") == frames_of(addresses, plain / "app")


def test_a_directory_pairs_a_stripped_file_with_its_debug_file(plain):
    Path("bin/deeper").mkdir(parents=True)
    Path("bin/README").write_text("not a binary")
    shutil.copy(plain / "stripped", "bin/app")
    shutil.copy(plain / "app.debug", "bin/deeper/any-name")
    addresses = instructions_of(plain / "app")
    assert frames_of(addresses, "bin") == frames_of(addresses, plain / "app")


def test_without_a_build_id_the_checksum_decides(plain):
    run("llvm-objcopy-22", "--remove-section=.note.gnu.build-id", plain / "stripped", "stripped")
    shutil.copy(plain / "app.debug", ".")
    symbolize([], "stripped")
    with open("app.debug", "ab") as debug_file:
        debug_file.write(b"\0")
    assert "app.debug (of another build)" in symbolize([], "stripped", status=2).err


def test_a_stripped_binary_says_where_we_looked(plain):
    shutil.copy(plain / "stripped", ".")
    shutil.copy(SYMBOLIZE, "app.debug")
    message = symbolize([], "stripped", status=2).err
    build_id = build_id_of("stripped")
    assert "it is stripped" in message
    assert f"/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug" in message
    assert f"{Path.cwd()}/app.debug (of another build)" in message


def test_a_stripped_binary_in_a_directory_is_only_a_warning(plain):
    shutil.copy(plain / "stripped", ".")
    assert "it is stripped" in symbolize([], ".").err


def test_what_is_no_binary_is_named(plain):
    run("clang-22", "-c", "-x", "c", "/dev/null", "-o", "object.o")
    run("clang-22", "-c", "-m32", "-x", "c", "/dev/null", "-o", "narrow.o")
    Path("script").write_text("#!/bin/sh\n")
    Path("cut").write_bytes((plain / "app").read_bytes()[:-100])
    Path("empty").mkdir()
    causes = {"object.o": "not a linked program", "narrow.o": "64-bit", "script": "not an ELF file",
              "cut": "cut short", "empty": "holds no executable", "absent": "No such file", "/dev/null": "regular file"}
    for path, cause in causes.items():
        assert re.match(f"{path}: .*{cause}", symbolize([], path, status=2).err)


def test_damaged_debug_information_never_crashes(plain):
    sound = (plain / "app").read_bytes()
    sections = run("llvm-readelf-22", "-S", plain / "app").out
    places = [(int(offset, 16), int(size, 16))
              for offset, size in re.findall(r"\.debug_\w+ +\w+ +\w+ (\w+) (\w+)", sections)]
    addresses = instructions_of(plain / "app")[::4]
    chance = random.Random(3)
    statuses = set()
    for _ in range(60):
        damaged = bytearray(sound)
        offset, size = chance.choice(places)
        for _ in range(3):
            damaged[offset + chance.randrange(size)] = chance.choice([0, 0x80, 0xFF, chance.randrange(256)])
        Path("damaged").write_bytes(damaged)
        done = symbolize(addresses, "damaged", status=None, timeout=20)
        assert done.returncode == 0 or done.err.startswith("damaged: ")
        statuses.add(done.returncode)
    assert statuses == {0, 2}
