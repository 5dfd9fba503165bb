"""Compares the returned runs of one patch, as the check does."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from portcast.port.check.trial import counted
from portcast.port.remote.results import Folder, read_run
from portcast.port.remote.rounding import FIRST, ROUNDED, carried_over
from portcast.running.comparing.reference import compare
from portcast.running.comparing.result import Comparison, Witnesses
from portcast.running.comparing.text import Rules
from portcast.running.runs import Run


@dataclass(frozen=True)
class KitVerdict:
    status: Literal["passed", "failed", "inconclusive"]
    text: str
    left_out: dict[str, str] = field(default_factory=dict)


class _Runs:
    def __init__(self, job: Folder, programs: Path) -> None:
        self._job, self._runs, self._programs = job, job.within("runs"), programs

    def get(self, name: str) -> Run | None:
        side = name.partition(".")[0]
        (program := self._programs / side).write_bytes(self._job.files.get(f"{side}.programs", b""))
        return read_run(self._runs.within(name), program)

    def _like(self, first: Run, names: Sequence[str]) -> list[Run]:
        runs = (read_run(self._runs.within(one)) for one in names)
        return [one for one in runs if one and one.outcome.status == first.outcome.status]

    def witnesses(self, side: str, first: Run, rules: Rules) -> Witnesses:
        home = self._like(first, [FIRST])
        rounded = self._like(first, [one for one in self._runs.folders() if one.startswith(ROUNDED)])
        return Witnesses(
            slower=self._like(first, [f"{side}.slower"]),
            again=self._like(first, [f"{side}.again"]),
            rounded=carried_over(first, home[0], rounded, rules) if home and rounded else [],
        )


def _agreement(found: Comparison) -> str:
    text = f"{counted(found.numbers, 'number')} agreed"
    text += f" (the largest relative difference is {found.largest:.1g})." if found.largest else "."
    if found.rounded:
        text += f" {found.rounded:,} did so only as far as other rounding moves the original's own."
    if found.identical_files:
        text += f" {counted(found.identical_files, 'binary file')} agreed byte for byte."
    return text


def judge(job: Folder, rules: Rules) -> KitVerdict:
    if failure := job.lines("failure"):
        return KitVerdict(
            "failed" if "patch_is_at_fault" in job.files else "inconclusive", "\n    ".join(failure)
        )
    with tempfile.TemporaryDirectory(prefix="portcast-") as programs:
        runs, note = _Runs(job, Path(programs)), ""
        first, patched = runs.get("original.record"), runs.get("patched.replay")
        if first is None or patched is None:
            return KitVerdict("inconclusive", "The results lack a run.")
        witnesses = runs.witnesses("original", first, rules)
        found = compare(first, patched, witnesses, rules)
        control = runs.get("control.replay") if found.difference else None
        is_usable = control and control.outcome.status == first.outcome.status
        if control and is_usable and compare(first, control, witnesses, rules).difference:
            found = compare(control, patched, runs.witnesses("control", control, rules), rules)
            note = " This build changes the original's output too, so that is what it was compared with."
    if found.difference:
        if not witnesses.rounded:
            note += " The kit had no runs with other rounding, so only the tolerances allowed for that."
        return KitVerdict(
            "failed", f"The outputs differ: {found.difference}" + (f"\n {note}" if note else "")
        )
    left_out = found.left_out
    if doubts := found.unjudged:
        remedy = "If that is no result, leave it out with --ignore."
        return KitVerdict("inconclusive", f"The outputs cannot be compared: {doubts[0]}. {remedy}", left_out)
    if not found.numbers and not found.identical_files:
        return KitVerdict("inconclusive", "The program puts out no result that could be compared.", left_out)
    return KitVerdict("passed", f"The outputs agree: {_agreement(found)}{note}", left_out)
