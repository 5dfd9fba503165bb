"""Writes generated loops as a Fortran program, which fails unless each arrives at its expected checksum."""

from collections.abc import Iterator, Mapping, Sequence

from oracle.loops import (
    PAIR_FIELDS,
    Assign,
    Call,
    Case,
    Expression,
    For,
    If,
    Operation,
    Pattern,
    Place,
    Statement,
    Update,
    Variable,
    is_real,
    operation,
    parts,
    variables_in,
)
from oracle.text import indented, loop_mark

LOOPS_FILE = "loops.f90"
BUILD = "gfortran {flags} -ffree-line-length-none support.f90 loops.f90 main.f90 -o app"
_TYPES = {"real": "real(8)", "int": "integer", "byte": "integer(1)", "pair": "type(pair)"}
_FUNCTIONS = {"%": "mod", "and": "iand", "or": "ior", "xor": "ieor", "min": "min", "max": "max", "sin": "sin"}
_SUPPORT = """module support
    type pair
        real(8) :: u, v
    end type
    real(8) :: checksum = 0, warm(0:999) = 0
    integer :: kept = 0, failed = 0
end module
subroutine keep(value)
    use support
    real(8) :: value
    checksum = checksum + value * (mod(kept, 7) + 1)
    kept = kept + 1
end
subroutine check(number, expected)
    use support
    real(8) :: expected
    print '(i0, 1x, es17.9)', number, checksum
    if (.not. abs(checksum - expected) <= 1d-9 * (1 + abs(expected))) then
        write (0, *) 'loop', number, 'gave', checksum, 'not', expected
        failed = 1
    end if
    checksum = 0
    kept = 0
end
subroutine warm_up(rounds)
    use support
    integer :: rounds, round
    do round = 1, rounds
        do k = 1, 999
            warm(mod(k * 7, 1000)) = warm(mod(k * 7, 1000)) * 0.5d0 + k
        end do
    end do
end
""" + "".join(
    f"""subroutine fill_{kind}(a, length, square, step, offset, modulus)
    use support
    integer :: square, step, offset, value
    {_TYPES[kind]} :: a(0:length - 1)
    do k = 0, length - 1
        value = mod(square * k * k + step * k + offset, modulus)
        a(k) = {new}
    end do
end
subroutine keep_{kind}(a, length)
    use support
    {_TYPES[kind]} :: a(0:length - 1)
    do k = 0, length - 1
        {read}
    end do
end
"""
    for kind, new, read in [
        ("real", "value * 0.25d0", "call keep(a(k))"),
        ("int", "value", "call keep(dble(a(k)))"),
        ("byte", "int(value, 1)", "call keep(dble(iand(int(a(k)), 255)))"),
        ("pair", "pair(value * 0.25d0, value * 0.25d0)", "call keep(a(k)%u); call keep(a(k)%v)"),
    ]
)


def _in_module(variable: Variable) -> bool:
    """Dummy arguments may not share memory, so arrays that may are pointers in the case's module."""
    return variable.storage in ("global", "pointer")


def _real(value: float) -> str:
    return f"{value:.17e}".replace("e", "d") if value != round(value, 3) else f"{value}d0"


class _Procedure:
    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix

    def name(self, variable: Variable) -> str:
        return variable.name if _in_module(variable) else self.prefix + variable.name

    def declared(self, variable: Variable) -> str:
        shape = f"(0:{variable.length - 1})" if variable.length else ""
        return f"{_TYPES[variable.kind]} :: {self.name(variable)}{shape}"

    def _place(self, place: Place) -> str:
        element = "" if place.index is None else f"({self.text(place.index)})"
        return self.name(place.variable) + element + (f"%{place.member}" if place.member else "")

    def text(self, expression: Expression) -> str:
        match expression:
            case Place(variable):
                place = self._place(expression)
                return f"iand(int({place}), 255)" if variable.kind == "byte" else place
            case Operation(name, operands) if name in _FUNCTIONS:
                real = is_real(expression)
                words = (
                    f"dble({self.text(one)})" if real > is_real(one) else self.text(one) for one in operands
                )
                return f"{_FUNCTIONS[name]}({', '.join(words)})"
            case Operation(name, operands):
                return "(" + f" {name} ".join(map(self.text, operands)) + ")"
        return _real(expression) if isinstance(expression, float) else str(expression)

    def _assignment(self, target: Place, value: Expression) -> str:
        text = self.text(value)
        # Parentheses round a whole expression are a barrier to Fortran's optimisers, and nobody writes them.
        text = text[1:-1] if isinstance(value, Operation) and value.operator not in _FUNCTIONS else text
        return f"{self._place(target)} = {f'int({text}, 1)' if target.variable.kind == 'byte' else text}"

    def lines(self, body: Sequence[Statement]) -> Iterator[str]:
        for statement in body:
            match statement:
                case Assign(target, value):
                    yield self._assignment(target, value)
                case Update(target, "min" | "max" as name, value, 0):
                    test = operation("<" if name == "min" else ">", value, target)
                    yield f"if {self.text(test)} {self._assignment(target, value)}"
                case Update(target, name, value, spelling):
                    operands = (value, target) if spelling == 2 and name != "-" else (target, value)
                    yield self._assignment(target, Operation(name, operands))
                case If(condition, inner):
                    yield from (f"if {self.text(condition)} then", *indented(self.lines(inner)), "end if")
                case For(counter, stop, inner):
                    yield f"do {self.name(counter)} = 0, {self.text(stop)} - 1"
                    yield from (*indented(self.lines(inner)), "end do")
                case Call(name):
                    yield f"call {name}({', '.join(map(self.name, _passed(statement)))})"


