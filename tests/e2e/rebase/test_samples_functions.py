"""rebase on sample profiles whose functions were renamed, split or removed, and what it refuses."""
import re
from pathlib import Path

import pytest

from support import capped_mpconv, mpconv, profdata, run
from support.handmade import verify, write_file
from support.sample_releases import BINARIES, LINES, PROBES, SOURCES, Rebased, build, edited, releases

LEAF = "void leaf(int n) {\n  while (n > v)\n    n -= w * 3 + 1;\n  w = n ^ v;\n}\n"
MIDDLE = "void middle(int n) {\n  v = n / 5;\n  leaf(n);\n}\n"
LOOP = "  for (int i = 0; i < n; i++)\n    w += i * v;\n  middle(w);\n"
TOP = f"void top(int n) {{\n  a(n);\n{LOOP}  b(n);\n}}\n"
PROGRAM = LEAF + MIDDLE + TOP
NESTED = "top:700:1\n 1: 1\n 3: 99\n 4: middle:500\n  1: 20\n  2: leaf:400\n   1: 30\n   2: 70\n"
CONTEXTS = ("[top:4 @ middle:2 @ leaf]:400:30\n 1: 30\n 2: 70\n !Attributes: 2\n"
            "[top]:200:1\n 1: 1\n 3: 99\n[top:4 @ middle]:100:20\n 1: 20\n !Attributes: 2\n")
MIDDLE_GOES = (MIDDLE, ""), ("middle(w)", "leaf(w + 1)")


@pytest.mark.parametrize("options", [BINARIES + SOURCES, BINARIES], ids=["sources", "binaries"])
def test_a_function_that_nothing_calls_and_that_calls_nothing_is_known_by_its_text(options):
    body = "".join(f"  v = w {sign} {'n' * size};\n" for size, sign in enumerate("+-*/%", 1))
    function = f"void leaf(int n, int nn, int nnn, int nnnn, int nnnnn) {{\n{body}}}\n"
    releases(function, ("void leaf", "void other(int n) { while (n--) v++; }\nvoid twig"), ("  v = w -", "\n  v = w -"))
    rebased = Rebased("leaf:9:1\n 1: 4\n 2: 5\n", *options)
    assert (rebased.text, rebased.fates) == ("twig:9:1\n 1: 4\n 3: 5\n", {"renamed": 9})


def test_a_small_function_is_known_by_its_caller():
    releases("void tiny(void) { v++; }\nvoid top(void) {\n  tiny();\n}\n", ("tiny", "small"), ("v++", "v += w * 2"))
    assert Rebased("top:9:1\n 1: tiny:9\n  0: 9\n").text == "top:9:1\n 1: small:9\n  0: 9\n"


def test_a_lambda_that_takes_the_number_of_another_does_not_take_its_counts():
    source = "void top() {\n  [](int n) {\n    while (n > v) n -= w * 3 + 1;\n  }(1);\n  [](int) {}(3);\n}\n"
    releases(source, ("  [](int n) {", "  [](int n) {\n    if (!n) w = 0;\n  }(2);\n  [](int n) {"), name="app.cpp")
    assert Rebased("_ZZ3topvENK3$_0clEi:9:1\n 1: 9\n").text == "_ZZ3topvENK3$_1clEi:9:1\n 1: 9\n"


def test_the_instances_of_a_template_are_told_apart_by_their_names():
    source = "template <int N> void fill() {\n  while (v < N) w++;\n}\nvoid (*all[])() = {fill<80>, fill<120>};\n"
    releases(source, ("int N", "long N"), ("fill", "stock"), name="app.cpp")
    assert Rebased("_Z4fillILi80EEvv:9:1\n 1: 9\n").text == "_Z5stockILl80EEvv:9:1\n 1: 9\n"


def test_a_unique_suffix_follows_the_path():
    names = []
    for folder, name in ("old", "app.c"), ("new", "main.c"):
        build(folder, "static " + PROGRAM, (*LINES, "-funique-internal-linkage-names"), name)
        names += re.findall(r"\S*leaf\S*", run("llvm-nm-22", f"{folder}/app").out)
    assert names[0] != names[1] and Rebased(f"{names[0]}:9:1\n 1: 9\n").text == f"{names[1]}:9:1\n 1: 9\n"


def test_a_call_that_has_moved_takes_its_inlinee_along():
    releases(PROGRAM, ("  middle(w);\n", ""), ("  a(n);", "  if (n & 1) middle(v - 1);\n  a(n);"))
    assert Rebased(NESTED).text == edited(NESTED, ("1: 1\n 3: 99\n 4:", "2: 1\n 4: 99\n 1.1:"))


