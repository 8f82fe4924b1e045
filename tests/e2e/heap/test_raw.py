"""Raw heap profiles: fresh ones against llvm-profdata, and stored ones of each version against their source."""
import gzip
import json
import struct
from pathlib import Path

import pytest

from support import is_sanitized, mpconv, peak_kib, profdata, run
from support.heap_files import (BIN, HISTOGRAM_SIZE_OFFSET, PROFILING_FLAGS, RAW, Dump, blocks_of, build_id, contexts,
                                record)

PANTRY = RAW / "pantry-22.memprofraw"
WITH_PANTRY = ["--binary", BIN / "pantry-22"]
# The flour, the shelf and three rounds of salt.
THREE_ROUNDS = [("scoop fetch main", 4096, 1), ("main", 700, 1), ("scoop fetch main", 600, 3)]


def assert_same_as_llvm(profile, binary, *options, own=()):
    profdata("merge", profile, "--profiled-binary", binary, *options, "-o", "theirs")
    mpconv("raw2idx", profile, "--binary", binary, "--for", "clang-22", "--plain", *options, *own, "-o", "ours")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()


def refusal(profile, *options):
    Path("out").write_text("older")
    message = mpconv("raw2idx", profile, *options, "-o", "out", status=2).err
    assert Path("out").read_text() == "older"
    return message


def build_pantry(*options):
    run("clang-22", *PROFILING_FLAGS, *options, RAW / "pantry.c", RAW / "shelf.c", "-o", "pantry")


def test_a_fresh_cpp_profile_has_the_bytes_that_llvm_writes():
    run("clang++-22", *PROFILING_FLAGS, RAW / "containers.cpp", "-o", "containers")
    profile = record("containers")
    assert_same_as_llvm(profile, "containers")
    assert_same_as_llvm(profile, "containers", "--memprof-version=4", "--memprof-full-schema")

    mpconv("merge", profile, "--binary", "containers", "-o", "merged")
    assert len(contexts("merged")) > 10
    assert contexts("merged") == contexts(profile, "--binary", "containers")


@pytest.mark.parametrize("options", [["-no-pie"], ["-pie", "--ld-path=ld.lld-22"]], ids=["fixed", "pie-lld"])
def test_dumps_of_a_fresh_run_are_folded_as_llvm_folds_them(options):
    build_pantry(*options)
    assert_same_as_llvm(record("pantry", 3, "dump"), "pantry", "--memprof-full-schema")


@pytest.mark.parametrize("name, fields", [("pantry-14", 20), ("pantry-16", 25), ("pantry-19", 27), ("pantry-22", 27),
                                          ("histogram-22", 27)])
def test_each_version_gives_what_the_source_allocates(name, fields):
    done = mpconv("raw2idx", RAW / f"{name}.memprofraw", "--binary", BIN / name, "-o", "out")
    assert contexts("out") == THREE_ROUNDS
    assert [len(block) for block in blocks_of("scoop", "out")] == [fields, fields]
    assert ("lacks the access density" in done.err) == (name == "pantry-14")
    assert ("only the size of its code" in done.err) == (fields < 27)
    assert ("histograms are left out" in done.err) == (name == "histogram-22")


def test_version_3_has_build_ids_and_25_fields():
    dump = Dump.read(PANTRY)
    dump.version = 3
    for entry in dump.blocks:
        entry[1] = entry[1][:HISTOGRAM_SIZE_OFFSET]
    assert_same_as_llvm(dump.write("raw"), BIN / "pantry-22", "--memprof-full-schema")


def test_version_4_has_buckets_of_8_bytes():
    dump = Dump.read(RAW / "pantry-19.memprofraw")
    for entry in dump.blocks:
        entry[1] = entry[1][:HISTOGRAM_SIZE_OFFSET] + struct.pack("<I4Q", 3, 0xdeadbeef, 1, 2, 3)
    blocks = blocks_of("scoop", dump.write("raw"), "--binary", BIN / "pantry-19")
    assert [(block["AccessHistogramSize"], block["AccessHistogram"]) for block in blocks] == [(3, 0), (3, 0)]
    assert contexts("raw", "--binary", BIN / "pantry-19") == THREE_ROUNDS


