"""Marks the statements whose library calls go to the GPU. The calls themselves keep their text."""

import os
import re
from pathlib import PurePath

from portcast.port.edits import directives
from portcast.port.edits.editor import Editor, Layer
from portcast.port.libraries.sites import LibraryKernel
from portcast.port.libraries.support import FOLDER, HEADER, MARK, NOT_LINKED
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Source
from portcast.port.source.statements import Tokens, bracketed, closing


def write_mark(editor: Editor, kernel: LibraryKernel, model: Model) -> None:
    if (kernel.listing.code.sources.folder / FOLDER).exists():
        raise RefusalError(f"the program's folder already has a `{FOLDER}`", "Take the earlier patch out.")
    if kernel.listing.function.is_fortran:
        _in_fortran(editor, kernel, model)
        return
    source, tokens = editor.source, _expression(kernel)
    if source.name != source.record.file:
        raise RefusalError("the build compiles a copy of its file, which would not find the patch's header")
    if re.search(r"\n\s*#", source.text[tokens[0].start : tokens[-1].end]):
        raise RefusalError("the preprocessor has a line inside it", "Move that out of the statement.")
    editor.replace(tokens, f"{MARK}({editor.text(tokens)})")
    path = os.path.relpath(HEADER, PurePath(source.name).parent)
    editor.after_an_include(kernel.listing, [f'#include "{path}"'])


def _expression(kernel: LibraryKernel) -> Tokens:
    """The call alone, unless a macro hides it or there are several."""
    statement, head = kernel.statement, kernel.statement.head
    named = [at for at, one in enumerate(head[:-1]) if one.text == kernel.calls[0].symbol]
    if len(kernel.calls) == len(named) == 1 and head[named[0] + 1].text == "(":
        first = named[0]
        if not first or head[first - 1].text != "::":
            return head[first : closing(head, first + 1) + 1]
    if statement.kind == "branch" and head[1].text == "(" and all(one.text != ";" for one in head):
        return bracketed(head, 1)
    if statement.kind != "simple" or head[-1].text != ";" or any(one.text == "{" for one in head):
        raise RefusalError("a macro hides it, or it shares its statement", "Give it a statement of its own.")
    is_branching = any(one.kind == "test" for one in kernel.listing.own[statement])
    if head[0].text in kernel.listing.code.macros and is_branching:
        raise RefusalError("it is in a macro that has statements", "Call it by its own name.")
    return head[statement.keyword == "return" : -1]


def name_in(source: Source, start: str) -> str:
    """For an external subroutine, of which each file has its own."""
    stem = re.sub(r"\W+", "_", str(PurePath(source.name).with_suffix("")), flags=re.ASCII)
    return f"{start}_{stem[len(start) - 50 :]}"


def _in_fortran(editor: Editor, kernel: LibraryKernel, model: Model) -> None:
    """Its files need not be preprocessed, so a subroutine at the end of each takes the place of the macro."""
    source, statement = editor.source, kernel.statement
    name = name_in(source, "on_gpu")
    before, after = (
        editor.statement_lines(editor.indent(statement), f"call {name}({one})") for one in (1, -1)
    )
    editor.around([statement], before, after, Layer.DIRECTIVE)
    margin = " " * (6 if source.form == "fixed" else 0)
    probe = ["target", "map(to: shared)"] if model == "openmp" else ["serial", "copyin(shared)"]
    first, _, second = NOT_LINKED.partition(". ")
    rows: list[str | list[str]] = [
        f"subroutine {name}(step)",
        "  implicit none",
        "  integer(kind=4) :: marks, linked, shared(1)",
        "  integer :: step",
        "  logical, save :: looked = .false.",
        "  common /portcast_gpu/ marks, linked",
        "  marks = marks + step",
        "  if (linked /= 0 .or. looked) return",
        "  looked = .true.",
        "  shared = 0",
        probe,
        "  shared(1) = 1",
        directives.end_single(model),
        "  if (shared(1) == 1) return",
        f"  write (0, *) '{first}.'",
        f"  write (0, *) '{second}'",
        "  stop 1",
        "end subroutine",
    ]
    comments = [
        "Between a step of 1 and one of -1, calls of BLAS, LAPACK and",
        f"FFTW go to the GPU if {FOLDER}/calls.c is linked.",
    ]
    lines = ["", *(directives.comment(source.form, "", one) for one in comments)]
    for row in rows:
        lines += [margin + row] if isinstance(row, str) else directives.lay_out(model, source.form, "  ", row)
    editor.before_line(len(source.lines) + 1, lines)
