"""Whole numbers as polynomials, and addresses as paths, so that two of them can be compared."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from portcast.port.facts.types import Variable

_MOST_TERMS = 64


class Atom(NamedTuple):
    """A value that is not worked out further. What its key is depends on its kind."""

    kind: str
    key: Any
    is_steady: bool = True  # it has one value throughout the code in question


Product = frozenset[tuple[Atom, int]]  # with their powers
_ONE: Product = frozenset()


@dataclass(frozen=True)
class Formula:
    terms: frozenset[tuple[Product, int]] = frozenset()

    @staticmethod
    def of(value: int | Atom) -> "Formula":
        term = (_ONE, value) if isinstance(value, int) else (frozenset([(value, 1)]), 1)
        return Formula(frozenset([term] if term[1] else []))

    @staticmethod
    def sum(terms: Iterable[tuple[Product, int]]) -> "Formula":
        total: dict[Product, int] = {}
        for product, factor in terms:
            total[product] = total.get(product, 0) + factor
        return Formula(frozenset(pair for pair in total.items() if pair[1]))

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Formula | int") -> "Formula":
        other = _formula(other)
        return Formula.sum([*self.terms, *other.terms]) if self.terms and other.terms else self or other

    def __sub__(self, other: "Formula | int") -> "Formula":
        return self + _formula(other) * -1

    def __mul__(self, other: "Formula | int") -> "Formula":
        theirs = _formula(other).terms
        if len(self.terms) * len(theirs) > _MOST_TERMS and not isinstance(other, int):
            return Formula.of(Atom("operation", ("mult", self, other), self.is_steady and other.is_steady))
        return Formula.sum(
            (_times(one, two) if one and two else one or two, factor * by)
            for one, factor in self.terms
            for two, by in theirs
        )

    @property
    def constant(self) -> int | None:
        return None if any(product for product, _ in self.terms) else sum(factor for _, factor in self.terms)

    @property
    def atoms(self) -> set[Atom]:
        return {atom for product, _ in self.terms for atom, _ in product}

    @cached_property
    def is_steady(self) -> bool:
        return all(one.is_steady for one in self.atoms)

    @property
    def sign(self) -> int:
        """Zero if it is in doubt. Atoms are taken to be sizes, which are not negative."""
        signs = {1 if factor > 0 else -1 for product, factor in self.terms if product or self.constant}
        return signs.pop() if len(signs) == 1 else 0

    def divided(self, divisor: int) -> "Formula | None":
        if not divisor or any(factor % divisor for _, factor in self.terms):
            return None
        return Formula(frozenset((product, factor // divisor) for product, factor in self.terms))

    def factor_of(self, atom: Atom) -> "Formula":
        return Formula.sum(
            (product - {(atom, 1)}, factor) for product, factor in self.terms if (atom, 1) in product
        )

    def replaced(self, new: Callable[[Atom], "Formula"]) -> "Formula":
        total = Formula()
        for product, factor in self.terms:
            term = Formula.of(factor)
            for atom, power in product:
                for _ in range(power):
                    term *= new(atom)
            total += term
        return total

    def text(self, name: Callable[[Atom], str | None], cast: str = "") -> str | None:
        """As C and Fortran write it, if each atom has a name. The `cast` keeps products from overflowing."""
        terms = []
        for product, factor in self.terms:
            names = [name(atom) for atom, power in product for _ in range(power)]
            if None in names:
                return None
            factors = ([str(abs(factor))] if abs(factor) != 1 or not names else []) + sorted(
                filter(None, names)
            )
            terms.append((factor < 0, -len(names), cast * (len(factors) > 1) + " * ".join(factors)))
        said = "".join(f" {'-' if is_negative else '+'} {term}" for is_negative, _, term in sorted(terms))
        return said.removeprefix(" + ").strip() or "0"


def _times(one: Product, two: Product) -> Product:
    powers = dict(one)
    for atom, power in two:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset(powers.items())


def _formula(value: Formula | int) -> Formula:
    return Formula.of(value) if isinstance(value, int) else value


@dataclass(frozen=True)
class Root:
    """The address of a variable, the value of an argument, or that of a node."""

    kind: Literal["variable", "argument", "node"]
    key: Hashable
    is_steady: bool = True
    variable: Variable | None = field(default=None, compare=False)


class Hop(NamedTuple):
    """To a member at an `offset`; by an `amount` of bytes, in elements of a `size`; or through a pointer."""

    kind: Literal["member", "shift", "load"]
    offset: int = 0
    amount: Formula = Formula()
    size: int = 0
    is_steady: bool = True


class Path(NamedTuple):
    root: Root
    steps: tuple[Hop, ...] = ()

    def member(self, offset: int) -> "Path":
        if self.steps and self.steps[-1].kind == "member":
            return Path(self.root, self.steps[:-1]).member(self.steps[-1].offset + offset)
        return Path(self.root, (*self.steps, Hop("member", offset))) if offset else self

    def shifted(self, amount: Formula, size: int) -> "Path":
        if self.steps and (last := self.steps[-1]).kind == "shift" and last.size == size:
            return Path(self.root, self.steps[:-1]).shifted(last.amount + amount, size)
        step = Hop("shift", amount=amount, size=size, is_steady=amount.is_steady)
        return Path(self.root, (*self.steps, step)) if amount else self

    @property
    def is_steady(self) -> bool:
        return self.root.is_steady and all(one.is_steady for one in self.steps)

    def _last_load(self) -> int:
        return max((at + 1 for at, one in enumerate(self.steps) if one.kind == "load"), default=0)

    @property
    def pointer(self) -> "Path":
        """The pointer or variable from which its last steps start."""
        return Path(self.root, self.steps[: self._last_load()])

    @property
    def array(self) -> "Path":
        """That, and the members that come before its first subscript."""
        shifts = (at for at, one in enumerate(self.steps) if one.kind == "shift" and at >= self._last_load())
        return Path(self.root, self.steps[: next(shifts, len(self.steps))])

    @property
    def shift(self) -> Formula:
        """The bytes by which its subscripts move it from its pointer."""
        return Formula.sum(term for one in self.steps[self._last_load() :] for term in one.amount.terms)

    @property
    def offset(self) -> int:
        return sum(one.offset for one in self.steps[self._last_load() :])

    def loads(self) -> Iterator["Path"]:
        """The places from which it takes pointers."""
        return (Path(self.root, self.steps[:at]) for at, one in enumerate(self.steps) if one.kind == "load")
