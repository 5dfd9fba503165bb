"""Chains of pointers with explicit copies. Each case starts with its right answer."""

import re
import subprocess
from pathlib import Path

import pytest
from patches import added, advisor, assert_right, ported, profiled
from test_traps import seen_by_the_device

from portcast.port.porter import Porter
from portcast.port.steering import Wishes
from portcast.port.writer import Surveyed, write_loops

CASES = Path(__file__).parent / "cases/chains"
pytestmark = pytest.mark.usefixtures("gcc_device")

NO_ROWS = "no place around it can copy all their rows"
ADDS = {
    "row_pointers": r"to_row\(to\[j\]\)\[i\].* target data map\(to: a\[0:n\], b\[0:n\]",
    "cube": r"target data .* collapse\(3\)",
    "sparse_rows": r"values_row\(\w+\[i\]\)",
    "structs_with_pointers": r"^(?!.*label).*river\[row1\]\.depth",
    "struct_to_callee": r"^(?!.*unused).*&model->atoms->force",
    "grid_class": r"this->v\[0\]\.data\(\)(?!.*update).*\(void\)u_data2;",
    "nested_components": r"^(?!.*unused)(?!.*target data)",
    "cell_components": r"^(?!.*unused).*call attach_a2\w+\(cells\(element1\).*fetch_bytes",
    "counted_from_one": r"#if \(SPARE\) != \(1\).*weight\[2:malloc_usable_size",
    "offset_member": r"model->second \? model->second->values : 0",
    "swapped_rows": r"a_kept1 = a;",
    "table_in_callee": r"set_device_rows\(centres.*points_row\(|points_row\(.*set_device_rows\(centres",
}
STAYING = [
    *("row_pointers.c", "separate_rows.c", "struct_to_callee.c", "counted_from_one.c", "swapped_rows.c"),
    *("table_in_callee.c", "cell_components.f90"),
]
# Small changes to a case, each with the reason why its hottest loop must then stay on the host.
NEIGHBOURS = {
    "rows_change_places": (
        "row_pointers.c",
        ("    for (int step", "    double *row = a[argc]; a[argc] = a[0]; a[0] = row;\n    for (int step"),
        NO_ROWS,
    ),
    "rows_run_backwards": (
        "row_pointers.c",
        (
            "    return g;",
            "    double *end = g[n - 1];\n    for (int j = 0; j < n; j++) g[j] = end - j * n;\n    return g;",
        ),
        NO_ROWS,
    ),
    "a_row_from_another_block": (
        "row_pointers.c",
        ("    for (int step", "    if (argc > 2) a[5] = calloc(n, 8);\n    for (int step"),
        NO_ROWS,
    ),
    "a_nest_leaves_pointers_unset": (
        "mixed_levels.c",
        ("malloc(nz * ny * sizeof", "malloc(nz * (ny + 1) * sizeof", "u[k - 1] + ny;", "u[k - 1] + ny + 1;"),
        NO_ROWS,
    ),
    "the_upper_rows_overlap": ("mixed_levels.c", ("u[k - 1] + ny;", "u[k - 1] + ny - 1 / nx;"), NO_ROWS),
    "the_anchor_changes_places": (
        "counted_from_one.c",
        ("    for (int step", "    if (argc > 2) a[1] = a[2];\n    for (int step"),
        NO_ROWS,
    ),
    "the_input_decides_the_first_subscript": (
        "counted_from_one.c",
        ("**b = new_matrix(1, n, 1, n)", "**b = new_matrix(argc > 2 ? -1 : 1, n, 1, n)"),
        NO_ROWS,
    ),
    "the_input_decides_an_offset": (
        "offset_member.c",
        ("    curve->values++;", "    curve->values++;\n    if (n == 3) curve->values++;"),
        "->values` is not known",
    ),
    "a_missing_struct_is_not_null": (
        "offset_member.c",
        ("    model->second = NULL;\n", ""),
        "would lead to the host's memory",
    ),
    "a_missing_struct_has_been_freed": (
        "offset_member.c",
        ("    for (int step", "    if (argc > 2) free(model->second);\n    for (int step"),
        "would lead to the host's memory",
    ),
    "a_pointer_component_may_be_undefined": (
        "pointer_components.f90",
        ("old(:) => null(), new(:) => null()", "old(:), new(:)", "0:mesh%ny))", "-1:mesh%ny))"),
        NO_ROWS,
    ),
    "two_pointer_components_may_overlap": (
        "pointer_components.f90",
        ("  do step", "  if (mesh%nx < 3) mesh%patches(1, 1)%old => mesh%patches(1, 2)%old(::2)\n  do step"),
        NO_ROWS,
    ),
    "the_table_may_be_missing": (
        "row_pointers.c",
        (
            "double **to)",
            "double **to, double **heat, int is_heated)",
            "from[j][i + 1]);",
            "from[j][i + 1]) + (is_heated ? heat[j][i] : 0);",
            "sum = 0;",
            "sum = 0, **heat = argc < 2 ? grid(n) : NULL;",
            "blur(n, a, b)",
            "blur(n, a, b, heat, argc < 2)",
            "blur(n, b, a)",
            "blur(n, b, a, heat, argc < 2)",
        ),
        NO_ROWS,
    ),
    "the_last_row_is_never_set": (
        "separate_rows.c",
        ("malloc(n * sizeof *g)", "malloc((n + 1) * sizeof *g)"),
        NO_ROWS,
    ),
    "a_row_is_freed_before": (
        "separate_rows.c",
        ("    for (int step", "    if (argc > 2) free(a[0]);\n    for (int step"),
        NO_ROWS,
    ),
    "the_kernel_writes_the_table": (
        "structs_with_pointers.c",
        (
            "int count;",
            "int count, seen;",
            "r++)\n            for (int i = 0; i < river[r].count; i++) {",
            "r++)\n            for (int i = (river[r].seen = 0); i < river[r].count; i++) {",
        ),
        NO_ROWS,
    ),
    "the_struct_may_be_null": (
        "struct_to_callee.c",
        (
            "    double sum = 0;",
            "    double sum = 0;\n    if (!atoms) return;",
            "    for (int step",
            "    if (argc > 2) model.atoms = NULL;\n    for (int step",
        ),
        "would lead to the host's memory",
    ),
}


