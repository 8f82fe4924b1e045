"""The sharing of compiled programs between passes over these tests never hands out a stale one."""
from pathlib import Path

from support import run
from support.shared_builds import empty_scratch


def test_a_build_is_taken_over_only_from_the_same_inputs(monkeypatch):
    monkeypatch.setenv("MPCONV_SHARED_BUILDS", str(Path("shared").resolve()))

    def one_pass(header, named):
        monkeypatch.chdir(empty_scratch("a test"))
        Path("a.h").write_text(f"#define FIRST {header}\n")
        Path("named").write_text(f"#define SECOND {named}\n")
        Path("a.c").write_text('#include "a.h"\nFIRST SECOND\n')
        run("gcc", "-E", "-P", "--include=named", "a.c", "-o", "out")
        return Path("out").read_text().split()

    assert one_pass(1, 2) == ["1", "2"]
    assert one_pass(3, 2) == ["3", "2"]
    assert one_pass(1, 4) == ["1", "4"]
    monkeypatch.setenv("GCC_EXEC_PREFIX", "/absent/")  # now the compiler itself would fail
    assert one_pass(1, 2) == ["1", "2"]
    assert run("gcc", "-E", "a.c", status=None).returncode != 0
