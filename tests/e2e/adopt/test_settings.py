"""One commented file of settings for show, report, verify and diff; and rules muted by path."""
import json
from pathlib import Path

import pytest

from support import FIXTURES, mpconv
from support.guides import fenced_blocks
from support.handmade import site, verify, write_file, write_sites

RELEASES = FIXTURES / "releases"
SETTINGS = (FIXTURES / "settings/gallery.args").read_text()
SAVED = {"as it is": SETTINGS.encode(), "on Windows": ("\ufeff" + SETTINGS.replace("\n", "\r\n")).encode(),
         "by PowerShell": SETTINGS.replace("\n", "\r\n").encode("utf-16"),
         "with carriage returns": SETTINGS.replace("\n", "\r").encode(),
         "with trailing blanks": SETTINGS.replace("\n", " \t\n").encode(),
         "with no last end": SETTINGS.strip().encode()}


@pytest.mark.parametrize("way", SAVED)
def test_each_command_takes_its_own_options_from_one_file(way):
    write_file("team.args", SAVED[way])
    shown = mpconv("show", "@team.args", RELEASES / "v2", "--format=json")
    assert json.loads(shown.out)["classes"]["cold"]["contexts"] and not shown.err
    assert not mpconv("report", "@team.args", RELEASES / "v2", "-o", "heap.html").err
    assert verify("@team.args", RELEASES / "v2")["ok"]
    assert verify("@team.args", write_sites(site("busy")))["failed_on"] == ["no-cold-context", "wrong-compiler"]
    compared = mpconv("diff", "@team.args", RELEASES / "v1", RELEASES / "v2", status=1)
    assert "the thresholds are 25.0%" in compared.out and "fails on grown, new." in compared.out and not compared.err


def test_the_manual_shows_those_settings():
    assert fenced_blocks("docs/files.md", "ini") == [SETTINGS]


def test_a_later_number_overrides_the_file():
    write_file("team.args", "--fail-on grown --min-change 25\n")
    mpconv("diff", "@team.args", RELEASES / "v1", RELEASES / "v2", "--min-change=900")


@pytest.mark.parametrize("command, text, message", [
    ("show", "# Ours.\n\n--min-hintd 90\n",
     "team.args:3: error: unknown option '--min-hintd'; did you mean --min-hinted?"),
    ("show", "--top 3\r\n--min-hinted ninety\r\n", "team.args:2: error: --min-hinted takes a number"),
    ("verify", "--fail-on\n--strict\n", "team.args:1: error: --fail-on needs a value"),
    ("verify", "--strict \\\n  --library 'a\nb\n", "team.args:2: error: a quote is not closed"),
    ("verify", "--cold main\n", "team.args:1: error: unknown option '--cold'"),
    ("merge", "--min-hinted 90\n", "team.args:1: error: unknown option '--min-hinted'"),
])
def test_a_fault_in_the_file_is_named_by_its_line(command, text, message):
    write_file("team.args", text)
    assert message in mpconv(command, "@team.args", RELEASES / "v1", status=2).err


def test_only_a_file_may_hold_the_options_of_another_command():
    assert "unknown option '--fail-on'" in mpconv("verify", RELEASES / "v1", "--fail-on", "grown", status=2).err


def test_a_missing_file_of_settings_is_named():
    done = mpconv("diff", "@team.args", RELEASES / "v1", RELEASES / "v2", status=2)
    assert done.err.startswith("team.args: error: cannot open")


INPUTS = ["short/p.yaml", "short/deep/q.yaml", "long/p.yaml", "long/short/p.yaml", "shorter/a,b.yaml"]


@pytest.fixture(name="inputs")
def profiles_with_nothing_cold(monkeypatch):
    # A folder above the project has the name of one inside it.
    Path("short/project").mkdir(parents=True)
    monkeypatch.chdir("short/project")
    for path in INPUTS:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_sites(site("busy"), path=path)


def muted(*words, spelling="{}"):
    files = verify(*map(spelling.format, INPUTS), *words)["files"]
    return [path for path, file in zip(INPUTS, files)
            if all(finding["rule"] != "no-cold-context" for finding in file["findings"])]


@pytest.mark.parametrize("spelling", ["{}", "./{}", "{top}/{}", "../project/{}"])
@pytest.mark.parametrize("value, expected", [
    ("no-cold-context:short/*", INPUTS[:2]), ("no-cold-context:./short/*", INPUTS[:2]),
    ("no-cold-context:short/**/*.yaml", INPUTS[1:2]), ("no-cold-context:{top}/long/*", INPUTS[2:4]),
    ("no-cold-context:short/", [*INPUTS[:2], INPUTS[3]]), ("no-cold-context:q.*", INPUTS[1:2]),
    ("no-cold-context:a,b.yaml", INPUTS[4:]), ("no-cold-context,no-checksum:long/p.yaml", INPUTS[2:3]),
    ("no-checksum:long/*, no-cold-context:short/p*", INPUTS[:1]), ("no-checksum:long/*,no-cold-context", INPUTS),
    ("no-checksum:short/*", []),
])
def test_a_rule_is_muted_for_the_inputs_that_match(inputs, value, expected, spelling):
    top = str(Path.cwd())
    assert muted("--ignore", value.replace("{top}", top), spelling=spelling.replace("{top}", top)) == expected


def test_a_glob_that_leads_nowhere_gets_a_warning(inputs):
    assert "there is no shrot/" in mpconv("verify", "short", "--ignore=no-cold-context:shrot/*").err
    assert not mpconv("verify", "short", "--ignore=no-cold-context:long/*").err
    assert not mpconv("verify", "short", "--ignore=no-cold-context:shorter/a,b.yaml").err
    for rest in ("long/*", "no-chekcsum"):
        assert f"'{rest}' starts with no rule" in mpconv("verify", "short", f"--ignore=no-checksum:short/*,{rest}").err


@pytest.mark.parametrize("value, message", [("no-cold-context:", "lacks a path"), (":short/*", "lacks a rule"),
                                            ("no-cold-contxt:short/*", "did you mean 'no-cold-context'")])
def test_a_wrong_value_is_refused(inputs, value, message):
    assert message in mpconv("verify", "short", "--ignore", value, status=2).err
