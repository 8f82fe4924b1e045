"""Merging heap profiles. llvm-profdata loses inputs when it merges, so the answers come from the programs' sources."""
import gzip
import json
import random
import re
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, is_sanitized, llvm_yaml, mpconv, peak_kib, profdata
from support.heap_files import BIN, HISTOGRAM_SIZE_OFFSET, RAW, Dump, as_data, blocks_of, contexts

THREE, FIVE = RAW / "pantry-22.memprofraw", RAW / "pantry-22-again.memprofraw"
COMBINED = FIXTURES / "heap" / "catalog.combined.profdata"
WITH_BINARIES = ["--binary", BIN]
FRAME = {"Function": "f", "LineOffset": 1, "Column": 2, "IsInlineFrame": False}
BLOCK = {"AllocCount": 1, "TotalSize": 8, "TotalLifetime": 300_000, "TotalLifetimeAccessDensity": 1}


def write_yaml(name, callees=(), data=None, **block):
    record = {"GUID": "f", "AllocSites": [{"Callstack": [FRAME], "MemInfoBlock": BLOCK | block}],
              "CallSites": [{"Frames": [FRAME], "CalleeGuids": list(callees)}]}
    Path(name).write_text("---\n" + json.dumps({"HeapProfileRecords": [record], "DataAccessProfiles": data or {}}))
    return name


def merged(*args):
    mpconv("merge", *args, "-o", "merged")
    return Path("merged").read_bytes()


def counters_of(profile):
    return profdata("show", "--all-functions", "--counts", profile).out


def test_runs_are_added_up_and_llvm_reads_the_result():
    merged(THREE, FIVE, *WITH_BINARIES)
    assert contexts("merged") == [("scoop fetch main", 8192, 2), ("scoop fetch main", 2100, 8),
                                  ("shelf_take main", 1400, 2)]
    flour, salt = blocks_of("scoop", "merged")
    assert (salt["MinSize"], salt["MaxSize"], salt["TotalAccessCount"]) == (100, 500, 800)
    assert (flour["MinLifetime"], flour["MaxLifetime"]) == (303_000, 305_000)
    assert "Total contexts: 3\n#   Total cold contexts: 1\n" in llvm_yaml("merged")


def test_any_order_tree_and_number_of_threads_gives_the_same_bytes():
    inputs = [THREE, FIVE, RAW / "pantry-19.memprofraw", RAW / "pantry-22-dumps.memprofraw", COMBINED,
              write_yaml("typed", callees=["g"], data={"KnownColdSymbols": ["usage"]})]
    flat = merged(*inputs, *WITH_BINARIES, "-j1")
    for threads in (2, 3, 6):
        assert merged(*reversed(inputs), *WITH_BINARIES, "-j", threads) == flat
    mpconv("merge", *inputs[::2], *WITH_BINARIES, "-o", "even")
    mpconv("merge", *inputs[1::2], *WITH_BINARIES, "-o", "odd")
    assert merged("odd", "even") == flat
    assert merged("even", *inputs[1::2], *WITH_BINARIES) == flat


def test_converting_first_gives_the_same_bytes():
    for name, profile in (("a", THREE), ("b", RAW / "pantry-22-dumps.memprofraw")):
        mpconv("raw2idx", profile, *WITH_BINARIES, "-o", name)
    assert merged("a", "b") == merged(THREE, RAW / "pantry-22-dumps.memprofraw", *WITH_BINARIES)


def test_an_old_run_with_no_frames_takes_no_fields_from_the_others():
    dump = Dump.read(THREE)
    dump.version = 3
    dump.blocks = [[stack_id, block[:HISTOGRAM_SIZE_OFFSET]] for stack_id, block in dump.blocks]
    dump.stacks = [[stack_id, addresses[:1]] for stack_id, addresses in dump.stacks]
    merged(dump.write("frameless"), FIVE, *WITH_BINARIES)
    assert len(blocks_of("scoop", "merged")[0]) == 27


def test_weights_lists_and_directories():
    Path("runs").mkdir()
    for name, profile in (("a", THREE), ("b", THREE), ("c", FIVE)):
        shutil.copy(profile, f"runs/{name}")
    Path("list").write_text(f"# the busy one counts twice\r\n2,{THREE}\r\n\r\n{FIVE}\r\n")
    expected = merged("runs", *WITH_BINARIES)
    assert merged(f"--weighted-input=2,{THREE}", FIVE, *WITH_BINARIES) == expected
    assert merged("-f", "list", "--profiled-binary", BIN) == expected