def prepared(name, folder, changes=()):
    text = (CASES / name).read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert text.count(old) == 1
        text = text.replace(old, new)
    (folder / name).write_text(text)
    compiler = {".c": "gcc", ".cpp": "g++"}.get(Path(name).suffix, "gfortran")
    build = f"{compiler} -O2 {name} -o app -lm"
    return build, profiled(folder, build)


def hottest(folder, profile, model="openmp"):
    """The patch for the outermost parallel nest that takes the most time, whether or not that pays."""
    parallel = {(one.file, one.line) for one in profile.loops if one.verdict == "parallel"}
    nests = [one for one in profile.nests if (one.file, one.line) in parallel]
    nest = max(nests, key=lambda one: (one.time_share, -one.line))
    return write_loops(Surveyed(profile, folder, model), [nest.id])


@pytest.mark.quick_cases(
    "row_pointers.c", "separate_rows.c", "cell_components.f90", "offset_member.c", "table_in_callee.c"
)
@pytest.mark.parametrize("name", sorted(one.name for one in CASES.iterdir()))
def test_the_patch_is_right_in_both_models_on_another_input(name, tmp_path):
    build, profile = prepared(name, tmp_path)
    for model in ("openmp", "openacc"):
        port, diff = ported(tmp_path, profile, model=model)
        if (name, model) == ("vectors_to_callee.cpp", "openacc"):
            assert "where `mesh.knots` ends" in port.left[0].reason
            continue
        assert port.share_of_advised > 0.9, port.left
        assert not any("pointer" in one.reason for one in port.left), port.left
        assert model == "openacc" or re.search(ADDS.get(Path(name).stem, ""), added(diff)), added(diff)
        assert_right(tmp_path, build, diff, [["9"]], model)


