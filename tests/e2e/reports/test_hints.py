"""The hints that verify predicts, beside those that reach the allocator in a build with ThinLTO."""
import re
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, run
from support.handmade import COLD, frame, site, verify, write_file, write_sites
from support.heap_files import PROFILING_FLAGS, record
from support.hinted_builds import HINTED_SIZES, PLAIN, cold_sizes, depot_profile, write_depot

NEVER = {300: "not-from-new", 500: "indirect-call"}


def judged(profile, *args):
    return verify(profile, *args)["files"][0]


def depot_hints(*flags, edits=()):
    run("clang++-22", *(flags or PLAIN), write_depot(*edits), "-o", "depot")
    return judged(depot_profile(), "--binary=depot")["hints"]


def causes(entries):
    return {entry["bytes"]: entry["cause"] for entry in entries}


def rules(report):
    return {finding["rule"] for finding in report["findings"] if finding["severity"] == "error"}


# The edit, and for each size that loses its hint the function to blame and the cause.
EDITS = {
    "none": ([], {}),
    "outer-caller": ([("int main() {", "int main() {\n\n")], {}),
    "caller-that-is-not-cold": ([("reply() {", "reply() {\n")], {}),
    "allocation": ([("  kept = new char[1000]", "\n\n  kept = new char[1000]")], {1000: ("load_table", "lines-moved")}),
    "other-call-in-its-place": ([("load_table() {", "load_table() {\n")], {1000: ("load_table", "lines-moved")}),
    "library-call-in-its-place": ([("idle(1)", "getenv(\"X\")"), ("load_table() {", "load_table() {\n")],
                                  {1000: ("load_table", "lines-moved")}),
    "indented": ([("  kept = make(2000)", "   kept = make(2000)")], {2000: ("fill_cache", "column-moved")}),
    "deciding-caller": ([("fill_cache() {", "fill_cache() {\n")], {2000: ("fill_cache", "lines-moved")}),
    "caller-of-an-inlined-helper": ([("read_names() {", "read_names() {\n")], {4000: ("read_names", "lines-moved")}),
    "renamed": ([("fill_cache", "warm_up")], {2000: ("fill_cache", "function-gone")}),
    "call-removed": ([("kept = make(2000)", "kept = idle(2000)")], {2000: ("fill_cache", "call-gone")}),
    "last-of-equal-calls": ([("  kept = make(32000)", "\n  kept = make(32000)")], {32000: ("shelve", "lines-moved")}),
    "equal-calls": ([("shelve() {", "shelve() {\n")], {32000: ("shelve", "lines-moved")}),
    "caller-of-a-function-inlined-late": ([("read_atlas() {", "read_atlas() {\n")], {}),
    "malloc-moved-and-renamed": ([("from_c", "in_c"), ("struct Source {", "\nstruct Source {")], {}),
    "malloc-moved": ([("from_c() {", "from_c() {\n")], {}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_hints_that_are_predicted_arrive(edit):
    edits, lost = EDITS[edit]
    hints = depot_hints(edits=edits)
    assert cold_sizes("depot.profdata") == HINTED_SIZES - lost.keys()
    assert {entry["bytes"]: (entry["frame"]["function"].split("(")[0], entry["cause"])
            for entry in hints["lost"]} == lost
    assert causes(hints["never"]) == NEVER
    assert (hints["hinted_bytes"], hints["lost_bytes"]) == (sum(HINTED_SIZES) - sum(lost), sum(lost))
    assert hints["cold_bytes"] == sum(HINTED_SIZES) + hints["never_bytes"]
    assert hints["percent"] == pytest.approx(100 - 100 * sum(lost) / sum(HINTED_SIZES))


def test_a_lost_call_is_told_with_where_it_is_now():
    (lost,) = depot_hints(edits=EDITS["equal-calls"][0])["lost"]
    assert (lost["now"]["line"] - lost["frame"]["line"], lost["now"]["symbol"]) == (1, "_Z6shelvev")


@pytest.mark.parametrize("flags", ["-O0", "-Os", "-O3 -fno-plt", "-fno-pie -no-pie", "-static", "-fcf-protection",
                                   "--ld-path=ld.lld-22 -flto=thin -Wl,-z,now", "-fno-ident"])
def test_any_ordinary_build_of_the_same_source_loses_nothing(flags):
    hints = depot_hints("-O2", "-g", *flags.split())
    assert (hints["hinted_bytes"], causes(hints["never"])) == (sum(HINTED_SIZES), NEVER)


def test_the_build_that_took_the_hints_serves_too():
    write_depot()
    cold_sizes(depot_profile())
    assert ".memprof." in run("llvm-nm-22", "hinted").out
    assert judged("depot.profdata", "--binary=hinted")["hints"]["hinted_bytes"] == sum(HINTED_SIZES)


def test_the_gate_fails_on_lost_hints_alone_and_the_text_says_what_to_do():
    depot_hints(edits=EDITS["outer-caller"][0])
    gate = ("verify", "depot.profdata", "--binary=depot", "--strict", "--min-hinted")
    mpconv(*gate, 100)
    mpconv(*gate[:-1], "--min-match=50", status=1)
    depot_hints(edits=[*EDITS["allocation"][0], *EDITS["renamed"][0]])
    mpconv(*gate, 95)
    text = mpconv(*gate, 96, status=1).out
    assert "only 95.29% of the cold bytes" in text
    assert text.index("cold hints arrive") < text.index("of the bytes match")
    assert re.search(r"fill_cache  depot.cpp:\d+:10  the function is now warm_up\(\)\n"
                     r".*load_table .* moved 2 lines down", text)


SWITCH = "switch (mode) { case 1: f(); case 2: g(); case 3: f(); case 4: g(); case 5: f(); case 6: g(); }"


@pytest.mark.parametrize("flags", ["-fpie", "-fno-pie -no-pie", "--target=aarch64-linux-gnu"])
@pytest.mark.parametrize("statement, is_call",
                         [("pointer();", True), (SWITCH, False), ("while (mode) mode = 0;", False)])
def test_a_jump_is_a_call_only_if_it_leaves_its_function(flags, statement, is_call):
    write_file("app.c", "volatile int mode; void (*volatile pointer)(void);\n"
                        "__attribute__((noinline)) void f(void) { mode++; }\n"
                        "__attribute__((noinline)) void g(void) { mode--; }\n"
                        f"void caller(void) {{\n{statement}\n}}\nvoid _start(void) {{}}\n")
    run("clang-22", "-O2", "-g", "-nostdlib", "--ld-path=ld.lld-22", "-mllvm", "-aarch64-min-jump-table-entries=4",
        *flags.split(), "app.c", "-o", "app")
    report = judged(write_sites(site(frame("caller", 1, 1))), "--binary=app")
    assert report["freshness"]["match_percent"] == (100 if is_call else 0)


@pytest.mark.parametrize("flags", ["--target=aarch64-linux-gnu", "--target=aarch64-linux-gnu -mbranch-protection=bti",
                                   "--target=x86_64-linux-gnu"])
def test_new_is_told_from_malloc_through_the_linkage_table(flags):
    write_file("lib.cpp", 'extern "C" {\nvoid *malloc(unsigned long);\nvoid *a() { return new char; }\n'
                          "void *b() { return malloc(1); }\n}\n")
    run("clang++-22", *PLAIN, *flags.split(), "-shared", "-fPIC", "-nostdlib", "--ld-path=ld.lld-22", "lib.cpp",
        "-o", "lib")
    sites = [site(frame(name, 0, 20), TotalSize=size, **COLD) for name, size in (("a", 1), ("b", 2))]
    hints = judged(write_sites(*sites), "--binary=lib")["hints"]
    assert (hints["hinted_bytes"], causes(hints["never"])) == (1, {2: "not-from-new"})


def test_a_caller_in_another_module_cannot_make_a_context_cold():
    write_file("lib.cpp", "char *make() { return new char; }\n")
    write_file("app.cpp", "char *make();\nint main() {\nmake();\nmake();\n}\n")
    run("clang++-22", *PLAIN, "-shared", "-fPIC", "lib.cpp", "-o", "lib.so")
    run("clang++-22", *PLAIN, "app.cpp", "./lib.so", "-o", "app")
    leaf = frame("_Z4makev", 0, 23)
    write_sites(site(leaf, frame("main", 1, 1), **COLD), site(leaf, frame("main", 2, 1)))
    assert causes(judged("heap.yaml", "--binary=app", "--binary=lib.so")["hints"]["never"]) == {100: "other-module"}


def test_a_lambda_that_took_the_number_of_another_is_not_that_one():
    source = ("char *volatile kept;\nint main() {\nFIRST\n"
              "[]() __attribute__((noinline)) { kept = new char[9]; }();\n}\n")
    write_file("app.cpp", source.replace("FIRST", "[]() __attribute__((noinline)) { kept = nullptr; }();"))
    run("clang++-22", *PLAIN, "app.cpp", "-o", "app")
    write_sites(site(frame("_ZZ4mainENK3$_0clEv", 0, 41), frame("main", 2, 1), **COLD))
    (lost,) = judged("heap.yaml", "--binary=app")["hints"]["lost"]
    assert (lost["cause"], lost["now"]["symbol"]) == ("function-gone", "_ZZ4mainENK3$_1clEv")


def test_a_binary_is_judged_by_the_code_that_the_profile_is_about():
    write_file("bulk.c", "".join(f"int bulk{n}(int x) {{ return x * {n} + x / 3; }}\n" for n in range(400)))
    run("clang-22", "-O1", "-gmlt", "-c", "bulk.c")
    assert depot_hints(*PLAIN, "bulk.o")["percent"] == 100


def test_a_build_by_gcc_with_lto_cannot_tell():
    run("g++", "-O2", "-g", "-flto", write_depot(), "-o", "depot")
    report = judged(depot_profile(), "--binary=depot", "--min-hinted=1")
    assert rules(report) == {"cannot-measure"} and "hints" not in report


def test_a_debug_file_alone_cannot_tell_of_hints():
    depot_hints()
    run("llvm-objcopy-22", "--only-keep-debug", "depot", "depot.debug")
    assert judged("depot.profdata", "--binary=depot.debug", "--min-match=100")["ok"]
    assert rules(judged("depot.profdata", "--binary=depot.debug", "--min-hinted=1")) == {"cannot-measure"}


@pytest.mark.parametrize("counters", [{}, COLD], ids=["nothing-cold", "only-malloc"])
def test_a_gate_with_no_possible_hint_does_not_pass(counters):
    depot_hints()
    write_sites(site(frame("_Z6from_cv", 1, 18), **counters))
    report = judged("heap.yaml", "--binary=depot", "--min-hinted=1", "--ignore=cannot-measure")
    assert rules(report) == {"cannot-measure"} and report["hints"]["percent"] is None


@pytest.mark.parametrize("gate", ["--min-hinted=1", "--min-match=1"])
def test_a_gate_on_a_damaged_file_does_not_pass_when_the_damage_is_muted(gate):
    depot_hints()
    write_file("cut", Path("depot.profdata").read_bytes()[:200])
    assert rules(judged("cut", "--binary=depot", gate, "--ignore=unreadable")) == {"cannot-measure"}


def test_a_file_that_cannot_be_checked_hides_no_other():
    depot_hints()
    Path("runs").mkdir()
    write_file("runs/a.txt", "main:900:1\n 1: 900\n")
    Path("runs/b.profdata").symlink_to("gone")
    Path("depot.profdata").rename("runs/c.profdata")
    files = verify("runs", "--binary=depot", "--min-hinted=90", has_unchecked=True)["files"]
    assert [("not-checked" in rules(file), file["ok"]) for file in files] == [(True, False)] * 2 + [(False, True)]
    assert "--min-hinted cannot apply" in mpconv("verify", "runs/a.txt", "--binary=depot", "--min-hinted=9",
                                                 status=2).err


@pytest.mark.parametrize("releases", [(16, 22), (22, 16)])
def test_each_compiler_that_is_named_counts(releases):
    options = [f"--for=clang-{release}" for release in releases]
    catalog = FIXTURES / "heap/catalog.v3.profdata"
    assert rules(judged(catalog, *options)) == {"wrong-compiler"}
    assert "--for is given twice" in mpconv("convert", catalog, *options, status=2).err


def test_a_last_call_of_itself_that_became_a_loop_is_not_stale():
    write_file("app.cpp", "char *volatile kept;\n__attribute__((noinline)) void down(int n) {\nif (!n) return;\n"
                          "kept = new char[9];\ndown(n - 1);\n}\nint main(int n, char **) { down(n + 2); }\n")
    run("clang++-22", *PROFILING_FLAGS, "app.cpp", "-o", "profiled")
    mpconv("merge", record("profiled"), "--binary=profiled", "-o", "app.profdata")
    run("clang++-22", *PLAIN, "app.cpp", "-o", "app")
    freshness = judged("app.profdata", "--binary=app")["freshness"]
    assert (freshness["match_percent"], freshness["contexts"]) == (100, 3)


def test_a_frame_that_the_unwinder_skipped_loses_no_hint():
    write_file("app.cpp", "#include <stdlib.h>\nchar *volatile kept;\n"
                          '__attribute__((noinline)) void copy() { kept = getenv("X"); }\nint main() {\ncopy();\n}\n')
    run("clang++-22", *PLAIN, "app.cpp", "-o", "app")
    report = judged(write_sites(site(frame("main", 1, 1), **COLD)), "--binary=app")
    assert causes(report["hints"]["never"]) == {100: "not-from-new"}
    assert report["freshness"]["match_percent"] == 100


def test_a_library_calls_its_own_constructor_by_another_name():
    write_file("lib.cpp", "struct A { A(); char *p; };\n__attribute__((noinline)) A::A() : p(new char) {}\n"
                          "void f(A *a) {\n*a = A();\n*a = A();\n}\n")
    run("clang++-22", *PLAIN, "-shared", "-fPIC", "lib.cpp", "-o", "lib.so")
    leaf = frame("_ZN1AC2Ev", 0, 38)
    write_sites(site(leaf, frame("_Z1fP1A", 1, 6), **COLD), site(leaf, frame("_Z1fP1A", 2, 6)))
    mpconv("edit", "heap.yaml", "--repair", "-o", "lib.profdata")
    assert judged("lib.profdata", "--binary=lib.so")["hints"]["hinted_bytes"] == 100


def hints_of(source, *sites, flags=()):
    run("clang++-22", *PLAIN, *flags, write_file("app.cpp", f"char *volatile kept;\n{source}"), "-o", "app")
    mpconv("edit", write_sites(*sites), "--repair", "-o", "app.profdata")
    return judged("app.profdata", "--binary=app")["hints"]


def test_new_is_found_through_a_register_under_no_plt():
    sites = [site(frame("main", line, 8), **COLD) for line in range(1, 5)]
    hints = hints_of("int main() {\n" + "kept = new char[9];\n" * 4 + "}\n", *sites, flags=["-fno-plt"])
    assert hints["hinted_bytes"] == 400


@pytest.mark.parametrize("flags", ["-pie", "-no-pie", "--ld-path=ld.lld-22"])
def test_a_register_that_is_given_an_address_no_longer_stands_for_new(flags):
    # The linker turns the load of a local function's slot into one of its address.
    helper = write_file("make.cpp", "char *make(int n) {\nreturn new char[n];\n}\n")
    source = "char *make(int);\nint main() {\n" + "kept = new char[9];\n" * 4 + "kept = make(9);\n" * 4 + "}\n"
    sites = [site(frame("_Z4makei", 1, 8), frame("main", line, 8), **COLD) for line in range(5, 9)]
    hints = hints_of(source, *sites, flags=["-fno-plt", flags, helper])
    report = judged("app.profdata", "--binary=app")
    assert (hints["hinted_bytes"], report["freshness"]["stale"]) == (400, [])


def test_a_function_that_the_linker_folded_is_not_lost():
    source = "".join(f"__attribute__((noinline)) char *{name}() {{\nreturn new char[9];\n}}\n" for name in "ab")
    hints = hints_of(source + "int main() {\nkept = a();\nkept = b();\n}\n",
                     *(site(frame(f"_Z1{name}v", 1, 8), **COLD) for name in "ab"),
                     flags=["-ffunction-sections", "--ld-path=ld.lld-22", "-Wl,--icf=all"])
    assert (hints["hinted_bytes"], causes(hints["never"])) == (100, {100: "folded"})


@pytest.mark.parametrize("blank_lines, hinted", [(0, 100), (3, 0)])
def test_a_conditional_tail_call_stands_no_higher_than_its_condition(blank_lines, hinted):
    source = ("__attribute__((noinline)) char *make(long n) { return new char[n]; }\n"
              "__attribute__((noinline)) char *mid(long n) {\n" + "\n" * blank_lines +
              "if (n > 5) return make(n);\nreturn 0;\n}\nint main(int n, char **) { kept = mid(n); }\n")
    leaf = frame("_Z4makel", 0, 55)
    hints = hints_of(source, site(leaf, frame("_Z3midl", 1, 19), **COLD), site(leaf, "other"), flags=["-Os"])
    assert hints["hinted_bytes"] == hinted


def test_an_allocation_that_moved_into_a_helper_is_lost():
    hints = hints_of("__attribute__((noinline)) char *make() { return new char; }\nint main() {\nkept = make();\n}\n",
                     site(frame("main", 1, 8), **COLD))
    assert causes(hints["lost"]) == {100: "call-gone"}
