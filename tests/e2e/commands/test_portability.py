"""The source builds and runs on other systems than ours."""
import os
from pathlib import Path

import pytest

from support import MPCONV, ROOT, mpconv, run
from support.handmade import write_file
from support.sums import preload

BUILD = Path(MPCONV).parent
SYNTAX_ONLY = ("-fsyntax-only", "-std=gnu11", "-D_GNU_SOURCE", f"-I{BUILD}", f"-I{ROOT}", f"-I{ROOT / 'src'}")


def files(pattern):
    return sorted(path for folder in ("src", "formats") for path in (ROOT / folder).rglob(pattern))


def test_all_headers_go_together():
    write_file("all.c", "".join(f'#include "{path}"\n' for path in files("*.h")))
    assert not run("cc", *SYNTAX_ONLY, "all.c").err


def test_each_source_file_or_its_header_opens_with_its_job():
    def has_opening(path):
        return path.exists() and path.read_text().startswith(("//", "/*"))

    assert [path for path in files("*.[ch]") if not has_opening(path) and not has_opening(path.with_suffix(".h"))] == []


@pytest.mark.glue
def test_the_source_compiles_against_musl():
    others = ("-idirafter", "/usr/include", "-idirafter", f"/usr/include/{run('cc', '-dumpmachine').out.strip()}")
    assert not run("musl-gcc", *SYNTAX_ONLY, "-Wformat", "-Werror", *others, *files("*.c")).err


def test_threads_do_not_rely_on_a_large_default_stack():
    as_in_musl = preload("""#include <pthread.h>
        __attribute__((constructor)) static void shrink(void) {
            pthread_attr_t attributes;
            pthread_attr_init(&attributes);
            pthread_attr_setstacksize(&attributes, 128 << 10);
            pthread_setattr_default_np(&attributes);
        }""")
    lines = ["top:10:1", *(f"{' ' * depth}1: f{depth}:10" for depth in range(1, 3900)), f"{' ' * 3900}1: 10"]
    mpconv("convert", write_file("deep", "\n".join(lines)), "-o", "deep")
    command = ("merge", "-j4", *["deep"] * 20, "--extbinary")
    assert mpconv(*command, env={**os.environ, **as_in_musl}).stdout == mpconv(*command).stdout
