"""The lit features that say what this kernel offers to an allocator."""

import mmap
from pathlib import Path

MADV_GUARD_INSTALL = 102


def features(params):
    """`--param markers=0` acts as if the kernel had no guard markers."""
    found = set()
    if params.get("markers") != "0":
        try:
            mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_SHARED).madvise(MADV_GUARD_INSTALL)
            found.add("shared-markers")
        except OSError:
            pass
    # Reaching a higher limit takes too much memory.
    if int(Path("/proc/sys/vm/max_map_count").read_text()) == 65530:
        found.add("default-map-count")
    return found


def options(params):
    """The BACKSTOP_OPTIONS that every test starts from."""
    # The symbolizer takes longer than all else that a test does.
    markers = ["heap_guard_markers=0"] if params.get("markers") == "0" else []
    return ["symbolize=0", *markers]
