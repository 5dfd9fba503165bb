import numpy as np
import pandas as pd
import pytest

from portcast.devices import load_devices
from portcast.forecast import Kernel, Traffic
from portcast.forecast.calibration import LAWS
from portcast.forecast.laws.form import estimate, stack, unfitted
from portcast.profiler.profile import Access, Array, ArrayUse, Nest, Operations, Profile, Stride
from portcast.studies.common.work import Repetition
from portcast.studies.speedup.rows import on_device


@pytest.fixture(scope="session")
def devices():
    return load_devices([])


def _nest(id, parent, invocations, iterations, verdict="parallel", **fields):
    fields = {"time_share": 0.9, "flops": 0, "bytes_in": 0, "bytes_out": 0, "evidence": ""} | fields
    return Nest(
        id=id,
        parent=parent,
        file="a.c",
        line=10 + id,
        function="main",
        invocations=invocations,
        iterations=iterations,
        verdict=verdict,
        **fields,
    )


def _access(kind, array, count, steps, size_bytes=8):
    """`steps` gives the regular step along each loop, or None for a random one."""
    strides = [
        Stride(loop=loop, typical_bytes=4096, regular=0, same=0, mean_bytes=128)
        if step is None
        else Stride(loop=loop, typical_bytes=step, regular=1, same=step == 0, mean_bytes=min(abs(step), 128))
        for loop, step in steps.items()
    ]
    name = "abc"[array]
    return Access(
        kind=kind, name=name, line=1, size_bytes=size_bytes, count=count, arrays=[array], strides=strides
    )


def _profile(nests, array_bytes, **fields):
    arrays = [Array(id=id, name="abc"[id], size_bytes=size) for id, size in enumerate(array_bytes)]
    loops = [nest.model_dump() for nest in nests]
    return Profile(**{"cpu_seconds": 1} | fields, format=1, loops=loops, nests=nests, arrays=arrays)


@pytest.fixture(scope="session")
def make():
    """Builders of hand-made profiles."""
    return type("Make", (), {"nest": _nest, "access": _access, "profile": _profile})


@pytest.fixture(scope="session")
def matvec():
    """The profile of `steps` times c = a b, for an n x n matrix a."""

    def profile(n, steps=3, **fields):
        def counts(calls):
            uses = [(0, 8 * n * n, 0), (1, 8 * n, 0), (2, 0, 8 * n)]
            return {
                "flops": 2 * steps * n * n,
                "operations": Operations(
                    fp64_add=steps * n * n, fp64_mul=steps * n * n, loads=2 * steps * n * n
                ),
                "bytes_in": 8 * n * (n + 1) if calls <= steps else 16 * n,
                "bytes_out": 8 * n if calls <= steps else 0,
                "arrays": [ArrayUse(array=a, bytes_in=r, bytes_out=w) for a, r, w in uses if calls <= steps],
            }

        loads = [
            _access("load", 0, steps * n * n, {1: 8 * n, 2: 8}),
            _access("load", 1, steps * n * n, {1: 0, 2: 8}),
        ]
        nests = [
            _nest(0, None, 1, steps, "serial", **counts(1)),
            _nest(1, 0, steps, steps * n, accesses=[_access("store", 2, steps * n, {1: 8})], **counts(steps)),
            _nest(2, 1, steps * n, steps * n * n, "reduction", accesses=loads, **counts(steps * n)),
        ]
        return _profile(nests, [8 * n * n, 8 * n, 8 * n], size=n, unanalysed_share=0.1, **fields)

    return profile


@pytest.fixture(scope="session")
def stream():
    """A kernel that reads `reads` vectors and writes one."""

    def kernel(n, reads=2, **fields):
        traffic = [Traffic(kind, "a", 1, 8, n, 8, 8 * n) for kind in ["load"] * reads + ["store"]]
        plain = {"bytes_in": 8 * n * reads, "bytes_out": 8 * n, "fp64_add": n, "chained_trips": 1}
        return Kernel(**{"launches": 1, "threads": n, "traffic": tuple(traffic)} | plain | fields)

    return kernel


@pytest.fixture(scope="session")
def invented_rows(devices, stream):
    """Rows whose times follow the law with known coefficients, and 3% noise. They test the fitting alone."""
    truth = {
        "v100": {"memory_efficiency": 0.92, "launch_seconds": 4e-6},
        "h100": {"memory_efficiency": 0.7, "launch_seconds": 2e-6},
    }
    law, random, lines = LAWS["gpu"], np.random.default_rng(1), []
    for device, changed in truth.items():
        fit = unfitted(law)
        fit.coefficients |= changed
        for reads in range(1, 7):
            for n in (1 << 8, 1 << 12, 1 << 22, 1 << 25):
                work = Repetition(
                    (stream(n, reads), stream(n, 1, launches=reads - 1)), (0.5, 0.5), 8 * n * (reads + 1)
                )
                kernels = on_device(work, devices[device])
                seconds = estimate(law, fit, stack(kernels), np.array([0])).seconds[0] * np.exp(
                    random.normal(0, 0.03)
                )
                names = dict.fromkeys(["program", "benchmark", "family"], f"reads_{reads}")
                where = {"dataset": "suite", "device": device, "label": device, "kind": "gpu", "case": str(n)}
                times = {
                    "seconds": seconds,
                    "cpu_seconds": 1e-9 * n * reads,
                    "unscored": "",
                    "generated": False,
                    "application": False,
                }
                lines.append(names | where | times | {"size": n, "work": work, "kernels": kernels})
    return pd.DataFrame(lines)
