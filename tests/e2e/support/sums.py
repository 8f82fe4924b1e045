"""Profiles of one function with a known amount, and what mpconv makes of them."""
from pathlib import Path

from support import mpconv, run
from support.handmade import site, write_sites


def heap(path, size=100, function="f", **counters):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return write_sites(site(function, TotalSize=size, **counters), path=path)


def indexed(path, size=100):
    mpconv("convert", heap(path, size), "--to=indexed", "-o", path)
    return path


def folded(*args, command="convert", **options):
    return mpconv(command, *args, "--to=folded", **options).out


def preload(source):
    """Builds a library that stands in front of libc, and returns the variables that load it."""
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-xc", "-", "-o", "preload.so", stdin=source.encode())
    return {"LD_PRELOAD": str(Path("preload.so").resolve())}
