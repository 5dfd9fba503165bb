"""The rewrites that a mapping needs. `kernel/mappings.py` has shown each to be safe."""

import re
from collections.abc import Sequence

from portcast.port.edits.editor import Editor, Layer
from portcast.port.edits.locals import Locals
from portcast.port.flow.code import Listing
from portcast.port.flow.loops import control_of
from portcast.port.kernel.kernel import Expansion, Launch, PortedLoop
from portcast.port.kernel.passes import Pass
from portcast.port.source.statements import Statement


def counters(launch: Launch, listing: Listing) -> set[str]:
    """Those that the directive makes private by itself, or that are declared in the loops' heads."""
    shared = [launch.loops[at] for at in launch.order or range(len(launch.loops))][
        : len(launch.loops) - launch.kept_inside
    ]
    controls = (control_of(one, listing.function.is_fortran) for one in shared)
    return {one.counter for one in controls if one}


def move_inwards(own: Locals, launch: Launch) -> None:
    editor = own.editor
    for statement in launch.hoisted:
        own.declare(editor.cut(statement))
    body = launch.loops[-1].children
    if launch.moved and body:
        indent = editor.indent(body[0])
        editor.around(
            body, [indent + line for one in launch.moved for line in editor.cut(one)], [], Layer.UPDATE
        )


def interchange(editor: Editor, launch: Launch) -> None:
    heads = [editor.text(one.head) for one in launch.loops]
    for loop, position in zip(launch.loops, launch.order, strict=False):
        editor.replace(loop.head, heads[position])


def split_before(editor: Editor, launch: Launch, directive: list[str]) -> None:
    """Closes the outer loops before this launch's own inner one, and opens them again."""
    part = next(one for one in launch.loops[1:] if one.parent and len(one.parent.children) > 1)
    nest, is_c = launch.loops[: launch.loops.index(part)], editor.source.form == "c"
    braced = [not one.children[0].is_bare for one in nest]
    ends = [
        editor.indent(one) + ("}" if is_c else "end do")
        for one, has_end in zip(nest, braced, strict=True)
        if has_end
    ]
    heads = [
        line
        for one, has_end in zip(nest, braced, strict=True)
        for line in editor.statement_lines(
            editor.indent(one), editor.one_line(one.head) + (" {" if is_c and has_end else "")
        )
    ]
    editor.around([part], [*reversed(ends), *directive, *heads], [], Layer.REGION)
    editor.make_room(nest[0])


def rows_of(own: Locals, statement: Statement, expansion: Expansion) -> list[str]:
    """The statements inside its loops."""
    for tokens, new in expansion.body:
        own.editor.replace(tokens, own.renamed(new))
    for counter, _, _ in expansion.ranges if own.is_fortran else ():
        own.variable(counter, "integer")
    rows = expansion.rows if isinstance(expansion, Pass) else [[statement.tokens]]
    return ["".join(one if isinstance(one, str) else own.editor.one_line(one) for one in row) for row in rows]


def loop_lines(
    own: Locals, indent: str, expansion: Expansion, rows: Sequence[str], before: Sequence[str] = ()
) -> list[str]:
    editor, opening, closing = own.editor, list[str](), list[str]()
    for counter, first, last in expansion.ranges:
        head = (
            f"do {counter} = {own.renamed(first)}, {own.renamed(last)}"
            if own.is_fortran
            else f"for (long {counter} = 0; {counter} < {own.count(last)}; {counter}++)"
        )
        opening += editor.statement_lines(indent, head)
        closing[:0] = [f"{indent}end do"] if own.is_fortran else []
        indent += editor.step
    opening += before
    depth = 0
    for row in rows:
        depth -= own.is_fortran and bool(re.fullmatch(r"else|else if .* then|end if", row))
        opening += editor.statement_lines(indent + editor.step * depth, row)
        depth += own.is_fortran and bool(re.fullmatch(r"else|.*\) then", row))
    return [*opening, *closing]


def put_in_place(own: Locals, statement: Statement, lines: Sequence[str]) -> None:
    """The comments inside the statement go before these lines."""
    editor = own.editor
    editor.around([statement], editor.comments_in(statement), [], Layer.BRACES)
    editor.rewrite(statement, statement.tokens, lines)
    editor.give_lines(statement)


def expand_inner(own: Locals, kernel: PortedLoop) -> None:
    """Those of its array statements that no directive shares out or makes atomic."""
    others = {one for launch in kernel.launches for one in (*launch.loops, *launch.roles.atomics)}
    for statement, (expansion, *_) in kernel.expansions.items():
        if statement not in others:
            if statement.is_bare:
                own.editor.make_room(statement)
            expand(own, kernel.listing, statement, expansion)


def expand(own: Locals, listing: Listing, statement: Statement, expansion: Expansion) -> None:
    """Writes an array statement, a copy or a `do concurrent` as ordinary loops."""
    editor, indent = own.editor, own.editor.indent(statement)
    if statement.kind == "loop":
        for counter, _, _ in expansion.ranges:  # each is a variable of the construct's own
            own.variable(
                counter,
                next(
                    (one.type.name for one in listing.function.variables if one.name == counter.lower()),
                    "integer",
                ),
            )
        heads = [
            line
            for counter, first, last in expansion.ranges
            for line in editor.statement_lines(
                indent, f"do {counter} = {own.renamed(first)}, {own.renamed(last)}"
            )
        ]
        if expansion.tokens:
            heads += editor.statement_lines(indent, f"if ({editor.one_line(expansion.tokens)}) then")
            editor.around(statement.children, [], [f"{indent}end if"], Layer.BRACES)
        editor.rewrite(statement, statement.head, heads)
        editor.around([statement], [], [f"{indent}end do"] * (len(expansion.ranges) - 1), Layer.DIRECTIVE)
        return
    put_in_place(own, statement, loop_lines(own, indent, expansion, rows_of(own, statement, expansion)))
