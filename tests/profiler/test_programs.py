"""Builds, runs and attribution, on programs as users have them."""

import json
import os

import pytest
from times import cpu_share

from portcast.profiler.passes import built

WORK = """
double work(int n, int steps, double *a) {
    for (int step = 0; step < steps; step++) // steps
        for (int i = 0; i < n; i++) // sweep
            a[i] = a[i] / (1.5 + i) + step;
    return a[n / 2];
}
"""
MAIN = """
#include <stdio.h>
#include <stdlib.h>
double work(int n, int steps, double *a);
int main(void) { printf("%g\\n", work(1000, 60000, calloc(1000, 8))); }
"""
OPENMP = """
#include <omp.h>
#include <stdlib.h>
#ifndef _OPENMP
#error no OpenMP
#endif
int main(void) {
    double *a = calloc(100000, 8);
    for (int step = 0; step < 200; step++) {
#pragma omp parallel for
        for (int i = 0; i < 100000; i++) // sweep
            a[i] = a[i] / (1.5 + i) + step;
    }
    return a[7] < 0 || omp_get_max_threads() < 1;
}
"""


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def test_a_built_make_tree_with_libraries_and_spaces_is_profiled_and_left_alone(tmp_path, portcast, marked):
    makefile = (
        "app: main.o libwork.so libspare.a\n"
        "\t$(CC) -s main.o -L. -lwork -lspare -Wl,-rpath,'$$ORIGIN' -o $@\n"
        "\tstrip $@ libwork.so\nlibwork.so: work.c\n\t$(CC) -O3 -flto -fPIC -shared $< -o $@\n"
        "libspare.a: spare.o\n\tar rc $@ $<\n"
    )
    tree = write(
        tmp_path / "my code", {"Makefile": makefile, "main.c": MAIN, "work.c": WORK, "spare.c": "int x;"}
    )
    assert os.system(f"make -s -C '{tree}'") == 0
    before = snapshot(tree)
    result = portcast("profile", "--build", "make", "-o", tmp_path / "app.json", "--", "./app", cwd=tree)
    assert result.returncode == 0, result.stderr
    assert "will run 2 times" in result.stderr
    assert snapshot(tree) == before
    profile = json.loads((tmp_path / "app.json").read_text())
    sweep = next(loop for loop in profile["loops"] if loop["line"] == 4)
    assert (sweep["file"], sweep["function"], sweep["verdict"]) == ("work.c", "work", "parallel")
    assert (sweep["invocations"], sweep["flops"]) == (60000, 3 * 1000 * 60000)
    assert sweep["time_share"] * profile["cpu_seconds"] > 0.5 * profile["cost"]["native_seconds"]
    assert profile["unanalysed_share"] <= 1.001 - sweep["time_share"]


@pytest.mark.slow
def test_a_configured_cmake_tree_still_finds_openmp_and_is_left_alone(tmp_path, needs, marked):
    needs("cmake")
    lists = (
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nfind_package(OpenMP REQUIRED)\n"
        "add_executable(app app.c)\ntarget_link_libraries(app OpenMP::OpenMP_C)\n"
    )
    tree = write(tmp_path / "tree", {"CMakeLists.txt": lists, "app.c": OPENMP})
    assert (
        os.system(f"cd '{tree}' && (cmake -B old -DCMAKE_BUILD_TYPE=Release && cmake --build old) >/dev/null")
        == 0
    )
    before = snapshot(tree)
    for build, program in {"cmake --build old": "old/app", "cmake -B new && make -C new": "new/app"}.items():
        with built(build, tree) as profiler:
            profile = profiler.profile([program])
        sweep = marked(profile.loops, OPENMP, "// sweep")
        assert (sweep.verdict, sweep.iterations, sweep.function) == ("parallel", 200 * 100000, "main")
        assert cpu_share(profile, sweep) > 0.5
        assert (profile.all_cores_seconds is not None) == (profile.cores > 1)
    assert snapshot(tree) == before


