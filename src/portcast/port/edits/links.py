"""Writes what lets a kernel follow the pointers in its data."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from portcast.port.data.arrays import MappedArray
from portcast.port.edits import directives
from portcast.port.edits.addresses import address_lines
from portcast.port.edits.components import ComponentWriter
from portcast.port.edits.directives import IN, Ways
from portcast.port.edits.editor import Layer
from portcast.port.edits.locals import Locals
from portcast.port.flow.scope import Named
from portcast.port.kernel.chains import is_linked
from portcast.port.kernel.kernel import Handle, PortedLoop
from portcast.port.patch import Model

Action = Literal["enter", "exit", "fetch", "send"]
_NEITHER = (False, False)


def write_links(
    own: Locals,
    kernel: PortedLoop,
    model: Model,
    copied: Mapping[str, Ways],
    extents: Mapping[Handle, MappedArray | None],
) -> None:
    """After the kernel's names have been replaced. `copied` is what its own directive maps."""
    moved = [one for one in kernel.handles if one.link and one.link.table]
    _relocate(own, [one for one in kernel.handles if is_linked(one, "flat") and one not in moved])
    members = [one for one in kernel.handles if is_linked(one, "member")]
    if not members and not moved:
        return
    text, (before, after) = _Text(own, model), address_lines(own, kernel, moved, extents, model)
    own.first.append(_used(*(own.array(one.named) for one in (*members, *moved))))
    region, declarations = text.directive(directives.region(model, copied)) if copied else [], []
    for one in members:
        local = own.array(one.named)
        condition = f"if({local if one.named.guard else _has_elements(one.named)} != 0)"
        pointer = text.pointer(one.named, local, bool(one.link and one.link.has_end))
        declarations += [pointer.declaration, _used(pointer.name)]
        if model == "openmp":
            before += text.link(pointer, "enter", condition)
            after += text.link(pointer, "exit", condition)
        else:  # after `enter data`, libgomp 12 would never let go of the array that was mapped next to this
            region += text.directive(
                ["data", f"create({local}[0:1])", f"attach({pointer.name}->first)", condition]
            )
    own.first += text.guarded(declarations) if declarations else []
    before, after = own.lines([*region, "{", *before]), own.lines([*after, "}"])
    own.editor.around(kernel.span, before, after, Layer.SYNCHRONISATION, is_one=True)


def _relocate(own: Locals, handles: list[Handle]) -> None:
    """The table keeps the host's addresses, and a row is as far from the first on the device."""
    rows, address = [], own.new_name("address", "on_host") if handles else ""
    for handle in handles:
        block, text = own.array(handle.named), handle.named.text
        origin, macro = own.new_name(text, "origin", False), own.new_name(text, "row", False)
        own.declare([f"const long {origin} = (long){block};"])
        moved = f"(char *){block} + ((long)({address}) - {origin})"
        own.first.append(f"#define {macro}({address}) ((__typeof__({block}))({moved}))")
        own.last.append(f"#undef {macro}")
        rows += [(one, macro) for one in handle.link.rows] if handle.link else []
    for tokens, macro in sorted(rows, key=lambda pair: len(pair[0])):
        own.editor.replace(tokens, f"{macro}({own.editor.text(tokens)})")


def rows_lines(own: Locals, ways: Mapping[MappedArray, Ways], model: Model, action: Action) -> list[str]:
    """Loops over the tables of these rows. The tables enter and leave with them."""
    if own.is_fortran:
        return ComponentWriter(own, model, action).lines(ways)
    return own.lines(_Rows(own, model, ways, action).lines())


class _Pointer(NamedTuple):
    """A local name for a pointer in other data."""

    name: str
    declaration: str
    sections: list[str]


def _used(*names: str) -> str:
    """GCC would warn of a variable that only directives name."""
    return ", ".join(f"(void){one}" for one in names) + ";"


def _has_elements(named: Named) -> str:
    """libgomp attaches no null pointer."""
    return f"{named.container}.size()" if named.container else named.text


