"""When code can run, in any run of the program. A moment is a chain of positions from the main program."""

from portcast.port.flow.copies import Clone

Moment = tuple[float, ...]
_FIRST, _LAST = (-1.0,), (float("inf"),)


class Order:
    def __init__(self, roots: list[Clone]) -> None:
        self._times: dict[Clone, tuple[Moment, Moment]] = {
            one: ((at,), (at,)) for at, one in enumerate(roots)
        }

    def during(self, copy: Clone, position: int) -> tuple[Moment, Moment]:
        """The earliest and the latest. They are equal if it runs at most once."""
        early, late = self._of(copy)
        first: Moment = (position,)
        last = first
        if cycle := copy.function.graph.cycle(position):
            first, last = (cycle[0], *_FIRST), (cycle[1], *_LAST)
        return early if early[-1:] == _FIRST else early + first, late if late[-1:] == _LAST else late + last

    def _of(self, copy: Clone) -> tuple[Moment, Moment]:
        if copy not in self._times:
            self._times[copy] = _FIRST, _LAST  # what a recursive call sees
            found = [self.during(caller, call.position) for caller, call in copy.callers]
            self._times[copy] = min(one for one, _ in found), max(one for _, one in found)
        return self._times[copy]

    def is_once(self, copy: Clone, position: int | None = None) -> bool:
        early, late = self._of(copy) if position is None else self.during(copy, position)
        return early == late

    def precedes(self, one: tuple[Clone, int], other: tuple[Clone, int]) -> bool:
        """Whether every run of the one comes before every run of the other."""
        return self.during(*one)[1] < self.during(*other)[0]
