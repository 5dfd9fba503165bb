"""From a profile to the patch for its advice, and the report on what the patch does and leaves."""

from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path

from portcast.advice.advisor import Advisor, Question
from portcast.advice.costs import Costs
from portcast.advice.program import Plan, Program
from portcast.advice.regions import LEAST_SPEEDUP, choose
from portcast.advice.result import Advice, DeviceAdvice
from portcast.advice.units import listed, times
from portcast.forecast.lowering import lower
from portcast.forecast.mappings import Mapping
from portcast.port.alternatives import alternatives
from portcast.port.flags import flags
from portcast.port.forecast import DIRECTIVES_SLOWER, forecast_patch
from portcast.port.patch import Model, make_patch
from portcast.port.result import DataRegion, Left, Port, Ported, Speedup, Update
from portcast.port.syntax import RefusalError
from portcast.port.writer import Where, Writer, Written, where
from portcast.profile.format import Nest, Profile
from portcast.profile.ranks import on_one_gpu

NEVER_SECONDS = 1e9


class Porter:
    """For the advisor's best device, if none is named."""

    def __init__(
        self, advisor: Advisor, profile: Profile, folder: Path, device: str | None, model: Model
    ) -> None:
        self._advisor, self._profile, self._folder, self._model = advisor, profile, folder, model
        self._advice = advice = advisor.advise([profile], Question(), [device] if device else ())
        self._costs = costs = advisor.costs(Program(on_one_gpu(profile)), advice.best_device)
        places = {(one.file, one.line) for one in advice.best.offloaded}
        self._advised = frozenset(
            one for one in choose(costs) if where(costs.program.tree.nests[one]) in places
        )
        self.device = advisor.devices[advice.best_device]
        self._options: dict[int, list[Mapping]] = {}  # of the last patch

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self._profile, self._folder, self._model, self._costs.program.kernels)

    def port(self, barred: dict[Where, RefusalError] | None = None) -> tuple[Port, bytes]:
        """The report and the diff. The loops that are `barred` stay on the host."""
        written = self._write(dict(barred or {})) if self._advised else Written(make_patch(self._model, []))
        return _report(self._advisor, self._advice, self._costs, self._advised, written), written.patch.diff

    def diff_of(self, places: Collection[Where]) -> bytes:
        """For just these of the last patch's loops, whether or not they pay."""
        nests = self._costs.program.tree.nests
        return self._writer.write(
            {one: some for one, some in self._options.items() if where(nests[one]) in places}
        ).patch.diff

    def _write(self, refused: dict[Where, RefusalError]) -> Written:
        """Without a loop that cannot be written, other loops may be best: those inside it, or none at all."""
        costs, plan = self._costs, self._advised
        while True:
            if barred := [
                one for one in costs.kernel_seconds if where(costs.program.tree.nests[one]) in refused
            ]:
                costs = costs.with_kernel_seconds(dict.fromkeys(barred, NEVER_SECONDS))
                plan = choose(costs).difference(barred)
            self._options = {one: list(_mappings(costs, one)) for one in plan}
            written = self._writer.write(self._options)
            dropped = written.refused or _too_slow(costs, plan, written)
            if not dropped:
                written.refused = refused
                return written
            refused |= dropped


