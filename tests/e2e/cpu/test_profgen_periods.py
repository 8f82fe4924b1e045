"""profgen weighs each sample by its period."""
import re

import pytest
from support import mpconv
from support.small_programs import instructions, raw_counts, write_recording
from support.tracing import LINES, build, profgen, symbol_ranges


def test_samples_count_by_their_periods_and_keep_their_total():
    ranges = symbol_ranges(build("relay.c", "-O2", "-no-pie", *LINES))
    light, heavy = ranges["smooth"][0], ranges["finish"][0]

    def expected(*counts):
        return {f"{address:x}-{address:x}": count for address, count in zip((light, heavy), counts)}

    write_recording("varied", [(1000, light, ())] * 80 + [(36000, heavy, ())] * 20)
    write_recording("steady", [(7919, light, ())] * 80 + [(7919, heavy, ())] * 20)
    assert re.search(r"Events +Share +Line\n720,000 +90.0% +finish", mpconv("show", "varied", "--binary=app").out)
    assert raw_counts("varied", "-j1") == raw_counts("varied", "-j4") == expected(10, 90)
    assert raw_counts("varied", "--like-llvm") == raw_counts("steady") == expected(80, 20)
    assert raw_counts("steady", "--weighted-input=2,varied", "--like-llvm") == expected(240, 60)
    write_recording("slow", [(9000, light, ())] * 100)
    write_recording("fast", [(1000, heavy, ())] * 100)
    assert raw_counts("slow", "fast") == raw_counts("fast", "slow") == expected(180, 20)
    assert raw_counts("slow", "--weighted-input=9,fast") == expected(500, 500)
    write_recording("damaged", [(2**63, light, ())] * 3)
    assert "periods" in profgen("--binary=app", "damaged", status=2).err


def test_light_samples_at_many_addresses_keep_their_share():
    build("calculator.c", "-O0", "-no-pie", *LINES)
    light = [address for name in symbol_ranges("app") for address, _ in instructions(name)]
    heavy = light.pop()
    write_recording("perf.data", [(1000, address, ()) for address in light] + [(7000, heavy, ())] * len(light))
    counts = raw_counts("perf.data")
    del counts[f"{heavy:x}-{heavy:x}"]
    assert len(light) > 300 and sum(counts.values()) == pytest.approx(len(light) / 4, rel=0.3)
