"""Files in the forms that hyperfine, Google Benchmark, sacct, JUBE and Kernel Tuner write. All made up."""

import gzip
import json

import pandas as pd
import pytest

from portcast.errors import InputError
from portcast.parameters.reading import sheet
from portcast.parameters.reading.sources import read_source
from portcast.parameters.reading.tables import read_runs, runs_of
from portcast.parameters.reading.units import measurements, sizes

N = [1, 2, 4, 8, 16]
SECONDS = [8.5, 4.5, 2.5, 1.5, 1.0]


@pytest.fixture
def saved(tmp_path):
    def save(content):
        content = json.dumps(content, indent=1) if isinstance(content, dict) else content
        (tmp_path / "runs").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "runs"

    return save


def skipped(runs):
    return {one.reason: one.count for one in runs.skipped}


def hyperfine(*templates, parameters=True):
    return [
        {"command": template.format(n=n), "mean": t, "stddev": t / 100, "median": t, "user": 8.1 + n / 7}
        | {"system": 0.0, "min": t * 0.99, "max": t * 1.01, "times": [t * 0.99, t, t * 1.01]}
        | {"exit_codes": [0, 0, 0]}
        | ({"parameters": {"n": str(n)}} if parameters else {})
        for n, t in zip(N, SECONDS, strict=True)
        for template in templates
    ]


def hyperfine_csv(results):
    table = pd.json_normalize(results).drop(columns=["times", "exit_codes"])
    return table.rename(columns={"parameters.n": "parameter_n"}).to_csv(index=False)


@pytest.mark.parametrize("target", [None, "median"])
def test_hyperfine_s_csv_has_only_its_parameters_as_settings(saved, target):
    runs = read_runs(saved(hyperfine_csv(hyperfine("./a -O1 -j {n}"))), target)
    assert (runs.settings.to_dict("list"), runs.measured.tolist()) == ({"parameter_n": N}, SECONDS)
    assert runs.scatter == pytest.approx(0.01)


def test_hyperfine_s_json_gives_each_run_and_each_command(saved):
    results = hyperfine("./a -O1 -j {n}", "./b16 {n}")
    results[0]["exit_codes"] = [0, 139, None]
    runs = read_runs(saved({"results": results}), None)
    assert set(runs.settings.command) == {"./a -O1 -j {n}", "./b16 {n}"} and runs.setting_count == 10
    assert (len(runs.measured), skipped(runs)) == (28, {"an exit code other than 0": 2})
    assert len(read_runs(saved({"results": results}), "mean").measured) == 9


@pytest.mark.parametrize(
    ("template", "name"),
    [
        ("python3.11 sha256.py {n}", "size"),
        ("make -j{n} -l 4", "j"),
        ("./a --threads={n} in_7.txt", "threads"),
        ("OMP_NUM_THREADS={n} ./a", "OMP_NUM_THREADS"),
    ],
)
def test_hyperfine_s_commands_give_the_sizes_if_nothing_else_does(saved, template, name):
    runs = read_runs(saved(hyperfine_csv(hyperfine(template, parameters=False))), "mean")
    assert runs.settings.to_dict("list") == {name: N}


def benchmarks(form, statistics=(), repeats=1):
    entries = []
    for n, time in zip(N, SECONDS, strict=True):
        entry = {"name": form.format(n=n), "run_type": "iteration", "iterations": int(7919 / time)}
        entry |= {"real_time": time, "cpu_time": 0.99 * time, "time_unit": "us", "bytes_per_second": n / time}
        entries += [entry] * repeats
        entries += [
            entry
            | {"name": f"{entry['name']}_{name}", "run_type": "aggregate"}
            | ({} if name == "mean" else {"real_time": 77})
            for name in statistics
        ]
    return entries


def as_json(entries):
    return {"context": {"num_cpus": 2}, "benchmarks": entries}


def as_csv(entries):
    table = pd.DataFrame(entries).drop(columns="run_type")
    return "Running ./b\nLoad Average: 0.37, 0.58, 1.45\n" + table.to_csv(index=False)


@pytest.mark.parametrize("form", [as_json, as_csv])
@pytest.mark.parametrize(
    ("entries", "name", "repeats"),
    [
        (benchmarks("BM_Sort<int, 4>/{n}"), "size", 1),
        (benchmarks("Fixture/Copy/rows:{n}/3/min_time:0.500/real_time"), "rows", 1),
        (benchmarks("BM_Add/64/process_time/real_time/threads:{n}"), "threads", 1),
        (benchmarks("BM_A/{n}/repeats:2", ["mean", "median", "stddev", "cv", "max"], 2), "size", 2),
        (benchmarks("BM_A/{n}", ["mean", "median", "stddev"], 0), "size", 1),
        (
            [*benchmarks("BM_A/{n}"), {"name": "BM_A_BigO", "run_type": "aggregate", "real_time": 3}],
            "size",
            1,
        ),
    ],
    ids=range(6),
)
def test_google_benchmark_s_names_give_the_settings(saved, form, entries, name, repeats):
    runs = read_runs(saved(form(entries)), None)
    assert runs.settings.to_dict("list") == {name: [n for n in N for _ in range(repeats)]}
    assert (runs.measured.unique().tolist(), runs.skipped) == (SECONDS, [])


