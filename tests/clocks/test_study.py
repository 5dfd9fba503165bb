import numpy as np
import pandas as pd
import pytest

from portcast.clocks.calibration import read_calibration
from portcast.clocks.model import ClockModel, at_base, make_cases
from portcast.config import load_config
from portcast.datasets import nv_dvfs, nv_dvfs_dcgm
from portcast.devices import load_devices
from portcast.report.section import ReportSection
from portcast.stats.validation import PREDICTION_COLUMNS
from portcast.studies.clocks import paper, protocol, tables
from portcast.studies.clocks.data import all_sweeps, calibrate, family_folds
from portcast.studies.clocks.figures import pareto_front
from portcast.studies.clocks.sections import write_model


@pytest.fixture(scope="module")
def sweeps(published, tmp_path_factory):
    settings = load_config({"downloads": published("nv-dvfs"), "store": tmp_path_factory.mktemp("store")})
    return all_sweeps(settings, published=True)[0]


def test_counters_become_shares_of_peak(saved):
    path = saved(
        "appName,coreF,memF,time/ms,dram_read_transactions,dram_write_transactions,inst_executed,inst_fp_32,"
        "inst_fp_64,shared_load_transactions,shared_store_transactions,tex_cache_transactions\n"
        "k,1000,1000,1,750000,250000,16000000,0,48000000,0,0,0\n"
    )
    rows = nv_dvfs.read_counters(path, "gtx980")
    shares = nv_dvfs.utilisation(rows, nv_dvfs.CARDS["gtx980"])
    # 32 MB of the 64 that a millisecond allows; 48 million fp64 operations of 64 million.
    assert (rows.seconds[0], shares["dram"][0], shares["sm"][0]) == pytest.approx((1e-3, 0.5, 0.75))


def test_a_dcgm_row_without_activities_keeps_its_time(saved):
    path = saved(
        "DRAMA,FP16A,FP32A,FP64A,SMACT,SMOCC,TENSO,argNo,average_power,benchmark,core_frequency,kernel,"
        "memory_frequency,time\n0.5,0,0.1,0.3,1,1,0,a,90,mix,1380,k,877,2\n,,,,,,,a,50,mix,600,k,877,4\n"
    )
    cases = make_cases(nv_dvfs_dcgm.read_profile(path, generated=True))
    assert cases[["dram", "sm", "seconds"]].values.tolist() == [[0.5, 0.3, 0.002], [0.5, 0.3, 0.004]]


def test_the_model_learns_a_roofline_and_carries_it_to_another_card(roofline_sweeps):
    cases = make_cases(roofline_sweeps())
    model = ClockModel().fit(cases, cases.seconds)
    other = make_cases(roofline_sweeps("other", kernels=11))
    assert np.abs(model.predict(other) / other.seconds - 1).mean() < 0.03
    watts = model.fitted_.predict(cases).board_share * 200
    assert np.abs(watts / cases.watts - 1).mean() < 0.05


def test_nothing_of_a_held_out_kernel_but_its_base_profile_reaches_its_forecast(roofline_sweeps):
    def forecast(rows):
        cases = make_cases(rows)
        found = protocol.scored(protocol.forecast_held_out(cases, family_folds(cases)[:1], "family"))
        return found[["predicted", "low", "high", "predicted_watts"]]

    rows = roofline_sweeps()
    changed = rows.copy()
    changed.loc[(rows.program == "k0") & ~at_base(rows), ["seconds", "dram", "sm"]] *= 0.5
    changed.loc[rows.program == "k0", "watts"] *= 2
    pd.testing.assert_frame_equal(forecast(rows), forecast(changed))


def test_folds_hold_out_the_card_and_the_kernel_and_never_score_generated_ones(roofline_sweeps):
    rows = pd.concat([roofline_sweeps("a"), roofline_sweeps("b")], ignore_index=True)
    rows["generated"] = rows.program == "k0"
    folds = protocol.card_folds(rows, 3)
    for fold in folds:
        train, test = rows.iloc[fold.train], rows.iloc[fold.test]
        assert not set(train.device) & set(test.device)
        assert not set(train.family) & set(test.family)
        assert train.generated.any()
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(np.flatnonzero(~rows.generated))