def _report(advisor: Advisor, advice: Advice, costs: Costs, advised: Plan, written: Written) -> Port:
    best, nests, model = advice.best, costs.program.tree.nests, written.patch.model
    forecast, why = forecast_patch(costs, advisor.calibration, written), ""
    if not advised:
        why = f"the advice is to port nothing, since {best.why}"
    elif not written.ported:
        why = "none of the advised loops can be ported with directives, or the rest do not pay alone"
    inside = {one.id for top in advised for one in costs.program.tree.within(nests[top])}
    advised_share = sum(nests[one].time_share for one in advised)
    of_advised = sum(nests[one].time_share for one in written.mappings.keys() & inside)
    return Port(
        device=advice.best_device,
        title=best.title,
        model=model,
        files=sorted(written.patch.files),
        why=why,
        advised_share=advised_share,
        ported_share=sum(nests[one].time_share for one in written.mappings),
        share_of_advised=min(1, of_advised / advised_share) if advised_share else 0,
        forecast=forecast,
        advice=Speedup(speedup=best.speedup, low=best.low, high=best.high, seconds=best.seconds),
        ported=list(_ported(costs, advised, written)),
        left=list(_left(costs, advised, written)),
        regions=[
            DataRegion(
                file=one.site.source.name, line=one.site.first_line, arrays=[it.name for it in one.items]
            )
            for residence in written.residences
            for one in (*residence.spans, *residence.regions.values())
        ]
        + [
            DataRegion(file=step.site.source.name, line=step.site.last_line, arrays=[item.name])
            for step, item in (one.start for one in written.stays)
        ],
        updates=[
            Update(
                file=one.sites[0].source.name,
                line=one.sites[0].first_line,
                to_host=[item.text for item in one.fetched],
                to_device=[item.text for item in one.sent],
            )
            for residence in written.residences
            for one in residence.brackets
        ],
        notes=list(_notes(best, forecast, written)),
        flags=flags(model, advisor.devices[advice.best_device], written.patch.languages)
        if written.ported
        else {},
    )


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


def _mappings(costs: Costs, nest_id: int) -> Iterator[Mapping]:
    """The one that was forecast, and then the others from the fastest down."""
    tree, others = costs.program.tree, alternatives(costs.program.ports.get(nest_id, {}))
    yield costs.mappings[nest_id]
    yield from sorted(others, key=lambda one: costs.forecast({nest_id: lower(tree, one)})[nest_id].seconds)


def _by_place(nests: Iterator[Nest]) -> list[list[Nest]]:
    groups: dict[tuple[str, int], list[Nest]] = {}
    for nest in sorted(nests, key=lambda one: (-one.time_share, one.id)):
        groups.setdefault(where(nest), []).append(nest)
    return sorted(groups.values(), key=lambda group: -sum(one.time_share for one in group))


def _ported(costs: Costs, advised: Plan, written: Written) -> Iterator[Ported]:
    for group in _by_place(costs.program.tree.nests[one] for one in written.mappings):
        nest, wanted = group[0], [costs.mappings[one.id].form for one in group if one.id in advised]
        yield Ported(
            file=nest.file,
            line=nest.line,
            function=nest.function,
            time_share=sum(one.time_share for one in group),
            basis="proven" if all(one.basis == "proven" for one in group) else "observed",
            mapping=written.mappings[nest.id].form,
            advised_mapping=wanted[0] if wanted else None,
            why_simpler=written.simplified.get(where(nest), ""),
        )


def _left(costs: Costs, advised: Plan, written: Written) -> Iterator[Left]:
    for group in _by_place(costs.program.tree.nests[one] for one in advised - written.mappings.keys()):
        nest, error = group[0], written.refused.get(where(group[0]))
        yield Left(
            file=nest.file,
            line=nest.line,
            function=nest.function,
            time_share=sum(one.time_share for one in group),
            reason=error.reason if error else "it does not pay while the loops above stay on the host",
            by_hand=error.by_hand if error else "",
        )


def _notes(advice: DeviceAdvice, forecast: Speedup, written: Written) -> Iterator[str]:
    if not written.ported:
        return
    if advice.recommendation != "port":
        yield f"The advice is `{advice.recommendation}`, since {advice.why}."
    if advice.exceeds_memory:
        yield "The program's data may not fit in the device's memory, and the patch does not stream it."
    if forecast.speedup < LEAST_SPEEDUP:
        yield "As it is written, the patch is not forecast to pay."
    if places := ["{}:{}".format(*one) for one in sorted(written.unthreaded)]:
        yield f"The patch takes out OpenMP's threads at {listed(places)}, so host code there runs on one."
    for residence in written.residences:
        for why, names in residence.copied_each_time().items():
            yield f"{listed(names)}: copied at each launch, since {why}."
    if written.patch.model == "openmp":
        yield (
            "GCC runs each OpenMP thread on a whole warp, so its kernels may be far slower than forecast. "
            "Time the patch with another compiler, or use --model openacc with GCC."
        )
    yield (
        "The model is fitted to CUDA kernels, and compilers' code for directives is often slower. That "
        "has not been measured, so the patch's low end allows for kernels that take "
        f"{times(DIRECTIVES_SLOWER)} as long."
    )
