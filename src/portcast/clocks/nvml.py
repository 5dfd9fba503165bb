"""One GPU through NVML. Only `holding` and `restore` change anything on it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pynvml

from portcast.devices import Clocks
from portcast.errors import InputError, PortcastError

# The compute capabilities from which nvml.h offers each lock. Older cards have only application clocks.
CORE_LOCK_FROM, MEMORY_LOCK_FROM = 7, 8
# nvidia-smi's manual says that Hopper has no such memory lock, only one that waits for a reset of the GPU.
HOPPER = 9
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
NO_PERMISSION = (
    "setting GPU clocks needs root, and nothing was changed. Without root, a Slurm cluster can set them for "
    "a job: srun --gpu-freq=MHZ,memory=MHZ"
)


class ClockSetting(NamedTuple):
    core_mhz: int
    memory_mhz: int


class ClosedGpu(NamedTuple):
    """One that NVML counts but will not open, such as another job's."""

    number: int
    why: str


class Gpu:
    def __init__(self, index: int) -> None:
        self.index = index
        self._handle = pynvml.nvmlDeviceGetHandleByIndex(index)
        self.name: str = pynvml.nvmlDeviceGetName(self._handle)
        self.uuid: str = pynvml.nvmlDeviceGetUUID(self._handle)
        self.major: int = pynvml.nvmlDeviceGetCudaComputeCapability(self._handle)[0]

    def _optional(self, query: Callable[..., Any], *arguments: int) -> Any:
        try:
            return query(self._handle, *arguments)
        except (pynvml.NVMLError_NotSupported, pynvml.NVMLError_FunctionNotFound):
            return None

    def supported(self) -> list[ClockSetting]:
        """The settings that can be held, in rising order."""
        memory = sorted(self._optional(pynvml.nvmlDeviceGetSupportedMemoryClocks) or [])
        if CORE_LOCK_FROM <= self.major < MEMORY_LOCK_FROM or self.major == HOPPER:
            memory = memory[-1:]
        found = {
            ClockSetting(core, each)
            for each in memory
            for core in self._optional(pynvml.nvmlDeviceGetSupportedGraphicsClocks, each) or []
        }
        if not found:
            raise PortcastError(f"the driver lists no clocks that {self.name} can be set to")
        return sorted(found)

    def clocks(self) -> Clocks:
        """The driver's answer in the form of a device file's. The base clocks are the highest."""
        supported = self.supported()
        base = max(supported, key=lambda setting: (setting.memory_mhz, setting.core_mhz))
        milliwatts = self._optional(pynvml.nvmlDeviceGetPowerManagementDefaultLimit)
        return Clocks(
            base_core_mhz=base.core_mhz,
            base_memory_mhz=base.memory_mhz,
            core_mhz=sorted({setting.core_mhz for setting in supported}),
            memory_mhz=sorted({setting.memory_mhz for setting in supported}),
            board_watts=milliwatts / 1e3 if milliwatts else None,
        )

    def current(self) -> ClockSetting:
        kinds = (pynvml.NVML_CLOCK_SM, pynvml.NVML_CLOCK_MEM)
        return ClockSetting(*(pynvml.nvmlDeviceGetClockInfo(self._handle, kind) for kind in kinds))

    def joules(self) -> float | None:
        """The energy counter, or None on a card that has none."""
        millijoules = self._optional(pynvml.nvmlDeviceGetTotalEnergyConsumption)
        return None if millijoules is None else millijoules / 1e3

    def other_processes(self) -> int:
        return len(self._optional(pynvml.nvmlDeviceGetComputeRunningProcesses) or [])

    @contextmanager
    def holding(self) -> Iterator[Callable[[ClockSetting], None]]:
        """Gives the function that sets the clocks, and undoes what it did on any exit short of SIGKILL."""
        undo: dict[Callable[..., None], tuple[int, ...]] = {}
        several_memory_clocks = len({setting.memory_mhz for setting in self.supported()}) > 1

        def hold(setting: ClockSetting) -> None:
            # Each undo is noted first, so that no signal can fall between a change and its note.
            core, memory = setting
            if self.major < CORE_LOCK_FROM:
                kinds = (pynvml.NVML_CLOCK_MEM, pynvml.NVML_CLOCK_GRAPHICS)
                before = tuple(pynvml.nvmlDeviceGetApplicationsClock(self._handle, kind) for kind in kinds)
                undo.setdefault(pynvml.nvmlDeviceSetApplicationsClocks, before)
                pynvml.nvmlDeviceSetApplicationsClocks(self._handle, memory, core)
                return
            undo[pynvml.nvmlDeviceResetGpuLockedClocks] = ()
            pynvml.nvmlDeviceSetGpuLockedClocks(self._handle, core, core)
            if several_memory_clocks:
                undo[pynvml.nvmlDeviceResetMemoryLockedClocks] = ()
                self._optional(pynvml.nvmlDeviceSetMemoryLockedClocks, memory, memory)  # reading back tells

        with _stopped_by_signals():
            try:
                try:
                    yield hold
                finally:
                    self._undo(undo)
            except _Stopped:  # it may have cut the undoing short; later signals are ignored
                self._undo(undo)
                raise

    def restore(self) -> None:
        """Return to the driver's defaults, whoever set the clocks."""
        locks = [pynvml.nvmlDeviceResetGpuLockedClocks, pynvml.nvmlDeviceResetMemoryLockedClocks]
        self._undo(
            dict.fromkeys(
                locks if self.major >= CORE_LOCK_FROM else [pynvml.nvmlDeviceResetApplicationsClocks], ()
            )
        )

    def _undo(self, steps: dict[Callable[..., None], tuple[int, ...]]) -> None:
        failures = []
        for step, arguments in steps.items():
            try:
                self._optional(step, *arguments)
            except pynvml.NVMLError_NoPermission:
                raise
            except pynvml.NVMLError as error:  # the other steps may still work
                failures.append(str(error))
        if failures:
            raise PortcastError(
                f"the clocks of GPU {self.index} could not be restored ({failures[0]}). "
                f"Run: portcast clocks --restore --gpu {self.index}"
            )


