"""The pipeline of docs/rebasing.md does what it says."""
from support import ROOT
from support.guides import fenced_blocks, run_guide

GUIDE = "docs/rebasing.md"


def test_the_gate_fails_and_passes_after_the_rebase(monkeypatch):
    monkeypatch.setenv("MPCONV_SOURCE", str(ROOT))
    done = run_guide(GUIDE)
    assert done.out.index("[few-hints]") < done.out.index("100% of the possible cold hints arrive")
    assert fenced_blocks(GUIDE, "text")[0] in done.err
