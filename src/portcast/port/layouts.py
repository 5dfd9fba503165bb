"""From the profile's nests and the advice's mappings to the statements of the source, and their kernels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

from portcast.forecast.mappings import ThreadMapping, plain
from portcast.port.facts.code import Function
from portcast.port.flow import library
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.results import gives_an_array
from portcast.port.kernel.algorithms import Algorithm
from portcast.port.kernel.array_functions import array_function
from portcast.port.kernel.body import Body
from portcast.port.kernel.describe import Describer
from portcast.port.kernel.inner_statements import rewrite_inner_statements
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.kernel.mappings import Layout
from portcast.port.kernel.passes import read_on_host
from portcast.port.kernel.twins import functions_of, twin_kernels
from portcast.port.libraries.sites import BY_HAND, calls_a_library, library_calls, library_kernel
from portcast.port.observed import Observed, Where, where
from portcast.port.patch import MemoryMode, Model
from portcast.port.refusal import RefusalError
from portcast.port.source.masks import has_a_reduction, is_where, outermost_mask
from portcast.port.source.statements import Statement, split
from portcast.profiler.profile import Nest
from portcast.profiler.profile.tree import NestTree

_FEW_CALLS = 0.05  # the share of an array-valued function's calls that may stay on the host


@dataclass(frozen=True)
class Described:
    kernels: list[PortedLoop]  # for each statement on its line, in each instance of its function
    mapping: ThreadMapping
    why_simpler: str


class Layouts:
    def __init__(
        self, code: Code, observed: Observed, tree: NestTree, model: Model, memory: MemoryMode
    ) -> None:
        self._code, self._observed, self._tree, self._model, self._memory = (
            code,
            observed,
            tree,
            model,
            memory,
        )
        self._describer, self._statements = cache(self._new_describer), cache(self._statements_at)
        self._known: dict[tuple[ThreadMapping, ...], Described | RefusalError] = {}

    def _new_describer(self, listing: Listing, statement: Statement) -> Describer:
        return Describer(listing, statement, self._observed, self._model, self._memory)

    @cached_property
    def _functions(self) -> dict[str, list[Function]]:
        """By the user's file."""
        found = defaultdict(list)
        for function in (one for one in self._code.pointers.copies if not one.is_library):
            source = self._code.sources.get(function.place.file)
            found[source.name if source else function.place.file].append(function)
        return found

    def _calls_at(self, place: Where) -> list[tuple[Listing, Statement]]:
        """The statements that call a library on this line."""
        calling = (one for one in self._functions.get(place[0], ()) if calls_a_library(self._code, one))
        found = [
            (listing, one)
            for listing in filter(None, map(self._code.listing_if_any, calling))
            for one in listing.root.walk()
            if library_calls(listing, one) and place in self._observed.places(listing, one)
        ]
        if not found:
            raise RefusalError("no statement on its line calls the library by name", BY_HAND)
        return found

    def _statements_at(self, place: Where) -> list[tuple[Listing, Statement]]:
        """The outermost that repeat anything, among those whose head is on this line."""
        file, line = place
        found, errors = [], []
        for function in self._functions.get(file, ()):
            source = self._code.sources.get(function.place.file)
            first, last = (
                (source.own_line(one.line) if source else one.line) for one in (function.place, function.end)
            )
            is_open = function.is_fortran and first == last < line  # gfortran gives some procedures no end
            try:
                listing = (
                    self._code.listing(function) if first <= line <= last or not last or is_open else None
                )
            except RefusalError as error:
                errors += [error] if function.symbol != "main" or not function.is_fortran else []
                continue
            here = (
                [
                    one
                    for one in listing.root.walk()
                    if one.parent
                    and (one.kind != "block" or is_where(one))
                    and place in self._observed.places(listing, one)
                    and listing.events(one)
                ]
                if listing
                else []
            )
            found += [(listing, one) for one in _outermost(listing, here)] if listing else []
        found = [one for one in found if not any(_is_in_a_lambda_of(one, it) for it in found)]
        if not found:
            if file not in self._functions or file in self._code.sources.records:
                self._code.sources[file]  # it raises if the file is the cause
            raise (
                errors[0]
                if errors
                else RefusalError(
                    "no statement of a function that the main program calls starts on its line",
                    "Give it a line of its own, outside any macro.",
                )
            )
        return found

    def describe(self, options: Sequence[ThreadMapping], check: Callable[[PortedLoop], None]) -> Described:
        """With the first of these mappings that can be written, or else a simpler one."""
        if (key := tuple(options)) not in self._known:
            try:
                self._known[key] = self._describe(options, check)
            except RefusalError as error:
                self._known[key] = error
            except RecursionError:
                self._known[key] = RefusalError("its code is nested too deeply to follow")
        if isinstance(found := self._known[key], RefusalError):
            raise found
        return found

    def _describe(self, options: Sequence[ThreadMapping], check: Callable[[PortedLoop], None]) -> Described:
        top = self._tree.nests[options[0].top]
        if top.call:
            kernels: list[PortedLoop] = [library_kernel(*one) for one in self._calls_at(where(top))]
            for one in kernels:
                check(one)
            return Described(kernels, options[0], "")
        if inner := next((one.call for one in self._tree.within(top) if one.call), None):
            raise RefusalError(
                f"it calls `{inner.symbol}`, and a patch has no batches of library calls",
                "Write the batched call that the advice names.",
            )
        if any(gives_an_array(one.function) for one, _ in self._statements(where(top))):
            return self._through_callers(top, check)
        grid, errors = plain(self._tree, top).grid, []
        shorter = [ThreadMapping(top.id, "plain", grid[:length]) for length in range(len(grid), 0, -1)]
        for mapping in [
            *dict.fromkeys(one for one in (*options, *shorter) if one != shorter[-1] or one == options[0]),
            shorter[-1],
        ]:
            try:
                kernels = [
                    self._kernel(*one, self._layout(mapping, *one)) for one in self._statements(where(top))
                ]
                for one in kernels:
                    check(one)
                kernels = _widest_first(kernels)
            except RefusalError as error:
                errors.append(error)
                continue
            is_whole = kernels[0].statement in kernels[0].expansions
            return Described(
                kernels,
                self._on_its_line(top, kernels[0]) if is_whole else mapping,
                errors[0].reason if errors and not is_whole else "",
            )
        raise errors[-1]

    def _kernel(self, listing: Listing, statement: Statement, layout: Layout) -> PortedLoop:
        """With what its array syntax or its algorithm needs."""
        kernel = self._describer(listing, statement).kernel(layout)
        if listing.function.is_fortran:
            body = Body(listing, statement, self._observed)
            rewrite_inner_statements(body, kernel)
            kernel.on_host += read_on_host(body, kernel.expansions.get(statement, ()))
            twins = {one.function for one in functions_of(kernel)}
            kernel.routines = {one: some for one, some in kernel.routines.items() if one not in twins}
        for one in (it for it in kernel.expansions.get(statement, ()) if isinstance(it, Algorithm)):
            kernel.routines, kernel.on_host = one.routines, one.on_host
            kernel.values += [value for callee in one.callees for value in callee.values]
        return kernel

    def _through_callers(self, top: Nest, check: Callable[[PortedLoop], None]) -> Described:
        """A loop in an array-valued function is ported with the statements that call it."""
        code, (listing, statement) = self._code, self._statements(where(top))[0]
        function = code.shared(array_function, listing.function)
        inner = code.shared(twin_kernels, function, self._observed, self._model)
        if not (own := next((one for one in inner if one.statement is statement), None)):
            raise RefusalError("it is not an outermost loop of its function, which gives an array")
        calls = ((code.listing(caller), call) for caller, call in code.pointers.callers(listing.function))
        callers = {(its, outermost_mask(its.statement_of[call.position])) for its, call in calls}
        runs = {one: self._observed.runs(*one) for one in callers}
        kernels, left = [], 0.0
        for its, caller in sorted(callers, key=lambda one: (one[0].source.name, one[1].start)):
            if runs[its, caller] <= _FEW_CALLS * sum(runs.values()) - left:
                left += runs[its, caller]
                continue
            try:
                if caller.kind == "loop":
                    raise RefusalError("it is in the head of a loop")
                kernels.append(self._kernel(its, caller, Layout((caller,))))
                check(kernels[-1])
            except RefusalError as error:
                said = f"its function gives an array to {its.where(caller)}, which stays since {error.reason}"
                raise RefusalError(said, error.by_hand) from None
        if not kernels:
            raise RefusalError("its function gives an array, and the profile does not show which calls ran")
        last = own.launches[0].loops[-1]
        depth = len(own.launches[0].loops) + sum(
            len(one.ranges) - 1 for one in own.expansions.get(last, ())[:1]
        )
        return Described(
            kernels, ThreadMapping(top.id, "plain", plain(self._tree, top).grid[: max(1, depth)]), ""
        )

    def _layout(self, mapping: ThreadMapping, listing: Listing, top: Statement) -> Layout:
        if top.kind != "loop":
            return Layout((top,))
        ids = sorted({mapping.top, *mapping.grid})  # parents come first
        found = {
            one: self._statement(one, mapping.top, listing, top)
            for one in (*ids, *(it for chain in mapping.inner for it in chain))
        }
        nest = tuple(dict.fromkeys(found[one] for one in ids))
        order = tuple(dict.fromkeys(nest.index(found[one]) for one in mapping.grid))
        inner = tuple(
            dict.fromkeys(tuple(dict.fromkeys(found[one] for one in chain)) for chain in mapping.inner)
        )
        if mapping.top not in mapping.grid:
            return Layout(nest, (*order, 0), is_top_in_thread=True)
        order = () if list(order) == sorted(order) else order
        return (
            Layout(nest, order, parts=inner) if mapping.form == "split" else Layout(nest, order, lanes=inner)
        )

    def _statement(self, nest_id: int, top_id: int, listing: Listing, top: Statement) -> Statement:
        """Loops that start on one line are told apart by their depth."""
        nest = self._tree.nests[nest_id]
        if nest_id == top_id:
            return top
        here = [
            one
            for listed, outer in self._statements(where(nest))
            if listed is listing and top.holds(outer)
            for one in outer.walk()
            if one is outer or (one.kind == "loop" and where(nest) in self._observed.places(listing, one))
        ]
        if not here or any(one.parent is not before for before, one in pairwise(here)):
            raise RefusalError(
                f"the loop at {nest.file}:{nest.line} is in another function, or shares its line"
            )
        depth = sum(where(one) == where(nest) for one in self._tree.around(nest)) - 1
        return here[min(depth, len(here) - 1)]

    def _on_its_line(self, top: Nest, kernel: PortedLoop) -> ThreadMapping:
        """The mapping of a statement of which the compiler makes several loops."""
        places = self._observed.places(kernel.listing, kernel.statement)
        grid = [one for one in plain(self._tree, top).grid if where(self._tree.nests[one]) in places]
        return ThreadMapping(
            top.id,
            "plain",
            tuple(grid[: max(len(one.ranges) for one in kernel.expansions[kernel.statement])]),
        )

    def likewise(self, mapping: ThreadMapping, nest_id: int) -> ThreadMapping:
        """The same loops under another caller."""
        nests = self._tree.nests

        def key(one: Nest) -> tuple[Where, int]:
            return where(one), sum(where(it) == where(one) for it in self._tree.around(one))

        ids = {key(one): one.id for one in reversed(list(self._tree.within(nests[nest_id])))}

        def moved(chain: Sequence[int]) -> tuple[int, ...]:
            return tuple(ids[key(nests[one])] for one in chain if key(nests[one]) in ids)

        return ThreadMapping(
            nest_id,
            mapping.form,
            moved(mapping.grid) or (nest_id,),
            tuple(filter(None, map(moved, mapping.inner))),
        )


