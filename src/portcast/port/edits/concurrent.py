"""Writes a kernel as Fortran's `do concurrent`, with the roles that its OpenMP directive gives."""

from itertools import pairwise

from portcast.port.edits.directives import clause, end_region
from portcast.port.edits.drafts import SharedLoop, laid_out
from portcast.port.edits.editor import Editor, Layer
from portcast.port.flow.loops import Control
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.patch import Edit
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Token, Tokens, split

_DIRECTIVES = "Use `--model openmp` or `--model openacc`."


def refuse_unless_concurrent(kernel: PortedLoop) -> None:
    """The standard asks more of such a loop than OpenMP does."""
    listing, every = kernel.listing, [one.roles for one in kernel.launches]
    if not listing.function.is_fortran:
        raise RefusalError("it is in C or C++, and only Fortran has `do concurrent`", _DIRECTIVES)
    statements = list(kernel.statement.walk())
    for routine in kernel.routines:
        its = listing.code.listing_if_any(routine)
        if not its or not its.purity:
            raise RefusalError(
                f"it calls `{routine.name}`, and `do concurrent` may call only pure procedures",
                "Declare it `pure`, or use `--model openmp`.",
            )
    has_atomics = any("atomic" in said.names for one in statements for said in one.directives)
    if has_atomics or any(one.atomics or one.called_atomics or one.flags for one in every):
        raise RefusalError(
            "its iterations change the same variable, and `do concurrent` has no atomic update", _DIRECTIVES
        )
    private = {name for one in every for name in (*one.private, *(it.text for it in one.restored))}
    named = private.union(*(one.reductions for one in every))
    for one in (one for one in listing.function.variables if one.name in named):
        kind = one.type.target if one.type.is_pointer else one.type
        if one.is_optional or kind.pointer_offsets or kind.is_open:
            raise RefusalError(
                f"`{one.name}` is optional or no plain data, which `local` and `reduce` may not take",
                _DIRECTIVES,
            )
    # A kernel that is a `do concurrent` already has become ordinary loops, which have no numeric label.
    outer = [one for launch in kernel.launches for one in launch.loops[:-1]]
    if any(_label(one) or one.labels for one in outer):
        raise RefusalError("an outer loop of its nest ends at a label", "End it with `end do`.")


def _label(loop: Statement) -> bool:
    """In fixed form, the label may be part of the word."""
    words = [one.text for one in loop.head[2 * (loop.head[1].text == ":") :]]
    return words[0][2:3].isdigit() or words[1].isdigit()


def _range(editor: Editor, control: Control) -> str:
    parts = (editor.one_line(one) for one in (control.first, control.limit, control.step) if one)
    return f"{control.counter} = {':'.join(parts)}"


def _assigned(loop: Statement) -> list[str]:
    """The variables from outside whose elements or components it assigns to."""
    inside = list(loop.walk())
    own = {
        token.text
        for one in inside
        if one.kind == "declaration" or one.keyword in ("associate", "select")
        for token in one.head
    }
    targets = (split(one.tokens, "=") for one in inside if one.kind == "simple")
    return [
        sides[0][0].text
        for sides in targets
        if len(sides) == 2
        and len(sides[0]) > 1
        and sides[0][1].text in "(%"
        and sides[0][0].text not in {*own, "where", "forall"}
    ]


def _drop(editor: Editor, tokens: Tokens) -> None:
    """With their lines, if nothing else is on them."""
    source = editor.source
    start, end = (
        source.starts[source.line_at(tokens[0].start) - 1],
        source.starts[source.line_at(tokens[-1].end - 1)],
    )
    before, after = source.text[start : tokens[0].start], source.text[tokens[-1].end : end]
    # Neither a label that nothing jumps to nor the number of a card is needed.
    margin = start + source.written_in.columns if source.form == "fixed" else end
    if not before.strip(" \t0123456789") and not source.text[tokens[-1].end : min(margin, end)].strip():
        editor.edits.append(Edit(source, start, end, ""))
    elif before.rstrip().endswith(";"):
        editor.replace([Token("", start + len(before.rstrip()) - 1, tokens[-1].end)], "")
    else:
        editor.replace([Token("", tokens[0].start, end - len(after.lstrip(" \t;")))], "")


def write_concurrent(editor: Editor, loop: SharedLoop) -> None:
    """The innermost head takes all counters, so that its name and its `cycle` statements stay right."""
    nest = loop.nest
    if not nest or any(_label(one) for one, _ in nest[:-1]):
        raise RefusalError("its loops are not plainly nested", _DIRECTIVES)
    inner, counters = nest[-1][0], [one.counter for _, one in nest]
    local = [one for one in loop.items("private") if one.lower() not in counters]
    reductions = [one.replace("reduction", "reduce", 1) for one in loop.given("reduction")]
    reduced = {name.strip().lower() for one in reductions for name in one[one.index(":") + 1 : -1].split(",")}
    shared = [one for one in _assigned(inner) if one not in reduced.union(map(str.lower, local))]
    equals = len(split(inner.head, "=")[0])
    opening = editor.one_line(inner.head[:equals])[: -len(counters[-1])].rstrip(" ,")
    ranges = ", ".join(_range(editor, one) for _, one in nest)
    words = [f"{opening} concurrent ({ranges})", *clause("local(", local), *clause("shared(", shared)]
    lines = editor.statement_lines(editor.indent(inner), " ".join([*words, *reductions]))
    editor.rewrite(inner, inner.head, lines)
    for (outer, _), (inside, _) in pairwise(nest):
        _drop(editor, outer.head)
        _drop(editor, [one for one in outer.tokens if one.start >= inside.end])
    editor.remove(loop.directive)
    # The compiler brings a reduction's result back by itself.
    maps = [
        word
        for one in loop.given("map")
        for opening, _, items in [one[:-1].partition(": ")]
        for word in clause(f"{opening}: ", (it for it in items.split(", ") if it.lower() not in reduced))
    ]
    if maps:
        top = loop.statement
        before, after = (laid_out(editor, top, one) for one in (["target data", *maps], end_region("openmp")))
        editor.around([top], before, after, Layer.DIRECTIVE)
