"""What advice knows of a program before any device is named: its candidate kernels and their CPU time."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import PurePath

from portcast.advice.planning.calls import Calls
from portcast.advice.planning.choices import Options
from portcast.advice.planning.descent import Descent
from portcast.advice.planning.unseen import with_unseen_uses, without_unseen_uses
from portcast.advice.text.mappings import describe
from portcast.advice.transfers.link import Link
from portcast.advice.transfers.messages import Sharing, sends
from portcast.advice.transfers.prices import Prices
from portcast.advice.transfers.residency import UNNAMED, Residency
from portcast.errors import InputError
from portcast.forecast import Kernel
from portcast.forecast.candidates import Candidates
from portcast.forecast.lowering import lower
from portcast.forecast.mappings import ThreadMapping, mappings, plain
from portcast.profiler.profile import PORTABLE, Nest, Profile
from portcast.profiler.profile.scaling import work
from portcast.profiler.profile.tree import NestTree

Plan = frozenset[int]  # the ids of the offloaded nests; none lies inside another

MOST_DEPTH = 200
HIGHEST_CEILING = 1e6
SHORTEST_LAUNCH_SECONDS = 2e-6  # an inner loop that a CPU ends sooner cannot gain from a launch of its own
MAPPED_SHARE = 1e-4  # a smaller part of the run is not worth more than the plain mapping
REPEATING_TRIPS = 8  # fewer trips do not warm a cache


class Program:
    def __init__(
        self,
        profile: Profile,
        assume_parallel: Sequence[str] = (),
        unseen_uses: bool = True,
        settled: Collection[int] = (),
        like: "Program | None" = None,
    ) -> None:
        """The `settled` arrays are on the device from the start, and stay there.

        `like` is a program whose nests have the same counts, so that its kernels serve this one too.
        """
        self._lowered: dict[Hashable, dict[ThreadMapping, Kernel]] = like._lowered if like else {}
        self._prices: dict[Hashable, Prices] = {}
        self._settled = settled
        nests = profile.nests or _nests_from_loops(profile)
        _check_depth(nests)
        named = [nest for place in assume_parallel for nest in _nests_at(place, nests)]
        self.assumed = {nest.id for nest in named if nest.verdict not in PORTABLE or nest.host_only}
        nests = [
            nest.model_copy(update={"verdict": "parallel"})
            if nest.id in self.assumed and nest.verdict not in PORTABLE
            else nest
            for nest in nests
        ]
        seen = profile.model_copy(update={"nests": nests})
        self.profile = with_unseen_uses(seen, UNNAMED) if unseen_uses else without_unseen_uses(seen)
        self.tree = NestTree(self.profile)
        self.choice = Candidates(self.tree, self.assumed)
        self.seconds = profile.cpu_seconds
        self._nest_seconds = {nest.id: nest.time_share * self.seconds for nest in self.profile.nests}
        self.sample_seconds = self.seconds / profile.samples if profile.samples else 0.0
        # Sampling cannot show that less than half a sample stays on the host.
        self.least_seconds = self.sample_seconds / 2 or self.seconds / HIGHEST_CEILING
        self._operations = max(1, sum(map(work, self.tree.children[None])))
        self.outermost = list(self.choice.outermost(None))
        candidates = [nest for top in self.outermost for nest in self._candidates(top)]
        self.calls, self.sharing = Calls(self.profile, self.tree), Sharing(self.profile, self.tree.ranks)
        self.most_threads = cache(partial(ThreadMapping.most_threads, tree=self.tree))
        self.described = cache(partial(describe, self.tree))
        self.footprint_bytes = cache(self.tree.footprint_bytes)  # of a plan
        self.ports = {nest.id: self._ports(nest) for nest in candidates}  # of the code outside library calls
        self.kernels = {nest.id: self._plain_kernel(nest) for nest in candidates}

    @cached_property
    def residency(self) -> Residency:
        return Residency(self.profile, self.tree, self.kernels, settled=self._settled)

    @cached_property
    def gpu_aware_residency(self) -> Residency:
        """Where MPI sends from, and receives in, the device's own memory."""
        return Residency(self.profile, self.tree, self.kernels, gpu_aware_mpi=True, settled=self._settled)

    @cached_property
    def options(self) -> Options:
        return Options(self.ports, self.working_sets)

    @cached_property
    def inner_candidates(self) -> dict[int | None, list[int]]:
        """For each candidate, and for None, the outermost candidates inside it."""
        found: dict[int | None, list[int]] = {nest_id: [] for nest_id in (None, *self.kernels)}
        for nest_id in self.kernels:
            around = islice(self.tree.around(self.tree.nests[nest_id]), 1, None)
            found[next((one.id for one in around if one.id in self.kernels), None)].append(nest_id)
        return found

    @cached_property
    def descent(self) -> Descent:
        return Descent(self.tree, self.outermost, self.residency)

    def prices(self, link: Link, keeps_data: bool) -> Prices:
        if (key := (link.key, keeps_data)) not in self._prices:
            residency = self.gpu_aware_residency if link.gpu_aware_mpi else self.residency
            self._prices[key] = Prices(residency, link, keeps_data, sends(self.profile))
        return self._prices[key]

    def nest_seconds(self, nest_id: int) -> float:
        return self._nest_seconds[nest_id]

    def own_share(self, nest: Nest) -> float:
        """Its share of the time, less the nests inside it."""
        return max(0.0, nest.time_share - sum(inner.time_share for inner in self.tree.children[nest.id]))

    def estimated_seconds(self, nest_id: int) -> float:
        """A nest's CPU time. One that drew no sample is given the program's mean time for an operation."""
        if sampled := self.nest_seconds(nest_id):
            return sampled
        guess = self.seconds * work(self.tree.nests[nest_id]) / self._operations
        return min(guess, self.sample_seconds or guess)

    def remaining_seconds(self, plan: Iterable[int]) -> float:
        """What stays on the host, on one core."""
        return max(self.least_seconds, self.seconds - sum(map(self._nest_seconds.__getitem__, plan)))

    def host_seconds(self, plan: Iterable[int]) -> float:
        """The host's part of the ported run, in which each MPI rank has a core."""
        ids = sorted(plan)
        return max(self.least_seconds, self.remaining_seconds(ids) * self.sharing.host_share(ids))

    @cached_property
    def amdahl_ceiling(self) -> float:
        return self.seconds / self.host_seconds(nest.id for nest in self.outermost)

    @cached_property
    def working_sets(self) -> dict[int, float]:
        """For each kernel, the bytes of all that run in turn with it, which decide what a cache holds."""
        by_loop: dict[int | None, float] = {}
        found: dict[int, float] = {}
        for top in self.outermost:
            around = list(self.tree.around(top))[1:]
            loop = next((one for one in around if one.iterations >= REPEATING_TRIPS * one.invocations), None)
            key = loop.id if loop else None
            if key not in by_loop:
                by_loop[key] = self.tree.footprint_bytes(nest.id for nest in self.choice.outermost(key))
            found |= {nest.id: by_loop[key] for nest in self.tree.within(top) if nest.id in self.kernels}
        return found

    def _candidates(self, nest: Nest) -> Iterator[Nest]:
        yield nest
        # A loop that is already part of the thread grid has nothing to gain from launches of its own.
        inner = list(self.choice.outermost(plain(self.tree, nest).grid[-1]))
        # Small loops go with a large one beside them, since on the host they would force copies.
        if any(self.nest_seconds(one.id) > SHORTEST_LAUNCH_SECONDS * one.invocations for one in inner):
            for one in inner:
                yield from self._candidates(one)

    def _ports(self, nest: Nest) -> dict[ThreadMapping, Kernel]:
        """The nest as a kernel under each mapping, the plain one first."""
        if nest.id in self.calls.inside and not self.calls.has_own_work(nest.id):
            return {}
        tree = self.calls.loops_alone if nest.id in self.calls.inside else self.tree
        matters = work(nest) >= MAPPED_SHARE * self._operations or nest.time_share >= MAPPED_SHARE
        top = tree.nests[nest.id]
        if (key := (nest.id, matters, *(one.verdict for one in tree.within(top)))) not in self._lowered:
            found = mappings(tree, top) if matters else [plain(tree, top)]
            self._lowered[key] = {mapping: lower(tree, mapping) for mapping in found}
        return self._lowered[key]

    def _plain_kernel(self, nest: Nest) -> Kernel:
        return (
            self.calls.kernel(nest)
            if nest.id in self.calls.inside
            else next(iter(self.ports[nest.id].values()))
        )