class _Text:
    """Lines without the indentation of their place."""

    def __init__(self, own: Locals, model: Model) -> None:
        self._own, self._model = own, model

    def directive(self, words: list[str]) -> list[str]:
        return directives.lay_out(self._model, "c", "", words)

    def guarded(self, rows: Iterable[str]) -> list[str]:
        return [f"#ifdef _{self._model.upper()}", *rows, "#endif"]

    def pointer(self, named: Named, local: str, has_end: bool) -> _Pointer:
        """GCC 12 attaches only a struct's member, so the pointer is taken as one.

        A vector starts with the addresses of its two ends.
        """
        name, members = self._own.new_name(local, "link", False), "first, last" if has_end else "first"
        place = f"&{named.container or named.text}"
        place = f"({local} ? {place} : &{local})" if named.guard else place  # GCC reads it despite an `if`
        return _Pointer(
            name,
            f"struct {name} {{ __typeof__({local}) {members}; }} *{name} = (struct {name} *){place};",
            [f"{name}->first[0:1]", *([f"{name}->last[-1:1]"] if has_end else [])],
        )

    def link(self, pointer: _Pointer, action: str, condition: str = "") -> list[str]:
        """Attaches or detaches it. That maps one element, since libgomp attaches to nothing absent."""
        words = directives.enter_data if action == "enter" else directives.exit_data
        clause = [condition] if condition else []
        return [
            row
            for one in pointer.sections
            for row in self.directive(words(self._model, {one: _NEITHER}) + clause)
        ]


class _Rows(_Text):
    def __init__(self, own: Locals, model: Model, ways: Mapping[MappedArray, Ways], action: Action) -> None:
        super().__init__(own, model)
        self._ways, self._action = ways, action
        self._arrays = list(dict.fromkeys(it for one in ways for it in one.chain))

    def lines(self) -> list[str]:
        found = []
        for table in (one for one in self._arrays if not one.table):
            is_needed = table.may_be_absent or self._action in ("enter", "exit")
            rows = self._of(table)
            found += (
                self._braced(f"if ({table.text})" if table.may_be_absent else "", rows) if is_needed else rows
            )
        kept = [self._own.pointer_declaration(one.original, one.text) for one in self._arrays if one.original]
        if kept:  # they last until the rows leave
            found = ["{", *kept, *found] if self._action == "enter" else [*found, "}"]
        return self.guarded(found)

    def _braced(self, head: str, rows: Iterable[str]) -> list[str]:
        return [f"{head} {{".lstrip(), *(self._own.editor.step + one for one in rows), "}"]

    def _of(self, array: MappedArray) -> list[str]:
        own, action = self._own, self._action
        inner = [row for one in self._arrays if one.table == array for row in self._in_a_loop(one, array)]
        if action in ("fetch", "send") and inner:
            return inner
        name = own.new_name(array.named.container or array.text, "row" if array.table else "table", False)
        rows = [own.pointer_declaration(array.named, name), _used(name)]
        copying, linking = self.directive(self._words({own.item(array, name): self._ways.get(array, IN)})), []
        if array.table and action in ("enter", "exit"):
            pointer = self.pointer(array.named, name, array.has_end)
            rows[1:], linking = [pointer.declaration, _used(pointer.name)], self.link(pointer, action)
        return rows + ([*inner, *linking, *copying] if action == "exit" else [*copying, *linking, *inner])

    def _words(self, items: Mapping[str, Ways]) -> list[str]:
        if self._action in ("fetch", "send"):
            return directives.update(self._model, self._action == "send", items)
        return (directives.enter_data if self._action == "enter" else directives.exit_data)(
            self._model, items
        )

    def _in_a_loop(self, rows: MappedArray, table: MappedArray) -> list[str]:
        counter, count = rows.counter, table.length or f"sizeof {table.text} / sizeof {table.text}[0]"
        limit = count if count.isidentifier() else f"(long)({count})"
        head = f"for (long {counter} = 0; {counter} < {limit}; {counter}++)"
        return self._braced(head, [f"if (!{_has_elements(rows.named)}) continue;", *self._of(rows)])
