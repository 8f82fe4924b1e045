"""Comparing profiles."""
import json
import subprocess
from pathlib import Path

from harness import PROFDATA, Bench, job

OTHER_BUILD = Path(__file__).resolve().parents[1] / "fixtures/releases/v1/run1.profdata"


def merge(bench: Bench, output: str, *runs: str) -> int:
    """Returns the number of contexts."""
    subprocess.run([bench.mpconv, "merge", *runs, "--binary", "app", "-o", output], check=True, capture_output=True)
    shown = subprocess.run([bench.mpconv, "show", output, "--format=json"], check=True, capture_output=True)
    return int(json.loads(shown.stdout)["totals"]["contexts"])


def merge_two_large_sides(bench: Bench) -> int:
    """The runs marked a and b have different options, which changes the frames of about half the stacks. A small
    profile of another program makes the sides two builds, whose functions and calls must be paired."""
    shards = sorted(str(path) for path in Path("runs").glob("shard-*"))
    return (merge(bench, "before", "runs/full-a.memprofraw", "runs/full-b.memprofraw") +
            merge(bench, "after", *shards, str(OTHER_BUILD)))


@job("diff", "heap")
def diff(bench: Bench) -> None:
    contexts = merge_two_large_sides(bench)
    bench.compare(f"diff, {contexts:,} contexts", [bench.mpconv, "diff", "before", "after"],
                  [PROFDATA, "show", "--memory", "before"], faster=3)


@job("diff-scaling", "heap")
def diff_scaling(bench: Bench) -> None:
    def seconds_per_context(contexts: int) -> float:
        cost = bench.report(f"diff, {contexts:,} contexts", [bench.mpconv, "diff", "before", "after"])
        return cost.seconds / contexts

    small = seconds_per_context(merge(bench, "before", "runs/shard-a0.memprofraw") +
                                merge(bench, "after", "runs/shard-b0.memprofraw", str(OTHER_BUILD)))
    large = seconds_per_context(merge_two_large_sides(bench))
    bench.require("time per context grows by under 50%", large < 1.5 * small)


def write_runs(folder: Path, count: int) -> None:
    """Each run has 200 functions that all have, and 100 of its own, as recordings have."""
    folder.mkdir()
    for run in range(count):
        counts = {f"common{number}": 1000 + (run * 7 + number * 13) % 50 for number in range(200)}
        counts |= {f"rare{run}_{number}": 1 for number in range(100)}
        (folder / str(run)).write_text("".join(f"{name}:{count}:0\n 1: {count}\n" for name, count in counts.items()))


@job("diff-runs")
def diff_runs(bench: Bench) -> None:
    costs = []
    for count in (100, 1000):
        write_runs(Path(f"runs-{count}"), count)
        costs.append(bench.report(f"diff, {count:,} runs a side", [bench.mpconv, "diff", *[f"runs-{count}"] * 2]))
    few, many = costs
    bench.require("time per run grows by under 50%", many.seconds < 15 * few.seconds)
    bench.require("memory per run does not grow", many.mebibytes < 10 * few.mebibytes)
