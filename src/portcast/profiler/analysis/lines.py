"""How often each line of the user's files ran, from the counters of the blocks."""

from collections import Counter, defaultdict

from portcast.profiler.analysis.trace import Trace
from portcast.profiler.gcc.facts import CompiledFunction, InlinedPosition
from portcast.profiler.profile import LineCounts


def _first_counters(function: CompiledFunction) -> dict[InlinedPosition, int]:
    """For each line, under each chain of inlined calls: the counter of the first block that has its code."""
    found: dict[InlinedPosition, int] = {}
    for block in (block for code in function.code for block in code.blocks):
        for place in (function.places[weight.place] for weight in block.lines):
            for depth in range(len(place)):
                if not place[depth].system:
                    found.setdefault(place[: depth + 1], block.counter)
    return found


def line_counts(trace: Trace) -> list[LineCounts]:
    totals: dict[CompiledFunction, list[int]] = {}
    for context in trace.contexts.values():
        earlier = totals.get(context.function, [0] * len(context.counters))
        totals[context.function] = [a + b for a, b in zip(earlier, context.counters, strict=True)]
    counts, accesses = defaultdict[str, Counter[int]](Counter), Counter[tuple[str, int, str, str]]()
    for function, counters in totals.items():
        for place, counter in _first_counters(function).items():
            counts[place[-1].file][place[-1].line] += counters[counter]
        for site in (one for one in function.sites if one.is_access):
            for at in (one for one in function.places[site.place] if not one.system):
                accesses[at.file, at.line, site.kind, site.name] += counters[site.counter]
    partly = defaultdict[str, set[int]](set)
    for (file, line, *_), count in accesses.items():
        if not count and counts[file][line]:
            partly[file].add(line)
    return [
        LineCounts(file=file, counts=dict(sorted((+some).items())), partly=sorted(partly[file]))
        for file, some in sorted(counts.items())
    ]
