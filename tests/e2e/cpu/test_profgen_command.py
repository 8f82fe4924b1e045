"""The profgen command itself: its inputs, outputs, messages and guide."""
import random
import re
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, MPCONV, ROOT, mpconv, profdata, run, skip
from support.guides import run_guide
from support.tracing import LINES, SOURCES, build, llvm_text, our_text, profgen, symbol_ranges, trace


INPUT = ("--binary=app", "--perfscript=trace.txt")


@pytest.fixture(scope="module")
def traced_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    program = build("relay.c", "-O2", "-no-pie", *LINES, name=folder / "app")
    trace(program, "-t", folder / "trace.txt", "-o", folder / "perf.data")
    return folder


@pytest.fixture
def traced(traced_folder):
    """Puts a program by lines, and its recording in both forms, in the current directory."""
    shutil.copytree(traced_folder, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("args, message", [
    (["--perfscript=trace.txt"], "with --binary"),
    (["--binary=app"], "no input is given"),
    (["--binary=.", "trace.txt"], "it is a directory"),
    ([*INPUT, "--llvm-sample-profile=x"], "already symbolized"),
    ([*INPUT, "--compress-recursion=-2"], "-1 for no limit"),
    ([*INPUT, "--pid=99999999999"], "too large for a process id"),
    ([*INPUT, "--profile-density-cutoff-hot=1000001"], "millionths"),
    ([*INPUT, "--format=gcc"], "extbinary"),
    ([*INPUT, "--data-access-perftrace=x"], "--data-access-perftrace is not supported"),
    ([*INPUT, "--show-disassembly-only"], "llvm-objdump"),
    ([*INPUT, "--etm=trace.txt"], "CoreSight"),
    ([*INPUT, "--sample-profile-format-version=105"], "give 103 or 104"),
    ([*INPUT, "--target-triple=aarch64-linux-gnu"], "not for the architecture"),
    ([*INPUT, "--dwp=trace.txt"], "not an ELF file"),
    (["--binary=app.exe", "trace.txt"], "COFF"),
])
def test_a_refusal_says_why_and_keeps_the_old_output(traced, args, message):
    Path("app.exe").write_bytes(b"MZ" + bytes(200))
    Path("app.prof").write_text("old")
    assert message in profgen(*args, "-o", "app.prof", status=2).err
    assert Path("app.prof").read_text() == "old"


@pytest.mark.parametrize("name", ["relay-lines", "relay-probes"])
def test_a_stored_trace_gives_llvms_profile(name):
    ours = our_text("--like-llvm", "--binary", SOURCES / name, SOURCES / f"{name}.script")
    assert ours == (SOURCES / f"{name}.txt").read_text()


@pytest.mark.parametrize("name", ["relay-lines", "relay-probes"])
def test_a_damaged_binary_gives_a_profile_or_an_error(name):
    chance = random.Random(name)
    whole = (SOURCES / name).read_bytes()
    used = [offset for offset, byte in enumerate(whole) if byte]
    statuses = set()
    for attempt in range(40):
        damaged = bytearray(whole)
        for offset in chance.sample(used, 8):
            damaged[offset] = chance.choice([0, 0xff, chance.randrange(256)])
        Path(name).write_bytes(damaged)
        plain = ["--ignore-stack-samples", "--fill-zero-for-all-funcs"] if attempt % 2 else []
        statuses.add(profgen("--binary", name, SOURCES / f"{name}.script", *plain, status=None, timeout=20).returncode)
    assert statuses == {0, 2}


def test_every_flag_of_llvm_profgen_is_known_and_every_flag_is_documented():
    theirs = run("llvm-profgen-22", "--help-hidden").out.split("ProfGen Options:")[1]
    ours = set(re.findall(r"--[a-z][a-z0-9-]+", profgen("--help").out))
    assert set(re.findall(r"^  (--[a-z0-9-]+)", theirs, flags=re.MULTILINE)) <= ours
    documented = set(re.findall(r"--[a-z][a-z0-9-]+", (ROOT / "docs" / "from-llvm-profgen.md").read_text()))
    assert ours - documented <= {"--help", "--color", "--quiet", "--num-threads"}


def test_several_recordings_add_up(traced):
    Path("twice.txt").write_text(Path("trace.txt").read_text() * 2)
    assert our_text("--binary=app", "trace.txt", "perf.data") == llvm_text("--binary=app", "--perfscript=twice.txt")


def test_extbinary_is_the_default_and_can_list_the_symbols(traced):
    for tool, output in ((profgen, "ours"), (lambda *args: run("llvm-profgen-22", *args), "theirs")):
        tool(*INPUT, "--populate-profile-symbol-list", "-o", output)
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert "never_called" in profdata("show", "--sample", "--show-prof-sym-list", "ours").out


def through_link(*args):
    if not Path("llvm-profgen-22").exists():
        Path("llvm-profgen-22").symlink_to(Path(MPCONV).resolve())
    return run("./llvm-profgen-22", *args)


def test_the_version_is_given_after_the_command_and_through_the_link():
    assert through_link("--version").out == profgen("-version").out == run(MPCONV, "--version").out


@pytest.mark.parametrize("flag", ["--use-md5", "--populate-profile-symbol-list"])
def test_a_flag_of_extbinary_is_refused_for_text_but_passes_through_the_link(flag):
    args = (*STORED_BINARY, STORED_TRACE, "--format=text")
    assert f"{flag} cannot apply to sample-text output" in profgen(*args, flag, status=2).err
    done = through_link(*args, flag)
    assert f"warning: {flag} has no effect" in done.err
    assert done.out == profgen(*args, "--like-llvm").out != profgen(*args).out


def test_the_extension_chooses_the_format_except_through_the_link():
    args = (*STORED_BINARY, STORED_TRACE)
    profgen(*args, "-o", "ours.txt")
    through_link(*args, "-o", "linked.txt")
    assert Path("ours.txt").read_text() == profgen(*args).out
    assert Path("linked.txt").read_bytes() == profgen(*args, "--like-llvm", "--format=extbinary").stdout


def test_the_density_line_stays_out_of_a_profile_on_standard_output():
    args = (*STORED_BINARY, STORED_TRACE)
    done = profgen(*args, "--show-density")
    assert done.out == profgen(*args).out
    assert "Functions with density" in done.err
    assert "Functions with density" in profgen(*args, "--show-density", "-o", "file").out


def test_the_advice_for_a_stripped_binary_works():
    shutil.copy(STORED_BINARY[-1], "full")
    run("strip", "full", "-o", "relay-lines")
    assert "with --debug-binary" in profgen("--binary", "relay-lines", STORED_TRACE, status=2).err
    assert profgen("--binary", "relay-lines", "--debug-binary", "full", STORED_TRACE).out == \
        profgen(*STORED_BINARY, STORED_TRACE).out


@pytest.mark.parametrize("form, cause", [(r"\1(/opt/app)/", "without the field dso"), (r"5eed:\1/", "build ids")])
def test_branches_that_say_more_than_their_addresses_are_explained(form, cause):
    Path("input").write_text(re.sub(r"(0x[0-9a-f]+)/", form, STORED_TRACE.read_text()))
    assert cause in profgen(*STORED_BINARY, "input", status=2).err


@pytest.mark.parametrize("addresses", ["0\n", "1\nae0:4\n"])
def test_the_text_of_autofdo_is_called_by_its_name(addresses):
    Path("input").write_text(f"1\nae0-aee:3\n{addresses}1\naee->a50:3\n// /data/app\n")
    assert "AutoFDO's text" in profgen(*STORED_BINARY, "input", status=2).err
    assert "AutoFDO's text" in mpconv("show", "input", status=2).err


def test_zeros_fill_the_functions_that_ran_or_all(traced):
    assert "never_called" not in our_text(*INPUT)
    assert "never_called:0:0\n 1: 0\n" in our_text(*INPUT, "--fill-zero-for-all-funcs")


def test_density_is_llvms(traced):
    args = (*INPUT, "--show-density", "--profile-density-cutoff-hot=900000", "-o", "app.prof")
    assert profgen(*args).out == run("llvm-profgen-22", *args).out
    assert "times as many samples" in profgen(*INPUT, "--profile-density-threshold=1e6").err
    assert "times as many samples" not in profgen(*INPUT, "--profile-density-threshold=1").err


def test_a_stripped_binary_works_with_its_debug_file_and_no_other(traced):
    whole = our_text(*INPUT)
    run("llvm-objcopy-22", "--only-keep-debug", "app", "app.debug")
    run("llvm-strip-22", "app")
    assert our_text(*INPUT, "--debug-binary=app.debug") == whole
    assert "debug" in profgen(*INPUT, status=2).err
    assert "holds no code" in profgen("--binary=app.debug", "trace.txt", status=2).err
    build("relay.c", "-O1", "-g", name="other")
    assert "build id" in profgen(*INPUT, "--debug-binary=other", status=2).err


def test_samples_in_code_without_debug_information_are_counted():
    run("clang-22", "-O2", "-c", SOURCES / "relay.c")
    Path("idle.c").write_text("int idle(void) { return 0; }\n")
    run("clang-22", "-g", "-no-pie", "idle.c", "relay.o", "-o", "app")
    ranges = symbol_ranges("app")
    known, unknown = ranges["idle"][0], ranges["finish"][0]
    args = ("--binary=app", "--use-offset=0", "--up=counters.txt")
    Path("counters.txt").write_text(f"2\n{known:x}-{known:x}:3\n{unknown:x}-{unknown:x}:1\n1\n1->{known:x}:3\n")
    assert f"warning: left out 1 of 4 ranges (25.0%): 1 in code with no debug information (such as {unknown:#x})" \
        in profgen(*args).err
    Path("counters.txt").write_text(f"1\n{unknown:x}-{unknown:x}:7\n0\n")
    assert re.search("no counts, having left out 7 of 7 samples in the binary .* with -g", profgen(*args, status=2).err)


def test_the_guide_makes_a_profile_from_branch_stacks():
    shutil.copy(SOURCES / "calculator.c", "app.c")
    run_guide("docs/cpu.md", "Build")
    trace(Path("app").resolve(), "-g", "-o", "perf.data")
    shutil.copy("perf.data", "monday.data")
    shutil.copy("perf.data", "tuesday.data")
    for section in ("Make the profile", "Optimise", "Many recordings", "Large programs"):
        run_guide("docs/cpu.md", section)
    assert run("./app-fast").out == run("./app").out
    assert "run_by_switch" in profdata("show", "--sample", "app.prof").out


def record_with_timer(*command):
    done = run("perf", "record", "-e", "cpu-clock:u", "-o", "perf.data", *command, status=None)
    if done.returncode:
        skip(f"perf cannot record here: {done.err[:200]}")


def test_the_guide_makes_a_profile_without_branch_hardware():
    record_with_timer("true")
    shutil.copy(SOURCES / "calculator.c", "app.c")
    assert "estimated" in run_guide("docs/cpu.md", "Without branch hardware").err
    text = profdata("merge", "--sample", "--text", "app.prof", "-o", "-").out
    assert re.search(r"^\S*run_by_switch\S*:[1-9]\d*:[1-9]", text, flags=re.MULTILINE)


STORED_BINARY = ("--binary", SOURCES / "relay-lines")
STORED_TRACE = SOURCES / "relay-lines.script"


@pytest.mark.parametrize("words, has_color", [
    (["--color"], True), (["-color=true"], True), (["--color", "always"], True),
    (["--color=0"], False), (["--color", "never"], False), (["--color", "auto"], False),
])
def test_color_is_a_flag_as_in_llvm_and_a_choice(words, has_color):
    for args in ([*words, STORED_TRACE], [STORED_TRACE, *words]):
        assert ("\033[" in profgen(*STORED_BINARY, *args).err) == has_color


def test_a_directory_or_a_list_stands_for_its_recordings():
    Path("runs").mkdir()
    for name in ("a", "b"):
        shutil.copy(STORED_TRACE, f"runs/{name}")
    Path("runs/notes").write_text("Two runs.\n")
    Path("list").write_text("runs/a\nruns/b\n")
    twice = our_text(*STORED_BINARY, STORED_TRACE, STORED_TRACE)
    assert twice != our_text(*STORED_BINARY, STORED_TRACE)
    for words in (["runs"], ["--perfdata=runs"], ["--input-files=list"]):
        assert our_text(*STORED_BINARY, *words) == twice

    Path("list").write_text("2,runs/a\n")
    assert our_text(*STORED_BINARY, "-f", "list") == twice
    assert "10 of 24 samples" in profgen(*STORED_BINARY, "-f", "list", "--like-llvm").err
    total = (*STORED_BINARY, "runs", "--skip-symbolization", "-o", "runs/total")
    profgen(*total)
    assert "added again" in profgen(*total, status=2).err


@pytest.mark.parametrize("flag", ["--pid=5", "--event=cycles", "--ignore-stack-samples"])
def test_a_filter_that_counters_cannot_obey_is_named(flag):
    profgen(*STORED_BINARY, STORED_TRACE, "--skip-symbolization", "-o", "counters")
    assert "counters" not in profgen(*STORED_BINARY, "counters").err
    assert f"{flag.split('=')[0]} cannot apply" in profgen(*STORED_BINARY, "counters", flag, status=2).err


def test_the_flags_of_llvm_23_leave_the_profile_alone():
    args = (*STORED_BINARY, STORED_TRACE)
    done = profgen(*args, "--time-profgen", "--target-triple=x86_64-unknown-linux-gnu")
    assert done.out == profgen(*args).out
    assert re.search(r"opening the binary took [\d.]+ s, reading the inputs [\d.]+ s", done.err)
    profgen(*args, "--sample-profile-format-version=104", "-o", "new.prof")
    assert mpconv("convert", "new.prof").out == done.out


def test_zeros_for_all_functions_are_refused_with_call_paths():
    assert "--ignore-stack-samples" in profgen(*STORED_BINARY, STORED_TRACE, "--fill-zero-for-all-funcs", status=2).err


@pytest.mark.parametrize("path, name", [
    (FIXTURES / "raw/pantry-22.memprofraw", "raw"), (STORED_TRACE, "perf-script"),
])
def test_llvm_sample_profile_takes_nothing_else(path, name):
    assert f"its format is {name}," in profgen(*STORED_BINARY, "--llvm-sample-profile", path, status=2).err


def test_a_finished_profile_keeps_its_marks_and_names_the_flags_that_come_too_late():
    given = FIXTURES / "samples/lines.symbols.prof"
    args = (*STORED_BINARY, "--llvm-sample-profile", given, "-o", "out.prof")
    assert "--csprof-max-context-depth cannot apply" in profgen(*args, "--csprof-max-context-depth=1", status=2).err
    profgen(*args)
    shown = run("llvm-profdata-22", "show", "--sample", "--show-sec-info-only", "out.prof").out
    assert "{partial}" in shown
    assert "never" in run("llvm-profdata-22", "show", "--sample", "--show-prof-sym-list", "out.prof").out
