import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts in an empty directory of its own."""
    monkeypatch.chdir(tmp_path)
