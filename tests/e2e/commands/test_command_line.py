"""What every command shares: options, inputs, outputs and the terminal."""
import bz2
import gzip
import os
import pty
import re
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support import FIXTURES, MPCONV, mpconv, run

YAML = FIXTURES / "heap/catalog.yaml"


def commands():
    return re.findall(r"^  (\w+)  ", mpconv("--help").out, re.MULTILINE)


def test_every_command_has_help_with_an_example():
    assert {"convert", "yaml2idx", "idx2yaml"} <= set(commands())
    for command in commands():
        assert re.search(rf"Examples:\n.*mpconv {command} ", mpconv(command, "--help").out, re.DOTALL)


def test_version():
    assert re.fullmatch(r"mpconv \d+\.\d+\.\d+\n", mpconv("--version").out)


@pytest.mark.parametrize("words", [["-o", "out"], ["--output=out"], ["-output", "out"], ["--o=out"], ["@flags"]])
def test_spellings_of_an_option(words):
    Path("flags").write_bytes(b'\xef\xbb\xbf--output\r\n"out"\r\n')
    mpconv("yaml2idx", YAML, *words)
    assert Path("out").read_bytes() == mpconv("yaml2idx", YAML).stdout


@pytest.mark.parametrize("words, part", [
    (["yaml2idx", YAML, "-outptu=z"], "did you mean --output?"),
    (["yaml2indx"], "did you mean yaml2idx?"),
    (["yaml2idx", YAML, "--for", "clang-15"], "clang-16"),
    (["yaml2idx", YAML, "-o"], "needs a value"),
    (["yaml2idx", YAML, "-o", "--plain"], "-o needs a value"),
    (["merge", YAML, "--binary", "-o", "out"], "--binary needs a value"),
    (["yaml2idx", YAML, "-o", ""], "the path after -o is empty"),
    (["yaml2idx", "", "-o", "out"], "an argument is empty"),
    (["yaml2idx", YAML, "--frobnicate"], "unknown option '--frobnicate'; --help lists"),
    (["yaml2idx", YAML, "--to", "yaml"], "--to takes one of indexed, not 'yaml'"),
    (["merge", "-", "-", "-o", "out"], "standard input can be read only once"),
    (["merge", "-", "--input-files", "-", "-o", "out"], "standard input can be read only once"),
    (["raw2idx", YAML, MPCONV, "-o", "out"], "binaries are given with --binary"),
    (["yaml2idx", YAML, "-j", "many"], "many"),
    (["yaml2idx"], "no input"),
    (["yaml2idx", "absent.yaml"], "absent.yaml: error: cannot open"),
    (["yaml2idx", YAML, "-o", "absent/out"], "absent/out: error: cannot"),
    ([], "no command"),
])
def test_a_wrong_command_line(words, part):
    assert part in mpconv(*words, status=2).err
    assert not os.listdir()


def test_the_extension_chooses_the_format():
    for name, start in [("a.yaml", b"---"), ("a.profdata", b"\xfflprofi"), ("a.other", b"\xfflprofi")]:
        mpconv("convert", YAML, "-o", name)
        assert Path(name).read_bytes().startswith(start)


def test_a_directory_and_a_list_stand_for_their_profiles():
    Path("runs").mkdir()
    Path("runs/one run").write_bytes(YAML.read_bytes())
    Path("runs/notes.txt").write_text("Not a profile.\n")
    Path("runs/loop").symlink_to(".")
    Path("runs/.hidden").write_bytes(YAML.read_bytes())
    Path("list").write_bytes(b"\xef\xbb\xbf# inputs\r\n\r\nruns/one run\r\n")
    expected = mpconv("yaml2idx", YAML).stdout
    from_directory = mpconv("yaml2idx", "runs")
    assert from_directory.stdout == expected
    assert "notes.txt" in from_directory.err
    assert mpconv("yaml2idx", "--input-files", "list").stdout == expected


def test_a_failure_leaves_the_older_output():
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    Path("out").write_text("older")
    mpconv("yaml2idx", "-", "-o", "out", stdin=b"HeapProfileRecords: 3", status=2)
    assert "cannot write" in mpconv("yaml2idx", YAML, "-o", "out", status=2, preexec_fn=limit_file_size).err
    assert os.listdir() == ["out"]
    assert Path("out").read_text() == "older"


