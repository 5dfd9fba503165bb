"""What a compiler's own runtime adds to a patch's forecast."""

import json
from collections import defaultdict
from statistics import fmean

import pytest
from forms import H100, WAVE
from patches import advisor, ported, profiled

from portcast.paths import RESOURCES
from portcast.port.launches import MEASURED, launch_cost

pytestmark = pytest.mark.usefixtures("gcc_device")


def test_a_patch_is_forecast_with_the_launches_of_its_own_runtime(case):
    folder, _, profile = case("lanes.c")
    slow, quick, makers = (
        ported(folder, profile, model=model, compiler=compiler)[0]
        for model, compiler in (("openmp", "gcc"), ("openacc", "gcc"), ("openmp", "nvidia"))
    )
    launches = [one.forecast.seconds.launches for one in (slow, quick, makers)]
    assert launches[0] > 4 * launches[1] > 12 * launches[2]
    advised = [any("`--model openacc`" in note for note in one.notes) for one in (slow, quick, makers)]
    assert advised == [True, False, False]
    assert launch_cost("gcc", "openmp", advisor("mi250x").devices["mi250x"]) is None


def test_contended_atomics_of_reals_are_forecast_to_be_slow_with_gcc(tmp_path):
    (tmp_path / "wave.c").write_text(
        WAVE.replace("CALL", "exp").replace("b[i] = bent(a[i] + i)", "b[(int)bent(a[i] + i % 3) % 9] += 1e-7")
    )
    profile = profiled(tmp_path, "gcc -O2 wave.c -o app -lm")
    slow, quick = (ported(tmp_path, profile, model="openacc", compiler=one)[0] for one in ("gcc", "nvidia"))
    assert slow.forecast.speedup < 1 < quick.forecast.speedup
    assert [any("atomic updates" in note for note in one.notes) for one in (slow, quick)] == [True, False]


def test_the_costs_of_launches_are_those_that_were_recorded():
    taken = defaultdict(list)
    for one in map(json.loads, (RESOURCES / "measurements/launches/h100.txt").read_text().splitlines()):
        taken["clang" if "Clang" in one["compiler"] else "gcc", one["model"]].append(one)
    assert taken.keys() == MEASURED.keys()
    for key, some in taken.items():
        cost = launch_cost(*key, H100)
        means = [fmean(one[name] for one in some) for name in ("launch_seconds", "with_reduction_seconds")]
        assert [cost.seconds, cost.seconds + cost.reduction_seconds] == pytest.approx(means, rel=0.02)
