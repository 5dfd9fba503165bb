"""What the plugin recorded of the source before the optimiser changed it (see plugin/written.h)."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, Self


class Role(StrEnum):
    """How a scalar's value for the next iteration follows from its present one (see plugin/scalars.h)."""

    INDUCTION = "induction"
    LAST = "last"
    POSITION = "position"
    REDUCTION = "reduction"
    SCAN = "scan"
    DOUBTFUL = "doubtful"
    CHASE = "chase"
    SHAPE = "shape"
    RECURRENCE = "recurrence"


@dataclass(frozen=True, slots=True)
class Spelling:
    """A name for some memory. `row[j]` is `row` to the inner loop, and `a` to the one that sets `row`."""

    depth: int  # it holds for the loops around the statement from this depth on; zero is the whole function
    name: str
    root: str  # the variable that the name starts with; empty for a member of `this`
    parameter: int | None = None  # the place of that variable among the function's parameters
    is_own: bool = False  # that variable is declared inside the loop, or inside the function at depth zero
    is_indirect: bool = False  # the memory is reached through a pointer or reference
    is_array: bool = False
    is_record: bool = False  # a struct or object that is handed to a function, or assigned as a whole
    is_pointer: bool = False  # the name is that of a pointer to a struct


@dataclass(frozen=True, slots=True)
class Mention:
    """A statement's use of some memory."""

    use: Literal["load", "store", "argument"]
    spellings: list[Spelling]
    callee: str = ""
    argument: int | None = None

    @classmethod
    def parse(cls, exported: dict[str, Any]) -> Self:
        fields: dict[str, Any] = exported | {"spellings": [Spelling(**one) for one in exported["spellings"]]}
        return cls(**fields)

    def at_depth(self, depth: int) -> Spelling | None:
        return next((one for one in reversed(self.spellings) if one.depth <= depth), None)


@dataclass(frozen=True, slots=True)
class Assigned:
    """A scalar from outside the loop that the loop assigns."""

    name: str
    line: int
    live_after: bool
    role: Role | None = None  # None if each iteration sets it before anything reads it
    operator: str = ""
    conditional: bool = False
    step: str = ""
    only_counts: bool = False
    lags: bool = False  # an induction variable whose first value does not follow from the counter


@dataclass(frozen=True, slots=True)
class RemovedStore:
    """Memory that the source stores to, and the optimised loop does not."""

    name: str
    line: int
    is_array: bool
    always: bool  # every iteration stores to it
    moves: bool  # the stores may go elsewhere in each iteration
    reads_first: bool  # a load of it comes before the first store
    reads_elsewhere: bool  # it is loaded with other subscripts than it is stored with


@dataclass(frozen=True, slots=True)
class Promoted:
    """A struct, or a variable whose address is taken, that the optimised loop assigns in registers."""

    name: str
    is_carried: bool
    follows_counter: bool  # it is carried, and the optimiser found it equal to another induction variable
    is_aggregate: bool


@dataclass(frozen=True, slots=True)
class WrittenSection:
    name: str
    written: bool
    bounds: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class WrittenLoop:
    depth: int
    counter: str
    variables: list[Assigned]
    removed: list[RemovedStore]
    promoted: list[Promoted]
    sections: list[WrittenSection]
    named_below: list[str]  # what the functions that it calls use by name, and not through their arguments

    @classmethod
    def parse(cls, exported: dict[str, Any]) -> Self:
        return cls(
            depth=exported["depth"],
            counter=exported["counter"],
            named_below=exported["named_below"],
            variables=[
                Assigned(**one | {"role": Role(one["role"]) if "role" in one else None})
                for one in exported["variables"]
            ],
            removed=[RemovedStore(**one) for one in exported["removed"]],
            promoted=[Promoted(**one) for one in exported["promoted"]],
            sections=[
                WrittenSection(**one | {"bounds": [(ends["low"], ends["high"]) for ends in one["bounds"]]})
                for one in exported["sections"]
            ],
        )
