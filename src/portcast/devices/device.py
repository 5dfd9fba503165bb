"""The format of a device file. `docs/reference/devices.md` describes it for users."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from portcast.devices.backends import BACKENDS, CUDA, BackendName, Toolkit
from portcast.errors import InputError
from portcast.schema import Settings
from portcast.versioned import Format

WARP = 32  # on every NVIDIA GPU; it is also how many neighbouring iterations a profile compares
USUAL_FIRST_LEVEL_BYTES = 96 << 10  # about what a recent NVIDIA GPU's holds for a kernel
DEVICE_FILE = Format("device file")
FORMAT = DEVICE_FILE.version
DeviceName = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_.-]*$", max_length=64)]
Version = Annotated[str, Field(pattern=r"^\d+(\.\d+)?$", coerce_numbers_to_str=True)]


class DataSheet(Settings):
    """Peak figures, without matrix units. For a CPU, a multiprocessor is a core."""

    fp32_flops_per_second: PositiveFloat
    fp64_flops_per_second: PositiveFloat
    memory_bytes_per_second: PositiveFloat
    memory_bytes: PositiveFloat
    last_level_cache_bytes: PositiveFloat
    first_level_cache_bytes: PositiveFloat = USUAL_FIRST_LEVEL_BYTES  # of one multiprocessor
    multiprocessors: PositiveInt
    clock_hertz: PositiveFloat
    threads_per_multiprocessor: PositiveInt  # resident at once
    registers_per_multiprocessor: PositiveInt = 65536  # of 32 bits; every NVIDIA GPU since Kepler has so many
    warp_width: PositiveInt  # for a CPU, the fp64 lanes of a vector
    host_link_bytes_per_second: PositiveFloat | None = None  # the link's peak, one way
    shares_host_memory: bool = False

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        if self.shares_host_memory == (self.host_link_bytes_per_second is not None):
            raise ValueError("give either host_link_bytes_per_second or shares_host_memory: true")
        return self


class Clocks(Settings):
    """The clocks that the device can be set to, and those at which it is profiled."""

    base_core_mhz: PositiveInt
    base_memory_mhz: PositiveInt
    core_mhz: list[PositiveInt] = Field(min_length=1)
    memory_mhz: list[PositiveInt] = Field(min_length=1)
    board_watts: PositiveFloat | None = None  # the power limit


class Detect(Settings):
    """The device is present if a line of the shell command's output matches the pattern (`grep -E`)."""

    command: str | None = None  # by default, the names of the GPUs that the back end's toolkit sees
    pattern: str = Field(min_length=1)
    multiprocessors: PositiveInt | None = (
        None  # what the GPU must report, where several models share its name
    )

    @field_validator("pattern")
    @classmethod
    def _portable(cls, pattern: str) -> str:
        # Both grep and Python match it, so it must mean the same to each.
        if re.search(r"\\[dD]|\(\?|\[\[:|\n", pattern):
            raise ValueError(r"write it on one line, without \d, (?...) or [[:class:]]; [0-9] is a digit")
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression ({error})") from None
        return pattern

    def matches(self, line: str) -> bool:
        return re.search(self.pattern, line) is not None


class CudaVersions(Settings):
    """The toolkits whose nvcc builds for a device. A `newest` of 12 means every 12.x."""

    oldest: Version
    newest: Version | None = None


class BuildRecipe(Settings):
    backend: BackendName
    compiler: str = Field(min_length=1)
    flags: str = ""
    flag_choices: list[str] = []  # the first that the compiler accepts is added
    cuda_versions: CudaVersions | None = None

    @model_validator(mode="after")
    def _versions_apply(self) -> Self:
        if self.cuda_versions and BACKENDS[self.backend].toolkit not in (None, CUDA):
            raise ValueError(f"cuda_versions does not go with the back end {self.backend}")
        return self


class Launcher(Settings):
    """`command` is shell code that can use $program, $arguments and $environment."""

    command: str = 'exec "$program" $arguments'
    environment: dict[
        Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")],
        Annotated[str, Field(coerce_numbers_to_str=True)],
    ] = {}
    on_host: bool = True  # false if the program runs where the host's `perf` cannot count it


class Device(Settings):
    format: int = FORMAT
    name: DeviceName  # the file's stem
    title: str
    kind: Literal["cpu", "manycore", "gpu"]
    forecast_only: bool = False
    desktop: bool = False  # a card for a workstation, which competes with that and not with a node
    watts: PositiveFloat | None = None  # its rated power; of a node, that of its processors
    sheet: DataSheet | None = None
    clocks: Clocks | None = None
    detect: Detect | None = None  # a CPU without one is whichever host runs the job
    build: BuildRecipe | None = None
    launch: Launcher = Launcher()
    sources: list[str] = []
    notes: str = ""

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.kind != "cpu" and self.sheet is None:
            raise ValueError(f"a {self.kind} needs a sheet")
        if not self.forecast_only:
            if self.build is None:
                raise ValueError("give build, or forecast_only: true")
            if self.detect is None and self.is_accelerator:
                raise ValueError("give detect, or forecast_only: true")
        return self

    @property
    def toolkit(self) -> Toolkit | None:
        """The GPU software that it is built with, if any."""
        return BACKENDS[self.build.backend].toolkit if self.build else None

    @property
    def rated_watts(self) -> float | None:
        return self.watts or (self.clocks.board_watts if self.clocks else None)

    @property
    def is_accelerator(self) -> bool:
        return self.kind != "cpu" or self.toolkit is not None

    @property
    def is_node(self) -> bool:
        """Whether it describes a CPU node that a port is compared with."""
        return self.kind == "cpu" and self.forecast_only and self.sheet is not None

    @property
    def data_sheet(self) -> DataSheet:
        """The sheet, for code that cannot do without one."""
        if self.sheet is None:
            raise InputError(f"{self.name} has no data sheet, so it is measured but not forecast")
        return self.sheet
