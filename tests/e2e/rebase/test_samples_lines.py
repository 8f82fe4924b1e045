"""rebase on sample profiles by lines: where each count, inlinee and target goes."""
from pathlib import Path

import pytest

from support import capped_mpconv, mpconv, profdata
from support.handmade import write_file
from support.sample_releases import (BINARIES, DECLARATIONS, LINES, PROBES, SOURCES, Rebased, build, edited, forge,
                                     releases)

WORK = """void work(int n) {
  v = n + 1;
  if (v > 3) w = v * 2;
  a(n);
  w -= 7;
  b(w);
}
"""
PROFILE = "work:900:10\n 1: 10\n 2: 20\n 2.1: 30\n 3: 40 a:40\n 4: 50\n 5: 0\n"


def both_ways(profile):
    """The sources and the binaries alone must agree."""
    exact, estimated = Rebased(profile), Rebased(profile, *BINARIES)
    assert (exact.text, exact.fates) == (estimated.text, estimated.fates)
    assert "calls and columns alone" in estimated.err and "calls and columns alone" not in exact.err
    return exact


def test_counts_follow_their_lines_and_new_code_gets_none():
    releases(WORK, ("  a(n);", "  // A remark.\n  while (w < v) c(w++ % 5);\n  a(n);"))
    rebased = both_ways(PROFILE)
    assert rebased.text == "work:900:10\n 1: 10\n 2: 20\n 2.1: 30\n 5: 40 a:40\n 6: 50\n 7: 0\n"
    assert rebased.fates == {"unchanged": 60, "moved": 90}


def test_a_line_that_is_split_gives_each_piece_its_count():
    releases(WORK, ("n + 1;", "n\n    + 1;"), (") w =", ")\n    w ="))
    assert both_ways(PROFILE).text == "work:900:10\n 1: 10\n 2: 10\n 3: 20\n 4: 30\n 5: 40 a:40\n 6: 50\n 7: 0\n"


def test_lines_that_are_joined_get_their_discriminators_and_the_greatest_count():
    releases(WORK, ("+ 1;\n", "+ 1;"), ("* 2;\n", "* 2;"))
    assert both_ways(PROFILE).text == "work:900:10\n 1: 20\n 1.1: 30\n 1.2: 40 a:40\n 2: 50\n 3: 0\n"


def test_a_line_that_is_gone_is_reported_and_leaves_the_total():
    releases(WORK, ("  w -= 7;\n", ""))
    rebased = both_ways(PROFILE)
    assert rebased.text == "work:600:10\n 1: 10\n 2: 20\n 2.1: 30\n 3: 40 a:40\n 4: 0\n"
    assert rebased.losses == {("work", "line-gone"): 50}


def test_a_line_that_shares_only_a_sign_with_another_does_not_become_it():
    releases(WORK, ("w -= 7;", "if (!p) return;"))
    assert Rebased(PROFILE).losses == {("work", "line-gone"): 50}


def test_renamed_variables_change_nothing():
    releases(WORK, ("int n", "int size"), ("(n)", "(size)"), ("n + 1", "size - 2"))
    assert Rebased(PROFILE).text == PROFILE


def test_the_prologue_follows_the_opening_brace():
    head = "__attribute__((noinline, used)) void work(int n) {"
    releases(edited(WORK, ("void work(int n) {", head)), (" void work(int n) {", " void\nwork(int n)\n{"))
    assert Rebased("work:9:1\n 0: 4\n 1: 5\n").text == "work:9:1\n 1: 4\n 2: 5\n"


def test_a_lambda_that_leaves_the_line_of_its_call_keeps_its_counts():
    call = "  run(v + 1, w - 2, v * w / 3, v % 4, v ^ w, [](int n) { w += n; });\n"
    source = f"template <class F> void run(int, int, int, int, int, F f) {{ f(1); }}\nvoid top() {{\n{call}}}\n"
    releases(source, (" [](int n) { w", "\n    [](int n) {\n  w"), name="app.cpp")
    assert " 1: 9\n" in Rebased("_ZZ3topvENK3$_0clEi:9:1\n 0: 9\n").text


@pytest.mark.parametrize("text, is_read", [('R"x(\n)" src/*.c\n)x"', True), ('"\\\nsrc/*.c"', False)])
def test_a_string_of_several_lines_hides_no_code(text, is_read):
    releases(f"const char *files = {text};\n" + WORK, ("files", "paths"), ("  a(n)", "\n  a(n)"), name="app.cpp")
    rebased = Rebased("_Z4worki:9:1\n 1: 4\n 3: 5\n")
    assert (rebased.text, "note" not in rebased.err) == ("_Z4worki:9:1\n 1: 4\n 4: 5\n", is_read)


def test_a_source_with_openmp_belongs_to_its_binary():
    loop = "#pragma omp parallel for reduction(+: n)\n  for (int i = 0; i < 9; i++) n += v;\n"
    releases(edited(WORK, ("  b(w);\n", loop)), ("  a(n)", "\n  a(n)"), flags=(*LINES, "-fopenmp"))
    assert Rebased("work:9:1\n 3: 9\n").text == "work:9:1\n 4: 9\n"


