"""Two releases of a small program, in old/ and new/, and a sample profile that is rebased from one to the other."""
import json
from pathlib import Path

from support import mpconv, run
from support.handmade import write_file
from support.rebasing import edited

LINES = ("-g", "-fdebug-info-for-profiling")
PROBES = ("-g", "-fpseudo-probe-for-profiling", "-fno-unique-internal-linkage-names")
BINARIES = ("--before-binary=old/app", "--binary=new/app")
SOURCES = ("--before-source=old", "--source=new")
DECLARATIONS = "extern volatile int v, w; void a(int), b(int), c(int), (*p)(int);\n"


def build(folder, text, flags=LINES, name="app.c"):
    """Unoptimised, so that each line has its code, and with nothing to link."""
    Path(folder).mkdir(exist_ok=True)
    write_file(f"{folder}/{name}", text if isinstance(text, bytes) else DECLARATIONS + text)
    run("clang-22", "-shared", "-nostdlib", "-fPIC", "-fdebug-compilation-dir=.", *flags, name, "-o", "app", cwd=folder)


def forge(folder, lines, code):
    """A function `work` with these lines, from the offset 2 on, and whatever code an optimiser might make of them.
    Each piece of that is an offset, a column, a discriminator and an instruction."""
    Path(folder).mkdir()
    write_file(f"{folder}/code.s", "".join(f".loc 0 {offset + 2} {column} discriminator {2 * base}\n{instruction}\n"
                                           for offset, column, base, instruction in code))
    build(folder, f'void work(void) {{\n#if 0\n{lines}#endif\n  __asm__(".include \\"code.s\\"");\n}}\n')


def releases(text, *replacements, **options):
    build("old", text, **options)
    build("new", edited(text, *replacements), **options)


class Rebased:
    """The profile as text, the samples of each fate, and those of each loss by function and cause."""

    def __init__(self, profile, *options):
        source = profile if isinstance(profile, Path) else write_file("old.txt", profile)
        self.err = mpconv("rebase", source, *(options or BINARIES + SOURCES), "-o", "new.txt", "--report=r.json").err
        self.text = Path("new.txt").read_text()
        report = json.loads(Path("r.json").read_text())
        fates = {fate: report[fate]["samples"] for fate in ("unchanged", "moved", "renamed", "rerouted", "lost")}
        assert sum(fates.values()) == report["total"]["samples"]
        self.fates = {fate: samples for fate, samples in fates.items() if samples}
        self.unjudged = report["unjudged"]["samples"]
        self.losses = {(loss["function"], loss["cause"]): loss["samples"] for loss in report["losses"]}
        assert sum(self.losses.values()) == fates["lost"]
