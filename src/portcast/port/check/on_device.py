"""The steps for a real device: building for it and, if it is here, running and timing the port."""

import re
import shutil
import statistics
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from portcast.devices.device import Device
from portcast.devices.presence import presence
from portcast.port.check import hosted
from portcast.port.check.device_code import FLAGS_TO_READ, read_kernels
from portcast.port.check.result import DeviceCode, PortTiming, Status, Step
from portcast.port.check.trial import NO_THREAD_LIMIT, Patched, Trial, counted
from portcast.port.check.workspace import NATIVE, Build, Compilers, Workspace
from portcast.port.flags import RUN_WITH, Architecture, architecture, flags
from portcast.port.patch import Style
from portcast.running.runs import ONE_THREAD

TIMED_RUNS = 3
# In order of choice: what each call of GCC starts instead, and the flags that make it pass over GCC's own.
STAND_INS: dict[str, tuple[dict[str, str], str]] = {
    "NVIDIA": ({"CC": "nvc", "CXX": "nvc++", "FC": "nvfortran"}, "-noswitcherror"),
    "AMD": ({"CC": "amdclang", "CXX": "amdclang++", "FC": "amdflang"}, "-w -Qunused-arguments"),
    "Clang": ({"CC": "clang", "CXX": "clang++", "FC": "flang"}, "-w -Qunused-arguments"),
    "GCC": ({}, ""),
}
# A patch can be written for these, but the check does not put them into a build. For C, and for Fortran.
_NOT_DRIVEN = {"Cray": ("craycc", "crayftn"), "Intel": ("icx", "ifx")}
_GCC = {"CC": "gcc", "CXX": "g++", "FC": "gfortran"}
_LANGUAGES = {"CC": "c", "CXX": "c++", "FC": "fortran"}
_UNMARKED = re.compile(r"variable \W+(\w+)\W+ has been referenced in offloaded code")


@dataclass(frozen=True)
class PatchForecast:
    """The patch's forecast speedup over one core, which leaves out the device's start-up."""

    speedup: float
    low: float
    high: float
    startup_seconds: float


@dataclass(frozen=True)
class DeviceTarget:
    device: Device
    forecast: PatchForecast | None = None  # a patch that portcast did not just write has none
    compiler: str | None = None  # that the patch is written for, as `flags` names it
    as_compiled: Callable[[Sequence[DeviceCode]], PatchForecast] | None = (
        None  # the forecast for such kernels
    )


def _ask(driver: str, question: str) -> str:
    return subprocess.run([driver, question], capture_output=True, text=True, check=False).stdout.strip()


def has_offload_compiler(driver: str, target: str) -> bool:
    return Path(_ask(driver, f"-print-prog-name=accel/{target}/mkoffload")).is_absolute()


def _clang_for(chip: Architecture) -> tuple[str, dict[str, str]] | None:
    """Debian's Clang must be told where its own libraries for a device are."""
    clang = hosted.find_clang()
    runtime = hosted.clang_runtime(clang.parents[1]) if clang else None
    if not clang or not runtime or (chip.is_nvidia and not shutil.which("ptxas")):
        return None
    folders = f"--libomptarget-{'nvptx' if chip.is_nvidia else 'amdgpu'}-bc-path={runtime}"
    if chip.is_nvidia and not Path("/usr/local/cuda").exists():
        folders += f" --cuda-path={Path(shutil.which('ptxas') or '').resolve().parents[1]}"
    more = f"{folders} -L{runtime} -Wl,-rpath,{runtime} -Wno-everything -Qunused-arguments"
    return more, {"CC": str(clang), "CXX": f"{clang}++"}


def _unloadable(compiler: str, chip: Architecture) -> str:
    """Why what it builds could not run. CUDA 13 has a new header of code, which LLVM 21 learnt."""
    if compiler != "Clang" or not chip.is_nvidia or not _clang_for(chip):
        return ""
    clang = int(_ask(str(hosted.find_clang()), "-dumpversion").partition(".")[0])
    cuda = re.search(r"release (\d+)", _ask("ptxas", "--version"))
    if not cuda or int(cuda[1]) < 13 or clang >= 21:
        return ""
    return f"Clang {clang} cannot load the code of CUDA {cuda[1]}. Use CUDA 12, or the newest Clang."


def _found(
    compiler: str, drivers: Mapping[str, str], chip: Architecture
) -> tuple[str, dict[str, str]] | None:
    """If it is installed: the flags that it needs here, and the programs that take the place of GCC's."""
    if compiler == "GCC":
        is_there = all(
            shutil.which(one) and has_offload_compiler(one, chip.gcc_target) for one in drivers.values()
        )
        return ("", {}) if is_there else None
    if compiler == "Clang":
        return _clang_for(chip)
    programs, more = STAND_INS.get(compiler, ({}, ""))
    paths = {name: path for name, one in programs.items() if (path := shutil.which(one))}
    return (more, paths) if {"CC", *drivers} <= paths.keys() else None


