"""The HTML pages of a profile and of a diff, driven in Chromium."""
import csv
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.browser import requested_urls, start_browser
from support.made_up_programs import COLD, MIB, PUSH_BACK, context, repeated, scaled, write_profile
from support.pages import Page, many_lines, names_in, packed_data
from support.perf_files import Event, as_file, words

# WebDriver's codes.
TAB, ENTER, ESCAPE, END, LEFT, UP, RIGHT, DOWN = "\ue004\ue007\ue00c\ue010\ue012\ue013\ue014\ue015"
HOSTILE = "</script><script>window.injected=1</script><img/src=x><!--&zoom=%zz#"
PROGRAM = [context(f"main:1 parse:2 {PUSH_BACK}:3", 30 * MIB),
           context("main:1 parse:3 token:1", 10 * MIB, count=7000),
           context("main:2 table:1", 20 * MIB, **COLD),
           context(f"main:3 {HOSTILE}:1", 40 * MIB)]
TILES = [*sorted((FIXTURES / "example").glob("run*.memprofraw")), "--binary", FIXTURES / "example/tiles"]
CPU = FIXTURES / "cpu-releases"


@pytest.fixture(scope="module")
def browser():
    started = start_browser()
    yield started
    started.quit()


@pytest.fixture
def page_of(browser):
    """Runs a command and opens its page. Each page must then have logged nothing, and asked for nothing."""
    pages = []

    def write_and_open(*command, status=0, **view):
        for page in pages[-1:]:
            page.check_nothing_went_wrong()
        name = f"page-{len(pages)}.html"
        mpconv(*command, "-o", name, status=status)
        requested_urls(browser)
        pages.append(Page(browser, name, **view))
        return pages[-1]

    yield write_and_open
    pages[-1].check_nothing_went_wrong()


@pytest.fixture
def program():
    return write_profile("program.yaml", PROGRAM)


def write_samples(stacks):
    Path("samples.txt").write_text("".join(f"[{stack}]:{count}:0\n 1: {count}\n" for stack, count in stacks))
    return "samples.txt"


def squeezed(text):
    return " ".join(text.split())


def linked(path):
    """A page shortens a home directory, and the checkout may lie in one."""
    Path(path.name).symlink_to(path)
    return path.name


def head_of(*command):
    """The facts before the first blank line of the text, without their labels."""
    return [squeezed(line[8:]) for line in mpconv(*command).out.split("\n\n")[0].splitlines()]


def test_the_call_that_allocates_most_has_the_line_and_the_context_of_show(page_of):
    page = page_of("report", *TILES)
    listed = [re.split(" {2,}", line.strip()) for line in mpconv("show", *TILES, "--frames=1").out.splitlines()[-3:]]
    assert page.rows("contexts") == [row[-2:] + row[:-2] for row in listed]
    assert page.rows("functions")[0][:3] == ["render_tile", "tiles.cpp:33:19", "31.3 MiB"]

    assert page.search(listed[1][6]).startswith("1 found: 12.0 MiB")
    page.click("#contexts summary")
    explained = mpconv("show", *TILES, "--context", listed[1][6]).out
    page.browser.execute_async_script("setTimeout(arguments[0])")
    facts = page.texts("#contexts dd")
    assert len(facts) == 4 and all(facts[number] in explained for number in (0, 2, 3))
    assert page.texts("#contexts .stack li") == [squeezed(line[8:]) for line in explained.splitlines()[5:]]
    assert page.search(facts[0].split()[-1]).startswith("1 found: 12.0 MiB"), "the id that clang prints"


def size_text(size):
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    return f"{int(size / 1024 ** power * 10 + 0.5) / 10} {' KMG'[power]}iB" if power else f"{size} B"