def test_callees_and_data_access_are_united():
    first = {"SampledRecords": [{"Symbol": "table", "AccessCount": 5, "Locations": [{"FileName": "b.h", "Line": 1}]}],
             "KnownColdSymbols": ["usage"], "KnownColdStrHashes": [9]}
    second = {"SampledRecords": [{"Hash": 3, "AccessCount": 1},
                                 {"Symbol": "table", "AccessCount": 9,
                                  "Locations": [{"FileName": "b.h", "Line": 1}, {"FileName": "a.h", "Line": 2}]}],
              "KnownColdSymbols": ["usage", "help"], "KnownColdStrHashes": [4]}
    merged(write_yaml("a", ["0x3", "0x1"], first), write_yaml("b", ["0x2", "0x1"], second))
    result = as_data("merged")
    assert [site["CalleeGuids"] for site in result["HeapProfileRecords"][0]["CallSites"]] == [[1, 2, 3]]
    assert result["DataAccessProfiles"] == {
        "SampledRecords": [{"Symbol": "table", "AccessCount": 14,
                            "Locations": [{"FileName": "a.h", "Line": 2}, {"FileName": "b.h", "Line": 1}]},
                           {"Hash": 3, "AccessCount": 1}],
        "KnownColdSymbols": ["help", "usage"], "KnownColdStrHashes": [4, 9]}


def test_fields_that_an_input_lacks_are_left_out_and_named():
    done = mpconv("merge", write_yaml("a", MinSize=8, MaxSize=8), write_yaml("b", MinSize=4), "-o", "out")
    assert done.err.endswith(": MaxSize\n")
    assert blocks_of("f", "out") == [{name: 2 * value for name, value in BLOCK.items()} | {"MinSize": 4}]


def test_the_density_stays_when_a_run_of_version_1_lacks_it():
    mpconv("raw2idx", THREE, *WITH_BINARIES, "-o", "new")
    done = mpconv("merge", RAW / "pantry-14.memprofraw", "new", "--binary", BIN / "pantry-14", "-o", "out")
    assert "lacks the access density" in done.err and "MaxAccessDensity" in done.err
    assert len(blocks_of("scoop", "out")[0]) == 20


def test_a_count_past_32_bits_is_split_and_stays_cold():
    merged(f"--weighted-input={10**10},{write_yaml('a')}")
    blocks = blocks_of("f", "merged")
    assert [block["AllocCount"] for block in blocks] == [3333333334, 3333333333, 3333333333]
    assert {name: sum(block[name] for block in blocks) for name in BLOCK} == {
        name: value * 10**10 for name, value in BLOCK.items()}
    assert "Total cold contexts: 1" in llvm_yaml("merged")


def test_weights_past_all_reason():
    done = mpconv("merge", f"--weighted-input=4,{write_yaml('a', TotalSize=2**63)}", "-o", "out", status=2)
    assert "TotalSize reaches the limit of 64 bits" in done.err and not Path("out").exists()


def test_sums_can_be_cold_where_one_copy_vetoes_in_llvm():
    merged(write_yaml("long", TotalLifetime=900_000), write_yaml("short", TotalLifetime=1000))
    assert "Total cold contexts: 1" in llvm_yaml("merged")


@pytest.mark.parametrize("flag", ["--keep-going", "--failure-mode=all"])
def test_keeping_going_names_each_skipped_input_and_takes_nothing_from_it(flag):
    Path("cut").write_bytes(FIVE.read_bytes() + FIVE.read_bytes()[:-30])
    Path("empty").touch()
    Path("half.yaml").write_text(Path(write_yaml("whole.yaml")).read_text()[:-5])
    bad = ["cut", "empty", "half.yaml", "missing", RAW / "pantry-16.memprofraw"]
    binary = ["--binary", BIN / "pantry-22"]
    assert "cut: byte" in mpconv("merge", THREE, *bad[:3], *binary, "-o", "out", status=2).err
    assert not Path("out").exists()

    done = mpconv("merge", THREE, *bad, *binary, flag, "-o", "out")
    named = [line.split(":")[0] for line in done.err.splitlines() if "warning: skipped:" in line]
    assert sorted(named) == sorted(map(str, bad))
    assert "5 of 6 inputs are not in the result" in done.err
    assert Path("out").read_bytes() == merged(THREE, *binary)
    assert "no input could be read" in mpconv("merge", *bad, *binary, flag, "-o", "out", status=2).err


def test_a_warning_that_many_inputs_share_is_given_once():
    for name in "abc":
        shutil.copy(RAW / "pantry-14.memprofraw", name)
    done = mpconv("merge", "c", "a", "b", "--binary", BIN / "pantry-14", "-o", "out")
    (line,) = [line for line in done.err.splitlines() if "access density" in line]
    assert line.startswith("a: note:") and line.endswith("(3 times)")


def test_counters_of_one_input_are_carried_over():
    merged(COMBINED, THREE, *WITH_BINARIES)
    assert counters_of("merged") == counters_of(COMBINED)
    assert ("shelf_take main", 700, 1) in contexts("merged")
    assert "does not apply to its PGO counters" in mpconv("merge", f"--weighted-input=2,{COMBINED}", "-o", "out").err


