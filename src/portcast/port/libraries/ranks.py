"""Gives each rank of an MPI program one of its node's GPUs, before the program does anything else."""

import re

from portcast.port.edits import directives
from portcast.port.edits.editor import Editor, Editors, Layer
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.startup import early_functions
from portcast.port.patch import Model

# A rank's number on its node, from the launchers of Open MPI, MPICH and Intel MPI, MVAPICH, Cray and Slurm.
LOCAL_RANKS = (
    "OMPI_COMM_WORLD_LOCAL_RANK",
    "MPI_LOCALRANKID",
    "MV2_COMM_WORLD_LOCAL_RANK",
    "PALS_LOCAL_RANKID",
    "SLURM_LOCALID",
)
_USERS_CHOICE = {"openmp": "OMP_DEFAULT_DEVICE", "openacc": "ACC_DEVICE_NUM"}
_COUNT = {"openmp": "omp_get_num_devices()", "openacc": "acc_get_num_devices(acc_device_not_host)"}
_CHOOSE = {"openmp": "omp_set_default_device({})", "openacc": "acc_set_device_num({}, acc_get_device_type())"}
_CHOOSES = re.compile(rb"(?i)omp_set_default_device|acc_set_device_num|(cuda|hip)SetDevice|acc\s+set\b")
_SAYS = "Each rank takes one of its node's GPUs."
_NAME = "choose_gpu_of_rank"


def _main(code: Code) -> Listing | None:
    found = (one for one in list(code.pointers.copies) if one.symbol in ("main", "MAIN__"))
    return next(filter(None, map(code.listing_if_any, found)), None)


def give_ranks_their_gpus(editors: Editors, code: Code, model: Model, users: set[Listing]) -> str:
    """Gives a note, unless the program has no ranks or chooses by itself. The `users` use the device."""
    calls = (one.symbol for function in code.pointers.copies for one in function.calls)
    texts = code.sources.texts.values()
    if not any(re.match(r"(?i)mpi_init(_thread|_f08|_?$)", one) for one in calls) or any(
        _CHOOSES.search(one) for one in texts
    ):
        return ""
    by_hand = f"have the launcher set {_USERS_CHOICE[model]} for each rank."
    main = _main(code)
    is_used_earlier = any(one.function in code.shared(early_functions) for one in users)
    if not main or not main.root.children or is_used_earlier:
        return f"The patch cannot choose a GPU where the program starts, so {by_hand}"
    (_in_fortran if main.function.is_fortran else _in_c)(editors[main.source], main, model)
    if main.function.is_fortran and model == "openacc":
        return f"With nvfortran each rank takes one of its node's GPUs. With other compilers, {by_hand}"
    return f"{_SAYS[:-1]}, unless {_USERS_CHOICE[model]} is set."


def _in_c(editor: Editor, main: Listing, model: Model) -> None:
    macro, header = ("_OPENMP", "omp.h") if model == "openmp" else ("_OPENACC", "openacc.h")
    editor.after_an_include(
        main, [f"#ifdef {macro}", f"#include <{header}>", "#include <stdlib.h>", "#endif"]
    )
    indent, step = editor.indent(main.root.children[0]), editor.step
    rows = [
        f'if (!getenv("{_USERS_CHOICE[model]}") && {_COUNT[model]} > 1) {{ /* {_SAYS} */',
        f'{step}const char *local_rank = getenv("{LOCAL_RANKS[0]}");',
        *(f'{step}local_rank = local_rank ? local_rank : getenv("{one}");' for one in LOCAL_RANKS[1:]),
        f"{step}if (local_rank)",
        f"{step * 2}{_CHOOSE[model].format(f'atoi(local_rank) % {_COUNT[model]}')};",
        "}",
    ]
    lines = [f"#ifdef {macro}", *(indent + one for one in rows), "#endif"]
    editor.around(main.root.children, lines, [], Layer.BRACES, is_one=True)


def _in_fortran(editor: Editor, main: Listing, model: Model) -> None:
    """gfortran has no line that only OpenACC compiles, as nvfortran has, and no `set` directive."""
    source, children = editor.source, main.root.children
    first = next(
        at
        for at, one in enumerate(children)
        if one is children[-1]
        or (one.kind != "declaration" and one.keyword != "include" and (one.arms or main.events(one)))
    )
    editor.around(
        children[first:],
        editor.statement_lines(editor.indent(children[first]), f"call {_NAME}"),
        [],
        Layer.BRACES,
        True,
    )
    only, margin = (
        ("!$" if model == "openmp" else "!@acc").ljust(6),
        " " * (6 if source.form == "fixed" else 0),
    )
    rows = [
        f"subroutine {_NAME}",
        f"{only}use {'omp_lib' if model == 'openmp' else 'openacc'}",
        "  implicit none",
        "  character(len=16) :: v",
        "  integer :: gpus, rank, s",
        "  gpus = 0",
        f"{only}gpus = {_COUNT[model]}",
        f"  call get_environment_variable('{_USERS_CHOICE[model]}', v)",
        "  if (gpus < 2 .or. v /= ' ') return",
        *(f"  call look('{one}')" for one in LOCAL_RANKS),
        "  read (v, *, iostat=s) rank",
        "  if (s /= 0) return",
        "  rank = mod(rank, gpus)",
        f"{only}call {_CHOOSE[model].format('rank')}",
        "contains",
        "  subroutine look(name)",
        "    character(len=*) :: name",
        "    if (v == ' ') call get_environment_variable(name, v)",
        "  end subroutine",
        "end subroutine",
    ]
    lines = [one if one.startswith("!") else margin + one for one in rows]
    editor.before_line(len(source.lines) + 1, ["", directives.comment(source.form, "", _SAYS), *lines])
