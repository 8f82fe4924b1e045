"""The hook under the real pre-commit, set up as docs/ci.md shows."""
import gzip
import os
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, MPCONV, run
from support.guides import fenced_blocks
from support.runners import builds_of, commit, runner_path, small_sources

pytestmark = pytest.mark.glue

SOUND = (FIXTURES / "heap/catalog.v3.profdata").read_bytes()


@pytest.fixture
def sources(tmp_path_factory):
    return small_sources(tmp_path_factory.mktemp("hook") / "mpconv")


def configure(sources):
    [settings] = fenced_blocks("docs/ci.md", "yaml", "pre-commit")
    settings = settings.replace("YOUR-MPCONV-URL", str(sources)).replace("YOUR-REF", f"'{commit(sources)}'")
    Path(".pre-commit-config.yaml").write_text(settings)
    run("git", "init", "-q")


def pre_commit(sources, status, path=""):
    run("git", "add", "-A")
    environment = {**os.environ, "PRE_COMMIT_HOME": str(sources.parent / "my cache"),
                   "PATH": path + runner_path(sources)}
    return run("pre-commit", "run", env=environment, status=status).out


def test_it_builds_mpconv_once_and_stops_a_damaged_profile(sources):
    configure(sources)
    for name in ("our app.profdata", "-x.profdata", "@x.profdata"):
        Path(name).write_bytes(SOUND)
    Path("settings.yaml").write_text("this: is no profile\n")
    Path("kept.profdata.gz").write_bytes(gzip.compress(SOUND))
    assert pre_commit(sources, 0).count("Passed") == 2
    Path("cut.prof").write_bytes(SOUND[:-40])
    Path("cut.profdata.gz").write_bytes(gzip.compress(SOUND[:-40]))
    said = pre_commit(sources, 1)
    assert "cut.prof: FAILED" in said and "cut.profdata.gz: FAILED" in said
    assert builds_of(sources) == 1


def test_a_build_that_fails_says_what_to_do_and_an_installed_mpconv_needs_none(sources):
    (sources / "configure.ac").write_text("#!/bin/sh\necho libyaml is missing; exit 1\n")
    configure(sources)
    Path("app.profdata").write_bytes(SOUND)
    said = pre_commit(sources, 1)
    assert "libyaml is missing" in said and "scripts/setup build" in said
    (sources.parent / "bin").mkdir()
    (sources.parent / "bin/mpconv").symlink_to(Path(shutil.which(MPCONV)).resolve())
    assert "Passed" in pre_commit(sources, 0, path=f"{sources.parent}/bin:")
