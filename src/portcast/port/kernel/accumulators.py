"""Recognises the statements that only add to, multiply or bound one place."""

from collections.abc import Collection

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.flow import library
from portcast.port.source.statements import Statement, split, words

_LOOSER_THAN_A_SUM = (",", "?", "=", "<", ">", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>", "&", "|", "^")
_OPERATORS = {
    "plus": "sum",
    "minus": "sum",
    "mult": "product",
    "min": "minimum",
    "max": "maximum",
    "bit_and": "and",
    "bit_ior": "or",
    "bit_xor": "xor",
}
_CALLS = {"fmin": "minimum", "fminf": "minimum", "fmax": "maximum", "fmaxf": "maximum"}


def operator_of(function: Function, write: Event, reads: Collection[ValueNode]) -> str:
    """Empty unless the new value is the old one, which is among these `reads`, combined with others."""
    found = _chain(function, write.value.inputs[0] if write.kind == "set" else write.value, reads)
    return found if found and found != "same" else ""


def is_stepped_in_passing(statement: Statement, name: str) -> bool:
    """As in `a[count++] = x`, where more than the sum depends on its value."""
    said, plain = words(statement.head).removesuffix(";"), "".join(name.split())
    return bool(plain) and any(
        form in said and form != said
        for mark in ("++", "--")
        for form in (f"{mark}{plain}", f"{plain}{mark}")
    )


def only_adds(statement: Statement, name: str) -> bool:
    """Whether it has the form `name += x` or `name = name + x`, and `x` does not use the name."""
    tokens = [one for one in statement.tokens if one.text != ";"]
    said = [one.text for one in tokens]
    start = (
        2
        if said[1:2] in (["+="], ["-="])
        else 4
        if said[1:3] == ["=", name] and said[3:4] in (["+"], ["-"])
        else 0
    )
    is_one_term = len(split(tokens[start:], *_LOOSER_THAN_A_SUM)) == 1 or (
        start == 2 and len(split(tokens, ",")) == 1
    )
    return (
        statement.kind == "simple"
        and said[0] == name
        and bool(start)
        and name not in said[start:]
        and is_one_term
    )


def _chain(function: Function, node: ValueNode, reads: Collection[ValueNode]) -> str | None:
    """None if it does not use the old value, and empty if it uses it in another way."""
    if node in reads:
        return "same"
    operator = _OPERATORS.get(node.operation, "")
    if node.operation == "call":
        operator = _CALLS.get(library.name_of(function.events[node.position]), "")
    if node.operation == "phi" or (node.operation == "named" and node.inputs[0].operation == "phi"):
        return None
    inputs = [_chain(function, one, reads) for one in node.inputs]
    using = [one for one in inputs if one is not None]
    if not using:
        return None
    # A conversion to an integer would round each step.
    if node.operation in ("convert", "paren"):
        return using[0]
    is_subtracted = node.operation == "minus" and inputs[1] is not None
    return operator if len(using) == 1 and using[0] in ("same", operator) and not is_subtracted else ""
