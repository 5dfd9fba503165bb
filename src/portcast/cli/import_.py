"""`portcast import`"""

from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.check import Ignore
from portcast.cli.settings import ConfigOption, read_settings
from portcast.errors import InputError, PortcastError


def command(
    files: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="What a kit's run.sh wrote.")],
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="X", help="For a patch: a relative tolerance instead of the kit's."),
    ] = None,
    absolute_tolerance: Annotated[
        float | None,
        typer.Option(metavar="X", help="For a patch: an absolute tolerance instead of the kit's."),
    ] = None,
    ignore: Ignore = None,
    configfile: ConfigOption = None,
) -> None:
    """Check a kit's records and add them to the store. It exits with 1 unless each patch's output agrees."""
    from portcast.devices import load_devices
    from portcast.measure.importing import import_records
    from portcast.port.remote.archives import is_archive
    from portcast.port.remote.importing import Allowances, Results
    from portcast.store.disturbance import reasons_text

    settings = read_settings(configfile)
    allowances, doubted = Allowances(tolerance, absolute_tolerance, tuple(ignore or ())), 0
    if allowances != Allowances() and not any(map(is_archive, files)):
        raise InputError("--ignore and the tolerances are for the results of a patch's kit")
    for path in files:
        if is_archive(path):
            results = Results(path)
            for one in results.judged(allowances, load_devices(settings.device_folders), settings.store):
                print(one.text)
                doubted += not one.has_passed
            if results.missing:
                print(f"{path} lacks {results.missing} of the kit's patches, since run.sh was stopped early.")
                doubted += results.missing
            continue
        done = import_records(
            path, settings.store, settings.device_folders, settings.measure.benchmark_folders
        )
        by_device = ", ".join(f"{device}: {count}" for device, count in done.added.items())
        added = f"{sum(done.added.values())} timings ({by_device})" if done.added else "no timings"
        print(f"{path}: added {added} to {settings.store}; {done.already_there} were already there.")
        if done.stale:
            print(
                f"{done.stale} timed another revision of a benchmark: they are kept as stale, and not used."
            )
        if done.disturbed:
            print(
                f"{len(done.disturbed)} were disturbed, and are kept but not used "
                f"({reasons_text(done.disturbed)}). Run the kit again on a quiet machine, with the same file."
            )
        if done.cut_short:
            print(f"The file is cut short in line {done.broken_lines[-1]}. Its whole records are kept.")
        if skipped := done.broken_lines[: -1 if done.cut_short else None]:
            listed = ", ".join(map(str, skipped[:10])) + (", ..." if len(skipped) > 10 else "")
            print(f"Skipped lines that are not whole records, as an interrupted run leaves: {listed}.")
    if doubted:
        raise PortcastError(
            f"{doubted} {'patch is' if doubted == 1 else 'patches are'} not shown to be right"
        )
