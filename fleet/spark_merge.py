"""Merges many heap profiles on Spark, with the bytes of one `mpconv merge` as the result.

usage: spark-submit spark_merge.py [--partitions N] [--mpconv PATH] LIST OUTPUT [OPTION]...

LIST is as for --input-files. The options, of --binary, --debug-dir, --keep-going and --quiet, go to the
merges of its files. Every executor must see mpconv, the inputs and the binaries at the same paths.
"""
import argparse
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkConf, SparkContext  # type: ignore[import]

# Partial results that one task of the tree takes in.
FAN_IN = 8
# Any other would act on each partition and not on the total.
READING_OPTIONS = ("--binary", "--debug-dir", "--keep-going", "--quiet")


@dataclass(frozen=True)
class Merger:
    """Tasks pass profiles on as bytes and leave nothing behind, so Spark may run any of them again."""
    mpconv: str
    options: list[str]

    def run(self, *arguments: str, stdin: bytes) -> bytes:
        done = subprocess.run([self.mpconv, "merge", *arguments, "--num-threads", "1"], input=stdin,
                              capture_output=True, check=False)
        messages = done.stderr.decode(errors="replace")
        if done.returncode:
            raise RuntimeError(f"mpconv merge failed with status {done.returncode}: {messages}")
        sys.stderr.write(messages)
        return done.stdout

    def merge_files(self, lines: Iterable[str]) -> Iterator[bytes]:
        listed = "".join(f"{line}\n" for line in lines)
        if listed:
            yield self.run("--input-files", "-", *self.options, stdin=os.fsencode(listed))

    def merge_pair(self, first: bytes, second: bytes) -> bytes:
        with tempfile.NamedTemporaryFile() as file:
            file.write(second)
            file.flush()
            return self.run("-", file.name, stdin=first)


def is_same_file(first: str, second: str) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--partitions", type=int, help="by default, one for each core of the cluster")
    parser.add_argument("--mpconv", default="mpconv")
    parser.add_argument("list", type=Path)
    parser.add_argument("output")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    for word in args.options:
        if word.startswith("-") and word.split("=")[0] not in READING_OPTIONS:
            parser.error(f"{word} cannot go to the merges of a tree; give it to a last 'mpconv merge' of OUTPUT")
    merger = Merger(args.mpconv, args.options)
    # No partition can see that a file is also in another, or is OUTPUT, so the whole list is resolved first. What the
    # driver cannot see is left for the executors to judge.
    listed = merger.run("--dry-run", "--keep-going", "-f", str(args.list), "--output", args.output, stdin=b"")
    lines = os.fsdecode(listed).split("\n")[:-1]
    # A running total is left to the last merge, which never skips it and keeps other jobs from it.
    totals = [line for line in lines if is_same_file(line.partition(",")[2], args.output)]
    inputs = [line for line in lines if line not in totals]
    if not inputs:
        parser.error(f"{args.list} names no input besides OUTPUT")
    with SparkContext(conf=SparkConf().setAppName("mpconv merge")) as spark:
        partitions = args.partitions or spark.defaultParallelism
        partial_results = spark.parallelize(inputs, partitions).mapPartitions(merger.merge_files)
        depth = max(2, math.ceil(math.log(partitions, FAN_IN)))
        total = partial_results.treeReduce(merger.merge_pair, depth)
    earlier = [f"--weighted-input={line}" for line in totals]
    sys.stdout.buffer.write(merger.run("-", *earlier, "--output", args.output, stdin=total))


if __name__ == "__main__":
    main()
