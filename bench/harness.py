"""Registering benchmark jobs, and measuring commands."""
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

PROFDATA = "llvm-profdata-22"
HEADING = (f"{'job':30}{'other s':>9}{'MiB':>7}{'mpconv s':>10}{'MiB':>7}{'faster':>9}{'smaller':>9}  target")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


class CommandFailed(Exception):
    pass


def measure_once(command: Command) -> Cost:
    """GNU time starts the command, so that this process's memory is not counted. Status 1 is a finding."""
    start = perf_counter()
    done = subprocess.run(["/usr/bin/time", "-q", "-o", "peak", "-f", "%M", *command],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = perf_counter() - start
    is_finding = done.returncode == 1 and Path(command[0]).name == "mpconv"
    if done.returncode and not is_finding:
        raise CommandFailed(f"{' '.join(map(str, command))}: {done.stderr.decode(errors='replace')[-400:]}")
    return Cost(seconds, int(Path("peak").read_text()) / 1024)


def best_of(costs: Sequence[Cost]) -> Cost:
    return Cost(min(cost.seconds for cost in costs), min(cost.mebibytes for cost in costs))


def digest(*command: str | Path) -> bytes:
    """A checksum of what the command prints, which may be too much to hold."""
    script = '"$@" | md5sum'
    return subprocess.run(["bash", "-o", "pipefail", "-c", script, "-", *command], check=True,
                          capture_output=True).stdout


@dataclass
class Bench:
    """What a job is given. It runs in a scratch directory that has links to its workload's files."""
    mpconv: Path
    runs: int
    fell_short: bool = False

    def measure(self, command: Command) -> Cost:
        return best_of([measure_once(command) for _ in range(self.runs)])

    def report(self, label: str, command: Command) -> Cost:
        """A row for a command that has no rival."""
        cost = self.measure(command)
        print(f"{label:46}{cost.seconds:10.3f}{cost.mebibytes:7.0f}", flush=True)
        return cost

    def require(self, claim: str, holds: bool) -> None:
        self.fell_short |= not holds
        print(f"  {claim}: {'yes' if holds else 'NO'}", flush=True)

    def compare(self, label: str, ours: Command, theirs: Command, *, faster: float, smaller: float = 0,
                agree: Callable[[], bool] | None = None) -> Cost:
        """A row for two commands, run in turn. `agree` is asked afterwards whether their results are equal."""
        pairs = [(measure_once(ours), measure_once(theirs)) for _ in range(self.runs)]
        our, their = best_of([pair[0] for pair in pairs]), best_of([pair[1] for pair in pairs])
        speed, memory = their.seconds / our.seconds, their.mebibytes / our.mebibytes
        verdict = f"{faster:g}x, {smaller:g}x" if smaller else f"{faster:g}x"
        if agree and not agree():
            verdict += " RESULTS DIFFER"
            self.fell_short = True
        elif speed < faster or memory < smaller:
            verdict += " SHORT"
            self.fell_short = True
        print(f"{label:30}{their.seconds:9.2f}{their.mebibytes:7.0f}{our.seconds:10.3f}{our.mebibytes:7.0f}"
              f"{speed:8.1f}x{memory:8.1f}x  {verdict}", flush=True)
        return our


JobFunction = Callable[[Bench], None]


@dataclass(frozen=True)
class Job:
    name: str
    workload: str | None
    run: JobFunction


JOBS: list[Job] = []


def job(name: str, workload: str | None = None) -> Callable[[JobFunction], JobFunction]:
    """Registers a job. A workload is named after the script in workloads/ that builds it."""
    def register(function: JobFunction) -> JobFunction:
        JOBS.append(Job(name, workload, function))
        return function
    return register
