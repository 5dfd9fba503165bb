"""The law of library calls, and the kit's timings that correct it."""

import json
import subprocess
from pathlib import Path

import pytest

from portcast.devices import load_devices
from portcast.forecast.routines import RoutineLaw
from portcast.profiler.profile import Call
from portcast.profiler.profile.routines import routines
from portcast.store.suite_records import RoutineTiming
from portcast.suite.catalogue import LAYER

DEVICES = load_devices(())
HERE = Path(__file__).parent
OPTIONS = {"trans": "N", "transa": "N", "transb": "N", "side": "L", "jobz": "V", "jobu": "A", "jobvt": "A"}


def timing(routine, n, seconds=1.0, batch=1, **sizes):
    sizes = dict.fromkeys(("m", "n", "k", "nrhs", "points", "length"), n) | {"howmany": 1} | sizes
    return RoutineTiming(
        routine=routine, sizes=sizes, options=OPTIONS, batch=batch, samples_seconds=[seconds]
    )


def call(routine, n, calls=1, **sizes):
    shape = timing(routine, n, **sizes).shape(routines()[routine]).model_copy(update={"calls": calls})
    return Call(routine=routine, symbol=routine, sizes=shape.sizes, shapes=[shape])


@pytest.mark.parametrize("routine", routines())
def test_no_call_beats_the_data_sheet_and_larger_ones_take_longer(routine):
    for device in (DEVICES["h100"], DEVICES["mi250x"], DEVICES["rtx-4090"]):
        law, sheet = RoutineLaw(device), device.data_sheet
        small, large = (law.forecast(call(routine, n)) for n in (100, 5000))
        shape = call(routine, 5000).shapes[0]
        peak = sheet.fp64_flops_per_second if routines()[routine].is_fp64 else sheet.fp32_flops_per_second
        assert (
            small.seconds
            < large.seconds
            > max(shape.flops / peak, shape.bytes / sheet.memory_bytes_per_second)
        )
        assert large.basis == "data sheet" and large.high >= 2 * large.seconds


def test_a_batch_saves_launches_only_among_problems_of_one_shape():
    law, alike = RoutineLaw(DEVICES["h100"]), call("dgemm", 16, calls=10_000)
    varied = alike.model_copy(update={"distinct_shapes": 10_000})
    assert law.forecast(alike, 10_000).seconds < law.forecast(alike).seconds / 100
    assert law.forecast(varied, 10_000).seconds == pytest.approx(law.forecast(alike).seconds)


def test_recordings_replace_the_data_sheet():
    """The timings are made up, far from the law."""
    law = RoutineLaw(DEVICES["h100"], [timing("dgemm", 256, 1e-3), timing("dgemm", 2048, 1e-2)])
    forecasts = [law.forecast(call("dgemm", n)) for n in (256, 1024, 2048)]
    assert [forecasts[0].seconds, forecasts[2].seconds] == pytest.approx([1e-3, 1e-2])
    assert 1e-3 < forecasts[1].seconds < 1e-2
    own, related, other = (law.forecast(call(routine, 256)) for routine in ("dgemm", "zsyrk", "dgetrf"))
    assert [one.basis for one in (own, related, other)] == ["calibrated", "calibrated", "data sheet"]
    assert own.high / own.seconds < related.high / related.seconds < other.high / other.seconds


@pytest.mark.slow
def test_the_kits_program_passes_its_checks_on_stand_ins_for_the_libraries(tmp_path):
    libraries = ["-llapacke", "-lblas", "-lfftw3", "-lfftw3f"]
    empty = ["g++", "-x", "c++", "-", "-o", tmp_path / "empty", *libraries]
    if subprocess.run(empty, input=b"int main() {}", capture_output=True).returncode:
        pytest.skip("LAPACKE or FFTW is not installed: .ci/run lists the packages")
    runtime = HERE.parent / "suite/stand_in"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", "-DBENCH_CUDA", f"-I{runtime}", f"-I{LAYER.parent}"]
    sources = [LAYER / "routines.cpp", runtime / "runtime.cpp", "-Wl,--wrap=malloc"]
    subprocess.run(
        ["g++", *flags, f"-I{HERE / 'stand_in'}", *sources, *libraries, "-o", tmp_path / "run"], check=True
    )
    done = subprocess.run([tmp_path / "run", "--smallest"], capture_output=True, text=True)
    assert done.stderr == "the stand-in measures nothing\n"
    timings = [RoutineTiming(**json.loads(line.replace("inf", "1"))) for line in done.stdout.splitlines()]
    assert len(timings) == 32
    assert {one.known().entry.model for one in timings} == {one.entry.model for one in routines().values()}
