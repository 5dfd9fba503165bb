"""The suite's applications as whole programs: their bounds, and forecast against measured speedup."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from portcast.advice.advisor import Advisor, Question
from portcast.advice.planning.interval import doubts
from portcast.advice.planning.program import HIGHEST_CEILING, Program
from portcast.advice.result import Seconds
from portcast.advice.transfers.link import Link
from portcast.advice.transfers.residency import END, Residency
from portcast.profiler.profile import Array, Nest, Operations, Profile, Touch
from portcast.profiler.profile.scaling import extrapolate_all, work
from portcast.profiler.profile.tree import NestTree
from portcast.studies.common.profiles import PROFILES, read_profiles
from portcast.studies.common.timed import TimedPort
from portcast.suite.catalogue import Benchmark

Row = dict[str, Any]
CaseKey = tuple[str, str, str, int]  # device, machine, benchmark and size
BOUNDS = [
    "benchmark",
    "size",
    "device",
    "one-core seconds",
    "hottest loop's share",
    "parallel share",
    "Amdahl ceiling",
    "transfer ceiling",
    "forecast speedup",
    "kernel speedup needed",
    "threads needed",
    "threads on offer",
    "in the way",
]
END_TO_END = [
    "device",
    "machine",
    "benchmark",
    "size",
    "measured",
    "forecast",
    "low",
    "high",
    "transfers",
]


def held_out_forecasts(predictions: pd.DataFrame, timings: pd.DataFrame) -> dict[CaseKey, Any]:
    """The speedup study's rows for the store's timings. They name a machine only where there are several."""
    ours = predictions[(predictions.dataset == "suite") & (predictions.model == "portcast")]
    only_machine = timings.groupby("device").machine.first()
    found = {}
    for row in ours.itertuples():
        device, (size, _, machine) = row.device.partition("@")[0], str(row.case).partition("@")
        found[device, machine or only_machine[device], row.program, int(size)] = row
    return found


def one_repetition(benchmark: Benchmark, profile: Profile, cpu_seconds: float) -> Profile:
    """The timed work, run once, as a program of its own.

    The profiles are too short to sample, so the measured time is divided by counted operations.
    """
    repeat = benchmark.repeat_nest(profile)
    inside = {nest.id for nest in NestTree(profile).within(repeat)} - {repeat.id}

    def once(total: int) -> int:
        return math.ceil(total / repeat.iterations)

    def touches(owner: Nest) -> list[Touch]:
        return [touch.model_copy(update={"visits": once(touch.visits)}) for touch in owner.touches]

    def scaled(nest: Nest) -> Nest:
        totals = ("invocations", "iterations", "flops", "masked_operations")
        changed = {
            "parent": nest.parent if nest.parent in inside else None,
            "time_share": min(1, work(nest) / work(repeat)),
            "operations": Operations(**{name: once(total) for name, total in nest.operations}),
            "accesses": [one.model_copy(update={"count": once(one.count)}) for one in nest.accesses],
            "reductions": [one.model_copy(update={"updates": once(one.updates)}) for one in nest.reductions],
            "touches": touches(nest),
        }
        return nest.model_copy(update=changed | {name: once(getattr(nest, name)) for name in totals})

    nests = [scaled(nest) for nest in profile.nests if nest.id in inside]
    read_back = [
        Touch(array=id, visits=1, bytes_read=size, bytes_written=0, where=END, follows=len(nests))
        for id, size in ((array.id, array.size_bytes) for array in _results(benchmark, profile, repeat))
    ]
    changed: dict[str, object] = {"nests": nests, "loops": [], "libraries": {}, "spent": [], "warnings": []}
    changed["touches"] = touches(repeat) + read_back
    return profile.model_copy(update=changed | {"cpu_seconds": cpu_seconds, "samples": 0})


def _results(benchmark: Benchmark, profile: Profile, repeat: Nest) -> list[Array]:
    """A result in buffers that swap goes by neither's name, and one of them stands for it."""
    names = TimedPort(benchmark).results()
    named = [array for array in profile.arrays if array.name in names]
    stores = (one for nest in NestTree(profile).within(repeat) for one in nest.accesses if one.kind != "load")
    swapping = {one.arrays[0] for one in stores if len(one.arrays) > 1}
    return (
        named
        + [one for one in profile.arrays if one.id in swapping and one not in named][
            : len(names) - len(named)
        ]
    )


