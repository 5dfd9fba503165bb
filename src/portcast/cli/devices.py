"""`portcast devices`"""

import json
from collections import Counter
from typing import Annotated

import typer

from portcast.cli.settings import ConfigOption, read_settings


def command(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, data sheets included.")] = False,
    configfile: ConfigOption = None,
) -> None:
    """List the devices: which are here, how many measurements each has, and what its forecasts rest on."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from portcast.cli.survey import survey
    from portcast.store.disturbance import reasons_text

    entries = survey(read_settings(configfile))
    if as_json:
        print(json.dumps({"format": 1, "devices": entries}, indent=1))
        return
    table = Table(box=None, pad_edge=False)
    table.add_column("device", no_wrap=True)
    table.add_column("here", no_wrap=True)
    for heading in ("why", "measurements", "forecasts rest on"):
        table.add_column(heading, overflow="fold")
    disturbed: Counter[str] = Counter()
    for name, entry in entries.items():
        count = f"{entry['measurements']}" + (f" (+{entry['stale']} stale)" if entry["stale"] else "")
        if left_out := sum(entry["disturbed"].values()):
            count += f" (+{left_out} disturbed)"
        disturbed.update(entry["disturbed"])
        cells = (name, "yes" if entry["present"] else "no", entry["why"], count, entry["basis"])
        table.add_row(*map(Text, cells))
    console = Console()
    (console if console.is_terminal else Console(width=200)).print(table)
    if reasons := reasons_text(disturbed.elements()):
        print(f"Disturbed timings are kept but not used ({reasons}).")