def _is_in_a_lambda_of(inner: tuple[Listing, Statement], outer: tuple[Listing, Statement]) -> bool:
    return outer[1].start < inner[0].root.start < outer[1].end


def _outermost(listing: Listing, here: list[Statement]) -> list[Statement]:
    """Of those on one line. A condition counts only if nothing else repeats, and after it any call."""
    loops, others = [one for one in here if one.kind == "loop"], [one for one in here if one.kind != "loop"]
    if listing.function.is_fortran:
        loops += [one for one in others if _has_a_cycle(listing, one)]
    conditions = [one for one in others if listing.function.is_fortran and has_a_reduction(one.head)]
    chosen = loops or conditions or [one for one in others if _repeats(listing, one)]
    tops = (one for one in here if one in chosen and not any(it in chosen for it in one.around()))
    return list(dict.fromkeys(map(outermost_mask, tops)))


def _has_a_cycle(listing: Listing, statement: Statement) -> bool:
    """Or the compiler copies or fills an array at once."""
    graph, events = listing.function.graph, listing.events(statement)
    blocks = range(events[0].block, events[-1].block + 1)
    is_whole = any(
        one.type.kind == "array" or library.name_of(one) in (*library.COPIES, "memset") for one in events
    )
    is_assignment = statement.kind == "simple" and len(split(statement.tokens, "=")) == 2
    return is_where(statement) or (
        statement.kind != "branch"
        and (
            (is_whole and is_assignment)
            or any(to <= one and to in blocks for one in blocks for to in graph.successors[one])
        )
    )


