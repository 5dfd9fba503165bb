"""Code that portcast cannot see: its time, and the arrays that it is taken to use."""

import re
from collections.abc import Iterator

from portcast.profiler.profile import Nest, Profile, Spent, Touch
from portcast.profiler.profile.output_libraries import OUTPUT_CALL, OUTPUT_FILE
from portcast.profiler.profile.tree import NestTree

NOTABLE_SHARE = 0.01
# What these do is known, and stays on the host: memory, input and output, threads, messages and loading.
_RUNTIME = re.compile(
    r"(lib(c|m|mvec|gomp|omp|gcc_s|pthread|quadmath|rt|dl|stdc\+\+|mpi\w*|open-pal|open-rte|pmix|hwloc)|ld|linux-vdso)"
    r"[.-].*|mca_.*"
)
_FORTRAN_ARRAY_WORK = re.compile(
    r"_gfortran_[ms]?(matmul|sum|product|m(ax|in)(val|loc)|norm2|[ce]o?shift|spread|reshape|transpose|pack|unpack|count)\d?_.*"
)


def is_unseen(part: Spent) -> bool:
    # The call's name also covers a library that is linked statically, and the compression that it calls.
    if OUTPUT_FILE.fullmatch(part.library) or OUTPUT_CALL.fullmatch(part.call):
        return False
    if part.library.startswith("libgfortran"):
        return bool(_FORTRAN_ARRAY_WORK.fullmatch(part.call))
    return bool(part.library) and not _RUNTIME.fullmatch(part.library)


def is_system(part: Spent) -> bool:
    """Time in a known library, other than for maths."""
    return bool(part.library) and not is_unseen(part) and not part.library.startswith(("libm.", "libmvec."))


def library_name(part: Spent) -> str:
    """Without the version and the platform that a shared library's file is named with."""
    return re.sub(r"(\.(cpython|abi3)[^.]*)?\.so[.\d]*$", "", part.library)


def unseen_parts(profile: Profile) -> list[Spent]:
    """A profile that does not say where its libraries were called has them outside every nest."""
    parts = profile.spent or [
        Spent(nest=None, function="", library=library, time_share=share)
        for library, share in profile.libraries.items()
    ]
    return [part for part in parts if is_unseen(part)]


def with_unseen_uses(profile: Profile, unnamed: int) -> Profile:
    """Unseen code that runs between kernels is taken to read and write all their arrays, every time.

    That is code which calls the loops, as Python does. It is also a library that takes time although it is
    handed no array, so that it must have kept their addresses. `unnamed` is memory in no listed array.
    """
    tree, parts = NestTree(profile), unseen_parts(profile)
    added = {
        owner: list(_uses(profile, tree, owner, [one for one in parts if one.nest == owner], unnamed))
        for owner in {part.nest for part in parts}
    }
    nests = [
        nest.model_copy(update={"touches": nest.touches + added[nest.id]}) if nest.id in added else nest
        for nest in profile.nests
    ]
    return profile.model_copy(update={"nests": nests, "touches": profile.touches + added.get(None, [])})


def without_unseen_uses(profile: Profile) -> Profile:
    """As if the unseen code had been ported too, so that the arrays that it is handed need no copies."""
    calls = {part.call for part in unseen_parts(profile)} - {""}

    def kept(touches: list[Touch]) -> dict[str, list[Touch]]:
        return {"touches": [touch for touch in touches if touch.call not in calls]}

    nests = [nest.model_copy(update=kept(nest.touches)) for nest in profile.nests]
    return profile.model_copy(update={"nests": nests, **kept(profile.touches)})


def _uses(
    profile: Profile, tree: NestTree, owner: int | None, parts: list[Spent], unnamed: int
) -> Iterator[Touch]:
    around = None if owner is None else tree.nests[owner]
    trips = around.iterations if around else max(1, profile.processes)
    handed = {touch.call for touch in (around.touches if around else profile.touches)}
    blind = [
        part
        for part in parts
        if part.calls > 1 and part.call not in handed and part.time_share >= NOTABLE_SHARE
    ]
    where = library_name(max(parts, key=lambda part: part.time_share))
    inner = tree.children[owner]
    for place, nest in enumerate(inner, 1):
        if nest.invocations > trips:
            yield from _whole_use(nest, nest.invocations, where, place, unnamed)
        elif blind:
            visits = min(nest.invocations, max(part.calls for part in blind))
            yield from _whole_use(nest, visits, blind[0].call, len(inner), unnamed)


def _whole_use(nest: Nest, visits: int, where: str, follows: int, unnamed: int) -> Iterator[Touch]:
    sizes = {use.array: (use.bytes_in, use.bytes_out) for use in nest.arrays}
    listed_in, listed_out = (sum(pair[side] for pair in sizes.values()) for side in (0, 1))
    sizes[unnamed] = nest.bytes_in - listed_in, nest.bytes_out - listed_out
    for array, pair in sizes.items():
        if (size := max(pair)) > 0:
            yield Touch(
                array=array, visits=visits, bytes_read=size, bytes_written=size, where=where, follows=follows
            )
