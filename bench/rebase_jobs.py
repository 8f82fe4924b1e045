"""rebase, onto a made-up release in which nearly every function has another name."""
import json
import subprocess
from pathlib import Path

from harness import PROFDATA, Bench, Command, job
from report_jobs import require_linear

MOST_MEBIBYTES = 400
# The rest is for stacks with stray frames, which an unwinder by frame pointers leaves.
MOST_PERCENT_LOST = 1


@job("rebase", "heap")
def rebase(bench: Bench) -> None:
    def command(profile: str) -> Command:
        return [bench.mpconv, "rebase", f"named-{profile}", "--binary", "next", "-o", "ours", "--report", "fates.json"]

    for profile in ("app.profdata", "part.profdata"):
        subprocess.run([bench.mpconv, "convert", profile, "--binary", "app", "-o", f"named-{profile}"], check=True)
    cost = bench.compare("rebase", command("app.profdata"), [PROFDATA, "show", "--memory", "app.profdata"], faster=1)
    bench.require(f"in under {MOST_MEBIBYTES} MiB", cost.mebibytes < MOST_MEBIBYTES)
    lost = json.loads(Path("fates.json").read_text())["lost"]["percent"]
    bench.require(f"{lost:.1f}% of the bytes are lost, under {MOST_PERCENT_LOST}%", lost < MOST_PERCENT_LOST)
    require_linear(bench, "rebase", command, cost)
    nameless: Command = [bench.mpconv, "rebase", "app.profdata", "-o", "ours"]
    bench.report("rebase without names, onto its own build", [*nameless, "--binary", "app"])
    bench.report("rebase without names", [*nameless, "--binary", "next"])
    bench.report("the same with --before-binary", [*nameless, "--binary", "next", "--before-binary", "app"])
