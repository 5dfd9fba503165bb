"""Arrays as a directive takes them: a name and an extent."""

from dataclasses import dataclass, field

from portcast.port.data.blocks import Block, Blocks
from portcast.port.facts.types import Type
from portcast.port.flow.formulas import Path
from portcast.port.flow.pins import Pin
from portcast.port.flow.scope import Named

MEASURED = "all that it was given"  # the length of an array for which the allocator is asked


@dataclass(frozen=True)
class MappedArray:
    text: str
    length: str = ""  # in elements, of what a pointer of C leads to
    start: str = "0"
    subscripts: str = ""  # of a part of a Fortran array
    may_be_absent: bool = False  # null, or not allocated
    named: Named = field(default=None, compare=False)  # type: ignore[assignment]
    path: Path = field(default=None, compare=False)  # type: ignore[assignment]
    blocks: Blocks = field(default=frozenset(), compare=False)  # that it may be, or be a part of
    is_whole: bool = field(default=True, compare=False)  # it is known to be all of its block
    is_declared: bool = field(default=False, compare=False)  # for the device, as a routine names it
    is_only_read: bool = field(default=False, compare=False)  # of a part, beside one that is written
    bytes: float | None = field(default=None, compare=False)  # of a part, if that is known
    table: "MappedArray | None" = None  # it then stands for the row of each element of that
    counter: str = ""  # by which its text names that element
    has_end: bool = False  # kernels also read where each of these vectors ends
    original: Named | None = field(default=None, compare=False)  # of a table that a new variable keeps
    results: tuple[Named, ...] = field(default=(), compare=False)  # that kernels change in a table's elements
    pins: frozenset[Pin] = field(default=frozenset(), compare=False)  # that its start rests on
    is_entered: bool = field(default=False, compare=False)  # its pointer leads to a later element

    @property
    def has_the_first(self) -> bool:
        """Whether it holds the element that its pointer leads to."""
        return self.start == "0" or self.is_entered

    @property
    def element(self) -> Type:
        return self.named.type if self.named.is_pointer or self.named.descriptor else self.named.type.target

    def is_smaller_than(self, block: Block) -> bool:
        """As a member is, of a struct that kernels use whole."""
        named, variable = self.named, block.object.variable
        is_fixed = not (named.is_pointer or named.descriptor) and self.path.root.kind != "node"
        is_in_a_struct = bool(variable and variable.type.kind == "record" and not variable.is_common)
        size = min(block.size, variable.type.bytes) if variable else 0
        return is_fixed and is_in_a_struct and 0 < named.type.bytes < size

    @property
    def chain(self) -> list["MappedArray"]:
        """Its tables from the outermost, and itself."""
        return [*(self.table.chain if self.table else ()), self]
