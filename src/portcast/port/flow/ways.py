"""The branches that decide whether an array is allocated."""

from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import NamedTuple

from portcast.port.facts.code import Event
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Clone, Object
from portcast.port.source.statements import Statement

_DEEPEST_WAY = 50


class Way(NamedTuple):
    listing: Listing
    branch: Statement
    arm: int


def ways_to(code: Code, made: Object) -> list[Way]:
    """The arms around its allocation, and around the calls that lead there."""
    return _ways_to(code, made.owner, made.event)


def runs_with(code: Code, copy: Clone, event: Event, made: Object) -> bool:
    """Whether no branch decides on this event but those that decide on that allocation."""
    return set(_ways_to(code, copy, event)) <= set(ways_to(code, made))


def are_alternatives(code: Code, made: Collection[Object]) -> bool:
    """Whether each two are allocated in different arms of one `if`."""
    return all(
        any(
            one.branch is other.branch and one.branch.keyword == "if" and one.arm != other.arm
            for one, other in product(mine, theirs)
        )
        for mine, theirs in combinations([ways_to(code, one) for one in made], 2)
    )


def _ways_to(code: Code, copy: Clone | None, event: Event | None) -> list[Way]:
    found = list[Way]()
    while copy and event and len(found) < _DEEPEST_WAY:
        listing = code.listing_if_any(copy.function)
        statement = listing.statement_of[event.position] if listing else None
        for inner in (statement, *statement.around()) if statement and listing else ():
            if listing and (outer := inner.parent) and outer.kind == "branch":
                found.insert(
                    0, Way(listing, outer, next(at for at, arm in enumerate(outer.arms) if inner in arm))
                )
        copy, event = copy.callers[0] if len(copy.callers) == 1 else (None, None)
    return found


def covers_all_ways(chains: Sequence[Sequence[Way]]) -> bool:
    """Whether each way through the branches takes one of these chains, or ends the program."""
    for listing, branch in {one[0][:2] for one in chains if one}:
        arms = [
            [one[1:] for one in chains if one and one[0] == (listing, branch, at)]
            for at in range(len(branch.arms))
        ]
        ends = [bool(arm) and arm[-1].keyword in ("exit", "abort", "return") for arm in branch.arms]
        if len(arms) > 1 and all(
            is_over or covers_all_ways(some) for some, is_over in zip(arms, ends, strict=True)
        ):
            return True
    return not all(chains)
