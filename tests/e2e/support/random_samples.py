"""Random sample profiles as text. The same seed gives the same profile."""
import random
import zlib
from dataclasses import dataclass, field

NAMES = ["main", "a", "ab", "B", "_Z4workv", "step.__uniq.42", "step.llvm.7", "zeta", "_ZN1x1yEv", "été"]


@dataclass
class Shape:
    probes: bool = False
    contexts: bool = False
    attributes: tuple = (0,)
    names: list = field(default_factory=lambda: NAMES)
    size: int = 12
    # Where the copies of one node differ in attributes, LLVM keeps those of one and mpconv unites them.
    has_fixed_attributes: bool = True


SHAPES = {
    "lines": Shape(),
    "probes": Shape(probes=True),
    "preinlined": Shape(probes=True, attributes=(2, 3, 6)),
    "line-contexts": Shape(contexts=True, attributes=(0, 1), size=30),
    "probe-contexts": Shape(probes=True, contexts=True, attributes=(0, 1, 2), size=30),
}


def any_count(chance):
    """Small counts make ties, which decide the order."""
    return chance.choice([0, 1, 5, 5, chance.randrange(100), chance.randrange(10**4), chance.randrange(2**40)])


def any_location(chance):
    return chance.choice(["0", "1", "2", "3", "1.1", "2.300", "65535", "7.4294967295"])


def metadata(chance, shape, name, indent):
    lines = []
    if shape.probes:
        lines.append(f"{indent}!CFGChecksum: {zlib.crc32(name.encode())}")
    attributes = chance.choice(shape.attributes)
    if shape.has_fixed_attributes:
        attributes = shape.attributes[zlib.crc32(f"{indent}{name}".encode()) % len(shape.attributes)]
    if attributes:
        lines.append(f"{indent}!Attributes: {attributes}")
    return lines


def body(chance, shape, name, depth):
    indent = " " * depth
    lines = []
    for _ in range(chance.randrange(6)):
        callees = chance.sample(shape.names, chance.choice([0, 0, 1, 3]))
        targets = "".join(f" {callee}:{any_count(chance)}" for callee in callees)
        lines.append(f"{indent}{any_location(chance)}: {any_count(chance)}{targets}")
    for _ in range(0 if shape.contexts or depth > 3 else chance.randrange(3)):
        callee = chance.choice(shape.names)
        lines.append(f"{indent}{any_location(chance)}: {callee}:{any_count(chance)}")
        lines += body(chance, shape, callee, depth + 1)
    return lines + metadata(chance, shape, name, indent)


def random_profile(seed, shape):
    """Its lines are in no order, and functions, records and inlinees repeat."""
    chance = random.Random(seed)
    lines = []
    for _ in range(shape.size):
        name = heading = chance.choice(shape.names)
        if shape.contexts:
            callers = [f"{chance.choice(shape.names[:3])}:{chance.choice(['1', '2', '1.1'])}"
                       for _ in range(chance.randrange(4))]
            heading = f"[{' @ '.join([*callers, name])}]"
        lines.append(f"{heading}:{any_count(chance)}:{any_count(chance)}")
        lines += body(chance, shape, name, 1)
    return "\n".join(lines) + "\n"


def random_call_tree(seed, names, probes, allows_recursion):
    """A context profile whose calls agree with its contexts, as a generator's do."""
    chance = random.Random(seed)
    lines = []

    def visit(callers, name, entries):
        candidates = [other for other in names if allows_recursion or other not in [name, *dict(callers)]]
        width = chance.randrange(5 - len(callers)) if len(callers) < 4 else 0
        calls = {(chance.randint(1, 3), chance.choice(candidates)): chance.choice([1, 20, 20, 500, 9000])
                 for _ in range(width)}
        if chance.random() < 0.9:
            context = " @ ".join([*(f"{caller}:{site}" for caller, site in callers), name])
            records = {offset: chance.choice([0, 1, entries, 700]) for offset in range(1, chance.randint(2, 9))}
            lines.append(f"[{context}]:{sum(records.values()) + sum(calls.values())}:{chance.choice([0, entries])}")
            lines.extend(f" {offset}: {count}" for offset, count in records.items())
            lines.extend(f" {site}: {count} {callee}:{count}" for (site, callee), count in calls.items())
            shape = Shape(probes=probes, attributes=(0, 0, 1), has_fixed_attributes=False)
            lines.extend(metadata(chance, shape, name, " "))
        for (site, callee), count in calls.items():
            visit([*callers, (name, site)], callee, count)

    for root in chance.sample(names, min(len(names), 6)):
        visit([], root, 10)
    return "\n".join(lines) + "\n"
