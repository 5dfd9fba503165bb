"""The distinct bytes of a mean invocation, by site and by array."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from portcast.profiler.analysis.trace import Allocation, Bytes, SiteUse
from portcast.profiler.analysis.tree import WORD_BYTES, Executed, LoopNode, Node

REGULAR = 0.9  # the share of like steps below which an index depends on data
VASTLY_MORE = 100


@dataclass(frozen=True)
class TracedFootprint:
    sites: dict[Executed, Bytes]
    arrays: dict[Allocation | None, Bytes]  # None is memory of no known array
    exact: bool

    @property
    def total(self) -> Bytes:
        return Bytes(sum(b.read for b in self.arrays.values()), sum(b.written for b in self.arrays.values()))


def _untraced(node: Node, executed: Executed) -> Bytes:
    """All that a site moved, as though it never came back to a byte."""
    moved = executed.total_bytes / max(1, node.invocations)
    return Bytes(moved * (executed.site.kind != "store"), moved * (executed.site.kind != "load"))


def _extrapolated(node: LoopNode, use: SiteUse) -> Bytes:
    """Carry on the growth between the last two snapshots to the mean number of iterations."""
    older, newer = node.tracing.snapshot_iterations
    further = (node.iterations / max(1, node.invocations) - newer) / (newer - older) if older else 0
    return Bytes(*(max(end, new + further * (new - old)) for end, old, new in zip(*use.part, strict=True)))


def _by_site(node: Node) -> tuple[dict[Executed, Bytes], bool]:
    sites = [executed for executed in node.all_sites if executed.site.is_traced]
    if not isinstance(node, LoopNode) or not (node.tracing.whole or node.tracing.part_work):
        return {executed: _untraced(node, executed) for executed in sites}, not isinstance(node, LoopNode)
    tracing = node.tracing
    uses = {executed: tracing.uses[executed.key] for executed in sites if executed.key in tracing.uses}
    mean_accesses = sum(executed.times for executed in sites) / max(1, node.invocations)
    traced_accesses = tracing.whole_accesses / max(1, tracing.whole)
    if not tracing.whole or traced_accesses < min(tracing.part_work, mean_accesses) / 4:
        return {executed: _extrapolated(node, use) for executed, use in uses.items()}, False
    # The traced invocations may be larger or smaller than the mean one.
    scale = 1 if tracing.whole >= node.invocations or not traced_accesses else mean_accesses / traced_accesses
    means = {
        executed: Bytes(*(b * scale / tracing.whole for b in use.whole)) for executed, use in uses.items()
    }
    return means, abs(scale - 1) < 0.01 and not tracing.extrapolated


def _later_growth(node: LoopNode, traced: dict[Allocation | None, Bytes]) -> dict[Allocation | None, Bytes]:
    """The traced invocations are the first. Where data decides what runs, as in the frontier of a search,
    later ones may touch vastly more of an array. Its busiest site is then taken never to come back to a byte.
    """
    grown: dict[Allocation | None, Bytes] = {}
    own = set(node.sites)
    for executed in (one for one in node.all_sites if one.site.is_traced and len(one.arrays) == 1):
        use, [array] = node.tracing.uses.get(executed.key, SiteUse()), executed.arrays
        # An inner loop with a regular step may only slide a window over the same bytes.
        if max(use.zero_steps, use.agreeing * (executed not in own)) > REGULAR * use.steps:
            continue
        moved = [min(array.size_bytes, amount) for amount in _untraced(node, executed)]
        if max(moved) > VASTLY_MORE * max(WORD_BYTES, *traced.get(array, Bytes())):
            grown[array] = Bytes(*map(max, moved, grown.get(array, Bytes())))
    return grown


@cache
def footprint(node: Node) -> TracedFootprint:
    sites, exact = _by_site(node)
    arrays: dict[Allocation | None, Bytes] = defaultdict(Bytes)
    for executed, (read, written) in sites.items():
        # A site that alternates between buffers uses each for its share of the invocations.
        owners: list[Allocation | None] = [*executed.arrays] or [None]
        for array in owners:
            arrays[array] = Bytes(
                arrays[array].read + read / len(owners), arrays[array].written + written / len(owners)
            )
    if not exact:
        # An invocation that was cut short may not have reached an inner loop at all.
        for child in node.children:
            if child.invocations >= node.invocations:
                for array, (read, written) in footprint(child).arrays.items():
                    known = arrays[array]
                    # What the loop has written itself is no input of it.
                    inputs = known.read if known.written else max(known.read, read)
                    arrays[array] = Bytes(inputs, max(known.written, written))
        if isinstance(node, LoopNode) and node.invocations > 1:
            arrays |= _later_growth(node, arrays)
        for array in filter(None, arrays):
            arrays[array] = Bytes(*(min(amount, array.size_bytes) for amount in arrays[array]))
    return TracedFootprint(sites, dict(arrays), exact)