@pytest.mark.parametrize("form", [as_json, as_csv])
def test_google_benchmark_s_families_units_and_errors(saved, form):
    slow = [entry | {"time_unit": "ms"} for entry in benchmarks("BM_B/{n}")]
    slow[0] |= {"error_occurred": True, "error_message": "no memory"}
    runs = read_runs(saved(form(benchmarks("BM_A/{n}") + slow)), "real_time")
    assert runs.measured[runs.settings.benchmark == "BM_B"].tolist() == pytest.approx(
        [4500, 2500, 1500, 1000]
    )
    assert skipped(runs) == {"an error in the benchmark": 1}
    path = saved(form(benchmarks("BM_A/{n}") + benchmarks("BM_C/{n}/4")))
    assert list(read_source(path, None).regions) == ["BM_A", "BM_C"]
    source = read_source(path, "cpu_time", "bm_c")
    assert list(runs_of(source, source.regions["BM_C"]).settings) == ["arg1"]


FIELDS = ["JobID", "JobName", "NNodes", "NTasks", "Elapsed", "MaxRSS", "State", "ExitCode"]
ELAPSED = {1: "1-02:00:00", 2: "13:10:00", 4: "06:40:00", 8: "03:30:00", 1024: "02:05"}


def job(number, nodes, elapsed, state="COMPLETED", step="COMPLETED"):
    shown = "1K" if nodes == 1024 else nodes
    return [
        [number, "scale", shown, "", elapsed, "", state, "0:0"],
        [f"{number}.batch", "batch", 1, 1, elapsed, "5120K", state, "0:0"],
        [f"{number}.extern", "extern", shown, nodes, elapsed, 0, "COMPLETED", "0:0"],
        [f"{number}.0", "app", shown, 4 * nodes, elapsed, f"{nodes}.50M", step, "0:0"],
    ]


JOBS = [
    FIELDS,
    *(row for nodes, elapsed in ELAPSED.items() for row in job(f"77_{nodes}", nodes, elapsed)),
    *job(78, 16, "00:00:03", "OUT_OF_MEMORY"),
    *job(79, 16, "00:10:00", "CANCELLED by 1001"),
    *job(80, 16, "00:00:02", step="FAILED"),
]


def parsable(rows, end=""):
    return "".join("|".join(map(str, row)) + end + "\n" for row in rows)


def aligned(rows):
    def cut(cell):
        return f"{cell:>10} " if len(cell) <= 10 else f"{cell[:9]}+ "

    lines = [
        "".join(cut(str(cell)) for cell in row) for row in [rows[0], ["-" * 10] * len(rows[0]), *rows[1:]]
    ]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("text", [parsable(JOBS), parsable(JOBS, "|"), aligned(JOBS)], ids=range(3))
def test_sacct_gives_a_run_for_each_completed_job(saved, text):
    runs = read_runs(saved(text), None)
    assert runs.settings.to_dict("list") == {"NNodes": list(ELAPSED)}
    assert runs.measured.tolist() == [93600, 47400, 24000, 12600, 125]
    assert list(skipped(runs)) == ["the state OUT_OF_MEMORY", "the state CANCELLED", "a job step that failed"]
    assert read_runs(saved(text), "MaxRSS").measured.tolist() == [5 * 2**20] * 3 + [
        8.5 * 2**20,
        1024.5 * 2**20,
    ]


def test_a_study_inside_one_allocation_is_in_its_steps(saved):
    steps = [[f"9.{i}", "app", 1, n, f"00:{40 // n:02d}:00", "", "COMPLETED", "0:0"] for i, n in enumerate(N)]
    runs = read_runs(saved(parsable([FIELDS, *job(9, 1, "02:00:00")[:2], *steps])), "elapsed")
    assert (runs.settings.to_dict("list"), runs.measured.max()) == ({"NTasks": N}, 2400)


JUBE = [
    ["jube_wp_id", "nodes", "time[s]"],
    *([i, n, t] for i, (n, t) in enumerate(zip(N, SECONDS, strict=True))),
]


def pretty(rows, rule=True):
    lines = ["| " + " | ".join(f"{cell:>10}" for cell in row) + " |" for row in rows]
    lines[1:1] = ["|" + "------------|" * len(rows[0])] * rule
    return "result:\n" + "\n".join(lines) + "\n"


