"""The script of the example job for GitLab, with mpconv in a local repository."""
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import run
from support.runners import (EXAMPLES, builds_of, commit, plant_change, read_yaml, runner_path, small_sources,
                             start_project)

pytestmark = pytest.mark.glue


def test_the_job_builds_once_and_runs_both_gates(tmp_path_factory):
    def run_job(status):
        """Returns whether each JUnit report has a failure."""
        run("bash", "-eo", "pipefail", "-c", "\n".join(job["script"]), env=environment, status=status)
        assert all(Path(path).exists() for path in job["artifacts"]["paths"] + job["cache"]["paths"])
        return [ElementTree.parse(path).find(".//failure") is not None for path in job["artifacts"]["reports"]["junit"]]

    [job] = read_yaml(EXAMPLES / "gitlab-ci.yml").values()
    home = tmp_path_factory.mktemp("runner")
    sources = small_sources(home / "mpconv")
    variables = {"MPCONV_URL": sources.as_uri(), "MPCONV_REF": commit(sources)}
    assert set(variables) == set(job["variables"])
    environment = {**os.environ, **variables, "PATH": runner_path(sources), "TMPDIR": str(home)}
    start_project()
    assert run_job(0) == [False, False]
    plant_change()
    assert run_job(1) == [True, True]
    assert builds_of(sources) == 1
