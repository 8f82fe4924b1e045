"""The one way out: the choice of format, options that do not apply, and what an output may replace and how."""
import gzip
import os
import pty
import shutil
import subprocess
from pathlib import Path

import pytest

from support import FIXTURES, MPCONV, llvm_yaml, mpconv, profdata, run, skip
from support.handmade import findings, write_file
from support.heap_files import BIN, RAW
from support.sums import folded, heap, indexed, preload

SAMPLES = "f:10:1\n 1: 10\n"
RELAY = ("--binary", FIXTURES / "profgen/relay-lines")
TRACE = FIXTURES / "profgen/relay-lines.script"
LOW = "--memprof-ave-lifetime-cold-threshold=1"

NO_NAMELESS_FILES = """#include <errno.h>
    #include <fcntl.h>
    #include <signal.h>
    #include <stdarg.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int open64(const char *path, int flags, ...) {
        va_list rest;
        va_start(rest, flags);
        if (getenv("AS_NFS") && (flags & O_TMPFILE) == O_TMPFILE) return errno = EOPNOTSUPP, -1;
        return syscall(SYS_openat, AT_FDCWD, path, flags, va_arg(rest, int));
    }
    int fsync(int fd) { return getenv("DIES") ? raise(SIGKILL) : 0; }"""


@pytest.mark.parametrize("words, output, start", [
    (["convert", "a"], "x.txt", b"---"), (["convert", "a"], "x.YAML", b"---"), (["merge", "a"], "x.html", b"<"),
    (["convert", "s"], "x.txt", b"f:10"), (["convert", "s"], "x.profdata", b"\x84"), (["show", "a"], "x.json", b"{"),
    (["diff", "a", "a"], "x.md", b"###"), (["verify", "a"], "x.xml", b"<?xml"),
    (["show", "a", "--memory"], "x.yml", b"---"),
    (["show", "a", "--to=json"], "x.html", b"{"), (["convert", "a", "--format=folded"], "x.json", b"f 100")])
def test_the_extension_means_the_same_everywhere(words, output, start):
    heap("a")
    write_file("s", SAMPLES)
    mpconv(*words, "-o", output)
    assert Path(output).read_bytes().startswith(start)


@pytest.mark.parametrize("words, output", [
    (["convert", "a"], "x.json"), (["show", "a"], "x.html"), (["diff", "a", "a"], "x.folded"),
    (["yaml2idx", "a"], "x.yaml"), (["report", "a"], "x.txt"), (["profgen", *RELAY, TRACE], "x.html"),
    (["verify", "a"], "x.csv"), (["show", "a"], "x.svg"), (["merge", "a"], "x.xz")])
def test_an_extension_of_a_format_that_the_command_cannot_write_is_refused(words, output):
    heap("a")
    assert f"{output}: error: its extension names another format" in mpconv(*words, "-o", output, status=2).err
    assert os.listdir() == ["a"]


@pytest.mark.parametrize("count", [0, 30_000])
def test_a_name_may_ask_for_compression(count):
    write_file("s", "f:0:0\n" + "".join(f"function_{number}:10:1\n 1: 10\n" for number in range(count)))
    for name in ("x.folded.gz", "x.folded.zst", "x.pb.gz"):
        mpconv("convert", "s", "-o", name)
    assert run("gzip", "-dc", "x.folded.gz").out == run("zstd", "-dc", "x.folded.zst").out == folded("s")
    assert gzip.decompress(Path("x.pb.gz").read_bytes()).startswith(b"\n")


def test_a_name_cannot_drive_the_terminal():
    plain = mpconv("convert", write_file("s", "QQQQQ:1:1\n 1: 1\n"), "--to=binary").stdout
    ours, theirs = pty.openpty()
    write_file("odd", plain.replace(b"QQQQQ", b"\x1b[45m"))
    subprocess.run([MPCONV, "convert", "odd"], stdout=theirs, check=True)
    assert os.read(ours, 4096) == b"\\x1b[45m:1:1\r\n 1: 1\r\n"