def test_output_through_a_link_keeps_the_link_and_the_mode():
    Path("real").touch(0o640)
    Path("link").symlink_to("real")
    mpconv("yaml2idx", YAML, "-o", "link")
    assert Path("link").is_symlink()
    assert Path("real").stat().st_mode & 0o777 == 0o640
    assert Path("real").stat().st_size


def test_a_pipe_or_device_is_written_to_directly():
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        mpconv("yaml2idx", YAML, "-o", "pipe")
        assert reader.stdout.read() == mpconv("yaml2idx", YAML).stdout
    assert "No space left" in mpconv("yaml2idx", YAML, "-o", "/dev/full", status=2).err


def test_a_path_in_a_message_cannot_drive_the_terminal():
    assert mpconv("yaml2idx", "a\x1b[2Jb\n", status=2).err.startswith("a\\x1b[2Jb\\x0a: ")


def start_on_terminal(*words, **environment):
    ours, theirs = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    process = subprocess.Popen([MPCONV, *words], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, bufsize=0,
                               env={**inherited, "TERM": "xterm", **environment})
    return process, ours


@pytest.mark.parametrize("environment, has_color", [({}, True), ({"NO_COLOR": "1"}, False)])
def test_binary_output_to_a_terminal_is_refused(environment, has_color):
    process, terminal = start_on_terminal("yaml2idx", YAML, **environment)
    assert process.wait(60) == 2
    message = os.read(terminal, 4096)
    assert b"name a file with -o" in message
    assert (b"\x1b[31m" in message) == has_color


def test_a_long_job_shows_progress_and_an_interrupt_leaves_nothing():
    process, terminal = start_on_terminal("yaml2idx", "-", "-o", "out")
    deadline = time.monotonic() + 60
    while not select.select([terminal], [], [], 0.05)[0] and time.monotonic() < deadline:
        process.stdin.write(YAML.read_bytes() * 20)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == -signal.SIGTERM
    assert b"<stdin>" in os.read(terminal, 4096)
    assert not os.listdir()


def test_what_a_directory_holds_besides_profiles_is_named():
    Path("runs").mkdir()
    Path("runs/good").write_bytes(YAML.read_bytes())
    for name in "abcdefghij":
        Path("runs", name).write_text("host: build-7\n")
    assert "runs/a, runs/b, runs/c, runs/d, runs/e, runs/f, runs/g, runs/h and 2 more\n" in mpconv("merge", "runs").err


def test_a_run_that_a_crash_left_as_zeros_is_not_passed_over():
    Path("runs").mkdir()
    Path("runs/good").write_bytes(YAML.read_bytes())
    Path("runs/lost").write_bytes(bytes(4096))
    assert "runs/lost: error: the file starts with nothing but zero bytes" in mpconv("merge", "runs", status=2).err


MISTAKEN_INPUTS = {
    "a tar archive": lambda: run("tar", "-czf", "-", "-C", YAML.parent, YAML.name).stdout,
    "bzip2 data": lambda: bz2.compress(YAML.read_bytes(), 1),
    "compressed twice": lambda: gzip.compress(gzip.compress(YAML.read_bytes())),
    "a report": lambda: mpconv("report", YAML).stdout,
}


@pytest.mark.parametrize("kind", MISTAKEN_INPUTS)
def test_a_file_of_another_kind_is_called_by_its_name(kind):
    assert kind in mpconv("convert", "-", stdin=MISTAKEN_INPUTS[kind](), status=2).err


@pytest.mark.parametrize("words, warning", [
    (["-o", "a.yaml", "--for", "clang-19"], "--for has no effect on yaml output"),
    (["-o", "a.folded", "--plain"], "--plain has no effect on folded output"),
    (["-o", "a.yam", "--names"], "--names has no effect on indexed output"),
    (["-o", "a.prof", "--value", "allocations"], "--value has no effect on indexed output"),
    (["-o", "a.yaml", "--names"], "no function's name is known"),
    (["-o", "a.profdata", "--binary", FIXTURES / "raw/bin/libshelf.so"], "no function's name is known"),
])
def test_a_wish_that_the_output_does_not_meet_is_warned_of(words, warning):
    assert f"warning: {warning}" in mpconv("convert", YAML, *words).err


@pytest.mark.parametrize("words", [["-o", "a.pb.gz", "--value=bytes"], ["-o", "a.yaml", "--names"], ["--plain"]])
def test_a_wish_that_it_meets_is_not(words):
    assert "warning" not in mpconv("convert", FIXTURES / "heap/released-annex-1.profdata", *words).err
