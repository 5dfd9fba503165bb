"""Seeded loops, each made of up to three motifs. Nothing here knows which of them are independent."""

import itertools
import random
from collections.abc import Callable

from oracle.drafts import LENGTH, MOST_TRIPS, Draft
from oracle.execution import OutOfRangeError, run_in_order
from oracle.loops import (
    Alias,
    Assign,
    Case,
    Expression,
    For,
    If,
    Pattern,
    Place,
    Statement,
    is_real,
    operation,
    variables_in,
)

LATE_CALLS = 40  # enough for a tracer that thins out to skip some
Body = list[Statement]


def _output(draft: Draft, value: Expression, body: Body, index: Expression | None = None) -> None:
    array = draft.array("out", "real" if is_real(value) else "int", live=True)
    body.append(Assign(Place(array, draft.i if index is None else index), value))


def _elementwise(draft: Draft, body: Body) -> None:
    earlier = [place.variable for place in draft.state if place.variable.length == LENGTH]
    reuses = earlier and draft.chance(0.4)
    array = draft.rng.choice(earlier) if reuses else draft.array("out", draft.kind(), live=True)
    target = draft.place(array, draft.index())
    draft.state.append(target)
    value = (
        draft.mixed(draft.place(array, draft.index())) if draft.chance(0.3) else draft.value(is_real(target))
    )
    value = draft.detour(value, body)
    body += draft.sometimes(
        0.2, draft.update(target, "+", value) if draft.chance(0.2) else Assign(target, value)
    )


def _accumulate(draft: Draft, target: Place, value: Expression, body: Body, operator: str = "") -> str:
    others = ["*"] if is_real(target) else ["and", "or", "xor"]
    operator = operator or draft.rng.choice(["+", "+", "+", "+", "-", "min", "max", draft.rng.choice(others)])
    value = draft.detour(value, body)
    if operator == "*":
        value = operation("+", operation("*", operation("sin", operation("*", value, 1.0)), 0.125), 1.0)
    update = draft.update(target, operator, value)
    body += draft.sometimes(0.2, draft.call(update) if draft.chance(0.1) else update)
    return operator


def _accumulator(draft: Draft, body: Body) -> None:
    total = draft.scalar("s", draft.kind(), live=draft.chance(0.9))
    draft.state.append(total)
    feeds_itself = draft.chance(0.2)
    operator = _accumulate(
        draft, total, draft.mixed(total) if feeds_itself else draft.value(is_real(total)), body
    )
    if draft.chance(0.2):
        _accumulate(draft, total, draft.value(is_real(total)), body, draft.rng.choice([operator, ""]))
    if draft.chance(0.25) or not total.variable.live:
        _output(draft, draft.detour(total, body), body)


def _coupled_accumulators(draft: Draft, body: Body) -> None:
    kind = draft.kind()
    first, second = (draft.scalar("s", kind, live=True) for _ in range(2))
    if kind == "pair" and draft.chance(0.5):
        first, second = (Place(first.variable, first.index, member) for member in "uv")
    draft.state += [first, second]
    _accumulate(draft, first, draft.mixed(second), body)
    _accumulate(draft, second, draft.mixed(first) if draft.chance(0.7) else draft.value(is_real(first)), body)


def _carried_scalar(draft: Draft, body: Body) -> None:
    previous = draft.scalar("prev", draft.kind(), live=draft.chance(0.5))
    draft.state.append(previous)
    new = draft.rng.choice([draft.i, draft.value(is_real(previous)), draft.mixed(previous)])
    sets: Body = []
    sets += draft.sometimes(0.4, Assign(previous, draft.detour(new, sets)))
    uses: Body = []
    _output(draft, draft.detour(previous, uses), uses)
    body += sets + uses if draft.chance(0.4) else uses + sets


def _live_result(draft: Draft, body: Body) -> None:
    result = draft.scalar("last", draft.kind(), live=True)
    value = draft.rng.choice([1, draft.i, draft.value(is_real(result))])
    body += draft.sometimes(0.6, Assign(result, draft.detour(value, body)))


