"""Pointers to structs that some inputs never allocate. The host tests them before it follows them."""

from portcast.port.flow import library
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import VisibleNames
from portcast.port.flow.stretch import Stretch, targets_in
from portcast.port.flow.tables import POINTER_BYTES, place_of
from portcast.port.flow.ways import runs_with


def pointers_to(pointer: Path) -> list[Path]:
    """Those that are followed to read it, from the first."""
    return [one.pointer for one in pointer.loads()]


def guard_of(scope: VisibleNames, stretch: Stretch, pointer: Path) -> str | None:
    """The condition on which it can be read. It is empty if it always can, and None if it has no words."""
    doubtful = (one for one in pointers_to(pointer) if _may_be_null(stretch, one))
    names = [scope.spell(one) for one in doubtful]
    return (
        " && ".join(one.text for one in names if one)
        if all(one and one.is_pointer for one in names)
        else None
    )


def is_null_if_missing(stretch: Stretch, pointer: Path) -> bool:
    """Whether it is null, or else leads to a struct on the heap that has not been freed."""
    code, made = stretch.code, {one.object for one in stretch.targets(pointer) if one.object.is_data}
    cells = code.effects.near(Cell(one, 0, ALL) for one in made)
    frees = [one for cell in cells for one in code.effects.remakers.get(cell, ()) if library.frees(one[1])]
    return (
        _may_be_null(stretch, pointer)
        and all(one.kind == "heap" for one in made)
        and all(
            _is_set(stretch, copy, pointer)
            and all(code.order.precedes((copy, stretch.last), (its, call.position)) for its, call in frees)
            for copy in code.pointers.copies[stretch.function]
        )
    )


def starts_null(holder: Object) -> bool:
    is_static = holder.kind == "variable" and not holder.owner
    return is_static or bool(holder.event and library.name_of(holder.event) == "calloc")


def _may_be_null(stretch: Stretch, pointer: Path) -> bool:
    place = place_of(pointer)
    is_cleared = bool(place) and any(starts_null(one.object) for one in stretch.targets(place or pointer))
    return is_cleared or any(one.object.kind == "null" for one in stretch.targets(pointer))


def _is_set(stretch: Stretch, copy: Clone, pointer: Path) -> bool:
    """Whether something has been stored in it, in every struct that holds such a pointer at all."""
    code, place = stretch.code, place_of(pointer)
    for holder, offset, _ in targets_in(code, copy, place) if place else ():
        cells = code.effects.near([Cell(holder, offset, POINTER_BYTES)])
        stores = (one for cell in cells for one in code.effects.writers.get(cell, ()))
        is_set = any(
            code.order.precedes((its, event.position), (copy, stretch.first))
            and runs_with(code, its, event, holder)
            for its, event in stores
        )
        if offset in holder.pointers and not is_set and not starts_null(holder):
            return False
    return True
