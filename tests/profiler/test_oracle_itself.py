"""The oracle must be able to fail: here it is given wrong verdicts and clauses, and right ones."""

import itertools

import pytest

from oracle import check
from oracle.check import outcome_of
from oracle.execution import run_in_order
from oracle.generator import MOTIFS, generate
from oracle.loops import (
    Assign,
    Call,
    Case,
    For,
    If,
    Pattern,
    Place,
    Update,
    Variable,
    operation,
    variables_in,
)
from portcast.errors import PortcastError
from portcast.profiler import profile as profiles


def variable(name, kind="real", length=0, live=True):
    return Variable(
        name, kind, "argument" if length else "local", length, Pattern(3, 5, 5 + len(name), 23), live
    )


i, j = (Place(variable(name, "int", live=False)) for name in "ij")
a, out, w = (
    variable("in", length=20, live=False),
    variable("out", length=40),
    variable("w", length=3, live=False),
)
top = variable("top", length=3)
s, v, t = Place(variable("s")), Place(variable("v")), Place(variable("t", live=False))
k, at = (Place(variable(name, "int")) for name in ("k", "at"))
a_i, out_i = Place(a, i), Place(out, i)
binned = Place(out, operation("%", i, 3))
is_large = operation(">", a_i, 3.0)


def case_of(*body):
    return Case(0, i.variable, 12, False, body, variables_in((i, *body, a, out, w, top)))


WHOLE = [profiles.Section(name=array.name, read=True, written=True) for array in (a, out, w, top)]


def said(sections=WHOLE, complete=True, **roles):
    """A loop of a profile. Each role is a list of (name, fields)."""
    listed = {
        role: [profiles.ClauseVariable(name=name, **more) for name, more in ones]
        for role, ones in roles.items()
    }
    counts = dict.fromkeys(
        ["line", "time_share", "invocations", "iterations", "flops", "bytes_in", "bytes_out"], 0
    )
    clauses = profiles.Clauses(counter="i", complete=complete, **listed)
    return profiles.Loop(
        file="",
        function="",
        verdict="parallel",
        evidence="",
        clauses=clauses,
        sections=list(sections),
        **counts,
    )


SUM = {"operator": "sum"}
RIGHT = {
    "temporary": ([Assign(t, a_i), Assign(out_i, t)], {"private": [("t", {})]}),
    "live temporary": ([Assign(s, a_i), Assign(out_i, s)], {"last_value": [("s", {})]}),
    "conditional result": ([If(is_large, (Assign(s, i),))], {"last_value": [("s", {"conditional": True})]}),
    "sum": ([Update(s, "+", a_i)], {"reduction": [("s", SUM)]}),
    "position": (
        [If(operation(">", a_i, s), (Assign(s, a_i), Assign(at, i)))],
        {"reduction": [("s", {"operator": "maximum"}), ("at", {"operator": "position"})]},
    ),
    "prefix sum": ([Update(s, "+", a_i), Assign(out_i, s)], {"scan": [("s", SUM)]}),
    "two scans in a row": (
        [Update(s, "+", a_i), Update(v, "+", s), Assign(out_i, v)],
        {"scan": [("v", SUM), ("s", SUM)]},
    ),
    "histogram": ([Update(binned, "+", a_i)], {"atomic": [("out", SUM)]}),
    "second counter": (
        [Assign(Place(out, k), a_i), Update(k, "+", 2)],
        {"induction": [("k", {"step": "2"})]},
    ),
    "counter with a step from the input": (
        [Assign(out_i, s), Update(s, "+", Place(a, 1))],
        {"induction": [("s", {})]},
    ),
    "previous counter": ([Assign(out_i, k), Assign(k, i)], {"induction": [("k", {})]}),
    "scratch": (
        [For(j.variable, 3, (Assign(Place(w, j), operation("+", a_i, j)),)), Assign(out_i, Place(w, 1))],
        {"private": [("w", {}), ("j", {})]},
    ),
    "partly filled scratch": (
        [Assign(Place(w, 0), a_i), Assign(out_i, operation("+", Place(w, 0), Place(w, 1)))],
        {"first_private": [("w", {})]},
    ),
}


@pytest.mark.parametrize(("body", "roles"), RIGHT.values(), ids=RIGHT)
def test_the_right_clauses_pass_and_none_of_them_can_be_left_out(body, roles):
    assert not outcome_of(case_of(*body), said(**roles)).fault
    for role, listed in roles.items():
        for fewer in itertools.combinations(listed, len(listed) - 1):
            assert outcome_of(case_of(*body), said(**roles | {role: fewer})).fault


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("live temporary", {"private": [("s", {})]}),
        ("live temporary", {"last_value": [("s", {"live_after": False})]}),
        ("conditional result", {"last_value": [("s", {})]}),
        ("sum", {"reduction": [("s", {"operator": "maximum"})]}),
        ("sum", {"reduction": [("total", SUM)]}),
        ("prefix sum", {"reduction": [("s", SUM)]}),
        ("prefix sum", {"induction": [("s", {})]}),
        ("histogram", {"atomic": [("out", {"operator": "store"})]}),
        ("second counter", {"induction": [("k", {"step": "1"})]}),
        ("partly filled scratch", {"private": [("w", {})]}),
    ],
)
def test_a_wrong_clause_is_caught(name, roles):
    assert outcome_of(case_of(*RIGHT[name][0]), said(**roles)).fault


