"""Programs that are built, profiled and edited, so that a rebased heap profile can be held against a fresh one."""
import functools
import json
import os
import shutil
from pathlib import Path

from support import mpconv, run

COMMON = ["-w", "-O2", "-gmlt", "-fdebug-info-for-profiling", "-fno-exceptions", "-Wl,--build-id"]
PROFILED = ["-fmemory-profile", "-fno-omit-frame-pointer", "-mno-omit-leaf-frame-pointer",
            "-fno-optimize-sibling-calls"]
# The program keeps the time itself, so the counters are the same in every run.
PRELUDE = """\
#include <time.h>
#define APART __attribute__((noinline))
static long seconds_now = 1000;
extern "C" int clock_gettime(clockid_t, timespec *time) { *time = {seconds_now, 0}; return 0; }
template <class T> inline T *keep(T *block) { asm volatile("" : "+r"(block) : : "memory"); return block; }
inline void drop(char *block) { delete[] keep(block); }
inline void age() { seconds_now += 1000; }
"""
HELPER = """
APART char *grab(int size) {
  return keep(new char[size]);
}
APART void load() {
  char *first = grab(3000);
  char *second = grab(2000);
  char *third = grab(1000);
  drop(second);
  keep(first), keep(third);
}
APART void serve() {
  drop(grab(40));
  keep("");
}
int main() {
  load();
  serve();
  age();
}
"""
LOAD = "APART void load() {\n"


def build(text, name, *flags):
    """The ordinary build, as NAME/app."""
    Path(name).mkdir(exist_ok=True)
    Path(name, "app.cpp").write_text(PRELUDE + text)
    run("clang++-22", *COMMON, *flags, "app.cpp", "-o", "app", cwd=name)
    return f"{name}/app"


def profile(text, name):
    """NAME.profdata, of a run of NAME-profiled/app, with the four counters that clang uses."""
    folder = f"{name}-profiled"
    shutil.rmtree(folder, ignore_errors=True)
    binary = build(text, folder, *PROFILED)
    Path(folder, "runs").mkdir()
    run(binary, env={**os.environ, "MEMPROF_OPTIONS": f"log_path={folder}/runs/heap:fast_unwind_on_malloc=0"})
    mpconv("merge", f"{folder}/runs", "--binary", binary, "--for=clang-22", "-o", f"{name}.profdata")
    return f"{name}.profdata"


@functools.cache
def profile_bytes(text):
    return Path(profile(text, "old")).read_bytes()


def old_profile(text):
    """old.profdata, of a program that several tests start from."""
    Path("old.profdata").write_bytes(profile_bytes(text))
    return "old.profdata"


def edited(text, *replacements):
    for before, after in replacements:
        assert before in text
        text = text.replace(before, after)
    return text


def rebase(old, binary, *options):
    """Writes rebased.profdata, and returns the report."""
    mpconv("rebase", old, "--binary", binary, "-o", "rebased.profdata", "--report=report.json", *options)
    return json.loads(Path("report.json").read_text())


def fates(report):
    return {fate: report[fate]["bytes"] for fate in ("unchanged", "moved", "renamed", "rerouted", "lost")
            if report[fate]["contexts"]}


def differences(first, second):
    """Of their contents, as text."""
    done = mpconv("diff", "--exact", first, second, status=None)
    return done.out + done.err if done.returncode else ""
