"""The name by which a loop's own body knows the memory that it, or a function below it, touches."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from portcast.profiler.analysis.trace import Context
from portcast.profiler.analysis.tree import Executed, LoopNode
from portcast.profiler.gcc.facts import TEMPORARY, Position
from portcast.profiler.gcc.written import Mention, Spelling
from portcast.profiler.profile.languages import FORTRAN_FILE


@dataclass(frozen=True)
class SourceName:
    text: str
    line: int  # in the loop's own body
    is_array: bool = False
    is_own: bool = False  # each iteration has its own already
    in_callee: bool = False  # a static variable that a called function names, and the loop's body does not
    is_direct: bool = False  # the statement is in the loop's own body
    is_exact: bool = True  # false for the optimiser's name, which may be that of a caller or a callee
    is_record: bool = False


class _Frame(NamedTuple):
    position: Position
    mentions: list[Mention]


def first_name(name: str) -> str:
    """The variable in `grid->cells[].x`."""
    return re.split(r"[^\w$]", name)[0]


def _frames_from(start: Context | None, context: Context, place: int) -> list[_Frame]:
    """The calls that lead from a function, or from `main`, to a statement, inlined or not, and then that."""
    frames: list[_Frame] = []
    while True:
        function = context.function
        frames = [*map(_Frame, function.places[place], function.mentions(place)), *frames]
        if context is start or not context.parent:
            return frames
        place = context.parent.function.calls[context.call].place
        context = context.parent


def _frames(node: LoopNode, context: Context, place: int) -> list[_Frame]:
    """The same from the loop's own body."""
    return _frames_from(node.context, context, place)[
        max(0, len(node.context.function.places[node.place]) - 1) :
    ]


def _arguments(frames: list[_Frame], index: int, parameter: int, depth: int) -> set[Spelling | None]:
    """What the call in one frame gives for a parameter of the next."""
    arguments = [one for one in frames[index].mentions if one.argument == parameter]
    if len(arguments) > 1:
        arguments = [one for one in arguments if one.callee == frames[index + 1].position.function]
    return {one.at_depth(depth) for one in arguments}


def body_line(node: LoopNode, context: Context, place: int) -> Position:
    """The line of the loop's own body, for a statement that may be in a helper."""
    depth = len(node.context.user_place(node.place))
    positions = context.user_place(place)
    return positions[depth - 1] if 0 < depth <= len(positions) else node.position


def _as_argument(inner: Spelling, given: Spelling, fortran: bool) -> Spelling:
    """The caller's name for what the callee reaches through a parameter."""
    members = inner.name.removeprefix(inner.root).removeprefix("->").removeprefix(".").removeprefix("%")
    if not members:
        return replace(given, is_array=given.is_array or (given.is_record and inner.is_array))
    if given.is_array and not inner.is_array:
        return given
    joint = "%" if fortran else "->" if given.is_pointer else "."
    element = ("()" if fortran else "[]") if given.is_array else ""
    name = given.name + (members if members[0] in "[(" else element + joint + members)
    return replace(given, name=name, is_array=inner.is_array, is_indirect=given.is_indirect or inner.is_array)


def _followed_up(
    node: LoopNode, frames: list[_Frame], spelling: Spelling, depth: int, line: int
) -> SourceName | None:
    """`spelling` is that of the last frame. Follows parameters to the arguments of the frames above."""
    for index in reversed(range(len(frames) - 1)):
        if spelling.is_own or (spelling.parameter is not None and not spelling.is_indirect):
            return SourceName(
                spelling.name, line, spelling.is_array, is_own=True, is_exact=not spelling.is_indirect
            )
        if spelling.parameter is None:
            return SourceName(spelling.name, line, spelling.is_array, in_callee=True)
        given = _arguments(frames, index, spelling.parameter, 0 if index else depth)
        if not given and not spelling.root:
            continue  # a method calls another on the same object
        if len(given) != 1 or not (only := given.pop()):
            return None
        spelling = _as_argument(spelling, only, bool(FORTRAN_FILE.fullmatch(node.position.file)))
    exact = not (spelling.is_own and spelling.is_indirect)
    name = SourceName(spelling.name, line, spelling.is_array, spelling.is_own, False, len(frames) == 1, exact)
    return replace(name, is_record=spelling.is_record)


