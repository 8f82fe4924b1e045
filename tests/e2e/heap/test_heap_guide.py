"""The commands of docs/heap.md, from the source to a program whose allocator gets hints."""
import shutil

from support.guides import run_guide
from support.heap_files import RAW, contexts

TABLE_BYTES = 1 << 24


def test_the_guide_ends_in_a_cold_hint_for_the_cold_context_alone():
    shutil.copy(RAW / "service.cpp", "app.cpp")
    shutil.copy(RAW / "allocator.cpp", "allocator.cpp")
    printed = run_guide("docs/heap.md").out
    assert f"{TABLE_BYTES} bytes, hint 1\n64 bytes, hint 128\n" in printed
    assert contexts("combined.profdata") == [("buffer(int) main", 2 * TABLE_BYTES, 2),
                                             ("buffer(int) serve() main", 2100 * 64, 2100)]
    assert contexts("for-clang-19.profdata")[0] == ("buffer(int) main", 7 * TABLE_BYTES, 7)
