"""Declares for the device the functions that kernels call, and the static variables that these name."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from portcast.port.edits import directives
from portcast.port.edits.atomics import write_atomic
from portcast.port.edits.device_copies import DeviceCopy
from portcast.port.edits.editor import Editor, Editors
from portcast.port.edits.locals import add_specification, specification_indent
from portcast.port.edits.pointer_calls import call_by_name
from portcast.port.facts.code import Function
from portcast.port.facts.types import Variable
from portcast.port.flow.code import Code, Listing
from portcast.port.kernel.body import on_a_device
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.patch import Model, Precedence
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Source
from portcast.port.source.fortran_statements import FortranFile
from portcast.port.source.statements import closing


def declare_callees(editors: Editors, kernel: PortedLoop, model: Model, is_unified: bool) -> None:
    code = kernel.listing.code
    copies = (
        {one.listing: DeviceCopy(one, model, _is_a_method(one.listing)) for one in kernel.copies.below}
        if kernel.copies
        else {}
    )
    names = {one.listing.function: one.name for one in kernel.copies.below} if kernel.copies else {}

    def editor_of(listing: Listing) -> Editor:
        return copies[listing].editor if listing in copies else editors[listing.source]

    for statement, listing in (pair for one in kernel.launches for pair in one.roles.called_atomics.items()):
        if listing in copies:  # another kernel may share the copy, and need none
            raise RefusalError(
                f"`{listing.function.name}` needs both an atomic update and a copy for the device"
            )
        write_atomic(editors[listing.source], model, statement, is_store=False)
    checked = {one.listing: one for one in kernel.copies.below} if kernel.copies else {}
    for listing in filter(None, map(code.listing_if_any, kernel.routines)):
        events = on_a_device(code, listing.function)
        call_by_name(editor_of(listing), listing, events, checked.get(listing))
    for routine, callers in kernel.routines.items():
        if routine.is_fortran:
            _declare_procedure(editor_of, code, routine, callers, model, names.get(routine, routine.name))
        elif not routine.is_library and code.listing_if_any(routine) not in copies:
            _declare_function(editors, code, routine, callers, model)
    for listing, copy in copies.items():  # callees come first, and add lines to their callers' copies
        calling = sorted(
            map(code.listing, kernel.routines[listing.function]), key=lambda one: one.function.place
        )
        copy.write(editors, [(editor_of(one), one) for one in calling])
    for variable, routine in kernel.statics.items():
        words = directives.declare_variable(model, variable.name, variable.is_constant, is_unified)
        if routine.is_fortran:
            _declare_in_module(editors, code, variable, words, model)
        else:
            _declare_global(editors, code, variable, words, model)


def _is_declared(source: Source, first: int, last: int, model: Model) -> bool:
    """By the user, or by an earlier patch."""
    start = "omp declare target" if model == "openmp" else "acc routine"
    return any(
        first <= one.first_line <= last and one.words.startswith(start) for one in source.parsed.directives
    )


def _declare_procedure(
    editor_of: Callable[[Listing], Editor],
    code: Code,
    routine: Function,
    callers: set[Function],
    model: Model,
    name: str,
) -> None:
    listing = code.listing(routine)
    editor, source = editor_of(listing), listing.source
    if not _is_declared(source, source.line_of(listing.root), source.line_at(listing.root.end), model):
        add_specification(
            editor,
            listing,
            directives.lay_out(
                model,
                source.form,
                specification_indent(editor, listing),
                ["declare target" if model == "openmp" else "routine seq"],
            ),
        )
    is_external = routine.symbol == f"{routine.name}_"
    for its in (code.listing(one) for one in callers if is_external and model == "openacc"):
        editor, said = (
            editor_of(its),
            [one for one in its.root.children if one.kind == "declaration" and name in one.names],
        )
        is_known = any(one.names & {"external", "subroutine", "function"} for one in said)
        indent = specification_indent(editor, its)
        lines = ([] if is_known else [f"{indent}external {name}"]) + directives.lay_out(
            model, its.source.form, indent, [f"routine({name}) seq"]
        )
        add_specification(editor, its, lines)


def _declare_in_module(
    editors: Editors, code: Code, variable: Variable, words: list[str], model: Model
) -> None:
    """At the end of its module's declarations."""
    own = next(
        (
            one
            for unit in code.linker.units
            for one in unit.variables
            if one.key == variable.key and one.is_defined and not one.is_local
        ),
        None,
    )
    source = code.sources[own.place.file] if own else None
    if not own or not source or not isinstance(source.parsed, FortranFile):
        raise RefusalError(f"the module of `{variable.name}` is not the program's own")
    line = source.parsed.end_of_declarations(source.own_line(own.place.line)).first_line
    if not any(
        one.words.endswith(f"({variable.name})") and "declare" in one.names
        for one in source.parsed.directives
    ):
        editors[source].before_line(
            line,
            directives.lay_out(model, source.form, source.indent(source.own_line(own.place.line)), words),
        )


