"""Advice from the first steps of a run: what cannot be asked of it, and the words for a step."""

from collections.abc import Sequence

from portcast.advice.result import Advice
from portcast.advice.text.units import count, duration
from portcast.errors import InputError
from portcast.profiler.profile import Profile


def refuse_for_a_part(whole_run: bool, anchor: str | None) -> None:
    if whole_run:
        raise InputError(
            "--whole-run needs a profile of a whole run, and --stop-after profiles only its start"
        )
    if anchor:
        raise InputError("--anchor is the time of a whole run, and --stop-after profiles only its start")


def refuse_misfits(profiles: Sequence[Profile], whole_run: bool, anchor: str | None) -> None:
    """Counts at several sizes give a law only if all are of the same steps."""
    if not any(one.stopped for one in profiles):
        return
    refuse_for_a_part(whole_run, anchor)
    if len(parts := dict.fromkeys(map(_part, profiles))) > 1:
        raise InputError(
            f"the profiles cover different parts of their runs ({'; '.join(parts)}). "
            "Make each with --stop-after and the same --steps N."
        )


def _part(profile: Profile) -> str:
    if not profile.stopped:
        return "all of it"
    loop = next(nest for nest in profile.nests if nest.id == profile.stopped.nest)
    return f"{profile.stopped.steps:,} steps of {loop.file}:{loop.line}"


def about_steps(advice: Advice, run: str, takes: str, cpu: str) -> str:
    """`advice` is that for production, whose profile is of the steps alone."""
    profile, long = advice.profile, advice.best.production
    assert profile.stopped
    assert long.main
    steps = profile.stopped.steps
    return (
        f"many more steps of {long.main.place}, judged by the first {steps:,}. A step of {run} {takes} "
        f"{duration(profile.cpu_seconds / steps)} on one core of {cpu}. Set-up takes "
        f"{duration(long.one_off_seconds)} and is left out, and so is whatever follows the steps"
    )


def about_a_step(advice: Advice) -> str:
    stopped = advice.profile.stopped
    assert stopped
    device, rival = (
        seconds / stopped.steps for seconds in (advice.best.seconds.total, advice.baseline.seconds)
    )
    text = f"{duration(device)} on {advice.best_device}, and {duration(rival)} on the rival"
    if planned := stopped.planned_steps:
        text += f". If the loop does all its {count(planned)} steps, that is {duration(planned * device)}"
        text += f" against {duration(planned * rival)}"
    return text