def write_large_profile():
    """100,000 contexts of uneven size, which end in 1,000 functions, one through a library, and some by recursion."""
    dice = random.Random(1)

    def frame(name, line):
        return f"{{Function: {name}, LineOffset: {line}, Column: 1, IsInlineFrame: false}}"

    with open("large.yaml", "w") as profile:
        profile.write("HeapProfileRecords:\n")
        for leaf in range(1000):
            inner = [frame(PUSH_BACK, 1)] * (leaf == 777) + [frame(f"make{leaf}_", 2)]
            profile.write(f"  - GUID: {PUSH_BACK if leaf == 777 else f'make{leaf}_'}\n    AllocSites:\n")
            for line in range(100):
                number = dice.getrandbits(30)
                stack = ", ".join([*inner, frame(f"make{number % 1000}_", 3), frame("main", line)])
                profile.write(f"      - Callstack: [{stack}]\n        MemInfoBlock: {{AllocCount: {1 + number % 7}, "
                              f"TotalSize: {1 + (number >> 8 + number % 23)}, TotalLifetime: {number % 900_000}, "
                              "TotalLifetimeAccessDensity: 0}\n")
    mpconv("convert", "large.yaml", "-o", "large.profdata")
    return "large.profdata"


def test_every_row_and_a_search_of_a_large_page_have_the_figures_of_show(page_of):
    profile = write_large_profile()
    shown = list(csv.DictReader(mpconv("show", profile, "--format=csv").out.splitlines()))
    assert sum(int(row["contexts"]) for row in shown) == 100_000 and len(shown) == 1000
    page = page_of("report", profile)
    assert Path("page-0.html").stat().st_size < 10_000_000 and not page.find("#partial").is_displayed()

    selected = re.search(r"Selected +(.*?) \((.*?)\) in (.*?) ",
                         mpconv("show", profile, "--function=make777_").out).groups()
    assert page.search("make777_") == f"1 found: {selected[0]}, {selected[1]} of all."
    assert page.rows("functions")[0][4:6] == list(selected[:2])
    assert page.text("#contexts-scope") == f"{selected[2]} matching"
    page.press(ESCAPE)

    for measure in ("bytes", "allocations", "live bytes", "cold bytes"):
        page.click("#measures label", measure)
        spell = "{:,}".format if measure == "allocations" else size_text
        amounts = {row["function"]: int(row[measure.replace(" ", "_")]) for row in shown}
        rows = page.all_rows("functions")
        assert {row[0]: row[2] for row in rows} == {"main": spell(0)} | {
            name: spell(amount) for name, amount in amounts.items()}
        assert [amounts[row[0]] for row in rows[:-1]] == sorted(amounts.values(), reverse=True)


def test_every_row_of_a_cpu_page_has_the_figures_of_show(page_of):
    for inputs in ([linked(CPU / "v1.perf.zst"), "--binary", CPU / "bin/v1"],
                   [linked(FIXTURES / "samples/contexts.txt")]):
        table = mpconv("show", *inputs, "--top=0").out.split("\n\n")[1]
        shown = [line.split(maxsplit=4) for line in table.splitlines()[1:]]
        page = page_of("report", *inputs)
        assert len(shown) >= 3 and sorted(row[2:] + row[:1] for row in page.all_rows("functions")) == sorted(shown)
        assert [squeezed(text) for text in page.texts("#head dd")] == head_of("show", *inputs)


def test_the_callers_of_a_function_that_600_others_call(page_of):
    handlers = [(f"main:3 @ handler_{number}:1 @ hash_key", 100) for number in range(600)]
    page = page_of("report", write_samples([("main:1 @ render", 34_000), ("main:2 @ load:7 @ hash_key", 6000),
                                            *handlers]))
    assert page.search("hash_key") == "1 found: 66,000 samples, 66.0% of all."
    assert page.texts(".match") == ["hash_key", "600 narrow frames, with a match"]
    assert {page.frame(name).value_of_css_property("opacity") for name in ("main", "load")} == {"1"}
    page.press(ENTER)
    assert page.rows("lines") == [["+1", "66,000", "66,000", "100%"]]
    callers = page.all_rows("callers")
    assert len(callers) == 601 and callers[0] == ["load", "+7", "6,000", "9.1%"] and callers[1][2:] == ["100", "0.2%"]

    page.click("#graph-callers")
    assert page.texts(".frame") == ["all stacks with hash_key", "hash_key", "load", "main"]
    page.click("#reset")
    assert page.find("#inverted").is_selected()
    assert (page.share_of_width("hash_key"), page.share_of_width("render")) == (0.66, 0.34)
    page.frame("main").click()
    assert page.rows("callees")[:2] == [["render", "", "34,000", "34.0%"], ["load", "", "6,000", "6.0%"]]


