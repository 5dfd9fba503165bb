"""What stands between a program and a better port, and what the run would gain without it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from portcast.advice.findings.remainder import unseen_on_host
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan, Program
from portcast.advice.planning.regions import choose, seconds_without_copies
from portcast.advice.planning.unseen import NOTABLE_SHARE, is_system, library_name, unseen_parts
from portcast.advice.production.repetition import runs_stages, steps_in_time
from portcast.advice.result import Blocker, CannotJudge, Remedy
from portcast.advice.text.units import percent
from portcast.profiler.profile import PORTABLE, Nest, WayOut

HOT_SHARE = 0.05  # of the ported run
MOST_BLOCKERS = 3
FEWEST_TRIPS = 8  # with fewer, the loops inside it are the ones to ask about
NOTABLE_GAIN = 1.25
REMEDIES = {
    "generator": "{name} is a random generator with one state. Give each iteration a stream of its own, "
    "from a counter-based generator such as Philox; the numbers drawn will differ",
    "wavefront": "each element of {name} needs its neighbours before it. The elements of one diagonal are "
    "independent, so sweep the diagonals in turn, or colour the grid red and black if the method allows",
    "stale scalar": "{name} keeps an earlier iteration's value where this line does not run. If that is not "
    "meant, set it at the top of every iteration",
    "temporaries": "{name} is allocated and freed at every step, which is slower still on a device. "
    "Allocate it once, before the loop",
    "message": "this line only prints, or reads a clock. Move it out of the loop, as `portcast port` does "
    "if it needs none of the loop's results",
}


def _place(nest: Nest) -> str:
    return f"{nest.file}:{nest.line}"


def _staying_shares(program: Program, plan: Plan) -> dict[int, float]:
    """For each nest that is in no kernel, its share of the time less that of the kernels inside it."""
    tree = program.tree
    moved = {inner.id for nest_id in plan for inner in tree.within(tree.nests[nest_id])}
    shares = {nest.id: nest.time_share for nest in tree.nests.values() if nest.id not in moved}
    for kernel in (tree.nests[nest_id] for nest_id in plan):
        for outer in list(tree.around(kernel))[1:]:
            shares[outer.id] -= kernel.time_share
    return shares


def _is_system_work(program: Program, nest: Nest) -> bool:
    """Most of its time is input, output or messages, which no freedom from dependences would move."""
    inside = {inner.id for inner in program.tree.within(nest)}
    share = sum(part.time_share for part in program.profile.spent if part.nest in inside and is_system(part))
    return 2 * share > nest.time_share and all(way.kind == "message" for way in nest.ways_out)


def _blocked(
    program: Program, shares: dict[int, float], least: float, parent: int | None = None
) -> Iterator[Nest]:
    """The outermost hot loops that a dependence, a doubt or an allocation keeps on the host."""
    for nest in program.tree.children[parent]:
        if shares.get(nest.id, 0) >= least:
            few_trips = nest.iterations < FEWEST_TRIPS * nest.invocations and program.tree.children[nest.id]
            no_kernel = _is_system_work(program, nest) or steps_in_time(program, nest)
            if (
                (nest.verdict in PORTABLE and not nest.host_only)
                or few_trips
                or no_kernel
                or runs_stages(program.tree, nest)
            ):
                yield from _blocked(program, shares, least, nest.id)
            else:
                yield nest


def blockers(costs: Costs, plan: Plan, assuming: Callable[[Sequence[str]], Costs]) -> list[Blocker]:
    """`assuming` gives the costs with more loops taken as parallel, exactly as `--assume-parallel` would."""
    program = costs.program
    shares = _staying_shares(program, plan)
    found = sorted(
        _blocked(program, shares, HOT_SHARE / costs.speedup(plan)), key=lambda nest: -shares[nest.id]
    )
    places = {_place(nest): nest for nest in reversed(found)}
    listed = []
    for place in list(dict.fromkeys(map(_place, found)))[:MOST_BLOCKERS]:
        nest, freed = places[place], assuming([place])
        speedup = freed.speedup(choose(freed))
        if 2 * shares[nest.id] < nest.time_share and speedup < NOTABLE_GAIN * costs.speedup(plan):
            continue  # it only runs the kernels inside it
        listed.append(
            Blocker(
                file=nest.file,
                line=nest.line,
                function=nest.function,
                time_share=min(1, sum(one.time_share for one in found if _place(one) == place)),
                verdict=nest.verdict,
                evidence="; ".join(
                    filter(None, [nest.evidence * (nest.verdict not in PORTABLE), nest.host_only])
                ),
                needs_new_order=any(
                    way.kind == "wavefront" for one in program.tree.within(nest) for way in one.ways_out
                ),
                speedup=speedup,
            )
        )
    return listed


def unknown_loops(program: Program) -> list[Nest]:
    """The outermost loops of unknown verdict that have notable time."""
    found = [
        nest
        for nest in program.tree.nests.values()
        if nest.verdict == "unknown" and nest.time_share >= NOTABLE_SHARE and not steps_in_time(program, nest)
    ]
    ids = {nest.id for nest in found}
    return [nest for nest in found if sum(outer.id in ids for outer in program.tree.around(nest)) == 1]


def blocked_loops(program: Program) -> list[Nest]:
    """Before any port, the hottest first."""
    found = _blocked(program, _staying_shares(program, frozenset()), HOT_SHARE)
    return sorted(found, key=lambda nest: -nest.time_share)


def in_doubt(costs: Costs, plan: Plan, hopeful: Callable[[], tuple[Costs, float]]) -> CannotJudge | None:
    """What cannot be judged, if a port might pay without it.

    `hopeful` gives the costs if the unknown loops were parallel and unseen code used no array, and the
    speedup that would then pay.
    """
    program = costs.program
    shares, unseen = _staying_shares(program, plan), unseen_on_host(program, plan)
    unknown = [nest for nest in unknown_loops(program) if nest.id in shares]
    inside = {inner.id for nest in unknown for inner in program.tree.within(nest)}
    libraries: dict[str, float] = defaultdict(float)
    for part in unseen:
        libraries[library_name(part)] += part.time_share
    share = sum(nest.time_share for nest in unknown) + sum(
        one.time_share for one in unseen if one.nest not in inside
    )
    if not unknown and not unseen:
        return None
    best, paying = hopeful()
    wanted = max(paying, NOTABLE_GAIN * costs.speedup(plan))
    most_gone = program.seconds * sum(part.time_share for part in unseen_parts(program.profile))
    if wanted * (seconds_without_copies(best) - most_gone) > program.seconds:
        return None
    its_plan = choose(best)
    gone = program.seconds * sum(part.time_share for part in unseen_on_host(best.program, its_plan))
    speedup = program.seconds / max(program.least_seconds, best.timing(its_plan).total - gone)
    if speedup < wanted:
        return None
    named = {f"the loop at {_place(nest)}": nest.time_share for nest in unknown} | libraries
    what = [
        f"{name} ({percent(named[name])} of the run)"
        for place, name in enumerate(sorted(named, key=lambda name: -named[name]))
        if not place or named[name] >= NOTABLE_SHARE
    ]
    return CannotJudge(time_share=min(1, share), what=what, speedup_without=speedup)


def _ways_out_of(program: Program, nest: Nest) -> list[WayOut]:
    """A message is a loop's only obstacle. An inner loop that only prints may be the output itself."""
    messages = [way for way in nest.ways_out if way.kind == "message"]
    return messages or [
        way for one in program.tree.within(nest) for way in one.ways_out if way.kind != "message"
    ]


def ways_out(costs: Costs, plan: Plan, listed: Sequence[Blocker]) -> list[Remedy]:
    """One remedy of each kind, for the blocked loops and for those around kernels."""
    program = costs.program
    shares, least = _staying_shares(program, plan), HOT_SHARE / costs.speedup(plan)
    places = {one.place for one in listed}
    blocked = [nest for nest in _blocked(program, shares, least) if _place(nest) in places]
    blocked.sort(key=lambda nest: -shares[nest.id])
    ways = [way for nest in blocked for way in _ways_out_of(program, nest)]
    hot = [program.tree.nests[id] for id in shares if program.tree.nests[id].time_share >= HOT_SHARE]
    ways += [way for nest in hot for way in nest.ways_out if way.kind == "temporaries"]
    found: dict[str, Remedy] = {}
    for way in ways:
        unnamed = "a temporary array" if way.kind == "temporaries" else "a variable"
        text = REMEDIES[way.kind].format(name=f"`{way.name}`" if way.name else unnamed)
        found.setdefault(way.kind, Remedy(kind=way.kind, where=way.where, text=text))
    return list(found.values())
