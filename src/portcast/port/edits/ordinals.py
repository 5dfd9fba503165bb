"""The number of each iteration in its loops' own order, from zero, as text."""

from collections.abc import Sequence

from portcast.port.edits.locals import Locals
from portcast.port.flow.code import Listing
from portcast.port.kernel.axes import Axis, axis_of
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Statement


class Ordinals:
    """The host works out the loops' limits once, before the launch."""

    def __init__(self, own: Locals, listing: Listing) -> None:
        self._own, self._listing, self._known = own, listing, dict[tuple[str, str], str]()
        self.kind = "integer(8)" if own.is_fortran else "long long"
        self.never = "huge(0_8)" if own.is_fortran else "9223372036854775807LL"

    def axis(self, loop: Statement) -> Axis:
        if not (found := axis_of(self._listing, loop)):
            raise RefusalError(
                f"the iterations of the loop at {self._listing.where(loop)} cannot be numbered",
                "Give it an integer counter, and a number as its step.",
            )
        return found

    def wide(self, text: str) -> str:
        if self._own.is_fortran:
            return f"{text}_8" if text.isdecimal() else f"int({text}, 8)"
        return text if text.isdecimal() else f"(long long){text if text.isidentifier() else f'({text})'}"

    def most(self, first: str, second: str, is_least: bool = False) -> str:
        if self._own.is_fortran:
            return f"{'min' if is_least else 'max'}({first}, {second})"
        return f"({first} {'<' if is_least else '>'} {second} ? {first} : {second})"

    def variable(self, word: str, value: str) -> str:
        if (word, value) not in self._known:
            self._known[word, value] = self._own.variable(self._own.new_name(word, "value"), self.kind, value)
        return self._known[word, value]

    def counter_type(self, loop: Statement) -> str:
        axis, spelling = self.axis(loop), self._listing.source.spelling
        if self._own.is_fortran:
            return next(one.type.name for one in self._listing.function.variables if one.name == axis.counter)
        if not axis.declares:
            return f"__typeof__({axis.counter})"
        declared = spelling(loop.head[2 : loop.head.index(axis.first[0]) - 2]).removeprefix("register ")
        return f"__typeof__({spelling(axis.first)})" if declared == "auto" else declared

    def first(self, loop: Statement) -> str:
        axis = self.axis(loop)
        text = self._listing.source.spelling(axis.first)
        return text if text.isdecimal() else self.variable(f"{axis.counter}_start", text)

    def count(self, loop: Statement) -> str:
        axis = self.axis(loop)
        limit, size = self.wide(self._listing.source.spelling(axis.limit)), abs(axis.step)
        gap = f"{limit} - {self.first(loop)}" if axis.step > 0 else f"{self.first(loop)} - {limit}"
        gap = gap.removesuffix(" - 0")
        if more := size - (not axis.reaches_limit):
            gap += f" + {more}"
        whole = gap if size == 1 else f"({gap}) / {size}"
        return self.variable(f"{axis.counter}_count", self.most(whole, self.wide("0")))

    def index(self, loop: Statement) -> str:
        axis, first = self.axis(loop), self.first(loop)
        counter = self.wide(axis.counter)
        gap = f"{counter} - {first}" if axis.step > 0 else f"{first} - {counter}"
        distance = counter if gap.endswith(" - 0") else f"({gap})"
        return f"{distance} / {abs(axis.step)}" if abs(axis.step) > 1 else distance

    def of(self, loops: Sequence[Statement], outermost: str = "") -> str:
        """`outermost` takes the place of the first loop's index."""
        found = outermost or self.index(loops[0])
        for loop in loops[1:]:
            found = f"({found} * {self.count(loop)} + {self.index(loop)})"
        return found

    def rest(self, whole: str, base: str) -> str:
        return f"mod({whole}, {self.wide(base)})" if self._own.is_fortran else f"{whole} % {base}"

    def counter_at(self, loop: Statement, index: str) -> str:
        step = self.axis(loop).step
        distance = f"{abs(step)} * ({index})" if abs(step) > 1 else f"({index})"
        return f"{self.first(loop)} {'+' if step > 0 else '-'} {distance}"

    def counters_at(self, loops: Sequence[Statement], ordinal: str) -> dict[str, str]:
        found = {}
        for loop in reversed(loops[1:]):
            found[self.axis(loop).counter] = self.counter_at(loop, self.rest(ordinal, self.count(loop)))
            ordinal += f" / {self.count(loop)}"
        return found | {self.axis(one).counter: self.counter_at(one, ordinal) for one in loops[:1]}
