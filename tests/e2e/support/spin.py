"""The program that the tests of recordings sample, and what `show` makes of its recordings."""
import functools
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support import FIXTURES, mpconv, run

FLAGS = ("-O2", "-g", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
         "-fuse-ld=lld", "-Wl,--build-id", "-pthread")
BASE = 0x555500000000
RECORDED_PATH = "/opt/demo/spin"


@dataclass
class Spin:
    folder: tempfile.TemporaryDirectory
    path: Path
    build_id: bytes
    symbols: dict
    text_address: int
    text_offset: int

    def mapping(self, base=BASE, page=4096):
        """Start, size and offset, as the kernel would map the code of the program loaded at `base`."""
        slack = self.text_offset % page
        return base + self.text_address - slack, slack + 0x2000, self.text_offset - slack

    def at(self, symbol, base=BASE):
        return base + self.symbols[symbol]


@functools.cache
def spin(*flags):
    folder = tempfile.TemporaryDirectory()
    path = Path(folder.name) / "spin"
    run("clang-22", *FLAGS, *flags, FIXTURES / "perf" / "spin.c", "-o", path)
    facts = run("llvm-readelf-22", "--segments", "--notes", "--symbols", path).out
    offset, address = re.search(r"LOAD +(\w+) (\w+) .* R E", facts).groups()
    symbols = {name: int(value, 16) for value, name in re.findall(r": (\w+) +\d+ FUNC .* \d+ (\w+)$", facts, re.M)}
    return Spin(folder, path, bytes.fromhex(re.search(r"Build ID: (\w+)", facts)[1]), symbols, int(address, 16),
                int(offset, 16))


def show(recording, *options, binary=None):
    """Takes the bytes of a recording or its path. Adds `report`, and `counts` by symbol."""
    if isinstance(recording, bytes):
        Path("recording").write_bytes(recording)
        recording = "recording"
    done = mpconv("show", recording, "--binary", binary or spin().path, "--format=json", "--top=0", *options)
    done.report = json.loads(done.out)
    done.counts = {entry["symbol"]: entry["samples"] for entry in done.report["functions"]}
    return done


def refusal(recording, *options, command="show"):
    Path("recording").write_bytes(recording)
    return mpconv(command, "recording", "--binary", spin().path, *options, status=2).err


def findings(recording, *options):
    """Maps each rule that `verify` reports to its severity."""
    Path("recording").write_bytes(recording)
    report = json.loads(mpconv("verify", "recording", "--format=json", *options, status=None).out)
    return {finding["rule"]: finding["severity"] for finding in report["files"][0]["findings"]}