def is_installed(compiler: str, languages: Collection[str], device: Device) -> bool:
    if compiler in _NOT_DRIVEN:
        return bool(shutil.which(_NOT_DRIVEN[compiler]["fortran" in languages]))
    chip = architecture(device)
    drivers = {name: _GCC[name] for name, language in _LANGUAGES.items() if language in languages}
    return bool(chip and _found(compiler, drivers, chip) and not _unloadable(compiler, chip))


def for_binaries(compiler: str, words: str, original: Build, chip: Architecture) -> Compilers | None:
    """With these flags. None unless what it builds here can run."""
    found = None if _unloadable(compiler, chip) else _found(compiler, original.drivers, chip)
    return Compilers(f"{words} {found[0]}".strip(), found[1]) if found else None


def _installed(
    choices: Mapping[str, str], original: Build, chip: Architecture, first: str | None
) -> Iterator[tuple[str, Compilers]]:
    """The patch's own compiler first, and then the maker's, whose code is usually the faster."""
    for compiler in dict.fromkeys([first or "", "NVIDIA", "AMD", "GCC", "Clang"]):
        if compiler in choices and (found := _found(compiler, original.drivers, chip)):
            to_read = FLAGS_TO_READ.get(compiler, "") * chip.is_nvidia
            yield compiler, Compilers(f"{choices[compiler]} {found[0]} {to_read}", found[1])


def _reaches_a_device(workspace: Workspace, original: Build, compilers: Compilers) -> bool:
    """A runtime that finds no GPU runs the kernels on the host, and may not say so."""
    driver, probe = (
        compilers.instead.get("CC", next(iter(original.drivers.values()))),
        workspace.folder / "probe",
    )
    line = [driver, *compilers.flags.split(), str(NATIVE / "probe.c"), "-o", str(probe)]
    if subprocess.run(line, capture_output=True, cwd=workspace.folder, check=False).returncode:
        return False
    return workspace.run(original, [str(probe)], {}, 120).outcome.status == 0


def _for_memory(trial: Trial) -> dict[str, str]:
    return {"HSA_XNACK": "1"} if trial.patched.is_unified else {}


def _timed(trial: Trial) -> tuple[list[float], list[float]] | None:
    """Of the original and the port. Runs alternate, so that a change in load slows both alike."""
    case = trial.patched.cases[0]
    turns = [(trial.patched.original, ONE_THREAD), (trial.build, NO_THREAD_LIMIT)]
    runs = [
        trial.workspace.run(build, case.command, threads, case.patience_seconds, is_timed=True).outcome
        for build, threads in turns * TIMED_RUNS
    ]
    if any(run.status != case.reference.first.outcome.status for run in runs):
        return None
    seconds = [run.wall_seconds - run.held_seconds for run in runs]
    return seconds[::2], seconds[1::2]


def _timing(
    before: list[float], after: list[float], compiler: str, device: Device, forecast: PatchForecast
) -> PortTiming:
    seconds = statistics.median(before)

    def with_startup(speedup: float) -> float:
        return seconds / (seconds / speedup + forecast.startup_seconds)

    return PortTiming(
        device=device.name,
        compiler=compiler,
        original_seconds=before,
        ported_seconds=after,
        measured=seconds / statistics.median(after),
        forecast=with_startup(forecast.speedup),
        low=with_startup(forecast.low),
        high=with_startup(forecast.high),
    )


def _on_gpu(
    trial: Trial, compiler: str, compilers: Compilers, target: DeviceTarget
) -> tuple[Step, PortTiming | None]:
    def step(status: Status, text: str) -> Step:
        return trial.step("gpu", f"On the {target.device.title}", status, text, separate=True)

    if (chip := architecture(target.device)) and (why := _unloadable(compiler, chip)):
        return step("not checked", why), None
    if not presence(target.device).present:
        return step("not checked", "It is not on this machine, so the port was not timed."), None
    if trial.linking.missing:
        return step("not checked", trial.linking.missing), None
    if trial.patched.is_unified and compiler == "GCC":
        return step("not checked", "GCC has no flag for unified memory, so the port was not run on it."), None
    if not _reaches_a_device(trial.workspace, trial.patched.original, compilers):
        why = f"It is here, but a test program built with {compiler} does not run on it. Check its driver."
        return step("not checked", why), None
    status, text = trial.judge(
        NO_THREAD_LIMIT | {"OMP_TARGET_OFFLOAD": "mandatory"} | _for_memory(trial), is_reordered=True
    )
    if status != "passed":
        return step(status, text), None
    if (times := _timed(trial)) is None:
        return step("inconclusive", "It passed once, and then a run that was being timed failed."), None
    speedup = statistics.median(times[0]) / statistics.median(times[1])
    where = trial.patched.cases[0].where
    text += f" {where} it is {speedup:.3g} times as fast as one core, with the device's start-up."
    timing = _timing(*times, compiler, target.device, target.forecast) if target.forecast else None
    if timing:
        text += f" The forecast is {timing.forecast:.3g} ({timing.low:.3g} to {timing.high:.3g})."
    return step(status, text), timing


