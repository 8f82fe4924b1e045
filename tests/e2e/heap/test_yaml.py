"""YAML as people write it: equal spellings give equal bytes, and mistakes give their line."""
import codecs
import gzip
import json
import re
from pathlib import Path

import pytest

from support import FIXTURES, is_sanitized, llvm_yaml, mpconv, peak_kib, profdata, required_module, run

yaml = required_module("yaml")

TYPED = (FIXTURES / "heap/typed.yaml").read_text()
PRINTED = (FIXTURES / "heap/catalog.yaml").read_text()
FRAME = "{ Function: f, LineOffset: 1, Column: 2, IsInlineFrame: false }"


def indexed(text, *options):
    data = text if isinstance(text, bytes) else text.encode()
    return mpconv("yaml2idx", "-", "--plain", *options, stdin=data).stdout


def refusal(text):
    Path("in.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    message = mpconv("yaml2idx", "in.yaml", "-o", "out", status=2, timeout=20).err
    assert not Path("out").exists()
    return message


def record_of(frames):
    return f"HeapProfileRecords:\n  - GUID: f\n    CallSites:\n      - Frames:\n{frames}"


SAVED_FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed-line-ends": lambda text: text.replace("}\n", "}\r\n").encode(),
    "utf8-bom": lambda text: text.encode("utf-8-sig"),
    "utf16le": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16le"),
    "utf16be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16be"),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
    "blank-lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
    "trailing-tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "comments": lambda text: ("# café\n" + text.replace("}\n", "} # note\n")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: run("zstd", "-c", stdin=text.encode()).stdout,
    "pyyaml": lambda text: yaml.safe_dump(list(yaml.safe_load_all(text))[-1], width=40).encode(),
    "json": lambda text: json.dumps(list(yaml.safe_load_all(text))[-1], indent="\t").encode(),
    "canonical": lambda text: yaml.safe_dump(list(yaml.safe_load_all(text))[-1], canonical=True).encode(),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
@pytest.mark.parametrize("text", [TYPED, PRINTED], ids=["typed", "printed"])
def test_saved_forms_give_the_same_bytes(text, form):
    assert indexed(SAVED_FORMS[form](text)) == indexed(text)


@pytest.mark.parametrize("spelling", ["1_048_576", "0x100000", "0o4000000", "0b1" + "0" * 20, "+1048576", "'1048576'"])
def test_spellings_of_a_number(spelling):
    assert indexed(TYPED.replace("1048576", spelling)) == indexed(TYPED)


def test_a_leading_zero_is_octal_as_in_llvm_and_says_so():
    done = mpconv("convert", "-", "--to", "yaml", stdin=TYPED.replace("1048576", "010").encode())
    assert "TotalSize:       8\n" in done.out
    assert ":12: warning: the leading 0 makes 010 octal" in done.err


def test_a_demangled_name_is_warned_of():
    done = mpconv("yaml2idx", "-", stdin=TYPED.replace("GUID: main", "GUID: app::run(int)").encode())
    assert ":15: warning: 'app::run(int)' looks demangled" in done.err


def test_aliases_and_merge_keys():
    written_out = record_of(f"          - {FRAME}\n" * 2 + f"          - {FRAME.replace('2', '9')}\n" * 2)
    with_aliases = record_of(f"          - &frame {FRAME}\n          - *frame\n"
                             "          - &moved { Column: 9, <<: *frame }\n          - { <<: [ *moved, *frame ] }\n")
    assert indexed(with_aliases) == indexed(written_out)


def test_call_sites_in_the_layout_of_llvm_20():
    old = f"HeapProfileRecords:\n  - GUID: f\n    AllocSites: []\n    CallSites:\n      - - {FRAME}\n"
    assert indexed(old) == indexed(record_of(f"          - {FRAME}\n"))


def test_documents_add_up():
    printed = mpconv("convert", "-", "--to", "yaml", stdin=(TYPED * 2).encode()).out
    assert printed.count("GUID:") == 2
    assert printed.count("Callstack:") == 2
    assert "AccessCount:     2400\n" in printed


def test_names_survive_the_indexed_file_and_llvm_reads_them():
    mpconv("yaml2idx", FIXTURES / "heap/typed.yaml", "-o", "ours")
    mpconv("idx2yaml", "ours", "--names", "-o", "named.yaml")
    assert "CalleeGuids:     [ _Z12load_archivev, 0xfedcba9876543211 ]" in Path("named.yaml").read_text()
    profdata("merge", "named.yaml", "--memprof-version=4", "-o", "theirs")
    assert sorted(llvm_yaml("theirs").splitlines()) == sorted(llvm_yaml("ours").splitlines())


