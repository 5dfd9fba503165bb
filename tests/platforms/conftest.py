import numpy as np
import pandas as pd
import pytest

from portcast.studies.common.counts import COUNTS, RATIOS, with_features
from portcast.studies.platforms.comparison import PlatformPair

COUNTERS = ("misses", "misses_decoy", "branches", "branches_decoy", "vectors", "size_decoy", "idle", "spare")


@pytest.fixture(scope="session")
def made_up():
    """`made_up(phi={"misses": 1}, ...)`: on each platform, time per unit of work is a product of powers."""

    def comparison(seed=0, programs=12, sizes=5, noise=0.1, **platforms):
        random = np.random.default_rng(seed)
        program, size = (grid.ravel() for grid in np.indices((programs, sizes)))

        def trait():
            """Mostly a property of the program, as real counters are."""
            return np.exp(random.normal(size=programs)[program] + 0.5 * random.normal(size=len(program)))

        def near(values):
            return values * np.exp(0.2 * random.normal(size=len(program)))

        rows = pd.DataFrame({name: trait() for name in COUNTERS})
        work = 1e4 * 4.0**size * np.exp(random.normal(size=programs))[program]
        names = [f"p{number:02}" for number in program]
        rows = rows.assign(misses_decoy=near(rows.misses), branches_decoy=near(rows.branches))
        rows = rows.assign(size_decoy=near(work), work=work, size=size, case=size.astype(str))
        rows = rows.assign(program=names, benchmark=names, group=names)
        timings = []
        for platform, powers in platforms.items():
            cost = np.prod([trait() ** noise, *(rows[name] ** power for name, power in powers.items())], 0)
            timings.append(rows.assign(platform=platform, seconds=1e-9 * work * cost))
        source, *targets = platforms
        pairs = tuple((source, target) for target in targets)
        return PlatformPair("made-up", pd.concat(timings), COUNTERS, pairs, "operations", "made-up numbers")

    return comparison


@pytest.fixture(scope="session")
def timings():
    """`timings(serial=f, ...)`: a table like the store's, with counts. `f` gives seconds from the table."""

    def table(machine="node1", families=8, sizes=3, **devices):
        random = np.random.default_rng(0)
        family, size = (grid.ravel() for grid in np.indices((families, sizes)))
        counts = {name: 100.0**size * random.lognormal(5, 0.5, len(size)) for name in COUNTS}
        rows = pd.DataFrame(counts | dict.fromkeys((*RATIOS, "launches"), 1.0))
        names = [f"b{number}" for number in family]
        rows = with_features(rows).assign(
            benchmark=names, family=names, size=size + 1, machine=machine, cpu="x"
        )
        parts = [rows.assign(device=name, seconds=seconds) for name, seconds in devices.items()]
        return pd.concat(parts, ignore_index=True)

    return table