def test_what_was_below_a_function_that_is_gone_joins_the_top_level():
    releases(PROGRAM, *MIDDLE_GOES)
    rebased = Rebased(NESTED + "leaf:40:3\n 1: 3\n")
    assert rebased.text == "leaf:440:33\n 1: 33\n 2: 70\ntop:200:1\n 1: 1\n 3: 99\n"
    assert rebased.fates == {"unchanged": 103, "rerouted": 100, "lost": 20}
    assert rebased.losses == {("middle", "function-gone"): 20}
    # Contexts that collide add up, and one with no caller is not to be inlined.
    assert Rebased(CONTEXTS + "[leaf]:40:3\n 1: 3\n").text == \
        "[leaf]:440:33\n 1: 33\n 2: 70\n[top]:200:1\n 1: 1\n 3: 99\n"
    assert Rebased("[top]:9:1\n 1: 9\n[middle:2 @ leaf]:0:0\n 1: 0\n").text == "[top]:9:1\n 1: 9\n"
    # The top level has the counts of a copy already, and needs no word that something did not run.
    for inlinee in "  1: 30\n  !Attributes: 4\n", "  1: 0\n":
        rebased = Rebased(f"top:200:1\n 1: 1\nmiddle:30:1\n 2: leaf:30\n{inlinee}")
        assert (rebased.text, rebased.fates) == ("top:200:1\n 1: 1\n", {"unchanged": 1})


def test_an_inlinee_whose_call_is_gone_joins_the_top_level():
    releases(PROGRAM, ("middle(w)", "c(w)"))
    assert Rebased(NESTED).text == "middle:500:20\n 1: 20\n 2: leaf:400\n  1: 30\n  2: 70\ntop:200:1\n 1: 1\n 3: 99\n"


def test_code_that_moves_into_a_new_function_is_inlined_where_it_was():
    releases(PROGRAM, (LOOP, "  sum(n);\n"), ("void top", f"void sum(int n) {{\n{LOOP}}}\nvoid top"))
    rebased = Rebased(NESTED)
    assert rebased.text == ("top:700:1\n 1: 1\n 2: sum:698\n  2: 99\n  3: middle:500\n   1: 20\n   2: leaf:400\n"
                            "    1: 30\n    2: 70\n")
    assert rebased.fates == {"unchanged": 1, "rerouted": 219}
    assert Rebased(CONTEXTS).text == (
        "[top:2 @ sum:3 @ middle:2 @ leaf]:400:30\n 1: 30\n 2: 70\n !Attributes: 2\n"
        "[top:2 @ sum]:198:0\n 2: 99\n !Attributes: 2\n[top:2 @ sum:3 @ middle]:100:20\n 1: 20\n !Attributes: 2\n"
        "[top]:2:1\n 1: 1\n")


def test_a_new_function_with_new_code_gets_only_the_call_that_it_passes_on():
    guard = "void guard(int n) {\n  if (p && v != 77) p(v >> 2);\n  w += 1 * v;\n  while (--v) c(v);\n  middle(n);\n}\n"
    releases(PROGRAM, (LOOP, "  guard(n);\n"), ("void top", guard + "void top"))
    rebased = Rebased(NESTED)
    assert " 2: guard:500\n  4: middle:500\n" in rebased.text and rebased.losses == {("top", "line-gone"): 99}


def symbol_list(*names):
    write_file("symbols.txt", "".join(f"{name}\n" for name in names))
    profdata("merge", "--sample", "--extbinary", "--prof-sym-list=symbols.txt", "old.txt", "-o", "old.prof")
    mpconv("rebase", "old.prof", *BINARIES, *SOURCES, "-o", "new.prof")
    return profdata("show", "--sample", "--show-prof-sym-list", "new.prof").out.split("========\n")[1].split()


def test_nothing_that_may_run_is_left_looking_cold():
    idle = "void deep(void) {}\nvoid woken(void) { deep(); }\nvoid idle(int n) {\n  while (n--) a(v * w);\n}\n"
    releases(idle + PROGRAM, ("  b(n);", "  b(n); woken();"), ("idle", "asleep"), ("  v = n / 5;\n", ""),
             (LEAF, "void leaf(int count)\n{\n  if (!p) return;\n  do p(--count);\n  while (count);\n}\n"))
    rebased = Rebased("top:900:1\n 1: 90\nleaf:7:1\n 1: 7\nmiddle:5:1\n 1: 5\n 2: 0\n 2: deep:0\n  0: 0\n")
    assert rebased.text == "top:900:1\n 1: 90\n"
    assert rebased.losses == {("leaf", "rewritten"): 7, ("middle", "line-gone"): 5}
    assert symbol_list("top", "middle", "leaf", "woken", "deep", "idle", "far") == ["asleep", "far", "top"]


