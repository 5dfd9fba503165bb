"""What all tests share.

A test that takes about a second of CPU time or more is marked `slow`, unless it is the only one of a command,
of a kind of rewrite, check or verdict, or of a stored format. In a list of such cases, `quick_cases` names
the few that are not slow.
"""

import os
import subprocess
import sys
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
from hypothesis import settings
from warm_python import WarmPython

from portcast.datasets.registry import dataset_files

REPOSITORY = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_pycollect_makeitem():
    cases = yield
    if isinstance(cases, list) and cases and (mark := cases[0].get_closest_marker("quick_cases")):
        quick = set() if mark.args else {cases[0]}
        for pattern in mark.args:
            matching = {case for case in cases if fnmatchcase(case.callspec.id, pattern)}
            assert matching, f"{cases[0].originalname} has no case {pattern}"
            quick |= matching
        for case in set(cases) - quick:
            case.add_marker("slow")
    return cases


@pytest.fixture(scope="session", autouse=True)
def own_compile_cache(tmp_path_factory):
    """No test fills the user's cache of compilations, or depends on it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PORTCAST_CACHE_DIR", str(tmp_path_factory.mktemp("compilations")))
        patch.delenv("PORTCAST_CACHE_GB", raising=False)
        yield


@pytest.fixture(scope="session")
def published():
    """`published(name)` is a folder that holds that data set in place; the test is skipped without one."""

    def folder_with(name):
        for folder in (os.environ.get("PORTCAST_DATA_MIRROR"), REPOSITORY / "downloads"):
            if folder and all(path.exists() for path in dataset_files(name, Path(folder))):
                return Path(folder).resolve()
        pytest.skip(f"the {name} data set is not here; set PORTCAST_DATA_MIRROR to a folder that holds it")

    return folder_with


@pytest.fixture(scope="session")
def samples():
    """Other people's profiler output, which lies beside a mirror folder and is read in place."""
    mirror = os.environ.get("PORTCAST_DATA_MIRROR")
    if not mirror or not (Path(mirror) / "../samples").is_dir():
        pytest.skip("there is no samples/ folder beside PORTCAST_DATA_MIRROR")
    return (Path(mirror) / "../samples").resolve()


@pytest.fixture(scope="session")
def portcast():
    """Run the command as a user does. With `fresh=True` it never uses the Python that is warm already."""
    with WarmPython() as warm:

        def run(*arguments, fresh=False, **options):
            words = list(map(str, arguments))
            if not fresh and warm.can_run(**options):
                return warm.run(words, **options)
            command = [sys.executable, "-m", "portcast", *words]
            return subprocess.run(command, capture_output=True, text=True, check=False, **options)

        yield run


@pytest.fixture(scope="session")
def snakemake():
    """Run the workflow in `folder`, with no published data unless `mirror` is given."""

    def run(folder, *arguments, mirror=None):
        command = [sys.executable, "-m", "snakemake", "-s", REPOSITORY / "Snakefile", "-d", folder, "-c", "8"]
        environment = os.environ | {"PORTCAST_DATA_MIRROR": str(mirror or folder / "no-mirror")}
        return subprocess.run(
            [*map(str, command), *map(str, arguments)],
            capture_output=True,
            text=True,
            check=False,
            env=environment,
        )

    return run


@pytest.fixture(scope="session")
def gcc_device():
    """The check's device needs a GCC that was configured for offloading, but no offload compiler."""
    if "nvptx" not in subprocess.run(["gcc", "-v"], capture_output=True, text=True, check=False).stderr:
        pytest.skip("this GCC has no offloading, so nothing can run in separate memory; Debian's has")
