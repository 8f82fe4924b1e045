"""Building a program, tracing its branches with tools/lbrtrace, and making its profile with both tools."""
import functools
import os
import shutil
import tempfile
from pathlib import Path

from support import FIXTURES, ROOT, mpconv, run, skip

SOURCES = FIXTURES / "profgen"
LINES = ("-g", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer")
PROBES = ("-g", "-fpseudo-probe-for-profiling", "-fno-omit-frame-pointer")
AARCH64 = ("--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "-DFREESTANDING_AARCH64")
# The contexts as they are generated, with no later step.
BARE = ("--csspgo-preinliner=0", "--gen-cs-nested-profile=0", "--csprof-merge-cold-context=0")


@functools.cache
def tracer_folder():
    if not shutil.which("qemu-x86_64"):
        skip("qemu-user is not installed")
    folder = tempfile.TemporaryDirectory()
    run("make", "-C", ROOT / "tools" / "lbrtrace", f"O={folder.name}")
    return folder


def build(source, *flags, compiler="clang-22", name="app"):
    """Compiles a file of fixtures/profgen into the current directory."""
    libraries = ["-lstdc++"] if source.endswith(".cpp") else []
    run(compiler, *flags, SOURCES / source, *libraries, "-o", name)
    return Path(name).resolve()


def trace(program, *options, period=397):
    """The samples fall on the same branches on every machine: start-up code, which varies, does not move them."""
    run(Path(tracer_folder().name) / "lbrtrace", "-e", "-c", period, *options, program, env={"PATH": os.defpath})


def profgen(*args, **options):
    return mpconv("profgen", *args, **options)


def our_text(*args):
    return profgen(*args, "--format=text", "-o", "-").out


def llvm_text(*args):
    run("llvm-profgen-22", *args, "--format=text", "-o", "theirs.txt")
    return Path("theirs.txt").read_text()


def same_as_llvm(*args):
    """Returns the profile, which must not be empty."""
    ours = our_text("--like-llvm", *args)
    assert ours
    assert ours.splitlines() == llvm_text(*args).splitlines(), " ".join(map(str, args))
    return ours


def symbol_ranges(program, kinds="tT"):
    """Maps the name of each function to its first address and the one past its last."""
    rows = [line.split() for line in run("llvm-nm-22", "-S", "--defined-only", program).out.splitlines()]
    return {name: (int(start, 16), int(start, 16) + int(size, 16)) for start, size, kind, name in rows if kind in kinds}
