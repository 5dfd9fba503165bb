"""Allocations that a function makes, and that no other call of it can reach."""

from portcast.port.flow.code import Code
from portcast.port.flow.copies import Object


def _holders(code: Code) -> dict[Object, set[Object]]:
    found: dict[Object, set[Object]] = {}
    owned = (one for some in code.pointers.copies.values() for copy in some for one in copy.objects.values())
    for holder in (*code.pointers.statics.values(), *owned):
        for one in (one for some in holder.pointers.values() for one in some):
            found.setdefault(one.object, set()).add(holder)
    return found


def is_of_one_call(code: Code, made: Object) -> bool:
    owner, seen, waiting = made.owner, {made}, [made]
    if not owner or not made.event:
        return False
    passed = {one.object for some in (*owner.result.values(), *owner.arguments.values()) for one in some}
    while waiting:
        if (one := waiting.pop()).owner is not owner or one in passed or one.kind == "outside":
            return False
        waiting += code.shared(_holders).get(one, set()) - seen
        seen.update(waiting)
    return True