@pytest.mark.parametrize("name, largest", [("pantry-14", 100), ("pantry-22", 300)])
def test_version_1_folds_maxima_as_minima(name, largest):
    blocks = blocks_of("scoop", RAW / f"{name}-dumps.memprofraw", "--binary", BIN / name)
    assert [block["MaxSize"] for block in blocks if block["TotalSize"] == 600] == [largest]


def test_a_count_that_would_wrap_in_folding_gets_a_second_site():
    dump = Dump.read(PANTRY)
    for entry in dump.blocks:
        entry[1] = struct.pack("<I", 3_000_000_000) + entry[1][4:]
    Path("raw").write_bytes(bytes(dump) * 2)
    assert [block["AllocCount"] for block in blocks_of("scoop", "raw", *WITH_PANTRY)] == [3_000_000_000] * 4


def test_runs_and_builds_joined_by_cat():
    parts = [PANTRY, RAW / "pantry-22-again.memprofraw", RAW / "pantry-19.memprofraw"]
    Path("joined").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert contexts("joined", "--binary", BIN)[0] == ("scoop fetch main", 3 * 4096, 3)
    mpconv("merge", "joined", "--binary", BIN, "-o", "from-joined")
    mpconv("merge", *parts, "--binary", BIN, "-o", "from-parts")
    assert Path("from-joined").read_bytes() == Path("from-parts").read_bytes()


def test_one_stack_id_for_two_stacks_keeps_both():
    first, second = Dump.read(PANTRY), Dump.read(PANTRY)
    ids = [stack_id for stack_id, _ in second.blocks]
    renamed = dict(zip(ids, ids[1:] + ids[:1]))
    for entry in second.blocks + second.stacks:
        entry[0] = renamed[entry[0]]
    Path("raw").write_bytes(bytes(first) + bytes(second))
    assert contexts("raw", *WITH_PANTRY) == [(stack, 2 * size, 2 * count) for stack, size, count in THREE_ROUNDS]


def test_stacks_may_come_in_another_order_than_their_blocks():
    dump = Dump.read(PANTRY)
    dump.stacks.reverse()
    assert_same_as_llvm(dump.write("raw"), BIN / "pantry-22")


def test_many_addresses_in_several_units_give_one_result_on_any_number_of_threads():
    run("clang-22", *PROFILING_FLAGS, "-fno-debug-info-for-profiling", "-c", RAW / "shelf.c")
    run("clang-22", *PROFILING_FLAGS, RAW / "pantry.c", "shelf.o", "-o", "pantry")
    symbols = dict(line.split()[2::-2] for line in run("nm", "--defined-only", "pantry").out.splitlines())
    dump = Dump.read(record("pantry", 1))
    last_function = dump.segments[0][2] + int(symbols["shelf_take"], 16)
    dump.stacks = [[number, [last_function + 8 - number]] for number in range(3000)]
    dump.blocks = [[number, dump.blocks[0][1]] for number in range(3000)]
    assert_same_as_llvm(dump.write("raw"), "pantry")
    one, four = (mpconv("raw2idx", "raw", "--binary", "pantry", "-j", threads) for threads in (1, 4))
    assert (one.stdout, one.err) == (four.stdout, four.err)
    assert "shelf.c has no linkage names" in four.err


def test_a_stack_runs_through_the_program_and_its_library():
    mpconv("raw2idx", PANTRY, "--binary", BIN, "-o", "out")
    assert ("shelf_take main", 700, 1) in contexts("out")
    summary = mpconv("show", "out").out
    assert build_id(BIN / "libshelf.so") in summary and build_id(BIN / "pantry-22") in summary


