"""mpconv_use_profile() and the Makefile of docs/build-systems.md, judged by the programs that they build."""
import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, profdata, require, run
from support.guides import fenced_blocks, run_guide
from support.heap_files import PROFILING_FLAGS, RAW
from support.installed import build, compiled, configure, ctest, make, write_project

PAGE = "docs/build-systems.md"
FIND = "find_package(mpconv REQUIRED)\n"
COLD = "16777216 bytes, hint 1\n"
LINES, PROBES = (FIXTURES / f"profgen/relay-{kind}.txt" for kind in ("lines", "probes"))


@pytest.fixture(scope="module", name="prefix")
def installed_prefix(tmp_path_factory):
    require("cmake", "ninja")
    root = tmp_path_factory.mktemp("install") / "a root"
    make("install", root)
    return root / "usr"


@pytest.fixture(scope="module", name="service")
def profiled_service(tmp_path_factory):
    """The guide's program with app.profdata, and warm.profdata, in which nothing is cold."""
    folder = tmp_path_factory.mktemp("service")
    shutil.copyfile(RAW / "service.cpp", folder / "app.cpp")
    shutil.copyfile(RAW / "allocator.cpp", folder / "allocator.cpp")
    run("clang++-22", *PROFILING_FLAGS, "app.cpp", "-o", "profiled", cwd=folder)
    run(folder / "profiled", 100, env={"MEMPROF_OPTIONS": "log_path=raw"}, cwd=folder)
    mpconv("merge", *folder.glob("raw.*"), "--binary=profiled", "-o", "app.profdata", cwd=folder)
    mpconv("edit", "app.profdata", "--notcold=main", "-o", "warm.profdata", cwd=folder)
    (folder / "profiled").unlink()
    return folder


@pytest.fixture(autouse=True)
def in_project_with_a_space(in_scratch_directory, service, monkeypatch):
    monkeypatch.chdir(shutil.copytree(service, "a project"))
    monkeypatch.setenv("MAKEFLAGS", "")


def replace_with_older(source, profile):
    shutil.copyfile(source, profile)
    os.utime(profile, (1e9, 1e9))


def hints(program="build/app"):
    return run(program, 1).out


def test_the_cmake_example_gives_the_hint_and_follows_the_profile(prefix, monkeypatch):
    monkeypatch.setenv("CMAKE_PREFIX_PATH", str(prefix))
    Path("CMakeLists.txt").write_text(fenced_blocks(PAGE, "cmake")[0])
    assert "100% tests passed" in run_guide(PAGE, "CMake").out
    assert COLD in hints()
    assert not compiled(build())

    replace_with_older("warm.profdata", "app.profdata")
    build()
    assert COLD not in hints()
    assert "--min-hinted" in ctest(passes=False)

    os.truncate("app.profdata", 200)
    assert "[unreadable]" in ctest(passes=False)
    assert "cut short" in build(status=1)


def test_the_make_example_gives_the_hint_and_follows_the_profile():
    Path("Makefile").write_text(fenced_blocks(PAGE, "make")[0])
    assert "100% of the possible cold hints arrive" in run_guide(PAGE, "Make").out
    assert COLD in hints("./app")
    assert "clang" not in run("make").out
    replace_with_older("warm.profdata", "app.profdata")
    assert "app.cpp" in run("make").out
    assert COLD not in hints("./app")


def test_a_generated_profile_is_followed_under_ccache(prefix, tmp_path):
    require("ccache")
    mpconv("convert", "app.profdata", "-o", "app.yaml")
    write_project(FIND + "add_executable(app app.cpp allocator.cpp)\n" + fenced_blocks(PAGE, "cmake")[1])
    configure(prefix, f"-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_DIR={tmp_path}/cache;ccache")
    build()
    assert COLD in hints()
    ctest()
    assert re.search(r"^cache_miss\t2$", run("ccache", "-d", tmp_path / "cache", "--print-stats").out, re.MULTILINE)
    mpconv("convert", "warm.profdata", "-o", "app.yaml")
    build()
    assert COLD not in hints()


