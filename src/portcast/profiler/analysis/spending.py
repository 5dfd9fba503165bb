"""The sampled time by nest and function, from which advice says what a port leaves on the host."""

from collections import defaultdict
from collections.abc import Mapping

from portcast.profiler.analysis.attribution import Spender
from portcast.profiler.analysis.tree import Called, Node, Scope
from portcast.profiler.profile import Spent


def _only_call(spender: Spender) -> list[Called]:
    """The calls that led into the library, if all at that line are of one function."""
    if not spender.library or spender.library.startswith(("libm.", "libmvec.")):  # maths counts as operations
        return []
    calls = [
        called
        for called in spender.scope.calls
        if called.position[:2] == spender.line and (called.is_opaque or called.call.allocation)
    ]
    return calls if len({called.call.name for called in calls}) == 1 else []


def spending(seconds: Mapping[Spender, float], ids: Mapping[Node, int], total_seconds: float) -> list[Spent]:
    def nest_of(scope: Scope) -> int | None:
        return next(
            (ids[one] for one in (scope, *scope.around()) if isinstance(one, Node) and one in ids), None
        )

    shares: dict[tuple[int | None, str, str, str], float] = defaultdict(float)
    counts: dict[tuple[int | None, str, str, str], int] = defaultdict(int)
    for spender, spent_seconds in seconds.items():
        calls = _only_call(spender)
        key = nest_of(spender.scope), spender.function, spender.library, calls[0].call.name if calls else ""
        shares[key] += spent_seconds / total_seconds
        counts[key] += sum(called.times for called in calls)
    return [
        Spent(
            nest=key[0],
            function=key[1],
            library=key[2],
            call=key[3],
            time_share=min(1, share),
            calls=counts[key],
        )
        for key, share in sorted(shares.items(), key=lambda pair: -pair[1])
    ]
