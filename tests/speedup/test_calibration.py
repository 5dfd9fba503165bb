from dataclasses import replace

import pytest

from portcast.code_digest import PACKAGE
from portcast.errors import InputError
from portcast.forecast import Kernel, forecast, forecast_all_cores, read_calibration, shipped_calibration
from portcast.forecast.calibration import basis, host_key, write_calibration
from portcast.studies.speedup import fingerprint
from portcast.studies.speedup.calibrate import calibrate, promote

N = 1 << 24


def test_the_shipped_calibration_is_not_stale():
    assert shipped_calibration().inputs_sha256 == fingerprint.inputs_sha256(), (
        "The model, its labels, a twin or a data sheet has changed. Run `snakemake --cores 8 promote`."
    )


def test_the_hash_covers_all_code_between_a_profile_and_the_fit():
    covered = {str(path.relative_to(PACKAGE)) for path in fingerprint.fitting_code()}
    assert covered >= {
        *(
            "profiler/profile/scaling.py",
            "stats/growth.py",
            "studies/speedup/rows.py",
            "studies/common/work.py",
        ),
        *(
            "forecast/predict.py",
            "forecast/lowering.py",
            "forecast/laws/gpu.py",
            "forecast/kernel.py",
        ),
    }
    assert not {"studies/speedup/figures.py", "advice/advisor.py"} & covered


def test_the_hash_notices_a_twins_new_revision(monkeypatch):
    before, benchmarks = fingerprint.inputs_sha256(), fingerprint.load_benchmarks()
    for name, same in (("nbody", True), ("triad", False)):
        revised = benchmarks | {name: benchmarks[name].model_copy(update={"revision": 99})}
        monkeypatch.setattr(fingerprint, "load_benchmarks", revised.copy)
        assert (fingerprint.inputs_sha256() == before) == same


def test_only_a_complete_fit_is_promoted_and_hosts_stay_behind(invented_rows, tmp_path):
    fitted, shipped = tmp_path / "fitted.json", tmp_path / "shipped.json"
    write_calibration(calibrate(invented_rows, complete=False), fitted)
    with pytest.raises(InputError, match="quick=true"):
        promote(fitted, shipped)
    assert not shipped.exists()

    complete = calibrate(invented_rows, complete=True)
    write_calibration(complete.model_copy(update={"inputs_sha256": "older"}), fitted)
    with pytest.raises(InputError, match="before the model's code"):
        promote(fitted, shipped)
    host = shipped_calibration().model_copy(update={"kinds": {}}).fit("cpu", "")[0]
    hosts = complete.kinds["gpu"].model_copy(
        update={"data_sheet": host, "by_warp_width": {}, "devices": {host_key("Some CPU", 8): host}}
    )
    write_calibration(complete.model_copy(update={"kinds": complete.kinds | {"cpu": hosts}}), fitted)
    on_host = [
        forecast_all_cores([Kernel(1, N)], [1], cores, [0], "Some  CPU", read_calibration(fitted))[0]
        for cores in (8, 4)
    ]
    assert [one.basis for one in on_host] == ["calibrated", "data sheet"]
    promote(fitted, shipped)
    assert read_calibration(shipped) == complete


def test_a_data_sheet_forecast_says_so_and_is_less_sure(devices, stream):
    measured, sheet = (forecast(stream(N), devices[name], 0) for name in ("h100", "h200"))
    assert (measured.basis, sheet.basis) == ("calibrated", "data sheet")
    assert sheet.high / sheet.low > 1.2 * measured.high / measured.low
    assert basis(devices["h100"]).startswith("calibrated on")
    assert basis(devices["h200"]) == "data sheet"


def test_a_kernel_unlike_the_fitted_ones_gets_a_warning_and_a_wider_interval(devices, stream, invented_rows):
    streams_alone = calibrate(invented_rows, complete=True)
    usual = forecast(stream(N), devices["v100"], 0, streams_alone)
    assert not usual.warning
    for kernel, cause in (
        (Kernel(1, N, integer=1000 * N), "fp32 or integer arithmetic"),
        (replace(stream(N), imbalance=4), "uneven work"),
        (replace(stream(N), form="collapse"), "its mapping (collapse)"),
    ):
        unusual = forecast(kernel, devices["v100"], 0, streams_alone)
        assert cause in unusual.warning
        assert unusual.high / unusual.low > 1.3 * usual.high / usual.low


def test_the_recordings_make_ordinary_kernels_familiar(devices, stream):
    kernels = [
        Kernel(1, N, integer=1000 * N),
        stream(N, fp64_add=0, fp32_add=30 * N),
        stream(N, fp64_div=9 * N),
    ]
    assert [forecast(kernel, devices["h100"], 0).warning for kernel in kernels] == ["", "", ""]


def test_benchmarks_that_were_fitted_are_in_sample_and_others_are_not():
    assert [shipped_calibration().in_sample(name) for name in ("triad", "nbody", "a_users_own")] == [
        True,
        True,
        False,
    ]
