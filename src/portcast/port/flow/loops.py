"""A counted loop: its parts in the source, and its blocks."""

import re
from dataclasses import dataclass
from functools import cached_property

from portcast.port.facts.code import Event, ValueNode
from portcast.port.flow.code import Listing
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, bracketed, outer, split, words

_COMPARISONS = ("<", "<=", ">", ">=", "!=")


@dataclass(frozen=True)
class Control:
    """What a loop's head says of one counter."""

    counter: str
    first: Tokens
    limit: Tokens
    step: Tokens = ()
    declares: bool = False


def control_of(statement: Statement, is_fortran: bool) -> Control | None:
    """None unless its head has the form that OpenMP and OpenACC ask for."""
    head = statement.head
    if is_fortran:
        equals = next((at for at in outer(head) if head[at].text == "="), 0)
        if statement.kind != "loop" or not equals:
            return None
        return Control(re.sub(r"^do\d+", "", head[equals - 1].text), *split(head[equals + 1 :], ","))  # type: ignore[arg-type]
    parts = split(bracketed(head, 1), ";") if statement.keyword == "for" else []
    if (
        len(parts) != 3
        or len(start := split(parts[0], "=")) != 2
        or not start[0]
        or len(split(parts[0], ",")) > 1
    ):
        return None
    counter, test = start[0][-1].text, parts[1]
    marks = [at for at in outer(test) if test[at].text in (*_COMPARISONS, "&&", "||", "?", ",", "==")]
    name = re.escape(counter)
    steps = re.fullmatch(rf"(\+\+|--){name}|{name}(\+\+|--|[-+]=.+|={name}[-+].+)", words(parts[2]))
    if (
        not steps
        or len(split(parts[2], ",")) > 1
        or len(test) < 3
        or test[0].text != counter
        or marks[:1] != [1]
    ):
        return None
    # A cast with angle brackets may follow the comparison.
    if test[1].text not in _COMPARISONS or any(test[at].text not in "<>" for at in marks[1:]):
        return None
    return Control(counter, start[1], test[2:], parts[2][2:], len(start[0]) > 1)


class Cycle:
    """The blocks that one loop of the source repeats."""

    def __init__(self, listing: Listing, statement: Statement) -> None:
        self.listing, self.statement, self.function = listing, statement, listing.function
        self.events, graph = listing.events(statement), listing.function.graph
        first, last = (self.events[0].block, self.events[-1].block + 1) if self.events else (0, -1)
        # The steps of a `do concurrent` make no events, and may take a block each.
        while 0 <= last < len(graph.successors) and self.function.events_of(last)[0].kind == "skip":
            last += 1
        inside = set(range(first, min(last + 1, len(graph.successors))))
        heads = {one.block for one in listing.own.get(statement, ()) if one.kind == "test"} or inside
        found = ((graph.loop(one, inside), one) for one in sorted(inside) if len(graph.predecessors[one]) > 1)
        entered = [
            (blocks, header)
            for blocks, header in found
            if blocks <= inside and blocks & heads and not blocks.issuperset(graph.predecessors[header])
        ]
        if not entered:
            raise RefusalError("the compiler made no loop of it")
        self.blocks, self.header = max(entered, key=lambda pair: len(pair[0]))

    @cached_property
    def exits(self) -> list[tuple[int, int]]:
        """The edges that leave it, and then go on with the program."""
        graph = self.function.graph
        ends = [one.block for one in self.function.events if one.kind == "return"]
        going_on = graph.reached(ends, lambda _: True, backwards=True)
        leaving = [
            (one, to) for one in sorted(self.blocks) for to in graph.successors[one] if to not in self.blocks
        ]
        own = {one.block for one in self.listing.own.get(self.statement, ()) if one.kind == "test"}
        return [edge for edge in leaving if edge[1] in going_on or edge[0] in own]

    @property
    def test(self) -> Event:
        """The one that ends it."""
        return self.function.events_of(self.exits[0][0])[-1]


def comparison(test: ValueNode) -> ValueNode:
    """Behind the test against zero that Fortran adds."""
    while (
        test.operation == "ne" and test.inputs[1].operation == "int" and test.inputs[0].type.kind == "logical"
    ):
        test = test.inputs[0].plain
    return test
