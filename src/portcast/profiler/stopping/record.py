"""What a run that was cut short says of its steps, and what it cannot have seen."""

import math
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from portcast.errors import InputError, PortcastError
from portcast.profiler.analysis.tree import Called, Executed, LoopNode, Node, Scope
from portcast.profiler.gcc.facts import ExitKind
from portcast.profiler.profile import Profile, Stopped
from portcast.profiler.profile.scaled_time import PROCESS_SECONDS
from portcast.profiler.stopping.cut import SHORTEN, Cut, Report, UncountedError
from portcast.profiler.stopping.scouting import (
    copies_of,
    key_of,
    place_of,
    unfinished,
)
from portcast.profiler.stopping.stepping import refuse_unless_steps

NOTABLE_DRIFT = 1.25  # between the time of a step in the first and the second half
NOTABLE_SHARE = 0.05
# A native step against a counted one. Beyond the second, it was only a part of a step that was counted.
NOTABLY_SLOWER, MOST_FASTER = 1.8, 40
SHORT_LOOP = 10  # times the profiled steps; a run that cannot be profiled whole has more
MOST_NAMED = 3
# For the traps of a step to be a few per cent of it at most, where they cannot be taken out of its time.
SHORTEST_UNSAMPLED_SECONDS, SHORTEST_UNDER_PTRACE_SECONDS = 2e-4, 2e-3
_LEFT_BY_EXIT = "an early exit by an exception, longjmp or exit() left it"  # as analysis/exits.py has it


def allow_for_the_rest(program: Scope) -> None:
    """The rest of the run may read any memory. It may also test `errno`, if the program clears that."""
    program.is_cut_short = True
    cleared = {one.site.library_state for one in program.library_state_sites if one.site.kind == "store"}
    contexts = {context for scope in program.walk() for context, _ in scope.code}
    program.library_state_sites += [
        Executed(context, site)
        for context in contexts
        for site in context.function.sites
        if site.library_state in {*cleared, "signgam"} and not context.counters[site.counter]
    ]


