"""A loop's progress lines and timers, which the host runs beside its kernel. `edits/asides.py` moves them.

They may move if they share nothing with the rest of the body that either changes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from portcast.port.facts.code import Event, Function
from portcast.port.facts.types import Variable
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.effects import Cell
from portcast.port.flow.loops import Cycle, control_of
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, words
from portcast.profiler.profile import Loop

_PRINTS = re.compile(
    r"(__)?f?printf(_chk)?|f?puts|putchar|f?putc|fwrite|fflush|_ZNSo\w+|_ZStlsI\w+|_ZSt(4endl|5flush)\w+"
    r"|_gfortran_(st_write(_done)?|st_flush|flush_i4|transfer_(integer|real|complex|logical|character)_write)"
)
_CLOCKS = re.compile(
    r"clock|clock_gettime|gettimeofday|omp_get_wtime_?|(?i:p?mpi_wtime_?)|_ZNSt6chrono\w+_clock3nowEv"
    r"|_gfortran_(cpu_time|system_clock)_\d+"
)
_ADDS = re.compile(r"(?P<sum>[^=]+)([-+]=.+|=(?P=sum)[-+].+|=.+\+(?P=sum);?)")
VariableOrCell = Variable | Cell


@dataclass
class Asides:
    """Statements of a loop's own body."""

    printing: list[Statement] = field(default_factory=list)  # for a loop of the host's, after the kernel
    shared: list[Statement] = field(default_factory=list)  # those among them that the kernel keeps too
    starting: list[Statement] = field(default_factory=list)  # a timer's, before the kernel
    stopping: list[Statement] = field(default_factory=list)
    events: set[Event] = field(default_factory=set)  # that the device leaves out
    on_host: list[Event] = field(default_factory=list)  # with those that both run
    names: set[str] = field(default_factory=set)  # of the variables that only the host changes

    @property
    def moved(self) -> list[Statement]:
        return [one for one in (*self.starting, *self.printing, *self.stopping) if one not in self.shared]

    def hold(self, tokens: Tokens) -> bool:
        return any(one.start <= tokens[0].start < one.end for one in self.moved)

    def without(self, loop: Loop) -> Loop:
        """What the profile says of the rest. It has clauses for a serial loop only if these are the cause."""
        if not self.events or not loop.clauses:
            return loop
        changes: dict[str, object] = {}
        for role, listed in (pair for pair in loop.clauses if isinstance(pair[1], list)):
            gone = [one for one in listed if re.split(r"\W", one.name.lstrip("(*"))[0] in self.names]
            changes[role] = [one for one in listed if one not in gone]
            changes |= {"complete": True} if any(one.in_callee or one.is_array for one in gone) else {}
        is_cleared = loop.verdict == "serial" or changes["scan"] != loop.clauses.scan
        verdict = "parallel" if is_cleared else loop.verdict
        return loop.model_copy(
            update={"verdict": verdict, "clauses": loop.clauses.model_copy(update=changes)}
        )


@dataclass
class _Use:
    """What some code does, with all that it calls."""

    reads: set[VariableOrCell] = field(default_factory=set)
    writes: set[VariableOrCell] = field(default_factory=set)
    prints: bool = False
    reads_a_clock: bool = False
    calls: bool = False  # a function of the program's
    is_known: bool = True  # it does nothing else

    def add(self, other: "_Use") -> None:
        self.reads |= other.reads
        self.writes |= other.writes
        self.prints |= other.prints
        self.reads_a_clock |= other.reads_a_clock
        self.calls |= other.calls
        self.is_known &= other.is_known


def _variable(place: VariableOrCell) -> Variable | None:
    return place if isinstance(place, Variable) else place.object.variable


def _names(places: Iterable[VariableOrCell]) -> set[str]:
    return {variable.name for one in places if (variable := _variable(one))} - {""}


class _Uses:
    def __init__(self, code: Code) -> None:
        self._code, self._known = code, dict[Function, _Use]()

    def of_function(self, function: Function) -> _Use:
        """Without its own variables."""
        if function not in self._known:
            self._known[function] = _Use(is_known=False)  # what a recursive call sees
            found = self.of(function, function.events)
            for places in (found.reads, found.writes):
                places -= {one for one in places if _is_own(one, function)}
            found.calls |= not function.is_library
            self._known[function] = found
        return self._known[function]

    def of(self, function: Function, events: Iterable[Event]) -> _Use:
        code, found = self._code, _Use()
        for event in events:
            if event.kind in ("get", "set"):
                (found.reads if event.kind == "get" else found.writes).add(event.address.detail)
            found.is_known &= event.kind not in ("opaque", "rebind")
            if event.kind not in ("read", "write", "call"):
                continue
            if event.kind == "call" and (callees := code.pointers.callees(function, event)):
                for one in callees:
                    found.add(self.of_function(one))
                continue
            effect, name = code.effects.of(function, event), library.name_of(event)
            prints, is_clock = bool(_PRINTS.fullmatch(name)), bool(_CLOCKS.fullmatch(name))
            found.reads |= effect.reads
            found.writes |= set() if prints else code.effects.near(effect.writes | effect.remakes)
            found.prints |= prints
            found.reads_a_clock |= is_clock
            found.is_known &= event.kind != "call" or prints or is_clock or library.runs_on_a_device(event)
            found.is_known &= not self._hands_over(function, event)
        return found

    def _hands_over(self, function: Function, event: Event) -> bool:
        """As Fortran's `write` does with a string that it fills, or with its `iostat`."""
        if not (function.is_fortran and event.kind == "write" and event.value.is_pointer):
            return False
        objects = (one.object for one in self._code.pointers.targets(function, event.value))
        return any(one.is_data and not (one.variable and one.variable.is_constant) for one in objects)


