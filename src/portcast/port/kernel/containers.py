"""From C++'s words for an array, a container or a number to its place in memory."""

from typing import NamedTuple

from portcast.port.facts.types import Type
from portcast.port.flow.effects import Cells
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named
from portcast.port.kernel.body import Body
from portcast.port.source.statements import Tokens


class Located(NamedTuple):
    path: Path
    type: Type
    is_value: bool = False  # the path is a pointer's value, since the pointer has no address


def members_of_this(body: Body) -> set[str]:
    this = body.scope.variables.get("this")
    return set(_members(this.type.target)) if this else set()


def _members(record: Type, start: int = 0) -> dict[str, tuple[int, Type]]:
    """With those of its bases."""
    found: dict[str, tuple[int, Type]] = {}
    for one in record.members if record.kind == "record" and not record.is_library else ():
        own = {one.name: (start + one.offset, one.type)}
        found |= own if one.name else _members(one.type, start + one.offset)
    return found


def locate(body: Body, tokens: Tokens) -> Located | None:
    """Of a variable, or of a chain of members from one or from `this`."""
    names = [one.text for one in tokens[::2]]
    if not len(tokens) % 2 or any(one.text not in (".", "->") for one in tokens[1::2]):
        return None
    marks = [one.text for one in tokens[1::2]]
    local = body.scope.variables.get(names[0])
    if names[0] in members_of_this(body) and not (local and local.is_local):
        names, marks = ["this", *names], ["->", *marks]
    roots = (pair for pair in body.scope.roots() if pair[1] and pair[1].name == names[0])
    path, variable = next(roots, (None, None))
    if not path or not variable:
        return None
    found = _behind_reference(body, Located(path, variable.type, variable.is_register))
    for mark, name in zip(marks, names[1:], strict=True):
        if (mark == "->") != found.type.is_pointer:
            return None
        found = _followed(body, found) if mark == "->" else found
        if not (member := _members(found.type).get(name)):
            return None
        found = _behind_reference(body, Located(found.path.member(member[0]), member[1]))
    return found


def _followed(body: Body, pointer: Located) -> Located:
    return Located(
        pointer.path if pointer.is_value else body.stretch.load_pointer(pointer.path), pointer.type.target
    )


def _behind_reference(body: Body, found: Located) -> Located:
    return _followed(body, found) if found.type.kind == "reference" else found


class Elements(NamedTuple):
    """Those of an array or a contiguous container, or those that a pointer leads to."""

    path: Path
    named: Named
    type: Type  # of each
    cells: Cells
    may_be_part: bool  # it may start in the middle of an array


def elements_of(body: Body, tokens: Tokens) -> Elements | None:
    if not (found := locate(body, tokens)):
        return None
    kind, tag = found.type, found.type.tag if found.type.is_library else ""
    if kind.is_pointer or tag in ("vector", "span"):
        path = _followed(body, found).path
        named = body.scope.spell(path)
        element = named.type if named and named.is_pointer else None
    elif kind.kind == "array" or tag == "array":
        path, named = found.path, _named_as(body, found)
        element = kind.members[0].type.target if tag else kind.target
    else:
        return None
    if not named or not element or not element.bytes or element.pointer_offsets:
        return None
    targets = [one for one in body.stretch.targets(path) if one.object.is_data]
    cells = body.stretch.cells(path, element.bytes)
    return Elements(path, named, element, cells, any(one.has_moved for one in targets)) if targets else None


def _named_as(body: Body, found: Located) -> Named | None:
    """A struct and its first member have one address."""
    named = body.scope.spell(found.path)
    if named and named.type.bytes > found.type.bytes:
        named = body.scope.spell(found.path, size=found.type.bytes)
    is_same = (
        named
        and not named.is_pointer
        and (named.type.kind, named.type.tag) == (found.type.kind, found.type.tag)
    )
    return named if is_same else None
