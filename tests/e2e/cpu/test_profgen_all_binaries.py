"""profgen --all-binaries: each profile is that of --binary, and each file that gets none has its cause."""
import functools
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import is_sanitized, peak_kib, run
from support.guides import run_guide
from support.perf_files import IN_KERNEL, PERIOD, ROUND, USUAL, Event, as_file, as_pipe
from support.tracing import LINES, PROBES, SOURCES, profgen, trace

BINARIES = ("app", "libtrees.so")
# The C library has debug information on some machines, and then gets a profile too.
NO_SYSTEM_DEBUG = f"--debug-dir={SOURCES}"
TIMER = Event("cpu-clock:u", USUAL | PERIOD)


@functools.cache
def built(*flags, compiler="clang-22"):
    folder = tempfile.TemporaryDirectory()
    common = (compiler, "-O2", *flags, "-Wl,--build-id", SOURCES / "orchard.c")
    run(*common, "-DLIBRARY", "-shared", "-fPIC", "-o", "libtrees.so", cwd=folder.name)
    run(*common, "libtrees.so", "-Wl,-rpath,$ORIGIN", "-o", "app", cwd=folder.name)
    return folder


def place(flags=LINES, where=".", **options):
    shutil.copytree(built(*flags, **options).name, where, dirs_exist_ok=True)
    return [Path(where, name).resolve() for name in BINARIES]


@functools.cache
def facts(flags, name):
    """Its build id, the start, size and offset of its code, and the addresses of its own functions' instructions."""
    path = Path(built(*flags).name, name)
    text = run("objdump", "-p", "-d", "--no-show-raw-insn", "-s", "-j.text", "-j.note.gnu.build-id", path).out
    offset, address = (int(field, 16) & ~4095 for field in re.search(r"off +(\w+) vaddr (\w+).*\n.*r-x", text).groups())
    bodies = "".join(re.findall(r"<\S*(?:harvest|pick|weigh|press)\S*>:\n(.*?)\n\n", text + "\n", flags=re.DOTALL))
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", run("readelf", "-n", path).out)[1])
    return build_id, address, offset, [int(at, 16) for at in re.findall(r"^ +(\w+):", bodies, flags=re.MULTILINE)]


@dataclass
class Ran:
    """A file that a made-up recording has timer samples of."""
    path: object
    name: str = "app"
    flags: tuple = LINES
    samples: int = 100
    has_id: bool = True


def timer_records(files, ids_in_mmaps=False):
    records = []
    for number, ran in enumerate(files, 1):
        build_id, address, offset, code = facts(ran.flags, ran.name)
        base = number << 32
        records.append(TIMER.mmap(str(ran.path), base + address, 0x2000, offset,
                                  build_id=build_id if ids_in_mmaps else None))
        records += [TIMER.sample(base + code[i * 7 % len(code)], period=500 + i % 3 * 400 * number)
                    for i in range(ran.samples)]
    return records


def record(*files, to="perf.data", more=()):
    build_ids = {str(ran.path): facts(ran.flags, ran.name)[0] for ran in files if ran.has_id}
    Path(to).write_bytes(as_file([TIMER], [*timer_records(files), *more], build_ids))


def record_both(flags=LINES, **options):
    app, library = place(flags)
    record(Ran(app, "app", flags, 300), Ran(library, "libtrees.so", flags), **options)


def profile_all(*args, to="out", **options):
    """Adds `files`, the contents of the directory by name."""
    done = profgen("--all-binaries", NO_SYSTEM_DEBUG, *args, "-o", to, **options)
    done.files = {path.name: path.read_bytes() for path in Path(to).glob("*") if path.is_file()}
    return done


def alone(binary, *args):
    return profgen("--binary", binary, *args, "-o", "-").stdout


def check_equal(*args, extension=".txt", threads=(1,), **options):
    expected = {name + extension: alone(name, *args) for name in BINARIES}
    assert all(expected.values())
    for count in threads:
        shutil.rmtree("out", ignore_errors=True)
        assert profile_all(*args, "-j", count, **options).files == expected


def has_row(done, samples, share, path, fate):
    return re.search(rf"^ +{samples} +{share}% +{re.escape(str(path))} +{re.escape(fate)}$", done.err, re.MULTILINE)


