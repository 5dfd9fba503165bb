"""What GCC and Clang make of a patch for the device."""

import difflib
import re
import shutil
import subprocess

import pytest
from forms import CASES, H100, WAVE, needs, porter_of
from patches import added, ported, profiled

from portcast.port.check.checker import checking
from portcast.port.check.on_device import DeviceTarget
from portcast.port.check.result import DeviceCode
from portcast.port.check.workspace import Subject
from portcast.port.flags import flags
from portcast.port.repair import _suspected
from portcast.port.writer import Surveyed, write_loops

pytestmark = pytest.mark.usefixtures("gcc_device")


@needs("GCC")
def test_gcc_really_uses_the_lanes_of_each_simd_loop(case, tmp_path):
    folder, build, profile = case("lanes.c")
    _, diff = ported(folder, profile, compiler="gcc")
    shutil.copy(folder / "lanes.c", tmp_path)
    subprocess.run(["patch", "-sp1"], input=diff, cwd=tmp_path, check=True)
    subprocess.run(f"{build} {flags('openmp', H100, ['c'])['GCC']}", shell=True, cwd=tmp_path, check=True)
    stacks = re.findall(rb"%simtstack_ar\[(\d+)\]", (tmp_path / "app").read_bytes())
    assert len(stacks) == added(diff).count("simd") == 3
    assert max(map(int, stacks)) < 256  # a thread of the driver's has 1 KB in all


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    "name", [pytest.param("gcc", marks=needs("GCC")), pytest.param("clang", marks=needs("Clang"))]
)
def test_each_loop_gets_the_registers_of_its_kernel(case, name):
    folder, build, profile = case("lanes.c")
    porter = porter_of(folder, profile, compiler=name)
    port, diff = porter.port()
    with checking(Subject(folder, build, [["./app", "9"]])) as checker:
        result = checker.check(
            diff, "openmp", DeviceTarget(H100, compiler=next(iter(port.flags))), ["device"]
        )
    assert sorted(line for (_, line), _ in porter.loops_of(result.kernels)) == [19, 23, 30, 32, 39]
    assert all(16 < one.registers < 255 for one in porter.as_compiled(port, result.kernels).ported)
    assert not any(one.allocates or one.is_generic for one in result.kernels)
    spilling = [DeviceCode(**dict(one) | {"registers": 255, "spilled_bytes": 800}) for one in result.kernels]
    assert porter.as_compiled(port, spilling).forecast.seconds.kernels > 1.2 * port.forecast.seconds.kernels


@pytest.mark.slow
@needs("Clang")
def test_clang_gets_no_parallel_loop_inside_a_team_and_so_runs_all_in_spmd_mode(tmp_path):
    folder, build = (
        shutil.copytree(CASES / "forms", tmp_path / "forms"),
        "gcc -O2 generic_mode.c weigh.c -o app -lm",
    )
    profile, generic = profiled(folder, build), []
    for compiler in ("cray", "clang"):
        port, diff = ported(folder, profile, compiler=compiler)
        with checking(Subject(folder, build, [["./app", "9"]])) as checker:
            result = checker.check(diff, "openmp", DeviceTarget(H100, compiler="Clang"), ["device"])
        generic.append(sum(one.is_generic for one in result.kernels))
    assert generic == [1, 0] and {14, 21} <= {one.line for one in port.ported}


COMMON_SCRATCH = """program rows
  real(8) :: a(64, 20000), w(64)
  common /work/ w
  a = 1
  do it = 1, 5
    do j = 1, 20000
      do i = 1, 64
        w(i) = exp(-a(i, j))
      end do
      do i = 2, 64
        a(i, j) = a(i - 1, j) * w(i) + w(i - 1)
      end do
    end do
  end do
  print *, sum(a)
end program
"""


