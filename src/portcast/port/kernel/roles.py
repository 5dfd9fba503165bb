"""The role of each variable that a loop changes, over all branches of the loop and of its callees."""

from collections import defaultdict
from collections.abc import Iterator

from portcast.port.facts.code import Event, ValueNode
from portcast.port.facts.types import Type
from portcast.port.flow.formulas import Path
from portcast.port.flow.liveness import Liveness, Spot
from portcast.port.flow.loops import Cycle
from portcast.port.flow.scope import Named
from portcast.port.flow.stretch import address_of, stretch_of
from portcast.port.kernel.accumulators import is_stepped_in_passing, operator_of
from portcast.port.kernel.body import Body
from portcast.port.kernel.conflicts import target_of
from portcast.port.kernel.kernel import Roles, Sum
from portcast.port.kernel.scans import scan_of
from portcast.port.kernel.scratch import check_set_first, check_unread_elsewhere, large_scratch, scratch_of
from portcast.port.kernel.series import extremes, second_counter
from portcast.port.kernel.set_first import SetFirst
from portcast.port.kernel.struct_sums import StructSums
from portcast.port.kernel.verdicts import Clearance, stem
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, occurrences, words


def mentions_of(body: Body, text: str, tokens: Tokens | None = None) -> list[Tokens]:
    """Where the statement has this expression. A member of `this` may stand alone."""
    wanted, tokens = "".join(text.split()), body.statement.tokens if tokens is None else tokens
    forms = {wanted, wanted.removeprefix("this->"), f"(*{wanted[:-3]})" if wanted.endswith("[0]") else wanted}
    found = [
        one
        for form in forms
        for one in occurrences(
            tokens, form.lower() if body.function.is_fortran else form, body.function.is_fortran
        )
    ]
    starred = occurrences(tokens, f"*{wanted[:-3]}", False) if wanted.endswith("[0]") else ()
    found += [
        one
        for one in starred
        if not any(it[0].start < one[0].start < it[-1].end for it in found) and _is_unary(tokens, one)
    ]
    return sorted(found, key=lambda one: one[0].start)


def _is_unary(tokens: Tokens, starred: Tokens) -> bool:
    before = tokens[tokens.index(starred[0]) - 1]
    return not (before.is_name or before.text[0].isdigit() or before.text == "]")


