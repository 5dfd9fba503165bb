"""How a kernel gets from a pointer in its data to the device's copy of what that leads to."""

from dataclasses import dataclass, field
from typing import Literal

from portcast.port.flow.effects import NONE, Cells
from portcast.port.flow.formulas import Path
from portcast.port.flow.pins import Pin
from portcast.port.source.statements import Tokens


@dataclass
class ChainLink:
    """One of these kinds:

    - "flat": the rows of a table lie in one block. The kernel finds each by its distance from the first.
    - "member": one pointer, which is attached for the time of each launch.
    - "rows": a pointer in each element of a table. They are attached while the rows are held.
    - "table": a Fortran array whose elements hold such rows. Its places are those that the kernel changes.
    """

    kind: Literal["flat", "member", "rows", "table"]
    places: Cells = NONE  # that hold the pointers
    has_end: bool = False  # the kernel also reads where a vector ends
    rows: list[Tokens] = field(default_factory=list)  # that read a row's address from a flat table
    table: Path | None = None  # a flat one, if the device's copy of it gets the device's addresses instead
    optional: Cells = NONE  # if a struct on the way may be missing: that, and what the pointer leads to
    pins: frozenset[Pin] = frozenset()  # that the choice of a flat table's first row rests on
