import shutil
import subprocess
from pathlib import Path

import pytest

from portcast.profiler.passes import built

PROGRAMS = Path(__file__).parent / "programs"


@pytest.fixture(scope="session")
def programs():
    return PROGRAMS


@pytest.fixture(scope="session")
def needs():
    def check(*names):
        for name in names:
            if not shutil.which(name):
                pytest.skip(f"{name} is not installed")

    return check


@pytest.fixture
def mpi(needs, monkeypatch, tmp_path_factory):
    """`mpicc` and `mpirun` work, also as root and on few cores."""
    needs("mpicc", "mpirun")
    empty = b"#include <mpi.h>\nint main(void) { return MPI_Finalize(); }"
    probe = tmp_path_factory.mktemp("mpi") / "probe"
    if subprocess.run(["mpicc", "-x", "c", "-", "-o", probe], input=empty).returncode:
        pytest.skip("mpicc cannot link here: the system's MPI does not suit the GCC on PATH")
    for name in ("ALLOW_RUN_AS_ROOT", "ALLOW_RUN_AS_ROOT_CONFIRM", "MCA_rmaps_base_oversubscribe"):
        monkeypatch.setenv(f"OMPI_{name}", "1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")


@pytest.fixture
def profile_of(tmp_path):
    """Write the files, build them and profile `./app`, listing every loop unless told otherwise."""

    def profile(files, build="gcc -O2 app.c -o app -lm", command=("./app",), every_loop=True):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        with built(build, tmp_path) as profiler:
            return profiler.profile(command, every_loop=every_loop)

    return profile


@pytest.fixture(scope="session")
def marked():
    """The outermost loop or nest at the line of `text` that holds `mark`."""

    def find(records, text, mark):
        (line,) = [number for number, content in enumerate(text.splitlines(), 1) if mark in content]
        return next(record for record in records if record.line == line)

    return find
