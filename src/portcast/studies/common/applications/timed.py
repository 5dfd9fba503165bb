"""The kernels inside a published timer, under the mappings of that port. Every count is from a profile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from portcast.datasets.applications import LogReading, TimedLoop
from portcast.errors import PortcastError
from portcast.forecast.kernel import BLOCK_THREADS, Kernel
from portcast.forecast.lowering import lower
from portcast.forecast.mappings import ThreadMapping, mappings
from portcast.forecast.traffic import Traffic
from portcast.profiler.profile import Nest, Profile
from portcast.profiler.profile.scaling import extrapolate, work
from portcast.profiler.profile.tree import NestTree
from portcast.studies.common.applications.records import place_of
from portcast.studies.common.work import Repetition


def at_size(profiles: Sequence[Profile], size: float) -> Profile:
    return next((one for one in profiles if one.size == size), None) or extrapolate(profiles, size)


def timed_nests(tree: NestTree, loop: TimedLoop) -> list[Nest]:
    found = []
    for nest in (nest for nest in tree.nests.values() if place_of(nest) == loop.at):
        own, *around = map(place_of, tree.around(nest))
        if own not in around and nest.iterations and loop.under in (None, *around):
            found.append(nest)
    if len(found) < max(loop.nth, default=1):
        raise PortcastError(f"the profile has {len(found)} timed loop(s) at {loop.at}")
    return [found[nth - 1] for nth in loop.nth] or found


def port_mapping(tree: NestTree, top: Nest, loop: TimedLoop) -> ThreadMapping:
    inside = sorted(tree.within(top), key=lambda nest: nest.id)

    def chain(places: list[str], nests: list[Nest]) -> tuple[int, ...]:
        ids = {place_of(nest): nest.id for nest in reversed(nests)}
        if missing := set(places) - ids.keys():
            raise PortcastError(f"the loop at {loop.at} has no loop at {min(missing)} inside it")
        return tuple(ids[place] for place in places)

    def chains(places: list[str]) -> Iterator[tuple[int, ...]]:
        """A function with such loops may be called from several places."""
        chain(places, inside)
        for nest in inside:
            if place_of(nest) in places and not set(places) & set(map(place_of, [*tree.around(nest)][1:])):
                yield chain(places, list(tree.within(nest)))

    grid = chain(loop.grid or [loop.at], inside)
    lanes = tuple(one for places in loop.lanes for one in chains(places))
    same = (one.form for one in mappings(tree, top) if (one.grid, one.inner) == (grid, lanes))
    return ThreadMapping(
        top.id,
        "teams" if lanes else next(same, "plain"),
        grid,
        lanes,
        frozenset(loop.atomics),
        loop.block or BLOCK_THREADS,
    )


def port_kernel(tree: NestTree, top: Nest, loop: TimedLoop) -> Kernel:
    kernel = lower(tree, port_mapping(tree, top, loop))
    if loop.most_threads:
        kernel = kernel.on_fewer_threads(loop.most_threads)
    # A sum that the serial code keeps in a register takes one atomic from each thread, in place of a tree.
    lines = set(loop.atomics) - {
        access.line for nest in tree.within(top) for access in nest.accesses if access.kind != "load"
    }
    sums = [Traffic("atomic", "", line, 8, kernel.threads, 0, 8, shared_share=1) for line in sorted(lines)]
    return replace(kernel, traffic=(*kernel.traffic, *sums), reductions=0) if sums else kernel


def timed_work(profile: Profile, reading: LogReading) -> Repetition:
    tree = NestTree(profile)
    timed = [(nest, loop) for loop in reading.loops for nest in timed_nests(tree, loop)]
    times = reading.repeats
    if reading.launches:
        times = reading.launches / sum(nest.invocations for nest, loop in timed if loop is reading.loops[0])
    kernels = [port_kernel(tree, nest, loop) for nest, loop in timed]
    total = sum(work(nest) for nest, _ in timed)
    return Repetition(
        tuple(
            replace(
                kernel,
                launches=kernel.launches * times,
                fast_maths=reading.fast_maths,
                retries_atomics=reading.retries_atomics,
            )
            for kernel in kernels
        ),
        tuple(work(nest) / total for nest, _ in timed),
        tree.footprint_bytes(nest.id for nest, _ in timed),
    )
