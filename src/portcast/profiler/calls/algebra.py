"""The recipes of BLAS and LAPACK routines, through their Fortran and C interfaces."""

import re
from collections.abc import Iterator

from portcast.profiler.calls.recipes import Recipe, RoutineUse, compiled, names_in, number, word
from portcast.profiler.profile.routines import LETTER, Routine

ROW_MAJOR = 101  # in CBLAS and LAPACKE alike
_FACTORS = ("alpha", "beta")
_WORKSPACE = re.compile(r"l?[ri]?work|info")
_RESULTS = ("work", "rwork", "iwork", "info", "result", "superb")  # only their first element is followed


def recipes(routine: Routine) -> Iterator[Recipe]:
    entry = routine.entry
    given = [name for name in entry.arguments.split() if routine.is_complex or name != "rwork"]
    for suffix in ("_", "", "_64_"):
        yield _recipe(routine, routine.name + suffix, given, in_c=False)
    has_matrix = any(name.startswith("ld") for name in given)
    given = (["layout"] if has_matrix else []) + [name for name in given if not _WORKSPACE.fullmatch(name)]
    prefix = "cblas_" if entry.library == "BLAS" else "LAPACKE_"
    yield _recipe(routine, prefix + routine.name + entry.c_suffix, given + entry.c_result.split(), in_c=True)


def _recipe(routine: Routine, symbol: str, given: list[str], in_c: bool) -> Recipe:
    recipe, values = Recipe(symbol, "L", routine.name), {}
    arrays = routine.inputs | routine.outputs
    for position, name in enumerate(given):
        is_complex = name in _FACTORS and routine.is_complex and name not in routine.entry.real
        by_address = not in_c or is_complex or name in arrays or name in _RESULTS
        recipe.passed += "p" if by_address else "v"
        if name in arrays or name in _RESULTS:
            continue
        if name in _FACTORS:
            size, fetch = (
                routine.element_bytes(name),
                number(routine.element_bytes(name)) + "Z" if by_address else "",
            )
        elif LETTER.fullmatch(name):
            size, fetch = 1, "CU" if by_address else "E" if routine.entry.library == "BLAS" else "U"
        else:
            size, fetch = 4, "I" if by_address else "i"
        values[name] = word(position) + fetch
        if by_address:
            recipe.use(RoutineUse(name, position, False), f"{word(position)}{size},1,0,")

    # Neither a query for the size of the workspace nor a call without rows or columns touches an operand.
    tests = [f"({name} >= 0)" for name in given if re.fullmatch(r"l[ri]?work", name)]
    computes = compiled(" * ".join(tests + [f"(0 < {name})" for name in ("m", "n") if name in given]), values)
    recipe.keep("computes", computes)
    formulas = [*routine.inputs.values(), *routine.outputs.values(), routine.entry.multiply_adds]
    needed = set().union(*map(names_in, formulas))
    for name in filter(needed.__contains__, values):
        recipe.keep(name, values[name])
    for writes, operands in ((False, routine.inputs), (True, routine.outputs)):
        for name, extent in operands.items():
            run, runs, step = _layout(name, extent, values, number(routine.element_bytes(name)))
            position = given.index(name)
            recipe.use(RoutineUse(name, position, writes), f"{word(position)}{run}{runs}{computes}*{step}")
    for position, name in enumerate(given):
        if name in _RESULTS:
            recipe.use(
                RoutineUse(name, position, True), f"{word(position)}{routine.element_bytes(name)},1,0,"
            )
    return recipe


def _layout(name: str, extent: str, values: dict[str, str], element: str) -> tuple[str, str, str]:
    """The bytes of each contiguous run of an array, the number of runs, and the step between them."""
    rows, columns = (compiled(extent, values, part) for part in (0, 1))
    if f"ld{name}" in values:
        if "layout" in values:
            by_rows = compiled(f"layout == {ROW_MAJOR}", values)
            rows, columns = f"{by_rows}{columns}{rows}?", f"{by_rows}{rows}{columns}?"
        return f"{rows}{element}*", columns, f"{values[f'ld{name}']}{element}*"
    step = compiled(f"max(inc{name}, 0 - inc{name})" if f"inc{name}" in values else "1", values)
    return element, rows, f"{step}{element}*"
