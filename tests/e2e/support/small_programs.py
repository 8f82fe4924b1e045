"""Programs of a few lines, and recordings that are made up of their addresses."""
import re
import struct
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support import run
from support.perf_files import PERIOD, USUAL, Event, as_file
from support.tracing import build, our_text


def compile_text(text, *flags, name="app", suffix=".c"):
    source = Path(name + suffix).resolve()
    source.write_text(text)
    return build(str(source), *flags, name=name)


def instructions(function, binary="app"):
    listing = run("llvm-objdump-22", "--no-show-raw-insn", f"--disassemble-symbols={function}", binary).out
    return [(int(address, 16), text) for address, text in re.findall(r"^ +([0-9a-f]+):\s+(.*)", listing, re.MULTILINE)]


def summed(counters):
    """Each range and branch of unsymbolized counters, whatever its call path."""
    sums = Counter()
    for what, count in re.findall(r"^ *(\w+->?\w+):(\d+)$", counters, re.MULTILINE):
        sums[what] += int(count)
    return sums


@dataclass
class Cycles(Event):
    """An event whose period changes from sample to sample."""
    period: int = 1

    def chosen(self, *parts):
        return super().chosen(*((field, struct.pack("<Q", self.period) if field == PERIOD else data)
                                for field, data in parts))


def write_recording(name, samples, fields=0):
    """Each sample of ./app is its period, its address and its branches."""
    event = Cycles(fields=USUAL | PERIOD | fields)
    records = [event.mmap(str(Path("app").resolve()), 0x400000, 0x100000)]
    for event.period, address, branches in samples:
        records.append(event.sample(address, branches=branches))
    Path(name).write_bytes(as_file([event], records))


def raw_counts(*args):
    return summed(our_text("--binary=app", "--skip-symbolization", "--use-offset=0", *args))
