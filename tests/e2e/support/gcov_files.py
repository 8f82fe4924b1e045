"""GCC's sample profiles, made and taken apart field by field."""
import io
import struct

OF_LLVM = 0x3430372A


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def count(value):
    return struct.pack("<Q", value)


def line(offset, samples, discriminator=0, targets=()):
    calls = b"".join(words(7) + count(name) + count(times) for name, times in targets)
    return words(offset << 16 | discriminator, len(targets)) + count(samples) + calls


def body(name, lines=(), inlinees=()):
    nested = b"".join(words(offset << 16) + inlinee for offset, inlinee in inlinees)
    return words(name, len(lines), len(inlinees)) + b"".join(lines) + nested


def file_for_llvm(names, functions):
    """`functions` are pairs of a head count and a body."""
    table = b"".join(words(len(name) // 4 + 1) + name.encode() + bytes(4 - len(name) % 4) for name in names)
    return (b"adcg" + words(OF_LLVM, 0, 0xAA000000, 0, len(names)) + table + words(0xAC000000, 0, len(functions))
            + b"".join(count(head) + function for head, function in functions))


def as_gcc_12_sees(data):
    """Maps each function to its counts by line. That release cuts names at a dot, drops discriminators, and keeps the
    last of what is then equal. The functions have no inlinees."""
    stream = io.BytesIO(data)

    def take(layout):
        return struct.unpack("<" + layout, stream.read(struct.calcsize("<" + layout)))

    names = [stream.read(*take("I")).rstrip(b"\0").decode().split(".")[0] for _ in range(take("6I")[-1])]
    functions = {}
    for _ in range(take("3I")[-1]):
        _, name, lines, _ = take("Q3I")
        functions[names[name]] = counts = {}
        for _ in range(lines):
            location, targets, counts[location >> 16] = take("2IQ")
            stream.read(20 * targets)
    return functions
