"""The one way in: files, directories, lists, pipes and binaries are taken alike by every command."""
import gzip
import json
import lzma
import os
import resource
import shutil
import struct
import subprocess
import threading
from pathlib import Path

import pytest

from support import FIXTURES, MPCONV, mpconv, profdata, run
from support.handmade import show, verify, write_file
from support.heap_files import BIN, RAW
from support.perf_files import Event, as_file, as_pipe
from support.spin import BASE, spin
from support.sums import folded, heap, indexed, preload

EVENT = Event()
SAMPLES = "f:10:1\n 1: 10\n"


def recording(path, samples, program="/opt/app", pid=7):
    records = [EVENT.mmap(program, 0x10000, 0x1000, pid=pid), *[EVENT.sample(0x10010, pid=pid)] * samples]
    return write_file(path, as_file([EVENT], records))


def two_runs(kind):
    Path("runs").mkdir()
    for name, amount in (("runs/a", 30), ("runs/b", 12)):
        if kind == "heap":
            heap(name, amount)
        elif kind == "samples":
            write_file(name, f"f:{amount}:1\n 1: {amount}\n")
        else:
            recording(name, amount)
    write_file("list", "runs/a\nruns/b\n")


@pytest.mark.parametrize("kind", ["heap", "samples", "recording"])
@pytest.mark.parametrize("inputs, total", [
    (["runs/a", "runs/b"], 42), (["runs"], 42), (["-f", "list"], 42), (["runs/a", "--weighted-input=3,runs/b"], 66)])
def test_every_command_adds_up_several_inputs(kind, inputs, total):
    two_runs(kind)
    for command in ("convert", "merge"):
        assert folded(*inputs, command=command).split()[-1] == str(total)
    assert show(*inputs)["totals"]["bytes" if kind == "heap" else "samples"] == total
    assert len(verify(*inputs)["files"]) == 2
    assert mpconv("report", *inputs).stdout == mpconv("merge", *inputs, "--to=html").stdout


def test_a_shorthand_merges_several_inputs():
    two_runs("heap")
    assert mpconv("yaml2idx", "runs").stdout == mpconv("merge", "runs").stdout


def test_diff_takes_lists_and_a_process():
    two_runs("heap")
    report = json.loads(mpconv("diff", "--before-files", "list", "runs/b", "--to=json").out)
    assert [(report[side]["runs"], report[side]["bytes"]) for side in ("before", "after")] == [(2, 21), (1, 12)]
    assert "weight" in mpconv("diff", "runs", "--after-files", write_file("heavy", "2,runs/a"), status=2).err

    records = [EVENT.mmap("/opt/app", 0x10000, 0x1000, pid=pid) for pid in (7, 8)]
    records += [EVENT.sample(0x10010, pid=7)] * 3 + [EVENT.sample(0x10010, pid=8)] * 5
    write_file("two", as_file([EVENT], records))
    assert json.loads(mpconv("diff", "two", "two", "--pid=7", "--to=json").out)["before"]["samples"] == 3


@pytest.mark.parametrize("inputs, total", [
    (["runs"], 100), (["runs/latest", "runs/monday"], 100), (["runs", "runs/monday"], 100), (["-f", "twice"], 100),
    (["runs", "--weighted-input=3,runs/monday"], 300)])
def test_a_file_that_is_reached_twice_counts_once(inputs, total):
    heap("runs/monday")
    Path("runs/latest").symlink_to("monday")
    write_file("twice", "runs/monday\nruns/monday\n")
    done = mpconv("merge", *inputs, "--to=folded")
    assert done.out == f"f {total}\n"
    assert "counts once" in done.err


def test_a_file_that_is_named_twice_counts_twice():
    assert folded(heap("a"), "./a") == "f 200\n"


LOST_RUNS = {
    "first bytes are damaged": lambda good: b"\xfe" + good[1:],
    "cut short": lambda good: good[:5],
    "xz data": lzma.compress,
    "Git LFS": lambda good: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1234\n",
    "zero bytes": lambda good: bytes(64) + good[64:],
    "did you mean HeapProfileRecords": lambda good: b"HeapProfileRecord:\n- GUID: f\n  AllocSites: []\n",
    "compressed data": lambda good: gzip.compress(good)[:12],
}


