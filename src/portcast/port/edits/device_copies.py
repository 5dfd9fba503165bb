"""Gives kernels a copy of each function that cannot run on a device as it is. The host keeps the original.

The copy takes as arguments what the original finds in globals or allocates. Where the original ends the
program, the copy notes that and returns. A second function then does on the host what the check would have.
"""

import re
from collections.abc import Callable

from portcast.port.edits import directives
from portcast.port.edits.calls import fit_lines, redirect, scopes
from portcast.port.edits.checks import BANKS, FailureRecord, bank_sizes, report, write_sites
from portcast.port.edits.editor import Editor, Editors
from portcast.port.edits.given import GivenWriter
from portcast.port.edits.imports import add_use
from portcast.port.edits.locals import Locals, add_specification, specification_indent
from portcast.port.facts.code import Function
from portcast.port.flow.code import Listing
from portcast.port.kernel.checks import Checked
from portcast.port.patch import Model, Precedence
from portcast.port.refusal import RefusalError
from portcast.port.source.fortran_statements import FortranFile
from portcast.port.source.statements import Statement, Token, Tokens, closing, words


def _refusal(routine: Function, why: str) -> RefusalError:
    return RefusalError(
        f"`{routine.name}`, which it calls, needs a copy for the device, but {why}",
        "Pass it all that it uses as arguments, and let it return a status if it fails. "
        "`-DNDEBUG` takes out asserts.",
    )


def _module_of(routine: Function) -> str:
    return routine.symbol.partition("_MOD_")[0].removeprefix("__") if "_MOD_" in routine.symbol else ""


def _exported(checked: Checked) -> str:
    return checked.name + (f", {checked.reporter}" if checked.every else "")


