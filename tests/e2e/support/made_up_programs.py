"""Heap profiles of programs that never ran, and edits to them."""
import json
import random
from dataclasses import dataclass, replace
from pathlib import Path

from support import mpconv

MIB = 1 << 20
PUSH_BACK = "_ZNSt6vectorIiE9push_backEi"


@dataclass(frozen=True)
class Context:
    stack: tuple  # of (function, line, column), leaf first
    size: int
    count: int = 1000
    lifetime_ms: int = 1
    density: int = 500

    def has(self, function):
        return any(frame[0] == function for frame in self.stack)


def context(path, size, **metrics):
    """`path` reads from the root: "main:3 load:7". A frame's column is 5 unless a third part gives it."""
    frames = [(step.split(":") + [5])[:3] for step in path.split()]
    return Context(tuple((name, int(line), int(column)) for name, line, column in reversed(frames)), size, **metrics)


def write_profile(path, contexts):
    records = {}
    for each in contexts:
        frames = [{"Function": name, "LineOffset": line, "Column": column, "IsInlineFrame": False}
                  for name, line, column in each.stack]
        block = {"AllocCount": each.count, "TotalSize": int(each.size), "TotalLifetime": each.lifetime_ms * each.count,
                 "TotalLifetimeAccessDensity": each.density * each.count}
        records.setdefault(each.stack[0][0], []).append({"Callstack": frames, "MemInfoBlock": block})
    listed = [{"GUID": name, "AllocSites": sites} for name, sites in records.items()]
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps({"HeapProfileRecords": listed}))
    return path


def diff_json(before, after, *options, **expectations):
    return json.loads(mpconv("diff", before, after, "--format", "json", *options, **expectations).out)


def compare(before, after, *options):
    return diff_json(write_profile("before.yaml", before), write_profile("after.yaml", after), *options)


STEADY = [context("main:1 read:2", 30 * MIB), context("main:2 parse:4", 20 * MIB, count=70),
          context("main:3 print:1", 10 * MIB, count=9000)]
COLD = {"count": 1, "lifetime_ms": 300_000, "density": 1}


def changes_between(before, after, *options):
    """Of two sets of contexts, each in a program that also allocates 60 MiB that do not change."""
    return verdicts(compare(STEADY + before, STEADY + after, *options))


def verdicts(result):
    return [(change["kind"], change["function"].split("(")[0] or change["function"]) for change in result["changes"]]


def random_program(dice: random.Random, function_count=30):
    """Each function calls a few later ones, some of them twice, so that there are shared helpers."""
    names = ["main"] + [f"work{number}" for number in range(1, function_count)]
    sites = {}
    for number, name in enumerate(names):
        later = names[number + 1:]
        callees = dice.choices(later, k=6 if name == "main" else dice.randrange(3)) if later else []
        callees += callees[:dice.randrange(2)] + [None] * dice.randint(1, 3)
        dice.shuffle(callees)
        sites[name] = [(line + 1, dice.choice([3, 5, 12, 20]), callee) for line, callee in enumerate(callees)]

    def walk(name, callers):
        for line, column, callee in sites[name]:
            stack = ((name, line, column), *callers)
            if callee and len(stack) < 6:
                yield from walk(callee, stack)
            elif not callee:
                count = int(10 ** dice.uniform(0, 4))
                yield Context(stack, count * (1 + int(10 ** dice.uniform(4, 6.5)) // count), count)

    return list(walk("main", ()))


def edit_harmlessly(dice: random.Random, contexts):
    """Adds lines, indents and renames. Returns the contexts, and the new name of each function."""
    functions = sorted({frame[0] for each in contexts for frame in each.stack})
    names = {name: f"renamed_{name}" if dice.random() < 0.3 else name for name in functions}
    added_lines = {name: [dice.choice([0, 0, 1, 3]) for _ in range(20)] for name in functions}
    indents = {name: dice.choice([0, 0, 2]) for name in functions}

    def edited(name, line, column):
        return names[name], line + sum(added_lines[name][:line]), column + indents[name]

    return [replace(each, stack=tuple(edited(*frame) for frame in each.stack)) for each in contexts], names


def run_again(dice: random.Random, contexts, spread=0.08):
    return [replace(each, size=int(each.size * dice.uniform(1 - spread, 1 + spread))) for each in contexts]


def repeated(contexts, factor, is_chosen=lambda each: True):
    """More blocks of the same size."""
    return [replace(each, size=int(each.size * factor), count=round(each.count * factor)) if is_chosen(each) else each
            for each in contexts]


def scaled(contexts, factor, is_chosen=lambda each: True):
    """As many blocks, but larger."""
    return [replace(each, size=int(each.size * factor)) if is_chosen(each) else each for each in contexts]
