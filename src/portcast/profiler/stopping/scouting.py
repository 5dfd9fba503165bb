"""Finds the loop that steps through time, in the counters of a run that was ended at any moment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from portcast.profiler.analysis.trace import Trace
from portcast.profiler.analysis.tree import LoopNode, Scope

FEWEST_STEPS = 3
# Counting a step natively takes two traps, of some microseconds. Their samples are left out, but with shorter
# steps than this, too few others would remain.
SHORTEST_STEP_SECONDS = 1e-6
FEWEST_SWEEPS = 1.5  # over its data, for a loop to be doing more than to fill it
NOTABLE_SHARE = 0.05
LoopKey = tuple[int, int]  # a function's id, and a loop's index in it


class Scouted(NamedTuple):
    """One process's report (see runtime/scout.c)."""

    seconds: float
    loops: list[list[Any]]  # each with its key, the time of its first entry, and its finished iterations

    def finished(self, keys: set[LoopKey]) -> int:
        return sum(count for function, index, _, count in self.loops if (function, index) in keys)

    def seconds_in(self, node: LoopNode) -> float:
        """Since it was first entered."""
        entered = (first for function, index, first, _ in self.loops if (function, index) == key_of(node))
        return self.seconds - max(entered, default=self.seconds)


@dataclass(frozen=True)
class StepLoop:
    node: LoopNode
    keys: set[LoopKey]  # of all its copies
    earlier: int  # the iterations that each process finished in earlier invocations
    left_midway: int  # those that it began there and did not finish
    steps: int  # that each process finished in this invocation
    seconds: float  # that those took


class NotYet(NamedTuple):
    """Why the run was not seen to step. A longer one may show it."""

    why: str
    seconds: float = 0  # how long that must be, if this is known


def key_of(node: LoopNode) -> LoopKey:
    return node.context.function.id, node.index


def place_of(node: LoopNode) -> str:
    return str(node.position)


def unfinished(node: LoopNode) -> int:
    """How many of its invocations were under way when the run ended."""
    return node.invocations - sum(node.context.counters[exit.counter] for exit in node.facts.exits)


def _finished(node: LoopNode) -> int:
    return node.context.counters[node.facts.header_counter] - node.invocations


def copies_of(node: LoopNode, program: Scope) -> list[LoopNode]:
    """The same loop of the source under all its callers. Its machine code may serve them all."""
    here = [one for one in program.walk() if isinstance(one, LoopNode) and place_of(one) == place_of(node)]
    return [one for one in here if not any(outer in here for outer in one.around())]


def _under_way(scope: Scope) -> list[LoopNode]:
    """The busiest first. Others are in other threads or processes, or were left by an exception."""
    found = [one for one in scope.children if isinstance(one, LoopNode) and unfinished(one) > 0]
    return sorted(found, key=lambda one: -one.operations.total())


def _runs_stages(node: LoopNode, reports: Sequence[Scouted]) -> bool:
    """Most of its time is in a loop that it has entered only now, as when it reads commands from a file."""
    return any(
        inner.invocations <= len(reports) and 2 * reports[0].seconds_in(inner) > reports[0].seconds_in(node)
        for inner in _under_way(node)[:1]
    )


def find_step_loop(
    trace: Trace, program: Scope, reports: Sequence[Scouted], wanted_seconds: float, is_last_try: bool
) -> StepLoop | NotYet:
    """The outermost loop that was under way, and has done several iterations.

    On the last try a doubt is let pass. The traced run knows more, and may still refuse the loop.
    """
    # An array may be far larger than the part that is used, and a process has more memory than its arrays.
    data_bytes = len(reports) * min(
        trace.peak_bytes, sum(one.size_bytes for one in trace.allocations.values())
    )
    scope, outside = program, "it was still outside any loop that has loops inside it"
    while loops := _under_way(scope):
        node, place = loops[0], place_of(loops[0])
        others = sum(one.operations.total() for one in loops[1:])
        if unfinished(node) != len(reports) or others > NOTABLE_SHARE * node.operations.total():
            return NotYet(f"its threads or processes were not each going once through one loop ({place})")
        if not node.children:
            return NotYet(f"it was in the loop at {place}, which has no loops inside it")
        if _finished(node) < len(reports):
            outside = f"it had not finished one iteration of the loop at {place}"
            if not is_last_try:
                return NotYet(outside)
        elif not _runs_stages(node, reports):
            found = _counted(node, program, reports)
            if isinstance(found, NotYet) or is_last_try:
                return found
            return _doubt(found, data_bytes, reports[0].seconds, wanted_seconds) or found
        scope = node
    return NotYet(outside)


def _counted(node: LoopNode, program: Scope, reports: Sequence[Scouted]) -> StepLoop | NotYet:
    copies, place, processes = copies_of(node, program), place_of(node), len(reports)
    keys = set(map(key_of, copies))
    counts = [report.finished(keys) for report in reports]
    earlier, uneven = divmod(sum(_finished(one) for one in copies if one is not node), processes)
    # Another thread than the first may go on counting between a process's report and its records.
    if uneven or sum(map(_finished, copies)) > (1 + NOTABLE_SHARE) * sum(counts) + processes:
        return NotYet(f"several of its processes had gone through the loop at {place}, each in its own way")
    midway = sum(
        one.context.counters[exit.counter] for one in copies for exit in one.facts.exits if exit.ends_trip
    )
    steps, seconds = min(counts) - earlier, reports[0].seconds_in(node)
    if steps < FEWEST_STEPS:
        why = f"the loop at {place} had finished only {steps} of the {FEWEST_STEPS} steps needed"
        return NotYet(why, reports[0].seconds + seconds * FEWEST_STEPS / max(1, steps))
    if seconds < SHORTEST_STEP_SECONDS * steps:
        return NotYet(f"the iterations of the loop at {place} took under a microsecond, too little to count")
    return StepLoop(node, keys, earlier, midway // processes, steps, seconds)


def _doubt(found: StepLoop, data_bytes: int, seconds: float, wanted_seconds: float) -> NotYet | None:
    stored_bytes = sum(one.total_bytes for one in found.node.all_sites if one.site.kind == "store")
    if stored_bytes < FEWEST_SWEEPS * data_bytes:
        return NotYet(f"the loop at {place_of(found.node)} had not rewritten its data yet, as in set-up")
    if 2 * found.seconds < wanted_seconds:
        return NotYet("set-up took most of that time", seconds - found.seconds + wanted_seconds)
    return None
