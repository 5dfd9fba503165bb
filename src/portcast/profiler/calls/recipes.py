"""A recipe tells the runtime what to record of a call. It is code for the stack machine of runtime/recipes.c.

This file compiles the formulas of `resources/routines/`, which are Python expressions, to that code.
"""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.FloorDiv: "/", ast.Eq: "=", ast.Lt: "<"}
_FUNCTIONS = {"min": "m", "max": "M", "known": "o", "total": "S", "element": "4,*+I"}


class RoutineUse(NamedTuple):
    """Memory that a routine reads or writes. The plugin makes a site for each, in this order."""

    role: str
    argument: int | None  # None if a plan holds the address
    writes: bool


@dataclass
class Recipe:
    symbol: str
    kind: str  # see RecipeKind in runtime/layout.h
    routine: str
    passed: str = ""  # a letter for each argument: `p` must be a pointer, `v` must not, and `.` may be either
    code: str = ""
    uses: list[RoutineUse] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # the names of the values that tell shapes apart

    def keep(self, name: str, code: str) -> None:
        self.kept.append(name)
        self.code += f"{code}k"

    def use(self, use: RoutineUse, code: str) -> None:
        """`code` gives the address, the bytes of a run, the number of runs and the bytes between them."""
        self.uses.append(use)
        self.code += code + ("w" if use.writes else "r")

    def line(self) -> str:
        """As plugin/routines.h reads it."""
        uses = "".join(
            ("w" if one.writes else "r") + ("-" if one.argument is None else chr(ord("A") + one.argument))
            for one in self.uses
        )
        return f"{self.symbol} {self.kind} :{self.passed} :{uses} :{self.code}\n"


def number(value: int) -> str:
    return f"{value},"


def word(position: int) -> str:
    """An argument as it was passed."""
    return f"{position}a"


def compiled(formula: str, names: Mapping[str, str], part: int = 0) -> str:
    """`names` has the code for each name. Of a formula that gives a pair, `part` chooses one member."""

    def code(node: ast.expr) -> str:
        match node:
            case ast.Constant(value=str() as letter):
                return number(ord(letter))
            case ast.Constant(value=int() as value):
                return number(value)
            case ast.Name(id=name):
                return names[name]
            case ast.Tuple(elts=members):
                return code(members[part])
            case ast.IfExp(test=test, body=body, orelse=other):
                return f"{code(test)}{code(body)}{code(other)}?"
            case ast.Compare(left=left, ops=[ast.GtE()], comparators=[right]):
                return f"{code(left)}{code(right)}<0,="
            case (
                ast.BinOp(left=left, op=op, right=right)
                | ast.Compare(left=left, ops=[op], comparators=[right])
            ):
                return code(left) + code(right) + _OPERATORS[type(op)]
            case ast.Call(func=ast.Name(id=function), args=arguments):
                return "".join(map(code, arguments)) + _FUNCTIONS[function]
        raise ValueError(f"{ast.unparse(node)} cannot be part of a recipe")

    return code(ast.parse(formula, mode="eval").body)


def names_in(formula: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(formula)) if isinstance(node, ast.Name)}
