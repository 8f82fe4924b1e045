"""The examples of the README and of docs/files.md run, and no page links to nothing."""
import json
import re
import shutil
from pathlib import Path

from support import FIXTURES, ROOT, mpconv
from support.guides import fenced_blocks, run_guide

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def total_bytes(*inputs):
    return json.loads(mpconv("show", *inputs, "--to=json").out)["totals"]["bytes"]


def anchors(page):
    """The headings, as GitHub spells them in a link."""
    headings = re.findall(r"^#+ (.+)$", page.read_text(), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_example_in_the_readme():
    Path("fixtures").symlink_to(FIXTURES)
    done = run_guide("README.md")
    assert "warning" not in done.err
    assert re.search(r" cold +0x\w+ +load_place_names +tiles\.cpp:", done.out)
    assert re.search(r" notcold +0x\w+ +render_tile +tiles\.cpp:", done.out)
    assert "tiles.profdata: ok (2 runs)\n" in done.out
    assert Path("catalog.profdata").stat().st_size
    _, table = fenced_blocks("docs/show.md", "console", "Heap profiles")[0].split("\n", 1)
    assert table in done.out, "docs/show.md quotes this table"


def test_the_example_of_inputs_and_outputs():
    shutil.copytree(FIXTURES / "releases/v1", "runs")
    first, second = total_bytes("runs/run1.profdata"), total_bytes("runs/run2.profdata")
    done = run_guide("docs/files.md")
    assert "warning" not in done.err
    assert f"{(first + second) / 2**20:.1f} MiB" in done.out
    assert f"{(first + 3 * second) / 2**20:.1f} MiB" in Path("heap.html").read_text()
    assert Path("total.profdata.zst").read_bytes().startswith(ZSTD_MAGIC)
    assert "heap profile, indexed" in mpconv("show", "total.profdata.zst").out
    assert total_bytes("total.profdata.zst") == 2 * first + second


def test_links_lead_to_files_and_headings():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *ROOT.glob("docs/*.md"),
             *ROOT.glob("formats/*/README.md")]
    links = [(page.parent / path if path else page, anchor) for page in pages
             for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text())]
    assert links
    assert [target for target, _ in links if not target.exists()] == []
    assert [(target, anchor) for target, anchor in links if anchor and anchor not in anchors(target)] == []