def test_counters_of_several_inputs_take_the_two_commands_that_the_message_gives():
    shutil.copy(COMBINED, "one")
    shutil.copy(COMBINED, "two")
    message = mpconv("merge", "two", "one", "-o", "out", status=2).err
    first, second = message.split("`")[1::2]
    assert first == "llvm-profdata merge one two -o counters.profdata"
    profdata(*first.split()[1:])
    mpconv(*second.split()[1:], "two", "one", "-o", "out")
    assert counters_of("out") == counters_of("counters.profdata") != counters_of("one")
    assert contexts("out") == [(stack, 2 * size, 2 * count) for stack, size, count in contexts("one")]
    assert "has no PGO counters" in mpconv("merge", "one", "--counters", write_yaml("a"), "-o", "out", status=2).err


def test_the_output_may_be_an_input():
    mpconv("merge", THREE, *WITH_BINARIES, "-o", "total")
    mpconv("merge", "total", FIVE, *WITH_BINARIES, "-o", "total")
    assert Path("total").read_bytes() == merged(THREE, FIVE, *WITH_BINARIES)


def test_memory_does_not_grow_with_the_number_of_inputs():
    def peak_of(copies):
        Path("words").write_text(f"'{THREE}'\n" * copies)
        return peak_kib("merge", "@words", *WITH_BINARIES, "-j2", "-o", "out")

    few, many = peak_of(10), peak_of(3000)
    assert contexts("out")[0] == ("scoop fetch main", 3000 * 4096, 3000)
    assert is_sanitized() or many < few + 1024


def write_many_stacks(name, count):
    """A run in which each stack is another path through the addresses of a real one."""
    dump = Dump.read(THREE)
    block = dump.blocks[0][1]
    longest = max((addresses for _, addresses in dump.stacks), key=len)
    known = sorted({address for _, addresses in dump.stacks for address in addresses})
    chance = random.Random(1)
    dump.blocks = [[number, block] for number in range(count)]
    dump.stacks = [[number, longest[:2] + chance.choices(known, k=20)] for number in range(count)]
    return dump.write(name)


@pytest.mark.parametrize("is_indexed", [False, True], ids=["raw", "indexed"])
def test_memory_does_not_grow_with_the_number_of_threads(is_indexed):
    write_many_stacks("run", 30_000)
    if is_indexed:
        mpconv("raw2idx", "run", *WITH_BINARIES, "-o", "indexed")
    inputs = ["indexed" if is_indexed else "run"] * 16
    few, many = (peak_kib("merge", *inputs, *WITH_BINARIES, "-j", threads, "-o", f"by{threads}") for threads in (2, 16))
    merged(*inputs, *WITH_BINARIES, "-j1")
    assert Path("by2").read_bytes() == Path("by16").read_bytes() == Path("merged").read_bytes()
    assert is_sanitized() or many < 1.5 * few


def test_contexts_whose_addresses_differ_but_have_the_same_frames_are_one():
    mpconv("raw2idx", write_many_stacks("run", 1), *WITH_BINARIES, "-o", "once")
    dump = Dump.read(Path("run"))
    addresses = dump.stacks[0][1]
    dump.blocks.append([1, dump.blocks[0][1]])
    dump.stacks.append([1, addresses + addresses[:1]])  # the runtime's own address has no frame
    mpconv("merge", dump.write("twice"), *WITH_BINARIES, "-o", "sum")
    merged("once", "once")
    assert as_data("sum") == as_data("merged")


@pytest.mark.parametrize("names", [["22"], ["14-dumps"], ["22-dumps", "22-again"], ["19", "22"]], ids="+".join)
@pytest.mark.parametrize("others", [[], [COMBINED]], ids=["alone", "with-indexed"])
def test_leaving_unused_fields_unread_changes_neither_the_result_nor_the_note(names, others):
    inputs = [*(RAW / f"pantry-{name}.memprofraw" for name in names), *others,
              *(f"--binary={BIN}/pantry-{name[:2]}" for name in names)]
    mpconv("merge", *inputs, "-o", "full")
    late = mpconv("merge", "full", "--for", "clang-22", "-o", "late")
    early = mpconv("merge", *inputs, "--for", "clang-22", "-o", "early")
    assert Path("early").read_bytes() == Path("late").read_bytes()
    notes = [re.findall(r"\d+ fields that .* not use", done.err) for done in (early, late)]
    assert notes[0] == notes[1] and (others or notes[0])


def test_an_earlier_result_in_the_directory_of_inputs_is_not_added_again():
    Path("runs").mkdir()
    write_yaml("runs/a")
    mpconv("merge", "runs", "-o", "runs/total")
    assert "would be added again" in mpconv("merge", "runs", "-o", "./runs/total", status=2).err
    assert contexts("runs/total") == [("f", 8, 1)]
    mpconv("merge", "runs/total", "runs/a", "-o", "runs/total")
    assert contexts("runs/total") == [("f", 16, 2)]


def test_merge_takes_the_export_options_of_convert():
    twice = [write_yaml("a"), "a"]
    assert mpconv("merge", *twice, "--to=folded", "--value=allocations").out == "f 2\n"
    assert b"notcold" not in gzip.decompress(mpconv("merge", *twice, "--to=pprof").stdout)
    stricter = "--memprof-ave-lifetime-cold-threshold=301"
    assert b"notcold" in gzip.decompress(mpconv("merge", *twice, "--to=pprof", stricter).stdout)