@pytest.mark.parametrize("cause", LOST_RUNS)
def test_a_damaged_or_packed_profile_in_a_directory_is_an_input_that_fails(cause):
    write_file("runs/b", LOST_RUNS[cause](Path(indexed("runs/a")).read_bytes()))
    assert cause in mpconv("merge", "-q", "runs", "--to=folded", status=2).err
    assert [file["ok"] for file in verify("runs")["files"]] == [True, False]
    assert folded("runs", "--keep-going", command="merge") == "f 100\n"


@pytest.mark.parametrize("name, contents", [
    ("b.profdata", b"Service Unavailable\n"), ("memprof.profraw.12", b"Service Unavailable\n"),
    ("b.profdata.gz", gzip.compress(b"Service Unavailable\n", mtime=0)), ("b.yaml", b"---\n"),
    ("b.yml", "HeapProfileRecords: []\n".encode("utf-16-le")), ("b", b"HeapProfileRecord: []\n")])
def test_a_name_or_a_key_tells_of_a_lost_run(name, contents):
    indexed("runs/a")
    write_file(f"runs/{name}", contents)
    assert f"runs/{name}:" in mpconv("merge", "-q", "runs", status=2).err


def test_a_run_behind_long_comments_counts():
    write_file("runs/b", "# comment\n" * 30_000 + Path(heap("runs/a")).read_text())
    assert folded("runs") == "f 200\n"


@pytest.mark.parametrize("dump, advice", [("null\n...\n", "write {}"), ("[]\n", "must be a mapping")])
def test_an_empty_dump_of_python_gets_advice(dump, advice):
    assert advice in mpconv("yaml2idx", write_file("dump", dump), status=2).err


def test_a_stripped_binary_among_others_only_gives_no_names():
    mpconv("convert", heap("a", function="main"), "--plain", "-o", "nameless")
    run("strip", spin().path, "-o", "stripped")
    done = mpconv("merge", "nameless", "--binary", "stripped", "--binary", BIN / "pantry-22", "--to=folded")
    assert done.out == "main 100\n" and "stripped: warning: it has no debug information" in done.err


def test_what_is_plainly_no_profile_is_passed_over():
    indexed("runs/a")
    shutil.copy(BIN / "libshelf.so", "runs")
    for name, text in {"README.md": "# Runs\n\n    AllocSites: []\n", "notes": "# to do\n", "meta.json": "{}",
                       "ci.yaml": "---\njobs: []\n"}.items():
        write_file(f"runs/{name}", text)
    for name in ("x.pb.gz", "x.html", "x.folded"):
        mpconv("convert", "runs/a", "-o", f"runs/{name}")
    assert folded("runs") == "f 100\n"


@pytest.mark.parametrize("make, name", [
    (lambda: mpconv("convert", heap("a"), "--to=pprof").stdout, "for pprof"),
    (lambda: b":ir\nmain\n1234\n1\n1\n", "PGO counters"),
    (lambda: b"Dear diary,\n", "in no format that mpconv reads"),
])
def test_what_is_not_recognised_gets_no_advice_on_yaml(make, name):
    message = mpconv("show", write_file("input", make()), status=2).err
    assert name in message and "YAML" not in message


@pytest.mark.parametrize("name", ["PERF_RECORD_MMAP", "PERF_RECORD_MMAP2"])
def test_a_word_does_not_decide_the_format(name):
    assert folded(heap("a", function=name)) == f"{name} 100\n"
    assert folded(write_file("b", f"{name}:10:1\n 1: 10\n")) == f"{name} 10\n"


@pytest.mark.parametrize("words, named", [
    (["-f", "list", "-o", "total"], "list:2: error: mistyped"), (["slow", "mistyped"], "mistyped"),
    (["slow", "-o", "nowhere/total"], "nowhere"), (["slow", "-o", "."], "Is a directory"),
    (["slow", "--counters", "absent"], "absent"), (["a", "slow", "--pid=3", "-o", "total"], "--pid"),
    (["a", "slow", "--to=sample-text"], "cannot hold")])
def test_what_costs_nothing_to_check_is_checked_before_the_reading(words, named):
    os.mkfifo("slow")  # it is never written to, so a job that opens it hangs
    heap("a")
    write_file("list", "slow\nmistyped\n")
    assert named in mpconv("merge", *words, status=2, timeout=20).err


