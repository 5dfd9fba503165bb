"""The length with which an array of C was allocated, in the variables of another place."""

import re
from collections.abc import Iterator
from functools import cached_property

from portcast.port.facts.code import ValueNode
from portcast.port.facts.types import Type
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.copies import Clone, Object
from portcast.port.flow.escapes import is_of_one_call
from portcast.port.flow.formulas import Atom, Formula, Path, Root
from portcast.port.flow.lengths import Lengths
from portcast.port.flow.scope import VisibleNames
from portcast.port.flow.stretch import address_of, targets_in
from portcast.port.flow.uses import through_pointer
from portcast.port.source.statements import Statement

_DEEPEST_MEMBER, _MOST_COPIES = 2, 16


def length_of(scope: VisibleNames, path: Path, element: Type) -> str | None:
    """In elements. It must be the same for every caller, and for each array that the pointer may hold."""
    return scope.listing.code.shared(_length_of, scope.listing, scope.statement, path, element)


def _length_of(code: Code, listing: Listing, statement: Statement, path: Path, element: Type) -> str | None:
    found, copies = set[str | None](), code.pointers.copies[listing.function]
    for copy in copies if len(copies) <= _MOST_COPIES else ():
        if objects := {one.object for one in targets_in(code, copy, path) if one.object.is_data}:
            numbers = code.shared(_Numbers, listing, statement, copy)
            found |= {numbers.length(one, element, path) for one in objects}
    return found.pop() if len(found) == 1 else None


def text_of(scope: VisibleNames, number: Formula) -> str | None:
    """Of a formula that holds throughout the run."""
    if number.constant is not None:
        return str(number.constant)
    code = scope.listing.code
    copies = code.pointers.copies[scope.function]
    found = {
        code.shared(_Numbers, scope.listing, scope.statement, copy).text(number)
        for copy in (copies if len(copies) <= _MOST_COPIES else ())
    }
    return found.pop() if len(found) == 1 else None


