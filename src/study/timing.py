"""How the benchmarks take time and memory."""

import multiprocessing
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr


def timed(job: Callable[[], Any], runs: int = 3, enough: float = 8) -> tuple[float, Any]:
    """Return the median time and the last answer. No run starts after `enough` seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < enough:
        start = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), answer


def seconds(job: Callable[[], object], runs: int = 3) -> float:
    return timed(job, runs)[0]


def first_call_seconds(call: str) -> xr.DataArray:
    """Time a call on 2,000 rows `X` in a process that must compile, and then in one that need not."""
    rows = "import numpy, neighborlab; X = numpy.random.default_rng(0).normal(size=(2000, 50))"
    script = f"import timeit; print(timeit.timeit({call!r}, {rows!r}, number=1))"
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        printed = [
            subprocess.check_output([sys.executable, "-c", script], env=environment)
            for _ in range(2)
        ]
    return xr.DataArray(list(map(float, printed)), {"process": ["first", "later"]})


def seconds_and_megabytes(job: Callable[[], object], runs: int = 3) -> dict[str, float]:
    """Memory is the peak beyond what the process holds already, and is known on Linux alone."""
    if sys.platform != "linux":
        return {"seconds": seconds(job, runs), "megabytes": np.nan}
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _kilobytes("VmRSS")
    return {"seconds": seconds(job, runs), "megabytes": (_kilobytes("VmHWM") - before) / 1000}


def _kilobytes(field: str) -> int:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def in_fresh_process(function: Callable[..., dict], *arguments: object) -> dict:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def hardware() -> str:
    name = platform.processor()
    if sys.platform == "linux":
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next((line.split(": ")[1] for line in lines if "model name" in line), name)
    return f"{os.cpu_count()} cores of {name}, {platform.system()}, Python {sys.version.split()[0]}"
