"""rebase on the profiles of real traces: what must hold whatever the edit."""
import random
import re
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, profdata, run
from support.handmade import write_file
from support.sample_releases import BINARIES, SOURCES
from support.tracing import BARE, LINES, profgen, trace

PROGRAM = (FIXTURES / "profgen/calculator.c").read_text()
FUNCTIONS = "emit accept number factor product sum run_by_switch run_by_goto evaluate compare".split()
# The pre-inliner is left out, since it takes the functions of a cycle in the order of their names.
KINDS = {"flat": ("--ignore-stack-samples",), "contexts": BARE,
         "nested": ("--csspgo-preinliner=0", "--gen-cs-nested-profile=1")}
SEEDS = range(4)


def edit(chance):
    """Moves lines and renames functions, which leaves the machine code as it is."""
    fillers = "\n", "// A remark.\n", "/* Two\n   lines. */\n"
    text = "".join(line + (chance.choice(fillers) if chance.random() < 0.2 else "")
                   for line in PROGRAM.splitlines(keepends=True))
    for name in chance.sample(FUNCTIONS, 4):
        text = re.sub(rf"\b{name}\b", "f" * chance.randrange(1, 12) + str(FUNCTIONS.index(name)), text)
    return text


def build_and_profile(folder, text):
    """One trace serves for all builds."""
    Path(folder).mkdir(exist_ok=True)
    write_file(f"{folder}/app.c", text)
    run("clang-22", "-O2", *LINES, "-fdebug-compilation-dir=.", "app.c", "-o", "app", cwd=folder)
    if not Path("trace").exists():
        trace(Path(folder, "app").resolve(), "-g", "-t", "trace", period=997)
    for kind, options in KINDS.items():
        profgen(f"--binary={folder}/app", "--perfscript=trace", *options, "-o", f"{folder}/{kind}.prof")


def test_after_random_shifts_and_renames_the_result_is_a_fresh_profile():
    build_and_profile("old", PROGRAM)
    for seed in SEEDS:
        build_and_profile("new", edit(random.Random(seed)))
        for kind in KINDS:
            mpconv("diff", "--exact", f"old/{kind}.prof", f"new/{kind}.prof", status=1)
            for sources in SOURCES, ():
                mpconv("rebase", f"old/{kind}.prof", *BINARIES, *sources, "-o", "rebased.prof")
                done = mpconv("diff", "--exact", "rebased.prof", f"new/{kind}.prof", status=None)
                assert not done.returncode, (seed, kind, sources, done.out)
    mpconv("verify", "rebased.prof", "--binary=new/app", "--before-binary=new/app", "--min-match=100")
    profdata("show", "--sample", "rebased.prof")
    ir = run("clang-22", "-O2", "-g", "-fprofile-sample-use=rebased.prof", "-S", "-emit-llvm", "-o", "-", "new/app.c")
    assert "branch_weights" in ir.out


@pytest.mark.parametrize("kind, options", [("lines", ()), ("lines", ("--ignore-stack-samples",)), ("probes", ()),
                                           ("probes", BARE)])
def test_a_rebase_onto_the_same_build_changes_nothing(kind, options):
    folder = FIXTURES / "profgen"
    binary = folder / f"relay-{kind}"
    profgen("--binary", binary, "--perfscript", f"{binary}.script", "--populate-profile-symbol-list", *options,
            "-o", "old.prof")
    for sources in ("--before-source", folder, "--source", folder), ():
        done = mpconv("rebase", "old.prof", "--before-binary", binary, "--binary", binary, *sources, "-o", "new.prof")
        assert re.search(r"^unchanged +[\d,]+ +100%", done.err, re.MULTILINE)
        mpconv("diff", "--exact", "old.prof", "new.prof")
        assert Path("old.prof").read_bytes() == Path("new.prof").read_bytes()
