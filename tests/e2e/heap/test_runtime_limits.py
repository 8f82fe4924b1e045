"""Real programs that meet what LLVM's runtime cannot report."""
import gzip
import re
import struct
from pathlib import Path

import pytest
from support import mpconv, profdata, run
from support.guides import fenced_blocks
from support.handmade import show, write_file
from support.heap_files import BIN, PROFILING_FLAGS, RAW, contexts

KEEP = "char *volatile keep;\n"


def build(source, *flags, name="app", **options):
    write_file(f"{name}.cpp", source)
    run("clang++-22", *PROFILING_FLAGS, f"{name}.cpp", *flags, "-o", name, **options)


def runs(settings="", *args, folder="runs"):
    Path(folder).mkdir(exist_ok=True)
    run("./app", *args, env={"MEMPROF_OPTIONS": f"{settings}:log_path={folder}/heap"})
    return [folder, "--binary", "app"]


def test_the_guide_keeps_the_bytes_of_strings():
    build("#include <string>\n" + KEEP + """
        __attribute__((noinline)) void render(std::string &text) { text.append(20000, 'x'); keep = text.data(); }
        int main() { keep = new char[9]; for (int i = 0; i < 100; i++) { std::string text; render(text); } }""")
    recipe = re.search("MEMPROF_OPTIONS=(.*)", fenced_blocks("docs/heap.md", "sh", "2. Run it")[0])[1]
    stack, size, count = contexts(*runs(recipe))[0]
    assert "render(" in stack and (size, count) == (100 * 20001, 100)
    hasty = runs(folder="hasty")
    assert re.search("warning: .* had no frame.*fast_unwind_on_malloc=0", mpconv("show", *hasty).err)
    assert show(*hasty)["left_out"][0]["bytes"] >= 100 * 20001


def test_forked_processes_are_told_from_separate_runs():
    build("#include <sys/wait.h>\n#include <unistd.h>\n" + KEEP + """
        int main(int count, char **) {
            keep = new char[1000];
            if (count > 1 && !fork()) keep = new char[7];
            wait(0);
        }""")
    runs()
    assert "fork" not in mpconv("show", *runs()).err
    family = runs("", "fork", folder="family")
    for command in (["show"], ["merge", "-o", "out", "-j2"], ["diff", "runs"]):
        assert re.search("warning: .* family of forked processes", mpconv(*command, *family).err)


def test_repeated_dumps_are_counted_and_remembered():
    build('extern "C" int __memprof_profile_dump();\n' + KEEP +
          "int main(int count, char **) { keep = new char[1000]; while (count--) __memprof_profile_dump(); }")
    assert "dumps" not in mpconv("show", *runs("dump_at_exit=0", folder="once")).err
    assert "several dumps" in mpconv("merge", *runs("", "twice"), "-o", "out").err
    assert "several dumps" in mpconv("verify", "out", "--ignore=no-cold-context", "--strict", status=1).out
    assert (show("out")["runs"], show("out")["repeated_dumps"]) == (1, 2)


@pytest.mark.parametrize("depth, cut", [(30, 1000), (64, 0)])
def test_stacks_that_are_cut_short_are_found(depth, cut):
    build(KEEP + """
        __attribute__((noinline)) void dive(int left) {
            if (left) dive(left - 1); else keep = new char[1000];
            keep = 0;
        }
        int main() { keep = new char[7]; dive(40); }""")
    assert show(*runs(f"malloc_context_size={depth}"))["bytes_with_cut_stacks"] == cut


def test_a_library_in_the_place_of_an_unloaded_one_is_not_blamed():
    library = ("-shared", "-fPIC", "-fno-memory-profile")
    build(KEEP + 'extern "C" void work() { keep = new char[7000]; }', *library, name="first")
    build('volatile int v; extern "C" void work() {' + "v = v + 3;" * 200 + "}", *library, name="second")
    build("""#include <dlfcn.h>
        __attribute__((noinline)) void *use(const char *file) {
            void *library = dlopen(file, RTLD_NOW);
            ((void (*)())dlsym(library, "work"))();
            return library;
        }
        int main() { dlclose(use("./first")); use("./second"); }""")
    report = show(*runs(), "--binary", "second")
    assert ("use(char const*) main", 7000, 1) in contexts("runs", "--binary", "app", "--binary", "second")
    assert {"module": "[unknown]", "bytes": 7000} in report["charged_to_callers"]


