"""A guess at a larger input from one profile, to tell a hopeless program from a small input."""

from typing import TypeVar

from portcast.advice.planning.program import Program
from portcast.profiler.profile import Nest, Operations, Profile, Record, Touch
from portcast.profiler.profile.tree import trips

AnyRecord = TypeVar("AnyRecord", bound=Record)
FEWEST_THREADS = 64  # a shorter loop is more likely over components or species than over the problem


def widest_kernel(program: Program) -> Nest | None:
    """The hottest candidate, if its threads are likely to grow with the input."""
    hottest = max(program.outermost, key=lambda nest: nest.time_share, default=None)
    if hottest is None or hottest.id in program.calls.inside:
        return None
    most = max(mapping.most_threads(program.tree) for mapping in program.ports[hottest.id])
    return hottest if most >= FEWEST_THREADS else None


def widened(program: Program, profile: Profile, factor: int) -> Profile:
    """Each candidate has `factor` times the iterations, and the data of its iterations grows with them.

    The host's time and its use of that data grow as much, so that nothing is gained but fuller launches.
    """
    tree, tops = program.tree, {nest.id for nest in program.outermost}
    inside = {inner.id for top in program.outermost for inner in tree.within(top)} - tops
    growing = {
        use.array
        for top in program.outermost
        for use in top.arrays
        if max(use.bytes_in, use.bytes_out) >= trips(top)
    }

    def touched(touches: list[Touch]) -> list[Touch]:
        return [
            _times(one, factor, "bytes_read", "bytes_written") if one.array in growing else one
            for one in touches
        ]

    def wider(original: Nest) -> Nest:
        nest = _times(original, factor, "flops", "masked_operations")
        nest.operations = _times(nest.operations, factor, *Operations.model_fields)
        nest.touches = touched(nest.touches)
        if nest.id in inside or nest.id in tops:
            nest.iterations *= factor
            nest.accesses = [_times(one, factor, "count") for one in nest.accesses]
            nest.reductions = [_times(one, factor, "updates") for one in nest.reductions]
        if nest.id in inside:
            nest.invocations *= factor
            return nest
        nest.bytes_in += (factor - 1) * sum(use.bytes_in for use in nest.arrays if use.array in growing)
        nest.bytes_out += (factor - 1) * sum(use.bytes_out for use in nest.arrays if use.array in growing)
        nest.arrays = [
            _times(use, factor, "bytes_in", "bytes_out") if use.array in growing else use
            for use in nest.arrays
        ]
        return nest

    larger = _times(profile, factor, "cpu_seconds")
    larger.all_cores_seconds = profile.all_cores_seconds and factor * profile.all_cores_seconds
    larger.arrays = [
        _times(one, factor, "size_bytes") if one.id in growing else one for one in profile.arrays
    ]
    larger.messages = [_times(one, factor, "seconds") for one in profile.messages]
    for message in larger.messages:
        message.buffers = [_times(one, factor, "total_bytes") for one in message.buffers]
    larger.touches, larger.nests = touched(profile.touches), list(map(wider, profile.nests))
    return larger


def _times(record: AnyRecord, factor: int, *names: str) -> AnyRecord:
    """A copy that shares the record's other fields."""
    return record.model_copy(update={name: factor * getattr(record, name) for name in names})
