"""Each report of a gate says whether it passed and why, and so does the log."""
import json
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import FIXTURES, MPCONV, mpconv
from support.gates import FORMS, annotations, errors, sarif
from support.handmade import COLD, site, write_file, write_sites
from support.made_up_programs import MIB, STEADY, context, write_profile

# The words of a job that passes, what makes it fail, the rule that it then fails on, and a word of the reason.
GATES = {"verify": (["verify", "busy.yaml"], "--strict", "no-cold-context", "no context is cold"),
         "diff": (["diff", "old.yaml", "new.yaml", "--fail-on=removed"], "--fail-on=grown", "grown", "tokenize")}


@pytest.fixture(autouse=True)
def profiles(in_scratch_directory):
    write_sites(site("busy"), path="busy.yaml")
    write_profile("old.yaml", STEADY + [context("main:9 tokenize:1", MIB)])
    write_profile("new.yaml", STEADY + [context("main:9 tokenize:1", 3 * MIB)])


def verdict_in(form, report):
    """Whether the report says that the gate passed."""
    if form == "json":
        return json.loads(report)["ok"]
    if form == "sarif":
        [run] = json.loads(report)["runs"]
        has_error = any(result["level"] == "error" for result in run["results"])
        assert run["invocations"][0]["exitCode"] == has_error != run["properties"]["ok"]
        return not has_error
    if form == "junit":
        return ElementTree.fromstring(report).find(".//failure") is None
    passes, fails = "gate passes" in report or ": ok" in report, "gate fails" in report or ": FAILED" in report
    assert passes != fails
    return passes


@pytest.mark.parametrize("form", [*FORMS, "github"])
@pytest.mark.parametrize("command", GATES)
def test_each_form_has_the_verdict_and_its_reason(command, form):
    words, stricter, rule, reason = GATES[command]
    assert verdict_in(form, mpconv(*words, "--format", form).out)
    failed = mpconv(*words, stricter, "--format", form, status=1)
    assert not verdict_in(form, failed.out)
    assert rule in failed.out and reason in failed.out
    assert not failed.err, "the report is in the log already"


@pytest.mark.parametrize("command", GATES)
def test_the_log_gets_the_reason_when_the_report_goes_to_a_file(command):
    words, stricter, rule, reason = GATES[command]
    assert not mpconv(*words, "-o", "report.xml").err
    logged = mpconv(*words, stricter, "-o", "report.xml", "--quiet", status=1).err
    assert reason in logged and f"The gate fails on {rule}" in logged.splitlines()[-1]

    with open("report.json", "wb") as report:
        redirected = subprocess.run([MPCONV, *words, stricter, "--format=json"], stdout=report, stderr=subprocess.PIPE,
                                    check=False)
    assert redirected.stderr.decode() == logged
    with open("both.json", "wb") as both:
        subprocess.run([MPCONV, *words, stricter, "--format=json"], stdout=both, stderr=both, check=False)
    assert json.loads(Path("both.json").read_text())["failed_on"] == [rule]


def test_the_log_says_that_contents_differ():
    assert "1 difference" in mpconv("diff", "--exact", "old.yaml", "new.yaml", "-o", "report.json", status=1).err


@pytest.mark.parametrize("command", GATES)
def test_one_run_writes_several_reports(command):
    words, stricter, _, _ = GATES[command]
    reports = [f"--report=report.{extension}" for extension in FORMS.values()]
    assert mpconv(*words, stricter, "--format=github", *reports, status=1).out.startswith("::error ")
    for form, extension in FORMS.items():
        assert Path(f"report.{extension}").read_text() == mpconv(*words, stricter, "--format", form, status=1).out


