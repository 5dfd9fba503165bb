"""Writes the C function that takes the place of a routine of BLAS or LAPACK in a build for the GPU."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from portcast.port.libraries.interfaces import WORKSPACE, Algebra
from portcast.profiler.profile.routines import ELEMENT_BYTES, LETTER
from portcast.schema import Settings
from portcast.yaml_files import read_mapping

_TYPES = {"s": "float", "d": "double", "c": "float _Complex", "z": "double _Complex"}
_REAL = {"s": "s", "d": "d", "c": "s", "z": "d"}
_OPTIONS = {"side": "side_of", "uplo": "triangle_of", "diag": "diagonal_of", "jobz": "job_of"}
_FLIPS = {"side": ("L", "R"), "uplo": ("U", "L")}


class ByRows(Settings):
    """A matrix that is stored by rows is its transpose by columns, for which the call changes in this way."""

    swap: list[str] = []
    flip: list[str] = []
    transposed: str = "T"
    cannot_conjugate: bool = False


class DeviceCall(Settings):
    """See `device_calls.yaml`."""

    steps: list[str]
    result: Literal["", "own", "real"] = ""
    by_rows: ByRows | None = None


@cache
def device_calls() -> dict[str, DeviceCall]:
    table = read_mapping(Path(__file__).with_name("device_calls.yaml"), "table of routines")
    return {stem: DeviceCall(**fields) for stem, fields in table.items()}


def _in_c(node: ast.expr, part: int) -> str:
    """A formula of the table of routines. `part` chooses the rows or the columns of a matrix."""
    match node:
        case ast.Tuple(elts=parts):
            return _in_c(parts[part], part)
        case ast.IfExp(test=test, body=body, orelse=other):
            return f"({ast.unparse(test)} ? {_in_c(body, part)} : {_in_c(other, part)})"
    return ast.unparse(node).replace("min(", "least(")


class Wrapper:
    """Inside it, each argument has its own name as a value, whichever interface has passed it."""

    def __init__(self, call: Algebra) -> None:
        self._call, self._routine, self._device = call, call.routine, device_calls()[call.routine.stem]
        self._is_fortran, self._is_lapack = call.style == "fortran", call.routine.entry.library == "LAPACK"
        self._letters = [one for one in call.arguments if LETTER.fullmatch(one)]
        self._has_layout = "layout" in call.arguments

    def _number_type(self, name: str) -> str:
        is_real = name in self._routine.entry.real or (name == "result" and self._device.result == "real")
        return _TYPES[_REAL[self._routine.precision] if is_real else self._routine.precision]

    def _given_type(self, name: str) -> str:
        if name in (*self._call.arrays, "work", "rwork", "iwork", "result"):
            return "void *"
        if name in ("alpha", "beta"):
            kind = self._number_type(name)
            return f"{kind} *" if self._is_fortran or "Complex" in kind else f"{kind} "
        kind = "char" if name in self._letters and self._call.style != "cblas" else "int"
        return f"{kind} {'*' if self._is_fortran else ''}"

    @property
    def _returned(self) -> str:
        if self._device.result and "result" not in self._call.arguments:
            return self._number_type("result")
        return "int" if self._call.style == "lapacke" else "void"

    def _on_cpu(self, **changed: str) -> str:
        given = [changed.get(one, f"{one}_") for one in self._call.arguments]
        return f"__real_{self._call.symbol}({', '.join(given + ['1'] * self._lengths)})"

    @property
    def _lengths(self) -> int:
        return len(self._letters) * self._is_fortran

    def _values(self) -> Iterator[str]:
        for name in (one for one in self._call.arguments if self._given_type(one) != "void *"):
            value = ("*" if self._given_type(name).endswith("*") else "") + f"{name}_"
            if name in self._letters:
                reader = "letter_of_number" if self._call.style == "cblas" else "letter"
                yield f"const char {name} = {reader}({value});"
            elif name in ("alpha", "beta"):
                yield f"_Alignas(16) {self._number_type(name)} {name} = {value};"
            elif name == "layout":
                yield f"const bool by_rows = {value} == ROW_MAJOR;"
            elif name not in (*WORKSPACE, "info"):
                yield f"{'' if name.startswith('ld') else 'const '}int {name} = {value};"

    def _operand(self, name: str) -> str:
        routine, given = self._routine, self._call.arguments
        extent = ast.parse((routine.inputs | routine.outputs)[name], mode="eval").body
        start = f"{name}_, {routine.element_bytes(name)}, {'WRITTEN' if name in routine.outputs else 'READ'}"
        if f"ld{name}" not in given:
            return f"vector({start}, {_in_c(extent, 0)}, {f'inc{name}' if f'inc{name}' in given else 1})"
        by_rows = "by_rows" if self._has_layout else "false"
        return f"matrix({start}, {_in_c(extent, 0)}, {_in_c(extent, 1)}, ld{name}, {by_rows})"

    def _arguments(self, by_rows: ByRows) -> dict[str, str]:
        """As the GPU's library takes them."""
        routine = self._routine
        found = {one: one for one in self._call.arguments}
        found |= {one: f"(void *)&{one}" for one in ("alpha", "beta", "result")}
        found |= {"work": f"workspace(size, {ELEMENT_BYTES[routine.precision]})", "info": "solver_info()"}
        for name in self._letters:
            first, second = _FLIPS.get(name, ("N", by_rows.transposed))
            value = f"{name} == '{first}' ? '{second}' : '{first}'" if name in by_rows.flip else name
            operation = "operation_of" if routine.is_complex else "real_operation_of"
            found[name] = f"{_OPTIONS.get(name, operation)}({value})"
        for one, other in map(str.split, by_rows.swap):
            found[one], found[other] = found[other], found[one]
        return found | {"P": routine.precision.upper(), "Name": routine.name.capitalize()}

    def _steps(self, by_rows: ByRows) -> Iterator[str]:
        """A solver goes on only while it has succeeded."""
        has_solved = False
        for step in self._device.steps:
            said = f"CHECK({step.format_map(self._arguments(by_rows))})"
            said += ", info = read_info()" if "{info}" in step else ""
            yield from (["if (!info)"] if has_solved else []) + [f"{'    ' if has_solved else ''}{said};"]
            has_solved |= "{info}" in step

    def _on_gpu(self) -> Iterator[str]:
        """Where no other call serves for rows, the matrices are transposed on the device."""
        call, rule = self._call, self._device.by_rows if self._has_layout else None
        yield from (f"void *{one} = enter(operands, {at});" for at, one in enumerate(call.arrays))
        yield from ["int size = 0;"] if any("size" in one for one in self._device.steps) else []
        turns = self._has_layout and (not rule or (rule.cannot_conjugate and self._routine.is_complex))
        is_turned = "by_rows && trans == 'C'" if rule else "by_rows"
        matrices = [(at, one) for at, one in enumerate(call.arrays) if f"ld{one}" in call.arguments and turns]
        precision = f"'{self._routine.precision}'"
        for at, one in matrices:
            yield from (f"if ({is_turned})", f"    {one} = turn(operands, {at}, {precision}, &ld{one});")
        if rule:
            yield "if (by_rows && trans != 'C') {" if turns else "if (by_rows) {"
            yield from (f"    {one}" for one in self._steps(rule))
            yield "} else {"
        yield from (("    " if rule else "") + one for one in self._steps(ByRows()))
        yield from ["}"] if rule else []
        for at, one in (pair for pair in matrices if pair[1] in self._routine.outputs):
            yield from (f"if ({is_turned})", f"    turn_back(operands + {at}, {precision}, {one});")
        yield f"leave(operands, {len(call.arrays)});"
        yield from ["*info_ = info;"] if "info" in call.arguments else []
        yield from ["memcpy(result_, &result, sizeof result);"] if "result" in call.arguments else []

    def _body(self) -> Iterator[str]:
        call, count = self._call, len(self._call.arrays)
        result = "" if self._returned == "void" else "info" if self._is_lapack else "result"
        sizes = [one for one in ("lwork", "lrwork", "liwork") if one in call.arguments]
        yield f"if (!is_marked(){''.join(f' || *{one}_ == -1' for one in sizes)}) {{"
        yield f"    {'return ' if result else ''}{self._on_cpu()};"
        yield from ([] if result else ["    return;"]) + ["}"]
        yield "begin();"
        yield from self._values()
        yield from ["int info = 0;"] if self._is_lapack else []
        yield from [f"_Alignas(16) {self._number_type('result')} result = 0;"] if self._device.result else []
        if sizes:
            yield f"{self._on_cpu(lwork='&(int){-1}')}; // it leaves the best sizes in the work arrays"
        yield "Operand operands[] = {"
        yield from (f"    {self._operand(one)}," for one in call.arrays)
        yield "};"
        yield f"if (are_regular(operands, {count})) {{"
        yield from (f"    {one}" for one in self._on_gpu())
        yield "} else {"
        yield f"    fetch(operands, {count});"
        yield f"    {f'{result} = ' if result else ''}{self._on_cpu()};"
        yield f"    send_back(operands, {count});"
        yield "}"
        yield "end();"
        yield from [f"return {result};"] if result else []

    @property
    def text(self) -> str:
        call = self._call
        types = [self._given_type(one).strip() for one in call.arguments] + ["size_t"] * self._lengths
        parameters = ", ".join(f"{self._given_type(one)}{one}_" for one in call.arguments)
        lines = [
            f"{self._returned} __real_{call.symbol}({', '.join(types)});",
            f"{self._returned} __wrap_{call.symbol}({parameters}) {{",
            *(f"    {one}" for one in self._body()),
            "}",
        ]
        return "\n".join(lines) + "\n"
