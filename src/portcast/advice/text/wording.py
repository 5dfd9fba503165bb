"""The answer, what it assumes and the table of devices. The terminal and the page say the same things.

Each function takes the advice for production (`Advice.shown`).
"""

import shlex
from collections.abc import Sequence
from textwrap import shorten

from portcast.advice.findings.mpi import whose_work
from portcast.advice.production.all_cores import HOST
from portcast.advice.production.stopped import about_steps
from portcast.advice.result import Advice, Baseline, DeviceAdvice
from portcast.advice.text.units import duration, factor, times

REWRITE_GAIN = 4


def rival(baseline: Baseline) -> str:
    if baseline.name != HOST:
        return f"a {baseline.cores}-core node"
    return f"this machine's {baseline.cores} cores" if baseline.cores > 1 else "this machine's only core"


def verdict(port: DeviceAdvice) -> str:
    if port.cannot_judge:
        return "cannot judge"
    if port.production.after_edit:
        return "blocked"
    return "too small to judge" if port.production.too_small else port.recommendation


def answer(advice: Advice) -> str:
    best = advice.best
    if verdict(best) != best.recommendation:
        return f"{verdict(best).capitalize()}, on the {best.title}: {best.why}."
    if not best.offloaded:
        return f"Do not port (speedup 1, nothing offloaded): {best.why}.{_rewrite(advice)}"
    figures = (
        f"on the {best.title}, production runs {times(best.speedup_baseline)} as fast as on "
        f"{rival(advice.baseline)} ({times(best.low_baseline)} to {times(best.high_baseline)}), and "
        f"{times(best.speedup)} as fast as on one core ({times(best.low)} to {times(best.high)})."
    )
    if advice.recommendation == "port":
        return f"Port it: {figures}"
    return f"{advice.recommendation.capitalize()}: {figures} Why: {best.why}.{_rewrite(advice)}"


def _rewrite(advice: Advice) -> str:
    """The loop that a port would be built around, if it is blocked in a way that people have overcome."""
    hopeful = [one for one in advice.blockers if not one.needs_new_order]
    loop = max(hopeful, key=lambda one: one.speedup, default=None)
    if not loop or not advice.ways_out or loop.speedup < REWRITE_GAIN * advice.best.speedup:
        return ""
    return (
        f" That holds for the code as it is: if the iterations of {loop.place} were made independent, "
        f"it would run {times(loop.speedup)} as fast as one core."
    )


def production(advice: Advice) -> str:
    profile, long = advice.profile, advice.best.production
    run = shorten(shlex.join(profile.command), 50, placeholder=" ...").removeprefix("...") or "the program"
    takes = "takes"
    if profile.size and profile.size not in advice.profiled_sizes:
        run, takes = f"size {profile.size:,.12g}", "is forecast to take"
    cpu = " ".join(profile.cpu.split()) or "this CPU"
    if profile.stopped:
        return about_steps(advice, whose_work(advice, run), takes, cpu)
    seconds = profile.cpu_seconds + long.one_off_seconds
    whole = f"{whose_work(advice, run)} {takes} {duration(seconds)} on one core of {cpu}"
    if not long.main:
        return f"the run as it is: {whole}"
    more = "steps" if long.repeats == "main loop" else "items"
    return (
        f"many more {more} of {long.main.place}; {whole}, of which {duration(long.one_off_seconds)} "
        "is spent once and left out"
    )


def baseline(advice: Advice) -> str:
    chosen, host = advice.baseline, advice.all_cores
    if chosen.name != HOST:
        span = f"{times(chosen.low)} to {times(chosen.high)}"
        return (
            f"{chosen.title}, {times(chosen.speedup)} as fast as one core ({span}, extrapolated). "
            "`--baseline host` compares with the profiled machine"
        )
    text = f"{rival(chosen)}" + (
        f", {times(host.speedup)} as fast as one ({host.basis})" if chosen.cores > 1 else ""
    )
    return text + (f". The run on all cores is unusable, since {host.unusable}" if host.unusable else "")


def rule(advice: Advice) -> str:
    return (
        f"Rule: port if the low end against the rival is at least {advice.margin:g}x; "
        "do not if the high end is below that."
    )


def device_cells(advice: Advice, names: Sequence[str]) -> list[list[str]]:
    header = ["Device", "Rival", "Vs rival", "90% interval", "Vs one core", "Basis", "Advice"]
    return [header] + [
        [
            name,
            one.production.baseline.name,
            times(one.speedup_baseline),
            f"{factor(one.low_baseline)} - {factor(one.high_baseline)}",
            times(one.speedup),
            one.basis,
            verdict(one),
        ]
        for name, one in ((name, advice.devices[name]) for name in names)
    ]
