"""What a port leaves on the host, by function."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from portcast.advice.planning.program import Plan, Program
from portcast.advice.planning.unseen import is_system, is_unseen, library_name, unseen_parts
from portcast.advice.result import Remaining
from portcast.profiler.profile import Spent

OUTSIDE = "outside the profiled code"
LEAST_SHARE = 0.005  # of the host's time; smaller parts are summed


def on_host(program: Program, plan: Plan, parts: Iterable[Spent]) -> list[Spent]:
    tree = program.tree
    moved = {inner.id for nest_id in plan for inner in tree.within(tree.nests[nest_id])}
    return [part for part in parts if part.nest not in moved]


def unseen_on_host(program: Program, plan: Plan) -> list[Spent]:
    """A library with more time than stays on the host is called from the kernels, and ports with them."""
    most = program.host_seconds(plan) / program.seconds + 0.01
    return [part for part in on_host(program, plan, unseen_parts(program.profile)) if part.time_share <= most]


def _parts(program: Program) -> Iterator[Spent]:
    yield from program.profile.spent
    for nest in [] if program.profile.spent else program.tree.nests.values():
        yield Spent(nest=nest.id, function=nest.function, time_share=program.own_share(nest))


def _name(part: Spent) -> str:
    if not (is_system(part) or is_unseen(part)):
        return part.function or OUTSIDE
    library = part.call or library_name(part)
    return f"{library} from {part.function}" if part.function else library


def remainder(program: Program, plan: Plan) -> list[Remaining]:
    """The largest first. They add up to the host's time."""
    tree = program.tree
    # The loops that step through time: those around the kernels or, with none, around any other loops.
    inside = [tree.nests[nest_id] for nest_id in plan] or tree.nests.values()
    outer = {one.id: one for nest in inside for one in list(tree.around(nest))[1:]}
    stepping = {nest.id for nest in outer.values() if nest.iterations > nest.invocations}
    processes = max(1, program.profile.processes)
    called_again = any(nest.invocations > processes for nest in tree.children[None])

    def repeats(part: Spent) -> bool:
        if part.nest is None:
            return called_again and bool(part.library)
        *_, root = around = list(tree.around(tree.nests[part.nest]))
        return root.invocations > processes or any(nest.id in stepping for nest in around)

    seconds: dict[tuple[str, bool], float] = defaultdict(float)
    for part in on_host(program, plan, _parts(program)):
        seconds[_name(part), repeats(part)] += part.time_share * program.seconds
    total = program.host_seconds(plan)
    seconds[OUTSIDE, False] += max(0, total - sum(seconds.values()))
    scale, merged = total / sum(seconds.values()), defaultdict[tuple[str, bool], float](float)
    for (name, repeated), spent in seconds.items():
        merged[name if spent * scale >= LEAST_SHARE * total else "others", repeated] += spent * scale
    found = [
        Remaining(function=name, repeated=again, seconds=spent)
        for (name, again), spent in merged.items()
        if spent > 1e-9 * total
    ]
    return sorted(found, key=lambda part: (part.function == "others", -part.seconds))
