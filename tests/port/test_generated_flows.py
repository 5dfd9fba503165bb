"""Random programs with a random choice of their loops ported: is every copy there?"""

import random

import pytest
from flows import KERNEL, LANGUAGES, program
from patches import BATCHES

from portcast.port.check import hosted
from portcast.port.check.checker import check
from portcast.port.check.workspace import Subject
from portcast.port.writer import Surveyed, write_loops
from portcast.profiler.passes import built
from portcast.profiler.profile import PORTABLE

CASES = 12


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
@pytest.mark.parametrize("ending", LANGUAGES)
def test_any_choice_of_loops_gives_the_same_results(gcc_device, tmp_path, monkeypatch, ending, batch):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)
    draw, model = random.Random(f"{ending} {batch}"), ["openmp", "openacc"][batch % 2]
    (tmp_path / f"flows.{ending}").write_text(code := program(LANGUAGES[ending], draw, CASES))
    with built(build := f"{LANGUAGES[ending].compiler} -O0 flows.{ending} -o app", tmp_path) as profiler:
        profile = profiler.profile(["./app", "24"], every_loop=True)
    marked = [number for number, line in enumerate(code.split("\n"), 1) if line.endswith(KERNEL)]
    chosen = draw.sample(marked, len(marked) * 3 // 4)
    nests = [one.id for one in profile.nests if one.line in chosen and one.verdict in PORTABLE]
    written = write_loops(Surveyed(profile, tmp_path, model), nests)
    assert written.ported and written.plan.regions
    runs = [["./app", size] for size in ("24", "37", "38", "51")]  # each takes other branches
    result = check(Subject(tmp_path, build, runs), written.patch.diff, model)
    assert (result.verdict, result.copies_checked) == ("passed", True), result.text()
