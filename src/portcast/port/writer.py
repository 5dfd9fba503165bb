"""Writes the patch for a choice of loops, and leaves on the host whatever it is not sure of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from portcast.advice.transfers.coherence import DEVICE, HOST, Copy
from portcast.errors import InputError
from portcast.forecast.mappings import ThreadMapping, plain
from portcast.port.data.plan import DataPlan, plan_data
from portcast.port.data.traffic import array_copies, result_copies
from portcast.port.edits.concurrent import refuse_unless_concurrent
from portcast.port.edits.data import write_data
from portcast.port.edits.dormant import dormant_edits
from portcast.port.edits.editor import Editors
from portcast.port.edits.imports import import_variables
from portcast.port.edits.kernels import KernelWriter
from portcast.port.edits.routines import declare_callees
from portcast.port.edits.stack import stack_edits
from portcast.port.edits.twins import write_twins
from portcast.port.facts.program import survey
from portcast.port.flow.code import Code, Listing, instances
from portcast.port.flow.hidden import hidden_region
from portcast.port.flow.startup import early_functions
from portcast.port.forms import Former, LoopForm, has_rows, refuse_teams
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.kernel.singles import joined, single
from portcast.port.layouts import Described, Layouts
from portcast.port.libraries.buffers import write_buffers
from portcast.port.libraries.marks import write_mark
from portcast.port.libraries.messages import MessageCall, Messages
from portcast.port.libraries.ranks import give_ranks_their_gpus
from portcast.port.libraries.sites import BY_HAND, LibraryKernel, beside_own_directives
from portcast.port.libraries.support import ToolkitName, support_files
from portcast.port.observed import Observed, Where, relocated, where
from portcast.port.patch import Edit, MemoryMode, Model, Patch, make_patch
from portcast.port.refusal import RefusalError
from portcast.port.source.files import Sources
from portcast.port.source.statements import Statement
from portcast.profiler.profile import Profile
from portcast.profiler.profile.garbage import collect_rarely
from portcast.profiler.profile.tree import NestTree

MappingOptions = Mapping[int, Sequence[ThreadMapping]]
_FEW_RUNS = 3  # of a statement, whose copies then do not matter
_USUAL_LATENCY_SECONDS, _USUAL_BYTES_PER_SECOND = 1e-5, 1e10


@dataclass
class Written:
    patch: Patch
    mappings: dict[int, ThreadMapping] = field(default_factory=dict)  # as written, under every caller
    ported: set[Where] = field(default_factory=set)
    refused: dict[Where, RefusalError] = field(default_factory=dict)
    simplified: dict[Where, str] = field(default_factory=dict)  # why the first mapping was not written
    kernels_at: dict[Where, list[PortedLoop]] = field(default_factory=dict)
    plan: DataPlan | None = None  # none with unified memory
    copies: list[Copy] = field(default_factory=list)
    singles: list[PortedLoop] = field(
        default_factory=list
    )  # assignments that run on the device to save copies
    single_launches: float = 0
    messages: list[MessageCall] = field(default_factory=list)  # MPI's calls that get the device's addresses
    on_ranks: str = ""  # how each gets its GPU
    form: LoopForm = "standard"
    one_lane: dict[Where, str] = field(default_factory=dict)  # why a loop lacks the `simd` of that form
    twin: Patch | None = None  # of `do concurrent`: the same in OpenMP

    @property
    def kernels(self) -> list[PortedLoop]:
        """The compiler may make several nests of one statement."""
        found: dict[tuple[Listing, Statement], PortedLoop] = {}
        for one in (one for some in self.kernels_at.values() for one in some):
            found.setdefault((one.listing, one.statement), one)
        return list(found.values())


def _usual_seconds(copy: Copy) -> float:
    return copy.times * _USUAL_LATENCY_SECONDS + copy.total_bytes / _USUAL_BYTES_PER_SECOND


class Surveyed:
    """What the compiler knows of a program, with its profile at today's lines.

    It serves any number of patches.
    """

    def __init__(
        self, profile: Profile, folder: Path, model: Model, say: Callable[[str], None] = lambda _: None
    ) -> None:
        collect_rarely()
        elsewhere = InputError(
            f"the profiled files are not in {folder}: name the program's folder with --source"
        )
        is_here = not profile.loops or any((folder / one.file).is_file() for one in profile.loops)
        try:
            self._facts = facts = survey(folder, profile.build, say)
        except InputError as error:
            raise error if is_here else elsewhere from None
        if not is_here and not any(
            one.file in facts.texts for one in profile.loops
        ):  # the build may make them
            raise elsewhere
        self.sources = Sources(folder, facts.sources, facts.texts, model)
        self.model = model
        self.profile = relocated(profile, self.sources)
        self._ran = {one.file for one in profile.lines} or {one.file for one in profile.loops}

    @property
    def languages(self) -> set[str]:
        return {one.language for one in self._facts.units}

    @property
    def rejects_pragmas(self) -> bool:
        return self.model in self._facts.rejected_models

    @cached_property
    def code(self) -> Code:
        return Code(self._facts, self.sources, self._ran)


def write_loops(program: Surveyed, nest_ids: Iterable[int], memory: MemoryMode = "explicit") -> Written:
    """Each nest with its plain mapping, whether or not that pays."""
    tree = NestTree(program.profile)
    return Writer(program, memory).write({one: [plain(tree, tree.nests[one])] for one in nest_ids})


class Writer:
    def __init__(
        self,
        program: Surveyed,
        memory: MemoryMode = "explicit",
        profile: Profile | None = None,
        assumed: frozenset[Where] = frozenset(),
        seconds: Callable[[Copy], float] = _usual_seconds,
        form: LoopForm = "standard",
        toolkit: ToolkitName | None = "cuda",
        gpu_aware_mpi: bool = False,
    ) -> None:
        """`profile` is the program's own, as the advice has scaled it or cut it to one rank."""
        self._program, self._model, self._memory, self._seconds = program, program.model, memory, seconds
        self._form, self._toolkit, self._gpu_aware_mpi = form, toolkit, gpu_aware_mpi
        self._observed = Observed(profile or program.profile, assumed)
        self.tree = NestTree(self._observed.profile)
        self._layouts = Layouts(program.code, self._observed, self.tree, program.model, memory)

    def _described(self, options: MappingOptions) -> tuple[dict[Where, Described], dict[Where, RefusalError]]:
        wanted, described, refused = defaultdict[Where, list[ThreadMapping]](list), {}, {}
        for nest in sorted(
            map(self.tree.nests.__getitem__, options), key=lambda one: (-one.time_share, one.id)
        ):
            wanted[where(nest)] += options[nest.id]
        for place, mappings in wanted.items():
            try:
                described[place] = self._layouts.describe(mappings, self._try_edits)
            except RefusalError as error:
                refused[place] = error
        return described, refused

    def refusals(self, options: MappingOptions) -> dict[Where, RefusalError]:
        """Those that each loop earns alone, wherever the data lives."""
        return self._described(options)[1]

    def write(self, options: MappingOptions) -> Written:
        """Each nest comes with its mappings, the most wanted first. One directive serves all callers."""
        described, refused = self._described(options)
        written = Written(make_patch(self._model, []), refused=refused)
        while True:  # a loop that stays on the host needs updates, and these may rule out another
            written.refused |= dict(_inside_others(described))
            described = {place: one for place, one in described.items() if place not in written.refused}
            written.kernels_at = {place: one.kernels for place, one in described.items()}
            if self._memory == "explicit" and written.kernels:
                written.plan = plan_data(
                    self._program.code, written.kernels, self._observed, self._model, self._seconds
                )
            failed = {}
            if written.plan and written.kernels:
                failed = written.plan.refused | dict(beside_own_directives(written.plan, written.kernels))
            if not failed:
                break
            written.refused |= {
                place: failed[kernel]
                for place, one in described.items()
                for kernel in one.kernels
                if kernel in failed
            }
        if written.plan and described and self._form != "concurrent":
            self._add_singles(written, written.plan)
        if written.plan and described and self._gpu_aware_mpi:
            self._add_messages(written, written.plan)
        return self._finished(written, described) if described else written

    def _add_singles(self, written: Written, plan: DataPlan) -> None:
        """They are kept if their arrays are held, and the plan with them is the cheaper."""
        code, runs = self._program.code, self._observed.runs
        places = dict.fromkeys(
            (update.listing, one)
            for update in plan.updates
            for one in update.span
            if runs(update.listing, one) > _FEW_RUNS
            and len(code.shared(instances)[update.listing.function.place]) == 1
        )
        found = [one for place in places if (one := code.shared(single, *place, self._observed))]
        while found:
            other = plan_data(code, [*written.kernels, *found], self._observed, self._model, self._seconds)
            kept = [one for one in found if one not in other.refused and other.unheld.isdisjoint(one.handles)]
            if kept == found:
                launches = sum(runs(one.listing, one.statement) for one in joined(found))
                saved = self._copying(plan, written) - self._copying(other, written)
                if not other.refused and saved > self._seconds(Copy(DEVICE, launches, 0, "")):
                    written.plan, written.singles, written.single_launches = other, found, launches
                return
            found = kept

    def _add_messages(self, written: Written, plan: DataPlan) -> None:
        """They are kept if the plan with them serves all the other kernels, and copies no more."""
        code, kernels = self._program.code, [*written.kernels, *written.singles]
        found = Messages(code, kernels, self._model).planned(
            lambda some: plan_data(code, some, self._observed, self._model, self._seconds)
        )
        if not found:
            return
        messages, other = found
        is_served = other.refused.keys().isdisjoint(kernels) and not any(
            beside_own_directives(other, kernels)
        )
        is_served &= all(other.unheld.isdisjoint(one.handles) for one in written.singles)
        if is_served and self._copying(other, written) <= self._copying(plan, written):
            written.messages, written.plan = messages, other

    def _copying(self, plan: DataPlan, written: Written) -> float:
        return sum(map(self._seconds, array_copies(plan, written.kernels)))

    def _try_edits(self, kernel: PortedLoop) -> None:
        """A `RefusalError` says that its text or its place leaves no room."""
        if hidden := self._program.code.shared(hidden_region):
            raise RefusalError(
                f"the OpenMP region at {hidden} comes from a macro or the build, and hides the code in it",
                "Write its directives in the file itself.",
            )
        if kernel.listing.function in self._program.code.shared(early_functions):
            raise RefusalError(
                "it may run before `main`, when GCC cannot yet launch a kernel",
                "Make the global object that leads to it in `main`.",
            )
        if isinstance(kernel, LibraryKernel) and not self._toolkit:
            raise RefusalError("the patch calls only NVIDIA's and AMD's libraries", BY_HAND)
        if isinstance(kernel, LibraryKernel) and self._form == "concurrent":
            raise RefusalError("it is a library call", "Use `--model openmp` or `--model openacc`.")
        if self._form == "concurrent":
            refuse_unless_concurrent(kernel)
        refuse_teams(kernel, self._form)
        self._edit(Editors(), kernel, None)

    def _edit(self, editors: Editors, kernel: PortedLoop, plan: DataPlan | None) -> None:
        if isinstance(kernel, LibraryKernel):
            write_mark(editors[kernel.listing.source], kernel, self._model)
            return
        KernelWriter(editors[kernel.listing.source], kernel, plan, self._model).write()
        declare_callees(editors, kernel, self._model, self._memory == "unified")
        write_twins(editors, kernel, self._observed, self._model)

    def _finished(self, written: Written, described: Mapping[Where, Described]) -> Written:
        editors, once = (
            Editors(),
            list({one.statement: one for one in reversed(written.kernels)}.values())[::-1],
        )
        try:
            for source, directive in (
                pair
                for one in (*written.kernels, *written.singles, *written.messages)
                for pair in one.removed
            ):
                editors[source].remove(directive)
            for kernel in (*once, *joined(written.singles)):
                self._edit(editors, kernel, written.plan)
            for kernel in (one for one in written.kernels if one not in once):
                declare_callees(editors, kernel, self._model, self._memory == "unified")
            for message in written.messages:
                write_buffers(editors[message.listing.source], message, self._model)
            if written.plan:
                write_data(editors, written.plan, self._model)
            import_variables(editors, self._program.code)
            listings = {one.listing for one in (*once, *written.singles)}
            listings |= written.plan.listings if written.plan else set()
            if self._form != "concurrent":
                written.on_ranks = give_ranks_their_gpus(editors, self._program.code, self._model, listings)
            for listing in (one for one in listings if one.purity):
                word, following = listing.root.head[:2]
                editors[listing.source].replace([word._replace(end=following.start)], "")
        except RefusalError as error:  # no kernel is right without its copies
            return Written(written.patch, refused=written.refused | dict.fromkeys(described, error))
        edits: list[Edit] = [edit for one in editors.values() for edit in one.finish()]
        edits += dormant_edits(self._program.sources)
        loops = [loop for place in described for loop in self._observed.loops[place]]
        edits += stack_edits(self._program.profile, self._program.sources, edits, loops)
        if refused := self._make_patch(written, described, once, edits):
            return Written(make_patch(self._model, []), refused=written.refused | refused)
        written.ported = set(described)
        written.simplified = {place: one.why_simpler for place, one in described.items() if one.why_simpler}
        for nest in (one for one in self.tree.nests.values() if where(one) in described):
            if isinstance(described[where(nest)].kernels[0], LibraryKernel):
                written.mappings |= {nest.id: plain(self.tree, nest)} if nest.call else {}
            elif nest.call:
                continue
            elif nest.parent is None or where(self.tree.nests[nest.parent]) != where(nest):
                written.mappings[nest.id] = self._layouts.likewise(described[where(nest)].mapping, nest.id)
        written.copies = [copy for one in once for copy in result_copies(one, self._observed)]
        written.copies += array_copies(written.plan, once) if written.plan else ()
        written.copies += [  # the host waits for the device, which takes as long as an empty copy
            Copy(HOST, self._observed.runs(one.listing, one.statement), 0, one.listing.where(one.statement))
            for one in written.messages
        ]
        return written

    def _make_patch(
        self,
        written: Written,
        described: Mapping[Where, Described],
        once: list[PortedLoop],
        edits: list[Edit],
    ) -> dict[Where, RefusalError]:
        """Gives the loops that cannot take the form."""
        places = {kernel: place for place, one in described.items() for kernel in one.kernels}
        calls = [one for one in written.kernels if isinstance(one, LibraryKernel)]
        kernels = {
            one: has_rows(self.tree, described[places[one]].mapping) for one in once if one not in calls
        }
        added = support_files(calls, self._model, self._memory, self._toolkit) if self._toolkit else {}
        former = Former(self._form, kernels, self._observed, written.kernels)
        again = former.edits if former.has_edits else None
        try:
            written.patch = make_patch(self._model, edits, again, added, self._program.rejects_pragmas)
        except RefusalError as error:
            return dict.fromkeys(described, error)
        written.form = self._form
        written.twin = make_patch(self._model, edits) if self._form == "concurrent" else None
        written.one_lane = {places[one]: why for one, why in former.one_lane.items()}
        return {places[one]: error for one, error in former.refused.items()}


def _inside_others(described: Mapping[Where, Described]) -> Iterator[tuple[Where, RefusalError]]:
    kernels = [(place, kernel) for place, one in described.items() for kernel in one.kernels]
    outer = {routine: place for place, kernel in kernels for routine in kernel.routines}
    statements = {kernel.statement: place for place, kernel in kernels}
    for place, kernel in kernels:
        around = next((statements[one] for one in kernel.statement.around() if one in statements), None)
        if found := around or outer.get(kernel.listing.function):
            yield (
                place,
                RefusalError(
                    "it also runs inside the kernel at {}:{}".format(*found),
                    "Give that kernel a copy of its function.",
                ),
            )
