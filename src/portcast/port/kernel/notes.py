"""What the report says of a kernel's rewrites."""

from collections.abc import Iterator

from portcast.advice.text.units import listed
from portcast.port.kernel.asides import notes_on_asides
from portcast.port.kernel.kernel import POOL_BYTES, Pool, PortedLoop
from portcast.port.kernel.pointer_calls import pointer_calls

_LARGE_BYTES = 1024  # of one thread's own arrays


def _elements(pool: Pool) -> str:
    extents = " * ".join(one if one.isalnum() else f"({one})" for one in pool.lengths[0])
    return f"a `{pool.word}` of `{extents}` elements"


def _called_by_name(kernel: PortedLoop) -> list[str]:
    code, own = kernel.listing.code, kernel.listing.events(kernel.statement)
    calls = [one for call, one in code.shared(pointer_calls, kernel.listing.function).items() if call in own]
    calls += [one for routine in kernel.routines for one in code.shared(pointer_calls, routine).values()]
    return sorted({f"`{one.callee.name}`" for one in calls})


def notes_on(kernel: PortedLoop) -> Iterator[str]:
    place, roles = kernel.listing.where(kernel.statement), kernel.launches[0].roles
    yield from notes_on_asides(kernel.listing, kernel.statement)
    copies = [f"its own {listed([f'`{one.word}`' for one in roles.scratch])}"] if roles.scratch else []
    if pools := [*copies, *dict.fromkeys(map(_elements, kernel.pools))]:
        yield (
            f"Each iteration at {place} gets {' and '.join(pools)}. Each launch allocates that for all its "
            f"iterations, up to {POOL_BYTES >> 20} MB on the host and on the device, and runs any more in "
            "batches. The forecast leaves out the time to allocate."
        )
    if names := _called_by_name(kernel):
        yield (
            f"The patch calls {listed(names)} by name, since the pointers can lead to nothing else. "
            "Write it again if you give them other targets."
        )
    if roles.private_bytes >= _LARGE_BYTES:
        owner = "team" if kernel.launches[0].level == "teams" else "thread"
        yield (
            f"Each {owner} at {place} has {roles.private_bytes / 1024:.0f} KB of arrays of its own, or as "
            f"many MB for 1,024 {owner}s. The device's limit on a stack may have to be raised."
        )
    if roles.extremes or roles.scan:
        yield (
            f"The kernel at {place} passes over its data twice, to "
            f"{'keep the sums in order' if roles.scan else 'find a position'}. The forecast counts one pass."
        )
    if any(one.values for one in kernel.failures):
        yield f"If several iterations at {place} fail an error check, its message may be that of any of them."
