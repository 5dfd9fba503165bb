"""Judges the results of a patch's kit, and stores each timing that a GPU gave with the right output."""

import re
import shlex
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from portcast.devices.device import Device
from portcast.errors import InputError, describe_invalid
from portcast.port.check.options import patterns, tolerance_of
from portcast.port.check.result import MOST_LEFT_OUT
from portcast.port.check.trial import counted
from portcast.port.flags import COMPILERS
from portcast.port.remote.archives import read_results
from portcast.port.remote.job import Job
from portcast.port.remote.judging import judge
from portcast.port.remote.records import add_timing
from portcast.port.remote.results import Folder
from portcast.running.comparing.reference import is_launched
from portcast.running.comparing.text import Rules
from portcast.store.files import StoredRecord

FORMAT = 1
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", re.ASCII)


@dataclass(frozen=True)
class Allowances:
    """Given at the import. Tolerances replace the kit's, and patterns add to its."""

    relative: float | None = None
    absolute: float | None = None
    ignored: Sequence[str] = ()

    def rules(self, job: Job) -> Rules:
        tolerance = tolerance_of(
            job.tolerance.relative if self.relative is None else self.relative,
            job.tolerance.absolute if self.absolute is None else self.absolute,
        )
        return Rules(tolerance, not is_launched(job.command), patterns([*job.ignored, *self.ignored]))


@dataclass(frozen=True)
class ImportedPatch:
    text: str
    has_passed: bool


def _job(folder: Folder) -> Job:
    try:
        return Job.model_validate_json(folder.files.get("job.json", b""))
    except ValidationError as error:
        raise InputError(
            f"{folder.where} is damaged: a job.json is invalid ({describe_invalid(error)})"
        ) from None


def _device_of(gpu: str, wanted: str, devices: Mapping[str, Device]) -> str | None:
    """Several models may share a name. Then only the one that the kit is for is taken."""
    matching = [
        name for name, one in devices.items() if one.detect and one.toolkit and one.detect.matches(gpu)
    ]
    return wanted if wanted in matching else matching[0] if len(matching) == 1 else None


def _why_no_forecast(folder: Folder, job: Job, device: str | None) -> str:
    if not job.forecast:
        return "the kit has none"
    if device != job.device:
        return f"the kit was made for the {job.device}"
    if job.forecast.compiler not in (None, used := folder.text("compiler")) and used in COMPILERS.values():
        return f"the patch was written for {job.forecast.compiler}, and built with {used}"
    return ""


def _timing(folder: Folder, job: Job, device: str | None) -> StoredRecord:
    before, after = (
        [one / 1e9 for one in folder.numbers(f"{side}.nanoseconds")] for side in ("original", "patched")
    )
    if not before or not after or min(before + after) <= 0:
        raise InputError(f"{folder.where} is damaged: it lacks the times of {job.title}.")
    seconds, made = statistics.median(before), None if _why_no_forecast(folder, job, device) else job.forecast
    speedups = {"forecast": made.speedup, "low": made.low, "high": made.high} if made else {}
    startup_seconds = max(0, made.startup_seconds) if made else 0
    return {
        "original_seconds": before,
        "ported_seconds": after,
        "measured": seconds / statistics.median(after),
        **dict.fromkeys(("forecast", "low", "high")),
        **{name: seconds / (seconds / one + startup_seconds) for name, one in speedups.items()},
        "forecast_is_of_this_patch": bool(made and made.is_of_this_patch),
    }


def _against_forecast(timing: StoredRecord, why_none: str) -> Iterator[str]:
    before, after = (statistics.median(timing[f"{side}_seconds"]) for side in ("original", "ported"))
    yield (
        f"Measured: {timing['measured']:.3g} times as fast as one core, with the device's start-up "
        f"({before:.3g} s against {after:.3g} s, medians of {len(timing['ported_seconds'])})."
    )
    if why_none:
        yield f"Forecast: none, since {why_none}."
        return
    whose = (
        ""
        if timing["forecast_is_of_this_patch"]
        else ", for portcast's own patch, which differs from this one"
    )
    yield f"Forecast: {timing['forecast']:.3g} ({timing['low']:.3g} to {timing['high']:.3g}){whose}."


class Results:
    def __init__(self, path: Path) -> None:
        self._all = top = Folder(read_results(path), str(path))
        if (written := top.numbers("format")) and written[0] > FORMAT:
            raise InputError(f"{path} has format {written[0]}, newer than this release's {FORMAT}.")
        self.machine, self._taken_at = top.text("machine"), top.text("taken_at")
        if (
            written != [FORMAT]
            or not self.machine
            or not _TIME.fullmatch(self._taken_at)
            or not top.folders()
        ):
            raise InputError(f"{path} is not what a kit's run.sh writes, or is damaged.")
        self._jobs = [top.within(one) for one in sorted(top.folders(), key=lambda one: (len(one), one))]
        self.missing = max(0, sum(top.numbers("job_count")) - len(self._jobs))

    def _timed(self, folder: Folder, job: Job, devices: Mapping[str, Device], store: Path) -> Iterator[str]:
        if len(gpus := self._all.lines("gpus")) != 1:
            yield next(_against_forecast(_timing(folder, job, None), ""))
            yield f"It is not stored, since the machine lists {len(gpus)} models of GPU, and not one."
            return
        device = _device_of(gpus[0], job.device, devices)
        timing = _timing(folder, job, device)
        yield from _against_forecast(timing, _why_no_forecast(folder, job, device))
        fields = job.model_dump(include={"program", "command", "build", "model", "memory", "patch_sha256"})
        fields |= {"device": device, "found": gpus[0], "cpu": self._all.text("cpu"), "built": job.built}
        fields |= {"compiler": folder.text("compiler"), "compiler_version": folder.text("version")}
        fields |= {"flags": folder.text("flags"), "launches": sum(folder.numbers("launches"))}
        is_new = add_timing(store, fields | timing, self.machine, self._taken_at)
        yield f"Added the timing to the store, {store}." if is_new else "The store has this timing already."

    def judged(
        self, allowances: Allowances, devices: Mapping[str, Device], store: Path
    ) -> Iterator[ImportedPatch]:
        for folder, job in [(one, _job(one)) for one in self._jobs]:
            verdict, launches = judge(folder, allowances.rules(job)), sum(folder.numbers("launches"))
            lines = [verdict.text]
            lines += [f"Left out ({why}): {what}" for what, why in verdict.left_out.items()][:MOST_LEFT_OUT]
            if compiler := folder.text("compiler"):
                lines.append(f"Built with {folder.text('version') or compiler}: {folder.text('flags')}")
            where = ""
            if launches > 0:
                gpus = " or ".join(self._all.lines("gpus")) or "GPU"
                lines.append(f"It launched {counted(launches, 'kernel')} on the {gpus}.")
                is_right = verdict.status == "passed"
                lines += self._timed(folder, job, devices, store) if is_right else ["No timing is stored."]
            elif "launches" in folder.files:
                where, said = (
                    ", but NOT ON A GPU" if verdict.status == "passed" else "",
                    folder.text("refusal"),
                )
                lines.append("No kernel ran on a GPU, so nothing was timed or stored.")
                lines += [f"When it was told to use one, it said: {said}"] if said else []
            head = f"{job.title}, `{shlex.join(job.command)}` on {self.machine}: {verdict.status}{where}"
            text = "".join(
                one if one.isprintable() or one == "\n" else "?" for one in "\n  ".join([head, *lines])
            )
            yield ImportedPatch(text, verdict.status == "passed")
