"""Whether iterations may meet in an array on an input that the profile has not seen."""

import re
from collections import defaultdict
from collections.abc import Iterator

from portcast.port.facts.code import Function, ValueNode
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.formulas import Atom, Formula, Path
from portcast.port.flow.loops import control_of
from portcast.port.flow.stretch import Stretch, stretch_of
from portcast.port.flow.uses import Uses, spanned
from portcast.port.kernel.accumulators import operator_of
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.kernel import Roles
from portcast.port.kernel.verdicts import Clearance, stem
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, Tokens, closing, split, words

_DEEPEST_CALLER = 6
_ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=", "&=", "|=", "^=", "++", "--")


def target_of(statement: Statement) -> Tokens:
    """What an assignment changes."""
    return next((one for one in split(statement.head, *_ASSIGNMENTS, ";") if one), ())


def subscripts(body: Body, name: str) -> list[list[str]] | None:
    """Those of each mention of an array in the statement. None if one has none."""
    tokens, found = body.statement.tokens, []
    for at in (at for at, one in enumerate(tokens) if one.text == name):
        listed: list[str] = []
        while at + 1 < len(tokens) and tokens[at + 1].text in ("(", "["):
            end = closing(tokens, at + 1)
            listed, at = listed + [words(one) for one in split(tokens[at + 2 : end], ",")], end
        found.append(listed)
    return found if found and all(found) else None


def has_own_elements(body: Body, name: str, counter: str) -> bool:
    """Whether all its mentions have the counter as one and the same subscript."""
    found = subscripts(body, name) or [[]]
    forms = [one for one in zip(*found, strict=False) if len(set(one)) == 1]
    return any(
        one[0] == counter
        or (one[0].startswith((f"{counter}+", f"{counter}-")) and one[0][len(counter) + 1 :].isdecimal())
        for one in forms
    )


