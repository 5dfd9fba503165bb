"""Keeps the bytes of a scaled profile within the arrays that hold them."""

from collections import defaultdict
from collections.abc import Collection

from portcast.profiler.profile import Nest, Profile, Touch
from portcast.profiler.profile.matching import Key

MOSTLY_LISTED = 0.9  # the share of a nest's bytes in known arrays from which those bound its growth
SIDES = ("bytes_in", "bytes_out")


def keep_within_arrays(scaled: Profile, largest: Profile, paths: list[Key], exact: Collection[Key]) -> None:
    """Scattered accesses reach more of an array as a run grows, until they have reached all of it.

    `exact` has the keys of the counts whose curve gives them in every profile.
    """
    before = {array.id: array.size_bytes for array in largest.arrays}
    arrays = {array.id: array for array in scaled.arrays}

    def most(array: int, known: int) -> int | None:
        # One place may allocate many blocks, or one for each rank, and the size is that of one.
        size = arrays[array].size_bytes
        return round(size * max(1, known / before[array])) if before[array] else None

    def bound_touches(touches: list[Touch], seen: list[Touch]) -> None:
        for touch, old in zip(touches, seen, strict=True):
            if (limit := most(touch.array, max(old.bytes_read, old.bytes_written))) is not None:
                touch.bytes_read = min(touch.bytes_read, limit)
                touch.bytes_written = min(touch.bytes_written, limit)

    # A container that doubles has a rough curve, and an exact sweep of it knows its size better.
    for path, nest, old in zip(paths, scaled.nests, largest.nests, strict=True):
        for use, seen in zip(nest.arrays, old.arrays, strict=True):
            for side in SIDES:
                rough = ("array", use.array, "size_bytes") not in exact
                swept = old.footprint_exact and (*path, "use", use.array, side) in exact
                if rough and swept and getattr(seen, side) <= before[use.array]:
                    arrays[use.array].size_bytes = max(arrays[use.array].size_bytes, getattr(use, side))

    bound_touches(scaled.touches, largest.touches)
    for path, nest, old in zip(paths, scaled.nests, largest.nests, strict=True):
        bound_touches(nest.touches, old.touches)
        for side in SIDES:
            cut = False
            for use, seen in zip(nest.arrays, old.arrays, strict=True):
                limit = most(use.array, getattr(seen, side))
                if limit is not None and getattr(use, side) > limit:
                    setattr(use, side, limit)
                    cut = True
            if cut or (*path, side) not in exact:
                _bound_total(nest, old, side)
    _bound_loops(scaled, largest)


def _bound_total(nest: Nest, old: Nest, side: str) -> None:
    total, known = getattr(nest, side), getattr(old, side)
    now, listed = (sum(getattr(use, side) for use in one.arrays) for one in (nest, old))
    if known and listed:
        mostly = listed >= MOSTLY_LISTED * known
        limit = now * known / listed if mostly else now + total * (1 - listed / known)
        setattr(nest, side, min(total, round(limit)))


def _bound_loops(scaled: Profile, largest: Profile) -> None:
    """A loop's bytes are a mean over its callers, so they grow no more than they do under any."""
    growth: dict[Key, float] = defaultdict(float)
    for nest, old in zip(scaled.nests, largest.nests, strict=True):
        for side in SIDES:
            key = (nest.file, nest.line, nest.function, side)
            growth[key] = max(growth[key], getattr(nest, side) / max(1, getattr(old, side)))
    for loop, seen in zip(scaled.loops, largest.loops, strict=True):
        for side in SIDES:
            if factor := growth[loop.file, loop.line, loop.function, side]:
                setattr(loop, side, min(getattr(loop, side), round(factor * getattr(seen, side))))