def test_a_search_scrolls_to_a_deep_match(page_of):
    stacks = [context(f"main:1 {'parse:1 ' * depth}{name}:1", 40 * MIB)
              for name, depth in (("node", 230), ("abyss", 900))]
    page = page_of("report", write_profile("deep.yaml", stacks))
    assert page.rows("functions")[3][4:] == ["80.0 MiB", "100%"], "recursion counts once"
    for name, label in (("node", "node"), ("abyss", "1 deeper frame, with a match")):
        assert page.search(name) == "1 found: 40.0 MiB, 50.0% of all."
        assert page.script("""const {x, y} = arguments[0].getBoundingClientRect();
            return document.elementFromPoint(x + 5, y + 5) === arguments[0]""", page.find(".match", label))


def test_the_cards_the_graph_and_the_table_follow_the_measure(page_of, program):
    page = page_of("report", program, "--value=allocations")
    assert page.cards() == {"allocations": "9,001", "cold": "1", "contexts": "4"}
    assert page.rows("functions")[0][:3] == ["token", "+1:5", "7,000"] and page.share_of_width("token") == 0.78
    for measure, cards, first, share in [("bytes", {"bytes": "100.0 MiB", "cold": "20.0 MiB"}, HOSTILE, 0.2),
                                         ("live bytes", {"live bytes": "20.0 MiB", "cold": "20.0 MiB"}, "table", 1),
                                         ("cold bytes", {"cold bytes": "20.0 MiB"}, "table", 1)]:
        page.click("#measures label", measure)
        assert page.cards() == cards | {"contexts": "4"}
        assert (page.functions()[0], page.share_of_width("table")) == (first, share)
    assert page.functions() == ["table", "main"] and "var(--cold) 100%" in page.frame("table").get_attribute("style")


def test_the_view_survives_reload_a_link_back_and_forward(page_of, program):
    page = page_of("report", program)

    def state():
        return page.script("""const all = selector => [...document.querySelectorAll(selector)];
            return [all(".frame, #functions tr, #cards, #matches").map(each => each.textContent),
                    all("input").map(each => [each.checked, each.value]), all("[hidden]").map(each => each.id),
                    getComputedStyle(document.body).color]""")

    states = [state()]
    for act in (lambda: page.frame("parse").click(), lambda: page.click("#library"),
                lambda: page.click("#functions th button", "Function"), lambda: page.press("/TOK"),
                lambda: page.click("#measures label", "allocations"), lambda: page.click("#inverted"),
                lambda: page.click("#theme")):
        act()
        assert state() not in states
        states.append(state())
    page.reload()
    assert state() == states[-1]
    for earlier in states[-2::-1]:
        page.browser.back()
        assert state() == earlier
    for later in states[1:3]:
        page.browser.forward()
        assert state() == later

    link = page.browser.current_url
    page.browser.get("about:blank")
    page.browser.back()
    page.wait()
    assert state() == states[2]
    later = page_of("report", write_profile("later.yaml", [context("main:9 other:1", MIB), *PROGRAM]))
    later.open(link.replace(page.url, later.url))
    later.reload()
    assert (later.share_of_width("parse"), later.share_of_width("token")) == (1, 0.25), "it suits another run's page"


def test_a_zoom_narrows_the_tables_and_outlasts_the_library_switch(page_of):
    page = page_of("report", write_profile("in.yaml", [*PROGRAM, context(f"main:4 {PUSH_BACK}:1 copy:1", 50 * MIB)]))
    page.frame("copy").click()
    assert page.functions() == ["copy", "main"] and page.text("#contexts-scope") == "1 in the zoom on copy"
    page.click("#library")
    assert page.texts(".frame") == ["all", "main", "std::vector<int>::push_back", "copy"]
    page.frame("copy").click()
    page.click("#library")
    assert page.texts(".frame") == ["all", "main", "copy"]
    page.click("#measures label", "cold bytes")
    assert "The zoomed frame has nothing in this view" in page.text("#zoomed")
    page.click("#functions th button", "Function")
    assert page.functions() == ["main", "table"]
    page.click("#functions th button", "Function")
    assert page.functions() == ["table", "main"]


