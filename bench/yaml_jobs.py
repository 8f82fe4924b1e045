"""YAML in and out."""
import re
from pathlib import Path

from harness import PROFDATA, Bench, digest, job

FRAME_IN_BRACES = re.compile(rb"- \{ (.*?),\s+(.*?),\s+(.*?),\s+(.*?) \}")


def compare_yaml2idx(bench: Bench, label: str, yaml: str, faster: float, smaller: float) -> None:
    def agree() -> bool:
        return Path("ours").read_bytes().startswith(Path("theirs").read_bytes())  # the annex follows

    bench.compare(label, [bench.mpconv, "yaml2idx", yaml, "--for", "clang-22", "-o", "ours"],
                  [PROFDATA, "merge", yaml, "-o", "theirs"], faster=faster, smaller=smaller, agree=agree)


@job("yaml2idx", "heap")
def yaml2idx(bench: Bench) -> None:
    compare_yaml2idx(bench, "yaml2idx", "part.yaml", faster=80, smaller=80)


@job("deep-yaml2idx", "deep")
def deep_yaml2idx(bench: Bench) -> None:
    compare_yaml2idx(bench, "yaml2idx deep", "part.yaml", faster=80, smaller=80)


@job("yaml2idx-scaling", "heap")
def yaml2idx_scaling(bench: Bench) -> None:
    seconds_per_byte = {}
    for name in ("part.yaml", "app.yaml"):
        size = Path(name).stat().st_size
        cost = bench.report(f"yaml2idx, {size / 1e6:.0f} MB", [bench.mpconv, "yaml2idx", name, "-o", "ours"])
        seconds_per_byte[name] = cost.seconds / size
    bench.require("under 200 MB", cost.mebibytes * 2**20 < 200e6)
    bench.require("time per byte grows by under 25%",
                  seconds_per_byte["app.yaml"] < 1.25 * seconds_per_byte["part.yaml"])


@job("yaml2idx-block", "heap")
def yaml2idx_block(bench: Bench) -> None:
    indent = b"\n" + b" " * 12
    blocks = FRAME_IN_BRACES.sub(lambda frame: b"- " + indent.join(frame.groups()), Path("part.yaml").read_bytes())
    Path("blocks.yaml").write_bytes(blocks)
    compare_yaml2idx(bench, "yaml2idx, block style", "blocks.yaml", faster=30, smaller=80)


def compare_idx2yaml(bench: Bench, label: str, faster: float) -> None:
    ours = [str(bench.mpconv), "idx2yaml", "app.profdata"]
    bench.compare(label, ours, [PROFDATA, "show", "--memory", "app.profdata"], faster=faster, smaller=4,
                  agree=lambda: digest(*ours) == digest("cat", "app.yaml"))


@job("idx2yaml", "heap")
def idx2yaml(bench: Bench) -> None:
    compare_idx2yaml(bench, "idx2yaml", faster=18)


@job("deep-idx2yaml", "deep")
def deep_idx2yaml(bench: Bench) -> None:
    compare_idx2yaml(bench, "idx2yaml deep", faster=20)
