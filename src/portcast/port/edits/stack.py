"""Keeps large local arrays off the stack, where -fopenmp and -fopenacc would put them.

Without those flags gfortran keeps them in static storage, so a `save` statement changes no meaning. An array
that is in any doubt gets none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from portcast.port.edits import directives
from portcast.port.patch import Edit, Precedence, insert
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Source, Sources
from portcast.port.source.fortran_lines import LogicalLine, statements
from portcast.port.source.fortran_scopes import Placed, Procedure, Procedures, outside_brackets
from portcast.port.source.fortran_statements import is_specification
from portcast.profiler.profile import Loop, Profile, StaticLocal

STACK_BUDGET_BYTES = 2_000_000  # a quarter of the usual limit, which leaves room for temporaries and calls
COMMENT = "Keeps large arrays off the stack under OpenMP and OpenACC."

_OWN_DIRECTIVE = re.compile(r"(?im)^(?:[ \t]*!|[c*])\$(?:omp|acc)|^[ \t]*#[ \t]*pragma[ \t]+(?:omp|acc)\b")
# A `module procedure` has its prefix elsewhere.
_FORBIDS_SAVE = re.compile(r"moduleprocedure|((?!program|subroutine|function).)*(pure|elemental|recursive)")


@dataclass(frozen=True)
class _Place:
    """A `save` statement goes before this line, and looks like the statement beside it."""

    file: Procedures
    line: int
    beside: LogicalLine


def stack_edits(
    profile: Profile, sources: Sources, edits: Sequence[Edit], kernels: Sequence[Loop]
) -> list[Edit]:
    """The `save` statements to add to `edits`, which port the loops `kernels`."""
    left_bytes = sum(one.bytes for one in profile.static_locals)
    if left_bytes < STACK_BUDGET_BYTES:
        return []
    program, savable = _Program(sources, edits, kernels), []
    for local in sorted(profile.static_locals, key=lambda one: -one.bytes):
        try:
            place = program.place_for(local)
        except RefusalError:
            continue
        if place:
            savable.append((local, place))
        else:
            left_bytes -= local.bytes
    names: dict[_Place, list[str]] = defaultdict(list)
    for local, place in savable:
        if left_bytes >= STACK_BUDGET_BYTES:
            names[place].append(local.name)
            left_bytes -= local.bytes
    return [_save(place, some) for place, some in names.items()]


class _Program:
    def __init__(self, sources: Sources, edits: Sequence[Edit], kernels: Sequence[Loop]) -> None:
        self._sources, self._edits, self._kernels = sources, edits, kernels
        self._files: dict[str, Procedures] = {}
        # The offload flag wakes the program's own directives, and their threads would share a saved array.
        own = (source.text for one in sources.records if one and (source := sources.get(one)))
        self._has_threads = any(_OWN_DIRECTIVE.search(one) for one in own)
        macros = (
            text
            for one in sources.records.values()
            for _, text in one.macros
            if one.language == "fortran" or not one.file
        )
        self._has_saving_macro = any(re.search(r"(?i)\b(save|pure|elemental)\b", one) for one in macros)

    def place_for(self, local: StaticLocal) -> _Place | None:
        """None if it is saved already. A `RefusalError` says that it has to go to the stack."""
        file = self._file(local.procedure_file)
        procedure, source = file.at(file.source.own_line(local.procedure_line)), file.source
        scope, declaration = self._declaration(procedure, local)
        start, end = source.starts[procedure.first_line - 1], source.starts[procedure.last_line - 1]
        edits = [one for one in self._edits if one.source is source and start < one.start <= end]
        is_in_block = scope is not procedure.scopes[0]
        added = statements(
            "\n".join(one.new for one in edits if not is_in_block).split("\n"), file.written_in
        )
        if _saves([*(one.statement for one in scope), *added], {local.name, *local.equivalenced}):
            return None
        if _FORBIDS_SAVE.match(procedure.heading) or self._has_saving_macro:
            raise RefusalError(f"`save` may not be allowed for `{local.name}`")
        if (self._has_threads and (is_in_block or not procedure.is_main)) or (
            is_in_block and self._is_in_parallel_loop(source, procedure, declaration.origin)
        ):
            raise RefusalError(f"each thread needs its own `{local.name}`")
        line = _line_beside(source, scope, declaration)
        if any(one.start < source.starts[line - 1] < one.end for one in edits):
            raise RefusalError(f"the declaration of `{local.name}` is rewritten")
        return _Place(file, line, declaration.origin)

    def _file(self, name: str) -> Procedures:
        if name not in self._files:
            self._files[name] = Procedures(self._sources.folder, self._sources[name])
        return self._files[name]

    def _declaration(self, procedure: Procedure, local: StaticLocal) -> tuple[list[Placed], Placed]:
        found = [
            (scope, one)
            for scope in procedure.scopes
            for one in scope
            # For a file from `include`, gfortran gives the name as it is written, wherever it found the file.
            if one.path.name == Path(local.file).name
            and one.statement.first_line <= local.line <= one.statement.last_line
            and local.name in one.statement.words
            and is_specification(one.statement)
        ]
        if len({id(scope) for scope, _ in found}) != 1:
            raise RefusalError(f"the declaration of `{local.name}` is not found")
        return found[0]

    def _is_in_parallel_loop(self, source: Source, procedure: Procedure, statement: LogicalLine) -> bool:
        every = (one.statement.words for scope in procedure.scopes for one in scope)
        return any(re.match(r"([\w$]+:)?do\d*,?concurrent\(", words) for words in every) or any(
            loop.file == source.name and loop.line <= statement.first_line <= loop.end_line
            for loop in self._kernels
        )


def _saves(scope: Iterable[LogicalLine], names: set[str]) -> bool:
    """By a statement or an attribute. The compiler has left out those with an initial value or in common."""
    for statement in scope:
        words = outside_brackets(statement.words)
        if words == "save":
            return True
        found = re.fullmatch(r"(?:save|static)(?:::)?([\w$,/]+)|.*,(?:save|static)(?:,.*)?::(.*)", words)
        if found and names & {re.split(r"[*=]", one)[0] for one in (found[1] or found[2]).split(",")}:
            return True
    return False


def _line_beside(source: Source, scope: Sequence[Placed], declaration: Placed) -> int:
    """Next to the declaration, so that both are under the same `#if`. An included file is not changed."""
    origin = declaration.origin
    if origin.included:
        if all(is_specification(one.statement) for one in scope if one.origin is origin):
            return origin.last_line + 1
    elif source.skipped.isdisjoint(range(origin.first_line, origin.last_line)):
        if origin.ends_line:
            return origin.last_line + 1
        if origin.starts_line:
            return origin.first_line
    raise RefusalError(f"{source.name}:{origin.first_line} has no room for a `save` statement")


def _save(place: _Place, names: Sequence[str]) -> Edit:
    source, form, beside = place.file.source, place.file.written_in.form, place.beside
    indent = " " * 6 if form == "fixed" else source.indent(beside.first_line)[:40]
    is_upper = re.match(r"[\s\d]*[A-Z]{2}", source.lines[beside.first_line - 1])
    rows = (row.upper() if is_upper else row for row in _rows(names, 72 - len(indent)))
    lines = [directives.comment(form, indent, COMMENT), *(indent + row for row in rows)]
    return insert(source, place.line, lines, (Precedence.CLOSING, -2.5))


def _rows(names: Sequence[str], width: int) -> Iterator[str]:
    """Several statements if need be, so that none is continued."""
    row = f"save {names[0]}"
    for name in names[1:]:
        if len(f"{row}, {name}") > width:
            yield row
            row = f"save {name}"
        else:
            row += f", {name}"
    yield row
