"""Compares what two runs printed, number by number. No label says what a number is: witnesses do."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np

from portcast.running.comparing import numbers
from portcast.running.comparing.lines import (
    Line,
    Words,
    by_words,
    is_address,
    is_whole,
    side_by_side,
    texts_of,
    unit,
    value,
)
from portcast.running.comparing.result import Comparison, Tolerance, Witnesses
from portcast.running.runs import ERRORS, PRINTED, Run

SHORTEST_BUILT_IN = 8  # letters; fewer are in any program by chance
STALLED_FACTOR = 2  # by which a timer or rate changes at least, in a run that takes five times as long
LARGEST_COUNT_MOVE = 0.5  # of its size. A whole number that rounding moves further is a checksum


@dataclass(frozen=True)
class Rules:
    tolerance: Tolerance
    ordered: bool = True  # if not, printed lines may come in any order, as those of MPI's ranks do
    ignored: Sequence[re.Pattern[str]] = ()  # lines and files that the user leaves out
    is_exact: bool = False  # the same program ran twice, so even a last digit counts


def _values(lines: Sequence[Line], place: int, otherwise: numbers.Values) -> numbers.Values:
    """A column, as long as `otherwise`, which fills it up."""
    column = otherwise.copy()
    found = [value(line.numbers[place]) for line in lines[: len(column)]]
    column[: len(found)] = [math.nan if one is None else one for one in found]
    return column


def _differing_part(first: str, second: str) -> tuple[bytes, bytes]:
    """With a word on each side, so that neither is empty."""
    a, b = first.split(" "), second.split(" ")
    head = next(
        (at for at, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), min(len(a), len(b))
    )
    rest = zip(a[head:][::-1], b[head:][::-1], strict=False)
    tail = next((at for at, pair in enumerate(rest) if pair[0] != pair[1]), min(len(a), len(b)) - head)
    margin = int(min(len(a), len(b)) == head + tail)
    one, other = (" ".join(words[max(0, head - margin) : len(words) - tail + margin]) for words in (a, b))
    return one.encode(), other.encode()


class TextComparison:
    def __init__(
        self, name: str, first: Run, run: Run, witnesses: Witnesses, rules: Rules, found: Comparison
    ) -> None:
        self._name, self._first, self._run, self._witnesses = name, first, run, witnesses
        self._rules, self._found = rules, found
        self._ordered = rules.ordered or name not in (PRINTED, ERRORS)
        # If both read their clocks equally often, they got the same times, and a timer must agree too.
        self._is_in_step = run.readings == first.readings
        self._differences: list[tuple[int, str]] = []

    def _series(self, runs: Sequence[Run]) -> list[dict[Words, list[Line]]]:
        texts = (texts_of(one, self._name, self._rules.ignored) for one in runs if self._name in one.output)
        return [by_words(one, self._ordered) for one in texts]

    @cached_property
    def _seen(self) -> dict[str, list[dict[Words, list[Line]]]]:
        return {kind: self._series(runs) for kind, runs in vars(self._witnesses).items()}

    @cached_property
    def _programs(self) -> list[bytes]:
        return [
            b"".join(path.read_bytes() for path in one.programs if path.is_file())
            for one in (self._first, self._run)
        ]

    def _is_built_in(self, original: str, other: str) -> bool:
        """Whether each build has its own wording compiled in, as that of its options or its date."""
        mine, theirs = _differing_part(original, other)
        if min(len(mine), len(theirs)) < SHORTEST_BUILT_IN:
            return False
        first, second = self._programs
        return mine in first and theirs in second and not (mine in second and theirs in first)

    def compare(self) -> None:
        texts = [texts_of(one, self._name, self._rules.ignored) for one in (self._first, self._run)]
        for row, (original, other) in enumerate(zip(*texts, strict=False)):
            if (
                original != other
                and (Line(original).words != Line(other).words or ":" in original)
                and self._is_built_in(original, other)
            ):
                self._found.left_out[Line(original).quoted()] = "text of the build itself"
                texts[1][row] = original
        mine, theirs = (by_words(one, self._ordered) for one in texts)
        for words in mine | theirs:
            originals, others = mine.get(words, []), theirs.get(words, [])
            if len(originals) != len(others):
                self._compare_lengths(words, originals, others, texts)
            if count := min(len(originals), len(others)):
                for place in range(len(words) - 1):
                    self._compare_column(words, place, originals[:count], others[:count])
        if (
            self._ordered
            and not self._differences
            and all(len(mine.get(one, ())) == len(theirs.get(one, ())) for one in mine | theirs)
        ):
            self._compare_order(mine, theirs)
        if self._differences:
            self._found.difference = f"a line of {self._name} differs{min(self._differences)[1]}"

    def _compare_order(self, mine: dict[Words, list[Line]], theirs: dict[Words, list[Line]]) -> None:
        def in_order(series: dict[Words, list[Line]]) -> list[Line]:
            return sorted((line for lines in series.values() for line in lines), key=lambda line: line.row)

        timed = [] if self._is_in_step else self._seen["slower"]
        orders = [
            [line.words for line in in_order(one)]
            for one in (mine, *timed, *self._seen["again"], *self._seen["rounded"])
        ]
        if all(one == orders[0] for one in orders):
            pairs = zip(in_order(mine), in_order(theirs), strict=True)
            self._differences += [(a.row, side_by_side(a, b)) for a, b in pairs if a.words != b.words][:1]

    def _compare_lengths(
        self, words: Words, originals: list[Line], others: list[Line], texts: list[list[str]]
    ) -> None:
        def move(kind: str) -> int:
            return max((abs(len(one.get(words, ())) - len(originals)) for one in self._seen[kind]), default=0)

        count = min(len(originals), len(others))
        line, gap = (originals[count:] or others[count:])[0], abs(len(originals) - len(others))
        if not self._is_in_step and (
            move("slower") or (not count and self._has_timed_words(texts[0], line.row))
        ):
            self._found.left_out[line.quoted()] = "timers"
        elif count and gap <= numbers.MOVES * move("rounded"):
            self._found.rounded += 1
        elif move("again"):
            self._found.unsteady.append(f"the original does not always print `{line.quoted()}` as often")
        else:
            original, other = (Line(some[line.row]) if line.row < len(some) else None for some in texts)
            self._differences.append((line.row, side_by_side(original, other)))
            self._found.excess = max(self._found.excess, 2 if count else math.inf)

    def _has_timed_words(self, originals: list[str], row: int) -> bool:
        """Whether the words of the original's line in this row change with the clocks, as a unit may."""
        words = Line(originals[row]).words if row < len(originals) else None
        return words is not None and any(words not in one for one in self._seen["slower"])

    def _moved(self, kind: str, words: Words, place: int, originals: Sequence[Line]) -> numbers.Mask:
        moved = np.zeros(len(originals), bool)
        for series in self._seen[kind]:
            pairs = zip_longest(originals, series.get(words, [])[: len(originals)])
            moved |= [b is not None and a.numbers[place] != b.numbers[place] for a, b in pairs]
        return moved

    def _compare_column(self, words: Words, place: int, originals: list[Line], others: list[Line]) -> None:
        found, count = self._found, len(originals)
        pairs = [(a.numbers[place], b.numbers[place]) for a, b in zip(originals, others, strict=True)]
        open_ = np.array([a != b for a, b in pairs])
        timers = self._moved("slower", words, place, originals) & ~self._moved(
            "again", words, place, originals
        )
        if not open_.any() and not timers.any():
            found.numbers += count
            return

        def leave_out(which: numbers.Mask, why: str) -> None:
            if which.any():
                found.left_out[originals[int(which.argmax())].quoted()] = why
                open_[which], counted[which] = False, False

        counted = np.ones(count, bool)
        leave_out(timers & ~open_ if self._is_in_step else timers, "timers")
        ids = [a in self._first.process_ids and b in self._run.process_ids for a, b in pairs]
        leave_out(open_ & ids, "process ids")
        leave_out(open_ & [is_address(a) and is_address(b) for a, b in pairs], "addresses")
        a = _values(originals, place, np.zeros(count))
        b = _values(others, place, a)

        def column(kind: str) -> list[numbers.Values]:
            return [_values(one.get(words, []), place, a) for one in self._seen[kind]]

        unsteady = self._moved("again", words, place, originals)
        for stalled in column("stalled"):
            usual = np.array([a, *column("again")])
            follows = (stalled > STALLED_FACTOR * usual.max(axis=0)) | (
                STALLED_FACTOR * stalled < usual.min(axis=0)
            )
            is_timer = (unsteady & follows & (usual.min(axis=0) > 0)).sum() * 2 > unsteady.sum()
            leave_out(unsteady & is_timer, "timers")
        has_size = np.array([value(one) is not None and value(two) is not None for one, two in pairs])
        whole = np.array([is_whole(one) and is_whole(two) for one, two in pairs])
        units = np.array([min(unit(one), unit(two)) or max(unit(one), unit(two)) for one, two in pairs])
        units *= not self._rules.is_exact
        open_ &= ~has_size | np.where(
            whole,
            [one.lstrip("+0") != two.lstrip("+0") and (value(one) or value(two)) != 0 for one, two in pairs],
            numbers.beyond(a, b, self._rules.tolerance, units),
        )
        allowed = numbers.allowance(a, column("rounded"), units)
        # The original's own threads may round differently from run to run.
        threads = numbers.allowance(a, column("again"), units)
        allowed = np.where(
            unsteady, np.where(~whole & (threads < 1e-3 * abs(a)), np.maximum(threads, allowed), 0), allowed
        )
        is_checksum = ~has_size | (
            whole & (allowed > numbers.MOVES * LARGEST_COUNT_MOVE * abs(a)) & (abs(a) > 1e4)
        )
        chaotic = open_ & is_checksum & self._moved("rounded", words, place, originals) & ~unsteady
        rounded = open_ & ~is_checksum & (allowed > 0) & (numbers.gaps(a, b) <= allowed)
        found.rounded += int(rounded.sum())
        open_ &= ~rounded & ~chaotic
        if chaotic.any():
            found.chaotic.append(
                f"any change in rounding changes `{originals[int(chaotic.argmax())].quoted()}` altogether"
            )
        if (open_ & unsteady).any():
            line = originals[int((open_ & unsteady).argmax())]
            found.unsteady.append(f"`{line.quoted()}` differs between runs of the original, and is no timer")
        if (wrong := open_ & ~unsteady).any():
            at = int(wrong.argmax())
            gap = (
                abs(a[at] - b[at]) / max(abs(a[at]), abs(b[at]), 1e-300)
                if np.isfinite([a[at], b[at]]).all()
                else 0
            )
            shown = f", by a relative {gap:.2g}" * bool(gap) + side_by_side(originals[at], others[at], place)
            self._differences.append((originals[at].row, shown))
            # A count that is a little off may not have moved yet by chance.
            slack = np.where(whole, np.maximum(allowed, 0.02 * abs(a)), np.maximum(allowed, units))
            found.excess = max(
                found.excess, numbers.worst(a, b, slack, wrong) if has_size[wrong].all() else math.inf
            )
        agreed = counted & ~open_ & ~chaotic & has_size
        numbers.count_agreeing(found, a[agreed], b[agreed])