@pytest.mark.slow
def test_each_pass_gets_the_same_files_and_standard_input(tmp_path, portcast):
    program = """#include <stdio.h>
    double a[1000];
    int main(void) {
        int steps, more;
        FILE *file = fopen("input", "r");
        if (scanf("%d", &steps) != 1 || fscanf(file, "%d", &more) != 1 || remove("input")) return 1;
        for (int step = 0; step < steps + more; step++) a[step % 1000] += step;
        printf("%g\\n", a[1]);
    }"""
    write(tmp_path, {"app.c": program, "input": "7", "typed": "35"})
    arguments = ["profile", "--build", "cc app.c -o app", "--all-loops", "-o", "app.json", "--", "./app"]
    with (tmp_path / "typed").open() as typed:
        for given in ({"input": "35"}, {"stdin": typed}):
            result = portcast(*arguments, cwd=tmp_path, **given)
            assert result.returncode == 0, result.stderr
            assert json.loads((tmp_path / "app.json").read_text())["loops"][0]["iterations"] == 42
            assert "disagree" not in result.stderr


def test_passes_that_print_different_results_are_reported(profile_of):
    program = """#include <stdio.h>
    #include <unistd.h>
    int main(void) { for (int digits = getpid(); digits; digits /= 10) printf("%d ", digits % 10); }"""
    assert any("disagree" in warning for warning in profile_of({"app.c": program}).warnings)


def test_forked_children_and_threads_are_merged(profile_of, marked):
    main = """#include <pthread.h>
    #include <stdlib.h>
    #include <sys/wait.h>
    #include <unistd.h>
    double work(int n, int steps, double *a);
    void *in_thread(void *a) { work(1000, 5000, a); return 0; }
    int main(void) {
        work(1000, 5000, calloc(1000, 8));
        for (int child = 0; child < 2; child++)
            if (!fork()) _exit(work(1000, 5000, calloc(1000, 8)) < 0);
        while (wait(0) > 0) {}
        pthread_t thread;
        pthread_create(&thread, 0, in_thread, calloc(1000, 8));
        return pthread_join(thread, 0);
    }"""
    profile = profile_of({"main.c": main, "work.c": WORK}, "gcc -O1 main.c work.c -pthread -o app")
    sweep = marked([loop for loop in profile.loops if loop.file == "work.c"], WORK, "// sweep")
    assert (profile.processes, sweep.invocations, sweep.verdict) == (3, 20000, "parallel")
    assert cpu_share(profile, sweep) > 0.5


@pytest.mark.usefixtures("mpi")
def test_mpi_ranks_are_merged(profile_of, marked):
    main = """#include <mpi.h>
    double work(int n, int steps, double *a), a[1000];
    int main(void) { MPI_Init(0, 0); work(1000, 30000, a); return MPI_Finalize(); }"""
    files = {"main.c": main, "work.c": WORK}
    profile = profile_of(files, "mpicc -O2 main.c work.c -o app", ["mpirun", "-n", "2", "./app"])
    sweep = marked(profile.loops, WORK, "// sweep")
    assert (profile.mpi, profile.processes, sweep.invocations, sweep.verdict) == (True, 2, 60000, "parallel")


def test_library_time_belongs_to_the_calling_loop_and_sleep_is_not_cut_short(profile_of, marked):
    program = """#include <math.h>
    #include <unistd.h>
    double a[100000];
    static double wave(double x) { return sin(x) * pow(x, 0.3); }
    int main(void) {
        for (int step = 0; step < 30; step++)
            for (int i = 0; i < 100000; i++) // waves
                a[i] += wave(i + step);
        return usleep(500000) || a[5] > 1e9;
    }"""
    profile = profile_of({"app.c": program}, every_loop=False)
    in_library = profile.libraries["libm.so.6"]
    assert marked(profile.loops, program, "// waves").time_share >= in_library
    assert in_library * profile.cpu_seconds > 0.2 * profile.cost["native_seconds"]
    assert any("slept" in warning for warning in profile.warnings)


