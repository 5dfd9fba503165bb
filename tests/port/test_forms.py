"""The form that a patch takes for its compiler."""

import re
import shutil

import pytest
from forms import CASES, H100, WAVE, porter_of
from patches import added, assert_right, ported, profiled

from portcast.errors import InputError
from portcast.port import compilers
from portcast.port.check import as_written, on_device, options
from portcast.port.check.checker import checking
from portcast.port.check.flang import find_flang
from portcast.port.check.hosted import find_clang
from portcast.port.check.on_device import is_installed
from portcast.port.check.workspace import Subject
from portcast.port.screen import heading

pytestmark = pytest.mark.usefixtures("gcc_device")


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("lanes.c", r"for simd private\(t, i\).* for private\(t, j\).* simd private\(t, j\) reduction"),
        ("nests.f90", r"do private\(t, k, i\) !\$omp simd private\(t, k, i\)"),
        ("cards.f", r"!\$omp simd private\(temporary, i\) reduction\(\+: total\)"),
    ],
)
def test_gcc_gets_simd_on_a_loop_that_is_not_collapsed(case, name, wanted):
    folder, build, profile = case(name)
    port, diff = ported(folder, profile, compiler="gcc")
    assert re.search(wanted, added(diff)) and "collapse" not in added(diff), added(diff)
    assert (list(port.flags)[:1], options.compiler_of(f"# portcast: {heading(port)}".encode())) == (
        ["GCC"],
        "gcc",
    )
    assert_right(folder, build, diff, [["37"]], steps=("gcc", "races"))
    assert "simd" not in added(ported(folder, profile, compiler="nvidia")[1])


def test_a_loop_that_may_overflow_a_lanes_stack_keeps_one_lane_and_is_forecast_so(case):
    folder, _, profile = case("lanes.c")
    (port, diff), (other, _) = (ported(folder, profile, compiler=one) for one in ("gcc", "clang"))
    notes = [one for one in port.notes if "one lane" in one]
    assert [re.search(r"`(\w+)`", one)[1] for one in notes] == ["w", "powers"]
    assert added(diff).endswith(" #pragma omp target teams distribute parallel for" * 2)
    assert port.forecast.seconds.kernels > 2 * other.forecast.seconds.kernels


@pytest.mark.slow
def test_a_nest_with_few_rows_stays_collapsed(tmp_path):
    text = (CASES / "forms/lanes.c").read_text()
    (tmp_path / "few.c").write_text(
        text.replace("i < n - 1", "i < 4")
        .replace("j < n - 1", "j < n * n / 5")
        .replace("u[i * n + j - 1] + u[(i + 1) * n + j]", "exp(u[j])")
        .replace("v[i * n + j]", "v[i * (n * n / 5) + j]")
    )
    port, diff = ported(tmp_path, profiled(tmp_path, "gcc -O2 few.c -o app -lm"), compiler="gcc")
    assert "parallel for collapse(2)" in added(diff)
    assert any("the others are too short" in one for one in port.notes)


@pytest.mark.parametrize("call", ["sin", "tanf", "cos"])
def test_a_loop_that_reduces_an_angle_keeps_one_lane(call, tmp_path):
    (tmp_path / "wave.c").write_text(WAVE.replace("CALL", call))
    port, diff = ported(tmp_path, profiled(tmp_path, "gcc -O2 wave.c -o app -lm"), compiler="gcc")
    assert added(diff).count("parallel for") == 2 and added(diff).count("simd") == 1
    assert any("wave.c:7 on one lane" in one and f"`{call.rstrip('f')}`" in one for one in port.notes)


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", ["lanes.c", "nests.f90", "cards.f"])
def test_gccs_openacc_gives_only_reductions_few_gangs(case, name):
    folder, build, profile = case(name)
    _, diff = ported(folder, profile, model="openacc", compiler="gcc")
    said = re.split(r"acc parallel", added(diff))[1:]
    assert {("reduction(" in one, "num_gangs(512) vector_length(128)" in one) for one in said} == {
        (True, True),
        (False, False),
    }
    assert_right(folder, build, diff, [["37"]], "openacc", steps=("gcc", "races"))
    assert "num_gangs" not in added(ported(folder, profile, model="openacc", compiler="nvidia")[1])


@pytest.mark.parametrize(("clang", "cuda", "loads"), [(19, 13, False), (19, 12, True), (22, 13, True)])
def test_a_clang_that_cannot_load_cudas_code_is_not_chosen(monkeypatch, clang, cuda, loads):
    said = {
        "-dumpversion": f"{clang}.1.7",
        "--version": f"Cuda compilation tools, release {cuda}.0, V{cuda}.0",
    }
    monkeypatch.setattr(on_device, "_clang_for", lambda _: ("", {}))
    monkeypatch.setattr(on_device, "_ask", lambda _, question: said[question])
    assert is_installed("Clang", ["c"], H100) == loads


