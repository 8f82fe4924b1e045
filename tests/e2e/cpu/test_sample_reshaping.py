"""llvm-profdata's flags that make merge change a sample profile, beside that tool."""
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, profdata
from support.guides import run_guide
from support.random_samples import NAMES, SHAPES, random_call_tree, random_profile

LAYOUT = "--convert-sample-profile-layout="
PLAIN = ("main:9100:1\n 1: 5000\n 3: 100 other:100\n 2: leaf:4000\n  1: 4000\n"
         "other:300:100\n 1: 300\nrare:2:1\n 1: 2\n")
PATHS = ("[main]:900:1\n 1: 800\n 2: 100 work:100\n !CFGChecksum: 1\n"
         "[main:2 @ work]:500:100\n 1: 500\n !CFGChecksum: 2\n !Attributes: 2\n")
INPUTS = {
    "lines": [random_profile(seed, SHAPES["lines"]) for seed in (1, 2)],
    "probes": [random_profile(3, SHAPES["probes"])],
    "paths": [random_profile(seed, SHAPES["probe-contexts"]) for seed in (4, 5)],
    "tree": [random_call_tree(6, NAMES[:8], probes=False, allows_recursion=True)],
}


@pytest.fixture(autouse=True)
def files(in_scratch_directory):
    Path("plain.txt").write_text(PLAIN)
    Path("paths.txt").write_text(PATHS)
    Path("names").write_text("main a\na main\nab B\nzeta new\n")
    Path("symbols").write_text("main\nleaf\nrare\nunused\n")


def inputs(kind):
    for number, text in enumerate(INPUTS[kind]):
        Path(f"{number}.txt").write_text(text)
    return [f"--weighted-input={number + 1},{number}.txt" for number in range(len(INPUTS[kind]))]


def symbols_of(profile):
    listing = profdata("show", "--sample", "--show-prof-sym-list", "--function=none", profile).out
    return listing.split("========\n")[-1].split()


@pytest.mark.parametrize("kind, flags", [
    ("lines", "-r names"),
    ("lines", "-profile-isfs -fs-discriminator-pass=Pass1"),
    ("lines", "--sample-trim-cold-context --profile-summary-cutoff-cold=500000"),
    ("lines", f"{LAYOUT}flat --remapping-file=names --no-function=^step"),
    ("probes", f"{LAYOUT}flat"),
    ("probes", "--function=^ma|a$ -no-function zeta"),
    ("paths", f"{LAYOUT}flat"),
    ("paths", "--function=main:1.@.a"),
    ("paths", "--sample-merge-cold-context"),
    ("tree", f"{LAYOUT}nest"),
    ("tree", f"{LAYOUT}nest --generate-merged-base-profiles"),
    ("tree", "--sample-trim-cold-context --profile-summary-cutoff-cold=990000"),
    ("tree", "--sample-merge-cold-context --sample-trim-cold-context --sample-frame-depth-for-cold-context=2 "
             f"--profile-summary-cold-count=1500 {LAYOUT}nest --no-function=zeta"),
])
def test_the_text_is_that_of_llvm(kind, flags):
    words = ["merge", "--sample", "--text", *inputs(kind), "-o", "-"]
    ours = mpconv(*words, *flags.split()).out
    assert ours == profdata(*words, *flags.split()).out
    assert ours != mpconv(*words).out


@pytest.mark.parametrize("flags", [
    "--split-layout", "--split-layout --compress-all-sections", "--gen-partial-profile -profile-isfs",
    "--prof-sym-list=symbols --split-layout", "--binary",
])
def test_the_bytes_are_those_of_llvm(flags):
    words = ["merge", "--sample", *flags.split(), "plain.txt", "-o"]
    mpconv(*words, "ours")
    profdata(*words, "theirs")
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    assert mpconv("convert", "ours").out == PLAIN


def test_binary_still_names_a_program_beside_sample():
    mpconv("merge", FIXTURES / "profgen/relay-lines.txt", "--use-md5", "-o", "hashed")
    done = mpconv("merge", "--sample", "--binary", FIXTURES / "profgen/relay-lines", "hashed", "--function=^mai.$")
    assert done.out.startswith(("main:", "[main]:"))