def test_a_click_selects_that_function_and_no_other(page_of):
    instances = [f"_Z4makeI{len(name)}{name}Evv" for name in ("FirstRatherLongTypeName", "SecondRatherLongTypeName")]
    page = page_of("report", write_samples(zip(["match", "rematch", "match_all", *instances], [10, 490, 300, 90, 110])))
    page.click("#functions .name", "match")
    assert page.texts("#selection-name") == page.texts("#functions [aria-current=true] .name") == ["match"]
    assert [each.get_attribute("aria-label") for each in page.browser.find_elements("css selector", ".selected")] == [
        "match; 10 samples, 1.0% of all"]
    assert len(set(page.functions())) == 5
    for pasted in (instances[1], f"{instances[1]}.memprof.1"):
        assert page.search(pasted) == "1 found: 110 samples, 11.0% of all."
    assert page.search("Evv") == "No function, file, line or context matches."


def test_a_search_finds_its_match_or_says_why_that_is_hidden(page_of, program):
    page = page_of("report", *TILES)
    assert page.search("tiles.cpp") == "5 found: 51.1 MiB, 100% of all."
    assert page.search("tiles.cpp:43") == "1 found: 7.8 MiB, 15.3% of all." and page.texts(".match") == ["encode_tile"]
    assert page.search("tiles.cpp:50") and page.rows("functions")[0][:2] == ["serve", "tiles.cpp:50"]
    assert page.search("tiles.cpp:4") == "No function, file, line or context matches."

    page = page_of("report", program, search="push_back")
    assert page.text("#matches") == "1 found in libraries. Show library frames"
    page.click("#matches button")
    assert page.text("#matches") == "1 found: 30.0 MiB, 30.0% of all."
    page.frame("table").click()
    assert page.text("#matches") == "1 found outside the zoom. Reset the zoom"
    page.click("#matches button")
    assert page.texts(".frame.match") == ["std::vector<int>::push_back"]
    page.click("#measures label", "cold bytes")
    assert page.text("#matches") == "1 found with no cold bytes."


def test_the_page_says_what_the_terminal_would(page_of):
    inputs = [*TILES, "--memprof-ave-lifetime-cold-threshold=3"]
    page = page_of("report", *inputs)
    *head, classes = map(squeezed, page.texts("#head dd"))
    assert head == head_of("show", *inputs) and "at least 3 s, and under 0.050 accesses" in classes
    assert page.cards()["left out"] == "142.0 KiB" and "had no frame and are left out" in page.text("#findings")

    event = Event()
    records = [event.mmap("/opt/app", 0x10000, 0x1000), event.sample(0x10010), event.change(2, words(1, 5000), time=60)]
    Path("lossy.data").write_bytes(as_file([event], records))
    said = re.findall(r"(?:warning|note): (.*)", mpconv("show", "lossy.data").err)
    page = page_of("report", "lossy.data", "--quiet")
    assert any("lost" in line for line in said) and all(line in page.text("#findings") for line in said)
    assert page.cards()["left out"] == "5,000"


