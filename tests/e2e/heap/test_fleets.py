"""The tree merge under GNU parallel, which docs/fleets.md describes."""
import shlex
from pathlib import Path

import pytest

from support import ROOT, run
from support.fleet import make_fleet, make_unreliable_mpconv, single_merge, tasks_lost
from support.guides import run_guide, run_script
from support.sums import folded, heap, indexed

pytestmark = pytest.mark.glue


@pytest.fixture(autouse=True)
def with_the_scripts_at_hand(in_scratch_directory, monkeypatch):
    run("parallel", "--version")
    monkeypatch.setenv("PARALLEL_HOME", str(Path("parallel-home").resolve()))
    Path("parallel-home").mkdir()
    Path("fleet").symlink_to(ROOT / "fleet")


def test_the_commands_of_the_guide():
    make_fleet()
    run_guide("docs/fleets.md")
    assert Path("fleet.profdata").read_bytes() == single_merge("runs")
    assert Path("app.profdata").read_bytes() == single_merge("runs", "--for", "clang-22")


def test_a_tree_with_retried_tasks_gives_the_bytes_of_one_merge():
    expected = make_fleet()
    folder = make_unreliable_mpconv().parent
    run_script(f"PATH='{folder}':$PATH FAN_IN=3 fleet/tree-merge list 'the total' --binary bin")
    assert Path("the total").read_bytes() == expected
    assert tasks_lost() == 2
    assert not list(Path().glob(".tree-merge*"))


def test_a_damaged_input_stops_the_tree_unless_it_keeps_going():
    make_fleet()
    damaged = Path("runs/host 3's $run")
    damaged.write_bytes(damaged.read_bytes()[:500])
    command = "FAN_IN=6 fleet/tree-merge list total --binary bin"
    assert damaged.name in run_script(command, status=2).err
    assert not list(Path().glob("total*"))
    assert damaged.name in run_script(f"{command} --keep-going").err
    assert Path("total").read_bytes() == single_merge("--input-files", "list", "--keep-going")


@pytest.mark.parametrize("option", ["--for clang-19", "--plain", "--weighted-input=2,runs/last-week"])
def test_an_option_that_would_act_on_each_group_is_refused(option):
    make_fleet()
    done = run_script(f"FAN_IN=6 fleet/tree-merge list total --binary=bin {option}", status=2)
    assert "give it to a last 'mpconv merge'" in done.err
    assert not list(Path().glob("total*"))


@pytest.mark.parametrize("binaries", ["bin{1}", 'bin "{}" \\ :::'])
def test_options_reach_the_merges_as_they_are(binaries):
    expected = make_fleet()
    Path("bin").rename(binaries)
    run_script(f"FAN_IN=6 fleet/tree-merge list 'total{{}}' --binary {shlex.quote(binaries)}")
    assert Path("total{}").read_bytes() == expected


def test_no_file_counts_twice_in_a_tree():
    for name in "abcd":
        heap(f"{name}/run")
    Path("list").write_text("a\nb\nc\nd\na/run\n")
    command = "PARALLEL=-j1 FAN_IN=2 fleet/tree-merge list d/total"
    run_script(command)
    assert "would be added again" in run_script(command, status=2).err
    assert folded("d/total") == "f 400\n"


def test_a_tree_adds_to_a_running_total_and_never_skips_it():
    Path("list").write_text("\n".join([indexed("total", 1000), *(heap(name) for name in "abcd")]))
    command = "FAN_IN=2 fleet/tree-merge list total --keep-going"
    run_script(command)
    assert folded("total") == "f 1400\n"
    damaged = Path("total").read_bytes()[:-30]
    Path("total").write_bytes(damaged)
    run_script(command, status=2)
    assert Path("total").read_bytes() == damaged