@pytest.mark.parametrize("flags", [LINES, PROBES], ids=["lines", "probes"])
def test_branch_stacks_and_call_stacks_give_the_profiles_of_one_binary_at_a_time(flags):
    app, _ = place(flags)
    trace(app, "-g", "-o", "stacks.data", "-t", "stacks.txt", period=13)
    trace(app, "-o", "branches.data", period=13)
    assert Path("branches.data").stat().st_size > 1 << 20, "several threads get a share"
    check_equal("stacks.data", "--to=text", threads=(1, 2, 5))
    check_equal("branches.data", "--to=text", threads=(1, 3))
    check_equal("stacks.data", "--like-llvm", "--to=extbinary", extension=".prof")
    check_equal("stacks.data", "--skip-symbolization")
    check_equal("branches.data", "--to=bolt", extension=".pa")
    from_text = profile_all("stacks.txt", "--binary=.", "--to=text", to="from-text")
    assert from_text.files == {f"{name}.txt": alone(name, "stacks.txt", "--to=text") for name in BINARIES}


@pytest.mark.parametrize("flags", [LINES, PROBES], ids=["lines", "probes"])
def test_weighted_timer_recordings_give_the_profiles_of_one_binary_at_a_time(flags):
    record_both(flags)
    record(Ran(Path("libtrees.so").resolve(), "libtrees.so", flags, 9000), to="library.data")
    check_equal("perf.data", "--weighted-input=3,library.data", "--to=text", threads=(1, 4))


def test_gcc_gets_profiles_of_its_own_builds_only():
    app, _ = place(("-g",), compiler="gcc")
    trace(app, "-g", "-o", "perf.data")
    check_equal("perf.data", "--to=gcov", extension=".afdo")
    record_both(to="clang.data")
    done = profile_all("clang.data", "--to=gcov", to="none", status=2)
    assert re.search("/app +passed over: it was built by .*clang", done.err)


def test_the_guide_profiles_a_program_and_its_library():
    record_both()
    shutil.copytree(built(*LINES).name, "release")
    done = run_guide("docs/cpu.md", "Every binary at once")
    assert has_row(done, 300, "75.0", Path("app").resolve(), "-> profiles/app.prof (few samples)")
    assert Path("profiles/libtrees.so.prof").read_bytes() == alone("libtrees.so", "perf.data", "--to=extbinary")
    assert sorted(os.listdir("profiles")) == ["app.prof", "libtrees.so.prof"]


def test_what_is_true_of_many_profiles_is_one_warning_and_of_a_trifle_none():
    app, library = place()
    record(Ran(library, "libtrees.so"), Ran(app, samples=300))
    done = profile_all("perf.data", "--weighted-input=9,perf.data")
    assert re.findall(r"(\S+): warning: .* too few samples \((\d+)", done.err) == [(str(app), "600")]
    assert re.search(r"-> out/libtrees.so.prof \(few samples", done.err)
    record(Ran(library, "libtrees.so", samples=10), Ran(app, samples=2000))
    assert "too few samples" not in profile_all("perf.data").err
    assert "too few samples (10" in profile_all("perf.data", "--binary=libtrees.so").err


def test_a_pipe_may_have_its_build_ids_first_or_last_but_must_have_them():
    record_both()
    files = Ran(Path("app").resolve(), samples=300), Ran(Path("libtrees.so").resolve(), "libtrees.so")
    expected = profile_all("perf.data").files
    assert profile_all("-", stdin=Path("perf.data").read_bytes(), to="last").files == expected
    assert profile_all("-", stdin=as_pipe([TIMER], timer_records(files, True)), to="first").files == expected
    bare = as_pipe([TIMER], timer_records(files))
    done = profile_all("-", stdin=bare, to="never", status=2)
    assert "--buildid-mmap" in done.err and not Path("never").exists()
    assert has_row(done, 300, "75.0", files[0].path, "passed over: no build id was recorded for it")
    assert profile_all("-", "--binary=.", stdin=bare, to="given").files == expected


