"""Stops the build if a macro changes whose value is part of a directive."""

from portcast.port.data.plan import DataPlan
from portcast.port.edits.editor import Editors, Layer


def write_pins(editors: Editors, plan: DataPlan) -> None:
    arrays = [one for region in plan.regions for one in region.arrays]
    arrays += [*(one.array for one in plan.updates), *filter(None, plan.extents.values())]
    pins = {pin for array in arrays for one in array.chain for pin in one.pins}
    pins |= {pin for one in plan.extents if one.link for pin in one.link.pins}
    last_first = sorted(pins, key=lambda one: (one.listing.source.name, -one.statement.start, one.name))
    for pin in {(one.listing.source, one.name): one for one in last_first}.values():
        lines = [
            f"#if ({pin.name}) != ({pin.value})",
            f'#error "The offloading directives take {pin.name} to be {pin.value}. Write the patch again."',
            "#endif",
        ]
        editors[pin.listing.source].around([pin.statement], lines, [], Layer.REGION, is_one=True)
