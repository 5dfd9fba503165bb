"""Proofs let tracing stop early. On nests small enough to be traced whole, they must never contradict it."""

import random

import pytest

from portcast.profiler import passes
from portcast.profiler.analysis.tree import LoopNode

NESTS = 150


def random_element(rng, flat):
    def subscript():
        counter = rng.choice(["i", "i", "j", "j", "i + j", "2 * i", "8 - i", "0"])
        return f"{counter} + {rng.choice([0, 0, 0, 1, 5])}"

    row, column = ("i", "j") if rng.random() < 0.5 else (subscript(), subscript())
    return (
        f"{rng.choice('xxy')}[({row}) * width + {column}]"
        if flat
        else f"{rng.choice('xxy')}[{row}][{column}]"
    )


@pytest.mark.slow
@pytest.mark.parametrize("flat", [False, True], ids=["by the compiler", "by ranges"])
def test_a_proven_loop_shows_no_dependence(profile_of, monkeypatch, flat):
    rng = random.Random(4)
    parameters = "int n, int width, double *x, double *y" if flat else "void"
    bound = "n" if flat else 8
    lines = ["double x[32][32], y[32][32];"] + [
        f"__attribute__((noipa)) void f{k}({parameters}) {{ for (int i = 0; i < {bound}; i++) "
        f"for (int j = 0; j < {bound}; j++) "
        f"{random_element(rng, flat)} = {random_element(rng, flat)} * 0.3 + 1; }}"
        for k in range(NESTS)
    ]
    calls = [f"f{k}({f'8, {rng.choice([7, 8, 32])}, x[0], y[0]' if flat else ''});" for k in range(NESTS)]
    nodes, choose = [], passes.choose
    monkeypatch.setattr(passes, "choose", lambda *arguments: nodes.extend(choose(*arguments)) or nodes)
    profile_of({"app.c": "\n".join([*lines, f"int main(void) {{ {' '.join(calls)} }}"])})

    loops = [node for node in nodes if isinstance(node, LoopNode)]
    proven = [node for node in loops if node.facts.independent or node.tracing.proofs == node.invocations]
    dependent = [node for node in loops if any(use.dependences for use in node.tracing.uses.values())]
    assert [lines[node.position.line - 1] for node in proven if node in dependent] == []
    assert len(proven) > 50 < len(dependent)


@pytest.mark.slow
def test_a_dependence_outlives_the_renumbering_of_time_stamps(profile_of):
    program = """#include <stdlib.h>
    int main(int argc, char **argv) {
        long n = (1 << 28) + 1000 * argc, *cell = calloc(2, sizeof(long));
        for (long i = 0; i < n; i++) if (i == 5 || i == n - 2) cell[i & 1] = cell[!(i & 1)] * 3 + i;
        return cell[0] < 0;
    }"""
    assert [loop.verdict for loop in profile_of({"app.c": program}).loops] == ["serial"]