def test_blocks_that_change_places_keep_their_counts():
    first = "  case 1:\n    v = w + 1;\n    w++;\n    break;\n"
    second = "  case 2:\n    v = w * n;\n    w++;\n    break;\n"
    releases(f"void work(int n) {{\n  switch (n) {{\n{first}{second}  }}\n}}\n", (first + second, second + first))
    assert Rebased("work:60:1\n 3: 10\n 4: 11\n 7: 20\n 8: 21\n").text == "work:60:1\n 3: 20\n 4: 21\n 7: 10\n 8: 11\n"


def test_code_that_is_switched_off_draws_no_counts():
    releases(WORK, ("  v = n + 1;\n", "  v = n + 1;\n  c(0);\n"),
             ("  w -= 7;\n", "  c(1);\n#if 0\n  w -= 7;\n#endif\n  w -= 7;\n  c(2);\n"))
    assert " 9: 50\n" in Rebased(PROFILE).text


def test_the_calls_of_a_macro_that_has_changed():
    releases("#define BOTH a(1), b(2)\nvoid work(void) {\n  BOTH;\n}\n", ("BOTH a", "BOTH c(0), a"))
    assert both_ways("work:30:1\n 1: 10 a:10\n 1.1: 20 b:20\n").text == "work:30:1\n 1.1: 10 a:10\n 1.2: 20 b:20\n"


def test_counts_from_line_0_follow_the_start_of_their_function():
    releases(WORK, ("void work", "\n\n\nvoid work"))
    assert Rebased("work:9:1\n 1: 4\n 65534: 5\n").text == "work:9:1\n 1: 4\n 65531: 5\n"


def test_code_that_is_included_moves_with_its_own_file():
    for folder, top in ("old", 60), ("new", 70):
        Path(folder).mkdir()
        write_file(f"{folder}/steps.def", "\n" * top + "v++;\n")
    releases(edited(WORK, ("b(w);", 'b(w);\n#include "steps.def"')))
    assert Rebased("work:9:1\n 1: 4\n 59: 5\n").text == "work:9:1\n 1: 4\n 69: 5\n"


def test_targets_and_vtables_follow_an_indirect_call():
    releases("void one(int n) { v += n; w = v / 3; }\nvoid gone(int n) {}\n" + edited(WORK, ("a(n)", "p(n)")),
             ("  p(n)", "\n  p(n)"), ("void one", "void first"), ("void gone(int n) {}", ""))
    rebased = Rebased("work:90:1\n 3: 90 one:60 gone:20 far:10\n 3: vtables _ZTV1A:90 \n")
    assert rebased.text == "work:90:1\n 4: 90 first:60 far:10\n 4: vtables _ZTV1A:90 \n"


def test_flow_sensitive_discriminators_keep_the_part_that_passes_add():
    releases(WORK, (") w =", ")\n    w ="), flags=(*LINES, "-mllvm", "-enable-fs-discriminator"))
    rebased = Rebased("work:60:1\n 2.256: 10\n 2.1: 20\n 2.257: 30\n")
    assert rebased.text == "work:60:1\n 2.256: 10\n 3: 20\n 3.256: 30\n"


@pytest.mark.parametrize("flags", [("-g",), PROBES], ids=["plain", "probes"])
def test_a_later_build_without_discriminators(flags):
    build("old", edited(WORK, ("w -= 7;", "if (w) v--;")))
    build("new", edited(WORK, ("w -= 7;", "if (w) v--;"), (") w =", ")\n    w =")), flags=flags)
    rebased = Rebased("work:60:1\n 2: 20\n 2.1: 30\n 4.1: 10\n")
    assert rebased.text == "work:60:1\n 2: 20\n 3: 30\n 5.1: 10\n"
    assert "-fdebug-info-for-profiling" in rebased.err


def test_without_sources_a_line_that_is_optimised_otherwise_goes_with_its_neighbours():
    releases(WORK, ("  v = n", "\n  v = n"), ("if (v > 3) w = v * 2;", "w++;"))
    assert " 3: 20\n" in Rebased(PROFILE, *BINARIES).text


def test_a_line_that_has_no_code_any_more_gets_no_count():
    releases("#define STEP a(n)\n" + edited(WORK, ("a(n)", "STEP")), ("STEP a(n)", "STEP for (;;) a(n)"))
    assert Rebased(PROFILE).losses == {("work", "optimised-away"): 50}
    mpconv("verify", "new.txt", "--binary=new/app", "--min-match=100")


