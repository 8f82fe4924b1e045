"""Making, taking apart and reading back heap profiles."""
import ctypes
import json
import struct
from dataclasses import dataclass
from pathlib import Path

from support import FIXTURES, mpconv, required_module, run

yaml = required_module("yaml")

RAW = FIXTURES / "raw"
BIN = RAW / "bin"
PROFILING_FLAGS = ["-O2", "-gmlt", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer",
                   "-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls", "-fmemory-profile", "-Wl,--build-id"]
MAGIC = 0xff6d70726f667281
BLOCK_BYTES = 144
HISTOGRAM_SIZE_OFFSET = 132


def record(program, *args):
    """Runs a profiled program, and returns the file that it wrote."""
    run(f"./{program}", *args, env={"MEMPROF_OPTIONS": "log_path=fresh"})
    (written,) = Path().glob("fresh.*")
    return written.rename(f"{program}-{written.suffix[1:]}.raw")


def build_id(binary):
    return run("readelf", "-n", binary).out.split("Build ID: ")[1].split()[0]


def contexts(profile, *options):
    """Rows of (functions from the leaf, bytes, allocations), the most bytes first."""
    report = json.loads(mpconv("show", profile, *options, "--top", 0, "--format", "json").out)
    return [(" ".join(frame["function"] for frame in context["stack"]), context["bytes"], context["allocations"])
            for context in report["contexts"]]


def as_data(profile, *options):
    """The profile as its YAML has it, with names."""
    printed = mpconv("convert", profile, *options, "--to", "yaml", "--names").out
    return list(yaml.safe_load_all(printed))[-1]


def blocks_of(function, profile, *options):
    (found,) = [entry for entry in as_data(profile, *options)["HeapProfileRecords"] if entry["GUID"] == function]
    return [site["MemInfoBlock"] for site in found["AllocSites"]]


def with_annex_part(profile, number, content):
    """The bytes of an indexed profile with one more part in its annex."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    body = profile[:-16] + struct.pack("<IQ", number, len(content)) + content
    return body + struct.pack("<Q", xxh3(body, ctypes.c_size_t(len(body)))) + b"MPCANEND"


@dataclass
class Dump:
    """One dump of version 4 or 5 with no histograms, as lists that a test can change."""
    version: int
    segments: list  # of [start, end, load bias, length of the build id, build id]
    blocks: list  # of [stack id, bytes]
    stacks: list  # of [stack id, addresses]

    @classmethod
    def read(cls, path):
        data = path.read_bytes()
        _, version, _, *sections = struct.unpack_from("<6Q", data)

        def entries(section, layout):
            (count,) = struct.unpack_from("<Q", data, section)
            size = struct.calcsize(layout)
            return [list(struct.unpack_from(layout, data, section + 8 + size * i)) for i in range(count)]

        blocks = entries(sections[1], f"<Q{BLOCK_BYTES}s")
        stacks, offset = [], sections[2] + 8
        for _ in blocks:
            stack_id, depth = struct.unpack_from("<2Q", data, offset)
            stacks.append([stack_id, list(struct.unpack_from(f"<{depth}Q", data, offset + 16))])
            offset += 16 + 8 * depth
        return cls(version, entries(sections[0], "<4Q32s"), blocks, stacks)

    def __bytes__(self):
        def section(entries):
            body = struct.pack("<Q", len(entries)) + b"".join(entries)
            return body + b"\xaa" * (-len(body) % 8)

        segments = section([struct.pack("<4Q32s", *segment) for segment in self.segments])
        blocks = section([struct.pack("<Q", stack_id) + block for stack_id, block in self.blocks])
        stacks = section([struct.pack(f"<{2 + len(addresses)}Q", stack_id, len(addresses), *addresses)
                          for stack_id, addresses in self.stacks])
        stacks_at = 48 + len(segments) + len(blocks)
        header = struct.pack("<6Q", MAGIC, self.version, stacks_at + len(stacks), 48, 48 + len(segments), stacks_at)
        return header + segments + blocks + stacks

    def write(self, name):
        Path(name).write_bytes(bytes(self))
        return name


# The runtime reads this clock, so lifetimes do not depend on the machine. It starts in the middle of a second.
SCRIPTED_CLOCK = """
    #include <ctime>
    static long now = 600;
    extern "C" int clock_gettime(clockid_t, timespec *time) noexcept {
        *time = {now / 1000, now % 1000 * 1000000};
        return 0;
    }"""


def profile_program(name, source, *flags):
    """Builds and runs a C++ program, whose time passes only through `now`. Returns its indexed profile."""
    Path(f"{name}.runs").mkdir()
    Path("app.cpp").write_text(SCRIPTED_CLOCK + source)
    run("clang++-22", *PROFILING_FLAGS, "app.cpp", *flags, "-o", name)
    run(f"./{name}", env={"MEMPROF_OPTIONS": f"log_path={name}.runs/heap"})
    mpconv("merge", f"{name}.runs", "--binary", name, "-o", f"{name}.profdata")
    return f"{name}.profdata"