def _is_own(place: VariableOrCell, function: Function) -> bool:
    if isinstance(place, Variable):
        return not place.symbol
    found = place.object
    is_automatic = bool(found.variable and not found.variable.symbol)
    return is_automatic and bool(found.owner and found.owner.function is function)


def asides_of(code: Code, listing: Listing, loop: Statement) -> Asides:
    """Empty unless all of them can move."""
    control = control_of(loop, listing.function.is_fortran) if loop.kind == "loop" else None
    calls = (one for child in loop.children if child.kind != "loop" for one in listing.events(child))
    if not control or not any(one.kind == "call" for one in calls):
        return Asides()
    return _Splitter(code, listing, loop, control.counter).asides() or Asides()


def notes_on_asides(listing: Listing, loop: Statement) -> Iterator[str]:
    found = listing.code.shared(asides_of, listing, loop)
    if found.printing:
        yield f"The messages of the loop at {listing.where(loop)} are printed once its kernel has ended."
    if found.starting:
        yield f"The timer in the loop at {listing.where(loop)} runs once, around its kernel."


class _Splitter:
    def __init__(self, code: Code, listing: Listing, loop: Statement, counter: str) -> None:
        self._listing, self._function, self._loop, self._counter = listing, listing.function, loop, counter
        self._code, self._uses, self._body = code, code.shared(_Uses), loop.children
        self._use = cache(lambda one: self._uses.of(self._function, listing.events(one)))
        self._declared = cache(self._declared_in)

    def asides(self) -> Asides | None:
        printing = [one for one in self._body if self._use(one).prints]
        timing = [one for one in self._body if self._use(one).reads_a_clock]
        # A check that ends the program is not known, and would cut the messages short.
        if not (printing or timing) or not all(self._use(one).is_known for one in self._body):
            return None
        seeds = {*printing, *timing}
        printing, timing = self._with_sources(printing), self._with_sources(timing, is_timer=True)
        rest = [one for one in self._body if one not in printing and one not in timing]
        shared = self._needed_by(rest, [*printing, *timing])
        found = Asides(printing, shared)
        if not (
            rest
            and set(printing).isdisjoint(timing)
            and all(one in printing and self._can_repeat(one) for one in shared)
            and all(self._is_small(one) for one in printing)
            and all(one in seeds or not self._use(one).calls for one in printing)
            and (not timing or self._place_timer(found, timing, rest))
            and self._can_leave([*printing, *timing])
        ):
            return None
        found.events = {event for one in found.moved for event in self._listing.events(one)}
        again = [*found.events, *(event for one in shared for event in self._listing.events(one))]
        again += self._listing.own[self._loop] * bool(printing)
        found.on_host = sorted(
            (one for one in again if one.kind in ("read", "write", "call")), key=lambda one: one.position
        )
        found.names = _names(place for one in found.moved for place in self._use(one).writes)
        kept = _names(place for one in (*rest, *shared) for place in self._use(one).writes)
        return found if found.names.isdisjoint(kept) else None

    def _declared_in(self, statement: Statement) -> list[Variable]:
        if self._function.is_fortran or statement.kind != "declaration":
            return []
        named = (one for one in self._function.variables if one.name)
        return [one for one in named if self._listing.statement_at(*one.place) is statement]

    def _feeds(self, source: Statement, user: Statement) -> bool:
        its = self._use(user)
        is_named = any(one.name in user.names for one in self._declared(source))
        return is_named or not self._use(source).writes.isdisjoint(its.reads | its.writes)

    def _with_sources(self, found: list[Statement], is_timer: bool = False) -> list[Statement]:
        """With the statements that they depend on. A timer also takes those that use its readings."""
        while more := [
            one
            for one in self._body
            if one not in found
            and any(self._feeds(one, it) or (is_timer and self._feeds(it, one)) for it in found)
        ]:
            found = [*found, *more]
        return [one for one in self._body if one in found]

    def _needed_by(self, rest: list[Statement], leaving: list[Statement]) -> list[Statement]:
        found: list[Statement] = []
        while more := [
            one for one in leaving if one not in found and any(self._feeds(one, it) for it in (*rest, *found))
        ]:
            found += more
        return found

    def _can_repeat(self, statement: Statement) -> bool:
        """Whether it gives its variables the same values in both loops."""
        use, at = self._use(statement), self._body.index(statement)
        return (
            statement.kind in ("simple", "declaration")
            and not (use.prints or any(one.symbol for one in self._declared(statement)))
            and len({one.block for one in self._listing.events(statement)}) < 2
            and all(_is_own(one, self._function) for one in use.writes)
            and all(use.writes.isdisjoint(self._use(one).reads) for one in self._body[: at + 1])
            and all(
                use.writes.isdisjoint(self._use(one).writes) for one in self._body if one is not statement
            )
        )

    def _is_small(self, statement: Statement) -> bool:
        """It has no loop, and changes no array of the program's."""
        written = map(_variable, self._use(statement).writes)
        return not any(one.kind == "loop" for one in statement.walk()) and all(
            one and (not one.name or one.type.is_number or one.type.is_library) for one in written
        )

    def _place_timer(self, found: Asides, timing: list[Statement], rest: list[Statement]) -> bool:
        """It must enclose all of the work, since it will time the whole kernel."""
        work = [one for one in rest if self._use(one).calls or not self._is_small(one)] or rest
        found.starting = [one for one in timing if one.start < work[0].start]
        found.stopping = [one for one in timing if one.start > work[-1].start]
        reads = _names(place for one in timing for place in self._use(one).reads)
        return (
            [*found.starting, *found.stopping] == timing
            and all(
                any(self._use(it).reads_a_clock for it in one) for one in (found.starting, found.stopping)
            )
            and self._counter not in reads.union(*(one.names for one in timing))
            and self._only_times(self._listing, timing, set())
        )

    def _only_times(
        self, listing: Listing, statements: Sequence[Statement], times: set[VariableOrCell]
    ) -> bool:
        """Whether all that they change is a time. They will run once, so a count of calls would be wrong."""
        function, is_top = listing.function, listing is self._listing
        for one in (it for top in statements for it in top.walk()):
            events = listing.own.get(one, [])
            calls = (it for it in events if it.kind == "call")
            for callee in (it for call in calls for it in self._code.pointers.callees(function, call)):
                its = self._code.listing_if_any(callee)
                if not (callee.is_library or (its and self._only_times(its, [its.root], times))):
                    return False
            use = self._uses.of(function, events)
            is_time = use.reads_a_clock or not times.isdisjoint(use.reads)
            is_stored = any(it.kind == "set" for it in events) or "=" in words(one.head)
            is_carried = is_stored and bool(_names(use.reads & use.writes)) and one.kind == "simple"
            if is_top and (one.kind == "loop" or (is_time and one.kind == "branch")):
                return False
            if is_top and is_carried and not _ADDS.fullmatch(words(one.tokens)):
                return False
            lasting = [it for it in use.writes if not _is_own(it, function) or (is_top and _names([it]))]
            if lasting and not is_time:
                return False
            times |= use.writes if is_time else set()
        return True

    def _can_leave(self, leaving: list[Statement]) -> bool:
        """Each has lines of its own, and runs in every iteration of a loop whose head can be repeated."""
        listing, loop, source = self._listing, self._loop, self._listing.source
        head = self._uses.of(self._function, listing.own[loop])
        changed = {place for one in self._body for place in self._use(one).writes}
        if (
            not head.is_known
            or head.prints
            or head.reads_a_clock
            or _names(head.writes) != {self._counter}
            or not changed.isdisjoint(head.reads)
            or re.search(r"(?m)^\s*#\s*(?!\s|pragma)", source.text[loop.start : loop.end])
            or any(one.labels for one in self._body)
            or any(one.is_pinned or one.directives for top in leaving for one in top.walk())
        ):
            return False
        for one in leaving:
            before = source.text[source.starts[source.line_of(one) - 1] : one.start]
            after = source.text[one.end : source.starts[source.line_at(one.end - 1)]]
            if before.strip() or not re.fullmatch(r"\s*((//|!).*|/\*((?!\*/).)*\*/)?\s*", after):
                return False
        try:
            cycle = Cycle(listing, loop)
        except RefusalError:
            return False
        last = max(map(self._body.index, leaving))
        starts = [events[0].block for one in self._body[: last + 2] if (events := listing.events(one))]
        graph = self._function.graph
        return all(
            cycle.header
            not in graph.reached(graph.successors[cycle.header], (cycle.blocks - {block}).__contains__)
            for block in set(starts) - {cycle.header}
        )
