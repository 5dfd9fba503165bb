"""Builds with unusual compilers, flags, tools and folders."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from times import cpu_share

from portcast.errors import InputError
from portcast.profiler.passes import built

WORK = """
double work(int n, int steps, double *a) {
    for (int step = 0; step < steps; step++)
        for (int i = 0; i < n; i++) // sweep
            a[i] = a[i] / (1.5 + i) + step;
    return a[n / 2];
}
"""
MAIN = "double work(int, int, double *), a[1000];\nint main(void) { return work(1000, 40000, a) < 0; }\n"
FILES = {"work.c": WORK, "main.c": MAIN}


def sweep_of(profile, file="work.c"):
    (sweep,) = [loop for loop in profile.loops if (loop.file, loop.line) == (file, 4)]
    assert (sweep.verdict, sweep.invocations) == ("parallel", 40000)
    return sweep


def assert_sampled(profile, file="work.c"):
    assert cpu_share(profile, sweep_of(profile, file)) > 0.5


def test_a_moved_gcc_is_caught_by_its_full_path_in_a_mixed_build(profile_of, tmp_path_factory):
    """A copy of the driver under another prefix looks there first, as conda's and Spack's do."""
    driver, moved = Path(shutil.which("gcc")).resolve(), tmp_path_factory.mktemp("moved")
    (moved / "bin").mkdir()
    shutil.copy(driver, moved / "bin/gcc")
    for folder in driver.parents[1].iterdir():
        if folder.name != "bin":
            (moved / folder.name).symlink_to(folder)
    files = FILES | {"build.sh": f"{moved}/bin/gcc -O2 -c work.c && gcc -O2 main.c work.o -o app"}
    assert_sampled(profile_of(files, "sh build.sh"))


def test_a_file_that_escapes_the_shims_is_named(profile_of):
    build = "PORTCAST_INSIDE=1 gcc -O2 -g -gdwarf-4 -c work.c && gcc main.c work.o -o app"
    assert any("work.c" in warning and "afresh" in warning for warning in profile_of(FILES, build).warnings)


@pytest.mark.quick_cases
@pytest.mark.parametrize("starter", ["env -i PATH=/usr/bin:/bin", "env LD_PRELOAD=", "ccache"])
def test_a_compiler_is_caught_behind_what_would_hide_it(profile_of, needs, starter):
    needs(starter.split()[0])
    build = f"{starter} {shutil.which('gcc')} -O2 -c work.c && gcc main.c work.o -o app"
    assert_sampled(profile_of(FILES, build))


@pytest.mark.slow
@pytest.mark.parametrize(("folder", "is_set_up"), [("../build", False), ("{}/out/build", True)])
def test_a_build_folder_outside_the_tree(tmp_path, needs, folder, is_set_up):
    needs("cmake")
    (tree := tmp_path / "tree").mkdir()
    lists = "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c work.c)\n"
    for name, text in (FILES | {"CMakeLists.txt": lists}).items():
        (tree / name).write_text(text)
    folder = folder.format(tmp_path)
    build = f"cmake -B {folder} && cmake --build {folder}"
    if is_set_up:
        subprocess.run(build, shell=True, cwd=tree, check=True, capture_output=True)
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}
    with built(build, tree) as profiler:
        assert_sampled(profiler.profile([f"{folder}/app"], every_loop=True))
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.slow
def test_a_list_of_compilations_is_compiled_in_the_order_of_its_modules(profile_of, tmp_path):
    sources = {
        "top.f90": "use sizes\nprint *, n\nend\n",
        "sizes.f90": "module sizes\ninteger :: n\nend module\n",
    } | FILES
    entries = [
        {"directory": str(tmp_path), "file": name, "command": f"gfortran -O2 -c {name} -o out/{name}.o"}
        for name in sources
    ]
    files = sources | {"compile_commands.json": json.dumps(entries)}
    with pytest.raises(InputError, match=r"These have one: top\.f90 main\.c"):
        profile_of(files, "compile_commands.json -o app")
    sweep_of(profile_of(files, "compile_commands.json main.c -o app"))


PARTLY = """
void count(void), visit(int), touch(int);
double total(void), scratch[64], a[1000];
void (*volatile step)(int) = visit;
void touch(int i) { a[i] += 1; }
int main(void) {
    for (int i = 0; i < 1000; i++) // plain
        a[i] = i * 0.5;
    for (int i = 0; i < 1000; i++) // direct
        a[i] += 1, count();
    for (int i = 0; i < 1000; i++) // called back
        step(i);
    for (int i = 0; i < 1000; i++) { // read afterwards
        for (int k = 0; k <= i * 7 % 64; k++)
            scratch[k] = a[i] + k;
        a[i] = scratch[i * 7 % 64 / 2];
    }
    return total() < a[3];
}
"""
REST = """
extern double scratch[64];
void touch(int);
int calls;
void count(void) { calls++; }
void visit(int i) { calls += calls % 3 + i, touch(i); }
double total(void) { return scratch[63] + calls; }
"""


def test_no_loop_is_cleared_on_what_an_uninstrumented_file_hides(tmp_path, marked):
    (tmp_path / "core").mkdir()
    (tmp_path / "core/main.c").write_text(PARTLY)
    (tmp_path / "core.c").write_text(REST)
    with built("gcc -O2 core/main.c core.c -o app", tmp_path, only=[Path("core")]) as profiler:
        profile = profiler.profile(["./app"], every_loop=True)
    marks = ("// plain", "// direct", "// called back", "// read afterwards")
    verdicts = [marked(profile.loops, PARTLY, mark).verdict for mark in marks]
    assert verdicts == ["parallel", "unknown", "unknown", "serial"]
    assert any(warning.startswith("--instrument leaves out core.c.") for warning in profile.warnings)


@pytest.mark.quick_cases
@pytest.mark.parametrize(("path", "words"), [("nowhere", "no file or folder"), ("notes", "main.c, work.c")])
def test_a_choice_that_instruments_nothing_is_refused(tmp_path, path, words):
    for name, text in (FILES | {"notes": ""}).items():
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=words), built("gcc main.c work.c", tmp_path, only=[Path(path)]):
        pass


@pytest.mark.quick_cases
@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_a_sanitizer_is_left_out_with_a_warning(profile_of, sanitizers):
    profile = profile_of(FILES, f"gcc -O2 -fsanitize={sanitizers} main.c work.c -o app")
    assert_sampled(profile)
    assert any("sanitizer" in warning for warning in profile.warnings)


def test_gfortrans_own_checks_do_not_tie_iterations_together(profile_of):
    source = """program app
      real :: a(1000)
      do i = 1, 1000
        call set(a(i), i)
      end do
      print *, sum(a)
    end
    subroutine set(x, i)
      x = sin(real(i))
    end
    """
    profile = profile_of({"app.f90": source}, "gfortran -fcheck=all app.f90 -o app", every_loop=True)
    assert [loop.verdict for loop in profile.loops if loop.line == 3] == ["parallel"]


def test_openacc_keeps_its_macro(profile_of):
    macros = subprocess.check_output(["gcc", "-fopenacc", "-dM", "-E", "-"], input="", text=True)
    version = macros.partition("_OPENACC ")[2].split()[0]
    work = WORK.replace("\n", f"\n#if _OPENACC == {version}\n", 1).replace("{\n    for", "{ for") + "#endif\n"
    sweep_of(profile_of(FILES | {"work.c": work}, "gcc -O2 -fopenacc main.c work.c -o app"))


@pytest.mark.slow
def test_a_loop_in_cmakes_precompiled_header_is_reported_there(profile_of, needs):
    needs("cmake")
    lists = (
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c)\n"
        "target_precompile_headers(app PRIVATE work.h)\n"
    )
    files = {"CMakeLists.txt": lists, "work.h": WORK, "main.c": MAIN}
    profile = profile_of(files, "cmake -B build && cmake --build build", ["build/app"])
    assert_sampled(profile, "work.h")


def test_a_precompiled_header_left_from_the_users_own_build_is_not_used(profile_of, tmp_path):
    (tmp_path / "work.h").write_text(WORK)
    subprocess.run(["gcc", "-O2", "-g", "-gdwarf-4", tmp_path / "work.h"], check=True)
    profile = profile_of({"main.c": f'#include "work.h"\n{MAIN}'}, "gcc -O2 main.c -o app")
    assert_sampled(profile, "work.h")


@pytest.mark.slow
def test_a_libtool_wrapper_does_not_link_inside_the_timed_run(profile_of, needs):
    needs("libtool")
    # These are the settings of systems on which a wrapper links its program at the first run.
    settings = "/^fast_install=/s/=.*/=yes/; /^shlibpath_overrides_runpath=/s/=.*/=no/"
    steps = [
        f"sed '{settings}' {shutil.which('libtool')} > libtool",
        "bash libtool --tag=CC --mode=compile gcc -O2 -c work.c",
        "bash libtool --tag=CC --mode=link gcc work.lo -o libwork.la -rpath /nowhere",
        "gcc -c main.c",
        "bash libtool --tag=CC --mode=link gcc main.o libwork.la -o app",
        "grep -q 'relink_command=\"(cd' app",
    ]
    sweep_of(profile_of(FILES, " && ".join(steps), ["sh", "-c", "test -f .libs/lt-app && ./app"]))


@pytest.mark.slow
def test_spaces_in_the_temporary_and_cache_folders(tmp_path, portcast):
    (tmp_path / "tree").mkdir()
    (tmp_path / "my files").mkdir()
    # A link to the usual cache, so that the plugin need not be compiled again.
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    usual.mkdir(exist_ok=True)
    (tmp_path / "my cache").symlink_to(usual)
    for name, text in (FILES | {"Makefile": "app:\n\tgcc -O2 $(CURDIR)/main.c work.c -o app"}).items():
        (tmp_path / "tree" / name).write_text(text)
    folders = {"TMPDIR": str(tmp_path / "my files"), "XDG_CACHE_HOME": str(tmp_path / "my cache")}
    arguments = ["profile", "--build", "make", "-o", "app.json", "--", "./app"]
    result = portcast(*arguments, cwd=tmp_path / "tree", env=os.environ | folders, input="")
    assert result.returncode == 0, result.stderr
    assert "work.c:4" in result.stdout


def test_nothing_is_written_through_a_link_that_leaves_the_tree(tmp_path):
    tree, outside = tmp_path / "tree", tmp_path / "outside"
    for folder in (tree, outside / "objects", outside / "src"):
        folder.mkdir(parents=True)
    (tree / "main.c").write_text(MAIN)
    (outside / "src/work.c").write_text(WORK)
    (outside / "log").write_text("mine\n")
    (outside / "src/back").symlink_to(tree)
    for name, aim in {"obj": "objects", "same": "objects", "src": "src", "log": "log", "app": "new"}.items():
        (tree / name).symlink_to(f"../outside/{aim}")
    (tree / "null").symlink_to("/dev/null")
    before = {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")}
    build = (
        "gcc -O2 -c src/work.c -o obj/work.o && gcc src/back/main.c same/work.o -o app && date > log > null"
    )
    with built(build, tree) as profiler:
        sweep_of(profiler.profile(["./app"], every_loop=True), "src/work.c")
    assert {path: path.lstat().st_mtime_ns for path in tmp_path.rglob("*")} == before
