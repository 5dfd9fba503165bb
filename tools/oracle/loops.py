"""A generated loop, in a form that can be written as C or Fortran and can also be run directly."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Literal, NamedTuple

# A byte is unsigned and wraps. A pair is a struct of two reals.
Kind = Literal["real", "int", "byte", "pair"]
PAIR_FIELDS = ("u", "v")
# `inner` is declared in the loop's body, and `local` in the function around the loop. An `argument` is passed
# by reference. A `pointer` is an array that may share its memory with another. A `parameter` is a read-only
# integer that the caller chooses for each call.
Storage = Literal["inner", "local", "global", "argument", "pointer", "parameter"]


class Pattern(NamedTuple):
    """Initial values. Reals get a quarter of each, so that sums of them are exact in any order."""

    square: int
    step: int
    offset: int
    modulus: int

    def at(self, index: int) -> int:
        return (self.square * index * index + self.step * index + self.offset) % self.modulus


@dataclass(eq=False)
class Variable:
    name: str
    kind: Kind
    storage: Storage
    length: int  # 0 for a scalar
    initial: Pattern
    live: bool = False  # the program reads it after the loop
    late: Pattern | None = None  # an array's contents, or a parameter's value, once the late calls begin
    alias: Alias | None = None


class Alias(NamedTuple):
    """Where a pointer points instead of at its own memory."""

    target: Variable
    offset: int
    only_late: bool


@dataclass(frozen=True)
class Place:
    variable: Variable
    index: Expression | None = None
    member: str = ""


@dataclass(frozen=True)
class Operation:
    """One of + - * % < > == min max and or xor on two operands, or sin on one."""

    operator: str
    operands: tuple[Expression, ...]


Expression = Place | Operation | int | float


@dataclass(frozen=True)
class Assign:
    target: Place
    value: Expression


@dataclass(frozen=True)
class Update:
    """`target = target OPERATOR value`, in one of the ways that people write it."""

    target: Place
    operator: str
    value: Expression
    spelling: int = 0


@dataclass(frozen=True)
class If:
    condition: Expression
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class For:
    """Counts from 0 to just below `stop`."""

    counter: Variable
    stop: Expression
    body: tuple[Statement, ...]


@dataclass(frozen=True)
class Call:
    """Statements that stand in a function of their own. One in another file cannot be inlined."""

    name: str
    body: tuple[Statement, ...]
    in_other_file: bool


Statement = Assign | Update | If | For | Call


@dataclass(eq=False)
class Case:
    """One loop over `counter`, in a function that the program calls `calls` times."""

    number: int
    counter: Variable
    trips: Expression
    downward: bool
    body: tuple[Statement, ...]
    variables: list[Variable]
    calls: int = 1
    late_calls: range = range(0)
    features: set[str] = field(default_factory=set)

    def stored(self, *storages: Storage) -> list[Variable]:
        return [variable for variable in self.variables if variable.storage in storages]


def operation(operator: str, *operands: Expression) -> Operation:
    return Operation(operator, operands)


def is_real(expression: Expression) -> bool:
    if isinstance(expression, Operation):
        return expression.operator == "sin" or any(map(is_real, expression.operands))
    if isinstance(expression, Place):
        return expression.variable.kind in ("real", "pair")
    return isinstance(expression, float)


def parts(node: object) -> Iterator[object]:
    """Every statement, expression and variable in `node`, which may be a tuple of them."""
    if isinstance(node, tuple):
        for item in node:
            yield from parts(item)
        return
    yield node
    if is_dataclass(node) and not isinstance(node, Variable):
        for member in fields(node):
            yield from parts(getattr(node, member.name))


def variables_in(node: object) -> list[Variable]:
    return list(dict.fromkeys(part for part in parts(node) if isinstance(part, Variable)))


def written_in(node: object) -> set[Variable]:
    targets = {part.target.variable for part in parts(node) if isinstance(part, Assign | Update)}
    return targets | {part.counter for part in parts(node) if isinstance(part, For)}
