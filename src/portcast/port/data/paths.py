"""The paths from a function's variables to each object."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from portcast.port.facts.code import Function
from portcast.port.facts.types import Type
from portcast.port.flow.code import Code
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.formulas import Path, Root
from portcast.port.flow.stretch import address_of, targets_in
from portcast.port.flow.uses import through_pointer

_DEEPEST_MEMBER = 4  # pointers on the way from a variable to an array


class Index:
    def __init__(self, code: Code, function: Function) -> None:
        self._code, self._function, self._known = code, function, dict[Clone, dict[Object, list[Path]]]()
        self.objects = cache(self._objects)

    def _objects(self, copy: Clone, path: Path) -> frozenset[Object]:
        return frozenset(one.object for one in targets_in(self._code, copy, path) if one.object.is_data)

    @cached_property
    def _every(self) -> list[Path]:
        function, found = self._function, list[Path]()
        for variable in dict.fromkeys(
            [*function.variables, *(one for one in function.unit.variables if not one.is_local)]
        ):
            if not variable.is_register and (
                variable.name or variable.is_common or variable.type.tag.startswith("FRAME")
            ):
                found += _below(address_of(variable), variable.type, _DEEPEST_MEMBER)
            for node in function.versions.get(variable, ()) if variable.type.is_pointer else ():
                if node.inputs[0].operation != "argument":
                    found += _below(Path(Root("node", node)), variable.type.target, _DEEPEST_MEMBER)
        for position, node in function.arguments.items():
            found += (
                _below(Path(Root("argument", position)), node.pointee, _DEEPEST_MEMBER)
                if node.is_pointer
                else ()
            )
        return list(dict.fromkeys(found))

    def paths(self, copy: Clone) -> dict[Object, list[Path]]:
        if copy not in self._known:
            found = self._known[copy] = defaultdict(list)
            for path in self._every:
                for one in {it.object for it in targets_in(self._code, copy, path)}:
                    found[one].append(path)
        return self._known[copy]


def _below(path: Path, kind: Type, depth: int) -> Iterator[Path]:
    yield path
    if kind.is_pointer or kind.kind == "descriptor" or (kind.is_library and kind.pointer_offsets[:1] == (0,)):
        behind = through_pointer(path)
        yield from _below(behind, kind.target, depth - 1) if kind.is_pointer and depth else [behind]
    elif kind.kind == "record" and not kind.is_library:
        for one in (
            one for one in kind.members if not one.type.is_number and not one.name.startswith("_vptr")
        ):
            yield from _below(path.member(one.offset), one.type, depth)
