"""Comparing profiles, and the HTML reports."""
import json
import subprocess
from pathlib import Path

from harness import PROFDATA, Bench, job


def merge(bench: Bench, output: str, *runs: str) -> int:
    """Returns the number of contexts."""
    subprocess.run([bench.mpconv, "merge", *runs, "--binary", "app", "-o", output], check=True, capture_output=True)
    shown = subprocess.run([bench.mpconv, "show", output, "--format=json"], check=True, capture_output=True)
    return int(json.loads(shown.stdout)["totals"]["contexts"])


def merge_two_large_sides(bench: Bench) -> int:
    """The runs marked a and b have different options, which changes the frames of about half the stacks."""
    shards = sorted(str(path) for path in Path("runs").glob("shard-*"))
    return (merge(bench, "before", "runs/full-a.memprofraw", "runs/full-b.memprofraw") +
            merge(bench, "after", *shards))


@job("diff", "heap")
def diff(bench: Bench) -> None:
    contexts = merge_two_large_sides(bench)
    bench.compare(f"diff, {contexts:,} contexts", [bench.mpconv, "diff", "before", "after"],
                  [PROFDATA, "show", "--memory", "before"], faster=1)


@job("diff-scaling", "heap")
def diff_scaling(bench: Bench) -> None:
    def seconds_per_context(contexts: int) -> float:
        cost = bench.report(f"diff, {contexts:,} contexts", [bench.mpconv, "diff", "before", "after"])
        return cost.seconds / contexts

    small = seconds_per_context(merge(bench, "before", "runs/shard-a0.memprofraw") +
                                merge(bench, "after", "runs/shard-b0.memprofraw"))
    large = seconds_per_context(merge_two_large_sides(bench))
    bench.require("time per context grows by under 50%", large < 1.5 * small)


@job("html", "heap")
def html(bench: Bench) -> None:
    merge_two_large_sides(bench)
    bench.report("report", [bench.mpconv, "report", "before", "-o", "report.html"])
    bench.report("diff as HTML", [bench.mpconv, "diff", "before", "after", "-o", "diff.html"])
    megabytes = max(Path(name).stat().st_size for name in ("report.html", "diff.html")) / 1e6
    bench.require(f"under 10 MB, with {megabytes:.1f}", megabytes < 10)
