"""What came in is in a heap profile or in its account, and the account adds up."""
import json
import random
import shutil
import struct
from pathlib import Path

import pytest
from support import FIXTURES, llvm_yaml, mpconv
from support.handmade import frame, show, site, verify, write_file, write_records
from support.heap_files import BIN, RAW, Dump, build_id, contexts, with_annex_part

HEAP = FIXTURES / "heap"
THREE, FIVE = RAW / "pantry-22.memprofraw", RAW / "pantry-22-again.memprofraw"
PROGRAM = ["--binary", BIN / "pantry-22"]
TOTAL_SIZE_OFFSET = 28
START_UP_BYTES = 72704


def merged(*args, output="merged"):
    mpconv("merge", *args, "-o", output)
    return Path(output).read_bytes()


def left_out(report):
    return sum(entry["bytes"] for entry in report["left_out"])


def random_run(chance, name):
    """Writes a run whose stacks are cut, bent and stray at random, and returns its bytes."""
    dump = Dump.read(THREE)
    known = [addresses for _, addresses in dump.stacks]
    block = dump.blocks[0][1]
    sizes = [chance.randrange(1, 1 << 30) for _ in range(30)]
    dump.blocks = [[number, block[:TOTAL_SIZE_OFFSET] + struct.pack("<Q", size) + block[TOTAL_SIZE_OFFSET + 8:]]
                   for number, size in enumerate(sizes)]
    dump.stacks = [[number, [chance.choice([address] * 4 + [5]) for address in chance.choice(known)]
                    [:chance.randrange(7)]] for number in range(len(sizes))]
    dump.stacks[0][1] = max(known, key=len)
    dumps = chance.choice([1, 1, 2])
    write_file(name, bytes(dump) * dumps)
    return sum(sizes) * dumps


@pytest.mark.parametrize("seed", range(8))
def test_the_account_balances_and_any_tree_of_merges_gives_the_same_bytes(seed):
    chance = random.Random(seed)
    weights = {f"run{number}": chance.randrange(1, 4) for number in range(5)}
    came_in = sum(random_run(chance, name) * weight for name, weight in weights.items())
    parts = [f"--weighted-input={weight},{name}" for name, weight in weights.items()]
    whole = merged(*parts, *PROGRAM, output="whole")
    while len(parts) > 1:
        chance.shuffle(parts)
        merged(*parts[:2], *PROGRAM, output=f"part{len(parts)}")
        parts[:2] = [f"part{len(parts)}"]
    assert Path(parts[0]).read_bytes() == whole
    report = show("whole")
    assert report["totals"]["bytes"] + left_out(report) == came_in
    assert left_out(report) and report["runs"] == sum(weights.values())


def test_every_report_gives_the_account():
    merged(THREE, FIVE, *PROGRAM)
    merged(THREE, *PROGRAM, output="one")
    shelf = {"module": build_id(BIN / "libshelf.so"), "bytes": 1400}
    for report in (show("merged"), verify("merged")["files"][0]):
        assert (report["runs"], left_out(report), report["charged_to_callers"]) == (2, 2 * START_UP_BYTES, [shelf])
        assert report["left_out"][0]["reason"] == "module-not-given"
    sides = json.loads(mpconv("diff", "one", "merged", "--format=json").out)
    assert [(sides[side]["runs"], left_out(sides[side])) for side in ("before", "after")] == [
        (1, START_UP_BYTES), (2, START_UP_BYTES)]
    for command in (["show"], ["verify"], ["report", "-o", "-"]):
        assert "142.0 KiB" in mpconv(*command, "merged").out
    for form in ("text", "markdown", "html"):
        assert "(mean of 2 runs); 71.0 KiB" in mpconv("diff", "one", "merged", "--format", form).out
    assert "142.0 KiB" in mpconv("convert", "merged", "--to=folded").err
    assert show(THREE, "--binary", BIN)["charged_to_callers"] == []


def test_merged_files_are_compared_per_run_unless_one_does_not_say():
    merged(f"--weighted-input=2,{THREE}", *PROGRAM, output="two")
    merged(f"--weighted-input=3,{THREE}", *PROGRAM, output="three")
    mpconv("diff", "two", "three", "--fail-on=any")
    mpconv("convert", "three", "--plain", "-o", "plain")
    mpconv("idx2yaml", "three", "-o", "edited.yaml")
    mpconv("yaml2idx", "edited.yaml", "-o", "edited")
    for name in ("plain", "edited.yaml", "edited"):
        assert "taken for 3 runs" in mpconv("diff", name, "three", "--fail-on=any").err
    mpconv("raw2idx", THREE, *PROGRAM, "--plain", "-o", "one")
    assert "taken for one run" in mpconv("diff", "one", "three", "--fail-on=any").err


