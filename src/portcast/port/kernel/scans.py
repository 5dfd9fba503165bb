"""Prefix sums and compactions. The kernel runs twice, and stores nothing the first time.

So what an iteration adds may depend neither on the running sum nor on anything that the loop stores.
"""

from collections.abc import Sequence

from portcast.port.facts.code import Event
from portcast.port.facts.types import Type
from portcast.port.kernel.accumulators import only_adds
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.kernel import Roles, Scan
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, words

LIBRARY = "Use a library's prefix sum, such as Thrust's or rocPRIM's."
_SKIPS = {"continue", "cycle", "goto", "go"}


def scan_of(body: Body, name: str, kind: Type, events: Sequence[Event], roles: Roles) -> Scan:
    """Once the loop's other variables have their roles."""
    lines, top = body.listing.statement_of, body.statement

    def refusal(why: str) -> RefusalError:
        return RefusalError(f"it is a scan of `{name}`, and {why}", LIBRARY)

    is_busy = roles.reductions or roles.sums or roles.struct_sums or roles.flags or roles.counters
    if is_busy or roles.extremes or roles.scratch or body.checked or kind.kind not in ("integer", "real"):
        raise refusal("does more than two passes can")
    shared = [one for one in body.shared if not _is_own(one, roles, name)]
    stores = [one for one in shared if one.writes]
    found = Scan(name, kind, {lines[one.event.position]: "" for one in stores})
    steps = [one for one in top.walk() if one.kind == "simple" and _only_steps(one, name)]
    for one in found.stores:
        changes = [it for it in body.listing.own[one] if it.kind in ("set", "write") and it not in events]
        is_plain = one.kind == "simple" and not one.is_pinned and len(changes) == 1
        if not is_plain or any(
            not it.is_own for it in body.shared if it.writes and lines[it.event.position] is one
        ):
            raise refusal(f"{body.listing.where(one)} does more than store one element")
        if any(it.kind in ("set", "write") and lines[it.position] is one for it in events):
            said = [it.text for it in one.tokens]
            if (
                said.count(name) != 1
                or f"[{name}++]" not in words(one.tokens)
                or {"?", "&&", "||"} & set(said)
            ):
                raise refusal(f"{body.listing.where(one)} changes it in passing")
            found.stores[one] = f"{name}++;"
    for one in dict.fromkeys(lines[event.position] for event in events):
        if one not in steps and one not in found.stores:
            raise refusal(f"{body.listing.where(one)} uses the running sum, and stores no element")
    rounded = (one for one in events if one.kind == "set" and one.value.inputs[0].operation == "fix_trunc")
    if any(rounded):
        raise refusal("each step is rounded")
    for store in stores:
        near, statement = body.code.effects.near(store.cells), lines[store.event.position]
        for read in (read for read in shared if not read.writes and not near.isdisjoint(read.cells)):
            is_first = read.path == store.path and read.event.position < store.event.position
            if (
                not is_first
                or (body.repeats(store.event) and _is_nested(top, statement))
                or name in _target(statement)
            ):
                raise refusal(f"{body.place(read.event)} may read what the loop has stored")
        beside = [one for one in steps if one.parent is statement.parent and _is_in_one_arm(one, statement)]
        is_claimed = (found.stores[statement] or beside) and not _SKIPS & top.names
        if name in _target(statement) and not (is_claimed and all(map(_goes_up, steps))):
            raise refusal(f"iterations may meet at {body.listing.where(statement)}")
    return found


def _is_own(access: MemoryAccess, roles: Roles, name: str) -> bool:
    variable = access.path.root.variable
    is_direct = not any(access.path.loads()) and variable is not None
    return is_direct and bool(
        variable and variable.name in (name, *roles.private, *(one.text for one in roles.restored))
    )


def _only_steps(statement: Statement, name: str) -> bool:
    return only_adds(statement, name) or words(statement.tokens) in (f"{name}++;", f"++{name};")


def _goes_up(step: Statement) -> bool:
    """By a number in the source, so that no place is claimed twice."""
    said = [one.text for one in step.tokens if one.text != ";"]
    is_added = said[1:-1] in (["+="], ["=", said[0], "+"])
    return "++" in said[:2] or (is_added and said[-1].isdecimal() and int(said[-1]) > 0)


def _target(statement: Statement) -> list[str]:
    said = [one.text for one in statement.tokens]
    return said[: next((at for at, one in enumerate(said) if one.endswith("=")), len(said))]


def _is_nested(top: Statement, statement: Statement) -> bool:
    return any(one.kind == "loop" and one is not top and top.holds(one) for one in statement.around())


def _is_in_one_arm(one: Statement, other: Statement) -> bool:
    return any(one in arm and other in arm for arm in (one.parent.arms if one.parent else ()))