def _repeats(listing: Listing, statement: Statement) -> bool:
    calls = any(one.kind == "call" or one.type.kind == "array" for one in listing.events(statement))
    return _has_a_cycle(listing, statement) or (calls and statement.kind != "branch")


def _clauses(kernel: PortedLoop) -> set[tuple[int, str, object]]:
    found: set[tuple[int, str, object]] = set()
    for at, roles in enumerate(one.roles for one in kernel.launches):
        found |= {(at, "private", one) for one in roles.private}
        found |= {(at, "restored", one.text) for one in roles.restored}
        found |= {(at, operator, name) for name, (operator, _) in roles.reductions.items()}
        found |= {(at, f"local {one.operator}", one.named.text) for one in roles.sums}
        found |= {(at, "members", one.name) for one in roles.struct_sums}
        found |= {(at, "flag", one) for one in roles.flags}
        found |= {(at, "atomic", one) for one in roles.atomics}
    return found


def _widest_first(kernels: Sequence[PortedLoop]) -> list[PortedLoop]:
    """The instances of a template share the first one's directive.

    It may serve code that others leave out.
    """
    ordered = sorted(kernels, key=lambda one: (one.statement.start, -len(_clauses(one))))
    first: dict[Statement, PortedLoop] = {}
    for one in ordered:
        widest = first.setdefault(one.statement, one)
        used = {
            it.address.detail.name
            for it in one.listing.events(one.statement)
            if it.address.operation == "variable"
        }
        taken = [
            ({(it.named.text, it.is_written) for it in kernel.handles}, {it.text for it in kernel.values})
            for kernel in (one, widest)
        ]
        more = _clauses(widest) - _clauses(one)
        is_idle = all(kind in ("atomic", "local sum") or name not in used for _, kind, name in more)
        is_summed = any(kind == "local sum" and _has_mention(one, widest, name) for _, kind, name in more)
        if not _clauses(one) <= _clauses(widest) or not is_idle or is_summed or taken[0] != taken[1]:
            raise RefusalError("the instances of its template need different directives")
    return ordered


def _has_mention(kernel: PortedLoop, widest: PortedLoop, text: object) -> bool:
    """Whether this instance has code for a statement with that sum of the other's."""
    sums = (one for launch in widest.launches for one in launch.roles.sums if one.named.text == text)
    starts = [mention[0].start for one in sums for mention in one.mentions]
    with_code = (one for one in kernel.statement.walk() if kernel.listing.own.get(one))
    return any(one.head[0].start <= at < one.head[-1].end for one in with_code for at in starts)