@pytest.mark.parametrize("command", ["convert", "show", "verify", "report", "merge"])
@pytest.mark.parametrize("option", ["--event=cycles", "--pid=3"])
@pytest.mark.parametrize("source", ["a", "-"])
def test_a_filter_that_cannot_select_is_refused(command, option, source):
    done = mpconv(command, source, option, "-o", "part", stdin=Path(heap("a")).read_bytes(), status=2)
    assert f"{option.split('=')[0]} cannot apply to a heap profile" in done.err
    assert not Path("part").exists()


@pytest.mark.parametrize("command", ["convert", "show", "verify", "report", "merge"])
def test_an_option_that_changes_no_result_is_warned_of(command):
    done = mpconv(command, write_file("s", SAMPLES), LOW)
    assert done.err.count(f"warning: {LOW.split('=')[0]} has no effect on a sample profile") == 1


@pytest.mark.parametrize("words", [[], ["--text"], ["-o", "x.txt"]])
@pytest.mark.parametrize("source", ["s", "-"])
def test_a_refusal_names_the_format_that_would_be_written(source, words):
    write_file("s", SAMPLES)
    message = mpconv("merge", source, "--use-md5", *words, stdin=SAMPLES.encode(), status=2).err
    assert "--use-md5 cannot apply to sample-text output" in message


def test_a_gate_that_cannot_measure_does_not_pass():
    assert "--min-match cannot apply" in mpconv("verify", TRACE, *RELAY, "--min-match=90", status=2).err


@pytest.mark.parametrize("command", ["convert", "merge"])
@pytest.mark.parametrize("thresholds, line", [([LOW], "Total cold contexts: 1"), (
    ["--memprof-use-hot-hints", "--memprof-min-ave-lifetime-access-density-hot-threshold=0"], "Total hot contexts: 1")])
def test_the_summary_follows_the_thresholds(command, thresholds, line):
    mpconv("convert", heap("a.json", TotalLifetime=5000, TotalLifetimeAccessDensity=1),
           "-o", "a.yaml")
    profdata("merge", "a.yaml", "--memprof-version=4", *thresholds, "-o", "theirs")
    mpconv(command, "a.yaml", "--memprof-version=4", *thresholds, "-o", "ours")
    assert line in llvm_yaml("ours")
    assert llvm_yaml("ours") == llvm_yaml("theirs")
    assert line in mpconv(command, "a.yaml", *thresholds, "--to=yaml").out
    assert "summary-classes" not in {finding["rule"] for finding in findings("ours", *thresholds)}


@pytest.mark.parametrize("words, victim", [
    (["show", "p"], "p"), (["verify", "p"], "./p"), (["report", "p"], "link"), (["diff", "other", "p"], "p"),
    (["show", "-"], "p"), (["convert", "p", "--to=folded"], "p"), (["merge", "-f", "list"], "list"),
    (["merge", "@list"], "list"), (["merge", "p", "--counters", "counted"], "counted"),
    (["convert", "p", "--binary", "app"], "app"), (["convert", "p", "--binary", "."], "app"),
    (["merge", "raw", "--binary", "app"], "raw"), (["profgen", *RELAY, "trace"], "trace"),
    (["profgen", *RELAY, "trace", "--skip-symbolization"], "trace")])
def test_an_output_does_not_replace_what_the_job_reads(words, victim):
    indexed("p")
    indexed("other")
    Path("link").symlink_to("p")
    write_file("list", "p\n")
    for name, source in {"app": BIN / "pantry-22", "raw": RAW / "pantry-22.memprofraw", "trace": TRACE,
                         "counted": FIXTURES / "heap/catalog.combined.profdata"}.items():
        shutil.copyfile(source, name)
    before = Path(victim).read_bytes()
    for output, status in (("elsewhere", 0), (victim, 2)):
        with open("p", "rb") as standard_input:
            done = subprocess.run([MPCONV, *words, "-o", output], stdin=standard_input, capture_output=True,
                                  check=False)
        assert done.returncode == status, done.stderr
    assert b"another name" in done.stderr
    assert Path(victim).read_bytes() == before


def test_a_report_is_not_appended_to_its_own_input():
    before = Path(indexed("p")).read_bytes()
    assert "would be lost" in run("sh", "-c", '"$0" show p >>p', MPCONV, status=2).err
    assert Path("p").read_bytes() == before


