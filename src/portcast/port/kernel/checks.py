"""The error checks that end the program, in a loop and in the functions that it calls.

A device can neither print nor stop. So a failed iteration notes its check and what the message prints, and is
abandoned. `edits/checks.py` writes that, and the host's part.
"""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Literal

from portcast.port.facts.code import Event, Function
from portcast.port.facts.types import Type
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.scope import VisibleNames
from portcast.port.kernel.designators import Designator, designators
from portcast.port.kernel.pointer_calls import pointer_calls
from portcast.port.source.statements import Statement, Tokens, occurrences, words


@dataclass(eq=False)
class ErrorCheck:
    """Statements that end the program, or an `assert`."""

    statements: list[Statement]
    events: set[Event]  # that the device leaves out
    status: object  # equal for checks that end the program alike; None if it depends on the iteration
    values: dict[str, Type] = field(default_factory=dict)  # that it needs from the iteration, by their words
    mentions: list[Tokens] = field(default_factory=list)  # of those that are no plain variables
    number: int = 0

    @property
    def is_assert(self) -> bool:
        return self.statements[0].keyword == "assert"


@dataclass(eq=False)
class Given:
    """An argument that the device's copies of functions take beside their own. `given.py` finds these."""

    key: Hashable
    word: str
    # A "value" is a number of C that the kernel only reads. Other numbers go by their address.
    kind: Literal["value", "number", "fixed", "pointer", "allocatable", "automatic"]
    type: Type  # of a number, or of the elements
    rank: int = 0


@dataclass(eq=False)
class Checked:
    """The checks of a loop or a function, and its calls of functions that need a copy for the device."""

    listing: Listing
    checks: list[ErrorCheck]
    calls: dict[Event, "Checked"]
    given: dict[Given, str] = field(
        default_factory=dict
    )  # with its name for each, unless it only hands that on
    suffix: str = ""  # kernels may need different copies of one function

    def __bool__(self) -> bool:
        return bool(self.checks or self.calls or self.given)

    @property
    def name(self) -> str:
        """Of its copy."""
        return f"{self.listing.function.name}_device{self.suffix}"

    @property
    def reporter(self) -> str:
        return f"{self.listing.function.name}_failed{self.suffix}"

    @property
    def skipped(self) -> set[Event]:
        return {event for one in self.checks for event in one.events}

    def leaves_out(self, tokens: Tokens) -> bool:
        """Whether only the host evaluates them."""
        return any(
            one.statements[0].start <= tokens[0].start < one.statements[-1].end
            and not one.is_assert
            and not any(it[0].start <= tokens[0].start < it[-1].end for it in one.mentions)
            for one in self.checks
        )

    @property
    def below(self) -> list["Checked"]:
        """Those of the functions that it calls, at any depth."""
        return list(dict.fromkeys(it for one in self.calls.values() for it in (*one.below, one)))

    @property
    def every(self) -> list[ErrorCheck]:
        return [check for one in (*self.below, self) for check in one.checks]


