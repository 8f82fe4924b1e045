"""The manual page and shell completion, in the real man formatter and shells."""
import os
import pty
import re
import select
import shlex
import subprocess
from pathlib import Path

import pytest

from support import mpconv, require, run


def test_the_manual_page_has_every_option_of_every_command():
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", stdin=mpconv("generate", "man").stdout)
    assert page.err == ""
    for command in re.findall(r"^  (\w+)  ", mpconv("--help").out, re.MULTILINE):
        assert f"mpconv {command} " in page.out
        for option in re.findall(r"^  (--[\w-]+)", mpconv(command, "--help").out, re.MULTILINE):
            assert re.search(rf"^ +{option}\b", page.out, re.MULTILINE)


@pytest.mark.parametrize("words, offered", [
    (["ya"], ["yaml2idx"]),
    (["yaml2idx", "--pl"], ["--plain"]),
    (["verify", "--format", "j"], ["json", "junit"]),
    (["verify", "--format", "=", "s"], ["sarif"]),
    (["verify", "some-file"], []),
])
def test_bash_completes(words, offered):
    line = ["mpconv", *words]
    script = (mpconv("generate", "bash").out + f"COMP_WORDS=({shlex.join(line)}); COMP_CWORD={len(words)}\n"
              f"_mpconv mpconv {shlex.join([line[-1], line[-2]])}; echo \"${{COMPREPLY[*]}}\"")
    assert run("bash", "-c", script).out.split() == offered


def test_zsh_completes():
    require("zsh")
    Path("_mpconv").write_text(mpconv("generate", "zsh").out)
    Path(".zshrc").write_text('fpath=($PWD $fpath); autoload compinit; compinit -uD; mpconv() { echo "got: $*" }\n')
    ours, theirs = pty.openpty()
    with subprocess.Popen(["zsh", "-di"], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True,
                          env={**os.environ, "ZDOTDIR": os.getcwd(), "TERM": "xterm"}) as shell:
        os.write(ours, b"mpconv veri\t--stri\t--format=sa\t\n")
        seen = b""
        while not re.search(rb"got: .*\n", seen) and select.select([ours], [], [], 60)[0]:
            seen += os.read(ours, 4096)
        shell.kill()
    assert b"got: verify --strict --format=sarif\r\n" in seen
