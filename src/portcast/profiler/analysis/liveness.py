"""Whether anything reads what a nest wrote, once an invocation is over. In doubt, something does."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache

import numpy as np

from portcast.profiler.analysis.storage import Storage, come_within
from portcast.profiler.analysis.tree import Called, Executed, LoopNode, Node, Scope


def may_share(a: Executed, b: Executed) -> bool:
    """Whether two sites may touch one array or variable."""
    return a.storage.may_share(b.storage)


def overlap(a: Executed, b: Executed) -> bool:
    """Whether the ranges of addresses at which two sites were seen overlap."""
    first, second = (one.context.sightings.get(one.key[1]) for one in (a, b))
    return bool(first and second and come_within(first, second))


def reads_old_contents(loop: LoopNode, executed: Executed) -> bool:
    """Whether a site inside a loop may read what the same invocation has not written before."""
    use = loop.tracing.uses.get(executed.key)
    return not use or not use.checked or use.reads_input


def _reads(executed: Executed) -> bool:
    """A library is taken to read whatever it is given a pointer to, and so is `realloc`."""
    context, site = executed
    if site.call is not None:
        call = context.function.calls[site.call]
        return call.allocation or Called(context, call).is_opaque
    return site.kind in ("load", "update")


# The scopes that read some storage, by their supplier: the innermost loop around the reader that always
# writes first what is read there, or None. Nothing written before such a loop began reaches the reader.
_Readers = dict[LoopNode | None, set[Scope]]


class _Program:
    def __init__(self, program: Scope) -> None:
        self._readers: dict[Storage, _Readers] = defaultdict(lambda: defaultdict(set))
        for scope in program.walk():
            loops = [loop for loop in (scope, *scope.around()) if isinstance(loop, LoopNode)]
            for reader in filter(_reads, scope.sites):
                supplier = next((loop for loop in loops if not reads_old_contents(loop, reader)), None)
                self._readers[reader.storage][supplier].add(scope)
        # A large program has too many to compare in pairs, so they are filed by array and by address.
        self._storages = list(self._readers)
        self._by_array: dict[Hashable, list[Storage]] = defaultdict(list)
        for storage in self._storages:
            for array in storage.seen.arrays:
                self._by_array[array].append(storage)
        self._lows, self._highs = np.array([*map(_extent, self._storages)]).reshape(-1, 2).T
        self._known: dict[Storage, _Readers] = {}

    def readers_of(self, written: Storage) -> _Readers:
        if written not in self._known:
            low, high = _extent(written)
            near = {self._storages[i] for i in np.flatnonzero((self._lows <= high) & (low <= self._highs))}
            near.update(*(self._by_array[array] for array in written.seen.arrays))
            found = self._known[written] = defaultdict(set)
            for storage in filter(written.may_share, near):
                for supplier, scopes in self._readers[storage].items():
                    found[supplier] |= scopes
        return self._known[written]


def _extent(storage: Storage) -> tuple[float, float]:
    if storage.is_unbounded:
        return 0, np.inf
    reaches, margin = storage.seen.reaches, storage.unseen_bytes
    return min(reach.low for reach in reaches) - margin, max(reach.high for reach in reaches) + margin


@lru_cache(maxsize=1)
def _program(root: Scope) -> _Program:
    return _Program(root)


def live_after(node: Node, executed: Executed) -> bool:
    """Whether anything may read what this store wrote: other code, or the nest's own next invocation."""
    around = list(node.around())
    root = (around[-1] if around else node).parent
    assert root
    if root.has_unseen_code or root.is_cut_short:  # such code, or the rest of the run, may read anything
        return True
    readers = _program(root).readers_of(executed.storage)
    suppliers = [None, *(loop for loop in around if isinstance(loop, LoopNode))]
    return any(
        node.invocations > 1 or (scope is not node and node not in scope.around())
        for supplier in suppliers
        for scope in readers.get(supplier, ())
    )


def any_live_after(node: Node, stores: Iterable[Executed]) -> bool:
    return any(live_after(node, store) for store in {store.storage: store for store in stores}.values())
