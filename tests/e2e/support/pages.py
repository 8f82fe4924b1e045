"""The HTML reports: what one holds, and one that is open in the browser."""
import base64
import json
import re
import zlib
from pathlib import Path
from urllib.parse import urlencode

from support.browser import requested_urls

WHEN_READY = """const done = arguments[0];
    const poll = () => document.body.hasAttribute("aria-busy") ? setTimeout(poll, 5) : done();
    poll();"""


def packed_data(html):
    text = re.search('<script id="packed".*?>(.*?)</script>', html)[1]
    return json.loads(zlib.decompress(base64.b64decode(text + "==")))


def names_in(html):
    return [function[0] for function in packed_data(html)["functions"] if function]


def many_lines(count):
    """A sample profile with that many contexts. The last five have one sample each, and the others two."""
    return "".join((f"f{number // 50_000}:1:0\n" if number % 50_000 == 0 else "") +
                   f" {number % 50_000}: {1 if number >= count - 5 else 2}\n" for number in range(count))


class Page:
    """Opened from a file:// address, with `view` after its #."""

    def __init__(self, browser, path, **view):
        self.browser, self.url = browser, Path(path).resolve().as_uri()
        self.open(f"{self.url}#{urlencode(view)}" if view else self.url)

    def open(self, address):
        self.browser.get(address)
        self.wait()

    def reload(self):
        self.browser.refresh()
        self.wait()

    def wait(self):
        self.browser.execute_async_script(WHEN_READY)

    def script(self, source, *arguments):
        return self.browser.execute_script(source, *arguments)

    def find(self, selector, text=None):
        found = self.script("""return [...document.querySelectorAll(arguments[0])].find(
            each => arguments[1] === null || each.textContent === arguments[1])""", selector, text)
        assert found, f"no {selector} says {text}"
        return found

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)",
                           selector)

    def text(self, selector):
        return " ".join(self.texts(selector)).strip()

    def click(self, selector, text=None):
        """A pointer's click takes several times as long as this."""
        assert self.script("const isSeen = arguments[0].checkVisibility(); arguments[0].click(); return isSeen",
                           self.find(selector, text))

    def press(self, *keys):
        """On whatever has the focus."""
        self.browser.switch_to.active_element.send_keys(*keys)

    def search(self, text):
        """Returns what the page answers."""
        self.script("const box = document.getElementById('search'); box.focus(); box.select()")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})
        return self.text("#matches")

    def rows(self, table):
        """The cells of each row. A function's name and its place are one each."""
        return self.script("""return [...document.querySelectorAll(`#${arguments[0]} tbody tr`)].map(row =>
            [...row.cells].flatMap(cell => cell.matches(".wide") ? [".name", ".place"].flatMap(
                part => cell.querySelector(part) || []) : cell).map(each => each.textContent))""", table)

    def all_rows(self, table):
        """The rows are kept out of sight, since laying thousands out takes long."""
        self.script("""const area = document.getElementById(arguments[0]);
            area.hidden = true;
            for (let more; more = area.querySelector(".more button");) more.click();""", table)
        return self.rows(table)

    def functions(self):
        return self.texts("#functions .name")

    def cards(self):
        return dict(zip(self.texts("#cards dt"), self.texts("#cards .figure")))

    def frame(self, name):
        return self.find(".frame", name)

    def share_of_width(self, name):
        return round(self.frame(name).rect["width"] / self.find("#flame").rect["width"], 2)

    def check_nothing_went_wrong(self):
        assert self.browser.get_log("browser") == []
        assert {url.partition("#")[0] for url in requested_urls(self.browser)} <= {self.url}
        assert self.script("return [window.injected, document.images.length]") == [None, 0]