def _position(draft: Draft, body: Body) -> None:
    best, where = draft.scalar("best", "real", live=True), draft.scalar("at", "int", live=True)
    draft.state += [best, where]
    value = draft.detour(draft.value(True), body)
    note = draft.update(where, "+", 1) if draft.chance(0.2) else Assign(where, draft.i)
    body.append(If(operation(draft.rng.choice("<>"), value, best), (Assign(best, value), note)))


def _scratch(draft: Draft, body: Body) -> None:
    """A work array, of which an iteration may fill less than it reads, or less than an earlier one filled."""
    work, j = draft.array("w", draft.kind(), 6, live=draft.chance(0.4)), draft.inner_counter()
    ragged = operation("+", operation("%", operation("*", draft.i, 3), 5), 1)
    filled = draft.rng.choice([draft.m, draft.m, ragged])
    read = draft.rng.choice([filled, filled, filled, draft.m, operation("+", draft.m, 1)])
    element = draft.place(work, Place(j))
    value = draft.source(is_real(element), operation("+", draft.i, Place(j)))
    body += draft.sometimes(0.15, For(j, filled, (Assign(element, draft.mixed(value)),)))
    total = Place(draft.temporary("t", "real" if is_real(element) else "int"))
    body += [Assign(total, 0), For(j, read, (draft.update(total, "+", element),))]
    draft.state.append(draft.place(work, 0))
    _output(draft, total, body)


def _scatter(draft: Draft, body: Body) -> None:
    array = draft.array("bins", draft.kind(), live=True)
    target = draft.place(array, draft.lookup(repeats=draft.chance(0.6)))
    draft.state.append(target)
    value = draft.value(is_real(target))
    if draft.chance(0.4):
        same_for_all = (1, operation("+", target.index or 0, 2))
        body += draft.sometimes(0.3, Assign(target, draft.one_of(value, value, *same_for_all)))
        return
    operator = _accumulate(draft, target, value, body)
    if draft.chance(0.3):
        _accumulate(
            draft, Place(array, draft.i, target.member), value, body, draft.rng.choice([operator, ""])
        )
    if draft.chance(0.15):
        _output(draft, target, body)


def _second_counter(draft: Draft, body: Body) -> None:
    narrow = draft.chance(0.4)
    draft.features |= {"narrow types"} if narrow else set()
    counter = draft.scalar("k", "byte" if narrow else "int", live=draft.chance(0.5))
    step = draft.rng.choice([1, 7, 32, 64] if narrow else [1, 1, 2, draft.m])
    target = Place(draft.array("out", "real", 256, live=True), counter)
    value = draft.mixed(target) if draft.chance(0.5) else draft.value(True)
    statements: Body = [Assign(target, value), draft.update(counter, "+", step)]
    draft.rng.shuffle(statements)
    body += draft.sometimes(0.3, *statements)


def _rows(draft: Draft, body: Body) -> None:
    """Rows of a matrix, which may overlap or read their neighbours."""
    matrix, j = draft.array("grid", draft.kind(), 5 * (MOST_TRIPS + 2), live=True), draft.inner_counter()
    pitch = draft.rng.choice([draft.m, draft.m, draft.m, 4, operation("-", draft.m, 1)])
    index = operation("+", operation("*", draft.i, pitch), Place(j))
    target = draft.place(matrix, index)
    other = draft.rng.choice([index, index, index, operation("+", index, 1), operation("+", index, pitch)])
    stop = draft.rng.choice([draft.m, draft.m, operation("min", draft.i, draft.m)])
    inner: Body = []
    inner.append(Assign(target, draft.detour(draft.mixed(draft.place(matrix, other)), inner)))
    body.append(For(j, stop, tuple(inner)))


