"""Random programs in which host code and kernels take turns on the same arrays, through calls and jumps.

In a pattern, X and Y are arrays, I is a subscript, E is an expression, T a loop's counter and B a block.
All values are whole numbers, so any stale element changes what is printed.
"""

import re
from dataclasses import dataclass, replace

KERNEL = "kernel"  # a comment that marks the loops which may be ported


@dataclass(frozen=True)
class Language:
    compiler: str
    program: str
    helpers: str  # each case has its own, with its number in place of @
    procedure: str
    case: str
    call: str
    leaves: list[str]
    expressions: list[str]
    statements: list[str]
    blocks: list[str]
    loops: list[str]
    exits: list[str]  # only inside a loop
    returns: list[str]
    remakes: list[str]  # only where the arrays are owned
    owned: list[str]


C = Language(
    compiler="gcc",
    program="""#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct pair {{ long *u, *v; }};
#define TOUCH(x, at) ((x)[at] = ((x)[at] + 1) % 1009)
static long *made(int n, int seed) {{
    long *x = malloc(n * sizeof(long));
    for (int i = 0; i < n; i++)
        x[i] = (i * seed + n) % 101;
    return x;
}}
static long digest(int n, const long *x) {{
    long d = 0;
    for (int i = 0; i < n; i++)
        d = (d * 31 + x[i]) % 1000003;
    return d;
}}
{globals}{cases}
int main(int argc, char **argv) {{
    int n = atoi(argv[1]);
{calls}
}}
""",
    helpers="""static long *g@;
static long peek@(const long *x) { return x[3]; }
static long poke@(long *x, long value) {
    x[2] = (x[2] + value) % 1009;
    return x[4];
}
static long *element@(long *x, int at) { return &x[at]; }
static long climb@(long *x, int at) { return at ? climb@(x, at - 1) + x[at]++ : 0; }
static long glance@(void) { return g@[1]++; }
static long *cached@(long *at) {
    static long *kept;
    return at ? kept = at : kept;
}
static void point@(long **to, long *at) { *to = at; }
static long total@(int n, const long *x) {
    long sum = 0;
    for (int i = 0; i < n; i++) // kernel
        sum += x[i];
    return sum % 1009;
}
static long mix@(int n, long *x, const long *y, long value) {
    for (int i = 0; i < n; i++) // kernel
        x[i] = (x[i] * 3 + y[i] + value) % 1009;
    return value;
}
""",
    procedure="""static long {name}(int n, long *a, long *b) {{
    long s = 1;
{body}
    return s;
}}
""",
    case="""static void case@(int n) {{
    long s = 1, *a = made(n, 3), *b = made(n, 5);
    struct pair w = {{made(n, 7), made(n, 11)}};
    g@ = made(n, 13);
{body}
    printf("case @: %ld %ld %ld", s, digest(n, a), digest(n, b));
    printf(" %ld %ld %ld\\n", digest(n, w.u), digest(n, w.v), digest(n, g@));
}}
""",
    call="    case@(n);",
    leaves=["s", "s", "X[I]", "peek@(X)", "total@(n, X)", "total@(n, X)", "digest(n, X)", "glance@()"],
    expressions=["poke@(X, E)", "mix@(n, X, Y, E)", "mix@(n, X, Y, E)", "(E + E)", "(E % 2 ? E : E)"],
    statements=[
        *["mix@(n, X, Y, s);"] * 3,
        *["s = (s * 3 + E) % 1009;"] * 3,
        *["for (int i = 0; i < n; i++) // kernel\n    X[i] = (X[i] + Y[i] + s) % 1009;"] * 2,
        "for (int i = 1; i < n; i++)\n    X[i] = (X[i - 1] + Y[i]) % 1009;",
        "s = E % 1009;\nX[I] = s;",
        "X[I] += Y[I] % 5;",
        "{\n    long kept = E;\n    mix@(n, X, Y, kept);\n    s += kept;\n}",
        "{\n    long *old = X;\n    X = Y;\n    Y = old;\n}",
        "{\n    long *part = X + 2;\n    mix@(n - 2, part, part, s);\n    s += part[1];\n}",
        "{\n    long *either = s % 2 ? X : Y;\n    mix@(n, either, X, s);\n    either[I]++;\n}",
        "TOUCH(X, I);",
        "cached@(&X[1]);\nmix@(n, X, Y, s);\ns += cached@(0)[0]++;",
        "{\n    long *at;\n    point@(&at, &X[1]);\n    mix@(n, X, Y, s);\n    s += at[1]++;\n}",
        "{\n    size_t at = (size_t)&X[1];\n    mix@(n, X, Y, s);\n    s += ++*(long *)at;\n}",
        "{\n    void *at = &X[1];\n    mix@(n, X, Y, s);\n    s += ((unsigned char *)at)[8]++;\n}",
        'sscanf("17", "%ld", &X[I]);',
        "memset(&X[0], 0, (6 + E % 3) * sizeof(long)); // kernel",
        "memcpy(&X[0], &Y[0], (6 + X[I] % 3) * sizeof(long)); // kernel",
        "for (int i = E % 3; i < n; i++) // kernel\n    Y[i] += 3;",
        "for (int i = 0; i < n; i++) // kernel\n    Y[i] += peek@(X) % 7;",
        "*element@(X, I) += s;",
        "s += climb@(X, 3);",
        "memcpy(&X[1], &Y[2], 3 * sizeof(long));",
        'printf("%ld\\n", X[I]);',
        "for (long *at = &X[0]; at < &X[4]; at++)\n    *at += 2;",
        "for (int i = 0; i < 6 + X[I] % 3; i++) // kernel\n    Y[i] += 3;",
        "if (E % 2)\n    for (int i = 0; i < n; i++) // kernel\n        X[i] += 2;\nelse\n    Y[I]++;",
        "if (E % 2)\n    mix@(n, X, Y, s);\nelse\n    poke@(Y, s);",
        "{\n    long (*hook)(long *x, long) = poke@;\n    mix@(n, X, Y, s);\n    s += hook(X, s);\n}",
        "{\n    long *both[] = {&X[0], &Y[0]};\n    mix@(n, X, Y, s);\n    both[s % 2][I]++;\n}",
        "{\n    long *one = &X[I];\n    mix@(n, X, Y, s);\n    *one += 1;\n}",
    ],
    blocks=[
        "if (E % 3) {\nB\n}",
        "if (E % 2) {\nB\n} else if (E % 2 && E % 3) {\nB\n}",
        "switch (E % 3) {\ncase 0:;\nB\ncase 1:;\nB\n    break;\ndefault:;\nB\n}",
        "if (E % 5 == 0)\n    goto T;\n{\nB\n}\nT:;",
    ],
    loops=[
        *["for (int T = 0; T < 3; T++) {\nB\n}"] * 3,
        "for (int T = 0; T < 3 && E % 11; T++) {\nB\n}",
        "for (int T = E % 2; T < 4; T += 1 + E % 2) {\nB\n}",
        "int T = 0;\ndo {\nB\n} while (++T < 3 && E % 11);",
    ],
    exits=["if (E % 4 == 0)\n    break;", "if (E % 4 == 0) {\nB\n    continue;\n}"],
    returns=["if (E % 7 == 0)\n    return E;"],
    remakes=["free(X);\nX = made(n, 17);"],
    owned=["a", "b", "w.u", "w.v"],
)


