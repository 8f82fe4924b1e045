"""Merging sample profiles."""
import random
import re
import subprocess
from pathlib import Path

from harness import PROFDATA, Bench, digest, job

RUNS = 24
FUNCTION = re.compile(r"^\S.*\n(?: .*\n)*", re.MULTILINE)


def make_runs(bench: Bench, form: str, *profgen_flags: str) -> list[str]:
    """Profiles of one program, as from many machines: each has most of the functions, and counts of its own."""
    subprocess.run([bench.mpconv, "profgen", *profgen_flags, "--format=text", "-o", "whole.txt"], check=True,
                   capture_output=True)
    functions = FUNCTION.findall(Path("whole.txt").read_text())
    chance = random.Random(1)
    paths = [f"run{number}" for number in range(RUNS)]
    for weight, path in enumerate(paths, 1):
        Path("part.txt").write_text("".join(function for function in functions if chance.random() < 0.8))
        subprocess.run([bench.mpconv, "merge", f"--weighted-input={weight},part.txt", form, "-o", path], check=True)
    return paths


def compare_merge(bench: Bench, label: str, paths: list[str]) -> None:
    def text_of(path: str) -> bytes:
        return digest(PROFDATA, "merge", "--sample", "--text", path, "-o", "-")

    words = ["merge", "--sample", "--extbinary", *paths, "-o"]
    bench.compare(label, [bench.mpconv, *words, "ours"], [PROFDATA, *words, "theirs"], faster=3,
                  agree=lambda: text_of("ours") == text_of("theirs"))


@job("sample-merge-extbinary", "cpu")
def merge_extbinary(bench: Bench) -> None:
    paths = make_runs(bench, "--extbinary", "--binary=gtest-probe", "--perfscript=gtest-probe.g.txt")
    compare_merge(bench, "sample merge, extbinary", paths)


@job("sample-merge-text", "cpu")
def merge_text(bench: Bench) -> None:
    paths = make_runs(bench, "--text", "--binary=gtest", "--perfscript=gtest.txt")
    compare_merge(bench, "sample merge, text", paths)


@job("sample-merge-contexts", "cpu")
def merge_contexts(bench: Bench) -> None:
    paths = make_runs(bench, "--extbinary", "--binary=js", "--perfscript=js.g.txt", "--csspgo-preinliner=0",
                      "--gen-cs-nested-profile=0")
    compare_merge(bench, "sample merge, contexts", paths)
