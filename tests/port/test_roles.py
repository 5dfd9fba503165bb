"""Error checks, scratch, unusual sums and callees' globals. Each loop says whether it is ported."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
from patches import added, advisor, assert_right, ported, profiled
from test_writer import shaped

from portcast.port.check.checker import checking
from portcast.port.check.on_device import DeviceTarget
from portcast.port.check.workspace import NATIVE, Subject
from portcast.port.edits import pools
from portcast.port.observed import where
from portcast.port.writer import Surveyed, Writer, write_loops
from portcast.profiler.profile.tree import NestTree
from portcast.running.scratch import scratch_for

CASES = Path(__file__).parent / "cases"
COMPILERS = {
    ".c": "gcc -Wall -Wno-unknown-pragmas -Werror",
    ".cpp": "g++ -Wall -Wno-unknown-pragmas -Werror",
    ".f90": "gfortran",
    ".f": "gfortran -std=legacy",
}
MARK = re.compile(r"(?://|!) (?:ported(?: as (?P<form>\w+))?|(?:in (?P<only>\w+) )?stays: (?P<reason>.*))$")
WAYS = pytest.mark.parametrize(
    ("model", "memory"), [("openmp", "explicit"), ("openacc", "explicit"), ("openmp", "unified")]
)
pytestmark = pytest.mark.usefixtures("gcc_device")


def build_of(path):
    return f"{COMPILERS[path.suffix]} -O1 {path.name} -o app -lm"


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    """Gives a program's folder, and the patch of its marked loops."""

    @cache
    def profile(path):
        folder = tmp_path_factory.mktemp(path.stem)
        shutil.copy(path, folder)
        return folder, profiled(folder, build_of(path), "0", every_loop=True)

    @cache
    def surveyed(path, model):
        folder, found = profile(path)
        return Surveyed(found, folder, model)

    def written(path, model, memory):
        folder, found = profile(path)
        lines = enumerate(map(MARK.search, path.read_text().splitlines()), 1)
        marks, tree, options = {(path.name, at): one for at, one in lines if one}, NestTree(found), {}
        for nest in (one for one in found.nests if where(one) in marks):
            options[nest.id] = [shaped(tree, nest, marks[where(nest)]["form"])]
        result = Writer(surveyed(path, model), memory).write(options)
        reasons = {place: error.reason for place, error in result.refused.items()}
        staying = {
            k: v["reason"] for k, v in marks.items() if v["reason"] and v["only"] in (None, model, memory)
        }
        assert result.ported == marks.keys() - staying.keys(), reasons
        assert all(reason in reasons[place] for place, reason in staying.items()), reasons
        assert not any(marks[place]["form"] for place in result.simplified), result.simplified
        return folder, result

    return written


def endings(folder, program, ways, **variables):
    runs = (
        subprocess.run(
            [program, str(way)], cwd=folder, env=os.environ | variables, capture_output=True, timeout=30
        )
        for way in range(ways)
    )
    return [(one.returncode, one.stdout) for one in runs]


@pytest.mark.quick_cases
@WAYS
@pytest.mark.parametrize(
    ("name", "ways"), [("checks.c", 8), ("checks.cpp", 6), ("checks.f90", 7), ("checks.f", 3)]
)
def test_a_failed_check_ends_the_program_with_its_status_and_message(
    write, tmp_path, name, ways, model, memory
):
    path = CASES / "checks" / name
    _, written = write(path, model, memory)
    shutil.copy(path, tmp_path)
    subprocess.run(build_of(path), shell=True, cwd=tmp_path, check=True)
    expected = endings(tmp_path, "./app", ways)
    assert [bool(status) for status, _ in expected] == [False] + [True] * (ways - 1)
    (tmp_path / name).write_bytes(written.patch.files[name])
    subprocess.run(build_of(path), shell=True, cwd=tmp_path, check=True)
    assert endings(tmp_path, "./app", ways) == expected
    subprocess.run(f"{build_of(path)} -f{model} -foffload=disable", shell=True, cwd=tmp_path, check=True)
    with scratch_for(tmp_path, build_of(path), lambda _: None) as scratch:
        plugin = scratch.library("libgomp-plugin-nvptx.so.1", list(NATIVE.glob("device/*")))
        device = {"LD_PRELOAD": str(plugin)} if memory == "explicit" else {}
        assert endings(tmp_path, "./app", ways, OMP_NUM_THREADS="4", **device) == expected
    if memory == "explicit":
        assert_right(write(path, model, memory)[0], build_of(path), written.patch.diff, [["0"]], model)


