"""Functions with one short name stay apart, and can be told apart, in every report and export."""
import gzip
import json
import re
from pathlib import Path

import pytest

from support import mpconv, run
from support.handmade import show, write_file
from support.pages import names_in
from support.perf_files import Event, as_file
from support.tracing import symbol_ranges

LONG = "Tag" * 100


def samples_of(symbols):
    return write_file("cpu.txt", "".join(f"{symbol}:{n}:0\n 1: {n}\n" for n, symbol in enumerate(symbols, 1)))


def folded_names(symbols):
    lines = [line.rsplit(" ", 1) for line in mpconv("convert", samples_of(symbols), "--to", "folded").out.splitlines()]
    return [name for name, _ in sorted(lines, key=lambda line: int(line[1]))]


CASES = {
    "go": {"main.(*customerOrderLedger).Add": "main.(*customerOrderLedger).Add",
           "main.(*supplierInvoiceLedger).Get": "main.(*supplierInvoiceLedger).Get"},
    "overloads": {"_Z4takei": "take(int)", "_Z4taked": "take(double)", "_Z4givei": "give"},
    "instances": {"_ZN4PoolI19CustomerOrderLedgerE3getEv": "Pool<CustomerOrderLedger>::get",
                  "_ZN4PoolI21SupplierInvoiceLedgerE3getEv": "Pool<SupplierInvoiceLedger>::get"},
    "long-instances": {f"_ZN4PoolI300{LONG}iE3getEv": "Pool<...>::get [...int>::get]",
                       f"_ZN4PoolI300{LONG}dE3getEv": "Pool<...>::get [...double>::get]"},
    "destructors": {"_ZN1AD0Ev": "A::~A [_ZN1AD0Ev]", "_ZN1AD2Ev": "A::~A [_ZN1AD2Ev]"},
    "unmangled": {"_Z4taked": "take(double)", "take": "take"},
}


@pytest.mark.parametrize("case", CASES)
def test_names_say_what_differs(case):
    symbols, names = list(CASES[case]), list(CASES[case].values())
    assert folded_names(symbols) == names
    reports = [mpconv("show", "cpu.txt").out, mpconv("diff", "--exact", "cpu.txt", "-", stdin=b"x:0:0\n", status=1).out]
    for name in names:
        assert all(f" {name}" in report for report in reports)

    mpconv("convert", "cpu.txt", "-o", "cpu.pb.gz")
    assert all(symbol.encode() in gzip.decompress(Path("cpu.pb.gz").read_bytes()) for symbol in symbols)
    top = run("go", "tool", "pprof", "-top", "cpu.pb.gz").out
    assert re.findall(r"^ +(\d+) .*%  (.*)$", top, re.M) == [(str(n), name) for n, name in enumerate(names, 1)][::-1]


def test_the_page_tells_apart_names_that_it_cuts():
    page = mpconv("convert", samples_of([f"{LONG * 4}a", f"{LONG * 4}b"]), "--to", "html").out
    assert [len(name) < len(LONG * 4) for name in set(names_in(page))] == [True, True]


@pytest.mark.parametrize("symbol, start", [
    ("_Z5twiceITkSt8integraliET_S0_", "twice<"),
    ("_Z6thriceIiQgtstT_Li1EES0_S0_", "thrice<"),
    ("_Z5fixedITnDaLi3EEiv", "fixed<"),
    ("_ZN3BoxIiE3getEvQsr3stdE8integralIT_E", "Box<int>::get()"),
    ("_ZN3BoxIiEC2ITkSt8integraliEET_", "Box<int>::Box<"),
    ("_ZNKSt6ranges4lessclIRiS2_Q20totally_ordered_withIT_T0_EEEbOS3_OS4_", "std::ranges::less::operator()<"),
    ("_ZZ5twiceITkSt8integraliET_S0_ENKUliE_clEi", "twice<"),
    ("_ZZ4mainENK3$_0clITkSt8integraliEEDaT_", "main::$_0::operator()"),
    ("_ZN3BoxIZ5twiceITkSt8integraliET_S2_EUliE_E3getEv", "Box<"),
])
def test_a_constrained_template_has_a_readable_name(symbol, start):
    """A newer demangler gives more of the name, so only its start is known."""
    assert start in show(samples_of([symbol]))["source_functions"][0]["function"]


def test_sums_that_an_export_cannot_hold_are_refused():
    profile = write_file("cpu.txt", f"f:1:0\n 1: {2**63}\n")
    assert "63 bits" in mpconv("convert", profile, "-o", "cpu.pb.gz", status=2).err
    assert mpconv("convert", profile, "--to", "folded").out == f"f {2**63}\n"
    profile = write_file("cpu.txt", f"f:1:0\n 1: {2**63}\n 2: {2**63}\n")
    assert "64 bits" in mpconv("convert", profile, "--to", "folded", status=2).err


def build_two_steps(*flags):
    """Two files each have a static function `step`. Returns their addresses."""
    for name in "ab":
        write_file(f"{name}.c", f"volatile int {name}_sink;\n"
                   f"__attribute__((noinline)) static void step(void) {{ {name}_sink++; }}\n"
                   f"void {name}(void) {{ step(); }}\n")
    write_file("main.c", "void a(void), b(void);\nint main(void) { a(); b(); }\n")
    run("clang-22", "-O1", "-no-pie", *flags, "a.c", "b.c", "main.c", "-o", "app")
    return sorted(int(line.split()[0], 16) for line in run("nm", "app").out.splitlines() if line.endswith(" step"))


def record(name, addresses):
    event = Event()
    mapping = event.mmap(str(Path("app").resolve()), 0x400000, 0x100000)
    return write_file(name, as_file([event], [mapping, *map(event.sample, addresses)]))


@pytest.mark.parametrize("flags, place", [(["-g"], ".c:2"), (["-gmlt"], ".c"), ([], ".c")], ids=["g", "gmlt", "none"])
def test_static_functions_of_one_name_stay_two_in_a_recording(flags, place):
    first, second = build_two_steps(*flags)
    both = record("both", [first] * 3000 + [second] * 1000)
    assert mpconv("convert", both, "--binary=app", "--to=folded").out == f"step [a{place}] 3000\nstep [b{place}] 1000\n"
    symbols = show(both, "--binary=app")["functions"]
    assert [(row["symbol"], row["file"], row["samples"]) for row in symbols] == [("step", "a.c", 3000),
                                                                                 ("step", "b.c", 1000)]
    # The earlier recording has only one of them, which is still the same function.
    changes = json.loads(mpconv("diff", record("one", [first] * 4000), both, "--binary=app", "--format=json").out)
    assert [change["kind"] for change in changes["changes"]] == ["new"]
    assert "b.c" in json.dumps(changes["changes"]) and "a.c" not in json.dumps(changes["changes"])


def test_terse_debug_information_does_not_join_two_methods_in_a_recording():
    write_file("app.cpp", "volatile int sink;\n" + "".join(
        f"struct {name} {{ __attribute__((noinline)) static void take() {{ sink = {len(name)}; }} }};\n"
        for name in ("Book", "Splitter")) + "int main() { Book::take(); Splitter::take(); }\n")
    run("clang++-22", "-O1", "-no-pie", "-gmlt", "app.cpp", "-o", "app")
    starts = symbol_ranges("app", kinds="W")
    recording = record("perf.data", [starts["_ZN4Book4takeEv"][0]] * 3 + [starts["_ZN8Splitter4takeEv"][0]])
    assert mpconv("convert", recording, "--binary=app", "--to=folded").out == "Book::take 3\nSplitter::take 1\n"
