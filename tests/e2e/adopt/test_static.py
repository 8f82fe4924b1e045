"""`make static` gives a program that does the same as the ordinary one, in a root that holds nothing else."""
import gzip
import os
import shutil
from pathlib import Path

import pytest

from support import FIXTURES, MPCONV, ROOT, is_sanitized, mpconv, run, skip

BUILD = Path(MPCONV).parent
TILES = ("run1.memprofraw", "run2.memprofraw", "--binary", "tiles")


def make_static(*settings, **options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    return run("make", "-s", "-C", BUILD, "static", *settings, env=environment, **options)


def in_empty_root(*args, **options):
    """The current directory is the root: it has no /proc, /dev, /tmp, /etc or libraries."""
    if os.geteuid() and run("unshare", "-r", "true", status=None).returncode:
        skip("user namespaces are not allowed here")
    as_root = ("unshare", "-r") if os.geteuid() else ()
    chroot = shutil.which("chroot", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    return run(*as_root, chroot, ".", "/mpconv-static", *args, env={"LANG": "de_DE.UTF-8"}, **options)


def same_in_empty_root(*args, **options):
    bare, ordinary = in_empty_root(*args, **options), mpconv(*args, **options)
    assert (bare.stdout, bare.err) == (ordinary.stdout, ordinary.err)
    return bare


def check_conversions():
    shutil.copy(FIXTURES / "heap/catalog.yaml", ".")
    in_empty_root("yaml2idx", "catalog.yaml", "-o", "catalog.profdata")
    assert Path("catalog.profdata").read_bytes() == mpconv("yaml2idx", "catalog.yaml", "-o", "-").stdout
    assert "catalog.profdata: ok" in same_in_empty_root("verify", "catalog.profdata", "--for", "clang-22").out
    Path("cut.profdata").write_bytes(Path("catalog.profdata").read_bytes()[:-40])
    same_in_empty_root("verify", "cut.profdata", status=1)
    assert "No such file" in same_in_empty_root("show", "absent", status=2).err


def check_symbols():
    shutil.copytree(FIXTURES / "example", ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    Path(".").chmod(0o700)
    in_empty_root("merge", *TILES, "-j4", "-o", "tiles.profdata.zst")
    assert "load_place_names" in same_in_empty_root("show", "tiles.profdata.zst").out
    same_in_empty_root("verify", "tiles.profdata.zst", "--binary", "tiles", "--min-hinted", "90")


def check_encodings():
    text = "".join(f"café_𝔣{number}:10:1\n 1: 10\n" for number in range(300))
    clean = same_in_empty_root("merge", "-", "--text", stdin=text.encode()).out
    assert "café_𝔣299" in clean
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        saved = ("\ufeff" + text).encode(encoding)
        assert same_in_empty_root("merge", "-", "--text", stdin=gzip.compress(saved)).out == clean
        assert "cut short" in same_in_empty_root("merge", "-", "--text", stdin=saved[:-1], status=2).err


def test_the_static_program_needs_nothing_else():
    if is_sanitized():
        assert "sanitizer; configure a build without it" in make_static(status=2).err
        return
    (BUILD / "mpconv-static").unlink(missing_ok=True)
    assert make_static().err == "", "glibc warns of each function that would load a library at run time"
    shutil.copy(BUILD / "mpconv-static", ".")
    check_conversions()
    check_symbols()
    check_encodings()


@pytest.mark.parametrize("encoding, damage", [
    ("utf-16-le", b"\x00\xd8a\x00"), ("utf-16-be", b"\xdc\x00\xdc\x00"), ("utf-16-le", b"\x00\xd8"),
    ("utf-32-le", b"\x00\x00\x11\x00"), ("utf-32-be", b"\x00\x00\xd8\x00\x00\x00\xdc\x00")])
def test_what_is_no_character_is_refused(encoding, damage):
    saved = "\ufeffmain:10:1\n 1: 10\n".encode(encoding) + damage
    assert "cut short or damaged" in mpconv("show", "-", stdin=saved, status=2).err


def test_a_missing_archive_is_named_with_its_package():
    check = (ROOT / "scripts/check-static-libraries", "-lz", "-L.", "-labsent", "-lm", "--", "cc", "-O2")
    advice = [line for line in run(*check, status=1).err.splitlines() if line.startswith("make static")]
    assert len(advice) == 1 and "libabsent.a" in advice[0] and "libabsent-dev" in advice[0]
    run("ar", "cr", "libabsent.a")
    assert run(*check).err == ""
