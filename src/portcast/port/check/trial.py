"""Runs a patched build on each input, and finds out whose fault a difference is."""

import os
import re
import resource
import signal
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from portcast.port.check.libraries import Libraries, Linking
from portcast.port.check.original import OriginalRun
from portcast.port.check.result import Status, Step, StepName
from portcast.port.check.workspace import Build, Compilers, Workspace
from portcast.port.patch import Model
from portcast.running.comparing.reference import Reference
from portcast.running.comparing.result import Comparison
from portcast.running.runs import ONE_THREAD, Run

THREADS = 4
# A device's runtime may apply the limit to its own threads too.
NO_THREAD_LIMIT = {name: value for name, value in ONE_THREAD.items() if name != "OMP_THREAD_LIMIT"}
THREADED = NO_THREAD_LIMIT | {"OMP_NUM_THREADS": str(THREADS), "OMP_WAIT_POLICY": "passive"}
# A CPU starts its threads anew for each of a team's inner loops, which can take a thousand times their work.
TEAMS_PATIENCE_FACTOR, TEAMS_PATIENCE_SECONDS = 10, 10
LARGER_STACK_FACTOR = 64
_LANES = re.compile(rb"^\+.*omp parallel (for|do)", re.MULTILINE)
_LANES_SUM = re.compile(
    rb"^\+.*omp.* (simd|loop)\b(.*[\\&]\r?\n|.*\n(?=\+!\$omp&))*.*reduction", re.MULTILINE
)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True)
class Patched:
    """A patch under check, and all that its steps share."""

    workspace: Workspace
    original: Build
    cases: Sequence[OriginalRun]
    diff: bytes
    model: Model
    tree: Path
    left_out: dict[str, str] = field(default_factory=dict)  # by any step, and why

    @property
    def is_unified(self) -> bool:
        return self.workspace.subject.memory == "unified"

    @property
    def in_order(self) -> str:
        """The flag that keeps a sum under `simd` in the original's order, if the patch has one."""
        return " -fno-tree-loop-vectorize" if _LANES_SUM.search(self.diff) else ""

    def place_in_tree(self, file: str) -> str:
        """The compiler names a file as the build did, from a folder that is not known."""
        scratch, path = self.workspace.scratch, Path(os.path.normpath(file))
        if path.is_absolute():
            return scratch.shown(path) if path.is_relative_to(scratch.view) else file
        return str(path).replace("../", "")