class _Numbers:
    """The whole numbers that have a name at one place, in one copy of its function."""

    def __init__(self, code: Code, listing: Listing, statement: Statement, copy: Clone) -> None:
        self._scope, self._copy, self._lengths = VisibleNames(listing, statement), copy, code.shared(Lengths)
        self._code, self._moment = code, (copy, listing.position(statement))
        self._names: dict[Formula, str] = {}
        for value, text in sorted(self._named(), key=lambda pair: (len(pair[1]), pair[1])):
            if value.constant is None:
                self._names.setdefault(value, text)

    def _named(self) -> Iterator[tuple[Formula, str]]:
        for variable in self._scope.variables.values():
            versions = self._scope.versions(variable) if variable.is_register else []
            if variable.is_register and len(versions) == 1 and variable.type.kind == "integer":
                yield self._lengths.value(self._copy, versions[0]), variable.name
            elif not variable.is_register:
                yield from self._below(address_of(variable), variable.type, _DEEPEST_MEMBER)
            elif len(versions) == 1 and variable.type.is_pointer:
                given = versions[0].inputs[0]
                root = (
                    Root("argument", given.detail)
                    if given.operation == "argument"
                    else Root("node", versions[0])
                )
                yield from (
                    self._below(Path(root), variable.type.target, _DEEPEST_MEMBER)
                    if variable.type.target.kind == "record"
                    else ()
                )

    def _below(self, path: Path, kind: Type, depth: int) -> Iterator[tuple[Formula, str]]:
        if kind.kind == "integer":
            value = self._lengths.loaded(targets_in(self._code, self._copy, path), kind.bytes, self._moment)
            if value and (named := self._scope.spell(path, "integer")) and not named.is_pointer:
                yield value, named.text
        elif kind.is_pointer and kind.target.kind == "record" and depth:
            yield from self._below(through_pointer(path), kind.target, depth - 1)
        elif kind.kind == "record" and not kind.is_library:
            for one in kind.members:
                yield from self._below(path.member(one.offset), one.type, depth)

    def length(self, made: Object, element: Type, path: Path) -> str | None:
        size = self._lengths.bytes_of(made)
        if size is None or not all(
            self._lengths.lasts(one) or self._is_of_this_call(one, made, path) for one in size.atoms
        ):
            return None
        if (count := size.divided(element.bytes)) is not None:
            return self.text(count)
        text = self.text(size)
        return f"({text}) / sizeof({element.name})" if text and element.name else None

    def _is_of_this_call(self, atom: Atom, made: Object, path: Path) -> bool:
        """A value that differs from call to call serves an array that the same call has made."""
        above = list(_chain(made.owner))
        parts = (
            [it for one in atom.key[1:] for it in one.atoms]
            if atom.kind == "operation"
            else [it for _, one in atom.key[1] for it in one.atoms]
            if atom.kind == "text"
            else None
        )
        if parts is not None:
            return all(self._lengths.lasts(one) or self._is_of_this_call(one, made, path) for one in parts)
        copy, node, *_ = atom.key
        if made.owner is self._copy and copy in above[1:] and is_of_one_call(self._code, made):
            return True  # a caller's values stay as they are during a call
        is_local = not (path.root.variable and path.root.variable.symbol) and (
            isinstance(path.root.key, ValueNode) or copy is not self._copy or path.root.kind == "variable"
        )
        return (
            copy in above
            and copy in _chain(self._copy)
            and is_local
            and not (node.position >= 0 and copy.function.graph.cycle(node.position))
        )

    def text(self, formula: Formula) -> str | None:
        if formula in self._names:
            return self._names[formula]
        for value, name in self._names.items():  # such as `3 * cells`, or `cells + 1`
            terms, theirs = dict(formula.terms), dict(value.terms)
            lead = max(theirs, key=len)
            if (
                len(theirs) + len(lead) > 2
                and lead in terms
                and terms[lead] % theirs[lead] == 0
                and (rest := formula - value * (terms[lead] // theirs[lead])).constant is not None
            ):
                return (Formula.of(Atom("name", name)) * (terms[lead] // theirs[lead]) + rest).text(
                    self._atom, "(long)"
                )
        texts = (one.text(self._atom, "(long)") for one in (formula, formula.replaced(self._shifted)))
        return min(filter(None, texts), key=len, default=None)

    def _shifted(self, atom: Atom) -> Formula:
        """By a variable that differs from it by a constant, as after `n = cells + 2`."""
        name, gap = self._near.get(atom, ("", 0))
        return Formula.of(Atom("name", name)) + gap if gap else Formula.of(atom)

    @cached_property
    def _near(self) -> dict[Atom, tuple[str, int]]:
        gaps = (
            (atom, name, (Formula.of(atom) - value).constant)
            for value, name in reversed(self._names.items())
            for atom in value.atoms
        )
        return {atom: (name, gap) for atom, name, gap in gaps if gap}

    def _atom(self, atom: Atom) -> str | None:
        if atom.kind == "name":
            return str(atom.key)
        if name := self._names.get(Formula.of(atom)):
            return name
        if atom.kind == "text":
            said, variables = atom.key
            is_same = all(
                self._names.get(value) == name or self._holds(name, value) for name, value in variables
            )
            return said if is_same and self._has_constants(said, {name for name, _ in variables}) else None
        if (
            atom.kind == "operation"
            and atom.key[0] == "trunc_div"
            and all(parts := [self.text(one) for one in atom.key[1:]])
        ):
            return "(({}) / ({}))".format(*parts)
        return None

    def _holds(self, name: str, value: Formula) -> bool:
        return any(text == name and its == value for its, text in self._named())

    def _has_constants(self, said: str, variables: set[str]) -> bool:
        """Whether its other names are macros, types, or constants that are declared here."""
        names = set(re.findall(r"[A-Za-z_]\w*", said)) - variables
        return (
            "." not in said
            and "->" not in said
            and all(
                one in self._code.macros
                or one.isupper()
                or (one in self._scope.variables and self._scope.variables[one].type.is_constant)
                or one in ("size_t", "long", "int", "unsigned")
                for one in names
            )
        )


def _chain(copy: Clone | None) -> Iterator[Clone]:
    """Itself and its callers, as far as each has only one."""
    seen = set[Clone]()
    while copy and copy not in seen:
        seen.add(copy)
        yield copy
        copy = copy.callers[0][0] if len(copy.callers) == 1 else None
