"""The examples: advised on, ported in both models and checked at two sizes."""

import json
import random
import re
import shutil
from functools import partial

import pytest
import yaml
from times import counted_profile

from mutants import mutants
from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.port.check import hosted
from portcast.port.check.checker import check, checking
from portcast.port.check.options import split_runs
from portcast.port.check.workspace import Subject
from portcast.port.porter import Porter
from portcast.port.steering import Wishes
from portcast.profiler.passes import built
from portcast.profiler.profile import read_profile, write_profile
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
                # Soil's time goes to divisions that wait for each other, which no count shows.
                take = profiler.profile if name == "soil" else partial(counted_profile, profiler)
                write_profile(take([entry["run"], *ARGUMENTS[name].split()]), path)
        return path

    return path_of


@pytest.fixture
def port(portcast, profile_of, tmp_path):
    def run(name, *options):
        arguments = [profile_of(name), "--device", "h100", "-o", tmp_path / "port.diff", *options]
        return portcast("port", *arguments, cwd=EXAMPLES / name), tmp_path / "port.diff"

    return run


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
@pytest.mark.parametrize("name", ["waves", "stars", "argon", "flood", "aquifer"])
def test_an_example_is_ported_and_passes(gcc_device, profile_of, monkeypatch, name, model):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)  # its builds take as long as all the rest
    entry, advisor = ENTRIES[name], Advisor(load_config({}), ["h100"])
    result, diff = Porter(
        advisor, [read_profile(profile_of(name))], EXAMPLES / name, "h100", Wishes(model)
    ).port()
    assert result.share_of_advised >= 0.9, result.left
    first, second = entry["check"]
    commands = split_runs([first, MPIRUN * (name == "flood") + second])
    found = check(Subject(EXAMPLES / name, entry["build"], commands), diff, model)
    assert (found.verdict, found.copies_checked) == ("passed", True), found.text()


def test_the_command_checks_every_run_in_every_way(gcc_device, port):
    done, _ = port("waves", "--also", "./waves 333 50", "--json")
    result = json.loads(done.stdout)
    assert (result["check"]["verdict"], "GCC" in result["flags"]) == ("passed", True), result["check"]
    assert result["check"]["commands"] == ["./waves 700 200", "./waves 333 50"]
    assert [step["name"] for step in result["check"]["steps"]][:5] == [
        "host",
        "gcc",
        "races",
        "clang",
        "device",
    ]


@pytest.mark.slow
def test_soil_gets_no_patch_and_a_reason(port):
    done, diff = port("soil", "--check")
    assert (done.returncode, diff.exists()) == (0, False)
    assert "No patch" in done.stdout and "by a later iteration" in " ".join(done.stdout.split())


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_a_seeded_few_mutants_are_caught(gcc_device, port, model):
    diff = port("aquifer", "--no-check", "--model", model)[1].read_bytes()
    damaged = list(mutants(diff, model))
    assert {one.kind for one in damaged} >= {"clause", "section", "tofrom"}
    # A sum always needs its clause, and an array that is one short is overrun by a kernel.
    sums = [one for one in damaged if one.part.startswith("reduction")]
    regions = [one for one in damaged if one.kind == "section" and re.match(r"(target )?data", one.directive)]
    draw = random.Random(model)
    with checking(Subject(EXAMPLES / "aquifer", "make", [["./aquifer", "16"]])) as checker:
        for one in draw.sample(sums, 1) + draw.sample(regions, 2):
            assert checker.check(one.diff, model, only=["gcc", "races"]).verdict == "failed", one.part


@pytest.mark.slow
def test_a_sum_of_floats_in_another_order_passes(gcc_device, portcast, tmp_path):
    shutil.copytree(EXAMPLES / "waves", tmp_path, dirs_exist_ok=True)
    source = tmp_path / "waves.c"
    source.write_text(
        source.read_text().replace("double sum", "float sum").replace("* field[at];", "* field[at] + 0.1f;")
    )
    options = ["--device", "h100", "-o", "port.diff"]
    done = portcast("port", "--build", "make", *options, "--", "./waves", 700, 200, cwd=tmp_path)
    assert done.stdout.startswith("This patch passed its check"), done.stdout + done.stderr
    assert "as far as other rounding moves" in " ".join(done.stdout.split())
    assert b"reduction(+: sum)" in (tmp_path / "port.diff").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--no-check", "--also", "./a 3"], "take out --no-check"),
        (["--ignore", "("], "regular expression"),
        (["--check", "--also", "./a 'b"], "No closing quotation"),
        (["--check", "--also", " "], "is empty"),
        (["--check", "--tolerance", "nan"], "out of range"),
        (["--check", "--absolute-tolerance", "-1"], "out of range"),
    ],
)
def test_bad_options_are_refused_before_anything_runs(portcast, tmp_path, options, message):
    done = portcast("port", "missing.json", "-o", "port.diff", *options, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