@pytest.mark.parametrize("source", ["perf.data", "-"])
def test_each_file_without_a_profile_has_its_cause_and_share(source):
    here = Path.cwd()
    app, library = place()
    rebuilt, _ = place(PROBES, "rebuilt")
    stripped, rare = place(("-g", "-O1"), "other")
    run("strip", stripped)
    kernel = [TIMER.mmap("[kernel.kallsyms]_text", 0xffff << 48, 4096, 0xffff << 48, pid=-1),
              *[TIMER.sample(0xffff << 48, mode=IN_KERNEL)] * 30, TIMER.sample(16)]
    record(Ran(library, "libtrees.so", samples=500), Ran(rebuilt, flags=("-g", "-Os"), samples=200),
           Ran(here / "deleted", "libtrees.so", PROBES, 150), Ran(stripped, flags=("-g", "-O1"), samples=90),
           Ran("[vdso]", samples=20, has_id=False), Ran(rare, "libtrees.so", ("-g", "-O1"), 9), Ran(app, samples=0),
           more=kernel)
    done = profile_all(source, "-q", stdin=Path("perf.data").read_bytes())
    assert list(done.files) == ["libtrees.so.prof"]
    assert "warning: wrote 1 profile, for 50.0% of the samples; give the builds that ran" in done.err
    for row in ((200, "20.0", rebuilt, "the file is not the build that ran"),
                (150, "15.0", here / "deleted", "the file is not there"),
                (90, "9.0", stripped, "it has no debug information"),
                (30, "3.0", "[kernel.kallsyms]", "the kernel's image was not given"),
                (20, "2.0", "[vdso]", "its code is in no file"), (9, "0.9", rare, "it has too few samples"),
                (1, "0.1", "[unknown]", "nothing is known to be mapped there")):
        assert has_row(done, *row[:3], "passed over: " + row[3]), done.err
    assert str(app) not in done.err


def test_many_files_that_are_passed_over_are_summed_by_cause():
    app, _ = place()
    record(Ran(app, samples=900), *(Ran(f"/srv/none/{number}.so", "libtrees.so", samples=2) for number in range(50)))
    done = profile_all("perf.data")
    assert done.err.count("passed over") == 21
    assert has_row(done, 60, "6.0", "30 more files", "passed over: the file is not there")


def test_losing_the_main_binary_is_a_warning():
    record_both()
    run("strip", "app")
    assert "warning: wrote 1 profile, for 25.0% of the samples" in profile_all("perf.data", "-q").err


def test_without_the_flag_only_the_last_binary_counts():
    record_both()
    done = profgen("perf.data", "--binary=app", "--binary=libtrees.so", "--no-find-binaries")
    assert done.stdout == alone("libtrees.so", "perf.data", "--to=text")
    assert "only the last --binary counts" in done.err and "--no-find-binaries has no effect" in done.err


def test_a_named_binary_gets_a_profile_or_fails_the_job():
    app, library = place()
    record(Ran(app), Ran(library, "libtrees.so", samples=3))
    assert len(profile_all("perf.data", "--binary=libtrees.so").files) == 2
    place(PROBES, "new")
    done = profile_all("perf.data", "--binary=new/app", to="some", status=2)
    assert re.search("new/app: error: .* was recorded with the build id", done.err)
    assert list(done.files) == ["app.prof"]


def test_a_recording_of_another_machine_takes_binaries_and_debug_files_from_a_directory():
    record_both(to="here.data")
    expected = profile_all("here.data").files
    record(Ran("/srv/none/app", samples=300), Ran("/srv/none/libtrees.so", "libtrees.so"))
    assert "no binary gives a profile" in profile_all("perf.data", to="none", status=2).err
    os.mkdir("debug")
    run("objcopy", "--only-keep-debug", "app", "debug/app.debug")
    run("strip", "app")
    assert profile_all("perf.data", "--binary=.", to="there").files == expected
    assert profile_all("here.data", "--binary=debug", to="beside").files == expected
    done = profile_all("here.data", "--binary=libtrees.so", "--no-find-binaries", to="only")
    assert list(done.files) == ["libtrees.so.prof"] and "passed over: it was not given" in done.err


def test_one_build_at_several_paths_is_one_profile_in_any_order():
    app, _ = place()
    copy, _ = place(where="copy")
    record(Ran("/srv/none/app"), to="gone.data")
    record(Ran(app), Ran(copy, samples=50))
    expected = {"app.txt": alone("app", "gone.data", "perf.data", "--to=text")}
    assert profile_all("gone.data", "perf.data", "--to=text").files == expected
    assert profile_all("perf.data", "gone.data", "--to=text").files == expected
    piped = profile_all("gone.data", "-", stdin=Path("perf.data").read_bytes())
    assert "warning: wrote 1 profile, for 60.0%" in piped.err and "found only later" in piped.err