def test_the_page_of_a_diff_says_what_the_text_does(page_of):
    Path("budgets").write_text("1MiB sign_request\n1GiB total\n")
    sides = [linked(FIXTURES / "releases" / name) for name in ("v1", "v2")]
    command = ["diff", *sides, "--fail-on=grown", "--budgets=budgets"]
    text = mpconv(*command, status=1).out
    page = page_of(*command, status=1)
    assert [squeezed(each) for each in page.texts("#head dd")[:7]] == head_of(*command[:3])
    assert "at least 20.0% of the smaller amount, 1.0% of the total and 4.0 standard" in page.text("#head")
    assert page.text("#changes-heading") + "." == text.splitlines()[-1]
    rows = page.rows("changes")
    assert [row[0] for row in rows] == ["shrunk", "grown fails", "new", "grown fails"]
    for kind, name, place, difference, ratio, before, after, contexts in rows:
        assert squeezed(" ".join([kind.split()[0], before, after, difference, ratio, contexts, name, place])) in \
            squeezed(text)
    assert page.texts("#budgets .badge") == ["broken", "kept"] and "3.5 MiB of 1.0 MiB" in page.text("#budgets")

    page.click("#changes summary .name", "codec::decode_pixels")
    assert page.texts(".selected") == ["codec::decode_pixels"] and "Wasdecode_pixels" in page.text("#selection-facts")
    page.click("#functions .name", "take_scanlines")
    assert page.rows("lines") == [["gallery-2.cpp:32:15", "+6.2 MiB", "4.4 MiB", "10.6 MiB"]]
    assert page.texts("#callers .name") == ["blur", "sharpen", "rotate"]
    page.click("#measures label", "allocations")
    totals = json.loads(mpconv(*command[:3], "--format=json").out)
    assert [page.cards()[side.title()] for side in ("before", "after")] == [
        f"{totals[side]['allocations']:,}" for side in ("before", "after")]


def test_a_normalized_diff_gives_the_factor_by_which_its_sums_add_up(page_of):
    short = [context(f"main:{line} work{line}:1", 10 * MIB) for line in range(9)]
    long = repeated(repeated(short, 4), 3, lambda each: each.has("work0"))
    page = page_of("diff", write_profile("short.yaml", short), write_profile("long.yaml", long), "--normalize")
    assert page.cards()["Scale"] == "4.00" and "judged against 4.00 times the amounts before" in page.text("#cards")
    assert "not judged" in page.text("#cards") and "the total may grow" not in page.text("#head")
    assert page.rows("changes") == [["grown", "work0", "+1:5", "+80.0 MiB", "3.0x", "10.0 MiB", "40.0 MiB",
                                     "120.0 MiB", "1"]]
    assert page.rows("functions")[0][2:] == ["+80.0 MiB", "+80.0 MiB", "10.0 MiB", "40.0 MiB", "120.0 MiB"]


def test_a_diff_is_coloured_by_what_changed(page_of, program):
    after = scaled(scaled(PROGRAM, 2, lambda each: each.has(HOSTILE)), 0.25, lambda each: each.has("table"))
    page = page_of("diff", program, write_profile("after.yaml", after), changesBy="-size", search="push_back")
    assert page.texts("#changes summary .name") == ["table", HOSTILE]
    assert "var(--more) 70%" in page.frame(HOSTILE).get_attribute("style")
    assert "var(--less) 100%" in page.frame("table").get_attribute("style")
    assert page.text("#matches") == "1 found in libraries, which a comparison counts at their callers."

    sound, leaky = (context("main:1 open:1", 8 * MIB, lifetime_ms=lifetime) for lifetime in (0, 5000))
    page = page_of("diff", write_profile("before.yaml", [sound]), write_profile("after.yaml", [leaky]))
    assert page.texts("#changes .badge") == ["retained"] and "+8.0 MiB alive" in page.texts("#changes td")
    assert "var(--more) 100%" in page.frame("open").get_attribute("style")

    page = page_of("diff", CPU / "v1.probes.txt", CPU / "v2.probes.txt")
    change, first = page.rows("changes")[0], page.rows("functions")[0]
    assert (change[1], change[3]) == (first[0], first[2]) and first[0] == "checksum"