def test_the_compiler_shares_the_thresholds_of_the_test(prefix):
    Path("ci").mkdir()
    Path("gate").write_text("# the gate\r--min-hinted 90 @ci/more\r")
    Path("ci/more").write_text("# Saved by PowerShell; [so\r\n@ci/cold\r\n", encoding="utf-16")
    Path("ci/cold").write_bytes(b"\xef\xbb\xbf--memprof-ave-lifetime-cold-threshold\r\n\t'400' # it's [long; so\r\n"
                                b"# --memprof-ave-lifetime-cold-threshold=1\r\n")
    write_project(FIND + """
        add_library(code STATIC app.cpp)
        add_executable(app allocator.cpp)
        target_link_libraries(app PRIVATE code)
        target_link_options(app PRIVATE -fuse-ld=lld)
        mpconv_use_profile(code app.profdata HOT_COLD_NEW VERIFY_OPTIONS @gate --binary $<TARGET_FILE:app>)""")
    configure(prefix)
    build()
    assert COLD not in hints()
    assert "[no-cold-context]" in ctest(passes=False)
    Path("ci/cold").write_text("--memprof-ave-lifetime-cold-threshold=250")
    build()
    assert COLD in hints()
    ctest()


def test_without_the_keyword_any_allocator_links_and_debug_keeps_its_information(prefix):
    write_project(FIND + "add_executable(app app.cpp)\n"
                  "mpconv_use_profile(app app.profdata VERIFY_OPTIONS --min-hinted 90)")
    assert "without HOT_COLD_NEW" in configure(prefix, "-DCMAKE_CXX_FLAGS=-Werror", generator="Ninja Multi-Config")
    for configuration, has_variables in ("Release", False), ("Debug", True):
        assert "-fmemory-profile-use=" in compiled(build("--config", configuration))["app.cpp"]
        assert hints(f"build/{configuration}/app") == ""
        information = run("readelf", "--debug-dump=info", f"build/{configuration}/app").out
        assert "DW_TAG_subprogram" in information and ("DW_TAG_variable" in information) == has_variables
    assert re.search(r"Release/app\W+--for\W+clang-22.*100% of the possible", ctest("-C", "Release"), re.DOTALL)
    assert "(Disabled)" in ctest("-C", "Debug", passes=False)


def entry_count(function):
    """How often clang takes the function to be called, from the bitcode that an LTO build leaves."""
    ir = run("llvm-dis-22", "build/CMakeFiles/app.dir/relay.c.o", "-o", "-").out
    node = re.search(rf"^define .*@{function}\(.*!prof (!\d+)", ir, re.MULTILINE)[1]
    return int(re.search(rf'^{node} = .*"function_entry_count", i64 (-?\d+)', ir, re.MULTILINE)[1])


def test_sample_profiles_are_applied_and_a_change_of_kind_is_noticed(prefix):
    shutil.copyfile(FIXTURES / "profgen/relay.c", "relay.c")
    shutil.copyfile(LINES, "cpu")
    write_project(FIND + "add_executable(app relay.c)\nmpconv_use_profile(app cpu VERIFY_OPTIONS --min-match 80)", "C")
    configure(prefix, "-DCMAKE_C_FLAGS=-flto=thin -Werror", "-DCMAKE_EXE_LINKER_FLAGS=-v", build_type="RelWithDebInfo")
    log = build()
    assert "-fdebug-info-for-profiling" in compiled(log)["relay.c"] and "-plugin-opt=sample-profile=" in log
    assert entry_count("smooth") > 0 >= entry_count("never_called")
    ctest()

    mpconv("profgen", "--binary", PROBES.with_suffix(""), PROBES.with_suffix(".script"), "--csspgo-preinliner=0",
           "--gen-cs-nested-profile=0", "-o", "cpu")
    assert json.loads(mpconv("show", "cpu", "--format=json").out)["context_sensitive"]
    assert "-fpseudo-probe-for-profiling" in compiled(build())["relay.c"]
    assert entry_count("smooth") > 0 >= entry_count("never_called")
    ctest()

    replace_with_older(LINES, "cpu")
    assert "another kind" in " ".join(build(status=1).split())
    assert "-fpseudo-probe-for-profiling" not in compiled(build())["relay.c"]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_each_source_follows_its_own_profile(prefix, generator):
    Path("sub").mkdir()
    for name in "sub/shared.c", "sub/object.c", "sub/late.c", "chosen.c", "plain.c":
        Path(name).write_text(f"int in_{Path(name).stem}(void) {{ return 1; }}\n")
    Path("start.s").write_text('.section .note.GNU-stack,"",%progbits\n')
    shutil.copyfile(LINES, "sub/cpu 1,2.txt")
    Path("sub/CMakeLists.txt").write_text(FIND + FIND + """
        add_library(shared SHARED shared.c)
        add_library(object OBJECT object.c)
        add_library(app::object ALIAS object)
        mpconv_use_profile(app::object "cpu 1,2.txt")
        mpconv_use_profile(app ../app.profdata)
        target_sources(app PRIVATE late.c)""")
    write_project("""
        add_executable(app app.cpp start.s $<$<CONFIG:Release>:chosen.c>)
        set_source_files_properties(app.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_SOURCE_DIR}/allocator.cpp)
        add_subdirectory(sub)
        add_library(plain STATIC plain.c)
        target_link_libraries(app shared object plain)
        mpconv_use_profile(shared app.profdata)""", "C CXX ASM")
    configure(prefix, generator=generator)
    commands = compiled(build())
    users = {"app.cpp", "chosen.c", "late.c", "shared.c"}
    assert {name for name, command in commands.items() if "-fmemory-profile-use=" in command} == users
    assert "-fprofile-sample-use=" in commands["object.c"] and ".rsp" not in commands["start.s"] + commands["plain.c"]
    assert re.search(r"--binary=[^\n]*/app\W+--binary=[^\n]*/libshared.so.*out of 3", ctest(), re.DOTALL)
    os.utime("app.profdata", (1e9, 1e9))
    assert set(compiled(build())) == users
    os.utime("allocator.cpp")
    replace_with_older(LINES, "sub/cpu 1,2.txt")
    assert set(compiled(build())) == {"app.cpp", "object.c"}