@pytest.mark.quick_cases
@pytest.mark.parametrize("name", STAYING)
def test_the_data_stays_across_the_steps_and_the_forecast_counts_each_copy(name, tmp_path):
    build, profile = prepared(name, tmp_path)
    porter = Porter(advisor(), [profile], tmp_path, "h100", Wishes())
    launches, size, copies = seen_by_the_device(tmp_path, build, porter.port()[1])
    tables = (
        2 * 8 * (2000 + 40) if name == "table_in_callee.c" else 0
    )  # with the device's addresses, and back
    assert size < 3 * sum(one.size_bytes for one in profile.arrays) + (1024 + tables) * launches
    doubt = 0.2 if name == "cell_components.f90" else 0.05  # the forecast also counts its empty cells
    # libgomp sends each launch its arguments in one copy, which is part of a launch's forecast.
    assert sum(one.times for one in porter.copies) == pytest.approx(copies - launches, rel=doubt, abs=6)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["row_pointers.c", "separate_rows.c"])
def test_a_table_that_the_other_input_lacks_is_not_read(name, tmp_path):
    text = (CASES / name).read_text()
    second, steps = re.search(r"\*\*b = (grid\(.*?\))", text), re.findall(r"        (blur\(.*;)", text)
    changes = [second[0], f"**b = argc < 2 ? {second[1]} : NULL"]
    changes += [it for one in steps for it in (one, f"if (argc < 2) {one}")]
    build, profile = prepared(name, tmp_path, changes)
    written = hottest(tmp_path, profile)
    assert written.ported, written.refused
    assert_right(tmp_path, build, written.patch.diff, [[], ["9"]])


@pytest.mark.slow
def test_rows_that_the_host_changes_at_every_step_are_not_worth_attaching(tmp_path):
    changes = [
        "(n < 100 .and. mod(step, 300) == 0)",
        "(step > 0)",
        "do i = 1, 6",
        "do i = 2, n, 14",
    ]
    changes += ["= cells(i)%u(3) + 1", "= cells(2)%u(2) / 2 + 1"]
    port, diff = ported(tmp_path, prepared("cell_components.f90", tmp_path, changes)[1])
    assert any("would take longer than all its loops" in one.reason for one in port.left), (
        port.why,
        port.left,
        port.forecast,
    )
    assert diff == b""


@pytest.mark.slow
def test_pointer_components_stay_on_the_host_for_ifx(tmp_path):
    porter = Porter(advisor(), [prepared("pointer_components.f90", tmp_path)[1]], tmp_path, "h100", Wishes())
    porter.compiler = "intel"  # no device that ships is Intel's
    assert "ifx would not attach" in porter.port()[0].left[0].reason


def test_the_build_stops_if_a_macro_in_an_offset_changes(tmp_path):
    build, profile = prepared("counted_from_one.c", tmp_path)
    subprocess.run(["patch", "-sp1"], input=hottest(tmp_path, profile).patch.diff, cwd=tmp_path, check=True)
    source = tmp_path / "counted_from_one.c"
    source.write_text(source.read_text().replace("#define SPARE 1", "#define SPARE 2"))
    built = subprocess.run(build, shell=True, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert built.returncode and "take SPARE to be 1" in built.stderr


@pytest.mark.quick_cases
@pytest.mark.parametrize("neighbour", NEIGHBOURS)
def test_a_chain_that_some_input_may_break_stays_on_the_host(neighbour, tmp_path):
    name, changes, reason = NEIGHBOURS[neighbour]
    written = hottest(tmp_path, prepared(name, tmp_path, changes)[1])
    assert [reason in str(one) for one in written.refused.values()] == [True], written.refused
