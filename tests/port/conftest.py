import shutil

import pytest
from forms import CASES
from patches import profiled


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """Gives the folder, build and profile of a program in `cases/forms`."""
    known = {}

    def made(name):
        if name not in known:
            shutil.copy(CASES / "forms" / name, folder := tmp_path_factory.mktemp("forms"))
            build = f"{'gcc' if name.endswith('.c') else 'gfortran'} -O2 {name} -o app -lm"
            known[name] = folder, build, profiled(folder, build)
        return known[name]

    return made
