"""The reader of perf script's text."""
import gzip
import shutil

import pytest
from support.spin import BASE, RECORDED_PATH, findings, refusal, show, spin

EXPECTED = {"heavy": 2, "light": 1}


def mmap_line(base=BASE, path=RECORDED_PATH, pid=7, protection="r-xp", identity="08:01 42 0"):
    start, size, offset = spin().mapping(base)
    return f"PERF_RECORD_MMAP2 {pid}/{pid}: [{start:#x}({size:#x}) @ {offset:#x} {identity}]: {protection} {path}\n"


def branches(symbol, base=BASE):
    address = spin().at(symbol, base)
    return f" {address + 9:#x}/{address:#x}/P/-/-/1/ " * 2 + "\n"


def sample(symbol, base=BASE):
    return f" {spin().at(symbol, base):16x}{branches(symbol, base)}"


def hybrid(symbol, shift=0):
    frames = "".join(f"\t{spin().at(name) - shift:16x}\n" for name in (symbol, "main"))
    return f"\n{frames}{branches(symbol)}"


def usual(form=sample, **mmap):
    return mmap_line(**mmap) + form("heavy") * 2 + form("light")


FORMS = {
    "as printed": lambda text: text,
    "CR LF": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last line feed": str.rstrip,
    "blank lines at the end": lambda text: text + "\n \n",
    "header": lambda text: "# ========\n# cmdline : perf record -b 0x1/0x2 [x]\n#\n" + text,
    "other events": lambda text: "PERF_RECORD_COMM exec: spin:7/7\n" + text,
    "deleted": lambda text: text.replace("/spin\n", "/spin (deleted)\n"),
    "spaces in the path": lambda text: text.replace("/opt/demo", "/home/my files [2]"),
    "perf 6.3": lambda text: text.replace("/1/ ", "/1/COND/NON_SPEC_CORRECT_PATH "),
    "bare branches": lambda text: text.replace("/P/-/-/1/", ""),
    "tabs turned to spaces": str.expandtabs,
    "mmap version 1": lambda text: text.replace("MMAP2", "MMAP").replace(" 08:01 42 0]: r-xp", "]: x"),
    "fields before the mmap": lambda text: "spin 7 [001] 12.5: " + text,
}


@pytest.mark.parametrize("change", FORMS.values(), ids=FORMS)
def test_ordinary_variations_change_nothing(change):
    for form, frames in ((sample, 0), (hybrid, 6)):
        done = show(change(usual(form)).encode())
        assert (done.counts, done.err) == (EXPECTED, "")
        assert (done.report["branch_entries"], done.report["callchain_entries"]) == (6, frames)


def test_compressed_text():
    assert show(gzip.compress(usual().encode())).counts == EXPECTED


def test_a_count_line_repeats_the_next_sample_only():
    text = mmap_line() + ("12\n" + sample("heavy") + sample("light")) * 5
    assert show(text.encode()).counts == {"heavy": 60, "light": 5}
    text = mmap_line() + "12" + hybrid("heavy") + hybrid("light")
    assert show(text.encode()).counts == {"heavy": 12, "light": 1}


def test_an_address_cut_short_is_not_taken_for_a_whole_one():
    done = show(usual().removesuffix("/P/-/-/1/ \n")[:-2].encode())
    assert (done.counts, done.report["branch_entries"]) == (EXPECTED, 5)
    assert "recording:4: warning: the last sample is cut short" in done.err


def test_a_call_stack_without_its_branches_is_dropped_with_a_warning():
    done = show(usual(hybrid).removesuffix(branches("light")).encode())
    assert done.counts == {"heavy": 2}
    assert "cut short" in done.err


def test_stray_lines_are_counted_and_the_first_is_named_whatever_the_threads():
    block = sample("heavy") * 9000 + "Warning: 3 out of order events\n"
    for threads in (1, 3):
        done = show((mmap_line() + block * 3).encode(), "-j", threads)
        assert done.counts == {"heavy": 27000}
        assert "recording:9002: " in done.err and "on 3 lines" in done.err


def test_samples_with_stacks_survive_the_cuts_between_batches():
    done = show((mmap_line() + ("3" + hybrid("heavy")) * 20000).encode(), "-j", 3)
    assert (done.counts, done.report["callchain_entries"]) == ({"heavy": 60000}, 120000)


def test_the_same_text_means_something_else_after_a_new_mapping():
    shift = spin().symbols["light"] - spin().symbols["heavy"]
    text = mmap_line() + sample("heavy") * 5 + mmap_line(BASE - shift) + sample("heavy") * 4
    assert show(text.encode()).counts == {"heavy": 5, "light": 4}


def test_processes_at_different_addresses_run_at_once():
    other = BASE + 2**30
    text = mmap_line() + mmap_line(other, pid=9) + sample("heavy") + sample("light", other)
    assert show(text.encode()).counts == {"heavy": 1, "light": 1}
    assert show(text.encode(), "--pid=9").counts == {"light": 1}


def test_neither_data_nor_another_program_displaces_the_binary():
    text = mmap_line() + mmap_line(BASE + 16, protection="r--p") + mmap_line(path="/bin/sh", pid=9) + sample("heavy")
    assert show(text.encode()).counts == {"heavy": 1}


def test_a_build_id_in_the_mmap_event_finds_a_renamed_binary():
    shutil.copy(spin().path, "renamed")
    assert show(usual(identity=f"<{spin().build_id.hex()}>").encode(), binary="renamed").counts == EXPECTED


def test_without_mmap_events_the_binary_is_at_its_own_addresses():
    done = show(sample("heavy", base=0).encode())
    assert done.counts == {"heavy": 1}
    assert "--show-mmap-events" in done.err


def test_frames_that_are_file_offsets_are_refused():
    shift = BASE + spin().text_address - spin().text_offset
    text = (mmap_line() + hybrid("heavy", shift)).encode()
    assert "--perfdata" in refusal(text)
    assert findings(text)["frames-as-offsets"] == "error"


def test_text_without_branches_points_to_perf_data():
    assert "--perfdata" in refusal((mmap_line() + f" {spin().at('heavy'):16x}\n").encode())


@pytest.mark.parametrize("header", ["", "# ========\n#\n"])
def test_the_default_text_of_perf_script_points_to_perf_data(header):
    text = header + "spin 22981  5792.191669:     250000 cpu-clock: \n\t1139 heavy+0x9 (/opt/demo/spin)\n"
    assert "give the perf.data file itself" in refusal(text.encode())
