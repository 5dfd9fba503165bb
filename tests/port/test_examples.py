"""The examples: advised on, ported in both models and checked at two sizes."""

import json
import re
import shutil

import pytest
import yaml
from portcast.port.check.of_port import split_runs

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.port.check import hosted
from portcast.port.check.checker import check
from portcast.port.check.workspace import Subject
from portcast.port.porter import make_port
from portcast.profile.format import read_profile, write_profile
from portcast.profiler.passes import built
from portcast.studies.advice.plan import EXAMPLES

ENTRIES = yaml.safe_load((EXAMPLES / "programs.yaml").read_bytes())
MPIRUN = "mpirun --allow-run-as-root --oversubscribe -n 2 "
# Shorter than the examples' own runs, and still worth porting.
ARGUMENTS = {
    "waves": "700 200",
    "stars": "3000 4",
    "soil": "400 3",
    "argon": "9 10",
    "flood": "400 50",
    "aquifer": "56",
}


@pytest.fixture(scope="module")
def profile_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")

    def path_of(name):
        entry, path = ENTRIES[name], folder / f"{name}.json"
        for program, package in entry.get("needs", {}).items():
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed: apt-get install {package}")
        if not path.exists():
            with built(entry["build"], EXAMPLES / name) as profiler:
                write_profile(profiler.profile([entry["run"], *ARGUMENTS[name].split()]), path)
        return path

    return path_of


@pytest.fixture
def port(portcast, profile_of, tmp_path):
    def run(name, *options):
        arguments = [profile_of(name), "--device", "h100", "-o", tmp_path / "port.diff", *options]
        return portcast("port", *arguments, cwd=EXAMPLES / name), tmp_path / "port.diff"

    return run


@pytest.mark.parametrize("model", ["openmp", "openacc"])
@pytest.mark.parametrize("name", ["waves", "stars", "argon", "flood", "aquifer"])
def test_an_example_is_ported_and_passes(gcc_device, profile_of, monkeypatch, name, model):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)  # its builds take as long as all the rest
    entry, advisor = ENTRIES[name], Advisor(load_config({}), ["h100"])
    result, patch = make_port(advisor, read_profile(profile_of(name)), EXAMPLES / name, "h100", model)
    assert result.share_of_advised >= 0.9, result.left
    first, second = entry["check"]
    commands = split_runs([first, MPIRUN * (name == "flood") + second])
    found = check(Subject(patch.diff, model, EXAMPLES / name, entry["build"], commands))
    assert (found.verdict, found.copies_checked) == ("passed", True), found.text()


def test_the_command_checks_every_run_in_every_way(gcc_device, port):
    done, _ = port("waves", "--check", "--also", "./waves 333 50", "--json")
    result = json.loads(done.stdout)
    assert (result["check"]["verdict"], "GCC" in result["flags"]) == ("passed", True), result["check"]
    assert result["check"]["commands"] == ["./waves 700 200", "./waves 333 50"]
    assert [step["name"] for step in result["check"]["steps"]][:4] == ["host", "gcc", "clang", "device"]


def test_soil_gets_no_patch_and_a_reason(port):
    done, diff = port("soil", "--check")
    assert (done.returncode, diff.exists()) == (0, False)
    assert "No patch" in done.stdout and "by a later iteration" in " ".join(done.stdout.split())


def test_waves_without_one_of_its_updates_fails(gcc_device, port):
    _, diff = port("waves")
    damaged, count = re.subn(rb"#pragma omp target update to", b"//", diff.read_bytes(), count=1)
    commands = split_runs(ENTRIES["waves"]["check"][:1])
    result = check(Subject(damaged, "openmp", EXAMPLES / "waves", "make", commands))
    assert (count, result.verdict, result.steps[-1].separate_memory) == (1, "failed", True)


def test_a_failed_check_ends_with_status_1_and_keeps_the_patch(gcc_device, portcast, tmp_path):
    # On four threads, a long sum of floats is rounded differently.
    shutil.copytree(EXAMPLES / "waves", tmp_path, dirs_exist_ok=True)
    source = tmp_path / "waves.c"
    source.write_text(
        source.read_text().replace("double sum", "float sum").replace("* field[at];", "* field[at] + 0.1f;")
    )
    options = ["--device", "h100", "-o", "port.diff", "--check", "--tolerance", "1e-5"]
    done = portcast("port", "--build", "make", *options, "--", "./waves", 700, 200, cwd=tmp_path)
    assert (done.returncode, (tmp_path / "port.diff").exists()) == (1, True), done.stdout + done.stderr
    assert "It passes on one thread" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--also", "./a 3"], "add --check"),
        (["--check", "--also", "./a 'b"], "No closing quotation"),
        (["--check", "--also", " "], "is empty"),
        (["--check", "--tolerance", "nan"], "out of range"),
        (["--check", "--absolute-tolerance", "-1"], "out of range"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(portcast, tmp_path, options, message):
    done = portcast("port", "missing.json", "-o", "port.diff", *options, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
