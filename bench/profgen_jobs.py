"""From perf recordings to sample profiles and flame graphs."""
import filecmp
import functools
import json
import subprocess
from pathlib import Path

from harness import Bench, job

SOURCES = Path(__file__).resolve().parent / "workloads" / "sources"
FRAME_POINTERS = ["-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer"]
FLAT = "--csspgo-preinliner=0 --gen-cs-nested-profile=0"
PROBED = "--binary={0}-probe --perfscript={0}-probe.g.txt"
# name: (arguments, times faster, times smaller)
MODES = {
    "lbr": ("--binary={0} --perfscript={0}.txt", 11, 2.5),
    "lbr-perfdata": ("--binary={0} --perfdata={0}.data", 22, 2.5),
    "cs": (f"--binary={{0}} --perfscript={{0}}.g.txt {FLAT}", 20, 5),
    "probe": (f"{PROBED} --ignore-stack-samples", 10, 2.5),
    "probe-cs": (f"{PROBED} {FLAT}", 25, 4),
    "preinline": (PROBED, 15, 3),
}


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def compare_profgen(program: str, mode: str, bench: Bench) -> None:
    template, faster, smaller = MODES[mode]
    args = [*template.format(program).split(), "--format=text"]
    bench.compare(f"profgen {program} {mode}", [bench.mpconv, "profgen", "--like-llvm", *args, "--output=ours"],
                  ["llvm-profgen-22", *args, "--output=theirs"], faster=faster, smaller=smaller,
                  agree=lambda: filecmp.cmp("ours", "theirs", shallow=False))


def register_comparisons() -> None:
    for program in ("js", "gtest"):
        for mode in MODES:
            job(f"profgen-{program}-{mode}", "cpu")(functools.partial(compare_profgen, program, mode))


register_comparisons()


@job("profgen-scaling", "cpu")
def scaling(bench: Bench) -> None:
    peaks = [bench.report(f"profgen js cs, {copies} x the trace",
                          [bench.mpconv, "profgen", "--binary=js", *["js.g.txt"] * copies, "-o", "ours"]).mebibytes
             for copies in (4, 12)]
    bench.require("memory grows by under 25%", peaks[1] < 1.25 * peaks[0])


@job("profgen-depth-cut", "cpu")
def depth_cut(bench: Bench) -> None:
    run("clang-22", "-O2", "-g", "-fpseudo-probe-for-profiling", *FRAME_POINTERS, SOURCES / "recursion.c", "-o", "deep")
    run("tracer/lbrtrace", "-g", "-c", "1009", "-n", "20000", "-o", "deep.data", "./deep")
    command = [str(bench.mpconv), "profgen", "--binary=deep", "deep.data", *FLAT.split(), "-o", "ours"]
    peaks = [bench.report(f"deep recursion, {f'cut to {depth}' if depth >= 0 else 'no cut'}",
                          [*command, f"--csprof-max-context-depth={depth}"]).mebibytes
             for depth in (-1, 12, 8)]
    bench.require("memory falls with each cut", peaks == sorted(peaks, reverse=True))


@job("profgen-size-tracker", "cpu")
def size_tracker(bench: Bench) -> None:
    # With short contexts, their own memory does not hide the tracker's.
    command = [str(bench.mpconv), "profgen", *PROBED.format("gtest").split(), "--csprof-max-context-depth=2", "-j1",
               "-o", "ours"]
    without = bench.report("pre-inliner without the size tracker", [*command, "--use-context-cost-for-preinliner=0"])
    with_it = bench.report("pre-inliner with the size tracker", command)
    print(f"  the size tracker adds {with_it.mebibytes - without.mebibytes:.1f} MiB to the peak", flush=True)


def record_timer(data: str, samples: int, command: str) -> None:
    """Repeats the command until there are that many samples, of 32 bytes each."""
    subprocess.run(["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-c", "20000", "-o", data,
                    f"--max-size={34 * samples}B", "sh", "-c", f"while :; do {command}; done"],
                   check=False, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


@job("profgen-timer", "cpu")
def timer(bench: Bench) -> None:
    try:
        run("perf", "record", "-e", "cpu-clock:u", "-o", "/dev/null", "true")
    except subprocess.CalledProcessError:
        print("timer samples: left out, since the kernel forbids 'perf record'", flush=True)
        return
    for program, arguments in ("js", "jobs.js 80000"), ("gtest-probe", "'--gtest_filter=-*Death*' --gtest_repeat=200"):
        record_timer("timer.data", 1_000_000, f"./{program} {arguments}")
        facts = subprocess.run([bench.mpconv, "show", "timer.data", "--format=json"], check=True, capture_output=True)
        command = [str(bench.mpconv), "profgen", f"--binary={program}", "-o", "ours"]
        once = bench.compare(f"timer {program}, perf script", [*command, "timer.data"],
                             ["perf", "script", "-i", "timer.data"], faster=1)
        bench.require("it has a million samples", json.loads(facts.stdout)["samples"] >= 1_000_000)
        if program == "js":
            record_timer("timer.data", 3_000_000, f"./{program} {arguments}")
            thrice = bench.report("the same, three million samples", [*command, "timer.data"])
            bench.require("memory grows by under 25%", thrice.mebibytes < 1.25 * once.mebibytes)


@job("folded-recording", "cpu")
def folded_recording(bench: Bench) -> None:
    try:
        run("perf", "record", "--no-buildid-cache", "-g", "-e", "cpu-clock:u", "-c", "50000", "-o", "real.data",
            "./js", "jobs.js", "80000")
    except subprocess.CalledProcessError:
        print("folded export: left out, since the kernel forbids 'perf record'", flush=True)
        return

    def agree() -> bool:
        lines = subprocess.run(["perf", "script", "-i", "real.data", "-G", "-F", "tid"], check=True,
                               capture_output=True).stdout.count(b"\n")
        return lines == sum(int(line.split()[-1]) for line in Path("ours").read_text().splitlines())

    bench.compare("folded export, perf script",
                  [bench.mpconv, "convert", "real.data", "--binary=js", "--to=folded", "-o", "ours"],
                  ["perf", "script", "-i", "real.data"], faster=10, agree=agree)
