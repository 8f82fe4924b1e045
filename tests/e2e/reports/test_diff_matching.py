"""Which code of one build diff takes for which of the next."""
import pytest
from support import FIXTURES, mpconv
from support.made_up_programs import (COLD, MIB, PUSH_BACK, STEADY, changes_between, compare, context, diff_json,
                                      verdicts, write_profile)

SET_INSERT = "_ZNSt3setIiE6insertEi"


def test_each_level_of_matching_is_counted():
    before = [context("main:4 moved:1", MIB), context("main:5 old:1", 2 * MIB), context("main:6 deeper:1", 3 * MIB)]
    after = [context("main:4 moved:2", MIB), context("main:5 fresh:1", 2 * MIB),
             context("main:6 wrapper:1 deeper:1", 3 * MIB), context("main:7 extra:3:9", 100, count=1)]
    matched = compare(STEADY + before, STEADY + after)["after"]["matched"]
    assert {level: count["contexts"] for level, count in matched.items()} == {
        "exact": 3, "moved": 1, "renamed": 1, "reshaped": 1, "unmatched": 1}


def deep(path):
    """The innermost 30 frames, as the runtime keeps them."""
    return " ".join(path.split()[-30:])


CHAIN = " ".join(f"step{number}:1" for number in range(40))
HARMLESS = {
    "each call moves to the next one's line": (
        [context(f"main:4 load:{line}", line * 4 * MIB) for line in (1, 2, 3)],
        [context(f"main:4 load:{line + 1}", line * 4 * MIB) for line in (1, 2, 3)]),
    "a cold and a busy table of one size change places": (
        [context("main:4 load:1", 4 * MIB, **COLD), context("main:4 load:2", 4 * MIB, count=1)],
        [context("main:4 load:2", 4 * MIB, **COLD), context("main:4 load:1", 4 * MIB, count=1)]),
    "two sites become one": (
        [context("main:4 load:1", 4 * MIB), context("main:4 load:2", 5 * MIB)], [context("main:4 load:1", 9 * MIB)]),
    "a call goes through a function that was there": (
        [context("main:4 load:1 take:1", 9 * MIB)], [context("main:4 load:1 parse:9 take:1", 7 * MIB, count=780)]),
    "a frame added to a cut stack": (
        [context(deep(f"{CHAIN} load:1"), 9 * MIB)],
        [context(deep(f"{CHAIN} wrapper:1 load:1"), 7.5 * MIB, count=830)]),
    "a part of the work moves into a new function": (
        [context("main:4 load:1", 9 * MIB)],
        [context("main:4 load:1", 4 * MIB), context("main:4 load:2:9 load_more:1", 5 * MIB)]),
    "the same in a function that is now called through another": (
        [context("main:4 load:1", 9 * MIB)],
        [context("main:4 setup:1 load:1", 4 * MIB), context("main:4 setup:1 load:2:9 load_more:1", 5 * MIB)]),
    "an allocation moves into a function of its own": (
        [context("main:4 load:1", 9 * MIB)], [context("main:4 load:1 read_all:3", 9 * MIB)]),
    "a call moves to another caller": (
        [context("main:1 read:9 load:1", 9 * MIB), context("main:3 print:7 load:2", 2 * MIB)],
        [context("main:2 parse:9 load:1", 9 * MIB), context("main:3 print:7 load:2", 2 * MIB)]),
    "a call moves into a new function elsewhere": (
        [context("main:1 read:9 load:1", 9 * MIB)], [context("main:2 parse:9 setup:1 load:1", 9 * MIB)]),
    "two statements of unequal size change places": (
        [context("main:4 load:1", 2 * MIB), context("main:4 load:2", 9 * MIB)],
        [context("main:4 load:1", 9 * MIB), context("main:4 load:2", 2 * MIB)]),
    "a container is swapped for one of a size": (
        [context(f"main:4 note:1 {SET_INSERT}:3", 5 * MIB, count=4000), context(f"main:4 note:1 {SET_INSERT}:9", MIB)],
        [context(f"main:4 note:1 {PUSH_BACK}:2", 6 * MIB, count=12)]),
    "twins are renamed": (
        [context("main:4 call:1 a:1", 5 * MIB), context("main:4 call:1 b:1", 5 * MIB)],
        [context("main:4 call:1 c:1", 5 * MIB), context("main:4 call:1 d:1", 5 * MIB)]),
    "300 sites of one function move down": (
        [context(f"main:4 table:{line}", 1000 * (line % 7 + 1) ** 3) for line in range(300)],
        [context(f"main:4 table:{line + 2}", 1000 * (line % 7 + 1) ** 3) for line in range(300)]),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_a_harmless_edit_is_quiet_both_ways(edit):
    before, after = HARMLESS[edit]
    assert changes_between(before, after) == []
    assert changes_between(after, before) == []


def entries(before, after):
    changes = compare(STEADY + before, STEADY + after)["changes"]
    return [(each["kind"], each["function"], each.get("renamed_from"), each["bytes_before"]) for each in changes]


OLD = context("main:4 old:1", 2 * MIB, count=500)
RENAMED = [("grown", "fresh", "old", 2 * MIB)]
REPLACED = [("new", "fresh", None, 0), ("removed", "old", None, 2 * MIB)]
SUCCESSORS = {
    "in its place, with larger blocks": (context("main:4 fresh:1", 8 * MIB, count=500), RENAMED),
    "in its place, with more blocks": (context("main:4 fresh:1", 8 * MIB, count=2000), RENAMED),
    "in its place, with more and larger blocks": (context("main:4 fresh:1", 8 * MIB, count=1000), REPLACED),
    "indented under a comment, with as many blocks": (context("main:4 fresh:2:7", 8 * MIB, count=500), RENAMED),
    "elsewhere in its body, with as many blocks": (context("main:4 fresh:9:20", 8 * MIB, count=500), REPLACED),
    "elsewhere in its body, with more blocks": (context("main:9 fresh:7:7", 12 * MIB, count=3000), REPLACED),
}


@pytest.mark.parametrize("successor", SUCCESSORS)
def test_a_rename_needs_evidence(successor):
    fresh, expected = SUCCESSORS[successor]
    assert entries([OLD], [fresh]) == expected


def test_a_renamed_function_is_known_by_several_calls_wherever_they_moved():
    before = [context("main:4 old:1", 2 * MIB, count=500), context("main:4 old:2", MIB, count=7)]
    after = [context("main:4 fresh:11:30", 8 * MIB, count=500), context("main:4 fresh:22:30", 2 * MIB, count=7)]
    assert [entry[:3] for entry in entries(before, after)] == [("grown", "fresh", "old")]


def test_of_like_functions_the_one_with_the_same_body_is_the_renamed_one():
    before = [context(f"main:4 old{column}:1:{column} helper:1", 2 * MIB) for column in (5, 6)]
    after = [context(f"main:4 wrapper:{column} new{column}:1:{column} helper:1", size * MIB)
             for column, size in ((5, 8), (6, 2))]
    assert entries(before, after) == [("grown", "new5", "old5", 2 * MIB)]


@pytest.mark.parametrize("old, new, former", [
    ("_ZL5parsev.__uniq.111", "_ZL5parsev.__uniq.222", None),
    ("_ZN4shop5parse17h1111111111111111E", "_ZN4shop5parse17h2222222222222222E", None),
    ("_Z5pricei", "_Z5priceil", "price(int)"),
    ("_Z5pricei", "_ZN4shop5priceEi", "price(int)"),
])
def test_what_is_left_of_a_name_outweighs_the_amounts(old, new, former):
    found = entries([context(f"main:4 {old}:1", MIB, count=10)], [context(f"main:4 {new}:9:30", 9 * MIB, count=700)])
    assert [(kind, was, size) for kind, _, was, size in found] == [("grown", former, MIB)]


def test_a_lambda_is_not_known_by_its_number():
    def lambdas(first, sizes):
        return [context(f"main:{4 + number} _ZZ4mainENK3$_{number}clEv:0:35", size * MIB, count=size)
                for number, size in enumerate(sizes, first)]

    assert entries(lambdas(0, [1, 8, 3]), lambdas(1, [1, 8, 3])) == []
    assert entries(lambdas(0, [1, 8, 3]), lambdas(1, [1, 8, 21])) == [("grown", "main", None, 3 * MIB)]


def test_a_lambda_that_one_side_has_no_name_for_is_not_renamed():
    for path, size in (("before.yaml", 2), ("after.yaml", 9)):
        write_profile(path, STEADY + [context("main:4 _ZZ4mainENK3$_0clEv:1", size * MIB)])
    mpconv("convert", "before.yaml", "-o", "nameless.yaml")
    change, = diff_json("nameless.yaml", "after.yaml")["changes"]
    assert change["kind"] == "grown" and "renamed_from" not in change


def test_lambdas_that_kept_their_numbers_stay_apart():
    def handlers(*sizes):
        return [context(f"main:4 _ZZ4mainENK3$_{number}clEv:0", size * MIB) for number, size in enumerate(sizes)]

    assert [entry[0] for entry in entries(handlers(2, 9), handlers(9, 2))] == ["grown", "shrunk"]


def test_a_new_allocation_that_pushes_others_down_is_told_from_them():
    before = [context(f"main:4 load:{line}", size * MIB, count=size) for line, size in ((1, 9), (2, 5))]
    after = [context(f"main:4 load:{line}", size * MIB, count=size) for line, size in ((1, 2), (2, 9), (3, 5))]
    change, = compare(STEADY + before, STEADY + after)["changes"]
    assert (change["kind"], change["bytes_after"], change["frame"]["line_offset"]) == ("new", 2 * MIB, 1)


def test_an_entry_has_the_place_of_the_contexts_that_grew():
    before = [context(f"main:4 load:10:9 {PUSH_BACK}:{line}", 2 * MIB) for line in (1, 2)]
    change, = compare(STEADY + before, STEADY + [context("main:4 load:40:22", 9 * MIB)])["changes"]
    assert (change["kind"], change["bytes_before"], change["frame"]["line_offset"]) == ("grown", 4 * MIB, 40)


def test_growth_behind_a_new_wrapper_is_no_new_code():
    before, after = context("main:4 load:1 take:1", 2 * MIB), context("main:4 load:1 wrapper:1 take:1", 9 * MIB)
    assert changes_between([before], [after]) == [("grown", "take")]


def test_sites_stay_apart_under_a_new_wrapper():
    before = [context("main:4 load:1", 40 * MIB), context("main:4 load:2", 2 * MIB)]
    after = [context("main:4 wrapper:1 load:1", 40 * MIB), context("main:4 wrapper:1 load:2", 6 * MIB)]
    assert entries(before, after) == [("grown", "load", None, 2 * MIB)]


def test_new_code_does_not_hide_among_routes_that_changed():
    before = [context("main:1 read:9 helper:1", 20 * MIB)]
    after = [context("main:2 parse:9 helper:1", 20 * MIB), context("main:9 feature:1 helper:1", 2 * MIB, count=100)]
    assert changes_between(before, after) == [("new", "feature")]


def test_nothing_has_moved_or_was_renamed_within_one_build():
    """The same contexts are a rename between two builds, and other code in one."""
    real = FIXTURES / "releases/v1/run1.profdata"
    assert verdicts(compare([OLD], [context("main:4 fresh:1", OLD.size, count=500)])) == []
    for side in ("before", "after"):
        mpconv("merge", real, f"{side}.yaml", "-o", side)
    assert sorted(verdicts(diff_json("before", "after"))) == [("new", "fresh"), ("removed", "old")]


def test_a_route_that_changed_is_matched_apart_from_another_that_grew():
    before = [context("main:1 read:9 load:1 helper:1", 9 * MIB)]
    after = [context("main:2 parse:9 load:1 helper:1", 9 * MIB), context("main:3 print:9 helper:1", 9 * MIB)]
    assert changes_between(before, after) == [("new", "print")]


def test_two_functions_that_only_share_a_helper_are_not_one():
    before = [context("main:1 read:9 old:1 helper:1", 8 * MIB)]
    after = [context(f"main:2 parse:9 fresh:{line} helper:1", 4 * MIB, count=500) for line in (7, 8)]
    assert sorted(changes_between(before, after)) == [("new", "fresh"), ("removed", "old")]


def handlers(scope, *classes):
    """Each class is behind the same virtual call, and has its body, its number of blocks and their total size."""
    return [context(f"main:4 _ZN{scope}{len(name)}{name}6handleEv:{line}", size * MIB, count=count)
            for name, line, count, size in classes]


def test_classes_behind_one_call_are_known_by_name_in_another_namespace():
    before = handlers("", ("Login", 1, 100, 2), ("Image", 1, 100, 9))
    after = handlers("3app", ("Image", 1, 100, 2), ("Login", 1, 100, 9))
    assert [entry[:3] for entry in entries(before, after)] == [
        ("grown", "app::Login::handle()", "Login::handle()"), ("shrunk", "app::Image::handle()", "Image::handle()")]


def test_a_class_behind_a_virtual_call_is_not_taken_for_the_one_that_it_replaces():
    login = ("Login", 1, 100, 2)
    assert changes_between(handlers("", login, ("Image", 1, 100, 3)), handlers("", login, ("Export", 5, 7, 9))) == [
        ("new", "Export::handle"), ("removed", "Image::handle")]
