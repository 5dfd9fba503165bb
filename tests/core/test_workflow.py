"""Settings, `portcast init` and the planning of jobs."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pytest
import yaml

from portcast.config import Config, load_config
from portcast.errors import InputError
from portcast.measure.plan import PROFILE_BATCHES, profile_batches
from portcast.paths import BUNDLE
from portcast.suite.catalogue import BENCHMARKS, load_benchmarks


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


def test_only_the_users_own_programs_use_the_users_compile_cache(tmp_path, snakemake):
    (tmp_path / "mine.yaml").write_text("programs: {mine: {folder: ., build: make, run: ./mine}}")
    targets = ["results/profiles/dot", "results/advice/profiles/mine", "results/advice/profiles/waves"]
    plan = snakemake(
        tmp_path, *targets, "--dry-run", "--printshellcmds", "--configfile", tmp_path / "mine.yaml"
    )
    commands = re.findall(
        r"(?:PORTCAST_CACHE_(\S+) )?\S+ \S+/scripts/(\w+).py .*logs/\S+/([a-z]+)", plan.stdout
    )
    assert set(commands) == {
        ("GB=0", "profile_benchmark", "benchmarks"),
        ('DIR="$PWD"/results/build', "advice_profile", "waves"),
        ("", "advice_profile", "mine"),
    }


def test_a_benchmark_is_profiled_in_one_batch_whichever_others_are_chosen(tmp_path):
    shutil.copy(BENCHMARKS / "dot.cpp", tmp_path / "mine.cpp")
    every = load_benchmarks(tmp_path)
    batches = {name: [one.name for one in batch] for name, batch in profile_batches(every.values()).items()}
    assert sorted(name for batch in batches.values() for name in batch) == sorted(every)
    assert len(batches) == PROFILE_BATCHES + 1
    assert ["mine"] in batches.values()
    (alone,) = profile_batches([every["dot"]])
    assert "dot" in batches[alone]


@pytest.mark.parametrize(("given", "is_kept"), [([], False), (["--max-jobs-per-timespan", "5/1m"], True)])
def test_only_a_limit_on_starts_that_the_user_set_is_kept(tmp_path, given, is_kept):
    (tmp_path / "Snakefile").write_text(
        "from portcast.workflow import drop_default_rate_limit\n"
        "onstart:\n"
        "    assert workflow.scheduler.job_rate_limiter\n"
        "    drop_default_rate_limit(workflow)\n"
        "    print(bool(workflow.scheduler.job_rate_limiter))\n"
        "rule:\n"
        "    output: touch('made')\n"
    )
    command = [sys.executable, "-m", "snakemake", "--cores", "1", *given]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == f"{is_kept}\n"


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
