"""Where a GPU library has a limit, the advice names a call that works, and forecasts that one."""

import pytest

from portcast.devices import load_devices
from portcast.forecast.gpu_calls import limits, replacement
from portcast.forecast.routines import RoutineLaw
from portcast.profiler.profile import Call, Shape
from portcast.profiler.profile.routines import routines

DEVICES = load_devices(())
OPTIONS = {"side": "L", "trans": "N", "jobz": "V", "jobu": "N", "jobvt": "N"}
LINES = {"points": 256, "length": 256, "rank": 1, "howmany": 20_000}


def call(routine, calls=1000, **given):
    sizes = {name: value for name, value in given.items() if not isinstance(value, str)}
    known, values = routines()[routine], {"beta": 0} | OPTIONS | given
    options = {name: value for name, value in values.items() if isinstance(value, str)}
    work = {"flops": known.flops(values), "bytes": known.operand_bytes(values)}
    shape = Shape(sizes=sizes, options=options, calls=calls, **work)
    return Call(routine=routine, symbol=routine, sizes=sizes, shapes=[shape])


def seconds(one, batch=1, device="h100"):
    return RoutineLaw(DEVICES[device]).forecast(one, batch).seconds


@pytest.mark.parametrize(
    ("routine", "given", "device", "batched", "name", "said"),
    [
        ("dgesvd", {"m": 32, "n": 32}, "h100", True, "cusolverDnDgesvdjBatched", []),
        ("dgesvd", {"m": 8, "n": 32}, "h100", True, "cusolverDnDgesvdjBatched", []),
        ("dgesvd", {"m": 33, "n": 8}, "h100", True, "cusolverDnDgesvd", ["32 by 32"]),
        ("zgesvd", {"m": 8, "n": 33}, "h100", True, "cusolverDnZgesvd", ["32 by 32", "m >= n"]),
        ("dgesvd", {"m": 8, "n": 9}, "h100", False, "cusolverDnDgesvd", ["m >= n"]),
        ("dgesvd", {"m": 8, "n": 64}, "mi300x", True, "rocsolver_dgesvd_strided_batched", []),
        ("dpotrs", {"n": 64, "nrhs": 1}, "h100", True, "cusolverDnDpotrsBatched", []),
        ("spotrs", {"n": 64, "nrhs": 2}, "h100", True, "cublasStrsmBatched", ["one right-hand side"]),
        ("dpotrs", {"n": 64, "nrhs": 2}, "h100", False, "cusolverDnDpotrs", []),
        ("dpotrs", {"n": 64, "nrhs": 2}, "mi300x", True, "rocsolver_dpotrs_strided_batched", []),
        ("dgetrf", {"m": 9, "n": 9}, "h100", True, "cublasDgetrfBatched", []),
        ("dgetrf", {"m": 9, "n": 8}, "h100", True, "cusolverDnDgetrf", ["square"]),
        ("dsyev", {"n": 64}, "h100", True, "cusolverDnDsyevjBatched", []),
        ("dsymm", {"m": 8, "n": 8}, "h100", True, "cublasDgemmStridedBatched", ["other triangle"]),
        ("zherk", {"n": 8, "k": 8}, "h100", True, "cublasZgemmStridedBatched", ["both triangles"]),
        ("fftw_c2r", LINES, "h100", False, "cufftExecZ2D", []),
        ("fftw_c2r", LINES | {"input": "preserved"}, "h100", False, "cufftExecZ2D", ["a copy"]),
        ("fftw_r2c", LINES | {"input": "preserved"}, "h100", False, "cufftExecD2Z", []),
        ("fftw_r2c", LINES | {"input": "preserved"}, "mi300x", False, "rocfft_execute", ["a copy"]),
        ("fftw_c2c", LINES | {"arrays": "split"}, "h100", False, "cufftExecZ2Z", ["interleave"]),
        ("fftw_c2c", LINES | {"arrays": "split"}, "mi300x", False, "rocfft_execute", []),
        ("fftw_c2c", LINES | {"arrays": "nested"}, "h100", False, "cufftExecZ2Z", ["pack"]),
        ("fftw_c2c", LINES | {"rank": 4}, "h100", False, "cufftExecZ2Z", ["three dimensions"]),
        ("fftwf_r2r", LINES | {"kind": "REDFT01"}, "h100", False, "cufftExecC2R", ["shuffles"]),
        ("fftw_r2r", LINES | {"kind": "RODFT00"}, "mi300x", False, "rocfft_execute", ["shuffles", "twice"]),
    ],
)
def test_the_named_call_takes_the_shape(routine, given, device, batched, name, said):
    instead = replacement(routines()[routine], call(routine, **given).shapes[0], DEVICES[device], batched)
    assert instead.name == name
    assert all(words in limit.text for words, limit in zip(said, instead.limits, strict=True))


def test_every_limit_is_of_a_known_routine():
    stems = {routine.stem for routine in routines().values()}
    assert {stem for limit in limits() for stem in limit.routines} <= stems


def test_a_batch_that_no_call_takes_is_forecast_one_at_a_time():
    small, large = call("dgesvd", m=32, n=32), call("dgesvd", m=33, n=33)
    assert seconds(large, 1000) == seconds(large)
    assert seconds(small, 1000) < seconds(small) / 100
    assert seconds(large, 1000, "mi300x") < seconds(large, 1, "mi300x") / 100


def test_shuffles_and_mirroring_take_time():
    plain = seconds(call("fftw_r2c", **LINES))
    cosine, mirrored = (seconds(call("fftw_r2r", **LINES, kind=kind)) for kind in ("REDFT10", "REDFT00"))
    assert cosine == pytest.approx(3 * plain, rel=0.05)
    assert mirrored == pytest.approx(2 * cosine, rel=0.1)


@pytest.mark.slow
def test_batches_beyond_the_limits_are_advised_on(profiled, advise):
    profile = profiled("gfortran -O2 batches.f90 -llapack -lblas", "./app", counted=True)
    device = advise(profile).best
    assert [(one.line, one.gpu_call) for one in device.offloaded if one.routine] == [
        (20, "cublasDtrsmBatched")
    ]
    (why,) = [one.why for one in device.on_host if one.line == 15]
    assert why.startswith("with cusolverDnDgesvd (gesvdjBatched takes at most 32 by 32) it would be")
    named = {one.gpu_call for one in advise(profile, device="mi300x").best.offloaded}
    assert named >= {"rocsolver_dgesvd_strided_batched", "rocsolver_dpotrs_strided_batched"}
