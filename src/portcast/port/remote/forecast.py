"""The forecast that a kit carries. It is made for the very run that will be timed, before it is."""

from collections.abc import Callable

from portcast.advice.advisor import Advisor
from portcast.config import Config
from portcast.errors import PortcastError
from portcast.port.check.options import compiler_of
from portcast.port.check.workspace import Subject
from portcast.port.diffs import read_hunks
from portcast.port.flags import COMPILERS
from portcast.port.patch import Model
from portcast.port.porter import Porter
from portcast.port.remote.job import PackedForecast
from portcast.port.result import Port
from portcast.port.steering import Wishes
from portcast.profiler.passes import built
from portcast.profiler.profile import Profile


def profiled(subject: Subject, say: Callable[[str], None]) -> Profile:
    with built(subject.build, subject.source, say) as profiler:
        return profiler.profile(
            list(subject.commands[0]),
            timeout_seconds=subject.timeout_seconds,
            exit_status=subject.exit_status,
        )


def forecast_of(port: Port, settings: Config, is_of_this_patch: bool = True) -> PackedForecast:
    return PackedForecast(
        speedup=port.forecast.speedup,
        low=port.forecast.low,
        high=port.forecast.high,
        startup_seconds=settings.advice.startup_seconds,
        is_of_this_patch=is_of_this_patch,
        compiler=COMPILERS[port.compiler] if port.compiler else None,
    )


def forecast_for(
    subject: Subject, diff: bytes, model: Model, device: str, settings: Config, say: Callable[[str], None]
) -> PackedForecast | None:
    """Only a patch that portcast writes can be forecast, so it writes one again."""
    say("Profiling the run, for its forecast.")
    try:
        profiles = [profiled(subject, say)]
        wishes = Wishes(model, subject.memory, compiler=compiler_of(diff))
        port, own = Porter(Advisor(settings, [device]), profiles, subject.source, None, wishes, say).port()
    except PortcastError as error:
        say(f"The kit gets no forecast: {error}")
        return None
    if not own:
        say(f"The kit gets no forecast, since portcast writes no patch for this run: {port.why}.")
        return None
    return forecast_of(port, settings, list(read_hunks(own)) == list(read_hunks(diff)))
