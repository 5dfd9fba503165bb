"""Runs a generated loop on interleaved threads, giving each variable just what its clause asks for."""

import math
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import isclose
from typing import Literal

from oracle.execution import (
    LARGEST,
    OPERATIONS,
    Cell,
    Iteration,
    Memory,
    Number,
    cells_of,
    converted,
    run_in_order,
)
from oracle.loops import Assign, Case, Update, Variable
from portcast.profiler import profile as profiles

Schedule = Literal["backwards", "lockstep", "shuffled"]
SCHEDULES: tuple[Schedule, ...] = ("backwards", "lockstep", "shuffled")
ROLES = ("private", "first_private", "last_value", "reduction", "scan", "atomic", "induction")
_OPERATORS = {
    "sum": "+",
    "product": "*",
    "minimum": "min",
    "maximum": "max",
    "and": "and",
    "or": "or",
    "xor": "xor",
}
_FAR = LARGEST // 64  # stands for infinity, with room to compute on it
_IDENTITIES = {"+": 0, "*": 1, "min": _FAR, "max": -_FAR, "and": -1, "or": 0, "xor": 0}
_NAME = re.compile(r"\(?\*?(\w+)\)?(?:[\[(](\d+)[\])])?(?:(?:\.|->|%)(\w+))?")


class ClauseError(Exception):
    """A clause that cannot be applied to the source."""


def cells_named(case: Case, name: str) -> list[Cell]:
    """The cells of a variable, of one of its members, or of one element."""
    found = _NAME.fullmatch(name)
    variable = next((one for one in case.variables if found and one.name == found[1]), None)
    if not found or not variable:
        raise ClauseError(f"the source has nothing called `{name}`")
    return [
        cell
        for cell in cells_of(variable)
        if found[2] in (None, str(cell[1])) and found[3] in (None, cell[2])
    ]


def value_of(text: str, memory: Memory) -> Number:
    """A step or a bound, which is written in the integers of the loop's function."""
    names = {one.name: memory.values[one, 0, ""] for one in memory.case.stored("parameter")}
    if not re.fullmatch(r"[\w\s()+*/,.-]+", text) or set(re.findall(r"\b[a-zA-Z_]\w*", text)) - {
        *names,
        "min",
        "max",
    }:
        raise ClauseError(f"`{text}` cannot be computed before the loop")
    value: Number = eval(text.replace("/", "//"), {"min": min, "max": max}, names)
    return value


def _identity(variable: Variable, operator: str) -> Number:
    if variable.kind == "byte" and operator in ("min", "max"):
        return 255 if operator == "min" else 0
    return converted(variable, _IDENTITIES[operator])


def _has_one_step(values: list[Number | None]) -> bool:
    """Whether every iteration sets the variable, and adds as much as the one before."""
    known = [one for one in values if one is not None]
    steps = [later - one for one, later in pairwise(known)]
    return len(known) == len(values) and all(isclose(one, steps[0]) for one in steps)


def _operator(variable: profiles.ClauseVariable) -> str:
    if variable.operator not in _OPERATORS:
        raise ClauseError(f"`{variable.name}` has the operator `{variable.operator}`, which combines nothing")
    return _OPERATORS[variable.operator]


class _Thread(Iteration):
    """An iteration that notes which cells it wrote, and updates the `atomic` ones in one step."""

    def __init__(self, memory: Memory, counter: int, atomic: dict[Cell, profiles.ClauseVariable]) -> None:
        super().__init__(memory, counter)
        self.atomic = atomic
        self.written: set[Cell] = set()

    def store(self, cell: Cell, value: Number) -> None:
        self.written.add(cell)
        super().store(cell, value)

    def is_atomic(self, cell: Cell, statement: Assign | Update) -> bool:
        if cell not in self.atomic or isinstance(statement, Assign):
            return cell in self.atomic and self.atomic[cell].operator != "store"
        return _OPERATORS.get(self.atomic[cell].operator) == statement.operator.replace("-", "+")


class _Rehearsal(_Thread):
    """An iteration whose stores reach no other."""

    def store(self, cell: Cell, value: Number) -> None:
        self.own[cell] = value


