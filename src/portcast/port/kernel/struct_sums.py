"""Sums of complex numbers and of structs, which become a reduction for each member."""

from collections.abc import Mapping

from portcast.port.facts.code import Event
from portcast.port.flow.formulas import Path
from portcast.port.flow.scope import Named
from portcast.port.kernel.accumulators import only_adds
from portcast.port.kernel.body import Body
from portcast.port.kernel.kernel import Roles, StructSum
from portcast.port.kernel.verdicts import Clearance
from portcast.port.source.statements import Statement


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
        body, variable = self._body, path.root.variable
        if (
            not variable
            or variable.type.kind != "record"
            or path.root.kind != "variable"
            or any(path.loads())
        ):
            return False
        if any(one.name == variable.name for one in self._roles.struct_sums):
            return True
        uses = [one for one in body.shared if one.path.root == path.root]
        statements, whole = self._statements_with(path), Path(path.root)
        if self.add_complex(whole, Named(variable.name, variable.type)):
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
            and self._verdict.reductions.get(f"{variable.name}.{one.name}")
            == ("or" if one.type.kind == "logical" and body.function.is_fortran else "sum")
            for one in members
        )
        is_method = (
            body.function.unit.language == "c++"
            and not is_assigned
            and any(one.kind == "call" for one in self._events[path])
        )
        is_operator = all(only_adds(one, variable.name) for one in statements)
        if not is_sum or not all(one.has_run for one in uses) or not (is_operator or is_method):
            return False
        if any(one.kind != "simple" or one.is_pinned for one in statements):
            return False
        self._roles.struct_sums.append(
            StructSum(variable.name, [(one.name, one.type) for one in members if one], statements)
        )
        self._roles.own.add(whole)
        return True
