"""The recommendation for one device, and its reason."""

import math

from portcast.advice.findings.remainder import OUTSIDE
from portcast.advice.result import AfterEdit, AllCores, Baseline, DeviceAdvice, LargerInput, Recommendation
from portcast.advice.text.units import count, duration, listed, percent, source_name, times, volume
from portcast.advice.text.units import size as rounded_size

VERDICTS: tuple[Recommendation, ...] = ("do not port", "uncertain", "port")
STRONG_RIVAL = 4  # a baseline with this speedup is part of the reason
SERIAL_CEILING = 1.5  # below this Amdahl ceiling, the serial code is the whole reason
EDITS = {
    "message": "take out the message or timer at {edit.where}, which alone keeps the loop at {edit.place} on "
    "the host",
    "temporaries": "allocate the temporary arrays of the loop at {edit.place} once, such as at {edit.where}",
}


def recommend(low: float, high: float, margin: float) -> Recommendation:
    """From the interval of the speedup over the baseline."""
    return "port" if low >= margin else "do not port" if high < margin else "uncertain"


def against(rival: AllCores, speedup: float, low: float, high: float) -> tuple[float, float]:
    """The interval of the ratio of two speedups that err independently."""
    down = math.hypot(math.log(speedup / low), math.log(rival.high / rival.speedup))
    up = math.hypot(math.log(high / speedup), math.log(rival.speedup / rival.low))
    return speedup / rival.speedup / math.exp(down), speedup / rival.speedup * math.exp(up)


def reason(port: DeviceAdvice, rival: Baseline, margin: float, ceiling: float) -> str:
    if doubt := port.cannot_judge:
        return (
            f"portcast cannot tell whether a port could take over {listed(doubt.what, 2)}. The speedup is "
            f"{times(port.speedup)} with that time on the host, and up to {times(doubt.speedup_without)} "
            "without it"
        )
    if edit := port.production.after_edit:
        return (
            f"{EDITS[edit.kind].format(edit=edit)}. At this size, production would then run "
            f"{_against_rival(edit)}, and {times(edit.speedup)} as fast as on one core"
        )
    if larger := port.production.larger_input:
        size = f", which is size {rounded_size(larger.size)}" if larger.size else ""
        threads = (
            f", and {count(larger.threads)} threads at {larger.place}" if port.production.too_small else ""
        )
        return (
            f"this input has only {volume(larger.bytes)} of data{threads}. Profile one with "
            f"{larger.factor:,} times the data{size}, which may run {_against_rival(larger)}"
        )
    if port.recommendation == "port":
        return f"even at the low end, it is more than {margin:g} times as fast as the rival"
    if not port.offloaded:
        return _nothing_pays(port, ceiling)
    limit = _limit(port)
    if port.low >= margin and rival.speedup >= STRONG_RIVAL:
        limit = f"the rival's {rival.cores} cores give {times(rival.speedup)} already, and {limit}"
    if port.recommendation == "uncertain":
        is_rivals = rival.basis == "extrapolated" and rival.high / rival.low > port.high / port.low
        settle = (
            ". Most of the doubt is the rival's, so profile on a node, with `--baseline host`"
            if is_rivals
            else ""
        )
        return f"the interval spans the {margin:g}x that a port must reach; {limit}{settle}"
    return limit


def _against_rival(guess: AfterEdit | LargerInput) -> str:
    span = f"{times(guess.low_baseline)} to {times(guess.high_baseline)}"
    return f"{times(guess.speedup_baseline)} as fast as on the rival ({span})"


def _nothing_pays(port: DeviceAdvice, ceiling: float) -> str:
    hottest = max(port.on_host, key=lambda loop: loop.own_share, default=None)
    if ceiling >= SERIAL_CEILING:
        portable = [loop for loop in port.on_host if loop.verdict not in ("serial", "unknown")]
        hottest = max(portable, key=lambda loop: loop.own_share, default=None)
        opening = "no loop gains enough to pay for its launches and transfers"
    elif ceiling >= 1.1:
        opening = f"only {percent(1 - 1 / ceiling)} of its time is in parallel loops"
    else:
        opening = "next to none of its time is in parallel loops"
    if hottest and hottest.own_share >= 0.1:
        return f"{opening}. At {hottest.place}, {hottest.why.split('; ')[0]}"
    return f"{opening}. Most is {_most(port)}" if ceiling < SERIAL_CEILING else opening


def _most(port: DeviceAdvice) -> str:
    """Where the host spends the most time."""
    name = port.remainder[0].function
    return name if name == OUTSIDE else f"in {name}"


def _limit(port: DeviceAdvice) -> str:
    """The largest part of the ported run."""
    seconds = port.seconds
    if port.bound_by == "host code":
        share = percent(seconds.host / seconds.total)
        return f"{share} of the ported run stays on the host, most of it {_most(port)}"
    if port.bound_by == "transfers" and port.arrays:
        array = max(port.arrays, key=lambda array: array.transfer_seconds)
        share = percent(seconds.transfers / seconds.total)
        return f"copies take {share} of the ported run, most of all those of `{source_name(array.name)}`"
    slowest = max(port.offloaded, key=lambda loop: loop.kernel_seconds)
    spent = duration(seconds.kernels + seconds.launches)
    return f"the kernels take {spent}, bound by {port.bound_by}, most of all at {slowest.place}"
