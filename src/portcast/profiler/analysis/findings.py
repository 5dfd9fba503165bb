"""What speaks for or against running a loop's iterations side by side."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from portcast.profiler.analysis.tree import Called, Executed, Node
from portcast.profiler.gcc.facts import TEMPORARY, Position
from portcast.profiler.profile import ClauseVariable, Reduction, Verdict

ONE_TRIP = "it never ran two iterations in a row on this input"
ClauseKind = Literal["private", "first_private", "last_value", "reduction", "scan", "atomic", "induction"]


@dataclass(frozen=True)
class Need:
    """What must be done to some memory for the iterations to run side by side. It becomes a clause."""

    role: ClauseKind
    sites: tuple[Executed, ...]  # the stores or updates of one variable or array
    operator: str = ""
    conditional: bool = False  # a last value that only some iterations give
    only_kept: bool = False  # no iteration reads the value that its copy starts from


class Clause(NamedTuple):
    role: ClauseKind
    variable: ClauseVariable
    is_exact: bool = True  # false if the variable's name in the source is not known


class Carrier(NamedTuple):
    """The variable through which a dependence goes."""

    name: str
    position: Position
    site: Executed | None = None  # if it is in memory
    sometimes: bool = False  # only some iterations set it
    is_flag: bool = False  # a scalar in memory that is set to a constant


@dataclass(frozen=True)
class Finding:
    verdict: Verdict  # the best that the loop can be, given this
    text: str  # empty for what goes without saying, such as a private scalar
    proven: bool = False
    reduction: Reduction | None = None
    need: Need | None = None
    clause: Clause | None = None
    rewrite: bool = False  # a port must change the code: no directive is enough
    carrier: Carrier | None = None
    message: Called | None = None  # the call, if the obstacle is only that it prints
    untraced: bool = False  # it rests on what tracing left out, and not on the loop

    @property
    def blocks(self) -> bool:
        return self.verdict in ("serial", "unknown")

    @property
    def is_side_issue(self) -> bool:
        """A message or a flag is easily removed, so any other obstacle matters more."""
        return bool(self.message or (self.carrier and (self.carrier.sometimes or self.carrier.is_flag)))


def at(node: Node, position: Position) -> str:
    return f"line {position.line}" if position.file == node.position.file else str(position)


def a_reduction(operator: str) -> str:
    return f"an `{operator}` reduction" if operator in ("and", "or", "xor") else f"a {operator} reduction"


def quoted(name: str, otherwise: str = "an unnamed variable") -> str:
    if name == TEMPORARY:
        return "a temporary array of the compiler's"
    return f"`{name}`" if name else otherwise
