"""Which devices are forecast, and which of them leads, when the user names none."""

from collections.abc import Mapping

from portcast.devices import Device
from portcast.devices.presence import gpus_here, presences

USUAL_GPU = "h100"  # the one that the model has timings of its own for


def default_devices(known: Mapping[str, Device]) -> list[str]:
    return [name for name, device in known.items() if device.sheet and not device.is_node]


def devices_here(known: Mapping[str, Device]) -> list[str]:
    """The GPUs of this machine."""
    names = gpus_here()
    matching = [
        device
        for device in known.values()
        if device.kind == "gpu" and device.detect and any(map(device.detect.matches, names))
    ]
    return [name for name, found in presences(matching).items() if found.present]