class Steps:
    """The loop over steps in the traced run. `reports` has those of each run, by its name."""

    def __init__(self, cut: Cut, program: Scope, reports: Mapping[str, Sequence[Report]]) -> None:
        self._cut, self._native, self._traced = cut, reports["native"], reports["instrumented"]
        self._all_cores = reports.get("all-core", ())
        copies = copies_of(cut.loop.node, program)
        stopped_in = [one for one in copies if unfinished(one) > 0 and key_of(one) in cut.loop.keys]
        if len(stopped_in) != 1 or sum(one.iterations for one in copies) != cut.begun * cut.processes:
            raise PortcastError(
                f"the runs did not go through the loop at {cut.place} in the same way, so they would not "
                f"cover the same steps. If the work differs from run to run, fix the seed. {SHORTEN}"
            )
        self.node: LoopNode = stopped_in[0]
        refuse_unless_steps(self.node)

    def _span(self, first: int, last: int) -> float:
        """CPU seconds between two of the moments that sampler/breakpoints.c notes, as a share of all."""
        return fmean(
            (one["times"][last][0] - one["times"][first][0]) / one["times"][2][0] for one in self._native
        )

    def _planned(self) -> int | None:
        """From how far the counter was from its bound in the last two steps."""
        before, last = map(int, self._traced[0]["distances"])
        if before <= last or not last:
            return None
        tests_last = any(one.ends_trip for one in self.node.facts.exits if one.kind == ExitKind.COUNTED)
        return self._cut.steps + math.ceil(last / (before - last)) - (not tests_last)

    def add_to(self, profile: Profile, nest_ids: Mapping[Node, int]) -> None:
        cut, seconds, nest, all_cores = self._cut, self.node.seconds, nest_ids.get(self.node), self._all_cores
        each = seconds / cut.processes / cut.steps
        if each < SHORTEST_UNDER_PTRACE_SECONDS and any(one["traps_wait"] for one in self._native):
            raise InputError(
                f"a step of the loop at {cut.place} takes {1e3 * each:.2g} ms. A run that writes by absolute "
                "paths is guarded with ptrace, and then a step's time is true only from "
                f"{1e3 * SHORTEST_UNDER_PTRACE_SECONDS:g} ms. Use relative paths, or a larger input."
            )
        if nest is None or not seconds:
            raise InputError(
                f"the {cut.steps:,} steps of the loop at {cut.place} were too short to sample. "
                "Give more seconds or steps."
            )
        if list(cut.command) == profile.command and each * MOST_FASTER < cut.loop.seconds / cut.loop.steps:
            raise UncountedError("the native run", cut.mixed)
        setup_seconds = max(0, profile.cpu_seconds - seconds)
        profile.stopped = Stopped(
            nest=nest, steps=cut.steps, planned_steps=self._planned(), setup_seconds=setup_seconds
        )
        if all_cores:
            wall_seconds = max(one["times"][2][1] - one["times"][0][1] for one in all_cores) / 1e9 / cut.begun
            profile.all_cores_seconds = setup_seconds + wall_seconds * cut.steps
            if wall_seconds < SHORTEST_UNSAMPLED_SECONDS:
                profile.all_cores_seconds = None
                profile.warnings.append("The time on all cores is a forecast, since its steps are so short.")
        for loop in (*profile.loops, *profile.nests):
            if f"{loop.file}:{loop.line}" in map(place_of, self._under_way()):
                loop.evidence = loop.evidence.replace(_LEFT_BY_EXIT, "the run was stopped inside it")
        profile.warnings += self._warnings(profile, profile.stopped)

    def _under_way(self) -> list[LoopNode]:
        return [one for one in (self.node, *self.node.around()) if isinstance(one, LoopNode)]

    def _warnings(self, profile: Profile, stopped: Stopped) -> Iterator[str]:
        cut, node = self._cut, self.node
        half = cut.begun // 2
        early, late = self._span(0, 1) / half, self._span(1, 2) / (cut.begun - half)
        if not 1 / NOTABLE_DRIFT < late / early < NOTABLE_DRIFT:
            yield (
                f"The steps differ: the later half took {late / early:.2g} times as long as the earlier. The "
                "advice is for their mean. Profile more steps, or from a restart file."
            )
        slower = node.seconds / cut.processes / cut.steps / (cut.loop.seconds / cut.loop.steps)
        if slower > NOTABLY_SLOWER:
            yield (
                f"A native step took {slower:.2g} times as long as one that was built at -O2 and counted. If "
                "your build optimises, check the time of a step: the compiler may have merged several."
            )
        once = [one for one in node.children if one.invocations <= cut.processes < node.iterations]
        if (share := sum(one.seconds for one in once) / node.seconds) > NOTABLE_SHARE:
            yield (
                f"{share:.0%} of the steps' time is in loops that ran in only one of them, such as that at "
                f"{max(once, key=lambda one: one.seconds).position}. It counts as if it came every "
                f"{cut.steps:,} steps. Give --steps a multiple of its period."
            )
        if unseen := self._unseen():
            more = f" and {len(unseen) - MOST_NAMED} more" if len(unseen) > MOST_NAMED else ""
            yield (
                f"Parts of the step never ran: {', '.join(unseen[:MOST_NAMED])}{more}. If they run now and "
                "then, as output does, their time and copies are missing. Give --steps to reach them."
            )
        if outer := next((one for one in self._under_way()[1:] if one.iterations <= one.invocations), None):
            yield (
                f"The steps are all in one iteration of the loop at {place_of(outer)}. What else that loop "
                "does is left out. If it is the one that steps through time, give more seconds."
            )
        before_seconds = sum(one["times"][0][0] for one in self._native) / 1e9
        astray_seconds = stopped.setup_seconds - before_seconds
        if cut.begun == cut.steps and astray_seconds > max(PROCESS_SECONDS, NOTABLE_SHARE * node.seconds):
            yield (
                f"{astray_seconds:.2g} s count as set-up, but were not the program's own work before its "
                "first step. If they are waits or other threads' work in every step, a port gains less."
            )
        if stopped.planned_steps and stopped.planned_steps < SHORT_LOOP * cut.steps:
            whole = node.seconds / cut.processes * stopped.planned_steps / cut.steps
            yield (
                f"The loop at {cut.place} has at most {stopped.planned_steps:,} steps, or {whole:.0f} s. "
                "If your run takes much longer, that loop is only a stage of it: give more seconds."
            )

    def _unseen(self) -> list[str]:
        """The loops and calls of the step's own body that never ran. Messages and errors are left out."""
        context, index = self.node.context, self.node.index + 1
        function = context.function
        calls = (Called(context, one) for one in function.code[index].calls if one.returns and not one.prints)
        places = [
            (one.call.place, f"`{one.call.name}`")
            for one in calls
            if not (one.times or one.call.allocation or one.call.frees or one.call.hidden) and one.call.name
        ]
        places += [
            (loop.place, "a loop")
            for loop in function.loops
            if loop.parent == index and not context.counters[loop.entry_counter]
        ]
        named = {context.user_place(place)[-1]: name for place, name in places if function.places[place]}
        return [f"{name} at {position}" for position, name in sorted(named.items())]
