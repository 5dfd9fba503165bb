"""Random small loops, against brute force over their accesses."""

import itertools
import random
from collections import Counter

import pytest

LOOPS, TRIPS, CELLS = 120, 12, 64


def random_index(rng):
    """An index in the loop's counter `i`, written so that C and Python agree on it."""
    shift = rng.randrange(3)
    return rng.choice(
        [
            *["i"] * 6,
            f"i + {shift}",
            f"2 * i + {shift}",
            f"{TRIPS - 1} - i",
            f"i + {TRIPS - shift}",
            f"(i * 5 + {shift}) % {rng.choice([TRIPS, TRIPS - 1, 3])}",
            "(i >> 1)",
            str(shift),
        ]
    )


def random_statement(rng):
    condition = rng.choice([*["1"] * 5, "i % 3 == 0", f"i == {TRIPS - 1}"])
    target = (rng.choice("xy"), random_index(rng))
    sources = [(rng.choice("xyzz"), random_index(rng)) for _ in range(rng.randint(1, 2))]
    return condition, target, rng.choice(["=", "=", "+="]), sources


def c_text(number, statement):
    condition, (array, index), operator, sources = statement
    value = " * ".join(f"({name}[{where}] + {number + 1})" for name, where in sources)
    return f"if ({condition}) {array}[{index}] {operator} {value} + i;"


def execute(statements, order):
    """Final memory after running iterations in this order, and each iteration's results."""
    rng = random.Random(0)
    memory = {name: [rng.randrange(1 << 60) for _ in range(CELLS)] for name in "xyz"}
    for i in order:
        for number, (condition, (array, index), operator, sources) in enumerate(statements):
            if eval(condition, {"i": i}):
                value = 1
                for name, where in sources:
                    value *= memory[name][eval(where, {"i": i})] + number + 1
                cell = eval(index, {"i": i})
                memory[array][cell] = (value + i + (memory[array][cell] if operator == "+=" else 0)) % (
                    1 << 61
                )
    return memory


def accesses(statements, i):
    """Cells read before this iteration wrote them, and cells written."""
    exposed, written = set(), set()
    for condition, target, operator, sources in statements:
        if eval(condition, {"i": i}):
            read = [*sources, target] if operator == "+=" else sources
            exposed |= {(name, eval(where, {"i": i})) for name, where in read} - written
            written.add((target[0], eval(target[1], {"i": i})))
    return exposed, written


def oracle(statements):
    """`independent`; `private` if only fixed cells are rewritten; `commutes` in any order; else `ordered`."""
    each = [accesses(statements, i) for i in range(TRIPS)]
    pairs = list(itertools.permutations(each, 2))
    fixed = {(name, int(index)) for _, (name, index), *_ in statements if index.isdigit()}
    if not any(written & exposed for (_, written), (exposed, _) in pairs):
        shared = set().union(*(first & second for (_, first), (_, second) in pairs))
        if shared <= fixed:
            return "private" if shared else "independent"
    orders = [
        range(TRIPS),
        range(TRIPS)[::-1],
        *(random.Random(s).sample(range(TRIPS), TRIPS) for s in range(4)),
    ]
    results = [execute(statements, order) for order in orders]
    for result, (name, cell) in itertools.product(results, fixed):
        if not any((name, cell) in exposed for exposed, _ in each):
            result[name][cell] = 0  # a temporary
    return "commutes" if all(result == results[0] for result in results) else "ordered"


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "element"), [(1, "double"), (2, "unsigned char"), (3, "unsigned")])
def test_no_loop_is_wrongly_cleared_and_independent_ones_are_found(profile_of, seed, element):
    rng = random.Random(seed)
    loops = [[random_statement(rng) for _ in range(rng.randint(1, 3))] for _ in range(LOOPS)]
    pointers = f"int n, {element} *x, {element} *y, {element} *z"
    lines = [
        f"__attribute__((noipa)) void f{k}({pointers}) {{ for (int i = 0; i < n; i++) {{ "
        + " ".join(itertools.starmap(c_text, enumerate(statements)))
        + " } }"
        for k, statements in enumerate(loops)
    ]
    calls = " ".join(f"f{k}({TRIPS}, x, y, z);" for k in range(LOOPS))
    main = f"{element} x[{CELLS}], y[{CELLS}], z[{CELLS}]; int main(void) {{ {calls} }}"
    profile = profile_of({"app.c": "\n".join([*lines, main])})

    verdicts = {loop.line - 1: loop.verdict for loop in profile.loops}
    truths = [oracle(statements) for statements in loops]
    allowed = {"parallel": {"independent", "private"}, "reduction": {"independent", "private", "commutes"}}
    wrong = [
        (lines[k], v, truths[k]) for k, v in verdicts.items() if truths[k] not in allowed.get(v, [truths[k]])
    ]
    assert not wrong
    found = Counter(verdicts.get(k) for k, truth in enumerate(truths) if truth == "independent")
    assert found["parallel"] >= 0.9 * found.total() > 15
    assert truths.count("ordered") > 30