class _Stopped(PortcastError):
    pass


def _stop(number: int, _: object) -> None:
    for each in STOP_SIGNALS:  # a second signal must not cut the restoring short
        signal.signal(each, signal.SIG_IGN)
    raise _Stopped(f"stopped by {signal.Signals(number).name}. What was measured is in the store.")


@contextmanager
def _stopped_by_signals() -> Iterator[None]:
    """A signal that is being ignored, as under nohup, stays ignored."""
    before = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    try:
        for number, old in before.items():
            signal.signal(number, old if old == signal.SIG_IGN else _stop)
        yield
    finally:
        for number, old in before.items():
            signal.signal(number, old)


def _open(index: int) -> Gpu | ClosedGpu:
    try:
        return Gpu(index)
    except pynvml.NVMLError as error:
        return ClosedGpu(index, str(error))


@contextmanager
def open_gpus() -> Iterator[list[Gpu | ClosedGpu]]:
    """The GPUs that NVML sees. Its errors inside the block become portcast's."""
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        raise PortcastError(f"no NVIDIA driver answers here ({error})") from None
    try:
        yield [_open(index) for index in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError_NoPermission:
        raise PortcastError(NO_PERMISSION) from None
    except pynvml.NVMLError as error:
        raise PortcastError(f"the NVIDIA driver refused: {error}") from None
    finally:
        with suppress(pynvml.NVMLError):
            pynvml.nvmlShutdown()


def choose_gpu(gpus: list[Gpu | ClosedGpu], index: int | None) -> Gpu:
    """Never a guess among several: another of them may be running someone else's work."""
    if not gpus:
        raise PortcastError("the NVIDIA driver sees no GPU here")
    usable = [gpu for gpu in gpus if isinstance(gpu, Gpu)]
    wanted = (usable or gpus[:1]) if index is None else gpus[index : index + 1]
    if len(wanted) != 1:
        names = (f"{gpu.index} is {gpu.name}" for gpu in usable)
        raise InputError(f"choose a GPU with --gpu: {', '.join(names) or 'none can be opened'}")
    if isinstance(gpu := wanted[0], ClosedGpu):
        raise PortcastError(f"the NVIDIA driver will not open GPU {gpu.number}: {gpu.why}")
    return gpu
