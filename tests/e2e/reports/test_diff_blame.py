"""Which function diff names for a change, and how many entries it makes of it."""
from dataclasses import replace
from pathlib import Path

import pytest
from support import mpconv
from support.handmade import write_file
from support.heap_files import profile_program
from support.made_up_programs import (COLD, MIB, PUSH_BACK, STEADY, changes_between, compare, context, diff_json,
                                      scaled, verdicts)

CALLERS = [context(f"main:{line} user{line}:1 helper:1", size)
           for line, size in ((4, 6 * MIB), (5, 2 * MIB), (6, 9000))]
BRANCHES = [context(f"main:4 loop:{line} part{line}:1", line * MIB) for line in range(1, 5)]
MESSAGES = [context(f"main:{user} user{user}:1 message:{part}", part * MIB) for user in (4, 5) for part in (1, 2)]
COLD_MESSAGES = [replace(each, **COLD) for each in MESSAGES]
SCATTERED = [context(f"main:{line} user4:1 message:2", 20_000) for line in range(10, 60)]
CALLERS_OF_SCATTERED = [context("main:5 user5:1 message:2", 9 * MIB), context("main:10 user4:1 message:1", 1000),
                        context("main:11 user4:1 message:1", 1000)]
SMALL_PARTS = [context(f"main:4 loop:{line} part{line}:1", 100_000) for line in range(40)]
CACHES = [context(f"main:4 loop:{line} cache{line}:1", (200 - line) * 1000) for line in range(90, 97)]
CAUSES = {
    "one caller of a helper": (CALLERS, scaled(CALLERS, 3, lambda each: each.has("user4")), [("grown", "user4")]),
    "the helper's only large caller": (
        CALLERS[::2], scaled(CALLERS[::2], 3, lambda each: each.has("user4")), [("grown", "user4")]),
    "the large caller, while a tiny one drifts": (
        CALLERS[::2], scaled(CALLERS[:1], 3) + scaled(CALLERS[2:], 1.25), [("grown", "user4")]),
    "one caller of a helper that allocates something else too": (
        MESSAGES, scaled(MESSAGES, 4, lambda each: each.has("user4") and each.stack[0][1] == 2), [("grown", "user4")]),
    "the same in many contexts, each too small": (
        SCATTERED + CALLERS_OF_SCATTERED, scaled(SCATTERED, 4) + CALLERS_OF_SCATTERED, [("grown", "user4")]),
    "the helper itself": (CALLERS, scaled(CALLERS, 3), [("grown", "helper")]),
    "the helper, for a large caller and a tiny one": (CALLERS[::2], scaled(CALLERS[::2], 3), [("grown", "helper")]),
    "a caller of all that grew": (BRANCHES, scaled(BRANCHES, 2), [("grown", "loop")]),
    "two callees at two ratios": (
        BRANCHES[2:], scaled(BRANCHES[2:3], 8) + scaled(BRANCHES[3:], 2), [("grown", "part3"), ("grown", "part4")]),
    "one up and one down": (
        BRANCHES[2:], scaled(BRANCHES[2:3], 2) + scaled(BRANCHES[3:], 0.3), [("grown", "part3"), ("shrunk", "part4")]),
    "many contexts, each too small": (
        [context(f"main:4 user:{line} helper:1", 20_000) for line in range(100)],
        [context(f"main:4 user:{line} helper:1", 60_000) for line in range(100)], [("grown", "helper")]),
    "the user of a library": (
        [context(f"main:4 fill:1 {PUSH_BACK}:3", 2 * MIB)],
        [context(f"main:4 fill:1 {PUSH_BACK}:3", 6 * MIB)], [("grown", "fill")]),
    "a small site beside a large one": (
        [context("main:4 load:1", 40 * MIB), context("main:4 load:2", 2 * MIB)],
        [context("main:4 load:1", 40 * MIB), context("main:4 load:2", 6 * MIB)], [("grown", "load")]),
    "a caller's growth in many callees, beside one callee's own": (
        SMALL_PARTS + [context("main:4 loop:99 cache:1", MIB)],
        scaled(SMALL_PARTS, 3) + [context("main:4 loop:99 cache:1", 12 * MIB)],
        [("grown", "cache"), ("grown", "loop")]),
    "a helper, although one of its callers is too rare to tell": (
        [context("main:4 user4:1 helper:1", 6 * MIB), context("main:5 user5:1 helper:1", 200, count=2)],
        [context("main:4 user4:1 helper:1", 9 * MIB), context("main:5 user5:1 helper:1", 100, count=1)],
        [("grown", "helper")]),
    "a callee, while a few of its caller's other blocks happen to follow": (
        [context("main:4 loop:1 part:1", 4 * MIB), context("main:4 loop:2", 200, count=2)],
        [context("main:4 loop:1 part:1", 8 * MIB), context("main:4 loop:2", 400, count=4)], [("grown", "part")]),
    "a new call of an old function": (
        CALLERS[:1], CALLERS[:1] + [context("main:3 print:9 user4:1 helper:1", 3 * MIB)], [("new", "print")]),
    "a new call in a function that shrinks as a whole": (
        [context("main:4 load:1 read_all:1", 9 * MIB)],
        [context("main:4 load:1 read_all:1", 2 * MIB), context("main:4 load:2:9", 3 * MIB)],
        [("shrunk", "read_all"), ("grown", "load")]),
    "a single allocation": (
        [context("main:4 table:1", MIB, count=1)], [context("main:4 table:1", 2 * MIB, count=1)], [("grown", "table")]),
    "a few more allocations": (
        [context("main:4 shards:1", MIB, count=2)], [context("main:4 shards:1", 3 * MIB, count=6)],
        [("grown", "shards")]),
    "new code, where it begins": (
        [], [context("main:4 feature:1 first:1", 2 * MIB), context("main:4 feature:2 second:1", MIB)],
        [("new", "feature")]),
    "new code, of which a little looks like code that went": (
        [context("main:4 legacy:1 helper:1", 30_000, count=3)],
        [context("main:8:9 feature:1:7 helper:1", 30_000, count=3), context("main:8:9 feature:2 parse:7", 2 * MIB),
         context("main:8:9 feature:3 print:7", 2 * MIB)], [("new", "feature")]),
    "one function gone and another come": (
        [context("main:4 legacy:1", 5 * MIB, count=200)], [context("main:4 cache:1", 5 * MIB, count=5)],
        [("new", "cache"), ("removed", "legacy")]),
    "two callers of a helper, one gone and one come": (
        CALLERS[:2], [CALLERS[1], context("main:9 user9:2:7 helper:1", 20 * MIB, count=20)],
        [("new", "user9"), ("removed", "user4")]),
    "a helper whose other caller was removed": (
        [context("main:4:9 get:1 helper:1", 2 * MIB), context("main:9 mirror:3:7 helper:1", 4 * MIB, count=70)],
        [context("main:4:9 fetch:1 helper:1", 6 * MIB)], [("grown", "helper"), ("removed", "mirror")]),
    "a flip of one of a shared helper's allocations": (
        COLD_MESSAGES, [replace(COLD_MESSAGES[0], density=500), *COLD_MESSAGES[1:]], [("flipped", "user4")]),
    "a flip through a shared helper": (
        [context("main:4 fonts:1 helper:1", MIB, **COLD), context("main:5 icons:1 helper:1", MIB, **COLD)],
        [context("main:4 fonts:1 helper:1", MIB, count=1), context("main:5 icons:1 helper:1", MIB, **COLD)],
        [("flipped", "fonts")]),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_blame(cause):
    before, after, expected = CAUSES[cause]
    assert changes_between(before, after) == expected


def test_a_caller_is_heard_again_once_its_callees_have_their_own_entries():
    after = scaled(SMALL_PARTS, 3) + scaled(CACHES, 15)
    assert changes_between(SMALL_PARTS + CACHES, after, "--max-total-growth=99") == [
        ("grown", "loop"), *(("grown", f"cache{line}") for line in range(90, 97))]


def test_new_code_has_all_its_parts_in_its_entry():
    parts = [context(f"main:4 feature:{line} part{line}:1", size) for line, size in enumerate([3 * MIB, 1000, 1000])]
    assert [each["contexts"] for each in compare(STEADY, STEADY + parts)["changes"]] == [3]


def test_a_call_with_blocks_of_both_classes_does_not_flip_when_the_larger_kind_changes():
    def load(cold_size, busy_size):
        return [context(f"main:4 load:1 {PUSH_BACK}:1", cold_size * MIB, **COLD),
                context(f"main:4 load:1 {PUSH_BACK}:2", busy_size * MIB, count=1)]

    assert changes_between(load(5.1, 4.9), load(4.9, 5.1)) == []


def test_a_context_on_a_threshold_does_not_flip():
    table = context("main:4 table:1", MIB, **COLD)
    assert changes_between([replace(table, lifetime_ms=201_000)], [replace(table, lifetime_ms=199_000)]) == []
    assert changes_between([table], [replace(table, lifetime_ms=100_000)]) == [("flipped", "table")]
    assert changes_between([table], [replace(table, lifetime_ms=100_000)], "--min-flip-share=2") == []


CONTAINER = """
    struct Flat {
        long *items; unsigned long size, room;
        __attribute__((noinline)) void grow() { delete[] items; items = new long[room = room * 2 + 8]; }
        void insert(long x) { if (size == room) grow(); items[size++] = x; }
    };"""
USER = """
    #include "flat.h"
    Flat seen;
    __attribute__((noinline)) void note(long x) { seen.insert(x); }
    int main() { for (long i = 0; i < COUNT; i++) note(i); delete[] seen.items; }"""


@pytest.mark.parametrize("folder, options, blamed", [
    ("third_party/flat", [], "note"), ("build/_deps/flat-src", [], "note"), ("vendors", [], "Flat::grow"),
    ("imported", ["--library=*imported/*"], "note"), ("imported/flat", ["--library=./imported/"], "note"),
])
def test_vendored_code_is_passed_over(folder, options, blamed):
    Path(folder).mkdir(parents=True)
    write_file(f"{folder}/flat.h", CONTAINER)
    sides = [profile_program(name, USER, f"-DCOUNT={count}", f"-I{folder}")
             for name, count in (("a", 400), ("b", 9000))]
    assert verdicts(diff_json(*sides, *options)) == [("grown", blamed)]
    assert f" {blamed}  " in mpconv("show", "b.profdata", "--top=1", "--frames=1", *options).out


def test_where_all_code_is_vendored_the_standard_library_is_still_passed_over():
    source = """
        #include <vector>
        std::vector<long> seen;
        __attribute__((noinline)) void note(long x) { seen.push_back(x); }
        int main() { for (long i = 0; i < COUNT; i++) note(i); }"""
    sides = [profile_program(name, source, f"-DCOUNT={count}") for name, count in (("a", 400), ("b", 9000))]
    assert verdicts(diff_json(*sides, "--library=*.cpp")) == [("grown", "note")]


# A string's blocks have no frames, since libstdc++ has no frame pointers.
TEXTS = """
    #include <string>
    char *volatile keep;
    __attribute__((noinline)) void render(std::string &text) { text.resize(LENGTH); keep = text.data(); }
    __attribute__((noinline)) void serve() { delete[] (keep = new char[900]); }
    int main() { for (int i = 0; i < REQUESTS; i++) { std::string text; render(text); serve(); } }"""


def texts(name, length, requests=100):
    return profile_program(name, TEXTS, f"-DLENGTH={length}", f"-DREQUESTS={requests}")


def test_growth_without_frames_is_an_entry_if_both_sides_have_an_account():
    sides = texts("a", 1000), texts("b", 20000)
    result = diff_json(*sides, "--fail-on=grown,total", status=1)
    change, = result["changes"]
    assert (change["function"], change["bytes_after"] - change["bytes_before"]) == ("(no frames)", 100 * 19000)
    assert result["failed_on"] == ["grown", "total"] and result["similarity_percent"] < 80
    mpconv("diff", *sides, "--fail-on=any", "--budgets", write_file("budgets", "2MiB (no frames)"))
    mpconv("diff", *sides, "--budgets", write_file("budgets", "1MiB (no frames)"), status=1)
    mpconv("convert", "a.profdata", "--plain", "-o", "plain")
    assert diff_json("plain", "b.profdata")["changes"] == []
    assert "bytes without frames are not compared" in mpconv("diff", "plain", "b.profdata").err
    assert "does not say" in mpconv("verify", "plain", "--budgets=budgets", status=2).err


def test_what_the_runtime_reserves_without_frames_need_not_follow_the_length_of_the_run():
    assert diff_json(texts("a", 5, requests=400), texts("b", 5), "--normalize")["changes"] == []
