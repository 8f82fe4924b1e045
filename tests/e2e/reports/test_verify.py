"""`verify` as a command: statuses, the forms of its report, and the guide. test_verify_rules.py trips each rule."""
import gzip
import json
import random
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import FIXTURES, mpconv, profdata, run
from support.guides import run_guide, run_script
from support.handmade import (A_LINE_ADDED, COLD, PROFILING, build_catalog, findings, site, verify, write_file,
                              write_sites)

HEAP = FIXTURES / "heap"
GUIDE = "docs/validating-profiles.md"
FAULTY = """\
HeapProfileRecords:
  - GUID: load
    AllocSites:
      - Callstack: [{Function: load, LineOffset: 1, Column: 2, IsInlineFrame: false}]
        MemInfoBlock: {AllocCount: 0, TotalSize: 7, TotalLifetime: 1, TotalLifetimeAccessDensity: 1}
      - Callstack: [{Function: save, LineOffset: 1, Column: 2, IsInlineFrame: false}]
        MemInfoBlock: {AllocCount: 1, TotalSize: 7, TotalLifetime: 1, TotalLifetimeAccessDensity: 1}
"""


@pytest.fixture(name="inputs")
def a_faulty_a_damaged_and_a_sound_file():
    damaged = (HEAP / "released-annex-1.profdata").read_bytes()[:-3]
    return (write_file("faulty.yaml", FAULTY), write_file("cut.profdata", damaged),
            shutil.copy(HEAP / "released-annex-1.profdata", "sound.profdata"))


def test_what_llvm_writes_passes_even_with_strict():
    report = verify(*sorted(HEAP.glob("catalog.*.profdata")), HEAP / "catalog.yaml", "--strict")
    assert report["ok"]
    assert len(report["files"]) > 5


def test_every_fault_of_every_file_is_reported(inputs):
    faulty, cut, sound = verify(*inputs)["files"]
    assert [(finding["rule"], finding["line"]) for finding in faulty["findings"] if "line" in finding] == [
        ("zero-count", 4), ("site-in-wrong-record", 6)]
    assert (cut["format"], cut["ok"], "offset" in cut["findings"][0]) == ("indexed", False, True)
    assert (sound["ok"], sound["findings"]) == (True, [])

    text = mpconv("verify", *inputs, status=1).out
    assert re.search(r"^faulty\.yaml:4: error: AllocCount is 0.*\[zero-count\]$", text, re.MULTILINE)
    assert text.endswith("sound.profdata: ok\n3 files: 1 ok, 2 failed\n")


def test_faults_before_a_syntax_error_are_reported_too():
    rules = [finding["rule"] for finding in findings(write_file("faulty.yaml", FAULTY + "  - GUID: [\n"))]
    assert rules == ["unreadable", "zero-count", "site-in-wrong-record"]


def test_a_flood_of_one_fault_is_counted():
    profile = write_sites(*[site(f"f{number}", AllocCount=0) for number in range(500)])
    counts = [finding["count"] for finding in findings(profile) if finding["rule"] == "zero-count"]
    assert (len(counts), sum(counts)) == (20, 500)


def test_strict_and_ignore():
    profile = write_sites(site("busy"))
    assert verify(profile)["ok"]
    assert not verify(profile, "--strict")["ok"]
    assert verify(profile, "--strict", "-memprof-ave-lifetime-cold-threshold=0",
                  "-memprof-lifetime-access-density-cold-threshold=6")["ok"]
    assert findings(profile, "--strict", "--ignore", "no-cold-context,no-checksum") == []


def test_any_flipped_bit_of_our_own_file_fails():
    intact, chance = (HEAP / "released-annex-1.profdata").read_bytes(), random.Random(1)
    for place in range(len(intact)):
        flipped = intact[place] ^ 1 << chance.randrange(8)
        write_file(f"{place}.profdata", intact[:place] + bytes([flipped]) + intact[place + 1:])
    files = verify(*sorted(Path().glob("*.profdata")))["files"]
    assert len(files) == len(intact)
    assert [file["path"] for file in files if file["ok"]] == []


@pytest.mark.parametrize("args, message", [
    (["absent.profdata"], "cannot open"),
    (["heap.yaml", "--ignore", "zero-cuont"], "did you mean 'zero-count'"),
    (["heap.yaml", "--min-match", 90], "name it with --binary"),
    (["heap.yaml", "--min-match", 101], "from 0 to 100"),
])
def test_a_job_that_cannot_be_done_has_status_2(args, message):
    write_sites(site("main", **COLD))
    assert message in mpconv("verify", *args, status=2).err


@pytest.mark.parametrize("release", [16, 19, 22])
@pytest.mark.parametrize("name", ["catalog.by16-v0.profdata", "catalog.by19-v1.profdata", "catalog.v3.profdata"])
def test_for_agrees_with_the_compiler_and_its_remedy_works(name, release):
    def compiles(profile):
        flag = "-fprofile-use" if release == 16 else "-fmemory-profile-use"
        source = write_file("empty.c", "int main(void) { return 0; }")
        return run(f"clang-{release}", "-O1", f"{flag}={profile}", "-c", source, status=None).returncode == 0

    profile = shutil.copy(HEAP / name, "my app.profdata")
    errors = [finding for finding in findings(profile, "--for", f"clang-{release}") if finding["severity"] == "error"]
    assert compiles(profile) == (not errors)
    if errors:
        command = errors[0]["message"].split("run: ")[1]
        run_script(command)
        assert compiles(command.split()[-1])


