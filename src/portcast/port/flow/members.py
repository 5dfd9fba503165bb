"""The ways into the program's own types: which components are private, and which methods give members."""

import re
from functools import cached_property
from typing import NamedTuple

from portcast.port.facts.types import Type
from portcast.port.flow.code import Code
from portcast.port.flow.formulas import Atom, Formula, Hop, Path, Root
from portcast.port.flow.stretch import stretch_of
from portcast.port.source.fortran_statements import TYPE, FortranFile, shape


class Accessor(NamedTuple):
    """A method that only gives a member, or an element of one."""

    name: str
    steps: tuple[Hop, ...]
    type: Type
    has_index: bool
    gives_pointer: bool


class Members:
    def __init__(self, code: Code) -> None:
        self._code = code

    @cached_property
    def hidden(self) -> dict[str, str]:
        """Fortran's types with private components, each with its file. GCC does not mark them."""
        found, sources = dict[str, str](), self._code.sources
        for source in filter(
            None,
            (
                sources.get(one.file)
                for one in sources.records.values()
                if one.language == "fortran" and one.file
            ),
        ):
            name = ""
            for line in source.parsed.lines if isinstance(source.parsed, FortranFile) else ():
                said = shape(line.tokens)
                name = (
                    line.tokens[-1].text
                    if TYPE.fullmatch(said)
                    else ""
                    if re.match("endtype|contains$", said)
                    else name
                )
                found |= (
                    {name: source.name}
                    if name and re.search(r"^private$|,private[,:]", said) and not TYPE.fullmatch(said)
                    else {}
                )
        return found

    @cached_property
    def accessors(self) -> dict[str, list[Accessor]]:
        found: dict[str, list[Accessor]] = {}
        for function in (one for one in self._code.pointers.copies if not one.is_library):
            given = function.parameters
            path = (
                stretch_of(self._code, function).returned
                if 0 < len(given) < 3 and given[0].name == "this"
                else None
            )
            if not isinstance(path, Path) or path.root != Root("argument", 0):
                continue
            result = next(one.value.type for one in function.events if one.kind == "return")
            has_index = (
                len(given) == 2
                and result.kind == "reference"
                and path.shift == Formula.of(Atom("argument", 1)) * result.target.bytes
            )
            if (has_index and path.array == path.pointer and not path.offset) or (
                len(given) == 1 and not path.shift
            ):
                made = Accessor(
                    function.name, path.array.steps, result.target, has_index, result.kind == "pointer"
                )
                found.setdefault(given[0].type.target.tag, []).append(made)
        return found
