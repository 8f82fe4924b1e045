"""Seeded properties of a rebase of heap profiles, on random programs that are really built and run."""
import os
import random

import pytest

from support.rebasing import build, differences, fates, profile, rebase

SEEDS = range(int(os.environ.get("MPCONV_SEEDS", 3)))


def random_functions(dice, count=14):
    """By number, a function's attribute and its statements. `{N}` stands for the name of function N."""
    functions = []
    for number in range(count):
        later = range(number + 1, count)
        statements = [dice.choice(["keep(new char[{size}]);", "drop(new char[{size}]);",
                                   "keep(new std::vector<Row{row}>({size}));"])
                      .format(size=dice.randrange(8, 900), row=number) for _ in range(dice.randint(not later, 2))]
        for callee in dice.choices(later, k=5 if not number else dice.randrange(3)) if later else []:
            statements.append(dice.choice(["{%d}();", "{%d}();", "if (!*keep(&seconds_now)) {%d}();"]) % callee)
        dice.shuffle(statements)
        attribute = dice.choice(["APART", "APART", "static inline"]) if number else "APART"
        functions.append((attribute, [*statements, 'keep("");']))
    return functions


def as_text(functions, names, blank_lines=lambda: 0):
    text = "#include <vector>\n" + "".join(f"struct Row{number} {{ int cell; }};\n" for number in range(len(names)))
    for name, (attribute, statements) in reversed(list(zip(names, functions))):
        text += f"{attribute} void {name}() {{\n"
        text += "".join("\n" * blank_lines() + f"  {statement.format(*names)}\n" for statement in statements) + "}\n"
    return text + f"int main() {{\n  keep(new long);\n  {names[0]}();\n  age();\n}}\n"


@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_build_changes_nothing_and_shifts_and_renames_give_a_fresh_profile(seed):
    dice = random.Random(seed)
    functions = random_functions(dice)
    names = [f"work{number}" for number in range(len(functions))]
    text = as_text(functions, names)
    old = profile(text, "old")
    for binary in ("old-profiled/app", build(text, "same", dice.choice(["-O1", "-O2", "-O3", "-Os"]))):
        assert list(fates(rebase(old, binary))) == ["unchanged"]
        assert differences(old, "rebased.profdata") == ""

    names = [f"task{dice.randrange(10 ** 6)}" if dice.random() < 0.4 else name for name in names]
    text = as_text(functions, names, lambda: dice.choice([0, 0, 0, 1, 2, 5]))
    report = rebase(old, build(text, "new"))
    assert differences("rebased.profdata", profile(text, "new")) == ""
    assert "lost" not in fates(report)
