"""What profgen's departures from llvm-profgen are worth to the program that is built with the profile."""
import functools
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bench, job

COMPILE = Path(__file__).resolve().parent / "workloads" / "cpu-program"
# Shorter runs than the traced ones, and gtest's in another order.
ARGUMENTS = {
    "js": ["jobs.js", "400"],
    "gtest": ["--gtest_filter=-*Death*", "--gtest_repeat=8", "--gtest_shuffle", "--gtest_random_seed=100"],
}
# name: (the ending of the traced program's name, clang's flag)
KINDS = {"lines": ("", "-fdebug-info-for-profiling"), "probes": ("-probe", "-fpseudo-probe-for-profiling")}


def taken_branches(binary: str, program: str) -> int:
    done = subprocess.run(["env", "-i", "PATH=/usr/bin:/bin", "setarch", "-R", "tracer/lbrtrace", "-c", "1000003", "-t",
                           f"{binary}.trace", f"./{binary}", *ARGUMENTS[program]], capture_output=True, check=False)
    return int(re.findall(rb"(\d+) taken branches", done.stderr)[-1])


def with_profile(bench: Bench, program: str, kind: str, flags: list[str]) -> int:
    ending, clang_flag = KINDS[kind]
    name = f"built-{len(flags)}"
    subprocess.run([bench.mpconv, "profgen", *flags, f"--binary={program}{ending}", f"{program}{ending}.g.txt", "-o",
                    f"{name}.prof"], check=True, stderr=subprocess.DEVNULL)
    subprocess.run([COMPILE, program, clang_flag, f"-fprofile-sample-use={name}.prof", "-o", name], check=True)
    return taken_branches(name, program)


def worth(program: str, bench: Bench) -> None:
    for kind, (ending, _) in KINDS.items():
        plain = taken_branches(program + ending, program)
        with ThreadPoolExecutor() as pool:
            theirs, ours = pool.map(functools.partial(with_profile, bench, program, kind), (["--like-llvm"], []))
        print(f"{program} by {kind}: {1 - theirs / plain:.1%} fewer taken branches with --like-llvm, "
              f"{1 - ours / plain:.1%} without", flush=True)


for each in ARGUMENTS:
    job(f"worth-{each}", "cpu")(functools.partial(worth, each))
