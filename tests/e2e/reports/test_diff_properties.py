"""Random programs: edits that change no behaviour change no result, and a planted change is the only entry."""
import os
import random
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from support import is_sanitized
from support.made_up_programs import Context, compare, edit_harmlessly, random_program, run_again, scaled, verdicts

SEEDS = range(int(os.environ.get("MPCONV_SEEDS", 20 if is_sanitized() else 200)))


def choose_site(dice, contexts):
    """Returns one that allocates enough to matter, and its bytes."""
    sizes = Counter()
    for each in contexts:
        sizes[each.stack[0]] += each.size
    return dice.choice([(site, size) for site, size in sizes.items() if size >= 0.015 * sizes.total()])


def calls_of_shared_helpers(contexts):
    sizes, callers = Counter(), defaultdict(set)
    for each in contexts:
        sizes[each.stack[:2]] += each.size
        callers[each.stack[0]].add(each.stack[1:2])
    return [call for call, size in sizes.items() if len(callers[call[0]]) > 1 and size >= 0.01 * sizes.total()]


def amounts(result):
    return [(change["kind"], change["bytes_before"], change["bytes_after"]) for change in result["changes"]]


@pytest.mark.parametrize("seed", SEEDS)
def test_harmless_edits_and_noise_are_quiet(seed):
    dice = random.Random(seed)
    before = random_program(dice)
    edited, _ = edit_harmlessly(dice, before)
    result = compare(before, run_again(dice, edited))
    assert result["changes"] == []
    assert result["after"]["matched"]["unmatched"]["contexts"] == 0


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_growth_is_found_whatever_else_is_edited(seed):
    dice = random.Random(seed)
    before = random_program(dice)
    site, size = choose_site(dice, before)
    grown, function, added = scaled(before, 3, lambda each: each.stack[0] == site), site[0], 2 * size
    plain = compare(before, grown)
    assert verdicts(plain) == [("grown", function)]
    assert plain["changes"][0]["bytes_after"] - plain["changes"][0]["bytes_before"] == added

    edited, names = edit_harmlessly(dice, grown)
    result = compare(before, edited)
    assert verdicts(result) == [("grown", names[function])]
    assert amounts(result) == amounts(plain)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_caller_that_asks_more_of_a_shared_helper_is_blamed(seed):
    dice = random.Random(seed)
    while not (shared := calls_of_shared_helpers(before := random_program(dice))):
        continue
    call = dice.choice(shared)
    edited, names = edit_harmlessly(dice, scaled(before, 4, lambda each: each.stack[:2] == call))
    assert verdicts(compare(before, edited)) == [("grown", names[call[1][0]])]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_leak_is_found_whatever_else_is_edited(seed):
    dice = random.Random(seed)
    before = random_program(dice)
    site, _ = choose_site(dice, before)
    leaky = [replace(each, lifetime_ms=dice.randint(40_000, 60_000)) if each.stack[0] == site else each
             for each in before]
    edited, names = edit_harmlessly(dice, leaky)
    assert verdicts(compare(before, run_again(dice, edited))) == [("retained", names[site[0]])]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_planted_function_is_new_one_way_and_removed_the_other(seed):
    dice = random.Random(seed)
    before = random_program(dice)
    total = sum(each.size for each in before)
    host = dice.choice(before)
    callers = host.stack[dice.randrange(len(host.stack)):]
    call = ((callers[0][0], 19, 9), *callers[1:])
    helper = dice.choice(before).stack[0]
    feature = [Context((("feature", 2, 11), *call), total // 30, dice.randint(1, 9999)),
               Context((helper, ("feature", 5, 7), *call), total // 40, dice.randint(1, 9999))]
    edited, names = edit_harmlessly(dice, before + feature)
    after = run_again(dice, edited)
    assert verdicts(compare(before, after)) == [("new", names["feature"])]
    assert verdicts(compare(after, before)) == [("removed", names["feature"])]
