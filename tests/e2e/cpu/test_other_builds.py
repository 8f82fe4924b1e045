"""A recording of another build is noticed by its addresses, where there are no build ids."""
import re
from pathlib import Path

import pytest
from support import mpconv, run
from support.small_programs import instructions, write_recording
from support.tracing import AARCH64, LINES, SOURCES, build, our_text, profgen, trace


def test_data_inside_a_function_is_not_taken_for_another_build():
    Path("app.s").write_text(".globl main\nmain: jmp hot\n.byte 0x48, 0xb8\nhot: dec %edi\njnz hot\nret\n"
                             ".fill 9, 1, 0x90\n".replace("hot", ".Lhot"))
    run("clang-22", "-g", "-no-pie", "app.s", "-o", "app")
    hot = int(re.search(r"(\w+) T main", run("nm", "app").out)[1], 16) + 4
    write_recording("timer", [(1, hot, ()), (1, hot + 2, ())])
    assert mpconv("convert", "timer", "--binary=app", "--to=folded").out == "main 2\n"


@pytest.mark.parametrize("target", [(), AARCH64], ids=["x86-64", "aarch64"])
def test_another_build_is_noticed_without_build_ids(target):
    for folder, level in (("old", "-O2"), ("new", "-O1")):
        Path(folder).mkdir()
        build("relay.c", level, *LINES, *target, name=f"{folder}/app")
    trace(Path("old/app").resolve(), "-t", "trace.txt")
    assert "warning" not in profgen("--binary=old/app", "trace.txt", "--profile-density-threshold=0").err
    assert "other-build" not in mpconv("verify", "trace.txt", "--binary=old/app").out
    assert "another build" in profgen("--binary=new/app", "trace.txt", "-o", "out", status=2).err
    assert "other-build" in mpconv("verify", "trace.txt", "--binary=new/app", status=1).out

    profgen("--binary=old/app", "trace.txt", "--skip-symbolization", "-o", "counters")
    assert "do not fit" in profgen("--binary=new/app", "counters", "-o", "out", status=2).err
    assert not Path("out").exists()


def test_timer_samples_of_another_build_are_noticed_too():
    build("relay.c", "-O2", "-no-pie", *LINES)
    write_recording("timer", [(1, address, ()) for address, _ in instructions("smooth")])
    assert "smooth" in our_text("--binary=app", "timer") and "smooth" in mpconv("show", "timer", "--binary=app").out
    build("relay.c", "-O0", "-no-pie", *LINES)
    for command in (["profgen"], ["show"], ["convert", "--to=folded"], ["diff", "timer"]):
        assert "another build" in mpconv(*command, "timer", "--binary=app", status=2).err
    assert "other-build" in mpconv("verify", "timer", "--binary=app", status=1).out


def test_a_few_counters_that_do_not_fit_are_left_out():
    binary = SOURCES / "relay-lines"
    (first, _), (second, _), *_ = instructions("smooth", binary)
    Path("counters").write_text(f"2\n{first:x}-{second:x}:99\n{second:x}-{first:x}:1\n0\n")
    assert "left out 1 of 100 ranges" in profgen("--binary", binary, "counters", "--use-offset=0").err
    assert "--use-offset" in profgen("--binary", binary, "counters", status=2).err
