"""mpconv_use_profile() and the Makefile of docs/build-systems.md, judged by the programs that they build."""
import gzip
import itertools
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, ROOT, is_sanitized, mpconv, profdata, require, run
from support.guides import fenced_blocks, run_guide
from support.heap_files import PROFILING_FLAGS, RAW
from support.installed import build, compiled, configure, ctest, make, write_project

pytestmark = pytest.mark.glue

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


def each_of(*tools):
    """A sanitizer sees only mpconv, which does the same for them all."""
    return tools[:1] if is_sanitized() else tools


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


# Each program, with what gives it the profiled code and an allocator. Those that are named plain have no allocator.
PROGRAMS = """
    add_library(static_allocator STATIC allocator.cpp)
    target_compile_options(static_allocator PRIVATE -flto=thin -ffat-lto-objects)
    add_library(shared_allocator SHARED allocator.cpp)
    add_library(behind INTERFACE)
    target_link_libraries(behind INTERFACE static_allocator)
    add_library(empty OBJECT empty.cpp)
    foreach(type STATIC OBJECT SHARED)
      add_library(${type}_code ${type} app.cpp)
      mpconv_use_profile(${type}_code app.profdata)
    endforeach()
    install(TARGETS STATIC_code SHARED_code EXPORT code)
    install(EXPORT code DESTINATION lib)

    function(program name)
      add_executable(${name} $<TARGET_OBJECTS:empty>)
      target_link_libraries(${name} PRIVATE ${ARGN})
    endfunction()
    program(archive_before static_allocator STATIC_code)
    program(archive_behind OBJECT_code behind)
    program(shared_allocator_before shared_allocator OBJECT_code)
    program(shared_allocator_after SHARED_code shared_allocator)
    program(archive_before_shared_code static_allocator SHARED_code)
    program(plain_shared SHARED_code)
    program(plain_static STATIC_code -static)
    program(plain_without_lto $<TARGET_OBJECTS:OBJECT_code>)
    add_executable(weak_source app.cpp weak.cpp)
    mpconv_use_profile(weak_source app.profdata)"""


@pytest.mark.parametrize("linker", each_of("bfd", "gold", "lld"))
def test_the_hint_reaches_an_allocator_wherever_it_is_and_none_is_needed(prefix, linker):
    Path("empty.cpp").touch()
    Path("weak.cpp").write_text(Path("allocator.cpp").read_text().replace("void *", "[[gnu::weak]] void *"))
    write_project(FIND + PROGRAMS)
    flags = f"-fuse-ld={linker} -Wl,--as-needed,--fatal-warnings,-z,defs"
    configure(prefix, f"-DCMAKE_EXE_LINKER_FLAGS={flags}", f"-DCMAKE_SHARED_LINKER_FLAGS={flags}")
    build()
    names = re.findall(r"(?:program|add_executable)\((\w+)", PROGRAMS)
    assert [name for name in names if COLD not in hints(f"build/{name}")] == [name for name in names if "plain" in name]
    [exported] = Path("build/CMakeFiles/Export").glob("*/code.cmake")
    assert "INTERFACE_LINK" not in exported.read_text()


def test_each_hinted_operator_falls_back_on_its_own_plain_one():
    """The calls are spelled out, and the program's own plain operators print what they get."""
    source = "#include <cstdio>\n#include <new>\nenum class __hot_cold_t : unsigned char {};\nusing namespace std;\n"
    calls, expected = "", ""
    for number, (new, (parameters, arguments)) in enumerate(itertools.product(("operator new", "operator new[]"), {
        "size_t size": "8", "size_t size, const nothrow_t &": "8, nothrow",
        "size_t size, align_val_t to": "6, align_val_t(2)",
        "size_t size, align_val_t to, const nothrow_t &": "6, align_val_t(2), nothrow",
    }.items())):
        signature = f"void *{new}({parameters}) {'noexcept' * ('nothrow' in parameters)}"
        source += (f"void *{new}({parameters}, __hot_cold_t);\n{signature}"
                   f"{{ return (void *)({number} * 100 + size {'+ size_t(to)' * ('align' in parameters)}); }}\n")
        calls += f'printf("%zu ", size_t({new}({arguments}, __hot_cold_t(1))));'
        expected += f"{number * 100 + 8} "
    Path("all.cpp").write_text(f"{source}int main() {{ {calls} }}\n")
    run("clang++-22", "-flto=thin", "-DMPCONV_HINTS", "all.cpp", ROOT / "cmake/fallback.cpp", "-o", "all")
    assert run("./all").out == expected


def test_a_linker_without_lto_is_refused_until_another_is_chosen(prefix):
    linker = Path("linker").resolve()
    linker.write_text('#!/bin/sh\ncase "$*" in *-plugin*) echo "no plugins here"; exit 1 ;; esac\nexec ld "$@"\n')
    linker.chmod(0o755)
    write_project(FIND + "add_executable(app app.cpp)\nmpconv_use_profile(app app.profdata)")
    said = configure(prefix, f'-DCMAKE_EXE_LINKER_FLAGS="--ld-path={linker}"', status=1)
    assert "Install lld 22" in said and "no plugins here" in said
    configure(prefix, "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld")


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


def test_a_generated_sample_profile_brings_no_lto(prefix):
    write_project(FIND + f"""
        add_executable(app app.cpp)
        add_custom_command(OUTPUT cpu COMMAND mpconv::command convert "{LINES}" --to sample-text -o cpu)
        mpconv_use_profile(app cpu)""")
    configure(prefix)
    build()
    assert Path("build/CMakeFiles/app.dir/app.cpp.o").read_bytes().startswith(b"\x7fELF")
    assert "hot_cold" not in run("nm", "build/app").out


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
        mpconv_use_profile(code app.profdata VERIFY_OPTIONS @gate --binary $<TARGET_FILE:app>)""")
    configure(prefix)
    build()
    assert COLD not in hints()
    assert "[no-cold-context]" in ctest(passes=False)
    Path("ci/cold").write_text("--memprof-ave-lifetime-cold-threshold=250")
    build()
    assert COLD in hints()
    ctest()


def test_any_allocator_links_and_debug_keeps_its_information(prefix):
    write_project(FIND + "add_executable(app app.cpp)\n"
                  "mpconv_use_profile(app app.profdata VERIFY_OPTIONS --min-hinted 90)")
    configure(prefix, "-DCMAKE_CXX_FLAGS=-Wall -Wextra -pedantic -Werror", generator="Ninja Multi-Config")
    for configuration, has_variables in ("Release", False), ("Debug", True):
        log = build("--config", configuration)
        assert "-fmemory-profile-use=" in compiled(log)["app.cpp"] and ("-flto" in log) == (configuration != "Debug")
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


@pytest.mark.parametrize("generator", each_of("Ninja", "Unix Makefiles"))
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
        "app VERIFY_OPTIONS": "one file",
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
    assert "clang 16 passes no hints" in configure(prefix, "-DCMAKE_CXX_COMPILER=clang++-16")
    assert "-fprofile-use=" in compiled(build())["app.cpp"]
    assert "clang-16" in ctest()
