import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from portcast.config.measure import Nodes
from portcast.measure.resources import whole_node_resources
from portcast.paths import BUNDLE

H100 = "NVIDIA H100 80GB HBM3"
MEASURED = "results/sections/measured.json"
NAMESPACES = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child"]


def workflow(site, profile, *arguments):
    command = [sys.executable, "-m", "snakemake", "-s", BUNDLE / "Snakefile", "-d", site.folder, *arguments]
    site.environment["PORTCAST_DATA_MIRROR"] = str(site.folder / "no-mirror")
    return [
        *command,
        "--configfile",
        site.folder / "config.yaml",
        "--profile",
        BUNDLE / "workflow/profiles" / profile,
    ]


@pytest.mark.slow
def test_the_workflow_finishes_through_real_slurm(site):
    for program in ("slurmctld", "slurmd", "sbatch", "munged", "ip"):
        if not shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin"):
            pytest.skip(f"Slurm is missing ({program} is not installed); .ci/slurm installs it")
    if subprocess.run([*NAMESPACES, "true"], capture_output=True).returncode:
        pytest.skip("Slurm is kept on loopback by a network namespace, and making one is not allowed here")

    site.gpu_tools([H100], H100)
    site.benchmark("one")
    site.benchmark("two")
    nodes = {"partition": "cards", "constraint": "hopper", "gpu_model": "h100-80gb"}
    site.configure(devices=["openmp", "h100"], nodes={"h100": nodes})
    without_accounting = ["--slurm-status-command", "squeue", "--slurm-no-account"]
    impatient = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
    command = workflow(
        site,
        "slurm",
        MEASURED,
        "results/profiles/one",
        "results/profiles/two",
        *without_accounting,
        *impatient,
        "--default-resources",
        "slurm_partition=main",
    )
    cluster = ["sh", Path(__file__).with_name("slurm_cluster.sh"), site.folder / "slurm"]
    run = subprocess.run(
        [*NAMESPACES, *cluster, *command], env=site.environment, capture_output=True, text=True, timeout=900
    )
    assert run.returncode == 0, run.stdout + run.stderr

    lines = (site.folder / "slurm/jobs.txt").read_text().splitlines()
    jobs = {job["Comment"]: job for job in (dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines)}
    host, gpu = jobs["rule_measure_openmp"], jobs["rule_measure_h100"]
    assert {job["JobState"] for job in jobs.values()} == {"COMPLETED"}
    assert (
        host["OverSubscribe"]
        == gpu["OverSubscribe"]
        == "NO"
        != jobs["rule_measured_speedups"]["OverSubscribe"]
    )
    assert (gpu["Partition"], gpu["Features"], host["Partition"]) == ("cards", "hopper", "main")
    assert re.fullmatch(r"gres.gpu.h100-80gb.1", gpu["TresPerNode"])
    assert (site.folder / "visible").read_text() == "0\n"  # Slurm's choice reached the program
    assert "TresPerJob" not in host and "TresPerNode" not in host
    assert host["MinMemoryNode"] == gpu["MinMemoryNode"] == "0"  # all that the node has
    ordinary = jobs["rule_measured_speedups"]
    assert (ordinary["TimeLimit"], ordinary["MinMemoryNode"]) == ("00:30:00", "4000M")
    assert sum("profile_benchmark" in line for line in lines) == 2

    timings = site.timings()
    timings = timings[timings["benchmark"] == "one"].set_index("device")
    assert sorted(timings.index) == ["h100", "openmp", "serial"]
    assert timings.loc["openmp", "threads"] == len(os.sched_getaffinity(0))


