"""`portcast import`"""

from pathlib import Path
from typing import Annotated

import typer

from portcast.cli.settings import ConfigOption, read_settings


def command(
    files: Annotated[list[Path], typer.Argument(metavar="OUT.jsonl...", help="What a kit's run.sh wrote.")],
    configfile: ConfigOption = None,
) -> None:
    """Check a kit's records and add them to the store."""
    from portcast.measure.importing import import_records
    from portcast.store.disturbance import reasons_text

    settings = read_settings(configfile)
    for path in files:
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
