"""From a statement and a layout to the whole description of its kernel."""

from copy import copy
from functools import cached_property

from portcast.port.facts.types import Variable
from portcast.port.flow import library
from portcast.port.flow.code import Listing
from portcast.port.flow.shapes import may_change_shape
from portcast.port.flow.stretch import address_of
from portcast.port.kernel.body import Body
from portcast.port.kernel.expansions import range_parts, ranged_over
from portcast.port.kernel.followed import UNIFIED
from portcast.port.kernel.given import Giver, is_ever_changed, statics_of
from portcast.port.kernel.handles import Handles
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.kernel.mappings import Layout, Mapper
from portcast.port.kernel.roles import mentions_of
from portcast.port.kernel.threads import replace_directives
from portcast.port.observed import Observed
from portcast.port.patch import MemoryMode, Model
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement


def _keep_atomics(kernel: PortedLoop) -> None:
    """The user's own are OpenMP's, which OpenACC's flags leave out."""
    roles, code = kernel.launches[0].roles, kernel.listing.code
    called = filter(None, map(code.listing_if_any, kernel.routines))
    for listing, top in ((kernel.listing, kernel.statement), *((one, one.root) for one in called)):
        for statement, said in ((one, it) for one in top.walk() for it in one.directives):
            if said.is_end or not said.words.startswith("omp atomic"):
                continue
            if said.names[1:] in ([], ["update"]) and listing is not kernel.listing:
                roles.called_atomics[statement] = listing
            elif said.names[1:] in ([], ["update"], ["write"]) and listing is kernel.listing:
                roles.atomics[statement] = "write" in said.names
            else:
                raise RefusalError(
                    f"{listing.where(statement)} has an `atomic` with clauses", "Use `--model openmp`."
                )


def _point_to_unmappable(body: Body, kernel: PortedLoop) -> None:
    """With unified memory, a pointer serves for any object."""
    own = {path.root.variable for launch in kernel.launches for path in launch.roles.own}
    hidden = {one.name for one in body.function.variables if one.name and body.declares(one)}
    for name, variable in body.scope.variables.items():
        kind = variable.type.target if variable.type.kind == "reference" else variable.type
        is_shared = variable not in own and name not in hidden
        if is_shared and not kind.is_mappable:
            mentions = [one for one in mentions_of(body, name) if not body.checked.leaves_out(one)]
            mentions = [one for one in mentions if not body.asides.hold(one)]
            kernel.pointed |= {name: mentions} if mentions else {}


def _without_scratch(body: Body, kernel: PortedLoop) -> Body:
    """An accessor of its scratch is no longer called, and takes nothing from outside."""
    pooled = {one.path for one in kernel.launches[0].roles.scratch}
    calls = (one for one in body.events if one.kind == "call" and one.value.is_pointer)
    gone = {one for one in calls if pooled and body.stretch.path(one.value).pointer in pooled}
    if not gone:
        return body
    rest = copy(body)
    rest.events = [one for one in body.events if one not in gone]
    rest.shared = [one for one in body.shared if one.event not in gone]
    return rest


