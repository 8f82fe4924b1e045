"""The reports of the gates, read as their consumers read them."""
import json
import re
from urllib.parse import unquote

from support import mpconv

FORMS = {"text": "txt", "json": "json", "markdown": "md", "sarif": "sarif", "junit": "xml"}


def annotations(*args, status=None, **options):
    """Each is a dict of its properties, with `level` and `message`. The closing notice is the last."""
    found = []
    for line in mpconv(*args, "--format=github", status=status, **options).out.splitlines():
        level, properties, message = re.fullmatch(r"::(error|warning|notice) ([^:]*)::(.*)", line).groups()
        pairs = (pair.split("=", 1) for pair in properties.split(","))
        found.append({"level": level, "message": unquote(message), **{key: unquote(value) for key, value in pairs}})
    return found


def errors(*args, **options):
    """The rule, file and line of each error."""
    return [(each["title"], each["file"], int(each.get("line", 0))) for each in annotations(*args, **options)
            if each["level"] == "error"]


def sarif(*args, **options):
    """The one run, once it is seen to have all that GitHub requires."""
    [only] = json.loads(mpconv(*args, "--format=sarif", status=None, **options).out)["runs"]
    rules = {rule["id"]: rule for rule in only["tool"]["driver"]["rules"]}
    for rule in rules.values():
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help"))
    for result in only["results"]:
        [location] = result["locations"]
        region = location["physicalLocation"]["region"]
        assert result["ruleId"] in rules and result["message"]["text"]
        assert location["physicalLocation"]["artifactLocation"]["uri"]
        assert 0 < region["startLine"] <= region["endLine"] and 0 < region["startColumn"] < region["endColumn"]
    assert len(set(fingerprints(only))) == len(only["results"])
    return only


def fingerprints(run):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]