def test_an_empty_list_is_named():
    write_file("list", "# runs\n")
    assert "list: error: this list names no input" in mpconv("merge", "-f", "list", status=2).err


def test_a_dry_run_lists_what_would_be_read():
    two_runs("heap")
    assert mpconv("merge", "--dry-run", "runs", "--weighted-input=2,runs/b", "-o", "out").out == "1,runs/a\n2,runs/b\n"
    assert not Path("out").exists()


@pytest.mark.parametrize("make", [
    lambda name: profdata("merge", "--sample", write_file(name, SAMPLES), "-o", name),
    lambda name: mpconv("convert", heap(name), "--plain", "--to=indexed", "-o", name),
    indexed,
    lambda name: recording(name, 3),
    lambda name: write_file(name, as_pipe([EVENT], [EVENT.sample(1)])),
], ids=["extbinary", "indexed", "annex", "perf-data", "perf-pipe"])
def test_files_that_were_joined_with_cat_are_not_read_in_half(make):
    make("one")
    folded("one")
    write_file("joined", Path("one").read_bytes() * 2)
    assert "joined: byte " in mpconv("convert", "joined", "--to=folded", status=2).err
    assert not verify("joined")["ok"]


def test_zeros_for_padding_are_no_damage():
    plain = mpconv("convert", heap("a"), "--plain").stdout
    for padded in (plain + bytes(512), gzip.compress(plain) + bytes(200_000)):
        assert folded(write_file("padded", padded)) == folded(write_file("plain", plain))


@pytest.mark.parametrize("output", ["text", "sample-extbinary"])
def test_a_file_that_shrinks_while_it_is_read_is_refused(output):
    text = "".join(f"function_{number}:10:1\n 1: 10\n" for number in range(30_000))
    mpconv("convert", write_file("text", text), "--to", output, "-o", "shrinks")
    cutter = preload("""#include <sys/stat.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t read(int fd, void *bytes, size_t size) {
            struct stat file;
            if (lseek(fd, 0, SEEK_CUR) > 0 && !fstat(fd, &file) && file.st_size > 100000) truncate("shrinks", 0);
            return syscall(SYS_read, fd, bytes, size);
        }""")
    done = mpconv("merge", "shrinks", "-o", "out", env={**os.environ, **cutter}, status=2)
    assert "shrinks: error: the file changed while it was read" in done.err


def test_pipes_that_do_not_block_are_waited_for():
    text = "".join(f"f{number}:10:1\n 1: 10\n" for number in range(30_000)).encode()
    expected = mpconv("convert", "-", stdin=text).stdout
    (its_input, feed), (drain, its_output) = os.pipe(), os.pipe()
    os.set_blocking(its_input, False)
    os.set_blocking(its_output, False)
    with subprocess.Popen([MPCONV, "convert", "-"], stdin=its_input, stdout=its_output) as job:
        os.close(its_input)
        os.close(its_output)
        for pipe, mode in ((feed, "wb"), (drain, "rb")):
            threading.Event().wait(0.3)
            with open(pipe, mode) as end:
                got = end.write(text) if mode == "wb" else end.read()
    assert (job.returncode, got) == (0, expected)


def count_openings(name, *args):
    counter = preload("""#include <fcntl.h>
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int open64(const char *path, int flags, ...) {
            if (strstr(path, "%s")) write(2, "<opened>", 8);
            return syscall(SYS_openat, AT_FDCWD, path, flags, 0666);
        }""" % name)
    return mpconv(*args, env={**os.environ, **counter}, status=None).err.count("<opened>")


@pytest.mark.parametrize("command", [["show"], ["verify"], ["merge", "--to=folded"], ["diff", "one"]], ids=" ".join)
@pytest.mark.parametrize("source", [RAW / "pantry-22.memprofraw", FIXTURES / "samples/lines.txt"], ids=["raw", "text"])
def test_a_binary_is_not_read_again_for_each_input(command, source):
    for folder, count in (("one", 1), ("many", 12)):
        Path(folder).mkdir()
        for number in range(count):
            shutil.copy(source, f"{folder}/{number}")
    one, many = (count_openings("bin/pantry-22", *command, folder, "--binary", BIN / "pantry-22")
                 for folder in ("one", "many"))
    assert 0 < one == many


