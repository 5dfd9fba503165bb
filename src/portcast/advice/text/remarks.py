"""The labelled remarks under the tables. The terminal and the page make the same ones."""

from collections.abc import Iterator, Mapping, Sequence

from portcast.advice.findings.mpi import mpi_remarks
from portcast.advice.result import Advice, Blocker, DeviceAdvice, Extrapolation, GrowthLaw, Remaining, Target
from portcast.advice.text.calls import call_remarks
from portcast.advice.text.units import count, duration, listed, percent, size, source_name, times, volume

Remark = tuple[str, str]
MOST_MAPPINGS, MOST_FUNCTIONS = 3, 3
NOTABLE_SHARE = 0.1  # of the ported run
NOTABLE_GAIN = 1.1
NOTABLE_PLAIN = 2  # times as long as the advised mapping
MAPPED_SHARE = 0.01  # of the run, for a mapping to be spelled out


def findings(advice: Advice, name: str) -> Iterator[Remark]:
    """Labelled remarks on one device's port."""
    device = advice.devices[name]
    if device.offloaded:
        parts = device.seconds
        spent = {"host": parts.host, "kernels": parts.kernels + parts.launches, "transfers": parts.transfers}
        shown = " + ".join(f"{part} {duration(seconds)}" for part, seconds in spent.items() if seconds)
        yield "Run", f"{shown}; Amdahl ceiling {times(advice.amdahl_ceiling)}"
        if parts.host >= NOTABLE_SHARE * parts.total:
            yield "Host", _remainder(device)
        yield from call_remarks(device)
        remapped = [loop for loop in device.offloaded if loop.mapping.form != "plain"]
        hot = [loop for loop in remapped[:MOST_MAPPINGS] if loop.time_share >= MAPPED_SHARE]
        for loop in hot:
            yield "Threads", f"{loop.place}: {loop.mapping.change} ({count(loop.threads)} threads)"
        if more := [loop.place for loop in remapped[len(hot) :]]:
            yield "Threads", f"--json gives the mappings of {listed(more, 3)}"
        yield from _plain_port(device)
        yield from data(device)
    else:
        yield "Ceiling", f"{times(advice.amdahl_ceiling)} if every parallel loop took no time (Amdahl)"
        yield "Host", _remainder(device)
    yield from mpi_remarks(device)
    if device.target:
        yield "Target", _target(device.target)
    if even := device.break_even:
        least, most = even.searched

        def wins(over: str, found: float | None) -> str:
            if found is None:
                return f"does not beat {over} at any size up to {size(most)}"
            return f"beats {over} " + (
                f"from size {size(found)}" if found > least else f"even at size {size(least)}"
            )

        yield "Break-even", f"it {wins('one core', even.one_core)}, and {wins('all cores', even.all_cores)}"
    if name == advice.best_device:
        yield from _obstacles(advice)
    if sampled := [loop.place for loop in device.offloaded if loop.sampled]:
        yield "Sampled", f"not every invocation of {listed(sampled, 3)} was checked for dependences"
    doubts: dict[str, list[str]] = {}
    for loop in device.offloaded:
        if loop.warning and loop.kernel_seconds > NOTABLE_SHARE * device.seconds.total:
            doubts.setdefault(loop.warning, []).append(loop.place)
    for warning, places in doubts.items():
        yield "Caution", f"{listed(places, 3)}: {warning}"


def _plain_port(device: DeviceAdvice) -> Iterator[Remark]:
    """The forecast rests on the advised mappings, which a reader may take for a detail."""
    slow = [one for one in device.offloaded if one.plain_kernel_seconds >= NOTABLE_PLAIN * one.kernel_seconds]
    if slow := sorted(slow, key=lambda one: one.kernel_seconds - one.plain_kernel_seconds):
        ratios = [
            f"{one.place} takes {times(one.plain_kernel_seconds / one.kernel_seconds)} as long"
            for one in slow
        ]
        added = sum(one.plain_kernel_seconds - one.kernel_seconds for one in device.offloaded)
        speedup = device.speedup * device.seconds.total / (device.seconds.total + added)
        yield (
            "Plain port",
            f"with a thread for each iteration and no other change, {listed(ratios, MOST_MAPPINGS)}. "
            f"The run then gets {times(speedup)}",
        )


def _remainder(device: DeviceAdvice) -> str:
    def functions(parts: list[Remaining]) -> str:
        named = [part for part in parts if part.function != "others"][:MOST_FUNCTIONS]
        shown = [f"{part.function} {duration(part.seconds)}" for part in named]
        rest = sum(part.seconds for part in parts if part not in named)
        return ", ".join(shown + ([f"others {duration(rest)}"] if rest else []))

    if device.production.main:  # what is done once has been left out
        return functions(device.remainder)
    kinds = {"repeated": True, "one-off": False}
    texts = {
        kind: functions([one for one in device.remainder if one.repeated == kinds[kind]]) for kind in kinds
    }
    return "; ".join(f"{kind}: {text}" for kind, text in texts.items() if text)


def what_if(loop: Blocker, speedup: float) -> str:
    """For all of the loop's obstacles together. `speedup` is the run's with the loop left as it is."""
    if loop.needs_new_order:
        return "No small change frees it: its cells must be visited in another order"
    if loop.speedup < NOTABLE_GAIN * speedup:
        return "Freeing this loop alone would gain little"
    return f"With this loop freed, the run would get {times(loop.speedup)}: --assume-parallel {loop.place}"


