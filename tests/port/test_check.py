"""The check, on ports written by hand and then damaged."""

import difflib
import os
import re
import resource
import shutil
from collections import namedtuple
from pathlib import Path

import pytest

from portcast.config import load_config
from portcast.devices import find_device, load_devices
from portcast.errors import InputError
from portcast.port.check import checker, hosted, on_device
from portcast.port.check.on_device import DeviceTarget, PatchForecast, has_offload_compiler
from portcast.port.check.records import add_timing, end_to_end_rows
from portcast.port.check.trial import Trial
from portcast.port.check.workspace import Compilers, Subject, Workspace
from portcast.port.flags import flags

PORTED = Path(__file__).parent / "ported"
Given = namedtuple("Given", "subject diff model")
MODELS = ["openmp", "openacc"]
DEVICES = load_devices(load_config({}).device_folders)
TARGET = DeviceTarget(
    find_device("h100", DEVICES), PatchForecast(speedup=8, low=4, high=16, startup_seconds=0.3)
)

pytestmark = pytest.mark.usefixtures("gcc_device")
needs_clang = pytest.mark.skipif(not hosted.find_clang(), reason=f"no Clang: {hosted.INSTALL_CLANG}")
needs_nvptx = pytest.mark.skipif(
    not has_offload_compiler("gcc", "nvptx-none"), reason="gcc-12-offload-nvptx is not installed"
)


@pytest.fixture
def without_clang(monkeypatch):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)


@pytest.fixture
def subject(tmp_path):
    """`damage` changes the ported text alone, and `change` the original too."""

    def make(model="openmp", name="rod.c", damage=("", ""), change=("", ""), **fields):
        text = (PORTED / name).read_text()
        assert damage[0] in text and change[0] in text
        text = text.replace(*change)
        original = re.sub(r"(?m)^ *(#pragma |!\$).*\n", "", text)
        lines = [one.splitlines(keepends=True) for one in (original, text.replace(*damage))]
        diff = "".join(difflib.unified_diff(*lines, f"a/{name}", f"b/{name}")).encode()
        folder = tmp_path / "my rod"
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(original)
        build = f"{'gcc' if name.endswith('.c') else 'gfortran'} -O1 {name} -o app"
        return Given(Subject(folder, **{"build": build, "commands": [["./app"]]} | fields), diff, model)

    return make


def check(given, **options):
    with checker.checking(given.subject) as one:
        return one.check(given.diff, given.model, **options)


def statuses(result):
    return {step.name: step.status for step in result.steps}


@pytest.mark.quick_cases("rod.c-8-openmp", "sums.f90-3-openacc")
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(("name", "kernels"), [("rod.c", 8), ("sums.f90", 3)])
def test_a_right_patch_passes_in_separate_memory(subject, without_clang, model, name, kernels):
    given = subject(model, name)
    before = {path: path.read_bytes() for path in given.subject.source.iterdir()}
    result = check(given)
    assert (result.verdict, result.copies_checked) == ("passed", True), result.text()
    assert f"It ran {kernels} kernels" in result.steps[1].text
    assert {path: path.read_bytes() for path in given.subject.source.iterdir()} == before


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("model", "name", "update"),
    [
        ("openmp", "rod.c", "#pragma omp target update to(now[0:1])\n"),
        ("openmp", "rod.c", "#pragma omp target update to(rate)\n"),
        ("openacc", "rod.c", "#pragma acc update self(now[0:n])\n"),
        ("openacc", "rod.c", "#pragma acc update device(rate[0:1])\n"),
        ("openmp", "sums.f90", "!$omp target update from(a)"),
        ("openacc", "sums.f90", "!$acc update self(a)"),
    ],
)
def test_one_missing_update_fails(subject, model, name, update):
    result = check(subject(model, name, damage=(update, "")))
    assert statuses(result) == {"host": "passed", "gcc": "failed"}
    assert "original: " in result.text()


@pytest.mark.quick_cases("*failed")
@needs_clang
@pytest.mark.parametrize(
    ("update", "status"), [("", "passed"), ("#pragma omp target update to(now[0:1])\n", "failed")]
)
def test_clang_catches_a_missing_update_by_itself(subject, update, status):
    assert statuses(check(subject(damage=(update, "")), only=["clang"])) == {"clang": status}