def test_a_library_alone_is_converted_with_a_warning():
    done = mpconv("raw2idx", PANTRY, "--binary", BIN / "libshelf.so", "-o", "out")
    assert contexts("out") == [("shelf_take", 700, 1)]
    assert f"the program too, which has build id {build_id(BIN / 'pantry-22')}" in done.err
    assert f"{build_id(BIN / 'pantry-22')} (4.6 KiB)" in done.err


def test_the_share_without_frames_is_given():
    assert "93.1% of the allocated bytes (71.0 KiB of 76.3 KiB)" in mpconv("raw2yaml", PANTRY, *WITH_PANTRY).err


def test_a_stray_word_gets_a_frame_only_like_llvm():
    dump = Dump.read(PANTRY)
    start, end, bias = dump.segments[0][:3]
    for _, addresses in dump.stacks:
        in_main = [address for address in addresses if start < address <= end][-1:]
        addresses += [0x7] + [address - bias - 1 for address in in_main]
    assert_same_as_llvm(dump.write("raw"), BIN / "pantry-22", own=["--like-llvm"])
    assert contexts("raw", *WITH_PANTRY) == contexts(PANTRY, *WITH_PANTRY)
    assert "get no frames (3 in all)" in mpconv("raw2yaml", "raw", *WITH_PANTRY).err


def test_a_program_without_a_build_id_is_known_by_its_segment():
    build_pantry("-Wl,--build-id=none")
    profile = record("pantry", 3)
    assert "-Wl,--build-id" in mpconv("raw2idx", profile, "--binary", "pantry", "-o", "out").err
    assert contexts("out")[0] == THREE_ROUNDS[0]
    assert "the program that ran has no build id" in refusal(profile, *WITH_PANTRY)


def test_a_build_without_debug_info_for_profiling_names_the_flag():
    build_pantry("-fno-debug-info-for-profiling")
    assert "-fdebug-info-for-profiling" in mpconv("raw2yaml", record("pantry", 1), "--binary", "pantry").err


def test_pipes_and_compressed_input():
    expected = mpconv("raw2yaml", PANTRY, *WITH_PANTRY).out
    assert mpconv("raw2yaml", "-", *WITH_PANTRY, stdin=gzip.compress(PANTRY.read_bytes())).out == expected


def test_many_dumps_take_the_memory_of_one():
    Path("many").write_bytes(PANTRY.read_bytes() * 20_000)
    peak = peak_kib("raw2idx", "many", *WITH_PANTRY, "-o", "out")
    assert contexts("out")[0] == ("scoop fetch main", 20_000 * 4096, 20_000)
    assert is_sanitized() or peak < peak_kib("raw2idx", PANTRY, *WITH_PANTRY, "-o", "out") + 2048


def test_the_wrong_binary_and_none():
    wanted = build_id(BIN / "pantry-22")
    message = refusal(PANTRY, "--binary", BIN / "pantry-19")
    assert wanted in message and build_id(BIN / "pantry-19") in message
    message = refusal(PANTRY)
    assert wanted in message and "--binary" in message


def test_an_old_version_refuses_to_guess_between_binaries():
    assert "which could be" in refusal(RAW / "pantry-16.memprofraw", "--binary", BIN)
    assert "the size of the code has to match" in refusal(RAW / "pantry-16.memprofraw", "--binary", BIN / "pantry-14")


def test_a_stripped_binary_and_its_debug_file():
    run("objcopy", "--strip-all", BIN / "pantry-16", "stripped")
    run("objcopy", "--only-keep-debug", BIN / "pantry-16", "debug")
    message = refusal(RAW / "pantry-16.memprofraw", "--binary", "stripped")
    assert "stripped" in message and "/usr/lib/debug/.build-id" in message
    assert contexts(RAW / "pantry-16.memprofraw", "--binary", "debug") == THREE_ROUNDS