def suite_tables(
    benchmarks: Sequence[Benchmark],
    timings: pd.DataFrame,
    advisor: Advisor,
    devices: Sequence[str],
    held_out: Mapping[CaseKey, Any],
    links: Mapping[tuple[str, str], Link],
    folder: Path = PROFILES,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The bounds on `devices` at each benchmark's largest timed size, and every measured port's forecast.

    `links` has those that were probed, by device and machine.
    """
    bounds: list[Row] = []
    pairs: list[Row] = []
    for benchmark in benchmarks:
        timed = timings[(timings.benchmark == benchmark.name) & timings.serial_seconds.notna()]
        if timed.empty:
            continue
        sizes = sorted(set(timed["size"]))
        profiles = dict(zip(sizes, extrapolate_all(read_profiles(benchmark, folder), sizes), strict=True))
        largest = timed[timed["size"] == sizes[-1]].iloc[0]
        profile = one_repetition(benchmark, profiles[sizes[-1]], largest.serial_seconds)
        bounds += _bounds(benchmark, profile, advisor, devices)
        for timing in timed[timed.device != "serial"].to_dict("records"):
            profile = one_repetition(benchmark, profiles[timing["size"]], timing["serial_seconds"])
            if (key := (timing["device"], timing["machine"], benchmark.name, timing["size"])) in held_out:
                link = links.get((timing["device"], timing["machine"]), advisor.links.get(timing["device"]))
                pairs.append(_pair(benchmark, profile, timing, link or Link("none"), held_out[key]))
    end_to_end = pd.DataFrame(pairs, columns=END_TO_END).sort_values(END_TO_END[:4], ignore_index=True)
    return pd.DataFrame(bounds, columns=BOUNDS), end_to_end


def _bounds(
    benchmark: Benchmark, profile: Profile, advisor: Advisor, devices: Sequence[str]
) -> Iterator[Row]:
    program = Program(profile)
    question = Question(target_speedup=advisor.settings.target_speedup)
    advice = advisor.advise([profile], question, devices)
    leading = [nest.time_share for nest in program.outermost] or [nest.time_share for nest in profile.nests]
    for name in devices:
        device = advice.devices[name]
        assert device.target
        ceilings = (device.target.amdahl_ceiling, device.target.transfer_ceiling)
        values = [
            *(benchmark.name, round(profile.size or 0), name, profile.cpu_seconds),
            *(max(leading), 1 - 1 / program.amdahl_ceiling),
            *(math.inf if ceiling > HIGHEST_CEILING / 2 else ceiling for ceiling in ceilings),
            *(device.speedup, device.target.kernel_speedup_needed),
            *(device.target.threads_needed, device.target.threads_available, device.target.bottleneck),
        ]
        yield dict(zip(BOUNDS, values, strict=True))


def _pair(
    benchmark: Benchmark, profile: Profile, timing: Mapping[str, Any], link: Link, held_out: Any
) -> Row:
    """The timed port as a whole: its kernels' held-out forecast, and the copies that advice counts."""
    seconds, with_transfers = profile.cpu_seconds, not math.isnan(timing["end_to_end_seconds"])
    transfers = _copy_seconds(benchmark, profile, link) if with_transfers else 0.0
    parts = Seconds(host=0, kernels=held_out.predicted, launches=0, transfers=transfers)
    slower, faster = doubts(parts, [(held_out.predicted, held_out.high)], link, timed_port=True)
    forecast = seconds / parts.total
    measured = seconds / timing["end_to_end_seconds" if with_transfers else "seconds"]
    values = [measured, forecast, forecast / slower, forecast * faster]
    values.append("included" if with_transfers else "none")
    return dict(zip(END_TO_END, [*(timing[name] for name in END_TO_END[:4]), *values], strict=True))


def _copy_seconds(benchmark: Benchmark, profile: Profile, link: Link) -> float:
    tree = NestTree(profile)
    plan = frozenset(mapping.top for mapping in TimedPort(benchmark).mappings(tree, None))
    residency = Residency(profile, tree, plan)
    copies = (copy for array in residency.users for copy in residency.moved(array, plan)[0].copies)
    return sum(map(link.seconds, copies))
