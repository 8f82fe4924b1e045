"""The sizes that a team has agreed on, in diff and in verify."""
from pathlib import Path

import pytest
from support import FIXTURES, mpconv
from support.handmade import verify, write_file
from support.heap_files import RAW
from support.made_up_programs import MIB, PUSH_BACK, context, diff_json, verdicts, write_profile


def release(name, archive=2, render=1, parse=4):
    sizes = {"archive": archive, "render": render, "parse": parse}
    return write_profile(name, [context(f"main:{line} {function}:1", size * MIB)
                                for line, (function, size) in enumerate(sizes.items()) if size])


def budgets(text):
    return "--budgets=" + write_file("budgets", text)


def spent(report):
    return [(each["what"], each["limit"], each["amount"], each["ok"]) for each in report["budgets"]]


def test_a_budget_accepts_a_known_growth_up_to_its_size():
    old, agreed = release("old"), budgets("6MiB archive  # keeps two generations\n")
    mpconv("diff", old, release("new", archive=6), "--fail-on=total", status=1)
    result = diff_json(old, "new", "--fail-on=any", agreed)
    assert [(each["kind"], each["budget"]) for each in result["changes"]] == [("grown", "archive")]
    assert spent(result) == [("archive", 6 * MIB, 6 * MIB, True)] and not result["total_grew"]
    assert diff_json(old, release("new", archive=6.1), "--fail-on=any", agreed, status=1)["failed_on"] == ["budget"]


def test_a_budget_hides_no_other_growth():
    result = diff_json(release("old"), release("new", archive=6, render=3), "--fail-on=any", budgets("6MiB archive"),
                       status=1)
    assert result["failed_on"] == ["grown", "total"]
    assert [(each["function"], "budget" in each) for each in result["changes"]] == [
        ("archive", True), ("render", False)]


def test_what_budgets_leave_of_the_total_is_not_held_to_a_tenth_of_itself():
    mpconv("diff", release("old", render=0.01), release("new", render=0.02), "--fail-on=any",
           budgets("9MiB archive\n9MiB parse"))


def test_a_budget_catches_the_creep_that_no_release_shows():
    sides, limit = [release("old"), release("new", render=1.1)], budgets("1MiB render\n20MiB total\n60% parse")
    mpconv("diff", *sides, "--fail-on=any")
    result = diff_json(*sides, limit, status=1)
    assert [each[3] for each in spent(result)] == [False, True, True]
    assert spent(verify("new", limit)["files"][0]) == spent(result)
    for form in ("text", "markdown", "html"):
        assert "1.1 MiB of 1.0 MiB, 102.4 KiB over" in mpconv("diff", *sides, limit, "--to", form, status=1).out
    assert "budgets:1: error: 'render' takes 1.1 MiB of 1.0 MiB" in mpconv("verify", "new", limit, status=1).out


def test_budgets_are_per_run_and_the_total_has_what_has_no_frames():
    real = FIXTURES / "releases/v2"
    mpconv("merge", real, "-o", "merged")
    limit = budgets("1GiB total\n1GiB file:gallery-2.cpp")
    result = diff_json(real, "merged", limit)
    total, framed = (each[2] for each in spent(result))
    left_out = sum(each["bytes"] for each in result["after"]["left_out"])
    assert abs(framed - result["after"]["bytes"]) <= 1 and abs(total - framed - left_out) <= 2
    assert spent(verify("merged", limit)["files"][0]) == spent(diff_json(real, real, limit)) == spent(result)


def test_a_share_serves_cpu_profiles_and_a_size_does_not():
    sides = [FIXTURES / f"cpu-releases/{name}.lines.txt" for name in ("v1", "v2")]
    assert verdicts(diff_json(*sides, "--fail-on=any", budgets("90% checksum"))) == [("grown", "checksum")]
    mpconv("diff", *sides, budgets("5 % checksum"), status=1)
    mpconv("verify", sides[1], "--budgets=budgets", status=1)
    assert "budgets:2: error: a size cannot apply" in mpconv("diff", *sides, budgets("\n1MiB checksum"), status=2).err


def test_a_line_that_selects_nothing_is_a_warning_and_covers_what_was_removed():
    done = mpconv("diff", release("old"), release("new", render=0), "--fail-on=any", budgets("1MiB render\n1MiB gone"))
    assert "budgets:1: warning: 'render' selects nothing" in done.err and "budgets:2: warning: 'gone'" in done.err


