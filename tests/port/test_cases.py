"""Programs on which a check is easily wrong, through the commands. Each file starts with its right answer."""

import difflib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"
LOOP = "#pragma omp target teams distribute parallel for"

pytestmark = pytest.mark.usefixtures("gcc_device")


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree").mkdir()
    return tmp_path / "tree"


def build_of(tree, path):
    shutil.copy(path, tree)
    return f"{'gcc' if path.suffix == '.c' else 'gfortran'} -O2 {path.name} -o app -lm"


@pytest.fixture
def port(portcast, tree):
    def run(path, *arguments, **options):
        line = ["--build", build_of(tree, path), "--device", "h100", "-o", "port.diff", "--json"]
        done = portcast("port", *line, "--", "./app", *arguments, cwd=tree, **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout), done

    return run


@pytest.fixture
def check(portcast, tree):
    """Of a patch that puts a line before the first that holds some text."""

    def run(path, before, directive, *options, change=("", "")):
        build, old = build_of(tree, path), path.read_text().replace(*change).splitlines(keepends=True)
        (tree / path.name).write_text("".join(old))
        at = next(row for row, line in enumerate(old) if before in line) - 1
        new = [*old[:at], directive + "\n", *old[at:]]
        (tree / "my.diff").write_text(
            "".join(difflib.unified_diff(old, new, f"a/{path.name}", f"b/{path.name}"))
        )
        line = ["--build", build, "--device", "knl", "--json", *options]  # a build for a GPU takes seconds
        done = portcast("check", "my.diff", *line, "--", "./app", cwd=tree, input="")
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert (done.returncode == 0) == (result["verdict"] == "passed")
        return result

    return run


@pytest.mark.slow
def test_conjugate_gradients_may_take_a_few_iterations_more_or_fewer(port):
    result, _ = port(CASES / "cg_iterations.c")
    assert (result["check"]["verdict"], result["left"]) == ("passed", [])


@pytest.mark.slow
@pytest.mark.parametrize("through", ["file", "pipe"])
def test_every_run_gets_the_standard_input(port, tmp_path, through):
    (tmp_path / "run.in").write_text("100000\n")
    with (tmp_path / "run.in").open() as file:
        result, _ = port(
            CASES / "reads_stdin.f90", **{"stdin": file} if through == "file" else {"input": file.read()}
        )
    assert result["check"]["verdict"] == "passed"


@pytest.mark.slow
def test_the_options_that_a_program_prints_are_no_result(port):
    result, done = port(CASES / "prints_options.f90")
    assert (result["check"]["verdict"], "disagree" in done.stderr) == ("passed", False)


