"""Hand memory back to the system once a crowd has gone."""

import ctypes
import gc

CROWD = 50

# Only glibc has this, and only glibc needs it.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


class MemoryTide:
    """Closed sockets and rooms are cycles, which a quiet process may not collect for hours."""

    def __init__(self) -> None:
        self._peak = 0

    def follow(self, connections: int) -> None:
        if self._peak >= CROWD and connections <= self._peak // 10:
            self._peak = 0
            gc.collect()
            if _trim is not None:
                _trim(0)
        self._peak = max(self._peak, connections)
