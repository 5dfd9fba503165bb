"""Writes second counters, and the positions of extremes."""

from collections.abc import Sequence

from portcast.port.edits.directives import BOTH, DirectiveClauses
from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.edits.ordinals import Ordinals
from portcast.port.facts.types import Type
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement


def _start_with(own: Locals, loop: Statement, rows: Sequence[str], after: bool = False) -> None:
    """As the first statements of its body, or else as the last."""
    editor, body = own.editor, loop.children
    end, indent = "" if own.is_fortran else ";", editor.indent(body[0])
    lines = [line for row in rows for line in editor.statement_lines(indent, row + end)]
    editor.around(body, [] if after else lines, lines if after else [], Layer.REGION)


def _kept(own: Locals, name: str, kind: Type, ending: str) -> str:
    """A variable of the same type, which starts with its value."""
    return own.variable(
        own.new_name(f"{name}_{ending}", "value"),
        kind.name if own.is_fortran else f"__typeof__({name})",
        name,
    )


def write_counters(own: Locals, ordinals: Ordinals, kernel: PortedLoop, clauses: DirectiveClauses) -> None:
    """Each iteration works out where the counter would stand, and the host where it would end."""
    launch = kernel.launches[0]
    for one in launch.roles.counters:
        is_shared = any(it.level != "lanes" or it.roles.counters for it in kernel.launches[1:])
        if is_shared or launch.kept_inside or launch.moved or one.loops[: len(launch.loops)] != launch.loops:
            raise RefusalError(f"its second counter `{one.name}` does not follow this mapping")
        start, step = (
            _kept(own, one.name, one.type, "start"),
            [f"({one.step})" if " " in one.step else one.step],
        )
        inner = [ordinals.count(it) for it in one.loops[len(launch.loops) :]]
        mine = " * ".join([ordinals.of(launch.loops), *inner, *step]).removesuffix(" * 1")
        whole = " * ".join([*map(ordinals.count, one.loops), *step]).removesuffix(" * 1")
        mine, whole = (
            f"int({start} + {it}, {one.type.bytes})" if own.is_fortran else f"{start} + {it}"
            for it in (mine, whole)
        )
        _start_with(own, launch.loops[-1], [f"{one.name} = {mine}"])
        own.last.append(f"{one.name} = {whole}{'' if own.is_fortran else ';'}")
        clauses.private.append(one.name)
    if not launch.roles.counters and any(one.roles.counters for one in kernel.launches):
        raise RefusalError("its lanes would need a second counter")


def write_extremes(own: Locals, ordinals: Ordinals, kernel: PortedLoop, clauses: DirectiveClauses) -> None:
    """No reduction carries a position along, so the kernel runs three times.

    The first finds the extreme. The second finds the iteration at which the serial loop would have kept it,
    and the third runs only that one. Each iteration compares with the value that the loop started with.
    """
    launch, is_fortran = kernel.launches[0], own.is_fortran
    if not any(one.roles.extremes for one in kernel.launches):
        return
    if len(kernel.launches) > 1 or launch.kept_inside or launch.moved:
        raise RefusalError("the position of its extreme does not follow this mapping")
    end, both, differs = ("", " .and. ", "/=") if is_fortran else (";", " && ", "!=")
    turn, ordinal, starts, skips, before = (
        own.new_name("sweep", "number"),
        ordinals.of(launch.loops),
        [],
        [],
        [],
    )
    for one in launch.roles.extremes:
        kind, none = one.variables[one.name], ordinals.never if one.keeps_first else "-1"
        start, best, known = (_kept(own, one.name, kind, word) for word in ("start", "best", "known"))
        place = own.variable(own.new_name(f"{one.name}_place", "value"), ordinals.kind, none)
        chosen = own.variable(own.new_name(f"{one.name}_chosen", "value"), ordinals.kind, "-1")
        found = {name: _kept(own, name, its, "found") for name, its in one.variables.items()}
        before += [f"{known} = {best}", f"if ({turn} == 3) {chosen} = {place}", f"{place} = {none}"]
        starts.append(f"{one.name} = {start}")
        skips.append(f"{ordinal} {differs} {chosen}")
        notes = [
            f"{best} = {ordinals.most(best, one.name, one.is_least)}",
            f"if ({one.name} == {known}) {place} = {ordinals.most(place, ordinal, one.keeps_first)}",
            *(f"if ({ordinal} == {chosen}) {kept} = {name}" for name, kept in found.items()),
        ]
        _start_with(own, one.branch, notes, after=True)
        own.last += [f"{name} = {kept}{end}" for name, kept in found.items()]
        clauses.private += found
        clauses.reductions |= {
            best: "min" if one.is_least else "max",
            place: "min" if one.keeps_first else "max",
        }
        clauses.copied = clauses.copied | dict.fromkeys(found.values(), BOTH)
    skip = f"if ({both.join([f'{turn} == 3', *skips])}) {'cycle' if is_fortran else 'continue'}"
    _start_with(own, launch.loops[-1], [skip, *starts])
    head = (
        f"do {own.variable(turn, 'integer')} = 1, 3"
        if is_fortran
        else f"for (int {turn} = 1; {turn} <= 3; {turn}++) {{"
    )
    own.editor.around(
        launch.loops[:1],
        own.lines([head, *(one + end for one in before)]),
        own.lines(["end do" if is_fortran else "}"]),
        Layer.SYNCHRONISATION,
        is_one=True,
    )
