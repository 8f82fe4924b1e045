"""The compact form of YAML, its schema, and the guide to editing."""
import json
import random
from pathlib import Path

import pytest

from support import FIXTURES, mpconv, required_module, run
from support.guides import fenced_blocks, run_guide, run_script
from support.handmade import COLD, findings, frame, show, site, write_file, write_sites
from support.hinted_builds import HINTED_SIZES, cold_sizes, depot_profile, write_depot

yaml = required_module("yaml")
jsonschema = required_module("jsonschema")
GUIDE = "docs/editing.md"
LOW = "--memprof-ave-lifetime-cold-threshold=1"


def compact(profile, *options):
    return mpconv("idx2yaml", profile, "--compact", *options).out


def rows(profile, *options):
    return [(context["id"], context["bytes"], context["allocations"], context["class"])
            for context in show(profile, "--top=0", *options)["contexts"]]


def is_valid(text):
    schema = json.loads(mpconv("generate", "schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    return all(jsonschema.Draft7Validator(schema).is_valid(document) for document in yaml.safe_load_all(text))


def test_it_has_each_context_once_as_show_prints_it_and_gives_the_same_hints():
    write_depot()
    text = compact(depot_profile())
    for context in show("depot.profdata", "--top=0")["contexts"]:
        assert text.count(context["id"]) == 1
        assert f"depot.cpp:{context['stack'][0]['line']}:" in text.split(context["id"])[1].split("Id:")[0]
    assert mpconv("yaml2idx", write_file("depot.yaml", text), "-o", "back.profdata").err == ""
    assert rows("back.profdata") == rows("depot.profdata")
    assert cold_sizes("back.profdata") == HINTED_SIZES


def test_a_class_that_is_changed_outweighs_the_counters_under_the_thresholds_of_the_file():
    write_sites(site("a", TotalSize=2, TotalLifetime=1500, TotalLifetimeAccessDensity=0), site("b", TotalSize=1))
    text = compact("heap.yaml", LOW)
    assert "TotalLifetime:   1500" in mpconv("idx2yaml", write_file("same.yaml", text)).out
    swapped = text.replace("Class: cold", "Class: Not cold").replace("Class: notcold", "Class: cold")
    assert [row[3] for row in rows(write_file("swapped.yaml", swapped), LOW)] == ["notcold", "cold"]


@pytest.mark.parametrize("seed", range(5))
def test_any_profile_comes_back_with_its_contexts_and_lacks_nothing(seed):
    chance = random.Random(seed)
    names = ["_Z1av", "_Z1bv", "main", "odd # name\u2028", "0x1234"]
    write_sites(*(site(*(frame(chance.choice(names), chance.randrange(2), inline=chance.random() < 0.4)
                         for _ in range(chance.randint(1, 5))), TotalSize=chance.randrange(1, 999),
                       AllocCount=chance.choice([1, 2**32 - 1]), **chance.choice([COLD, {}])) for _ in range(60)))
    text = compact("heap.yaml")
    mpconv("yaml2idx", write_file("compact.yaml", text), "-o", "back.profdata")
    assert rows("back.profdata") == rows("heap.yaml")
    assert [finding for finding in findings("back.profdata") if finding["rule"].startswith(("missing", "copies"))] == []
    assert is_valid(text)


def test_a_frame_that_does_not_say_is_found_whether_it_is_inlined_or_not():
    write_depot()
    stack = [{"Function": name, "LineOffset": 1, "Column": 10} for name in ("_ZL12small_helperv", "_Z10read_namesv")]
    write_file("typed.json", json.dumps({"Contexts": [{"Class": "cold", "Callstack": stack}]}))
    assert mpconv("yaml2idx", "typed.json", "-o", "typed.profdata").err == ""
    assert cold_sizes("typed.profdata") == {4000}


def test_a_class_serves_in_llvms_form_too():
    write_sites({"Callstack": [frame("a")], "Class": "cold"}, site("b", **COLD) | {"Class": "notcold"})
    assert [row[1:] for row in rows("heap.yaml")] == [(100, 1, "notcold"), (0, 1, "cold")]


@pytest.mark.parametrize("reading", [[], ["--no-fast-yaml"]])
def test_a_site_that_lacks_a_deciding_counter_is_named(reading):
    text = mpconv("idx2yaml", write_sites(site("a", **COLD), site("b", TotalLifetimeAccessDensity=0))).out
    assert mpconv("yaml2idx", write_file("sound.yaml", text), *reading).err == ""
    line = text.splitlines().index("      - Callstack:") + 1
    write_file("slip.yaml", text.replace("TotalLifetimeAccessDensity: 1\n", "TotalAccessDensity: 1\n"))
    assert f"slip.yaml:{line}: warning: this site lacks TotalLifetimeAccessDensity" in mpconv(
        "yaml2idx", "slip.yaml", *reading).err


CONTEXT = "Contexts:\n  - Class: cold\n    Callstack: [ { Function: f, LineOffset: 1, Column: 2 } ]\n"


@pytest.mark.parametrize("text, cause", [
    (CONTEXT, None),
    ("$schema: profile.schema.json\nx-mine: &at { LineOffset: 1 }\n" + CONTEXT.replace("LineOffset: 1", "<<: *at"),
     None),
    (CONTEXT + "Thresholds: { ColdSeconds: 2, ColdDensity: 1.0e-2 }\n", None),
    ("HeapProfileRecords:\n- { GUID: f,\n"
     "    CallSites: [ [ { Function: f, LineOffset: 1, Column: 2, IsInlineFrame: no } ] ] }", None),
    (CONTEXT.replace("cold", "warm"), ":2: error: Class must be a class"),
    (CONTEXT.replace("Class: cold", "Id: 7"), ":2: error: a context lacks the key MemInfoBlock; add it or a Class"),
    (CONTEXT.replace("LineOffset", "LineOfset"), "did you mean LineOffset?"),
    (CONTEXT.replace(", Column: 2", ""), "lacks the key Column"),
    (CONTEXT.replace("Column: 2", "Column: 4294967296"), "holds at most 4294967295"),
    (CONTEXT + "Thresholds: { ColdDensity: much }\n", ":4: error: ColdDensity must be a number"),
    (CONTEXT + "mine: 1\n", "has no key 'mine'"),
])
def test_the_schema_and_the_reader_agree(text, cause):
    assert is_valid(text) == (cause is None)
    assert (cause or "") in mpconv("yaml2idx", write_file("typed.yaml", text), status=2 if cause else 0).err


@pytest.mark.parametrize("name", ["typed.yaml", "catalog.yaml", "recursion.yaml", "compact.yaml"])
def test_the_schema_passes_the_fixtures(name):
    assert is_valid((FIXTURES / "heap" / name).read_text())


def test_the_guide_edits_a_profile():
    example = FIXTURES / "example"
    mpconv("merge", *example.glob("run*"), "--binary", example / "tiles", "-o", "tiles.profdata")
    assert "warning" not in run_guide(GUIDE, "Change a profile").err
    _, quoted = fenced_blocks(GUIDE, "yaml", "Change a profile")[0].split("Contexts:")
    assert quoted in Path("tiles.yaml").read_text()


@pytest.mark.parametrize("section", ["Write a profile by hand", "Export a profile from Python"])
def test_the_profiles_of_the_guide_give_their_hints(section):
    write_file("app.cpp", fenced_blocks(GUIDE, "cpp")[0])
    if "Python" in section:
        run("/usr/bin/python3", write_file("export.py", fenced_blocks(GUIDE, "python")[0]))
    else:
        write_file("app.yaml", fenced_blocks(GUIDE, "yaml", section)[0])
    done = run_script("\n".join(fenced_blocks(GUIDE, "sh", section)))
    assert "warning" not in done.out + done.err
    assert cold_sizes("app.profdata", "app.cpp") == {4096}
    assert is_valid(next(Path().glob("app.[yj]*")).read_text())


def test_a_class_holds_by_the_thresholds_that_the_job_is_given():
    write_file("typed.yaml", CONTEXT)
    high = "--memprof-ave-lifetime-cold-threshold=1000"
    mpconv("yaml2idx", "typed.yaml", high, "-o", "typed.profdata")
    assert rows("typed.profdata", high)[0][3] == "cold"


def test_frames_that_do_not_say_give_their_hint_through_a_recursion():
    write_file("app.cpp", "char *volatile kept;\n[[gnu::noinline]] void f(long n, int deep) {\nif (deep)\nf(n, 0);\n"
                          "else\nkept = new char[n];\nkept = 0;\n}\nint main() {\nf(4096, 1);\nf(64, 1);\n}\n")
    inner = [{"Function": "_Z1fli", "LineOffset": line, "Column": column} for line, column in ((4, 8), (2, 1))]
    contexts = [{"Class": name, "Callstack": [*inner, {"Function": "main", "LineOffset": line, "Column": 1}]}
                for line, name in ((1, "cold"), (2, "notcold"))]
    mpconv("yaml2idx", write_file("typed.json", json.dumps({"Contexts": contexts})), "-o", "typed.profdata")
    assert cold_sizes("typed.profdata", "app.cpp") == {4096}
