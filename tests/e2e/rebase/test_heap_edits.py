"""After an edit that changes no allocation, a rebased heap profile is the one that a new run gives."""
import json

import pytest

from support import mpconv
from support.rebasing import HELPER, LOAD, build, differences, edited, fates, old_profile, profile, rebase

CONTAINERS = """
#include <map>
#include <vector>
struct Row { long cells[8]; };
APART void fill(std::vector<Row> &rows) {
  Row row = {};
  rows.push_back(row);
}
APART void index(std::map<int, Row> &rows) {
  rows[1].cells[0]++;
}
int main() {
  std::vector<Row> kept;
  fill(kept);
  { std::vector<Row> brief; fill(brief); }
  std::map<int, Row> rows;
  index(rows);
  age();
}
"""
# Only the last instances are called by name. The others share everything but theirs.
VERSIONED = """
namespace v1 {
struct Shape { virtual char *draw() = 0; };
template <int N> struct Tile : Shape { char *draw() override { return keep(new char[N]); } };
template <int N> APART char *plain() { return keep(new char[N]); }
}
APART void paint(v1::Shape *shape) { keep(keep(shape)->draw()); }
v1::Tile<100> small;
v1::Tile<200> large;
int main() {
  paint(&small);
  paint(&large);
  v1::plain<10>();
  v1::plain<20>();
  age();
}
"""
SINGLE = """
APART void load() {
  keep(new char[100]);
}
int main() {
  load();
  drop(new char[800]);
  age();
}
"""
# Two calls have one position.
CHAINED = """
namespace lib {
struct Table {
  APART Table &self() { return *keep(this); }
  APART char *operator[](int size) { return keep(new char[size]); }
};
APART void read(Table &table) { keep(table.self()[100]); }
}
int main() {
  lib::Table table;
  read(table);
  age();
}
"""
# Both lambdas call one helper, and only a pointer leads to what is instantiated for them.
LAMBDAS = """
APART char *grab(int size) { return keep(new char[size]); }
template <class Task> APART void invoke(void *task) { (*(Task *)task)(); keep(""); }
struct Job {
  void (*run)(void *);
  void *task;
  template <class Task> Job(Task &&task) : run(invoke<Task>), task(&task) {}
};
APART void post(Job job) { keep(job.run)(job.task); keep(""); }
APART void load() {
  post([] { keep(grab(1000)); });
  post([] { char *block = grab(20); drop(block); });
  keep("");
}
int main() {
  load();
  age();
}
"""

