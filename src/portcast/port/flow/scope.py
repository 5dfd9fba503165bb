"""What can be named just before a statement, and how."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from portcast.port.facts.code import FRAME, ValueNode
from portcast.port.facts.types import UNKNOWN, Member, Type, Variable
from portcast.port.flow.code import Listing
from portcast.port.flow.formulas import Atom, Formula, Hop, Path, Root
from portcast.port.flow.members import Members
from portcast.port.flow.modules import Modules
from portcast.port.flow.stretch import address_of
from portcast.port.source.statements import Statement

_OPERATORS = {"trunc_div": "/", "exact_div": "/"}
_CONTAINERS = {"vector": ".data()", "span": ".data()", "unique_ptr": ".get()", "shared_ptr": ".get()"}


class Named(NamedTuple):
    """An expression of the user's language for something of this type, or for a pointer to it."""

    text: str
    type: Type
    is_pointer: bool = False
    container: str = ""  # how its elements are reached instead: a vector, or an accessor with its object
    descriptor: Type | None = None  # of a Fortran array that has one
    is_shared_storage: bool = False  # it is in a common block, or in the frame of a host procedure
    is_view: bool = False  # its container may hold only a part of an array, as a span does
    guard: str = ""  # unless this holds, the text follows a null pointer


class VisibleNames:
    def __init__(self, listing: Listing, statement: Statement) -> None:
        self.listing, self.statement, self.function = listing, statement, listing.function
        self.spell, self.versions = cache(self._spell), cache(self._versions)
        self.is_fortran, self._types = listing.function.is_fortran, listing.code.shared(Members)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """By name. An inner declaration hides an outer one."""
        listing, function = self.listing, self.function
        own = [one for one in function.variables if one.name]
        if self.is_fortran:  # a variable of a module may have been given another name
            found = [
                one
                for one in own
                if (one.is_local and self._is_declared(one))
                or (not one.is_local and one.name in listing.root.names)
            ]
            module = function.symbol.partition("_MOD_")[0] + "_MOD_"
            others = [
                one
                for one in function.unit.variables
                if one.name and one.symbol.startswith(module) and one.name not in listing.root.names
            ]
            return {one.name: one for one in (*others, *found)}
        shared = (one for one in function.unit.variables if one.name and not one.is_local)
        found = [
            one
            for one in shared
            if one in own
            or (one.place.file != function.unit.file and function.place.file == function.unit.file)
            or (one.place.file == function.place.file and one.place < function.place)
        ]
        local = sorted(
            (one for one in own if one.is_local and self._is_declared(one)), key=lambda one: one.place
        )
        return {one.name: one for one in (*found, *local)}

    def _is_declared(self, variable: Variable) -> bool:
        if variable in self.function.parameters:
            return True
        at = self.listing.statement_at(*variable.place)
        if self.is_fortran:
            block = next(
                (
                    one
                    for one in (at, *at.around())
                    if one.parent and one.keyword in ("block", "associate", "select")
                ),
                None,
            )
            is_inner = (
                block
                and variable.name in {one.text for one in (block.head if at is block else block.tokens)}
                and variable.name not in self._outside(block)
            )
            return not (block and is_inner) or block in self.statement.around()
        block = at if at.arms else at.parent
        return any(one is block for one in self.statement.around()) and (
            at is block or at.start < self.statement.start
        )

    def _outside(self, block: Statement) -> set[str]:
        return {one.text for one in self.listing.root.tokens if not block.start <= one.start < block.end}

    def type_of(self, name: str) -> Type | None:
        """Of a variable, which may be in a common block or belong to the host procedure."""
        if name in self.variables:
            return self.variables[name].type
        waiting = [one.type for one in self.function.variables if self._is_storage(one)]
        waiting += [frame.pointee] if (frame := self._argument(FRAME)) else []
        return next((one.type for record in waiting for one in record.members if one.name == name), None)

    def is_free(self, name: str) -> bool:
        """Whether a new variable may have this name here."""
        name = name.lower() if self.is_fortran else name
        if self.is_fortran and self.listing.code.shared(Modules).has_variable(name):
            return False
        return not (
            name in self.listing.plain_names or name in self.listing.code.macros or self.type_of(name)
        )

    def new_names(self, word: str, count: int) -> list[str]:
        free = (name for number in range(1, 999) if self.is_free(name := f"{word}{number}"))
        return list(islice(free, count))

    def roots(self) -> Iterator[tuple[Path, Variable | None]]:
        """Of all that it can name. A pointer that is never addressed stands for its own value."""
        for variable in self.variables.values():
            if not variable.is_register:
                yield address_of(variable), variable
            elif variable.type.is_pointer and len(found := self.versions(variable)) == 1:
                is_given = found[0].inputs[0].operation == "argument"
                yield (
                    Path(Root("argument", found[0].inputs[0].detail) if is_given else Root("node", found[0])),
                    variable,
                )
        yield from ((address_of(one), None) for one in self.function.variables if self._is_storage(one))
        yield from [(Path(Root("argument", FRAME)), None)] if self._argument(FRAME) else []

    def _is_storage(self, variable: Variable) -> bool:
        return self.is_fortran and (
            variable.is_common or (not variable.name and variable.type.tag.startswith("FRAME"))
        )

    def _versions(self, variable: Variable) -> list[ValueNode]:
        """The values that it may have here."""
        function, position = self.function, self.listing.position(self.statement)
        every = function.versions.get(variable, [])
        found, block = list[ValueNode](), function.events[position].block
        waiting, seen = [(block, position)], set[int]()
        while waiting:
            block, end = waiting.pop()
            start = function.body.starts[block]
            here = [
                one
                for one in every
                if start <= one.position < end
                or (
                    one.position == start
                    and one.inputs[0].operation == "phi"
                    and (end > start or self._is_before(one))
                )
            ]
            if here:
                found.append(max(here, key=lambda one: (one.position, one.inputs[0].operation != "phi")))
                continue
            found += [one for one in every if one.position < 0 and not block]
            earlier = [one for one in function.graph.predecessors[block] if one not in seen]
            seen.update(earlier)
            waiting += [(one, function.body.starts[one + 1]) for one in earlier]
        return list(dict.fromkeys(found))

    def _is_before(self, phi: ValueNode) -> bool:
        """A phi that starts a loop is part of that loop."""
        block = phi.inputs[0].detail
        return self.statement.kind != "loop" or all(
            one < block for one in self.function.graph.predecessors[block]
        )

    def _argument(self, position: object) -> ValueNode | None:
        return self.function.arguments.get(position)

    def _root(self, root: Root) -> Named | None:
        if root.kind == "argument" and root.key == FRAME:
            frame = self._argument(FRAME)
            return Named("", frame.pointee, is_shared_storage=True) if frame else None
        variable = root.variable
        if root.kind == "argument" and isinstance(root.key, int) and root.key >= 0:
            variable = self.function.parameters[root.key]
            if len(self.function.versions.get(variable, ())) > 1 and [
                one.inputs[0].operation for one in self.versions(variable)
            ] != ["argument"]:
                return None
        elif isinstance(root.key, ValueNode) and root.key.operation == "named":
            variable = root.key.detail
        if variable is None or not root.is_steady:
            return None
        if root.kind == "variable":
            variable = self.function.by_key.get(variable.key, variable)
            if self._is_storage(variable) and variable.key in self.function.by_key:
                return Named("", variable.type, is_shared_storage=True)
        known = self.variables.get(variable.name)
        if known and known.is_local and root.kind == "variable" and self._is_behind_a_local(variable):
            return Named(f"::{variable.name}", variable.type)
        if not known or known.key != variable.key:
            is_shared = self.is_fortran and root.kind == "variable"
            name = self.listing.code.shared(Modules).name_in(self.listing, variable) if is_shared else None
            return Named(name, variable.type) if name else None
        return (
            Named(known.name, known.type) if root.kind == "variable" else self._behind(known.name, known.type)
        )

    def _is_behind_a_local(self, variable: Variable) -> bool:
        """C++ can still name a global of this file."""
        place = self.function.place
        is_earlier = variable.place.file == place.file and variable.place < place
        return self.function.unit.language == "c++" and not variable.is_local and is_earlier

    def _behind(self, text: str, pointer: Type) -> Named:
        """References, and all of Fortran's pointers, are followed without a word."""
        return Named(text, pointer.target, pointer.kind == "pointer" and not self.is_fortran)

    def _spell(self, path: Path, kind: str = "", size: int = 0) -> Named | None:
        """What lies at this address: the outermost thing there, or else the first of this kind or size."""
        named, steps = self._root(path.root), list(path.steps)
        while named and steps:
            named = self._step(named, steps)
        while named and (
            (kind and named.type.kind != kind) or (size and named.type.bytes > size) or not named.text
        ):
            if size and not kind and named.type.kind == "array":
                named = self._element(named, Formula())
            else:
                named = self._member(named, 0, [])
        return named if path.is_steady else None

    def _step(self, named: Named, steps: list[Hop]) -> Named | None:
        """Takes the first of the steps, or a part of it."""
        step, kind = steps[0], named.type.kind
        if step.kind == "shift" and named.type.bytes == step.size and named.is_pointer:
            amount = steps.pop(0).amount.divided(step.size)
            text = named.container if named.text.endswith(".data()") else named.text
            return None if amount is None else self._subscripted(text, named.type, amount)
        if kind == "array" or named.descriptor:
            element = named.type.target if kind == "array" else named.type
            is_here = step.kind == "shift" and step.size == element.bytes
            amount = steps.pop(0).amount.divided(step.size) if is_here else Formula()
            return None if amount is None else self._element(named, amount)
        if step.kind == "load" and named.type.is_pointer:
            steps.pop(0)
            behind = self._behind(f"{named.text}[0]" if named.is_pointer else named.text, named.type)
            return behind._replace(is_shared_storage=named.is_shared_storage)
        if step.kind == "load" and kind == "descriptor":
            steps.pop(0)
            return named._replace(type=named.type.target, descriptor=named.type)
        if named.type.is_library and kind == "record":
            return self._contained(named, steps)
        return self._member(named, steps.pop(0).offset if step.kind == "member" else 0, steps)

    def _contained(self, named: Named, steps: list[Hop]) -> Named | None:
        ending, text = _CONTAINERS.get(named.type.tag, ".data()"), named.text
        if named.is_pointer:
            text = f"{named.container}[0]" if text.endswith(".data()") else f"(*{text})"
        if named.type.tag in _CONTAINERS and steps[0].kind == "load":
            steps.pop(0)
            return Named(
                text + ending,
                _first(named.type, "pointer").target,
                True,
                text,
                is_view=named.type.tag == "span",
            )
        if named.type.tag == "array" and steps[0].kind == "shift":
            return Named(text + ending, named.type.members[0].type.target, True, text)
        return None

    def _element(self, array: Named, index: Formula) -> Named | None:
        if not self.is_fortran:
            return self._subscripted(array.text, array.type.target, index)
        if array.descriptor:  # its subscripts are counted from an offset, which is its second member
            own = [
                one
                for one in index.atoms
                if one.kind == "load"
                and one.key.offset >= 8
                and (it := self.spell(one.key.member(-8), "descriptor"))
                and it.text == array.text
            ]
            is_plain = array.descriptor.rank == 1 and len(own) == 1
            return self._subscripted(array.text, array.type, index - Formula.of(own[0])) if is_plain else None
        text = self.number(index) if array.type.rank == 1 else None
        return Named(f"{array.text}(lbound({array.text}, 1) + {text})", array.type.target) if text else None

    def _subscripted(self, text: str, element: Type, index: Formula) -> Named | None:
        said = self.number(index)
        return Named(f"{text}({said})" if self.is_fortran else f"{text}[{said}]", element) if said else None

    def _member(self, named: Named, offset: int, steps: list[Hop]) -> Named | None:
        member = (
            named.type.member_at(offset)
            if named.type.kind == "record" and not named.type.is_library
            else None
        )
        if member is None:
            return None
        if not self._may_name(named, member):
            return self._by_accessor(named, offset, steps)
        steps[:0] = [Hop("member", offset - member.offset)] if offset > member.offset else []
        name = member.name.removeprefix("__") if named.text == "" else member.name
        if (
            not name or (self.is_fortran and name[0] == "_") or name.startswith("__chain")
        ):  # a base class, or a class's data
            return named._replace(type=member.type)
        if not named.text:
            is_used = name in self.listing.root.names or any(
                one.type is named.type for one in self.function.variables
            )
            return (
                Named(name, member.type, is_shared_storage=True)
                if is_used and name not in self.variables
                else None
            )
        joint = "%" if self.is_fortran else "->" if named.is_pointer else "."
        return Named(named.text + joint + name, member.type)

    def _may_name(self, named: Named, member: Member) -> bool:
        if self.is_fortran:
            return (
                self._types.hidden.get(named.type.tag, self.listing.source.name) == self.listing.source.name
            )
        this = next((one.type.target for one in self.function.parameters if one.name == "this"), UNKNOWN)
        return not member.is_private or named.text == "this" or named.type.tag == this.tag

    def _by_accessor(self, named: Named, offset: int, steps: list[Hop]) -> Named | None:
        wanted = Path(Root("argument", 0)).member(offset).steps + tuple(steps)
        for one in self._types.accessors.get(named.type.tag, ()):
            if wanted[: len(one.steps)] == one.steps:
                steps[:] = wanted[len(one.steps) :]
                owner = named.text + ("->" if named.is_pointer else ".")
                if one.name.startswith("operator"):
                    call = f"(*{named.text})" if named.is_pointer else named.text
                    return Named(f"(&{call}{one.name[-2]}0{one.name[-1]})", one.type, True, call)
                if one.has_index:
                    return Named(f"(&{owner}{one.name}(0))", one.type, True, owner + one.name)
                return Named(f"{owner}{one.name}()", one.type, one.gives_pointer)
        return None

    def number(self, formula: Formula) -> str | None:
        return formula.text(self._atom, "" if self.is_fortran else "(long)")

    def _atom(self, atom: Atom) -> str | None:
        if not atom.is_steady:
            return None
        if atom.kind == "text":
            return str(atom.key)
        if atom.kind == "load":
            found = self.spell(atom.key, "integer")
            return found and (f"{found.text}[0]" if found.is_pointer else found.text)
        if atom.kind == "operation":
            return self._operation(*atom.key)
        root = Root("argument" if atom.kind == "argument" else "node", atom.key)
        found = self._root(root) if atom.kind in ("argument", "node") else None
        return found and found.text

    def _operation(self, name: str, *parts: Formula | Path) -> str | None:
        numbers = [self.number(one) for one in parts if isinstance(one, Formula)]
        if name in _OPERATORS and len(numbers) == 2 and all(numbers):
            return "({} {} {})".format(
                *(
                    one if one.isidentifier() or one.isdecimal() or one == "/" else f"({one})"
                    for one in (str(numbers[0]), _OPERATORS[name], str(numbers[1]))
                )
            )
        return None


def _first(record: Type, kind: str) -> Type:
    while record.kind != kind and (member := record.member_at(0)):
        record = member.type
    return record