def test_counters_are_used_from_a_profile_that_a_target_makes(prefix):
    Path("counts.proftext").write_text(":ir\nmain\n1\n1\n7\n")
    profdata("merge", "counts.proftext", "-o", "counts.profdata")
    write_project(FIND + """
        add_library(app OBJECT app.cpp)
        target_compile_options(app PRIVATE -S -emit-llvm)
        mpconv_use_profile(app ${CMAKE_BINARY_DIR}/both DEPENDS fetch)
        add_custom_target(fetch mpconv::command merge ../counts.profdata ../app.profdata -o both)""")
    assert "Warning" not in configure(prefix)
    build()
    ir = Path("build/CMakeFiles/app.dir/app.cpp.o").read_text()
    assert '!"InstrProf"' in ir and '!"cold"' in ir


def test_mistakes_are_refused_with_the_remedy(prefix):
    def said(call, *options, status=1, **settings):
        write_project(f"{FIND}add_executable(app app.cpp)\n{call}")
        return configure(prefix, *options, status=status, **settings)

    mpconv("convert", "app.profdata", "-o", "app.yaml")
    Path("packed").write_bytes(gzip.compress(LINES.read_bytes()))
    profdata("merge", FIXTURES / "llvm-23/counters.proftext", "-o", "counters.profdata")
    Path("marked").write_text(LINES.read_text(), encoding="utf-8-sig")
    Path("loop").write_text("@loop")
    for arguments, remedy in {
        "app app.profdata --min-hinted 90": "[VERIFY_OPTIONS OPTION...]",
        "app HOT_COLD_NEW": "one file",
        "other app.profdata": "after add_executable()",
        "mpconv::static app.profdata": "compiles nothing",
        "app app.yaml": "run: mpconv convert",
        "app packed": "run: mpconv convert",
        "app marked": "mpconv convert --to sample-text",
        "app counters.profdata": "only PGO counters",
        "app app.profdata VERIFY_OPTIONS @absent": "there is no file",
        "app app.profdata VERIFY_OPTIONS $<1:--memprof-use-hot-hints>": "without a generator expression",
        "app app.profdata VERIFY_OPTIONS @loop": "name itself",
        "app app.profdata)\nmpconv_use_profile(app warm.profdata": "mpconv merge",
    }.items():
        assert remedy in said(f"mpconv_use_profile({arguments})")
    warnings = said("mpconv_use_profile(app later)", status=0, build_type="")
    assert "There is no file" in warnings and "Set CMAKE_BUILD_TYPE" in warnings
    assert "Put the profile there" in " ".join(build(status=1).split())
    shutil.copyfile("app.profdata", "later")
    build()
    ctest()

    shutil.rmtree("build")
    assert "Only clang reads" in said("mpconv_use_profile(app app.profdata)", "-DCMAKE_CXX_COMPILER=g++")


def test_the_profile_must_suit_the_release_of_clang(prefix):
    write_project(FIND + "add_executable(app app.cpp)\nmpconv_use_profile(app app.profdata)")
    assert "--for clang-16" in configure(prefix, "-DCMAKE_CXX_COMPILER=clang++-16", status=1)
    mpconv("convert", "app.profdata", "--for=clang-16", "-o", "app.profdata")
    configure(prefix, "-DCMAKE_CXX_COMPILER=clang++-16")
    assert "-fprofile-use=" in compiled(build())["app.cpp"]
    assert "clang-16" in ctest()
