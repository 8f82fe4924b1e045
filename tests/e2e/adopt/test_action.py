"""The GitHub action, run by the steps of action.yml."""
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import FIXTURES, MPCONV, ROOT, mpconv
from support.runners import ACTION, Job, builds_of, plant_change, small_sources, start_project
from support.sums import heap

pytestmark = pytest.mark.glue

CATALOG = FIXTURES / "heap/catalog.v3.profdata"
RELEASES = FIXTURES / "releases"
ODD_NAMES = ["two words", "$(touch ran)", "`touch ran`", "a;touch ran", "it's \"so\"", "[a]*", "-o", "@x", "#1", "a\\b"]


@pytest.fixture
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("runner")


@pytest.fixture
def action(home):
    def with_inputs(**inputs):
        return Job(home).action({"mpconv": MPCONV, **{name.replace("_", "-"): text for name, text in inputs.items()}})
    return with_inputs


def report(done):
    return json.loads(Path(done.outputs["json"]).read_text())


def check_verdict(done, passes):
    assert (done.status, done.outputs["verdict"]) == ((0, "passed") if passes else (1, "failed")), done.log
    assert report(done)["ok"] == passes
    assert done.summary == Path(done.outputs["markdown"]).read_text() != ""
    assert bool(re.search("^::error", done.log, flags=re.MULTILINE)) != passes
    assert (ElementTree.parse(done.outputs["junit"]).find(".//failure") is None) == passes
    results = json.loads(Path(done.outputs["sarif"]).read_text())["runs"][0]["results"]
    assert any(result["level"] == "error" for result in results) != passes


def test_verify_passes_and_fails(action):
    check_verdict(action(profiles=CATALOG, args="--for clang-22"), True)
    done = action(profiles=CATALOG, args="--for clang-16")
    check_verdict(done, False)
    assert "wrong-compiler" in done.summary


def test_diff_passes_and_fails(action):
    gate = {"command": "diff", "before": RELEASES / "v1", "args": "--fail-on grown,new"}
    check_verdict(action(**gate, after=RELEASES / "v2-same"), True)
    done = action(**gate, after=RELEASES / "v2")
    check_verdict(done, False)
    assert "scanlines" in done.summary


def test_a_diff_without_a_gate_does_not_pass_for_one(action):
    done = action(command="diff", before=RELEASES / "v1", after=RELEASES / "v2")
    assert (done.status, done.outputs["verdict"]) == (0, "none")
    assert "cannot fail" in done.log and "cannot fail" in done.summary and "scanlines" in done.summary


def test_inputs_are_data(action):
    folder = Path("my $(touch ran) folder")
    folder.mkdir()
    for name in ODD_NAMES:
        shutil.copy(CATALOG, folder / name)
    (folder / "our $HOME.args").write_text("--for clang-22 # ours\n")
    done = action(profiles="".join(f"  {name} \r\n\r\n" for name in ODD_NAMES), working_directory=folder,
                  settings="our $HOME.args", args="# a page too\n--report '$(touch ran); `touch ran`.txt'")
    check_verdict(done, True)
    assert [file["path"].removeprefix("./") for file in report(done)["files"]] == ODD_NAMES
    assert (folder / "$(touch ran); `touch ran`.txt").exists()
    check_verdict(action(command="diff", before="-o", after="$(touch ran)", working_directory=folder,
                         args="--fail-on any"), True)
    assert list(Path().rglob("ran")) == []


def test_patterns_name_profiles_and_binaries(action):
    shutil.copytree(FIXTURES / "example", "my runs/of/today")
    done = action(profiles="my runs/**/*.memprofraw", binary="my runs/*/*/til?s", args="--min-hinted 90")
    check_verdict(done, True)
    assert [file["hints"]["percent"] for file in report(done)["files"]] == [100, 100]


@pytest.mark.parametrize("inputs, reason", [
    ({"profiles": "absent*.profdata"}, "absent*.profdata"),
    ({"profiles": CATALOG, "args": "--min-hinted 90"}, "--binary"),
    ({"profiles": CATALOG, "args": "; touch ran"}, "touch"),
    ({"profiles": CATALOG, "args": "--help"}, "wrote no report"),
    ({"profiles": CATALOG, "args": "-o report.md"}, "ask for a file with --report"),
    ({"profiles": CATALOG, "settings": "absent.args"}, "'absent.args', and there is no such file"),
    ({"profiles": CATALOG, "working_directory": "absent"}, "'absent' does not exist"),
    ({"profiles": CATALOG, "mpconv": "absent"}, "the input mpconv"),
    ({"profiles": " \n"}, "nothing to check"),
    ({"before": CATALOG, "after": CATALOG}, "command: diff"),
    ({"command": "diff", "profiles": CATALOG}, "command: verify"),
    ({"command": "diff", "before": CATALOG}, "in the input after, and has 0"),
    ({"command": "diff", "before": RELEASES / "v1/*", "after": CATALOG}, "in the input before, and has 2"),
    ({"command": "merge; touch ran\n::warning::<b>100%"}, "must be verify, diff or setup")])
