"""Makes calls go to the device's copies of functions, with the arguments that those add."""

import re
from collections.abc import Callable, Iterable

from portcast.port.edits.editor import WIDTHS, Editor
from portcast.port.facts.code import Event, Function
from portcast.port.kernel.checks import Checked
from portcast.port.kernel.pointer_calls import pointer_calls
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement


def scopes(routine: Function) -> list[str]:
    """Its namespaces, classes and name, up to any template. In a symbol each follows its length."""
    rest, found = re.sub(r"^_ZNK?|^.*", "", routine.symbol, count=1), []
    while length := re.match(r"L?(\d+)", rest):
        found.append(rest[length.end() : length.end() + int(length[1])])
        rest = rest[length.end() + int(length[1]) :]
    return [one for one in found if not one.startswith("_GLOBAL__N")]


def namespaces(routine: Function) -> str:
    return "".join(f"{one}::" for one in scopes(routine)[:-1])


def redirect(editor: Editor, caller: Checked, arguments: Callable[[Checked], list[str]]) -> list[Statement]:
    """The new arguments come first, so that defaults and keywords still work. Gives what it has changed."""
    listing, sites = caller.listing, dict[tuple[Statement, Checked], list[Event]]()
    pointed = listing.code.shared(pointer_calls, listing.function)
    for call, callee in caller.calls.items():
        sites.setdefault((listing.statement_of[call.position], callee), []).append(call)
    for (statement, callee), calls in sites.items():
        tokens, name = statement.head, callee.listing.function.name
        pointers = (one for call in calls if call in pointed for one in pointed[call].mentions)
        found = {at: at for at, one in enumerate(tokens) if one.text == name}  # where each ends and starts
        found |= {tokens.index(one[-1]): tokens.index(one[0]) for one in pointers}
        is_bare = statement.keyword == "call" and list(found) == [len(tokens) - 1]
        if len(found) != len(calls) or not (is_bare or all(tokens[at + 1].text == "(" for at in found)):
            raise RefusalError(
                f"`{name}` needs a copy for the device, and {listing.where(statement)} calls it in a macro, "
                "or by another name",
                "Call it by its own name.",
            )
        for at, first in found.items():
            ending = ")" if is_bare else ", " if tokens[at + 2].text != ")" else ""
            editor.replace(tokens[first : at + 2], f"{callee.name}({', '.join(arguments(callee))}{ending}")
    return [one for one, _ in sites]


def fit_lines(editor: Editor, statements: Iterable[Statement]) -> None:
    """Breaks anew those of Fortran that have outgrown a line. Nothing may change in them afterwards."""
    source = editor.source
    for one in dict.fromkeys(statements) if source.form != "c" else ():
        short_if = one.parent if one.is_bare else one if any(it.is_bare for it in one.children) else None
        whole = short_if.tokens if short_if else one.head
        margin = source.text[source.starts[source.line_at(whole[0].start) - 1] : whole[0].start]
        is_shared = short_if or margin.strip()
        if max(map(len, (margin + editor.text(whole)).expandtabs().split("\n"))) <= WIDTHS[source.form] and (
            source.form == "free" and not is_shared
        ):
            continue
        if short_if:
            editor.make_room(short_if.children[0])
            editor.give_lines(short_if.children[0])
        rows = editor.statement_lines(editor.indent(one), editor.one_line(one.head).strip())
        editor.rewrite(one, one.head, rows)
