"""Small changes of the source that let a port pay: a message less, or no allocations at every step."""

import re
from collections import Counter

from portcast.advice.findings.obstacles import blocked_loops
from portcast.advice.planning.program import Program
from portcast.advice.result import SuggestedEdit
from portcast.profiler.profile import Profile

NOTABLE_SHARE = 0.02
_ALLOCATOR = re.compile(
    r"free|[mc]alloc|realloc|posix_memalign|aligned_alloc|operator (new|delete).*|_Z[nd][walm].*"
)


def silencing(program: Program) -> list[SuggestedEdit]:
    """For each hot loop whose only obstacle is a message."""
    return [
        SuggestedEdit(file=nest.file, line=nest.line, kind="message", where=way.where)
        for nest in blocked_loops(program)
        for way in nest.ways_out
        if way.kind == "message"
    ]


def without_allocations(program: Program, profile: Profile) -> tuple[SuggestedEdit, Profile] | None:
    """The profile less the allocator's time in the loops that make temporaries at every step."""
    tree = program.tree
    ways = [(nest, way) for nest in profile.nests for way in nest.ways_out if way.kind == "temporaries"]
    if not ways or len(profile.ranks) > 1:
        return None
    nest, way = max(ways, key=lambda pair: pair[0].time_share)
    inside = {one.id for one in tree.within(nest)}
    gone = [part for part in profile.spent if part.nest in inside and _ALLOCATOR.fullmatch(part.call)]
    if not NOTABLE_SHARE <= (share := sum(part.time_share for part in gone)) < 1:
        return None
    lost = Counter[int]()
    for part in gone:
        for outer in tree.around(tree.nests[part.nest or 0]):
            lost[outer.id] += part.time_share  # type: ignore[assignment]

    def rescaled(time_share: float) -> dict[str, float]:
        return {"time_share": min(1, max(0, time_share) / (1 - share))}

    changes = {
        "cpu_seconds": profile.cpu_seconds * (1 - share),
        "all_cores_seconds": None,
        "ranks": [],
        "nests": [one.model_copy(update=rescaled(one.time_share - lost[one.id])) for one in profile.nests],
        "spent": [
            one.model_copy(update=rescaled(one.time_share)) for one in profile.spent if one not in gone
        ],
    }
    edit = SuggestedEdit(file=nest.file, line=nest.line, kind="temporaries", where=way.where)
    return edit, profile.model_copy(update=changes)