def test_renaming_keeps_call_paths_and_checksums():
    Path("names").write_text("main start\nwork job\nabsent other\n")
    done = mpconv("merge", "paths.txt", "-r", "names")
    assert done.out == PATHS.replace("main", "start").replace("work", "job")
    assert "renamed 2 of the 3 functions listed" in done.err


def test_hashed_names_are_renamed_and_filtered():
    Path("names").write_text("other moved\n")
    Path("want.txt").write_text(PLAIN.replace("other", "moved").split("rare")[0])
    mpconv("merge", "plain.txt", "--use-md5", "-o", "hashed")
    mpconv("merge", "want.txt", "--use-md5", "-o", "want")
    done = mpconv("merge", "hashed", "-r", "names", "--no-function=rare")
    assert done.out == mpconv("convert", "want").out and "warning" not in done.err
    assert "only by their MD5" in mpconv("merge", "hashed", "--no-function=^ra").err


def test_a_name_of_msvc_is_no_expression():
    Path("msvc.txt").write_text("?run@@YAXXZ:5:1\n 1: 5\nrun:3:1\n 1: 3\n")
    assert mpconv("merge", "msvc.txt", "--no-function=?run@@YAXXZ").out == "run:3:1\n 1: 3\n"


@pytest.mark.parametrize("flags, symbols", [
    ("--no-function=main", "rare unused"),
    ("--no-function=main --like-llvm", "leaf main rare unused"),
    ("-r names", "a leaf rare unused"),
    ("--sample-trim-cold-context --profile-summary-cold-count=3", "leaf main rare unused"),
    ("--drop-profile-symbol-list --prof-sym-list=more", "extra"),
    ("--prof-sym-list=more", "extra leaf main rare unused"),
])
def test_the_list_of_symbols_calls_no_filtered_function_cold(flags, symbols):
    Path("more").write_text("extra\n")
    mpconv("merge", "plain.txt", "--prof-sym-list=symbols", "-o", "listed")
    mpconv("merge", "listed", *flags.split(), "-o", "out")
    assert symbols_of("out") == symbols.split()


@pytest.mark.parametrize("flags", [[], ["--no-function=work"]])
def test_flattening_counts_a_copied_inlinee_once(flags):
    mpconv("merge", "paths.txt", f"{LAYOUT}nest", "--generate-merged-base-profiles", *flags, "-o", "nested")
    assert "\nwork:500:500\n 1: 500\n" in mpconv("merge", "nested", f"{LAYOUT}flat").out


@pytest.mark.parametrize("flags", ["--text", "--extbinary", "--compress-all-sections --use-md5"])
def test_the_size_limit_drops_the_coldest_and_no_more(flags):
    def write(count):
        Path("in.txt").write_text("".join(f"f{i}:{i}:1\n 1: {i}\n" for i in range(300, 300 - count, -1)))

    write(120)
    want = mpconv("merge", "in.txt", *flags.split(), "-o", "-").stdout
    write(300)
    done = mpconv("merge", "in.txt", *flags.split(), f"--output-size-limit={len(want)}", "-o", "-")
    assert done.stdout == want
    assert "--output-size-limit took out 180 of 300 functions, and 36.1% of the samples" in done.err


def test_each_step_says_what_it_dropped():
    done = mpconv("merge", "plain.txt", "--sample-trim-cold-context", "--profile-summary-cold-count=3",
                  "--function=main")
    assert "--sample-trim-cold-context took out 1 of 3 functions" in done.err
    assert "--function took out 1 of 2 functions, and 3.2% of the samples" in done.err


