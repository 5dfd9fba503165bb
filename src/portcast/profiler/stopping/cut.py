"""Where a long run is cut short, how each run is told so, and the check that it did."""

import json
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from portcast.errors import InputError, PortcastError
from portcast.profiler.stopping.breakpoints import Breakpoint
from portcast.profiler.stopping.scouting import FEWEST_STEPS, StepLoop, place_of
from portcast.running.runs import Run
from portcast.running.scratch import Scratch

MOST_STEPS = 10**12
LONGEST_SECONDS = 3600
SHORTEN = "Profile a run with fewer steps, without --stop-after."
_FAILURES = {
    "threads": "several threads run the loop at {}",
    "protected": "this system forbids breakpoints in a program's code",
    "trap": "the program raises SIGTRAP itself",
}
Report = dict[str, Any]


@dataclass(frozen=True)
class StopAfter:
    """What the user asks for. It is checked at once, so that a slip costs no build."""

    seconds: float
    steps: int | None = None  # instead of as many as fit

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= LONGEST_SECONDS:
            raise InputError(
                f"--stop-after takes seconds, above 0 and up to {LONGEST_SECONDS}, not {self.seconds:g}"
            )
        if self.steps is not None and not FEWEST_STEPS <= self.steps <= MOST_STEPS:
            raise InputError(f"--steps must be from {FEWEST_STEPS} to {MOST_STEPS:,}, not {self.steps}")


class UncountedError(PortcastError):
    """A native run could not count its steps."""

    def __init__(self, run: str, why: str) -> None:
        super().__init__(f"{run} could not count its steps, since {why}. {SHORTEN}")
        self.why = why


class Reports:
    """The folder in which the processes of a run say how they stopped (see running/preloaded/stop.h)."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()

    def read(self) -> list[Report]:
        texts = [path.read_text() for path in sorted(self.folder.glob("*.json"))]
        return [json.loads(text) for text in texts if text.endswith("\n")]  # the others were killed


@dataclass(frozen=True)
class Cut:
    """The same steps of the same loop, for each run of a profile and for each size."""

    loop: StepLoop
    command: Sequence[str]  # in whose run it was found
    steps: int
    processes: int
    breakpoints: Sequence[Breakpoint]
    patience_seconds: float

    @property
    def place(self) -> str:
        return place_of(self.loop.node)

    @property
    def mixed(self) -> str:
        return f"the compiler has mixed the lines of the loop at {self.place}"

    @property
    def begun(self) -> int:
        """All the iterations that a process begins before it stops."""
        return self.loop.earlier + self.loop.left_midway + self.steps

    def traced_variables(self) -> dict[str, str]:
        return {
            "PORTCAST_STEPS": str(self.loop.earlier + self.steps),
            "PORTCAST_STEP_LOOPS": " ".join(f"{function} {index}" for function, index in self.loop.keys),
        }

    def native_variables(self, scratch: Scratch) -> dict[str, str]:
        view, listing = scratch.view, scratch.folder / "breakpoints"
        rows = [
            f"{one.side == 'closing':d} {one.is_shared:d} {one.address:x} {view / one.module}\n"
            for one in self.breakpoints
        ]
        listing.write_text("".join(rows), errors="surrogateescape")
        return {"PORTCAST_STEPS": str(self.begun), "PORTCAST_BREAKPOINTS": str(listing)}

    def checked(self, name: str, command: Sequence[str], run: Run, reports: list[Report]) -> list[Report]:
        """Each process must have stopped, and a native one must have counted each step once."""
        what, outcome = f"the {name} run of `{shlex.join(command)}`", run.outcome
        if failure := next((one["failure"] for one in reports if "failure" in one), None):
            raise UncountedError(what, _FAILURES[failure].format(self.place))
        if len(reports) != self.processes or outcome.status is None:
            some = f" in {self.processes - len(reports)} of its processes" if reports else ""
            how = (
                f"was ended after {outcome.wall_seconds:.0f} s"
                if outcome.status is None
                else f"ended with status {outcome.status}"
            )
            raise PortcastError(
                f"{what} {how}, and did not stop after step {self.steps:,} of the loop at {self.place}"
                f"{some}. If that loop has fewer steps, lower --steps or --stop-after.{outcome.tail()}"
            )
        for report in reports:
            # The first and last steps may have code of their own, and a call may have been unrolled. Any
            # other second way into a step may be an instruction with a wrong line, which counts it twice.
            usual = [self.breakpoints[row] for row, hits in report.get("hits", ()) if hits > 2]
            if len({(one.line, one.callee or one.address) for one in usual}) > 1:
                raise UncountedError(what, self.mixed)
        return reports