def _declaration_lines(source: Source, index: int) -> tuple[int, int] | None:
    """Of the declaration or definition whose name is this token. None if it shares a line with another."""
    tokens, first, last = source.parsed.tokens, index, index
    while (
        first
        and tokens[first - 1].text not in (";", "}", "{")
        and not (
            tokens[first - 1].text == ":" and tokens[first - 2].text in ("public", "private", "protected")
        )
    ):
        first -= 1
    while last < len(tokens) - 1 and tokens[last].text not in (";", "{"):
        last = (
            closing(tokens, last)
            if tokens[last].text in "(["
            or (tokens[last].text == "=" and tokens[last + 1].text == "{" and (last := last + 1))
            else last
        ) + 1
    last = closing(tokens, last) if tokens[last].text == "{" else last
    lines = source.line_at(tokens[first].start), source.line_at(tokens[last].start)
    is_alone = (not first or source.line_at(tokens[first - 1].start) < lines[0]) and (
        last + 1 == len(tokens)
        or source.line_at(tokens[last + 1].start) > lines[1]
        or tokens[last + 1].text == ";"
    )
    return lines if is_alone else None


def _index_of(source: Source, line: int, column: int) -> int:
    return bisect_left(source.parsed.tokens, source.offset(line, column) or 0, key=lambda one: one.start)


def _is_in_a_class(source: Source, index: int) -> bool:
    tokens, depth = source.parsed.tokens, 0
    for at in range(index, 0, -1):
        depth += (tokens[at].text == "}") - (tokens[at].text == "{")
        if depth < 0:
            return not {"namespace", "extern"} & {one.text for one in tokens[max(0, at - 2) : at]}
    return False


def _is_a_method(listing: Listing) -> bool:
    """That is defined inside its class."""
    source, place = listing.source, listing.function.place
    return source.form == "c" and _is_in_a_class(source, _index_of(source, place.line, place.column))


def _declare_function(
    editors: Editors, code: Code, routine: Function, callers: set[Function], model: Model
) -> None:
    """OpenMP's compilers find a definition in the caller's own file by themselves, and GCC takes no directive
    in a class.
    """
    is_apart = not routine.is_inline and any(one.unit is not routine.unit for one in callers)
    if (model == "openmp" and not is_apart) or (
        routine.name.startswith(("__ct", "__dt")) and routine.is_inline
    ):
        return
    source = code.sources[routine.place.file]
    index = _index_of(source, routine.place.line, routine.place.column)
    places = [(source, index), *(_prototypes(code, routine) if model == "openacc" else ())]
    for its, at in (one for one in dict.fromkeys(places) if not _is_in_a_class(*one)):
        if not (lines := _declaration_lines(its, at)):
            raise RefusalError(
                f"`{routine.name}`, which it calls, shares its lines with other code",
                "Give it lines of its own.",
            )
        if not _is_declared(its, lines[0] - 1, lines[0], model):
            _surround(editors[its], lines, model)


def _surround(editor: Editor, lines: tuple[int, int], model: Model) -> None:
    indent, is_openmp = editor.source.indent(lines[0]), model == "openmp"
    editor.before_line(
        lines[0],
        directives.lay_out(model, "c", indent, ["declare target" if is_openmp else "routine seq"]),
        (Precedence.OPENING, -1e9),
    )
    editor.before_line(
        lines[1] + 1, directives.lay_out(model, "c", indent, ["end declare target"] if is_openmp else [])
    )


def _prototypes(code: Code, routine: Function) -> Iterator[tuple[Source, int]]:
    """GCC's OpenACC must see the directive before any call."""
    for source in filter(
        None,
        (
            code.sources.get(name)
            for name, text in code.sources.texts.items()
            if routine.name.encode() in text
        ),
    ):
        tokens, depth = source.parsed.tokens if source.form == "c" else [], 0
        for at, token in enumerate(tokens[:-1]):
            is_scope = token.text == "{" and {"namespace", "extern"} & {
                one.text for one in tokens[max(0, at - 2) : at]
            }
            depth = max(0, depth + (token.text == "{" and not is_scope) - (token.text == "}"))
            is_own_file = routine.is_public or source.record.file == routine.place.file
            if (
                not depth
                and is_own_file
                and token.text == routine.name
                and tokens[at + 1].text == "("
                and tokens[min(len(tokens) - 1, closing(tokens, at + 1) + 1)].text == ";"
            ):
                yield source, at


def _declare_global(editors: Editors, code: Code, variable: Variable, words: list[str], model: Model) -> None:
    """Each file must learn of the device's copy where it sees the variable."""
    every = [one for unit in code.linker.units for one in unit.variables if one.key == variable.key]
    if variable.is_constant and not any(
        one in unit.initial_values for unit in code.linker.units for one in every
    ):
        raise RefusalError(
            f"a function that it calls uses `{variable.name}`, which is computed as the program starts",
            "Pass it as an argument.",
        )
    for place in dict.fromkeys(one.place for one in every):
        source = code.sources[place.file]
        index = _index_of(source, place.line, place.column)
        lines = _declaration_lines(source, index)
        is_per_file = source.record.is_header and not variable.is_public and not variable.is_constant
        if not lines or is_per_file or _is_in_a_class(source, index):
            raise RefusalError(
                f"the declaration of `{variable.name}` shares its lines, is in a class, or is "
                "made anew in each file"
            )
        if not any(
            "declare" in one.names and one.words.endswith(f"({variable.name})")
            for one in source.parsed.directives
        ):
            said = [one.replace(variable.name, variable.name.rpartition("::")[2]) for one in words]
            editors[source].before_line(
                lines[1] + 1, directives.lay_out(model, "c", source.indent(lines[0]), said)
            )
