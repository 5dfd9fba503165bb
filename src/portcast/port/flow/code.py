"""The compiler's facts beside the user's text: which events each statement makes, and what they do."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cache, cached_property, partial
from itertools import pairwise, takewhile
from typing import TypeVar, cast

from portcast.port.facts.code import Event, Function
from portcast.port.facts.program import Linker, Survey
from portcast.port.facts.types import SourcePoint
from portcast.port.flow.effects import Cell, Cells, Effect, Effects, combined
from portcast.port.flow.macros import Macros
from portcast.port.flow.order import Order
from portcast.port.flow.pointers import Pointers
from portcast.port.refusal import RefusalError
from portcast.port.source.c_statements import CFile
from portcast.port.source.concurrent import concurrent_parts, is_concurrent
from portcast.port.source.files import Source, Sources
from portcast.port.source.jumps import can_be_entered, can_be_left
from portcast.port.source.masks import has_a_reduction
from portcast.port.source.statements import Statement, Tokens, joints, words

Made = TypeVar("Made")


class Code:
    """A whole program."""

    def __init__(self, survey: Survey, sources: Sources, files_that_ran: Collection[str]) -> None:
        self.sources, self.linker = sources, Linker(survey.units, files_that_ran)
        self.pointers = Pointers(self.linker)
        self.effects = Effects(self.pointers)
        self.order = Order([self.pointers.copies[one][0] for one in self.pointers.roots])
        self._shared: dict[Hashable, object] = {}
        self._listings: dict[Function, Listing | RefusalError] = {}
        self._bodies: dict[tuple[Source, int, int], Statement] = {}

    def shared(self, kind: Callable[..., Made], *key: Hashable) -> Made:
        """The one `kind(self, *key)`, which keeps what it has worked out."""
        if (kind, key) not in self._shared:
            self._shared[kind, key] = kind(self, *key)
        return cast(Made, self._shared[kind, key])

    def listing(self, function: Function) -> "Listing":
        if function not in self._listings:
            try:
                self._listings[function] = Listing(self, function, *self._body(function))
            except RefusalError as error:
                self._listings[function] = error
        if isinstance(found := self._listings[function], RefusalError):
            raise found
        return found

    def listing_if_any(self, function: Function) -> "Listing | None":
        try:
            return self.listing(function)
        except RefusalError:
            return None

    def _body(self, function: Function) -> tuple[Source, Statement]:
        """The instances of a template share their statements."""
        if function.is_library or (function.is_fortran and function.symbol == "main"):
            raise RefusalError(f"`{function.name}` is a library's or the compiler's")
        source = self.sources[function.place.file]
        first, last = (source.offset(one.line, one.column) for one in (function.place, function.end))
        if first is None or last is None or (source.form == "c" and function.end.file != function.place.file):
            raise RefusalError(f"a macro or the build makes `{function.name}`")
        if (key := (source, first, last)) not in self._bodies:
            parsed = source.parsed
            self._bodies[key] = (
                parsed.body(first, last) if isinstance(parsed, CFile) else parsed.body(source.line_at(first))
            )
        return source, self._bodies[key]

    def writes(self, function: Function) -> "Writes":
        return self.shared(Writes, function)

    @cached_property
    def macros(self) -> Macros:
        return Macros(self.sources.records.values())


def instances(code: Code) -> dict[SourcePoint, list[Function]]:
    """The functions that each piece of source makes. Those of a template share their statements."""
    found: dict[SourcePoint, list[Function]] = defaultdict(list)
    for function in code.pointers.copies:
        found[function.place].append(function)
    return found


class Writes:
    """Where one function, or what it calls, may write each cell."""

    def __init__(self, code: Code, function: Function) -> None:
        effects = self._effects = code.effects
        self.positions = cache(self._positions)
        self._own: dict[Cell, list[int]] = defaultdict(list)
        self._calls = [(one.position, effects.of(function, one).writes) for one in function.calls]
        for event in (one for one in function.events if one.kind == "write"):
            for cell in effects.of(function, event).writes:
                self._own[cell].append(event.position)

    def _positions(self, cells: Cells) -> list[int]:
        near = self._effects.near(cells)
        called = (position for position, writes in self._calls if not near.isdisjoint(writes))
        return sorted({*called, *(position for cell in near for position in self._own.get(cell, ()))})

    def any_within(self, cells: Cells, first: int, last: int) -> bool:
        found = self.positions(cells)
        return bisect_left(found, first) < bisect_right(found, last)


class Listing:
    """One function's statements. Those that hold others have the events of their heads and of clean-ups."""

    def __init__(self, code: Code, function: Function, source: Source, root: Statement) -> None:
        self.code, self.function, self.source, self.root = code, function, source, root
        self.events, self.effect = cache(self._events), cache(self._effect)
        self.statement_at, self.has_constants = cache(self._statement_at), cache(self._has_constants)
        self.can_be_left = cache(partial(can_be_left, is_fortran=function.is_fortran))
        self.can_be_entered = cache(partial(can_be_entered, root=self.root, is_fortran=function.is_fortran))
        self.own: dict[Statement, list[Event]] = defaultdict(list)
        self.statement_of: list[Statement] = []  # by position
        self.head_lines: dict[Statement, set[int]] = defaultdict(set)  # beside those of its text
        found = self._making
        for event in function.events:
            is_placed = event.place.line or not self.statement_of
            self.statement_of.append(found(*event.place) if is_placed else self.statement_of[-1])
        if function.is_fortran:
            self._part_short_ifs()
            self._claim_concurrent_heads()
        for event, statement in zip(function.events, self.statement_of, strict=True):
            if event.kind != "skip":
                self.own[statement].append(event)

    def _statement_at(self, file: str, line: int, column: int) -> Statement:
        offset, found = self.source.offset(line, column), self.root
        if file != self.function.place.file or offset is None:
            return found
        if self.function.is_fortran:  # its column may be anywhere on the line
            start = self.source.starts[self.source.line_at(offset) - 1]
            text = self.source.lines[self.source.line_at(offset) - 1]
            offset = max(offset, start + len(text) - len(text.lstrip(" \t&0123456789")))
        while children := found.children:
            child = children[max(0, bisect_right(children, offset, key=lambda one: one.start) - 1)]
            is_on_line = self.function.is_fortran and self.source.line_at(
                child.end - 1
            ) == self.source.line_at(offset)
            if offset < child.start or not (offset < child.end or is_on_line):
                break
            found = child
        return found

    def _making(self, file: str, line: int, column: int) -> Statement:
        """What Fortran's declarations do, they do on the way in and out of their procedure or block."""
        found = self.statement_at(file, line, column)
        return (
            found.parent
            if found.parent and found.kind == "declaration" and self.function.is_fortran
            else found
        )

    def _part_short_ifs(self) -> None:
        """gfortran gives one place to both parts of `if (test) statement`."""
        tested = set[Statement]()
        for event, found in zip(self.function.events, self.statement_of, strict=True):
            branch = found.parent if found.is_bare else found
            if branch and branch.kind == "branch" and any(one.is_bare for one in branch.children):
                self.statement_of[event.position] = branch.children[0] if branch in tested else branch
                tested.update(
                    [branch] if event.kind == "test" and not self._is_inside_a_head(event, branch) else []
                )

    def _is_inside_a_head(self, test: Event, branch: Statement) -> bool:
        """A condition such as `any(a > 0)` has tests of its own, and the last one decides."""
        if not has_a_reduction(branch.head):
            return False
        later = self.function.events[test.position + 1 :]
        same = takewhile(lambda one: one.kind == "skip" or one.place == test.place, later)
        return any(one.kind == "test" for one in same)

    def _claim_concurrent_heads(self) -> None:
        """gfortran places the tests of a `do concurrent` in its body."""
        for loop in filter(is_concurrent, self.root.walk()):
            tests = len(concurrent_parts(loop)[0])
            for event, found in zip(self.function.events, self.statement_of, strict=True):
                if tests and found is not loop and loop.start <= found.start < loop.end:
                    self.statement_of[event.position] = loop
                    self.head_lines[loop].add(self.source.own_line(event.place.line))
                    tests -= event.kind == "test"

    def _events(self, statement: Statement) -> list[Event]:
        found = (event for one in statement.walk() for event in self.own.get(one, ()))
        return sorted(found, key=lambda one: one.position)

    def _effect(self, statement: Statement) -> Effect:
        own = (
            self.code.effects.of(self.function, one)
            for one in self.own.get(statement, ())
            if one.kind in ("read", "write", "call")
        )
        return combined([*own, *map(self.effect, statement.children)])

    def position(self, statement: Statement) -> int:
        """Of its first event, or else of the next."""
        for one in (statement, *statement.around()):
            later = (
                it for it in (one.parent.children if one.parent else [one]) if it.start >= statement.start
            )
            if found := next(filter(None, map(self.events, later)), None):
                return found[0].position
        return len(self.function.events) - 1

    @property
    def purity(self) -> Tokens:
        """The words of its heading that forbid directives in it."""
        said = self.root.head[:8] if self.function.is_fortran else ()
        is_impure = any(one.text == "impure" for one in said)
        return [one for one in said if one.text in ("pure", "elemental") and not is_impure]

    @cached_property
    def is_pure(self) -> bool:
        """Whether it must stay so. A patch may take the word from a subroutine if no caller needs it."""
        if not self.purity:
            return False
        callers = self.code.pointers.callers(self.function)
        calls = [(self.code.listing_if_any(caller), call) for caller, call in callers]
        is_needed = any(
            not its
            or not call.symbol
            or its.purity
            or any(map(is_concurrent, its.statement_of[call.position].around()))
            for its, call in calls
        )
        return is_needed or words(self.root.head[:2]) != "puresubroutine"

    def where(self, statement: Statement) -> str:
        return f"{self.source.name}:{self.source.line_of(statement)}"

    def constants(self, tokens: Tokens) -> Iterator[str]:
        """The names among them that may stand for a whole number, which the compiler has folded."""
        for index, token in enumerate(tokens):
            is_member = index and tokens[index - 1].text in (".", "->")
            is_constant = token.text in self.code.macros or token.text in self._folded or token.text.isupper()
            if token.is_name and is_constant and not is_member and token.text not in self._variables:
                yield token.text

    def _has_constants(self, statement: Statement) -> bool:
        """In itself if it is simple, and otherwise in the statements inside it."""
        if not statement.arms:
            return any(self.constants(statement.tokens))
        return any(map(self.has_constants, statement.children))

    @cached_property
    def plain_names(self) -> frozenset[str]:
        """Those in its text that are no members."""
        tokens = self.root.tokens
        found = (
            one.text
            for before, one in pairwise(tokens)
            if one.is_name and before.text not in joints(self.function.is_fortran)
        )
        return frozenset([self.function.name, *found, *(one.name for one in self.function.variables)])

    @cached_property
    def _variables(self) -> frozenset[str]:
        """Those that its code uses, and its types."""
        used = (one.detail.name for one in self.function.body.nodes if one.operation in ("variable", "named"))
        return frozenset(["NULL", *used, *(one.name for one in self.function.unit.types)]) - self._folded

    @cached_property
    def _folded(self) -> frozenset[str]:
        """C++ folds a constant wherever it is used."""
        read = {
            one.address.detail
            for one in self.function.events
            if one.kind in ("get", "read") and one.address.operation == "variable"
        }
        known = (*self.function.declared, *(one for one in self.function.unit.variables if not one.is_local))
        return frozenset(
            one.name
            for one in known
            if one.type.kind == "integer" and one.type.is_constant and one not in read
        )
