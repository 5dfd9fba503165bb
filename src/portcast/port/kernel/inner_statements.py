"""Array statements for which gfortran would allocate memory in each thread, or which must be atomic."""

from dataclasses import replace

from portcast.port.kernel.body import Body
from portcast.port.kernel.expansions import expansions_of
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError
from portcast.port.source.masks import is_where
from portcast.port.source.statements import Statement


def _is_rewritten_already(kernel: PortedLoop, statement: Statement) -> bool:
    pooled = (it[0] for launch in kernel.launches for one in launch.roles.scratch for it in one.mentions)
    calls = kernel.copies.calls if kernel.copies else {}
    return any(one in statement.tokens for one in pooled) or any(
        one in calls for one in kernel.listing.events(statement)
    )


def rewrite_inner_statements(body: Body, kernel: PortedLoop) -> None:
    """Each becomes loops in the thread, with private counters."""
    events = set(body.events)  # without those of error checks, which the host runs
    reasons = {
        one: "makes a temporary array"
        for one in body.temporaries.values()
        if one not in kernel.expansions and not events.isdisjoint(body.listing.events(one))
    }
    for one in dict.fromkeys(it for launch in kernel.launches for it in launch.roles.atomics):
        if one in kernel.expansions or (one.parent and is_where(one.parent)):
            raise RefusalError(f"{body.listing.where(one)} must be atomic, and is a `where` or is shared out")
        reasons |= {one: "must be atomic in each element"} if body.inner(one).assigns_an_array else {}
    for statement, reason in reasons.items():
        said = f"{body.listing.where(statement)} {reason}"
        if statement.is_pinned:
            raise RefusalError(f"{said}, and has a label", "Write it as `do` loops.")
        if _is_rewritten_already(kernel, statement):
            raise RefusalError(f"{said}, and uses a pool or a function's copy", "Write it as `do` loops.")
        try:
            (made,) = kernel.expansions[statement] = expansions_of(body, statement)
        except RefusalError as error:
            raise RefusalError(f"{said}, and {error.reason}", error.by_hand) from None
        for launch in (
            one for one in kernel.launches if one.loops[-1].holds(statement) or statement in one.moved
        ):
            roles = launch.roles
            others = [*(one for one in roles.atomics if one is not statement), *launch.moved]
            if any(one.holds(statement) or statement.holds(one) for one in others) or any(
                one.text in statement.names for one in roles.restored
            ):
                raise RefusalError(said, "Write it as `do` loops.")
            private = dict.fromkeys([*roles.private, *(counter for counter, _, _ in made.ranges)])
            launch.roles = replace(roles, private=list(private))