def test_the_functions_of_a_library_that_was_not_given_stay():
    releases(PROGRAM, ("  while", "\n  while"))
    library = "far:50:1\n 7: 20\n 8: leaf:30\n  1: 30\n"
    rebased = Rebased(library + "leaf:9:1\n 1: 9\n")
    assert (rebased.text, rebased.unjudged) == (library + "leaf:9:1\n 2: 9\n", 50)
    build("library", "void far(void) {\n  v++;\n}\n")
    Path("library/app").rename("old/libfar.so")
    rebased = Rebased("far:50:1\n 1: 50\nleaf:9:1\n 1: 9\n", *BINARIES, "--before-binary=old/libfar.so")
    assert (rebased.text, rebased.unjudged) == ("far:50:1\n 1: 50\nleaf:9:1\n 2: 9\n", 50)


def checksums(folder, source="app.c"):
    ir = run("clang-22", *PROBES, "-S", "-emit-llvm", "-o", "-", f"{folder}/{source}").out
    return {name: int(checksum) for checksum, name in re.findall(r'i64 (\d+), !"([\w$]+)"}', ir)}


def test_by_probes_a_renamed_function_is_carried_if_its_checksum_holds():
    twins = "void one(void) { v++; }\nvoid two(void) { w++; }\nvoid both(void) { one(); two(); }\nvoid lone(void) {}\n"
    releases(twins + PROGRAM, ("one(", "first("), ("two", "second"), ("top", "summit"), ("lfirst", "other"),
             ("  v = n / 5;", "  if (n) v = n / 5;"), ("leaf", "twig"), flags=PROBES)
    sums = checksums("old")

    def node(name, count, lines="", was=None):
        return f"{name}:{count}:{count}\n 1: {count}\n{lines} !CFGChecksum: {sums[was or name]}\n"

    def stale(callee):
        return node("middle", 5, f" 2: {callee}:1\n  1: 1\n  !CFGChecksum: {sums['leaf']}\n") + node("lone", 3)

    rebased = Rebased(node("both", 90, " 2: 0 one:80\n 3: 0 two:70\n") + node("one", 80) + node("two", 70)
                      + node("top", 50) + stale("leaf"), "--binary=new/app")
    # What is lost stays, for clang to salvage.
    assert rebased.text == (node("both", 90, " 2: 0 first:80\n 3: 0 second:70\n") + node("first", 80, was="one")
                            + node("second", 70, was="two") + node("summit", 50, was="top") + stale("twig"))
    assert rebased.losses == {("middle", "checksum-changed"): 6, ("lone", "function-gone"): 3}
    freshness = verify("new.txt", "--binary=new/app")["files"][0]["freshness"]
    assert freshness["match_percent"] == pytest.approx(100 * 290 / 299, abs=0.01)
    mpconv("convert", "old.txt", "--use-md5", "-o", "old.prof")
    assert "warning" not in mpconv("rebase", "old.prof", "--binary=new/app", "-o", "new.prof").err
    mpconv("diff", "--exact", "new.prof", "new.txt")


def test_by_probes_a_checksum_alone_is_not_enough_for_a_plain_function_or_an_old_one():
    leaf = edited(LEAF, ("  w = n", "  if (v) w = n"))
    old = "void lone(void) {}\n" + leaf + leaf.replace("leaf", "twin") + "void top(int n) { if (n) v++; }\n"
    releases(old, ("lone", "other"), (leaf, ""), flags=PROBES)
    sums = checksums("old")
    profile = "".join(f"{name}:{count}:1\n 1: {count}\n !CFGChecksum: {sums[name]}\n"
                      for name, count in (("top", 9), ("leaf", 2), ("lone", 1)))
    assert Rebased(profile, *BINARIES).text == profile


def test_by_probes_a_lambda_is_followed_to_its_new_number():
    bodies = "while (n > v) n -= w;", "if (n) a(1);", "if (n) v++; else w++;"
    lambdas = [f"  [](int n) {{ {body} }}(1);\n" for body in bodies]
    names = [f"_ZZ3topvENK3$_{number}clEi" for number in range(3)]
    releases(f"void top() {{\n{''.join(lambdas)}}}\n", (lambdas[0], ""), ("else w++", "else if (w) w++"),
             flags=PROBES, name="app.cpp")
    sums = checksums("old", "app.cpp")
    nodes = [f":{count}:1\n 1: {count}\n !CFGChecksum: {sums[name]}\n" for name, count in zip(names, (1, 90, 2))]
    calls = "".join(f" {probe}: 0 {name}:1\n" for probe, name in enumerate(names, 2))
    top = f"_Z3topv:9:1\n 1: 9\n{calls} !CFGChecksum: {sums['_Z3topv']}\n"
    rebased = Rebased(top + "".join(name + node for name, node in zip(names, nodes)), *BINARIES)
    # The one that is gone cannot stay under a name that another has taken.
    assert rebased.text.startswith(names[0] + nodes[1]) and nodes[0] not in rebased.text
    assert rebased.fates == {"renamed": 90, "lost": 12}


