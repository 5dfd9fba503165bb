"""Settings, `portcast init` and the report."""

import os
import re
import signal
import subprocess
import sys
import time

import pytest
import yaml

from portcast.config import Config, load_config
from portcast.errors import InputError
from portcast.paths import BUNDLE
from portcast.report.contents import Contents, Item, Score
from portcast.report.pages import render_page
from portcast.studies.common.overview import PAPERS, Overview


def test_the_shipped_config_shows_the_defaults():
    assert load_config(yaml.safe_load((BUNDLE / "config.yaml").read_text())) == Config()


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"qiuck": True}, "unknown key 'qiuck' .allowed: quick, "),
        ({"seed": -1}, "seed: .* greater than or equal to 0"),
        ({"measure": {"device": []}}, "measure: unknown key 'device' .*devices"),
        ({"strict": "perhaps"}, "strict: .*boolean"),
    ],
)
def test_a_wrong_setting_is_named_with_what_is_allowed(given, words):
    with pytest.raises(InputError, match=words):
        load_config(given)


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("setting", "words"), [("colour=red", "unknown key 'colour'"), ("strict=true", "unreachable")]
)
def test_the_run_stops_before_any_job(tmp_path, snakemake, setting, words):
    result = snakemake(tmp_path, "--config", setting)
    assert result.returncode != 0
    assert words in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "results").exists()


def test_init_lays_out_the_workflow_and_overwrites_nothing(tmp_path, portcast):
    (tmp_path / "config.yaml").write_text("seed: 7\n")
    result = portcast("init", tmp_path)
    assert "Kept your" in result.stdout
    assert (tmp_path / "config.yaml").read_text() == "seed: 7\n"
    assert (tmp_path / "Snakefile").read_bytes() == (BUNDLE / "Snakefile").read_bytes()
    assert (tmp_path / "workflow/profiles/slurm/config.yaml").is_file()
    assert "Wrote 0 files" in portcast("init", tmp_path).stdout
    assert portcast("init", tmp_path / "config.yaml").returncode == 2


def test_the_report_keeps_names_as_text_and_says_what_is_missing(tmp_path):
    name = "<script>alert(1)</script>"
    contents = Contents(
        study="advice",
        title=name,
        items=[Item(kind="table", name="t", caption=name, cells=[["program"], [name]], numeric=[False])],
        scores=[Score(measure=name, paper="1", ours="2", baseline="3", data="own")],
        datasets=["knc"],
    )
    (tmp_path / "section.json").write_text(contents.model_dump_json())
    overview = Overview([str(tmp_path / "section.json")], {"cgo17": "no route"})
    page = render_page(
        "report.html", overview=overview, papers=PAPERS, quick=False, images={}, software=[], machines=[]
    )
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == 4
    assert "Christoforidis" in page
    assert "Stand-in. own" in page
    assert len(overview.scoreboard()) == 1 + len(PAPERS)
    assert re.search("cgo17 .no route.*PORTCAST_DATA_MIRROR", overview.summary())


@pytest.mark.slow
def test_a_second_run_is_kept_out_and_a_killed_one_is_finished(tmp_path, portcast):
    portcast("init", tmp_path)
    compiler = tmp_path / "compiler"
    compiler.write_text(
        '#!/bin/sh\nfor last; do :; done\necho half > "$last"\ntest -e go || sleep 60\necho whole > "$last"\n'
    )
    compiler.chmod(0o755)
    target = tmp_path / "results/profiles/harness.o"
    command = [sys.executable, "-m", "snakemake", "--cores", "8", target.relative_to(tmp_path)]
    options = {"cwd": tmp_path, "env": os.environ | {"CXX": str(compiler), "PORTCAST_DATA_MIRROR": "none"}}
    first = subprocess.Popen(command, start_new_session=True, **options)
    while not target.exists() and first.poll() is None:
        time.sleep(0.1)
    second = subprocess.run(command, capture_output=True, text=True, **options)
    os.killpg(first.pid, signal.SIGKILL)
    first.wait()
    assert (second.returncode, "another run" in second.stderr) == (1, True)
    (tmp_path / "go").touch()
    assert subprocess.run(command, **options).returncode == 0
    assert target.read_text() == "whole\n"