class Conflicts:
    """Adds the atomics to the roles. A `RefusalError` names a line that no clause makes safe."""

    def __init__(self, body: Body, verdict: Clearance, roles: Roles) -> None:
        self._body, self._verdict, self._roles = body, verdict, roles
        control = control_of(body.statement, body.function.is_fortran)
        self._counter = control.counter if control else ""
        self._arrays: dict[Path, list[MemoryAccess]] = defaultdict(list)
        for one in body.shared:
            is_own = roles.owns(one.path) or one.path.array in roles.own
            if not is_own and not any(one.path.pointer == it.path for it in roles.scratch):
                self._arrays[one.path.array].append(one)
        written = {path: some for path, some in self._arrays.items() if any(one.writes for one in some)}
        for accesses in written.values():
            self._add_atomics(accesses)
        served = {stem(body.listing.source.spelling(target_of(one))) for one in roles.atomics}
        served |= {*roles.reductions, *(stem(one.named.text) for one in roles.sums)}
        unnamed = sorted(one for one in verdict.atomic_lines if one[0] not in served)
        for name, line in unnamed:
            self._add_unnamed_atomics(name, line)
        # The profile gives one line for a name, which may stand for all the members of an array of structs.
        for accesses in written.values() if unnamed else ():
            for one in (it for it in accesses if it.writes and not self._has_own_element(it, accesses)):
                self._make_atomic(one)
        self._follow_atomics_into_callees()
        for path, accesses in written.items() if not verdict.is_assumed else ():
            self._check_lines_that_never_ran(accesses)
            self._check_callers(path, accesses)

    def _add_atomics(self, accesses: list[MemoryAccess]) -> None:
        """Where the profile has seen iterations meet, and where only the input keeps them apart."""
        body = self._body
        for one in (one for one in accesses if one.writes and one.is_own and one.event.kind == "write"):
            statement = body.listing.statement_of[one.event.position]
            name = stem(body.listing.source.spelling(target_of(statement)))
            reads = [
                it.event.value
                for it in accesses
                if not it.writes
                and it.path == one.path
                and body.listing.statement_of[it.event.position] is statement
            ]
            is_update = bool(reads) and bool(operator_of(body.function, one.event, reads))
            is_seen = name in self._verdict.atomic or (
                name in self._verdict.reductions and name not in self._roles.reductions
            )
            if is_seen and self._verdict.atomic.get(name) == "store" and not reads:
                self._roles.atomics[statement] = True
            elif is_update and (is_seen or (not one.has_run and not self._is_apart(one, accesses))):
                self._roles.atomics[statement] = False
            elif is_seen:
                raise RefusalError(
                    f"{body.place(one.event)} changes `{name}`, and no atomic can do that",
                    "Write it as `x = x + ...`.",
                )

    def _is_apart(self, access: MemoryAccess, accesses: list[MemoryAccess]) -> bool:
        """Whether the source shows that no other iteration uses this element, or one that ran is just like
        it.
        """
        if any(
            one.has_run and (one.writes or not access.writes) and self._is_beside(one, access)
            for one in accesses
        ):
            return True
        return self._has_own_element(access, accesses)

    def _add_unnamed_atomics(self, name: str, line: int) -> None:
        """For what an accessor, a local pointer or a callee leads to. The profile names it in another way."""
        body, source = self._body, self._body.listing.source
        here = [
            one
            for accesses in self._arrays.values()
            for one in accesses
            if one.writes
            and source.line_of(at := body.listing.statement_of[one.event.position]) <= line
            and line <= source.line_at(at.head[-1].start)
            and not self._has_own_element(one, accesses)
        ]
        updates = [one for one in here if self._update_of(one)]
        if not updates or any(self._is_read_too(one) for one in here if one not in updates):
            raise RefusalError(
                f"iterations meet in `{name or 'an element'}` at {source.name}:{line}, where "
                "no atomic can go",
                "Update it in one statement, as `x = x + ...`.",
            )
        for one in updates:
            self._make_atomic(one)

    def _follow_atomics_into_callees(self) -> None:
        """All updates of an array must be atomic if one is, by whatever name."""
        writes = [one for some in self._arrays.values() for one in some if one.writes]
        atomic = [one for one in writes if self._is_atomic(one) and self._update_of(one)]
        cells = self._body.code.effects.near(cell for one in atomic for cell in one.cells)
        for one in (one for one in writes if not cells.isdisjoint(one.cells) and not self._is_atomic(one)):
            is_same = any(one.path.array == it.path.array for it in atomic)
            is_other = not is_same and self._has_own_element(one, self._arrays[one.path.array])
            if self._update_of(one) and not is_other:
                self._make_atomic(one)
            elif not is_other and one.has_run and self._is_read_too(one):
                raise RefusalError(f"{one.origin[1].place} changes what others update, and cannot be atomic")

    def _is_read_too(self, write: MemoryAccess) -> bool:
        lines = self._body.listing.statement_of
        return any(
            not one.writes
            and one.path == write.path
            and lines[one.event.position] is lines[write.event.position]
            for one in self._arrays[write.path.array]
        )

    def _update_of(self, write: MemoryAccess) -> tuple[Listing, Statement] | None:
        """Its statement, if that combines the element with a value, and can have a directive."""
        code, (function, event) = self._body.code, write.origin
        listing = code.listing_if_any(function)
        if not listing or event.kind != "write" or listing.purity or not event.type.is_number:
            return None
        statement = listing.statement_of[event.position]
        if not write.is_own and Body(listing, statement, self._body.observed).assigns_an_array:
            return None
        stretch = stretch_of(code, function, listing.events(statement))
        reads = [
            one.value
            for one in listing.own[statement]
            if one.kind == "read" and stretch.path(one.address) == stretch.path(event.address)
        ]
        # A device has no atomics for a thread's own variables.
        is_shared = not any(
            self._body.is_local(one.object) for one in code.effects.of(function, event).writes
        )
        return (listing, statement) if is_shared and reads and operator_of(function, event, reads) else None

    def _make_atomic(self, write: MemoryAccess) -> None:
        if (found := self._update_of(write)) and write.is_own:
            self._roles.atomics[found[1]] = False
        elif found:
            self._roles.called_atomics[found[1]] = found[0]

    def _is_atomic(self, access: MemoryAccess) -> bool:
        function, event = access.origin
        listing = self._body.code.listing_if_any(function)
        statement = listing.statement_of[event.position] if listing else None
        return statement in self._roles.atomics or statement in self._roles.called_atomics

    def _has_own_element(self, access: MemoryAccess, accesses: list[MemoryAccess]) -> bool:
        body = self._body
        named = body.scope.spell(access.path.array)
        names = {stem(named.container or named.text).rpartition(".")[2]} if named else set()
        if all(one.is_own for one in accesses) and any(
            has_own_elements(body, name, self._counter) for name in names
        ):
            return True
        factor = self._factor(access.path.shift)
        is_beside = bool(factor) and all(self._is_beside(one, access) for one in accesses)
        return (is_beside and self._is_plain(access.path.shift)) or (
            bool(factor) and self._has_own_row(access)
        )

    def _has_own_row(self, access: MemoryAccess) -> bool:
        """Whether all that an iteration and its callees use lies within the bytes of one step."""
        body = self._body
        uses = body.code.shared(Uses, body.code.effects.near(access.cells), False)
        mine = uses.of_statements(body.listing, body.statement.children)
        if not (covered := spanned(one.range if one.path == access.path.array else None for one in mine)):
            return False
        counters = [one for one in covered[0].atoms if self._name(one) == self._counter]
        if len(counters) != 1:
            return False
        factor = covered[0].factor_of(counters[0])
        start, room = covered[0] - factor * Formula.of(counters[0]), factor - (covered[1] - covered[0])
        return None not in (start.constant, factor.constant, room.constant) and room.sign >= 0

    def _counters(self, formula: Formula) -> list[Atom]:
        return [one for one in formula.atoms if not one.is_steady and self._name(one) == self._counter]

    def _name(self, atom: Atom) -> str:
        if isinstance(atom.key, ValueNode) and atom.key.operation == "named":
            return str(atom.key.detail.name)
        named = self._body.scope.spell(atom.key, "integer") if atom.kind == "load" else None
        return named.text if named else ""

    def _factor(self, formula: Formula) -> Formula:
        found = self._counters(formula)
        return formula.factor_of(found[0]) if len(found) == 1 else Formula()

    def _is_plain(self, shift: Formula) -> bool:
        """Its other parts are the counters of inner loops, and no values from arrays."""
        controls = (control_of(one, self._body.function.is_fortran) for one in self._body.statement.walk())
        counters = {one.counter for one in controls if one}
        varying = [one for one in shift.atoms if not one.is_steady]
        return all(self._name(one) in counters for one in varying) and (
            len(varying) == 1
            or self._factor(shift).constant is None
            or abs(self._factor(shift).constant or 0) > 16
        )

    def _is_beside(self, one: MemoryAccess, other: MemoryAccess) -> bool:
        """At the same element, or in the same row where each iteration has a row."""
        if one.path.pointer != other.path.pointer:
            return False
        gap, factor = one.path.shift - other.path.shift, self._factor(one.path.shift)
        if not gap or not factor or factor != self._factor(other.path.shift):
            return not gap
        rows = {product for product, _ in factor.terms}
        if factor.constant is not None:
            return gap.constant is not None and abs(gap.constant) < abs(factor.constant)
        return (
            not any(row and row <= product for row in rows for product, _ in gap.terms) and not gap.is_steady
        )

    def _check_lines_that_never_ran(self, accesses: list[MemoryAccess]) -> None:
        body = self._body
        for one in (one for one in accesses if not one.has_run):
            if not all(map(self._is_atomic, accesses)) and not self._is_apart(one, accesses):
                named = body.scope.spell(one.path.array)
                place = (
                    body.place(one.event) if one.is_own or one.origin[0].is_library else one.origin[1].place
                )
                what = f"`{named.container or named.text}`" if named else "an array"
                raise RefusalError(
                    f"{place} never ran, and iterations may meet in {what} there",
                    "Profile an input on which that line runs.",
                )

    def _check_callers(self, path: Path, accesses: list[MemoryAccess]) -> None:
        """The profile cannot settle whether two arguments meet if a caller passes one array for both."""
        body = self._body
        for other, theirs in self._arrays.items():
            if other == path or len({one.path.shift for one in (*accesses, *theirs)}) == 1:
                continue
            if all(one.is_own for one in (*accesses, *theirs)) and self._are_used_alike(path, other):
                continue
            meet = {one.object for one in accesses[0].cells} & {one.object for one in theirs[0].cells}
            whole = stretch_of(body.code, body.function)
            pair = [
                whole.path(one.root.key) if isinstance(one.root.key, ValueNode) and not one.steps else one
                for one in (path, other)
            ]
            if meet and (
                place := next(_same(body.code, body.function, pair[0], pair[1], _DEEPEST_CALLER), None)
            ):
                names = [found.text for one in (path, other) if (found := body.scope.spell(one))]
                raise RefusalError(
                    f"`{'` and `'.join(names)}` may be one array, as at {place}, and the loop is then serial",
                    "Give that caller a loop of its own.",
                )

    def _are_used_alike(self, *paths: Path) -> bool:
        """Whether they are declared with the same rows, and always have the same subscripts."""
        body, found = self._body, set[tuple[str, ...]]()
        for path in paths:
            named = body.scope.spell(path)
            variable = body.scope.variables.get(named.text) if named else None
            used = subscripts(body, variable.name) if variable else None
            if not variable or not used or body.function.is_fortran:
                return False
            declaration = words(split(body.listing.statement_at(*variable.place).tokens, "=")[0])
            if not (
                rows := re.fullmatch(rf"(?:const)?(\w+)\(\*{variable.name}\)((?:\[\w+\])+)", declaration)
            ):
                return False
            found |= {(*rows.groups(), *one) for one in used}
        return len(found) == 1


def _same(code: Code, function: Function, one: Path, other: Path, depth: int) -> Iterator[str]:
    """The calls that make two paths one."""
    if not depth or "argument" not in (one.root.kind, other.root.kind):
        return
    for caller, call in code.pointers.callers(function):
        whole = stretch_of(code, caller)
        mine, theirs = whole.path_at_call(one, call), whole.path_at_call(other, call)
        if _may_be_one(whole, mine, theirs):
            yield str(call.place)
        yield from _same(code, caller, mine, theirs, depth - 1)


def _may_be_one(whole: Stretch, one: Path, other: Path) -> bool:
    """One of them may be chosen by a branch. Pointers that take turns in a loop are never the same."""
    choices = []
    for path in (one, other):
        phi = path.root.key.plain if isinstance(path.root.key, ValueNode) and not path.steps else None
        is_choice = phi and phi.operation == "phi"
        choices.append(
            (phi.detail, [whole.path(it) for it in phi.inputs]) if phi and is_choice else (None, [path])
        )
    (first, mine), (second, theirs) = choices
    if first is not None and second is not None:
        return first == second and any(a == b for a, b in zip(mine, theirs, strict=True))
    return bool(set(mine) & set(theirs))