@pytest.mark.parametrize("source, words", [
    ("heap/catalog.combined.profdata", ["show", "--memory"]), ("heap/released-annex-1.profdata", ["idx2yaml"]),
    ("samples/lines.symbols.prof", ["convert", "--to=text"])])
def test_a_change_of_format_in_place_loses_nothing(source, words):
    shutil.copyfile(FIXTURES / source, "p")
    assert "would lose a part" in mpconv(*words, "p", "-o", "p", status=2).err
    assert Path("p").read_bytes() == (FIXTURES / source).read_bytes()
    mpconv(*words, "p", "-o", "another")


def test_a_report_may_be_redirected_into_the_directory_of_its_inputs():
    indexed("runs/a")
    run("sh", "-c", '"$0" verify runs >runs/report 2>runs/log', MPCONV)
    assert "runs/a: ok" in Path("runs/report").read_text()


def test_jobs_that_start_a_total_together_take_turns():
    add = [MPCONV, "merge", "total", heap("run", 1), "--keep-going", "-o", "total"]
    for _ in range(20):
        jobs = [subprocess.Popen(add, stderr=subprocess.DEVNULL) for _ in range(4)]
        assert [job.wait() for job in jobs] == [0] * 4
        assert folded("total") == "f 4\n"
        os.remove("total")
        assert os.listdir() == ["run"]


def test_a_dry_run_may_feed_the_job_that_it_rehearses():
    indexed("total", 1)
    heap("runs/a")
    run("sh", "-c", '(sleep 0.2; "$0" merge --dry-run runs -o total) | "$0" merge -f - -o total', MPCONV, timeout=20)
    assert folded("total") == "f 100\n"


def test_keeping_going_never_skips_the_total():
    add = ("merge", "total", heap("today"), write_file("broken", b""), "--keep-going", "-o", "total")
    mpconv(*add)
    mpconv(*add)
    assert folded("total") == "f 200\n"
    for damaged in (Path("total").read_bytes()[:-30], b"\xfe" + Path("total").read_bytes()[1:]):
        write_file("total", damaged)
        assert mpconv(*add, status=2).err.startswith("total: ")
        assert Path("total").read_bytes() == damaged


def test_jobs_that_add_to_one_total_take_turns():
    indexed("total", 1000)
    jobs = [subprocess.Popen([MPCONV, "merge", "total", heap(f"run{number}", 1), "-o", "total"])
            for number in range(12)]
    assert [job.wait(120) for job in jobs] == [0] * 12
    assert folded("total") == "f 1012\n"


@pytest.mark.parametrize("exists", [True, False])
def test_a_total_that_another_program_wrote_meanwhile_is_kept(exists):
    if exists:
        indexed("total")
    os.mkfifo("slow")
    with subprocess.Popen([MPCONV, "merge", "-j1", "--keep-going", "total", "slow", "-o", "total"],
                          stderr=subprocess.PIPE) as job:
        with open("slow", "w", encoding="ascii") as slow:
            os.rename(indexed("theirs", 7), "total")
            slow.write(Path(heap("run")).read_text())
        assert b"another job wrote this file" in job.stderr.read()
    assert job.returncode == 2
    assert folded("total") == "f 7\n"


def test_a_lock_of_the_users_own_is_no_obstacle():
    run("flock", indexed("total"), MPCONV, "merge", "total", heap("run"), "-o", "total", timeout=30)
    assert folded("total") == "f 200\n"


@pytest.mark.parametrize("system, left", [({}, []), ({"AS_NFS": "1"}, [".out.mpconv-0"])], ids=["usual", "nfs"])
def test_a_kill_leaves_the_old_file_and_the_next_try_leaves_nothing_else(system, left):
    environment = {**os.environ, **preload(NO_NAMELESS_FILES), **system}
    Path("results").mkdir()
    command = [MPCONV, "convert", heap("a"), "--to=folded", "-o", write_file("results/out", "old")]
    for _ in range(2):
        assert subprocess.run(command, env={**environment, "DIES": "1"}, check=False).returncode == -9
        assert sorted(os.listdir("results")) == [*left, "out"]
        assert Path("results/out").read_text() == "old"
    run(*command, env=environment)
    assert os.listdir("results") == ["out"]
    assert Path("results/out").read_text() == "f 100\n"


