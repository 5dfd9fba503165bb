import json
import os

import pandas as pd
import pytest

from portcast.parameters.entries import best_entries
from portcast.parameters.explain import clustering, correlations
from portcast.parameters.fit import fit_runs
from portcast.parameters.runs import Runs
from portcast.parameters.scaling import Forecaster
from portcast.parameters.views import as_text
from portcast.stats.splines import SplineRegression


def test_the_command_explains_a_table(portcast, solver_runs, tmp_path):
    rows, seconds = solver_runs(80)
    markup = "<b>$\\x$"
    table = rows.assign(seconds=seconds, host=range(80)).rename(columns={"noise": markup})
    (tmp_path / "runs.csv").write_text(table.to_csv(index=False) + "300,8,sor,1,failed,80\n")
    (tmp_path / "new.csv").write_text(f"size,tile,scheme,{markup}\n1000,32,sor,1\n90000,32,cg,1\n")
    arguments = "fit runs.csv --target Seconds --ignore host --predict new.csv --json --html fit.html"
    done = portcast(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")

    summary = json.loads(done.stdout)
    assert (summary["rows"], summary["skipped_rows"]) == (80, 1)
    errors = {name: model["median_error"] for name, model in summary["models"].items()}
    assert errors["portcast"] < 0.04 < 0.15 < errors["power law"]
    assert [parameter["name"] for parameter in summary["parameters"]] == ["size", "tile", "scheme", markup]
    assert {"tile": 32, "scheme": "sor", "size": rows["size"].min()}.items() <= summary["best"][
        "setting"
    ].items()
    inside, outside = summary["predictions"]
    assert inside["low"] < 0.1 < inside["high"] < 0.12
    assert (inside["extrapolated"], outside["extrapolated"], outside["outside"]) == (
        False,
        True,
        ["size", "scheme"],
    )
    page = (tmp_path / "fit.html").read_text()
    assert page.count("data:image/png") >= 3
    assert "&lt;b&gt;" in page and "<b>" not in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["none.csv"], "cannot read"), (["runs.csv", "--html", "./runs.csv"], "not a page of a fit")],
)
def test_bad_usage_exits_with_2(portcast, tmp_path, arguments, cause):
    (tmp_path / "runs.csv").write_text("size,time\n1,2\n")
    done = portcast("fit", *arguments, "--target", "time", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.slow
def test_the_smallest_table_is_fitted_and_shown():
    threads = pd.DataFrame({"threads": range(1, 11)}, dtype=float)
    fit = fit_runs(Runs(threads, (3 * threads.threads).rename("rate")), threads[:1] + 63, maximize=True)
    assert fit.summary["best"]["setting"] == {"threads": 10}
    assert fit.summary["best"]["measured"] == 30
    text = as_text(fit)
    assert "only 10 distinct settings" in text and "Extrapolated: 1 of 1" in text


def test_the_search_keeps_to_constraints(solver_runs):
    rows, seconds = solver_runs(200)
    model = SplineRegression().fit(rows, seconds)
    kept = rows["size"] >= 10 * rows.tile**1.5
    runs = Runs(
        rows[kept], seconds[kept], allows=lambda setting: setting["size"] >= 10 * setting["tile"] ** 1.5
    )
    best = best_entries(Forecaster(model, []), runs, maximize=False)
    assert all(runs.allows(entry["setting"]) for entry in best.values())


def test_correlation_and_clustering_find_what_goes_together(solver_runs):
    rows, seconds = solver_runs(300)
    runs = Runs(rows.assign(cube=rows["size"] ** 3), seconds)
    table = correlations(runs).set_index("parameter")
    assert table.pearson["size"] == pytest.approx(rows["size"].corr(seconds))
    assert table.spearman["cube"] == pytest.approx(rows["size"].corr(seconds, method="spearman"))
    assert table.spearman["tile"] ** 2 < 0.02 < 0.1 < table.strength["tile"]  # a U shape
    assert clustering(runs)[0, :3] == pytest.approx([0, 4, 0])


@pytest.mark.slow
def test_a_letter_that_the_terminal_lacks_is_escaped(portcast, tmp_path):
    (tmp_path / "runs.csv").write_text("größe,time\n1,1.1\n2,2.1\n4,4.1\n8,8.1\n16,16.1\n", encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = portcast("fit", "runs.csv", "--target", "time", cwd=tmp_path, env=ascii_only)
    assert r"gr\xf6\xdfe=32" in done.stdout, done.stderr