def _read(trial: Trial, chip: Architecture) -> list[DeviceCode]:
    kernels = read_kernels(trial.build.state, chip.name, trial.workspace.folder / "ptx")
    in_tree = trial.patched.place_in_tree
    return [one.model_copy(update={"lines": tuple((in_tree(f), n) for f, n in one.lines)}) for one in kernels]


def _summary(kernels: Sequence[DeviceCode]) -> str:
    most = max((one.registers or 0 for one in kernels), default=0)
    text = f" A thread has up to {most} registers." if most else ""
    if kernels and not most:
        text = " Its registers are not known: that needs a ptxas and an nvlink that know this card."
    faults = {
        "Registers spill in": [one for one in kernels if one.spilled_bytes],
        "Memory is allocated in": [one for one in kernels if one.allocates],
        "Clang cannot use SPMD mode in": [one for one in kernels if one.is_generic],
    }
    return text + "".join(f" {what} {counted(len(some), 'kernel')}." for what, some in faults.items() if some)


def _lacks_links(trial: Trial) -> tuple[Status, str] | None:
    """Before 15, gfortran overlooks `declare target link`, which only a patch for unified memory needs."""
    missed = {one.encode() for one in _UNMARKED.findall(trial.build.warnings)}
    linked = set(re.findall(rb"(?i)!\$omp declare target link\((\w+)\)", trial.patched.diff))
    if missed and missed <= linked and trial.patched.is_unified:
        return "not checked", "This gfortran cannot link a module's variables for unified memory."
    return None


def for_device(
    patched: Patched, target: DeviceTarget, style: Style
) -> tuple[list[Step], list[DeviceCode], PortTiming | None]:
    """The kernels are read only from the patch's own compiler, if it has one."""
    original = patched.original
    device, chip = target.device, architecture(target.device)

    def step(status: Status, text: str) -> Step:
        return Step(name="device", title=f"Build for the {device.title}", status=status, text=text)

    if chip is None:
        return [step("not checked", "Its device file names no architecture of NVIDIA's or AMD's.")], [], None
    languages = [_LANGUAGES[name] for name in original.drivers]
    # GCC has no flag for unified memory, but still shows whether the kernels compile for the device.
    choices = flags(style, device, languages) | flags(
        style, device, languages, patched.workspace.subject.memory
    )
    choices = {name: words.partition(RUN_WITH)[0] for name, words in choices.items()}
    major = _ask(next(iter(original.drivers.values())), "-dumpversion").partition(".")[0]
    package = f"gcc-{major}-offload-{chip.gcc_target.partition('-')[0]}"
    outcome = step("not checked", f"No compiler for it is installed: sudo apt-get install {package}")
    if style == "concurrent":
        outcome = step(
            "not checked", "Only the compilers of its maker offload `do concurrent`, and none is here."
        )
    for compiler, compilers in _installed(choices, original, chip, target.compiler):
        trial = Trial(patched, compilers, "real")
        if refusal := trial.not_built():
            refusal = (compiler == "GCC" and _lacks_links(trial)) or refusal
            outcome = step(refusal[0], f"With {compiler}: {refusal[1]}")
            if outcome.status == "failed":
                break
        else:
            is_own = target.compiler in (None, compiler)
            kernels = _read(trial, chip) if is_own and chip.is_nvidia and compiler in FLAGS_TO_READ else []
            if deep := [one for one in kernels if one.overflows]:
                text = (
                    f"With GCC's OpenMP, {deep[0].name} would overflow its stack on the device. "
                    "Use OpenACC, or another compiler."
                )
                suspects = [line for one in deep for line in one.lines]
                return [step("failed", text).model_copy(update={"suspects": suspects})], kernels, None
            if kernels and target.as_compiled:
                target = replace(target, forecast=target.as_compiled(kernels))
            ran, timing = _on_gpu(trial, compiler, compilers, target)
            text = (
                f"It compiles and links with {compiler}{'' if is_own else ', which it is not written for'}."
            )
            return [step("passed", text + _summary(kernels) + trial.linking.said), ran], kernels, timing
    return [outcome], [], None
