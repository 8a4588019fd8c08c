"""Limiting a long run's memory."""

import ctypes
import os
import platform


def limit_kernel_cache() -> None:
    """oneDNN keeps kernels for the last 1,024 shapes of batch, and more steps meet more shapes. Call it before any."""
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")


def return_free_memory() -> None:
    """Batches of many shapes fragment glibc's heap, which otherwise grows with the steps."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