def test_a_phone_has_each_name_with_its_figures(page_of, browser):
    long_name = "_ZN" + "22a_namespace_of_a_kind_" * 5 + "4makeEv"
    before = write_profile("before.yaml", [*PROGRAM, context(f"main:4 {long_name}:1", 1000 * MIB)])
    after = write_profile("after.yaml", PROGRAM)
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": True})
    try:
        for command in (["report", before], ["diff", before, after]):
            page = page_of(*command, function="main")
            assert page.script("return document.documentElement.scrollWidth") == 360
            assert page.script("""return [...document.querySelectorAll("td, th, dd, button, label")].filter(each =>
                each.getBoundingClientRect().right > 352 || each.scrollWidth > each.clientWidth + 1
                ).map(each => each.textContent)""") == []
            page.frame("main").click()
            assert re.search(r"main.*GiB", page.text("#zoomed")), "a finger cannot hover"
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_the_keyboard_reaches_every_frame_with_its_figures(page_of):
    counts = {f"f{number}": 4 ** (9 - number) for number in range(10)}
    page = page_of("report", write_samples((f"main:1 @ {name}", count) for name, count in counts.items()))

    def after(*keys):
        page.press(*keys)
        return page.script("return document.activeElement.ariaLabel || document.activeElement.textContent")

    page.script("document.getElementById('reset').focus()")
    assert after(TAB) == "all; 349,525 samples, 100% of all"
    page.press(DOWN)
    for number, (name, count) in enumerate(counts.items()):
        assert after(RIGHT if number else DOWN).startswith(f"{name}; {count:,} sample")
    assert page.find("#tooltip").is_displayed() and "1 sample, <0.1% of all" in page.text("#tooltip")
    assert after(LEFT, ENTER).startswith("f8;") and page.texts(".frame") == ["all", "main", "f8"]
    assert after(UP, ENTER).startswith("main;") and after(DOWN, END).startswith("f9;")

    assert after(TAB, ENTER) == "Function" and page.functions()[0] == "f0", "sorting keeps the focus"
    page.press("/")
    assert after("f3", ESCAPE) == "Search" and page.browser.current_url == f"{page.url}#functionsBy=name"


def test_hostile_names_stay_text_also_from_the_address(page_of):
    name = "<img src=x>\u202e.yaml"
    profile = write_profile(name, [*PROGRAM, context("main:5 __proto__:1 {{script}}:1", 9 * MIB)])
    page = page_of("report", profile, function=HOSTILE, start=HOSTILE, search=HOSTILE)
    assert page.texts("h1") == ["<img src=x>\\xe2\\x80\\xae.yaml"] and page.browser.title.startswith("<img src=x>")
    assert page.texts(".frame.match") == page.texts("#selection-name") == page.functions() == [HOSTILE]
    page.press(ESCAPE)
    page.click("#functions .name", "__proto__")
    assert page.texts("#callees .name") == ["{{script}}"]

    keys = "measure library inverted start zoom function search functionsBy contextsBy theme __proto__".split()
    page.open(f"{page.url}#" + "&".join(f'{key}="><img/src=x/onerror=injected=1>%ff%' for key in keys))
    assert page.text("#matches") == "No function, file, line or context matches.", "an edited address takes effect"
    page.reload()
    assert page.find("#search").get_attribute("value") == '"><img/src=x/onerror=injected=1>\ufffd%'
    assert page.cards()["bytes"] == "109.0 MiB" and HOSTILE in page.texts(".frame")


def test_a_page_does_not_depend_on_which_input_is_read_first():
    first, second = write_profile("first.yaml", PROGRAM[:2]), write_profile("second.yaml", PROGRAM[2:])
    assert mpconv("report", "-j1", first, second).out == mpconv("report", "-j1", second, first).out


def test_a_page_has_no_home_directory():
    event = Event()
    records = [event.mmap("/home/zelda/app", 0x10000, 0x1000), event.sample(0x10010),
               event.change(2, words(1, 5000), time=60)]
    recording = Path("home/zelda/lossy.data").resolve()
    recording.parent.mkdir(parents=True)
    recording.write_bytes(as_file([event], records))
    for command in (["report"], ["diff", "--to=html", recording]):
        html = mpconv(*command, recording).out
        assert '"~/lossy.data: the kernel lost' in html
        assert "zelda" not in re.sub('<script id="packed".*', "", html) + str(packed_data(html))

    shortened = {"/Users/Ann Lee/a": "~/a", "/mnt/old disk/home/ann/b": "~/b", "in '../../home/ann/c'": "in '~/c'",
                 "(at /home/ann)": "(at ~)", "/opt/d, /u/ann/d /root/d": "/opt/d, ~/d ~/d"}
    kept = ["/srv/users/e.prof to f/g", "src/users/h/i", "/home/", "operator/"]
    Path("names.txt").write_text("".join(f"{name}:1:0\n 1: 1\n" for name in [*shortened, *kept]))
    assert set(names_in(mpconv("report", "names.txt").out)) == {*shortened.values(), *kept}


