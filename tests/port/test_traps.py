"""Programs on which a patch is easily wrong, missing or slow. Each file starts with its right answer."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from patches import added, advisor, assert_right, ported, profiled

from portcast.port.check.workspace import NATIVE
from portcast.port.facts.program import Linker, survey
from portcast.port.flow.pointers import Pointers
from portcast.port.porter import Porter
from portcast.port.steering import Wishes
from portcast.port.writer import Surveyed, write_loops
from portcast.running.scratch import scratch_for

CASES = Path(__file__).parent / "cases"
pytestmark = pytest.mark.usefixtures("gcc_device")

# The arguments that are profiled, and then those that the profile has not seen.
RUNS = {
    "collapsed_count": [["9000"]],
    "concurrent": [[], ["show"]],
    "in_place": [["0"], ["1"]],
    "kept_scalar": [["1"], []],
    "last_value": [[], ["verbose"]],
    "null_option": [["1"], []],
    "own_private": [["1"], ["4"]],
    "small_dummy": [["1"], []],
    "tiles": [[], ["show"]],
    "untaken_histogram": [["0"], ["1"]],
    "update_in_a_callee": [[], ["ends"]],
}
BUILDS = {
    "own_private": "gcc -O2 -fopenmp -foffload=disable own_private.c -o app -lm",
    "directive_macros": "gfortran -O2 -fopenmp -foffload=disable directive_macros.F90 -o app",
    "linked_source": "ln -s linked_source.c problem.c && gcc -O2 problem.c -o app -lm",
    "wide_halo": "mpif90 -O2 wide_halo.f90 -o app",
    "preprocessed_copy": "gfortran -E -cpp -P preprocessed_copy.F90 > made.f90 && gfortran "
    "-O2 made.f90 -o app",
}
STAYS = {
    "in_place": "may be one array",
    "last_value": "`flux` may be read after",
    "row_section": "packs",
}
ADDS = {
    "pair_members": r"(#pragma omp atomic update ?){6}",
    "kept_scalar": r"private\(relax\).* relax = relax_before",
    "null_option": r"slope\[0:\(slope != 0\) \* n\]",
    "own_private": r"private\(w\)",
    "untaken_histogram": "atomic update",
    "parameter_table": r"declare target\(weight\)",
    "block_in_associate": r"block integer :: i1 associate .* end associate end block",
    "shared_counters": r"(collapse\(2\).*){2}",
    "accessor_methods": r"target data map\(to: vel_held\[0:n\]\) map\(tofrom: pos_held\[0:n\]\)",
    "array_of_blocks": "enter data",
    "loaded_or_generated": r"v\[0:n\]",
    "template_allocator": r"v\[0:n\]",
    "counter_declared_between": r"collapse\(3\)",
    "sum_into_an_element": r"reduction\(\+: history_sum\).* ! end if",
    "probe": r"(omp target [ut]\w*\[.*){2}",
    "host_allocates": r"update from\(u\(7:7\)\).*update from\(u\(n:n\)\)",
    "levels": r"::grid",
    "concurrent": r"^subroutine damp(.*target teams){4}",
    "pragma_macros": r"(target teams.*){3}",
    "two_instances": r"reduction\(\+: energy\)",
    "corners": r"omp target !\$omp end target(?!.*update)",
    "tiles": r"^(call enter_real_8_tiles\S+ \S+ \S+ ){2}(?!.*call enter_real).*update from\(u\)",
    "update_in_a_callee": r"^(#pragma omp atomic update ){2}(?!.*atomic)",
    "before_main": r"^(?!.*(declare target\(|u_data)).*relaxed_device\(rate_value, shift_value, weights,",
    "directive_macros": r"target teams",
    "host_touches_a_corner": r"update from\(v\[\(long\)8 \* step:8\]\)",
}
ALSO_IN_OPENACC = {
    "kept_scalar",
    "null_option",
    "small_dummy",
    "submatrix",
    "last_corner",
    "absent_optional",
    "concurrent",
    "corners",
    "tiles",
    "update_in_a_callee",
    "before_main",
}


def case(path, folder):
    shutil.copy(path, folder)
    compiler = {".c": "gcc", ".cpp": "g++"}.get(path.suffix, "gfortran")
    build, runs = BUILDS.get(path.stem, f"{compiler} -O2 {path.name} -o app -lm"), RUNS.get(path.stem, [[]])
    return build, runs, profiled(folder, build, *runs[0])


def named(*kinds):
    paths = sorted(path for kind in kinds for path in (CASES / kind).iterdir())
    return pytest.mark.parametrize("path", paths, ids=[one.stem for one in paths])


@pytest.mark.quick_cases("kept_scalar", "last_value", "untaken_histogram", "accessor_methods")
@named("wrong_patches", "refused", "real_codes")
def test_the_patch_is_right_also_where_the_profile_has_not_been(path, tmp_path):
    build, runs, profile = case(path, tmp_path)
    for model in ["openmp", *(["openacc"] if path.stem in ALSO_IN_OPENACC else [])]:
        port, diff = ported(tmp_path, profile, model=model)
        if path.stem in STAYS:
            assert (diff, STAYS[path.stem] in port.left[0].reason) == (b"", True), port.left
            continue
        assert (port.files, port.share_of_advised > 0.9) == ([path.name], True), port.left
        assert model == "openacc" or re.search(ADDS.get(path.stem, ""), added(diff)), added(diff)
        assert_right(tmp_path, build, diff, runs, model)


@pytest.mark.slow
def test_a_preprocessed_copy_may_be_mostly_included_text_and_have_another_name(tmp_path):
    text = (CASES / "refused/preprocessed_copy.F90").read_text()
    (tmp_path / "wave.F90").write_text(text.replace("implicit none\n", 'implicit none\n#include "sizes.h"\n'))
    (tmp_path / "sizes.h").write_text("".join(f"  integer, parameter :: k{n} = {n}\n" for n in range(200)))
    for number in range(30):
        (tmp_path / f"other{number}.f90").write_text("program other\n  implicit none\nend program\n")
    build = "cpp -P -traditional wave.F90 > waveF.f90 && gfortran -O2 waveF.f90 -o app"
    port, diff = ported(tmp_path, profiled(tmp_path, build))
    assert (port.files, port.share_of_advised > 0.9) == (["wave.F90"], True), port.left
    assert_right(tmp_path, build, diff, [[]])


@pytest.mark.slow
def test_no_patch_is_written_while_an_openmp_region_hides_its_code(tmp_path):
    text = (CASES / "real_codes/directive_macros.F90").read_text()
    (tmp_path / "main.F90").write_text(
        text.replace("    THREADS(private(x))\n", "")
        .replace("end do\n    THREADS_END", "end do", 1)
        .replace("!$omp", "SENTINEL")
    )
    build = "gfortran -O2 -fopenmp -foffload=disable '-DSENTINEL=!$omp' main.F90 -o app"
    port, diff = ported(tmp_path, profiled(tmp_path, build))
    assert (diff, "hides the code in it" in port.left[0].reason) == (b"", True), port.left


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "nvidia"])
def test_races_are_followed_in_lanes_whose_limits_come_from_descriptors(tmp_path, compiler):
    build, runs, profile = case(CASES / "real_codes/assumed_shapes.f90", tmp_path)
    assert_right(tmp_path, build, ported(tmp_path, profile, compiler=compiler)[1], runs, steps=("races",))


@pytest.mark.slow
def test_a_count_that_no_array_bounds_is_not_collapsed_in_openacc(tmp_path):
    build, runs, profile = case(CASES / "wrong_patches/collapsed_count.c", tmp_path)
    _, diff = ported(tmp_path, profile, model="openacc")
    assert "parallel loop" in added(diff) and "collapse" not in added(diff)
    assert_right(tmp_path, build, diff, runs, "openacc")


def seen_by_the_device(folder, build, diff):
    """Its launches, its bytes in both ways, and its copies."""
    subprocess.run(["patch", "-sp1"], input=diff, cwd=folder, check=True)
    subprocess.run(f"{build} -fopenmp -foffload=disable", shell=True, cwd=folder, check=True)
    with scratch_for(folder, build, lambda _: None) as scratch:
        plugin = scratch.library("libgomp-plugin-nvptx.so.1", list(NATIVE.glob("device/*")))
        variables = {"LD_PRELOAD": str(plugin), "PORTCAST_DEVICE_LOG": "log", "OMP_NUM_THREADS": "1"}
        subprocess.run("./app", cwd=folder, env=os.environ | variables, check=True, capture_output=True)
    launches, to_device, to_host, copies = map(int, (folder / "log").read_text().split()[-4:])
    return launches, to_device + to_host, copies


@pytest.mark.quick_cases
@named("slow_patches")
def test_the_patch_copies_little_and_its_forecast_counts_each_copy(path, tmp_path):
    build, runs, profile = case(path, tmp_path)
    porter = Porter(advisor(), [profile], tmp_path, "h100", Wishes())
    port, diff = porter.port()
    assert re.search(ADDS.get(path.stem, ""), added(diff)), added(diff)
    patched, advised = port.forecast.seconds, port.advice.seconds
    assert patched.transfers < advised.transfers + 0.25 * (advised.total - advised.host)
    assert (
        patched.kernels < 2.5 * advised.kernels
    )  # the compiler's toll and small blocks, but no worse a mapping
    assert_right(tmp_path, build, diff, runs)
    launches, size, copies = seen_by_the_device(tmp_path, build, diff)
    # libgomp sends each launch its arguments in one copy, which is part of a launch's forecast.
    counted, counted_size = (
        sum(getattr(one, name) for one in porter.copies) for name in ("times", "total_bytes")
    )
    assert counted == pytest.approx(copies - launches, rel=0.05, abs=6)
    assert 0.99 * counted_size <= size <= 1.05 * counted_size + 1024 * launches


def test_what_lies_behind_a_stream_does_not_grow_with_the_calls_that_use_it(tmp_path):
    calls = "".join(f'complain("{number}");' for number in range(50))
    (tmp_path / "log.c").write_text(
        "#include <stdio.h>\nFILE *stream;\nvoid complain(const char *why) { fputs(why, stream); }\n"
        f'int main(void) {{ stream = fopen("log", "w"); {calls} }}\n'
    )
    pointers = Pointers(Linker(survey(tmp_path, "gcc log.c").units, ()))
    (stream,) = (one for one in pointers.statics.values() if one.variable and one.variable.name == "stream")
    (opened,) = (one.object for one in stream.pointers[0] if one.object.is_data)
    assert not any(opened.pointers.values())


def test_a_loop_outside_the_programs_folder_is_left_with_the_way_to_reach_it(tmp_path):
    shutil.copy(CASES / "sums/scans.f90", tmp_path)
    (folder := tmp_path / "run").mkdir()
    profile = profiled(folder, f"gfortran -O1 {tmp_path}/scans.f90 -o app", "0", every_loop=True)
    written = write_loops(Surveyed(profile, folder, "openmp"), [one.id for one in profile.nests[:1]])
    (error,) = written.refused.values()
    assert "outside the program's folder" in error.reason and "holds all the source" in error.by_hand
