"""Judges one column of a series of lines: the numbers in the same place of each."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from portcast.running.comparing import numbers
from portcast.running.comparing.lines import Numbers, Series, is_address, side_by_side
from portcast.running.comparing.numbers import Mask, Values
from portcast.running.comparing.result import Comparison, Tolerance
from portcast.running.runs import Run

STALLED_FACTORS = 2, 20  # by which a timer or a rate changes, in a run that takes five times as long
LARGEST_THREAD_ROUNDING = 1e-3  # of a number's size, between runs of a threaded original
# A whole number of this size that rounding moves by this share of it is a checksum, and no count.
SMALLEST_CHECKSUM, CHECKSUM_MOVE = 1e4, 0.5
LIKELY_COUNT_MOVE = 0.02  # a count that is off by this share may not have moved yet by chance


class SeriesJudge:
    """`seen` has the same lines from each kind of witness. Each method settles some of what differs."""

    def __init__(
        self,
        place: int,
        originals: Series,
        others: Series,
        seen: Mapping[str, Sequence[Series]],
        found: Comparison,
    ) -> None:
        self._place, self._originals, self._others, self._found = place, originals, others, found
        self._count = count = min(len(originals), len(others))
        self._mine, self._theirs = originals.column(place), others.column(place)
        self._seen = {kind: [one.column(place) for one in some] for kind, some in seen.items()}
        self._open: Mask = self._mine.texts[:count] != self._theirs.texts[:count]
        self._counted = np.ones(count, bool)
        self._unsteady = self._moved("again")

    def _moved(self, kind: str) -> Mask:
        moved = np.zeros(self._count, bool)
        for one in self._seen[kind]:
            count = min(self._count, len(one.texts))
            moved[:count] |= self._mine.texts[:count] != one.texts[:count]
        return moved

    def _values(self, column: Numbers) -> Values:
        """Where this column ends early, the original's goes on."""
        own = column.values[: self._count]
        return np.concatenate([own, self._mine.values[len(own) : self._count]])

    def _witnessed(self, kind: str) -> list[Values]:
        return list(map(self._values, self._seen[kind]))

    def _where(self, among: Mask, test: Callable[[str, str], bool]) -> Mask:
        """Those that pass a test of the original's text and the other's."""
        passes, rows = among.copy(), np.flatnonzero(among)
        passes[rows] = list(map(test, self._mine.texts[rows], self._theirs.texts[rows]))
        return passes

    def _quoted(self, which: Mask) -> str:
        return self._originals[int(which.argmax())].quoted()

    def _leave_out(self, which: Mask, why: str) -> None:
        if which.any():
            self._found.left_out[self._quoted(which)] = why
            self._open &= ~which
            self._counted &= ~which

    def _follows_real_time(self) -> bool:
        """Whether most unsteady numbers are alike in the usual runs, and far off in all that were stalled."""
        least, most = STALLED_FACTORS
        usual = np.array([self._values(self._mine), *self._witnessed("again")])
        with np.errstate(all="ignore"):
            ratios = np.array(self._witnessed("stalled")) / usual.mean(axis=0)
            is_alike = (usual.min(axis=0) > 0) & (usual.max(axis=0) < least * usual.min(axis=0))
            follows = [((one > least) & (one < most)).all(axis=0) for one in (ratios, 1 / ratios)]
        return bool(2 * (self._unsteady & is_alike & (follows[0] | follows[1])).sum() > self._unsteady.sum())

    def leave_out_circumstances(self, first: Run, run: Run) -> None:
        timers = self._moved("slower") & ~self._unsteady
        # If both read their clocks equally often, they got the same times, and what follows those must agree.
        self._leave_out(timers & ~self._open if run.readings == first.readings else timers, "timers")
        if self._seen["stalled"] and self._follows_real_time():
            self._leave_out(self._unsteady, "timers")
        if self._open.any():
            whole, has_size = self._mine.is_whole[: self._count], self._mine.has_size[: self._count]
            ids = self._where(
                self._open & whole, lambda a, b: a in first.process_ids and b in run.process_ids
            )
            self._leave_out(ids, "process ids")
            addresses = self._where(self._open & ~has_size, lambda a, b: is_address(a) and is_address(b))
            self._leave_out(addresses, "addresses")

    def _allowance(self, original: Values, units: Values, whole: Mask) -> Values:
        """An unsteady number has one only if the original's own threads just round it differently."""
        rounding = numbers.allowance(original, self._witnessed("rounded"), units)
        threads = numbers.allowance(original, self._witnessed("again"), units)
        is_rounded = ~whole & (threads < LARGEST_THREAD_ROUNDING * abs(original))
        return np.where(self._unsteady, np.maximum(threads, rounding) * is_rounded, rounding)

    def first_difference(self, tolerance: Tolerance, is_exact: bool) -> tuple[int, Callable[[], str]] | None:
        """Its row, and how to show it. That reads the whole line, which may have thousands of columns."""
        found, mine, theirs, count = self._found, self._mine, self._theirs, self._count
        if not self._open.any():
            found.numbers += int(self._counted.sum())
            return None
        a, b = self._values(mine), self._values(theirs)
        has_size = mine.has_size[:count] & theirs.has_size[:count]
        whole = mine.is_whole[:count] & theirs.is_whole[:count]
        finer, coarser = np.sort([mine.units[:count], theirs.units[:count]], axis=0)
        units = np.where(finer > 0, finer, coarser) * (not is_exact)
        other_digits = self._where(
            self._open & whole, lambda one, other: one.lstrip("+-0") != other.lstrip("+-0")
        )
        differs = np.where(whole, other_digits | (a != b), numbers.beyond(a, b, tolerance, units))
        open_ = self._open & (differs | ~has_size)

        allowed = self._allowance(a, units, whole)
        is_scrambled = (abs(a) > SMALLEST_CHECKSUM) & (allowed > numbers.MOVES * CHECKSUM_MOVE * abs(a))
        is_checksum = ~has_size | (whole & is_scrambled)
        chaotic = open_ & is_checksum & self._moved("rounded") & ~self._unsteady
        rounded = open_ & ~is_checksum & (allowed > 0) & (numbers.gaps(a, b) <= allowed)
        agreed = self._counted & has_size & (rounded | ~open_)
        open_ &= ~rounded & ~chaotic
        numbers.count_agreeing(found, a[agreed], b[agreed])
        found.rounded += int(rounded.sum())
        if chaotic.any():
            found.chaotic.append(f"any change in rounding changes `{self._quoted(chaotic)}` altogether")
        if (unsteady := open_ & self._unsteady).any():
            found.unsteady.append(
                f"`{self._quoted(unsteady)}` differs between runs of the original, and is no timer"
            )
        if not (wrong := open_ & ~self._unsteady).any():
            return None
        slack = np.maximum(allowed, np.where(whole, LIKELY_COUNT_MOVE * abs(a), units))
        found.excess = max(
            found.excess, numbers.worst(a, b, slack, wrong) if has_size[wrong].all() else math.inf
        )
        at = int(wrong.argmax())
        is_sized = np.isfinite(a[at] - b[at]) and a[at] != b[at]
        gap = f", by a relative {abs(a[at] - b[at]) / max(abs(a[at]), abs(b[at])):.2g}" if is_sized else ""
        lines, place = (self._originals[at], self._others[at]), self._place
        return lines[0].row, lambda: gap + side_by_side(*lines, place)
