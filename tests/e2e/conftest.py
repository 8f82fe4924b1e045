import os
import shutil

import pytest

pytest.register_assert_rewrite("support")


def pytest_configure(config):
    config.addinivalue_line("markers", "glue: tests a script or a build around mpconv, and so needs no sanitizer")


def pytest_sessionstart():
    """Other programs may be missing, and their tests then skip."""
    from support import MPCONV  # only after the line above, or its asserts would say nothing
    if not shutil.which(MPCONV):
        pytest.exit(f"{MPCONV} is not a program; build it, or set MPCONV", pytest.ExitCode.USAGE_ERROR)


def refuse_skip(report):
    """A packager may lack a tool; CI may not."""
    if report.skipped and os.environ.get("MPCONV_NEVER_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"with MPCONV_NEVER_SKIP nothing may skip: {report.longrepr[-1]}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    refuse_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_skip((yield).get_result())


@pytest.fixture(name="tmp_path")
def scratch_directory(request):
    from support.shared_builds import empty_scratch, shared_folder
    if shared_folder():
        return empty_scratch((request.node.path.name, request.node.name))
    return request.getfixturevalue("tmp_path")


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts in an empty directory of its own."""
    monkeypatch.chdir(tmp_path)
