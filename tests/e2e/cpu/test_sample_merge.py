"""Merging sample profiles, beside llvm-profdata."""
import pytest

from support import FIXTURES, mpconv, profdata
from support.random_samples import SHAPES, random_profile

SAMPLES = FIXTURES / "samples"


def write_all(directory, texts):
    paths = [directory / f"run{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts):
        path.write_text(text)
    return paths


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_random_profiles_add_up_as_in_llvm(tmp_path, shape, seed):
    paths = write_all(tmp_path, [random_profile(f"{seed}-{run}", SHAPES[shape]) for run in range(6)])
    mpconv("convert", paths[1], "-o", paths[1])
    mpconv("convert", paths[2], "--compress-all-sections", "-o", paths[2])
    words = ["merge", "--sample", "--text", *paths[:4], f"--weighted-input=3,{paths[4]}",
             f"--weighted-input={2**30},{paths[5]}", "-o", "-"]
    expected = profdata(*words).out
    assert mpconv(*words, "-j", 1).out == expected
    assert mpconv(*words, "-j", 4).out == expected


def test_md5_profiles_add_up_as_in_llvm(tmp_path):
    paths = write_all(tmp_path, [random_profile(run, SHAPES["probes"]) for run in range(3)])
    for path in paths:
        mpconv("convert", path, "--use-md5", "-o", path)
    words = ["merge", "--sample", "--extbinary", "--use-md5", *paths, "-o"]
    mpconv(*words, tmp_path / "ours")
    profdata(*words, tmp_path / "theirs")
    assert mpconv("convert", tmp_path / "ours").out == mpconv("convert", tmp_path / "theirs").out


def test_an_md5_profile_takes_names_from_another_input():
    hashed, named = SAMPLES / "preinlined.md5.prof", SAMPLES / "preinlined.txt"
    assert mpconv("merge", hashed, named).out == mpconv("merge", f"--weighted-input=2,{named}").out


def test_any_order_and_any_tree_give_the_same_bytes(tmp_path):
    first, second, third = write_all(tmp_path, [random_profile(run, SHAPES["probes"]) for run in range(3)])
    mpconv("merge", third, first, "-o", tmp_path / "part")
    at_once = mpconv("merge", first, second, third, "--extbinary").stdout
    assert mpconv("merge", second, tmp_path / "part", "--extbinary").stdout == at_once


def test_counts_saturate_with_a_warning(tmp_path):
    done = mpconv("merge", *write_all(tmp_path, [f"f:{2**63}:1\n 1: {2**63} g:2\n"] * 2))
    assert done.out == f"f:{2**64 - 1}:2\n 1: {2**64 - 1} g:4\n"
    assert "64 bits" in done.err


def test_the_first_checksum_wins_and_the_function_is_named(tmp_path):
    texts = [f"edited:9:1\n 1: 9\n !CFGChecksum: {checksum}\nsame:1:1\n !CFGChecksum: 7\n" for checksum in (2, 1, 2, 1)]
    paths = write_all(tmp_path, texts)
    done = mpconv("merge", *paths, "-j", 4)
    assert done.out == "edited:18:2\n 1: 18\n !CFGChecksum: 2\nsame:4:4\n !CFGChecksum: 7\n"
    assert done.out == profdata("merge", "--sample", "--text", *paths, "-o", "-").out
    assert f"{paths[1]}: warning: samples of edited are left out" in done.err


def test_symbol_lists_are_united_and_a_whole_profile_clears_the_partial_flag():
    warnings = mpconv("merge", SAMPLES / "lines.txt", SAMPLES / "lines.symbols.prof").err
    assert "binary's 4 functions" in warnings
    assert "partial" not in warnings


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("other, kinds", [
    ("samples/preinlined.txt", ["has pseudo-probes", "has none"]),
    ("samples/contexts.prof", ["has calling contexts", "has none"]),
    ("heap/catalog.yaml", ["a heap profile", "a sample profile"]),
])
def test_kinds_that_do_not_mix_are_named(other, kinds, threads):
    message = mpconv("merge", SAMPLES / "lines.txt", FIXTURES / other, "-j", threads, status=2).err
    for part in ["lines.txt", other, *kinds]:
        assert part in message


def test_a_bad_input_stops_the_merge_or_is_skipped(tmp_path):
    good = "f:1:1\n 1: 1\n"
    paths = write_all(tmp_path, [good, "f:1:1\n 1: 1\n oops\n", "", good, good])
    assert f"{paths[1]}:3:" in mpconv("merge", *paths, "-j", 4, status=2).err
    done = mpconv("merge", *paths, "-j", 4, "--failure-mode=all")
    assert done.out == "f:3:3\n 1: 3\n"
    assert "2 of 5 inputs" in done.err


@pytest.mark.parametrize("words, message", [
    ([FIXTURES / "heap/catalog.yaml", "--sample"], "--sample cannot apply"),
    ([SAMPLES / "lines.txt", "--text", "--extbinary"], "give one of them"),
    ([SAMPLES / "lines.txt", "--counters", FIXTURES / "heap/catalog.combined.profdata"], "--counters cannot apply"),
])
def test_options_that_do_not_fit_are_refused(words, message):
    assert message in mpconv("merge", *words, status=2).err


PLAIN_COUNTERS = "1\nae0-aee:2\n1\naee->a50:2\n"


def in_context(context):
    return f"[{context}]\n" + "".join(f"  {line}\n" for line in PLAIN_COUNTERS.splitlines())


def test_unsymbolized_profiles_add_up(tmp_path):
    first, second, empty = write_all(tmp_path, [PLAIN_COUNTERS, "2\na00-a04:1\nae0-aee:5\n0\n", "0\n0\n"])
    done = mpconv("merge", empty, first, f"--weighted-input=10,{second}")
    assert done.out == "2\na00-a04:10\nae0-aee:52\n1\naee->a50:2\n"
    assert mpconv("merge", empty, empty).out == "0\n0\n"


def test_unsymbolized_profiles_are_not_written_under_another_formats_extension(tmp_path):
    counters, = write_all(tmp_path, [PLAIN_COUNTERS])
    assert "mpconv profgen" in mpconv("merge", counters, "-o", "sum.folded", status=2).err
    mpconv("merge", counters, "-o", tmp_path / "sum.txt")
    assert (tmp_path / "sum.txt").read_text() == PLAIN_COUNTERS


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("context", ["main:1 @ work", "0xd77 @ 0xb50"])
def test_unsymbolized_contexts_add_up_with_the_empty_one(tmp_path, context, threads):
    paths = write_all(tmp_path, [in_context(""), in_context(context), in_context(""), in_context(context)])
    assert mpconv("merge", *paths, "-j", threads).out == (in_context("") + in_context(context)).replace(":2\n", ":4\n")


@pytest.mark.parametrize("other, message", [
    (PLAIN_COUNTERS, "has no calling contexts"),
    (in_context("0xd77"), "has pseudo-probes"),
    ("f:1:1\n", "a sample profile"),
])
def test_unsymbolized_profiles_of_other_kinds_are_refused(tmp_path, other, message):
    assert message in mpconv("merge", *write_all(tmp_path, [in_context("main"), other]), status=2).err


def test_counters_that_start_with_a_very_long_context_are_recognised(tmp_path):
    text = in_context(" @ ".join(f"{'long' * 100}{number}:1" for number in range(1000)) + " @ leaf")
    assert mpconv("merge", *write_all(tmp_path, [text])).out == text