PRINTED = {
    "JUBE pretty": pretty(JUBE),
    "JUBE aligned": "".join(",".join(f"{cell:>12}" for cell in row) + "\n" for row in JUBE),
    "JUBE transposed": pretty(list(zip(*JUBE, strict=True)), rule=False),
    "JUBE transposed csv": parsable(zip(*JUBE, strict=True)).replace("|", ","),
    "two tables": pretty(JUBE) + "\n" + pretty([["size", "a", "b"], [64, 3, 5], [128, 4, 9]]),
    "Markdown": pretty(JUBE).replace("|---", "|:--").replace("       1.0", "**1.0**"),
    "names with spaces": "run id   nodes   time (s)\n====\n" + parsable(JUBE[1:]).replace("|", "    "),
    "comments": parsable(JUBE)
    .replace("|", " ")
    .replace("[s]", " [s]")
    .replace("\n2", "\n# after the reboot\n2"),
    "units in cells": "nodes,time\n1,8.5 s\n2,4.5s\n4,2500 ms\n8,1.5 ± 0.1 s\n16,0m1.000s\n",
    "gzip": gzip.compress(pretty(JUBE).encode()),
}


@pytest.mark.parametrize("form", PRINTED)
def test_printed_tables_read_alike(saved, form):
    runs = read_runs(saved(PRINTED[form]), "time")
    assert (runs.settings.to_dict("list"), runs.measured.tolist()) == ({"nodes": N}, SECONDS)
    assert any("Another table" in note for note in runs.notes) == (form == "two tables")


def test_a_table_without_a_header_has_numbered_columns(saved):
    path = saved("".join(f"{n} {time}\n" for n, time in zip(N, SECONDS, strict=True)))
    assert read_runs(path, "column2").settings.to_dict("list") == {"column1": N}
    with pytest.raises(InputError, match="its columns are column1, column2"):
        read_runs(path, "time")


def test_quantities():
    assert measurements(["2-00:00:01", "1:02.5", "1h 2m 3s", "3 min"], ".")[0].tolist() == [
        172801,
        62.5,
        3723,
        180,
    ]
    values, unit = measurements(["1,5 ms", "20 ms"], ",")
    assert (values.tolist(), unit) == ([1.5, 20], "ms")
    assert pd.isna(measurements(["3 ms", "4", "1 s"], ".")[0]).tolist() == [False, True, False]
    assert pd.Series(sizes(["4 KiB", "2M", "7", "2D"], ".")).fillna(0).tolist() == [4096, 2e6, 7, 0]


def test_a_gzipped_cache_and_its_t4_form_read_alike(saved):
    points = list(zip(N, SECONDS, strict=True))
    cache = {str(n): {"block": n, "time": t, "times": [0.99 * t, 1.01 * t]} for n, t in points}
    results = [
        {"configuration": {"block": n}, "times": {"runtimes": [0.99 * t, 1.01 * t]}, "objectives": ["time"]}
        | {"invalidity": "correct" if t else "compile", "measurements": [{"name": "time", "value": t}]}
        for n, t in [*points, (32, 0)]
    ]
    for content in ({"tune_params_keys": ["block"], "cache": cache}, {"results": results}):
        runs = read_runs(saved(gzip.compress(json.dumps(content).encode())), None)
        assert (runs.settings.to_dict("list"), runs.measured.tolist()) == ({"block": N}, SECONDS)
        assert runs.scatter == pytest.approx(0.01)
    assert skipped(runs) == {"the invalidity compile": 1}


def test_gzip_is_unpacked_only_up_to_a_limit(saved, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match=r"above the limit .* when unpacked"):
        read_runs(saved(gzip.compress(b"1" * 1001)), "time")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PRINTED["gzip"][:-12], "damaged gzip"),
        (json.dumps(as_json(benchmarks("BM_A/{n}")))[:-30], "not a whole JSON file of Google Benchmark"),
        ("Running ./b\n" + json.dumps(as_json([])), "JSON from line 2 on"),
        (as_json([]), "no measurements"),
        (as_json([3]), 'needs a "name"'),
        ("----\nBenchmark    Time    CPU   Iterations\n----\nBM_A/1  3 ns  3 ns  9\n", "console output"),
        ({"results": [{"command": "ls", "times": 3}]}, "too few rows"),
        ({"results": [{"configuration": 3, "invalidity": "correct"}]}, "not a whole T4 file"),
        (parsable([FIELDS, *job(1, 2, "00:00:01", "PENDING")]), "1 row with the state PENDING"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        read_runs(saved(content), None)


@pytest.mark.parametrize("header", ["", "p,time\n"])
@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["#--- Length 64 ---", "#--- Length 128 ---"], [64, 128]),
        (["Jacobi", "Multigrid"], ["Jacobi", "Multigrid"]),
        (["# run 1", "# run 2"], None),
    ],
)
def test_the_titles_of_blocks_are_a_setting(saved, header, titles, expected):
    rows = "".join(f"{n},{time}\n" for n, time in zip(N, SECONDS, strict=True))
    runs = read_runs(
        saved("\n".join(f"{title}\n{header}{rows}" for title in titles)), "time" if header else "column2"
    )
    assert (len(runs.measured), runs.skipped) == (10, [])
    assert (runs.settings.section.unique().tolist() if "section" in runs.settings else None) == expected
