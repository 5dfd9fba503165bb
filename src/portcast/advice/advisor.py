"""Puts the advice together: for each device the best regions, their speedup, and the recommendation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

from portcast.advice.findings import loops, obstacles
from portcast.advice.findings.hints import find_hints
from portcast.advice.findings.mpi import mpi_advice, mpi_notes
from portcast.advice.findings.recommendation import VERDICTS, against, reason, recommend
from portcast.advice.findings.remainder import remainder, unseen_on_host
from portcast.advice.findings.target import assess
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.interval import widened
from portcast.advice.planning.lineup import USUAL_GPU, default_devices, devices_here
from portcast.advice.planning.program import Plan, Program, split_place
from portcast.advice.planning.regions import choose, within_memory
from portcast.advice.planning.unseen import library_name
from portcast.advice.production import outlook
from portcast.advice.production.all_cores import (
    HOST,
    SMALL_MACHINE_CORES,
    TYPICAL_NODE,
    find_node,
)
from portcast.advice.production.growth import at_size, read_anchor, speedup_doubt
from portcast.advice.production.main_work import MainWork, main_work
from portcast.advice.production.scene import Scene
from portcast.advice.production.sizes import Ladder
from portcast.advice.production.stopped import refuse_misfits
from portcast.advice.result import Advice, DeviceAdvice, DeviceForecast, Extrapolation, Place, Production
from portcast.advice.text.calls import rests_on_timings
from portcast.advice.transfers.link import link_of, read_hardware
from portcast.config import Config
from portcast.devices import Device, find_device
from portcast.errors import InputError
from portcast.forecast import read_calibration, shipped_calibration
from portcast.forecast.calibration import law_kind
from portcast.profiler.profile import Profile
from portcast.profiler.profile.garbage import collect_rarely
from portcast.profiler.profile.ranks import MOST_RANKS_PER_GPU, on_one_gpu

NOTABLE_SHARE = 0.1


@dataclass(frozen=True)
class Question:
    """What is asked beside the profiles. It is checked at once, so that a slip costs no profiling run."""

    target_speedup: float | None = None
    size: float | None = None
    assume_parallel: Sequence[str] = ()
    anchor: str | None = None  # SIZE:SECONDS
    ranks_per_gpu: int = 1
    whole_run: bool = False  # production is the run as it was profiled, set-up and all

    def __post_init__(self) -> None:
        for option, value in {"--target-speedup": self.target_speedup, "--size": self.size}.items():
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{option} must be a positive number, not {value:g}")
        if not 1 <= self.ranks_per_gpu <= MOST_RANKS_PER_GPU:
            raise InputError(
                f"--ranks-per-gpu must be from 1 to {MOST_RANKS_PER_GPU}, not {self.ranks_per_gpu}"
            )
        for place in self.assume_parallel:
            split_place(place)
        if self.anchor is not None:
            read_anchor(self.anchor)


class Advisor:
    """The devices, their links and the calibration, for any number of programs."""

    def __init__(
        self,
        settings: Config,
        device_names: Sequence[str] = (),
        baseline: str | None = None,
        gpu_aware_mpi: bool = False,
    ) -> None:
        collect_rarely()
        self.settings = settings.advice
        known, self.probes = read_hardware(settings.store, settings.device_folders)
        chosen = device_names or self.settings.devices
        names = chosen or default_devices(known)
        self._known, self._here = known, devices_here(known)
        self.leader = None if chosen else next(iter(self._here), USUAL_GPU)
        named = self.settings.baseline if baseline is None else baseline
        self.node, self._is_rival_named = (
            find_node(HOST if named is None else named, known),
            named is not None,
        )
        self.devices = {device.name: device for device in (find_device(name, known) for name in names)}
        self.links = {
            name: replace(
                link_of(device, self.probes, self.settings.link_efficiency), gpu_aware_mpi=gpu_aware_mpi
            )
            for name, device in self.devices.items()
        }
        path = self.settings.calibration
        self.calibration = read_calibration(path) if path else shipped_calibration()

    def costs(self, program: Program, device: str) -> Costs:
        timings = self.probes.routines.get(device, ())
        return Costs(program, self.devices[device], self.links[device], self.calibration, timings)

    def advise(
        self, profiles: Sequence[Profile], question: Question, only: Sequence[str] = (), brief: bool = False
    ) -> Advice:
        """The advice's own fields are for the run as it was profiled. Its answer is for production.

        `brief` leaves out what the screen shows of the best device alone. The others then have no advice for
        the profiled run, and their larger input is the largest that fits.
        """
        assumed, anchor = question.assume_parallel, read_anchor(question.anchor) if question.anchor else None
        refuse_misfits(profiles, question.whole_run, question.anchor)
        processes = max(profile.processes for profile in profiles)
        profiles = [on_one_gpu(profile, question.ranks_per_gpu) for profile in profiles]
        ladder = Ladder(profiles, assumed, self.calibration) if len(profiles) > 1 else None
        profile, extrapolation = at_size(profiles, question.size, anchor)
        run = Scene(profile, assumed, self.calibration)
        main = None if question.whole_run else main_work(run.program, profile)
        long = run.part(main.profile, main.settled) if main else run

        @cache
        def planned(scene: Scene, name: str) -> _Planned:
            return _planned(self.costs(scene.program, name))

        @cache
        def in_production(name: str, in_full: bool) -> DeviceAdvice:
            rival = self._rival(name, profile)
            lasting = self._on_device(long, planned(long, name), rival, question, extrapolation)
            if ladder and in_full:
                costs, _, unbounded = planned(run, name)
                lasting.break_even = ladder.break_even(costs, unbounded)
            answer = self._answer(lasting, long, planned(long, name), rival, main, question, in_full)
            answer.production.one_off_seconds = max(0, profile.cpu_seconds - long.profile.cpu_seconds)
            if ladder and (larger := answer.production.larger_input):
                larger.size = ladder.size_with(larger, larger.factor, profile.size or 1)
            answer.why = reason(
                answer, long.baseline(rival), self.settings.margin, long.program.amdahl_ceiling
            )
            return answer

        def as_run(name: str) -> DeviceAdvice:
            port = self._on_device(run, planned(run, name), self.node, question, extrapolation)
            shared = ("recommendation", "why", "cannot_judge", "production", "break_even")
            return DeviceAdvice(**dict(port) | {field: getattr(answers[name], field) for field in shared})

        answers = {name: in_production(name, not brief) for name in only or self.devices}
        ranked = sorted(answers, key=lambda name: self._rank(name, answers[name]), reverse=True)
        first = ranked[0]
        answers[first] = in_production(first, True)

        def advice(scene: Scene, devices: dict[str, DeviceAdvice], node: Device | None) -> Advice:
            costs, plan, _ = planned(scene, first)
            blockers = obstacles.blockers(
                costs, plan, lambda places: self.costs(scene.assuming(places).program, first)
            )
            is_small = node is None and profile.cores < SMALL_MACHINE_CORES
            return Advice(
                profile=scene.profile.model_copy(update={"processes": processes}),
                recommendation=devices[first].recommendation,
                why=devices[first].why,
                best_device=first,
                margin=self.settings.margin,
                amdahl_ceiling=scene.program.amdahl_ceiling,
                all_cores=scene.all_cores,
                baseline=scene.baseline(node),
                typical_node=scene.baseline(self._known[TYPICAL_NODE]) if is_small else None,
                blockers=blockers,
                ways_out=obstacles.ways_out(costs, plan, blockers),
                extrapolation=extrapolation,
                profiled_sizes=sorted(one.size for one in profiles if one.size),
                notes=list(_notes(scene.profile, scene.program, plan)),
                devices={name: devices[name] for name in ranked if name in devices},
            )

        whole = advice(run, {name: as_run(name) for name in ([first] if brief else ranked)}, self.node)
        whole.in_production = advice(long, answers, self._rival(first, profile))
        return whole

    def _rival(self, name: str, profile: Profile) -> Device | None:
        if self._is_rival_named:
            return self.node
        return outlook.fitting_rival(self.devices[name], name in self._here, profile.cores, self._known)

    def _rank(self, name: str, advice: DeviceAdvice) -> tuple[float, ...]:
        """After the leader comes the surest to do well. If none does, a strong card explains why."""
        verdict, sheet = VERDICTS.index(advice.recommendation), self.devices[name].data_sheet
        typical = advice.basis == "calibrated", not sheet.shares_host_memory, sheet.memory_bytes_per_second
        return name == self.leader, bool(advice.offloaded), not advice.warnings, verdict, advice.low, *typical

    def _answer(
        self,
        port: DeviceForecast,
        scene: Scene,
        planned: "_Planned",
        rival: Device | None,
        main: MainWork | None,
        question: Question,
        in_full: bool,
    ) -> DeviceAdvice:
        """Adds the production figures, and softens a verdict that a doubt or a small input decided."""
        costs, plan, _ = planned
        margin, larger, edit = self.settings.margin, None, None

        def costs_of(other: Scene) -> Costs:
            return costs if other is scene else self.costs(other.program, costs.device.name)

        def hopeful() -> tuple[Costs, float]:
            return costs_of(scene.hopeful), margin * scene.hopeful.to_beat(rival, port.recommendation)

        if port.recommendation != "port":
            if doubt := obstacles.in_doubt(costs, plan, hopeful):
                port.cannot_judge = doubt
            else:
                edit = outlook.after_edit(scene, costs_of, rival, port, margin)
            is_real_size = question.size is not None or question.anchor is not None
            if not (port.cannot_judge or edit or is_real_size):
                larger = outlook.larger_input(scene, costs_of, rival, port, plan, margin, in_full)
        small = larger is not None and outlook.is_too_small(port)
        if port.cannot_judge or small or edit:
            port.recommendation = "uncertain"
        baseline = scene.baseline(rival)
        figures = Production(
            **port.model_dump(
                include={"speedup", "low", "high", "speedup_baseline", "low_baseline", "high_baseline"}
            ),
            baseline=baseline,
            repeats=main.kind if main else "nothing",
            main=Place(file=main.nest.file, line=main.nest.line) if main else None,
            one_off_seconds=0,
            size=scene.profile.size,
            offloaded=[Place(file=one.file, line=one.line) for one in port.offloaded],
            too_small=small,
            larger_input=larger,
            after_edit=edit,
            speedup_any_device=outlook.with_instant_kernels(costs, plan),
            speedup_tuned=outlook.when_tuned(costs, plan),
            cost=outlook.running_cost(costs.device, rival, baseline, port.speedup, bool(main), self.settings),
        )
        return DeviceAdvice(**dict(port), production=figures)

    def _on_device(
        self,
        scene: Scene,
        planned: "_Planned",
        rival: Device | None,
        question: Question,
        extrapolation: Extrapolation | None,
    ) -> DeviceForecast:
        costs, plan, unbounded = planned
        program, device = costs.program, costs.device
        all_cores, baseline = scene.all_cores, scene.baseline(rival)
        footprint = _footprint_bytes(program, unbounded)
        timing, speedup = costs.timing(plan), costs.speedup(plan)
        low, high = widened(
            speedup, *costs.interval(plan), speedup_doubt(extrapolation, timing) if plan else 1
        )
        over_host = against(all_cores, speedup, low, high)
        doubt = speedup_doubt(extrapolation, timing, over_node=rival is not None) if plan else 1
        over_rival = against(baseline, speedup, *widened(speedup, *costs.interval(plan), doubt))
        startup = self.settings.startup_seconds if plan else 0.0
        fit = self.calibration.fit(law_kind(device), device.name)
        return DeviceForecast(
            title=device.title,
            recommendation=recommend(*over_rival, self.settings.margin) if plan else "do not port",
            speedup=speedup,
            low=low,
            high=high,
            speedup_all_cores=speedup / all_cores.speedup,
            low_all_cores=over_host[0],
            high_all_cores=over_host[1],
            speedup_baseline=speedup / baseline.speedup,
            low_baseline=over_rival[0],
            high_baseline=over_rival[1],
            speedup_copy_each_call=costs.copying_each_call().speedup(plan),
            speedup_with_startup=program.seconds / (timing.total + startup),
            basis="calibrated" if fit[1] and rests_on_timings(costs, plan) else "data sheet",
            transfer_basis=costs.link.basis,
            bound_by=_bottleneck(costs, plan),
            seconds=timing,
            startup_seconds=self.settings.startup_seconds,
            footprint_bytes=footprint,
            memory_bytes=device.data_sheet.memory_bytes,
            exceeds_memory=footprint > device.data_sheet.memory_bytes,
            offloaded=list(loops.offloaded(costs, plan)),
            on_host=list(loops.on_host(costs, plan)),
            remainder=remainder(program, plan),
            arrays=loops.device_arrays(costs, plan),
            long_run=loops.long_run(costs, plan),
            mpi=mpi_advice(costs, plan),
            warnings=list(_warnings(device, plan)),
            hints=find_hints(costs, plan),
            target=assess(costs, plan, question.target_speedup) if question.target_speedup else None,
        )


class _Planned(NamedTuple):
    """The costs and the plan within the device's memory, and the plan if that had no limit."""

    costs: Costs
    plan: Plan
    unbounded: Plan


