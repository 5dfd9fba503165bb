"""The types and variables that the plugin exported (see survey/types.h)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

NUMBERS = ("integer", "logical", "real", "complex")
POINTERS = ("pointer", "reference")


class SourcePoint(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Member(NamedTuple):
    name: str
    offset: int
    type: "Type"
    is_private: bool


@dataclass(eq=False)
class Type:
    """Its kind is one of NUMBERS or POINTERS, "array", "text", "record", "descriptor" or "other".

    A descriptor is Fortran's record for an allocatable, pointer or assumed-shape array. Its first member
    points to the elements.
    """

    kind: str
    name: str = ""
    bytes: int = 0  # zero if that is not a constant
    is_constant: bool = False
    tag: str = ""  # a record's own name, behind any typedef
    rank: int = 0
    is_open: bool = False  # an array without a last bound
    is_allocatable: bool = False
    is_library: bool = False
    has_static_member: bool = False
    members: list[Member] = field(default_factory=list, repr=False)
    element: "Type | None" = field(default=None, repr=False)

    @property
    def target(self) -> "Type":
        """What it points to, or is an array of."""
        return self.element or UNKNOWN

    @property
    def is_pointer(self) -> bool:
        return self.kind in POINTERS

    @property
    def is_number(self) -> bool:
        return self.kind in NUMBERS

    @property
    def is_vector(self) -> bool:
        return self.is_library and self.tag == "vector"

    @property
    def innermost(self) -> "Type":
        """The elements of an array of any depth, or else itself."""
        return self.target.innermost if self.kind == "array" else self

    @cached_property
    def pointer_offsets(self) -> tuple[int, ...]:
        """All elements of an array count as its first."""
        if self.is_pointer:
            return (0,)
        if self.kind == "array":
            return self.target.pointer_offsets
        return tuple(one.offset + inner for one in self.members for inner in one.type.pointer_offsets)

    @cached_property
    def is_mappable(self) -> bool:
        """GCC 12 lets no kernel name an object that has a static data member, at any depth."""
        inner = self.innermost
        return not inner.has_static_member and all(one.type.is_mappable for one in inner.members)

    def member_at(self, offset: int) -> Member | None:
        holding = [one for one in self.members if one.offset <= offset < one.offset + max(1, one.type.bytes)]
        return max(holding, key=lambda one: one.type.bytes, default=None)

    def may_hold(self, tag: str, offset: int) -> bool:
        """Whether a record with this tag may start there, which it may in any array of bytes."""
        if self.kind == "array":
            return self.target.bytes == 1 or self.target.may_hold(tag, offset)
        inside = (one for one in self.members if one.offset <= offset < one.offset + max(1, one.type.bytes))
        return (not offset and tag == self.tag) or any(
            one.type.may_hold(tag, offset - one.offset) for one in inside
        )

    def arrays(self, start: int = 0) -> Iterator[tuple[int, int]]:
        """The offset and size of each fixed array among its members."""
        for one in self.members if self.kind == "record" else ():
            if one.type.kind == "array":
                yield start + one.offset, one.type.bytes
            yield from one.type.arrays(start + one.offset)


UNKNOWN = Type("other")


@dataclass(eq=False)
class Variable:
    name: str  # empty if the compiler made it
    type: Type
    place: SourcePoint
    is_local: bool  # it is declared in a function
    symbol: str = ""  # of a static variable: the same in all files that share it
    is_public: bool = False
    is_constant: bool = False
    is_common: bool = False
    is_defined: bool = False
    is_register: bool = False  # nothing takes its address
    is_optional: bool = False

    @property
    def key(self) -> object:
        """The same for all declarations of one variable."""
        return self.symbol or self
