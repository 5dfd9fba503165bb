"""A hit must give what the compiler would, and any change to what it reads must be a miss."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from portcast.port.check.workspace import Compilers, Subject, Workspace
from portcast.profiler.passes import built
from portcast.running.building import cache
from portcast.running.building.interceptor import Interceptor
from portcast.running.scratch import scratch_for

MAIN = '#include <stdio.h>\n#include "n.h"\nint main(void) { printf("%d", N); }\n'


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PORTCAST_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "tree"


def write(tree, files):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text(text)


def build(tree, command, files=None):
    """How many files it compiled, what `./app` prints, the build's warnings and its files."""
    write(tree, files or {})
    with scratch_for(tree, command, print) as scratch:
        scratch.restore(scratch.unbuilt)
        done = Interceptor(scratch, command).build("native")
        assert done.outcome.status == 0, done.outcome.tail()
        made = {path.name: path.read_bytes() for path in scratch.work.rglob("*") if path.is_file()}
        printed = subprocess.check_output([scratch.work / "app"], text=True).strip()
        return len(done.noted("compiled")), printed, done.outcome.output.with_suffix(".err").read_text(), made


@pytest.mark.parametrize("compiler", ["gcc", "gcc -pipe", "clang-19"])
def test_a_hit_restores_objects_dependency_files_and_warnings(tree, compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip(f"{compiler} is not installed")
    command = f"{compiler} -Wall -MD -c main.c && {compiler} main.o -o app"
    first = build(tree, command, {"main.c": MAIN, "n.h": "#define N 1\nstatic int idle;\n#warning mind\n"})
    second = build(tree, command)
    assert (first[0], second[0]) == (1, 0)
    assert second[1:] == first[1:]
    assert "mind" in second[2]
    assert "main.d" in second[3]


def test_each_change_to_what_c_reads_is_a_miss(tree, monkeypatch):
    command = "gcc -Inear -I../far main.c other.c -o app"
    files = {"main.c": MAIN, "other.c": "int other;", "near/x": "", "../far/n.h": "#define N 1"}
    assert build(tree, command, files)[:2] == (2, "1")
    assert build(tree, command, {"../far/n.h": "#define N 2"})[:2] == (1, "2")
    assert build(tree, command, {"near/n.h": "#define N 3"})[:2] == (1, "3")  # it hides the other
    before = (tree / "near/n.h").stat()
    write(tree, {"near/n.h": "#define N 4"})
    os.utime(tree / "near/n.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert build(tree, command)[:2] == (1, "4")
    assert build(tree, command, {"near/n.h": "#define N 3"})[:2] == (0, "3")
    write(tree, {"a/m.h": "#define N (5 + M)", "b/m.h": "#define N (7 + M)", "near/n.h": "#include <m.h>"})
    for folder, more, printed in (("a", 0, "5"), ("b", 0, "7"), ("b", 1, "8")):
        monkeypatch.setenv("CPATH", folder)
        assert build(tree, f"{command} -DM={more}")[1] == printed


def test_a_file_that_names_the_date_or_comes_through_a_pipe_is_never_kept(tree, monkeypatch):
    files = {"main.c": MAIN.replace("%d", "%s"), "n.h": "#define N __DATE__"}
    for seconds, year in (("0", "1970"), ("40000000", "1971")):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", seconds)
        assert build(tree, "gcc main.c -o app", files)[1].endswith(year)
    for number in "12":
        files = {"main.c": MAIN.replace("N", number), "n.h": ""}
        assert build(tree, "cat main.c | gcc -x c - -o app", files)[1] == number


def test_fortran_follows_its_includes_and_modules(tree):
    command = "gfortran -c sizes.f90 body.f90 && gfortran main.f90 sizes.o body.o -o app"
    interface = "interface\nmodule subroutine show\nend subroutine\nend interface"
    files = {
        "sizes.f90": f"module sizes\ninclude 'n.inc'\n{interface}\nend module\n",
        "body.f90": "submodule (sizes) body\ncontains\nmodule procedure show\nprint *, n\nend\nend\n",
        "main.f90": "use sizes\ncall show\nend\n",
        "n.inc": "integer, parameter :: n = 1\n",
    }
    first = build(tree, command, files)
    assert build(tree, command) == (0, *first[1:])
    assert {"sizes.mod", "sizes.smod", "sizes@body.smod"} <= first[3].keys()
    # The user's own build leaves modules, which the compiler reads before it replaces them.
    subprocess.run(command, shell=True, cwd=tree, check=True)
    assert build(tree, command, {"n.inc": "integer, parameter :: n = 2\n"})[:2] == (3, "2")
    assert build(tree, command)[:2] == (0, "2")


def test_a_damaged_entry_is_passed_over(tree):
    build(tree, "gcc main.c -o app", {"main.c": MAIN, "n.h": "#define N 1"})
    for entry in cache.entries():
        entry.path.write_bytes(entry.path.read_bytes()[:-9])
    assert build(tree, "gcc main.c -o app")[:2] == (1, "1")


def test_a_second_profile_and_the_checks_original_compile_nothing(tree):
    loop = "double a[99];\nint main(void) {\nfor (int i = 1; i < 99; i++) a[i] = a[i - 1] + i;\n}\n"
    write(tree, {"main.c": loop})
    command, said, profiles = "gcc -O2 main.c -o app", [], []
    for _ in range(2):
        with built(command, tree, said.append) as profiler:
            profiles.append(profiler.profile(["./app"], every_loop=True))
    assert [line for line in said if "cache" in line] == ["  1 of 1 compilations came from the cache."] * 2
    first, second = ((one.sources, [(it.line, it.verdict) for it in one.loops]) for one in profiles)
    assert first == second
    assert second[1] == [(3, "scan")]
    kept = len(cache.entries())
    with scratch_for(tree, command, print) as scratch:
        assert not Workspace(Subject(tree, command, [["./app"]]), scratch).original(Compilers()).failure
    assert len(cache.entries()) == kept


def test_the_cache_is_private_bounded_and_cleared(tree, monkeypatch, portcast):
    files = {"main.c": MAIN, "n.h": "#define N 1"}
    build(tree, "gcc main.c -o app", files)
    assert cache.folder().stat().st_mode & 0o777 == 0o700
    old = cache.entries()
    monkeypatch.setenv("PORTCAST_CACHE_GB", str(1.2e-9 * sum(entry.size_bytes for entry in old)))
    build(tree, "gcc -O1 main.c -o app")
    assert len(cache.entries()) == len(old)
    assert not {entry.path for entry in old} & {entry.path for entry in cache.entries()}
    assert str(cache.folder()) in portcast("cache").stdout
    assert portcast("cache", "--clear").returncode == 0
    monkeypatch.setenv("PORTCAST_CACHE_GB", "0")
    build(tree, "gcc main.c -o app")
    assert not list(Path(cache.folder()).iterdir())
    monkeypatch.setenv("PORTCAST_CACHE_GB", "lots")
    assert "PORTCAST_CACHE_GB must be a number" in portcast("cache").stderr
