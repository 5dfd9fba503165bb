"""The opt-in sweep: run the suite at each clock setting of one GPU, and store time, power and counters."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

import numpy as np

from portcast.clocks.counters import METRICS, WARM_CACHES, launch_counters
from portcast.clocks.ncu import read_launches, refusal
from portcast.clocks.nvml import CORE_LOCK_FROM, ClockSetting, Gpu, choose_gpu, open_gpus
from portcast.clocks.programs import ProgramError, Programs
from portcast.clocks.records import KIND, ClockSweep, Point, Shares, stored_sweeps
from portcast.clocks.settings import require_nvidia, working_settings
from portcast.config import Config
from portcast.config.measure import Timing
from portcast.devices import Clocks, Device
from portcast.devices.backends import CUDA
from portcast.errors import InputError, PortcastError, say
from portcast.measure.plan import benchmarks_to_time
from portcast.store.disturbance import MOST_NOISY_TAKES, REASONS, judge, noise_of, note_retakes
from portcast.store.files import Recorder
from portcast.suite.catalogue import Benchmark

FEWEST_COUNTER_STEPS = 3
MOST_PROFILED_LAUNCHES = 200
PROFILED_REPETITIONS = 20  # the first finds the caches cold, unlike the timed ones, and so must weigh little


class Reading(NamedTuple):
    at_seconds: float
    clocks: ClockSetting
    joules: float | None


def mean_watts(readings: Sequence[Reading]) -> float | None:
    """Power between the counter's first and last step, since it stands still in between. None if too few."""
    steps = [
        (after.at_seconds, after.joules)
        for before, after in pairwise(readings)
        if before.joules is not None and after.joules is not None and after.joules != before.joules
    ]
    if len(steps) < FEWEST_COUNTER_STEPS or any(after[1] < before[1] for before, after in pairwise(steps)):
        return None
    (start_seconds, start_joules), (end_seconds, end_joules) = steps[0], steps[-1]
    return (end_joules - start_joules) / (end_seconds - start_seconds)


def sweep_device(device: Device, host: Device, settings: Config, gpu_index: int | None) -> None:
    """Sweep the benchmarks that the store lacks for this GPU. Each is stored as soon as it is done."""
    require_nvidia(device)
    if device.forecast_only or device.detect is None:
        raise InputError(f"{device.name} is not an NVIDIA GPU that portcast can measure")
    with open_gpus() as gpus, TemporaryDirectory(prefix="portcast-sweep-") as scratch:
        gpu = choose_gpu(gpus, gpu_index)
        if not device.detect.matches(gpu.name):
            raise InputError(f"GPU {gpu.index} is {gpu.name}, which is not the device {device.name}")
        if count := gpu.other_processes():
            raise PortcastError(f"{count} other process(es) are using GPU {gpu.index}. Nothing was changed.")
        ncu = _find_ncu(gpu)
        clocks, plan = _plan(device, gpu, settings.clocks.sweep.core_clocks)
        with gpu.holding() as hold:  # NVML has no way to ask for the permission but to use it
            hold(plan[0])
        programs = Programs(device, host, settings, Path(scratch) / "kit", gpu.uuid)
        job = _Job(gpu, programs, ncu, clocks, plan, settings.clocks.sweep.window_seconds, settings.measure)
        done = _finished(settings.store, gpu, plan)
        benchmarks = benchmarks_to_time(settings, Path(scratch) / "generated", accelerator=True)
        left = [benchmark for benchmark in benchmarks if (benchmark.name, benchmark.revision) not in done]
        say(f"sweeping {len(left)} of {len(benchmarks)} benchmarks on GPU {gpu.index} ({gpu.name}).")
        say(f"core/memory MHz: {' '.join(f'{core}/{memory}' for core, memory in plan)}")
        say(f"if this is killed, run: portcast clocks --restore --gpu {gpu.index}")
        if gpu.joules() is None:
            say("energy is unavailable: this GPU has no energy counter")
        recorder, failures = Recorder(settings.store, KIND), []
        for benchmark in left:
            try:
                sweep = job.sweep(benchmark)
            except ProgramError as error:
                failures.append(benchmark.name)
                say(f"{benchmark.name}: {error}")
                continue
            recorder.add(sweep.model_dump(mode="json"))
            say(_summary(sweep))
        done = _finished(settings.store, gpu, plan)
        note_retakes(sum((benchmark.name, benchmark.revision) not in done for benchmark in left))
    if failures:
        raise PortcastError(f"these left no record: {', '.join(failures)}")


def _finished(store: Path, gpu: Gpu, plan: Sequence[ClockSetting]) -> set[tuple[str, int]]:
    """The benchmarks and revisions that have an undisturbed sweep, or that are noisy by nature."""
    takes = Counter(
        (sweep.benchmark, sweep.revision, sweep.disturbance)
        for sweep in stored_sweeps(store)
        if sweep.gpu_uuid == gpu.uuid
        and set(plan) <= {(each.core_mhz, each.memory_mhz) for each in sweep.points}
    )
    return {
        (name, revision)
        for (name, revision, mark), count in takes.items()
        if not mark or (mark == "noisy" and count >= MOST_NOISY_TAKES)
    }


def _summary(sweep: ClockSweep) -> str:
    parts = [f"{sweep.benchmark}: {len(sweep.points)} settings"]
    if sweep.disturbance:
        parts.append(f"it will not be used, since {REASONS[sweep.disturbance]}")
    if slipped := [f"{each.core_mhz}/{each.memory_mhz}" for each in sweep.points if not each.held]:
        parts.append(f"the clocks did not hold at {' '.join(slipped)}, which will not be used")
    if unavailable := sum(each.watts is None for each in sweep.points):
        parts.append(f"energy unavailable at {unavailable}")
    return "; ".join(parts)


