"""Writes the twin of an array-valued function: a subroutine after it, with kernels for its statements."""

import re

from portcast.port.edits import directives
from portcast.port.edits.editor import Editor, Editors
from portcast.port.edits.imports import add_use
from portcast.port.edits.kernels import KernelWriter
from portcast.port.flow.code import Listing
from portcast.port.kernel.array_functions import BY_HAND, ArrayFunction
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.kernel.twins import functions_of, twin_kernels
from portcast.port.observed import Observed
from portcast.port.patch import Model, make_patch
from portcast.port.refusal import RefusalError
from portcast.port.source.files import split_lines
from portcast.port.source.fortran_lines import LogicalLine
from portcast.port.source.fortran_statements import FortranFile


def write_twins(editors: Editors, kernel: PortedLoop, observed: Observed, model: Model) -> None:
    """The function itself stays as it is, for its other callers."""
    for function in functions_of(kernel):
        listing = function.listing
        kernels = listing.code.shared(twin_kernels, function, observed, model)
        editor, last = editors[listing.source], listing.source.line_at(listing.root.end - 1)
        editor.before_line(last + 1, _twin_lines(function, kernels, model))
        if function.module and not _is_in_its_module(kernel.listing, function):
            _export(editor, function)
            add_use(
                editors[kernel.listing.source],
                kernel.listing,
                f"use {function.module}, only: {function.twin}",
            )


def _statement_lines(listing: Listing) -> list[LogicalLine]:
    parsed = listing.source.parsed
    assert isinstance(parsed, FortranFile)
    return [one for one in parsed.lines if one.tokens[0].start < listing.root.end]


def _twin_lines(function: ArrayFunction, kernels: list[PortedLoop], model: Model) -> list[str]:
    listing, source, root = function.listing, function.listing.source, function.listing.root
    own = [one for one in _statement_lines(listing) if one.tokens[0].start >= root.start]
    first, last = own[0].first_line, own[-1].last_line
    has_conditions = any(one.lstrip().startswith("#") for one in source.lines[first:last])
    if not own[0].starts_line or not own[-1].ends_line or has_conditions:
        raise RefusalError(
            f"`{function.function.name}`, which gives an array, shares its lines, or has the preprocessor's",
            BY_HAND,
        )
    editor = Editor(source)
    indent, dummies = editor.indent(root), ", ".join([*function.dummies, function.result])
    editor.rewrite(root, root.head, editor.statement_lines(indent, f"subroutine {function.twin}({dummies})"))
    editor.rewrite(root, own[-1].tokens, editor.statement_lines(indent, f"end subroutine {function.twin}"))
    for one in kernels:
        KernelWriter(editor, one, None, model).write()
    lines = split_lines(make_patch(model, editor.finish()).files[source.name])
    kept = lines[first - 1 : len(lines) - len(source.lines) + last]
    said = f"`{function.function.name}`, for arrays that are on the device."
    return ["", directives.comment(source.form, indent, said), *(one.rstrip("\r\n") for one in kept)]


def _export(editor: Editor, function: ArrayFunction) -> None:
    """If its module hides what it does not list."""
    before = _statement_lines(function.listing)
    start = max(at for at, one in enumerate(before) if one.words == f"module{function.module}")
    is_in_type = False
    for one in before[start:]:
        if re.fullmatch(r"type(,.*::|::)?[\w$]+|endtype[\w$]*", one.words):
            is_in_type = one.words.startswith("type")
        elif one.words == "private" and not is_in_type:
            if not one.ends_line:
                raise RefusalError(f"the module `{function.module}` has no room for a `public` statement")
            indent = editor.source.indent(one.first_line)
            editor.before_line(
                one.last_line + 1, editor.statement_lines(indent, f"public :: {function.twin}")
            )


def _is_in_its_module(caller: Listing, function: ArrayFunction) -> bool:
    marks = [
        one.words
        for one in _statement_lines(caller)
        if one.words.startswith(("endmodule", f"module{function.module}"))
    ]
    return marks[-1:] == [f"module{function.module}"]