def test_by_probes_a_function_without_code_takes_its_name_from_its_probes():
    releases("static int same(int n) { return n; }\nvoid top(int n) { v = same(n); }\n", flags=(*PROBES, "-O2"))
    sums = checksums("old")
    profile = f"top:9:1\n 1: 9\n 2: same:9\n  1: 9\n  !CFGChecksum: {sums['same']}\n !CFGChecksum: {sums['top']}\n"
    mpconv("convert", write_file("old.txt", profile), "--use-md5", "-o", "old.prof")
    assert Rebased(Path("old.prof")).text == profile


def test_a_callee_that_was_replaced_is_compared_once_for_all_its_calls():
    for folder, name, step in ("old", "was", "v = w + {};"), ("new", "is", "if (!p) return {}, (void)0;"):
        body = "".join(f"  {step.format(number)}\n" for number in range(250))
        calls = "".join(f"  {name}({number} * 2 + 8 / 4 - 9 % 7 + 1 - v);\n" for number in range(1000))
        build(folder, f"void {name}(int n) {{\n{body}}}\nvoid top(void) {{\n{calls}}}\n")
    write_file("old.txt", "top:9:1\n 1: 9\nwas:1:1\n 1: 1\n")
    assert "function-gone" in capped_mpconv("rebase", "old.txt", *BINARIES, *SOURCES, "-o", "new.txt", mib=400).err


def test_a_few_counts_that_fit_only_the_later_binary_show_a_swap_or_are_noted():
    releases(PROGRAM, ("  v = n / 5;", "\n  v = n / 5;"), ("  b(n);", "\n  b(n);"))
    profile = "leaf:900:1\n 1: 900\nmiddle:9:1\n 1: 9\n"
    done = mpconv("rebase", write_file("old.txt", profile), "--binary=old/app", "--before-binary=new/app", "-o",
                  "new.txt", status=2)
    assert "already fits old/app" in done.err
    rebased = Rebased("top:900:1\n 5: 900\nmiddle:9:1\n 4: 9\n")
    assert rebased.unjudged == 9 and "1 function do not fit --before-binary" in rebased.err


def test_the_two_binaries_are_not_taken_the_wrong_way_round():
    """Too little has moved for the later binary alone to show it."""
    releases(PROGRAM, ("  b(n);", "\n  b(n);"))
    done = mpconv("rebase", write_file("old.txt", "top:9:1\n 1: 3\n 2: 3\n 3: 3\n 5: 3\n"), "--binary=old/app",
                  "--before-binary=new/app", "-o", "new.txt", status=2)
    assert "it was not made with new/app" in done.err


def test_what_does_not_belong_together_is_refused_and_the_older_output_stays():
    releases(PROGRAM + "int main(void) {\n  top(1);\n}\n", ("{\n", "{\n\n\n"))
    build("sibling", "int main(void) {\n  a(1);\n}\n")
    build("bare", PROGRAM, ())
    build("terse", PROGRAM, ("-gmlt",))
    build("other", "void report(void) {\n  c(v);\n}\nint main(void) {\n  report();\n}\n")
    run("gcc", "-g", "-shared", "-fPIC", "new/app.c", "-o", "by-gcc")
    write_file("old.txt", NESTED + "main:1:1\n 1: 1\n")
    write_file("probes.txt", "top:9:1\n 1: 9\n !CFGChecksum: 7\n")
    write_file("idle.txt", "top:0:0\n 1: 0\n")
    old, new = BINARIES
    for words, message in [
        (["old.txt", new], "name that build with --before-binary"),
        (["old.txt", old, "--binary=bare/app"], "bare/app: error: it has no debug information"),
        (["old.txt", new, "--before-binary=terse/app"], "or with -gmlt -fdebug-info-for-profiling"),
        (["old.txt", "--binary=old/app", "--before-binary=new/app"], "it was not made with new/app"),
        (["old.txt", new, "--before-binary=sibling/app"], "it was not made with sibling/app"),
        (["old.txt", old, "--binary=other/app"], "is another program; give --binary a later build"),
        (["old.txt", old, new, "--before-source=new"], "give --before-source the very sources"),
        (["old.txt", old, new, "--source=old"], "give --source the very sources"),
        (["old.txt", old, "--binary=by-gcc"], "give --binary a build by clang"),
        (["probes.txt", new], "build with -fpseudo-probe-for-profiling"),
        (["idle.txt", old, new], "it has no samples"),
    ]:
        assert message in mpconv("rebase", *words, "-o", write_file("new.txt", "older"), status=2).err, words
        assert Path("new.txt").read_text() == "older"