def test_histograms_are_printed_as_llvm_counts_them():
    raw, binary = RAW / "histogram-22.memprofraw", BIN / "histogram-22"

    def buckets(pattern, text):
        return sorted([int(word) for word in line.split()] for line in re.findall(pattern, text))

    theirs = buckets("AccessHistogramValues:(.+)", profdata("show", "--memory", raw, "--profiled-binary", binary).out)
    printed = mpconv("show", "--memory", raw, "--binary", binary).out
    assert theirs and buckets("AccessHistogram: 0 #(.+)", printed) == theirs
    mpconv("yaml2idx", write_file("printed.yaml", printed), "-o", "out")
    twice = mpconv("show", "--memory", write_file("twice", raw.read_bytes() * 2), "--binary", binary).out
    assert buckets("AccessHistogram: 0 #(.+)", twice) == [[2 * count for count in row] for row in theirs]


def test_a_busy_block_without_a_density_does_not_pass_for_cold():
    data = bytearray((RAW / "pantry-14.memprofraw").read_bytes())
    blocks, = struct.unpack_from("<Q", data, 32)
    for at in range(blocks + 16, blocks + 108 * struct.unpack_from("<Q", data, blocks)[0], 108):
        count, size = struct.unpack_from("<I24xQ", data, at)
        struct.pack_into("<Q", data, at + 4, 10**8 if size == 700 else 0)
        struct.pack_into("<Q2I", data, at + 52, count * 250_000, 250_000, 250_000)
    report = show(write_file("raw", bytes(data)), "--binary", BIN / "pantry-14")
    assert {context["bytes"]: context["class"] for context in report["contexts"]}.pop(700) == "notcold"
    assert report["classes"]["notcold"]["contexts"] == 1 < report["classes"]["cold"]["contexts"]

    printed = mpconv("raw2yaml", "raw", "--binary", BIN / "pantry-14").out
    stored = re.sub(r".*TotalLifetimeAccessDensity.*\n", "", printed)
    for command in (["merge"], ["convert", "--for=clang-22"]):
        mpconv(*command, write_file("old.yaml", stored), "-o", "out")
        assert show("out")["classes"] == report["classes"]


@pytest.mark.parametrize("folder, expected", [("home/ann/shop/build", "../src/app.cpp"),
                                              ("home/ann/shop", "src/app.cpp"),
                                              ("elsewhere/build", "~/shop/src/app.cpp")])
def test_no_profile_names_the_home_of_its_builder(folder, expected):
    source = Path("home/ann/shop/src/app.cpp").resolve()
    for made in (source.parent, Path(folder)):
        made.mkdir(parents=True, exist_ok=True)
    source.write_text(KEEP + "int main() { keep = new char[4096]; }")
    run("clang++-22", *PROFILING_FLAGS, source, "-o", Path("app").resolve(), cwd=folder)
    mpconv("merge", *runs(), "-o", "out")
    assert show("out")["contexts"][0]["stack"][0]["file"] == expected
    assert b"/ann/" not in gzip.decompress(mpconv("convert", "out", "--to=pprof").stdout)


@pytest.mark.parametrize("folder, build, expected", [
    ("/srv/shop/src/home/feed", "/srv/shop/build", "../src/home/feed/app.cpp"),
    ("/root/shop", "/build", "~/shop/app.cpp"),
    ("/u/ann/shop", "/u/bob/build", "~/shop/app.cpp"),
    ("/data/users/ann/shop", "/data/users/bob/build", "~/shop/app.cpp"),
])
def test_a_home_is_told_from_a_folder_of_the_project(folder, build, expected):
    source = Path("source/app.cpp").resolve()
    source.parent.mkdir()
    source.write_text(KEEP + "int main() { keep = new char[4096]; }")
    run("clang++-22", *PROFILING_FLAGS, f"-fdebug-prefix-map={source.parent}={folder}",
        f"-fdebug-compilation-dir={build}", source, "-o", "app")
    mpconv("merge", *runs(), "-o", "out")
    assert show("out")["contexts"][0]["stack"][0]["file"] == expected


def test_what_threads_take_from_libc_earns_no_warning():
    build("#include <thread>\n" + KEEP + """
        int main() { for (int i = 0; i < 16; i++) std::thread([] { delete[] (keep = new char[4096]); }).join(); }""")
    assert "warning" not in mpconv("merge", *runs("fast_unwind_on_malloc=0"), "-o", "out").err
    assert sum(entry["bytes"] for entry in show("out")["left_out"]) > 72 << 10
