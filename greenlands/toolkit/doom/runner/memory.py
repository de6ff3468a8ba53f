"""Keep a process that handles states from giving their memory back after every one."""

import functools

_BLOCK_BYTES = 30 * 1024 * 1024


@functools.cache
def keep_freed_memory() -> None:
    """Free one large block, which is never touched and so costs nothing.

    glibc returns free memory to the system once there is twice as much of it as the largest block
    ever freed (see M_MMAP_THRESHOLD in mallopt(3)). A few copies of one state pass that mark, and
    faulting their pages in again for the next state takes longer than Doom takes to draw it.
    """
    bytes(_BLOCK_BYTES)
