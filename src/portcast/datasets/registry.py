"""The pinned data sets of `resources/datasets.yaml`."""

from functools import cache
from pathlib import Path

import yaml

from portcast.paths import RESOURCES
from portcast.schema import Settings


class PinnedFiles(Settings):
    """Files of one repository at one commit: path to SHA-256."""

    repository: str
    commit: str
    files: dict[str, str]


class Dataset(Settings):
    description: str
    credit: str
    licence: str
    sources: list[PinnedFiles]

    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each file, by `owner/repo/commit/path`."""
        return {
            f"{source.repository}/{source.commit}/{path}": checksum
            for source in self.sources
            for path, checksum in source.files.items()
        }


@cache
def datasets() -> dict[str, Dataset]:
    entries = yaml.safe_load((RESOURCES / "datasets.yaml").read_bytes())
    return {name: Dataset.model_validate(entry) for name, entry in entries.items()}


def dataset_files(name: str, folder: Path) -> list[Path]:
    """Where a data set's files lie in `folder`, which is the download folder or a mirror."""
    return [folder / path for path in datasets()[name].checksums()]
