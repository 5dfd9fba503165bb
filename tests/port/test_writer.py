"""The writer on small programs whose loops say whether they are to be ported."""

import re
import subprocess
from functools import cache
from pathlib import Path

import patches
import pytest

from portcast.errors import InputError
from portcast.forecast.mappings import ThreadMapping, plain
from portcast.port.check import hosted
from portcast.port.check.checker import check
from portcast.port.check.workspace import Subject, Workspace
from portcast.port.observed import where
from portcast.port.writer import Surveyed, Writer, write_loops
from portcast.profiler.profile.tree import NestTree

PROGRAMS = Path(__file__).parent / "programs"
BUILDS = {
    "heat": "gcc -O1 -Wall -Wno-unknown-pragmas -Werror heat.c -o app",
    "orbits": "g++ -O1 -Wall -Wno-unknown-pragmas -Werror orbits.cpp -o app",
    "pitfalls": "g++ -O1 pitfalls.cpp -o app",
    "plate": "gfortran -O1 plate.f90 -o app",
    "legacy": "gfortran -O1 -std=legacy legacy.f -o app",
    "shapes": "gcc -O1 -Wall -Wno-unknown-pragmas -Werror shapes.c -o app",
    "forces": "g++ -O1 -fopenmp -foffload=disable forces.cpp -o app",
    "modern": "gfortran -O1 -fopenmp -foffload=disable modern.f90 -o app",
    "ring": "mpicc -O1 ring.c -o app",
}
MODELS = ["openmp", "openacc"]


@cache
def profiled(folder, build):
    return patches.profiled(folder, build, "40", every_loop=True)


MARK = re.compile(
    r" (?:ported(?:,? (?:not )?as (?P<form>\w+)(?:: (?P<why>.*?))?)?"
    r"|(?:in (?P<model>\w+) )?stays: (?P<reason>.*?))\s*$"
)


def found_marks(folder):
    (path,) = folder.iterdir()
    found = map(MARK.search, path.read_text("latin-1").split("\n"))
    return {(path.name, number): mark for number, mark in enumerate(found, 1) if mark}


def marks(folder, model):
    """Each marked line, with the reason why its loop stays, or None."""
    return {
        place: mark["reason"] if mark["model"] in (None, model) else None
        for place, mark in found_marks(folder).items()
    }


def shaped(tree, nest, form):
    """A mapping of this form, whether or not the advice would offer it."""
    inner = tuple((one.id,) for one in tree.children[nest.id])
    if form in ("split", "teams"):
        return ThreadMapping(nest.id, form, (nest.id,), inner)
    return (
        ThreadMapping(nest.id, form, ((nest.id,) if form == "collapse" else ()) + inner[0])
        if form
        else plain(tree, nest)
    )


def as_at_full_size(copy):
    """These programs' arrays are so short that no real link would tell an element from the whole."""
    return 1e-5 * (copy.times + copy.total_bytes)


@cache
def written(name, model, folder=None):
    folder = folder or PROGRAMS / name
    profile = profiled(folder, BUILDS[name])
    tree, marked = NestTree(profile), found_marks(folder)
    nests = [one for one in profile.nests if where(one) in marked]
    options = {one.id: [shaped(tree, one, marked[where(one)]["form"])] for one in nests}
    return Writer(Surveyed(profile, folder, model), seconds=as_at_full_size).write(options)


def new_text(name, model):
    (content,) = written(name, model).patch.files.values()
    return content.decode()


@pytest.mark.quick_cases("openmp-heat", "openmp-shapes", "openacc-plate")
@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize("model", MODELS)
def test_each_loop_is_ported_or_left_for_its_reason(name, model):
    result, expected = written(name, model), marks(PROGRAMS / name, model)
    reasons = {place: error.reason for place, error in result.refused.items()}
    assert result.ported == {place for place, reason in expected.items() if reason is None}, reasons
    for place in expected.keys() - result.ported:
        assert expected[place] in reasons[place]
        assert result.refused[place].by_hand
    for place, mark in found_marks(PROGRAMS / name).items():
        if mark["form"]:
            assert (place in result.simplified) == bool(mark["why"]), result.simplified
            assert (mark["why"] or "") in result.simplified.get(place, "")


