"""Gives the device's copy of a flat table the device's own addresses, for the time of one launch.

That serves macros and callees, whose text stays as it is. The host's table is never changed.
"""

from collections.abc import Mapping

from portcast.port.data.arrays import MappedArray
from portcast.port.edits import directives
from portcast.port.edits.locals import Locals
from portcast.port.kernel.kernel import Handle, PortedLoop
from portcast.port.patch import Model

_FUNCTION = """#if defined _{macro} && !defined HAS_SET_DEVICE_ROWS
#define HAS_SET_DEVICE_ROWS
#include <{header}>
#include <stdlib.h>
#include <string.h>
/* Makes the device's copy of a table lead into the device's copy of its block. */
static __inline__ void set_device_rows(const void *table, long count, const void *block)
{{
    char *rows = (char *)table, *cells = (char *)block;
    long row, *moved;
    if (count <= 0 || !block) return;
    moved = (long *)memcpy(malloc(count * sizeof *moved), table, count * sizeof *moved);
    #pragma {directive}(rows, cells)
    {{
        for (row = 0; row < count; row++)
            if (moved[row]) moved[row] += (long)cells - (long)block;
        {copy}(rows, moved, count * sizeof *moved{devices});
    }}
    free(moved);
}}
#endif"""
_WORDS = {
    "openmp": {
        "header": "omp.h",
        "directive": "omp target data use_device_ptr",
        "copy": "omp_target_memcpy",
        "devices": f", 0, 0,\n{' ' * 26}omp_get_default_device(), omp_get_initial_device()",
    },
    "openacc": {
        "header": "openacc.h",
        "directive": "acc host_data use_device",
        "copy": "acc_memcpy_to_device",
        "devices": "",
    },
}


def address_lines(
    own: Locals,
    kernel: PortedLoop,
    blocks: list[Handle],
    extents: Mapping[Handle, MappedArray | None],
    model: Model,
) -> tuple[list[str], list[str]]:
    """Those before the launch, and those after it. Both the tables and their blocks must be on the device."""
    calls, items = [], []
    for block in blocks:
        table = next(one for one in kernel.handles if block.link and one.path == block.link.table)
        if not (extent := extents.get(table)):  # in a trial of the text
            continue
        name, first = _name(own, table), _name(own, block)
        items.append(item := own.item(extent, name))
        section = item.removeprefix(f"{name}[{extent.start}:")
        count = section[:-1] if section != item else f"sizeof {name} / sizeof *{name}"
        calls.append(f"set_device_rows({_start(name, extent)}, {count}, {_start(first, extents[block])});")
    if not calls:
        return [], []
    function = _FUNCTION.format(macro=model.upper(), **_WORDS[model])
    own.editor.after_an_include(kernel.listing, function.split("\n"))
    restoring = directives.lay_out(model, "c", "", directives.update(model, True, items))
    return [f"#ifdef _{model.upper()}", *calls, "#endif"], restoring


def _name(own: Locals, handle: Handle) -> str:
    return own.array(handle.named) if own.needs_a_name(handle.named) else handle.named.text


def _start(pointer: str, extent: MappedArray | None) -> str:
    return f"{pointer} + ({extent.start})" if extent and extent.start != "0" else pointer
