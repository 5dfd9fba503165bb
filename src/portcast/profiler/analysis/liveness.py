"""Whether anything reads what a nest wrote, once an invocation is over. In doubt, something does."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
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


class _Readers:
    """The scopes that read each storage. There are too many to compare in pairs, so they are filed."""

    def __init__(self, scopes: dict[Storage, set[Scope]]) -> None:
        self._scopes, self._storages = scopes, list(scopes)
        self._by_array: dict[Hashable, list[Storage]] = defaultdict(list)
        for storage in scopes:
            for array in storage.seen.arrays:
                self._by_array[array].append(storage)
        self._lows, self._highs = np.array([*map(_extent, scopes)]).T
        self._numbers = {name: number for number, name in enumerate({one.variable for one in scopes})}
        self._variables = np.array([self._numbers[one.variable] for one in scopes])
        self._is_unnamed = np.array([not one.variable for one in scopes])

    def of(self, written: Storage) -> Iterator[Scope]:
        """The likeliest come first, since one reader is usually enough. A scope may come twice."""
        for storage in filter(written.may_share, self._near(written)):
            yield from self._scopes[storage]

    def _near(self, written: Storage) -> Iterator[Storage]:
        for array in written.seen.arrays:
            yield from self._by_array[array]
        low, high = _extent(written)
        is_near = (self._lows <= high) & (low <= self._highs)
        if written.variable:  # the locals of all functions have the same few addresses
            is_near &= self._is_unnamed | (self._variables == self._numbers.get(written.variable, -1))
        yield from (self._storages[index] for index in np.flatnonzero(is_near))


class _Program:
    def __init__(self, program: Scope) -> None:
        # A reader's supplier is the innermost loop around it that always writes first what is read there, or
        # None. Nothing written before such a loop began reaches the reader.
        scopes: dict[LoopNode | None, dict[Storage, set[Scope]]] = defaultdict(lambda: defaultdict(set))
        for scope in program.walk():
            loops = [loop for loop in (scope, *scope.around()) if isinstance(loop, LoopNode)]
            for reader in filter(_reads, scope.sites):
                supplier = next((loop for loop in loops if not reads_old_contents(loop, reader)), None)
                scopes[supplier][reader.storage].add(scope)
        self._by_supplier = {supplier: _Readers(some) for supplier, some in scopes.items()}
        self._known: dict[tuple[Node, Storage], bool] = {}

    def is_read_after(self, node: Node, written: Storage) -> bool:
        if (node, written) not in self._known:
            self._known[node, written] = any(
                node.invocations > 1 or (scope is not node and node not in scope.around())
                for supplier in (*node.around(), None)
                if isinstance(supplier, LoopNode | None) and supplier in self._by_supplier
                for scope in self._by_supplier[supplier].of(written)
            )
        return self._known[node, written]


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
    root = [node, *node.around()][-1].parent
    assert root
    if root.has_unseen_code or root.is_cut_short:  # such code, or the rest of the run, may read anything
        return True
    return _program(root).is_read_after(node, executed.storage)


def any_live_after(node: Node, stores: Iterable[Executed]) -> bool:
    return any(live_after(node, store) for store in {store.storage: store for store in stores}.values())
