"""Finds the kernels' directives again in a file with its edits, so that they can take another form."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from portcast.port.edits import directives
from portcast.port.edits.editor import Editor, Layer
from portcast.port.flow.loops import Control, control_of
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.patch import Draft
from portcast.port.source.fortran_statements import FortranFile
from portcast.port.source.statements import Directive, Statement, words

_LAYOUT = re.compile(r"^\s*(#pragma (omp|acc)|!\$(omp|acc)&?)|[\\&]\s*$")
_CONSTRUCT = re.compile(r"(target teams distribute( parallel (for|do))?|parallel (for|do))\b")


@dataclass
class SharedLoop:
    """A loop of a draft, under an OpenMP directive that the patch has added."""

    kernel: PortedLoop
    statement: Statement
    directive: Directive
    construct: str
    clauses: list[str]

    def given(self, *names: str) -> list[str]:
        return [one for one in self.clauses if one.partition("(")[0] in names]

    def items(self, name: str) -> list[str]:
        return [item for one in self.given(name) for item in one[len(name) + 1 : -1].split(", ")]

    @property
    def nest(self) -> list[tuple[Statement, Control]]:
        """The loops that it collapses. Empty unless each is a counted loop, alone in the one before."""
        found, inside = [], [self.statement]
        for _ in range(int(next(iter(self.items("collapse")), 1))):
            while len(inside) == 1 and inside[0].keyword == "{":
                inside = inside[0].children
            control = control_of(inside[0], self.kernel.listing.function.is_fortran) if inside else None
            if len(inside) != 1 or not control:
                return []
            found.append((inside[0], control))
            inside = inside[0].children
        return found


def words_of(draft: Draft, directive: Directive) -> str:
    """Of one that the patch has laid out, after its sentinel."""
    lines = draft.lines[directive.first_line - 1 : directive.last_line]
    return " ".join(_LAYOUT.sub("", line).strip() for line in lines)


def clauses_of(said: str) -> Iterator[str]:
    start = depth = 0
    for at, letter in enumerate(said):
        depth += (letter == "(") - (letter == ")")
        if letter == ")" and not depth:
            yield said[start : at + 1].strip()
            start = at + 1


def kernel_at(kernels: Iterable[PortedLoop], file: str, offset: int) -> PortedLoop | None:
    """That of this place in the original file. Its directives come from the start of its first line."""
    here = (
        one
        for one in kernels
        if (source := one.listing.source).name == file
        and source.starts[source.line_of(one.statement) - 1] <= offset < one.statement.end
    )
    return min(here, key=lambda one: one.statement.end, default=None)


def shared_loops(draft: Draft, kernels: Iterable[PortedLoop]) -> Iterator[SharedLoop]:
    here = [one for one in kernels if one.listing.source.name == draft.name]
    for root in {one.listing.root.start: one.listing.root for one in here}.values():
        body = (
            draft.parsed.body(draft.line_at(draft.moved(root.start)))
            if isinstance(draft.parsed, FortranFile)
            else draft.parsed.body(0, draft.moved(root.end - 1))
        )
        for statement, one in ((it, one) for it in body.walk() for one in it.directives):
            said = words_of(draft, one)
            kernel = kernel_at(here, draft.name, draft.origins[one.first_line - 1])
            if kernel and one.first_line not in draft.kept and (construct := _CONSTRUCT.match(said)):
                yield SharedLoop(kernel, statement, one, construct[0], [*clauses_of(said[construct.end() :])])


def added_code(draft: Draft, kernels: Iterable[PortedLoop]) -> Iterator[tuple[PortedLoop, Directive]]:
    """The patch's directives in its kernels, but for those that only concern data."""
    for one in draft.parsed.directives:
        is_added = one.first_line not in draft.kept and not {"data", "declare"} & set(one.names)
        if is_added and one.names[:2] != ["target", "update"]:
            kernel = kernel_at(kernels, draft.name, draft.origins[one.first_line - 1])
            yield from [(kernel, one)] if kernel else []


def laid_out(editor: Editor, statement: Statement, said: list[str]) -> list[str]:
    return directives.lay_out("openmp", editor.source.form, editor.indent(statement), said)


def put_directive(editor: Editor, statement: Statement, said: list[str]) -> None:
    """`said` starts with the construct."""
    editor.around([statement], laid_out(editor, statement, said), [], Layer.DIRECTIVE, is_one=True)
    put_end(editor, statement, said[0])


def ends_at_a_label(statement: Statement) -> bool:
    """Whether it is such a loop of Fortran."""
    return statement.kind == "loop" and bool(re.match(r"([\w$]+:)?do\d", words(statement.head)))


def put_end(editor: Editor, loop: Statement, construct: str) -> None:
    """Without it, ifx does not find the end of a loop that has no label, around one that has."""
    source = editor.source
    if source.form == "c" or ends_at_a_label(loop) or not any(map(ends_at_a_label, loop.walk())):
        return
    line = source.line_at(loop.end - 1)
    if ";" not in source.text[loop.end : source.starts[line]].partition("!")[0]:
        editor.before_line(line + 1, laid_out(editor, loop, [f"end {construct}"]))
