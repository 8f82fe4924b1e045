"""Merging sample profiles, beside llvm-profdata."""
from dataclasses import replace
from itertools import permutations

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
             f"--weighted-input={2**20},{paths[5]}", "-o", "-"]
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


@pytest.mark.parametrize("shape", SHAPES)
def test_any_order_and_any_tree_give_the_same_bytes(tmp_path, shape):
    """Only the first input has inlinees that are also counted in their bases."""
    shapes = [replace(SHAPES[shape], attributes=marks, has_fixed_attributes=False)
              for marks in ((2, 4, 6), (0, 1, 2), (0, 2))]
    paths = write_all(tmp_path, [random_profile(run, shape) for run, shape in enumerate(shapes)])
    at_once = mpconv("merge", *paths, "--extbinary").stdout
    for first, second, third in permutations(paths):
        assert mpconv("merge", first, second, third, "--extbinary").stdout == at_once
        mpconv("merge", second, third, "-o", tmp_path / "part")
        assert mpconv("merge", first, tmp_path / "part", "--extbinary").stdout == at_once


def in_every_way(directory, texts):
    """The inputs in both orders, and joined in one file."""
    first, second, joined = write_all(directory, [*texts, "".join(texts)])
    return [first, second], [second, first], [joined]


def test_attributes_are_united(tmp_path):
    texts = [f"f:1:0\n 1: g:1\n  !Attributes: {inner}\n !Attributes: {outer}\n" for inner, outer in ((1, 2), (2, 0))]
    for inputs in in_every_way(tmp_path, texts):
        assert mpconv("merge", *inputs).out == "f:2:0\n 1: g:2\n  !Attributes: 3\n !Attributes: 2\n"


def test_samples_count_once_whether_or_not_an_input_has_copied_its_inlinees(tmp_path):
    copied, plain = write_all(tmp_path, ["f:5:0\n 1: g:5\n  1: 5\n  !Attributes: 4\ng:5:0\n 1: 5\n",
                                         "f:70:0\n 1: g:70\n  1: 70\n"])
    for inputs in ([copied, plain], [plain, copied]):
        mpconv("merge", *inputs, "-o", "sum.prof")
        assert mpconv("convert", "sum.prof").out == "f:75:0\n 1: g:75\n  1: 75\n  !Attributes: 4\ng:75:0\n 1: 75\n"
        assert mpconv("convert", "sum.prof", "--to", "folded").out == "g 75\n"


@pytest.mark.parametrize("form", ["f:{}:0\n", "f:0:{}\n", "f:0:0\n 1: {}\n", "f:0:0\n 1: 0 g:{}\n", "f:0:0\n 1: g:{}\n",
                                  "f:0:0\n 1: vtables A:{} \n", "[f:1 @ g]:{}:0\n", "1\n10-20:{}\n0\n",
                                  "[f]\n  0\n  1\n  10->20:{}\n"])
def test_a_sum_past_64_bits_is_refused(tmp_path, form):
    both_orders = in_every_way(tmp_path, [form.format(2**63)] * 2)
    half = both_orders[0][0]
    for inputs in (*both_orders, [f"--weighted-input=2,{half}"]):
        assert "64 bits" in mpconv("merge", *inputs, "-o", "sum.txt", status=2).err
        assert not (tmp_path / "sum.txt").exists()
    done = mpconv("merge", half, "-", stdin=form.format(2**63 - 1).encode())
    assert (done.out, done.err) == (form.format(2**64 - 1), "")


@pytest.mark.parametrize("form", ["edited:9:1\n !CFGChecksum: {}\n", "[main:1 @ edited]:9:1\n !CFGChecksum: {}\n",
                                  "main:9:1\n 1: edited:9\n  !CFGChecksum: {}\n !CFGChecksum: 7\n"])
def test_two_checksums_of_a_function_are_refused(tmp_path, form):
    for inputs in in_every_way(tmp_path, [form.format(22), form.format(11)]):
        assert "edited has the probe checksums 11 and 22" in mpconv("merge", *inputs, status=2).err


def test_checksums_must_agree_wherever_the_function_is(tmp_path):
    alone, inlined = write_all(tmp_path, ["g:1:1\n !CFGChecksum: 1\n",
                                          "f:1:1\n 1: g:1\n  !CFGChecksum: 2\n !CFGChecksum: 7\n"])
    for inputs in ([alone, inlined], [inlined, alone]):
        assert "g has the probe checksums 1 and 2" in mpconv("merge", *inputs, status=2).err


def test_a_missing_checksum_loses_no_samples(tmp_path):
    texts = [f"f:1:0\n 1: g:1\n  1: 1\n  !CFGChecksum: {checksum}\n !CFGChecksum: 7\n" for checksum in (5, 0)]
    for inputs in in_every_way(tmp_path, texts):
        assert mpconv("merge", *inputs).out == "f:2:0\n 1: g:2\n  1: 2\n  !CFGChecksum: 5\n !CFGChecksum: 7\n"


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
