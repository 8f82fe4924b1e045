"""The commands of docs/getting-started.md do what it says."""
from support import ROOT, require, run
from support.guides import fenced_blocks, run_guide

GUIDE = "docs/getting-started.md"


def test_both_gates_pass_then_fail_then_pass(monkeypatch):
    require("clang++-22", "git")
    monkeypatch.setenv("MPCONV_SOURCE", str(ROOT))
    first = run_guide(GUIDE, "1. Record a profile")
    assert "warning" not in first.err and " cold " in first.out
    run_guide(GUIDE, "2. Write down the settings")
    assert fenced_blocks(GUIDE, "ini") == [(ROOT / "examples/ci/mpconv.args").read_text()]

    passing = run_guide(GUIDE, "3. Run both gates")
    assert "100% of the possible cold hints arrive" in passing.out and "The gate passes" in passing.out
    assert "warning" not in passing.out + passing.err

    failing = run_guide(GUIDE, "4. Watch them fail").out
    assert "verify: status 1" in failing and "diff: status 1" in failing
    assert [quoted for quoted in fenced_blocks(GUIDE, "text") if quoted not in failing] == []

    run_guide(GUIDE, "5. Renew the baseline")
    run_guide(GUIDE, "3. Run both gates")
    run_guide(GUIDE, "6. Put the gates in CI")
    assert ".github/workflows/github-gates.yml" in run("git", "ls-files").out