@needs("GCC")
def test_scratch_of_a_common_block_keeps_off_a_lanes_stack_and_the_check_sees_an_overflow(tmp_path):
    (tmp_path / "rows.f90").write_text(COMMON_SCRATCH)
    build = "gfortran -O2 rows.f90 -o app"
    port, diff = ported(tmp_path, profiled(tmp_path, build), compiler="gcc")
    assert any("private arrays may not fit" in one for one in port.notes), added(diff)
    deep = re.sub(rb"parallel do( private\(w)", rb"parallel do simd\1", diff)
    with checking(Subject(tmp_path, build, [["./app"]])) as checker:
        target = DeviceTarget(H100, compiler="GCC")
        steps = [checker.check(one, "openmp", target, ["device"]).steps[0] for one in (diff, deep)]
    assert [one.status for one in steps] == ["passed", "failed"] and "overflow" in steps[1].text


@needs("GCC")
def test_a_kernel_whose_frames_pass_the_drivers_stack_stays_on_the_host(tmp_path):
    (tmp_path / "wave.c").write_text(WAVE.replace("CALL", "sin"))
    build = "gcc -O2 wave.c -o app -lm"
    porter = porter_of(tmp_path, profiled(tmp_path, build), compiler="gcc")
    port, diff = porter.port()
    deep = Subject(
        tmp_path, f"{build} -foffload-options=nvptx-none=-msoft-stack-reserve-local=2048", [["./app"]]
    )
    with checking(deep) as checker:
        step = checker.check(diff, "openmp", DeviceTarget(H100, compiler="GCC"), ["device"]).steps[0]
    assert step.status == "failed" and [line for _, line in _suspected(step, port, diff)] == [8]


@pytest.mark.slow
@needs("GCC")
def test_a_kernel_that_packs_a_row_is_seen_to_allocate(tmp_path):
    old = (CASES / "wrong_patches/row_section.f90").read_text()
    new = old.replace("it = 1, 60\n", "it = 1, 60\n!$omp target teams distribute parallel do\n")
    (tmp_path / "rows.f90").write_text(old)
    diff = "".join(
        difflib.unified_diff(old.splitlines(True), new.splitlines(True), "a/rows.f90", "b/rows.f90")
    )
    with checking(Subject(tmp_path, "gfortran -O2 rows.f90 -o app", [["./app"]])) as checker:
        result = checker.check(diff.encode(), "openmp", DeviceTarget(H100), ["device"])
    assert [one.allocates for one in result.kernels] == [True]
    assert "Memory is allocated in 1 kernel" in result.steps[0].text


@needs("GCC")
def test_array_statements_between_pools_or_components_allocate_nothing(tmp_path):
    shutil.copy(CASES / "scratch/sections.f90", tmp_path)
    profile = profiled(tmp_path, build := "gfortran -O2 sections.f90 -o app", "0", every_loop=True)
    nests = [one.id for one in profile.nests if one.line in (13, 24)]
    diff = write_loops(Surveyed(profile, tmp_path, "openmp"), nests).patch.diff
    with checking(Subject(tmp_path, build, [["./app", "0"]])) as checker:
        result = checker.check(diff, "openmp", DeviceTarget(H100, compiler="GCC"), ["device"])
    assert [one.allocates for one in result.kernels] == [False, False]


LINKED = """module rates
  real(8) :: rate = 1
contains
  real(8) function decayed(x)
    real(8), intent(in) :: x
    decayed = exp(-rate * x)
  end function
end module
program decay
  use rates
  real(8) :: a(1000) = 1
  rate = 2
  do i = 1, 1000
    a(i) = decayed(a(i))
  end do
  print *, sum(a)
end program
"""


@needs("GCC")
def test_a_patch_for_unified_memory_fails_only_for_a_variable_that_it_has_not_linked(tmp_path):
    (tmp_path / "decay.f90").write_text(LINKED)
    profile = profiled(tmp_path, build := "gfortran -O0 decay.f90 -o app", every_loop=True)
    nests = [one.id for one in profile.nests if one.line == 13]
    diff = write_loops(Surveyed(profile, tmp_path, "openmp"), nests, "unified").patch.diff
    with checking(Subject(tmp_path, build, [["./app"]], memory="unified")) as checker:
        linked, unlinked = (
            checker.check(one, "openmp", DeviceTarget(H100, compiler="GCC"), ["device"]).steps[0]
            for one in (diff, diff.replace(b"!$omp declare target link", b"! no link of"))
        )
    assert (linked.status, unlinked.status) in (("not checked", "failed"), ("passed", "failed")), linked.text
