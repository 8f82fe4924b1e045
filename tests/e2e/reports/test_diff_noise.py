"""What diff takes for noise: its thresholds, runs of unequal length, and the total."""
import random

import pytest
from support import mpconv
from support.made_up_programs import (MIB, STEADY, changes_between, compare, context, repeated, run_again, scaled,
                                      verdicts)


@pytest.mark.parametrize("size, factor, options", [
    (MIB / 5, 3, ["--min-share=0.5"]),
    (20 * MIB, 1.25, ["--assumed-noise=2"]),
    (20 * MIB, 1.25, ["--noise-sigmas=1"]),
    (20 * MIB, 1.1, ["--min-change=5"]),
])
def test_each_threshold_has_a_flag(size, factor, options):
    before = [context("main:4 load:1", size, count=100_000)]
    assert changes_between(before, repeated(before, factor)) == []
    assert changes_between(before, repeated(before, factor), *options) == [("grown", "load")]


def test_normalize_allows_for_a_longer_run_and_for_what_is_allocated_once():
    table, work = context("main:4 table:1", 8 * MIB, count=1), context("main:5 load:1", 4 * MIB)
    before, longer = STEADY + [table, work], repeated(STEADY, 3) + [table]
    assert verdicts(compare(before, longer + repeated([work], 3))) != []
    assert verdicts(compare(before, longer + repeated([work], 3), "--normalize")) == []
    assert verdicts(compare(before, longer + repeated([work], 30), "--normalize")) == [("grown", "load")]


def test_normalize_is_not_misled_by_one_caller_of_a_large_helper():
    before = [context(f"main:{line} user{line}:1 helper:{part}", 10 * MIB) for line in (4, 5, 6) for part in (1, 2)]
    after = repeated(repeated(before, 2), 4, lambda each: each.has("user4"))
    assert verdicts(compare(before, after, "--normalize")) == [("grown", "user4")]
    assert "+120.0 MiB" in mpconv("diff", "before.yaml", "after.yaml", "--normalize").out


def test_many_small_growths_trip_the_gate_on_the_total():
    before = [context(f"main:{line} part{line}:1", MIB) for line in range(50)]
    after = run_again(random.Random(1), scaled(before, 1.15), spread=0.02)
    result = compare(before, after)
    assert verdicts(result) == [("grown", "(many small changes)")]
    assert result["total_grew"]
    mpconv("diff", "before.yaml", "after.yaml", "--fail-on=total", status=1)
    mpconv("diff", "before.yaml", "after.yaml", "--fail-on=any", "--max-total-growth=20")


@pytest.mark.parametrize("own_share", [0.6, 0.98])
def test_one_function_that_trips_the_gate_on_the_total_is_named(own_share):
    cache = [context("main:4 cache:1", int(60 * MIB * own_share / (1 - own_share)))]
    grown = repeated(cache, 1 + 0.105 / own_share)
    assert changes_between(cache, grown, "--max-total-growth=11") == []
    assert changes_between(cache, grown) == [("grown", "cache")]


def test_larger_blocks_in_equal_numbers_are_no_noise():
    before = [context("main:4 load:1", 20 * MIB, count=100_000)]
    quiet_total = "--max-total-growth=99"
    assert changes_between(before, repeated(before, 1.25), quiet_total) == []
    assert changes_between(before, scaled(before, 1.25), quiet_total) == [("grown", "load")]
    assert changes_between(before, scaled(repeated(before, 1.01), 1.25), quiet_total) == [("grown", "load")]


def test_a_few_large_blocks_come_and_go_by_chance_beside_many_small_ones():
    def load(buffers):
        return [context("main:4 load:1", 100_000, count=50_000), context("main:4 load:2", buffers * MIB, count=buffers)]

    assert changes_between(load(3), load(5)) == []
    assert changes_between(load(3), load(9)) == [("grown", "load")]
    assert changes_between(scaled(load(3), 9), scaled(load(5), 9), "--max-total-growth=99") == [("grown", "load")]


def test_normalize_tells_larger_blocks_from_what_is_allocated_once():
    table, log = context("main:4 table:1", 8 * MIB, count=1), context("main:5 log:1", 9 * MIB, count=3000)

    def changes(factor, new_table, new_log):
        after = [*repeated([*STEADY, new_log], factor), new_table]
        return verdicts(compare([*STEADY, table, log], after, "--normalize"))

    assert changes(1 / 3, table, log) == []
    assert changes(1 / 3, table, *scaled([log], 2.9)) == [("grown", "log")]
    assert changes(3, *scaled([table], 3), log) == [("grown", "table")]


def test_normalize_allows_for_a_buffer_that_doubles_as_it_fills():
    before, after = context("main:4 gather:1", 8 * MIB, count=20), context("main:4 gather:1", 32 * MIB, count=22)
    assert verdicts(compare([*STEADY, before], [*repeated(STEADY, 4), after], "--normalize")) == []


def test_a_caller_that_trips_the_gate_on_the_total_is_named():
    parts = [context(f"main:4 loop:{line} part{line}:1", 4 * MIB) for line in range(30)]
    assert changes_between(parts, repeated(parts, 1.18)) == [("grown", "loop")]


def test_a_function_has_one_entry_although_the_total_names_it_too():
    before = [context("main:4 load:1", 2 * MIB), context("main:4 load:2", 200 * MIB)]
    change, = compare(STEADY + before, STEADY + scaled(before[:1], 3) + repeated(before[1:], 1.15))["changes"]
    assert (change["function"], round(change["bytes_after"] / MIB)) == ("load", 236)


def test_a_caller_of_most_of_the_program_is_named_too():
    parts = [context(f"main:4 serve:{line} part{line}:1", 80 * MIB) for line in range(5)]
    assert changes_between(parts, scaled(parts, 1.18)) == [("grown", "serve")]


def test_what_the_total_names_is_netted_with_what_shrank_in_the_same_function():
    large, small = context("main:4 load:1", 400 * MIB), context("main:5 load:2", 20 * MIB, count=7)
    change, = compare([*STEADY, large, small], STEADY + scaled([large], 1.19) + scaled([small], 0.25))["changes"]
    assert (change["kind"], change["bytes_before"], change["bytes_after"]) == ("grown", 420 * MIB, 481 * MIB)


def test_normalize_is_not_misled_by_tables_or_by_many_small_blocks():
    tables = [context(f"main:{line} table{line}:1", 90 * MIB, count=1) for line in (5, 6, 7)]
    assert verdicts(compare(STEADY + tables, repeated(STEADY, 3) + tables, "--normalize")) == []
    nodes = [context(f"main:4 plan:{line} node{line}:1", 2 * MIB, count=90_000) for line in range(4)]
    assert verdicts(compare(STEADY + nodes, STEADY + repeated(nodes, 4), "--normalize")) == [("grown", "plan")]
