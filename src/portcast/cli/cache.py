"""`portcast cache`."""

from typing import Annotated

import typer


def command(
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove all the compilations that it holds.")
    ] = False,
) -> None:
    """Show or clear the cache of compilations, which profiles, patches and checks share."""
    from portcast.running.building import cache

    entries, most_bytes = cache.entries(), cache.most_bytes()
    held = f"{sum(entry.size_bytes for entry in entries) / 1e6:,.1f} MB"
    if clear:
        cache.clear()
        print(f"Removed {held} from {cache.folder()}.")
    else:
        print(f"{cache.folder()} holds {held}, of at most {most_bytes / 1e6:,.0f} MB.")
