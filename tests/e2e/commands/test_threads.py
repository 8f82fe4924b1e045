"""What a job says of several inputs is the same on any number of threads, whichever input is slow to arrive."""
import os
import shutil
import threading
import time
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, run
from support.heap_files import BIN, RAW

COUNTERS = b"1\n10-20:2\n0\n"
IN_CONTEXT = b"[f]\n  1\n  10-20:2\n  0\n"
EMPTY_CONTEXT = IN_CONTEXT.replace(b"[f]", b"[]")
WITH_PROBES = IN_CONTEXT.replace(b"[f]", b"[0xd77]")
HALF_THE_LIMIT = COUNTERS.replace(b":2", b":%d" % 2**63)
SAMPLES = b"f:1:1\n"
HEAP = (FIXTURES / "heap/catalog.yaml").read_bytes()


def arrive_late(path, content):
    with open(path, "wb") as pipe:
        time.sleep(0.1)
        pipe.write(content)


def said(command, contents, *options, status):
    """The standard error of the job, which is checked to be the same with the first or second input held back."""
    paths = [Path(f"run{number}") for number in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(content)
    expected = mpconv(*command, *paths, *options, "-j1", status=status).err
    for path, content in zip(paths[:2], contents):
        for threads in (2, 4):
            path.unlink()
            os.mkfifo(path)
            threading.Thread(target=arrive_late, args=(path, content), daemon=True).start()
            assert mpconv(*command, *paths, *options, "-j", threads, status=status).err == expected
        path.unlink()
        path.write_bytes(content)
    return expected


@pytest.mark.parametrize("contents, message", [
    ([IN_CONTEXT, IN_CONTEXT, COUNTERS], "run2: error: this has no calling contexts, and run0 has them"),
    ([COUNTERS, IN_CONTEXT, COUNTERS], "run1: error: this has calling contexts, and run0 has none"),
    ([EMPTY_CONTEXT, IN_CONTEXT, WITH_PROBES], "run2: error: this has pseudo-probes, and run1 has none"),
    ([HEAP, HEAP, COUNTERS], "run2: error: this is an unsymbolized profile, and run0 is a heap profile"),
    ([HEAP, SAMPLES, HEAP], "run1: error: this is a sample profile, and run0 is a heap profile"),
    ([SAMPLES, HEAP, b"f:1:1\n oops\n"], "run1: error: this is a heap profile, and run0 is a sample profile"),
], ids=["contexts", "no contexts", "probes", "counters", "samples", "before a damaged file"])
def test_the_first_input_of_another_kind_is_blamed(contents, message):
    assert said(["merge"], contents, status=2).startswith(message)


def test_a_sum_past_its_limit_is_no_one_inputs_fault():
    message = said(["merge"], [HALF_THE_LIMIT] * 3, status=2)
    assert "64 bits" in message and "run" not in message


def test_one_of_several_like_warnings_is_chosen_by_its_words():
    shutil.copytree(BIN, "bin")
    run("strip", "--strip-debug", "bin/pantry-22", "bin/pantry-19")
    Path("runs.txt").write_text(f"{RAW / 'pantry-22.memprofraw'}\n{RAW / 'pantry-19.memprofraw'}\n", encoding="utf-8")
    one, two = (mpconv("diff", "--before-files=runs.txt", "--after-files=runs.txt", "--binary=bin", "-j", threads).err
                for threads in (1, 2))
    assert "pantry-19: it has no debug information" in one and one == two