@pytest.mark.parametrize(
    ("here", "style", "language", "memory", "best"),
    [
        ({"GCC", "Clang"}, "openmp", "c", "explicit", "clang"),
        ({"GCC", "Clang"}, "openmp", "fortran", "explicit", "gcc"),
        ({"GCC", "Clang"}, "openacc", "c", "explicit", "gcc"),
        ({"GCC", "NVIDIA", "AMD"}, "openmp", "c", "explicit", "nvidia"),
        ({"GCC"}, "openmp", "fortran", "unified", "nvidia"),
        (set(), "openmp", "c", "explicit", "nvidia"),
    ],
)
def test_the_default_is_the_best_installed_that_can_build_it(
    monkeypatch, here, style, language, memory, best
):
    monkeypatch.setattr(compilers, "is_installed", lambda name, *_: name in here)
    assert compilers.choose_compiler("installed", style, H100, [language], memory) == best


def test_only_llvm_is_denied_teams_and_gcc_makes_a_warp_of_each(tmp_path):
    folder = shutil.copytree(CASES / "forms", tmp_path / "forms")
    profile = profiled(folder, build := "gcc -O2 generic_mode.c weigh.c -o app -lm")
    diff = ported(folder, profile, compiler="gcc")[1]
    assert "omp parallel" not in added(diff) and re.search(
        r"omp simd (safelen\(1\) )?.*reduction", added(diff)
    )
    assert_right(folder, build, diff, [["9"]], steps=("gcc", "races"))
    for compiler, model, has_teams in (
        ("gcc", "openmp", True),
        ("clang", "openmp", False),
        ("gcc", "openacc", True),
        ("nvidia", "openmp", True),
    ):
        port, _ = ported(folder, profile, compiler=compiler, model=model)
        assert any(one.mapping == "teams" for one in port.ported) == has_teams
        assert any("inside a team" in one.why_simpler for one in port.ported) != has_teams


def concurrent_check(folder, build, porter, diff):
    with checking(Subject(folder, build, [["./app", "3"]])) as checker:
        return checker.check(diff, "openmp", only=["gcc", "races", "concurrent"], twin=porter.twin)


def test_do_concurrent_takes_pure_loops_and_is_no_pass_unless_it_was_built(case, monkeypatch):
    folder, build, profile = case("nests.f90")
    porter = porter_of(folder, profile, model="concurrent")
    port, diff = porter.port()
    assert "rows: do concurrent (j = 2:n - 1, i = n - 1:2:-1) local(t, k) shared(v)" in added(diff)
    assert "do concurrent (j = 1:n, i = 1:n) reduce(+: total) reduce(max: most)" in added(diff)
    assert "teams" not in added(diff) and "target data" in added(diff)
    reasons = {one.line: one.reason for one in port.left}
    assert "`drag`" in reasons[40] and "atomic" in reasons[45]
    monkeypatch.setattr(as_written, "_later_compilers", lambda _: iter(()))
    port.check = concurrent_check(folder, build, porter, diff)
    assert [one.status for one in port.check.steps] == ["passed", "passed", "inconclusive"]
    assert heading(port).startswith("this patch is UNCHECKED in part")
    with pytest.raises(InputError, match="twin"):
        options.refuse_concurrent(f"# portcast: {heading(port)}\n".encode() + diff)


def test_do_concurrent_with_unified_memory_has_no_data_directive(case):
    folder, _, profile = case("nests.f90")
    port, diff = ported(folder, profile, model="concurrent", memory="unified")
    assert set(re.findall(r"!\$omp (\w+ \w+)", added(diff))) == {"declare target"}
    assert next(iter(port.flags.items())) == ("NVIDIA", "-stdpar=gpu -gpu=cc90,mem:unified")


@pytest.mark.parametrize("name", ["nests.f90", "cards.f"])
def test_do_concurrent_runs_as_it_is_written(case, name, tmp_path):
    if not next(as_written._later_compilers(tmp_path), None):
        pytest.skip("gfortran 15 or later is not installed")
    folder, build, profile = case(name)
    porter = porter_of(folder, profile, model="concurrent")
    _, diff = porter.port()
    assert concurrent_check(folder, build, porter, diff).verdict == "passed"
    short = diff.replace(b"concurrent (j = 1:", b"concurrent (j = 2:")
    assert concurrent_check(folder, build, porter, short).failed_step.name == "concurrent"


OTHER_FORTRAN = pytest.mark.parametrize(
    "step",
    [
        pytest.param("flang", marks=pytest.mark.skipif(not find_flang(), reason="Flang 22 is not installed")),
        pytest.param(
            "intel", marks=pytest.mark.skipif(not shutil.which("ifx"), reason="ifx is not installed")
        ),
    ],
)


