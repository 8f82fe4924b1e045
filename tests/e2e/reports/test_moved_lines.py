"""verify on sample profiles whose lines have moved, with the earlier build and without."""
import shutil
from pathlib import Path

import pytest

from support import mpconv, run
from support.handmade import verify, write_file

STEPS = 20
# Two lines a step, and a count on the first of each.
BODY = "".join(f"  if (v == {step}000000)\n    asm volatile(\"nop # {step}\");\n" for step in range(1, STEPS + 1))
SOURCE = f"volatile unsigned v;\nvoid work(void) {{\n{BODY}}}\nint main(void) {{ work(); }}\n"
PROFILE = f"work:{STEPS * 100}:100\n" + "".join(f" {2 * step + 1}: 100\n {2 * step + 2}: 0\n" for step in range(STEPS))
HISTORY = ("--before-binary=old/app", "--before-source=old", "--binary=new/app", "--source=new")


def build(folder, *replacements, flags=()):
    text = SOURCE
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    Path(folder, "src").mkdir(parents=True)
    write_file(f"{folder}/src/app.c", text)
    run("clang-22", "-O1", "-g", "-fno-inline", "-fdebug-compilation-dir=.", *flags, "app.c", "-o", "../app",
        cwd=f"{folder}/src")


def match(*options):
    return verify(write_file("cpu.txt", PROFILE), *options)["files"][0]["freshness"]["match_percent"]


def before_step(step, text):
    return f"  if (v == {step}000000)", f"{text}  if (v == {step}000000)"


# The edit, and the share that stays by the sources, by the two binaries, and by the later one alone. None is
# for what cannot be told in that way.
EDITS = {
    "none": ([], 100, 100, 100),
    "above-the-function": ([("void work", "\n\n/* a\n b */ void work")], 100, 100, 100),
    "comment-at-the-top": ([before_step(1, "  // a comment\n")], 0, 0, 0),
    "comment-in-the-middle": ([before_step(11, "  // a comment\n")], 50, 50, 0),
    "shifted-and-back": ([before_step(6, "\n"), ('# 10");\n', '# 10");')], 75, None, None),
    "comment-at-a-line's-end": ([('# 3");', '# 3"); // "quoted /*')], 100, 100, 100),
    "step-inserted": ([before_step(16, "  if (v == 7)\n    v++;\n")], 75, None, None),
    "steps-swapped": ([("== 1000000)", "== one)"), ("== 2000000)", "== 1000000)"), ("== one)", "== 2000000)")], 90,
                      None, None),
    "indented": ([("  if", "\tif")], 100, None, 100),
}


@pytest.mark.parametrize("edit", EDITS)
def test_the_share_of_samples_that_stayed(edit):
    replacements, by_sources, by_binaries, alone = EDITS[edit]
    build("old")
    build("new", *replacements)
    assert match(*HISTORY) == by_sources
    assert by_binaries in (None, match("--before-binary=old/app", "--binary=new/app"))
    assert alone in (None, match("--binary=new/app"))


def test_only_an_exact_figure_comes_without_a_note():
    build("old")
    build("new")
    write_file("cpu.txt", PROFILE)
    assert "estimated-match" not in mpconv("verify", "cpu.txt", *HISTORY).out
    assert "estimated-match" in mpconv("verify", "cpu.txt", "--binary=new/app").out


def test_sources_are_found_where_the_debug_information_says():
    for folder, edits in ("old", []), ("new", EDITS["step-inserted"][0]):
        build(folder, *edits, flags=[f"-fdebug-compilation-dir={Path(folder, 'src').resolve()}"])
    assert match("--before-binary=old/app", "--binary=new/app") == 75


@pytest.mark.parametrize("save",
                         [lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
                          lambda text: text.encode() + b"// caf\xe9"], ids=["crlf", "mark", "latin-1"])
def test_sources_as_another_system_saves_them(save):
    build("old")
    build("new", *EDITS["comment-in-the-middle"][0])
    write_file("new/src/app.c", save(Path("new/src/app.c").read_text()))
    assert match(*HISTORY) == 50