def _check_depth(nests: Iterable[Nest]) -> None:
    depths: dict[int | None, int] = {None: 0}
    for nest in nests:
        depths[nest.id] = depths[nest.parent] + 1
    if max(depths.values()) > MOST_DEPTH:
        raise InputError(f"the profile's loops are nested more than {MOST_DEPTH} deep, which is the limit")


def split_place(place: str) -> tuple[PurePath, int]:
    file, _, line = place.strip().rpartition(":")
    if not file or not line.strip().isdecimal() or len(line) > 12:
        raise InputError(f"--assume-parallel takes FILE:LINE, such as solver.c:42, not {place!r}")
    return PurePath(file.strip()), int(line)


def _nests_at(place: str, nests: Sequence[Nest]) -> list[Nest]:
    """Either path may have leading folders that the other lacks."""
    path, line = split_place(place)

    def same_file(nest: Nest) -> bool:
        ends = zip(reversed(path.parts), reversed(PurePath(nest.file).parts), strict=False)
        return all(mine == theirs for mine, theirs in ends)

    in_file = [nest for nest in nests if same_file(nest)]
    found = [nest for nest in in_file if nest.line == line]
    found = [nest for nest in found if PurePath(nest.file) == path] or found
    if len(files := sorted({nest.file for nest in found})) > 1:
        raise InputError(f"--assume-parallel {place} could be in {' or '.join(files)}: give its folder too")
    if not found:
        nearest = sorted(in_file, key=lambda nest: abs(nest.line - line)) or nests
        places = ", ".join(list(dict.fromkeys(f"{nest.file}:{nest.line}" for nest in nearest))[:5]) or "none"
        raise InputError(f"--assume-parallel: no loop of the profile starts at {place} (it has {places})")
    return found


def _nests_from_loops(profile: Profile) -> list[Nest]:
    """A tree for a profile that has only the required fields. A loop is inside another if it must be."""
    nests: list[Nest] = []
    room: dict[int | None, float] = {None: 1.0}
    for loop in sorted(profile.loops, key=lambda loop: (-loop.time_share, loop.invocations)):
        fitting = [nest for nest in reversed(nests) if loop.time_share <= room[nest.id] + 1e-9]
        holders = [nest.id for nest in fitting if nest.iterations == loop.invocations > 1]
        if loop.time_share > room[None] + 1e-9:
            holders += [nest.id for nest in fitting]
        parent = holders[0] if holders else None
        room[parent] -= loop.time_share
        room[len(nests)] = loop.time_share
        nest = Nest(**dict(loop), id=len(nests), parent=parent)
        if not nest.operations.flops:
            nest.operations = nest.operations.model_copy(update={"fp64_add": loop.flops})
        nests.append(nest)
    return nests
