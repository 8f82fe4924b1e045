"""Installs the build under test, and drives CMake projects that use it."""
import os
import re
from pathlib import Path

from support import MPCONV, run

BUILD = Path(MPCONV).parent
COMPILER = os.environ.get("MPCONV_CC", "cc")
# The make that runs the tests must not pass its options on.
OUTSIDE_MAKE = {**os.environ, "MAKEFLAGS": ""}


def make(target, root, *variables):
    run("make", "-C", BUILD, target, f"DESTDIR={root}", "prefix=/usr", *variables, env=OUTSIDE_MAKE)


def write_project(text, languages="CXX"):
    Path("CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.20)\nproject(app {languages})\n"
                                      f"enable_testing()\n{text}\n")


def configure(prefix, *options, generator="Ninja", build_type="Release", status=0):
    """Returns what CMake said, on one line. A forced compiler spares it the slow trial builds."""
    done = run("cmake", "-B", "build", "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}", "--no-warn-unused-cli",
               f"-DCMAKE_BUILD_TYPE={build_type}", "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22",
               "-DCMAKE_C_COMPILER_FORCED=ON", "-DCMAKE_CXX_COMPILER_FORCED=ON", *options, status=status,
               env=OUTSIDE_MAKE)
    return " ".join((done.out + done.err).split())


def build(*options, status=0):
    done = run("cmake", "--build", "build", "--verbose", *options, status=None, env=OUTSIDE_MAKE)
    assert bool(done.returncode) == bool(status), done.out + done.err
    return done.out + done.err


def compiled(log):
    """The command for each source that a build compiled, by the source's name."""
    return {match[1]: match[0] for match in re.finditer(r"^.* -c .*/([\w.]+)\W?$", log, re.MULTILINE)}


def ctest(*options, passes=True):
    done = run("ctest", "--test-dir", "build", "--verbose", "--no-tests=error", *options, status=None)
    assert (done.returncode == 0) == passes, done.out + done.err
    return done.out
