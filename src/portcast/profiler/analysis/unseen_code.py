"""Calls that may run code of the user's which is not instrumented, although they reach code that is."""

import re

from portcast.profiler.analysis.tree import Called, LoopNode


def _origin(symbol: str) -> str:
    """GCC's copies of a function add a suffix, and a constructor or destructor has several symbols."""
    return re.sub(r"(?<=[CD])[0-2](?=[EI])", "", symbol.partition(".")[0])


def may_run_unseen_code(node: LoopNode, called: Called) -> bool:
    """What a pointer or an overloaded name led to may only have called the function that was seen."""
    program = [node, *node.around()][-1].parent
    callees = called.context.callees.get(called.call.index, [])
    if not program or not program.has_unseen_code or not callees:
        return False
    symbol = _origin(called.call.symbol or "")
    return not any(symbol == _origin(callee.function.symbol) for callee in callees)