def test_namesakes_get_names_of_their_own():
    (first, library), (second, _) = place(LINES, "a"), place(PROBES, "b")
    names = [f"app.{facts(flags, 'app')[0][:4].hex()}" for flags in (LINES, PROBES)]
    library = library.rename(library.with_name(names[0]))
    record(Ran(first), Ran(second, flags=PROBES), Ran(library, "libtrees.so"))
    expected = {f"{name}.txt": alone(binary, "perf.data", "--to=text")
                for name, binary in ((names[0] + ".2", first), (names[1], second), (names[0], library))}
    assert profile_all("perf.data", "--to=text").files == expected


def test_odd_paths_stay_in_the_directory_and_off_the_terminal():
    app, library = place(where="a/b")
    app = app.rename(app.with_name("-\033[31m\n" + "é" * 120))
    os.mkfifo("fifo")
    strays = [Ran(path, flags=PROBES) for path in ("../escape", "/", "/..", Path("fifo").resolve(), "")]
    record(Ran(app), Ran(f"{library.parent}/../b/./libtrees.so", "libtrees.so"), *strays)
    before = set(Path().rglob("*"))
    done = profile_all("perf.data", to="a/out")
    assert len(done.files) == 2 and "\033" not in done.err
    assert set(Path().rglob("*")) - before == {Path("a/out"), *(Path("a/out", name) for name in done.files)}


@pytest.mark.parametrize("obstacle, message", [
    ("mv perf.data out/libtrees.so.prof; ln -s out/libtrees.so.prof perf.data", "this is also an input"),
    ("cp app out/libtrees.so.prof", "which no output replaces"),
    ("ln -s ../elsewhere out/libtrees.so.prof", "this is a link"),
])
def test_nothing_is_written_if_a_profile_would_replace_what_it_must_not(obstacle, message):
    record_both()
    run("sh", "-ec", f"mkdir out; {obstacle}")
    assert message in profile_all("perf.data", status=2).err
    assert os.listdir("out") == ["libtrees.so.prof"] and not Path("elsewhere").exists()


def test_an_existing_directory_keeps_its_other_files_whatever_its_name():
    record_both()
    os.mkdir("out.txt")
    for name in ("app.prof", "notes"):
        Path("out.txt", name).write_text("old")
    done = profile_all("perf.data", "--show-density", "--for-gcc=12", "--to=text", to="out.txt", status=2)
    assert "--for-gcc cannot apply" in done.err
    done = profile_all("perf.data", "--show-density", to="out.txt")
    assert done.files["notes"] == b"old" and done.files["app.prof"] == alone("app", "perf.data", "--to=extbinary")
    assert done.out.startswith("out.txt/app.prof: Functions with density")


@pytest.mark.parametrize("args, message", [
    ("perf.data", "name a directory with -o"),
    ("perf.data -o -", "name a directory with -o"),
    ("perf.data -o app", "app: error: this is not a directory"),
    ("perf.data -o no/out", "cannot make the directory"),
    ("perf.data -o out --debug-binary app", "--debug-binary is about one binary"),
    ("perf.data -o out --dwp app", "--dwp is about one binary"),
    ("perf.data -o out --kernel", "--kernel is about one binary"),
    ("-o out --llvm-sample-profile app", "--llvm-sample-profile is about one binary"),
    ("-o out --unsymbolized-profile counters", "--unsymbolized-profile is about one binary"),
    ("counters -o out", "--all-binaries cannot apply to counters"),
    ("perf.data -o out --no-find-binaries", "leaves no binary"),
    ("perf.data -o out --pid 1", "nothing was sampled"),
])
def test_what_cannot_apply_is_refused(args, message):
    record_both()
    Path("counters").write_text("1\n10-10:7\n0\n")
    assert message in profgen("--all-binaries", *args.split(), status=2).err
    assert not Path("out").exists()


def test_memory_does_not_grow_with_the_recording():
    app, library = place()
    records = timer_records([Ran(app, samples=2000), Ran(library, "libtrees.so", samples=2000)], True)
    samples = b"".join([*records[1:2001], *records[2002:], ROUND])
    peaks = [peak_kib("profgen", "--all-binaries", "-j1", "-", "-o", "out",
                      stdin=as_pipe([TIMER], [*records, samples * rounds])) for rounds in (10, 100)]
    assert peaks[1] < peaks[0] * (2 if is_sanitized() else 1.2)