@pytest.mark.parametrize("options, cause", [
    (["--before-binary=old/app", "--before-source=new", "--source=new"], "new/src/app.c:3: error: this file does not"),
    (["--before-binary=old/app", "--before-source=old", "--source=old"], "give --source the very sources"),
    (["--before-binary=old/app", "--before-source=empty", "--source=new"], "has none of the 1 source file"),
    (["--before-binary=old/app", "--before-source=gone"], "gone: error: cannot open"),
    (["--before-binary=old/app", "--source=cpu.txt"], "this is no directory"),
    (["--before-binary=new/app"], "it was not made with new/app"),
    (["--source=new"], "--source needs the build that was profiled"),
])
def test_a_history_that_does_not_belong_together_is_refused(options, cause):
    build("old")
    build("new", *EDITS["comment-at-the-top"][0])
    Path("empty").mkdir()
    done = mpconv("verify", write_file("cpu.txt", PROFILE), "--binary=new/app", *options, "-o", "report.json", status=2)
    assert cause in done.err and not Path("report.json").exists()


def test_a_generated_source_that_numbers_its_lines_anew_is_done_without():
    build("old", ("void work", '#line 900\nvoid work'))
    shutil.copytree("old", "new")
    assert match(*HISTORY) == 100


@pytest.mark.parametrize("release, percent", [(19, 0), (22, 100)])
def test_a_static_function_with_probes_in_another_folder(release, percent):
    for folder in "one", "two":
        Path(folder).mkdir()
        source = write_file(f"{folder}/app.c",
                            SOURCE.replace("void work", "static __attribute__((noinline)) void work"))
        run("clang-22", "-O2", "-g", "-fpseudo-probe-for-profiling", Path(source).resolve(), "-o", f"{folder}/app")
    ir = run("clang-22", "-O2", "-g", "-fpseudo-probe-for-profiling", "-S", "-emit-llvm", "-o", "-",
             Path("one/app.c").resolve()).out
    _, checksum, name = next(line for line in ir.splitlines() if ', !"_ZL4work' in line).split(", ")
    write_file("cpu.txt", f"{name[2:-2]}:900:9\n 1: 900\n !CFGChecksum: {checksum.split()[1]}\n")
    report = verify("cpu.txt", "--binary=two/app", f"--for=clang-{release}")["files"][0]
    assert report["freshness"]["match_percent"] == percent


def test_a_destructor_by_default_and_an_outside_namesake_do_not_disown_the_sources():
    for folder in "project", "outside":
        Path(folder).mkdir()
    write_file("outside/util.h", "\n\n__attribute__((noinline)) inline int far(int n) { return n * 3; }\n")
    write_file("project/util.h", "// Another file of that name.\n")
    write_file("project/app.cpp", "#include <util.h>\nstruct K { virtual ~K() = default; };\nK *volatile k;\n"
                                  "int main(int n, char **) { k = new K; return far(n); }\n")
    run("clang++-22", "-O2", "-g", "-I", Path("outside").resolve(), "app.cpp", "-o", "../app", cwd="project")
    write_file("cpu.txt", "main:900:1\n 0: 900\n_Z3fari:900:1\n 0: 900\n")
    report = mpconv("verify", "cpu.txt", "--before-binary=app", "--binary=app", "--before-source=project",
                    "--source=project", "--min-match=100").out
    assert "estimated-match" not in report


def test_lines_that_are_included_into_a_function_move_with_their_own_file():
    for folder, top in ("old", "\n" * 60), ("new", "\n" * 70):
        Path(folder).mkdir()
        write_file(f"{folder}/steps.def", f"{top}v++;\n")
        build(folder, ("}\nint main", '#include "../steps.def"\n}\nint main'))
    write_file("cpu.txt", "work:200:100\n 1: 100\n 59: 100\n")
    assert verify("cpu.txt", *HISTORY)["files"][0]["freshness"]["match_percent"] == 50
