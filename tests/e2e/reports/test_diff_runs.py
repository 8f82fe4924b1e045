"""Several runs a side: what their spread excuses, what it does not, and runs that went wrong."""
import random

import pytest
from support import mpconv
from support.handmade import write_file
from support.made_up_programs import COLD, MIB, STEADY, context, diff_json, repeated, verdicts, write_profile


def write_side(side, runs):
    for number, contexts in enumerate(runs):
        write_profile(f"{side}/{number}.yaml", contexts)


def changes_of_runs(before, after, *options):
    write_side("before", before)
    write_side("after", after)
    return verdicts(diff_json("before", "after", *options))


def diff_of_runs(before_sizes, after_sizes):
    def run(size):
        return STEADY + [context(f"main:4 load:{line}", size * MIB / 20, count=int(size * 1000)) for line in range(20)]

    return changes_of_runs(map(run, before_sizes), map(run, after_sizes))


def test_steady_runs_show_a_change_that_one_run_cannot():
    assert diff_of_runs([10], [12.5]) == []
    assert diff_of_runs([10, 10.1, 9.9], [12.5, 12.6, 12.4]) == [("grown", "load")]


def test_scattered_runs_hide_a_change_of_their_means():
    assert diff_of_runs([4, 16, 10], [25, 8, 21]) == []


def test_a_context_that_is_cold_in_only_some_runs_does_not_flip():
    cold, busy = context("main:4 table:1", MIB, **COLD), context("main:4 table:1", MIB, count=1)
    for name, table in (("before/1", cold), ("before/2", cold), ("after/1", cold), ("after/2", busy)):
        write_profile(f"{name}.yaml", STEADY + [table])
    assert diff_json("before", "after")["changes"] == []


def test_what_noise_overrides_of_a_given_threshold_is_listed():
    assert diff_of_runs([4, 16, 10], [25, 8, 21]) == []
    result = diff_json("before", "after", "--min-change=5", "--fail-on=any")
    assert [(each["kind"], each["function"]) for each in result["within_noise"]] == [("grown", "load")]
    for form in ("text", "markdown", "html"):
        report = mpconv("diff", "before", "after", "--min-change=5", "--to", form).out
        assert "1 more passed the thresholds, but may be no more than the runs of a side differ" in report
        assert "the total grew by more than 10.0%, but the runs of a side differ as much" in report
    assert verdicts(diff_json("before", "after", "--min-change=5", "--noise-sigmas=0")) == [("grown", "load")]


def test_more_runs_than_batches_still_show_their_spread():
    dice = random.Random(3)
    assert diff_of_runs([dice.uniform(1, 40) for _ in range(20)], [dice.uniform(8, 47) for _ in range(20)]) == []
    assert diff_of_runs([dice.uniform(9, 11) for _ in range(20)], [dice.uniform(12, 14) for _ in range(20)]) == [
        ("grown", "load")]


def test_a_merged_baseline_counts_as_the_mean_of_its_runs():
    write_profile("run.yaml", STEADY)
    write_profile("grown.yaml", repeated(STEADY, 2, lambda each: each.has("read")))
    mpconv("merge", "--weighted-input=3,run.yaml", "-o", "baseline")
    mpconv("merge", "--weighted-input=2,grown.yaml", "-o", "release")
    change, = diff_json("baseline", "release")["changes"]
    assert (change["function"], change["bytes_before"], change["bytes_after"]) == ("read", 30 * MIB, 60 * MIB)


def serve(requests, block=4000, calls=1, lifetime_ms=1):
    return [context("main:1 parse:1", requests * calls * block, count=requests * calls, lifetime_ms=lifetime_ms),
            context("main:2 render:1", requests * 2000, count=requests)]


def sign(requests):
    return [context("main:3 sign:4", requests * 300, count=requests * 7)]


INPUTS, OTHER_INPUTS = (1000, 2000, 3000), (2900, 1200, 2500)
GROWN = [("grown", "parse")]


@pytest.mark.parametrize("later_inputs", [INPUTS, INPUTS[::-1], OTHER_INPUTS, OTHER_INPUTS[:2]])
def test_runs_of_unlike_lengths_hide_neither_larger_blocks_nor_new_code(later_inputs):
    before = [serve(each) for each in INPUTS]
    assert changes_of_runs(before, [serve(each) for each in later_inputs]) == []
    assert changes_of_runs(before, [serve(each, block=12000) for each in later_inputs]) == GROWN
    assert changes_of_runs(before, [serve(each) + sign(each) for each in later_inputs]) == [("new", "sign")]
    assert verdicts(diff_json("after", "before")) == [("removed", "sign")]


def test_code_that_only_one_run_reaches_is_not_new():
    assert changes_of_runs([serve(1000)] * 3, [serve(1000), serve(1000), serve(1000) + sign(2000)]) == []