def _with_vectors(code):
    code = re.sub(r"long \*([xyab]|either)\b", r"Field &\1", code)
    return code.replace("long *g@", "Field g@").replace(
        ", *a = made(n, 3), *b", ";\n    Field a = made(n, 3), b"
    )


_VECTORS = """#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>
using Field = std::vector<long>;
struct Base {{ virtual long look() = 0; }};
struct pair {{ Field u, v; }};"""
CPP = replace(
    C,
    compiler="g++",
    program=_with_vectors(C.program)
    .replace(
        "struct pair {{ long *u, *v; }};",
        _VECTORS,
    )
    .replace("long *made", "Field made")
    .replace("Field &x = malloc(n * sizeof(long))", "Field x(n)"),
    helpers=_with_vectors(C.helpers)
    + """template <class Any> long second@(const Any &any) { return any[1]; }
static long by_value@(Field x) { return x[2]++; }
struct Guard@ : Base {
    Field &field;
    long first;
    Guard@(Field &x) : field(x), first(x[1]) {}
    long look() override { return field[1]++; }
    long &operator[](int at) { return field[at]; }
    long step(const Field &y) {
        mix@(y.size(), field, y, first);
        return field[2];
    }
};
""",
    procedure=_with_vectors(C.procedure),
    case=_with_vectors(C.case),
    statements=[
        *(_with_vectors(one) for one in C.statements if not re.search("old|part", one)),
        "std::swap(X, Y);",
        "X = Y;",
        "X.swap(Y);",
        "s += second@(X) + by_value@(Y);",
        "{\n    Guard@ guard(X);\n    Base &base = guard;\n    mix@(n, X, Y, s);\n    s += base.look();\n}",
        "{\n    Guard@ guard(X);\n    guard[2] += guard.step(Y);\n    s += guard.step(Y) + guard[1];\n}",
        "{\n    Field moved = std::move(X);\n    mix@(n, moved, Y, s);\n    X = std::move(moved);\n}",
        "{\n    auto &[u, v] = *new pair{X, Y};\n    mix@(n, u, Y, s);\n    s += u[I] + v[I];\n}",
        "{\n    auto held = std::ref(X);\n    mix@(n, X, Y, s);\n    s += held.get()[I]++;\n}",
        "std::sort(X.begin(), X.end());",
        "std::fill(X.begin(), X.end(), s); // kernel",
        "std::copy(Y.begin(), Y.end(), X.begin()); // kernel",
        "s += std::accumulate(X.begin(), X.end(), 0L) % 1009 + Y.back() + X.at(I) + (X == Y);",
        "{\n    auto later = [&] { return X[I]++; };\n    mix@(n, X, Y, s);\n    s += later();\n}",
        "{\n    auto at = X.begin() + 2;\n    mix@(n, X, Y, s);\n    s += *at;\n    at[1]++;\n}",
        "{\n    Guard@ guard(X);\n    mix@(n, X, Y, s);\n    s += guard.step(Y);\n}",
        "{\n    pair two = {X, Y};\n    mix@(n, two.u, Y, s);\n    s += total@(n, two.u) + two.v[I];\n}",
        "for (long &one : X) // kernel\n    one = (one * 7 + s) % 1009;",
        "{\n    Field copy = X;\n    mix@(n, copy, Y, s);\n    s += copy[I];\n}",
    ],
    blocks=[*C.blocks[:2], "try {\nB\n    if (E % 2)\n        throw 1;\nB\n} catch (int) {\nB\n}"],
    remakes=["X = made(n, 17);", "X.push_back(s);\nX.pop_back();"],
)

