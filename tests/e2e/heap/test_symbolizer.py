"""The symbolizer beside llvm-symbolizer, on every instruction of a C++ program in each way of building it."""
import json
import random
import re
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, MPCONV, run

SYMBOLIZE = Path(MPCONV).parent / "tests" / "tools" / "symbolize"
LLD = "--ld-path=ld.lld-22"
PROFILING = "-O2 -gmlt -fdebug-info-for-profiling"
BUILDS = {
    "profiling": PROFILING,
    "unoptimised": "-O0 -g -no-pie",
    "dwarf-3": "-O2 -gdwarf-3",
    "dwarf-4": "-O2 -gdwarf-4",
    "64-bit": f"-O2 -g -gdwarf64 {LLD}",
    "zlib": "-O2 -g -gz=zlib",
    "zstd": f"-O2 -g {LLD} -Wl,--compress-debug-sections=zstd",
    "lto": f"-O2 -g -flto {LLD}",
    "thin-lto": f"{PROFILING} -flto=thin {LLD}",
    "folded": f"-O2 -g -ffunction-sections {LLD} -Wl,--icf=all",
    "block-sections": f"{PROFILING} -fbasic-block-sections=all {LLD}",
    "probes": f"{PROFILING} -fpseudo-probe-for-profiling {LLD}",
    "split-5": "-O2 -g -gsplit-dwarf",
    "split-4": "-O2 -gdwarf-4 -gsplit-dwarf",
    "terse": "-O2 -gmlt",
}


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


def test_every_instruction_from_gcc():
    build("-O2 -g", compiler="g++")
    # LLVM misses a file number that gcc stores in the abbreviation.
    assert_agrees_with_llvm("app", ignoring="StartFileName")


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


def build_id_of(binary):
    return re.search(r"Build ID: (\w+)", run("llvm-readelf-22", "-n", binary).out)[1]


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


def test_a_missing_dwo_is_an_error_and_a_package_replaces_it():
    build(BUILDS["split-5"])
    addresses = instructions_of("app")
    expected = frames_of(addresses, "app")
    run("llvm-dwp-22", "-e", "app", "-o", "package")
    for part in Path().glob("*.dwo"):
        part.unlink()
    assert "main.dwo, which is missing" in symbolize(addresses, "app", status=2).err

    Path("package").rename("app.dwp")
    assert frames_of(addresses, "app") == expected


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