def test_the_same_inputs_on_both_sides_are_no_noise():
    before = [serve(each) for each in INPUTS]
    assert changes_of_runs(before, [serve(each, calls=2) for each in OTHER_INPUTS]) == []
    assert changes_of_runs(before, [serve(each, calls=2) for each in INPUTS]) == GROWN
    mpconv("merge", "before", "-o", "merged")
    assert verdicts(diff_json("merged", "after")) == GROWN
    assert changes_of_runs(before, [serve(each, block=4700) for each in INPUTS]) == GROWN
    mpconv("diff", "before", "after", "--fail-on=total", status=1)


def test_what_varies_apart_from_the_same_inputs_is_still_noise():
    before = [serve(each) + sign(signed) for each, signed in zip(INPUTS, (20_000, 4000, 9000))]

    def after(*signed):
        return [serve(each) + sign(count) for each, count in zip(INPUTS[::-1], signed)]

    assert changes_of_runs(before, after(26_000, 22_000, 9000)) == []
    assert changes_of_runs(before, after(15_500, 6900, 34_600)) == [("grown", "sign")]
    assert changes_of_runs(before, after(17_000, 12_000, 28_000)) == [("grown", "sign")]


def test_inputs_that_differ_in_kind_or_only_in_their_sizes_are_no_noise_either():
    def run(parsed, rendered, growth):
        return [context("main:1 parse:1", parsed * growth * MIB), context("main:2 render:1", rendered * MIB)]

    mixes = [(1, 30), (30, 1), (5, 5)]
    assert changes_of_runs([run(*each, 1) for each in mixes], [run(*each, 2) for each in mixes]) == GROWN


def test_the_same_inputs_are_no_noise_in_samples():
    for side, slowdown in (("before", 1), ("after", 2)):
        for run, (parsed, other) in enumerate([(90_000, 10_000), (3000, 60_000)]):
            counts = {"parse": parsed * slowdown, "render": other, "send": other // 2, "wait": 40_000}
            write_file(f"{side}{run}", "".join(f"{name}:{count}:0\n 1: {count}\n" for name, count in counts.items()))
        write_file(side, f"{side}0\n{side}1\n")
    assert verdicts(diff_json("--before-files=before", "--after-files=after")) == GROWN


def test_a_leak_is_not_hidden_by_its_own_spread():
    table = [context("main:9 table:1", MIB, count=1, lifetime_ms=60_000)]
    assert changes_of_runs([table + serve(each) for each in INPUTS],
                           [table + serve(each, lifetime_ms=30_000) for each in OTHER_INPUTS]) == [
                               ("retained", "parse")]


def test_what_agrees_by_chance_is_not_taken_for_the_same_inputs():
    def run(rare, flaky):
        return [context("main:4 snapshot:1", rare * 9 * MIB, count=rare), *repeated(sign(9000), 9 * flaky), *STEADY]

    assert changes_of_runs([run(1, 0.4), run(3, 1.6), run(2, 1)], [run(3, 2.5), run(2, 0.8), run(1, 2.1)]) == []


def test_an_empty_run_does_not_lower_the_mean_of_a_gated_side():
    write_side("before", [serve(1000)] * 2)
    write_side("after", [serve(1000, block=6000), [], serve(1000, block=6000)])
    for gate in ("--fail-on=any", "--budgets=" + write_file("budgets", "5MB parse")):
        assert "after/1.yaml: error: it has no allocations" in mpconv("diff", "before", "after", gate, status=2).err


def test_a_run_that_is_far_shorter_than_all_others_is_named():
    assert changes_of_runs([serve(1000)] * 2, [serve(1000), serve(1000), serve(2)]) == []
    for sides in (("before", "after"), ("after", "before")):
        assert "after/2.yaml: warning: it has 4 allocations" in mpconv("diff", *sides).err
    assert "warning" not in mpconv("diff", "before", "after", "--normalize").err
    assert "warning" not in mpconv("diff", "after", "after").err


def test_amounts_are_per_run_where_the_number_of_runs_is_inferred():
    write_profile("uncounted.yaml", repeated(serve(1000), 3))
    mpconv("merge", "--weighted-input=3," + write_profile("run.yaml", serve(1000, block=8000)), "-o", "merged")
    result = diff_json("uncounted.yaml", "merged")
    change, = result["changes"]
    assert (result["before"]["runs"], change["bytes_before"], change["bytes_after"]) == (3, 4_000_000, 8_000_000)
    said = mpconv("diff", "merged", "uncounted.yaml", "--budgets", write_file("budgets", "5MB parse"), status=1).err
    assert "taken for 3 runs, though for one by any budget" in said
