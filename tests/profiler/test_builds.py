"""Builds with unusual compilers, flags, tools and folders."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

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


def test_a_moved_gcc_is_caught_by_its_full_path_in_a_mixed_build(profile_of, tmp_path_factory):
    """A copy of the driver under another prefix looks there first, as conda's and Spack's do."""
    driver, moved = Path(shutil.which("gcc")).resolve(), tmp_path_factory.mktemp("moved")
    (moved / "bin").mkdir()
    shutil.copy(driver, moved / "bin/gcc")
    for folder in driver.parents[1].iterdir():
        if folder.name != "bin":
            (moved / folder.name).symlink_to(folder)
    files = FILES | {"build.sh": f"{moved}/bin/gcc -O2 -c work.c && gcc -O2 main.c work.o -o app"}
    assert sweep_of(profile_of(files, "sh build.sh")).time_share > 0.5


def test_a_file_that_escapes_the_shims_is_named(profile_of):
    build = f"env -i PATH='{os.environ['PATH']}' gcc -O2 -g -gdwarf-4 -c work.c && gcc main.c work.o -o app"
    assert any("work.c" in warning and "afresh" in warning for warning in profile_of(FILES, build).warnings)


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_a_sanitizer_is_left_out_with_a_warning(profile_of, sanitizers):
    profile = profile_of(FILES, f"gcc -O2 -fsanitize={sanitizers} main.c work.c -o app")
    assert sweep_of(profile).time_share > 0.5
    assert any("sanitizer" in warning for warning in profile.warnings)


def test_openacc_keeps_its_macro(profile_of):
    macros = subprocess.check_output(["gcc", "-fopenacc", "-dM", "-E", "-"], input="", text=True)
    version = macros.partition("_OPENACC ")[2].split()[0]
    work = WORK.replace("\n", f"\n#if _OPENACC == {version}\n", 1).replace("{\n    for", "{ for") + "#endif\n"
    sweep_of(profile_of(FILES | {"work.c": work}, "gcc -O2 -fopenacc main.c work.c -o app"))


def test_a_loop_in_cmakes_precompiled_header_is_reported_there(profile_of, needs):
    needs("cmake")
    lists = (
        "cmake_minimum_required(VERSION 3.16)\nproject(app C)\nadd_executable(app main.c)\n"
        "target_precompile_headers(app PRIVATE work.h)\n"
    )
    files = {"CMakeLists.txt": lists, "work.h": WORK, "main.c": MAIN}
    profile = profile_of(files, "cmake -B build && cmake --build build", ["build/app"])
    assert sweep_of(profile, "work.h").time_share > 0.5


def test_a_precompiled_header_left_from_the_users_own_build_is_not_used(profile_of, tmp_path):
    (tmp_path / "work.h").write_text(WORK)
    subprocess.run(["gcc", "-O2", "-g", "-gdwarf-4", tmp_path / "work.h"], check=True)
    profile = profile_of({"main.c": f'#include "work.h"\n{MAIN}'}, "gcc -O2 main.c -o app")
    assert sweep_of(profile, "work.h").time_share > 0.5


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
