"""Whether each iteration sets a variable before it reads it, so that a private copy will do."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from portcast.port.facts.code import Event
from portcast.port.flow.formulas import Formula
from portcast.port.flow.liveness import First, Liveness, Spot
from portcast.port.flow.loops import Cycle, comparison
from portcast.port.flow.modes import Edge
from portcast.port.kernel.body import Body

_MOST_CONDITIONS = 6  # that do not change in the loop, and whose cases are tried one by one


class SetFirst:
    def __init__(self, body: Body, cycle: Cycle) -> None:
        self._body, self._cycle, self._liveness = body, cycle, body.code.shared(Liveness)

    def always(self, spot: Spot, barred: frozenset[Edge] = frozenset()) -> bool:
        return not self._liveness.search(
            self._body.function, spot, [self._cycle.header], self._cycle.blocks, barred
        )[0]

    def or_never(self, spot: Spot, events: Sequence[Event]) -> bool:
        """In each case of the conditions that do not change in the loop."""
        body, graph = self._body, self._body.function.graph
        using = {one for event in events for one in body.listing.statement_of[event.position].around()}
        tests = defaultdict[Formula, list[int]](list)
        for event in (
            one
            for one in body.events
            if one.kind == "test" and body.listing.statement_of[one.position] in using
        ):
            condition = body.stretch.number(comparison(event.value))
            if condition.is_steady and len(graph.successors[event.block]) == 2:
                tests[condition].append(event.block)
        writing = {
            one.block
            for one in events
            if (one.kind != "get" and self._liveness.of_event(body.function, one, spot) is not First.READS)
            or one.kind == "call"
        }
        for ways in product((0, 1), repeat=len(tests)) if len(tests) <= _MOST_CONDITIONS else [()]:
            barred = frozenset(
                (block, graph.successors[block][way])
                for way, some in zip(ways, tests.values(), strict=False)
                for block in some
            )
            if not self.always(spot, barred) and writing & self._reached(barred):
                return False
        return True

    def _reached(self, barred: frozenset[Edge]) -> set[int]:
        seen, waiting = {self._cycle.header}, [self._cycle.header]
        while waiting:
            following = self._body.function.graph.successors[block := waiting.pop()]
            waiting += [
                one
                for one in following
                if one in self._cycle.blocks and one not in seen and (block, one) not in barred
            ]
            seen.update(waiting)
        return seen
