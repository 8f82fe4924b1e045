"""Annotations and SARIF point at the line to look at, by its path in the repository."""
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, run
from support.gates import annotations, errors, fingerprints, sarif
from support.guides import fenced_blocks
from support.handmade import A_LINE_ADDED, COLD, PROFILING, frame, site, write_file, write_sites

CATALOG = (FIXTURES / "heap/catalog.cpp").read_text()
GATE = ["verify", FIXTURES / "heap/released-annex-1.profdata", "--binary=app", "--min-hinted=90"]
RELEASES = FIXTURES / "releases"


def line_of(text, part):
    return text[:text.index(part)].count("\n") + 1


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write_file(path, text)


def build(source="src/catalog.cpp", *flags, cwd=".", edit=A_LINE_ADDED):
    """Returns the edited text. `source` is the path that the compiler gets in `cwd`."""
    text = CATALOG.replace(*edit)
    put("src/catalog.cpp", text)
    Path(cwd).mkdir(parents=True, exist_ok=True)
    run("clang++-22", "-O2", *PROFILING, *flags, source, "-o", Path("app").resolve(), cwd=cwd)
    return text


@pytest.fixture(autouse=True)
def in_a_repository(in_scratch_directory, monkeypatch):
    Path("checkout/.git").mkdir(parents=True)
    monkeypatch.chdir("checkout")


@pytest.mark.parametrize("source, cwd, mapped", [
    ("src/catalog.cpp", ".", None), ("catalog.cpp", "src", None), ("../../src/catalog.cpp", "out/release", None),
    ("{top}/src/catalog.cpp", "../elsewhere", None), ("{top}/src/catalog.cpp", "../elsewhere", "/builds/team/app"),
    ("{top}/src/catalog.cpp", "/", "/home/runner/work/app"), ("{top}/src/catalog.cpp", "out", ".")])
def test_a_lost_hint_is_placed_wherever_the_build_ran(source, cwd, mapped):
    flags = [f"-ffile-prefix-map={Path.cwd()}={mapped}"] * bool(mapped)
    text = build(source.format(top=Path.cwd()), *flags, cwd=cwd)
    put("tools/catalog.cpp", "int main() {}\n")
    put("catalog.cpp", "int main() {}\n")
    assert errors(*GATE) == [("few-hints", "src/catalog.cpp", line_of(text, "return new_text(1 << 20)"))]


