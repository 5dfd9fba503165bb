"""Array syntax and standard algorithms, in programs whose lines say whether they are to be ported."""

import re
import shutil
from functools import cache
from pathlib import Path

import pytest
from patches import added, assert_right, ported, profiled

from portcast.forecast.mappings import plain
from portcast.port.observed import where
from portcast.port.writer import Surveyed, Writer
from portcast.profiler.profile.tree import NestTree

PROGRAMS = Path(__file__).parent / "syntax"
BUILDS = {
    "masks": "gfortran -O1 masks.f90 -o app",
    "functions": "gfortran -O1 functions.f90 -o app",
    "algorithms": "g++ -std=c++20 -O1 -Wall -Wno-unknown-pragmas -Werror algorithms.cpp -o app",
}
MARK = re.compile(r"(?:!|//) (?:ported|stays: (.*))$")
WAYS = [("openmp", "explicit"), ("openacc", "explicit"), ("openmp", "unified")]
pytestmark = pytest.mark.usefixtures("gcc_device")


def marks(name):
    """Each marked line, with the reason why it stays, or None."""
    (path,) = (PROGRAMS / name).iterdir()
    found = enumerate(map(MARK.search, path.read_text().split("\n")), 1)
    return {(path.name, number): mark[1] for number, mark in found if mark}


@cache
def surveyed(name, model):
    return Surveyed(profile_of(name), PROGRAMS / name, model)


@cache
def profile_of(name):
    return profiled(PROGRAMS / name, BUILDS[name], every_loop=True)


@cache
def written(name, model, memory):
    """Bytes are made dear, so that these short arrays are held on the device as long ones would be."""
    tree, marked = NestTree(profile_of(name)), marks(name)
    options = {one.id: [plain(tree, one)] for one in tree.nests.values() if where(one) in marked}
    writer = Writer(surveyed(name, model), memory, seconds=lambda one: 1e-5 * (one.times + one.total_bytes))
    return writer.write(options)


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_each_line_is_ported_or_left_for_its_reason(name, model):
    result, expected = written(name, model, "explicit"), marks(name)
    reasons = {place: error.reason for place, error in result.refused.items()}
    assert result.ported == {place for place, reason in expected.items() if reason is None}, reasons
    for place in expected.keys() - result.ported:
        assert expected[place] in reasons[place]


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize(("model", "memory"), WAYS)
def test_the_patch_gives_the_same_results_on_another_input(name, model, memory):
    diff = written(name, model, memory).patch.diff
    assert_right(PROGRAMS / name, BUILDS[name], diff, [[], ["more"]], model, memory)


def test_a_where_is_one_kernel_unless_its_elements_meet_and_it_keeps_its_comments():
    code = added(written("masks", "openmp", "explicit").patch.diff)
    assert code.count("contiguous :: arm(:)") == 2
    assert (
        "! This changes the mask." in written("masks", "openmp", "explicit").patch.files["masks.f90"].decode()
    )


@pytest.mark.slow
def test_an_array_valued_function_is_ported_with_the_statements_that_call_it(tmp_path):
    build = "gfortran -O2 array_function.f90 -o app"
    shutil.copy(PROGRAMS / "array_function.f90", tmp_path)
    port, diff = ported(tmp_path, profiled(tmp_path, build))
    assert {one.line for one in port.ported} >= {13, 25, 26}, port.left
    assert added(diff).count("map(alloc: slope_result)") == 2
    assert "update" not in added(diff)
    assert_right(tmp_path, build, diff)