class Describer:
    def __init__(
        self, listing: Listing, statement: Statement, observed: Observed, model: Model, memory: MemoryMode
    ) -> None:
        self._model, self._memory, self._body = model, memory, Body(listing, statement, observed)
        self._mapper = Mapper(self._body, model)
        self._leave_out_what_is_rewritten()

    def _leave_out_what_is_rewritten(self) -> None:
        """An assignment that keeps its shape allocates nothing."""
        body = self._body
        if (
            body.statement.kind == "simple"
            and body.function.is_fortran
            and not may_change_shape(body.listing, body.statement)
        ):
            calls = (
                one
                for one in body.events
                if one.kind == "call" and not body.code.pointers.callees(body.function, one)
            )
            dropped = {
                one
                for one in calls
                if library.size_arguments(one)
                or library.frees(one)
                or one.symbol.startswith(("_gfortran_runtime_error", "_gfortran_os_error"))
            }
            body.events = [one for one in body.events if one not in dropped]

    @cached_property
    def _checked(self) -> None:
        body, statement = self._body, self._body.statement
        if (
            statement.is_pinned
            or statement.shares_end
            or any(
                one.is_pinned
                and one.keyword != "case"
                and not body.listing.events(one)
                and one.kind == "simple"
                and body.function.is_fortran
                and one.keyword != "continue"
                for one in statement.walk()
            )
        ):
            raise RefusalError(
                "it has a label, shares its end with another loop, or has lines that only OpenMP compiles",
                "Give the loop lines of its own.",
            )
        if body.listing.is_pure:
            raise RefusalError(
                "its procedure is pure, and may hold no directive", "Take out `pure` or `elemental`."
            )
        if any(one.keyword == "include" for one in statement.walk()):
            raise RefusalError("it includes another file")
        if statement.kind == "loop" or body.function.is_fortran:
            body.routines  # noqa: B018 (it raises for what no device can run)

    def kernel(self, layout: Layout) -> PortedLoop:
        self._checked  # noqa: B018
        body, kernel = self._body, self._mapper.kernel(layout)
        kernel.on_host += body.asides.on_host
        replace_directives(kernel)
        if body.statement.kind == "loop" or body.function.is_fortran:
            kernel.routines = body.routines
        giver = Giver(body, kernel, self._model, self._memory)
        self._add_statics(kernel, giver.keys)
        if self._model == "openacc":
            _keep_atomics(kernel)
        if self._memory == "explicit":
            Handles(_without_scratch(body, kernel), kernel)
            giver.add_handles()
        else:
            _point_to_unmappable(body, kernel)
        for loop in (one for launch in kernel.launches for one in launch.loops if range_parts(one)):
            if named := ranged_over(body, loop):
                kernel.ranged.setdefault(loop, named)
        return kernel

    def _keeps_its_first_value(self, variable: Variable) -> bool:
        """The compiler gives a device such a static variable along with its function."""
        return not variable.type.pointer_offsets and not is_ever_changed(self._body.code, variable)

    def _add_statics(self, kernel: PortedLoop, given: set[object]) -> None:
        """Each that is not given as an argument needs a copy of its own on the device."""
        changed = {
            one.path.root
            for one in self._body.shared
            if one.writes and one.path.is_steady and not any(one.path.loads())
        }
        changed |= {path.root for one in kernel.launches for path in one.roles.own}
        for routine in kernel.routines:
            for variable in (one for one in statics_of(self._body.code, routine) if one.key not in given):
                said = f"`{routine.name}`, which it calls, uses `{variable.name}`"
                if variable.is_constant and (variable.is_local or routine.is_library):
                    continue
                if variable.is_local and not variable.is_common and self._keeps_its_first_value(variable):
                    continue
                if variable.is_common or variable.is_local or routine.is_library:
                    raise RefusalError(
                        f"{said}, which is {'a common block' if variable.is_common else 'static'}",
                        "Pass it as an argument.",
                    )
                if address_of(variable).root in changed:
                    raise RefusalError(
                        f"{said}, which the loop changes", "Pass a variable of the loop's own instead."
                    )
                if (
                    self._memory == "explicit"
                    and variable.type.pointer_offsets
                    and any(
                        one.path.root.variable
                        and one.path.root.variable.key == variable.key
                        and any(one.path.loads())
                        and not one.is_own
                        for one in self._body.shared
                    )
                ):
                    raise RefusalError(
                        f"{said}, which is not plain data", f"Pass it as an argument. Or: {UNIFIED}"
                    )
                if (
                    self._model == "openacc"
                    and routine.is_fortran
                    and (
                        variable.is_constant or (self._memory == "explicit" and variable.type.kind != "array")
                    )
                ):
                    raise RefusalError(
                        f"{said}, which GCC's OpenACC cannot update",
                        "Pass it as an argument, or use `--model openmp`.",
                    )
                kernel.statics[variable] = routine
            if routine.arguments.get(-1):
                raise RefusalError(
                    f"`{routine.name}`, which it calls, uses the variables of its host procedure",
                    "Pass them as arguments.",
                )
