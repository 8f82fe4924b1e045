import shutil

import pytest

pytest.register_assert_rewrite("support")


def pytest_sessionstart():
    """Other programs may be missing, and their tests then skip."""
    from support import MPCONV  # only after the line above, or its asserts would say nothing
    if not shutil.which(MPCONV):
        pytest.exit(f"{MPCONV} is not a program; build it, or set MPCONV", pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts in an empty directory of its own."""
    monkeypatch.chdir(tmp_path)
