"""The most values that a loop holds at once, through the functions that it calls (see plugin/pressure.h)."""

from collections.abc import Iterator

from portcast.profiler.analysis.trace import Context
from portcast.profiler.gcc.facts import CompiledFunction


class LiveWords:
    def __init__(self) -> None:
        self._known: dict[tuple[Context, int], int] = {}

    def of(self, context: Context, loop: int) -> int:
        """`loop` is a loop's index plus one, or zero for the whole function."""
        if (context, loop) not in self._known:
            function = context.function
            most = function.loops[loop - 1].live_words if loop else function.live_words
            level = len(list(_around(function, loop))) - 1
            for index, callees in context.callees.items():
                call = function.calls[index]
                if call.held_words and loop in _around(function, call.loop):
                    most = max([most, *(call.held_words[level] + self.of(callee, 0) for callee in callees)])
            self._known[context, loop] = most
        return self._known[context, loop]


def _around(function: CompiledFunction, loop: int) -> Iterator[int]:
    yield loop
    while loop:
        yield (loop := function.loops[loop - 1].parent)
