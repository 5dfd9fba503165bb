"""Arrays of which each iteration needs its own, and that no clause should make. They get slices of a pool."""

import re
from collections.abc import Iterator

from portcast.port.data.sizes import length_of
from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.facts.types import Type
from portcast.port.flow import library
from portcast.port.flow.effects import Cells
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named
from portcast.port.kernel.automatics import automatics_of
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.kernel import ScratchArray
from portcast.port.kernel.verdicts import Clearance, stem
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, occurrences

_ASKS_FOR_THE_WHOLE = ("sizeof", "allocated", "associated", "lbound", "ubound", "&")
_LARGEST_PRIVATE_BYTES = 8192  # a card sets a stack aside for each of some 250,000 threads


def scratch_of(body: Body, verdict: Clearance) -> Iterator[tuple[ScratchArray, set[Path]]]:
    """Each with all the addresses in it that the loop uses."""
    for path in dict.fromkeys(one.path.pointer for one in body.shared if one.writes):
        named = body.scope.spell(path) or _of_variable_length(body, path)
        if not named or (name := stem(named.container or named.text)) not in verdict.private_arrays:
            continue
        is_pointer = named.is_pointer or named.descriptor
        if not is_pointer and (named.type.kind != "array" or named.type.bytes):
            continue
        element = named.type if is_pointer else named.type.target
        if not (element.innermost if body.function.is_fortran else element).is_number:
            continue
        mine = [one for one in body.shared if one.path.pointer == path]
        cells = body.code.effects.near(cell for one in mine for cell in one.cells)
        if other := next((one for one in body.shared if one not in mine and one.cells & cells), None):
            raise RefusalError(
                f"each thread needs a copy of `{name}`, which {body.place(other.event)} may use by "
                "another name",
                "Declare it inside the loop.",
            )
        check_set_first(body, name, mine)
        check_unread_elsewhere(body, name, cells, is_seen_dead=name not in verdict.kept)
        found = ScratchArray(
            path, named, element.innermost, _length(body, path, named), _mentions(body, named)
        )
        _check_slice_reaches(body, found, name)
        given = (body.stretch.path(node) for one in body.events for node in one.nodes if node.is_pointer)
        yield found, {one for one in (*given, *(it.path for it in mine)) if one.pointer == path}


def _check_slice_reaches(body: Body, scratch: ScratchArray, name: str) -> None:
    """Whoever fetches the pointer by other words than its name would still get the program's own array."""
    place, starts = (
        next(reversed(list(scratch.path.loads())), None),
        [one[0].start for one in scratch.mentions],
    )
    is_a_variable = place and not place.steps and place.root.variable
    for one in (one for one in body.shared if one.path == place and not one.writes):
        statement, event = body.listing.statement_of[one.event.position], one.event
        callees = body.code.pointers.callees(body.function, event) if event.kind == "call" else ()
        is_passed = any(
            it.pointee.kind == "descriptor" and body.stretch.path(it) == place for it in event.call.arguments
        )
        is_named = any(statement.start <= at < statement.end for at in starts)
        if is_passed or all(it.is_library for it in callees):
            is_served = is_named or (one.is_own and scratch.named.text.isidentifier())
        else:
            is_served = bool(is_a_variable and is_a_variable.symbol)  # the callee's copy is given it
        if not is_served:
            raise RefusalError(
                f"each thread needs a copy of `{name}`, which {body.place(event)} reaches by another way",
                "Pass it as an argument, or declare it where it is used.",
            )


def large_scratch(body: Body, path: Path, named: Named) -> ScratchArray | None:
    """For a fixed array that is too large for a thread's stack, if a slice can stand for it."""
    is_fortran, kind = body.function.is_fortran, named.type
    if kind.kind != "array" or kind.bytes <= _LARGEST_PRIVATE_BYTES or not kind.innermost.is_number:
        return None
    try:
        mentions = _mentions(body, named)
    except RefusalError:
        return None
    if is_fortran:
        return ScratchArray(path, named, kind.innermost, f"size({named.text}, kind=8)", mentions)
    return ScratchArray(path, named, kind.target, f"sizeof {named.text} / sizeof {named.text}[0]", mentions)


def _of_variable_length(body: Body, path: Path) -> Named | None:
    """The compiler keeps no variable for such an array of C's."""
    node = path.root.key.plain if isinstance(path.root.key, ValueNode) and not path.steps else None
    kinds = [one.type for one in body.shared if one.path.pointer == path and one.writes]
    for one in body.code.shared(automatics_of, body.function).arrays:
        if one.call and one.call.value is node and path.is_steady:
            return Named(one.name, Type("array", element=kinds[0]))
    return None


def check_set_first(body: Body, name: str, uses: list[MemoryAccess]) -> None:
    """The profile has seen that each iteration sets what it reads, on the lines that ran."""
    written = {one.path for one in uses if one.writes and one.has_run}
    for one in (one for one in uses if not one.writes and not one.has_run):
        if one.path not in written and not any(
            it.writes and not it.has_run and it.event.position < one.event.position for it in uses
        ):
            raise RefusalError(
                f"{body.place(one.event)} never ran, and may read in `{name}` what "
                "another iteration left there"
            )


