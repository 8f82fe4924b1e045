"""The README's example runs, and no page links to nothing."""
import re
from pathlib import Path

from support import FIXTURES, ROOT
from support.guides import run_guide


def test_the_example_in_the_readme():
    Path("fixtures").symlink_to(FIXTURES)
    printed = run_guide("README.md").out
    assert "pantry.c:" in printed
    assert "pantry.profdata: ok" in printed
    assert Path("catalog.profdata").stat().st_size


def test_links_lead_to_files():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("formats/*/README.md")]
    targets = [page.parent / link for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert targets
    assert [target for target in targets if not target.exists()] == []