@dataclass
class Threaded:
    """One run of a program whose loop is shared out under `clauses`."""

    case: Case
    clauses: profiles.Clauses
    sections: list[profiles.Section] | None  # all that is copied in and out; None if memory is shared
    schedule: Schedule

    def __post_init__(self) -> None:
        self.memory = Memory(self.case)
        self.rng = random.Random(self.case.number)
        self.roles = {
            role: {
                cell: variable
                for variable in getattr(self.clauses, role)
                if variable.name
                for cell in cells_named(self.case, variable.name)
                if cell[0] is not self.case.counter
            }
            for role in ROLES
        }
        # A variable that follows the counter has the same values whatever the input data are, unless all
        # iterations add the same datum.
        rewritten = any(not variable.step for variable in self.clauses.induction)
        self.other_input = run_in_order(self.case, salt=5).calls if rewritten else []
        self.own_input = run_in_order(self.case).calls if rewritten else []

    def results(self) -> list[Number]:
        return self.memory.run(self._loop)

    def _poison(self, cell: Cell) -> Number:
        return converted(cell[0], self.rng.choice([-1, 1]) * self.rng.randint(1000, 9999))

    def _before(self, cell: Cell) -> Number:
        return self.memory.values.get(self.memory.address(cell), 0)

    def _set(self, cell: Cell, value: Number) -> None:
        self.memory.values[self.memory.address(cell)] = converted(cell[0], value)

    def _loop(self, call: int) -> None:
        if self.sections is None or not all(section.name for section in self.sections):
            self._share_out(call)
            return
        values, address = self.memory.values, self.memory.address
        arrays = [one for one in self.case.variables if one.length and one.storage != "inner"]
        host = {address(cell): values[address(cell)] for array in arrays for cell in cells_of(array)}
        covered = [(section, self._covered(section)) for section in self.sections]
        present = {cell for _, cells in covered for cell in cells}
        returned = {cell for one, cells in covered if one.written and one.live_after for cell in cells}
        # Clauses other than `atomic` move their own variables.
        own = {address(cell) for role, cells in self.roles.items() if role != "atomic" for cell in cells}
        host = {cell: value for cell, value in host.items() if cell not in own}
        values |= {cell: self._poison(cell) for cell in host if cell not in present}
        self._share_out(call)
        values |= {cell: value for cell, value in host.items() if cell not in returned}

    def _covered(self, section: profiles.Section) -> list[Cell]:
        """The addresses in a section. One without bounds is the whole array."""
        cells = cells_named(self.case, section.name)
        for bounds in section.bounds[:1]:
            low, high = (value_of(text, self.memory) for text in bounds)
            cells = [cell for cell in cells if low <= cell[1] <= high]
        return list(map(self.memory.address, cells))

    def _share_out(self, call: int) -> None:
        counters = self.memory.counter_values()
        starts = [self._copies(call, trip) for trip in range(len(counters))]
        self._scan(counters, starts)
        iterations = [_Thread(self.memory, counter, self.roles["atomic"]) for counter in counters]
        for iteration, start in zip(iterations, starts, strict=True):
            iteration.own |= start
        self._interleave(iterations)
        self._combine(iterations)

    def _copies(self, call: int, trip: int) -> dict[Cell, Number]:
        roles = self.roles
        copies = {cell: self._poison(cell) for cell in (*roles["private"], *roles["last_value"])}
        copies |= {cell: self._before(cell) for cell in roles["first_private"]}
        for cell, variable in (roles["reduction"] | roles["scan"]).items():
            follows = variable.operator == "position"
            copies[cell] = self._poison(cell) if follows else _identity(cell[0], _operator(variable))
        for cell, variable in roles["induction"].items():
            if variable.step:
                copies[cell] = converted(
                    cell[0], self._before(cell) + trip * value_of(variable.step, self.memory)
                )
            else:
                address = self.memory.address(cell)
                other, own = (
                    [one.written.get(address) for one in calls[call]]
                    for calls in (self.other_input, self.own_input)
                )
                values = own if _has_one_step(own) and _has_one_step(other) else other
                left = [one for one in values[:trip] if one is not None]
                copies[cell] = left[-1] if left else self._before(cell)
        return copies

    def _scan(self, counters: range, starts: list[dict[Cell, Number]]) -> None:
        """Find what each iteration adds without knowing the running value, then hand out the prefixes.

        One scan may feed another, so each gets a round. Two that feed each other never settle.
        """
        scans = {id(variable): variable for variable in self.roles["scan"].values()}.values()
        for variable in [*scans] * len(scans):
            operator = _operator(variable)
            running = {
                cell: self._before(cell) for cell, one in self.roles["scan"].items() if one is variable
            }
            for counter, start in zip(counters, starts, strict=True):
                rehearsal = _Rehearsal(self.memory, counter, {})
                rehearsal.own |= start | {cell: _identity(cell[0], operator) for cell in running}
                rehearsal.finish()
                start |= running
                for cell, value in running.items():
                    running[cell] = converted(cell[0], OPERATIONS[operator](value, rehearsal.own[cell]))

    def _one_after_another(self, iterations: list[_Thread]) -> Iterator[None]:
        kept: dict[Cell, Number] = {}
        for iteration in iterations:
            iteration.own |= kept
            yield from iteration.steps(self.case.body)
            kept = {cell: iteration.own[cell] for cell in self.roles["first_private"]}

    def _interleave(self, iterations: list[_Thread]) -> None:
        if self.schedule == "backwards":
            shares = [iterations[::-1]]
        elif self.schedule == "lockstep":
            shares = [[iteration] for iteration in iterations]
        else:
            shuffled = self.rng.sample(iterations, len(iterations))
            shares = [shuffled[first::4] for first in range(4)]
        threads = [self._one_after_another(share) for share in shares]
        while threads:
            for thread in [self.rng.choice(threads)] if self.schedule == "shuffled" else list(threads):
                if next(thread, StopIteration) is StopIteration:
                    threads.remove(thread)

    def _combine(self, iterations: list[_Thread]) -> None:
        roles, last = self.roles, iterations[-1]
        written = {cell for iteration in iterations for cell in iteration.written}
        after = {
            cell: self._poison(cell)
            for cell in (*roles["private"], *roles["first_private"])
            if cell in written
        }
        for cell, variable in roles["last_value"].items():
            setters = [one for one in (iterations if variable.conditional else [last]) if cell in one.written]
            if cell in written:
                after[cell] = setters[-1].own[cell] if setters else self._poison(cell)
        after |= {cell: last.own[cell] for cell in (*roles["scan"], *roles["induction"])}
        for cell, variable in roles["reduction"].items():
            if variable.operator != "position":
                after[cell] = self._before(cell)
                for iteration in iterations:
                    after[cell] = OPERATIONS[_operator(variable)](after[cell], iteration.own[cell])
            elif cell in written:
                after[cell] = self._position(cell, iterations)
        unread = [
            cell for role in roles.values() for cell, variable in role.items() if not variable.live_after
        ]
        after |= {cell: self._poison(cell) for cell in unread if cell in written}
        for cell, value in after.items():
            self._set(cell, value)

    def _position(self, cell: Cell, iterations: list[_Thread]) -> Number:
        """The value from the first iteration that holds the extreme which is named nearest to it."""
        reductions = self.roles["reduction"]
        extremes = [
            other
            for other, variable in reductions.items()
            if variable.operator in ("minimum", "maximum") and any(other in one.written for one in iterations)
        ]
        if not extremes and any(
            one.operator in ("minimum", "maximum") for one in self.roles["scan"].values()
        ):
            # Each iteration knew the extreme so far, so it set the position only if it did better.
            return [one for one in iterations if cell in one.written][-1].own[cell]
        if not extremes:
            raise ClauseError(f"`{cell[0].name}` is a position, and no minimum or maximum is listed")
        order = self.case.variables.index
        extreme = min(extremes, key=lambda other: abs(order(other[0]) + 1 - order(cell[0])))
        best: Callable[..., tuple[Number, Number]] = OPERATIONS[_operator(reductions[extreme])]
        pairs = [
            (self._before(extreme), self._before(cell)),
            *((one.own[extreme], one.own[cell]) for one in iterations),
        ]
        return best(pairs, key=lambda pair: pair[0])[1]


def agree(first: list[Number], second: list[Number]) -> bool:
    """Sums and products may round differently in another order."""
    return all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) for a, b in zip(first, second, strict=True))
