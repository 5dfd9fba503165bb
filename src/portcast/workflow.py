"""What the Snakefile needs before it plans any job: valid settings and the published data."""

import fcntl
import json
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from portcast.config import Config
from portcast.datasets.download import HOW_TO_GET_DATA, fetch_all
from portcast.datasets.registry import dataset_files, datasets
from portcast.errors import PortcastError, say

PYTHON = shlex.quote(sys.executable)
# Without the padding, glibc returns and fetches again the memory of every temporary array in the fits.
STUDY = f"MALLOC_TOP_PAD_=67108864 {PYTHON} -P -m portcast.studies.common.start"
_DEFAULT_JOBS_AND_SECONDS = 100, 1


class PublishedData:
    """The data sets at hand. They are fetched before planning, because what is reachable decides the jobs."""

    def __init__(self, settings: Config, *, fetch: bool) -> None:
        self.folder = settings.downloads
        self.unreachable: Mapping[str, str] = fetch_all(datasets(), self.folder) if fetch else {}
        if self.unreachable and settings.strict:
            name, reason = next(iter(self.unreachable.items()))
            raise PortcastError(f"strict is set, and {name} is unreachable ({reason}). {HOW_TO_GET_DATA}")

    def has(self, name: str) -> bool:
        return all(path.exists() for path in dataset_files(name, self.folder))

    def missing(self) -> dict[str, str]:
        """The data sets that are not at hand, each with the reason if a download was tried."""
        return {name: self.unreachable.get(name, "") for name in datasets() if not self.has(name)}

    def files(self, *names: str) -> list[Path]:
        """The files of those of the named data sets that are at hand."""
        return [path for name in names if self.has(name) for path in dataset_files(name, self.folder)]


def lock_folder() -> None:
    """Keep a second run out of the working folder until this process ends, however it ends."""
    descriptor = os.open(".snakemake/portcast.lock", os.O_CREAT | os.O_WRONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise PortcastError("another run is using this folder. Wait for it, or stop it.") from None
    except OSError as error:  # some cluster file systems have no locks
        say(f"Cannot lock this folder ({error.strerror}), so start no second run in it.")


def drop_default_rate_limit(workflow: Any) -> None:
    """The workflow has too few jobs to reach Snakemake's default limit on how fast they start.

    With any limit, each job that ends leaves one more timer, which plans the waiting jobs again every second.
    That takes minutes of CPU time in all, and takes them while the timing jobs run.
    """
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_JOBS_AND_SECONDS:
        workflow.scheduler.job_rate_limiter = None  # no option turns it off


def as_json(**values: Any) -> str:
    """Settings as one argument for a script. As a rule's `params`, a change in it reruns the rule."""
    return json.dumps(to_jsonable_python(values), sort_keys=True)
