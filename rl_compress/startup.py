"""Settings for a process of our own: the command, or one of its workers. The Python API leaves them alone."""

import atexit
import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_rarely() -> None:
    """torch and spaCy make a million lasting objects, and scanning them again and again takes a third of start-up."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