def _obstacles(advice: Advice) -> Iterator[Remark]:
    for loop in advice.blockers:
        label = "Unknown" if loop.verdict == "unknown" else "Blocked"
        yield label, f"{loop.place} in {loop.function}: {loop.evidence}. {what_if(loop, advice.best.speedup)}"
    for remedy in advice.ways_out:
        yield "Way out", f"{remedy.where}: {remedy.text}"


def about_the_run(advice: Advice) -> Iterator[Remark]:
    """What holds for every device."""
    if advice.extrapolation:
        yield "Growth", _growth(advice.extrapolation, advice.profile.cpu_seconds)


def _law(law: GrowthLaw) -> str:
    factors = ["size" if law.power == 1 else f"size^{law.power:g}"] if law.power else []
    formula = " x ".join(factors + ["log(size)"] * law.logarithms) or "a constant"
    about = "" if law.exact else "about "
    return f"{percent(law.time_share)} of the time grows {about}as {formula} ({law.place})"


def _growth(extrapolation: Extrapolation, seconds: float) -> str:
    doubt, check, anchor = extrapolation.doubt, extrapolation.check, extrapolation.anchor
    laws = listed([_law(law) for law in extrapolation.laws], 3)
    checked = "Two profiles cannot check each other"
    if check:
        work, time, host_work, host_time, moved, launches = (
            f"{round(100 * (ratio - 1)):+}%" if ratio < 2 else times(ratio)
            for ratio in (
                check.work_ratio,
                check.seconds_ratio,
                check.host_work_ratio,
                check.host_seconds_ratio,
                check.bytes_ratio,
                check.launches_ratio,
            )
        )
        checked = (
            f"The others predict size {check.size:g} to {work} in work and {time} in time; for a port, "
            f"to {host_work} in the host's work, {host_time} in its time, {moved} in bytes and {launches} "
            "in launches"
        )
    span = f"One core takes {duration(seconds / doubt)} to {duration(seconds * doubt)}"
    return ". ".join(
        filter(None, [laws, checked, span + (f", anchored at size {anchor['size']:g}" if anchor else "")])
    )


def data(device: DeviceAdvice) -> Iterator[Remark]:
    if device.transfer_basis == "shared memory":
        yield "Data", f"{volume(device.footprint_bytes)}, in memory shared with the host"
    elif resident := [array for array in device.arrays if array.resident]:
        names = [*dict.fromkeys(source_name(array.name) for array in resident)]
        kept = sum(array.bytes for array in resident)
        each_call = f"copied at each call, the run would get {times(device.speedup_copy_each_call)}"
        yield "Resident", f"keep {listed(names)} on the device ({volume(kept)}); {each_call}"
    forced = [(cause, source_name(array.name)) for array in device.arrays for cause in array.copied_for]
    forced.sort(key=lambda pair: -pair[0].seconds)
    if sum(cause.seconds for cause, _ in forced) > NOTABLE_SHARE * device.seconds.total:
        places = listed([*dict.fromkeys(cause.where for cause, _ in forced)], 3)
        arrays = listed([*dict.fromkeys(name for _, name in forced)], 3)
        copies, moved = sum(cause.copies for cause, _ in forced), sum(cause.bytes for cause, _ in forced)
        yield "Copies", f"the host uses {arrays} at {places} ({count(copies)} copies, {volume(moved)})"


def too_large(devices: Mapping[str, DeviceAdvice]) -> Iterator[str]:
    if small := {name: device for name, device in devices.items() if device.exceeds_memory}:
        names = [f"{name} ({device.memory_bytes / 2**30:.3g} GiB)" for name, device in small.items()]
        footprint = volume(max(device.footprint_bytes for device in small.values()))
        yield (
            f"The footprint of {footprint} exceeds the memory of {listed(names, 4)}. "
            "There, the forecast moves only what fits, or copies at every call."
        )


def hints(advice: Advice, names: Sequence[str]) -> Iterator[str]:
    """Each hint once, for the first of these devices that it applies to."""
    seen = set()
    for name in names:
        device = advice.devices[name]
        for hint in device.hints:
            if (key := (hint.kind, hint.place * (hint.kind not in ("launches", "pinning")))) not in seen:
                seen.add(key)
                before, after = times(device.speedup), times(hint.speedup)
                whole = f"speedup {before} to {after}" if before != after else f"speedup still {after}"
                gain, part = times(hint.kernel_gain), "copies" if hint.kind == "pinning" else "kernel"
                yield f"{hint.place}: {hint.text}. On {name}: {gain} in the {part}, {whole}."


def _target(target: Target) -> str:
    wanted = f"{target.speedup:g}x"
    ceilings = f"ceilings: Amdahl {times(target.amdahl_ceiling)}, transfers {times(target.transfer_ceiling)}"
    obstacle = f" In the way: {target.bottleneck}." if target.bottleneck else ""
    if not target.reachable:
        return f"{wanted} is out of reach ({ceilings}).{obstacle}"
    if target.kernel_speedup_needed is None:
        return f"{wanted} needs no port."
    state = "is met by the forecast" if target.met else "is possible, but above the forecast"
    kernels = f"{times(target.kernel_speedup_needed)} (forecast {times(target.kernel_speedup_forecast or 0)})"
    threads = f"{count(target.threads_needed or 0)} ({count(target.threads_available or 0)} on offer)"
    return (
        f"{wanted} {state} ({ceilings}). Kernel speedup needed: {kernels}. "
        f"Concurrent threads needed: {threads}.{obstacle}"
    )
