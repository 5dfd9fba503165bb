"""From a profile to the patch for its advice, and the report on what the patch does and leaves."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from portcast.advice.advisor import Advisor, Question
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan, Program
from portcast.advice.planning.regions import choose
from portcast.advice.production.growth import at_size
from portcast.advice.text.units import times
from portcast.advice.transfers.coherence import Copy
from portcast.errors import InputError
from portcast.forecast.lowering import lower
from portcast.forecast.mappings import ThreadMapping
from portcast.port.alternatives import alternatives
from portcast.port.check.result import DeviceCode
from portcast.port.compilers import choose_compiler
from portcast.port.dear import too_dear
from portcast.port.edits.drafts import kernel_at
from portcast.port.flags import Compiler, architecture
from portcast.port.forecast import forecast_patch
from portcast.port.forms import LoopForm
from portcast.port.kernel.chains import is_linked
from portcast.port.libraries.support import toolkit_of
from portcast.port.observed import Where, relocated, scaled_lines, where
from portcast.port.patch import MemoryMode, Model, make_patch
from portcast.port.refusal import RefusalError
from portcast.port.report import report
from portcast.port.result import Port
from portcast.port.silenced import silenced
from portcast.port.steering import Wishes, excluded
from portcast.port.writer import Surveyed, Writer, Written
from portcast.profiler.profile import Profile
from portcast.profiler.profile.ranks import on_one_gpu

NEVER_SECONDS = 1e9
_MANY_FILES = 15  # that ran
_DEAR_COPIES = 0.1  # beyond the advice's, as a share of its run
_NOTABLY_MORE, _NOTABLY_FASTER = 0.05, 1.5  # of the advised time, and of the forecast, with unified memory


class Porter:
    """For the advisor's best device, if none is named. Several profiles are of several sizes."""

    def __init__(
        self,
        advisor: Advisor,
        profiles: Sequence[Profile],
        folder: Path,
        device: str | None,
        wishes: Wishes,
        say: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._advisor, self._wishes = advisor, wishes
        largest = max(profiles, key=lambda one: one.size or 0)
        self.model: Model = "openmp" if wishes.model == "concurrent" else wishes.model  # of its directives
        self._surveyed = Surveyed(largest, folder, self.model, say)
        if wishes.model == "concurrent" and "fortran" not in self._surveyed.languages:
            raise InputError(
                "--model concurrent writes Fortran's `do concurrent`, and this program is in C or C++. "
                "Use --model openmp or --model openacc."
            )
        if len({one.file for one in largest.lines}) > _MANY_FILES:
            say("Following the program's data, which can take minutes.")
        profiles = [
            self._surveyed.profile if one is largest else relocated(one, self._surveyed.sources)
            for one in profiles
        ]
        self._silenced = silenced(self._surveyed, profiles)
        assumed = [*wishes.assume_parallel, *self._silenced]
        question = Question(size=wishes.size, assume_parallel=assumed)
        self.advice = advice = advisor.advise(profiles, question, [device] if device else ())
        program = Program(at_size([on_one_gpu(one) for one in profiles], wishes.size, None)[0], assumed)
        self._costs = costs = advisor.costs(program, advice.best_device)
        places = {(one.file, one.line) for one in advice.best.offloaded}
        lasting = {(one.file, one.line) for one in advice.best.production.offloaded}
        # A short run may not repay its first copies, where production would.
        self._advised = frozenset(
            one for one in choose(costs) if where(program.tree.nests[one]) in places
        ) or frozenset(one for one in program.kernels if where(program.tree.nests[one]) in lasting - places)
        self._excluded = {
            where(program.tree.nests[one]): RefusalError(why, "")
            for one, why in excluded(wishes, program.tree).items()
        }
        self.device = advisor.devices[advice.best_device]
        self._memory: MemoryMode = wishes.memory or (
            "unified" if self.device.data_sheet.shares_host_memory else "explicit"
        )
        self.compiler = choose_compiler(
            wishes.compiler, wishes.model, self.device, self._surveyed.languages, self._memory
        )
        self._written = Written(make_patch(self.model, []))  # the last patch
        self._writers: dict[MemoryMode, Writer] = {}
        self._options: dict[int, list[ThreadMapping]] = {}  # of that patch
        self.copies: list[Copy] = []  # likewise

    def _compiler(self, memory: MemoryMode) -> Compiler | None:
        """GCC has no unified memory, so such a patch would be for another compiler."""
        return None if (self.compiler, memory) == ("gcc", "unified") else self.compiler

    def _form(self, memory: MemoryMode) -> LoopForm:
        chip = architecture(self.device)
        match self._compiler(memory), self._wishes.model:
            case _, "concurrent":
                return "concurrent"
            case "gcc", "openmp":
                return "simd"
            case "gcc", "openacc" if chip and chip.is_nvidia:
                return "gangs"
            case "clang" | "amd", "openmp":
                return "flat"
            case "nvidia", "openmp" if self._wishes.compiler:
                return "loop"
        return "standard"

    def _writer(self, memory: MemoryMode) -> Writer:
        if memory not in self._writers:
            program = self._costs.program
            assumed = frozenset(where(program.tree.nests[one]) for one in program.assumed)
            assumed = frozenset(one for one in assumed if "{}:{}".format(*one) not in self._silenced)
            profile = program.profile.model_copy(
                update={"lines": scaled_lines(self._surveyed.profile, program.profile)}
            )
            self._writers[memory] = Writer(
                self._surveyed,
                memory,
                profile,
                assumed,
                self._costs.link.seconds,
                self._form(memory),
                toolkit_of(self.device),
                self._costs.link.gpu_aware_mpi,
            )
        return self._writers[memory]

    def port(self, barred: dict[Where, RefusalError] | None = None) -> tuple[Port, bytes]:
        """The report and the diff. The loops that are `barred` stay on the host."""
        barred = self._excluded | (barred or {})
        unified = self._port("unified", barred)[0] if self._memory == "explicit" else None
        port, diff = self._port(self._memory, barred)
        is_more = unified and unified.share_of_advised > port.share_of_advised + _NOTABLY_MORE
        # Unified memory would also take it from GCC, which has a note of its own.
        seconds = port.forecast.seconds
        unlaunched = port.forecast.speedup * seconds.total / (seconds.total - seconds.launches)
        if unified and (is_more or unified.forecast.speedup > _NOTABLY_FASTER * unlaunched):
            port.notes.insert(
                0,
                f"With `--memory unified` a patch would hold {unified.share_of_advised:.0%} "
                f"of the advised time, for {times(unified.forecast.speedup)}.",
            )
        return port, diff

    def _port(self, memory: MemoryMode, barred: dict[Where, RefusalError]) -> tuple[Port, bytes]:
        written = self._write(memory, dict(barred)) if self._advised else Written(make_patch(self.model, []))
        if memory == "explicit" and written.mappings and (more := self._neighbours(written)):
            options, other = self._options, self._write(memory, dict(written.refused), more)
            written, self._options = max(
                [(written, options), (other, self._options)], key=lambda pair: self._speedup(pair[0])
            )
        while dear := too_dear(self._costs, written):
            options, other = (
                self._options,
                self._write(memory, written.refused | dear, frozenset(self._options)),
            )
            if self._speedup(other) <= self._speedup(written):
                self._options = options
                break
            written = other
        self.copies, self._written = written.copies, written
        return self._report(memory, {}), written.patch.diff

    def _report(self, memory: MemoryMode, code: dict[Where, DeviceCode]) -> Port:
        return report(
            self._advisor,
            self.advice,
            self._costs,
            self._advised,
            self._written,
            memory,
            self._wishes.model,
            self._compiler(memory),
            code,
        )

    @property
    def twin(self) -> bytes | None:
        """If the last patch has `do concurrent`, the same in OpenMP."""
        return self._written.twin.diff if self._written.twin else None

    def loops_of(self, kernels: Iterable[DeviceCode]) -> Iterator[tuple[Where, DeviceCode]]:
        """The loop of the last patch from which each was compiled, if there is one."""
        written = self._written
        places = {one: place for place, some in written.kernels_at.items() for one in some}
        for code in kernels:
            found = (
                kernel_at(places, file, origins[line - 1])
                for name, line in code.lines
                for file, origins in written.patch.origins.items()
                if f"/{file}".endswith(f"/{name}") and line <= len(origins)
            )
            if kernel := next(filter(None, found), None):
                yield places[kernel], code

    def as_compiled(self, port: Port, kernels: Iterable[DeviceCode]) -> Port:
        """The last report, with the registers of each loop's largest kernel and the forecast for those."""
        code = dict(sorted(self.loops_of(kernels), key=lambda pair: pair[1].registers or 0))
        made = self._report(self._memory, code)
        return port.model_copy(update={"forecast": made.forecast, "ported": made.ported})

    def _neighbours(self, written: Written) -> Plan:
        """The other loops on its arrays, if its copies are dear.

        The advice left them, since it copies less.
        """
        program, costs = self._costs.program, self._costs
        ported = frozenset(written.mappings).intersection(program.kernels)
        if (
            sum(map(costs.link.seconds, written.copies))
            < _DEAR_COPIES * costs.timing(ported).total + costs.timing(ported).transfers
        ):
            return frozenset()
        arrays, taken = (
            set(costs.arrays(ported)),
            {
                one.id
                for top in ported
                for one in (
                    *program.tree.within(program.tree.nests[top]),
                    *program.tree.around(program.tree.nests[top]),
                )
            },
        )
        found = {
            one
            for one in program.kernels
            if one not in taken
            and arrays & set(program.residency.arrays_of[one])
            and where(program.tree.nests[one]) not in written.refused
        }
        return frozenset(one for one in found if program.tree.nests[one].parent not in found)

    def _speedup(self, written: Written) -> float:
        compiler = self._compiler("explicit" if written.plan else "unified")
        return forecast_patch(self._costs, self._advisor.calibration, written, compiler).speedup

    def diff_of(self, places: Collection[Where]) -> tuple[bytes, bytes | None]:
        """With its twin, for just these of the last patch's loops, whether or not they pay."""
        nests = self._costs.program.tree.nests
        options = {one: some for one, some in self._options.items() if where(nests[one]) in places}
        written = self._writer(self._memory).write(options)
        return written.patch.diff, written.twin.diff if written.twin else None

    def _write(
        self, memory: MemoryMode, refused: dict[Where, RefusalError], more: Plan = frozenset()
    ) -> Written:
        """Without a loop that cannot be written, other loops may be best: those inside it, or none at all.

        `more` are ported too, unless they are refused.
        """
        costs, plan, writer = self._costs, self._advised, self._writer(memory)
        while True:
            if barred := [
                one for one in costs.kernel_seconds if where(costs.program.tree.nests[one]) in refused
            ]:
                costs = costs.with_kernel_seconds(dict.fromkeys(barred, NEVER_SECONDS))
                plan = choose(costs).difference(barred)
            nests, taken = (
                costs.program.tree.nests,
                {it.id for one in plan for it in costs.program.tree.around(costs.program.tree.nests[one])},
            )
            added = {
                one
                for one in more - taken
                if where(nests[one]) not in refused
                and plan.isdisjoint(it.id for it in costs.program.tree.around(nests[one]))
            }
            self._options = {one: list(_mappings(costs, one)) for one in sorted(plan | added)}
            if dropped := writer.refusals(self._options):
                refused |= dropped
                continue
            written = writer.write(self._options)
            # A loop may have been refused only for running inside one that is too slow.
            dropped = _too_slow(costs, plan, written) or written.refused
            dropped = dropped or (_lost_by_ifx(written) if self.compiler == "intel" else {})
            if not dropped:
                written.refused = refused
                return written
            refused |= dropped


def _lost_by_ifx(written: Written) -> dict[Where, RefusalError]:
    """It attaches the allocatable components of an array's elements, and not the pointers."""
    return {
        place: RefusalError(f"ifx would not attach `{one.named.text}`", "Make that component allocatable.")
        for place, kernels in written.kernels_at.items()
        for one in (handle for kernel in kernels for handle in kernel.handles)
        if is_linked(one, "rows") and one.named.descriptor and not one.named.descriptor.is_allocatable
    }


def _too_slow(costs: Costs, plan: Plan, written: Written) -> dict[Where, RefusalError]:
    """The loops that would not have been chosen with the simpler mappings that they got."""
    tree = costs.program.tree
    simpler = [one for one in plan & written.mappings.keys() if where(tree.nests[one]) in written.simplified]
    if not simpler:
        return {}
    found = costs.forecast({one: lower(tree, written.mappings[one]) for one in simpler})
    kept = choose(costs.with_kernel_seconds({one: found[one].seconds for one in simpler}))
    places = {where(tree.nests[one]) for one in simpler} - {where(tree.nests[one]) for one in kept}
    return {
        place: RefusalError(
            f"it pays only with a mapping that cannot be written, since {written.simplified[place]}"
        )
        for place in sorted(places)
    }


def _mappings(costs: Costs, nest_id: int) -> Iterator[ThreadMapping]:
    """The one that was forecast, and then the others from the fastest down."""
    tree, others = costs.program.tree, alternatives(costs.program.tree, costs.program.ports.get(nest_id, {}))
    yield costs.mappings[nest_id]
    yield from sorted(others, key=lambda one: costs.forecast({nest_id: lower(tree, one)})[nest_id].seconds)