@pytest.mark.parametrize("encoding, end", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_lists_are_read_as_people_save_them(encoding, end):
    Path("saved-names").write_bytes(end.join(["main\ta  # why", "", "# more", " a   main ", ""]).encode(encoding))
    Path("saved-symbols").write_bytes(end.join(["main ", "leaf", "", "# more", "rare", "unused"]).encode(encoding))
    assert (mpconv("merge", "plain.txt", "-r", "saved-names", "--prof-sym-list=saved-symbols", "-o", "-").stdout ==
            mpconv("merge", "plain.txt", "-r", "names", "--prof-sym-list=symbols", "-o", "-").stdout)


@pytest.mark.parametrize("flag, text, message", [
    ("-r", "main a\nlonely\n", "list:2: error: 'lonely' is not two names"),
    ("-r", "name 3foo 3bar\n", "list:1: error: 'name 3foo 3bar' is not two names"),
    ("-r", "main a\nmain a\nmain b\n", "list:3: error: an earlier line gives main another new name"),
    ("-r", "main both\nwork both\n", "both has the probe checksums 1 and 2"),
    ("--prof-sym-list", "0000000000001130 T main\n", "list:1: error: '0000000000001130 T main' is more than a symbol"),
])
def test_a_wrong_list_is_refused(flag, text, message):
    Path("list").write_text(text)
    assert message in mpconv("merge", "paths.txt", flag, "list", f"{LAYOUT}flat", "-o", "out", status=2).err


@pytest.mark.parametrize("words, message", [
    ("plain.txt --function=none", "--function would drop every function"),
    ("plain.txt --function=*(", "--function takes a POSIX extended regular expression"),
    ("paths.txt --sample-trim-cold-context --profile-summary-cold-count=1000", "would drop every call path"),
    ("paths.txt --sample-frame-depth-for-cold-context=0", "give 1 or more"),
    ("paths.txt --split-layout", "--split-layout cannot apply to a profile with call paths"),
    ("plain.txt --output-size-limit=100", "with its hottest function alone"),
    ("plain.txt --fs-discriminator-pass=Base", "not flow-sensitive"),
    ("plain.txt --text --profile-isfs", "--profile-isfs cannot apply to sample-text output"),
    ("plain.txt --text --gen-partial-profile", "--gen-partial-profile cannot apply to sample-text output"),
    ("plain.txt --to=folded --function=main", "--function cannot apply to folded output"),
    ("heap.yaml --no-function=main", "--no-function cannot apply to a heap profile"),
    ("plain.txt --instr", "--instr cannot apply to a sample profile"),
    ("plain.txt -sparse", "--sparse is not supported; it concerns PGO counters"),
])
def test_what_cannot_be_done_is_refused(words, message):
    Path("heap.yaml").symlink_to(FIXTURES / "heap/catalog.yaml")
    assert message in mpconv("merge", *words.split(), "-o", "out", status=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize("flag, message", [
    ("--sample-merge-cold-context", "no effect on a profile without call paths"),
    (f"{LAYOUT}nest", "no effect on a profile without call paths"),
    ("--profile-summary-cold-count=5", "no effect without --sample-merge-cold-context"),
    ("--no-function=leaf", "--no-function matches nothing"),
    ("-r=other-names", "nothing is renamed"),
])
def test_what_changes_nothing_is_warned_of(flag, message):
    Path("other-names").write_text("absent new\n")
    done = mpconv("merge", "plain.txt", flag)
    assert done.out == PLAIN and message in done.err


@pytest.mark.parametrize("flag", ["--remapping-file", "--prof-sym-list"])
def test_the_output_does_not_replace_a_list(flag):
    Path("list").write_text("main start\n")
    assert f"the file of {flag}" in mpconv("merge", "plain.txt", flag, "list", "-o", "list", status=2).err
    assert Path("list").read_text() == "main start\n"


def test_every_flag_of_llvm_is_known_by_name():
    flags = {line.split()[0].split("=")[0] for line in
             profdata("merge", "--help-hidden").out.split("Generic Options")[0].splitlines()
             if line.lstrip().startswith("-")}
    ours = mpconv("merge", "--help").out.replace(",", " ").split()
    assert len(flags) > 40
    for flag in flags.difference(ours):
        assert f"{flag} is not supported; " in mpconv("merge", flag, status=2).err


def test_show_takes_the_spellings_of_llvm():
    assert mpconv("show", "-sample", "-topn=2", "plain.txt").out == mpconv("show", "--top", "2", "plain.txt").out
    assert "--sample cannot apply" in mpconv("show", "--sample", FIXTURES / "heap/catalog.yaml", status=2).err
    assert "give --format json" in mpconv("show", "--json", "plain.txt", status=2).err


def test_the_example_in_the_manual():
    Path("app.prof").write_text(PLAIN + "test_all:7:1\n 1: 7\n")
    Path("moved.names").symlink_to(FIXTURES / "samples/moved.names")
    run_guide("docs/from-llvm-profdata.md", "Changing a sample profile")
    headings = [line.split(":")[0] for line in mpconv("convert", "small.prof").out.splitlines() if line[0] != " "]
    assert headings == ["start", "leaf", "other", "rare"]
