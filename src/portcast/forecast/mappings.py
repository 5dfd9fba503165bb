"""The ways in which a nest's iterations can become threads, as far as the verdicts allow."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from portcast.forecast.kernel import BLOCK_THREADS, MappingKind
from portcast.forecast.traffic import LINE_BYTES
from portcast.profiler.profile import Access, Nest
from portcast.profiler.profile.tree import NestTree, trips

Chain = tuple[int, ...]  # ids of loops that are shared out as one; neighbouring threads differ in the last

FEWEST_LANES = 8  # a shorter inner loop would leave over three quarters of each warp idle
EVEN = 1.1  # the `imbalance` up to which an inner loop counts as having one length
UNMOVED = 0.99  # the share of zero steps from which a loop counts as not moving an access


@dataclass(frozen=True)
class ThreadMapping:
    """How the nest `top` runs on a device. Loops that are in no chain run sequentially in a thread.

    - plain: a thread for each iteration of `grid`, the perfectly nested parallel loops from `top` down.
    - collapse: the same, through inner loops whose bounds change, or that have scalar code beside them.
    - interchange: the same with the loops in another order. `top` itself may end up inside the thread.
    - split: a launch for each chain of `inner`, with a thread for each iteration of `grid` and that chain.
    - teams: a team for each iteration of `grid`, whose lanes share out each chain of `inner` in turn.
    """

    top: int
    form: MappingKind
    grid: Chain
    inner: tuple[Chain, ...] = ()
    atomic_lines: frozenset[int] = frozenset()  # updates that are atomic whether or not they need be
    block: int = BLOCK_THREADS  # the most threads of a team; a longer inner loop gives each several trips

    @property
    def launches(self) -> int:
        """For each invocation of the nest."""
        return len(self.inner) if self.form == "split" else 1

    def threads(self, tree: NestTree, chain: Chain = ()) -> float:
        """Those that share out one chain of `inner`, or the code outside them all."""
        lanes = length(tree, chain) if chain else 1
        return length(tree, self.grid) * (min(lanes, self.block) if self.form == "teams" else lanes)

    def most_threads(self, tree: NestTree) -> float:
        return max(self.threads(tree, chain) for chain in ((), *self.inner))


def length(tree: NestTree, chain: Chain) -> float:
    """The iterations of a chain's loops together, in a mean invocation of the outermost."""
    by_depth = sorted(chain, key=tree.depth) if len(chain) > 1 else chain
    return max(1, tree.nests[by_depth[-1]].iterations / max(1, tree.nests[by_depth[0]].invocations))


def plain(tree: NestTree, nest: Nest) -> ThreadMapping:
    """What a directive on the nest gives with no thought. It is taken to be parallel whatever its verdict."""
    return ThreadMapping(nest.id, "plain", _chain(tree, nest, _perfectly_joins))


def mappings(tree: NestTree, nest: Nest) -> list[ThreadMapping]:
    """The plain mapping, and then the others, roughly in order of the work that they take in the source."""
    found = [plain(tree, nest)]
    if nest.verdict != "scan":
        longest = _chain(tree, nest, _joins)
        if longest != found[0].grid:
            found.append(ThreadMapping(nest.id, "collapse", longest))
        found += _interchanges(tree, nest, found[0].grid)
        found += _teams(tree, nest, longest)
        found += _splits(tree, nest, longest)
    return list(dict.fromkeys(found))


def _chain(tree: NestTree, nest: Nest, joins: Callable[[Nest, Nest], bool]) -> Chain:
    loops = [nest]
    while len(inner := tree.children[loops[-1].id]) == 1 and joins(inner[0], loops[-1]):
        loops.append(inner[0])
    return tuple(loop.id for loop in loops)


def _own_sums(inner: Nest, outer: Nest) -> bool:
    return bool({one.name for one in inner.reductions} - {one.name for one in outer.reductions})


def _independent(inner: Nest, outer: Nest) -> bool:
    """Whether an inner loop's iterations can be threads too: a sum of its own has to stay in the thread."""
    shares_sums = inner.verdict == outer.verdict == "reduction" and not _own_sums(inner, outer)
    return outer.verdict != "scan" and (inner.verdict == "parallel" or shares_sums)


def _perfectly_joins(inner: Nest, outer: Nest) -> bool:
    return inner.perfectly_nested and _independent(inner, outer)


