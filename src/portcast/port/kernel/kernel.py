"""The description of a kernel. It is the same for C, C++ and Fortran, and for both models."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal

from portcast.port.facts.code import Event, Function
from portcast.port.facts.types import Type, Variable
from portcast.port.flow.code import Listing
from portcast.port.flow.effects import Cells
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named
from portcast.port.kernel.checks import Checked, ErrorCheck, Given
from portcast.port.kernel.links import ChainLink
from portcast.port.source.files import Source
from portcast.port.source.statements import Directive, Statement, Tokens

POOL_BYTES = 1 << 28  # the most that a kernel's scratch takes, unless one outermost iteration needs more


@dataclass
class Sum:
    """A reduction into a place that no clause can name. A local variable takes its part in the loop."""

    named: Named
    operator: str
    mentions: list[Tokens]


@dataclass
class StructSum:
    """A struct whose members are sums, and which these statements add to as a whole."""

    name: str
    members: list[tuple[str, Type]]
    statements: list[Statement]
    is_complex: bool = False  # its members are then its real and imaginary parts
    is_by_member: bool = False  # its operator only adds the members, and need not be called


@dataclass(eq=False)
class ScratchArray:
    """An array that no clause can make private."""

    path: Path
    named: Named
    element: Type
    length: str
    mentions: list[Tokens]

    @property
    def word(self) -> str:
        return str(re.findall(r"[A-Za-z_]\w*", self.named.container or self.named.text)[-1])


@dataclass(eq=False)
class Pool:
    """The memory for an automatic array of a called function, or of the loop's own."""

    word: str
    element: Type
    lengths: list[tuple[str, ...]]  # the extents with which each chain of calls makes it
    rewrites: list[tuple[Tokens, str]] = field(default_factory=list)  # in the loop itself


@dataclass
class Counter:
    """It steps once in each iteration of the last of these loops."""

    name: str
    type: Type
    step: str
    loops: list[Statement]


@dataclass
class Extreme:
    """A minimum or a maximum, and the variables that are set with it."""

    name: str
    variables: dict[str, Type]
    branch: Statement
    is_least: bool
    keeps_first: bool  # on a tie


@dataclass
class Scan:
    """A running sum, and the statements that store into arrays, each with its step in passing."""

    name: str
    type: Type
    stores: dict[Statement, str]


@dataclass
class Roles:
    """What each variable that a loop changes needs, for its iterations to run side by side."""

    private: list[str] = field(default_factory=list)
    restored: list[Named] = field(
        default_factory=list
    )  # private, and set to its outer value in each iteration
    reductions: dict[str, tuple[str, Type]] = field(default_factory=dict)  # each with its operator
    sums: list[Sum] = field(default_factory=list)
    struct_sums: list[StructSum] = field(default_factory=list)
    scratch: list[ScratchArray] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    extremes: list[Extreme] = field(default_factory=list)
    scan: Scan | None = None
    private_bytes: int = 0  # of the arrays and structs among the private ones
    flags: list[str] = field(default_factory=list)  # shared variables that iterations set to one constant
    atomics: dict[Statement, bool] = field(default_factory=dict)  # true for a plain store
    called_atomics: dict[Statement, Listing] = field(default_factory=dict)  # updates in its callees
    own: set[Path] = field(default_factory=set)  # the addresses of all those that are not shared

    def owns(self, path: Path) -> bool:
        return is_among(path, self.own)


def is_among(path: Path, own: Container[Path]) -> bool:
    """Or inside one of these. The first member of a common block has the address of the whole."""
    variable = path.root.variable
    is_inside = path.array in own or (Path(path.root) in own and not (variable and variable.is_common))
    return path in own or (is_inside and not any(path.loads()))


@dataclass
class Expansion:
    """The loops that take the place of an array statement, a copy or a `do concurrent`."""

    ranges: list[tuple[str, str, str]]  # each counter with its first and last value, the outermost first
    body: list[tuple[Tokens, str]]  # what changes in the statement's own tokens
    tokens: Tokens  # that make the body; of a `do concurrent`, its mask
    reduction: tuple[str, str] | None = None  # the operator and the type, if it stands for `sum` or the like


@dataclass
class Launch:
    """Loops that one directive shares out, from the outermost as they are written."""

    level: Literal["threads", "teams", "lanes", "single"]  # one thread runs assignments, in place of loops
    loops: list[Statement]
    roles: Roles
    order: list[int] = field(default_factory=list)  # if their heads change places
    kept_inside: int = 0  # how many of the innermost then stay in the thread
    moved: dict[Statement, Statement] = field(default_factory=dict)  # into the body of each of these loops
    hoisted: list[Statement] = field(default_factory=list)  # declarations of counters, which go before it


@dataclass(eq=False)
class Handle:
    """An array or a struct from outside, as the kernel names it."""

    path: Path
    named: Named
    cells: Cells
    is_written: bool
    is_read: bool = True
    mentions: list[Tokens] = field(default_factory=list)  # if it needs a plain name of its own
    link: ChainLink | None = None  # if the kernel reads its address from other data
    is_looked_up: bool = False  # as the program runs, by a library call that knows its extent


@dataclass
class ReadValue:
    """A number that the kernel only reads. A local variable holds it."""

    text: str
    type: Type
    mentions: list[Tokens]
    word: str = ""  # to name it by, if not its own last member


@dataclass(eq=False)
class PortedLoop:
    listing: Listing
    statement: Statement
    launches: list[Launch] = field(default_factory=list)  # several threads' launches split its nest
    expansions: dict[Statement, list[Expansion]] = field(default_factory=dict)
    handles: list[Handle] = field(default_factory=list)
    values: list[ReadValue] = field(default_factory=list)
    pointed: dict[str, list[Tokens]] = field(default_factory=dict)  # objects that it uses through a pointer
    ranged: dict[Statement, Handle | Named] = field(
        default_factory=dict
    )  # range-for loops, which get an index
    on_host: list[Event] = field(default_factory=list)  # what is worked out before the launch
    routines: dict[Function, set[Function]] = field(default_factory=dict)  # that it calls, with their callers
    statics: dict[Variable, Function] = field(default_factory=dict)  # that a routine names
    copies: Checked | None = None  # its error checks, and its calls of functions that need a copy
    given: dict[Given, Handle | ReadValue | ScratchArray | Pool | str] = field(
        default_factory=dict
    )  # to those
    pools: list[Pool] = field(default_factory=list)
    removed: list[tuple[Source, Directive]] = field(default_factory=list)  # of the user's own
    unthreaded: list[str] = field(default_factory=list)  # the places of the parallel regions among them

    @property
    def failures(self) -> list[ErrorCheck]:
        return self.copies.every if self.copies else []

    @property
    def span(self) -> list[Statement]:
        return self.launches[0].loops if self.launches[0].level == "single" else [self.statement]