FORTRAN = Language(
    compiler="gfortran -ffree-line-length-none",
    program="""module cases
  implicit none
  type pair
    integer, allocatable :: u(:), v(:)
  contains
    procedure :: first
  end type
  interface operator(.at.)
    module procedure element
  end interface
{globals}contains
integer function first(this)
  class(pair) :: this
  first = this%u(1)
end function
integer function element(x, at)
  integer, intent(in) :: x(:), at
  element = x(at)
end function
subroutine make(n, x, seed)
  integer :: n, seed, i
  integer, allocatable :: x(:)
  allocate(x(n))
  do i = 1, n
    x(i) = mod(i * seed + n, 101)
  end do
end subroutine
integer function digest(n, x)
  integer :: n, x(n), i
  digest = 0
  do i = 1, n
    digest = mod(digest * 31 + x(i), 1000003)
  end do
end function
{cases}
end module
program flows
  use cases
  character(9) :: word
  integer :: n
  call get_command_argument(1, word)
  read (word, *) n
{calls}
end program
""",
    helpers="""integer function peek@(x)
  integer :: x(:)
  peek@ = x(3)
end function
integer function poke@(x, value)
  integer :: x(:), value
  x(2) = mod(x(2) + value, 1009)
  poke@ = x(4)
end function
integer function glance@()
  glance@ = g@(1)
end function
function halved@(x)
  integer :: x(:), halved@(size(x))
  halved@ = x / 2
end function
subroutine sized@(n, x, y)
  integer :: n, x(n), y(n), spare(1 + mod(x(2), 7))
  call mix@(n, x, y, size(spare))
end subroutine
elemental subroutine nudge@(x)
  integer, intent(inout) :: x
  x = x + 1
end subroutine
integer function total@(n, x)
  integer :: n, x(n), i, gathered
  gathered = 0
  do i = 1, n ! kernel
    gathered = gathered + x(i)
  end do
  total@ = mod(gathered, 1009)
end function
subroutine mix@(n, x, y, value)
  integer :: n, x(:), y(n), i
  integer, value :: value
  do i = 1, n ! kernel
    x(i) = mod(x(i) * 3 + y(i) + value, 1009)
  end do
end subroutine
""",
    procedure="""integer function {name}(n, a, b) result(s)
  integer :: n, i, t0, t1, t2
  integer, target :: a(n), b(:)
  integer, pointer :: aim(:)
  type(pair) :: twin, other
  character(9) :: word
  s = 1
{body}
end function
""",
    case="""subroutine case@(n)
  integer :: n, s, i, t0, t1, t2
  integer, allocatable, target :: a(:), b(:), old(:)
  integer, pointer :: aim(:)
  type(pair), target :: w, twin, other
  character(9) :: word
  s = 1
  call make(n, a, 3)
  call make(n, b, 5)
  call make(n, w%u, 7)
  call make(n, w%v, 11)
  call make(n, g@, 13)
{body}
  print *, "case @:", s, digest(n, a), digest(n, b), digest(n, w%u), digest(n, w%v), digest(n, g@)
end subroutine
""",
    call="  call case@(n)",
    leaves=[
        "s",
        "s",
        "X(I)",
        "peek@(X)",
        "total@(n, X)",
        "total@(n, X)",
        "digest(n, X)",
        "maxval(X)",
        "glance@()",
        "(X .at. 2)",
    ],
    expressions=["poke@(X, E + 0)", "(E + E)"],
    statements=[
        *["call mix@(n, X, Y, s)", "s = mod(s * 3 + E, 1009)"] * 3,
        "call mix@(n, X, Y, E)",
        *["do i = 1, n ! kernel\n  X(i) = mod(X(i) + Y(i) + s, 1009)\nend do"] * 2,
        "do i = 2, n\n  X(i) = mod(X(i - 1) + Y(i), 1009)\nend do",
        "s = mod(E, 1009)\nX(I) = s",
        "X(I) = X(I) + mod(Y(I), 5)",
        "X(:) = mod(X(:) + Y(:), 1009) ! kernel",
        "X(2:4) = Y(3:5)",
        "where (Y > 500) X = X / 2",
        "X(:) = cshift(X, 1)",
        "forall (i = 1:3) X(i) = Y(i + 1)",
        "s = mod(s + sum(X), 1009) ! kernel",
        "print *, X(I), (Y(i), i = 1, 3)",
        "call nudge@(X(I))",
        "call nudge@(X)",
        "call mix@(n, X, Y + 1, s)",
        "call mix@(n, X, halved@(Y), s)",
        "X(:) = halved@(Y) ! kernel",
        "s = mod(sum(X) + E, 1009) ! kernel",
        "X(:) = X(:) / 2 + Y(I) + E ! kernel",
        "do i = 1 + mod(E, 3), n ! kernel\n  Y(i) = Y(i) + 3\nend do",
        "do concurrent (i = 1:n) ! kernel\n  X(i) = mod(X(i) + Y(i), 1009)\nend do",
        "X(mod(Y(1:1), 5) + 1) = s",
        "word = '17'\nread (word, *) X(I)",
        "if (any(X > 990)) s = s + count(Y > 500)",
        "aim => X\ncall mix@(n, X, Y, s)\naim(I) = aim(2) + 1",
        "aim => X(3:)\ncall mix@(n - 2, aim, Y, s)\ns = s + X(I)",
        "twin%u = X\ncall mix@(n, twin%u, Y, s)\nother = twin\ns = s + other%u(I) + twin%first()",
        "call sized@(n, X, Y)",
        "call mix@(n / 2, X(::2), Y(::2), s)",
        "do i = 1, 6 + mod(X(I), 3) ! kernel\n  Y(i) = Y(i) + 3\nend do",
        "associate (one => X(I))\n  call mix@(n, X, Y, s)\n  one = one + 1\nend associate",
        "if (mod(E, 2) == 0) call mix@(n, X, Y, s)",
        "call mix@(n - 2, X(3:), Y(3:), s)",
        "associate (same => X)\n  call mix@(n, same, Y, s)\n  same(I) = s\nend associate",
    ],
    blocks=[
        "if (mod(E, 3) > 0) then\nB\nend if",
        "if (mod(E, 2) > 0) then\nB\nelse if (mod(E, 2) > 0) then\nB\nend if",
        "if (mod(E, 5) == 0) goto L\nB\nL continue",
        "block\n  integer :: own(n)\n  own = X\n  call mix@(n, own, Y, s)\n  s = s + own(I)\nB\nend block",
        "select case (mod(E, 3))\ncase (0)\nB\ncase default\nB\nend select",
    ],
    loops=[
        *["do D = 1, 3\nB\nend do"] * 3,
        "do D = 1, 2 + mod(E, 2)\nB\nend do",
        "D = 0\ndo while (D < 2 + mod(E, 2))\n  D = D + 1\nB\nend do",
    ],
    exits=["if (mod(E, 4) == 0) exit", "if (mod(E, 4) == 0) then\nB\n  cycle\nend if"],
    returns=["if (mod(E, 7) == 0) return"],
    remakes=[
        "deallocate(X)\ncall make(n, X, 17)",
        "call move_alloc(X, old)\ncall move_alloc(Y, X)\ncall move_alloc(old, Y)",
        "X = Y",
    ],
    owned=["a", "b", "w%u", "w%v"],
)
LANGUAGES = {"c": C, "cpp": CPP, "f90": FORTRAN}


