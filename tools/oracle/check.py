"""Profiles generated programs, and holds each verdict against what running the loop shows."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracle import c_source, fortran_source
from oracle.execution import OutOfRangeError, Run, run_in_order
from oracle.generator import generate
from oracle.loops import Call, Case, Place, parts, written_in
from oracle.text import marked_lines
from oracle.threads import (
    ROLES,
    SCHEDULES,
    ClauseError,
    Threaded,
    agree,
    cells_named,
)
from portcast.profiler.passes import built
from portcast.profiler.profile import PORTABLE, Clauses, ClauseVariable, Loop, Section

LANGUAGES = {"c": c_source, "fortran": fortran_source}
# The tracer follows the start of a run in full. This much work beforehand takes the loops past that stage.
WARM_UP_ROUNDS = 20_000
MOST_UNNAMED = 2
# The native build only has to run, and the instrumented one is at -O2 whatever the flags say. These passes
# come after the plugin has looked, so they change no verdict, and they take over half of the build's time.
_LATE_OPTIONS = (
    "tree-pre code-hoisting tree-loop-optimize tree-vectorize tree-reassoc tree-slsr tree-sink gcse dse "
    "rerun-cse-after-loop forward-propagate cprop-registers crossjumping if-conversion if-conversion2 ree "
    "move-loop-invariants shrink-wrap schedule-insns2 peephole2 reorder-blocks"
)
_LATE_PASSES = (
    "tree-dom2 tree-dom3 tree-thread1 tree-thread2 tree-threadfull2 tree-vrp2 tree-fre5 tree-ccp3 tree-ccp4 "
    "tree-forwprop3 tree-forwprop4 tree-dse3 tree-dse5 rtl-combine rtl-cse1 rtl-postreload"
)
FLAGS = " ".join(
    [
        "-O0 -fstrict-aliasing -fira-region=one -fira-algorithm=priority",
        *(f"-fno-{name}" for name in _LATE_OPTIONS.split()),
        *(f"-fdisable-{name}" for name in _LATE_PASSES.split()),
    ]
)


@dataclass(frozen=True)
class Outcome:
    case: Case
    loop: Loop | None  # None if the profile does not list it
    independent: bool
    fault: str  # why it was wrong to clear it so; empty if it was right, or if it was not cleared

    @property
    def cleared(self) -> bool:
        return self.loop is not None and self.loop.verdict in PORTABLE


def _race(case: Case, run: Run, clauses: Clauses, sections: list[Section] | None) -> str:
    for schedule in SCHEDULES if sections is None else SCHEDULES[:1]:
        try:
            if not agree(Threaded(case, clauses, sections, schedule).results(), run.results):
                return f"its results change when it runs {schedule}"
        except OutOfRangeError as error:
            return f"{error} when it runs {schedule}"
    return ""


def _completions(case: Case, clauses: Clauses) -> Iterator[Clauses]:
    """Clauses that admit to being incomplete, with each way to treat a few of the variables left out."""
    listed = {
        cell[0]
        for role in ROLES
        for one in getattr(clauses, role)
        if one.name
        for cell in cells_named(case, one.name)
    }
    left_out = [
        one for one in case.variables if one in written_in(case.body) - listed and one.storage != "inner"
    ]
    treatments: list[tuple[str, ClauseVariable]] = [
        (role, one) for role in ROLES for one in getattr(clauses, role) if not one.name
    ] or [("last_value", ClauseVariable(name="", conditional=True))]
    for count in range(1, MOST_UNNAMED + 1):
        for chosen in itertools.combinations(left_out, count):
            for given in itertools.product(treatments, repeat=count):
                completed = clauses.model_copy(deep=True)
                for variable, (role, unnamed) in zip(chosen, given, strict=True):
                    getattr(completed, role).append(unnamed.model_copy(update={"name": variable.name}))
                yield completed


def _out_of_reach(case: Case, clauses: Clauses) -> str:
    """A clause gives copies only to the loop's own body. A helper that names a global gets the original."""
    calls = tuple(part for part in parts(case.body) if isinstance(part, Call))
    used = {part.variable for part in parts(calls) if isinstance(part, Place)}
    for role in set(ROLES) - {"atomic"}:
        for listed in (one for one in getattr(clauses, role) if one.name and not one.in_callee):
            variables = {variable for variable, *_ in cells_named(case, listed.name)}
            if any(variable.storage == "global" for variable in variables & used):
                return f"a helper uses the global `{listed.name}`, and its clause does not say so"
    return ""


def fault_of(case: Case, run: Run, loop: Loop) -> str:
    """Why a cleared loop cannot be run as its clauses and sections say. Empty if it can."""
    if loop.clauses is None:
        return "it is cleared without clauses"
    try:
        fault = _race(case, run, loop.clauses, None)
        if fault and not loop.clauses.complete:
            completed = (one for one in _completions(case, loop.clauses) if not _race(case, run, one, None))
            return "" if next(completed, None) else fault
        if not fault and _race(case, run, loop.clauses, loop.sections):
            return "its results change when only its sections are copied in and out"
        return fault or (_out_of_reach(case, loop.clauses) if loop.clauses.complete else "")
    except ClauseError as error:
        return str(error)


def write_program(cases: Sequence[Case], language: str, folder: Path, warm: bool = False) -> dict[int, int]:
    """Write the cases as one program. Returns the line of each one's loop in the language's LOOPS_FILE."""
    writer = LANGUAGES[language]
    checksums = {case.number: run_in_order(case).checksum for case in cases}
    files = writer.program(cases, checksums, WARM_UP_ROUNDS if warm else 0)
    for name, text in files.items():
        (folder / name).write_text(text)
    return marked_lines(files[writer.LOOPS_FILE])


def profile_loops(cases: Sequence[Case], language: str, warm: bool) -> list[Loop | None]:
    """Profile the cases in one program, and return what is said of each one's loop."""
    writer = LANGUAGES[language]
    with tempfile.TemporaryDirectory() as folder:
        lines = write_program(cases, language, Path(folder), warm)
        with built(writer.BUILD.format(flags=FLAGS), Path(folder)) as profiler:
            profile = profiler.profile(["./app"], every_loop=True)
    listed = {loop.line: loop for loop in reversed(profile.loops) if loop.file == writer.LOOPS_FILE}
    return [listed.get(lines[case.number]) for case in cases]


def outcome_of(case: Case, loop: Loop | None) -> Outcome:
    run = run_in_order(case)
    fault = fault_of(case, run, loop) if loop and loop.verdict in PORTABLE else ""
    return Outcome(case, loop, run.independent, fault)


def check_loops(numbers: Sequence[int], language: str, warm: bool) -> list[Outcome]:
    cases = list(map(generate, numbers))
    return list(map(outcome_of, cases, profile_loops(cases, language, warm)))
