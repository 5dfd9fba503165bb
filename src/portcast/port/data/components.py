"""The allocatable and pointer components of all elements of a Fortran array.

The array itself goes to the device as plain bytes, and leaves with them. No update can take it, since the
device's copy holds the device's addresses.
"""

from collections.abc import Iterable
from dataclasses import replace

from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block
from portcast.port.data.names import Names
from portcast.port.facts.code import Event, Function
from portcast.port.flow.code import Listing
from portcast.port.flow.copies import Clone
from portcast.port.flow.effects import ALL, Cell, Effect, combined
from portcast.port.flow.elements import component_of, counters_of
from portcast.port.flow.formulas import Atom, Formula
from portcast.port.flow.loops import control_of
from portcast.port.flow.stretch import stretch_of
from portcast.port.flow.tables import POINTER_BYTES
from portcast.port.flow.uses import through_pointer
from portcast.port.source.statements import Statement, bracketed, split, words


def components_of(names: Names, table: MappedArray, place: Cell, block: Block) -> MappedArray | None:
    """Those at this place in each element. None unless the statements leave the array as it is."""
    memory, scope = names.memory, names.scope
    starts = {one.offset for one in names.stretch.targets(table.path) if one.object.is_data}
    if len(starts) != 1 or not table.blocks <= memory.carried or not _is_left_to_kernels(names, table):
        return None
    start, size = starts.pop(), table.element.bytes
    changed = (one for one in memory.results if memory.of([one]) & table.blocks)
    results = [component_of(scope, table.named, one.offset - start) for one in changed]
    named = component_of(scope, table.named, place.offset - start)
    if not named or not named.descriptor or not all(one and not one.descriptor for one in results):
        return None
    if not named.descriptor.is_allocatable and not _are_defined(names, place):
        return None
    element = table.path.shifted(Formula.of(Atom("text", "k")) * size, size)
    return MappedArray(
        named.text,
        named=named,
        path=through_pointer(element.member(place.offset - start)),
        blocks=memory.of(Cell(one.object, 0, ALL) for one in place.object.pointers[place.offset]) | {block},
        table=replace(
            table, results=tuple(one for _, one in sorted({one.text: one for one in results if one}.items()))
        ),
        counter=", ".join(counters_of(scope, table.named)),
    )


def _is_left_to_kernels(names: Names, table: MappedArray) -> bool:
    """Whether the host changes nothing in it, and reads nothing that a kernel changes."""
    memory, effects = names.memory, names.code.effects
    near, host = effects.near(table.blocks), _on_the_host(names, names.function, names.events, set())
    changed = effects.near(one for one in memory.results if memory.of([one]) & table.blocks)
    return near.isdisjoint(host.writes) and near.isdisjoint(host.remakes) and changed.isdisjoint(host.reads)


def _on_the_host(names: Names, function: Function, events: Iterable[Event], seen: set[Function]) -> Effect:
    code, found = names.code, list[Effect]()
    for event in (one for one in events if one not in names.memory.on_the_device):
        if event.kind in ("read", "write", "call"):
            for copy in code.pointers.copies[function]:
                found.append(code.effects.direct(copy, event))
                for callee in {one.function for one in copy.called_at(event)} - seen:
                    seen.add(callee)
                    found.append(_on_the_host(names, callee, callee.events, seen))
    return combined(found)


def _are_defined(names: Names, place: Cell) -> bool:
    """Whether each of these pointers is null, or has an array of its own from `allocate`."""
    code, table = names.code, place.object
    cells = code.effects.near([Cell(table, place.offset, POINTER_BYTES)])
    stores = [one for cell in cells for one in code.effects.writers.get(cell, ())]
    if not all(event.kind == "write" and _stores_null(names, copy, event) for copy, event in stores):
        return False
    if table.kind == "variable" and not table.owner:
        return True
    listing = code.listing_if_any(table.owner.function) if table.owner and table.event else None
    if not listing or not table.event:
        return False
    made = listing.statement_of[table.event.position]
    setting = (
        listing.statement_of[one.position]
        for one in listing.function.events
        if one.kind in ("write", "rebind") and table.owner and _sets(table.owner, one, place)
    )
    return any(one is made or _is_for_all(listing, made, one) for one in setting)


def _stores_null(names: Names, copy: Clone, event: Event) -> bool:
    held = names.code.pointers.held_in(copy, event.value)
    return not any(one.object.is_data for _, some in held for one in some)


def _sets(copy: Clone, event: Event, place: Cell) -> bool:
    return any(
        one.object is place.object and one.offset <= place.offset < one.offset + event.type.bytes
        for one in copy.targets(event.address)
    )


def _is_for_all(listing: Listing, made: Statement, setting: Statement) -> bool:
    """Whether a loop after `allocate (cells(n))` does this for each `cells(i)` from 1 to `n`."""
    loop = setting.parent
    control = control_of(loop, True) if loop else None
    arm = next((one for one in made.parent.arms if made in one), []) if made.parent else []
    if not loop or not control or control.step or loop not in arm or loop.start < made.start:
        return False
    span = tuple(arm[arm.index(made) : arm.index(loop) + 1])
    if listing.can_be_left(span) or {"cycle", "exit", "go", "goto"} & loop.names or "stat" in setting.names:
        return False
    stretch = stretch_of(listing.code, listing.function, [it for one in span for it in listing.events(one)])
    limits = {one.text for one in (*control.first, *control.limit) if one.is_name}
    is_steady = all(
        stretch.number(one.value).is_steady
        for one in listing.own[loop]
        if one.kind in ("get", "read")
        and one.type.kind == "integer"
        and not _is_counter(one, control.counter)
    )
    first, last = words(control.first), words(control.limit)
    arrays = [words(one).removesuffix(")").rpartition("(") for one in split(bracketed(made.head, 1), ",")]
    return (is_steady or not limits) and any(
        f"{name}({control.counter})%" in words(setting.head)
        and (
            bounds == f"{first}:{last}"
            or (first == "1" and ":" not in bounds and last in (bounds, f"size({name})"))
        )
        for name, _, bounds in arrays
    )


def _is_counter(event: Event, name: str) -> bool:
    return event.address.operation == "variable" and event.address.detail.name == name
