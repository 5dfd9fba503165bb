"""Array statements for which gfortran would allocate memory in each thread of a kernel."""

from dataclasses import replace

from portcast.port.kernel.body import Body
from portcast.port.kernel.expansions import expansions_of
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError


def rewrite_inner_statements(body: Body, kernel: PortedLoop) -> None:
    """Each becomes loops in the thread, with private counters."""
    events = set(body.events)  # without those of error checks, which the host runs
    for statement in dict.fromkeys(
        one
        for one in body.temporaries.values()
        if one not in kernel.expansions and not events.isdisjoint(body.listing.events(one))
    ):
        said = f"{body.listing.where(statement)} makes a temporary array"
        if statement.is_pinned:
            raise RefusalError(f"{said}, and has a label", "Write it as `do` loops.")
        try:
            (made,) = kernel.expansions[statement] = expansions_of(body, statement)
        except RefusalError as error:
            raise RefusalError(f"{said}, and {error.reason}", error.by_hand) from None
        for launch in (
            one for one in kernel.launches if one.loops[-1].holds(statement) or statement in one.moved
        ):
            roles = launch.roles
            if any(
                one.holds(statement) or statement.holds(one) for one in (*roles.atomics, *launch.moved)
            ) or any(one.text in statement.names for one in roles.restored):
                raise RefusalError(said, "Write it as `do` loops.")
            private = dict.fromkeys([*roles.private, *(counter for counter, _, _ in made.ranges)])
            launch.roles = replace(roles, private=list(private))