class _Body:
    def __init__(self, language, draw, callees, is_owner):
        self.language, self.draw, self.is_owner, self.names = language, draw, is_owner, 0
        self.leaves = language.leaves + [f"{one}(n, X, Y)" for one in callees] * 2
        self.arrays = draw.sample(language.owned, draw.choice([2, 3])) if is_owner else ["a", "b"]
        self.arrays += ["g@"] if draw.random() < 0.3 else []

    def fill(self, pattern, depth, in_loop):
        self.names += 1
        x, y = self.draw.sample(self.arrays, 2)
        fixed = {"X": x, "Y": y, "T": f"t{self.names}", "D": f"t{depth}", "L": str(self.names)}
        made = {
            "I": lambda: self.draw.choice(["1", "2", "5", "n - 1"]),
            "E": self.expression,
            "B": lambda: self.block(depth + 1, in_loop),
        }
        return re.sub(r"\b[XYTDLIEB]\b", lambda one: fixed.get(one[0]) or made[one[0]](), pattern)

    def expression(self):
        return self.fill(
            self.draw.choice(self.leaves if self.draw.random() < 0.75 else self.language.expressions),
            0,
            False,
        )

    def statement(self, depth, in_loop):
        language, chance = self.language, self.draw.random() + 0.15 * depth
        if depth < 3 and chance < 0.35:
            return self.fill(self.draw.choice(language.loops), depth, True)
        options = language.blocks if depth < 3 and chance < 0.5 else language.statements
        if self.draw.random() < 0.12:
            options = (
                language.exits * in_loop + (language.remakes if self.is_owner else language.returns)
                or options
            )
        return self.fill(self.draw.choice(options), depth, in_loop)

    def block(self, depth=0, in_loop=False):
        code = "\n".join(
            self.statement(depth, in_loop) for _ in range(self.draw.choice([1, 2, 3, 4][depth == 0 :]))
        )
        return re.sub("^", "    ", code, flags=re.MULTILINE)