def test_a_section_that_fits_one_input_fails_on_another(subject, without_clang):
    damage = ("alloc: next[0:n]", "alloc: next[0:1000]")
    assert check(subject(damage=damage)).verdict == "passed"
    result = check(subject(damage=damage, commands=[["./app"], ["./app", "1100"]]))
    assert statuses(result)["gcc"] == "failed"


def test_stale_data_fails_even_where_the_output_hides_it(subject):
    given = subject(
        change=("now[0] = 10 * step;", "now[0] = 1e-30 * step;"),
        damage=("#pragma omp target update to(now[0:1])\n", ""),
    )
    result = check(given)
    assert statuses(result) == {"host": "passed", "gcc": "passed", "races": "failed"}
    assert "reads other numbers on the device" in result.steps[-1].text


SAME_START = ("now[0] = 10 * step;", "now[0] = 0;")  # as it was before the loop
STEADY_END = ("now[i] = next[i];", "now[i] = i == 2 ? 2 : next[i];")


@pytest.mark.quick_cases
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    ("change", "damage", "sign"),
    [
        (SAME_START, ("(now[0:1])", "(now[n - 1:1])"), "the kernel at rod.c:2"),
        (STEADY_END, ("(now[0:n])\n", "(now[0:2])\n"), "a line of the output differs"),
    ],
)
def test_a_short_update_is_doubted_although_the_stale_value_is_right(subject, model, change, damage, sign):
    steps = ["gcc", "races"]
    assert check(subject(model, change=change), only=steps).verdict == "passed"
    result = check(subject(model, change=change, damage=damage), only=steps)
    assert statuses(result) == {"gcc": "passed", "races": "inconclusive"}
    assert f"With such values poisoned, {sign}" in result.steps[-1].text


@pytest.mark.quick_cases
@pytest.mark.parametrize("model", MODELS)
def test_a_stale_value_may_be_replaced_by_a_library_or_copied_unused(subject, model):
    uses = 'if (step == 4) sscanf("7", "%lf", &now[2]);\n        volatile double unused = now[3];'
    given = subject(
        model,
        change=('printf("step', f'{uses}\n        printf("step'),
        damage=("(now[0:n])\n", "(now[0:3 - step / 4])\n"),
    )
    assert check(given, only=["races"]).steps[0].status == "passed"


@pytest.mark.parametrize(
    ("damage", "status", "words"),
    [
        (
            ("parallel for\n", "parallel for is_device_ptr(next)\n"),
            "failed",
            "rod.c:28 of the patched source",
        ),
        (
            ("    rate[0] = 0.25;", '    rate[0] = 0.25;\n    if (getenv("PORTCAST_DEVICE_LOG")) abort();'),
            "inconclusive",
            "did not run to its end in separate memory",
        ),
    ],
)
def test_a_crash_in_the_search_for_stale_data_is_no_pass(subject, damage, status, words):
    given = subject(damage=damage, commands=[["./app", "100000"]])
    [step] = check(given, only=["races"]).steps
    assert (step.status, words in step.text) == (status, True), step.text


@pytest.mark.quick_cases("*failed")
@pytest.mark.parametrize(("teams", "status"), [("reduction(+: total) map", "passed"), ("map", "failed")])
def test_lanes_that_sum_into_a_dummy_argument_need_the_teams_to_as_well(subject, teams, status):
    given = subject(name="rows.f90", damage=("reduction(+: total) map", teams))
    assert statuses(check(given, only=["races"])) == {"races": status}


def test_an_overflow_of_the_stack_is_marked(subject):
    large = "    rate[0] = 0.25;\n    volatile char large[%d];\n    large[0] = 1, large[0]++;"
    if (limit := resource.getrlimit(resource.RLIMIT_STACK))[0] < 0 or limit[1] >= 0:
        pytest.skip("the stack has no limit here, or one that cannot be raised")
    step = check(subject(damage=("    rate[0] = 0.25;", large % (2 * limit[0])))).failed_step
    assert step.overflows_stack and "overflows the stack" in step.text
    assert not check(subject(damage=("0.25;", "0.5;"))).failed_step.overflows_stack


