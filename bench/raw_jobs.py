"""Raw heap profiles: converting one, and merging many."""
import shlex
import shutil
from pathlib import Path

from harness import PROFDATA, Bench, Cost, digest, job

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "raw"
AS_LLVM = ["--for", "clang-22", "--like-llvm"]


def runs() -> list[Path]:
    return sorted(Path("runs").iterdir())


def context_count(profile: str) -> bytes:
    return digest("sh", "-c", f"{PROFDATA} show --memory {profile} | grep 'Total contexts'")


def write_list(paths: list[Path]) -> None:
    Path("list").write_text("".join(f"{path}\n" for path in paths))


@job("raw2idx", "heap")
def raw2idx(bench: Bench) -> None:
    largest = max(runs(), key=lambda path: path.stat().st_size)
    bench.compare("raw2idx", [bench.mpconv, "raw2idx", largest, "--binary", "app", *AS_LLVM, "-o", "ours"],
                  [PROFDATA, "merge", largest, "--profiled-binary", "app", "-o", "theirs"], faster=8, smaller=2,
                  agree=lambda: Path("ours").read_bytes().startswith(Path("theirs").read_bytes()))


@job("merge-raw", "heap")
def merge_raw(bench: Bench) -> None:
    ours = [str(bench.mpconv), "merge", "runs", "--binary", "app", *AS_LLVM, "-o", "ours"]
    # llvm-profdata keeps one input a thread, so it gets a thread for each.
    theirs = [PROFDATA, "merge", *map(str, runs()), "--profiled-binary", "app", f"-j={len(runs())}", "-o", "theirs"]
    bench.compare("merge, 10 raw files", ours, theirs, faster=12, smaller=8,
                  agree=lambda: context_count("ours") == context_count("theirs"))


@job("merge-throughput", "heap")
def merge_throughput(bench: Bench) -> None:
    """What a further input costs, and so how much one machine can take."""
    def merge(label: str, paths: list[Path], *options: str) -> Cost:
        # A list would count a repeated file once.
        Path("words").write_text("".join(f"{shlex.quote(str(path))}\n" for path in paths))
        megabytes = sum(path.stat().st_size for path in paths) / 1e6
        return bench.report(f"merge, {len(paths)} {label}, {megabytes:.0f} MB",
                            [bench.mpconv, "merge", "@words", "--binary", "app", *options, "-o", "ours"])

    merge("raw files on 1 thread", runs(), "-j1")
    merge("raw files on 1 thread", runs() * 20, "-j1")
    merge("raw files on all cores", runs() * 20)
    Path("ours").rename("group")
    merge("group results on 1 thread", [Path("group")] * 20, "-j1")


@job("merge-copies")
def merge_copies(bench: Bench) -> None:
    Path("copies").mkdir()
    copies = [Path(shutil.copy(FIXTURES / "pantry-22.memprofraw", f"copies/{number}")) for number in range(10_000)]
    costs = {}
    for count in (10, 1000, 10_000):
        write_list(copies[:count])
        costs[count] = bench.report(f"merge, {count} copies of a small raw file",
                                    [bench.mpconv, "merge", "-f", "list", "--binary", FIXTURES / "bin", "-o", "ours"])
    growth = costs[10_000].mebibytes - costs[10].mebibytes
    bench.require(f"under 2 MiB more memory, which is the list of files ({growth:.2f})", growth < 2)
    bench.require("time is linear", costs[10_000].seconds < 12 * costs[1000].seconds)
