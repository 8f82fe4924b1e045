"""Lets several passes over the tests, each with another build of mpconv, compile the test programs only once.

MPCONV_SHARED_BUILDS names a directory for that, which one pass uses at a time. Debug information holds the path of a
build, so each test then has the same scratch directory in every pass.
"""
import hashlib
import os
import pickle
import re
import tempfile
from pathlib import Path

SOURCE_SUFFIXES = {".c", ".cc", ".cpp", ".h", ".hpp", ".inc"}


def shared_folder():
    folder = os.environ.get("MPCONV_SHARED_BUILDS")
    return Path(folder).resolve() if folder else None


def digest(*things):
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]


def empty_scratch(test):
    scratch = shared_folder() / "scratch" / digest(test)
    if scratch.exists():
        # Some tests leave directories that cannot be emptied as they are.
        scratch.rename(tempfile.mkdtemp(dir=scratch.parent))
    scratch.mkdir(parents=True)
    return scratch


def scratch_around(folder):
    """None outside the tests' own directories."""
    return next((path for path in (folder, *folder.parents) if path.parent == shared_folder() / "scratch"), None)


def stamps(scratch):
    return {path: (path.stat().st_ino, path.stat().st_ctime_ns) for path in scratch.rglob("*") if path.is_file()}


def run_or_replay(words, start, **conditions):
    """Calls `start` to run the command, unless it is a compiler that has run on the same inputs."""
    is_compiler = re.fullmatch(r"clang(\+\+)?-\d+|gcc|g\+\+", words[0])
    # These would read files that the command does not name.
    if not shared_folder() or not is_compiler or any(word.startswith(("@", "-L")) for word in words):
        return start()
    folder = Path(conditions.get("cwd", ".")).resolve()
    scratch = scratch_around(folder)
    if not scratch:
        return start()

    before = stamps(scratch)
    named = {folder / part for word in words[1:] for part in re.split("[=,]", word) if os.path.isfile(folder / part)}
    inputs = named.union(path for path in before if path.suffix in SOURCE_SUFFIXES)
    contents = [(path, hashlib.sha256(path.read_bytes()).digest()) for path in sorted(inputs)]
    record = shared_folder() / digest(words, folder, conditions, contents)
    if record.exists():
        done, outputs = pickle.loads(record.read_bytes())
        for path, mode, content in outputs:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.write_bytes(content)
            path.chmod(mode)
        return done
    done = start()
    outputs = [(path, path.stat().st_mode, path.read_bytes()) for path, stamp in stamps(scratch).items()
               if before.get(path) != stamp]
    if done.returncode == 0 and (outputs or done.stdout):
        record.write_bytes(pickle.dumps((done, outputs)))
    return done
