"""show, verify and the exports."""
from harness import PROFDATA, Bench, job

PRINT_WITH_LLVM = [PROFDATA, "show", "--memory", "app.profdata"]


@job("show", "heap")
def show(bench: Bench) -> None:
    bench.compare("show", [bench.mpconv, "show", "app.profdata"], PRINT_WITH_LLVM, faster=10)
    bench.report("show, with names from the binary", [bench.mpconv, "show", "app.profdata", "--binary", "app"])


@job("verify", "heap")
def verify(bench: Bench) -> None:
    bench.compare("verify", [bench.mpconv, "verify", "app.profdata"], PRINT_WITH_LLVM, faster=10)
    bench.report("verify, with freshness", [bench.mpconv, "verify", "app.profdata", "--binary", "app"])


@job("export", "heap")
def export(bench: Bench) -> None:
    for name in ("folded", "pprof"):
        bench.report(f"heap profile to {name}", [bench.mpconv, "convert", "app.profdata", "--to", name, "-o", "ours"])
