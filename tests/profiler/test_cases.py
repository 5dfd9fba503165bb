"""Programs that were once judged wrongly. Each starts with its right answer, and `want:` marks a verdict."""

import re
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
COMPILERS = {".c": "gcc", ".cpp": "g++", ".f": "gfortran", ".f90": "gfortran"}
# Such a loop is parallel once these variables are computed from the counter.
REWRITTEN = {("unnamed_carried_scalar.c", 7): "prev", ("unnamed_carried_scalar.c", 8): "out"}
REALLOCATES = "whole_scratch.f90", 50


@pytest.fixture
def case(profile_of, needs):
    def profile(name):
        needs(compiler := COMPILERS[Path(name).suffix])
        return profile_of({name: (CASES / name).read_text()}, f"{compiler} -O2 {name} -o app -lm")

    return profile


@pytest.mark.quick_cases("idioms.*", "read_afterwards.c")
@pytest.mark.parametrize("name", sorted(path.name for path in CASES.glob("[a-z]*")))
def test_each_case_gets_its_right_answer(case, name):
    profile = case(name)
    lines = enumerate((CASES / name).read_text().splitlines(), 1)
    wanted = {
        number: found[1].split("|") for number, text in lines if (found := re.search(r"want: (\S+)", text))
    }
    assert wanted
    for number, verdicts in wanted.items():
        loop = next(loop for loop in profile.loops if loop.line == number)
        if variable := REWRITTEN.get((name, number)):
            assert [one.name for one in loop.clauses.induction] == [variable]
            assert f"`{variable}`" in loop.evidence
        else:
            assert loop.verdict in verdicts + (["unknown"] if "serial" in verdicts else []), loop.evidence
        assert bool(loop.host_only) == (name == "allocating_loop.c" or (name, number) == REALLOCATES)


def loop_at(profile, line):
    return next(loop for loop in profile.loops if loop.line == line)


def test_a_lagging_counter_is_not_complete_without_its_first_value(case):
    lagging = loop_at(case("lagged_counter.c"), 7)
    assert not lagging.clauses.complete
    assert "except in the first iteration" in lagging.evidence
    assert loop_at(case("unnamed_carried_scalar.c"), 8).clauses.complete


def test_an_array_that_every_iteration_overwrites_is_copied_out(case):
    assert [one.name for one in loop_at(case("last_array_nested.c"), 9).clauses.last_value] == ["w"]


def test_each_member_of_a_typed_total_is_a_reduction(case):
    totals = loop_at(case("typed_total.f90"), 31).clauses.reduction
    assert {one.name: one.operator for one in totals} == {
        "whole%energy": "sum",
        "whole%moment": "sum",
        "whole%touched": "or",
    }


def test_a_wavefront_comes_before_a_flag(case):
    profile = case("flag_hides_wavefront.f90")
    rows = loop_at(profile, 14)
    assert [way.kind for way in rows.ways_out] == ["wavefront", "stale scalar"]
    assert rows.evidence.index("`south`") < rows.evidence.index("`first`")
    assert not loop_at(profile, 10).ways_out


def test_a_message_is_a_way_out_if_nothing_else_is_in_the_way(case):
    rows = loop_at(case("progress_line_hides_loop.c"), 31)
    assert [(way.kind, way.name, way.where) for way in rows.ways_out] == [
        ("message", "fprintf", "progress_line_hides_loop.c:32")
    ]
    assert "only obstacle" in rows.evidence


def test_other_output_is_no_way_out(case):
    profile = case("messages.f90")
    kinds = {line: [way.kind for way in loop_at(profile, line).ways_out] for line in (8, 12, 16, 20)}
    assert kinds == {8: ["message"], 12: [], 16: [], 20: []}
    assert loop_at(profile, 12).evidence.startswith("`a` is written")


@pytest.mark.slow
def test_arrays_have_the_names_that_the_source_declares(case):
    names = {array.name for array in case("array_names.f90").arrays}
    assert names == {"heat", "cold", "u", "v", "a temporary of array_names.f90:25"}
    assert loop_at(case("packed_argument.f90"), 25).evidence.startswith("`field` is written")