class Trial:
    """The patch, built with one set of compilers."""

    def __init__(self, patched: Patched, compilers: Compilers, libraries: Libraries = "stand-ins") -> None:
        """`libraries` are those that its calls of BLAS, LAPACK and FFTW get."""
        self.patched, self.workspace, self._compilers = patched, patched.workspace, compilers
        self.linking = Linking(self.workspace, patched.diff, libraries)
        self.build = self.workspace.build(self.linking.added_to(compilers, patched.original), patched.tree)
        self.judged: list[tuple[OriginalRun, Reference, Run]] = []  # each run, and what it was compared with
        self.suspects: tuple[tuple[str, int], ...] = ()
        self._has_overflowed = False

    def step(self, name: StepName, title: str, status: Status, text: str, separate: bool = False) -> Step:
        """With what this trial has learned of the cause."""
        return Step(
            name=name,
            title=title,
            status=status,
            text=text,
            separate_memory=separate,
            suspects=self.suspects,
            overflows_stack=self._has_overflowed,
        )

    @property
    def _control(self) -> Build:
        """The original, built in the same way. What goes wrong with it too is not the patch's fault."""
        return self.workspace.original(self._compilers)

    def not_built(self) -> tuple[Status, str] | None:
        if self.linking.lacks_a_compiler(self._compilers):
            return "not checked", "Its library calls need a C compiler with the same runtime."
        if not self.build.failure:
            return None
        if self._control.failure:
            return "not checked", f"The original does not build in this way either.{self._control.failure}"
        return (
            "failed",
            f"The original builds in this way, and the patched program does not.{self.build.failure}",
        )

    def _run(self, case: OriginalRun, variables: Mapping[str, str]) -> Run | None:
        """None if it has teams, and they are too slow on several threads."""
        if variables["OMP_NUM_THREADS"] == "1" or not _LANES.search(self.patched.diff):
            return self.workspace.run(self.build, case.command, variables, case.patience_seconds)
        patience = TEAMS_PATIENCE_SECONDS + TEAMS_PATIENCE_FACTOR * case.reference.first.outcome.wall_seconds
        run = self.workspace.run(self.build, case.command, variables, patience)
        return None if run.outcome.status is None else run

    def _overflows(self, case: OriginalRun, variables: Mapping[str, str], run: Run) -> bool:
        expected = case.reference.first.outcome.status
        if run.outcome.status in (expected, None, -signal.SIGABRT):
            return False
        again = self.workspace.run(
            self.build, case.command, variables, case.patience_seconds, stack_factor=LARGER_STACK_FACTOR
        )
        return again.outcome.status == expected

    def judge(
        self,
        wanted: Mapping[str, str],
        *,
        is_reordered: bool = False,
        first_test: Callable[[OriginalRun, Run], str] = lambda *_: "",
    ) -> tuple[Status, str]:
        """`is_reordered` excuses a checksum that any rounding changes: an earlier run has compared it."""
        comparisons, notes = [], dict[str, None]()
        for case in self.patched.cases:
            variables = wanted
            if (run := self._run(case, variables)) is None:
                variables = {**wanted, **ONE_THREAD}
                run = self.workspace.run(self.build, case.command, variables, case.patience_seconds)
                notes[f"{case.where} its teams were too slow with threads, so it ran on one."] = None
            if self._overflows(case, variables, run):
                self._has_overflowed = True
                return "failed", f"{case.where} {_overflow_text()}"
            if fault := first_test(case, run):
                return "failed", fault
            reference = case.reference
            if (found := reference.compare(run)).difference and self._compilers.flags:
                control = (
                    None if self._control.failure else case.instead(self.workspace, self._control, variables)
                )
                if control is None:
                    return (
                        "not checked",
                        f"{case.where} the original fails too, when it is built in this way.",
                    )
                if reference.as_known(control.first).difference:
                    reference, found = control, control.compare(run)
                    notes[
                        "This build changes the original's output too, so that is what it was compared with."
                    ] = None
            self.judged.append((case, reference, run))
            self.patched.left_out.update(found.left_out)
            if found.difference:
                return "failed", f"{case.where} {found.difference}"
            if doubts := found.doubts + found.unsteady + ([] if is_reordered else found.chaotic):
                remedy = (
                    "" if run.outcome.status is None else " If that is no result, leave it out with --ignore."
                )
                return "inconclusive", f"{case.where} {doubts[0]}.{remedy}"
            comparisons.append(found)
        return "passed", " ".join([_summary(comparisons), *notes])


def _overflow_text() -> str:
    limit = resource.getrlimit(resource.RLIMIT_STACK)[0] >> 20
    return (
        f"it overflows the stack of {limit} MB, and runs with a larger one. With OpenMP or OpenACC, gfortran "
        "puts local arrays on the stack, and so does every compiler with private ones. Make the large ones "
        "`save`, or allocate them."
    )


def _summary(comparisons: Sequence[Comparison]) -> str:
    largest = max(one.largest for one in comparisons)
    text = f"{counted(sum(one.numbers for one in comparisons), 'number')} agreed"
    text += f" (the largest relative difference is {largest:.1g})." if largest else "."
    if rounded := sum(one.rounded for one in comparisons):
        text += f" {rounded:,} did so only as far as other rounding moves the original's own."
    if files := sum(one.identical_files for one in comparisons):
        text += f" {counted(files, 'binary file')} agreed byte for byte."
    return text
