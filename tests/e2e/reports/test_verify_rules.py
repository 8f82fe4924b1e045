"""Each rule of `verify` has a row in the docs, and a case that trips it."""
import re

import pytest

from support import ROOT, mpconv
from support.handmade import COLD, findings, frame, site, write_file, write_records, write_sites
from support.rule_cases import CASES, raw_dump


def listed_rules():
    lines = mpconv("verify", "--list-rules").out.splitlines()
    return {name: (severity, summary) for name, _, severity, summary in (line.split(None, 3) for line in lines)}


@pytest.mark.parametrize("rule", CASES)
def test_a_case_trips_the_rule_at_its_listed_severity(rule):
    found = findings(*CASES[rule](), has_unchecked=rule == "not-checked")
    rules = listed_rules()
    assert (rule, rules[rule][0]) in {(finding["rule"], finding["severity"]) for finding in found}
    assert {finding["rule"] for finding in found} <= rules.keys()


def test_every_rule_has_a_case_and_a_row_in_the_docs():
    rows = re.findall(r"^\| `([\w-]+)` \| (\w+) \| (.*?) \| .+ \|$", (ROOT / "docs/verify-rules.md").read_text(),
                      re.MULTILINE)
    assert {name: (severity, summary.replace("`", "")) for name, severity, summary in rows} == listed_rules()
    assert CASES.keys() == listed_rules().keys()


@pytest.mark.parametrize("counters, is_error", [
    ({"AllocCount": 2, "TotalSize": 7, "MinSize": 2, "MaxSize": 5}, False),
    ({"AllocCount": 2, "TotalSize": 7, "MinSize": 0, "MaxSize": 0}, False),
    ({"AllocCount": 4, "TotalSize": 7, "MinSize": 2, "MaxSize": 5}, True),
    ({"AllocCount": 2, "TotalSize": 7, "MinSize": 2, "MaxSize": 8}, True),
    ({"MinLifetime": 9, "MaxLifetime": 8}, True),
])
def test_which_counters_disagree(counters, is_error):
    found = findings(write_sites(site("main", **counters)))
    assert any(finding["rule"] == "counters-disagree" for finding in found) == is_error


def test_the_counters_of_a_raw_profile_are_checked_without_its_binary():
    assert "zero-count" in {finding["rule"] for finding in findings(write_file("raw", raw_dump(count=0)))}


@pytest.mark.parametrize("depth", [5, 200])
def test_the_record_of_a_site_is_judged_at_any_depth(depth):
    stack = [*(frame(f"inner_{level}", inline=True) for level in range(depth)), "host", "caller"]
    found = findings(write_records({function: [site(*stack, **COLD)] for function in ("host", "caller", "stranger")}))
    assert [(finding["rule"], finding["message"].split(",")[0].split()[-1]) for finding in found[1:]] == [
        ("site-outside-inline-chain", "caller"), ("site-in-wrong-record", "stranger"), ("missing-copy", "inner_0")]
