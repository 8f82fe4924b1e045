"""A real server with hundreds of megabytes of debug information."""
import filecmp
import functools
from pathlib import Path

from harness import PROFDATA, Bench, job
from profgen_jobs import FLAT
from raw_jobs import AS_LLVM, context_count

# name: (arguments, times faster)
MODES = {
    "lbr": ("--binary=plain/app --perfscript=app.txt", 12),
    "lbr-packed": ("--binary=app --perfscript=app.txt", 12),
    "lbr-perfdata": ("--binary=plain/app --perfdata=app.data", 12),
    "cs": (f"--binary=plain/app --perfscript=app.g.txt {FLAT}", 15),
}
RUNS = ["runs/1.memprofraw", "runs/2.memprofraw"]


def profiles_agree() -> bool:
    """A call path that ran both inlined and not is marked as inlined by us, and by the order of a hash in LLVM."""
    ours = iter(Path("ours").read_bytes().splitlines())
    mark = b" !Attributes: 1"
    for theirs in Path("theirs").read_bytes().splitlines():
        line = next(ours, None)
        if line != theirs and (line != mark or next(ours, None) != theirs):
            return False
    return list(ours) in ([], [mark])


def compare_profgen(mode: str, bench: Bench) -> None:
    arguments, faster = MODES[mode]
    args = [*arguments.split(), "--format=text"]
    bench.compare(f"profgen large {mode}", [bench.mpconv, "profgen", "--like-llvm", *args, "--output=ours"],
                  ["llvm-profgen-22", *args, "--output=theirs"], faster=faster, smaller=2.5, agree=profiles_agree)


def register_comparisons() -> None:
    for mode in MODES:
        job(f"large-profgen-{mode}", "large")(functools.partial(compare_profgen, mode))


register_comparisons()


@job("large-raw2idx", "large")
def raw2idx(bench: Bench) -> None:
    bench.compare("raw2idx large",
                  [bench.mpconv, "raw2idx", RUNS[0], "--binary", "plain/app", *AS_LLVM, "--plain", "-o", "ours"],
                  [PROFDATA, "merge", RUNS[0], "--profiled-binary", "plain/app", "-o", "theirs"], faster=6, smaller=3,
                  agree=lambda: filecmp.cmp("ours", "theirs", shallow=False))


@job("large-merge", "large")
def merge(bench: Bench) -> None:
    bench.compare("merge large, 2 raw files",
                  [bench.mpconv, "merge", *RUNS, "--binary", "plain/app", *AS_LLVM, "--plain", "-o", "ours"],
                  [PROFDATA, "merge", *RUNS, "--profiled-binary", "plain/app", "-j=2", "-o", "theirs"], faster=7,
                  smaller=5, agree=lambda: context_count("ours") == context_count("theirs"))


@job("large-verify", "large")
def verify(bench: Bench) -> None:
    """The only job that reads all of the debug information."""
    bench.report("verify --binary, large", [bench.mpconv, "verify", RUNS[0], "--binary", "plain/app"])