class Checks:
    """For a whole program. A function's checks have numbers of their own, since kernels share it."""

    def __init__(self, code: Code) -> None:
        self._code, self._numbers = code, count(1)
        self._known: dict[Function, Checked | None] = {}
        self._ends: dict[Function, frozenset[object]] = {}
        self._copies: dict[Function, list[object]] = {}

    def suffix(self, copy: Checked) -> str:
        """The same for copies that come out the same."""
        known = self._copies.setdefault(copy.listing.function, [])
        key = [(one.key, one.word) for one in copy.given], [one.name for one in copy.calls.values()]
        known += [key] if key not in known else []
        return str(known.index(key) + 1) * bool(known.index(key))

    def of_function(self, function: Function) -> Checked | None:
        if function not in self._known:
            self._known[function] = None  # what a recursive call sees
            if (listing := self._code.listing_if_any(function)) and (
                found := self._of(listing, listing.root)
            ):
                for one in found.checks:
                    one.number = next(self._numbers)
                self._known[function] = found
        return self._known[function]

    def of_loop(self, listing: Listing, loop: Statement) -> Checked:
        if loop.kind != "loop":
            return Checked(listing, [], {})
        found = self._of(listing, loop)
        for number, one in enumerate(found.checks, 1 + max((it.number for it in found.every), default=0)):
            one.number = number
        return found

    def _of(self, listing: Listing, top: Statement) -> Checked:
        found = Checked(listing, list(self._checks(listing, top)), {})
        skipped = found.skipped
        for call in (one for one in listing.events(top) if one.kind == "call" and one not in skipped):
            is_named = call.symbol or call in self._code.shared(pointer_calls, listing.function)
            callees = self._code.pointers.callees(listing.function, call) if is_named else ()
            if its := next(filter(None, map(self.of_function, callees)), None):
                found.calls[call] = its
        return found

    def failing_blocks(self, function: Function) -> set[int]:
        """Those from which the program can only end."""
        found = {one.block for one in function.calls if self._endings(function, one)}
        for block in reversed(range(len(function.graph.successors)) if found else ()):
            if (following := function.graph.successors[block]) and found.issuperset(following):
                found.add(block)
        return found

    def _endings(self, function: Function, call: Event) -> frozenset[object]:
        """The ways in which this call ends the program. Empty if it may return."""
        if call.kind != "call" or not call.symbol:
            return frozenset()
        callees = self._code.pointers.callees(function, call)
        if not callees:
            return frozenset([library.status_of(call)] if library.ends_the_program(call) else [])
        (callee, *_) = callees
        if callee not in self._ends:
            self._ends[callee] = frozenset()
            self._ends[callee] = (
                self._ends_within(callee, callee.events) if not callee.is_library else frozenset()
            )
        return self._ends[callee]

    def _ends_within(self, function: Function, events: Sequence[Event]) -> frozenset[object]:
        """Empty unless every way through these events ends the program."""
        inside, found = set(events), set[object]()
        seen, waiting = set[int](), [events[0].position] if events else []
        while waiting:
            event = function.events[waiting.pop()]
            if event.kind == "return" or (event.kind != "skip" and event not in inside):
                return frozenset()
            if ways := self._endings(function, event):
                found |= ways
                continue
            starts = function.body.starts
            following = [event.position + 1]
            if following[0] == starts[event.block + 1]:
                following = [starts[one] for one in function.graph.successors[event.block]]
                if not following:  # as after a `throw`
                    return frozenset()
            waiting += set(following) - seen
            seen.update(following)
        return frozenset(found)

    def _checks(self, listing: Listing, top: Statement) -> Iterator[ErrorCheck]:
        function = listing.function
        ending = [one for one in listing.events(top) if self._endings(function, one)]
        for last in dict.fromkeys(listing.statement_of[one.position] for one in ending):
            if last.kind != "simple" or last.is_pinned or not last.parent:
                continue
            if last.keyword == "assert" and not function.is_fortran:
                calls = {one for one in ending if listing.statement_of[one.position] is last}
                if [one.symbol for one in calls] == ["__assert_fail"]:
                    yield ErrorCheck([last], calls, frozenset([library.status_of(*calls)]))
                continue
            ways = self._ends_within(function, _events_of(listing, [last]))
            is_conditional = any(one.kind == "branch" and top.holds(one) for one in last.around())
            arm = next(one for one in last.parent.arms if last in one)
            before = arm[: arm.index(last) + 1]
            runs = (before[first:] for first in range(len(before)) if ways and is_conditional)
            if found := next(filter(None, (self._check(listing, top, one, ways) for one in runs)), None):
                yield found

    def _check(
        self, listing: Listing, top: Statement, run: list[Statement], ways: frozenset[object]
    ) -> ErrorCheck | None:
        """None unless the host can run these statements after the loop."""
        events = _events_of(listing, run)
        if not _can_move(listing, run) or self._ends_within(listing.function, events) != ways:
            return None
        own = {one.name for one in listing.function.variables if _is_declared_in(listing, run, one.place)}
        changed = {root_name(one) for one in events if one.kind in ("set", "write")}
        if changed - own - {""} or not all(self._only_reports(listing.function, one) for one in events):
            return None
        check, scope = ErrorCheck(run, set(events), ways), VisibleNames(listing, run[0])
        varying = varying_names(listing, top, check.events) - own
        tokens = [token for one in run for token in one.tokens]
        found = [one for one in designators(scope, tokens) if one.tokens[0].text not in own]
        for one in found:
            if not _note(check, one, varying, listing, top):
                return None
        # A macro may name variables too.
        named = {token.text for one in found for token in one.tokens}
        for name in sorted(
            {root_name(one) for one in events if one.kind in ("get", "read")} & varying - named
        ):
            if not (kind := scope.type_of(name)) or not _is_carried(kind):
                return None
            check.values[name] = kind
        if None in ways:
            is_computed = any(any(occurrences(run[-1].tokens, one, scope.is_fortran)) for one in check.values)
            said = [one for one in run[-1].tokens if one.text[0] not in "\"'"]
            check.status = None if is_computed else words(said)
        return check

    def _only_reports(self, function: Function, call: Event, seen: Collection[Function] = ()) -> bool:
        """Whether it leaves the program's arrays alone, of which the host may have stale copies."""
        if call.kind != "call":
            return call.kind != "opaque"
        for callee in self._code.pointers.callees(function, call):
            if callee.is_library or callee in seen:
                continue
            outside = (one for one in callee.variables if one.symbol and one.name and not one.is_constant)
            given = (one.type.target if one.type.is_pointer else one.type for one in callee.parameters)
            kinds = [*(one.type for one in outside), *(() if seen else given)]
            if not all(one.is_number or _is_text(one) or _is_small(one) for one in kinds):
                return False
            if not all(self._only_reports(callee, one, [*seen, callee]) for one in callee.calls):
                return False
        return bool(call.symbol) or bool(seen)