# A program, the replacements in it, and the bytes by fate.
EDITS = {
    "lines added": (HELPER, [(LOAD, LOAD + "  // Three.\n\n")], {"unchanged": 40, "moved": 6000}),
    "indented": (HELPER, [("\n  ", "\n\t")], {"moved": 6040}),
    "statements swapped": (HELPER, [("  load();\n  serve();", "  serve();\n  load();")], {"moved": 6040}),
    "renamed": (HELPER, [("load", "read")], {"unchanged": 40, "renamed": 6000}),
    "renamed and shifted": (HELPER, [("grab", "take"), ("size) {\n", "size) {\n\n"), (LOAD, "APART void read() {\n\n"),
                                     ("load", "read")], {"renamed": 6040}),
    "renamed and indented": (SINGLE, [("load", "read"), ("\n  keep", "\n\tkeep")], {"unchanged": 800, "renamed": 100}),
    "renamed and reformatted": (SINGLE, [("load", "read"), ("\n  ", "\n\n\t")], {"moved": 800, "renamed": 100}),
    "another signature": (HELPER, [("int size", "long size")], {"renamed": 6040}),
    "into a namespace": (HELPER, [("APART char *grab", "namespace shop {\nAPART char *grab"),
                                  ("int main", "}\nusing namespace shop;\nint main")], {"renamed": 6040}),
    "inlined by hand for one caller": (HELPER,
                                       [(f"grab({size})", f"keep(new char[{size}])") for size in (3000, 2000, 1000)],
                                       {"unchanged": 40, "rerouted": 6000}),
    "inlined by hand, the first call in its place": (
        HELPER, [(f"grab({size});", f'new char[{size}];\n  keep(first);') for size in (3000, 2000, 1000)],
        {"unchanged": 40, "rerouted": 6000}),
    "extracted": (HELPER, [(LOAD, "void load_all();\nAPART void load() {\n  load_all();\n  keep(\"\");\n}\n"
                                  "APART void load_all() {\n")],
                  {"unchanged": 40, "rerouted": 6000}),
    "a wrapper added": (HELPER, [("APART void serve",
                                  "APART char *small() {\n  return keep(grab(40));\n}\nAPART void serve"),
                                 ("drop(grab(40))", "drop(small())")], {"unchanged": 6000, "rerouted": 40}),
    "a call moved up": (HELPER, [("  drop(grab(40));\n", ""), ("  serve();\n", "  serve();\n  drop(grab(40));\n")],
                        {"unchanged": 6000, "rerouted": 40}),
    "a helper that is now inlined": (HELPER, [("APART char *grab", "inline char *grab"), (LOAD, LOAD + "\n")],
                                     {"unchanged": 40, "moved": 6000}),
    "another overload": (CONTAINERS, [("push_back(row)", "push_back(Row(row))")], None),
    "instantiated afresh": (CONTAINERS, [("Row", "Line")], None),
    "a lambda added before others": (LAMBDAS, [(LOAD, "APART void load() { keep(+[] {});\n")], {"renamed": 1020}),
    "the function around like lambdas renamed": (
        edited(LAMBDAS, ("char *block = grab(20); drop(block)", "drop(grab(20))")),
        [("load", "read")], {"renamed": 1020}),
    "a namespace nested": (CHAINED, [("lib", "acme::lib")], {"renamed": 100}),
    "a namespace renamed": (VERSIONED, [("v1", "v2_0")], {"renamed": 330}),
}


@pytest.mark.parametrize("name", EDITS)
def test_the_result_equals_a_fresh_profile(name):
    text, replacements, expected = EDITS[name]
    old = old_profile(text)
    text = edited(text, *replacements)
    report = rebase(old, build(text, "new"))
    assert differences("rebased.profdata", profile(text, "new")) == ""
    assert fates(report) == expected or not expected and "lost" not in fates(report)


def test_another_function_in_the_place_of_one_that_is_gone_does_not_inherit_its_class():
    text = edited(SINGLE, ("load() {\n  keep(new", "scratch() {\n  int size = 100;\n  (void)drop(new"),
                  ("load", "scratch"))
    assert fates(rebase(old_profile(SINGLE), build(text, "new"))) == {"unchanged": 800, "lost": 100}


def test_a_lambda_that_is_gone_does_not_leave_its_class_to_the_one_that_has_its_number():
    text = edited(LAMBDAS, ("post([] { keep(grab(1000)); });", ""))
    assert fates(rebase(old_profile(LAMBDAS), build(text, "new"))) == {"renamed": 20, "lost": 1000}


def test_an_unrelated_allocation_elsewhere_in_the_function_does_not_inherit_from_one_that_is_gone():
    text = edited(CONTAINERS, ("rows.push_back(row);", "\n  std::vector<short> scratch(30);\n  keep(&scratch);"))
    assert fates(rebase(old_profile(CONTAINERS), build(text, "new")))["lost"] == 128
    contexts = json.loads(mpconv("show", "rebased.profdata", "--format=json").out)["contexts"]
    cold = json.dumps([context for context in contexts if context["class"] == "cold"])
    assert "push_back" in cold and "<short>" not in cold


def test_another_method_of_the_container_takes_over_on_any_line():
    text = edited(CONTAINERS, ("  rows.push_back(row);\n", "  if (keep(&row))\n    rows.insert(rows.end(), row);\n"))
    assert "lost" not in fates(rebase(old_profile(CONTAINERS), build(text, "new")))
