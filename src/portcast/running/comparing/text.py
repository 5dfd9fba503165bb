"""Compares what two runs printed, number by number. No label says what a number is: witnesses do."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from portcast.running.comparing import numbers
from portcast.running.comparing.columns import SeriesJudge
from portcast.running.comparing.lines import (
    OutputLine,
    Series,
    Words,
    by_words,
    count_numbers,
    side_by_side,
    texts_of,
)
from portcast.running.comparing.result import Comparison, Tolerance, Witnesses
from portcast.running.runs import ERRORS, PRINTED, Run

SHORTEST_BUILT_IN = 8  # letters; fewer are in any program by chance
MOST_BUILT_IN = 200  # lines that differ are looked up in the programs, from each end of the text


@dataclass(frozen=True)
class Rules:
    tolerance: Tolerance
    ordered: bool = True  # if not, printed lines may come in any order, as those of MPI's ranks do
    ignored: Sequence[re.Pattern[str]] = ()  # lines and files that the user leaves out
    is_exact: bool = False  # the same program ran twice, so even a last digit counts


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
        self._is_in_step = run.readings == first.readings
        self._differences: list[tuple[int, str]] = []

    def _series(self, runs: Sequence[Run]) -> list[Mapping[Words, Series]]:
        texts = (texts_of(one, self._name, self._rules.ignored) for one in runs if self._name in one.output)
        return [by_words(one, self._ordered) for one in texts]

    @cached_property
    def _seen(self) -> dict[str, list[Mapping[Words, Series]]]:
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
        if ":" not in original and OutputLine(original).words == OutputLine(other).words:
            return False
        first, second = self._programs
        return mine in first and theirs in second and not (mine in second and theirs in first)

    def compare(self) -> None:
        texts = [texts_of(one, self._name, self._rules.ignored) for one in (self._first, self._run)]
        slower = (texts_of(one, self._name, self._rules.ignored) for one in self._witnesses.slower)
        if texts[0] == texts[1] and all(one == texts[0] for one in slower):
            self._found.numbers += count_numbers("\n".join(texts[0]))
            return
        differing = [row for row, pair in enumerate(zip(*texts, strict=False)) if pair[0] != pair[1]]
        for row in differing[:MOST_BUILT_IN] + differing[MOST_BUILT_IN:][-MOST_BUILT_IN:]:
            if self._is_built_in(original := texts[0][row], texts[1][row]):
                self._found.left_out[OutputLine(original).quoted()] = "text of the build itself"
                texts[1][row] = original
        mine, theirs = (by_words(one, self._ordered) for one in texts)
        for words in {**mine, **theirs}:
            originals, others = mine.get(words, Series()), theirs.get(words, Series())
            if len(originals) != len(others):
                self._compare_lengths(words, originals, others, texts)
            if originals and others:
                self._compare_columns(words, originals, others)
        if (
            self._ordered
            and not self._differences
            and all(len(mine.get(one, ())) == len(theirs.get(one, ())) for one in {*mine, *theirs})
        ):
            self._compare_order(mine, theirs)
        if self._differences:
            self._found.difference = f"a line of {self._name} differs{min(self._differences)[1]}"

    def _compare_order(self, mine: Mapping[Words, Series], theirs: Mapping[Words, Series]) -> None:
        def in_order(series: Mapping[Words, Series]) -> list[OutputLine]:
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
        self, words: Words, originals: list[OutputLine], others: list[OutputLine], texts: list[list[str]]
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
            original, other = (OutputLine(some[line.row]) if line.row < len(some) else None for some in texts)
            self._differences.append((line.row, side_by_side(original, other)))
            self._found.excess = max(self._found.excess, 2 if count else math.inf)

    def _has_timed_words(self, originals: list[str], row: int) -> bool:
        """Whether the words of the original's line in this row change with the clocks, as a unit may."""
        words = OutputLine(originals[row]).words if row < len(originals) else None
        return words is not None and any(words not in one for one in self._seen["slower"])

    def _compare_columns(self, words: Words, originals: Series, others: Series) -> None:
        seen = {kind: [one.get(words, Series()) for one in some] for kind, some in self._seen.items()}
        found = []
        for place in range(len(words) - 1):
            column = SeriesJudge(place, originals, others, seen, self._found)
            column.leave_out_circumstances(self._first, self._run)
            if difference := column.first_difference(self._rules.tolerance, self._rules.is_exact):
                found.append(difference)
        if found:
            row, shown = min(found, key=lambda one: one[0])
            self._differences.append((row, shown()))
