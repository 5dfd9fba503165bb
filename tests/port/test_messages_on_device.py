"""Patches of MPI programs: each rank's GPU, and buffers that stay on the device."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from patches import added, profiled

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.port.check.checker import checking
from portcast.port.check.workspace import Subject
from portcast.port.porter import Porter
from portcast.port.steering import Wishes

PROGRAMS = Path(__file__).parent / "libraries"
pytestmark = [
    pytest.mark.usefixtures("gcc_device"),
    pytest.mark.skipif(not shutil.which("mpirun"), reason="it needs libopenmpi-dev and openmpi-bin"),
]
BUILDS = {"halo.c": "mpicc -O2 halo.c -o app", "halo.f90": "mpif90 -O2 halo.f90 -o app"}
TWO_RANKS = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2", "./app"]
ADDRESSES = r"use_device(?:_ptr|_addr)?\((?!a\))|call at_real8"


def program(name, folder, old="", new=""):
    text = (PROGRAMS / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))
    return profiled(folder, BUILDS[name])


def ported(folder, profile, model="openmp", is_aware=True):
    advisor = Advisor(load_config({}), ["h100"], gpu_aware_mpi=is_aware)
    return Porter(advisor, [profile], folder, "h100", Wishes(model=model)).port()


def assert_right(folder, name, diff, model="openmp"):
    with checking(Subject(folder, BUILDS[name], [TWO_RANKS])) as checker:
        result = checker.check(diff, model, only=["host", "gcc"])
    assert [one.status for one in result.steps] == ["passed"] * 2, result.text()


@pytest.mark.quick_cases
@pytest.mark.parametrize(("name", "buffers"), [("halo.c", (4, 4)), ("halo.f90", (3, 4))])
def test_buffers_stay_on_the_device_only_if_the_user_says_that_mpi_takes_them(name, buffers, tmp_path):
    profile = program(name, tmp_path)
    through_host, diff = ported(tmp_path, profile, is_aware=False)
    assert not re.search(ADDRESSES, added(diff))
    for model, count in zip(("openmp", "openacc"), buffers, strict=True):
        port, diff = ported(tmp_path, profile, model)
        assert len(re.findall(ADDRESSES, added(diff))) == count, added(diff)
        assert not port.updates
        assert port.forecast.seconds.transfers < through_host.forecast.seconds.transfers
        assert_right(tmp_path, name, diff, model)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        # An update for this loop would overwrite what arrives.
        (
            "        MPI_Waitall",
            "for (int i = 1; i < 3; i++)\n  g.old[n + i * i] += rand() % 2;\n MPI_Waitall",
        ),
        # The device cannot take this receive, and one wait ends both.
        (
            "        MPI_Waitall",
            "if (count > 1 && MPI_Irecv(g.old, 0, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD, requests))\n"
            "  return 1;\n MPI_Waitall",
        ),
    ],
)
def test_a_receive_that_is_not_safe_on_the_device_keeps_its_updates(old, new, tmp_path):
    diff = ported(tmp_path, program("halo.c", tmp_path, old, new))[1]
    assert diff and "MPI_Irecv(buffer" not in added(diff)
    assert_right(tmp_path, "halo.c", diff)


FOUR_GPUS = """#include <stdio.h>
#include <stdlib.h>
int omp_get_num_devices(void) { return 4; }
int omp_get_num_devices_(void) { return 4; }
int acc_get_num_devices(void) { return 4; }
int acc_get_num_devices_h_(void) { return 4; }
void omp_set_default_device(int number) { exit(40 + number); }
void omp_set_default_device_(int *number) { exit(40 + *number); }
void acc_set_device_num(int number) { exit(40 + number); }
void acc_set_device_num_h_(int *number) { exit(40 + *number); }
"""


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", BUILDS)
def test_each_rank_takes_a_gpu_by_its_number_on_the_node(name, tmp_path):
    profile = program(name, tmp_path)
    for model, choice in (("openmp", "OMP_DEFAULT_DEVICE"), ("openacc", "ACC_DEVICE_NUM")):
        port, diff = ported(tmp_path, profile, model, is_aware=False)
        assert any(choice in one for one in port.notes)
        (folder := tmp_path / f"../{tmp_path.name}{model}").mkdir()
        shutil.copy(tmp_path / name, folder)
        (folder / "gpus.c").write_text(FOUR_GPUS)
        # gfortran takes nvfortran's lines for comments.
        subprocess.run(["patch", "-p1"], input=diff.replace(b"!@acc", b"     "), cwd=folder, check=True)
        subprocess.run(
            [*BUILDS[name].split(), f"-f{model}", "-foffload=disable", "gpus.c"], cwd=folder, check=True
        )
        variables = os.environ | {"SLURM_LOCALID": "0", "MPI_LOCALRANKID": "6"}
        for more, status in (({}, 42), ({choice: "0"}, 0)):
            assert subprocess.run("./app", cwd=folder, env=variables | more, check=False).returncode == status
