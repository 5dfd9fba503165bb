"""What `advice.smk` needs to plan its jobs. It is imported on every run, so it is light."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from portcast.config import Config
from portcast.config.advice import OwnProgram
from portcast.errors import InputError
from portcast.paths import BUNDLE, RESULTS
from portcast.suite.catalogue import Benchmark

EXAMPLES = BUNDLE / "examples"
QUICK_EXAMPLES = ("waves", "soil")
ALSO_STUDIED = ("matmul",)  # a twin that the paper has too


def programs_to_advise(settings: Config) -> dict[str, OwnProgram]:
    """The user's programs, then the examples whose names they have not taken."""
    programs = dict(settings.programs)
    for name, program in programs.items():
        if not program.folder.is_dir():
            raise InputError(f"config.yaml: programs.{name}.folder: {program.folder} is not a folder")
    left_out = examples_left_out(settings)
    for name, entry in _examples(settings).items():
        if name not in left_out:
            entry.pop("needs", None)
            programs[name] = OwnProgram(**entry | {"folder": EXAMPLES / entry["folder"]})
    return programs


def _examples(settings: Config) -> dict[str, dict[str, Any]]:
    entries = yaml.safe_load((EXAMPLES / "programs.yaml").read_bytes()) if settings.advice.examples else {}
    wanted = (name for name in entries if name in QUICK_EXAMPLES or not settings.quick)
    return {name: entries[name] for name in wanted if name not in settings.programs}


def examples_left_out(settings: Config) -> dict[str, str]:
    """Those that this machine cannot build, each with the line that installs what it lacks."""
    lacking = {
        name: [package for program, package in entry.get("needs", {}).items() if not shutil.which(program)]
        for name, entry in _examples(settings).items()
    }
    return {
        name: f"sudo apt-get install {' '.join(packages)}" for name, packages in lacking.items() if packages
    }


def studied(benchmarks: Iterable[Benchmark]) -> list[Benchmark]:
    return [one for one in benchmarks if one.kind == "application" or one.name in ALSO_STUDIED]


def folder_digest(folder: Path, settings: Config) -> str:
    """Changes when a file of the program does. The workflow's own files may lie in it, and are left out."""
    ours = {path.resolve() for path in (RESULTS, settings.store, settings.downloads, Path("config.yaml"))}
    digest = hashlib.sha256()
    for parent, folders, files in os.walk(folder.resolve()):
        folders[:], files = (
            sorted(name for name in names if name[0] != "." and Path(parent, name) not in ours)
            for names in (folders, files)
        )
        for path in (Path(parent, name) for name in files):
            status = path.stat() if path.exists() else path.lstat()
            digest.update(os.fsencode(f"{path} {status.st_size} {status.st_mtime_ns}\n"))
    return digest.hexdigest()[:16]