def _joins(inner: Nest, outer: Nest) -> bool:
    """Every thread can repeat the scalar code around the inner loop, and can work out that loop's bounds."""
    if inner.perfectly_nested:
        return _independent(inner, outer)
    # A Fortran counter that several procedures share is stored in memory, by the head of its loop.
    heads = {loop.line for loop in (inner, outer) if _is_counted_in_memory(loop)}
    stores = any(access.kind != "load" and access.line not in heads for access in outer.accesses)
    bounds_from_data = outer.imbalance > EVEN and any(_moves(one, outer) for one in outer.accesses)
    in_one_function = (inner.file, inner.function) == (outer.file, outer.function)
    # A sum that the outer loop's own code adds to would be added to by every thread.
    sums_beside = _own_sums(outer, inner) and any(not one.in_memory for one in outer.reductions)
    return _independent(inner, outer) and in_one_function and not (stores or bounds_from_data or sums_beside)


def _is_counted_in_memory(loop: Nest) -> bool:
    counters = loop.clauses.induction if loop.clauses and not loop.clauses.counter else []
    return loop.end_line > loop.line and any(one.line == loop.line for one in counters)


def _moves(access: Access, loop: Nest) -> bool:
    return any(stride.loop == loop.id and stride.same < UNMOVED for stride in access.strides)


def _spread(tree: NestTree, loop: Nest, around: Nest) -> float:
    """How far apart neighbouring iterations of `loop` are in memory, summed over the accesses of `around`."""
    total = 0.0
    for access in (access for nest in tree.within(around) for access in nest.accesses):
        steps = (stride.mean_bytes for stride in access.strides if stride.loop == loop.id)
        total += access.count * next(steps, LINE_BYTES)
    return total


def _interchanges(tree: NestTree, top: Nest, perfect: Chain) -> Iterator[ThreadMapping]:
    lanes = min(reversed(perfect), key=lambda id: _spread(tree, tree.nests[id], top))
    if lanes != perfect[-1] and trips(tree.nests[lanes]) >= FEWEST_LANES:
        yield ThreadMapping(top.id, "interchange", (*(id for id in perfect if id != lanes), lanes))
    # In `for j: for i: y[i] += a[j][i]`, a thread that takes one i and all j has its sum to itself.
    sums = {one.name for one in top.reductions}
    updates = [one for nest in tree.within(top) for one in nest.accesses if one.kind != "load"]
    own_cells = all(one.name in sums and not _moves(one, top) for one in updates)
    if sums and own_cells and {tree.nests[id].verdict for id in perfect[1:]} == {"parallel"}:
        yield ThreadMapping(top.id, "interchange", perfect[1:])


def _can_be_lanes(loop: Nest, top: Nest) -> bool:
    """A team can reduce scalars. It has no private copy of an array that only this inner loop scatters to."""
    shared = {one.name for one in top.reductions}
    scatters = any(one.cells > 1 and one.name not in shared for one in loop.reductions)
    return loop.verdict in ("parallel", "reduction") and loop.invocations > 0 and not scatters


def _lane_chains(tree: NestTree, parent: Nest, top: Nest, coalescing: bool) -> Iterator[Chain]:
    """The first loops below `parent` that are long enough, or else deeper ones that coalesce better."""
    for loop in tree.children[parent.id]:
        chain = _chain(tree, loop, _perfectly_joins)
        last = tree.nests[chain[-1]]
        if not _can_be_lanes(loop, top) or length(tree, chain) < FEWEST_LANES:
            yield from _lane_chains(tree, loop, top, coalescing)
            continue
        deeper = list(_lane_chains(tree, last, top, coalescing)) if coalescing else []
        pairs = [(tree.nests[one[-1]], tree.nests[one[0]]) for one in deeper]
        gain = sum(_spread(tree, last, around) - _spread(tree, lanes, around) for lanes, around in pairs)
        yield from deeper if gain > 0 else [chain]


def _teams(tree: NestTree, top: Nest, longest: Chain) -> Iterator[ThreadMapping]:
    for coalescing in (False, True):
        if chains := tuple(_lane_chains(tree, tree.nests[longest[-1]], top, coalescing)):
            yield ThreadMapping(top.id, "teams", longest, chains)


def _splits(tree: NestTree, top: Nest, longest: Chain) -> Iterator[ThreadMapping]:
    """A parallel loop may be split between the loops of its body, unless they share private memory."""
    last = tree.nests[longest[-1]]
    siblings = tree.children[last.id]
    stores = [one for nest in tree.within(last) for one in nest.accesses if one.kind != "load"]
    private = any(not _moves(store, tree.nests[id]) for store in stores for id in longest)
    hands_on = any(loop.clauses and loop.clauses.last_value for loop in siblings)
    separable = all(loop.verdict == "parallel" and _joins(loop, last) for loop in siblings)
    if len(siblings) > 1 and top.verdict == "parallel" and separable and not (private or hands_on):
        yield ThreadMapping(top.id, "split", longest, tuple(_chain(tree, loop, _joins) for loop in siblings))
