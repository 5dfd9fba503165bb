"""The timing rules, in a workflow that holds nothing else but one reader of the store."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest

from portcast.config import load_config
from portcast.errors import InputError
from portcast.measure.rules import job_asks_for_gpu
from portcast.paths import BUNDLE
from portcast.store.files import machine_name, read_records

SNAKEFILE = f"""
from pathlib import Path
from portcast.config import load_config
from portcast.errors import exit_on_error
from portcast.report.layout import section_files, section_path
from portcast.workflow import PYTHON, as_json
ROOT = Path({str(BUNDLE)!r})
configfile: "config.yaml"
SETTINGS = load_config(config)
include: ROOT / "workflow/rules/common.smk"
include: ROOT / "workflow/rules/measure.smk"

rule study:
    input: stored("suite")
    output: "results/study.txt"
    shell: "cat measurements/suite/* > {{output}} || true"
rule other:
    output: touch("results/other.txt")
    shell: "touch other-running; sleep 1; rm other-running"
rule all:
    default_target: True
    input: "results/study.txt", "results/other.txt", timings()
rule figures:
    input: "results/study.txt"
"""


@pytest.fixture
def start(site):
    (site.folder / "Snakefile").write_text(SNAKEFILE)

    def start(*arguments):
        command = [sys.executable, "-m", "snakemake", "--cores", "8", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(
            command, cwd=site.folder, env=site.environment, start_new_session=True, **pipes
        )

    return start


@pytest.fixture
def run(start):
    def run(*arguments, status=0):
        process = start(*arguments)
        output, _ = process.communicate()
        assert process.returncode == status, output
        return output

    return run


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".snakemake" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths}


def timed(site):
    """What was timed here, without imported records and the shipped recordings."""
    records = read_records(site.store, "suite.timing")
    return [(each["benchmark"], each["device"]) for each in records if each["machine"] == machine_name()]


@pytest.mark.slow
def test_measuring_importing_and_figures(site, run, recorded):
    watch = f"[ ! -e {site.folder}/other-running ] || touch {site.folder}/overlap"
    site.tool("g++", f'{watch}; exec {shutil.which("g++")} "$@"')
    site.benchmark("one")
    site.benchmark("two")
    run()
    first = timed(site)
    assert len(first) == 4
    assert not (site.folder / "overlap").exists()
    assert '"two"' in (site.folder / "results/study.txt").read_text()

    site.benchmark("two", "// refactored")
    site.portcast("import", recorded.out)
    files = snapshot(site.folder)
    assert "rule study" in run("--dry-run", "figures")
    assert snapshot(site.folder) == files
    assert "measure_auto" not in run("figures")
    assert '"workstation"' in (site.folder / "results/study.txt").read_text()

    before = len(timed(site))
    run()
    assert timed(site)[before:] == [("two", "openmp"), ("two", "serial")]
    assert "Nothing to be done" in run()

    run("--forceall")
    run("--delete-all-output")
    assert len(timed(site)) == before + 2 + len(first)


@pytest.mark.slow
def test_records_taken_out_of_the_store_are_timed_again_but_not_by_a_dry_run(site, run):
    site.benchmark("one")
    run()
    shutil.rmtree(site.store)
    files = snapshot(site.folder)
    assert "measure_auto" in run("--dry-run")
    assert snapshot(site.folder) == files
    run()
    assert len(timed(site)) == 2


@pytest.mark.slow
def test_disturbed_timings_are_taken_again_by_the_next_run_and_by_no_other_target(site, run):
    site.benchmark("one")
    site.benchmark("two")
    site.disturb(busy="/two")
    assert re.search(r"2 timings on \S+ were disturbed", run())
    files = snapshot(site.folder)
    assert "measure_auto" in run("--dry-run")
    assert snapshot(site.folder) == files
    assert "measure_auto" not in run("figures")
    run("--report", "report.html")
    assert len(timed(site)) == 4

    site.disturb()
    assert "rule study" in run()
    assert timed(site)[4:] == [("two", "openmp"), ("two", "serial")]
    assert "Nothing to be done" in run()


@pytest.mark.slow
def test_a_killed_run_keeps_its_records_and_a_failure_is_named(site, start, run):
    site.benchmark("one")
    site.benchmark("two", 'while (system("test -e ../../../../go") != 0) system("sleep 0.2"); abort();')
    site.configure(timeout_seconds=60)
    process = start()
    while len(timed(site)) < 2 and process.poll() is None:
        time.sleep(0.2)
    os.killpg(process.pid, signal.SIGKILL)
    (site.folder / "go").touch()
    process.communicate()

    output = run("--nolock", "--rerun-incomplete", status=1)
    assert re.search(r"two \(size 1000, on openmp\) crashed .* See /\S+/two\.log", output)
    assert timed(site) == [("one", "openmp"), ("one", "serial")]


@pytest.mark.slow
def test_a_gpu_that_is_listed_but_does_not_work_is_left_out_of_an_automatic_run(site, run):
    site.benchmark("one")
    site.gpu_tools(["NVIDIA H200"], "NVIDIA H200")
    site.tool("probe", "echo 'driver version is insufficient' >&2; exit 1")
    assert re.search("h200 is left out: its probe failed .*insufficient", run())
    assert ("one", "serial") in timed(site)
    assert ("one", "h200") not in timed(site)


@pytest.mark.parametrize("measure", [{"devices": ["h1000"]}, {"nodes": {"h1000": {}}}])
def test_a_device_that_cannot_be_measured_stops_the_run_before_any_job(measure):
    with pytest.raises(InputError, match=rf"measure\.{next(iter(measure))}: .*allowed: auto, a100"):
        job_asks_for_gpu(load_config({"measure": measure}))


def test_a_parameter_sweep_may_have_nodes_of_its_own():
    settings = load_config({"measure": {"devices": ["H100"], "nodes": {"sweep-mine": {"partition": 2}}}})
    assert job_asks_for_gpu(settings) == {"h100": True}
