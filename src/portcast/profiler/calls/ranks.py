"""Each MPI rank's part in the nests and messages of a profile."""

from collections import defaultdict
from collections.abc import Sequence

from portcast.profiler.analysis.samples import Samples
from portcast.profiler.analysis.tree import WORD_BYTES, LoopNode, Node, Scope
from portcast.profiler.calls.messages import Exchanges
from portcast.profiler.profile import Part, Rank


def _counts(node: Node, rank: int) -> tuple[int, int]:
    """Its invocations and iterations."""
    if not (counters := node.context.rank_counters.get(rank)):
        return 0, 0
    if isinstance(node, LoopNode):
        idle = sum(counters[exit.counter] for exit in node.facts.exits if not exit.ends_trip)
        return counters[node.facts.entry_counter], max(0, counters[node.facts.header_counter] - idle)

    def share(counter: int) -> float:
        return counters[counter] / max(1, node.context.counters[counter])

    site = max(node.sites, key=lambda one: one.total_bytes // WORD_BYTES).site
    words = share(site.counter if site.meter is None else site.meter)
    return round(node.invocations * share(site.counter)), round(node.iterations * words)


def _seconds(program: Scope, rank: int) -> dict[Scope, float]:
    seconds: dict[Scope, float] = {}
    for scope in reversed(list(program.walk())):
        seconds[scope] = scope.rank_seconds.get(rank, 0) + sum(seconds[child] for child in scope.children)
    return seconds


def rank_records(
    program: Scope, listed: Sequence[Node], exchanges: Exchanges, samples: Samples
) -> list[Rank]:
    """None for a program that makes no MPI call."""
    sampled: dict[int, float] = defaultdict(float)
    for stack, seconds in samples.seconds.items():
        sampled[stack.rank] += seconds
    unsampled = max(0, samples.cpu_seconds - sum(sampled.values()))
    records = []
    for rank in exchanges.ranks if exchanges.all else []:
        spent = _seconds(program, rank)
        starting = sum(one.waiting[rank] for one in exchanges.all if one.entry.kind == "start-up")
        records.append(
            Rank(
                rank=rank,
                cpu_seconds=sampled[rank] + unsampled / len(exchanges.ranks),
                waiting_seconds=sum(
                    one.waiting[rank] for one in exchanges.all if one.entry.kind != "start-up"
                ),
                startup_seconds=starting + exchanges.astray[rank],
                nests=[Part(spent[node], *_counts(node, rank)) for node in listed],
                messages=[one.part(rank) for one in exchanges.all],
            )
        )
    return records
