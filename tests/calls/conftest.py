import os
import subprocess
from functools import cache, partial
from pathlib import Path

import pytest
from times import counted_profile

from portcast.advice.advisor import Advisor, Question
from portcast.config import Config
from portcast.profiler.passes import built

PROGRAMS = Path(__file__).parent / "programs"
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}


@cache
def _links(compiler, libraries):
    line = f"{compiler} -x c - -o {os.devnull} {libraries}"
    return not subprocess.run(line, shell=True, input=b"int main(void) {}", capture_output=True).returncode


@pytest.fixture(scope="session")
def profiled():
    """`profiled(build, *commands)` builds one of `programs/` and profiles each command, once.

    With `counted=True`, the times follow from the counts.
    """

    @cache
    def profile(build, *commands, sizes=None, counted=False):
        compiler, *words = build.split()
        libraries = " ".join(word for word in words if word.startswith("-l"))
        if not _links(compiler, libraries):
            pytest.skip(f"{compiler} {libraries} cannot link here: .ci/run lists the packages")
        with pytest.MonkeyPatch.context() as patch, built(f"{build} -o app", PROGRAMS) as profiler:
            for name, value in MPI_SETTINGS.items():
                patch.setenv(name, value)
            take = partial(counted_profile, profiler) if counted else profiler.profile
            found = [
                take(command.split(), every_loop=True, size=size)
                for command, size in zip(commands, sizes or [None] * len(commands), strict=True)
            ]
        return found if len(found) > 1 else found[0]

    return profile


@pytest.fixture(scope="session")
def algebra_sizes(profiled):
    sizes = (8, 12, 16, 32)
    return profiled(
        "g++ -O2 algebra.cpp -llapacke -lblas", *(f"./app {n}" for n in sizes), sizes=sizes, counted=True
    )


@pytest.fixture(scope="session")
def at():
    """The records at the line of a program whose comment is `label`."""

    def find(records, file, label):
        lines = (PROGRAMS / file).read_text().splitlines()
        (line,) = [n for n, text in enumerate(lines, 1) if text.endswith((f"// {label}", f"! {label}"))]
        return [record for record in records if (record.file, record.line) == (file, line)]

    return find


@pytest.fixture(scope="session")
def advise(tmp_path_factory):
    """`advise(profile)` is the advice for one device."""
    store = tmp_path_factory.mktemp("store")

    @cache
    def advisor(store, gpu_aware_mpi):
        return Advisor(Config(store=store), ["h100", "mi300x", "mi300a"], gpu_aware_mpi=gpu_aware_mpi)

    def ask(*profiles, device="h100", store=store, gpu_aware_mpi=False, **question):
        return advisor(store, gpu_aware_mpi).advise(profiles, Question(**question), [device])

    return ask
