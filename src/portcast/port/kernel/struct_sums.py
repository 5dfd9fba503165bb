"""Sums of complex numbers and of structs, which become a reduction for each member."""

import re
from collections.abc import Mapping

from portcast.port.facts.code import Event
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named
from portcast.port.kernel.accumulators import only_adds
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import Roles, StructSum
from portcast.port.kernel.verdicts import Clearance
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement, words

_DESIGNATOR = re.compile(r"\w+(\([^()]*\))?(%\w+(\([^()]*\))?)*")


def stores_a_class_table(event: Event) -> bool:
    """gfortran hands a `class` dummy the address of its type's procedures, which a device lacks."""
    value = event.value.plain
    return event.kind == "write" and value.operation == "variable" and "__vtab_" in value.detail.symbol


class StructSums:
    """Each method adds to the roles, and gives whether the variable is such a sum."""

    def __init__(
        self, body: Body, verdict: Clearance, events: Mapping[Path, list[Event]], roles: Roles
    ) -> None:
        self._body, self._verdict, self._events, self._roles = body, verdict, events, roles

    def _statements_with(self, path: Path) -> list[Statement]:
        """That use any part of this variable."""
        body = self._body
        events = [*self._events[path], *(one.event for one in body.shared if one.path.root == path.root)]
        return list(dict.fromkeys(body.listing.statement_of[one.position] for one in events))

    def add_complex(self, path: Path, named: Named) -> bool:
        """Only Fortran's clauses take one."""
        kind, statements = named.type, self._statements_with(path)
        is_complex = kind.kind == "complex" or (kind.is_library and kind.tag == "complex")
        if not is_complex or self._body.function.is_fortran:
            return False
        if not all(only_adds(one, named.text) for one in statements):
            return False
        self._roles.struct_sums.append(
            StructSum(named.text, [("real", kind), ("imag", kind)], statements, True)
        )
        return True

    def add_struct(self, path: Path) -> bool:
        """As in `force += pull`, if the profile has seen each member that it changes be a sum."""
        body, whole = self._body, Path(path.root)
        if not (variable := self._whole(path)):
            return False
        name = variable.text
        if any(one.name == name for one in self._roles.struct_sums):
            return True
        uses = [one for one in body.shared if one.path.root == path.root]
        statements = self._statements_with(path)
        if self.add_complex(whole, variable):
            self._roles.own.add(whole)
            return True
        is_assigned = any(one.writes and one.type.kind == "record" for one in uses)
        offsets = (
            [one.offset for one in variable.type.members]
            if is_assigned
            else [one.path.offset for one in uses]
        )
        members = [variable.type.member_at(at) for at in sorted(set(offsets))]
        is_sum = all(
            one
            and one.type.kind in ("integer", "real", "logical")
            and not one.is_private
            and self._verdict.reductions.get(f"{name}.{one.name}")
            == ("or" if one.type.kind == "logical" and body.function.is_fortran else "sum")
            for one in members
        )
        is_method = (
            body.function.unit.language == "c++"
            and not is_assigned
            and any(one.kind == "call" for one in self._events[path])
        )
        is_operator = all(only_adds(one, name) for one in statements)
        if not is_sum or not all(one.has_run for one in uses) or not (is_operator or is_method):
            return False
        if any(one.kind != "simple" or one.is_pinned for one in statements):
            return False
        made = StructSum(name, [(one.name, one.type) for one in members if one], statements)
        made.is_by_member = body.function.is_fortran and all(
            self._adds_members(one, made) for one in statements
        )
        events = (one for statement in statements for one in body.listing.events(statement))
        if not made.is_by_member and any(map(stores_a_class_table, events)):
            raise RefusalError(
                f"the `+` of `{name}` takes `class` arguments, and may do more than add their members",
                "Add each member in a statement of its own.",
            )
        self._roles.struct_sums.append(made)
        self._roles.own.add(whole)
        return True

    def _whole(self, path: Path) -> Named | None:
        """The variable or Fortran dummy of which this is a part, if that is a struct."""
        root, function = path.root, self._body.function
        if any(path.loads()):
            return None
        if root.kind == "variable" and root.variable:
            found: Named | None = Named(root.variable.name, root.variable.type)
        else:
            found = (
                self._body.scope.spell(Path(root))
                if root.kind == "argument" and function.is_fortran
                else None
            )
        return found if found and found.text and found.type.kind == "record" else None

    def _adds_members(self, statement: Statement, struct: StructSum) -> bool:
        """Whether it is `total = total + term`, with an operator that only adds each member to its like."""
        body, tokens = self._body, statement.tokens
        calls = [one for one in body.listing.events(statement) if one.kind == "call"]
        callees = [one for call in calls for one in body.code.pointers.callees(body.function, call)]
        listing = body.code.listing_if_any(callees[0]) if len(calls) == len(callees) == 1 else None
        if not listing or tokens[3].text != "+" or len(names := listing.function.parameters) != 2:
            return False
        if not _DESIGNATOR.fullmatch(words(tokens[4:])):
            return False
        said = sorted(words(one.tokens) for one in listing.root.children if listing.events(one))
        result = said[0].partition("%")[0] if said else ""
        operators = {member: ".or." if kind.kind == "logical" else "+" for member, kind in struct.members}
        return said == sorted(
            f"{result}%{member}=" + operator.join(f"{one.name}%{member}" for one in names)
            for member, operator in operators.items()
        )
