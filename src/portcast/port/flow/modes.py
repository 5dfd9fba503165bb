"""The branches of a function that one call rules out, by passing it a constant as its mode."""

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.flow.code import Code
from portcast.port.flow.formulas import Formula
from portcast.port.flow.stretch import stretch_of

Edge = tuple[int, int]
_MODES = range(128)  # no conversion changes these


def ruled_out(code: Code, caller: Function, call: Event, callee: Function) -> frozenset[Edge]:
    """Empty if the call has a macro, whose value a patch must not rest on."""
    listing = code.listing_if_any(caller)
    if not listing or any(one.text in code.macros for one in listing.statement_of[call.position].head):
        return frozenset()

    def value(node: ValueNode) -> int | None:
        if node.type.kind not in ("integer", "logical"):
            return None
        own = stretch_of(code, callee).number(node)
        is_plain = all(one.kind in ("argument", "load") and own == Formula.of(one) for one in own.atoms)
        found = stretch_of(code, caller).number_at_call(own, call).constant if is_plain else None
        return found if found in _MODES else None

    edges = set[Edge]()
    for test in (one for one in callee.events if one.kind == "test" and one.value.operation in ("eq", "ne")):
        following, sides = callee.graph.successors[test.block], list(map(value, test.value.inputs))
        if len(following) == 2 and None not in sides:  # the way for a true condition comes first
            is_true = (sides[0] == sides[1]) == (test.value.operation == "eq")
            edges.add((test.block, following[is_true]))
    return frozenset(edges)
