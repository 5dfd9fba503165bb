"""`portcast port` as a user runs it, on one saved profile."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def waves(portcast, tmp_path_factory):
    folder = shutil.copytree(EXAMPLES / "waves", tmp_path_factory.mktemp("port") / "waves")
    made = portcast(
        "profile", "--build", "make", "-o", "../waves.json", "--", "./waves", 600, 300, cwd=folder
    )
    assert made.returncode == 0, made.stderr
    return folder


def test_json_forecasts_the_patch_as_written_beside_the_advice(portcast, waves, tmp_path):
    before = (waves / "waves.c").read_bytes()
    done = portcast(
        "port",
        "../waves.json",
        "--device",
        "h100",
        "-o",
        tmp_path / "a.diff",
        "--json",
        "--no-check",
        *("--compiler", "nvidia", "--html", tmp_path / "a.html"),
        cwd=waves,
    )
    port = json.loads(done.stdout)
    assert "<ins>+    #pragma omp target teams" in (tmp_path / "a.html").read_text()
    patch, advice = port["forecast"], port["advice"]
    assert (waves / "waves.c").read_bytes() == before
    assert (port["compiler"], list(port["flags"])[:2]) == ("nvidia", ["NVIDIA", "GCC"])
    assert "for NVIDIA's compilers" in (tmp_path / "a.diff").read_text().splitlines()[0]
    assert port["share_of_advised"] == pytest.approx(1)
    assert {"before", "now", "next", "courant"} <= {name for one in port["regions"] for name in one["arrays"]}
    assert port["updates"][0]["to_device"] == ["now[(long)(n / 8) * n + n / 2:1]"]
    # It fetches the element that the host changes, which the advice does not.
    assert 1 < patch["seconds"]["transfers"] / advice["seconds"]["transfers"] < 4
    assert 1 < patch["seconds"]["kernels"] / advice["seconds"]["kernels"] < 1.5  # the compiler's toll
    assert patch["low"] / patch["speedup"] < advice["low"] / advice["speedup"]
    subprocess.run(["patch", "--dry-run", "-p1", "-i", tmp_path / "a.diff"], cwd=waves, check=True)


def test_a_loop_that_cannot_be_written_is_listed_and_an_older_patch_is_emptied(portcast, waves, tmp_path):
    profile = json.loads((waves.parent / "waves.json").read_text())
    for loop in profile["loops"]:
        loop["clauses"] = loop["clauses"] and loop["clauses"] | {"complete": False}
    (tmp_path / "p.json").write_text(json.dumps(profile))
    older = portcast(
        "port", "../waves.json", "--device", "h100", "-o", tmp_path / "a.diff", "--no-check", cwd=waves
    )
    assert older.stdout.startswith("This patch is UNCHECKED")
    assert (tmp_path / "a.diff").read_text().startswith("# portcast: this patch is UNCHECKED")
    done = portcast("port", tmp_path / "p.json", "--device", "h100", "-o", tmp_path / "a.diff", cwd=waves)
    assert done.returncode == 0
    assert done.stdout.startswith("No patch")
    assert "waves.c:10" in done.stdout
    assert "no clause can say" in " ".join(done.stdout.split())
    assert (tmp_path / "a.diff").read_text() == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "waves.c"], "waves.c"),
        (["-o", "../waves.json"], "waves.json"),
        (["-o", "."], "folder"),
        (["-o", "Makefile"], "Makefile"),
        (["-o", "../x.diff", "--source", ".."], "--source"),
        (["-o", "../x.diff", "--model", "cuda"], "openacc"),
        (["-o", "../x.diff", "--model", "concurrent"], "is in C or C++"),
        (["-o", "../x.diff", "--compiler", "amd"], "Choose from: nvidia, cray, clang, gcc"),
        (["-o", "../x.diff", "--compiler", "gcc", "--memory", "unified"], "with unified memory"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(portcast, waves, arguments, message):
    done = portcast("port", "../waves.json", "--device", "h100", *arguments, cwd=waves)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert (waves / "waves.c").read_bytes() == (EXAMPLES / "waves/waves.c").read_bytes()
    assert not (waves.parent / "x.diff").exists()


FEW_ROWS = """#include <stdio.h>
static double field[3][40000];
int main(void) {
    for (int step = 0; step < 4000; step++) {
        for (int row = 0; row < 3; row++)
            for (int i = 0; i < 40000; i++)
                field[row][i] = (field[row][i] + step) / (1.5 + i);
        if (step % 1000 == 0)
            printf("%f\\n", field[1][7]);
    }
}
"""


@pytest.mark.slow
def test_a_loop_that_would_get_too_few_threads_stays_on_the_host(portcast, tmp_path):
    (tmp_path / "rows.c").write_text(FEW_ROWS)
    portcast("profile", "--build", "gcc -O1 rows.c -o app", "-o", "p.json", "--", "./app", cwd=tmp_path)

    def port():
        done = portcast(
            "port", "p.json", "--device", "h100", "-o", "a.diff", "--json", "--no-check", cwd=tmp_path
        )
        return json.loads(done.stdout)

    assert [one["line"] for one in port()["ported"]] == [5]
    profile = json.loads((tmp_path / "p.json").read_text())
    (inner,) = (one for one in profile["loops"] if one["line"] == 6)
    inner["clauses"]["complete"] = False
    (tmp_path / "p.json").write_text(json.dumps(profile))
    found = port()
    assert not found["ported"]
    assert "a mapping that cannot be written" in found["left"][0]["reason"]
