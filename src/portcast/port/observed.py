"""What the profile saw, at the lines of the user's files as they are today."""

from collections import defaultdict
from functools import cache
from typing import TypeVar

from portcast.port.facts.code import Event
from portcast.port.flow.code import Listing
from portcast.port.source.files import Sources
from portcast.port.source.statements import Statement
from portcast.profiler.profile import LineCounts, Loop, Nest, Profile

Where = tuple[str, int]
_Loop = TypeVar("_Loop", bound=Loop)


def where(loop: Loop) -> Where:
    return loop.file, loop.line


def relocated(profile: Profile, sources: Sources) -> Profile:
    """Comments may have moved its lines, and the build may have compiled a copy of a file."""
    moves = {one.file: sources.moved_lines(one) for one in profile.sources}

    def place(file: str, line: int) -> Where:
        line, source = moves.get(file, {}).get(line, line), sources.get(file)
        return (source.name, source.own_line(line)) if source and source.own_line(line) else (file, line)

    def moved(loop: _Loop) -> _Loop:
        (file, line), (_, end) = place(*where(loop)), place(loop.file, loop.end_line)
        made = loop.model_copy(update={"file": file, "line": line, "end_line": end})
        if not loop.clauses or not loop.clauses.atomic:
            return made
        atomic = [
            one.model_copy(update={"line": place(loop.file, one.line)[1]}) for one in loop.clauses.atomic
        ]
        return made.model_copy(update={"clauses": loop.clauses.model_copy(update={"atomic": atomic})})

    lines = [
        LineCounts(
            file=place(one.file, min(one.counts, default=0))[0],
            counts={place(one.file, line)[1]: count for line, count in one.counts.items()},
            partly=[place(one.file, line)[1] for line in one.partly],
        )
        for one in profile.lines or _lines_of_nests(profile)
    ]
    return profile.model_copy(
        update={
            "loops": list(map(moved, profile.loops)),
            "nests": list(map(moved, profile.nests)),
            "lines": lines,
        }
    )


def scaled_lines(whole: Profile, scaled: Profile) -> list[LineCounts]:
    """For another size, or for one rank: a line runs as much more often as the innermost loop around it."""
    iterations = {where(one): one.iterations for one in scaled.loops}
    share = scaled.processes / max(1, whole.processes) if whole.ranks else 1
    found = []
    for lines in whole.lines:
        factors: dict[int, float] = {}
        for loop in sorted((one for one in whole.loops if one.file == lines.file), key=lambda one: one.line):
            factor = iterations.get(where(loop), loop.iterations * share) / max(1, loop.iterations)
            factors |= dict.fromkeys(range(loop.line + 1, loop.end_line + 1), factor)
        counts = {
            line: max(1, round(count * factors.get(line, share)))
            for line, count in lines.counts.items()
            if count
        }
        found.append(lines.model_copy(update={"counts": counts}))
    return found


def _lines_of_nests(profile: Profile) -> list[LineCounts]:
    """All that a profile without `lines` says of them."""
    counts = defaultdict[str, dict[int, int]](dict)
    for nest in profile.nests:
        counts[nest.file] |= {one.line: one.count for one in nest.accesses}
    for loop in profile.loops:
        counts[loop.file][loop.line] = loop.invocations
    return [LineCounts(file=file, counts=some) for file, some in counts.items()]


class Observed:
    def __init__(self, profile: Profile, assumed: frozenset[Where]) -> None:
        self.profile, self.assumed = profile, assumed
        self.places, self.runs = cache(self._places), cache(self._runs)
        self._counts = {one.file: one.counts for one in profile.lines}
        self._partly = {(one.file, line) for one in profile.lines for line in one.partly}
        self.loops: dict[Where, list[Loop]] = defaultdict(list)
        for loop in profile.loops:
            self.loops[where(loop)].append(loop)

    def has_run(self, listing: Listing, event: Event, wholly: bool = True) -> bool:
        place = listing.source.name, listing.source.own_line(event.place.line)
        if not self._counts.get(place[0], {}).get(place[1]):
            return False
        return not (wholly and place in self._partly)

    def _places(self, listing: Listing, statement: Statement) -> list[Where]:
        """Those at which the profile may list it as a loop."""
        first, last = (listing.source.line_at(one) for one in (statement.start, statement.head[-1].end - 1))
        return [
            (listing.source.name, line)
            for line in sorted({*range(first, last + 1), *listing.head_lines.get(statement, ())})
        ]

    def records(self, listing: Listing, statement: Statement) -> list[Loop]:
        return [loop for place in self.places(listing, statement) for loop in self.loops.get(place, ())]

    def outer_nests(self, listing: Listing, statement: Statement, depth: int) -> list[Loop]:
        """The outermost few of the loops that the compiler has put on its lines."""
        places, nests = self.places(listing, statement), {one.id: one for one in self.profile.nests}

        def level(nest: Nest) -> int:
            outer = nests.get(-1 if nest.parent is None else nest.parent)
            return 1 + level(outer) if outer and where(outer) in places else 0

        return [one for one in nests.values() if where(one) in places and level(one) < depth]

    def _runs(self, listing: Listing, statement: Statement) -> float:
        """How often it started. Code that the optimiser has moved ran at most as often as that around it."""
        records = self.records(listing, statement)
        if records:
            return min(one.invocations for one in records)
        counts = self._counts.get(listing.source.name, {})
        own = [counts[line] for _, line in self.places(listing, statement) if line in counts]
        around = next((self.records(listing, one) for one in statement.around() if one.kind == "loop"), [])
        most = [max(one.iterations for one in around)] if around else []
        if statement.kind == "loop" and statement.parent and statement.parent.kind == "loop":
            most += [counts[line] for _, line in self.places(listing, statement.parent) if line in counts]
        inner = [self.runs(listing, one) for one in statement.children[:3]] if not own else []
        return min([*most, min(own) if own else max(inner, default=0)])