@pytest.mark.parametrize("words, message", [
    (["--report=summary"], "one of these: .txt .json .md .sarif .xml"),
    (["--report=a.md", "--report=./a.md"], "two reports"),
    (["--report=a.md", "-o", "a.md"], "two reports"),
    (["--report=absent/a.md"], "absent/a.md"),
    (["--report=kept.txt", "kept.txt"], "also an input"),
    (["--report=budgets.txt", "--budgets=budgets.txt"], "the file of --budgets"),
    (["--report=settings.txt", "@settings.txt"], "a file of arguments"),
    (["--repository=busy.yaml"], "no directory"),
])
def test_a_report_that_cannot_be_written_is_refused_and_replaces_nothing(words, message):
    shutil.copy("busy.yaml", "kept.txt")
    write_file("budgets.txt", "1MiB total\n")
    write_file("settings.txt", "--strict\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in mpconv("verify", "busy.yaml", *words, status=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_a_small_change_that_fails_the_gate_is_listed_below_larger_ones(form):
    gone = [context(f"main:{20 + number} cache{number}:1", (9 + number) * MIB, count=50 + number)
            for number in range(3)]
    write_profile("old.yaml", STEADY + gone + [context("main:9 tokenize:1", MIB)])
    report = mpconv("diff", "old.yaml", "new.yaml", "--fail-on=grown", "--top=2", "--format", form, status=1).out
    assert "tokenize" in report and "cache2" in report and "cache0" not in report


def test_the_changes_that_fail_are_marked():
    words = ["diff", FIXTURES / "releases/v1", FIXTURES / "releases/v2", "--fail-on=new"]
    changes = json.loads(mpconv(*words, "--format=json", status=1).out)["changes"]
    assert [change["kind"] for change in changes if not change["ok"]] == ["new"]
    [row] = [line for line in mpconv(*words, "--format=markdown", status=1).out.splitlines() if "**fails**" in line]
    assert "sign_request" in row
    assert [each["level"] for each in annotations(*words)] == ["error", "notice", "notice", "notice", "notice"]
    assert [each["level"] for each in annotations(*words[:3])] == ["notice", "warning", "warning", "warning", "notice"]


def test_the_total_and_the_budgets_are_reasons_too():
    write_file("sizes", "# Agreed.\n1GiB read\n2MiB tokenize\n")
    words = ["diff", "old.yaml", "new.yaml"]
    assert errors(*words, "--budgets=sizes") == [("budget", "sizes", 3)]
    [total, *_] = annotations(*words, "--fail-on=total", "--max-total-growth=2", status=1)
    assert (total["level"], total["title"]) == ("error", "total")
    assert "from 61.0 MiB to 63.0 MiB" in total["message"] and "tokenize" in total["message"]
    assert "sizes:3: error: 'tokenize' takes 3.0 MiB of 2.0 MiB" in mpconv(*words, "--budgets=sizes", "-o", "a.md",
                                                                           status=1).err


def junit_tests(*words):
    suites = ElementTree.fromstring(mpconv("diff", *words, "--format=junit", status=None).stdout)
    return {case.get("name"): case.find("failure") is None for case in suites.iter("testcase")}


def test_the_tests_of_a_diff_are_what_the_gate_measured():
    write_file("sizes", "1GiB read\n2MiB print\n")
    assert junit_tests("old.yaml", "new.yaml", "--fail-on=grown,new", "--budgets=sizes") == {
        "grown": False, "new": True, "budget for read": True, "budget for print": False}
    assert junit_tests("old.yaml", "new.yaml") == {"changes": True}
    samples = FIXTURES / "samples/lines.txt"
    assert list(junit_tests(samples, samples, "--fail-on=any")) == ["grown", "shrunk", "new", "removed"]


def test_a_file_that_could_not_be_checked_is_no_successful_run():
    [invocation] = sarif("verify", "busy.yaml", "absent.yaml")["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, 2)
    assert "not-checked: 1 of 2 files failed" in invocation["exitCodeDescription"]


def test_reports_on_a_fleet_stay_within_what_github_takes():
    faulty = Path(write_sites(*[site(f"f{number}", AllocCount=0, **COLD) for number in range(20)])).read_bytes()
    Path("fleet").mkdir()
    for number in range(1300):
        write_file(f"fleet/{number}.yaml", faulty)
    done = mpconv("verify", "busy.yaml", "fleet", "-o", "a.sarif", "--report=a.md", status=1)
    [run] = json.loads(Path("a.sarif").read_text())["runs"]
    assert len(run["results"]) == 25_000 and run["properties"]["omittedResults"] > 1000
    summary = Path("a.md").read_text()
    assert len(summary) < 65_536 and "and 1280 more that failed" in summary
    assert summary.index("Failed: `fleet/") < summary.index("Passed: `busy.yaml`")
    assert len(done.err.splitlines()) == 22 and "1300 of 1301 files failed" in done.err
