"""Writes the passes that take the place of one of Fortran's array statements."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from portcast.port.edits import directives, nests
from portcast.port.edits.directives import DirectiveClauses
from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.kernel.kernel import Expansion
from portcast.port.kernel.passes import Pass
from portcast.port.patch import Model
from portcast.port.source.statements import Statement

_SYMBOLS = {"sum": "+", "product": "*", "maximum": "max", "minimum": "min", "or": ".or.", "and": ".and."}
_STARTS = {"sum": "0", "product": "1", "minimum": "huge({})", "or": ".false.", "and": ".true."}


def write_passes(
    own: Locals,
    statement: Statement,
    expansions: Sequence[Expansion],
    clauses: DirectiveClauses,
    directive: Callable[[DirectiveClauses], list[str]],
    model: Model,
) -> None:
    """Each is a kernel. A data region around them holds the work arrays."""
    editor, passes = own.editor, [one for one in expansions if isinstance(one, Pass)]
    works, lines = [it for one in passes for it in one.works], list[str]()
    for name, kind, bounds in works:
        # ifx crashes on an allocatable of a `block` that a data region holds.
        own.variable(f"{name}({', '.join(':' * _rank(bounds))})", f"{kind}, pointer, contiguous")
        lines += own.lines([f"allocate ({name}({own.renamed(bounds)}))"])
    held = clauses.copied | {name: (False, False) for name, _, _ in works}
    opening, closing = (
        (
            directives.lay_out(model, editor.source.form, own.indent, one)
            for one in (directives.region(model, held), directives.end_region(model))
        )
        if works
        else ([], [])
    )
    lines += opening
    closing += own.lines([f"deallocate ({name})" for name, _, _ in works])
    for one in passes:
        if not one.ranges and not one.function:  # what is left of the statement
            lines, closing = lines + closing, []
        reductions = {}
        if one.total and one.reduction:
            total = own.variable(*one.total)
            reductions = {total: _SYMBOLS[one.reduction[0]]}
            lines += own.lines([f"{total} = {_start(*one.reduction).format(total)}"])
        if one.ranges:
            lines += directive(replace(clauses, collapse=len(one.ranges), reductions=reductions))
        lines += nests.loop_lines(own, own.indent, one, nests.rows_of(own, statement, one))
        if one.total:
            editor.replace(one.tokens, one.total[0])
    if statement.kind == "branch":
        editor.around([statement], lines, [], Layer.DIRECTIVE)
    else:
        nests.put_in_place(own, statement, lines + closing)


def _rank(bounds: str) -> int:
    while (shorter := re.sub(r"\([^()]*\)", "", bounds)) != bounds:
        bounds = shorter
    return bounds.count(",") + 1


def _start(operator: str, base: str) -> str:
    """What the intrinsic gives for no elements."""
    return _STARTS.get(operator) or ("-huge({})" if base == "real" else "not(huge({}))")