def test_verify_says_the_same_of_a_file_among_many():
    shutil.copy(RAW / "pantry-22.memprofraw", "run")
    others = [FIXTURES / "samples/lines.txt", FIXTURES / "samples/preinlined.txt", FIXTURES / "heap/catalog.yaml"]
    together = verify(*others, "run", "--binary", BIN)["files"]
    assert together == [verify(path, "--binary", BIN)["files"][0] for path in (*others, "run")]
    assert together[-1]["freshness"]["match_percent"] == 100


@pytest.mark.parametrize("flags, profile", [(["--plain"], lambda: heap("a", function="main")),
                                            (["--use-md5"], lambda: write_file("a", "main:100:1\n 0: 100\n"))])
def test_merge_takes_names_from_the_binaries(flags, profile):
    mpconv("convert", profile(), *flags, "-o", "nameless")
    assert "main" not in folded("nameless", command="merge")
    assert folded("nameless", "--binary", BIN / "pantry-22", command="merge") == "main 100\n"


def test_there_may_be_more_binaries_than_descriptors():
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    records, binaries = [], []
    for number in range(40):
        copy = spin().path.read_bytes().replace(spin().build_id, struct.pack("<I", number) + spin().build_id[4:])
        binaries += ["--binary", write_file(f"lib{number}.so", copy)]
        records += [EVENT.mmap(f"/opt/lib{number}.so", *spin().mapping(BASE), pid=number + 1),
                    EVENT.sample(spin().at("heavy"), pid=number + 1)]
    write_file("recording", as_file([EVENT], records))
    stacks = folded("recording", *binaries, preexec_fn=few_descriptors).splitlines()
    assert set(stacks) == {f"heavy [lib{number}.so] 1" for number in range(40)}
    mpconv("convert", heap("a", function="heavy"), "--plain", "-o", "nameless")
    assert folded("nameless", *binaries, preexec_fn=few_descriptors) == "heavy 100\n"
    mpconv("verify", "nameless", *binaries, preexec_fn=few_descriptors)


def record_spin_in_place(build_id):
    program = Path(shutil.copy(spin().path, "spin")).resolve()
    records = [EVENT.mmap(str(program), *spin().mapping(BASE), build_id=build_id), EVENT.sample(spin().at("heavy"))]
    return write_file("recording", as_file([EVENT], records))


def test_the_binary_that_a_recording_names_is_opened_if_it_is_of_that_build():
    assert folded(record_spin_in_place(spin().build_id)) == "heavy 1\n"
    assert folded("recording", "--no-find-binaries") == "[spin] 1\n"
    assert folded(record_spin_in_place(b"another build")) == "[spin] 1\n"
    assert folded(record_spin_in_place(None)) == "[spin] 1\n"


def test_a_binary_that_was_found_gives_its_symbols_if_its_dwarf_is_damaged():
    record_spin_in_place(spin().build_id)
    run("objcopy", "--update-section", f".debug_info={write_file('junk', 'junk' * 9)}", "spin")
    done = mpconv("convert", "recording", "--to=folded")
    assert done.out == "heavy 1\n"
    assert "inlined frames and lines are unknown" in done.err


def test_many_recordings_with_files_of_their_own_take_linear_time():
    def limit_time():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    Path("runs").mkdir()
    for number in range(2000):
        write_file(f"runs/{number}", "".join(
            f"PERF_RECORD_MMAP2 7/7: [0x{page}000(0x1000) @ 0 08:01 1 0]: r-xp /jit-{number}-{page}.so\n"
            f" {page}010 0x{page}020/0x{page}010/P/-/-/0\n" for page in range(1, 31)))
    report = json.loads(mpconv("show", "runs", "--to=json", "-j1", preexec_fn=limit_time).out)
    assert (report["samples"], len(report["modules"])) == (60_000, 60_000)


def test_show_says_what_a_recording_holds():
    lines = [" ".join(line.split()) for line in mpconv("show", recording("perf.data", 3)).out.splitlines()]
    assert "Format perf recording, perf-data: 0 branch entries, 0 call-chain entries" in lines
    assert "Modules /opt/app 100%" in lines


def test_verify_says_that_counters_are_checked_in_part():
    report = verify(write_file("counters", "1\nae0-aee:7\n1\naee->a50:7\n"))["files"][0]
    assert (report["ok"], report["format"]) == (True, "unsymbolized")
    assert [finding["rule"] for finding in report["findings"]] == ["not-symbolized"]