def _aliased(draft: Draft, body: Body, only_late: bool = False) -> None:
    kind = draft.kind()
    written, read = (draft.variable(stem, kind, "pointer", LENGTH) for stem in ("to", "from"))
    written.live = read.live = True
    pointer, target = draft.rng.sample([written, read], 2)
    offset = draft.rng.choice([0, 0, 1, 3, MOST_TRIPS - 4, MOST_TRIPS])
    pointer.alias, pointer.length = Alias(target, offset, only_late), LENGTH - offset
    value = draft.detour(draft.mixed(draft.place(read, draft.i)), body)
    body.append(Assign(draft.place(written, draft.i), value))


def _late_change(draft: Draft, body: Body) -> None:
    """After many calls, a pointer, an offset, a bound, a branch or a table of indices changes."""
    what = draft.rng.choice(["pointer", "offset", "bound", "branch", "table"])
    draft.features.add(f"late {what}")
    if what == "pointer":
        _aliased(draft, body, only_late=True)
        return
    array = draft.array("out", "real", live=True)
    own = Place(array, draft.i)
    if what == "offset":
        lag = draft.parameter("lag", 0, late=draft.rng.choice([1, 2, MOST_TRIPS]))
        body.append(Assign(own, draft.mixed(Place(array, operation("+", draft.i, lag)))))
    elif what == "bound":
        j, row = draft.inner_counter(), operation("*", draft.i, 2)
        element = Place(array, operation("+", row, Place(j)))
        width = draft.parameter("width", draft.rng.randint(1, 2), late=draft.rng.randint(2, 3))
        body.append(For(j, width, (Assign(element, draft.mixed(element)),)))
    elif what == "branch":
        other = Place(array, draft.index())
        switch = operation(">", draft.parameter("on", 0, late=1), 0)
        body += [Assign(own, draft.mixed(own)), If(switch, (Assign(own, draft.mixed(other)),))]
    else:
        index = draft.lookup(repeats=False)
        index.variable.late = Pattern(0, 3, 1, draft.rng.choice([5, 17]))
        if index.variable.storage == "local":
            index.variable.storage = "argument"
        body.append(Assign(Place(array, index), draft.mixed(Place(array, index))))


MOTIFS: dict[str, tuple[Callable[[Draft, Body], None], int]] = {  # with their weights
    "elementwise": (_elementwise, 8),
    "accumulators": (_accumulator, 4),
    "coupled accumulators": (_coupled_accumulators, 1),
    "carried scalars": (_carried_scalar, 2),
    "live results": (_live_result, 1),
    "positions": (_position, 1),
    "scratch memory": (_scratch, 2),
    "scatters": (_scatter, 3),
    "second counters": (_second_counter, 2),
    "rows": (_rows, 2),
    "aliasing": (_aliased, 2),
    "late changes": (_late_change, 1),
}


def _draw(number: int, rng: random.Random) -> Case:
    draft = Draft(number, rng)
    body: Body = []
    names = rng.choices(
        list(MOTIFS), [weight for _, weight in MOTIFS.values()], k=rng.choice([1, 1, 2, 2, 3])
    )
    for name in names:
        MOTIFS[name][0](draft, body)
    calls, late_calls = rng.choice([1, 1, 2]), range(0)
    if "late changes" in names:
        calls, first = LATE_CALLS, rng.randrange(LATE_CALLS // 2, LATE_CALLS - 4)
        passes = "late table" not in draft.features and draft.chance(0.3)
        late_calls = range(first, first + 2 if passes else calls)
    used = variables_in((draft.i, draft.n, *body))
    variables = [variable for variable in draft.variables if variable in used]
    downward, features = draft.chance(0.15), draft.features | set(names)
    return Case(
        number, draft.i.variable, draft.n, downward, tuple(body), variables, calls, late_calls, features
    )


def generate(number: int) -> Case:
    """The loop with this number. A draw that overflows or leaves its arrays is no valid program."""
    for attempt in itertools.count():
        case = _draw(number, random.Random(f"{number} {attempt}"))
        try:
            run_in_order(case)
        except OutOfRangeError:
            continue
        break
    return case