class DeviceCopy:
    """`editor` is the copy's own, and takes what other edits the function needs on a device."""

    def __init__(self, checked: Checked, model: Model, is_in_a_class: bool) -> None:
        self._is_in_a_class = is_in_a_class
        self._checked, self._model, self._listing = checked, model, checked.listing
        self._routine, self._source = checked.listing.function, checked.listing.source
        self.editor = Editor(self._source)
        self._own = own = Locals(self.editor, self._listing, self._listing.root.children[-1:])
        banks = {one: own.new_name(f"check_{one}s", "said") for one in bank_sizes(checked)}
        self._record = FailureRecord(own.new_name("check", "failed"), banks, own.is_fortran)
        self._given = GivenWriter(own, checked)
        code, name = self._listing.code, self._routine.name
        if sum(one.name == name and not one.is_library for one in code.pointers.copies) > 1:
            raise _refusal(self._routine, "other functions have its name")
        new = re.compile(f"{re.escape(name)}_(device|failed)".encode(), re.IGNORECASE)
        if not name.isidentifier() or len(name) > 50 or any(map(new.search, code.sources.texts.values())):
            raise _refusal(self._routine, "no name is free")

    def write(self, editors: Editors, callers: list[tuple[Editor, Listing]]) -> None:
        lines = (
            self._procedures(editors, callers) if self._own.is_fortran else self._functions(editors, callers)
        )
        last = self._source.line_at(self._listing.root.end - 1)
        rest = self._source.text[self._listing.root.end : self._source.starts[last]].strip()
        if rest and not rest.startswith(("!", "//")) and not (rest.startswith("/*") and rest.endswith("*/")):
            raise _refusal(self._routine, "it shares its lines with other code")
        editors[self._source].before_line(last + 1, lines, (Precedence.CLOSING, 2e9))

    def _write_body(self, record: FailureRecord, leave: str) -> None:
        def arguments(callee: Checked) -> list[str]:
            return [*self._record.arguments(callee), *self._given.arguments(callee)]

        changed = self._given.rewrite() + redirect(self.editor, self._checked, arguments)
        write_sites(self.editor, self._checked, record, leave)
        fit_lines(self.editor, (one for one in changed if not self._checked.leaves_out(one.head)))

    def _text(self, start: int) -> list[str]:
        """From there to the function's end, with the copy's edits."""
        pieces, done = [], start
        edits = dict.fromkeys(self.editor.finish())
        for edit in sorted(edits, key=lambda one: (one.start, one.end > one.start, one.order)):
            pieces += [self._source.text[done : edit.start], edit.new]
            done = edit.end
        text = "".join([*pieces, self._source.text[done : self._listing.root.end]])
        nesting = re.findall(r"^\s*#\s*(if|endif)", text, re.MULTILINE)
        if 2 * nesting.count("if") != len(nesting):
            raise _refusal(self._routine, "the preprocessor chooses its heading")
        return text.replace("\r", "").split("\n")

    def _directive(self, said: str) -> list[str]:
        return directives.lay_out(self._model, "c", "", [said] if said else [])

    def _for_the_device(self, lines: list[str]) -> list[str]:
        if self._is_in_a_class:  # GCC takes no directive there, and needs none
            return lines
        if self._model == "openmp":
            return [*self._directive("declare target"), *lines, *self._directive("end declare target")]
        return [*self._directive("routine seq"), *lines]

    def _functions(self, editors: Editors, callers: list[tuple[Editor, Listing]]) -> list[str]:
        routine, record, checked, editor = self._routine, self._record, self._checked, self.editor
        heading = _heading(self._listing)
        at = next(
            (
                at
                for at, one in enumerate(heading[:-1])
                if (one.text, heading[at + 1].text) == (routine.name, "(")
            ),
            0,
        )
        said = {one.text for one in heading[:at]}
        is_plain = heading[at - 1].text != "::" and scopes(routine)[-1:] in ([], [routine.name])
        is_special = said & {"template", "constexpr", "auto", "friend", "virtual", "["}
        if not at or not is_plain or is_special or heading[-1].text in ("override", "final"):
            raise _refusal(routine, "it is no plain function")
        result = [one.text for one in heading[:at] if one.text not in ("static", "inline", "extern")]
        is_cpp = routine.unit.language == "c++"
        kinds = {one.value.type.kind for one in routine.events if one.kind == "return"}
        if (
            checked.every
            and result != ["void"]
            and not is_cpp
            and not kinds & {"integer", "real", "complex", "logical", "pointer"}
        ):
            raise _refusal(routine, "it returns a struct")
        leave = "return" if result == ["void"] else "return {}" if "record" in kinds or is_cpp else "return 0"
        self._write_body(FailureRecord(f"*{record.number}", record.banks, False), leave)
        banks = [f"{BANKS[bank][0]} *{name}" for bank, name in record.banks.items()]
        added = ([f"int *{record.number}", *banks] if checked.every else []) + self._given.declarations()
        is_empty = words(heading[at + 2 : closing(heading, at + 1)]) in ("", "void")
        editor.replace(
            heading[at : closing(heading, at + 1) if is_empty else at + 2],
            f"{checked.name}({', '.join(added)}{'' if is_empty else ', '}",
        )
        storage = "".join(f"{one} " for one in ("static", "inline") if one in said)
        storage = "static " if self._is_in_a_class else storage
        reporter = f"{storage}void {checked.reporter}({', '.join([f'int {record.number}', *banks])})"
        for _, its in callers:
            is_seen = its.source is self._source and its.root.start > self._listing.root.start
            is_seen |= self._is_in_a_class
            if is_seen or (self._source.record.is_header and its.source is not self._source):
                continue
            is_scoped = any(one.symbol.startswith("_ZN") for one in (routine, its.function))
            if (
                is_scoped
                or (is_cpp and not routine.symbol.startswith("_Z"))
                or its.function.unit.language != routine.unit.language
                or "=" in words(heading)
                or not self._given.is_visible_in(its)
            ):
                raise _refusal(routine, f"`{its.function.name}` would not see the copy")
            lines = [
                *self._for_the_device([f"{editor.one_line(heading)};"]),
                *([f"{reporter};"] if checked.every else []),
            ]
            editors[its.source].before_line(
                its.source.line_at(_heading(its)[0].start), lines, (Precedence.OPENING, -2e9)
            )
        rows = [editor.step + one for one in report(self._own, checked, record)]
        return [
            "",
            *self._for_the_device(self._text(heading[0].start)),
            *(["", f"{reporter} {{", *rows, "}"] if rows else []),
        ]

    def _procedures(self, editors: Editors, callers: list[tuple[Editor, Listing]]) -> list[str]:
        routine, record, checked, editor = self._routine, self._record, self._checked, self.editor
        listing, source, root = self._listing, self._source, self._listing.root
        heading, module = root.children[0], _module_of(routine)
        said = [one.text for one in heading.tokens]
        at, is_external = said.index(routine.name), routine.symbol == f"{routine.name}_"
        if (
            root.tokens[-1].text == "contains"
            or {"elemental", "bind", "module"} & set(said)
            or "entry" in root.names
        ):
            raise _refusal(routine, "it is no plain procedure")
        needs_interface = any(
            one.is_optional or not one.type.is_pointer or one.type.target.kind == "descriptor"
            for one in routine.parameters
        )
        if is_external and ("function" in said or needs_interface):
            raise _refusal(routine, "it is in no module")
        for token in (one for one in root.tokens if one.text == routine.name):
            editor.replace([token], checked.name)
        for token in listing.purity:
            editor.replace([token], "")
        self._write_body(record, "return")
        names = ", ".join([*record.arguments(checked), *self._given.arguments(checked)])
        opening = said[at + 1 : at + 2] == ["("]
        more = (", " if opening and said[at + 2] != ")" else "") + ("" if opening else ")")
        editor.replace(heading.tokens[at : at + 1 + opening], f"{checked.name}({names}{more}")
        margin, indent = editor.indent(heading), specification_indent(editor, listing)
        editor.rewrite(
            heading, heading.tokens, editor.statement_lines(margin, editor.one_line(heading.tokens).strip())
        )
        banks = [f"{BANKS[bank][1]} :: {name}(*)" for bank, name in record.banks.items()]
        dummies = [indent + one for one in (f"integer :: {record.number}", *banks)]
        given = [line for one in self._given.declarations() for line in editor.statement_lines(indent, one)]
        add_specification(editor, listing, dummies + given if checked.every else given)
        if module:
            self._export(editors[source])
        for its_editor, its in callers:
            if module and (
                _module_of(its.function) != module
                or (not its.function.is_public and its.source is not source)
            ):
                add_use(its_editor, its, self._use(checked))
        uses = [
            self._use(one)
            for one in dict.fromkeys(checked.calls.values())
            if _module_of(one.listing.function) not in ("", module)
        ]

        def lines(rows: list[str], start: str = indent) -> list[str]:
            return [line for row in rows for line in editor.statement_lines(start, row)]

        copy = ["", *self._text(source.starts[source.line_of(heading) - 1])]
        if not checked.every:
            return copy
        return [
            *copy,
            "",
            *lines([f"subroutine {checked.reporter}({', '.join(record.arguments(checked))})"], margin),
            *lines(uses),
            *self._constants(),
            *dummies,
            *lines(report(self._own, checked, record)),
            *self._lines_of(lambda one: one.keyword == "format"),
            *lines(["end subroutine"], margin),
        ]

    def _use(self, checked: Checked) -> str:
        return f"use {_module_of(checked.listing.function)}, only: {_exported(checked)}"

    def _lines_of(self, is_wanted: Callable[[Statement], bool]) -> list[str]:
        source = self._source
        found = (one for one in self._listing.root.walk() if one.kind == "declaration" and is_wanted(one))
        numbers = {
            line for one in found for line in range(source.line_of(one), source.line_at(one.end - 1) + 1)
        }
        return [source.lines[one - 1].rstrip("\r\n") for one in sorted(numbers)]

    def _constants(self) -> list[str]:
        """The declarations that the messages may need, beside those of their values."""

        def is_copied(one: Statement) -> bool:
            return one.keyword == "use" or ("parameter" in one.names and "::" in words(one.tokens))

        declarations = [one for one in self._listing.root.children[1:] if one.kind == "declaration"]
        local = {
            name
            for one in declarations
            if one.keyword in ("parameter", "common", "data")
            for name in one.names
        }
        for check in self._checked.checks:
            names = {name for one in check.statements for name in one.names} - check.values.keys()
            if names & local or any(one.keyword == "include" for one in declarations):
                raise _refusal(self._routine, "its message may use names that only it declares")
        return self._lines_of(is_copied)

    def _export(self, editor: Editor) -> None:
        """Its module may be private by default."""
        source, checked, module = self._source, self._checked, _module_of(self._routine)
        assert isinstance(source.parsed, FortranFile)
        starts = [one.first_line for one in source.parsed.lines if one.words == f"module{module}"]
        if not starts:
            raise _refusal(self._routine, "it is in a submodule")
        editor.before_line(
            source.parsed.end_of_declarations(starts[0]).first_line,
            editor.statement_lines(editor.indent(self._listing.root), f"public :: {_exported(checked)}"),
        )


def _heading(listing: Listing) -> Tokens:
    """All of a C function's definition that comes before its body."""
    source = listing.source
    tokens: list[Token] = [one for one in source.parsed.tokens if one.start < listing.root.start]
    ends = (";", "{", "}", "public", "private", "protected")
    first = next((at for at in range(len(tokens), 0, -1) if tokens[at - 1].text in ends), 0)
    first += words(tokens[first : first + 1]) == ":"
    shares_line = first and source.line_at(tokens[first - 1].start) == source.line_at(
        tokens[min(first, len(tokens) - 1)].start
    )
    if first == len(tokens) or shares_line:
        raise _refusal(listing.function, "it shares its lines with other code")
    return tokens[first:]
