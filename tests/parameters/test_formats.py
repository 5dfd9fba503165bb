"""Files of Extra-P and Kernel Tuner. These are written here, after the two projects' descriptions."""

import json

import pytest

from portcast.errors import InputError
from portcast.parameters.reading.sources import read_source
from portcast.parameters.reading.tables import read_runs
from portcast.parameters.suggest import candidates_of, suggest

RANKS = [2, 4, 8, 16, 32]
DATA = "".join(f"DATA {3 * p} {3 * p + 0.5}\n" for p in RANKS)
TEXT = "# a study\n\nPARAMETER p\nPOINTS 2 4 8 16 32\nREGION solve\nMETRIC time\n" + DATA
LINES = "".join(
    json.dumps({"params": {"p": p}, "metric": "time", "value": value}) + "\n"
    for p in RANKS
    for value in (3 * p, 3 * p + 0.5)
)
REGIONS = TEXT + "REGION main -> halo\n" + "DATA 2\n" * 5 + "REGION unused\n" + "DATA 0 0\n" * 5
METRICS = TEXT + "METRIC bytes sent\n" + "".join(f"DATA {p * p}\n" for p in RANKS)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "runs").write_bytes(content.encode())
        return tmp_path / "runs"

    return save


def cache(objective="time", ending="}\n}"):
    """A file as Kernel Tuner appends to it, with the three ways in which its releases mark a failure."""
    values = {"block": [32, 64, 128, 256, 512, 1024], "unroll": [1, 2, 4], "kind": ["float"]}
    head = {
        "device_name": "card",
        "tune_params_keys": list(values),
        "tune_params": values,
        "objective": objective,
    }
    entries = [
        {
            "block": block,
            "unroll": unroll,
            "kind": "float",
            "time": 1 / unroll + block / 97,
            "GB/s": 9.5 * unroll,
        }
        | {"times": [1.0, 2.0], "compile_time": block + 0.3, "timestamp": f"2026-01-01 {block}"}
        for block in values["block"][:5]
        for unroll in values["unroll"]
    ]
    entries[-1] |= {"time": "RuntimeFailedConfig"}
    entries[-2] = {"block": 512, "unroll": 2, "kind": "float", "__error__": "InvalidConfig"}
    entries[0] |= {"time": 1e20}
    lines = [f'\n"{entry["block"]},{entry["unroll"]},float": {json.dumps(entry)}' for entry in entries]
    return json.dumps(head)[:-1] + ', "cache": {' + ",".join(lines) + ending


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n").replace("DATA ", "DATA\t"),
        TEXT.replace("2 4 8 16 32", "(2) ( 4 )\nPOINTS ((8)) (16)(32)"),
        TEXT.replace("REGION solve\nMETRIC time\n", ""),
        TEXT.replace("PARAMETER p", "PARAMETER p n").replace(
            "2 4 8 16 32", "(2 9) ((4) (9)) ( 8 9 )(16 9) (32 9)"
        ),
        METRICS,
        LINES,
        "".join(json.dumps({"params": {"p": p}, "value": [3 * p, 3 * p + 0.5]}) + "\n\n" for p in RANKS),
    ],
    ids=range(8),
)
def test_extrap_files_read_alike(saved, content):
    runs = read_runs(saved(content), "time")
    assert runs.settings.to_dict("list") == {"p": [p for p in RANKS for _ in range(2)]}
    assert runs.measured.tolist() == [3 * p + extra for p in RANKS for extra in (0, 0.5)]
    assert (runs.measured.name, runs.warnings) == ("time", [])


@pytest.mark.parametrize(
    ("content", "target", "cause"),
    [
        (TEXT + "DATA 1\n", None, "line 12: region solve has 6 DATA lines for 5 POINTS"),
        (TEXT.replace("DATA 6 6.5\n", "") + "REGION next\n", None, "has 4 DATA lines"),
        (TEXT.replace("METRIC", "MESURE"), None, "line 6: 'MESURE' is out of place"),
        (TEXT.replace("PARAMETER p", "PARAMETER p n"), None, "line 4: each point needs 2 numbers"),
        (TEXT.replace(DATA, ""), None, "no measurements"),
        (TEXT.replace("METRIC time", "METRIC p"), None, "one name twice"),
        (METRICS, None, "several metrics: give --target one of 'time', 'bytes sent'"),
        (TEXT, "energy", "no metric energy"),
        (LINES + '{"params": {"p": 64', None, "line 11 is not JSON"),
        (LINES + '{"params": {"q": 1}, "value": 2}', None, "line 11 has the parameters q"),
        (LINES + "[1]", None, 'needs an object "params"'),
        ('{"parameters": ["p"], "measurements": {}}', "time", "neither a Kernel Tuner cache nor"),
        (cache()[:-40], None, "not a whole Kernel Tuner cache"),
        ('{"tune_params_keys": ["a"], "cache": [1]}', None, "not a whole Kernel Tuner cache"),
        (cache(), "energy", "no result energy; its results are time, GB/s, compile_time"),
        ("p,time\n1,2\n", None, "name the column to predict with --target"),
    ],
    ids=range(16),
)
def test_a_broken_file_is_refused_with_its_cause(saved, content, target, cause):
    with pytest.raises(InputError, match=cause):
        read_runs(saved(content), target)


def test_every_region_gets_a_law(portcast, saved):
    path = saved(REGIONS)
    done = portcast("fit", path, "--json", "--html", path.with_suffix(".html"))
    assert (done.returncode, done.stderr) == (0, "")
    summary = json.loads(done.stdout)
    laws = {region["region"]: region["laws"][0] for region in summary["regions"]}
    assert list(laws) == ["solve", "main -> halo"] and laws["main -> halo"]["formula"] == "2"
    assert laws["solve"]["forecasts"][0]["predicted"] == pytest.approx(192, rel=0.03)
    assert "Region 'unused' is left out" in summary["warnings"][0]
    assert "main -&gt; halo" in path.with_suffix(".html").read_text()
    assert list(read_source(path, None, "SOLVE").regions) == ["solve"]
    with pytest.raises(InputError, match="no region io: give --region one of 'solve'"):
        read_source(path, None, "io")


@pytest.mark.parametrize("ending", ["}\n}", ",", ",\n"])
def test_a_cache_is_read_finished_or_not(saved, ending):
    runs = read_runs(saved(cache(ending=ending)), None)
    assert (list(runs.settings), runs.measured.name, runs.warnings) == (["block", "unroll"], "time", [])
    assert runs.measured.tolist() == (1 / runs.settings.unroll + runs.settings.block / 97).tolist()
    assert [skipped.lines for skipped in runs.skipped] == [[15], [16], [2]]


def test_a_cache_offers_its_untried_values_and_names_its_objective(saved):
    runs = read_runs(saved(cache()), None)
    chosen = suggest(runs, candidates_of(runs, "learn", maximize=False, seed=0), 5, "learn")
    assert sorted(chosen.itertuples(index=False, name=None)) == [(1024, 1), (1024, 2), (1024, 4)]
    assert "objective is merit" in read_runs(saved(cache("GB/s").replace("GB/s", "merit")), None).warnings[0]