def test_reports_say_when_the_number_of_runs_is_a_least():
    merged(HEAP / "released-annex-1-merged.profdata", THREE, FIVE, "--binary", BIN)
    assert "1 of the inputs counted as one run" in mpconv("show", "merged").out
    assert "1 of the inputs counted as one run" in mpconv("report", "merged", "-o", "-").out
    assert "at least 3 runs" in mpconv("verify", "merged").out
    assert "of the inputs" not in mpconv("show", HEAP / "recursion.yaml").out


def test_the_shares_of_a_split_site_are_not_taken_for_copies():
    stack = [frame("0x1", inline=True), frame("0x1", line=2)]
    source = write_records({"0x1": [site(*stack, TotalSize=4 * 10**9, AllocCount=2 * 10**9)]})
    for weight in (2, 3, 4):
        merged(f"--weighted-input={weight},{source}", output=f"times{weight}")
        assert show(f"times{weight}")["totals"]["bytes"] == weight * 4 * 10**9
    assert merged("times2", "times2", source) == merged("times4", source, output="tree")


def test_yaml_does_not_take_the_place_of_a_file_with_an_account():
    merged(*[write_records({"0x1": [site("0x1")]})] * 2)
    assert "would lose a part" in mpconv("idx2yaml", "merged", "-o", "merged", status=2).err
    mpconv("convert", "heap.yaml", "-o", "one")
    mpconv("idx2yaml", "one", "--names", "-o", "one")


def test_a_run_with_no_frame_at_all_is_refused_by_every_command():
    dump = Dump.read(THREE)
    dump.stacks = [[stack_id, addresses[:1]] for stack_id, addresses in dump.stacks]
    for command in ("raw2idx", "merge"):
        write_file("out", "last week's")
        assert "128 KiB" in mpconv(command, dump.write("raw"), *PROGRAM, "-o", "out", status=2).err
        assert Path("out").read_text() == "last week's"


@pytest.mark.parametrize("count", [10, 11])
@pytest.mark.parametrize("stored, expected", [(1, 1000), (2, 1000), (4, 2000)])
def test_copies_under_a_function_that_is_inlined_into_itself_count_once(count, stored, expected):
    recursive = site(frame("walk", inline=True), frame("walk", 4), "main", AllocCount=count, TotalSize=1000)
    source = write_records({"walk": [recursive] * stored})
    merged(source, output="once")
    assert merged(source, source, source, "-j2") == merged("once", source, "once", output="tree")
    assert [show(name)["totals"]["bytes"] for name in (source, "once", "tree")] == [expected, expected, 3 * expected]


@pytest.mark.parametrize("name, runs, lost", [("merged", 1, 0), ("account", 3, 2 * START_UP_BYTES)])
def test_a_released_merge_opens_whole_and_merges_with_a_new_one(name, runs, lost):
    old = HEAP / f"released-annex-1-{name}.profdata"
    merged(HEAP / "recursion.yaml", THREE, FIVE, "--binary", BIN, output="new")
    assert contexts(old) == contexts("new") and ("walk walk main", 1001, 11) in contexts(old)
    assert (show(old)["runs"], left_out(show(old))) == (runs, lost)
    assert verify(old)["ok"]
    merged(old, "new")
    assert contexts("merged") == [(stack, 2 * size, 2 * count) for stack, size, count in contexts("new")]
    assert (show("merged")["runs"], left_out(show("merged"))) == (runs + 3, lost + 2 * START_UP_BYTES)
    assert ("taken for 3 runs" in mpconv("diff", old, "new", "--fail-on=any").err) == (name == "merged")
    assert "AllocSites" in llvm_yaml("merged")


def test_a_part_of_the_annex_that_is_not_known_is_never_dropped():
    newer = with_annex_part((HEAP / "released-annex-1.profdata").read_bytes(), 9999, b"precious")
    assert contexts(write_file("newer", newer)) == contexts(HEAP / "released-annex-1.profdata")
    for command in ("convert", "merge", "idx2yaml"):
        mpconv(command, "newer", "-o", "newer", status=2)
        assert Path("newer").read_bytes() == newer
    assert "--plain" in mpconv("merge", "newer", HEAP / "catalog.yaml", "-o", "out", status=2).err
    mpconv("convert", "newer", "--plain", "-o", "out")


def test_sums_past_64_bits_are_refused():
    dump = Dump.read(THREE)
    dump.blocks = [[number, block[:TOTAL_SIZE_OFFSET] + struct.pack("<Q", 1 << 61) + block[TOTAL_SIZE_OFFSET + 8:]]
                   for number, block in dump.blocks]
    shutil.copy(dump.write("a"), "b")
    data = {"SampledRecords": [{"Symbol": "table", "AccessCount": 1 << 63}]}
    write_file("data.yaml", json.dumps({"DataAccessProfiles": data}))
    for inputs in (["a", "b"], ["--weighted-input=8,a"], ["data.yaml", "data.yaml"]):
        assert "64 bits" in mpconv("merge", *inputs, *PROGRAM, "-o", "out", status=2).err
    assert not Path("out").exists()