def _find_ncu(gpu: Gpu) -> str | None:
    if gpu.major < CORE_LOCK_FROM:
        say("Nsight Compute needs Volta or newer. Without its counters, the model cannot use this sweep.")
        return None
    if ncu := shutil.which("ncu", path=os.pathsep.join([*os.get_exec_path(), CUDA.folder])):
        return ncu
    raise PortcastError("a sweep needs Nsight Compute's ncu on PATH. Nothing was changed.")


def _plan(device: Device, gpu: Gpu, core_clocks: int) -> tuple[Clocks, list[ClockSetting]]:
    """The driver's clocks, and the settings to measure: first the one nearest the device file's base."""
    supported, clocks = gpu.supported(), gpu.clocks()
    wanted = device.clocks or clocks
    base = min(
        supported,
        key=lambda each: (
            abs(each.memory_mhz - wanted.base_memory_mhz),
            abs(each.core_mhz - wanted.base_core_mhz),
        ),
    )
    clocks = clocks.model_copy(update={"base_core_mhz": base.core_mhz, "base_memory_mhz": base.memory_mhz})
    return clocks, sorted(working_settings(supported, base, core_clocks), key=lambda each: each != base)


@dataclass(frozen=True)
class _Job:
    gpu: Gpu
    programs: Programs
    ncu: str | None
    clocks: Clocks
    plan: list[ClockSetting]
    window_seconds: float
    limits: Timing

    def sweep(self, benchmark: Benchmark) -> ClockSweep:
        program = self.programs.build(benchmark)
        size = benchmark.gpu_sizes[0] if benchmark.gpu_sizes else benchmark.sizes[-1]
        with self.gpu.holding() as hold:
            hold(self.plan[0])
            counters = self._counters(self.ncu, program, size) if self.ncu else None
            points = [self._point(program, size, setting, hold) for setting in self.plan]
        return ClockSweep(
            device=self.programs.device.name,
            gpu=self.gpu.name,
            gpu_uuid=self.gpu.uuid,
            clocks=self.clocks,
            benchmark=benchmark.name,
            family=benchmark.family,
            generated=benchmark.kind == "generated",
            revision=benchmark.revision,
            source_sha256=benchmark.source_hash(),
            size=size,
            counters=counters,
            points=points,
        )

    def _counters(self, ncu: str, program: Path, size: int) -> Shares:
        log = self.programs.folder / "counters.csv"
        log.unlink(missing_ok=True)
        # Left to itself, ncu would set clocks of its own.
        options = f"--clock-control none --target-processes all --launch-count {MOST_PROFILED_LAUNCHES} --csv"
        command = [
            ncu,
            *options.split(),
            *WARM_CACHES.split(),
            "--print-units",
            "base",
            "--metrics",
            METRICS,
            "--log-file",
            str(log),
        ]
        peak = self.programs.device.data_sheet.memory_bytes_per_second / (self.clocks.base_memory_mhz * 1e6)
        try:
            self.programs.run(program, f"--size {size} --repetitions {PROFILED_REPETITIONS}", under=command)
            launches = launch_counters(log, read_launches(log), self.clocks.base_memory_mhz, peak)
        except (ProgramError, InputError) as error:
            said = log.read_text(errors="replace").splitlines() if log.exists() else []
            for line in said:
                if advice := refusal(line):  # every other benchmark would meet it too
                    raise PortcastError(
                        f"the sweep stops, and this benchmark left no record: {line}\n{advice}"
                    ) from None
            reason = next((line for line in said if line.startswith("==ERROR==")), str(error))
            raise ProgramError(f"Nsight Compute gave no counters: {reason}") from None
        return Shares(
            **{name: min(1, np.average(launches[name], weights=launches.seconds)) for name in ("dram", "sm")}
        )

    def _point(
        self, program: Path, size: int, setting: ClockSetting, hold: Callable[[ClockSetting], None]
    ) -> Point:
        hold(setting)
        readings: list[Reading] = []
        window = self.window_seconds
        # The warm-up lets the clocks and the power settle. With no noise target, sampling lasts the window.
        options = (
            f"--warm-up-seconds {window / 4:g} --sample-seconds {window / 40:g} --max-seconds {window:g}"
        )
        printed = self.programs.run(
            program,
            f"--size {size} {options} --noise 0 --max-samples 100000",
            extra_seconds=2 * window,
            meanwhile=lambda: readings.append(Reading(monotonic(), self.gpu.current(), self.gpu.joules())),
        )
        line = next((line for line in printed.splitlines() if line.startswith('{"format"')), None)
        if line is None:
            raise ProgramError("it printed no result")
        result = json.loads(line)
        loaded = [
            each for each in readings if result["sampled_from"] <= each.at_seconds <= result["sampled_until"]
        ]
        if not loaded:
            raise ProgramError("the clocks could not be read while it ran")
        waiting_share = result.get("waiting_share")
        return Point(
            **setting._asdict(),
            read_core_mhz=median(each.clocks.core_mhz for each in loaded),
            read_memory_mhz=median(each.clocks.memory_mhz for each in loaded),
            samples_seconds=result["samples_seconds"],
            watts=mean_watts(loaded),
            waiting_share=waiting_share,
            disturbed=judge(noise_of(result["samples_seconds"]), waiting_share, self.limits),
        )
