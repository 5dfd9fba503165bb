"""`portcast init`."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from portcast.errors import InputError
from portcast.paths import BUNDLE

PARTS = ("Snakefile", "config.yaml", "profiles", "workflow/profiles", "examples")


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder. It is made if it is missing.")],
) -> None:
    """Lay out a folder in which `snakemake --cores 8` runs the workflow. No file is overwritten."""
    shipped = [
        path.relative_to(BUNDLE)
        for part in PARTS
        for path in sorted([BUNDLE / part, *(BUNDLE / part).rglob("*")])
        if path.is_file() and "__pycache__" not in path.parts
    ]
    for parent in sorted({folder / parent for path in shipped for parent in path.parents}):
        if parent.exists() and not parent.is_dir():
            raise InputError(f"{parent} is a file, where the workflow needs a folder. Choose another DIR.")
    kept = [path for path in shipped if (folder / path).exists() or (folder / path).is_symlink()]
    for path in set(shipped) - set(kept):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUNDLE / path, folder / path)
    for path in kept:
        if not (folder / path).is_file() or (folder / path).read_bytes() != (BUNDLE / path).read_bytes():
            print(f"Kept your {folder / path}, which differs from the shipped one.")
    print(f"Wrote {len(shipped) - len(kept)} files. Run `snakemake --cores 8` in {folder}.")