def _narrowed(language, draw):
    """A few patterns to a case. With all of them, hardly an array could stay on the device."""

    def some(patterns, always, count):
        return patterns[:always] + draw.sample(patterns[always:], count)

    return replace(
        language,
        leaves=some(language.leaves, 2, 2),
        expressions=some(language.expressions, 0, 1),
        statements=some(language.statements, 2, 5),
        blocks=some(language.blocks, 0, 1),
        loops=some(language.loops, 1, 1),
        remakes=some(language.remakes, 0, draw.choice([0, 0, 1])),
    )


def _case(language, draw):
    language = _narrowed(language, draw)
    names = ["inner@", "outer@"][: draw.choice([0, 1, 2])]
    procedures = (
        language.procedure.format(name=name, body=_Body(language, draw, names[:index], False).block(1))
        for index, name in enumerate(names)
    )
    return (
        language.helpers
        + "".join(procedures)
        + language.case.format(body=_Body(language, draw, names, True).block())
    )


def program(language, draw, count):
    def numbered(texts):
        return "".join(text.replace("@", str(number)) + "\n" for number, text in enumerate(texts))

    return language.program.format(
        globals=numbered(["  integer, allocatable, target :: g@(:)"] * count * (language is FORTRAN)),
        cases=numbered(_case(language, draw) for _ in range(count)),
        calls=numbered([language.call] * count),
    )
