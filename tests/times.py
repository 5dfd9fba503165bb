"""Times that the machine's speed and load cannot change, for tests of what follows from a profile."""

import pytest

from portcast.profiler import passes
from portcast.profiler.analysis.attribution import Spender, Unattributed
from portcast.profiler.analysis.samples import Stack

NANOSECONDS = {"special": 10, "div": 2}  # by the last word of an operation's name
OTHER_NANOSECONDS = 0.25
SAMPLES_PER_SECOND = 2000


def _seconds(scope):
    return 1e-9 * sum(
        count * NANOSECONDS.get(name.rpartition("_")[2], OTHER_NANOSECONDS)
        for name, count in scope.operations.items()
    )


def _attribute(samples, program):
    spent = {}
    for scope in program.walk():
        scope.own_seconds = max(0, _seconds(scope) - sum(map(_seconds, scope.children)))
        scope.rank_seconds = {0: scope.own_seconds}
        function = "main" if scope is program else scope.position.function
        spent[Spender(scope, function, None, "")] = scope.own_seconds
    samples.cpu_seconds = 1.001 * sum(spent.values())
    samples.seconds = {Stack((), ""): samples.cpu_seconds}
    samples.count = round(SAMPLES_PER_SECOND * samples.cpu_seconds)
    return spent, Unattributed()


def counted_profile(profiler, command, **options):
    """The profile of one process, in which a fixed time for each operation takes the place of the samples."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passes, "attribute", _attribute)
        patch.setattr(passes, "_serial_seconds", lambda *_: (0, 0))
        patch.setattr(passes.failures, "SHORTEST_SECONDS", 0)
        return profiler.profile(command, **options)


def cpu_share(profile, part):
    """Its share of the run's CPU time. `time_share` also counts waiting, of which a busy machine has more."""
    return part.time_share * profile.cpu_seconds / profile.cost["native_seconds"]
