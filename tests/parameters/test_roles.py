"""Which columns are taken for settings, in tables of the kinds that people publish."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from portcast.errors import InputError
from portcast.parameters.fit import fit_runs
from portcast.parameters.reading.names import NameHint, hint
from portcast.parameters.reading.sources import read_source
from portcast.parameters.reading.tables import Told, runs_of
from portcast.parameters.views import as_text

P = 2 ** np.arange(6)
TIME = np.array([412.7, 211.3, 109.9, 59.41, 33.87, 21.52])


@pytest.fixture
def read(tmp_path):
    def read(table, target="time", **told):
        pd.DataFrame(table).to_csv(tmp_path / "runs.csv", index=False)
        source = read_source(tmp_path / "runs.csv", target)
        return runs_of(source, source.regions[""], Told(**told))

    return read


def roles(runs):
    return {column.name: column.role for column in runs.columns if column.role != "target"}


def grid(**values):
    table = pd.DataFrame(product(*values.values()), columns=list(values))
    return table, np.random.default_rng(0).lognormal(0, 0.03, len(table))


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        (
            NameHint.SETTING,
            "nprocs,NumThreads,#GPUs,max_threads,total_cores,time_steps,size_MB,ranks per node,N",
        ),
        (NameHint.SETTING, "learning_rate,power_cap,Matrix Size,OMP_NUM_THREADS,MPI processes,bytes_size"),
        (
            NameHint.RESULT,
            "Time(s),wall_sec,GFLOP/s,TFLOPS,Speed-up,step_time,time_per_node,t_grid,MaxRSS,mean",
        ),
        (
            NameHint.RESULT,
            "cells/s,items_per_second,Efficiency (%),solve[ms],peak_memory_mb,comm,threads_speedup",
        ),
        (NameHint.NONE, "x,alpha,iterations,Propagate,variant"),
    ],
)
def test_names(kind, names):
    assert {name: hint(name) for name in names.split(",")} == dict.fromkeys(names.split(","), kind)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("speedup", ["-", *(TIME[0] / TIME[1:]).round(2)], "result"),
        ("efficiency", [f"{100 * TIME[0] / t / p:.0f}%" for p, t in zip(P, TIME, strict=True)], "result"),
        ("gain", [f"{TIME[0] / t:.2f}x" for t in TIME], "result"),
        ("q", (7 / TIME).round(5), "result"),
        ("iterations", [103, 117, 122, 139, 151, 173], "result"),
        ("memory", [800, 400, 200, 100, 50, 25], "result"),
        ("job_id", [811, 815, 816, 820, 833, 834], "label"),
        ("started", [f"2026-03-0{1 + i // 3}" for i in range(6)], "label"),
        ("cores", 128 * P, "follower"),
        ("total_samples", 1000 * P, "follower"),
        ("size", (1000 * P ** (1 / 3)).round(), "follower"),
        ("sockets", [1, 1, 1, 1, 2, 4], "follower"),
        ("compiler", ["gcc"] * 6, "constant"),
    ],
)
@pytest.mark.parametrize("last", [False, True])
def test_another_column_does_not_spoil_a_scaling_study(read, name, values, role, last):
    runs = read(
        {"nodes": P, "time": TIME, name: values} if last else {"nodes": P, name: values, "time": TIME}
    )
    assert roles(runs) == {"nodes": "parameter", name: role}
    assert (len(runs.measured), runs.warnings) == (6, [])


def test_a_named_result_that_is_crossed_with_the_others_was_set(read):
    table, scatter = grid(size=[100, 200, 400], power=[150, 200, 250, 300])
    runs = read(table.assign(time=table["size"] / table.power * scatter, energy=table["size"] * scatter))
    assert (roles(runs), runs.warnings) == (
        {"size": "parameter", "power": "parameter", "energy": "result"},
        [],
    )


def test_settings_that_were_drawn_at_random_are_all_kept(read):
    generator = np.random.default_rng(0)
    table = pd.DataFrame({"a": generator.integers(10, 10**6, 60), "b": generator.random(60) + 1})
    table["c"] = generator.integers(10, 10**6, 60)
    seconds = table.a * table.b * table.c**0.5 * generator.lognormal(0, 0.05, 60)
    runs = read(table.assign(w=seconds * generator.normal(90, 2, 60), time=seconds))
    assert roles(runs) == dict.fromkeys("abc", "parameter") | {"w": "result"}
    runs = read(table.rename(columns={"b": "mutation_rate"}).assign(time=seconds))
    assert "mutation_rate may be a setting or a result" in runs.warnings[0]


def test_a_product_of_settings_is_not_one_more(read):
    table, scatter = grid(nodes=[1, 2, 4, 8], ppn=[4, 12, 24], rep=[1, 2])
    runs = read(table.assign(cores=table.nodes * table.ppn, time=scatter / table.nodes))
    assert roles(runs) == {"nodes": "parameter", "ppn": "parameter", "rep": "label", "cores": "follower"}
    assert (runs.setting_count, len(runs.measured)) == (12, 24)
    split = {"ranks": [1, 2, 5, 8, 11, 16], "px": [1, 2, 5, 4, 11, 4], "py": [1, 1, 1, 2, 1, 4], "time": TIME}
    assert list(read(split).settings) == ["ranks"]


def test_a_number_in_a_name_is_the_scale_if_there_is_no_other(read):
    runs = read({"mesh": [f"{16 * p}x{16 * p}" for p in P], "time": TIME[::-1]})
    assert runs.settings.mesh.tolist() == list(16 * P) and "16 for '16x16'" in runs.warnings[0]


def test_a_doubt_asks_for_parameter_which_settles_it(read):
    table = {"p": P, "x": [0.731, 0.114, 0.958, 0.377, 0.602, 0.249], "time": TIME}
    assert (
        "x may be a setting or a result" in read(table).warnings[0]
        and "--parameter" in read(table).warnings[0]
    )
    for chosen in (["p"], ["p", "x"], ["x"]):
        runs = read(table, parameters=[name.upper() for name in chosen])
        assert (list(runs.settings), runs.warnings) == (chosen, [])


@pytest.mark.parametrize(
    ("told", "cause"),
    [
        ({"parameters": ["time"]}, "is the target"),
        ({"parameters": ["p"], "ignore": ["p"]}, "both ignored and a parameter"),
        ({"parameters": ["q"]}, "no column q"),
        ({"ignore": ["p"]}, "no parameter that varies.*results, which are not fitted: speedup.*--parameter"),
    ],
)
def test_options_that_cannot_hold_are_refused(read, told, cause):
    with pytest.raises(InputError, match=cause):
        read({"p": P, "time": TIME, "speedup": TIME[0] / TIME}, **told)


@pytest.mark.slow
def test_options_choose_the_twin_that_stands_for_the_other(portcast, tmp_path):
    pd.DataFrame({"nodes": P, "<i>cores": 4 * P, "time": TIME}).to_csv(tmp_path / "runs.csv", index=False)
    for option in (["--parameter", "<i>cores"], ["--constraint", "i_cores <= 64"]):
        done = portcast(
            "fit", "runs.csv", "--target", "time", *option, "--json", "--html", "f.html", cwd=tmp_path
        )
        assert [entry["name"] for entry in json.loads(done.stdout)["parameters"]] == ["<i>cores"]
    page = (tmp_path / "f.html").read_text()
    assert "only changes with &lt;i&gt;cores" in page and "<i>" not in page


@pytest.mark.parametrize(
    ("form", "target"), [("Run{} (ms)", "Run2 (ms)"), ("Run{} (ms)", "run"), ("t{}", "t1")]
)
def test_numbered_columns_are_repeats(read, form, target):
    repeats = {form.format(i): TIME * (1 + 0.01 * i) for i in (1, 2, 3)}
    runs = read({"p": P, **repeats, form.format(4): [*TIME[:5], ""], "mean": TIME * 1.015}, target)
    assert (list(runs.settings), len(runs.measured), runs.skipped[0].lines) == (["p"], 23, [7])
    assert list(roles(runs).values()).count("repeat") == 3
    assert runs.measured[runs.settings.p == 1].max() == pytest.approx(1.03 * TIME[0])


def test_times_at_several_thread_counts_are_no_repeats(read):
    runs = read({"n": P, "time1": TIME, "time2": TIME / 1.9, "time3": TIME / 2.6}, "time1")
    assert (roles(runs), runs.phases) == ({"n": "parameter", "time2": "result", "time3": "result"}, None)


def test_a_status_column_marks_failed_runs(read):
    runs = read({"p": P, "status": ["ok"] * 5 + ["TIMEOUT"], "time": TIME})
    assert (list(runs.settings), runs.skipped[0].lines) == (["p"], [7])


def test_rows_that_are_no_repeats_are_pointed_out(read):
    runs = read({"p": np.tile(P, 2), "time": np.r_[TIME, 3 * TIME]})
    assert "a setting is missing" in as_text(fit_runs(runs))


FLUX, HALO = 400.3 / P, 1.07 * np.log2(P)


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("timers", "parts"),
    [
        ({"flux": FLUX, "ghosts": HALO}, ["flux", "ghosts"]),
        (
            {"step": 0.999 * (FLUX + HALO), "flux": FLUX, "ghosts": HALO, "min": 0.98 * FLUX},
            ["flux", "ghosts"],
        ),
        ({"flux_ms": 1000 * FLUX, "ghosts_ms": 1000 * HALO}, ["flux_ms", "ghosts_ms"]),
        ({"comm": HALO, "speedup": P / 1.01}, ["comm", "(the rest)"]),
        ({"user": 0.8 * FLUX, "system": 0.2 * FLUX}, None),
        ({"gpu_time": 0.1 * FLUX}, None),
    ],
)
def test_phases_are_the_timers_that_add_up(read, timers, parts):
    runs = read({"nodes": P, "total_s": FLUX + HALO, **timers}, "total_s")
    assert list(runs.settings) == ["nodes"] and (runs.phases and runs.phases.parts) == parts
    if parts:
        (dominant,) = fit_runs(runs).summary["laws"][0]["dominant"]
        assert (dominant["setting"], dominant["phase"][:4]) in [
            ({"nodes": 128}, name) for name in ("ghos", "comm")
        ]


def test_an_enclosing_timer_gets_a_law_but_cannot_dominate(read):
    table = {"nodes": P, "total": 1.3 * (FLUX + HALO), "propagate": 1.2 * (FLUX + HALO), "a": FLUX, "b": HALO}
    (law,) = fit_runs(read(table, "total")).summary["laws"]
    assert [phase["name"] for phase in law["phases"] if phase["encloses"]] == ["propagate"]
    assert law["dominant"][0]["phase"] == "b"