def test_a_stale_link_says_what_is_gone_until_it_is_dropped(page_of, program):
    page = page_of("report", program, zoom="x", function="gone")
    assert page.text("#zoomed") == "This page has no function “gone”. The zoomed frame has nothing in this view."
    page.press(ESCAPE)
    assert page.text("#zoomed") == ""


def test_callers_rank_by_their_callees_and_a_narrow_frame_keeps_its_own_name(page_of):
    twins = [f"_ZN2ns4makeEN5outer5inner{len(name)}{name}E" for name in ("First", "Second")]
    page = page_of("report", write_samples([(f"main:1 @ a:1 @ {twins[0]}", 5), (f"main:2 @ b:1 @ {twins[1]}", 7),
                                            ("main:3 @ c:1 @ work", 88)]))
    assert page.functions()[3:] == ["main", "c", "b", "a"]
    assert {"make(outer::inner::First)", "make(outer::inner::Second)"} <= set(page.texts(".frame"))


def test_counts_that_a_browser_rounds_are_said_to_be(page_of):
    page = page_of("report", write_samples([("main", 2 ** 53 + 1)]))
    assert page.cards()["samples"] == f"{2 ** 53 + 1:,}" and "wrong in their last digits" in page.text("#partial")
    assert page.find("#partial").is_displayed()


def test_every_frame_and_sum_of_tangled_stacks(page_of):
    """The page skips what neighbouring stacks share, so these share much, by recursion and through libraries too."""
    dice = random.Random(2)
    stacks = {tuple((dice.choice(["a", "b", PUSH_BACK]), dice.randint(1, 2)) for _ in range(dice.randint(1, 6))):
              dice.randint(1, 2) for _ in range(120)}
    page = page_of("report", write_profile("tangle.yaml", [
        context(" ".join(f"{name}:{line}" for name, line in stack), MIB, count=count) for stack, count in stacks.items()
    ]), measure="allocations")
    for switch, has_libraries, direction in (("", False, 1), ("#inverted", False, -1), ("#library", True, -1),
                                             ("#inverted", True, 1)):
        if switch:
            page.click(switch)
        frames, sums = Counter(), Counter()
        for stack, count in stacks.items():
            names = [name.replace(PUSH_BACK, "std::vector<int>::push_back") for name, _ in stack][::direction]
            names = not has_libraries and [name for name in names if name in "ab"] or names
            frames.update({tuple(names[:depth + 1]): count for depth in range(len(names))})
            sums.update(dict.fromkeys(names, count))
        drawn, path = {}, []
        for level, label in page.script("""return [...document.querySelectorAll(".frame")].slice(1).map(
                each => [Number(each.ariaLevel), each.ariaLabel])"""):
            path[level - 2:] = [label.split(";")[0]]
            drawn[tuple(path)] = int(label.split()[1])
        assert drawn == frames
        assert {row[0]: int(row[4]) for row in page.rows("functions")} == sums


def test_live_bytes_without_lifetimes_say_so(program):
    Path("bare.yaml").write_text(re.sub(r'"TotalLifetime": \d+, ', "", Path(program).read_text()))
    mpconv("convert", "bare.yaml", "-o", "bare.profdata")
    for command in (["report"], ["diff", "--to=html", program]):
        assert "has no lifetimes" in mpconv(*command, "bare.profdata").out
        assert "has no lifetimes" not in mpconv(*command, program).out


def test_the_page_of_an_empty_profile(page_of):
    page = page_of("report", write_profile("empty.yaml", []))
    assert page.texts(".frame") == ["all"] and page.text("#zoomed") == "There is nothing to draw in this view."


def test_past_its_size_the_page_says_which_figures_are_partial(page_of):
    Path("wide.txt").write_text(many_lines(250_005))
    page = page_of("report", "wide.txt")
    assert page.find("#partial").is_displayed()
    assert re.search("250,000 largest of 250,005 contexts.*: 5 samples, .* functions, lines", page.text("#partial"))
    assert page.cards() == {"samples": "500,005", "contexts": "250,005"}
    assert page.rows("functions")[-1][:3] == ["(smaller contexts)", "", "5"]