def test_the_optimiser_leaves_other_code_of_a_changed_line():
    forge("old", "  MACRO(v, w);\n  v = w + v;\n",
          [(2, 3, 0, "nop"), (2, 3, 1, "nop"), (2, 3, 2, "nop"), (3, 5, 0, "nop"), (3, 9, 1, "nop")])
    forge("new", "  MACRO(v, w, 1);\n  v = w + v + 1;\n", [(2, 3, 0, "nop"), (2, 3, 2, "nop"), (3, 5, 0, "nop")])
    profile = "work:90:1\n 2: 10\n 2.1: 20\n 2.2: 30\n 3: 10\n 3.1: 20\n"
    assert Rebased(profile).text == profile


def test_an_inlinee_stays_where_its_call_has_left_no_trace_or_is_indirect_again():
    lines = "  v = a(1);\n  p(2);\n"
    forge("old", lines, [(2, 5, 0, "nop"), (2, 7, 0, "call a@PLT"), (3, 3, 0, "call b@PLT")])
    forge("new", "\n" + lines, [(3, 5, 0, "nop"), (4, 3, 0, "call *%rax")])
    assert Rebased("work:9:1\n 0: 1\n 2: a:3\n  1: 3\n 3: b:5\n  1: 5\n").text == \
        "work:9:1\n 0: 1\n 3: a:3\n  1: 3\n 4: b:5\n  1: 5\n"


def test_a_call_that_leaves_its_line_is_not_left_with_a_count_of_0():
    releases(edited(WORK, ("v = n + 1;", "v = n + 1, c(3);")), (", c(3)", ""), ("  b(w);", "  b(w);\n  c(4);"))
    assert Rebased("work:9:1\n 1: 9 c:8\n").text == "work:9:1\n 1: 9\n 6: 8 c:8\n"


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("  ", "\t").encode(), lambda text: text.replace("  if", "/* \xe9 */ if").encode("latin-1")
], ids=["crlf", "mark", "tabs", "latin-1"])
def test_sources_as_users_save_them(save):
    build("old", save(DECLARATIONS + WORK))
    build("new", save(DECLARATIONS + edited(WORK, (") w =", ")\n    w ="))))
    rebased = Rebased(PROFILE)
    assert rebased.text == "work:900:10\n 1: 10\n 2: 20\n 3: 30\n 4: 40 a:40\n 5: 50\n 6: 0\n"
    assert "note" not in rebased.err


def test_sources_are_found_where_the_debug_information_says():
    for folder, text in ("old", WORK), ("new", edited(WORK, ("  a(n)", "\n  a(n)"))):
        build(folder, text, (*LINES, f"-fdebug-compilation-dir={Path(folder).resolve()}"))
    rebased = Rebased(PROFILE, *BINARIES)
    assert " 4: 40 a:40\n" in rebased.text and "note" not in rebased.err


def test_a_path_that_now_holds_the_new_text_is_not_taken_for_the_old():
    """The new text has a token wherever the old build has code."""
    flags = (*LINES, f"-fdebug-compilation-dir={Path('new').resolve()}")
    releases("void work(void) {\n  a(1);\n  b(1);\n  }\n", ("  a(1);", "  c(1);\n  a(1);"), flags=flags)
    assert Rebased("work:3:1\n 1: 1\n 2: 2\n", *BINARIES).text == "work:3:1\n 2: 1\n 3: 2\n"


def test_a_source_that_is_only_optimised_otherwise_is_not_taken_for_overwritten():
    source = "void work(int n) {\n  v = n;\n  LOOP w = n;\n}\n"
    build("old", source, (*LINES, "-DLOOP="))
    build("new", source, (*LINES, "-DLOOP=for (;;)"))
    rebased = Rebased("work:9:1\n 1: 4\n 3: 5\n")
    assert rebased.losses == {("work", "optimised-away"): 5} and "note" not in rebased.err


def test_a_function_of_100000_calls():
    """The assembler numbers the lines, since the compiler would take long over them."""
    count, added = 100000, 5000
    for folder, callees in ("old", range(count)), ("new", [*range(9), *[7] * added, *range(9, count - 9), *range(9)]):
        calls = [("abc"[number % 7 % 3], number) for number in callees]
        forge(folder, "".join(f"  {name}({number});\n" for name, number in calls),
              [(offset, 3, 0, f"call {name}@PLT") for offset, (name, _) in enumerate(calls, 2)])
    write_file("old.txt", "work:900:1\n" + "".join(f" {line}: {line}\n" for line in range(2, 30000)))
    capped_mpconv("rebase", "old.txt", *BINARIES, *SOURCES, "-o", "new.txt", mib=400, seconds=10)
    assert f" {20000 + added}: 20000\n" in Path("new.txt").read_text()


def test_a_profile_of_guids():
    releases(WORK, ("void work", "void toil"), ("  a(n)", "\n  a(n)"))
    mpconv("convert", write_file("old.txt", PROFILE), "--use-md5", "-o", "old.prof")
    mpconv("rebase", "old.prof", *BINARIES, *SOURCES, "-o", "new.prof")
    mpconv("diff", "--exact", "new.prof", write_file("wanted.txt", Rebased(PROFILE).text))
    assert "900, 10, 6 sampled lines" in profdata("show", "--sample", "new.prof").out