def test_a_budget_that_cannot_be_measured_does_not_pass():
    limit = budgets("1MiB take_scanlines")
    mpconv("convert", FIXTURES / "releases/v2/run1.profdata", "--plain", "-o", "plain")
    assert "--binary" in mpconv("verify", "plain", limit, status=2).err
    assert "budgets:1" in mpconv("diff", "plain", "plain", limit, status=2).err
    assert "--binary" in mpconv("verify", RAW / "pantry-22.memprofraw", limit, status=2).err
    assert "empty" in mpconv("verify", write_profile("hollow", []), limit, status=2).err
    write_file("cut", Path("plain").read_bytes()[:100])
    assert "cannot-measure" in mpconv("verify", "cut", limit, "--ignore=unreadable,malformed,annex", status=1).out


@pytest.mark.parametrize("line, limit", [
    ("3MiB archive", 3 * MIB), ("3 MiB archive", 3 * MIB), ("\t3mib\tarchive\t# why", 3 * MIB), ("3M archive", 3 * MIB),
    ("2.5GiB archive", 2560 * MIB), ("3MB archive", 3_000_000), ("3000000 archive", 3_000_000),
    ("3\u00a0MiB\u00a0archive\u00a0", 3 * MIB), ('3MiB "archive"', 3 * MIB), ("33.5% archive", 33.5),
    ("3 Mi archive", 3 * MIB),
])
def test_sizes_as_people_write_them(line, limit):
    report = verify(release("new"), budgets(f"# agreed\n\n{line}"))
    assert [each[:2] for each in spent(report["files"][0])] == [("archive", limit)]


def test_a_name_may_have_blanks_and_a_hash():
    write_profile("new", [context("main:1 _ZZ4loadiiENKUlvE_clEv:1", MIB)])
    report = verify("new", budgets("2MiB load(int, int)::{lambda()#1}  # the reader"))
    assert spent(report["files"][0]) == [("load(int, int)::{lambda()#1}", 2 * MIB, MIB, True)]


@pytest.mark.parametrize("line, message", [
    ("lots render", "'lots' is no size"), ("render 8MiB", "'render' is no size"), ("-1MiB render", "is no size"),
    ("8MiBs render", "'MiBs' is no unit"), ("1,5MiB render", "the comma"), ("1 000 000 render", "two numbers"),
    ("8MiB", "nothing follows"), ("8 MiB  # render", "nothing follows"), ("101% render", "more than any"),
    ("50% total", "always 100%"), ("1.500 render", "no unit"), ("3 megabytes render", "'megabytes' is no unit"),
    ("9" * 400 + " render", "more than any"),
])
def test_a_mistake_gets_its_line(line, message):
    profile, faulty = release("new"), budgets(f"1MiB parse\n{line}\n")
    for command in (["verify", profile], ["diff", profile, profile]):
        said = mpconv(*command, faulty, status=2).err
        assert said.startswith("budgets:2: error: ") and message in said


def test_a_file_with_no_budgets_is_refused():
    assert "holds no budget" in mpconv("verify", release("new"), budgets("# to do\n"), status=2).err


def test_the_report_does_not_replace_the_budgets():
    mpconv("diff", release("old"), "old", budgets("9MiB parse"), "-o", "budgets", status=2)
    assert Path("budgets").read_text() == "9MiB parse"


def test_a_function_that_was_renamed_out_of_its_budget_is_not_covered_by_it():
    renamed = write_profile("new", [context("main:0 vault:1", 6 * MIB), context("main:2 parse:1", 4 * MIB)])
    done = mpconv("diff", release("old", render=0), renamed, "--fail-on=grown", budgets("9MiB archive"), status=1)
    assert "'archive' selects nothing" in done.err


def test_a_bare_number_is_not_taken_for_a_number_of_allocations():
    assert "limits bytes" in mpconv("diff", release("old"), "old", "--value=allocations", budgets("900 parse"),
                                    status=2).err


def test_a_budget_does_not_cover_what_it_does_not_count():
    def profile(name, size, counted=1):
        return write_profile(name, [context(f"main:1 load:1 {PUSH_BACK}:1", counted * MIB),
                                    context("main:1 load:1 _ZNSt5dequeIiE9push_backEi:1", size * MIB)])

    mpconv("diff", profile("old", 1), profile("new", 500), "--fail-on=grown", budgets("2MiB vector"), status=1)
    gate = "--fail-on=grown", budgets("200MiB vector")
    mpconv("diff", profile("old", 0.5, counted=100), profile("new", 0.5, counted=200), *gate)
    mpconv("diff", "old", profile("new", 21, counted=200), *gate, status=1)


def test_the_earlier_side_has_no_say_in_what_a_run_of_the_later_spends():
    for name in ("v1", "v2"):
        mpconv("merge", FIXTURES / "releases" / name, "-o", name)
    mpconv("idx2yaml", "v1", "-o", "v1.yaml")
    mpconv("diff", "v1.yaml", "v2", "--budgets", FIXTURES / "budgets/gallery.budgets")
