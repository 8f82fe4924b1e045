"""Debug information that lies in other files: split DWARF in each form, and what dwz shares between binaries."""
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support import run
from support.symbolizing import LLD, SYMBOLIZE, build, build_id_of, frames_of, instructions_of, symbolize


def all_frames(binary, *args):
    frames = frames_of(instructions_of("plain"), binary, *args)
    assert max(map(len, frames)) >= 4
    return frames


def build_beside_plain(flags, splitting="-gsplit-dwarf", compiler="clang++-22"):
    """./plain has all its DWARF, and ./app has the same code."""
    build(f"-O2 {flags}", compiler, "plain")
    build(f"-O2 {flags} {splitting}", compiler)


def error_of(binary, *args):
    return symbolize([], binary, *args, status=2).err


def remove_dwo_files():
    for part in Path().glob("*.dwo"):
        part.unlink()


@pytest.mark.parametrize("flags", ["-g", "-gdwarf-4", "-g -fdebug-types-section", "-gdwarf-4 -fdebug-types-section",
                                   "-g -gz", "-g -gdwarf64"])
def test_split_units_from_gcc(flags):
    build_beside_plain(flags, compiler="g++")
    assert all_frames("app") == all_frames("plain")


def test_a_split_unit_in_its_object_file():
    build("-O2 -g", output="plain")
    run("clang++-22", "-O2", "-g", "-gsplit-dwarf=single", "-c", "main.cpp", "shapes.cpp")
    run("clang++-22", "main.o", "shapes.o", "-o", "app")
    assert all_frames("app") == all_frames("plain")


def test_units_in_one_file_may_refer_to_each_other():
    build_beside_plain(f"-g -flto {LLD}", "-gsplit-dwarf -Wl,-mllvm,-split-dwarf-cross-cu-references")
    assert all_frames("app") == all_frames("plain")


def test_a_file_of_many_units_is_read_once():
    count = 1000
    Path("NUMBER.c").write_text("static int inner(int *p) { return *p; } int f_NUMBER(int *p) { return inner(p); }")
    pattern = run("clang-22", "-O2", "-gsplit-dwarf", "-gmlt", "-fdebug-info-for-profiling", "-fsplit-dwarf-inlining",
                  "-fPIC", "-S", "-emit-llvm", "NUMBER.c", "-o", "-").out
    for number in range(count):
        Path(f"{number}.ll").write_text(pattern.replace("NUMBER", str(number)))
    run("llvm-link-22", *Path().glob("*.ll"), "-o", "all.bc")
    run("clang-22", "-O2", "-flto", "-gsplit-dwarf", "-shared", LLD, "all.bc", "-o", "app")
    done = run("/usr/bin/time", "-f", "%M", SYMBOLIZE, "app")
    assert {name for name, _, _ in json.loads(done.out)["functions"]} == {f"f_{number}" for number in range(count)}
    # A list of all the units for each of them would take 300 MB.
    assert int(done.err) < 100_000


def test_an_object_that_is_linked_twice():
    Path("twice.c").write_text("__attribute__((used)) static int twice(int *p) { return *p; }")
    run("clang-22", "-O2", "-g", "-gsplit-dwarf", "-c", "twice.c")
    run("clang-22", "-shared", "twice.o", "twice.o", "-o", "app")
    starts = [int(start, 16) for start in re.findall(r"(\w+) t twice", run("llvm-nm-22", "app").out)]
    assert [frames[0]["FunctionName"] for frames in frames_of(starts, "app")] == ["twice", "twice"]


@pytest.mark.parametrize(("compiler", "flags", "packer"), [
    ("clang++-22", "-g", "llvm-dwp-22"),
    ("clang++-22", "-gdwarf-4", "llvm-dwp-22"),
    ("clang++-22", "-g -fdebug-types-section", "llvm-dwp-22"),
    ("g++", "-g", "llvm-dwp-22"),
    ("g++", "-gdwarf-4", "dwp"),
])
def test_a_package_replaces_the_dwo_files(compiler, flags, packer):
    build_beside_plain(flags, compiler=compiler)
    run(packer, *Path().glob("*.dwo"), "-o", "package")
    remove_dwo_files()
    assert "main.dwo, which is missing" in error_of("app")
    Path("package").rename("app.dwp")
    assert all_frames("app") == all_frames("plain")


def test_a_package_is_found_for_a_stripped_binary_and_may_be_compressed():
    build_beside_plain("-g")
    run("llvm-dwp-22", "-e", "app", "-o", "package")
    remove_dwo_files()
    Path("debug").mkdir()
    run("llvm-objcopy-22", "--only-keep-debug", "app", "debug/app.debug")
    run("llvm-objcopy-22", "--strip-all", "--add-gnu-debuglink=debug/app.debug", "app")
    run("llvm-objcopy-22", "--compress-debug-sections=zlib", "package")
    for place in ("app.dwp", "debug/app.dwp", "debug/app.debug.dwp"):
        Path("package").rename(place)
        assert all_frames("app", "debug") == all_frames("plain")
        Path(place).rename("package")


