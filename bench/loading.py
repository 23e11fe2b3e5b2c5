"""What users' data cost: files beside NumPy, meshes of two sizes, and their copies."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from contest import Workload
from overheads import Figure, watch

ROUNDS = 3
MAKE_FILES = """
import sys, numpy
table = numpy.random.default_rng(1).normal(size=(100_000, 10)).astype("f4")
numpy.savetxt(sys.argv[1] + "/small.csv", table, "%.7f", ",")
open(sys.argv[1] + "/large.csv", "w").write(open(sys.argv[1] + "/small.csv").read() * 10)
numpy.save(sys.argv[1] + "/large.npy", numpy.tile(table, (250, 1)))
"""
NUMPY_LOAD = """
import sys, time, numpy
path, start = sys.argv[1], time.perf_counter()
table = numpy.load(path) if path.endswith("npy") else numpy.loadtxt(path, "f4", delimiter=",")
print(time.perf_counter() - start, table.nbytes)
"""


@dataclass(order=True)
class Job:
    seconds: float
    kept_bytes: int
    peak_bytes: int


def best_of(*commands: list[str | Path]) -> list[Job]:
    def run(command: list[str | Path]) -> Job:
        usage = watch(command)
        seconds, kept = usage.output.split()
        return Job(float(seconds), int(kept), usage.peak_bytes)

    rounds = [[run(command) for command in commands] for _ in range(ROUNDS)]
    return [min(jobs) for jobs in zip(*rounds)]


def python_with_numpy() -> str:
    """The system's own, where there is one: that is what NumPy's package installs for."""
    return "/usr/bin/python3" if Path("/usr/bin/python3").exists() else sys.executable


def files(build: Path) -> Iterator[Figure]:
    python = python_with_numpy()
    with TemporaryDirectory() as folder:
        def load(name: str) -> list[Job]:
            path = Path(folder, name)
            return best_of([build / "bench/bench_loading", "table", path],
                           [python, "-c", NUMPY_LOAD, path])

        watch([python, "-c", MAKE_FILES, folder])
        for name, title, peer in (("large.npy", "a 1 GB .npy", "numpy.load"),
                                  ("large.csv", "a 100 MB CSV", "numpy.loadtxt")):
            ours, theirs = load(name)
            yield Figure(f"time to load {title} ({ours.seconds:.2f} s), over {peer}'s",
                         ours.seconds / theirs.seconds, "x")
            yield Figure(f"memory to load {title}, over the array's",
                         ours.peak_bytes / ours.kept_bytes, "x")
        yield Figure("time to load that CSV, over a tenth of it",
                     ours.seconds / load("small.csv")[0].seconds, "x")


def mesh_sizes(build: Path) -> Iterator[Figure]:
    rings = ("300", "949")  # 360,000 triangles, and ten times as many.
    program = build / "bench/bench_loading"
    small, large = best_of([program, "mesh", rings[0]], [program, "mesh", rings[1]])
    yield Figure("memory that a mesh keeps for each triangle", small.kept_bytes / 360_000, " bytes")
    yield Figure("time to build 3.6 million triangles, over 360,000",
                 large.seconds / small.seconds, "x")
    with ExitStack() as stack:
        walks = [Workload(stack, build / "bench/bench_mesh", ["inside", each, "1000000"])
                 for each in rings]
        for walk in walks * ROUNDS:
            walk.time()
    yield Figure("time for a ray among them, likewise", walks[1].best[0] / walks[0].best[0], "x")
    few, many = best_of([program, "copies", "10000"], [program, "copies", "210000"])
    yield Figure("memory that a scene keeps for each copy of a mesh",
                 (many.kept_bytes - few.kept_bytes) / 200_000, " bytes")
