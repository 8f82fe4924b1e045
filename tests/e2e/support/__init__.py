"""Running mpconv and the real tools beside it."""
import functools
import importlib
import os
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.shared_builds import run_or_replay

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "fixtures"
MPCONV = os.environ.get("MPCONV", str(ROOT / "build" / "mpconv"))
SANITIZER_SLOWDOWN = 5


def skip(reason):
    """conftest.py makes this a failure under MPCONV_NEVER_SKIP."""
    pytest.skip(reason, allow_module_level=True)


def required_module(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        return skip(f"the Python module {name} is not installed")


def require(*programs):
    for program in programs:
        if not shutil.which(str(program)):
            skip(f"{program} is not installed")


def run(program, *args, status=0, stdin=b"", timeout=120, **options):
    """Runs a program and checks its status; None accepts any but a signal. Adds `out` and `err` as text."""
    require(program)
    words = [str(word) for word in (program, *args)]
    start = functools.partial(subprocess.run, words, input=stdin, capture_output=True, timeout=timeout, check=False,
                              **options)
    done = run_or_replay(words, start, stdin=stdin, **options)
    done.out, done.err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert done.returncode >= 0 and "Sanitizer" not in done.err and "runtime error:" not in done.err, done.err
    assert status in (None, done.returncode), f"status {done.returncode}: {done.err}"
    return done


def mpconv(*args, **options):
    return run(MPCONV, *args, **options)


def capped_mpconv(*args, mib=128, seconds=5, **options):
    """Runs mpconv under caps on address space and on CPU time, which a busy machine does not stretch."""
    def apply_caps():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if not is_sanitized():
            resource.setrlimit(resource.RLIMIT_AS, (mib << 20, mib << 20))

    if is_sanitized():
        seconds *= SANITIZER_SLOWDOWN
    # Each thread reserves address space that it never uses.
    return mpconv(*args, "--num-threads=1", preexec_fn=apply_caps, **options)


def profdata(*args, **options):
    return run("llvm-profdata-22", *args, **options)


def llvm_yaml(profile):
    return profdata("show", "--memory", profile).out


def peak_kib(*args, **options):
    """Runs mpconv and returns its peak resident memory."""
    return int(run("/usr/bin/time", "-f", "%M", MPCONV, *args, **options).err.split()[-1])


@functools.cache
def is_sanitized():
    """A sanitizer's own memory hides the program's, and cannot live under a cap on address space."""
    return any(mark in Path(MPCONV).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
