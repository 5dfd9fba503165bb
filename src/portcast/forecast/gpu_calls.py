"""What a port calls in a library routine's place, within the limits of `resources/routines/limits.yaml`."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from portcast.devices import Device
from portcast.profiler.profile import Shape
from portcast.profiler.profile.routines import Routine, evaluate, read_table, real_kinds
from portcast.schema import Settings

Maker = Literal["NVIDIA", "AMD", "Intel"]
_UNLESS_GIVEN: dict[str, float | str] = {"rank": 1, "kind": "", "arrays": "", "input": ""}


class Limit(Settings):
    """`docs/contributing/routines.md` describes the fields."""

    makers: list[Maker] = ["NVIDIA", "AMD", "Intel"]
    routines: list[str]
    when: str = "True"
    says: str
    remedy: str = ""
    one_at_a_time: bool = False
    call: str = ""
    passes: str = "0"
    work: str = "1"

    @property
    def text(self) -> str:
        return f"{self.says}, so {self.remedy}" if self.remedy else self.says


@dataclass
class Replacement:
    name: str
    batched: bool
    limits: list[Limit]  # those that are passed
    passes: float = 0  # further kernels, each of which goes through the operands
    work: float = 1  # factor on the flops and bytes


@cache
def limits() -> list[Limit]:
    return [Limit(**fields) for fields in read_table("limits")["limits"]]


def maker(device: Device) -> Maker:
    if (device.toolkit.maker if device.toolkit else device.title).startswith("AMD"):
        return "AMD"
    return "Intel" if device.kind != "gpu" or device.title.startswith("Intel") else "NVIDIA"


def gpu_call(routine: Routine, device: Device, batched: bool, kind: str = "") -> str:
    """The routine's counterpart, whatever its sizes. `kind` is that of a real-to-real transform."""
    entry, is_blas = routine.entry, routine.entry.library == "BLAS"
    if entry.library == "FFTW":
        sides = (real_kinds().get(kind, "r2c") if routine.stem == "r2r" else routine.stem).upper()
        sides = sides.translate(str.maketrans("CR", "ZD")) if routine.is_fp64 else sides
        calls = {"NVIDIA": f"cufftExec{sides}", "AMD": "rocfft_execute", "Intel": "oneMKL's FFT"}
        return calls[maker(device)] + (" with a batched plan" if batched else "")
    match maker(device):
        case "AMD":
            name = f"{'rocblas' if is_blas else 'rocsolver'}_{routine.name}"
            return f"{name}_strided_batched" if batched else name
        case "Intel":
            return f"oneMKL's {routine.name}{', batched' if batched else ''}"
    single = entry.cuda or ("cublas" if is_blas else "cusolverDn") + routine.name.capitalize()
    named = entry.cuda_batched or f"one kernel of your own (cuBLAS has no batched {routine.stem})"
    return (named if batched else single).format(P=routine.precision.upper())


def replacement(routine: Routine, shape: Shape, device: Device, batched: bool) -> Replacement:
    """A call that works for this shape."""
    found, values = Replacement("", batched, []), _UNLESS_GIVEN | shape.sizes | shape.options
    for limit in limits():
        concerned = routine.stem in limit.routines and maker(device) in limit.makers
        if concerned and evaluate(limit.when, values | {"batched": found.batched}):
            found.limits.append(limit)
            found.name = limit.call.format(P=routine.precision.upper()) or found.name
            found.batched &= not limit.one_at_a_time
            found.passes += evaluate(limit.passes, values)
            found.work *= evaluate(limit.work, values)
    found.name = found.name or gpu_call(routine, device, found.batched, shape.options.get("kind", ""))
    return found
