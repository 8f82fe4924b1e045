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


def compare_raw2idx(bench: Bench, label: str, faster: float) -> None:
    largest = max(runs(), key=lambda path: path.stat().st_size)
    bench.compare(label, [bench.mpconv, "raw2idx", largest, "--binary", "app", *AS_LLVM, "-o", "ours"],
                  [PROFDATA, "merge", largest, "--profiled-binary", "app", "-o", "theirs"], faster=faster, smaller=2.5,
                  agree=lambda: Path("ours").read_bytes().startswith(Path("theirs").read_bytes()))


def compare_merge(bench: Bench, label: str, faster: float, smaller: float) -> None:
    ours = [str(bench.mpconv), "merge", "runs", "--binary", "app", *AS_LLVM, "-o", "ours"]
    # llvm-profdata keeps one input a thread, so it gets a thread for each.
    theirs = [PROFDATA, "merge", *map(str, runs()), "--profiled-binary", "app", f"-j={len(runs())}", "-o", "theirs"]
    bench.compare(f"{label}, {len(runs())} raw files", ours, theirs, faster=faster, smaller=smaller,
                  agree=lambda: context_count("ours") == context_count("theirs"))


@job("raw2idx", "heap")
def raw2idx(bench: Bench) -> None:
    compare_raw2idx(bench, "raw2idx", faster=16)


@job("deep-raw2idx", "deep")
def deep_raw2idx(bench: Bench) -> None:
    compare_raw2idx(bench, "raw2idx deep", faster=10)


@job("merge-raw", "heap")
def merge_raw(bench: Bench) -> None:
    compare_merge(bench, "merge", faster=20, smaller=14)


@job("deep-merge", "deep")
def deep_merge(bench: Bench) -> None:
    compare_merge(bench, "merge deep", faster=10, smaller=7)


@job("merge-threads", "heap")
def merge_threads(bench: Bench) -> None:
    peaks = [bench.report(f"merge, {len(runs())} raw files, -j {threads}",
                          [bench.mpconv, "merge", "runs", "--binary", "app", f"-j{threads}", "-o", "ours"]).mebibytes
             for threads in (2, 32)]
    bench.require("memory grows by under 25%", peaks[1] < 1.25 * peaks[0])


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
