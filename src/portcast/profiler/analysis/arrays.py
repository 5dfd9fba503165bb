"""The arrays of a profile: their names, and what touches them outside the listed nests."""

import math
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from portcast.profiler.analysis.footprints import footprint
from portcast.profiler.analysis.liveness import any_live_after
from portcast.profiler.analysis.naming import declared_name
from portcast.profiler.analysis.trace import Allocation, Bytes
from portcast.profiler.analysis.tree import Called, Executed, Node, Scope, order_of, position_of
from portcast.profiler.gcc.facts import TEMPORARY
from portcast.profiler.profile import Array, ArrayUse, Touch
from portcast.profiler.profile.languages import FORTRAN_FILE

_ONLY_READS = re.compile(r".*(write|printf|puts|send|ostream|strlen|strcmp).*", re.IGNORECASE)


class _Visit(NamedTuple):
    array: Allocation
    visits: int
    where: str
    follows: int
    call: str = ""


class _Vote(NamedTuple):
    """A site's name for an array. The least is the best."""

    is_shared: bool  # the site touches several arrays
    depth: int
    minus_times: int
    name: str
    where: str


def _origin(array: Allocation) -> tuple[str, str]:
    """The name that it was declared or allocated under, and where."""
    function = array.context.function
    if array.declared:
        return function.sites[array.index].name, function.name
    context, call = array.context, function.calls[array.index]
    # A helper such as `xmalloc` returns the block, and its caller names it.
    while (
        context.parent
        and sum(bool(other.allocation or other.result) for other in context.function.calls) == 1
    ):
        if not (outer := context.parent.function.calls[context.call]).result:
            break
        context, call = context.parent, outer
    name = call.result if call.blocks_counter is None else TEMPORARY
    return name, str(position_of(context, call.place))


def _written_name(executed: Executed) -> str:
    """The source's name for the array at a site, where the optimiser has lost it."""
    use = "store" if executed.site.kind == "store" else "load"
    mentions = executed.context.function.mentions(executed.site.place)
    spellings = [
        one.spellings[-1] for one in (mentions[-1] if mentions else []) if one.use == use and one.spellings
    ]
    names = {spelling.name for spelling in spellings if spelling.is_array}
    return names.pop() if len(names) == 1 else ""


def _is_helpers_name(array: Allocation, own: str, votes: list[_Vote]) -> bool:
    """A helper that allocates its argument knows it as `array`, and only its caller has the true name."""
    if array.declared or not own.isidentifier() or not votes or any(vote.name == own for vote in votes):
        return False
    return min(votes).depth < len(array.context.user_place(array.context.function.calls[array.index].place))


def _serves_one_statement(array: Allocation, votes: list[_Vote]) -> bool:
    """gfortran's temporaries often lose their name, and would get that of an array in their statement."""
    where = _origin(array)[1]
    return bool(FORTRAN_FILE.fullmatch(where.rpartition(":")[0])) and all(
        vote.where == where for vote in votes
    )


def _names(program: Scope, arrays: Collection[Allocation]) -> dict[Allocation, str]:
    # Callees know an array by their parameters' names, so the name used nearest to `main` is taken.
    votes: dict[Allocation, list[_Vote]] = defaultdict(list)
    for executed in program.all_sites:
        if any(array in arrays for array in executed.arrays):
            depth, name = declared_name(executed) or (
                len(executed.context.user_place(executed.site.place)),
                executed.site.name or _written_name(executed),
            )
            for array in executed.arrays if name else []:
                votes[array].append(
                    _Vote(len(executed.arrays) > 1, depth, -executed.times, name, str(executed.position))
                )
    results = Counter(_origin(array)[0] for array in arrays)
    names = {}
    for array in arrays:
        own = _origin(array)[0]  # not if a helper allocates several arrays under one name
        is_unique = array.declared or results[own] == 1 or own == TEMPORARY
        if own and is_unique and not _is_helpers_name(array, own, votes[array]):
            names[array] = own
        elif not own and _serves_one_statement(array, votes[array]):
            names[array] = TEMPORARY
        else:
            names[array] = min(votes[array]).name if votes[array] else "an array"
        if names[array] == TEMPORARY:
            names[array] = f"a temporary of {_origin(array)[1]}"
    repeats, seen = Counter(names.values()), Counter[str]()
    for array, name in names.items():
        if repeats[name] > 1 or name == "an array":
            seen[name] += 1
            where = _origin(array)[1]
            names[array] = f"{name} #{seen[name]}" + ("" if name.endswith(where) else f" ({where})")
    return names


class UsedArrays:
    """Those that the listed nests use."""

    def __init__(self, program: Scope, listed: Iterable[Node]) -> None:
        self._listed = dict.fromkeys(listed)
        used = dict.fromkeys(array for node in self._listed for array in footprint(node).arrays if array)
        self.ids = {array: number for number, array in enumerate(used)}
        self.records = [
            Array(id=self.ids[array], name=name, size_bytes=array.size_bytes)
            for array, name in _names(program, used).items()
        ]

    def uses(self, node: Node) -> list[ArrayUse]:
        stores: dict[Allocation, list[Executed]] = defaultdict(list)
        for executed in node.all_sites:
            for array in executed.arrays if executed.site.kind in ("store", "update") else []:
                stores[array].append(executed)
        return [
            ArrayUse(
                array=self.ids[array],
                bytes_in=round(read),
                bytes_out=round(written),
                live_after=not written or any_live_after(node, stores[array]),
            )
            for array, (read, written) in footprint(node).arrays.items()
            if array and (read or written)
        ]

    def touches(self, scope: Scope) -> list[Touch]:
        unlisted = [child for child in scope.children if child not in self._listed]
        listed = [child.order for child in scope.children if child in self._listed]
        moved: dict[_Visit, list[Bytes]] = defaultdict(list)
        for child in unlisted:
            for array, amounts in footprint(child).arrays.items():
                if array:
                    visit = _Visit(array, child.invocations, str(child.position), bisect(listed, child.order))
                    moved[visit].append(amounts)
        handed = [e for child in unlisted for e in child.all_sites if e.site.kind == "pointer"]
        for executed in scope.sites + handed:
            for array in executed.arrays:
                amounts, call = _moved(executed, array)
                visits = math.ceil(executed.times / len(executed.arrays))
                follows = bisect(listed, order_of(executed.context, executed.site.place))
                moved[_Visit(array, visits, str(executed.position), follows, call)].append(amounts)
        touches = []
        for visit, parts in moved.items():
            read, written = (
                round(min(visit.array.size_bytes, sum(side))) for side in zip(*parts, strict=True)
            )
            if visit.array in self.ids and (read or written):
                fields = visit._asdict() | {"array": self.ids[visit.array]}
                touches.append(Touch(**fields, bytes_read=read, bytes_written=written))
        return touches


def _moved(executed: Executed, array: Allocation) -> tuple[Bytes, str]:
    """What one execution moves, and the library function if that is taken to use the whole array."""
    site, each = executed.site, executed.total_bytes / executed.times
    if site.call is None:
        return (Bytes(written=each) if site.kind == "store" else Bytes(read=each)), ""
    called = Called(executed.context, executed.context.function.calls[site.call])
    size = 0 if not called.is_opaque else array.size_bytes if site.meter is None else each
    name = (called.call.name or "a function pointer") if site.meter is None else ""
    return Bytes(size, 0 if _ONLY_READS.fullmatch(called.call.name) else size), name