def test_a_profile_with_no_frame_at_all_is_refused():
    dump = Dump.read(PANTRY)
    for _, addresses in dump.stacks:
        del addresses[1:]
    assert "no allocation has a frame" in refusal(dump.write("raw"), *WITH_PANTRY)


def patched(offset, value):
    data = bytearray(PANTRY.read_bytes())
    struct.pack_into("<Q", data, offset, value)
    return data


BLOCKS_AT, STACKS_AT = struct.unpack_from("<2Q", PANTRY.read_bytes(), 32)
DAMAGE = {
    "byte 8: error: this is raw version 6, and this mpconv knows 1 to 5": patched(8, 6),
    "byte 16: error: the header's size and section offsets": patched(16, 40),
    "byte 48: error: 99 segments are declared": patched(48, 99),
    "byte 56: error: a segment cannot run from": patched(64, 0),
    "byte 56: error: a segment's build id is said to have 33 bytes": patched(80, 33),
    f"byte {BLOCKS_AT}: error: {2**60} blocks are declared": patched(BLOCKS_AT, 2**60),
    f"byte {STACKS_AT + 8}: error: a stack declares {2**61} addresses": patched(STACKS_AT + 16, 2**61),
    "which its dump lacks": patched(BLOCKS_AT + 8, 12345),
    "but the blocks end after": patched(BLOCKS_AT + 16 + HISTOGRAM_SIZE_OFFSET, 2**31),
    "byte 1000: error: the data ends here": PANTRY.read_bytes()[:1000],
    "byte 0: error: a header takes 48 bytes": PANTRY.read_bytes()[:20],
    "what follows the last dump is not another one": PANTRY.read_bytes() + b"---\n" * 20,
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named_and_placed(message):
    Path("raw").write_bytes(DAMAGE[message])
    assert message in refusal("raw", *WITH_PANTRY)
    mpconv("verify", "raw", status=1)


def test_overlapping_segments():
    dump = Dump.read(PANTRY)
    dump.segments.append(dump.segments[0])
    assert "two segments overlap" in refusal(dump.write("raw"), *WITH_PANTRY)


def test_verify_needs_no_binary_and_reads_past_faults():
    def rules(profile, status):
        report = json.loads(mpconv("verify", profile, "--format", "json", status=status).out)
        return {finding["rule"] for finding in report["files"][0]["findings"] if finding["severity"] != "note"}

    assert rules(PANTRY, 0) == set()
    dump = Dump.read(PANTRY)
    dump.blocks[0][0] = 12345
    dump.blocks[1][1] = bytes(4) + dump.blocks[1][1][4:]
    dump.blocks.append(dump.blocks[2])
    expected = {"block-without-stack", "stack-without-block", "zero-count", "repeated-stack-id"}
    assert rules(dump.write("raw"), 1) == expected


def test_a_profile_mixed_with_the_output_of_its_program():
    Path("raw").write_bytes(b"ready\n" + PANTRY.read_bytes())
    assert "byte 6: error: a raw heap profile starts here" in refusal("raw", *WITH_PANTRY)
    Path("raw").write_bytes(PANTRY.read_bytes() + b"bye\n")
    assert "what follows the last dump is not another one" in refusal("raw", *WITH_PANTRY)


@pytest.mark.parametrize("settings", ["print_text=1", "print_text=1:print_terse=1"])
def test_the_text_report_of_the_runtime_is_explained(settings):
    Path("app.c").write_text("#include <stdlib.h>\nint main(void) { return !malloc(8); }\n")
    run("clang-22", "-fmemory-profile", "app.c", "-o", "app")
    Path("report").write_bytes(run("./app", env={"MEMPROF_OPTIONS": f"log_path=stdout:{settings}"}).stdout)
    assert "run again without print_text" in refusal("report", "--binary", "app")


def test_llvms_listing_of_a_raw_profile_is_explained():
    Path("listing").write_bytes(profdata("show", "--memory", PANTRY, "--profiled-binary", BIN / "pantry-22").stdout)
    assert "give the raw file itself" in refusal("listing")
