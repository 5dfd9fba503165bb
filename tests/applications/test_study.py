"""The study on published times, which are read in place."""

import pandas as pd
import pytest

from portcast.devices import load_devices
from portcast.studies.applications import figures, tables
from portcast.studies.applications.validation import out_of_fold
from portcast.studies.common.applications.rows import APPLICATION_DATA, application_rows

FORECAST = ["predicted", "low", "high"]


@pytest.fixture(scope="module")
def rows(published):
    [folder] = {published(name) for name in APPLICATION_DATA}
    return application_rows(APPLICATION_DATA, folder, load_devices([]))


@pytest.fixture(scope="module")
def predictions(rows):
    return tables.with_ports(out_of_fold(rows, 2))


@pytest.mark.slow
def test_no_published_time_is_shorter_than_the_data_sheet_allows(rows):
    """That would mean a wrong size, unit or count of launches in a label."""
    for row in rows.itertuples():
        sheet, totals = row.kernels[0], row.work.totals()
        beyond_cache = totals["footprint_bytes"] > 4 * sheet["last_level_cache_bytes"]
        assert beyond_cache * totals["bytes"] / row.seconds < 1.1 * sheet["memory_bytes_per_second"], (
            row.program
        )
        assert totals["flops"] / row.seconds < 2 * sheet["fp32_flops_per_second"], row.program


@pytest.mark.slow
def test_the_times_of_an_application_and_its_relatives_do_not_change_its_forecasts(rows, predictions):
    changed = out_of_fold(
        rows.assign(seconds=rows.seconds.where(rows.family != "nbody", 5 * rows.seconds)), 2
    )
    held = (predictions.family == "nbody").to_numpy()
    assert predictions.program[held].nunique() > 2
    pd.testing.assert_frame_equal(predictions[held][FORECAST], changed[held][FORECAST], check_exact=True)
    assert not predictions.predicted[~held].equals(changed.predicted[~held])


@pytest.mark.slow
def test_every_time_is_forecast_once_and_tuned_ports_are_counted_apart(rows, predictions):
    assert (predictions.model == "portcast").sum() == len(rows)
    errors = tables.error_table(predictions, seed=0, draws=5).set_index("port").loc[list(tables.PORTS)]
    assert (
        errors["times"].sum() == (rows.unscored == "").sum() < errors["times, with tuned"].sum() == len(rows)
    )
    assert (errors["error factor"] < errors.roofline).all()


def test_without_published_times_the_tables_are_empty():
    rows = pd.DataFrame(columns=["kind", "family", "unscored", "generated", "application"])
    nothing = tables.with_ports(out_of_fold(rows.astype({"generated": bool, "application": bool}), 2))
    assert tables.error_table(nothing, seed=0, draws=5).empty
    assert all(table(nothing).empty for table in (tables.work_table, tables.case_table, tables.phi_table))
    assert figures.each_application(nothing).axes[0].texts[0].get_text() == figures.NO_DATA
