"""Runs the commands that a guide shows. A block fenced as `sh` is run; one fenced as `text` or `console` is not."""
import os
import re
import tempfile
from pathlib import Path

from support import MPCONV, ROOT, require, run


def fenced_blocks(guide, language, section=None):
    """The guide's blocks in that language: all, or those under the `##` heading named `section`."""
    text = (ROOT / guide).read_text()
    if section:
        text = text.split(f"\n## {section}\n")[1].split("\n## ")[0]
    blocks = re.findall(rf"^```{re.escape(language)}\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)
    assert blocks, f"{guide} has no {language} block"
    return blocks


def run_script(script, **options):
    """Runs bash in the current directory, with the mpconv under test on PATH. Any command that fails is a failure."""
    require(*re.findall(r"^ *((?:clang|llvm)\S*-\d+|perf) ", script, flags=re.MULTILINE))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mpconv").symlink_to(Path(MPCONV).resolve())
        environment = {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}
        return run("bash", "-euo", "pipefail", "-c", script, env=environment, **options)


def run_guide(guide, section=None, **options):
    """Runs the `sh` blocks of a guide such as "docs/heap.md" as one script, so that variables carry over."""
    return run_script("\n".join(fenced_blocks(guide, "sh", section)), **options)
