"""`make install`, and programs built against the installed library."""
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, ROOT, is_sanitized, run
from support.guides import fenced_blocks, run_script
from support.installed import COMPILER, build, configure, make, write_project


@pytest.fixture(scope="module", name="prefix")
def installed_prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("root")
    make("install", root)
    return root / "usr"


def pkg_config(prefix, *options):
    description = prefix / "lib/pkgconfig/mpconv.pc"
    return run("pkg-config", f"--define-variable=prefix={prefix}", *options, description).out.split()


def test_install_and_uninstall(tmp_path):
    def files():
        return {str(path.relative_to(tmp_path / "usr")) for path in tmp_path.rglob("*") if not path.is_dir()}

    make("install", tmp_path)
    assert files() >= {"bin/mpconv", "include/mpconv.h", "lib/libmpconv.a", "lib/libmpconv.so", "lib/libmpconv.so.1",
                       "lib/pkgconfig/mpconv.pc", "share/man/man1/mpconv.1", "share/zsh/site-functions/_mpconv",
                       "share/bash-completion/completions/mpconv", "lib/cmake/mpconv/mpconv-config.cmake"}
    assert "<html" in run(tmp_path / "usr/bin/mpconv", "report", FIXTURES / "heap/typed.yaml", cwd="/").out
    make("uninstall", tmp_path)
    assert not files()


@pytest.mark.parametrize("is_static", [False, True], ids=["shared", "static"])
def test_the_documented_example_writes_a_file_that_llvm_reads(prefix, is_static):
    shutil.copy(ROOT / "examples/build_profile.c", ".")
    commands = fenced_blocks("docs/library.md", "sh")[0]
    flags = pkg_config(prefix, "--cflags", "--libs", *["--static"] * is_static)
    if is_static:
        flags[flags.index("-lmpconv")] = "-l:libmpconv.a"
    else:
        flags.append(f"-Wl,-rpath,{prefix}/lib")
    commands = commands.replace("$(pkg-config --cflags --libs mpconv)", shlex.join(flags))
    printed = run_script(commands.replace("cc ", f"{COMPILER} -std=c99 -Wall -Wextra -pedantic -Werror ", 1)).out
    assert "record of bar, call stack 0\n  foo +20:5 (inline)\n  bar +10:2\n  AllocCount = 1\n" in printed
    assert "Total cold contexts: 1\n" in printed
    assert printed.count("{ Function: 0x5cf8c24cdb18bdac, LineOffset: 20, Column: 5, IsInlineFrame: true }") == 2
    assert printed.count("{ Function: 0xe413754a191db537, LineOffset: 10, Column: 2, IsInlineFrame: false }") == 2


def test_cmake_builds_the_examples_against_a_moved_installation(tmp_path):
    make("install", tmp_path / "staged", "prefix=/opt/a&b", "libdir=/opt/a&b/lib64/arch")
    moved = (tmp_path / "staged/opt/a&b").rename("moved away").resolve()
    write_project(f"""
        add_subdirectory("{ROOT}/examples" examples)
        find_package(mpconv REQUIRED)
        add_executable(alone "{ROOT}/examples/build_profile.c")
        target_link_libraries(alone mpconv::static)
        add_custom_target(shown ALL alone made.profdata COMMAND mpconv::command show made.profdata -o shown)""", "C")
    compiler, *flags = shlex.split(COMPILER)
    configure("", f"-Dmpconv_DIR={moved}/lib64/arch/cmake/mpconv", f"-DCMAKE_C_COMPILER={compiler}",
              f"-DCMAKE_C_FLAGS={shlex.join(flags)}", build_type="")
    build()
    assert "foo" in Path("build/shown").read_text()
    assert "libmpconv" not in run("readelf", "-d", "build/alone").out
    assert "record of bar" in run("build/examples/build_profile", "example.profdata").out
    run("build/examples/release_gate", FIXTURES / "releases/v1", FIXTURES / "releases/v1")
    run("build/examples/release_gate", FIXTURES / "releases/v1", FIXTURES / "releases/v2", status=1)
    run("build/examples/release_gate", FIXTURES / "samples/lines.txt", FIXTURES / "samples/lines.txt", status=2)


