"""Finds the same nest, array and count in profiles of one program at several sizes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from portcast.profiler.profile import Profile

Key = tuple[Any, ...]
NestFields = dict[str, Any]  # a profile or a part of one, as `model_dump` gives it
TOP: Key = ("nest",)  # the path of what is outside every nest
PATH_PARTS = 5  # of a nest's key: its parent's key, its file, line and function, and a count of equals
MANY_CALLS = 100  # a smaller count of library calls says more of which places drew a sample
OWN_WORK = "own work"
LEAST = {"divergence": 0.0, "imbalance": 1.0}  # ratios, and what each is on perfectly even work
_LOOP_COUNTS = ("invocations", "iterations", "flops", "bytes_in", "bytes_out")


def numbered(items: list[NestFields], *names: str) -> Iterator[tuple[Key, NestFields]]:
    """Each item with a key that the same item has in another profile: these fields, and a count of equals."""
    seen: Counter[Key] = Counter()
    for item in items:
        key = tuple(item[name] for name in names)
        seen[key] += 1
        yield (*key, seen[key]), item


def nest_paths(profile: NestFields) -> Iterator[tuple[Key, NestFields]]:
    """Each nest with a key that the same nest has in another profile. It starts with its parent's key."""
    paths: dict[int | None, Key] = {None: TOP}
    for key, nest in numbered(profile["nests"], "parent", "file", "line", "function"):
        paths[nest["id"]] = (paths[nest["parent"]], *key[1:-1], nest.get("number", key[-1]))
        yield paths[nest["id"]], nest


def aligned(profile: Profile, largest: NestFields) -> NestFields:
    """The profile's fields, with each nest numbered as its like is in the largest profile.

    Several nests may share one place, as the copies of a structure do, and a small run lists fewer of them.
    """
    content = profile.model_dump()
    theirs: dict[Key, list[tuple[Key, NestFields]]] = defaultdict(list)
    for path, nest in nest_paths(largest):
        theirs[path[:-1]].append((path, nest))
    ours: dict[Key, list[NestFields]] = defaultdict(list)
    for nest in content["nests"]:
        ours[nest["parent"], nest["file"], nest["line"], nest["function"]].append(nest)
    paths: dict[int | None, Key] = {None: TOP}
    for (parent, *place), nests in ours.items():  # parents come first
        likes = theirs[paths[parent], *place]
        numbers = dict(enumerate(path[-1] for path, _ in likes))
        if likes and len(likes) != len(nests):
            free, numbers = numbers, {}
            # The most alike go first. Among equals, the order of the source decides.
            for _, ours_at, theirs_at in sorted(
                (_unlikeness(nest, like), i, j)
                for i, nest in enumerate(nests)
                for j, (_, like) in enumerate(likes)
            ):
                if ours_at not in numbers and theirs_at in free:
                    numbers[ours_at] = free.pop(theirs_at)
        for index, nest in enumerate(nests):
            nest["number"] = numbers.get(index, -1 - index)
            paths[nest["id"]] = (paths[parent], *place, nest["number"])
    return content


def _unlikeness(nest: NestFields, other: NestFields) -> float:
    """Other accesses count most. Then the nearer counts win."""
    ours, theirs = (
        {(one["kind"], one["name"], one["line"]) for one in side["accesses"]} for side in (nest, other)
    )
    apart = sum(abs(math.log((1 + nest[name]) / (1 + other[name]))) for name in _LOOP_COUNTS)
    return 10 * len(ours ^ theirs) / max(1, len(ours | theirs)) + apart


def _users(profile: NestFields) -> dict[int, set[Key]]:
    users: dict[int, set[Key]] = defaultdict(set)
    for path, nest in nest_paths(profile):
        for place, access in numbered(nest["accesses"], "kind", "name", "line"):
            for array in access["arrays"]:
                users[array].add((path, place))
    return users


def same_arrays(profile: NestFields, largest: NestFields) -> dict[int, int]:
    """The id that each array has in the largest profile, if it is there.

    A name can change with the loops that are listed, so the accesses, and then the size, stand in for it.
    """
    named = {key: array["id"] for key, array in numbered(largest["arrays"], "name")}
    same = {array["id"]: named[key] for key, array in numbered(profile["arrays"], "name") if key in named}
    taken = set(same.values())
    free = {array["id"]: array["size_bytes"] for array in largest["arrays"] if array["id"] not in taken}
    if not free:
        return same
    ours, theirs = _users(profile), _users(largest)
    for array in (array for array in profile["arrays"] if array["id"] not in same):
        likeness = {
            id: (len(ours[array["id"]] & theirs[id]), size == array["size_bytes"])
            for id, size in free.items()
        }
        if likeness and any(likeness[best := max(likeness, key=likeness.__getitem__)]):
            same[array["id"]] = best
            del free[best]
    return same


def _of(key: Key, holder: NestFields, *names: str) -> Iterator[tuple[Key, NestFields, str]]:
    return (((*key, name), holder, name) for name in names)


def _of_loop(key: Key, loop: NestFields) -> Iterator[tuple[Key, NestFields, str]]:
    yield from _of(key, loop, *_LOOP_COUNTS)
    yield from _of(key, loop["operations"], *(name for name, count in loop["operations"].items() if count))


def counts_of(profile: NestFields, arrays: dict[int, int]) -> Iterator[tuple[Key, NestFields, str]]:
    """Every number that depends on the size: its key, and the mapping and name under which it is kept.

    `arrays` gives the arrays' ids in the largest profile.
    """

    def of_touches(key: Key, owner: NestFields) -> Iterator[tuple[Key, NestFields, str]]:
        for touch in owner["touches"]:
            place = (*key, "touch", arrays.get(touch["array"]), touch["where"])
            yield from _of(place, touch, "visits", "bytes_read", "bytes_written")

    for array in profile["arrays"]:
        yield from _of(("array", arrays.get(array["id"])), array, "size_bytes")
    yield from of_touches(TOP, profile)
    for key, message in numbered(profile["messages"], "file", "line", "routine"):
        yield from _of(("message", *key), message, "calls")
        for place, buffer in numbered(message["buffers"], "direction", "argument"):
            yield from _of(("message", *key, *place), buffer, "calls", "total_bytes")
    for part in profile["spent"]:
        if part["calls"] >= MANY_CALLS and part["nest"] is None:
            yield from _of(("spent", part["function"], part["library"], part["call"]), part, "calls")
    for key, loop in numbered(profile["loops"], "file", "line", "function"):
        yield from _of_loop(("loop", *key), loop)
    for path, nest in nest_paths(profile):
        yield from _of_loop(path, nest)
        yield from _of(path, nest, *LEAST)
        yield from of_touches(path, nest)
        if call := nest["call"]:
            yield from _of((*path, "size"), call["sizes"], *call["sizes"])
        for place, access in numbered(nest["accesses"], "kind", "name", "line"):
            yield from _of((*path, "access", *place), access, "count")
        for place, reduction in numbered(nest["reductions"], "name"):
            yield from _of((*path, "reduction", *place), reduction, "cells", "updates")
        for use in nest["arrays"]:
            yield from _of((*path, "use", arrays.get(use["array"])), use, "bytes_in", "bytes_out")