@pytest.mark.parametrize(
    ("body", "roles"),
    [
        ([Assign(Place(out, operation("+", i, 1)), operation("+", out_i, a_i))], {}),
        ([Assign(out_i, Place(out, operation("+", i, 1)))], {}),
        ([Assign(binned, a_i)], {"atomic": [("out", {"operator": "store"})]}),
        ([Update(s, "+", v), Update(v, "-", operation("sin", s))], {"scan": [("s", SUM), ("v", SUM)]}),
        ([Assign(t, s), Update(s, "+", operation("sin", t))], {"scan": [("s", SUM)], "private": [("t", {})]}),
        ([Assign(Place(top, operation("%", i, 3)), a_i)], {"last_value": [("top", {})]}),
    ],
    ids=["flow", "anti", "output", "pendulum", "feedback", "scratch is a result"],
)
def test_a_wrong_verdict_is_caught(body, roles):
    outcome = outcome_of(case_of(*body), said(**roles))
    assert outcome.fault
    assert not outcome.independent


def test_incomplete_clauses_excuse_a_missing_name_and_no_dependence():
    unnamed = said(complete=False, reduction=[("", SUM)])
    assert not outcome_of(case_of(Update(s, "+", a_i)), unnamed).fault
    assert outcome_of(case_of(Update(s, "+", operation("sin", s))), unnamed).fault


@pytest.mark.parametrize(
    ("fields", "right"),
    [
        ({"bounds": [("0", "12 - 1")]}, True),
        ({"bounds": [("0", "10")]}, False),
        ({"written": False, "read": True}, False),
        ({"live_after": False}, False),
    ],
)
def test_a_section_must_hold_what_is_written(fields, right):
    section = profiles.Section(**{"name": "out", "written": True} | fields)
    outcome = outcome_of(case_of(Assign(out_i, a_i)), said([section, WHOLE[0]]))
    assert (outcome.independent, not outcome.fault) == (True, right)


def test_the_generator_is_seeded_and_makes_every_kind_both_ways():
    cases = [generate(number) for number in range(400)]
    assert run_in_order(generate(7)).results == run_in_order(cases[7]).results
    kinds = {(feature, run_in_order(case).independent) for case in cases for feature in case.features}
    assert {feature for feature, _ in kinds} >= {*MOTIFS, "inner loops", "calls", "structs", "narrow types"}
    assert kinds >= set(itertools.product(["aliasing", "scatters", "late changes", "calls"], [False, True]))


@pytest.mark.quick_cases
@pytest.mark.parametrize("language", check.LANGUAGES)
def test_a_compiled_program_that_differs_from_the_oracles_run_fails(language, monkeypatch, needs):
    needs("gfortran")
    monkeypatch.setattr("oracle.execution.Run.checksum", 1.5)
    with pytest.raises(PortcastError, match="gave"):
        check.check_loops([0], language, warm=False)


def test_an_array_that_is_read_needs_a_section():
    assert outcome_of(case_of(Assign(out_i, a_i)), said([WHOLE[1]])).fault


def test_a_clause_on_a_global_that_a_helper_uses_must_say_so():
    shared = Place(Variable("g", "real", "global", 0, Pattern(0, 0, 0, 1)))
    case = case_of(Call("helper", (Assign(shared, a_i),), in_other_file=True), Assign(out_i, shared))
    assert outcome_of(case, said(private=[("g", {})])).fault
    assert not outcome_of(case, said(private=[("g", {"in_callee": True})])).fault


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("number", "language"),
    [
        pytest.param(5836, "fortran", id="an array that a callee gets under no name"),
        pytest.param(6158, "c", id="a scan that two statements update"),
        pytest.param(7218, "c", id="a scan in a struct that is passed by value"),
        pytest.param(8819, "fortran", id="a position that the optimiser removed"),
        pytest.param(908447, "fortran", id="a minimum whose result the optimiser knows"),
    ],
)
def test_rare_loops_of_the_long_run_get_clauses_that_hold(number, language, needs):
    needs("gfortran")
    (outcome,) = check.check_loops([number], language, warm=False)
    assert outcome.cleared
    assert not outcome.fault


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("number", "language", "why"),
    [
        pytest.param(900189, "c", "optimiser removed", id="a variable that is given its own value"),
        pytest.param(
            904474, "fortran", "its own earlier value", id="a scan that decides a store that never ran"
        ),
        pytest.param(
            905455, "fortran", "the last one to write it", id="scratch and results in one array of structs"
        ),
        pytest.param(906176, "c", "a step or bound", id="a step in an array of the iteration's own"),
    ],
)
def test_rare_loops_that_no_clause_serves_are_not_cleared(number, language, why, needs):
    needs("gfortran")
    (outcome,) = check.check_loops([number], language, warm=False)
    assert not outcome.cleared
    assert why in outcome.loop.evidence
