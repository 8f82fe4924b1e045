"""Plays GitHub's runner: it runs the steps of a workflow and of action.yml, as those files give them."""
import os
import re
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

from support import FIXTURES, MPCONV, ROOT, require, required_module, run

yaml = required_module("yaml")
EXAMPLES = ROOT / "examples/ci"


def read_yaml(path):
    return yaml.load(Path(path).read_text(), Loader=yaml.BaseLoader)


ACTION = read_yaml(ROOT / "action.yml")


def runner_path(sources):
    """Has no mpconv, and has the tools of small_sources()."""
    folders = [f"{sources}/tools", *os.environ["PATH"].split(":")]
    return ":".join(folder for folder in folders if not Path(folder, "mpconv").exists())


def small_sources(folder):
    """mpconv's own scripts around a build that takes no time. It gives the program under test, and counts its runs."""
    folder = Path(folder).resolve()
    for name in ("src", "formats", "scripts", "tools"):
        (folder / name).mkdir(parents=True)
    for name in ("scripts/action", "scripts/build-static", "scripts/pre-commit-hook", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder / name)
    (folder / "formats/local.mk").touch()
    for name, command in {
        "scripts/setup": "",
        "tools/autoreconf": "install configure.ac configure",
        "configure.ac": 'sed "s|@srcdir@|${0%/*}|" "${0%/*}/Makefile.am" >Makefile',
        "src/main.sh": f"exec '{Path(MPCONV).resolve()}' \"$@\"",
    }.items():
        (folder / name).write_text(f"#!/bin/sh\n{command}\n")
        (folder / name).chmod(0o755)
    (folder / "Makefile.am").write_text("static: mpconv-static\nmpconv mpconv-static:\n"
                                        f"\tinstall @srcdir@/src/main.sh $@\n\techo >>'{folder}.builds'\n")
    return folder


def builds_of(sources):
    count = Path(f"{sources}.builds")
    return len(count.read_text()) if count.exists() else 0


def commit(folder):
    """Commits all that the folder holds, and returns the commit's id."""
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    run(*git, "init", "-q")
    run(*git, "add", "-A")
    run(*git, "commit", "-qm", "All")
    return run(*git, "rev-parse", "HEAD").out.strip()


def start_project():
    """Makes the current directory the guide's project, with its first profile."""
    shutil.copyfile(FIXTURES / "example/tiles.cpp", "app.cpp")
    shutil.copy(EXAMPLES / "record", ".")
    shutil.copy(EXAMPLES / "mpconv.args", ".")
    Path(".git").mkdir()
    require("clang++-22")
    run("./record")
    run(MPCONV, "merge", "build/runs", "--binary", "build/app-profiled", "-o", "app.profdata")


def plant_change():
    """The cold allocation doubles and moves down a line."""
    source = Path("app.cpp")
    source.write_text(source.read_text().replace("const size_t size = 6 << 20;", "\nconst size_t size = 12 << 20;"))


def evaluate(expression, context):
    """Knows as much of GitHub's expressions as our files use: names, texts, ==, != and one of && and ||."""
    if "||" in expression:
        return next(filter(None, (evaluate(part, context) for part in expression.split("||"))), "")
    if "&&" in expression:
        return all(evaluate(part, context) for part in expression.split("&&"))
    if compared := re.fullmatch(r"(.+) ([=!])= '(.*)'", expression.strip()):
        return (evaluate(compared[1], context) == compared[3]) == (compared[2] == "=")
    assert re.fullmatch(r"(inputs|steps)\.[\w.-]+|!cancelled\(\)", expression.strip()), expression
    return "cancelled" in expression or context.get(expression.strip(), "")


def expand(text, context):
    return re.sub(r"\$\{\{(.*?)\}\}", lambda found: evaluate(found[1], context), text)


class Job:
    """One job on a fresh runner, whose workspace is the current directory. Jobs with one `home` share a cache."""

    def __init__(self, home, sources=ROOT):
        self.cache, self.temp = Path(home, "cache"), Path(home, "runner's temp")
        shutil.rmtree(self.temp, ignore_errors=True)
        self.temp.mkdir(parents=True)
        self.environment = {**os.environ, "PATH": runner_path(sources), "RUNNER_TEMP": str(self.temp),
                            "GITHUB_WORKSPACE": os.getcwd(), "GITHUB_ACTION_PATH": str(sources)}
        self.log = self.summary = ""

    def run_script(self, script, variables):
        folder = Path(tempfile.mkdtemp(dir=self.temp))
        files = {name: folder / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.touch()
        done = run("bash", "-eo", "pipefail", "-c", script, env={**self.environment, **files, **variables}, status=None)
        self.log += done.out + done.err
        self.summary += files["GITHUB_STEP_SUMMARY"].read_text()
        for added in files["GITHUB_PATH"].read_text().splitlines():
            self.environment["PATH"] = f"{added}:{self.environment['PATH']}"
        return done.returncode, dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())

    def use(self, name, inputs):
        if name == "YOUR-ORG/mpconv":
            done = self.action(inputs)
            return done.status, done.outputs
        if name == "actions/cache/save":
            shutil.copytree(inputs["path"], self.cache / inputs["key"])
        elif name == "actions/cache/restore":
            if (self.cache / inputs["key"]).exists():
                shutil.copytree(self.cache / inputs["key"], inputs["path"])
                return 0, {"cache-hit": "true"}
        elif name != "actions/checkout":
            uploaded = inputs.get("path") or inputs["sarif_file"]
            assert Path(uploaded).stat().st_size
            self.log += f"uploaded {Path(uploaded).name}\n"
        return 0, {}

    def run_steps(self, steps, context):
        """Returns the status of the first step that failed."""
        failure = 0
        for step in steps:
            condition = step.get("if", "").strip("${} ")
            if (failure and "cancelled()" not in condition) or (condition and not evaluate(condition, context)):
                continue
            given = {name: expand(value, context) for name, value in step.get("env", step.get("with", {})).items()}
            if "run" in step:
                assert "${{" not in step["run"], "a value must reach a script through the environment"
                status, outputs = self.run_script(step["run"], given)
            else:
                status, outputs = self.use(step["uses"].split("@")[0], given)
            context[f"steps.{step.get('id')}.outcome"] = "failure" if status else "success"
            context.update({f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()})
            failure = failure or status
        return failure

    def action(self, inputs):
        assert set(inputs) <= set(ACTION["inputs"])
        context = {f"inputs.{name}": str(inputs.get(name, about.get("default", "")))
                   for name, about in ACTION["inputs"].items()}
        status = self.run_steps(ACTION["runs"]["steps"], context)
        outputs = {name: expand(about["value"], context) for name, about in ACTION["outputs"].items()}
        return SimpleNamespace(status=status, outputs=outputs, log=self.log, summary=self.summary)

    def workflow(self, name):
        """Runs an example, but for the step that installs packages."""
        [job] = read_yaml(EXAMPLES / name)["jobs"].values()
        return self.run_steps([step for step in job["steps"] if "apt-get" not in step.get("run", "")], {})
