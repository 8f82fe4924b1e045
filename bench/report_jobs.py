"""show, verify, edit and the exports."""
import json
import subprocess
from collections.abc import Callable

from harness import PROFDATA, Bench, Command, Cost, job

PRINT_WITH_LLVM = [PROFDATA, "show", "--memory", "app.profdata"]


@job("show", "heap")
def show(bench: Bench) -> None:
    bench.compare("show", [bench.mpconv, "show", "app.profdata"], PRINT_WITH_LLVM, faster=10)
    bench.report("show, with names from the binary", [bench.mpconv, "show", "app.profdata", "--binary", "app"])


@job("verify", "heap")
def verify(bench: Bench) -> None:
    bench.compare("verify", [bench.mpconv, "verify", "app.profdata"], PRINT_WITH_LLVM, faster=10)


@job("export", "heap")
def export(bench: Bench) -> None:
    for name in ("folded", "pprof"):
        bench.report(f"heap profile to {name}", [bench.mpconv, "convert", "app.profdata", "--to", name, "-o", "ours"])


# The tests end in seconds, so clang's own thresholds would leave nothing cold to predict or to keep.
SOME_COLD = ["--memprof-ave-lifetime-cold-threshold=0", "--memprof-lifetime-access-density-cold-threshold=100"]
MOST_MEBIBYTES_FOR_HINTS = 300
# For noise, and for the logarithm of a sort.
LINEAR_SLACK = 1.5


def count_contexts(bench: Bench, profile: str) -> int:
    done = subprocess.run([bench.mpconv, "show", profile, "--format", "json"], check=True, capture_output=True)
    return int(json.loads(done.stdout)["totals"]["contexts"])


def require_linear(bench: Bench, label: str, command: Callable[[str], Command], whole: Cost) -> None:
    part = bench.report(f"{label}, one shard", command("part.profdata"))
    growth = count_contexts(bench, "app.profdata") / count_contexts(bench, "part.profdata")
    bench.require(f"{growth:.1f} times the contexts take {whole.seconds / part.seconds:.1f} times the time and "
                  f"{whole.mebibytes / part.mebibytes:.1f} times the memory, which is at most linear",
                  max(whole.seconds / part.seconds, whole.mebibytes / part.mebibytes) <= LINEAR_SLACK * growth)


@job("verify hints", "heap")
def hints(bench: Bench) -> None:
    def command(profile: str) -> Command:
        return [bench.mpconv, "verify", profile, "--binary", "app", *SOME_COLD]

    cost = bench.compare("verify --binary, with hints", command("app.profdata"), PRINT_WITH_LLVM, faster=1)
    bench.require(f"in under {MOST_MEBIBYTES_FOR_HINTS} MiB", cost.mebibytes < MOST_MEBIBYTES_FOR_HINTS)
    require_linear(bench, "verify --binary", command, cost)


@job("edit", "heap")
def edit(bench: Bench) -> None:
    def command(profile: str) -> Command:
        return [bench.mpconv, "edit", profile, "--trim", *SOME_COLD, "-o", "ours"]

    cost = bench.compare("edit --trim", command("app.profdata"), PRINT_WITH_LLVM, faster=4)
    require_linear(bench, "edit --trim", command, cost)
