"""Assignments to one element, such as a grid's corner. A launch costs less than the copies around them."""

from collections.abc import Iterable

from portcast.port.flow.code import Code, Listing
from portcast.port.kernel.body import Body
from portcast.port.kernel.handles import Handles
from portcast.port.kernel.kernel import Launch, PortedLoop, Roles
from portcast.port.kernel.threads import replace_directives
from portcast.port.observed import Observed
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, split


def single(code: Code, listing: Listing, statement: Statement, observed: Observed) -> PortedLoop | None:
    """None unless it only stores a number in an array, and calls none of the program's functions."""
    is_assignment = (
        statement.kind == "simple" and len(split(statement.tokens, "=", "+=", "-=", "*=", "/=")) == 2
    )
    if not is_assignment or statement.is_pinned or statement.directives or listing.is_pure:
        return None
    body = Body(listing, statement, observed)
    kernel = PortedLoop(listing, statement, [Launch("single", [statement], Roles())])
    try:
        if not all(one.is_library for one in body.routines):
            return None
        replace_directives(kernel)
        Handles(body, kernel)
    except RefusalError:
        return None
    stores = [one for one in body.shared if one.writes]
    written = code.effects.near(cell for one in kernel.handles if one.is_written for cell in one.cells)
    is_plain = not any(
        body.repeats(one) or one.kind == "rebind" or (one.kind == "set" and one.address.detail.name)
        for one in body.events
    )
    is_element = len(stores) == 1 and stores[0].type.is_number and stores[0].cells <= written
    return kernel if is_plain and is_element else None


def joined(kernels: Iterable[PortedLoop]) -> list[PortedLoop]:
    """Neighbours share a launch, unless the host has something to work out between them."""
    found: list[PortedLoop] = []
    for one in sorted(kernels, key=lambda one: (one.listing.source.name, one.statement.start)):
        arm = (
            next(arm for arm in one.statement.parent.arms if one.statement in arm)
            if one.statement.parent
            else []
        )
        before = arm[: arm.index(one.statement)][-1:]
        if not found or found[-1].span[-1:] != before or one.on_host:
            found.append(PortedLoop(one.listing, one.statement, [Launch("single", [], Roles())]))
        found[-1].launches[0].loops.append(one.statement)
        found[-1].handles += one.handles
        found[-1].values += one.values
    return found
