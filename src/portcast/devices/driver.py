"""Describing an NVIDIA GPU that has no file from what its driver reports."""

import ctypes
import re
from collections.abc import Mapping

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from portcast.devices.backends import CUDA
from portcast.devices.device import BuildRecipe, CudaVersions, DataSheet, Detect, Device

ANY_GPU = Device(
    name="gpu",
    title="Whichever NVIDIA GPU is found",
    kind="cpu",  # it has no sheet until its probe has run; no record is read under this description
    detect=Detect(pattern="."),
    build=BuildRecipe(
        backend="cuda", compiler="nvcc", flags="-O3 -arch=native", cuda_versions=CudaVersions(oldest="11.6")
    ),
)

# CUdevice_attribute in cuda.h.
_ATTRIBUTES = {
    "warp_width": 10,
    "clock_khz": 13,
    "multiprocessors": 16,
    "integrated": 18,
    "memory_clock_khz": 36,
    "memory_bus_bits": 37,
    "last_level_cache_bytes": 38,
    "threads_per_multiprocessor": 39,
    "major": 75,
    "minor": 76,
    "fp32_to_fp64_ratio": 87,
}


class GpuFacts(BaseModel):
    """What any GPU's runtime says of it. HIP gives zero for some figures, on some versions."""

    gpu: str = Field(pattern=r"^[^\n]+$")
    compute_capability: str = Field(pattern=r"^\d{1,2}\.\d{1,2}$")
    multiprocessors: PositiveInt
    clock_hertz: NonNegativeInt
    memory_clock_hertz: NonNegativeInt
    memory_bus_bits: NonNegativeInt
    memory_bytes: PositiveInt
    last_level_cache_bytes: NonNegativeInt
    threads_per_multiprocessor: PositiveInt
    warp_width: PositiveInt
    fp32_to_fp64_ratio: PositiveInt | None = None
    integrated: bool = False


class GpuReport(GpuFacts):
    """What NVIDIA's driver says, asked here or by the suite's probe. It is enough for a data sheet."""

    clock_hertz: PositiveInt
    memory_clock_hertz: PositiveInt
    memory_bus_bits: PositiveInt
    last_level_cache_bytes: PositiveInt
    fp32_to_fp64_ratio: PositiveInt


def _fp32_lanes(major: int, minor: int) -> int:
    """Multiply-adds a clock on one multiprocessor, which the driver does not report."""
    return 192 if major == 3 else 64 if major == 7 or (major, minor) in ((6, 0), (8, 0)) else 128


def _host_link(gpu: str, major: int) -> tuple[str, float]:
    """The link to the host, which the driver does not report, and its bytes a second one way."""
    if re.search(r"\bG[HB][0-9]00\b", gpu):  # GH200, GB200 and GB300 are joined to a Grace processor
        return "NVLink-C2C", 450e9
    generation, rate = (3, 15.75e9) if major < 8 else (4, 31.5e9) if major == 8 else (5, 63e9)
    return f"PCIe {generation} x16", rate


def device_name(gpu: str) -> str:
    """`NVIDIA GeForce RTX 4090` is `rtx-4090`."""
    words = [word for word in re.findall("[a-z0-9]+", gpu.lower()) if word not in ("nvidia", "geforce")]
    return "-".join(words)[:50] or "unnamed"


def describe_gpu(report: GpuReport, files: Mapping[str, Device]) -> Device:
    """The one of `files` that detects this GPU, or else a device made from the report."""
    for device in files.values():
        if device.toolkit == CUDA and device.detect is not None and device.detect.matches(report.gpu):
            return device
    name = device_name(report.gpu)
    major, minor = map(int, report.compute_capability.split("."))
    fp32_rate = 2 * _fp32_lanes(major, minor) * report.multiprocessors * report.clock_hertz
    link_name, link = _host_link(report.gpu, major)
    return Device(
        name=f"{name}-other" if name in files else name,  # the same word, but not the model of that file
        title=report.gpu,
        kind="gpu",
        sheet=DataSheet(
            fp32_flops_per_second=fp32_rate,
            fp64_flops_per_second=fp32_rate / report.fp32_to_fp64_ratio,
            # Two transfers a clock.
            memory_bytes_per_second=2 * report.memory_clock_hertz * report.memory_bus_bits / 8,
            memory_bytes=report.memory_bytes,
            last_level_cache_bytes=report.last_level_cache_bytes,
            multiprocessors=report.multiprocessors,
            clock_hertz=report.clock_hertz,
            threads_per_multiprocessor=report.threads_per_multiprocessor,
            warp_width=report.warp_width,
            host_link_bytes_per_second=None if report.integrated else link,
            shares_host_memory=report.integrated,
        ),
        detect=Detect(pattern="^" + re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", report.gpu) + "$"),
        build=BuildRecipe(backend="cuda", compiler="nvcc", flags=f"-O3 -arch=sm_{major}{minor}"),
        sources=["The GPU's driver"],
        notes="Arithmetic units follow from the compute capability."
        + ("" if report.integrated else f" The link is assumed to be {link_name}."),
    )


def driver_reports() -> list[GpuReport]:
    """The GPUs that CUDA sees here: none without a working driver."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return []
    count = ctypes.c_int()
    if driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    return [report for index in range(count.value) if (report := _ask(driver, index))]


def _ask(driver: ctypes.CDLL, index: int) -> GpuReport | None:
    handle, value, memory = ctypes.c_int(), ctypes.c_int(), ctypes.c_size_t()
    name = ctypes.create_string_buffer(256)
    if (
        driver.cuDeviceGet(ctypes.byref(handle), index)
        or driver.cuDeviceGetName(name, len(name), handle)
        or driver.cuDeviceTotalMem_v2(ctypes.byref(memory), handle)
    ):
        return None
    facts = {}
    for field, attribute in _ATTRIBUTES.items():
        if driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, handle):
            return None
        facts[field] = value.value
    named = {
        "gpu": name.value.decode(errors="replace"),
        "compute_capability": f"{facts['major']}.{facts['minor']}",
        "clock_hertz": 1000 * facts["clock_khz"],
        "memory_clock_hertz": 1000 * facts["memory_clock_khz"],
        "memory_bytes": memory.value,
    }
    try:
        return GpuReport.model_validate({**facts, **named})
    except ValueError:  # some integrated GPUs report a clock of zero; those need a file
        return None


def with_local_gpus(files: Mapping[str, Device]) -> dict[str, Device]:
    """These devices, and the GPUs of this machine that none of them describes."""
    local = [describe_gpu(report, files) for report in driver_reports()]
    return {**files, **{device.name: device for device in local}}
