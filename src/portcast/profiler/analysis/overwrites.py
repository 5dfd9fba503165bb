"""Judges memory that several iterations of a loop write, and none reads from another.

That is harmless if it is scratch space, or if all the writers agree.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial

from portcast.profiler.analysis.findings import ClauseKind, Finding, Need, at, quoted
from portcast.profiler.analysis.footprints import footprint
from portcast.profiler.analysis.liveness import any_live_after, may_share, overlap, reads_old_contents
from portcast.profiler.analysis.naming import name_of
from portcast.profiler.analysis.storage import Storage
from portcast.profiler.analysis.trace import DependenceKind, SiteUse
from portcast.profiler.analysis.tree import WORD_BYTES, Executed, LoopNode

# Up to this size, it is scratch space unless an inner loop fills it with values that nothing seems to use.
SMALL_SCRATCH_BYTES = 4096
# A larger array is scratch space only if it is read between writes. Otherwise the loop just repeats itself.
# The share is low because the compiler forwards many stored values to their readers.
SCRATCH_READ_SHARE = 1 / 8
# A timing loop may read this many of its results in each iteration, so that the optimiser keeps them.
CHECKSUM_READS = 4
# Where the addresses vary too, this much reading makes it doubtful that the overwriting is a real dependence.
DOUBTFUL_READ_SHARE = 1 / 2


def same_storage(a: Executed, b: Executed) -> bool:
    """Whether a clause for one site's memory would cover the other's. One block may hold several arrays."""
    return may_share(a, b) and (a.site.name == b.site.name or overlap(a, b))


def writers_of(node: LoopNode, first: Executed) -> tuple[Executed, ...]:
    """The nest's stores and updates of the same storage as this one, starting with it.

    A clause names a whole array of structs, so it also covers the stores to their other members.
    """
    found, name = [first], cache(partial(name_of, node))

    def is_covered(known: Executed, other: Executed) -> bool:
        return same_storage(known, other) or bool(name(known).text and name(known).text == name(other).text)

    others = [e for e in node.all_sites if e.site.is_traced and e.site.kind != "load" and e != first]
    by_storage: dict[Storage, list[Executed]] = defaultdict(list)
    for other in others:
        by_storage[other.storage].append(other)
    for known in found:
        for storage, left in by_storage.items():
            if left and storage.may_share(known.storage):
                joining = {other: None for other in left if is_covered(known, other)}
                found += joining
                left[:] = [other for other in left if other not in joining]
    return tuple(found)


@dataclass
class Overwritten:
    node: LoopNode
    writers: tuple[Executed, ...]

    @cached_property
    def _uses(self) -> dict[Executed, SiteUse]:
        uses = self.node.tracing.uses
        return {writer: uses[writer.key] for writer in self.writers if writer.key in uses}

    @cached_property
    def _overwrites(self) -> dict[Executed, int]:
        counts = {
            writer: sum(one.times for one in use.dependences if one.kind == DependenceKind.OUTPUT)
            for writer, use in self._uses.items()
        }
        return {writer: times for writer, times in counts.items() if times}

    @cached_property
    def _read_share(self) -> float:
        return sum(use.overwrites_read for use in self._uses.values()) / sum(self._overwrites.values())

    @cached_property
    def _moves(self) -> bool:
        """Whether the writers that collide go to different addresses in different iterations."""
        earlier = {one.earlier for writer in self._overwrites for one in self._uses[writer].dependences}
        return any(
            use.moves
            for writer, use in self._uses.items()
            if writer in self._overwrites or (writer.context.function, writer.site) in earlier
        )

    @cached_property
    def _written_bytes(self) -> float:
        sites = footprint(self.node).sites
        return sum(sites[writer].written for writer in self.writers if writer in sites)

    def _replaces_its_input(self) -> bool:
        """An iteration that reads the old value before it writes must come before the other writers."""
        return any(
            use.replaces_input or (writer.site.kind == "update" and use.reads_input)
            for writer, use in self._uses.items()
        )

    def _all_agree(self) -> bool:
        agree = all(writer.site.kind == "store" and not use.rewrites for writer, use in self._uses.items())
        # A timing loop also stores the same values again and again, but in the same places.
        return agree and (self._moves or all(writer.times <= self.node.iterations for writer in self.writers))

    def _every_iteration_writes_all(self) -> bool:
        """The runtime counts an iteration at its end, so it misses the last one if the test comes last."""
        counters = self.node.context.counters
        uncounted = any(exit.ends_trip and counters[exit.counter] for exit in self.node.facts.exits)
        uses = self._uses.values()
        most = sum(use.bytes_times_iterations + uncounted * use.bytes_by_invocation for use in uses)
        return 0 < most <= sum(use.bytes_by_iteration for use in uses)

    def _is_filled_whole(self) -> bool:
        """Every iteration writes all of it, so it does not matter where else in it an iteration stores."""
        return self._every_iteration_writes_all() and not all(use.moves for use in self._uses.values())

    def _serves_other_data(self) -> bool:
        """A timing loop also overwrites an array each time, but a large one that it hardly reads."""
        trips = self.node.iterations / self.node.invocations
        uses = self.node.tracing.uses
        is_small = self._written_bytes <= max(SMALL_SCRATCH_BYTES, WORD_BYTES * trips)
        is_reset = self._read_share > 0 and any(one.site.constant or one.is_bulk for one in self.writers)
        reads = sum(use.overwrites_read for use in self._uses.values())
        is_read = reads > CHECKSUM_READS * self.node.tracing.checked_iterations
        return (is_small or is_reset or is_read) and any(
            one.site.is_access
            and one.key in uses
            and uses[one.key].moves
            and not same_storage(one, self.writers[0])
            for one in self.node.all_sites
        )

    def _is_written_whole(self) -> bool:
        first = self.writers[0]
        size = first.site.variable_bytes or sum(array.size_bytes for array in first.arrays)
        return 0 < size <= self._written_bytes

    def _reads_old_contents(self) -> bool:
        return any(
            any(same_storage(load, writer) for writer in self.writers)
            for load in self.node.sharing({writer.storage for writer in self.writers})
            if load.site.kind == "load" and reads_old_contents(self.node, load)
        )

    def findings(self) -> Iterator[Finding]:
        """Yields nothing if the order of the writes matters, for no more particular reason than that."""
        if self._replaces_its_input():
            return
        first = self.writers[0]
        name = quoted(name_of(self.node, first).text, "memory")
        where = at(self.node, first.position)
        agreement = Need("atomic", self.writers, "store")
        agree = self._all_agree()
        if agree and not self._read_share and all(writer.site.constant for writer in self.writers):
            text = f"{name} is a flag that iterations set to one constant at {where}"
            yield Finding("reduction", text, need=agreement)
        elif scratch := self._as_scratch(f"{name} ({where})", agree):
            yield from scratch
        elif agree:
            text = f"all iterations that write an element of {name} at {where} store the same value"
            yield Finding("reduction", text, need=agreement)
        elif self._read_share >= DOUBTFUL_READ_SHARE:
            text = (
                f"iterations reuse varying parts of {name} ({where}), which may or may not be scratch space"
            )
            yield Finding("unknown", text)

    def _as_scratch(self, what: str, agree: bool) -> list[Finding]:
        once = all(one.times <= self.node.iterations for one in self.writers)
        used = self._read_share or once or any(one.site.forwarded or one.site.scalar for one in self.writers)
        small = used and self._written_bytes <= SMALL_SCRATCH_BYTES
        is_filled = self._is_filled_whole()
        is_used = small or self._read_share >= SCRATCH_READ_SHARE or (is_filled and self._serves_other_data())
        if not is_used or (self._moves and not is_filled):
            return []
        text = f"{what} is scratch space, which each iteration needs a copy of"
        roles: list[ClauseKind]
        if not any_live_after(self.node, self.writers):
            roles = ["first_private" if self._reads_old_contents() else "private"]
        elif self._every_iteration_writes_all():
            text += "; the last iteration's copy may be read afterwards, and must be copied out"
            # Copying out would lose the elements that the loop does not write, had they not been copied in.
            roles = ["last_value"] if self._is_written_whole() else ["last_value", "first_private"]
        elif agree:
            return []
        elif all(writer.site.scalar for writer in self.writers):
            need = Need("last_value", self.writers, conditional=True)
            return [Finding("reduction", f"{what} keeps the last value that it is given", need=need)]
        else:
            text = (
                f"{what} is written again by later iterations and may be read after the loop, "
                "so each element must keep the value of the last one to write it"
            )
            return [Finding("serial", text)]
        only_kept = len(roles) > 1 and not self._reads_old_contents()
        needs = [Need(role, self.writers, only_kept=only_kept and role == "first_private") for role in roles]
        return [Finding("parallel", text, need=need) for need in needs]