@pytest.mark.parametrize("old, new, line, part", [
    ("TotalSize", "TotalSise", 12, "did you mean TotalSize?"),
    ("Callstack", "CallStack", 6, "did you mean Callstack?"),
    ("CallSites", "Nonsense", 16, "one of GUID, AllocSites, CallSites"),
    ("AllocCount: 1", "AllocCount: 4294967296", 11, "at most 4294967295"),
    ("AllocCount: 1", "AllocCount: -1", 11, "whole number"),
    ("AllocCount: 1", "AllocCount: 1.5", 11, "whole number"),
    ("AllocCount: 1", "AllocCount: 09", 11, "octal"),
    ("AllocCount: 1", "AllocCount:", 11, "is empty"),
    ("AllocCount: 1", "TotalSize: 1", 12, "twice"),
    ("1048576", "18446744073709551616", 12, "at most"),
    ("1048576", "!!binary AAAA", 12, "tag"),
    ("1048576", "*size", 12, "no anchor"),
    ("1048576", "&size [ *size ]", 12, "not a list"),
    ("GUID: main", "GUID: _Z12load_archivev.llvm.7", 15, "already has a record, on line 4"),
    ("GUID: main", "GUID: 1.8e19", 15, "GUID of 64 bits"),
    ("GUID: main", "GUID: ~", 15, "a function"),
    ("GUID: main", "<<: 3", 15, "must be a mapping"),
    ("true }", "maybe }", 7, "true or false"),
    ("Column: 15, ", "", 7, "lacks the key Column"),
    ("      - Frames:\n", "      - Frames: []\n      - Frames:\n", 17, "no frames"),
    ("Hash: 4242", "Symbol: price_table.1", 26, "same Symbol"),
    ("Hash: 4242", "Locations: []", 26, "Symbol or a Hash"),
    ("[ 999 ]", "999", 29, "must be a list"),
    ("          TotalSize", "\tTotalSize", 12, "spaces, not tabs"),
    ("    CallSites", "    \u00a0CallSites", 16, "no-break space"),
    ("GUID: main", "GUID: \u00a00xdb956436e78dd5fa", 15, "no-break space"),
    ("GUID: main", "GUID: \u201cmain\u201d", 15, "typographic character, U+201C"),
    ("---\n", "```yaml\n", 1, "Markdown fence"),
])
def test_a_mistake_names_its_line_and_remedy(old, new, line, part):
    message = refusal(TYPED.replace(old, new, 1))
    assert message.startswith(f"in.yaml:{line}: error: ")
    assert part in message


def test_lines_count_on_after_the_recogniser_hands_over():
    lines = PRINTED.splitlines(keepends=True)
    last = max(number for number, line in enumerate(lines) if "LineOffset" in line)
    lines[last] = lines[last].replace("LineOffset", "LineOfset")
    assert refusal("".join(lines)).startswith(f"in.yaml:{last + 1}: ")


def test_a_legacy_code_page_is_named_as_the_cause():
    assert re.match(r"in.yaml:25: error: this is not Unicode .*iconv", refusal(TYPED.encode("cp1252")))


@pytest.mark.parametrize("text, part", [("", "is empty"), ("# later\n\n", "only comments"), ("\x7fELF", "--binary")])
def test_what_is_no_profile(text, part):
    assert part in refusal(text)


def test_a_printed_profile_cut_at_a_line_is_warned_of():
    cut = PRINTED[:PRINTED.rindex("  - GUID")]
    assert "may be cut short" in mpconv("yaml2idx", "-", stdin=cut.encode()).err
    assert mpconv("yaml2idx", "-", stdin=PRINTED.encode()).err == ""


@pytest.mark.parametrize("options", [(), ("--no-fast-yaml",)])
def test_memory_follows_the_distinct_data(options):
    site = "      - Frames:\n" + f"          - {FRAME}\n" * 100
    peaks = []
    for copies in (10, 1000):
        Path("in.yaml").write_text("HeapProfileRecords:\n  - GUID: f\n    CallSites:\n" + site * copies)
        peaks.append(peak_kib("yaml2idx", "in.yaml", "-o", "out", "-j1", *options))  # threads hold some chunks more
    assert is_sanitized() or peaks[1] < peaks[0] + 2048
    assert mpconv("idx2yaml", "out").out.count("Frames:") == 1000
