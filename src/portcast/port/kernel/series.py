"""Variables that follow the loop's own order: second counters, and the positions of extremes.

Each is recognised by its form in the source, which then holds for every input.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from portcast.port.facts.code import Event
from portcast.port.facts.types import Type
from portcast.port.kernel.axes import axis_of
from portcast.port.kernel.body import Body
from portcast.port.kernel.checks import varying_names
from portcast.port.kernel.kernel import Counter, Extreme
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, bracketed, split, words

Variables = Mapping[str, tuple[Type, Sequence[Event]]]  # the plain ones that a loop changes, with their uses
_SKIPS = {"continue", "cycle", "break", "exit", "goto", "go", "return"}
_COMPARISONS = {
    "<": "<",
    "<=": "<=",
    ">": ">",
    ">=": ">=",
    ".lt.": "<",
    ".le.": "<=",
    ".gt.": ">",
    ".ge.": ">=",
}


def second_counter(body: Body, name: str, kind: Type, events: Sequence[Event]) -> Counter:
    """Each iteration must step it equally often, in statements of one and the same loop."""
    listing, top = body.listing, body.statement
    changes = [
        one
        for one in events
        if one.kind in ("set", "write")
        or (
            one.kind == "call"
            and any(
                it.writes and it.event is one and it.path.root.variable and it.path.root.variable.name == name
                for it in body.shared
            )
        )
    ]
    statements = [listing.statement_of[one.position] for one in changes]
    varying = varying_names(listing, top, set())
    steps = [_step(one, name, varying) for one in statements]
    loops = [one for one in reversed(list(statements[0].around())) if top.holds(one)]
    axes = [axis_of(listing, one) if one.kind == "loop" else None for one in loops]
    limits = (token for one in axes[1:] if one for token in (*one.first, *one.limit))
    is_regular = (
        kind.kind == "integer"
        and all(steps)
        and all(axes)
        and len({one.parent for one in statements}) == 1 == len(changes) / len(set(statements))
        and not any(
            one.keyword in _SKIPS and one not in [it.statements[-1] for it in body.checked.checks]
            for one in top.walk()
        )
        and not any(one.text in varying or one.text in ("[", "(") for one in limits)
    )
    if not is_regular:
        raise RefusalError(
            f"`{name}` is a second counter, which may not step equally in all iterations",
            "Work it out from the loop's own counter.",
        )
    return Counter(name, kind, " ".join(steps).removeprefix("+ "), loops)


def _step(statement: Statement, name: str, varying: set[str]) -> str:
    """With its sign. Empty unless the statement always adds that."""
    tokens = [one.text for one in statement.tokens if one.text != ";"]
    if statement.kind != "simple" or statement.is_pinned:
        return ""
    if found := re.fullmatch(rf"{re.escape(name)}(?:([-+])=|={re.escape(name)}([-+]))(\w+)", "".join(tokens)):
        return (
            f"{found[1] or found[2]} {found[3]}"
            if found[3] not in varying and not re.match(r"\d+[ed]", found[3])
            else ""
        )
    if tokens.count(name) != 1 or {"?", "&&", "||"} & set(tokens):
        return ""
    at = tokens.index(name)
    beside = {*tokens[max(0, at - 1) : at], *tokens[at + 1 : at + 2]} & {"++", "--"}
    return f"{beside.pop()[0]} 1" if len(beside) == 1 else ""


def extremes(body: Body, positions: set[str], variables: Variables) -> Iterator[Extreme]:
    """Each has the form `if (x < least) { least = x; at = i; }`, and nothing else uses its variables."""
    listing = body.listing
    for name in sorted(positions & variables.keys()):
        if name not in positions:
            continue
        stores = [
            listing.statement_of[one.position] for one in variables[name][1] if one.kind in ("set", "write")
        ]
        found = _extreme(body, stores[0].parent, variables) if stores and stores[0].parent else None
        if not found:
            raise RefusalError(
                f"`{name}` keeps the position of a minimum or a maximum, in a form that is not understood",
                "Set both under one `if` that compares with the extreme, and use them nowhere else.",
            )
        positions = positions - found.variables.keys()
        yield found


def _extreme(body: Body, branch: Statement, variables: Variables) -> Extreme | None:
    if branch.keyword != "if" or len([one for one in branch.arms if one]) != 1 or not branch.arms[0]:
        return None
    sides = [split([token for token in one.tokens if token.text != ";"], "=") for one in branch.children]
    if any(one.kind != "simple" or one.is_pinned for one in branch.children) or any(
        len(one) != 2 for one in sides
    ):
        return None
    values: dict[str, Tokens] = {words(target): value for target, value in sides}
    if len(values) < len(sides) or not all(
        one in variables and variables[one][0].is_number for one in values
    ):
        return None
    opening = next(at for at, one in enumerate(branch.head) if one.text == "(")
    condition = bracketed(branch.head, opening)
    if len(split(condition, "||", "?", ".or.", ".eqv.", ".neqv.", ",")) > 1:
        return None
    for test in split(condition, "&&", ".and."):
        parts = split(test, *_COMPARISONS)
        for side, (name, other) in enumerate([parts[::-1], parts] if len(parts) == 2 else []):
            if words(name) not in values or words(values[words(name)]) != words(other):
                continue
            mark, kind = _COMPARISONS[test[len(parts[0])].text], variables[words(name)][0]
            said = [one.text for one in body.statement.tokens]
            is_alone = all(said.count(one) == 1 + (one == words(name)) for one in values)
            uses = [event for one in values for event in variables[one][1]]
            stores = [one for one in variables[words(name)][1] if one.kind in ("set", "write")]
            # A value that is rounded as it is stored would make the result depend on the order.
            is_exact = all(
                (one.value.inputs[0] if one.kind == "set" else one.value).operation
                not in ("convert", "fix_trunc", "float")
                for one in stores
            )
            if is_alone and is_exact and len(uses) == len(values) + 1 and kind.kind in ("integer", "real"):
                typed = {one: variables[one][0] for one in values}
                return Extreme(words(name), typed, branch, (mark[0] == "<") != bool(side), len(mark) == 1)
    return None
