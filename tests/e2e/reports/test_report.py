"""Both HTML pages, driven in Chromium."""
import json
import re
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.browser import requested_urls, start_browser
from support.made_up_programs import MIB, context, scaled, write_profile

HOSTILE = "</script><script>window.injected=1</script><img/src=x><!--"
PROGRAM = [context("main:1 parse:2 _ZNSt6vectorIiE9push_backEi:3", 30 * MIB),
           context("main:1 parse:3 token:1", 10 * MIB),
           context("main:2 table:1", 20 * MIB, count=1, lifetime_ms=300_000, density=1),
           context(f"main:3 {HOSTILE}:1", 40 * MIB)]


@pytest.fixture(scope="module")
def browser():
    started = start_browser()
    yield started
    started.quit()


class Page:
    def __init__(self, browser, path):
        self.browser, self.url = browser, Path(path).resolve().as_uri()
        requested_urls(browser)
        browser.get(self.url)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def click(self, selector, text):
        self.browser.find_elements("css selector", selector)[self.texts(selector).index(text)].click()

    def frame(self, name):
        return self.browser.find_elements("css selector", ".frame")[self.texts(".frame").index(name)]

    def share_of_width(self, name):
        return round(self.frame(name).rect["width"] / self.find("#flame").rect["width"], 2)

    def functions(self):
        return self.texts("#functions .name")

    def check_nothing_went_wrong(self):
        assert self.browser.get_log("browser") == []
        assert requested_urls(self.browser) == [self.url]
        assert self.browser.execute_script("return [window.injected, document.images.length]") == [None, 0]


def check_zoom_search_and_sort(page, has_library_frames=True):
    assert HOSTILE in page.texts(".frame") and HOSTILE in page.functions()

    page.frame("parse").click()
    assert (page.share_of_width("parse"), page.share_of_width("token")) == (1, 0.25)
    assert "table" not in page.texts(".frame")
    assert sorted(page.functions()) == ["parse", "token"]
    assert page.find("#library").is_displayed() == has_library_frames
    if has_library_frames:
        page.find("#library").click()
        assert page.share_of_width(next(name for name in page.texts(".frame") if "push_back" in name)) == 0.75
        page.find("#library").click()
    page.find("#reset").click()
    assert "table" in page.texts(".frame")

    page.click("#functions th button", "Function")
    assert page.functions() == [HOSTILE, "main", "parse", "table", "token"]
    page.click("#functions th button", "Function")
    assert page.functions()[0] == "token"

    page.find("#search").send_keys("TOK")
    assert page.texts(".frame.match") == page.functions() == ["token"]


def check_themes(page):
    first = page.find("body").value_of_css_property("background-color")
    page.find("#theme").click()
    assert page.find("body").value_of_css_property("background-color") != first


def check_the_page_of_a_profile(browser):
    name = "<img src=x>.yaml"
    mpconv("report", write_profile(name, PROGRAM), "-o", "report.html")
    page = Page(browser, "report.html")
    assert page.texts("h1") == [name] and browser.title.startswith(name)
    assert page.texts("#cards .figure") == ["100.0 MiB", "3,001", "4", "20.0 MiB"]
    assert page.functions()[:3] == [HOSTILE, "parse", "table"]
    assert "var(--cold) 100%" in page.frame("table").get_attribute("style")
    check_zoom_search_and_sort(page)
    assert page.texts("#matches") == ["1 found, 10.0% of the width"]
    check_themes(page)
    page.check_nothing_went_wrong()


def check_the_page_of_a_diff(browser):
    after = scaled(scaled(PROGRAM, 2, lambda each: each.has(HOSTILE)), 0.25, lambda each: each.has("table"))
    mpconv("diff", write_profile("before.yaml", PROGRAM), write_profile("after.yaml", after), "-o", "diff.html")
    page = Page(browser, "diff.html")
    assert page.texts("#changes summary .name") == [HOSTILE, "table"]
    assert "var(--more) 70%" in page.frame(HOSTILE).get_attribute("style")
    assert "var(--less) 100%" in page.frame("table").get_attribute("style")
    page.click("#changes th button", "Difference")
    assert page.texts("#changes .badge") == ["shrunk", "grown"]
    check_zoom_search_and_sort(page, has_library_frames=False)
    page.click("#changes summary .name", "table")
    assert page.texts(".frame.match") == ["table"]
    page.check_nothing_went_wrong()


def check_the_page_of_a_leak(browser):
    sound, leaky = (context("main:1 open:1", 8 * MIB, lifetime_ms=lifetime) for lifetime in (0, 5000))
    mpconv("diff", write_profile("before.yaml", [sound]), write_profile("after.yaml", [leaky]), "-o", "leak.html")
    page = Page(browser, "leak.html")
    assert page.texts("#changes .badge") == ["retained"] and "+8.0 MiB alive" in page.texts("#changes td")
    assert "var(--more) 100%" in page.frame("open").get_attribute("style")
    page.check_nothing_went_wrong()


def check_the_pages_of_recordings(browser):
    folder = FIXTURES / "cpu-releases"
    mpconv("convert", folder / "v1.perf.zst", "--binary", folder / "bin/v1", "--to=html", "-o", "cpu.html")
    page = Page(browser, "cpu.html")
    assert {"main", "close_day", "checksum"} <= set(page.texts(".frame"))
    assert "roll" in page.functions(), "an inlined function is a frame"
    page.check_nothing_went_wrong()

    mpconv("diff", folder / "v1.probes.txt", folder / "v2.probes.txt", "-o", "cpu-diff.html")
    page = Page(browser, "cpu-diff.html")
    assert page.texts("#changes summary .name") == page.functions()[:1] == ["checksum"]
    page.check_nothing_went_wrong()


def check_the_page_of_an_empty_profile(browser):
    mpconv("report", write_profile("empty.yaml", []), "-o", "empty.html")
    page = Page(browser, "empty.html")
    assert page.texts(".frame") == ["all"]
    page.check_nothing_went_wrong()


def check_a_folded_page(browser):
    """Each of 100,000 contexts ends in a function of its own, with a long name."""
    with open("wide.txt", "w") as profile:
        for number in range(100_000):
            profile.write(f"[main:1 @ part{number % 50}:1 @ {'x' * 180}{number}]:7:0\n 1: 7\n")
    mpconv("report", "wide.txt", "-o", "wide.html")
    html = Path("wide.html").read_text()
    assert len(html) < 10_000_000
    nodes = json.loads(re.search('type="application/json">(.*?)</script>', html, re.DOTALL)[1])["nodes"]
    assert sum(node[2] for node in nodes if len(node) > 2) == 700_000

    page = Page(browser, "wide.html")
    assert re.search("80,051 frames .* were folded", page.texts("#flame-note")[0])
    assert page.functions()[0] == "(folded)"
    page.check_nothing_went_wrong()


def test_the_pages(browser):
    """One test, so that parallel workers do not each start a browser."""
    check_the_page_of_a_profile(browser)
    check_the_page_of_a_diff(browser)
    check_the_page_of_a_leak(browser)
    check_the_pages_of_recordings(browser)
    check_the_page_of_an_empty_profile(browser)
    check_a_folded_page(browser)
