"""The oracle's generated loops, ported and run in separate memory. Each program knows its right results."""

import itertools

import pytest
from patches import BATCHES

from oracle.check import FLAGS, LANGUAGES, write_program
from oracle.generator import generate
from portcast.port.check import hosted
from portcast.port.check.checker import check
from portcast.port.check.workspace import Subject
from portcast.port.writer import Surveyed, write_loops
from portcast.profiler.passes import built
from portcast.profiler.profile import PORTABLE

LOOPS = 36
SELDOM_PORTED = {"coupled accumulators", "carried scalars", "positions", "scratch memory", "second counters"}


def cases(batch):
    """The first batch leaves out the kinds of loop that are mostly serial or refused, and so prove little."""
    drawn = map(generate, itertools.count(1000 * batch))
    return list(itertools.islice((one for one in drawn if batch or not one.features & SELDOM_PORTED), LOOPS))


@pytest.fixture(scope="module", params=[f"{language} {batch}" for batch in BATCHES for language in LANGUAGES])
def program(request, tmp_path_factory):
    (language, batch), folder = request.param.split(), tmp_path_factory.mktemp("generated")
    lines = write_program(cases(int(batch)), language, folder)
    writer = LANGUAGES[language]
    with built(writer.BUILD.format(flags=FLAGS), folder) as profiler:
        profile = profiler.profile(["./app"], every_loop=True)
    marked = (one for one in profile.nests if one.file == writer.LOOPS_FILE and one.line in lines.values())
    return (
        folder,
        writer.BUILD.format(flags="-O0"),
        profile,
        [one for one in marked if one.verdict in PORTABLE],
        LOOPS // 6 if batch == "0" else 1,
    )


@pytest.mark.slow
@pytest.mark.parametrize("model", ["openmp", "openacc"])
def test_ported_loops_give_the_same_results(gcc_device, program, model, monkeypatch):
    folder, build, profile, cleared, least = program
    monkeypatch.setattr(hosted, "find_clang", lambda: None)
    written = write_loops(Surveyed(profile, folder, model), [one.id for one in cleared])
    assert len(written.ported) >= least, [one.reason for one in written.refused.values()]
    result = check(Subject(folder, build, [["./app"]]), written.patch.diff, model)
    assert (result.verdict, result.copies_checked) == ("passed", True), result.text()