class RoleFinder:
    def __init__(self, body: Body, verdict: Clearance, counters: list[str]) -> None:
        self._body, self._verdict, self._counters = body, verdict, counters
        self._cycle, self._liveness = Cycle(body.listing, body.statement), body.code.shared(Liveness)
        self._whole, self.roles = stretch_of(body.code, body.function), Roles()
        self._events: dict[Path, list[Event]] = defaultdict(list)  # that use each number or pointer
        self._written: dict[Path, Type] = {}
        self._scanned: tuple[Path, Named] | None = None
        self._set_first, self._sums = (
            SetFirst(body, self._cycle),
            StructSums(body, verdict, self._events, self.roles),
        )
        self._collect()
        self._find()

    def _collect(self) -> None:
        body = self._body
        for event in (
            one for one in body.events if one.kind in ("get", "set") and not body.declares(one.address.detail)
        ):
            self._events[path := address_of(event.address.detail)].append(event)
            self._written |= {path: event.address.detail.type} if event.kind == "set" else {}
        for access in (one for one in body.shared if one.path.is_steady):
            self._events[access.path].append(access.event)
            if access.writes:
                self._written.setdefault(access.path, access.type)

    def _find(self) -> None:
        wholes = dict(self._private_wholes())
        for scratch, paths in scratch_of(self._body, self._verdict):
            self.roles.scratch.append(scratch)
            self.roles.own |= paths
        self._find_extremes()
        for path, kind in self._written.items():
            is_served = path in self.roles.own or any(_is_within(path, *one) for one in wholes.items())
            if is_served or self._sums.add_struct(path):
                continue
            variable = path.root.variable
            is_register = variable and variable.is_register
            named = (
                Named(variable.name, kind)
                if variable and is_register
                else self._body.scope.spell(path, size=kind.bytes)
            )
            if named and named.is_pointer:
                named = Named(f"{named.text}[0]", named.type)
            if named and named.text.isidentifier() and not self._is_through_a_reference(path):
                self._variable(path, named)
            else:
                self._place(path, named, kind)
        self.roles.own |= wholes.keys()
        if self._scanned:
            path, named = self._scanned
            self.roles.scan = scan_of(self._body, named.text, named.type, self._events[path], self.roles)
        if self.roles.extremes:
            self._check_repeatable()
        self._verdict.check_all_are_served(self.roles, self._body)

    def _find_extremes(self) -> None:
        """Such a kernel runs more than once, so it may change nothing else that lasts."""
        body, roles = self._body, self.roles
        paths = {
            path.root.variable.name: path
            for path in self._written
            if path.root.variable and path.root.kind == "variable" and not path.steps
        }
        positions = {name for name, operator in self._verdict.reductions.items() if operator == "position"}
        variables = {name: (self._written[path], self._events[path]) for name, path in paths.items()}
        roles.extremes = list(extremes(body, positions, variables))
        roles.own |= {paths[name] for one in roles.extremes for name in one.variables}

    def _check_repeatable(self) -> None:
        body, roles = self._body, self.roles
        is_own = (roles.owns(one.path) for one in body.shared if one.writes)
        operators = {one for one, _ in roles.reductions.values()} | {one.operator for one in roles.sums}
        if not all(is_own) or operators - {"minimum", "maximum"} or roles.struct_sums:
            raise RefusalError(
                f"it keeps the position of `{roles.extremes[0].name}`, and changes more than that",
                "Find the position in a loop of its own.",
            )

    @staticmethod
    def _is_register(path: Path) -> bool:
        return bool(path.root.variable and path.root.variable.is_register)

    def _is_through_a_reference(self, path: Path) -> bool:
        """Compilers differ in what a clause does with C++'s references and with Fortran's pointers."""
        if self._body.function.is_fortran:
            return any(path.loads()) or path.root.kind == "node"
        return path.root.kind != "variable"

    def _private_wholes(self) -> Iterator[tuple[Path, int]]:
        """Fixed arrays and structs of which each iteration needs its own."""
        body = self._body
        for access in (one for one in body.shared if one.writes and not any(one.path.loads())):
            is_storage = not (found := body.scope.spell(Path(access.path.root))) or found.is_shared_storage
            path = access.path.array if is_storage else Path(access.path.root)
            named = body.scope.spell(path)
            if (
                not named
                or named.type.is_number
                or named.type.is_pointer
                or named.is_pointer
                or named.text in self.roles.private
                or any(one.path == path for one in self.roles.scratch)
            ):
                continue
            is_sum = any(one.startswith(f"{named.text}.") for one in self._verdict.reductions)
            is_summed_whole = is_sum and not self._verdict.declared & {named.text}
            is_doubted = named.text in self._verdict.doubted
            is_private = (
                self._is_filled_first(path, named) if is_doubted else named.text in self._verdict.private
            )
            if not is_private or not named.text.isidentifier() or is_summed_whole:
                continue
            if (
                named.type.kind == "array"
                and not named.type.bytes
                and named.text in self._verdict.private_arrays
            ):
                continue  # it gets a pool
            if (
                not named.type.bytes
                or (named.type.is_library and named.type.pointer_offsets)
                or (body.function.is_fortran and named.type.pointer_offsets)
            ):
                raise RefusalError(
                    f"each thread needs a copy of `{named.text}`, whose size is not a constant"
                )
            if named.text not in self._verdict.declared:
                self._check_scratch(path, named)
            self._check_no_routine_names(path, named.text)
            if pooled := large_scratch(body, path, named):
                self.roles.scratch.append(pooled)
            else:
                self.roles.private.append(named.text)
                self.roles.private_bytes += named.type.bytes
            yield path, named.type.bytes

    def _is_filled_first(self, path: Path, named: Named) -> bool:
        """Whether the source shows that an iteration sets each member of a struct before it uses that."""
        return named.type.kind == "record" and all(
            one.type.is_number and self._set_first.always(Spot(path.member(one.offset), one.type.bytes))
            for one in named.type.members
        )

    def _check_scratch(self, path: Path, named: Named) -> None:
        body, function = self._body, self._body.function
        uses = [one for one in body.shared if _is_within(one.path.array, path, named.type.bytes)]
        check_set_first(body, named.text, uses)
        cells = body.code.effects.near(self._whole.cells(path, named.type.bytes))
        if path.root.kind != "variable" or path.root.key is not path.root.variable:  # it outlives the call
            check_unread_elsewhere(body, named.text, cells, named.text not in self._verdict.kept)
            return
        writes = body.code.writes(function).positions(cells)
        end = body.events[-1].position
        for event in function.events[end + 1 :] + (
            function.events[: body.events[0].position] if function.graph.cycle(end) else []
        ):
            if event.kind in ("read", "call") and not cells.isdisjoint(
                body.code.effects.of(function, event).reads
            ):
                first = end if event.position > end else -1
                if not any(first < one <= event.position for one in writes):
                    raise RefusalError(
                        f"`{named.text}` may be read after it, at {body.place(event)}",
                        "Give the loop an array of its own.",
                    )

    def _check_no_routine_names(self, path: Path, name: str) -> None:
        """A clause does not reach into an internal procedure."""
        is_in_frame = any(one.kind == "call" and one.call.frame for one in self._body.events)
        is_framed = is_in_frame and any(
            not one.is_own and one.path.array == path for one in self._body.shared
        )
        if is_framed:
            raise RefusalError(
                f"each thread needs a copy of `{name}`, which a function that it calls uses too",
                "Pass it as an argument.",
            )

    def _variable(self, path: Path, named: Named) -> None:
        name, spot, roles = named.text, Spot(path, named.type.bytes), self.roles
        self._check_no_routine_names(path, name)
        is_declared = name in self._verdict.declared
        is_kept = not is_declared and self._liveness.is_read_from(
            self._body.function, spot, [to for _, to in self._cycle.exits]
        )
        if name in self._counters:
            if is_kept:
                raise RefusalError(
                    f"its counter `{name}` may be read after it", "Use the loop's limit there."
                )
        elif name in self._verdict.scans:
            self._scanned = path, named
        elif name in self._verdict.counters:
            roles.counters.append(second_counter(self._body, name, named.type, self._events[path]))
        elif self._sums.add_complex(path, named):
            pass
        elif operator := self._operator(path, name):
            roles.reductions[name] = operator, named.type
        elif is_kept and self._is_flag(path):
            roles.flags.append(name)
            return
        elif is_kept:
            raise RefusalError(
                f"`{name}` may be read after the loop, or keep a value from one iteration to the next",
                "Use a variable of its own inside the loop.",
            )
        elif self._set_first.always(spot) or (is_declared and name not in self._verdict.starting):
            roles.private.append(name)
        elif self._set_first.or_never(spot, self._events[path]) or is_declared:
            roles.restored.append(named)
        else:
            raise RefusalError(
                f"`{name}` may keep a value from one iteration to the next",
                "Set it in each iteration, on every branch.",
            )
        roles.own.add(path)

    def _place(self, path: Path, named: Named | None, kind: Type) -> None:
        """A member, an element, or what a pointer leads to."""
        body, events = self._body, self._events[path]
        named = self._as_written(events, kind) or named
        operator = self._operator(path, named.text if named else "")
        others = [one for one in body.shared if one.path.array == path.array and one.path.shift != path.shift]
        mentions = self._mentions(named, events)
        if operator and named and mentions and not others and kind.is_number:
            self.roles.sums.append(Sum(named, operator, mentions))
            self.roles.own.add(path)
        elif self._is_flag(path):
            pass
        elif (
            not path.shift
            and not others
            and not any(one.kind == "shift" for one in path.steps)
            and not self._verdict.is_assumed
            and stem(named.text if named else "") in self._verdict.listed
        ):
            raise RefusalError(
                f"`{named.text if named else 'a member'}` at {body.place(events[0])} needs a "
                "clause, which takes only a plain variable",
                "Use a local variable in the loop, and store it afterwards.",
            )

    def _as_written(self, events: list[Event], kind: Type) -> Named | None:
        """In the words with which the loop assigns to it, if they mean the same before the loop."""
        body = self._body
        stores = [one for one in events if one.kind == "write"]
        targets = [target_of(body.listing.statement_of[one.position]) for one in stores]
        if len({words(one) for one in targets}) != 1 or not targets[0][0].is_name or len(targets[0]) < 4:
            return None
        is_alone = all(
            sum(
                it.kind in ("write", "set")
                and bool(it.address.operation != "variable" or it.address.detail.name)
                for it in body.listing.own[body.listing.statement_of[one.position]]
            )
            == 1
            for one in stores
        )
        changed = {path.root.variable.name for path in self._written if path.root.variable and not path.steps}
        changed |= {one.name for one in body.function.variables if one.name and body.declares(one)}
        said = {one.text for one in targets[0][1:]} | {targets[0][0].text} & self._pointer_names
        return (
            Named(body.listing.source.spelling(targets[0]), kind) if is_alone and not said & changed else None
        )

    @property
    def _pointer_names(self) -> set[str]:
        return {
            one.name for one in self._body.function.variables if one.is_register or self._body.declares(one)
        }

    def _mentions(self, named: Named | None, events: list[Event]) -> list[Tokens]:
        """Empty unless each of these events has one in its statement."""
        statements = dict.fromkeys(self._body.listing.statement_of[one.position] for one in events)
        found = [mentions_of(self._body, named.text, one.head) if named else [] for one in statements]
        return [one for some in found for one in some] if all(found) else []

    def _operator(self, path: Path, name: str) -> str:
        """Of a reduction. The profile's word holds for all branches only if the variable has no address."""
        body, events = self._body, self._events[path]
        said = self._verdict.operator(name)
        if said and (
            self._is_register(path) or all(body.observed.has_run(body.listing, one) for one in events)
        ):
            return said
        by_statement = defaultdict(list)
        for event in events:
            by_statement[body.listing.statement_of[event.position]].append(event)
        found = set()
        for some in by_statement.values():
            reads: list[ValueNode] = [one.value for one in some if one.kind in ("get", "read")]
            writes = [one for one in some if one.kind in ("set", "write")]
            is_simple = len(writes) == 1 and len(reads) == 1 and len(some) == 2
            is_simple = is_simple and not is_stepped_in_passing(
                body.listing.statement_of[some[0].position], name
            )
            has_run = said and all(body.observed.has_run(body.listing, one) for one in some)
            found.add(said if has_run else operator_of(body.function, writes[0], reads) if is_simple else "")
        return found.pop() if len(found) == 1 else ""

    def _is_flag(self, path: Path) -> bool:
        """If so, its statements become atomic."""
        events = self._events[path]
        values = {
            self._body.stretch.number(one.value.plain)
            if one.value.plain.operation in ("int", "constant")
            else None
            for one in events
        }
        if len(values) != 1 or None in values or any(one.kind not in ("set", "write") for one in events):
            return False
        self.roles.atomics |= {self._body.listing.statement_of[one.position]: True for one in events}
        return True


def _is_within(path: Path, whole: Path, size: int) -> bool:
    return path.root == whole.root and not any(path.loads()) and 0 <= path.offset - whole.offset < size
