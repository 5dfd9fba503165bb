"""Shared by the tests of the writer: a program's advised patch, and its check."""

import os
import shutil
from functools import cache

import pytest
from times import counted_profile

from portcast.advice.advisor import Advisor
from portcast.config import load_config
from portcast.port.check.checker import checking
from portcast.port.check.workspace import Subject
from portcast.port.porter import Porter
from portcast.port.steering import Wishes
from portcast.profiler.passes import built
from portcast.profiler.profile import PORTABLE

BATCHES = range(int(os.environ.get("PORTCAST_PORTED_BATCHES", "1")))  # more, for a longer search


@cache
def advisor(device="h100"):
    return Advisor(load_config({}), [device])


def profiled(folder, build, *arguments, **options):
    if not shutil.which(compiler := build.split()[0]):
        pytest.skip(f"{compiler} is not installed")
    with built(build, folder) as profiler:
        return counted_profile(profiler, ["./app", *arguments], **options)


def profiled_loops(path, code, size):
    """Write a generated program. Gives its build, its profile, its marked lines and their portable nests."""
    path.write_text(code)
    build = f"{'gcc' if path.suffix == '.c' else 'gfortran'} -O0 {path.name} -o app"
    profile = profiled(path.parent, build, size, every_loop=True)
    marked = [number for number, line in enumerate(code.split("\n"), 1) if line.endswith(" kernel")]
    nests = [one.id for one in profile.nests if one.line in marked and one.verdict in PORTABLE]
    return build, profile, marked, nests


def ported(folder, *profiles, device="h100", **wishes):
    return Porter(advisor(device), profiles, folder, device, Wishes(**wishes)).port()


def assert_right(folder, build, diff, runs=((),), model="openmp", memory="explicit", steps=("gcc",)):
    subject = Subject(folder, build, [["./app", *one] for one in runs], memory=memory)
    with checking(subject) as checker:
        result = checker.check(diff, model, only=steps)
    assert [one.status for one in result.steps] == ["passed"] * len(steps), result.text()
    return result


def added(diff):
    """The new lines, as one line."""
    lines = (one[1:] for one in diff.decode().splitlines() if one[:1] == "+" and one[:3] != "+++")
    return " ".join(" ".join(lines).replace("\\", "").replace("& !$omp&", "").split())
