"""The HTML reports: writing them, and using them in Chromium."""
import json
import os
import re
import subprocess
from pathlib import Path

from diff_jobs import merge_two_large_sides
from harness import Bench, CommandFailed, job

ACTIONS = Path(__file__).with_name("page_actions.js")
MOST_MEGABYTES, MOST_SECONDS_TO_OPEN, MOST_SECONDS_FOR_A_CLICK = 10, 2, 0.2
# It can resolve no name, so nothing leaves the machine. As root it starts only without its sandbox.
CHROMIUM = ["timeout", "120", "chromium", "--headless", "--disable-gpu", "--no-first-run", "--no-proxy-server",
            "--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-size=1400,1000", "--enable-logging=stderr", "--user-data-dir=chromium",
            *["--no-sandbox"] * (os.geteuid() == 0)]


def use_once(page: Path) -> dict[str, float]:
    """The seconds of each action, in a browser that has just started."""
    with subprocess.Popen([*CHROMIUM, page.resolve().as_uri()], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          text=True, errors="replace") as browser:
        answers = (re.search("(TIMES|FAILED) (.*) END", line) for line in browser.stderr or [])
        answer = next(filter(None, answers), None)
        browser.terminate()
        browser.communicate()
    if not answer or answer[1] == "FAILED":
        raise CommandFailed(f"chromium on {page}: {answer[2] if answer else 'no answer'}")
    return dict(json.loads(answer[2]))


def use(bench: Bench, name: str) -> None:
    page, driven = Path(name), Path(f"driven-{name}")
    driven.write_text(f"{page.read_text()}<script>{ACTIONS.read_text()}</script>")
    uses = [use_once(driven) for _ in range(bench.runs)]
    best = {action: min(each[action] for each in uses) for action in uses[0]}
    megabytes, opening = page.stat().st_size / 1e6, best.pop("open")
    slowest = max(best, key=lambda action: best[action])
    bench.require(f"under {MOST_MEGABYTES} MB, with {megabytes:.1f}", megabytes < MOST_MEGABYTES)
    bench.require(f"opens within {MOST_SECONDS_TO_OPEN} s, in {opening:.2f}", opening < MOST_SECONDS_TO_OPEN)
    bench.require(f"answers within {MOST_SECONDS_FOR_A_CLICK} s, in at most {best[slowest]:.2f} ({slowest})",
                  best[slowest] < MOST_SECONDS_FOR_A_CLICK)


@job("html", "heap")
def html(bench: Bench) -> None:
    contexts = merge_two_large_sides(bench)
    bench.report("report", [bench.mpconv, "report", "before", "-o", "report.html"])
    use(bench, "report.html")
    bench.report(f"diff as HTML, {contexts:,} contexts", [bench.mpconv, "diff", "before", "after", "-o", "diff.html"])
    use(bench, "diff.html")