def test_a_package_that_is_cut_short_is_named():
    build("-O2 -g -gsplit-dwarf")
    run("llvm-dwp-22", "-e", "app", "-o", "app.dwp")
    remove_dwo_files()
    os.truncate("app.dwp", 1000)
    assert "app.dwp (unreadable or damaged)" in error_of("app")


def test_what_gcc_cannot_split_is_explained():
    build("-O2 -g -flto -gsplit-dwarf", "g++")
    assert "-flto with -gsplit-dwarf" in error_of("app")


def test_parts_of_another_build_are_refused():
    build_beside_plain("-g")
    run("llvm-dwp-22", "-e", "app", "-o", "app.dwp")
    build("-O1 -g -gsplit-dwarf", output="other")
    Path("other-main.dwo").rename("app-main.dwo")
    assert all_frames("app") == all_frames("plain")

    run("llvm-dwp-22", "other-shapes.dwo", "-o", "app.dwp")
    message = error_of("app")
    assert "app.dwp (of another build" in message
    assert "app-main.dwo (of another build)" in message


@pytest.mark.parametrize("place", ["obj", "bin", "bin/obj", "debug", "debug/obj"])
def test_a_dwo_file_is_found_where_the_message_says(place):
    build("-O2 -g", output="plain")
    for directory in ("obj", "bin", "debug", place):
        Path(directory).mkdir(exist_ok=True)
    run("clang++-22", "-O2", "-g", "-gsplit-dwarf", f"-ffile-prefix-map={Path.cwd()}=.", "-c", "main.cpp", "-o",
        "obj/main.o")
    run("clang++-22", "-O2", "-g", "obj/main.o", "shapes.cpp", "-o", "bin/app")
    Path("obj/main.dwo").rename("away")
    assert f"{place}/main.dwo," in error_of("bin/app", "debug")
    Path("away").rename(f"{place}/main.dwo")
    assert all_frames("bin/app", "debug") == all_frames("plain")


def test_what_is_no_regular_file_is_passed_over():
    build_beside_plain("-g")
    os.mkfifo("app.dwp")
    Path("debug").mkdir()
    Path("app-main.dwo").rename("debug/app-main.dwo")
    os.mkfifo("app-main.dwo")
    assert all_frames("app", "debug") == all_frames("plain")


def share_with_twin(*options, flags=""):
    build(f"-O2 -g -Wl,--build-id {flags}", "g++", "plain")
    shutil.copy("plain", "app")
    shutil.copy("plain", "twin")
    run("dwz", "-m", "shared.debug", *options, "app", "twin")


@pytest.mark.parametrize("options", [[], ["-5"], ["-r"]])
def test_what_dwz_shares_is_read_and_must_be_of_this_build(options):
    share_with_twin(*options)
    abbreviations = run("readelf", "--debug-dump=abbrev", "app").out
    assert re.search("abstract_origin +DW_FORM_(GNU_ref_alt|ref_sup4)", abbreviations)
    assert all_frames("app") == all_frames("plain")

    build("-O1 -g", "g++", "later")
    shutil.copy("later", "twin")
    run("dwz", "-m", "shared.debug", *options, "later", "twin")
    assert "shared.debug (of another build)" in error_of("app")
    Path("shared.debug").unlink()
    assert "dwz moved part of its debug information to shared.debug" in error_of("app")


def test_the_link_to_what_dwz_shares_may_be_compressed():
    share_with_twin("-5")
    for file in ("app", "shared.debug"):
        run("llvm-objcopy-22", "--compress-debug-sections", file)
        assert re.search(r"\.debug_sup .* C ", run("llvm-readelf-22", "-S", file).out)
    assert all_frames("app") == all_frames("plain")


def test_dwz_leaves_paths_as_they_were_in_a_build_that_hides_its_directory():
    share_with_twin(flags=f"-ffile-prefix-map={Path.cwd()}=./build")
    assert all_frames("app") == all_frames("plain")


def test_dwz_within_one_file():
    build("-O2 -g", "g++", "plain")
    run("dwz", "-o", "app", "plain")
    assert "DW_TAG_partial_unit" in run("readelf", "--debug-dump=abbrev", "app").out
    assert all_frames("app") == all_frames("plain")


@pytest.mark.parametrize("place", [".dwz/x86_64-linux-gnu/app.debug", "app.debug", ".build-id/{start}/{rest}.debug"])
def test_a_debug_package_may_be_unpacked_anywhere(place):
    share_with_twin("-M", "/usr/lib/debug/.dwz/x86_64-linux-gnu/app.debug")
    build_id = build_id_of("shared.debug")
    path = Path("root", place.format(start=build_id[:2], rest=build_id[2:]))
    path.parent.mkdir(parents=True)
    run("objcopy", "--compress-debug-sections", "shared.debug", path)
    assert all_frames("app", "root") == all_frames("plain")


def test_a_binary_that_has_lost_its_name_still_finds_its_parts():
    share_with_twin("-M", f"{Path.cwd()}/shared.debug")
    done = run("sh", "-c", f'exec 3<app; rm app; "{SYMBOLIZE}" /proc/self/fd/3 </dev/null')
    assert '"main"' in done.out
