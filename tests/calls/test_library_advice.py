"""Library calls in the advice."""

import json

import pytest

from portcast.devices import load_devices
from portcast.errors import InputError
from portcast.forecast.gpu_calls import gpu_call
from portcast.profiler.calls.timing import FASTEST_REFERENCE_FLOPS_PER_SECOND
from portcast.profiler.profile import write_profile
from portcast.profiler.profile.routines import routines
from portcast.profiler.profile.scaling import extrapolate


@pytest.fixture(scope="module")
def blas_only(profiled):
    return profiled("gfortran -O2 blas_only.f90 -lblas", "./app")


def test_a_program_of_one_dgemm_is_worth_porting(blas_only, portcast, tmp_path):
    write_profile(blas_only, tmp_path / "profile.json")
    result = portcast("advise", "profile.json", "--device", "h100", "--json", cwd=tmp_path)
    advice = json.loads(result.stdout)
    device = advice["devices"]["h100"]
    call = device["offloaded"][0]
    assert (call["kind"], call["line"], call["routine"], call["gpu_call"]) == (
        "call",
        7,
        "dgemm",
        "cublasDgemm",
    )
    assert (call["launches"], call["flops"], call["batch"]) == (6, 6 * 2 * 700**3, 1)
    assert device["basis"] == "calibrated" and not call["warning"]
    untimed = portcast("advise", "profile.json", "--device", "h200", "--json", cwd=tmp_path)
    assert "data sheet" in json.loads(untimed.stdout)["devices"]["h200"]["offloaded"][0]["warning"]
    assert advice["recommendation"] != "do not port" and not device["cannot_judge"]
    assert sum(advice["libraries"].values()) < 0.2


def test_the_data_stays_on_the_device_between_a_call_and_a_loop(blas_only, advise):
    device = advise(blas_only).best
    assert {(one.kind, one.line) for one in device.offloaded} >= {("call", 7), ("loop", 8)}
    assert {array.name: array.copies <= 2 for array in device.arrays} == {"a": True, "b": True, "c": True}


def test_the_reference_blas_is_warned_of(blas_only, advise):
    (call,) = [nest for nest in blas_only.nests if nest.call]
    rate = call.flops / (call.time_share * blas_only.cpu_seconds)
    is_slow = rate < FASTEST_REFERENCE_FLOPS_PER_SECOND  # a tuned one may be installed
    warned = any("unoptimised reference" in note for note in advise(blas_only).notes)
    assert warned == blas_only.reference_blas == is_slow


@pytest.mark.parametrize(
    ("routine", "device", "batched", "name"),
    [
        ("zgemm", "h100", True, "cublasZgemmStridedBatched"),
        ("dznrm2", "v100", False, "cublasDznrm2"),
        ("sgetrf", "v100", False, "cusolverDnSgetrf"),
        ("zheev", "h100", False, "cusolverDnZheevd"),
        ("fftw_r2c", "h100", False, "cufftExecD2Z"),
        ("fftwf_c2r", "h100", False, "cufftExecC2R"),
        ("dgemm", "mi300a", False, "rocblas_dgemm"),
        ("dgesv", "mi250x", True, "rocsolver_dgesv_strided_batched"),
        ("fftw_c2c", "mi300x", False, "rocfft_execute"),
    ],
)
def test_the_call_is_named_in_the_devices_own_library(routine, device, batched, name):
    assert gpu_call(routines()[routine], load_devices(())[device], batched) == name


def test_small_calls_in_a_parallel_loop_become_one_batched_call(algebra_sizes, advise, at):
    offloaded = advise(algebra_sizes[2]).best.offloaded
    (batched,) = at(offloaded, "algebra.cpp", "independent")
    assert (batched.gpu_call, batched.batch, batched.launches) == ("cublasDgemmStridedBatched", 1000, 10)
    assert not at(offloaded, "algebra.cpp", "chained") + at(offloaded, "algebra.cpp", "accumulating")


def test_calls_are_scaled_to_the_sizes_of_a_real_run(algebra_sizes):
    *small, real = algebra_sizes
    for scaled, nest in zip(extrapolate(small, 32).nests, real.nests, strict=True):
        if nest.call and nest.call.routine == "dgemm":
            (ours,), (theirs,) = scaled.call.shapes, nest.call.shapes
            assert ours.sizes == theirs.sizes
            assert (ours.calls, ours.flops, ours.bytes) == pytest.approx(
                (theirs.calls, theirs.flops, theirs.bytes), rel=0.05, abs=100
            )


def test_a_larger_size_is_advised_on(algebra_sizes, advise, at):
    device = advise(*algebra_sizes, size=64).best
    assert at(device.offloaded, "algebra.cpp", "independent")[0].flops == pytest.approx(2e4 * 64**3, rel=0.01)


@pytest.mark.parametrize(
    ("change", "message"), [({"routine": "dnew"}, "Upgrade"), ({"routine": "dtrsm"}, "damaged")]
)
def test_a_call_that_cannot_be_forecast_is_refused(blas_only, advise, change, message):
    profile = blas_only.model_copy(deep=True)
    (nest,) = [nest for nest in profile.nests if nest.call]
    nest.call = nest.call.model_copy(update=change)
    with pytest.raises(InputError, match=message):
        advise(profile)
