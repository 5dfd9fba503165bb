"""Writes generated loops as a C program, which fails unless each arrives at its expected checksum."""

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
    parts,
    variables_in,
    written_in,
)
from oracle.text import indented, loop_mark

LOOPS_FILE = "loops.c"
BUILD = "gcc {flags} loops.c main.c -o app -lm"
_TYPES = {"real": "double", "int": "int", "byte": "unsigned char", "pair": "struct pair"}
_SYMBOLS = {"and": "&", "or": "|", "xor": "^"}
_HEADER = """#include <math.h>
struct pair { double u, v; };
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
void keep(double value);
""" + "".join(
    f"void fill_{kind}({name} *a, int length, int square, int step, int offset, int modulus);\n"
    f"void keep_{kind}(const {name} *a, int length);\n"
    for kind, name in _TYPES.items()
)
_SUPPORT = """#include <stdio.h>
#include <stdlib.h>
#define OPAQUE __attribute__((noipa))
static double checksum;
static int kept, failed;
void keep(double value) { checksum += value * (kept++ % 7 + 1); }
#define SUPPORT(kind, type, set, read) \\
    OPAQUE void fill_##kind(type *a, int length, int square, int step, int offset, int modulus) { \\
        for (int k = 0; k < length; k++) { \\
            int value = (square * k * k + step * k + offset) % modulus; set; } } \\
    OPAQUE void keep_##kind(const type *a, int length) { for (int k = 0; k < length; k++) read; }
SUPPORT(real, double, a[k] = value * 0.25, keep(a[k]))
SUPPORT(int, int, a[k] = value, keep(a[k]))
SUPPORT(byte, unsigned char, a[k] = value, keep(a[k]))
SUPPORT(pair, struct pair, a[k].u = a[k].v = value * 0.25, (keep(a[k].u), keep(a[k].v)))
OPAQUE static void *allocate(size_t bytes) { return malloc(bytes); }
OPAQUE static void check(int number, double expected) {
    printf("%d %.10g\\n", number, checksum);
    if (!(fabs(checksum - expected) <= 1e-9 * (1 + fabs(expected))))
        failed = 1, fprintf(stderr, "loop %d gave %.17g, not %.17g\\n", number, checksum, expected);
    checksum = kept = 0;
}
double warm[1000];
OPAQUE static void warm_up(int rounds) {
    for (int round = 0; round < rounds; round++)
        for (int k = 1; k < 1000; k++) warm[k * 7 % 1000] = warm[k * 7 % 1000] * 0.5 + k;
}"""


def _declared(variable: Variable) -> str:
    return f"{_TYPES[variable.kind]} {variable.name}" + (f"[{variable.length}]" if variable.length else "")


class _Function:
    """The code of one function, which reaches the variables in `pointers` through pointers."""

    def __init__(self, case: Case, pointers: set[Variable], prefix: str = "") -> None:
        self.case, self.pointers, self.prefix = case, pointers, prefix

    def name(self, variable: Variable) -> str:
        return variable.name if variable.storage == "global" else self.prefix + variable.name

    def address(self, variable: Variable) -> str:
        return ("" if variable.length or variable in self.pointers else "&") + self.name(variable)

    def parameters(self, variables: list[Variable]) -> str:
        words = (
            f"{_TYPES[one.kind]} {'*' if one in self.pointers else ''}{self.name(one)}" for one in variables
        )
        return ", ".join(words) or "void"

    def text(self, expression: Expression) -> str:
        match expression:
            case Place(variable, None, member) if variable in self.pointers:
                return f"{self.name(variable)}->{member}" if member else f"(*{self.name(variable)})"
            case Place(variable, index, member):
                element = "" if index is None else f"[{self.text(index)}]"
                return self.name(variable) + element + (f".{member}" if member else "")
            case Operation("sin" | "min" | "max" as name, operands):
                function = name if name == "sin" else name.upper()
                return f"{function}({', '.join(map(self.text, operands))})"
            case Operation(name, operands):
                return "(" + f" {_SYMBOLS.get(name, name)} ".join(map(self.text, operands)) + ")"
        return repr(expression)

    def _update(self, update: Update) -> str:
        target, value, name = self.text(update.target), self.text(update.value), update.operator
        if name in ("min", "max"):
            function = f"f{name}" if update.spelling == 2 and is_real(update.target) else name.upper()
            if not update.spelling:
                return f"if ({value} {'<' if name == 'min' else '>'} {target}) {target} = {value};"
            return f"{target} = {function}({target}, {value});"
        symbol = _SYMBOLS.get(name, name)
        if update.spelling == 2 and name != "-":
            return f"{target} = {value} {symbol} {target};"
        return f"{target}++;" if (name, value) == ("+", "1") else f"{target} {symbol}= {value};"

    def lines(self, body: Sequence[Statement]) -> Iterator[str]:
        for statement in body:
            match statement:
                case Assign(target, value):
                    yield f"{self.text(target)} = {self.text(value)};"
                case Update():
                    yield self._update(statement)
                case If(condition, inner):
                    yield from (f"if {self.text(condition)} {{", *indented(self.lines(inner)), "}")
                case For(counter, stop, inner):
                    j = self.text(Place(counter))
                    yield f"for ({j} = 0; {j} < {self.text(stop)}; {j}++) {{"
                    yield from (*indented(self.lines(inner)), "}")
                case Call(name):
                    helper, passed = _helper(self.case, statement)
                    words = (
                        self.address(one) if one in helper.pointers else self.text(Place(one))
                        for one in passed
                    )
                    yield f"{name}({', '.join(words)});"


