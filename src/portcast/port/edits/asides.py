"""Moves a loop's progress lines into a loop of the host's after its kernel, and its timer around that."""

from collections.abc import Sequence

from portcast.port.edits.editor import Editor, Layer
from portcast.port.flow.loops import control_of
from portcast.port.kernel.asides import asides_of
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Token


def _whole_lines(editor: Editor, statement: Statement) -> Token:
    source = editor.source
    last = source.line_at(statement.end - 1)
    return Token("", source.starts[source.line_of(statement) - 1], source.starts[last])


def _as_written(editor: Editor, statements: Sequence[Statement]) -> list[str]:
    spans = (_whole_lines(editor, one) for one in statements)
    texts = (editor.source.text[one.start : one.end].replace("\r", "") for one in spans)
    return [line for text in texts for line in text.removesuffix("\n").split("\n")]


def _host_loop(editor: Editor, loop: Statement, statements: Sequence[Statement]) -> list[str]:
    plain, indent = Editor(editor.source), editor.indent(loop)
    if editor.source.form == "c":
        return [f"{indent}{plain.one_line(loop.head)} {{", *_as_written(editor, statements), f"{indent}}}"]
    control = control_of(loop, is_fortran=True)
    assert control
    limits = ", ".join(plain.one_line(one) for one in (control.first, control.limit, control.step) if one)
    head = editor.statement_lines(indent, f"do {control.counter} = {limits}")
    return [*head, *_as_written(editor, statements), *editor.statement_lines(indent, "end do")]


def write_asides(editor: Editor, kernel: PortedLoop) -> None:
    """It comes after the kernel's other rewrites, since it undoes those in the statements that move."""
    loop, listing = kernel.statement, kernel.listing
    asides = listing.code.shared(asides_of, listing, loop)
    if not asides.moved:
        return
    if any(one.roles.scan or one.roles.extremes for one in kernel.launches):
        raise RefusalError("it prints or reads a clock, and needs more than one pass", "Move that out of it.")
    before, after = _as_written(editor, asides.starting), _as_written(editor, asides.stopping)
    after += _host_loop(editor, loop, asides.printing) if asides.printing else []
    if editor.source.form == "c" and any(
        one.kind == "declaration" for one in (*asides.starting, *asides.stopping)
    ):
        indent = editor.indent(loop)
        before, after = [f"{indent}{{", *before], [*after, f"{indent}}}"]
    for one in asides.moved:
        editor.replace([_whole_lines(editor, one)], "")
    editor.around([loop], before, after, Layer.UPDATE)
