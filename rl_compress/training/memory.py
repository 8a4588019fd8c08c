"""Limiting a long run's memory."""

import ctypes
import platform


def return_free_memory() -> None:
    """Batches of many shapes fragment glibc's heap, which otherwise grows with the steps."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