def _helper(case: Case, call: Call) -> tuple[_Function, list[Variable]]:
    """A helper gets by value the scalars and structs that it only reads, and has its own names for all."""
    passed = [variable for variable in variables_in(call.body) if variable.storage != "global"]
    changed = written_in(call.body)
    return _Function(case, {one for one in passed if one.length or one in changed}, "its_"), passed


def _fill(variable: Variable, address: str, pattern: Pattern) -> str:
    return f"fill_{variable.kind}({address}, {variable.length or 1}, {', '.join(map(str, pattern))});"


def _local(variable: Variable) -> str:
    if variable.length:
        return f"{_declared(variable)}; {_fill(variable, variable.name, variable.initial)}"
    value = variable.initial.at(0) * (0.25 if is_real(Place(variable)) else 1)
    return f"{_declared(variable)} = {f'{{{value}, {value}}}' if variable.kind == 'pair' else value};"


def _kept(variable: Variable) -> str:
    if variable.length:
        return f"keep_{variable.kind}({variable.name}, {variable.length});"
    members = [f".{member}" for member in PAIR_FIELDS] if variable.kind == "pair" else [""]
    return " ".join(f"keep({variable.name}{member});" for member in members)


def _kernel(case: Case) -> tuple[str, list[str]]:
    """The function's head, and its body."""
    function = _Function(case, set(case.stored("argument", "pointer")))
    i, n = case.counter.name, function.text(case.trips)
    start = f"int {i}" if case.counter.storage == "inner" else i
    control = f"{start} = {n} - 1; {i} >= 0; {i}--" if case.downward else f"{start} = 0; {i} < {n}; {i}++"
    inner = [f"{_declared(one)};" for one in case.stored("inner") if one is not case.counter]
    body = [
        *map(_local, case.stored("local")),
        f"for ({control}) {{ // {loop_mark(case)}",
        *indented([*inner, *function.lines(case.body)]),
        "}",
        *(_kept(one) for one in case.stored("local") if one.live),
    ]
    passed = case.stored("parameter", "argument", "pointer")
    return f"void kernel{case.number}({function.parameters(passed)})", body


def _argument(variable: Variable) -> str:
    if variable.storage == "parameter":
        early = str(variable.initial.at(0))
        return f"late ? {variable.late.at(0)} : {early}" if variable.late else early
    if alias := variable.alias:
        return f"{'late' if alias.only_late else 1} ? {alias.target.name} + {alias.offset} : {variable.name}"
    return variable.name


def _driver(case: Case, checksum: float) -> Iterator[str]:
    allocated, lasting = case.stored("argument", "pointer"), case.stored("global", "argument", "pointer")
    address = _Function(case, set(allocated)).address
    for one in allocated:
        yield f"{_TYPES[one.kind]} *{one.name} = allocate({one.length or 1} * sizeof *{one.name});"
    yield from (_fill(one, address(one), one.initial) for one in lasting)
    yield f"for (int call = 0; call < {case.calls}; call++) {{" if case.calls > 1 else "{ int call = 0;"
    yield f"    int late = call >= {case.late_calls.start} && call < {case.late_calls.stop};"
    yield from (f"    if (late) {_fill(one, address(one), one.late)}" for one in lasting if one.late)
    passed = case.stored("parameter", "argument", "pointer")
    yield f"    kernel{case.number}({', '.join(map(_argument, passed))});"
    yield "}"
    yield from (f"keep_{one.kind}({address(one)}, {one.length or 1});" for one in lasting if one.live)
    yield from (f"free({one.name});" for one in allocated)
    yield f"check({case.number}, {checksum!r});"


def program(cases: Sequence[Case], checksums: Mapping[int, float], warm_up_rounds: int) -> dict[str, str]:
    """The text of each file. The loops are in LOOPS_FILE, and all that calls them is in the other."""
    loops, main = [_HEADER], [_HEADER, _SUPPORT]
    for case in cases:
        loops += [f"{_declared(one)};" for one in case.stored("global")]
        main += [f"extern {_declared(one)};" for one in case.stored("global")]
        for call in (part for part in parts(case.body) if isinstance(part, Call)):
            helper, passed = _helper(case, call)
            head = f"{'' if call.in_other_file else 'static '}void {call.name}({helper.parameters(passed)})"
            loops += [f"{head};"] if call.in_other_file else []
            (main if call.in_other_file else loops).extend(
                [f"{head} {{", *indented(helper.lines(call.body)), "}"]
            )
        head, body = _kernel(case)
        loops += [f"{head} {{", *indented(body), "}", ""]
        main += [
            f"{head};",
            f"void case{case.number}(void) {{",
            *indented(_driver(case, checksums[case.number])),
            "}",
        ]
    calls = [f"warm_up({warm_up_rounds});", *(f"case{case.number}();" for case in cases), "return failed;"]
    main += ["int main(void) {", *indented(calls), "}", ""]
    return {LOOPS_FILE: "\n".join(loops), "main.c": "\n".join(main)}
