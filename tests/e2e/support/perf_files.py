"""perf.data files made record by record, for what no machine at hand can record."""
import struct
import subprocess
from dataclasses import dataclass

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER = (
    1 << bit for bit in range(13))
IDENTIFIER = 1 << 16
USUAL = IP | TID | TIME
ANY_BRANCH, CALLS_ONLY, BRANCH_CALL_STACK, HARDWARE_INDEX = 1 << 3, 1 << 4, 1 << 11, 1 << 17
KERNEL_FRAMES, USER_FRAMES, DEFERRED_FRAMES = 2**64 - 128, 2**64 - 512, 2**64 - 640
IN_KERNEL, IN_PROGRAM, IN_GUEST = 1, 2, 5
ATTRIBUTE_BYTES = 128
NO_USER, NO_KERNEL = 1 << 4, 1 << 5


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    data = text.encode() + b"\0"
    return data + bytes(-len(data) % 8)


def record(kind, body=b"", misc=2):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


ROUND = record(68)


def build_id_record(path, build_id):
    return record(67, struct.pack("<i20sI", -1, build_id, len(build_id)) + padded(path), misc=2 | 1 << 15)


@dataclass
class Event:
    name: str = "cycles:u"
    fields: int = USUAL
    id: int = 1
    branch_kinds: int = ANY_BRANCH
    read_format: int = 0
    config: int = 0
    excluded: int = 0

    def attribute(self):
        has_trailers = 1 << 18
        start = struct.pack("<II5Q24xQ", 0, ATTRIBUTE_BYTES, self.config, 1000, self.fields, self.read_format,
                            has_trailers | self.excluded,
                            self.branch_kinds if self.fields & BRANCH_STACK else 0)
        return start.ljust(ATTRIBUTE_BYTES, b"\0")

    def chosen(self, *parts):
        return b"".join(data for field, data in parts if self.fields & field)

    def change(self, kind, body, time, misc=2, thread=0):
        trailer = self.chosen((TID, words(thread << 32)), (TIME, words(time)), (ID, words(self.id)),
                              (STREAM_ID, words(5)), (CPU, words(3)), (IDENTIFIER, words(self.id)))
        return record(kind, body + trailer, misc)

    def mmap(self, path, start, size, offset=0, pid=7, time=0, build_id=None, is_code=True):
        identity = struct.pack("<I20s", len(build_id), build_id) if build_id else bytes(24)
        body = struct.pack("<iiQQQ", pid, pid, start, size, offset) + identity + words(5) + padded(path)
        return self.change(10, body, time, misc=2 | (not is_code) << 13 | bool(build_id) << 14)

    def fork(self, pid, parent, time):
        return self.change(7, struct.pack("<4iQ", pid, parent, pid, parent, time), time)

    def rename(self, pid, time, by_exec):
        return self.change(3, struct.pack("<ii", pid, pid) + padded("other"), time, misc=by_exec << 13)

    def user_frames(self, cookie, frames, time, pid=7):
        return self.change(22, words(cookie, len(frames), *frames), time, thread=pid + 1)

    def counter_values(self):
        times, extras = (self.read_format & 0b11).bit_count(), (self.read_format & 0b10100).bit_count()
        if self.read_format & 0b1000:
            return words(2, *[9] * (times + 2 * (1 + extras)))
        return words(*[9] * (1 + times + extras))

    def sample(self, address, pid=7, time=10, chain=(), branches=(), period=1000, mode=IN_PROGRAM, counters=None):
        index = words(31) if self.branch_kinds & HARDWARE_INDEX else b""
        history = words(len(branches)) + index + b"".join(words(*branch, 2) for branch in branches)
        return record(9, self.chosen(
            (IDENTIFIER, words(self.id)), (IP, words(address)), (TID, struct.pack("<ii", pid, pid + 1)),
            (TIME, words(time)), (ADDR, words(99)), (ID, words(self.id)), (STREAM_ID, words(5)), (CPU, words(3)),
            (PERIOD, words(period)), (READ, counters or self.counter_values()), (CALLCHAIN, words(len(chain), *chain)),
            (RAW, struct.pack("<I12s", 12, b"raw")), (BRANCH_STACK, history), (REGS_USER, words(0))), mode)


def event_names(events):
    entries = [event.attribute() + struct.pack("<II64s", 1, 64, event.name.encode()) + words(event.id)
               for event in events]
    return struct.pack("<II", len(events), ATTRIBUTE_BYTES) + b"".join(entries)


def as_file(events, records, build_ids=None):
    data = b"".join(records)
    ids_at = 104
    events_at = ids_at + 8 * len(events)
    table = b"".join(event.attribute() + words(ids_at + 8 * number, 8) for number, event in enumerate(events))
    data_at = events_at + len(table)
    features = {2: b"".join(build_id_record(*entry) for entry in (build_ids or {}).items()), 3: b"a host's name",
                12: event_names(events)}
    at, sections = data_at + len(data) + 16 * len(features), b""
    for content in features.values():
        sections += words(at, len(content))
        at += len(content)
    header = b"PERFILE2" + words(104, ATTRIBUTE_BYTES + 16, events_at, len(table), data_at, len(data), 0, 0,
                                 sum(1 << bit for bit in features), 0, 0, 0)
    return header + words(*(event.id for event in events)) + table + data + sections + b"".join(features.values())


def as_pipe(events, records):
    start = [record(64, event.attribute() + words(event.id)) for event in events]
    return b"PERFILE2" + words(16) + b"".join([*start, record(80, words(12) + event_names(events)), *records])


def compressed(records, newer=False, piece=100):
    """One zstd stream, cut into records with no regard for those within."""
    stream = subprocess.run(["zstd", "-c"], input=b"".join(records), capture_output=True, check=True).stdout
    pieces = [stream[at:at + piece] for at in range(0, len(stream), piece)]
    if newer:
        return [record(83, words(len(data)) + data + bytes(-len(data) % 8)) for data in pieces]
    return [record(81, data) for data in pieces]