def test_arrays_of_nests_and_host_touches_between_them(profile_of, marked):
    program = """#include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char **argv) {
        int n = 4095 + argc;
        double *u = calloc(n, 8), *v = calloc(n, 8), *source = calloc(n, 8);
        FILE *sink = fopen("/dev/null", "w");
        for (int step = 0; step < 40; step++) { // steps
            for (int i = 1; i < n - 1; i++) // sweep
                v[i] = u[i - 1] + u[i + 1] + source[i];
            double *old = u; u = v; v = old;
            if (step % 10 == 9) fwrite(source, 8, 100, sink);
            source[step] = step;
        }
        return u[9] < 0;
    }"""
    profile = profile_of({"app.c": program})
    names = {array.id: array.name for array in profile.arrays}
    uses = {names[use.array]: use for use in marked(profile.nests, program, "// sweep").arrays}
    assert set(uses) == {"u", "v", "source"}
    assert (uses["source"].bytes_in, uses["source"].bytes_out) == (8 * 4094, 0)
    assert uses["u"].bytes_out + uses["v"].bytes_out == 8 * 4094
    touches = marked(profile.nests, program, "// steps").touches
    assert {(names[t.array], t.visits, t.bytes_read, t.bytes_written) for t in touches} == {
        ("source", 4, 800, 0),
        ("source", 40, 0, 8),
    }


@pytest.mark.quick_cases
@pytest.mark.parametrize(
    ("statement", "verdict"),
    [
        ("a[i] = a[i] * 0.5 + 1", "parallel"),
        ("a[i] = a[i - gap] * 0.5 + 1", "serial"),
        ("a[i] = a[i == n - 1 ? gap : i] * 0.5 + 1", "serial"),
        ("a[i - gap] = a[i] * 0.5 + 1", "serial"),
    ],
)
def test_a_late_dependence_is_found_past_the_free_tracing_budget(profile_of, marked, statement, verdict):
    program = f"""#include <stdlib.h>
    __attribute__((noipa)) void sweep(float *a, long n, long gap) {{
        for (long i = gap; i < n; i++) // sweep
            {statement};
    }}
    int main(void) {{ long n = 1 << 24; float *a = calloc(n, 4); sweep(a, 3000, 0);
        for (int warm = 0; warm < 8000; warm++) sweep(a, 3000, 0);
        sweep(a, n, n / 3); }}"""
    assert marked(profile_of({"app.c": program}).loops, program, "// sweep").verdict == verdict


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the assembly is x86-64's")
def test_a_wrong_frame_table_does_not_crash_the_sampled_run(profile_of, marked):
    program = r"""
    __asm__(".text; spin: .cfi_startproc; push $16; 1: dec %rdi; jnz 1b; pop %rax; ret; .cfi_endproc");
    void spin(long);
    double a[1000];
    int main(void) {
        spin(100000000);
        for (int step = 0; step < 30000; step++) // steps
            for (int i = 0; i < 1000; i++) a[i] = a[i] / (1.5 + i) + step;
    }"""
    profile = profile_of({"app.c": program}, every_loop=False)
    assert cpu_share(profile, marked(profile.loops, program, "// steps")) > 0.05 < profile.unanalysed_share


@pytest.mark.slow
def test_a_loop_of_two_long_trips_is_judged_like_any_other(profile_of, marked):
    program = """#include <stdlib.h>
    __attribute__((noipa)) double *zeros(int n) { return calloc(n, 8); }
    __attribute__((noipa)) void solve(double *a, int n) {
        for (int step = 0; step < 50000; step++)
            for (int i = 0; i < n; i++) a[i ^ 1] = a[i ^ 1] * 0.5 + step; // sweep
    }
    int main(int argc, char **argv) {
        double *field = zeros(2000);
        for (int part = 0; part <= argc; part++) solve(field + 1000 * part, 1000); // parts
    }"""
    profile = profile_of({"app.c": program})
    parts = marked(profile.nests, program, "// parts")
    assert (parts.verdict, parts.footprint_exact, parts.flops) == ("parallel", True, 2 * 2 * 50000 * 1000)
    assert marked(profile.nests, program, "// sweep").verdict == "parallel"
    assert [array.name for array in profile.arrays] == ["field"]


def test_a_partly_ported_program_is_kept_on_the_cpu(profile_of, monkeypatch):
    monkeypatch.setenv("OMP_TARGET_OFFLOAD", "mandatory")
    check = 'int main(void) { if (strcmp(getenv("OMP_TARGET_OFFLOAD"), "disabled")) return 3;'
    main = "#include <string.h>\n" + MAIN.replace("int main(void) {", check)
    assert profile_of({"main.c": main, "work.c": WORK}, "gcc -O1 main.c work.c -o app").loops
