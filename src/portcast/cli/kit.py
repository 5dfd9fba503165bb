"""`portcast kit`"""

from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.settings import ConfigOption, read_settings


def command(
    device: Annotated[
        str, typer.Option(metavar="NAME", help="One of `portcast devices`, or `gpu` for any NVIDIA GPU.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("kit.tar.gz"),
    budget_seconds: Annotated[
        int, typer.Option(min=0, max=10**8, metavar="N", help="For a run, builds included; 0 is no limit.")
    ] = 480,
    quick: Annotated[bool, typer.Option("--quick", help="Only the benchmarks of a quick run.")] = False,
    configfile: ConfigOption = None,
) -> None:
    """Pack the suite for a machine that has a shell, make and a compiler, but no Python or network."""
    from portcast.devices import find_device, load_devices
    from portcast.devices.driver import ANY_GPU, with_local_gpus
    from portcast.measure.kit import kit_files, with_host
    from portcast.measure.kit_archive import KIT_OUTPUT, archive
    from portcast.outputs import claim_output, write_output

    claim_output(output, KIT_OUTPUT)
    settings = read_settings(configfile)
    known = load_devices(settings.device_folders) | {ANY_GPU.name: ANY_GPU}
    if device.strip().lower() not in known:
        known = with_local_gpus(load_devices(settings.device_folders)) | known
    devices = with_host([find_device(device, known)], known)
    files = kit_files(devices, settings.model_copy(update={"quick": quick or settings.quick}), budget_seconds)
    write_output(output, archive(files), KIT_OUTPUT)
    cases = len(files["plan.txt"].splitlines())
    print(f"{output} times up to {cases} cases on each of {', '.join(each.name for each in devices)}.")
    print(
        "Unpack it in an empty folder there, run `./run.sh OUT.jsonl`, then `portcast import OUT.jsonl` here."
    )
