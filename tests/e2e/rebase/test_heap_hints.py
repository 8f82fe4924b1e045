"""What clang makes of a rebased heap profile: the hints that were right arrive again, and no wrong one does."""
import json

from support import mpconv, run
from support.hinted_builds import HINTED_SIZES, PLAIN, cold_sizes, depot_profile, write_depot
from support.rebasing import build, edited, fates, profile, rebase


def rebase_depot(*replacements):
    run("clang++-22", *PLAIN, write_depot(*replacements), "-o", "depot")
    return rebase(depot_profile(), "depot")


def classes(profile_path):
    """By bytes."""
    contexts = json.loads(mpconv("show", profile_path, "--format=json").out)["contexts"]
    return {context["bytes"]: context["class"] for context in contexts}


def test_every_hint_survives_a_reformatting_with_renames():
    rebase_depot(("\n  ", "\n\n    "), ("make", "produce"), ("shelve", "put_away"))
    assert cold_sizes("depot.profdata") == set()
    assert cold_sizes("rebased.profdata") == HINTED_SIZES


def test_a_new_call_in_the_place_of_one_that_is_gone_gets_no_hint():
    report = rebase_depot(("  kept = make(2000);\n", "  kept = idle(2);\n"),
                          ("  kept = idle(1);\n  kept = new char[1000];\n", "  kept = idle(1);\n"),
                          ("  kept = make(8000);\n", "  idle(0);\n  kept = make(8000);\n"))
    assert [(loss["function"], loss["cause"], loss["cold_bytes"]) for loss in report["losses"]] == [
        ("fill_cache()", "call-gone", 2000), ("load_table()", "call-gone", 1000)]
    assert cold_sizes("rebased.profdata") == HINTED_SIZES - {1000, 2000}


TWO_CALLS = """
APART char *grab(int size) {
  return keep(new char[size]);
}
APART void load(bool is_brief) {
  if (is_brief)
    drop(grab(10));
  else
    keep(grab(9000));
  keep("");
}
int main() {
  for (int i = 0; i < *keep(&seconds_now) / 500; i++)
    load(*keep(&i));
  age();
}
"""


def test_a_cold_context_that_collides_with_a_busy_one_is_not_cold():
    old = profile(TWO_CALLS, "old")
    assert classes(old) == {10: "notcold", 9000: "cold"}
    text = edited(TWO_CALLS, ("  if (is_brief)\n    drop(grab(10));\n  else\n    keep(grab(9000));\n",
                              "  char *block = grab(is_brief ? 10 : 9000);\n  if (is_brief)\n    drop(block);\n"))
    report = rebase(old, build(text, "new"))
    assert "lost" not in fates(report) and report["no_longer_cold"]["bytes"] == 9000
    assert classes("rebased.profdata") == {9010: "notcold"}