def outcomes(folder, build, step, *diffs):
    with checking(Subject(folder, build, [["./app", "37"]])) as checker:
        steps = [checker.check(one, "openmp", only=[step]).steps[0] for one in diffs]
    return [one.status for one in steps], "\n".join(one.text for one in steps)


@OTHER_FORTRAN
def test_another_compiler_runs_a_patch_in_separate_memory(case, step):
    folder, build, profile = case("nests.f90")
    _, diff = ported(folder, profile)
    lost = re.sub(rb"(target data.*)tofrom", rb"\1to", diff)
    found, said = outcomes(folder, build, step, diff, lost, diff.replace(b"private(t", b"private(nothing"))
    assert found == ["passed", "failed", "failed"], said


@pytest.mark.slow
@OTHER_FORTRAN
@pytest.mark.parametrize(
    ("name", "compiler"),
    [("cards.f", "cray"), ("cards.f", "gcc"), ("cards.f", "nvidia"), ("values.f90", "cray")],
)
def test_another_compiler_takes_labels_values_and_pools(case, step, name, compiler):
    folder, build, profile = case(name)
    found, said = outcomes(folder, build, step, ported(folder, profile, compiler=compiler)[1])
    assert found == ["passed"], said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "    U(I, J) = TANH(V(I, J))\n   20   CONTINUE",
            "    CONTINUE\n   20       U(I, J) = TANH(V(I, J))",
        ),
        ("    U(I, J) = TANH", "    IF (I .EQ. J) GO TO 20\n            U(I, J) = TANH"),
    ],
)
def test_a_loop_that_needs_the_label_it_shares_gets_no_simd(tmp_path, old, new):
    (tmp_path / "cards.f").write_text((CASES / "forms/cards.f").read_text().replace(old, new))
    build = "gfortran -O2 cards.f -o app"
    port, diff = ported(tmp_path, profiled(tmp_path, build), compiler="gcc")
    assert "collapse(2)" in added(diff) and any("shares its last" in one for one in port.notes)
    assert_right(tmp_path, build, diff, [["3"]])


@pytest.mark.slow
def test_a_patch_avoids_what_ifx_gets_wrong(case):
    cards, values = (added(ported(*case(one)[::2])[1]) for one in ("cards.f", "values.f90"))
    assert cards.count("!$omp end target teams distribute parallel do") == 1
    assert "rate = it%rate" in values and "pointer, contiguous, dimension(:, :) :: fall_pool" in values


@pytest.mark.skipif(not find_flang(), reason="Flang 22 is not installed")
def test_flang_shares_a_loop_among_teams_and_fails_no_patch_for_what_it_lacks(case):
    folder, build, profile = case("values.f90")
    _, diff = ported(folder, profile)
    teams, lacking = (
        diff.replace(b"parallel do", b"parallel do " + one, 1)
        for one in (b"num_teams(2)", b"defaultmap(firstprivate: scalar)")
    )
    found, said = outcomes(folder, build, "flang", teams, lacking)
    assert found == ["passed", "not checked"] and "not yet implemented" in said, said


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("name", "wanted", "step"),
    [
        (
            "lanes.c",
            r"^.{0,200}teams loop private\(t, i\).*loop collapse\(2\) private\(t, i, j\) reduction",
            "clang",
        ),
        ("nests.f90", r"teams loop collapse\(2\) private\(j, i\) reduction", "flang"),
    ],
)
def test_nvidia_gets_loop_unless_it_has_a_call_or_an_atomic(case, name, wanted, step):
    folder, build, profile = case(name)
    _, diff = ported(folder, profile, compiler="nvidia")
    assert re.search(wanted, added(diff)) and added(diff).count("distribute parallel") == 3, added(diff)
    steps = ["host", "gcc", "races", *([step] if (find_clang() if step == "clang" else find_flang()) else [])]
    assert_right(folder, build, diff, [["37"]], steps=steps)
    racing = diff.replace(b"reduction(+: total)", b"")
    assert outcomes(folder, build, "races", racing)[0] == ["failed"]


STATICS = """#include <math.h>
#include <stdio.h>
static double a[400000], rate = 1, table[4];
static double decayed(double x) { return exp(-rate * x) + table[(int)x & 3]; }
int main(void) {
    for (int step = 0; step < 20; step++) {
        rate = table[step & 3] = 1 + step * .1;
        for (int i = 0; i < 400000; i++) a[i] = decayed(a[i] + i % 7);
    }
    printf("%g\\n", a[5]);
}
"""


@pytest.mark.slow
@pytest.mark.skipif(not find_clang(), reason="Clang is not installed")
def test_clang_gets_the_static_variables_that_the_host_changes(tmp_path):
    (tmp_path / "decay.c").write_text(STATICS)
    _, diff = ported(tmp_path, profiled(tmp_path, build := "gcc -O2 decay.c -o app -lm"))
    assert_right(tmp_path, build, diff, steps=("gcc", "clang"))