def check_unread_elsewhere(body: Body, name: str, cells: Cells, is_seen_dead: bool = False) -> None:
    """Only loops that have it as scratch too may read it, since the kernel leaves nothing in it.

    If the profile has seen nothing read what the loop left, so may the other lines that ran.
    """
    code, seen = body.code, set[Function]()

    def is_in_such_a_loop(function: Function, event: Event) -> bool:
        listing = code.listing_if_any(function)
        statement = listing.statement_of[event.position] if listing else None
        for loop in (statement, *statement.around()) if statement else ():
            assert listing
            records = body.observed.records(listing, loop) if loop.kind == "loop" else []
            listed = [
                one.clauses
                and name
                in {stem(it.name) for it in (*one.clauses.private, *one.clauses.last_value)}
                - {stem(it.name) for it in one.clauses.first_private if not it.only_kept}
                for one in records
            ]
            if loop is body.statement or (listed and all(listed)):
                return True
        if event.call.name.startswith("__ct") and cells & code.effects.near(
            code.effects.of(function, event).remakes
        ):
            return True  # a vector's constructor reads the first element that it has made
        if function in seen:
            return True
        seen.add(function)
        callers = list(code.pointers.callers(function))
        using = [one for one in callers if not cells.isdisjoint(code.effects.of(*one).reads)]
        return bool(using) and all(is_in_such_a_loop(*one) for one in using)

    readers = {(copy.function, event) for cell in cells for copy, event in code.effects.readers.get(cell, ())}
    for function, event in sorted(readers, key=lambda one: one[1].place):
        listing = code.listing_if_any(function) if is_seen_dead else None
        has_run = listing and body.observed.has_run(listing, event)
        if not has_run and not is_in_such_a_loop(function, event):
            raise RefusalError(
                f"`{name}` may be read after it, at {event.place}", "Give the loop an array of its own."
            )


def _length(body: Body, path: Path, named: Named) -> str:
    """In elements. Fortran's arrays know their own bounds."""
    name = named.container or named.text
    targets = [one for one in body.stretch.targets(path) if one.object.is_data]
    if body.function.is_fortran:
        variable = body.scope.variables.get(name)
        is_guess = (not named.descriptor and named.type.is_open) or (variable and variable.is_optional)
        is_guess = is_guess or not (variable or (named.descriptor and named.descriptor.is_allocatable))
        found = None if is_guess else f"size({name}, kind=8)"
    elif named.container:
        found = f"{name}.size()" if named.text.endswith(".data()") else None
    elif not targets or any(one.has_moved for one in targets):
        found = None
    elif named.type.kind == "array":
        found = f"sizeof {name} / sizeof {name}[0]"
    elif not (found := length_of(body.scope, path, named.type)):
        is_measurable = all(one.object.event and library.is_malloc(one.object.event) for one in targets)
        found = f"malloc_usable_size({name}) / sizeof *{name}" if is_measurable else None
    if not found:
        raise RefusalError(
            f"each thread needs a copy of `{name}`, whose length is not known at the loop",
            "Declare it inside the loop.",
        )
    return found


def _mentions(body: Body, named: Named) -> list[Tokens]:
    """A slice stands for the array only where its elements are wanted."""
    tokens, name, is_fortran = body.statement.tokens, named.container or named.text, body.function.is_fortran
    wanted = "".join(name.split())
    forms = {wanted.lower() if is_fortran else wanted, wanted.removeprefix("this->")}
    found = [one for form in forms for one in occurrences(tokens, form, is_fortran)]
    in_macros = body.code.macros.words_behind(body.statement.names, is_fortran)
    is_declared = named.type.kind == "array" and not named.is_pointer and not is_fortran
    keeps_its_size = is_declared and body.function.unit.language == "c++" and bool(named.type.bytes)
    for one in found:
        first, end = tokens.index(one[0]), tokens.index(one[-1]) + 1
        before = tokens[first - 1 - (tokens[first - 1].text == "(")].text
        is_whole = tokens[end].text not in ("[", "(")
        if is_whole and (
            named.container or keeps_its_size or before in _ASKS_FOR_THE_WHOLE or tokens[end].text == "=>"
        ):
            raise RefusalError(
                f"each thread needs a copy of `{name}`, which the loop uses as a whole",
                "Declare it inside the loop.",
            )
    given = (node.pointee for one in body.events for node in one.call.arguments if node.is_pointer)
    word = re.findall(r"\w+", name)[-1]
    is_hidden = (is_fortran or not name.isidentifier()) and word in in_macros
    is_hidden |= is_declared and "sizeof" in in_macros
    if is_hidden or any(one.is_allocatable for one in given):
        raise RefusalError(
            f"each thread needs a copy of `{name}`, and the loop has a macro or hands on an allocatable",
            "Declare it inside the loop.",
        )
    return found