def _events_of(listing: Listing, run: Sequence[Statement]) -> list[Event]:
    """gfortran places the test of a `select` at its last statement."""
    events = sorted((event for one in run for event in listing.events(one)), key=lambda one: one.position)
    is_case = run[0].parent and run[0].parent.keyword.startswith("select") and listing.function.is_fortran
    tests = [one.position for one in listing.events(run[-1]) if one.kind == "test" and is_case]
    return [one for one in events if not tests or one.position > tests[0]]


def _can_move(listing: Listing, run: Sequence[Statement]) -> bool:
    """Each statement is written again as one line."""
    text, is_fortran = listing.source.text, listing.function.is_fortran
    inside = [one for top in run for one in top.walk()]
    return not (
        any(one.is_pinned or one.directives or one.kind == "loop" for one in inside)
        or any(
            is_fortran and (one.kind == "declaration" or not all(it.is_bare for it in one.children))
            for one in run
        )
        or any(line.lstrip().startswith("#") for line in text[run[0].start : run[-1].end].split("\n"))
        or any("\n" in text[token.start : token.end] for one in run for token in one.tokens)
    )


def _is_declared_in(listing: Listing, run: Sequence[Statement], place: tuple[str, int, int]) -> bool:
    return not listing.function.is_fortran and any(one.holds(listing.statement_at(*place)) for one in run)


def root_name(event: Event) -> str:
    """The variable that it uses, or through which it reaches memory. Empty for the compiler's own."""
    node = event.address
    while node.operation not in ("variable", "named") or (not node.detail.name and node.inputs):
        if not node.inputs or (node.operation == "call" and not node.inputs[0].is_pointer):
            return ""  # an allocator's size is no way to its memory
        node = node.inputs[0]
    return str(node.detail.name)


def varying_names(listing: Listing, top: Statement, skipped: set[Event]) -> set[str]:
    """The names that do not mean the same to the host afterwards."""
    function = listing.function
    if top is listing.root:
        members = (it for one in function.parameters if one.name == "this" for it in one.type.target.members)
        own = {one.name for one in function.variables if one.is_local} | {one.name for one in members}
        return own - {"", "this"}
    events = [one for one in listing.events(top) if one not in skipped]
    found = {root_name(one) for one in events if one.kind in ("set", "write")}
    found |= {one.name for one in function.variables if _is_declared_in(listing, [top], one.place)}
    written = (
        cell
        for one in events
        if one.kind in ("write", "call")
        for cell in listing.code.effects.of(function, one).writes
    )
    targets = partial(listing.code.pointers.targets, function)
    for call in (one for one in events if one.kind == "call"):
        objects = {one.object for one in listing.code.effects.of(function, call).writes}
        given = (one.inputs[0] if one.operation == "convert" else one for one in call.call.arguments)
        named = (one for one in given if one.operation == "named" and one.is_pointer)
        found |= {one.detail.name for one in named if any(it.object in objects for it in targets(one))}
    found |= {one.object.variable.name for one in written if one.object.variable}
    stores = (listing.statement_of[one.position] for one in events if one.kind == "write")
    return (found | {one.keyword for one in stores if one.kind == "simple"}) - {"", "this"}


def _is_carried(kind: Type) -> bool:
    return kind.kind in ("integer", "real") and 0 < kind.bytes <= 8


def _is_text(kind: Type) -> bool:
    """Or a stream."""
    while kind.is_pointer or kind.kind == "array":
        kind = kind.target
    is_letter = kind.kind == "text" or (kind.kind == "integer" and kind.bytes == 1)
    return is_letter or any(word in kind.tag for word in ("_IO_FILE", "stream", "string", "ompi_"))


def _is_small(kind: Type) -> bool:
    return kind.kind == "record" and not kind.pointer_offsets and not any(kind.arrays())


def _note(check: ErrorCheck, one: Designator, varying: set[str], listing: Listing, top: Statement) -> bool:
    """Among the check's values, if the host does not have it. False if nothing can carry it there."""
    is_varying = any(token.text in varying for token in one.tokens)
    if not is_varying and (_is_text(one.type) or (one.type.is_number and not one.is_element)):
        return True
    if not _is_carried(one.type):
        return False
    if len(one.tokens) > 1:
        # The device has only what the rest of the code uses.
        first, last = check.statements[0].start, check.statements[-1].end
        found = occurrences(top.tokens, words(one.array), listing.function.is_fortran)
        used = (listing.statement_of[it.position] for it in listing.events(top) if it not in check.events)
        heads = [it.head for it in dict.fromkeys(used) if it.head and not it.names & _MESSAGES]
        others = [it[0].start for it in found if not first <= it[0].start < last]
        if not any(head[0].start <= at < head[-1].end for at in others for head in heads):
            return False
        check.mentions.append(one.tokens)
    check.values[words(one.tokens)] = one.type
    return True


_MESSAGES = {"printf", "fprintf", "cerr", "cout", "print", "write"}
