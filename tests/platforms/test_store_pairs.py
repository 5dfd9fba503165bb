"""Which pairs and counters the study takes from the store, and what it says when it cannot."""

import json

import numpy as np
import pandas as pd
import pytest

from portcast.config import load_config
from portcast.config.platforms import PlatformsSettings
from portcast.errors import InputError
from portcast.report.section import ReportSection
from portcast.studies.common.counts import FEATURES
from portcast.studies.platforms.protocol import analyse
from portcast.studies.platforms.section import write_section
from portcast.studies.platforms.suite import CLOCK_EVENT, store_comparison

PAIR = PlatformsSettings(source=" KNL", target="K40")


def linear(rows):
    return 1e-9 * rows.work


@pytest.fixture
def phi_and_tesla(timings):
    """The Phi has counters. Its time, and that of a Tesla in another machine, follow its cache misses."""
    misses = np.random.default_rng(1).lognormal(-4, 1, 24)
    phi = timings("phi-node", serial=linear, knl=lambda rows: linear(rows) * misses)
    counted = phi[phi.device == "knl"]
    events = {
        "perf:cache-misses": misses * counted.work,
        "perf:branches": counted.branches,
        "perf:cycles": 1.3e9 * counted.seconds,
    }
    tesla = timings("gpu-node", k40=lambda rows: linear(rows) * misses**0.5)
    return pd.concat([phi.assign(**events), tesla], ignore_index=True)


def test_a_named_pair_gets_the_papers_experiment(phi_and_tesla, tmp_path, monkeypatch):
    comparison, missing = store_comparison(phi_and_tesla, PAIR)
    assert (comparison.pairs, missing) == ((("knl", "k40"),), [])
    assert comparison.counters == ("cache-misses_per_op", "branches_per_op")

    monkeypatch.chdir(tmp_path)
    with ReportSection("platforms", "platforms", "Platforms") as section:
        write_section(section, [analyse(comparison, 10, 0)], 0)
    assert list(pd.read_csv("results/tables/platforms_agreement.csv").drives_both) == ["cache-misses_per_op*"]
    predictions = pd.read_csv("results/predictions/platforms.csv")
    assert ",".join(predictions) == "dataset,device,model,fold,program,case,measured,predicted,low,high"
    assert predictions.groupby(["device", "model"]).size().to_dict() == {
        (device, model): 24 for device in ("knl", "k40") for model in ("portcast", "size-only")
    }
    items = json.loads((tmp_path / "results/sections/platforms.json").read_text())["items"]
    assert "knl in the Phi's role, k40 in the Tesla's, and its hardware counters" in items[0]["caption"]


def test_inputs_without_counters_are_counted(phi_and_tesla):
    phi_and_tesla.loc[phi_and_tesla.benchmark == "b0", "perf:branches"] = np.nan
    comparison, (line,) = store_comparison(phi_and_tesla, PAIR)
    assert len(comparison.rows) == 42
    assert "6 timing(s) are not used" in line


def test_a_rare_counter_is_left_out_by_name(phi_and_tesla):
    phi_and_tesla.loc[phi_and_tesla.benchmark != "b0", "perf:branches"] = np.nan
    comparison, (line,) = store_comparison(phi_and_tesla, PAIR)
    assert (comparison.counters, len(comparison.rows)) == (("cache-misses_per_op",), 48)
    assert "lack the counter branches" in line


def test_each_target_is_paired_with_its_own_machines_source(timings):
    table = pd.concat([timings("a", serial=linear, openmp=linear), timings("b", serial=linear, h100=linear)])
    comparison, _ = store_comparison(table, PlatformsSettings())
    assert set(comparison.pairs) == {("serial@a", "openmp"), ("serial@b", "h100")}
    assert comparison.counters == FEATURES


@pytest.mark.parametrize(
    ("settings", "absent"),
    [(PAIR, "knl or k40"), (PlatformsSettings(target="k40"), "k40"), (PlatformsSettings(), "another device")],
)
def test_an_unmeasured_pair_says_what_is_missing(timings, settings, absent):
    comparison, (line,) = store_comparison(timings(serial=linear), settings)
    assert comparison is None
    assert f"no timings of {absent} (it has: serial)" in line


def test_a_pair_with_too_little_data_still_writes_its_files(timings, tmp_path, monkeypatch):
    comparison, _ = store_comparison(timings(families=2, serial=linear, openmp=linear), PlatformsSettings())
    monkeypatch.chdir(tmp_path)
    with ReportSection("platforms", "platforms", "Platforms") as section:
        write_section(section, [analyse(comparison, 10, 0)], 0)
    left_out = json.loads((tmp_path / "results/sections/platforms.json").read_text())["left_out"]
    assert "suite, openmp: no pooled regression. It has 6 timings of 2 program families" in left_out[1]
    assert pd.read_csv("results/predictions/platforms.csv").empty
    assert len(pd.read_csv("results/tables/platforms_crossovers.csv")) == 2


def test_events_that_count_time_are_not_counters():
    clocks = ["cycles", "cycles:u", "cpu_core/cycles/", "ref-cycles", "task-clock", "CPU_CLK_UNHALTED.THREAD"]
    causes = ["instructions", "cache-misses", "stalled-cycles-backend", "uops_retired.packed_simd"]
    assert [event for event in clocks + causes if CLOCK_EVENT.fullmatch(event)] == clocks


def test_a_device_is_not_compared_with_itself():
    with pytest.raises(InputError, match="source and target are both 'knl'"):
        load_config({"platforms": {"source": "knl", "target": "KNL"}})