@pytest.mark.slow
@pytest.mark.parametrize("path", ["../results/out.txt", "{}/results/out.txt"])
def test_a_file_outside_the_tree_is_compared_and_left_as_it_was(port, tmp_path, path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/out.txt").write_text("mine")
    result, _ = port(CASES / "outside_output.f90", path.format(tmp_path))
    assert (result["check"]["verdict"], (tmp_path / "results/out.txt").read_text()) == ("passed", "mine")


def test_the_users_files_are_kept(tmp_path):
    variables = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "TMPDIR": str(tmp_path),
    }
    said = subprocess.run(
        ["sh", CASES / "user_files.sh"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        check=True,
    )
    assert said.stdout.split()[1::2] == ["kept"] * 4


RESULTS = {
    "charge": '    printf("charge = %e C\\n", result * 1.602e-19);\n',
    "checksum": '    printf("checksum 0x%016lx\\n", bits);\n',
    "decay": '    printf("decay time: %.1f s\\n", 20 * result);\n',
    "field.bin": "    fwrite(state.u, sizeof(double), N, file);\n",
    "result.PID.txt": '    fprintf(file, "%f\\n", result);\n',
}


@pytest.mark.quick_cases
@pytest.mark.parametrize("kept", RESULTS)
def test_a_lost_result_fails_wherever_it_alone_shows(check, tmp_path, kept):
    text = (CASES / "check_blind.c").read_text()
    for line in RESULTS.keys() - {kept}:
        assert RESULTS[line] in text
        text = text.replace(RESULTS[line], "")
    (tmp_path / "blind.c").write_text(text)
    result = check(tmp_path / "blind.c", "state.u[i] = sin", f"{LOOP} map(to: state)")
    assert (result["verdict"], kept in result["steps"][-1]["text"]) == ("failed", True), result


def test_the_right_patch_of_that_program_passes_also_once_it_is_applied(check, portcast, tree):
    assert (
        check(CASES / "check_blind.c", "state.u[i] = sin", f"{LOOP} map(tofrom: state)")["verdict"]
        == "passed"
    )
    subprocess.run(["patch", "-sp1", "-i", "my.diff"], cwd=tree, check=True)
    done = portcast(
        "check", "my.diff", "--build", "gcc -O2 check_blind.c -o app -lm", "--", "./app", cwd=tree, fresh=True
    )
    assert (done.returncode, "applied already" in done.stderr) == (0, True), done.stdout


def test_a_result_that_cannot_be_compared_is_no_pass_until_it_is_left_out(check):
    change = (
        'printf("v = ',
        'printf("luck %d\\n", getw(fopen("/dev/urandom", "r")) | 1 << 30 | 1 << 31);\n    printf("v = ',
    )
    arguments = (CASES / "check_blind.c", "state.u[i] = sin", f"{LOOP} map(tofrom: state)")
    assert check(*arguments, change=change)["verdict"] == "inconclusive"
    result = check(*arguments, "--ignore", "^luck", change=change)
    assert (result["verdict"], result["left_out"][0]["why"]) == ("passed", "--ignore")


@pytest.mark.slow
def test_a_port_that_overflows_the_stack_fails_and_portcasts_own_does_not(check, port):
    path = CASES.with_name("stack") / "local_array_stack.f90"
    result = check(path, "do i = 1, n", "!$omp target teams distribute parallel do")
    assert (result["verdict"], "overflows the stack" in result["steps"][-1]["text"]) == ("failed", True)
    assert port(path)[0]["check"]["verdict"] == "passed"


DAMAGING = """
import sys
from portcast.cli import main
from portcast.port.edits import directives

right = directives.loop
def wrong(model, form, launch):
    return [one.replace("reduction(+: ", "{}") for one in right(model, form, launch)]
directives.loop = wrong
main()
"""
TWO_LOOPS = """#include <math.h>
#include <stdio.h>
static double u[100000], v[100000];
int main(void) {
    double sum = 0;
    for (int step = 0; step < 60; step++) {
        for (int i = 0; i < 100000; i++)
            u[i] = sin(u[i]) + cos(u[i] + i);
        for (int i = 0; i < 100000; i++)
            sum += cos(v[i] + i + step);
    }
    printf("%f %f\\n", u[5], sum);
}
"""


def port_wrongly(tree, source, instead, *options):
    """With a writer that puts `instead` for each sum's clause."""
    (tree / "app.c").write_text(source)
    line = ["port", "--build", "gcc -O2 app.c -o app -lm", "--device", "h100", "-o", "port.diff", *options]
    command = [sys.executable, "-c", DAMAGING.format(instead), *line, "--", "./app"]
    return subprocess.run(command, cwd=tree, capture_output=True, check=False)


@pytest.mark.quick_cases
@pytest.mark.parametrize("instead", ["firstprivate(", "shared("])
def test_a_loop_that_fails_stays_on_the_host_and_the_rest_is_checked_again(tree, instead):
    done = port_wrongly(tree, TWO_LOOPS, instead, "--json")
    done.check_returncode()
    result = json.loads(done.stdout)
    assert ([one["line"] for one in result["ported"]], result["check"]["verdict"]) == ([7], "passed")
    assert (result["left"][0]["line"], "failed its check" in result["left"][0]["reason"]) == (9, True)


@pytest.mark.slow
def test_no_patch_is_written_if_every_loop_fails(tree):
    done = port_wrongly(tree, TWO_LOOPS.replace("u[i] = sin(u[i])", "sum += sin(u[i])"), "firstprivate(")
    assert (done.returncode, done.stdout[:8], (tree / "port.diff").exists()) == (1, b"No patch", False)


@pytest.mark.slow
def test_a_check_that_is_told_to_end_leaves_no_folder(check, tree, tmp_path):
    check(CASES / "check_blind.c", "state.u[i] = sin", f"{LOOP} map(to: state)")
    (temporary := tmp_path / "temporary").mkdir()
    line = [sys.executable, "-m", "portcast", "check", "my.diff", "--build", "sleep 100", "--", "./app"]
    with subprocess.Popen(
        line, cwd=tree, env=os.environ | {"TMPDIR": str(temporary)}, stderr=subprocess.PIPE
    ) as process:
        assert b"building the original" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
    assert (process.returncode != 0, list(temporary.iterdir())) == (True, [])


@pytest.mark.parametrize(
    ("diff", "message"),
    [
        ("hello\n", "no unified diff"),
        ("--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-x\n+y\n", "no OpenMP target or OpenACC directive"),
        (f"--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-x\n+{LOOP}\n", "does not apply"),
    ],
)
def test_a_bad_patch_is_refused_with_the_cause(portcast, tree, diff, message):
    (tree / "my.diff").write_text(diff)
    done = portcast("check", "my.diff", "--build", "make", "--", "./app", cwd=tree)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
