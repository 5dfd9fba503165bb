"""Runs a generated program as it is written, and notes what each iteration reads and writes."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from oracle.loops import (
    PAIR_FIELDS,
    Assign,
    Call,
    Case,
    Expression,
    For,
    If,
    Operation,
    Pattern,
    Place,
    Statement,
    Update,
    Variable,
)

Number = int | float
Cell = tuple[Variable, int, str]  # a variable, an index and a member
LARGEST = 2**31 - 1
OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": lambda value, modulus: int(math.fmod(value, modulus)),
    "<": operator.lt,
    ">": operator.gt,
    "==": operator.eq,
    "min": min,
    "max": max,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "sin": math.sin,
}


class OutOfRangeError(Exception):
    """An index left its array, or a value overflowed."""


def cells_of(variable: Variable) -> list[Cell]:
    members = PAIR_FIELDS if variable.kind == "pair" else ("",)
    return [(variable, index, member) for index in range(variable.length or 1) for member in members]


def converted(variable: Variable, value: Number) -> Number:
    if variable.kind == "byte":
        return int(value) % 256
    return int(value) if variable.kind == "int" else float(value)


class Memory:
    """The variables of one program. `salt` gives other input data, with the same sizes and indices."""

    def __init__(self, case: Case, salt: int = 0) -> None:
        self.case, self.salt = case, salt
        self.values: dict[Cell, Number] = {}
        self.late = False
        self.results: list[Number] = []

    def address(self, cell: Cell) -> Cell:
        """The cell that a name really stands for, once pointers are followed."""
        variable, index, member = cell
        alias = variable.alias
        return (
            (alias.target, index + alias.offset, member)
            if alias and (self.late or not alias.only_late)
            else cell
        )

    def _fill(self, variable: Variable, pattern: Pattern) -> None:
        shift = self.salt if variable.length and variable.name.startswith("in") else 0
        scale = 0.25 if variable.kind in ("real", "pair") else 1
        for cell in cells_of(variable):
            self.values[cell] = pattern.at(cell[1] + shift) * scale

    def _keep(self, variables: list[Variable]) -> None:
        self.results += [
            self.values[cell] for variable in variables if variable.live for cell in cells_of(variable)
        ]

    def run(self, loop: Callable[[int], None]) -> list[Number]:
        """Run the program, with `loop(call)` in place of its loop. Returns all that it reads afterwards."""
        case = self.case
        lasting = case.stored("global", "argument", "pointer")
        for variable in lasting:
            self._fill(variable, variable.initial)
        for call in range(case.calls):
            self.late = call in case.late_calls
            for variable in case.variables:
                if variable.late and self.late:
                    self._fill(variable, variable.late)
                elif variable.storage in ("local", "parameter"):
                    self._fill(variable, variable.initial)
            loop(call)
            self._keep(case.stored("local"))
        self._keep(lasting)
        return self.results

    def counter_values(self) -> range:
        values = range(int(Iteration(self, 0).evaluate(self.case.trips)))
        return values[::-1] if self.case.downward else values


class Iteration:
    """One trip of the loop. It pauses wherever another thread could get in between."""

    def __init__(self, memory: Memory, counter: int) -> None:
        self.memory = memory
        self.own: dict[Cell, Number] = {(memory.case.counter, 0, ""): counter}

    def load(self, cell: Cell) -> Number:
        return self.own[cell] if cell in self.own else self.memory.values[self.memory.address(cell)]

    def store(self, cell: Cell, value: Number) -> None:
        if cell in self.own or cell[0].storage == "inner":
            self.own[cell] = value
        else:
            self.memory.values[self.memory.address(cell)] = value

    def is_atomic(self, cell: Cell, statement: Assign | Update) -> bool:
        return False

    def _cell(self, place: Place) -> Cell:
        if place.index is None:
            return place.variable, 0, place.member
        index = int(self.evaluate(place.index))
        if not 0 <= index < place.variable.length:
            raise OutOfRangeError(f"{place.variable.name} has no element {index}")
        return place.variable, index, place.member

    def evaluate(self, expression: Expression) -> Number:
        if isinstance(expression, Place):
            return self.load(self._cell(expression))
        if isinstance(expression, Operation):
            return self._apply(expression.operator, *map(self.evaluate, expression.operands))
        return expression

    def _apply(self, name: str, *operands: Number) -> Number:
        result: Number = OPERATIONS[name](*operands)
        if abs(result) > LARGEST:
            raise OutOfRangeError("a value overflows")
        return result

    def steps(self, body: Sequence[Statement]) -> Iterator[None]:
        for statement in body:
            match statement:
                case Assign() | Update():
                    cell, value = self._cell(statement.target), self.evaluate(statement.value)
                    if isinstance(statement, Update):
                        value = self._apply(statement.operator, self.load(cell), value)
                    if not self.is_atomic(cell, statement):
                        yield
                    self.store(cell, converted(cell[0], value))
                    yield
                case If(condition, inner):
                    if self.evaluate(condition):
                        yield from self.steps(inner)
                case For(counter, stop, inner):
                    cell = (counter, 0, "")
                    self.store(cell, 0)
                    while self.load(cell) < self.evaluate(stop):
                        yield from self.steps(inner)
                        self.store(cell, self.load(cell) + 1)
                case Call(_, inner):
                    yield from self.steps(inner)

    def finish(self) -> None:
        for _ in self.steps(self.memory.case.body):
            pass


@dataclass
class Accesses:
    """What one iteration did to memory that is not its own."""

    exposed: set[Cell] = field(default_factory=set)  # addresses that it read before it wrote them
    written: dict[Cell, Number] = field(default_factory=dict)  # addresses, with the values that it left


class _Watched(Iteration):
    def __init__(self, memory: Memory, counter: int) -> None:
        super().__init__(memory, counter)
        self.accesses = Accesses()

    def load(self, cell: Cell) -> Number:
        if cell not in self.own and (address := self.memory.address(cell)) not in self.accesses.written:
            self.accesses.exposed.add(address)
        return super().load(cell)

    def store(self, cell: Cell, value: Number) -> None:
        super().store(cell, value)
        if cell not in self.own:
            self.accesses.written[self.memory.address(cell)] = value


@dataclass
class Run:
    results: list[Number]
    calls: list[list[Accesses]]  # for each call, those of each iteration

    @property
    def independent(self) -> bool:
        """No iteration reads what another writes, and what two of them write, all of them write."""
        for iterations in self.calls:
            writers: dict[Cell, set[int]] = {}
            for number, accesses in enumerate(iterations):
                for cell in accesses.written:
                    writers.setdefault(cell, set()).add(number)
            if any(1 < len(numbers) < len(iterations) for numbers in writers.values()):
                return False
            for number, accesses in enumerate(iterations):
                if any(writers.get(cell, set()) - {number} for cell in accesses.exposed):
                    return False
        return True

    @property
    def checksum(self) -> float:
        """What the compiled program must arrive at too."""
        total = 0.0
        for position, value in enumerate(self.results):
            total += value * (position % 7 + 1)
        return total


@lru_cache(maxsize=512)  # a batch is run to be generated, to be written and to be checked
def run_in_order(case: Case, salt: int = 0) -> Run:
    memory = Memory(case, salt)
    calls = []

    def loop(_: int) -> None:
        iterations = [_Watched(memory, counter) for counter in memory.counter_values()]
        for iteration in iterations:
            iteration.finish()
        calls.append([iteration.accesses for iteration in iterations])

    return Run(memory.run(loop), calls)
