"""What a kernel's own directive says of each array. It copies those that are not on the device."""

from dataclasses import replace

from portcast.port.data.arrays import MEASURED, MappedArray
from portcast.port.data.blocks import Memory
from portcast.port.data.names import Names
from portcast.port.kernel.chains import is_linked
from portcast.port.kernel.kernel import Handle, PortedLoop

_LONG_BOUND = 40  # letters more than the whole array's length has


def launch_array(memory: Memory, kernel: PortedLoop, handle: Handle) -> MappedArray | None:
    """With an extent that is right whether or not the array is held. None if it has none."""
    blocks = memory.of(handle.cells)
    if handle.is_looked_up:
        return MappedArray(handle.named.text, MEASURED, named=handle.named, path=handle.path, blocks=blocks)
    if not blocks or is_linked(handle, "rows"):
        return None
    names, block = (
        Names(memory, kernel.listing, [kernel.statement]),
        min(blocks, key=lambda one: one.object.serial),
    )
    every = memory.uses(blocks).of_statements(kernel.listing, [kernel.statement])
    uses = [one for one in every if one.path.pointer == handle.path.pointer or not one.path.pointer.is_steady]
    is_sure = any(one.is_sure for one in uses)
    reach = names.reach(uses) if all(one.path == handle.path for one in uses) else None
    section = names.section(handle.path, block, reach, from_start=True)
    if (
        section and section.start != "0" and is_linked(handle, "member")
    ):  # it is attached by its first element
        section = None
    whole = (
        names.whole(handle.path, block, is_sure)
        if handle.named.is_pointer or kernel.listing.function.is_fortran
        else MappedArray(handle.named.text, path=handle.path)
    )
    is_free = whole and (not whole.length or whole.length.endswith(".size()"))
    is_plainer = (
        whole
        and section
        and whole.length != MEASURED
        and len(section.length) > len(whole.length) + _LONG_BOUND
    )
    found = whole if is_free or is_plainer or not section else section
    return found and replace(found, text=handle.named.text, named=handle.named, blocks=blocks)