def test_a_reduction_that_is_not_copied_back_fails_although_gcc_mends_it(subject):
    damage = ("next[0:n]) reduction(+: squares)", "next[0:n]) reduction(+: squares) copyin(squares)")
    assert "`squares` is not copied both ways" in check(subject("openacc", damage=damage)).steps[-1].text


def test_a_kernel_that_uses_a_host_address_is_named(subject):
    damage = ("parallel for\n", "parallel for is_device_ptr(next)\n")
    result = check(subject(damage=damage, commands=[["./app", "100000"]]))
    assert result.steps[-1].text.startswith("The kernel at rod.c:28 of the patched source crashed")


def test_a_result_that_needs_one_thread_is_called_a_race(subject):
    # The directive is right, so that this stands in for a race without depending on luck.
    damage = ("squares += next[i] * next[i];", "squares += next[i] * next[i] * TEAM;")
    team = (
        "#ifdef _OPENMP\n#include <omp.h>\n#define TEAM omp_get_num_threads()\n#else\n#define TEAM 1\n#endif"
    )
    result = check(subject(damage=damage, change=("#include <time.h>", f"#include <time.h>\n{team}")))
    assert result.verdict == "failed"
    assert result.steps[-1].text.startswith("It passes on one thread")


def test_output_that_the_kernels_do_not_reach_shows_nothing(subject, without_clang):
    result = check(subject(change=("step, squares, now[2]", "step, 1.0, 2.0")))
    assert result.verdict == "inconclusive"
    assert "the same when no kernel runs" in result.steps[1].text


def test_a_seed_from_the_clock_is_the_same_in_every_run(subject, without_clang):
    seeded = "    usleep(300000), srand(time(NULL));\n    rate[0] = 0.2 + rand() % 999 * 1e-4;"
    given = subject(change=("    rate[0] = 0.25;", seeded), build="gcc -include unistd.h rod.c -o app")
    assert check(given).steps[1].text.count("13 numbers agreed") == 2


def test_results_in_a_file_are_compared(subject, without_clang):
    change = ("    rate[0] = 0.25;", '    rate[0] = 0.25;\n    freopen("out.txt", "w", stdout);')
    result = check(subject(change=change, damage=("#pragma omp target update to(rate)\n", "")))
    assert "a line of the file out.txt differs" in result.steps[-1].text


@pytest.mark.slow
def test_what_the_flags_alone_change_is_not_held_against_the_patch(subject, without_clang):
    change = ("    rate[0] = 0.25;", '    rate[0] = 0.25;\n#ifdef _OPENMP\n    puts("with OpenMP");\n#endif')
    result = check(subject(change=change))
    assert result.verdict == "passed"
    assert "changes the original's output too" in result.steps[1].text


def test_a_run_that_falls_back_on_one_thread_is_compared_with_one_thread(subject, monkeypatch):
    shows = (
        '#ifdef _OPENMP\nint omp_get_max_threads(void);\nprintf("%d\\n", omp_get_max_threads());\n#endif\n'
    )
    given = subject(change=("    printf(", f"{shows}    printf("))
    run = Trial._run
    monkeypatch.setattr(
        Trial, "_run", lambda *given: run(*given) if given[2]["OMP_NUM_THREADS"] == "1" else None
    )
    (step,) = check(given, only=["gcc"]).steps
    assert (step.status, "ran on one" in step.text) == ("passed", True), step.text


def test_a_build_may_ask_the_compiler_for_its_version(subject):
    given = subject(build="gcc -v && gcc rod.c -o app")
    assert statuses(check(given, only=["races"])) == {"races": "passed"}


@pytest.mark.quick_cases
@pytest.mark.parametrize("ending", ["", "; echo done"])
def test_a_patch_that_does_not_compile_fails_with_the_message(subject, ending):
    build = f"gcc -O1 rod.c -o app{ending}"
    result = check(subject(damage=("reduction(+: squares)", "reduction(+: cubes)"), build=build))
    assert statuses(result) == {"host": "passed", "gcc": "failed"}
    assert "cubes" in result.steps[-1].text