@pytest.mark.quick_cases("openmp-heat", "openmp-shapes", "openacc-plate")
@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize("model", MODELS)
def test_the_patch_gives_the_same_results_at_two_sizes_in_separate_memory(
    name, model, gcc_device, monkeypatch
):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)
    runs = [["./app", "40"], ["./app", "73"]]
    result = check(Subject(PROGRAMS / name, BUILDS[name], runs), written(name, model).patch.diff, model)
    assert result.verdict == "passed", result.text()


def flat(name, model):
    return " ".join(new_text(name, model).replace("\\\n", "").split())


def test_c_gets_its_clauses_and_updates_only_the_elements_that_the_host_reads():
    code = flat("heat", "openmp")
    assert "#pragma omp parallel for" not in code
    assert "collapse(2) private(around)" in code
    assert "#pragma omp atomic update histogram[" in code
    assert "#pragma omp atomic write is_hot = 1;" in code
    assert re.search(r"if \(step % 2\) [^#]*#pragma omp target update from\([^#)]*histogram\[step:1\]", code)
    assert "#pragma acc routine seq static double blend(" in flat("heat", "openacc")


def test_swapped_members_stay_on_the_device():
    code = flat("pitfalls", "openmp")
    assert re.search(r"target data [^#]*next_held\[0:n\], now_held\[0:n\]\) for \(int step", code)


def test_globals_of_callees_are_sent_where_the_host_changes_them():
    assert flat("heat", "openmp").count("update to(gain)") == 1
    assert "gain += count; #pragma omp target update to(gain)" in flat("heat", "openmp")
    code = flat("forces", "openmp")
    assert code.count("target update to(now)") == 2
    assert "declare target(weights)" in code and "to(weights" not in code


@pytest.mark.parametrize("model", MODELS)
def test_no_update_goes_inside_a_parallel_region_that_stays_on_the_host(model):
    code = new_text("forces", model)
    assert code.count("#pragma omp parallel\n") == 1
    assert "update" not in code[code.index("#pragma omp parallel\n") : code.index("bins[k] += u[n - 1 - k];")]
    assert re.search(r"atomic.*\s+bins\[n == 40", code)[0].count("update") == (model == "openacc")


def test_an_array_stays_on_the_device_between_kernels_that_no_loop_holds():
    pattern = r"enter data map\(\w+: work\[0:n\]\).* update from\(work\[2:1\]\).* exit data map\(from: work"
    assert re.search(pattern, flat("pitfalls", "openmp"))


def test_messages_update_only_their_own_elements():
    code = new_text("ring", "openmp")
    assert "target update from(u[n:1])" in code
    assert "target update to(u[0:1])" in code
    assert "target update from(v[2:1])" in code
    assert "late" not in re.search(r"target data .*", code)[0]


def test_fortran_keeps_a_private_array_resident_from_its_first_kernel():
    code = new_text("plate", "openacc")
    assert code.count("!$acc enter data copyin(flux)\n") == 1 and "exit data" not in code
    assert "!$omp" not in code
    assert "update self(heat)" in code[code.index("subroutine report") :]


def test_fixed_form_directives_keep_to_their_columns():
    added = [
        line[1:]
        for line in written("legacy", "openmp").patch.diff.decode().splitlines()[2:]
        if line[0] == "+"
    ]
    assert any(line.startswith("!$omp& ") for line in added)
    assert all(len(line) <= 72 and line.startswith(("!$omp", "C ", "      ", "     &")) for line in added)


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", ["heat", "plate"])
def test_line_ends_tabs_and_encoding_are_kept(name, tmp_path):
    (original,) = (PROGRAMS / name).iterdir()
    content = original.read_bytes().replace(b"Loops marked", b"Sch\xe4lchen").replace(b"\n    ", b"\n\t")
    (folder := tmp_path / "source").mkdir()
    (folder / original.name).write_bytes(content.replace(b"\n", b"\r\n").removesuffix(b"\r\n"))
    result = written(name, "openmp", folder)
    assert result.ported == written(name, "openmp").ported
    subprocess.run(["patch", "--binary", "-p1"], input=result.patch.diff, cwd=folder, check=True)
    patched = (folder / original.name).read_bytes()
    assert patched == result.patch.files[original.name]
    assert patched.count(b"\n") == patched.count(b"\r\n")
    assert b"\xe4" in patched
    assert re.search(rb"\n\t(#pragma |!\$)omp target teams", patched)


