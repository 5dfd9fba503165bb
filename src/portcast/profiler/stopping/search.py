"""Runs a long program until it is seen to step, and settles where all later runs stop."""

import math
from collections.abc import Callable, Sequence

from portcast.errors import InputError
from portcast.profiler.analysis.trace import Trace
from portcast.profiler.analysis.tree import Scope
from portcast.profiler.gcc.builds import Builds
from portcast.profiler.stopping.breakpoints import find_breakpoints
from portcast.profiler.stopping.cut import SHORTEN, Cut, Report, StopAfter
from portcast.profiler.stopping.scouting import (
    FEWEST_STEPS,
    NotYet,
    Scouted,
    StepLoop,
    find_step_loop,
    place_of,
)
from portcast.running.runs import Run
from portcast.running.scratch import Scratch

LONGER = 3  # a further try is this many times as long, unless it is known how long it must be
LONGEST = 9  # times the seconds that were asked for
MOST_TRIES = 4
# A run may take this many times the CPU time of the scouting run, and these seconds more. It may be
# unoptimised, or wait for cores.
PATIENCE_FACTOR, PATIENCE_SECONDS = 20, 60

RunScout = Callable[[dict[str, str], float], tuple[Run, list[Report]]]


def _patience_seconds(cpu_seconds: float) -> float:
    return PATIENCE_SECONDS + PATIENCE_FACTOR * cpu_seconds


def find_cut(
    command: Sequence[str],
    wish: StopAfter,
    run: RunScout,
    read: Callable[[], tuple[Trace, Scope]],
    builds: Builds,
    scratch: Scratch,
) -> Cut | None:
    """`run` runs the instrumented build with some variables and a time limit, and `read` gives its loops."""
    seconds, longest = wish.seconds, LONGEST * wish.seconds
    for tried in range(1, MOST_TRIES + 1):
        scratch.say(f"Running (scouting) for {seconds:.3g} s, to find the loop over steps.")
        done, reports = run({"PORTCAST_SCOUT": str(math.ceil(1000 * seconds))}, _patience_seconds(seconds))
        if done.outcome.status is None:
            raise InputError(
                f"--stop-after ended the run after {done.outcome.wall_seconds:.0f} s, in which no program "
                f"of the build had worked for {seconds:.3g} s. It needs one that steps through time, and not "
                "a script that starts many, or a program that mostly waits."
            )
        if not reports:
            scratch.say("  It ended by itself, so the whole run is profiled.")
            return None
        is_last_try = tried == MOST_TRIES or math.isclose(seconds, longest)
        found = find_step_loop(*read(), [Scouted(**one) for one in reports], wish.seconds, is_last_try)
        if isinstance(found, StepLoop):
            return _cut(command, wish, found, done, len(reports), builds, scratch)
        if is_last_try:
            break
        scratch.say(f"  No steps to profile yet: {found.why}.")
        seconds = min(longest, found.seconds or LONGER * seconds)
    assert isinstance(found, NotYet)
    raise InputError(
        f"--stop-after found no steps to profile: after {seconds:.3g} s, {found.why}. If set-up or one step "
        "takes that long, give more seconds. Otherwise profile a smaller input, without --stop-after."
    )


def _cut(
    command: Sequence[str],
    wish: StopAfter,
    loop: StepLoop,
    scouted: Run,
    processes: int,
    builds: Builds,
    scratch: Scratch,
) -> Cut:
    fitting = min(loop.steps, math.floor(loop.steps * wish.seconds / loop.seconds))
    steps, place = wish.steps or max(FEWEST_STEPS, fitting), place_of(loop.node)
    programs = frozenset(builds.native / one.relative_to(builds.traced) for one in scouted.programs)
    breakpoints = find_breakpoints(loop.node, builds.native, scratch.work, programs, builds.compiler.binutil)
    if not breakpoints:
        raise InputError(
            f"--stop-after cannot tell where a step of the loop at {place} begins in the native build. Its "
            f"inner loops need lines of their own, and the program needs its symbols. {SHORTEN}"
        )
    scratch.say(f"  The loop at {place} steps through time. Each run will stop after {steps:,} steps.")
    expected_seconds = scouted.outcome.wall_seconds + loop.seconds * steps / loop.steps
    return Cut(loop, command, steps, processes, breakpoints, _patience_seconds(expected_seconds))