def test_in_shared_memory_it_says_that_copies_were_not_checked(subject, without_clang, monkeypatch):
    monkeypatch.setattr(Workspace, "device_plugin", "")
    result = check(subject(damage=("#pragma omp target update to(rate)\n", "")))
    assert (result.verdict, result.copies_checked) == ("inconclusive", False)
    assert result.text().startswith("Check: inconclusive, since the copies were not checked")
    assert hosted.INSTALL_CLANG in result.steps[-1].text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"build": "false"}, "fails before it is patched"),
        ({"build": "true"}, "compiled nothing with a compiler"),
        ({"commands": [["./other"]]}, "cannot run ./other"),
        ({"exit_status": 3}, "ended with status 0 before it was patched"),
    ],
)
def test_a_program_that_fails_unpatched_is_bad_input(subject, fields, message):
    with pytest.raises(InputError, match=message):
        check(subject(**fields))


def test_a_missing_program_is_named_with_its_package(subject, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None if name == "patch" else name)
    assert check(subject()).text() == "Check: inconclusive. A tool is missing: sudo apt-get install patch"


def test_a_missing_device_compiler_is_named_with_its_package(subject, without_clang, monkeypatch):
    monkeypatch.setattr(on_device, "has_offload_compiler", lambda driver, target: False)
    result = check(subject(), target=TARGET)
    assert (result.verdict, statuses(result)["device"]) == ("passed", "not checked")
    assert re.search(r"apt-get install gcc-\d+-offload-nvptx", result.steps[-1].text)


@pytest.fixture
def listed_h100(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: NVIDIA H100 80GB HBM3 (UUID: GPU-0)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")


@pytest.mark.slow
@needs_nvptx
@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="this machine may have a GPU")
def test_a_port_that_falls_back_on_the_host_is_built_but_not_timed(subject, listed_h100):
    result = check(subject("openacc", "sums.f90"), target=TARGET)
    assert (statuses(result)["device"], statuses(result)["gpu"], result.timing) == (
        "passed",
        "not checked",
        None,
    )
    assert "does not run on it" in result.steps[-1].text


@pytest.mark.slow
@needs_nvptx
def test_a_routine_that_returns_a_small_struct_builds_for_the_device(subject):
    pair = "typedef struct { double one, two; } Pair; Pair twice(double x) { return (Pair){x, x}; }\n"
    given = subject(damage=("* (left", "* twice(1).two * (left"), change=("// Heat", f"{pair}// Heat"))
    assert statuses(check(given, target=TARGET, only=["device"]))["device"] == "passed"


@needs_nvptx
def test_a_routine_that_the_device_lacks_fails_its_build(subject, without_clang):
    given = subject(change=("* (left", "* other() * (left"), build="gcc -w rod.c other.c -o app")
    (given.subject.source / "other.c").write_text("int other(void) { return 1; }\n")
    assert statuses(check(given, target=TARGET)) == {
        "host": "passed",
        "gcc": "passed",
        "races": "passed",
        "clang": "not checked",
        "device": "failed",
    }


def test_a_timed_port_becomes_a_row(subject, without_clang, listed_h100, monkeypatch, tmp_path):
    # The check's own device stands in for the GPU, so the times mean nothing. They stay in tmp_path.
    given, run = subject(), Workspace.run

    def on_stand_in(self, build, command, variables, *more, **options):
        device = {"LD_PRELOAD": str(self.device_plugin), "PORTCAST_DEVICE_LOG": os.devnull}
        is_for_gpu = (
            options.get("is_timed") or command[0].endswith("probe") or "OMP_TARGET_OFFLOAD" in variables
        )
        return run(self, build, command, (device if is_for_gpu else {}) | variables, *more, **options)

    monkeypatch.setattr(Workspace, "run", on_stand_in)
    monkeypatch.setattr(
        on_device, "_installed", lambda *_: [("GCC", Compilers("-fopenmp -foffload=disable"))]
    )
    result = check(given, target=TARGET)
    timing = result.timing
    before, after = sorted(timing.original_seconds)[1], sorted(timing.ported_seconds)[1]
    assert timing.measured == pytest.approx(before / after)
    assert timing.forecast == pytest.approx(before / (before / 8 + 0.3))
    assert f"The forecast is {timing.forecast:.3g}" in result.steps[-1].text

    add_timing(tmp_path / "store", given.subject, given.model, timing.model_copy(update={"measured": 1}))
    add_timing(tmp_path / "store", given.subject, given.model, timing)
    [row] = end_to_end_rows(tmp_path / "store")
    assert (row["device"], row["benchmark"]) == ("h100", "my rod (openmp patch, GCC)")
    assert (row["measured"], row["low"], row["high"]) == (timing.measured, timing.low, timing.high)