@pytest.mark.slow
def test_the_generic_profile_submits_and_follows_jobs(site):
    site.benchmark("one")
    site.configure(
        devices=["serial"], nodes={"serial": {"partition": "short", "minutes": 90, "processors": 2}}
    )
    site.tool(
        "qsub", f'echo "$@" >> {site.folder}/asked; for last; do :; done; sh "$last" >&2 && echo 7.server'
    )
    site.tool("qstat", "echo '    job_state = F'; echo '    Exit_status = 0'")
    site.environment["PORTCAST_SCHEDULER"] = "pbs"
    command = workflow(site, "generic", MEASURED, "--seconds-between-status-checks", "1")
    command += ["--default-resources", "slurm_account=x"]
    run = subprocess.run(command, env=site.environment, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stderr
    asked = (site.folder / "asked").read_text()
    assert "-l select=1:ncpus=2 -l walltime=01:30:00 -l place=excl -q short -A x" in asked
    assert "-l select=1:ncpus=1:mem=4000mb -l walltime=00:30:00 -A x" in asked
    assert len(site.timings()) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "tools", "answer", "asking_seconds"),
    [("pbs", "qsub qstat qdel", "7", 0), ("lsf", "bsub bjobs bkill", "Job <7> is submitted", 60)],
    ids=["PBS, between two questions", "LSF, while its status is asked for"],
)
def test_ctrl_c_cancels_the_jobs_even_on_a_slow_server(site, name, tools, answer, asking_seconds):
    submit, status, cancel = tools.split()
    site.benchmark("one")
    site.tool(submit, f"echo '{answer}'")
    site.tool(status, f"touch {site.folder}/waiting; sleep {asking_seconds}")
    site.tool(cancel, f'sleep 2.5; echo "$@" > {site.folder}/cancelled')  # Snakemake waits for 2 s
    site.environment["PORTCAST_SCHEDULER"] = name
    with subprocess.Popen(
        workflow(site, "generic", "measure_auto", "--seconds-between-status-checks", "3"),
        start_new_session=True,
        env=site.environment,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background run ignores it
    ) as run:
        while not (site.folder / "waiting").exists():
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.1)
        time.sleep(1)
        os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        said = run.stderr.read()  # the cancel command holds it open until it ends
    assert (site.folder / "cancelled").exists(), said
    assert (site.folder / "cancelled").read_text() == "7\n"


def scheduler(site, name, *arguments):
    command = [sys.executable, "-m", "portcast.measure.scheduler", *arguments]
    environment = site.environment | {
        "PORTCAST_SCHEDULER": name,
        "PORTCAST_SUBMIT_OPTIONS": "-P 'my project'",
    }
    return subprocess.run(command, cwd=site.folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(("model", "gpu"), [(None, "num=1"), ("A100-80GB", "num=1:gmodel=A100-80GB")])
def test_lsf_is_asked_for_a_whole_node_and_one_gpu(site, model, gpu):
    resources = whole_node_resources(Nodes(partition="cards", constraint="hopper", gpu_model=model), gpu=True)
    (site.folder / "job.sh").write_text(
        f"#!/bin/sh\n# properties = {json.dumps({'threads': 1, 'resources': resources})}\n"
    )
    site.tool("bsub", "printf '%s|' \"$@\" > asked; echo 'Job <42> is submitted to queue <cards>.'")
    assert scheduler(site, "lsf", "submit", "job.sh").stdout == "42\n"
    expected = f"-n|1|-W|60|-R|select[hopper] span[hosts=1]|-gpu|{gpu}|-x|-q|cards|-P|my project|job.sh|"
    assert (site.folder / "asked").read_text().endswith(expected)


@pytest.mark.parametrize(("name", "tool", "answer"), [("pbs", "qsub", "7"), ("lsf", "bsub", "Job <7>")])
def test_a_rule_without_a_run_time_gets_the_queues(site, name, tool, answer):
    (site.folder / "job.sh").write_text('#!/bin/sh\n# properties = {"threads": 1, "resources": {}}\n')
    site.tool(tool, f"echo \"$@\" > asked; echo '{answer}'")
    assert scheduler(site, name, "submit", "job.sh").stdout == "7\n"
    assert not re.search("walltime| -W ", (site.folder / "asked").read_text())


@pytest.mark.parametrize(
    ("name", "tool", "answer", "status"),
    [
        ("pbs", "qstat", "echo 'job_state = Q'", "running"),
        ("pbs", "qstat", "[ $1 = -x ] || exit 35; echo 'job_state = F'; echo 'Exit_status = -29'", "failed"),
        ("pbs", "qstat", "echo 'qstat: cannot connect to server' >&2; exit 1", "running"),
        ("pbs", "qstat", "echo 'qstat: Unknown Job Id 7' >&2; exit 153", "success"),
        ("lsf", "bjobs", "echo PEND", "running"),
        ("lsf", "bjobs", "echo EXIT", "failed"),
        ("lsf", "bjobs", "echo DONE", "success"),
    ],
)
def test_job_states(site, name, tool, answer, status):
    site.tool(tool, answer)
    assert scheduler(site, name, "status", "7").stdout == f"{status}\n"
