"""What a kernel gives its callees as arguments, since they could not reach it on a device.

That is a global which a kernel changes, which holds a pointer, which is set before `main` or which is
static and changes, a member of a common block, and the memory for an automatic array. The callees, and those
between, get copies that take these.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from portcast.port.facts.code import Event, Function, ValueNode
from portcast.port.facts.types import Type, Variable
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.effects import ALL, Cell
from portcast.port.flow.formulas import Path, Root
from portcast.port.flow.scope import Named, VisibleNames
from portcast.port.flow.shapes import is_never_made
from portcast.port.flow.startup import early_variables
from portcast.port.flow.stretch import address_of
from portcast.port.kernel.allocations import Automatic
from portcast.port.kernel.automatics import automatics_of, limits_of
from portcast.port.kernel.body import Accesses, Body, on_a_device
from portcast.port.kernel.checks import Checked, Checks, Given, varying_names
from portcast.port.kernel.followed import UNIFIED
from portcast.port.kernel.kernel import Handle, Pool, PortedLoop, ReadValue, ScratchArray
from portcast.port.patch import MemoryMode, Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, bracketed, split

_ARITHMETIC = {"max", "min", "+", "-", "*", "/", "(", ")", ",", "**", "%"}


def nodes_on_a_device(code: Code, routine: Function) -> list[ValueNode]:
    nodes, kept = routine.body.nodes, on_a_device(code, routine)
    if len(kept) == len(routine.events):
        return nodes
    used = (node for one in kept for node in (*one.nodes[one.kind == "call" :], one.call.into))
    seen, waiting = set[ValueNode](), [one for one in used if one]
    while waiting:
        seen.add(node := waiting.pop())
        waiting += [one for one in node.inputs if one not in seen]
    return [one for one in nodes if one in seen]


def statics_of(code: Code, routine: Function) -> list[Variable]:
    """Those that it names on a device."""
    named = (one.detail for one in nodes_on_a_device(code, routine) if one.operation == "variable")
    return list(dict.fromkeys(one for one in named if one.symbol and (one.name or one.is_common)))


def is_ever_changed(code: Code, static: Variable) -> bool:
    cells = code.effects.near([Cell(code.pointers.statics[static.key], 0, ALL)])
    return any(map(code.effects.writers.get, cells))


class Giver:
    """Fills in a kernel's `copies`, `given` and `pools`."""

    def __init__(self, body: Body, kernel: PortedLoop, model: Model, memory: MemoryMode) -> None:
        self._model = model
        self._body, self._kernel, self._is_explicit, self._code = (
            body,
            kernel,
            memory == "explicit",
            body.code,
        )
        self._own = {path for launch in kernel.launches for path in launch.roles.own}
        self._known: dict[object, Given] = {}
        self._copies: dict[Function, Checked] = {}
        self.keys: set[object] = set()  # of the static variables that are given
        if body.statement.kind == "loop":
            kernel.copies = replace(body.checked, calls=self._calls(body.function, body.events)) or None
        self._check_all_are_reached()
        for given in (one for one in self._known.values() if isinstance(one.key, Automatic)):
            assert kernel.copies and isinstance(given.key, Automatic)
            lengths = list(dict.fromkeys(self._lengths(kernel.copies, given, [])))
            kernel.pools.append(Pool(given.word, given.type, lengths))
            kernel.given[given] = kernel.pools[-1]
        for one in body.automatics.arrays:
            length = self._outside(one.bounds[0], [], Given(one, one.name, "automatic", one.element))
            kernel.pools.append(Pool(one.name, one.element, [(length,)], one.rewrites))

    def _check_all_are_reached(self) -> None:
        """A library's template would go on calling the original."""
        for routine, callers in self._kernel.routines.items() if self._body.statement.kind == "loop" else ():
            if self._copy(routine) and any(
                one is not self._body.function and not self._copy(one) for one in callers
            ):
                raise RefusalError(
                    f"`{routine.name}` needs a copy for the device, and a library's code calls it",
                    "Call it by name.",
                )

    def add_handles(self) -> None:
        """Once those of its own code are known."""
        kernel = self._kernel
        for given, one in kernel.given.items():
            if isinstance(one, Handle):
                kernel.given[given] = next((it for it in kernel.handles if it.path == one.path), one)
                kernel.handles += [one] if kernel.given[given] is one else []

    def _calls(self, function: Function, events: list[Event]) -> dict[Event, Checked]:
        callees = (
            (call, one)
            for call in events
            if call.kind == "call"
            for one in self._code.pointers.callees(function, call)
        )
        return {call: copy for call, one in callees if not one.is_library and (copy := self._copy(one))}

    def _copy(self, routine: Function) -> Checked | None:
        if not (listing := self._code.listing_if_any(routine)):
            return None
        if routine not in self._copies:
            checks = self._code.shared(Checks)
            checked = checks.of_function(routine)
            calls = self._calls(routine, on_a_device(self._code, routine))
            given = {one: "" for callee in calls.values() for one in callee.given} | dict(
                self._needs(listing)
            )
            made = self._copies[routine] = Checked(listing, checked.checks if checked else [], calls, given)
            made.suffix = checks.suffix(made) if made else ""
        return self._copies[routine]

    def _needs(self, listing: Listing) -> Iterator[tuple[Given, str]]:
        """Each with this function's name for it."""
        routine = listing.function
        for one in self._code.shared(automatics_of, routine).arrays:
            yield self._known.setdefault(one, Given(one, one.name, "automatic", one.element)), one.name
        for variable in (one for one in statics_of(self._code, routine) if not one.is_constant):
            path = address_of(variable)
            if variable.is_common:
                nodes = (one for one in nodes_on_a_device(self._code, routine) if one.operation == "member")
                offsets = {one.detail for one in nodes if one.inputs[0].detail is variable}
                members = filter(None, map(variable.type.member_at, sorted(offsets)))
                pieces = [(path.member(one.offset), one.name, one.type) for one in members]
            else:
                pieces = (
                    [(path, variable.name, variable.type)]
                    if not variable.is_local and self._is_needed(path)
                    else []
                )
            for piece, name, kind in pieces:
                if (key := (piece, kind.bytes)) not in self._known:
                    self._known[key] = self._given(routine, piece, name, kind)
                if self._known[key].type.kind != kind.innermost.kind and variable.is_common:
                    raise RefusalError(f"`{name}` has different types in its common block")
                self.keys.add(variable.key)
                yield self._known[key], name

    def _is_needed(self, path: Path) -> bool:
        mine = [one for one in self._body.shared if one.path.root == path.root]
        variable = path.root.variable
        kind = variable.type if variable else Type("other")
        if kind.kind in ("pointer", "descriptor"):
            is_followed = any(not one.is_own and any(one.path.loads()) for one in mine)
            is_scratch = any(one.path.root == path.root for one in self._scratch)
            return is_scratch or (is_followed and self._is_explicit) or path in self._own
        if (
            kind.is_number
            and self._is_explicit
            and self._model == "openacc"
            and self._body.function.is_fortran
        ):
            return True  # GCC's OpenACC cannot update a module's scalar
        if self._is_explicit and variable and variable.key in self._code.shared(early_variables):
            return True
        if self._is_explicit and variable and self._is_beyond_updates(variable):
            return True
        is_own = any(one.root == path.root for one in self._own)
        return is_own or (self._is_explicit and kind.kind == "array" and any(one.writes for one in mine))

    def _is_beyond_updates(self, variable: Variable) -> bool:
        """Clang lets the host update only what other files could name. Without copies, GCC still serves."""
        can_be_copied = all(one.is_library or one.is_plain for one in self._kernel.routines)
        is_static = self._model == "openmp" and not self._body.function.is_fortran and not variable.is_public
        is_plain = can_be_copied and variable.type.innermost.is_number
        return is_static and is_plain and is_ever_changed(self._code, variable)

    @property
    def _scratch(self) -> list[ScratchArray]:
        return self._kernel.launches[0].roles.scratch

    def _given(self, routine: Function, path: Path, name: str, kind: Type) -> Given:
        body, said = self._body, f"`{routine.name}`, which it calls, uses `{name}`"
        remedy = "Pass it as an argument." + (
            f" Or: {UNIFIED}" if kind.pointer_offsets and self._is_explicit else ""
        )
        is_indirect = kind.kind == "pointer" or kind.is_allocatable
        element = kind.target.innermost if is_indirect else kind.innermost
        is_plain = element.is_number or (
            not routine.is_fortran and is_indirect and (element.is_pointer or not element.pointer_offsets)
        )
        if not is_plain or (routine.is_fortran and kind.kind == "pointer"):
            raise RefusalError(f"{said}, which is not plain data", remedy)
        target = body.stretch.load_pointer(path) if is_indirect else path
        named = body.scope.spell(
            target, "array" if kind.kind == "array" else "", kind.bytes if kind.is_number else 0
        )
        is_same = named and (is_indirect or named.type.bytes == kind.bytes)
        if not named or not is_same or not named.text.isidentifier() or not target.is_steady:
            raise RefusalError(f"{said}, which the loop's own function cannot name", remedy)
        writes = [one for one in body.shared if one.writes and one.path.array == path]
        is_private = all(
            named.text in one.roles.private
            for one in self._kernel.launches
            if one.level == "threads" or one.level == "teams"
        )
        is_lanes = all(one.path != path for one in self._scratch) and any(
            path in one.roles.own and named.text not in one.roles.private for one in self._kernel.launches
        )
        if is_lanes or (writes and (is_indirect or (kind.is_number and not is_private))):
            raise RefusalError(
                f"{said}, which the loop changes", "Pass a variable of the loop's own instead."
            )
        given = Given(
            (path, kind.bytes),
            named.text,
            ("number" if is_private or routine.is_fortran else "value")
            if kind.is_number
            else "fixed"
            if not is_indirect
            else "allocatable"
            if kind.is_allocatable
            else "pointer",
            element,
            kind.rank,
        )
        self._kernel.given[given] = named.text if is_private else self._actual(path, target, named)
        return given

    def _actual(self, path: Path, target: Path, named: Named) -> Handle | ReadValue | ScratchArray | str:
        body, roles = self._body, self._kernel.launches[0].roles
        if target != path:  # the copies take the pointer from the kernel, and not from the host's variable
            roles.own = roles.own | {path}
        if scratch := next((one for one in self._scratch if one.path == target), None):
            return scratch
        if not self._is_explicit:
            return named.text
        if target == path and named.type.is_number:
            self._kernel.on_host += [one.event for one in body.shared if one.path == path and one.is_own]
            return ReadValue(named.text, named.type, [])
        whole = (one.object for one in body.stretch.targets(target) if one.object.is_data)
        cells = frozenset(Cell(one, 0, ALL) for one in whole if not is_never_made(one))
        cells = body.stretch.cells(path, named.type.bytes) if target == path else cells
        mine = [one for one in body.shared if not body.code.effects.near(cells).isdisjoint(one.cells)]
        mine = [one for one in mine if one.path.pointer == target.pointer or not one.path.pointer.is_steady]
        return Handle(
            target, named, cells, any(one.writes for one in mine), any(not one.writes for one in mine)
        )

    def _lengths(
        self, caller: Checked, given: Given, chain: list[tuple[Listing, Event, Listing]]
    ) -> Iterator[tuple[str, ...]]:
        """Of an automatic array, in the loop's own terms, along each chain of calls."""
        assert isinstance(given.key, Automatic)
        if chain and caller.given[given]:
            factors = []
            for bounds in (split(one, ":") for one in given.key.bounds):
                first = [self._outside(one, chain, given) for one in bounds[:-1]]
                last = self._at_most(bounds[-1], chain, given)
                factors.append(f"({last}) - ({first[0]}) + 1" if first else last)
            yield tuple(factors)
        for call, callee in caller.calls.items():
            if given in callee.given:
                yield from self._lengths(callee, given, [*chain, (caller.listing, call, callee.listing)])

    def _at_most(self, tokens: Tokens, chain: list[tuple[Listing, Event, Listing]], given: Given) -> str:
        """An upper bound. If it differs between iterations, the size of another array may limit it."""
        try:
            return self._outside(tokens, chain, given)
        except RefusalError:
            for least, most in limits_of(chain[-1][2], tokens):
                with suppress(RefusalError):
                    return f"max({least}, int({self._outside(most, chain, given)}))"
            raise

    def _outside(self, tokens: Tokens, chain: list[tuple[Listing, Event, Listing]], given: Given) -> str:
        """An expression of the chain's last callee, as the host can work it out before the loop."""
        body, pieces = self._body, []
        listing = chain[-1][2] if chain else body.listing
        routine = listing.function
        unknown = RefusalError(
            f"each thread needs its own `{given.word}`, whose length is not known before the loop",
            "Give that array a constant size.",
        )
        changed = varying_names(body.listing, body.statement, body.checked.skipped)
        dummies = [one.name for one in routine.parameters] if chain else []
        for token in tokens:
            name = token.text
            if name in dummies:
                if not (actual := self._argument(*chain[-1], dummies.index(name))):
                    raise unknown
                text = self._outside(actual, chain[:-1], given)
                pieces.append(text if len(actual) == 1 and text.isidentifier() else f"({text})")
                continue
            if token.is_name and name not in _ARITHMETIC:
                mine, theirs = (
                    VisibleNames(listing, listing.root.children[-1]).variables.get(name),
                    body.scope.variables.get(name),
                )
                is_here = name in body.listing.root.names or listing.source is body.listing.source
                is_declared = any(
                    name in one.names
                    for one in listing.root.children[1:]
                    if one.kind == "declaration" and "parameter" in one.names
                )
                if not chain:
                    kind = body.scope.type_of(name)
                    is_known = (
                        not kind
                        or (kind.target if kind.is_pointer and routine.is_fortran else kind).kind == "integer"
                    )
                elif mine and mine.symbol and mine.type.kind == "integer" and routine.is_fortran:
                    named = body.scope.spell(address_of(mine), size=mine.type.bytes)
                    is_known, name = bool(named) and name not in changed, named.text if named else name
                    theirs = None
                elif mine or theirs:
                    is_known = bool(
                        mine
                        and theirs
                        and mine.symbol
                        and mine.key == theirs.key
                        and mine.type.kind == "integer"
                    )
                else:
                    is_known = (
                        is_here
                        and not is_declared
                        and not VisibleNames(listing, listing.root.children[-1]).type_of(name)
                    )
                following = tokens[tokens.index(token) + 1 :][:1]
                if (
                    not is_known
                    or (theirs and theirs.is_optional)
                    or name in changed
                    or [one.text for one in following] == ["("]
                ):
                    raise unknown
            elif name in ("/", "%") and not tokens[tokens.index(token) + 1].text.isdecimal():
                raise unknown  # the host would divide also where no call is made
            elif not (name in _ARITHMETIC or name[0].isdigit()) or (name == "%" and routine.is_fortran):
                raise unknown
            pieces.append(name)
        return " ".join(pieces)

    def _argument(self, caller: Listing, call: Event, callee: Listing, position: int) -> Tokens:
        """What a call gives for an integer that its callee leaves as it is."""
        routine, tokens = callee.function, caller.statement_of[call.position].head
        accesses = self._code.shared(Accesses, self._body.observed)
        is_changed = any(
            one.kind in ("set", "write") and one.address.detail is routine.parameters[position]
            for one in routine.events
        )
        is_changed |= any(
            one.writes and one.path.root == Root("argument", position)
            for one in accesses.of_function(routine)
        )
        found = [at for at, one in enumerate(tokens) if one.text == routine.name]
        actuals = split(bracketed(tokens, found[0] + 1), ",") if len(found) == 1 else []
        is_plain = position < len(actuals) and all(len(split(one, "=")) == 1 for one in actuals)
        return actuals[position] if is_plain and not is_changed and not call.call.into else ()
