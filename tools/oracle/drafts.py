"""The random choices from which a loop is put together: variables, indices, values and detours."""

import random

from oracle.loops import (
    PAIR_FIELDS,
    Assign,
    Call,
    Expression,
    For,
    If,
    Kind,
    Operation,
    Pattern,
    Place,
    Statement,
    Storage,
    Update,
    Variable,
    is_real,
    operation,
)

MOST_TRIPS = 16
LENGTH = 2 * MOST_TRIPS + 4  # room for every index that `Draft.index` makes
_PRIME = 17  # above MOST_TRIPS, so that any step modulo this visits no element twice


def constant(value: int) -> Pattern:
    return Pattern(0, 0, value, value + 1)


class Draft:
    """A loop in the making. Its parts share their variables, so they depend on each other by chance."""

    def __init__(self, number: int, rng: random.Random) -> None:
        self.number, self.rng = number, rng
        self.variables: list[Variable] = []
        self.features: set[str] = set()
        self.state: list[Place] = []  # what the loop changes, and so should not read if it is to be parallel
        self.tangle = rng.choice([0, 0, 0, 0.1, 0.3])  # the chance that a value is read from `state`
        self._helpers = 0
        self.i = Place(self.variable("i", "int", rng.choice(["inner", "local"])))
        self.n = self.size("n", rng.randint(9, MOST_TRIPS))
        self.m = self.size("m", rng.randint(2, 4))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, *expressions: Expression) -> Expression:
        return self.rng.choice(expressions)

    def variable(self, stem: str, kind: Kind, storage: Storage, length: int = 0) -> Variable:
        rng = self.rng
        name = f"{stem}{len(self.variables)}" + (f"_{self.number}" if storage == "global" else "")
        initial = Pattern(rng.randint(1, 9), rng.randint(1, 9), rng.randint(1, 20), rng.choice([23, 29, 31]))
        self.variables.append(Variable(name, kind, storage, length, initial))
        return self.variables[-1]

    def size(self, stem: str, value: int) -> Expression:
        return value if self.chance(0.25) else self.parameter(stem, value)

    def parameter(self, stem: str, value: int, late: int | None = None) -> Place:
        variable = self.variable(stem, "int", "parameter")
        variable.initial, variable.late = constant(value), None if late is None else constant(late)
        return Place(variable)

    def kind(self) -> Kind:
        kind: Kind = self.rng.choice(["real", "real", "real", "real", "int", "int", "byte", "pair"])
        self.features |= {"byte": {"narrow types"}, "pair": {"structs"}}.get(kind, set())
        return kind

    def array(self, stem: str, kind: Kind, length: int = LENGTH, live: bool = False) -> Variable:
        storage: Storage = self.rng.choice(["argument", "argument", "global", "global", "pointer", "local"])
        array = self.variable(stem, kind, storage, length)
        array.live = live
        return array

    def place(self, variable: Variable, index: Expression | None = None) -> Place:
        return Place(variable, index, self.rng.choice(PAIR_FIELDS) if variable.kind == "pair" else "")

    def scalar(self, stem: str, kind: Kind, live: bool) -> Place:
        """One place that outlasts an iteration: a variable, a member, or a fixed element of an array."""
        if self.chance(0.1):
            return self.place(self.array(stem, kind, 4, live), self.rng.randrange(4))
        storage: Storage = self.rng.choice(["local", "local", "local", "local", "global", "argument"])
        variable = self.variable(stem, kind, storage)
        variable.live = live
        return self.place(variable)

    def temporary(self, stem: str, kind: Kind, length: int = 0) -> Variable:
        storage: Storage = self.rng.choice(["inner", "inner", "local", "local", "global", "argument"])
        variable = self.variable(stem, kind, storage, length)
        variable.live = storage != "inner" and self.chance(0.25)
        self.features |= {"live results"} if variable.live else set()
        return variable

    def inner_counter(self) -> Variable:
        self.features.add("inner loops")
        return self.variable("j", "int", self.rng.choice(["inner", "local"]))

    def index(self) -> Expression:
        """An index below LENGTH, which is usually the counter."""
        i, shift = self.i, self.rng.randrange(3)
        if self.chance(0.65):
            return i
        return self.one_of(
            operation("+", i, shift + 1),
            operation("+", operation("*", 2, i), shift),
            operation("-", operation("-", self.n, 1), i),
            operation("+", i, operation("-", self.n, shift)),
            operation("%", operation("+", operation("*", i, 5), shift), self.rng.choice([_PRIME, 11, 3])),
            shift,
        )

    def lookup(self, repeats: bool) -> Place:
        """An index that is read from an array. Unless it `repeats`, each iteration gets another."""
        table = self.array("map", "int")
        table.initial = Pattern(0, self.rng.randint(1, 4), self.rng.randrange(5), 5 if repeats else _PRIME)
        return Place(table, self.i)

    def source(self, real: bool, index: Expression | None = None) -> Expression:
        """Something to read: an input, or with the chance `tangle`, something that the loop changes."""
        changing = [place for place in self.state if real or not is_real(place)]
        if changing and self.chance(self.tangle):
            place = self.rng.choice(changing)
            moves = place.variable.length >= LENGTH and self.chance(0.5)
            return self.place(place.variable, self.index()) if moves else place
        inputs = [v for v in self.variables if v.name.startswith("in") and (v.kind == "real") == real]
        array = self.rng.choice(inputs) if inputs else self.array("in", "real" if real else "int")
        return Place(array, self.index() if index is None else index)

    def mixed(self, value: Expression) -> Expression:
        """A function of `value` that stays small when it is applied again and again."""
        if not is_real(value):
            return operation("%", operation("+", operation("*", value, 3), self.source(False)), 41)
        if self.chance(0.25):
            return operation("sin", value)
        return operation(self.rng.choice("+-"), operation("*", value, 0.5), self.source(True))

    def value(self, real: bool) -> Expression:
        source = self.source(real)
        return self.rng.choice([source, self.mixed(source), operation("+", source, self.i)])

    def condition(self) -> Operation:
        return self.rng.choice(
            [
                operation("==", operation("%", self.i, 3), self.rng.randrange(3)),
                operation("==", self.i, operation("-", self.n, self.rng.randint(1, 2))),
                operation(">", self.source(True), 2.5),
                operation("<", self.source(False), 15),
            ]
        )

    def sometimes(self, probability: float, *body: Statement) -> list[Statement]:
        return [If(self.condition(), body)] if self.chance(probability) else list(body)

    def update(self, target: Place, operator: str, value: Expression) -> Update:
        return Update(target, operator, value, self.rng.randrange(3))

    def call(self, *body: Statement) -> Call:
        self.features.add("calls")
        self._helpers += 1
        return Call(f"helper{self.number}_{self._helpers}", body, in_other_file=self.chance(0.6))

    def detour(self, value: Expression, body: list[Statement]) -> Expression:
        """Something that depends on `value` by way of statements, which are added to `body`."""
        kind: Kind = "real" if is_real(value) else "int"
        route = self.rng.choice(["none", "none", "scalar", "struct", "call", "scratch", "sum", "branch"])
        if route == "none":
            return value
        if route == "scratch":
            return self._through_scratch(value, kind, body)
        held = self.place(self.temporary("t", "pair" if route == "struct" and kind == "real" else kind))
        if held.member:
            self.features.add("structs")
            body += [Assign(Place(held.variable, None, member), self.mixed(value)) for member in PAIR_FIELDS]
            if self.chance(0.5):
                members = [Place(held.variable, None, member) for member in PAIR_FIELDS]
                held = Place(self.temporary("t", kind))
                body.append(self.call(Assign(held, operation("+", *members))))
        elif route == "call":
            body.append(self.call(Assign(held, self.mixed(value))))
        elif route == "sum":
            j = self.inner_counter()
            term = operation("+", value, self.source(kind == "real", operation("+", self.i, Place(j))))
            body += [Assign(held, 0), For(j, self.m, (self.update(held, "+", term),))]
        elif route == "branch":
            test = operation(">", value, self.source(kind == "real"))
            body += [Assign(held, 1), If(test, (Assign(held, self.value(kind == "real")),))]
        else:
            body.append(Assign(held, value))
        return self.detour(held, body) if self.chance(0.2) else held

    def _through_scratch(self, value: Expression, kind: Kind, body: list[Statement]) -> Expression:
        self.features.add("scratch memory")
        scratch, j = self.temporary("w", kind, 4), self.inner_counter()
        fill = For(j, self.m, (Assign(Place(scratch, Place(j)), operation("+", value, Place(j))),))
        body.append(self.call(fill) if self.chance(0.2) else fill)
        return Place(
            scratch, operation("%", self.i, self.m) if self.chance(0.5) else operation("-", self.m, 1)
        )