def _passed(call: Call) -> list[Variable]:
    return [variable for variable in variables_in(call.body) if not _in_module(variable)]


def _subroutine(case: Case, name: str, arguments: list[str], lines: list[str]) -> list[str]:
    head = [f"use data{case.number}", "implicit none"]
    return [f"subroutine {name}({', '.join(arguments)})", *indented(head + lines), "end"]


def _fill(variable: Variable, pattern: Pattern, name: str = "") -> str:
    if variable.length:
        numbers = ", ".join(map(str, (variable.length, *pattern)))
        return f"call fill_{variable.kind}({name or variable.name}, {numbers})"
    value = _real(pattern.at(0) * 0.25) if is_real(Place(variable)) else str(pattern.at(0))
    return f"{variable.name} = {f'pair({value}, {value})' if variable.kind == 'pair' else value}"


def _kept(variable: Variable, name: str = "") -> str:
    if variable.length:
        return f"call keep_{variable.kind}({name or variable.name}, {variable.length})"
    places = (Place(variable, None, member) for member in (PAIR_FIELDS if variable.kind == "pair" else [""]))
    return "; ".join(f"call keep(1d0 * {_Procedure().text(place)})" for place in places)


def _module(case: Case) -> list[str]:
    pointers = [f"{_TYPES[one.kind]}, pointer :: {one.name}(:)" for one in case.stored("pointer")]
    lines = ["use support, only: pair", *map(_Procedure().declared, case.stored("global")), *pointers]
    return [f"module data{case.number}", *indented(lines), "end module"]


def _kernel(case: Case) -> list[str]:
    procedure, passed = _Procedure(), case.stored("parameter", "argument")
    inner = [one for one in case.stored("inner") if one is not case.counter]
    body = list(procedure.lines(case.body))
    if inner:
        body = ["block", *indented([*map(procedure.declared, inner), *body]), "end block"]
    last = f"{procedure.text(case.trips)} - 1"
    lines = [
        *map(procedure.declared, dict.fromkeys([*passed, case.counter, *case.stored("local")])),
        *(_fill(one, one.initial) for one in case.stored("local")),
        f"do {case.counter.name} = {f'{last}, 0, -1' if case.downward else f'0, {last}'} ! {loop_mark(case)}",
        *indented(body),
        "end do",
        *(_kept(one) for one in case.stored("local") if one.live),
    ]
    return _subroutine(case, f"kernel{case.number}", [one.name for one in passed], lines)


def _argument(variable: Variable) -> str:
    if variable.storage != "parameter":
        return variable.name
    early = str(variable.initial.at(0))
    return f"merge({variable.late.at(0)}, {early}, late)" if variable.late else early


def _driver(case: Case, checksum: float) -> Iterator[str]:
    lasting = case.stored("global", "argument", "pointer")
    names = {one: f"own_{one.name}" if one.storage == "pointer" else one.name for one in lasting}
    allocated = [one for one in case.stored("argument", "pointer") if one.length]
    yield from ("integer :: turn", "logical :: late")
    yield from (_Procedure().declared(one) for one in case.stored("argument") if not one.length)
    yield from (f"{_TYPES[one.kind]}, allocatable, target :: {names[one]}(:)" for one in allocated)
    yield from (f"allocate ({names[one]}(0:{one.length - 1}))" for one in allocated)
    yield from (_fill(one, one.initial, names[one]) for one in lasting)
    yield f"do turn = 0, {case.calls - 1}" if case.calls > 1 else "block; turn = 0"
    yield f"    late = turn >= {case.late_calls.start} .and. turn < {case.late_calls.stop}"
    for one in case.stored("pointer"):
        yield f"    {one.name} => {names[one]}"
        if alias := one.alias:
            when = "if (late) " if alias.only_late else ""
            yield f"    {when}{one.name}(0:) => {names[alias.target]}({alias.offset}:)"
    yield from (f"    if (late) {_fill(one, one.late, names[one])}" for one in lasting if one.late)
    yield f"    call kernel{case.number}({', '.join(map(_argument, case.stored('parameter', 'argument')))})"
    yield "end do" if case.calls > 1 else "end block"
    yield from (_kept(one, names[one]) for one in lasting if one.live)
    yield f"call check({case.number}, {_real(checksum)})"


def program(cases: Sequence[Case], checksums: Mapping[int, float], warm_up_rounds: int) -> dict[str, str]:
    """The text of each file. The loops are in LOOPS_FILE, and all that calls them is in the others."""
    loops: list[str] = []
    main: list[str] = []
    helper = _Procedure("its_")
    for case in cases:
        loops += _module(case)
        for call in (part for part in parts(case.body) if isinstance(part, Call)):
            lines = [*map(helper.declared, _passed(call)), *helper.lines(call.body)]
            names = list(map(helper.name, _passed(call)))
            (main if call.in_other_file else loops).extend(_subroutine(case, call.name, names, lines))
        loops += [*_kernel(case), ""]
        main += _subroutine(case, f"case{case.number}", [], list(_driver(case, checksums[case.number])))
    calls = [f"call warm_up({warm_up_rounds})", *(f"call case{case.number}()" for case in cases)]
    main += ["program main", *indented(["use support", *calls, "if (failed /= 0) stop 1"]), "end", ""]
    return {"support.f90": _SUPPORT, LOOPS_FILE: "\n".join(loops), "main.f90": "\n".join(main)}
