"""Says why a run gave nothing to analyse, and what to do about it."""

import shlex
import signal
from collections.abc import Sequence

from portcast.errors import InputError, PortcastError
from portcast.profiler.analysis.samples import Samples
from portcast.running.processes import Outcome

SHORTEST_SECONDS = 0.01


def check_status(name: str, command: Sequence[str], outcome: Outcome, expected_status: int) -> None:
    """`name` is that of the run: scouting, native, all-core or instrumented."""
    status, run = outcome.status, f"the {name} run of `{shlex.join(command)}`"
    if status == expected_status:
        return
    if status is None:
        raise PortcastError(
            f"{run} timed out after {outcome.wall_seconds:.0f} s. Use a smaller input or a larger --timeout."
        )
    if status < 0:
        how = f"crashed with signal {-status} ({signal.strsignal(-status)})"
        remedy = "Make it succeed on this input, then profile it again."
    else:
        how = f"exited with status {status}" + (f", not {expected_status}" if expected_status else "")
        remedy = f"If that is its normal end, add --exit-status {status} (`exit_status` in config.yaml)."
    if name == "instrumented":
        remedy = "The native run worked: look for undefined behaviour that -O2 exposes, or too little memory."
    elif name == "all-core":
        remedy = "It worked on one thread: look for a race, or too small an OMP_STACKSIZE."
    raise PortcastError(f"{run} {how}. {remedy}{outcome.tail()}")


def check_sampled(samples: Samples, command: Sequence[str], outcome: Outcome, every_loop: bool) -> None:
    if not samples.processes:
        raise InputError(
            f"`{shlex.join(command)}` ran no program that the build made to its end. Name the one that it "
            "writes inside the source folder, and link it dynamically. A run script must pass on LD_PRELOAD "
            f"and the PORTCAST_ variables, and must not hide a crash.{outcome.tail()}"
        )
    if every_loop:
        return
    if samples.cpu_seconds < SHORTEST_SECONDS:
        raise InputError(
            f"the run took {samples.cpu_seconds * 1e3:.1f} ms, too short to sample. "
            "Use a larger input or more steps, so that it runs for a second or more."
        )
    if not samples.count:
        raise InputError(
            f"the run took {samples.cpu_seconds:.2g} s and could not be sampled. The program blocks the "
            "signal SIGRTMAX-3 without the C library's sigprocmask, or `ulimit -i` allows no timer."
        )