@pytest.mark.parametrize(
    ("model", "device", "language", "compilers", "expected"),
    [
        ("openmp", "h100", "c", "GCC Clang NVIDIA Cray", ["-march=sm_80", "-mp=gpu -gpu=cc90", "nvidia90"]),
        (
            "openacc",
            "v100",
            "c++",
            "GCC NVIDIA",
            ["-fopenacc -fno-openmp -foffload=nvptx", "-acc=gpu -gpu=cc70"],
        ),
        ("openmp", "mi300x", "fortran", "GCC AMD Cray", ["-lgfortran", "-fopenmp --offload-arch=gfx942"]),
        ("openacc", "mi250x", "fortran", "GCC Cray", ["-h acc, after `module load craype-accel-amd-gfx90a`"]),
        ("openmp", "knl", "c", "", []),
    ],
)
def test_flags_are_given_only_for_compilers_that_can_build_it(model, device, language, compilers, expected):
    found = flags(model, find_device(device, DEVICES), [language])
    assert list(found) == compilers.split()
    assert all(one in " ".join(found.values()) for one in expected)


OTHER_CLOCK = """#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#ifdef _OPENMP
#include <omp.h>
static double now(void) { return omp_get_wtime(); }
static const char *threads = "threads";
#else
static double now(void) { struct timeval t; return gettimeofday(&t, 0), SECONDS; }
static const char *threads = "none";
#endif
int main(void) {
    double a[50];
    const double start = now();
    puts(threads);
    const double end = now();
#pragma omp target teams distribute parallel for map(from: a)
    for (int i = 0; i < 50; i++)
        a[i] = i;
    printf("%g\\nset-up %.9e\\n", a[7], end - start);
}
"""


@pytest.mark.parametrize("seconds", ["t.tv_sec + 1e-6 * t.tv_usec", "1e-6 * clock() + 1e-9 * clock()"])
def test_a_brief_timer_is_known_though_openmp_reads_another_clock(tmp_path, seconds):
    ported = OTHER_CLOCK.replace("SECONDS", seconds)
    original = re.sub(r"#pragma.*\n", "", ported)
    (tmp_path / "a.c").write_text(original)
    diff = "".join(difflib.unified_diff(original.splitlines(True), ported.splitlines(True), "a/a.c", "b/a.c"))
    result = check(
        Given(Subject(tmp_path, "gcc a.c -o app", [["./app"]]), diff.encode(), "openmp"), only=["gcc"]
    )
    assert statuses(result) == {"gcc": "passed"} and "rounding" not in result.text(), result.text()


def test_a_run_with_other_rounding_gets_the_time_of_an_instrumented_one(subject, monkeypatch):
    limits, run = {}, Workspace.run

    def noted(self, build, command, variables, timeout_seconds, *more, **options):
        limits["PORTCAST_ROUNDING" in variables] = timeout_seconds
        return run(self, build, command, variables, timeout_seconds, *more, **options)

    monkeypatch.setattr(Workspace, "run", noted)
    given = subject()
    with checker.checking(given.subject) as made:
        reference = made._original[1][0].reference
        assert reference._round(reference.as_known(reference.first)) and reference.learn("replay")
    assert limits[True] == pytest.approx(10 * limits[False]) and len(reference.witnesses.rounded) == 1