def test_a_check_that_cannot_be_made_fails_with_its_reason(action, inputs, reason):
    done = action(**inputs)
    assert (done.status, done.outputs["verdict"]) == (2, "error")
    assert reason in "\n".join(re.findall(r"^    .*|`.*`", done.summary, flags=re.MULTILINE)), "it is shown as code"
    assert reason in "\n".join(line for line in done.log.splitlines() if line.startswith("::error"))
    assert "\n::warning::" not in done.log + done.summary and not Path("ran").exists()


def test_the_other_profiles_are_still_reported_on(action):
    done = action(profiles=f"absent.profdata\n{CATALOG}")
    assert done.status == 2 and "absent.profdata" in done.summary and "catalog" in done.summary
    assert not report(done)["ok"]


def test_a_long_report_is_cut_to_fit_the_summary(action):
    for side, size in (("before", 1000), ("after", 9000)):
        Path(side).write_text("".join(f"{'é' * 60}_{number}:1:1\n 1: {size if number % 3 == 0 else 3000}\n"
                                      for number in range(24_000)))
    done = action(command="diff", before="before", after="after", args="--fail-on grown --top 0 --min-share 0")
    whole = Path(done.outputs["markdown"]).read_text()
    kept, _ = done.summary.split("\n**The rest is cut off.**")
    assert done.status == 1 and 1_000_000 < len(done.summary.encode()) <= 1 << 20 < len(whole.encode())
    assert whole.startswith(kept) and kept.endswith("\n")


@pytest.mark.parametrize("marker, place", [(None, "code/app/"), (".git", "code/app/"), ("code/.git", "app/")])
def test_annotations_are_relative_to_the_repository(action, marker, place):
    heap("code/app/heap.yaml", MinSize=900, MaxSize=1)
    if marker:
        Path(marker).mkdir()
    assert f"file={place}heap.yaml," in action(profiles="heap.yaml", working_directory="code/app").log


def test_it_builds_once_for_each_state_of_its_sources(home):
    sources = small_sources(home / "the action")
    first = Job(home, sources)
    assert first.action({"profiles": CATALOG, "args": "--for clang-16"}).status == 1
    assert first.action({"profiles": CATALOG}).status == 0
    assert not (sources / "configure").exists()

    later = Job(home, shutil.copytree(sources, home / "elsewhere", symlinks=True, copy_function=shutil.copy))
    assert later.action({"command": "setup"}).status == 0
    assert later.run_script("mpconv --version", {})[0] == 0 and mpconv("--version").out in later.log
    assert builds_of(sources) == 1

    (sources / "src/main.sh").rename(sources / "src/lost.sh")
    done = Job(home, sources).action({"profiles": CATALOG})
    assert (done.status, done.outputs["verdict"]) == (2, "error")
    assert "could not be built" in done.summary and "main.sh" in done.summary
    assert len(list((home / "cache").iterdir())) == 1


def test_the_example_workflows(home):
    def run_workflow(name):
        job = Job(home, sources)
        return job.workflow(name), job.log

    sources = small_sources(home / "action")
    start_project()
    assert run_workflow("github-gates.yml")[0] == 0
    status, log = run_workflow("github-code-scanning.yml")
    assert status == 0 and "uploaded report.sarif" in log

    plant_change()
    status, log = run_workflow("github-gates.yml")
    assert status == 1 and "uploaded report.json" in log
    assert len(re.findall(r"^::\w+ file=app\.cpp,line=2[67]\b", log, flags=re.MULTILINE)) >= 2, log
    assert "few-hints" in log and "grown" in log

    assert "uploaded app.profdata" in run_workflow("github-renew.yml")[1]
    assert run_workflow("github-gates.yml")[0] == 0


def test_the_manual_has_every_input_and_output():
    cells = "".join(re.findall(r"^\| (`.*?) \|", (ROOT / "docs/ci.md").read_text(), flags=re.MULTILINE))
    assert set(re.findall(r"`([a-z-]+)`", cells)) == {*ACTION["inputs"], *ACTION["outputs"]}