def test_a_source_that_changed_since_the_profile_is_refused(tmp_path):
    (tmp_path / "heat.c").write_text((PROGRAMS / "heat/heat.c").read_text().replace("0.25", "0.26"))
    profile = profiled(PROGRAMS / "heat", BUILDS["heat"])
    with pytest.raises(InputError, match=r"heat\.c has changed since it was profiled"):
        Surveyed(profile, tmp_path, "openmp")


def test_a_profile_without_its_build_or_from_another_folder_is_refused(tmp_path):
    profile = profiled(PROGRAMS / "heat", BUILDS["heat"])
    with pytest.raises(InputError, match="--source"):
        Surveyed(profile, tmp_path, "openmp")
    with pytest.raises(InputError, match="profile the program again"):
        Surveyed(profile.model_copy(update={"build": ""}), PROGRAMS / "heat", "openmp")


def test_a_profile_without_line_counts_is_ported_too():
    profile = profiled(PROGRAMS / "pitfalls", BUILDS["pitfalls"]).model_copy(update={"lines": []})
    expected = written("pitfalls", "openmp").ported
    nests = [one.id for one in profile.nests if where(one) in expected]
    assert write_loops(Surveyed(profile, PROGRAMS / "pitfalls", "openmp"), nests).ported == expected


def test_the_profile_records_macros_and_the_lines_that_were_switched_off():
    (record,) = (one for one in profiled(PROGRAMS / "heat", BUILDS["heat"]).sources if one.file == "heat.c")
    lines = (PROGRAMS / "heat/heat.c").read_text().splitlines()
    assert (lines.index("#define BINS 16") + 1, "#define BINS 16") in record.macros
    assert (lines.index("#ifdef NEVER") + 1, lines.index("#endif") + 1) in record.skipped


def test_an_implicit_statement_gives_the_type_of_a_new_variable(tmp_path):
    lines = ["implicit complex (z), real*8 (a-h)", "dimension z(900), a(900)", "z = (1, 2)", "a = 1"]
    lines += [
        "b = sum(a * 2) ! ported",
        "zsum = sum(z) ! stays: not on plain real numbers",
        "print *, b, zsum",
        "end",
    ]
    (tmp_path / "plate.f90").write_text("\n".join(lines) + "\n")
    result = written("plate", "openmp", tmp_path)
    assert "not on plain real numbers" in result.refused["plate.f90", 6].reason
    assert b"\nreal(kind=8) :: b\n" in result.patch.files["plate.f90"]


def test_line_ends_of_carriage_returns_alone_are_named_as_the_cause(tmp_path):
    (tmp_path / "heat.c").write_bytes((PROGRAMS / "heat/heat.c").read_bytes().replace(b"\n", b"\r"))
    profile = profiled(tmp_path, BUILDS["heat"])
    result = write_loops(Surveyed(profile, tmp_path, "openmp"), [nest.id for nest in profile.nests])
    assert not result.ported
    assert all("carriage return" in one.reason for one in result.refused.values())


@pytest.mark.slow
def test_teams_that_are_too_slow_with_threads_are_checked_on_one(gcc_device, monkeypatch):
    monkeypatch.setattr(hosted, "find_clang", lambda: None)
    run = Workspace.run

    def impatient(self, build, command, variables, seconds, *more, **options):
        is_threaded = variables.get("OMP_NUM_THREADS") != "1" and "PORTCAST_DEVICE_IDLE" not in variables
        return run(
            self,
            build,
            ["sleep", "9"] if is_threaded else command,
            variables,
            0.1 if is_threaded else seconds,
            *more,
            **options,
        )

    monkeypatch.setattr(Workspace, "run", impatient)
    for name, verdict in {"shapes": "passed", "heat": "inconclusive"}.items():  # only the first has teams
        subject = Subject(PROGRAMS / name, BUILDS[name], [["./app", "40"]])
        result = check(subject, written(name, "openmp").patch.diff, "openmp")
        assert (result.verdict, "too slow with threads" in " ".join(result.text().split())) == (
            verdict,
            name == "shapes",
        )
