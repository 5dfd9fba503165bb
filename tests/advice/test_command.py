"""`portcast advise` as users run it: the screen, the JSON, and bad input."""

import json

import pytest
from typer.testing import CliRunner

from portcast.advice.advisor import Question
from portcast.advice.text.screen import screen
from portcast.cli import app
from portcast.errors import InputError
from portcast.paths import BUNDLE
from portcast.profiler.profile import write_profile


@pytest.fixture
def saved(stencil, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_profile(stencil.profile(), tmp_path / "p.json")
    return tmp_path / "p.json"


def test_json_is_the_profile_and_the_fixed_fields(portcast, saved):
    done = portcast(
        "advise", saved, "--json", "--device", "V100,h100", "--target-speedup", 5, "--html", "a.html"
    )
    advice, profile = json.loads(done.stdout), json.loads(saved.read_text())
    assert {key: advice[key] for key in profile} == profile
    assert set(advice["devices"]) == {"v100", "h100"}
    for device in advice["devices"].values():
        assert device.keys() >= {
            "speedup",
            "low",
            "high",
            "speedup_all_cores",
            "speedup_copy_each_call",
            "basis",
        }
        assert device["offloaded"][0].keys() >= {"file", "line", "speedup", "bound_by"}
        assert device["target"]["reachable"] is advice["target"]["reachable"] is True
    assert (saved.parent / "a.html").exists()


def test_from_a_build_to_advice(portcast):
    done = portcast(
        "advise", "--build", "make", "--", "./soil", 400, 3, cwd=BUNDLE / "examples/soil", fresh=True
    )
    assert done.stdout.startswith("Do not port (speedup 1, nothing offloaded)"), done.stderr
    assert "soil.f90:50" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--device", "h9000"], r"unknown device 'h9000' \(known: .*h100"),
        (["--device", "openmp"], "no data sheet"),
        *((["--target-speedup", bad], "must be a positive number") for bad in ("0", "-2", "nan", "inf")),
        (["--size", "-1"], "must be a positive number"),
        (["--size", "100"], "needs its problem size"),
        (["--assume-parallel", "a.c"], "takes FILE:LINE"),
        (["--assume-parallel", "a.c:13"], r"no loop of the profile starts at a.c:13 \(it has src/a.c:12"),
        (["--html", "p.json"], "not a page of advice"),
        (["--build", "exit 1", "--size", "9"], "needs two or more sizes"),
        (["--sizes", "1,2"], "--sizes needs --build"),
        (["--build", "exit 1", "--sizes", "1,2"], "needs {size} in the run"),
        (["--build", "exit 1", "{size}"], "needs --sizes"),
        (["--build", "make N={size}", "--sizes", "1,2", "{size}"], "builds once"),
        *(
            (["--build", "exit 1", "--sizes", sizes, "{size}"], message)
            for sizes, message in [
                ("1,000,2,000", "without thousands separators, not `000`"),
                ("200,-4", "not `-4`"),
                ("200,2e2", "different sizes"),
                ("200", "2 to 20"),
            ]
        ),
        *((["--price", bad], "as in kwh=0.25") for bad in ("kwh=0,25", "gas=1", "0.25", "kwh=-1")),
        (["--run-hours", "0"], "must be a positive number"),
        (["--sarif", "p.json"], "not a SARIF log"),
        (["--sarif", "out", "--html", "./out"], "the same file"),
        (["missing.json"], "cannot read missing.json"),
    ],
)
def test_bad_options_name_the_cause(saved, arguments, message):
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, ["advise", "p.json", *arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged or is not JSON"),
        (lambda text: '{"name": "other"}', "not a portcast profile"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "format 99, newer"),
        (lambda text: text.replace('"time_share": 0.6', '"time_share": 6'), "time_share"),
    ],
)
def test_bad_profiles_name_the_cause(saved, change, message):
    saved.write_text(change(saved.read_text()))
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(app, ["advise", "p.json"], catch_exceptions=False)


def test_the_programs_own_config_file_is_no_obstacle(portcast, saved):
    (saved.parent / "config.yaml").write_text("time_step: 0.1\n")
    done = portcast("advise", saved, "--device", "v100")
    assert (done.returncode, "using the default settings" in done.stderr) == (0, True)
    refused = portcast("advise", saved, "--configfile", "config.yaml")
    assert (refused.returncode, refused.stdout) == (2, "")


@pytest.mark.parametrize("width", [80, 100])
def test_the_answer_loops_and_devices_of_a_large_program_fit_one_screen(made, advisor, width):
    program = made(**{f"field_{number}": 8_000_000 for number in range(40)})
    steps = program.loop("serial", 0.99, 100)
    for name in program.arrays:
        nest = program.loop("parallel", 0.99 / 40, 1_000_000, steps, reads=[name], writes=[name])
        nest.file = f"src/physics/hydrodynamics/{name}_reconstruction.f90"
    lines = screen(advisor.advise([program.profile(cpu_seconds=100)], Question()), width=width).splitlines()
    assert "production runs" in lines[0]
    assert next(at for at, line in enumerate(lines) if line.startswith("Rule:")) < 40
    assert max(map(len, lines)) <= width
    assert any(" offloaded; --html" in line for line in lines)
    assert any(line.startswith("field_0_reconstruction.f90:11 ") for line in lines)


def test_names_reach_the_terminal_as_text(stencil, advisor):
    stencil.nests[1].file = "[red]\x1b[2Ja.c"
    text = screen(advisor.advise([stencil.profile()], Question(), ["v100"]))
    assert "[red] [2Ja.c:11" in text
    assert "\x1b" not in text
