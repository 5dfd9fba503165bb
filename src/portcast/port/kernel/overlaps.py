"""Whether Fortran's array assignments can be made element by element, in any order."""

from collections.abc import Sequence
from itertools import product

from portcast.port.flow.formulas import Path
from portcast.port.flow.results import gives_an_array
from portcast.port.kernel.array_syntax import ArrayOperand
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.source.statements import words


def meet_by_name(assigned: Sequence[ArrayOperand], used: Sequence[ArrayOperand]) -> bool:
    """Whether one element's turn may use what another's assigns."""
    return any(one.stem == left.stem and not _is_in_step(one, left) for left, one in product(assigned, used))


def _is_in_step(one: ArrayOperand, left: ArrayOperand) -> bool:
    """They differ only in subscripts that are no ranges, so that they meet only in one turn."""
    mine, theirs = ([words(it) for it in each.subscripts] or [":"] * len(each.ranges) for each in (one, left))
    ranges = {words(it.tokens) or ":" for it in (*one.ranges, *left.ranges)}
    return (
        bool(one.ranges)
        and one.name[-1].text == left.name[-1].text
        and len(mine) == len(theirs)
        and all(a == b or not {a, b} & ranges for a, b in zip(mine, theirs, strict=True))
    )


def has_two_names(body: Body, is_one_assignment: bool) -> bool:
    """Whether an array that it assigns may also be reached by another name.

    For one assignment gfortran makes a temporary if dummies may be such. The language forbids it otherwise.
    """
    elements = [
        one
        for one in body.shared
        if (one.type.is_number or (one.is_own and one.event.kind == "call"))
        and _is_element(one.path)
        and not any(map(gives_an_array, body.code.pointers.callees(body.function, one.event)))
    ]
    assigned = body.code.effects.near(cell for one in elements if one.writes for cell in one.cells)
    for one in (one for one in elements if not one.is_own and not assigned.isdisjoint(one.cells)):
        if not _is_handed_on(body, one):
            return True
    written = {(one.path.array, one.cells) for one in elements if one.writes}
    used = {(one.path.array, one.cells) for one in elements}
    is_trusted = is_one_assignment and not _has_a_temporary(body)
    for (path, cells), (other, theirs) in product(written, used):
        if path == other or body.code.effects.near(cells).isdisjoint(theirs):
            continue
        are_dummies = is_trusted and "argument" in (path.root.kind, other.root.kind)
        if not are_dummies and not (_owns_its_elements(body, path) and _owns_its_elements(body, other)):
            return True
    return False


def _is_handed_on(body: Body, access: MemoryAccess) -> bool:
    """An elemental function may also read the array through its module."""
    return any(
        one.is_pointer and body.stretch.path(one) == access.path for one in access.event.call.arguments
    )


def _is_element(path: Path) -> bool:
    """Or a scalar that a pointer or a dummy stands for. The bounds in a descriptor are not."""
    return bool(path.shift) or path == path.pointer


def _has_a_temporary(body: Body) -> bool:
    """On the heap or on the stack."""
    stores = (one for one in body.events if one.kind == "write" and one.type.is_number and body.repeats(one))
    return len({body.stretch.path(one.address).pointer for one in stores}) > 1


def _owns_its_elements(body: Body, path: Path) -> bool:
    """As an allocatable does that no pointer and no subscript leads to."""
    named = body.scope.spell(path)
    is_direct = (
        path.root.kind != "node" and len(list(path.loads())) == 1 and not any(it.amount for it in path.steps)
    )
    return bool(named and named.descriptor and named.descriptor.is_allocatable and is_direct)