def test_the_new_file_is_private_at_first_and_on_the_disk_before_it_takes_the_name():
    watcher = preload("""#include <stdio.h>
        #include <sys/stat.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int fchmod(int fd, mode_t mode) {
            struct stat now;
            dprintf(2, "born %o\\n", fstat(fd, &now) ? 0 : now.st_mode & 0777);
            return syscall(SYS_fchmod, fd, mode);
        }
        int fsync(int fd) {
            struct stat now, out;
            fstat(fd, &now), stat("out", &out);
            return dprintf(2, "%s beside %d\\n", S_ISDIR(now.st_mode) ? "directory" : "file", (int)out.st_size) < 0;
        }""")
    Path(write_file("out", "old")).chmod(0o640)
    done = mpconv("convert", heap("a"), "--to=folded", "-o", "out", env={**os.environ, **watcher}, umask=0o022)
    assert set(done.err.splitlines()[:-2]) == {"born 600"}
    assert done.err.splitlines()[-2:] == ["file beside 3", "directory beside 6"]
    mpconv("convert", "a", "-o", "new", umask=0o027)
    assert [Path(name).stat().st_mode & 0o777 for name in ("out", "new")] == [0o640, 0o640]


def test_the_owner_and_the_group_stay():
    write_file("shared", "old")
    script = 'chown 1234:5678 shared && chmod 640 shared && "$0" convert "$1" -o shared && stat -c %u:%g:%a shared'
    environment = {**os.environ, "ASAN_OPTIONS": "verify_asan_link_order=0"}
    assert run("fakeroot", "sh", "-c", script, MPCONV, heap("a"), env=environment).out == "1234:5678:640\n"
    assert folded("shared") == "f 100\n"


def test_the_access_list_stays():
    run("setfacl", "-m", f"u:{os.getuid() + 1}:r,g::-,o::-", write_file("shared", "old"))
    before = run("getfacl", "shared").out
    mpconv("convert", heap("a"), "-o", "shared")
    assert run("getfacl", "shared").out == before


def in_namespace(*options_and_command, **options):
    if run("unshare", "-rm", "true", status=None).returncode:
        skip("user namespaces are not allowed here")
    return run("unshare", *options_and_command, **options)


def test_a_write_protected_file_is_kept():
    Path(write_file("kept", "old")).chmod(0o444)
    # Without a mapping there, not even root may override a mode.
    assert "Permission denied" in in_namespace("-U", MPCONV, "convert", heap("a"), "-o", "kept", status=2).err
    assert Path("kept").read_text() == "old"


@pytest.mark.parametrize("set_up", ["", "mount -t tmpfs none box && touch box/out && mount -o remount,ro box &&"],
                         ids=["writable directory", "read-only directory"])
def test_a_file_that_is_mounted_by_itself_is_written(set_up):
    Path("box").mkdir()
    write_file("box/out", "")
    write_file("outside", "a longer text than the result")
    script = f'{set_up} mount --bind outside box/out && "$0" convert "$1" --to=folded -o box/out'
    in_namespace("-rm", "sh", "-c", script, MPCONV, heap("a"))
    assert Path("outside").read_text() == "f 100\n"
    assert os.listdir("box") == ["out"]


@pytest.mark.parametrize("name, redirection", [("/dev/fd/3", "3>>log"), ("/dev/stderr", "2>>log"),
                                               ("/proc/self/fd/5", "5>>log"), ("/dev/stdout", ">>log")])
def test_a_descriptor_is_written_to_and_not_replaced(name, redirection):
    write_file("log", "kept\n")
    run("sh", "-c", f'"$0" convert "$1" --to=folded -o {name} {redirection}', MPCONV, heap("a"))
    assert Path("log").read_text() == "kept\nf 100\n"


def test_a_descriptor_that_is_not_open_for_writing_is_refused():
    for redirection in ("3<log", ""):
        write_file("log", "kept")
        script = f'"$0" convert "$1" -o /dev/fd/3 {redirection}'
        assert "not open for writing" in run("sh", "-c", script, MPCONV, heap("a"), status=2).err
        assert Path("log").read_text() == "kept"