def _footprint_bytes(program: Program, plan: Plan) -> float:
    return program.footprint_bytes(plan or frozenset(nest.id for nest in program.outermost))


def _planned(costs: Costs) -> _Planned:
    plan = choose(costs)
    if _footprint_bytes(costs.program, plan) > costs.device.data_sheet.memory_bytes:
        return _Planned(*within_memory(costs, plan), plan)
    return _Planned(costs, plan, plan)


def _bottleneck(costs: Costs, plan: Plan) -> str:
    """The largest part of the ported run."""
    timing = costs.timing(plan)
    if timing.host >= max(timing.transfers, timing.kernels + timing.launches):
        return "host code"
    return (
        "transfers"
        if timing.transfers > timing.kernels + timing.launches
        else loops.kernel_bottleneck(costs, plan)
    )


def _warnings(device: Device, plan: Plan) -> Iterator[str]:
    if plan and device.kind == "manycore" and device.data_sheet.shares_host_memory:
        yield "the host code would run on one of its own slow cores, which the forecast leaves out"


def _notes(profile: Profile, program: Program, plan: Plan) -> Iterator[str]:
    yield from mpi_notes(profile)
    silenced = {
        one for one in program.assumed if (it := program.tree.nests[one]).clauses and not it.host_only
    }
    for some, how in (
        (program.assumed - silenced, "on your word, against the profile"),
        (silenced, "once their messages and timers have moved out"),
    ):
        if places := [f"{group[0].file}:{group[0].line}" for group in loops.by_place(program, some)]:
            yield f"Taken as parallel {how}: {', '.join(places)}."
    libraries: dict[str, float] = defaultdict(float)
    for part in unseen_on_host(program, plan):
        libraries[library_name(part)] += part.time_share
    unseen = [f"{library} {share:.0%}" for library, share in libraries.items() if share >= NOTABLE_SHARE]
    if unseen:
        yield f"Time in libraries, whose loops are not seen: {', '.join(unseen)}."
    if profile.loops and not profile.nests:
        yield "The profile has no `nests`, so nesting is guessed and the forecast is rough."
    yield from profile.warnings
