"""The original's results on one input. It is run again as often as it takes to judge a difference."""

import re
import signal
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from portcast.running.comparing.arrays import compare_binary
from portcast.running.comparing.result import Comparison, Witnesses
from portcast.running.comparing.text import Rules, TextComparison
from portcast.running.runs import Pace, Run

FEWEST_ROUNDINGS, MOST_ROUNDINGS = 2, 8
STALLED_RUNS = 2  # a random result may follow one by chance
HOPELESS_EXCESS = 100  # times its allowance: more roundings would not explain such a difference
_LAUNCHERS = ("mpirun", "mpiexec", "srun", "orterun", "aprun", "jsrun")


def is_launched(command: Sequence[str]) -> bool:
    return any(Path(word).name.startswith(_LAUNCHERS) for word in command)


def _named_as(run: Run, first: Run) -> Run:
    """A file whose name holds a time or a random part is taken for the only other that is left over."""
    mine, theirs = (
        [name for name in a.output if name not in b.output] for a, b in ((first, run), (run, first))
    )

    def shape(name: str) -> str:
        return re.sub(r"\d+", "0", name)

    if list(map(shape, mine)) != list(map(shape, theirs)) and not len(mine) == len(theirs) == 1:
        return run
    names = dict(zip(theirs, mine, strict=True))
    return replace(run, output={names.get(name, name): content for name, content in run.output.items()})


def compare(first: Run, run: Run, witnesses: Witnesses, rules: Rules) -> Comparison:
    found, status = Comparison(), run.outcome.status
    if status is None:
        return Comparison(
            doubts=[
                f"it was stopped after {run.outcome.wall_seconds:.0f} s, being slow or in an endless loop"
            ]
        )
    if status != first.outcome.status:
        how = f"status {status}" if status >= 0 else f"the signal {signal.strsignal(-status)}"
        return Comparison(difference=f"it ended with {how}.{run.tail}", excess=float("inf"))
    others = [one for some in vars(witnesses).values() for one in some]
    # A number in a file's name may equal a process id by chance, in one run alone.
    has_ids = any("PID" in name for name in first.output.keys() ^ run.output.keys())
    if has_ids or any(one.output.keys() != first.output.keys() for one in others):
        run = _named_as(run, first)
        witnesses = Witnesses(
            **{kind: [_named_as(one, first) for one in some] for kind, some in vars(witnesses).items()}
        )
    for name in {**first.output, **run.output, **dict.fromkeys(first.too_large)}:
        if any(
            one.search(name.removeprefix("the file "))
            for one in rules.ignored
            if name.startswith("the file ")
        ):
            found.left_out[name] = "--ignore"
        elif name in first.too_large:
            found.doubts.append(f"{name} is too large to compare")
        elif name not in first.output and name.startswith("the file /"):  # such as a runtime's temporary one
            if not re.fullmatch(r"the file /tmp/tmpfile_\w{6}", name):  # LLVM loads its kernels from there
                found.left_out[name] = "only the patched program wrote it"
        elif name not in run.output or name not in first.output:
            how = "not written" if name in first.output else "written, and the original does not write it"
            found.difference = f"{name} was {how}."
        elif (
            b"\0" in first.output[name]
            or first.output[name].startswith(b"\x93NUMPY")
            or _is_binary(first.output[name])
        ):
            compare_binary(name, first, run, witnesses, rules.tolerance, found)
        else:
            TextComparison(name, first, run, witnesses, rules, found).compare()
        if found.difference:
            break
    found.left_out |= {f"lines that match {one.pattern}": "--ignore" for one in rules.ignored}
    return found


def _is_binary(content: bytes) -> bool:
    """A few raw numbers may hold no zero byte. Text has few control characters, whatever its encoding."""
    start = content[:4096]
    return len(re.findall(rb"[\x01-\x06\x0e-\x1a\x1c-\x1f]", start)) > len(start) / 50


class Reference:
    """`again` runs the original at a pace, and `rounded` with a seed for other rounding, if it can."""

    def __init__(
        self,
        first: Run,
        rules: Rules,
        again: Callable[[Pace], Run],
        rounded: Callable[[int], Run | None] = lambda _: None,
    ) -> None:
        self.first, self.rules, self._again, self._rounded = first, rules, again, rounded
        self.witnesses, self._tried, self._roundings = Witnesses(), set[Pace](), 0

    def _add(self, runs: list[Run], run: Run | None) -> None:
        if run and run.outcome.status == self.first.outcome.status:
            runs.append(run)

    def learn(self, pace: Pace) -> bool:
        """Whether there is something new. A program that reads no clock has no timer on its tape."""
        if pace in self._tried or (pace == "slower" and not self.first.readings):
            return False
        self._tried.add(pace)
        for _ in range(STALLED_RUNS if pace == "stalled" else 1):
            self._add(getattr(self.witnesses, "again" if pace == "replay" else pace), self._again(pace))
        return True

    def _round(self, found: Comparison) -> bool:
        is_enough = self._roundings >= FEWEST_ROUNDINGS and not 0 < found.excess < HOPELESS_EXCESS
        if is_enough or self._roundings >= MOST_ROUNDINGS:
            return False
        self._roundings += 1
        self._add(self.witnesses.rounded, self._rounded(self._roundings))
        return True

    def as_known(self, run: Run) -> Comparison:
        return compare(self.first, run, self.witnesses, self.rules)

    def difference(self, run: Run) -> str:
        """The first that rounding need not explain, for a caller that wants no count of what agreed."""
        first = self.first
        if (run.outcome.status, run.output) == (first.outcome.status, first.output):
            return ""
        return self.compare(run, may_round=False).difference

    def compare(self, run: Run, may_round: bool = True) -> Comparison:
        while True:
            found = self.as_known(run)
            if run.outcome.status != self.first.outcome.status or not (found.difference or found.unsteady):
                return found
            is_timed = run.readings != self.first.readings and self.learn("slower")
            if not (
                is_timed
                or self.learn("replay")
                or (found.unsteady and self.learn("stalled"))
                or (may_round and found.difference and self._round(found))
            ):
                return found
