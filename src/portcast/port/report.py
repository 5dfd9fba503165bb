"""The report on a patch: what it ports, what it leaves and why, and what to distrust."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from portcast.advice.advisor import Advisor
from portcast.advice.planning.costs import Costs
from portcast.advice.planning.program import Plan
from portcast.advice.planning.regions import LEAST_SPEEDUP
from portcast.advice.planning.whole_run import MIGRATION_DOUBT
from portcast.advice.result import Advice, DeviceAdvice
from portcast.advice.text.units import duration, listed, times
from portcast.forecast.directives import TITLES, as_compiled, makers_compiler
from portcast.forecast.lowering import lower
from portcast.forecast.routines import RoutineLaw
from portcast.port.check.result import DeviceCode
from portcast.port.data.arrays import MEASURED
from portcast.port.data.marks import Span
from portcast.port.flags import COMPILERS, Compiler, flags, title, with_more
from portcast.port.flow.code import Listing
from portcast.port.forecast import forecast_patch
from portcast.port.kernel.notes import notes_on
from portcast.port.launches import launch_cost, swapping_seconds
from portcast.port.libraries.support import SOURCE, Support
from portcast.port.observed import Where, where
from portcast.port.patch import MemoryMode, Style
from portcast.port.result import DataRegion, Left, Port, Ported, ReportedUpdate, Speedup
from portcast.port.writer import Written
from portcast.profiler.profile import Nest

_MUCH_IN_LAUNCHES = 0.2


def report(
    advisor: Advisor,
    advice: Advice,
    costs: Costs,
    advised: Plan,
    written: Written,
    memory: MemoryMode,
    model: Style,
    compiler: Compiler | None,
    code: Mapping[Where, DeviceCode],
) -> Port:
    best, nests = advice.best, costs.program.tree.nests
    forecast, why = forecast_patch(costs, advisor.calibration, written, compiler, code), ""
    known = flags(model, advisor.devices[advice.best_device], written.patch.languages, memory)
    known = dict(sorted(known.items(), key=lambda pair: not compiler or pair[0] != COMPILERS[compiler]))
    support = Support.of_diff(written.patch.diff)
    first = {name: support.command(name, words) for name, words in known.items()} if support else {}
    if support:
        known = {name: with_more(words, support.flags) for name, words in known.items()}
    if not advised:
        why = f"the advice is to port nothing, since {best.why}"
    elif not written.ported:
        means = "`do concurrent`" if model == "concurrent" else "directives"
        why = f"none of the advised loops can be ported with {means}, or the rest do not pay alone"
    inside = {one.id for top in advised for one in costs.program.tree.within(nests[top])}
    advised_share = sum(nests[one].time_share for one in advised)
    of_advised = sum(nests[one].time_share for one in written.mappings.keys() & inside)
    return Port(
        device=advice.best_device,
        title=best.title,
        model=model,
        compiler=compiler,
        memory=memory,
        files=sorted(written.patch.files),
        why=why,
        advised_share=advised_share,
        ported_share=sum(nests[one].time_share for one in written.mappings),
        share_of_advised=min(1, of_advised / advised_share) if advised_share else 0,
        forecast=forecast,
        advice=Speedup(speedup=best.speedup, low=best.low, high=best.high, seconds=best.seconds),
        ported=list(_ported(costs, advised, written, code)),
        left=list(_left(costs, advised, written)),
        regions=[
            DataRegion(
                file=one.listing.source.name,
                line=one.listing.source.line_of(one.span[0]),
                arrays=[it.named.container or it.text for it in one.arrays],
            )
            for one in (written.plan.regions if written.plan and written.ported else ())
        ],
        updates=list(_updates(written)),
        notes=[*_on_calls(written, costs, first), *_notes(best, forecast, written, costs, compiler)],
        flags=known if written.ported else {},
        compile_first=first,
    )


def _by_place(nests: Iterator[Nest]) -> list[list[Nest]]:
    groups: dict[tuple[str, int], list[Nest]] = {}
    for nest in sorted(nests, key=lambda one: (-one.time_share, one.id)):
        groups.setdefault(where(nest), []).append(nest)
    return sorted(groups.values(), key=lambda group: -sum(one.time_share for one in group))


def _ported(
    costs: Costs, advised: Plan, written: Written, code: Mapping[Where, DeviceCode]
) -> Iterator[Ported]:
    for group in _by_place(costs.program.tree.nests[one] for one in written.mappings):
        nest, wanted = group[0], [costs.mappings[one.id].form for one in group if one.id in advised]
        made = code.get(where(nest))
        yield Ported(
            file=nest.file,
            line=nest.line,
            function=nest.function,
            time_share=sum(one.time_share for one in group),
            basis="proven" if all(one.basis == "proven" for one in group) else "observed",
            mapping=written.mappings[nest.id].form,
            advised_mapping=wanted[0] if wanted else None,
            why_simpler=written.simplified.get(where(nest), ""),
            routine=nest.call.routine if nest.call else "",
            registers=made.registers if made else None,
            spilled_bytes=made.spilled_bytes if made else None,
        )


def _left(costs: Costs, advised: Plan, written: Written) -> Iterator[Left]:
    for group in _by_place(costs.program.tree.nests[one] for one in advised - written.mappings.keys()):
        nest, error = group[0], written.refused.get(where(group[0]))
        yield Left(
            file=nest.file,
            line=nest.line,
            function=nest.function,
            time_share=sum(one.time_share for one in group),
            reason=error.reason if error else "it does not pay while other code stays on the host",
            by_hand=error.by_hand if error else "",
        )


def _updates(written: Written) -> Iterator[ReportedUpdate]:
    found: dict[tuple[Listing, Span], ReportedUpdate] = {}
    for one in written.plan.updates if written.plan and written.ported else ():
        source, text = one.listing.source, one.array.named.container or one.array.text
        text += one.array.subscripts or (
            f"[{one.array.start}:{one.array.length}]" if one.array.length not in ("", MEASURED) else ""
        )
        if one.fetches or one.sends:
            made = ReportedUpdate(
                file=source.name, line=source.line_of(one.span[0]), to_host=[], to_device=[]
            )
            made = found.setdefault((one.listing, one.span[:1]), made)
            made.to_host += [text] if one.fetches else []
            made.to_device += [text] if one.sends else []
    yield from sorted(found.values(), key=lambda one: (one.file, one.line))


def _on_calls(written: Written, costs: Costs, first: Mapping[str, str]) -> Iterator[str]:
    calls = [call for one in written.mappings if (call := costs.program.tree.nests[one].call)]
    if not calls:
        return
    yield (
        f"Its calls of {listed(sorted({one.routine for one in calls}))} go to the GPU's libraries through "
        f"{SOURCE}. Compile that first, with `{next(iter(first.values()), 'the flags at its top')}`, and put "
        "the flags before the program's own libraries."
    )
    if any(RoutineLaw(costs.device, costs.timings).forecast(one).warning for one in calls):
        yield "Those calls are forecast from the data sheet, without the time that a library takes to start."


def _on_runtime(
    forecast: Speedup, written: Written, costs: Costs, compiler: Compiler | None
) -> Iterator[str]:
    own, other = (launch_cost(compiler, one, costs.device) for one in (written.patch.model, "openacc"))
    tree = costs.program.tree
    for one, mapping in written.mappings.items() if own and own.swaps else ():
        if not tree.nests[one].call and swapping_seconds(lower(tree, mapping)) > costs.program.nest_seconds(
            one
        ):
            file, line = where(tree.nests[one])
            yield (
                f"GCC's atomic updates of reals are slow where threads meet, so {file}:{line} is forecast to "
                "take longer than on the host. Use another compiler, or `--skip` it."
            )
    share = forecast.seconds.launches / forecast.seconds.total
    if own and other and own.seconds > other.seconds and share > _MUCH_IN_LAUNCHES:
        yield (
            f"Launches take {share:.0%} of the forecast time, since GCC's OpenMP needs "
            f"{duration(own.seconds)} for each. Use another compiler, or `--model openacc`, for which GCC "
            f"needs {duration(other.seconds)}."
        )


def _notes(
    advice: DeviceAdvice, forecast: Speedup, written: Written, costs: Costs, compiler: Compiler | None
) -> Iterator[str]:
    if not written.ported:
        return
    if advice.recommendation != "port":
        yield f"The advice is `{advice.recommendation}`, since {advice.why}."
    if advice.exceeds_memory:
        yield "The program's data may not fit in the device's memory, and the patch does not stream it."
    if forecast.speedup < LEAST_SPEEDUP:
        yield "As it is written, the patch is not forecast to pay."
    yield from _on_runtime(forecast, written, costs, compiler)
    yield from dict.fromkeys(note for one in written.kernels for note in notes_on(one))
    places = {
        place for one in (*written.kernels, *written.singles, *written.messages) for place in one.unthreaded
    }
    if places := places.union(written.plan.unthreaded if written.plan else ()):
        yield (
            f"The patch takes out OpenMP's threads at {listed(sorted(places))}, so host code "
            "there runs on one."
        )
    if places := {one.listing.where(one.statement) for one in written.singles}:
        yield f"One thread of the device runs {listed(sorted(places))}, which saves copies."
    if places := {one.listing.where(one.statement) for one in written.messages}:
        yield f"MPI gets the device's addresses at {listed(sorted(places))}, so it must take those."
    elif costs.link.gpu_aware_mpi and written.plan:
        yield "No call of MPI's gets the device's addresses. Any that use its arrays have updates instead."
    yield from [written.on_ranks] if written.on_ranks else []
    names = defaultdict[str, dict[str, None]](dict)
    for handle, why in written.plan.reasons.items() if written.plan else ():
        names[why][handle.named.container or handle.named.text] = None
    for why, some in names.items():
        yield f"{listed(list(some))}: copied at each launch, since {why}."
    if not written.plan and not costs.link.shares_memory:
        yield (
            "It needs unified memory: a driver with HMM or ATS on NVIDIA's cards, and XNACK "
            "on AMD's. The time that "
            "pages take to migrate has not been measured, so the low end allows for "
            f"{times(MIGRATION_DOUBT)} as long."
        )
    on_one_lane = defaultdict[str, list[str]](list)
    for (file, line), why in sorted(written.one_lane.items()):
        on_one_lane[why].append(f"{file}:{line}")
    for why, loops in on_one_lane.items():
        yield f"GCC runs {listed(loops)} on one lane of each warp, as the forecast counts, since {why}."
    if written.form == "concurrent":
        yield "Its `local`, `shared` and `reduce` clauses need Fortran 2023, also on the host."
    if costs.device.kind == "gpu":
        makers = TITLES[makers_compiler(costs.device)]
        own = ""
        if compiler and launch_cost(compiler, written.patch.model, costs.device):
            own = f", and from the cost of {title(compiler)}'s launches on an H100"
        elif compiler and title(compiler) != makers:
            own = f", and not with {title(compiler)}"
        yield (
            "The advice is for kernels in CUDA or HIP. The patch's forecast is from published times of "
            f"other programs' directives with {makers}{own}."
        )
    if any(
        as_compiled(costs.program.tree, one, costs.device).retries_atomics
        for one in written.mappings.values()
        if not costs.program.tree.nests[one.top].call
    ):
        yield (
            "On AMD's cards an atomic addition of reals is a slow loop, and is forecast so. "
            "-munsafe-fp-atomics makes it one instruction, but can lose updates in unified memory."
        )