@pytest.mark.quick_cases(
    "scratch.c-openmp-explicit",
    "allocated.f90-openmp-explicit",
    "scans.c-openmp-explicit",
    "sums.cpp-openmp-explicit",
    "passed.c-openmp-explicit",
)
@WAYS
@pytest.mark.parametrize(
    "path",
    [one for kind in ("scratch", "sums", "passed") for one in sorted((CASES / kind).iterdir())],
    ids=lambda one: one.name,
)
def test_the_patch_gives_the_same_results_on_other_inputs(write, path, model, memory, monkeypatch):
    monkeypatch.setattr(pools, "POOL_BYTES", 1000)  # so that there are several batches
    folder, written = write(path, model, memory)
    assert_right(folder, build_of(path), written.patch.diff, [["0"], ["2"], ["5"]], model, memory)


@pytest.mark.quick_cases
@pytest.mark.parametrize("model", ["openmp", "openacc"])
@pytest.mark.parametrize("language", ["c", "f90"])
def test_a_function_s_copy_reaches_callers_in_other_files(tmp_path, language, model):
    for path in (CASES / "apart").glob("*.[ch]" if language == "c" else "*.f90"):
        shutil.copy(path, tmp_path)
    build = f"{COMPILERS['.' + language]} -O1 gas.{language} main.{language} -o app -lm"
    profile = profiled(tmp_path, build, every_loop=True)
    (nest,) = (one for one in profile.nests if one.file.startswith("main"))
    written = write_loops(Surveyed(profile, tmp_path, model), [nest.id])
    assert written.ported, written.refused
    assert_right(tmp_path, build, written.patch.diff, [[]], model)
    for name, content in written.patch.files.items():
        (tmp_path / name).write_bytes(content)
    subprocess.run(f"{build} -f{model} -foffload=disable", shell=True, cwd=tmp_path, check=True)
    failed = subprocess.run(["./app", "fail"], cwd=tmp_path, capture_output=True, text=True)
    assert (failed.returncode, failed.stdout.split()) == (5, ["density", "-2.0"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "adds", "note"),
    [
        ("guard_exit.c", "reduction(min: failure)", ""),
        ("complex_sum.cpp", "reduction(+: overlap_real, overlap_imag)", ""),
        ("automatic_array.f90", "map(alloc: fall_pool)", "a `fall` of `nz` elements"),
    ],
)
def test_the_advised_loop_is_ported(tmp_path, name, adds, note):
    path = Path(shutil.copy(CASES / "constructs" / name, tmp_path))
    port, diff = ported(tmp_path, profiled(tmp_path, build_of(path)))
    assert port.share_of_advised > 0.9 and adds in added(diff), port.left
    assert note in " ".join(port.notes)
    with checking(Subject(tmp_path, build_of(path), [["./app"]])) as checker:
        result = checker.check(
            diff, "openmp", DeviceTarget(advisor().devices["h100"]), only=("gcc", "device")
        )
    assert result.steps[0].status == "passed" and result.verdict != "failed", result.text()


@pytest.mark.slow
def test_a_warning_keeps_its_loop_on_the_host_and_is_named(tmp_path):
    path = Path(shutil.copy(CASES / "constructs/error_branch.cpp", tmp_path))
    port, diff = ported(tmp_path, profiled(tmp_path, build_of(path)))
    assert (diff, port.left[0].reason) == (b"", "error_branch.cpp:10 does input or output")
