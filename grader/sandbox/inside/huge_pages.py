"""Put the parent's memory in pages of 2 MB. A fork and an exit go through every page, so fewer pages are quicker.

The parent (parent.py) is the process that has imported the libraries, and is copied by a fork for each student. Memory
usually comes in pages of 4 kB. The parent calls `set_room_aside` before its imports, and `collapse` after them. This
affects only the speed.
"""

import ctypes
from pathlib import Path

MADV_COLLAPSE = 25  # a Linux older than 6.1 ignores this advice
ROOM = 60 * 2**20  # bytes, about what the objects of pandas, SciPy and scikit-learn take
SMALL_OBJECT = 512  # bytes, the largest that Python keeps in its own arenas
_anchors: list[bytes] = []  # a few objects that are kept for ever, so that each arena stays in use


def set_room_aside() -> None:
    """Have Python take the room for its objects in one stretch, before large libraries are imported.

    It takes arenas of 1 MB as it needs them. Those would lie between the libraries' files, too small for a huge page.
    """
    filling = [bytes(SMALL_OBJECT - b"".__sizeof__()) for _ in range(ROOM // SMALL_OBJECT)]
    _anchors.extend(filling[::1000])  # Python gives back an arena that is wholly empty


def collapse() -> None:
    """Ask Linux for huge pages wherever this process has writable memory that is not a file's."""
    madvise = ctypes.CDLL(None).madvise
    # Each line has a range of addresses, its rights, three more fields, and the name of any file that it shows.
    for line in Path("/proc/self/maps").read_text().splitlines():
        addresses, rights, _, _, _, *name = line.split()
        if rights == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in addresses.split("-"))
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), MADV_COLLAPSE)
