"""The suite's two kinds of record, as `run.sh` writes them. `docs/reference/devices.md` describes them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from portcast.devices import Device, load_devices
from portcast.devices.backends import BACKENDS, BackendName
from portcast.devices.device import DeviceName, Launcher
from portcast.devices.driver import ANY_GPU, GpuFacts, GpuReport, describe_gpu
from portcast.errors import InputError, describe_invalid
from portcast.files import write_file
from portcast.profiler.profile import Shape
from portcast.profiler.profile.routines import Routine, routines
from portcast.store.disturbance import Disturbance, judge_by_scatter
from portcast.store.files import StoredRecord, read_records
from portcast.store.perf import counts_per_repetition
from portcast.suite.catalogue import LARGEST_SIZE, Benchmark, load_benchmarks, read_benchmark
from portcast.suite.generator import kernel_source, mix_named

TOPIC = "suite"


class Fields(BaseModel):
    """Later releases may add fields without a new format, so unknown ones pass."""

    model_config = ConfigDict(allow_inf_nan=False, frozen=True)


class Checksum(Fields):
    values: NonNegativeInt
    size: PositiveInt | None = None  # at which the result was checked; if absent, the size that was timed


class KernelTime(Fields):
    """One parallel loop on a GPU. A sample is all its launches in one repetition, each between events."""

    file: str
    line: PositiveInt
    launches: NonNegativeInt
    samples_seconds: list[NonNegativeFloat] = Field(min_length=1)


class Result(Fields):
    """What the harness printed."""

    backend: BackendName
    size: PositiveInt
    gpu: str | None = None
    threads: PositiveInt | None = None
    check: Checksum | None = None
    noise: float = Field(ge=0)
    stopped_by: str | None = None
    waiting_share: float | None = Field(default=None, ge=0, le=1)  # of the sampling, for a processor
    samples_seconds: list[PositiveFloat] = Field(min_length=1)
    end_to_end_seconds: list[PositiveFloat] = []
    kernel_seconds: list[KernelTime] = []
    startup_seconds: PositiveFloat | None = None  # to start the GPU; only in the first result of a program

    @model_validator(mode="after")
    def _checked(self) -> Self:
        if self.backend != "serial" and self.check is None:
            raise ValueError("it was not checked against the serial build")
        if BACKENDS[self.backend].toolkit and not self.gpu:
            raise ValueError("it does not name its GPU")
        return self


class PerfRun(Fields):
    repetitions: NonNegativeInt
    output: str


class Provenance(Fields):
    machine: str = Field(min_length=1)
    taken_at: AwareDatetime
    device: DeviceName
    found: str  # the line of the detect command's output that named the device
    cpu: str
    processors: PositiveInt


class TimingRecord(Provenance):
    kind: Literal["suite.timing"]
    benchmark: str = Field(min_length=1)
    revision: PositiveInt
    size: int = Field(gt=0, le=LARGEST_SIZE)
    result: Result
    perf: list[PerfRun] = []
    disturbed: Disturbance | None = None  # `resolve` judges the records that have no mark

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.size != self.result.size:
            raise ValueError(f"its size is {self.size}, but {self.result.size} was run")
        if self.perf and (len(self.perf) != 2 or self.perf[0].repetitions >= self.perf[1].repetitions):
            raise ValueError("perf must hold two runs, the shorter first")
        return self

    @property
    def seconds(self) -> float:
        return median(self.result.samples_seconds)

    def counters(self) -> dict[str, float]:
        runs = [(run.repetitions, run.output) for run in self.perf]
        return counts_per_repetition(*runs) if runs else {}

    def is_current(self, benchmarks: Mapping[str, Benchmark]) -> bool:
        """A record of another revision, or of a benchmark that is gone, is stale: it timed other work."""
        return self.benchmark in benchmarks and benchmarks[self.benchmark].revision == self.revision


class TimedCopy(Fields):
    direction: Literal["to_device", "to_host"]
    host_memory: Literal["pinned", "pageable"]
    bytes: PositiveInt
    samples_seconds: list[PositiveFloat] = Field(min_length=1)


class Probe(GpuFacts, Fields):
    """What the suite's probe printed. Its rates are those achieved."""

    copies: list[TimedCopy] = Field(min_length=1)
    launch_seconds: PositiveFloat
    launch_and_wait_seconds: PositiveFloat
    memory_bytes_per_second: PositiveFloat
    fp32_flops_per_second: PositiveFloat
    fp64_flops_per_second: PositiveFloat
    startup_seconds: PositiveFloat | None = None
    first_launch_seconds: PositiveFloat | None = None
    empty_kernel_seconds: NonNegativeFloat | None = None  # between two events, as a KernelTime is taken

    def report(self) -> GpuReport:
        return GpuReport.model_validate(self.model_dump())