def test_cmake_accepts_the_versions_that_this_release_serves(prefix):
    version = run(prefix / "bin/mpconv", "--version").out.split()[1]
    requests = {"0.0.1": 1, f"{version} EXACT": 1, f"0...{version}": 1,
                "99": 0, "0.0.1 EXACT": 0, f"0...<{version}": 0, "0...0.0.1": 0}
    write_project("".join(f'find_package(mpconv {request} QUIET NO_DEFAULT_PATH PATHS "{prefix}")\n'
                          'message("found=${mpconv_FOUND}")\n' for request in requests), "NONE")
    assert re.findall(r"found=(\d)", configure("")) == [str(found) for found in requests.values()]


def test_the_header_stands_alone_in_cpp(prefix):
    ir = run("clang++-22", "-Wall", "-pedantic", "-Werror", *pkg_config(prefix, "--cflags"), "-xc++", "-", "-S", "-o-",
             stdin=b"#include <mpconv.h>\nconst char *version() { return mpconv_version(); }\n").out
    assert re.search(r"\smpconv_version\b", ir)


def symbols(*arguments):
    return set(run("nm", "--format=just-symbols", *arguments).out.split())


def test_the_libraries_export_the_header_and_nothing_else(prefix):
    declared = set(re.findall(r"\b(mpconv_\w+)\(", (prefix / "include/mpconv.h").read_text()))
    added = {"mpconv_error_kind_of": 2, "mpconv_profile_read_all": 2, "mpconv_diff_runs": 3,
             "mpconv_profile_rebase": 3}
    assert symbols("-D", "--defined-only", prefix / "lib/libmpconv.so") == \
        {f"{name}@@MPCONV_{added.get(name, 1)}" for name in declared} | {"MPCONV_1", "MPCONV_2", "MPCONV_3"}
    in_archive = symbols("-g", "--defined-only", prefix / "lib/libmpconv.a")
    assert {name for name in in_archive if "asan" not in name and not name.endswith(":")} == declared


def test_the_library_cannot_print_exit_or_keep_state(prefix):
    archive = prefix / "lib/libmpconv.a"
    assert "malloc" in symbols("-u", archive)
    forbidden = {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "__assert_fail", "signal", "getenv"}
    # clang adds a call of abort for a cleanup that throws during unwinding, which none of ours can.
    if b"clang version" not in archive.read_bytes():
        forbidden.add("abort")
    assert not symbols("-u", archive) & forbidden
    writable = re.findall(r"\sO \.(?:data|bss|tdata|tbss)(?!\.rel\.ro)\S*\s.*", run("objdump", "-t", archive).out)
    # The unwinder's own pointer is set once, when the library is loaded.
    assert is_sanitized() or not [symbol for symbol in writable if "DW.ref.__gcc_personality" not in symbol]


THROWER = r"""
#include <mpconv.h>
#include <malloc.h>
#include <stdio.h>
int main(int, char **words)
{
    mpconv_profile *profile, *other;
    mpconv_read_options reading = {sizeof(reading), {[](void *, const mpconv_finding *) { throw 1; }}};
    mpconv_verify_options checking = {sizeof(checking), reading.listener};
    bool is_ok;
    int throws = 0;
    long before = 0;
    if (mpconv_profile_read(words[1], nullptr, &profile))
        return 2;
    for (int i = 0; i < 200; i++) {
        before = i == 100 ? mallinfo2().uordblks : before;
        try {
            mpconv_profile_each_context(profile, [](void *, const mpconv_context *) -> bool { throw 1; }, nullptr);
        } catch (int) { throws++; }
        try { mpconv_profile_read(words[2], &reading, &other); } catch (int) { throws++; }
        try { mpconv_verify_file(words[1], &checking, &is_ok); } catch (int) { throws++; }
    }
    printf("%d %ld", throws, long(mallinfo2().uordblks) - before);
    mpconv_profile_destroy(profile);
}
"""


@pytest.mark.parametrize("library", ["-lmpconv", "-l:libmpconv.a"])
def test_an_exception_that_leaves_a_callback_leaks_nothing(prefix, library):
    Path("warned.txt").write_text("\ufefff:1:1\n 1: 1\n")
    flags = [library if flag == "-lmpconv" else flag for flag in pkg_config(prefix, "--cflags", "--libs", "--static")]
    Path("throw.cpp").write_text(THROWER)
    run("clang++-22", *re.findall(r"-fsanitize=\S+|-fprofile\S+", COMPILER), "throw.cpp", *flags,
        f"-Wl,-rpath,{prefix}/lib", "-o", "throw")
    # glibc counts the freed blocks in its thread cache as in use.
    uncached = {**os.environ, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    throws, leaked = map(int, run("./throw", FIXTURES / "heap/catalog.yaml", "warned.txt", env=uncached).out.split())
    assert throws == 600
    assert leaked < 4000
