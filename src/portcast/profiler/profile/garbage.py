"""Keeps Python's collector of garbage from walking a large program's records again and again."""

import atexit
import gc
from functools import cache

_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


@cache
def collect_rarely() -> None:
    """For the rest of the process. Such records are millions of objects, and hardly any is garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Python would otherwise free them one by one as it exits