class RoutineTiming(Fields):
    """One call of a GPU's library, for `batch` problems. Routine and sizes are named as in a profile."""

    routine: str
    sizes: dict[str, Annotated[int, Field(gt=0, le=LARGEST_SIZE)]]
    options: dict[str, str] = {}
    batch: int = Field(gt=0, le=LARGEST_SIZE)
    samples_seconds: list[PositiveFloat] = Field(min_length=1)

    @property
    def seconds(self) -> float:
        return median(self.samples_seconds)

    def known(self) -> Routine | None:
        """A later release may time routines that this one lacks."""
        return routines().get(self.routine)

    def shape(self, routine: Routine) -> Shape:
        values: dict[str, float | str] = {"beta": 0, **self.sizes, **self.options}
        flops, moved = routine.flops(values), routine.operand_bytes(values)
        return Shape(sizes=self.sizes, options=self.options, calls=1, flops=flops, bytes=moved)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if routine := self.known():
            self.shape(routine)  # raises if a size is missing
        return self


class DeviceRecord(Provenance):
    """Written before a device's timings, so that they can be used where its file is not."""

    kind: Literal["suite.device"]
    description: Device
    probe: Probe | None
    routines: list[RoutineTiming] = []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.description.name != self.device:
            raise ValueError(f"it is filed under {self.device}, but describes {self.description.name}")
        if self.device == ANY_GPU.name and self.probe:
            self.probe.report()  # raises if the GPU cannot be described from it
        return self


_Filed = TypeVar("_Filed", bound=Provenance)
_EITHER: TypeAdapter[TimingRecord | DeviceRecord] = TypeAdapter(
    Annotated[TimingRecord | DeviceRecord, Field(discriminator="kind")]
)


def validate_record(record: StoredRecord, where: str) -> TimingRecord | DeviceRecord:
    try:
        return _EITHER.validate_python(record)
    except ValidationError as error:
        raise InputError(f"{where} is not a valid record: {describe_invalid(error)}") from None


@dataclass(frozen=True)
class SuiteRecords:
    """The suite's records, oldest first, and the devices that files or those records describe."""

    described: dict[str, Device]
    from_records: frozenset[str]  # the names that no file has
    timings: list[TimingRecord]
    probes: list[DeviceRecord]

    @property
    def devices(self) -> dict[str, Device]:
        """The descriptions, less the shell commands of those from records, which must never be run."""
        inert = {"forecast_only": True, "detect": None, "build": None, "launch": Launcher()}
        return {
            name: device.model_copy(update=inert) if name in self.from_records else device
            for name, device in self.described.items()
        }


def resolve(records: Iterable[TimingRecord | DeviceRecord], files: Mapping[str, Device]) -> SuiteRecords:
    """Add the devices that only records describe, and name the GPUs that a kit for any GPU found."""
    records = list(records)
    devices, names = dict(files), {}
    for record in records:
        if isinstance(record, DeviceRecord) and record.device not in files:
            device = record.description
            if record.device == ANY_GPU.name and record.probe:
                device = describe_gpu(record.probe.report(), files)
                names[record.probe.gpu] = device.name
            devices[device.name] = device

    def filed(record: _Filed, gpu: str | None) -> _Filed:
        unnamed = record.device == ANY_GPU.name and gpu in names
        return record.model_copy(update={"device": names[gpu]}) if unnamed and gpu else record

    return SuiteRecords(
        described=dict(sorted(devices.items())),
        from_records=frozenset(devices.keys() - files.keys()),
        timings=_marked([filed(each, each.result.gpu) for each in records if isinstance(each, TimingRecord)]),
        probes=[
            filed(each, each.probe.gpu) for each in records if isinstance(each, DeviceRecord) and each.probe
        ],
    )


def _marked(timings: list[TimingRecord]) -> list[TimingRecord]:
    """These, with a mark on each. Noise that met the target of its run is no sign of a disturbance."""
    unmarked = defaultdict(list)
    for place, timing in sorted(enumerate(timings), key=lambda entry: entry[1].taken_at):
        if timing.disturbed is None:
            unmarked[timing.machine, timing.device].append(place)
    marked = list(timings)
    for places in unmarked.values():
        results = [timings[place].result for place in places]
        marks = judge_by_scatter([0 if each.stopped_by == "noise" else each.noise for each in results])
        for place, mark in zip(places, marks, strict=True):
            marked[place] = timings[place].model_copy(update={"disturbed": mark})
    return marked


def stored_records(store: Path) -> list[TimingRecord | DeviceRecord]:
    return [
        validate_record(
            record, f"in {store}, the record taken on {record['machine']} at {record['taken_at']}"
        )
        for record in read_records(store, TOPIC)
    ]


def read_suite(store: Path, device_folders: Iterable[Path] = ()) -> SuiteRecords:
    return resolve(stored_records(store), load_devices(device_folders))


def benchmarks_of(
    records: Iterable[TimingRecord], folders: Iterable[Path] = (), generated_into: Path | None = None
) -> dict[str, Benchmark]:
    """The catalogue, and the generated kernels that these records timed, drawn again from their names.

    Their sources stay on disk only if `generated_into` names a folder for them.
    """
    generated = {}
    with TemporaryDirectory() as scratch:
        for name in sorted({record.benchmark for record in records}):
            if mix := mix_named(name):
                path = (generated_into or Path(scratch)) / f"{name}.cpp"
                write_file(path, kernel_source(mix))
                generated[name] = read_benchmark(path)
    return load_benchmarks(*folders) | generated