def test_sarif_has_the_same_place_and_keeps_its_fingerprints_when_lines_move():
    text = build()
    first = sarif(*GATE)
    place = first["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "src/catalog.cpp"
    assert (place["region"]["startLine"], place["region"]["startColumn"]) == (line_of(text, "new_text(1 << 20)"), 9)
    build(edit=(A_LINE_ADDED[0], "\n\n" + A_LINE_ADDED[1]))
    second = sarif(*GATE)
    assert second["results"] != first["results"] and fingerprints(second) == fingerprints(first)


def test_paths_start_at_the_top_wherever_the_gate_runs():
    build()
    Path("profiles").mkdir()
    write_sites(site("load", AllocCount=0), path="profiles/faulty.yaml")
    assert errors(*GATE[:2], "--binary=../app", GATE[3], cwd="profiles")[0][1] == "src/catalog.cpp"
    for path in ("faulty.yaml", "../src/../profiles/faulty.yaml", Path("profiles/faulty.yaml").resolve()):
        assert errors("verify", path, cwd="profiles")[0][1] == "profiles/faulty.yaml"
    assert errors(*GATE, "--repository=..")[0][1] == "checkout/src/catalog.cpp"
    Path(".git").rmdir()
    write_file(".git", "gitdir: ../worktrees/checkout\n")
    assert errors("verify", "faulty.yaml", cwd="profiles")[0][1] == "profiles/faulty.yaml"


def test_files_that_cannot_be_told_apart_leave_the_annotation_on_the_profile():
    text = build("catalog.cpp", cwd="src")
    put("old/catalog.cpp", text)
    [error, *_] = annotations(*GATE)
    assert error["file"].endswith("released-annex-1.profdata") and "look at catalog.cpp:" in error["message"]


def test_links_and_hidden_folders_are_not_searched():
    text = build("catalog.cpp", cwd="src")
    put(".cache/catalog.cpp", text)
    Path("loop").symlink_to(".")
    Path("root").symlink_to("/")
    assert errors(*GATE)[0][1] == "src/catalog.cpp"


def test_a_file_of_another_project_is_not_taken_for_its_namesake():
    put("../sdk/lib/catalog.cpp", CATALOG.replace(*A_LINE_ADDED))
    build("../sdk/lib/catalog.cpp")
    put("catalog.cpp", "int other;\n" * 100)
    [error, *_] = annotations(*GATE)
    assert error["file"].endswith("released-annex-1.profdata") and "look at catalog.cpp:" in error["message"]


def test_a_lambda_tells_its_file_from_a_namesake():
    put("server/main.cpp", "char *volatile kept;\nauto keep = []() __attribute__((noinline)) {\n"
                           "  kept = new char[9];\n};\nint main() { keep(); }\n")
    put("main.cpp", "int main() {}\n")
    run("clang++-22", "-O2", *PROFILING, "main.cpp", "-o", "../app", cwd="server")
    write_file("cpu.txt", "_ZNK3$_0clEv:900:1\n 40: 900\n")
    assert errors("verify", "cpu.txt", "--binary=app", "--min-match=90") == [("low-match", "server/main.cpp", 2)]


def test_a_job_without_the_sources_goes_by_the_path_in_the_binary():
    build("../src/catalog.cpp", cwd="out")
    shutil.rmtree("src")
    assert errors(*GATE)[0][1] == "src/catalog.cpp"


def test_a_renamed_function_is_placed_where_it_is_now():
    text = build(edit=("new_text", "make_text"))
    assert errors(*GATE) == [("few-hints", "src/catalog.cpp", line_of(text, "new char[size]"))]


def test_a_function_that_is_gone_is_placed_at_its_caller():
    text = build(edit=("return new_text(1 << 20);", "return nullptr;"))
    profile = write_sites(site("gone", frame("_Z12load_archivev", 2, 9), frame("main", 2, 18), **COLD))
    assert errors("verify", profile, "--binary=app", "--min-match=90") == [
        ("low-match", "src/catalog.cpp", line_of(text, "char *load_archive()"))]


def test_a_stale_sample_profile_is_placed_at_its_function():
    put("src/work.c", "volatile int v;\n\nvoid work(void) {\n  v++;\n}\nint main(void) { work(); }\n")
    run("clang-22", "-O1", "-g", "-fno-inline", "src/work.c", "-o", "app")
    write_file("cpu.txt", "work:900:1\n 40: 900\n")
    assert errors("verify", "cpu.txt", "--binary=app", "--min-match=90") == [("low-match", "src/work.c", 3)]


def test_each_change_is_placed_in_the_later_release():
    for number in (1, 2):
        put(f"app/gallery-{number}.cpp", (RELEASES / f"gallery-{number}.cpp").read_text())
    assert errors("diff", RELEASES / "v1", RELEASES / "v2", "--fail-on=grown,new") == [
        ("grown", "app/gallery-2.cpp", 32), ("new", "app/gallery-2.cpp", 125), ("grown", "app/gallery-2.cpp", 132)]
    assert len(sarif("diff", RELEASES / "v1", RELEASES / "v2")["results"]) == 4

    [(_, file, line)] = errors("diff", RELEASES / "v2", RELEASES / "v1", "--fail-on=removed")
    assert file == "app/gallery-1.cpp" and " sign_request(" in Path(file).read_text().splitlines()[line - 1]


def test_a_change_in_time_is_placed_too():
    cpu = FIXTURES / "cpu-releases"
    put("src/ledger-2.c", (cpu / "ledger-2.c").read_text())
    found = errors("diff", cpu / "v1.perf.zst", cpu / "v2.perf.zst", "--binary", cpu / "bin", "--fail-on=grown")
    assert found and all(file == "src/ledger-2.c" and line for _, file, line in found)


def test_the_markdown_and_the_log_name_the_call():
    text = build()
    place = f"catalog.cpp:{line_of(text, 'new_text(1 << 20)')}:9"
    logged = mpconv(*GATE, "-o", "summary.md", status=1).err
    assert f"load_archive loses the cold hint of 1.0 MiB in 1 context (moved 1 line down); look at {place}" in logged
    logged = logged.replace(str(GATE[1]), "app.profdata").replace(GATE[1].stem, "app")
    assert logged == fenced_blocks("docs/reports.md", "text")[0]
    assert f"| 1.0 MiB | 1 | `load_archive` | `moved 1 line down` | `{place}` |" in Path("summary.md").read_text()
    assert annotations(*GATE, "--ignore=few-hints", status=0)[-1]["message"].endswith("90.00%, but --ignore mutes that")

    build(edit=("", ""))
    closing = annotations(*GATE, status=0)[-1]["message"]
    assert closing.endswith("100.00% of the possible cold hints arrive, and --min-hinted asks for 90.00%")