def test_the_front_keeps_only_unbeaten_settings():
    rows = pd.DataFrame({"seconds": [3, 1, 2, 2, 4], "joules": [1, 5, 6, 3, 1]})
    assert pareto_front(rows).values.tolist() == [[1, 5], [2, 3], [3, 1]]


@pytest.mark.slow
@pytest.mark.parametrize("watts", [1, np.nan])
def test_one_swept_card_gives_a_section_and_joins_the_shipped_cards(
    roofline_sweeps, tmp_path, monkeypatch, watts
):
    monkeypatch.chdir(tmp_path)
    rows = roofline_sweeps()
    rows["watts"] *= watts
    with ReportSection("clocks_model", "clocks", "Clocks") as section:
        write_model(section, load_config({"quick": True}), rows)
    found = pd.read_csv("results/predictions/clocks.csv")
    assert list(found) == PREDICTION_COLUMNS
    assert (found.model == "portcast").sum() == 8 * 5
    assert (tmp_path / "results/tables/clocks_energy.csv").exists() == (watts == 1)
    cards = calibrate(rows, published=False).cards
    assert cards.keys() == {"card", *read_calibration().cards}
    assert (cards["card"].power is not None) == (watts == 1)


def test_the_device_files_list_the_published_clocks(sweeps):
    devices = load_devices()
    for name, rows in sweeps[sweeps.dataset == nv_dvfs.NAME].groupby("device"):
        clocks = devices[name].clocks
        assert (clocks.core_mhz, clocks.memory_mhz) == (
            sorted(set(rows.core_mhz)),
            sorted(set(rows.memory_mhz)),
        )
        assert (clocks.base_core_mhz, clocks.base_memory_mhz) == tuple(
            rows[["base_core_mhz", "base_memory_mhz"]].iloc[0]
        )


def test_the_shipped_calibration_is_not_stale(sweeps):
    cases = make_cases(sweeps)
    fresh = calibrate(sweeps, published=True)
    for device in (cases.device, "unmeasured"):
        shipped, refitted = (
            each.predict(cases.assign(device=device)) for each in (read_calibration(), fresh)
        )
        np.testing.assert_allclose(
            shipped, refitted, rtol=5e-3, err_msg="run `snakemake -c 2 promote_clocks`"
        )


@pytest.mark.slow
def test_the_model_meets_its_targets_on_held_out_kernels(sweeps):
    cases = make_cases(sweeps[sweeps.dataset == nv_dvfs.NAME])
    found = protocol.forecast_held_out(cases, family_folds(cases), interval_for="nothing")
    errors = protocol.scored(found).groupby("device").apply(paper.percent_error)
    assert (errors <= pd.Series({"gtx980": 2.5, "p100": 5.7, "titanx": 2.0, "v100": 3.5})).all(), errors
    energy = tables.energy_table(tables.energy_rows(found), None).set_index("device")
    assert energy["portcast %"]["gtx980"] <= 1.5
    assert (energy["portcast %"] <= energy["best fixed setting %"]).all()


@pytest.mark.slow
def test_training_on_generated_kernels_gives_the_figures_of_the_paper(published):
    kernels = nv_dvfs.read_generated_and_real(published("nv-dvfs"))
    table = paper.generated_table(kernels, trees=50, seed=0, most_folds=2).dropna()
    assert len(table) == 3
    for _, row in table.iterrows():
        assert row[row["paper's model"] + " %"] == pytest.approx(row["paper %"], abs=3)


@pytest.mark.slow
def test_the_workflow_sweeps_only_when_asked(snakemake, tmp_path):
    assert "sweep_clocks" not in snakemake(tmp_path, "-n", "clocks").stdout
    asked = snakemake(tmp_path, "-n", "clocks", "--config", "clocks={sweep_devices: [h100]}")
    assert "sweep_clocks_h100" in asked.stdout, asked.stderr


@pytest.mark.slow
def test_each_baseline_forecasts_the_published_kernels(sweeps):
    rows = sweeps[(sweeps.dataset == nv_dvfs.NAME) & (sweeps.device == "titanx")]
    found = protocol.kernel_baselines(make_cases(rows), rows, trees=5, seed=0, most_folds=2)
    errors = found.groupby("model").apply(paper.percent_error)
    assert set(errors.index) == {"1 / clock", "SVR", "boosted trees"}
    assert errors.between(0.1, 30).all(), errors