def test_for_fails_a_compressed_profile_and_its_remedy_works():
    for name, flag in (("heap/catalog.v3.profdata", "-fmemory-profile-use"),
                       ("samples/lines.txt", "-fprofile-sample-use")):
        compile_with = ["clang-22", "-O1", "-g", "-c", write_file("empty.c", "int main(void) { return 0; }")]
        profile = write_file("saved", gzip.compress((FIXTURES / name).read_bytes()))
        assert verify(profile)["ok"]
        run(*compile_with, f"{flag}={profile}", status=1)
        [error] = [finding for finding in findings(profile, "--for=clang-22") if finding["severity"] == "error"]
        run_script(error["message"].split("run: ")[1])
        run(*compile_with, f"{flag}=for-clang-22.profdata")


def test_for_agrees_with_llvm_on_how_text_is_typed_and_saved():
    clean = "main:700:1\n 1: 100\n 2: 50 a:30 b:20\n 3: work:600\n  1: 400\n !CFGChecksum: 5\n"
    lines = clean.splitlines()
    texts = [clean, "\ufeff" + clean, clean.replace("\n", "\r\n"), clean.replace("\n", "\r"),
             clean.replace(": ", ":  "),
             clean.replace(" a:", "  a:"), clean.replace(" a:", "\ta:")]
    for empty in ("\n", "  \n", "\t\n", "# a\tb \n", "  # c\n"):
        texts += [empty + clean, clean + empty]
    texts += [clean.replace(line + "\n", line + blank + "\n") for line in lines for blank in " \t"]
    paths = [write_file(f"{number}.txt", text) for number, text in enumerate(texts)]

    def as_llvm_reads(path):
        return profdata("merge", "--sample", "--text", path, "-o", "-", status=None).out

    meant = as_llvm_reads(paths[0])
    assert meant.startswith("main:700:1")
    assert [file["ok"] for file in verify(*paths, "--for=clang-22")["files"]] == [
        as_llvm_reads(path) == meant for path in paths]


def test_sarif(inputs):
    mpconv("verify", *inputs, "--format", "sarif", "-o", "report.sarif", status=1)
    log = json.loads(Path("report.sarif").read_text())
    [only_run] = log["runs"]
    assert (log["version"], only_run["tool"]["driver"]["name"]) == ("2.1.0", "mpconv")
    results = {result["ruleId"]: result for result in only_run["results"]}
    assert results.keys() <= {rule["id"] for rule in only_run["tool"]["driver"]["rules"]}
    assert results["zero-count"]["level"] == "error"
    assert results["zero-count"]["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "faulty.yaml"},
                              "region": {"startLine": 4, "startColumn": 1, "endLine": 4, "endColumn": 2}}}]
    assert "byteOffset" in results["annex"]["locations"][0]["physicalLocation"]["region"]


def test_junit(inputs):
    suites = ElementTree.fromstring(mpconv("verify", *inputs, "--format", "junit", status=1).stdout)
    assert [suite.get("failures") for suite in suites] == ["1", "1", "0"]
    assert [case.get("name") for case in suites.iter("testcase")] == list(inputs)
    failure = suites.find("testsuite/testcase/failure")
    assert failure.get("type") == "zero-count"
    assert "faulty.yaml:6: error: a site is in the record of load" in failure.text


def test_github_annotations(inputs):
    text = mpconv("verify", *inputs, "--format", "github", status=1).out
    assert text.startswith("::error file=faulty.yaml,line=4,title=zero-count::AllocCount is 0")
    assert "\n::error file=cut.profdata,title=annex::byte " in text


def test_stale_contexts_are_those_that_clang_no_longer_matches():
    def matched_by_clang():
        printed = run("clang++-22", "-O2", *PROFILING, "-c", "catalog.cpp",
                      f"-fmemory-profile-use={profile}", "-mllvm", "-memprof-print-match-info").err
        return {int(number) for number in re.findall(r"context with id (\d+)", printed)}

    profile = HEAP / "released-annex-1.profdata"
    build_catalog("before")
    assert verify(profile, "--binary", "before", "--min-match", 100, "--strict")["ok"]
    matched_before = matched_by_clang()

    build_catalog("after", edit=("char *text = new", "  char *text = new"))
    freshness = verify(profile, "--binary", "after")["files"][0]["freshness"]
    assert {int(context["id"], 16) for context in freshness["stale"]} == matched_before - matched_by_clang() != set()
    assert re.search(r"100% +\d+  column moved +new_text", mpconv("verify", profile, "--binary", "after").out)


def test_the_command_of_the_guide_passes_a_fresh_profile_and_fails_a_stale_one():
    Path("build").mkdir()
    shutil.copy(HEAP / "released-annex-1.profdata", "app.profdata")
    for edit, status in ((("", ""), 0), (A_LINE_ADDED, 1)):
        build_catalog("build/app", edit=edit)
        run_guide(GUIDE, status=status)


@pytest.mark.parametrize("extension, form", [("json", "json"), ("sarif", "sarif"), ("xml", "junit"), ("log", "text")])
def test_the_extension_of_the_output_chooses_the_format(extension, form):
    profile = write_sites(site("load"))
    mpconv("verify", profile, "-o", f"report.{extension}")
    assert Path(f"report.{extension}").read_text() == mpconv("verify", profile, "--format", form).out
