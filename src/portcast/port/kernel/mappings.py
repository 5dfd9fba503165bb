"""Whether a mapping of loops to threads is safe for every input. `edits/nests.py` then writes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from portcast.port.flow.loops import Cycle, comparison, control_of
from portcast.port.kernel.body import Body, MemoryAccess
from portcast.port.kernel.conflicts import Conflicts, has_own_elements, target_of
from portcast.port.kernel.expansions import counters_of, expansions_of, ranged_over
from portcast.port.kernel.kernel import Launch, PortedLoop, Roles
from portcast.port.kernel.roles import RoleFinder
from portcast.port.kernel.verdicts import Clearance, stem
from portcast.port.patch import Model
from portcast.port.refusal import RefusalError
from portcast.port.source.concurrent import is_concurrent
from portcast.port.source.statements import Statement, Tokens, bracketed, split

_JUMPS = {"continue", "cycle", "break", "exit", "goto", "go", "return"}


@dataclass(frozen=True)
class Layout:
    """A mapping by its loops in the source."""

    nest: tuple[Statement, ...]  # those that are collapsed, from the outermost as written
    order: tuple[int, ...] = ()  # the positions in `nest`, from the outermost as it is to run, if not these
    lanes: tuple[tuple[Statement, ...], ...] = ()  # nests that the threads of a team share out
    parts: tuple[tuple[Statement, ...], ...] = ()  # nests that each get a launch, collapsed with `nest`
    is_top_in_thread: bool = False  # it moves inside the others, and is not collapsed


class Mapper:
    """The loops of one kernel. Each is judged once, for any number of mappings."""

    def __init__(self, body: Body, model: Model) -> None:
        self._body, self._model, self._listing = body, model, body.listing
        self.roles = cache(self._roles)

    def _roles(self, loop: Statement) -> Roles:
        body = self._body.inner(loop)
        if loop.kind != "loop":  # the language makes the elements of an array statement independent
            return Roles()
        verdict, counters = Clearance(body), counters_of(body)
        if not counters:
            raise RefusalError(
                f"the loop at {self._listing.where(loop)} does not have the form of a counted loop",
                "Give it one counter, and a limit that does not change.",
            )
        self._check_count(body, counters)
        roles = RoleFinder(body, verdict, counters).roles
        if not is_concurrent(loop):
            Conflicts(body, verdict, roles)
        return roles

    def _check_count(self, body: Body, counters: list[str]) -> None:
        """It must be known as the loop starts."""
        loop, cycle = body.statement, Cycle(self._listing, body.statement)
        where = self._listing.where(loop)
        if len(cycle.exits) != 1:
            raise RefusalError(
                f"the loop at {where} can be left early", "Let it run to its end, and set a flag."
            )
        for one in (it for child in loop.children for it in child.walk() if it.kind == "simple"):
            if (
                [it.text for it in target_of(one)] in [[name] for name in counters]
                and len(one.head) > 2
                and not ranged_over(body, loop)
            ):
                raise RefusalError(f"{self._listing.where(one)} changes the counter of the loop at {where}")
        if not body.function.is_fortran and not ranged_over(body, loop):
            sides = comparison(cycle.test.value).inputs
            if not any(
                (body.stretch.path(one) if one.is_pointer else body.stretch.number(one)).is_steady
                for one in sides
            ) and not self._has_fixed_limit(body):
                raise RefusalError(
                    f"the limit of the loop at {where} may change inside it", "Put it in a variable first."
                )

    def _has_fixed_limit(self, body: Body) -> bool:
        """The profile has seen that what the loop writes is not its limit."""
        head = self._listing.own.get(body.statement, [])
        reads = [one for one in body.shared if one.event in head]
        written = {one.path.pointer for one in body.shared if one.writes and one.path.array == one.path}
        assigned = {one.address.detail for one in body.events if one.kind == "set" and one not in head}
        is_assigned = any(one.kind == "get" and one.address.detail in assigned for one in head)
        return not is_assigned and not any(
            one.writes
            or (one.path.pointer in written and one.path in {it.path for it in body.shared if it.writes})
            for one in reads
        )

    def kernel(self, layout: Layout) -> PortedLoop:
        kernel, nest = PortedLoop(self._listing, self._body.statement), list(layout.nest)
        if layout.parts:
            kernel.launches = self._split(nest, layout.parts)
        elif layout.is_top_in_thread:
            kernel.launches = [self._top_in_thread(nest, layout.order)]
        else:
            kernel.launches = [self._collapsed("teams" if layout.lanes else "threads", nest, layout.order)]
            kernel.launches += [self._lanes(kernel.launches[0], list(chain)) for chain in layout.lanes]
        for loop in (one for launch in kernel.launches for one in launch.loops):
            if loop.kind != "loop" or is_concurrent(loop):
                kernel.expansions[loop] = expansions_of(self._body, loop)
        return kernel

    def _collapsed(self, level: str, loops: list[Statement], order: Sequence[int] = ()) -> Launch:
        roles = self.roles(loops[0])
        launch = Launch(level, loops, replace(roles, atomics=dict(roles.atomics)), list(order))  # type: ignore[arg-type]
        for outer, inner in pairwise(loops):
            if (
                inner.parent is not outer
                or is_concurrent(outer)
                or ranged_over(self._body, outer)
                or ranged_over(self._body, inner)
            ):
                raise RefusalError(
                    f"the loop at {self._listing.where(inner)} is not directly inside the one around it"
                )
            self._join(launch.roles, self.roles(inner), inner)
            self._move_between(launch, outer, inner)
            self._check_fixed_limits(loops[0], inner)
        if order and (
            launch.moved
            or any(
                one.kind != "loop"
                or is_concurrent(one)
                or one.head[1].text.isdecimal()
                or one.head[1].text == ":"
                for one in loops
            )
        ):
            raise RefusalError("its loops have code between them, or labels")
        if (
            len(loops) > 1
            and _JUMPS & loops[-1].names & {"cycle"}
            and any(one.head[1].text == ":" and one.head[0].text in loops[-1].names for one in loops[:-1])
        ):
            raise RefusalError("an inner loop jumps to the end of an outer one")
        if len(loops) > 1 and self._model == "openacc" and not self._indexes_an_array(loops):
            raise RefusalError(
                "GCC's OpenACC counts collapsed loops in an `int`, and no array bounds this count"
            )
        return launch

    def _indexes_an_array(self, loops: list[Statement]) -> bool:
        varying = max(
            (len([it for it in one.path.shift.atoms if not it.is_steady]) for one in self._body.shared),
            default=0,
        )
        return varying >= len(loops) or (
            any(one.writes and not one.path.is_steady for one in self._body.inner(loops[-1]).shared)
            and not (self.roles(loops[0]).atomics or self.roles(loops[0]).called_atomics)
        )

    def _join(self, outer: Roles, inner: Roles, loop: Statement) -> None:
        """The outer loop's clauses must also serve the iterations of the inner one."""
        own = {*outer.private, *(one.text for one in outer.restored)}
        own |= {one.name for one in self._body.function.variables if one.name and self._body.declares(one)}
        is_served = (
            set(inner.private) <= own | set(counters_of(self._body.inner(loop)))
            and {one.text for one in inner.restored} <= {one.text for one in outer.restored}
            and inner.reductions.items() <= outer.reductions.items()
            and {(one.named.text, one.operator) for one in inner.sums}
            <= {(one.named.text, one.operator) for one in outer.sums}
            and {one.name for one in inner.struct_sums} <= {one.name for one in outer.struct_sums}
            and {one.named.text for one in inner.scratch} <= {one.named.text for one in outer.scratch}
            and {one.name for one in inner.counters} <= {one.name for one in outer.counters}
            and {one.name for one in inner.extremes} <= {one.name for one in outer.extremes}
            and not inner.scan
            and set(inner.flags) <= set(outer.flags)
        )
        if not is_served:
            raise RefusalError(
                f"the loop at {self._listing.where(loop)} needs other clauses than the one around it"
            )
        outer.atomics |= inner.atomics
        outer.called_atomics = outer.called_atomics | inner.called_atomics

    def _move_between(self, launch: Launch, outer: Statement, inner: Statement) -> None:
        """Each thread repeats the statements before the inner loop, so they may set only its variables."""
        children = [one for one in outer.children if one not in self._body.asides.moved]
        before = children[: children.index(inner)]
        why = f"the code beside the loop at {self._listing.where(inner)} cannot move into the inner one"
        counters = {name for loop in launch.loops for name in counters_of(self._body.inner(loop))}
        if children[-1] is not inner:
            raise RefusalError(why)
        innermost = self._body.inner(launch.loops[-1])
        changed = {one.address.detail.name for one in innermost.events if one.kind == "set"}
        changed |= {
            one.path.root.variable.name
            for one in innermost.shared
            if one.writes and one.path.root.variable and not one.path.shift
        }
        written = self._body.code.effects.near(
            cell
            for one in self._body.shared
            if one.writes and one.path not in launch.roles.own
            for cell in one.cells
        )
        for one in before:
            events = self._listing.events(one)
            if one.kind == "declaration" and not events and one.names & counters:
                launch.hoisted.append(one)
                continue
            accesses = [it for it in self._body.shared if it.event in events]
            sets = {it.address.detail.name for it in events if it.kind == "set"} | {
                words.text for words in target_of(one)[:1] if one.kind == "simple"
            }
            is_pure = all(
                it.path in launch.roles.own
                if it.writes
                else written.isdisjoint(it.cells) or self._is_other_array(it)
                for it in accesses
            )
            is_private = not sets & {*launch.roles.reductions, *launch.roles.flags, *changed} and not any(
                it.mentions
                for it in launch.roles.sums
                if any(one.start <= at[0].start < one.end for at in it.mentions)
            )
            if (
                not is_pure
                or not is_private
                or _JUMPS & one.names
                or one.is_pinned
                or one.directives
                or inner.kind != "loop"
                or launch.loops[-1].kind != "loop"
            ):
                raise RefusalError(why)
            launch.moved[one] = launch.loops[-1]

    def _is_other_array(self, access: MemoryAccess) -> bool:
        """Fortran does not let an array that changes have two names."""
        return self._body.function.is_fortran and all(
            one.path.array != access.path.array for one in self._body.shared if one.writes
        )

    def _check_fixed_limits(self, top: Statement, inner: Statement) -> None:
        """Not every compiler collapses a triangle."""
        body, control = self._body.inner(top), control_of(inner, self._body.function.is_fortran)
        counters = set(counters_of(body.inner(inner)))
        tokens = (
            [*control.first, *control.limit, *control.step]
            if control
            else inner.head
            if is_concurrent(inner)
            else _range_tokens(inner)
        )
        changed = (
            {one.address.detail.name for one in body.events if one.kind == "set"}
            | set(self.roles(top).private)
            | set(counters_of(body))
        )
        own = self._listing.own.get(inner, []) if inner.kind == "loop" else []
        moves = any(not one.writes and one.event in own and not one.path.is_steady for one in body.shared)
        written = {one.path for one in body.shared if one.writes and one.event not in own}
        reads = (one for one in body.shared if one.event in own and one.path in written and not one.writes)
        named = (body.scope.spell(one.path, "integer") for one in reads)
        is_written = any(not one or one.text not in counters for one in named)
        if moves or is_written or {one.text for one in tokens} & (changed - counters):
            raise RefusalError(f"a limit of the loop at {self._listing.where(inner)} changes inside it")

    def _lanes(self, teams: Launch, loops: list[Statement]) -> Launch:
        lanes = self._collapsed("lanes", loops)
        if loops[0].shares_end or (loops[0].is_pinned):
            raise RefusalError(f"the loop at {self._listing.where(loops[0])} shares its end, or has a label")
        summed = [one for it in lanes.roles.sums for one in it.mentions]
        is_atomic = any(one.start <= at[0].start < one.end for one in teams.roles.atomics for at in summed)
        is_outer = any(at in it.mentions for it in teams.roles.sums for at in summed)
        if (
            lanes.roles.flags
            or is_atomic
            or is_outer
            or lanes.hoisted
            or any(one.operator != "sum" for one in lanes.roles.sums)
            or (lanes.roles.struct_sums and teams.roles.struct_sums)
        ):
            raise RefusalError("its lanes would need more than private variables and reductions")
        teams.roles.atomics |= lanes.roles.atomics
        return lanes

    def _split(self, nest: list[Statement], parts: Sequence[Sequence[Statement]]) -> list[Launch]:
        whole = self._collapsed("threads", nest)
        if nest[-1].children != [one[0] for one in parts] or whole.moved or whole.hoisted:
            raise RefusalError("it has other code beside its inner loops")
        if any(
            one.kind != "loop"
            or is_concurrent(one)
            or (self._body.function.is_fortran and (one.head[1].text == ":" or one.head[1].text.isdecimal()))
            for one in nest
        ):
            raise RefusalError("its loops have labels")
        roles, launches = whole.roles, []
        if roles.restored or roles.reductions or roles.sums or roles.struct_sums or roles.flags:
            raise RefusalError("its inner loops need other clauses than private ones")
        for chain in parts:
            own = {*self.roles(chain[0]).private, *counters_of(self._body.inner(chain[0]))}
            if handed := (set(roles.private) & chain[0].names) - own:
                raise RefusalError(f"one of its inner loops may hand `{min(handed)}` on to the next")
            launch = Launch(
                "threads",
                [*nest, *chain],
                replace(
                    roles,
                    private=[one for one in roles.private if one in chain[0].names],
                    atomics=dict(roles.atomics),
                ),
            )
            inner = self._collapsed("threads", list(chain))
            self._join(launch.roles, inner.roles, chain[0])
            for loop in chain:
                self._check_fixed_limits(nest[0], loop)
            if inner.hoisted:
                raise RefusalError("it has other code beside its inner loops")
            launches.append(replace(launch, moved=inner.moved))
        return launches

    def _top_in_thread(self, nest: list[Statement], order: Sequence[int]) -> Launch:
        """Each thread then has the sums in its own elements to itself."""
        launch, body = self._collapsed("threads", nest, order), self._body
        roles, counters = launch.roles, [name for loop in nest[1:] for name in counters_of(body.inner(loop))]
        if roles.restored or roles.reductions or roles.sums or roles.struct_sums or roles.flags:
            raise RefusalError("its outermost loop needs clauses that it cannot have inside the others")
        for one in (
            one
            for one in body.shared
            if one.writes and one.path not in roles.own and one.path.array not in roles.own
        ):
            name = stem(
                self._listing.source.spelling(target_of(self._listing.statement_of[one.event.position]))
            ).rpartition(".")[2]
            if not one.is_own or not all(has_own_elements(body, name, counter) for counter in counters):
                raise RefusalError(f"what {body.place(one.event)} changes may not belong to one thread")
        top = control_of(nest[0], body.function.is_fortran)
        private = [*roles.private, *([top.counter] if top and not top.declares else [])]
        return replace(launch, roles=replace(roles, atomics={}, private=private), kept_inside=1)


def _range_tokens(statement: Statement) -> Tokens:
    """Those of an array statement that stand beside a colon."""
    lists = (bracketed(statement.tokens, at) for at, one in enumerate(statement.tokens) if one.text == "(")
    return [
        one for listed in lists for part in split(listed, ",") if len(split(part, ":")) > 1 for one in part
    ]