def names_at(node: LoopNode, context: Context, place: int, use: str, hint: str) -> list[SourceName]:
    """What the source loads or stores at a place. `hint` is the optimiser's name, to choose among several."""
    frames = _frames(node, context, place)
    if not node.facts.written or not frames:
        return []
    while len(frames) > 1 and frames[-1].position.system:  # a library function uses what it is given
        frames, use = frames[:-1], "argument"
    depth, line = node.facts.written.depth, body_line(node, context, place).line
    found = (one.at_depth(depth if len(frames) == 1 else 0) for one in frames[-1].mentions if one.use == use)
    spellings = list(dict.fromkeys(filter(None, found)))
    hinted = [one for one in spellings if one.name.replace("->", ".").replace("%", ".") == hint]
    names = (_followed_up(node, frames, one, depth, line) for one in hinted or spellings)
    return list(dict.fromkeys(filter(None, names)))


def names_of(node: LoopNode, executed: Executed) -> list[SourceName]:
    """All that a site may be. A Fortran statement's loads share one place, so there may be several."""
    site = executed.site
    if site.name == TEMPORARY:
        return []
    is_call = any(call.node == site.node for call in executed.context.function.code[site.loop].calls)
    handed = site.meter is not None or (is_call and site.kind == "load")  # a copy, or a struct by value
    use = "argument" if handed else "load" if site.kind == "load" else "store"
    if site.kind == "update":
        stores = (one for one in executed.context.function.sites if one.partner == site.index)
        site = next((one for one in stores if one.kind == "store"), site)
        use = "store" if site.kind == "store" else "argument"  # an atomic function's
    names = names_at(node, executed.context, site.place, use, site.name)
    if site.is_access and site.argument is not None:
        # One statement may hand several arrays to libgfortran, and the source may not show this one.
        return [name for name in names if first_name(name.text) == first_name(site.name)]
    if executed.site.kind == "update":
        return [_with_member(node, name, executed.site.name) for name in names]
    return names


def _with_member(node: LoopNode, name: SourceName, optimised: str) -> SourceName:
    """The source assigns `total = total + one` as a whole, but each member is a total of its own."""
    whole = name.text.replace("->", ".").replace("%", ".")
    if name.is_array:
        return name
    if optimised.startswith(f"{whole}."):
        members = optimised.removeprefix(whole)
    elif name.is_record and "." in optimised:  # once it is inlined, a parameter has its argument's name
        members = optimised[optimised.rindex(".") :]
    else:
        return name
    is_fortran = FORTRAN_FILE.fullmatch(node.position.file)
    return replace(name, text=name.text + (members.replace(".", "%") if is_fortran else members))


def only_passes_struct(node: LoopNode, store: Executed) -> bool:
    """Is it the optimiser's own store? That keeps members in registers, and writes them back for a call."""
    mentions = store.context.function.mentions(store.site.place)
    uses = {
        one.use
        for one in (mentions[-1] if mentions else [])
        if any(spelling.root == store.site.variable for spelling in one.spellings)
    }
    is_call = uses - {"load"} == {"argument"} and store.site.meter is None
    return (
        is_call and bool(store.site.variable) and store.context is node.context and not names_of(node, store)
    )


def name_of(node: LoopNode, executed: Executed) -> SourceName:
    names = names_of(node, executed)
    if len({name.text for name in names}) == 1:
        return names[0]
    line = body_line(node, executed.context, executed.site.place).line
    text = "" if executed.site.name == TEMPORARY else executed.site.name
    return SourceName(text, line, is_array=bool(executed.arrays), is_exact=False)


def declared_name(executed: Executed) -> tuple[int, str] | None:
    """The depth of the first call that hands a site's array down, and the name that it has there."""
    site, context = executed.site, executed.context
    frames = _frames_from(None, context, site.place)
    use = (
        "argument"
        if site.meter is not None or not site.is_access
        else "store"
        if site.kind == "store"
        else "load"
    )
    found = {one.at_depth(0) for one in (frames[-1].mentions if frames else []) if one.use == use}
    arrays = [one for one in found if one and one.is_array]
    if site.name and use != "store":  # a statement has only one store, but may have many loads
        arrays = [one for one in arrays if one.name == site.name]
    if len(arrays) != 1:
        return None
    spelling, depth = arrays[0], len(frames)
    while depth > 1 and spelling.parameter is not None:
        if len(given := _arguments(frames, depth - 2, spelling.parameter, 0)) != 1 or not (
            only := given.pop()
        ):
            break
        spelling = _as_argument(spelling, only, bool(FORTRAN_FILE.fullmatch(executed.position.file)))
        depth -= 1
    return depth, spelling.name
