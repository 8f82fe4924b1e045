"""Random programs: edits that change no behaviour change no result, and a planted growth is always found."""
import os
import random
from collections import Counter, defaultdict

import pytest
from support.made_up_programs import compare, edit_harmlessly, random_program, run_again, scaled, verdicts

SEEDS = range(int(os.environ.get("MPCONV_SEEDS", 20)))


def plant_growth(dice, contexts):
    """Triples what one site allocates. Returns the contexts, the site's function and the bytes added."""
    sizes = {}
    for each in contexts:
        sizes[each.stack[0]] = sizes.get(each.stack[0], 0) + each.size
    site = dice.choice([site for site, size in sizes.items() if size >= 0.015 * sum(sizes.values())])
    return scaled(contexts, 3, lambda each: each.stack[0] == site), site[0], 2 * sizes[site]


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
    grown, function, added = plant_growth(dice, before)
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
    before = random_program(dice)
    sizes, callers = Counter(), defaultdict(set)
    for each in before:
        sizes[each.stack[:2]] += each.size
        callers[each.stack[0]].add(each.stack[1:2])
    shared = [call for call, size in sizes.items() if len(callers[call[0]]) > 1 and size >= 0.01 * sizes.total()]
    call = dice.choice(shared)
    edited, names = edit_harmlessly(dice, scaled(before, 4, lambda each: each.stack[:2] == call))
    assert verdicts(compare(before, edited)) == [("grown", names[call[1][0]])]
